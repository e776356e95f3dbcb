//! Names, declarations and links, which several of PlantUML's grammars share.

use crate::model::diagram::{Text, after_keyword, bracketed, is_word_char, split_word};

/// `left "1" *-- "many" right : label`, and its kin in state and use case diagrams.
pub struct Link<'a> {
    pub left: &'a str,
    /// The quoted text at that end.
    pub left_note: Option<&'a str>,
    pub line: Line<'a>,
    pub right_note: Option<&'a str>,
    pub right: &'a str,
    /// Stereotypes and colours after the right end.
    pub decoration: Decoration<'a>,
}

/// An arrow without its ends.
pub struct Line<'a> {
    pub left_head: &'a str,
    pub right_head: &'a str,
    pub is_dotted: bool,
    /// It only steers the layout.
    pub is_hidden: bool,
}

/// `"Long name" as short <<stereotype>> #colour`, in either order.
pub struct Declaration<'a> {
    /// With its quotes or brackets.
    pub name: &'a str,
    pub title: Option<&'a str>,
    pub decoration: Decoration<'a>,
}

pub struct Decoration<'a> {
    /// In lower case.
    pub stereotypes: Vec<String>,
    pub rest: &'a str,
}

impl<'a> Link<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let (left, rest) = name(text)?;
        let (left_note, rest) = quoted(rest).map_or((None, rest), |(note, rest)| (Some(note), rest));
        let (line, rest) = Line::parse(rest)?;
        let noted = quoted(rest).filter(|(_, rest)| starts_with_name(rest));
        let (right_note, rest) = noted.map_or((None, rest), |(note, rest)| (Some(note), rest));
        let (right, rest) = name(rest)?;
        let decoration = Decoration::parse(rest);
        let is_whole =
            decoration.rest.is_empty() || decoration.rest.starts_with(':') || decoration.rest == ";";
        is_whole.then_some(Self { left, left_note, line, right_note, right, decoration })
    }

    /// The two ends, in the direction of the arrow.
    pub fn ends(&self) -> (&'a str, &'a str) {
        if self.line.points_left() { (self.right, self.left) } else { (self.left, self.right) }
    }

    pub fn label(&self, line: &Text) -> Option<Text> {
        label(line, self.decoration.rest.strip_prefix(':')?)
    }
}

impl<'a> Line<'a> {
    pub fn parse(text: &'a str) -> Option<(Self, &'a str)> {
        let text = text.trim_start();
        let (left_head, body) = text.split_at(text.find(['-', '.', '='])?);
        if !["", "<", "<<", "<|", "*", "o", "x", "#", "+", "^", "}", "}o", "}|", "||", "|o"]
            .contains(&left_head)
        {
            return None;
        }
        let (mut rest, mut is_hidden) = (body, false);
        loop {
            rest = rest.trim_start_matches(['-', '.', '=']);
            let (word, after) = split_word(rest);
            let is_direction =
                |direction: &&str| !word.is_empty() && direction.starts_with(&word.to_lowercase());
            if let Some((style, after)) = bracketed(rest, '[').filter(|_| rest.starts_with('['))
                && (after.starts_with(['-', '.', '=', '>']) || split_word(after).1.starts_with(['-', '>']))
            {
                is_hidden |= style.to_lowercase().contains("hidden");
                rest = after;
            } else if after.starts_with(['-', '.', '=', '[', '>'])
                && ["up", "down", "left", "right"].iter().any(is_direction)
            {
                rest = after;
            } else {
                break;
            }
        }
        let heads = ["|>", ">>", ">", "*", "o{", "|{", "||", "o|", "{", "#", "+", "^", "o ", "x "];
        let (right_head, rest) =
            rest.split_at(heads.iter().find(|head| rest.starts_with(**head)).map_or(0, |head| head.len()));
        let rest = rest
            .strip_prefix("o ")
            .filter(|rest| right_head == ">" && starts_with_name(rest))
            .unwrap_or(rest);
        let line =
            Self { left_head, right_head: right_head.trim(), is_dotted: body.starts_with('.'), is_hidden };
        Some((line, rest.trim_start()))
    }

    pub fn points_left(&self) -> bool {
        self.left_head.starts_with('<') && !self.right_head.ends_with('>')
    }
}

impl<'a> Declaration<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let (first, rest) = name(text)?;
        let early = Decoration::parse(rest);
        let Some((second, rest)) = after_keyword(early.rest, "as").and_then(name) else {
            return Some(Self { name: first, title: None, decoration: early });
        };
        let mut decoration = Decoration::parse(rest);
        decoration.stereotypes.extend(early.stereotypes);
        let is_title = second.starts_with('"') && !first.starts_with('"');
        let (name, title) = if is_title { (first, second) } else { (second, first) };
        Some(Self { name, title: Some(title), decoration })
    }
}

impl<'a> Decoration<'a> {
    /// Passes over stereotypes, colours, links and tags.
    pub fn parse(text: &'a str) -> Self {
        let (mut stereotypes, mut rest) = (Vec::new(), text.trim_start());
        loop {
            if let Some((inside, after)) = rest.strip_prefix("<<").and_then(|rest| rest.split_once(">>")) {
                let inside = bracketed(inside, '(').map_or(inside, |(_, after_spot)| after_spot);
                stereotypes.extend(inside.split(',').map(|word| word.trim().to_lowercase()));
                rest = after;
            } else if let Some((_, after)) = rest.strip_prefix("[[").and_then(|rest| rest.split_once("]]")) {
                rest = after;
            } else if rest.starts_with(['#', '$']) {
                rest = after_colour(rest);
            } else {
                return Self { stereotypes, rest };
            }
            rest = rest.trim_start();
        }
    }
}

/// A name with its quotes or brackets, and what follows it.
pub fn name(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_start();
    let rest = match text.chars().next()? {
        '"' => quoted(text)?.1,
        open @ ('(' | '[') => bracketed(text, open)?.1,
        ':' => text[1..].split_once(':')?.1,
        _ => {
            let mut rest = split_word(text).1;
            while let Some(next) = (rest.strip_prefix("::").or_else(|| rest.strip_prefix(['.', '@'])))
                .filter(|next| rest.len() < text.len() && next.starts_with(is_word_char))
            {
                rest = split_word(next).1;
            }
            let history =
                ["[H]", "[H*]", "[h]", "[h*]"].iter().find_map(|history| rest.strip_prefix(history));
            history.unwrap_or(rest)
        }
    };
    (rest.len() < text.len()).then(|| (text[..text.len() - rest.len()].trim_end(), rest.trim_start()))
}

pub fn starts_with_name(text: &str) -> bool {
    text.trim_start().starts_with(|c| is_word_char(c) || matches!(c, '"' | '(' | '['))
}

pub fn quoted(text: &str) -> Option<(&str, &str)> {
    let (inside, rest) = text.trim_start().strip_prefix('"')?.split_once('"')?;
    Some((inside, rest.trim_start()))
}

/// A name without its quotes or brackets.
pub fn bare(name: &str) -> &str {
    let pairs = [('"', '"'), ('(', ')'), (':', ':')];
    pairs
        .iter()
        .find_map(|&(open, close)| name.strip_prefix(open)?.strip_suffix(close))
        .unwrap_or(name)
        .trim()
}

/// Text as it is shown: `\n` breaks the line, and styling goes. Every byte keeps its place.
pub fn label(line: &Text, part: &str) -> Option<Text> {
    const TAGS: [&str; 13] =
        ["b", "i", "u", "s", "w", "color", "size", "font", "back", "sub", "sup", "img", "code"];
    let text = line.piece(part)?;
    if !text.contains(['\\', '<', '*']) {
        return Some(text);
    }
    let (mut shown, mut rest, mut in_string) = (String::with_capacity(text.len()), &*text, false);
    let has_bold = text.matches("**").count() >= 2;
    while let Some(c) = rest.chars().next() {
        let tag = rest.strip_prefix('<').filter(|_| !in_string).and_then(|inside| {
            let (word, after) = split_word(inside.trim_start_matches('/'));
            let is_closed = || inside.starts_with('/') || !shown.ends_with(is_word_char);
            let is_tag =
                TAGS.contains(&word) && (after.starts_with(['>', ':']) || word == "font") && is_closed();
            is_tag.then(|| inside.find('>'))?
        });
        let length = if let Some(end) = tag {
            shown.extend(std::iter::repeat_n(' ', end + 2));
            end + 2
        } else if !in_string && ["\\n", "\\l", "\\r"].iter().any(|escape| rest.starts_with(escape)) {
            shown.push_str(" \n");
            2
        } else if !in_string && (has_bold && rest.starts_with("**") || rest.starts_with("\\t")) {
            shown.push_str("  ");
            2
        } else {
            in_string ^= c == '"';
            shown.push(c);
            c.len_utf8()
        };
        rest = &rest[length..];
    }
    let shown = Text::new(&shown, text.span);
    shown.piece(&shown)
}

/// Passes over `#red`, `##[dashed]blue` or `#back:pink;line:red`.
fn after_colour(text: &str) -> &str {
    let has_key = |at: usize| {
        ["back", "line", "text", "header", "dashed", "dotted", "bold"]
            .iter()
            .any(|key| text[..at].ends_with(key))
    };
    let ends =
        |&(at, c): &(usize, char)| c.is_whitespace() || c == '{' || c == '<' || c == ':' && !has_key(at);
    &text[text.char_indices().find(ends).map_or(text.len(), |(at, _)| at)..]
}
