//! Reads Mermaid.

mod class;
mod flowchart;
mod link;
mod sequence;
mod state;
#[cfg(test)]
mod tests;

use super::plantuml::{scan, skipped};
use super::{Reading, mask};
use crate::diagnostic::Diagnostic;
use crate::model::diagram::{Content, Diagram, Text, after_any, after_keyword, split_word};

type Grammar = fn(&Text, &mut Reading) -> Content;

/// Each header before those that it starts with.
const GRAMMARS: &[(&[&str], Grammar)] = &[
    (&["stateDiagram-v2", "stateDiagram"], |body, reading| Content::State(state::read(body, reading))),
    (&["sequenceDiagram"], |body, reading| Content::Sequence(sequence::read(body, reading))),
    (&["classDiagram-v2", "classDiagram"], |body, reading| Content::Class(class::read(body, reading))),
    (&["flowchart-elk", "flowchart", "graph"], |body, reading| {
        Content::Activity(flowchart::read(body, reading))
    }),
];

pub fn recognises(text: &str) -> bool {
    meaningful(front_matter(text).1).next().and_then(grammar).is_some()
}

pub fn read(text: &Text, reading: &mut Reading) {
    let (settings, rest) = front_matter(text);
    let kept = mask::keeping(text, meaningful(rest));
    let Some(header) = kept.filled_lines().next() else {
        return reading.diagnostics.push(Diagnostic::warning("skipped this empty diagram").at(&text.span));
    };
    let Some((read, body)) = grammar(&kept) else {
        let word = split_word(&header).0;
        let slip = Diagnostic::error("this is no header of a Mermaid diagram")
            .at(&header.span)
            .suggest(word, GRAMMARS.iter().flat_map(|(headers, _)| *headers));
        // Mermaid keeps gaining kinds of diagram, so any other word is taken for one.
        let is_near = |known: &&str| strsim::osa_distance(&word.to_lowercase(), &known.to_lowercase()) <= 2;
        let is_slip = GRAMMARS.iter().any(|(headers, _)| headers.iter().any(is_near));
        let is_other_kind = !is_slip && !word.is_empty() && !header.contains("->");
        return reading.diagnostics.push(if is_other_kind { skipped(word, &header) } else { slip });
    };
    let titled = settings.lines().find_map(|line| after_keyword(line, "title:"));
    let name = titled.and_then(|title| text.piece(title.trim().trim_matches(['"', '\''])));
    let name = name.or_else(|| body.lines().find_map(|line| kept.piece(title(line)?)));
    let content = read(&kept.slice(body), reading);
    reading.add(Diagram { name, span: header.span, content });
}

/// The grammar that the header names, and what follows the header.
fn grammar(text: &str) -> Option<(Grammar, &str)> {
    GRAMMARS.iter().find_map(|&(headers, grammar)| Some((grammar, after_any(text, headers)?)))
}

/// The settings between two lines of `---` at the top, and the rest.
fn front_matter(text: &str) -> (&str, &str) {
    let Some(inside) = text.trim_start().strip_prefix("---") else { return (&text[..0], text) };
    match inside.lines().skip(1).find(|line| line.trim() == "---") {
        Some(closer) => {
            let at = mask::offset(inside, closer);
            (&inside[..at], &inside[at + closer.len()..])
        }
        None => (&text[..0], text),
    }
}

/// The lines without comments, directives, and descriptions for screen readers.
fn meaningful(text: &str) -> impl Iterator<Item = &str> {
    let mut closer = None;
    text.lines().filter_map(move |line| {
        let mut line = line.trim();
        if closer.is_none() && line.starts_with("%%{") {
            closer = Some("}%%");
        } else if closer.is_none() && after_keyword(line, "accDescr {").is_some() {
            closer = Some("}");
        }
        if let Some(mark) = closer {
            line = line.split_once(mark)?.1;
            closer = None;
        }
        let comment =
            line.match_indices("%%").map(|(at, _)| at).find(|&at| line[..at].matches('"').count() % 2 == 0);
        let line = line[..comment.unwrap_or(line.len())].trim();
        (!line.is_empty() && after_any(line, &["accTitle :", "accDescr :"]).is_none()).then_some(line)
    })
}

fn title(line: &str) -> Option<&str> {
    let rest = after_keyword(line, "title")?.trim_start_matches([':', ' ']);
    rest.starts_with(|c: char| c.is_alphanumeric() || c == '"').then(|| rest.trim_matches('"'))
}

/// Whether the statement only styles the picture, or makes it interactive.
fn is_styling(statement: &str) -> bool {
    const KEYWORDS: &[&str] = &[
        "direction",
        "classDef",
        "style",
        "linkStyle",
        "cssClass",
        "click",
        "callback",
        "link",
        "links",
        "properties",
        "details",
        "scale",
        "hide",
    ];
    let follows =
        |rest: &str| rest.starts_with(|c: char| c.is_alphanumeric() || matches!(c, '"' | '_' | '`'));
    after_any(statement, KEYWORDS).is_some_and(follows) || title(statement).is_some()
}

/// A line's statements. A semicolon stays in its label unless a statement follows it, so actions may hold several.
fn statements(line: &str, is_statement: impl Fn(&str) -> bool) -> Vec<&str> {
    let (mut found, mut start) = (Vec::new(), 0);
    for piece in line.split(';').skip(1) {
        let at = mask::offset(line, piece);
        let before = &line[start..at - 1];
        let ends_entity = before.trim_end_matches(|c: char| c.is_ascii_alphanumeric()).ends_with(['#', '&']);
        if !ends_entity && (piece.trim().is_empty() || is_statement(piece.trim())) {
            found.push(before.trim());
            start = at;
        }
    }
    found.push(line[start..].trim());
    found.retain(|statement| !statement.is_empty());
    found
}

/// Text as it is shown: `<br>` breaks the line, entities are decoded, and styling goes.
fn shown(line: &Text, part: &str) -> Option<Text> {
    let text = scan::label(line, part)?;
    if !text.contains(['<', ';']) {
        return Some(text);
    }
    let (mut decoded, mut rest) = (String::with_capacity(text.len()), &*text);
    while let Some(c) = rest.chars().next() {
        let line_break = || after_any(rest.strip_prefix('<')?, &["br >", "br / >", "/ br >"]);
        let (c, after) = (line_break().map(|after| ('\n', after)).or_else(|| entity(rest)))
            .unwrap_or((c, &rest[c.len_utf8()..]));
        decoded.push(c);
        rest = after;
    }
    let decoded = Text::new(&decoded, text.span);
    decoded.piece(&decoded)
}

/// The character that `#35;`, `#quot;` or `&lt;` stands for, and what follows.
fn entity(text: &str) -> Option<(char, &str)> {
    let (name, rest) = split_word(text.strip_prefix("&#").or_else(|| text.strip_prefix(['#', '&']))?);
    let c = match name {
        "quot" => '"',
        "apos" => '\'',
        "amp" => '&',
        "lt" => '<',
        "gt" => '>',
        "nbsp" => ' ',
        number => char::from_u32(number.parse().ok()?)?,
    };
    Some((c, rest.strip_prefix(';')?))
}

/// The lines of a note's text.
fn note_lines(line: &Text, part: &str) -> Vec<Text> {
    shown(line, part).map(|note| note.filled_lines().collect()).unwrap_or_default()
}

/// Passes over the `:::class` that may style a name.
fn after_style(rest: &str) -> &str {
    let is_class = |c: char| c.is_alphanumeric() || c == '_';
    let Some(mut rest) = rest.trim_start().strip_prefix(":::") else { return rest.trim_start() };
    rest = rest.trim_start().trim_start_matches(is_class);
    while let Some(more) = rest.strip_prefix('-').filter(|more| more.starts_with(is_class)) {
        rest = more.trim_start_matches(is_class);
    }
    rest.trim_start()
}

/// The name that `text` starts with, and the rest. A lone `-` or `.` between letters is part of it.
fn split_name(text: &str) -> Option<(&str, &str)> {
    let is_letter = |c: char| c.is_alphanumeric() || c == '_' || !c.is_ascii() && !c.is_whitespace();
    let text = text.trim_start();
    let mut rest = text.strip_prefix(is_letter)?.trim_start_matches(is_letter);
    while let Some(more) = rest.strip_prefix(['-', '.', '/', '$']).filter(|more| more.starts_with(is_letter))
    {
        rest = more.trim_start_matches(is_letter);
    }
    Some(text.split_at(text.len() - rest.len()))
}
