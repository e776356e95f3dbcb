//! Sorts a diagram's lines into statements and notes, and drops those that only style it.

use super::scan::{self, Line};
use super::unclosed;
use crate::model::diagram::{Text, after_any, after_keyword, split_word};
use crate::model::read::Reading;

pub enum Item {
    Line(Text),
    Note {
        /// What it is attached to, if it says.
        target: Option<String>,
        /// The name by which links attach it.
        alias: Option<String>,
        lines: Vec<Text>,
    },
}

const STYLING: &[&str] = &[
    "skinparam",
    "skinparamlocked",
    "skin",
    "hide",
    "show",
    "remove",
    "restore",
    "scale",
    "caption",
    "autonumber",
    "left to right direction",
    "top to bottom direction",
    "newpage",
    "ignore newpage",
    "allowmixing",
    "allow_mixing",
    "set",
    "mainframe",
    "footbox",
    "page",
    "rotate",
    "minwidth",
    "sprite",
    "url",
    "layout_new_line",
];

impl Item {
    pub fn as_line(&self) -> Option<&Text> {
        match self {
            Self::Line(line) => Some(line),
            Self::Note { .. } => None,
        }
    }
}

/// The title, and the items.
pub fn meaningful(lines: &[Text], reading: &mut Reading) -> (Option<Text>, Vec<Item>) {
    let (mut title, mut items, mut rest) = (None, Vec::with_capacity(lines.len()), lines);
    let mut in_class_body = false;
    let has_actions = lines
        .iter()
        .any(|line| line.eq_ignore_ascii_case("start") || line.starts_with(':') && line.ends_with(';'));
    while let Some((line, after)) = rest.split_first() {
        rest = after;
        let mut block = |closer: &str, ends: &dyn Fn(&str) -> bool| {
            let end = rest.iter().position(|line| ends(line));
            reading.diagnostics.extend(end.is_none().then(|| unclosed(line, closer)));
            let (inside, after) = rest.split_at(end.unwrap_or(rest.len()));
            rest = after.get(1..).unwrap_or_default();
            (inside, after.first())
        };
        let mut until = |closer: &str| block(closer, &|line| after_keyword(line, closer).is_some()).0;
        let aligned = after_any(line, &["center", "left", "right"]).unwrap_or(line);
        if in_class_body || is_link(line) {
            in_class_body &= !line.starts_with('}');
            items.push(Item::Line(line.clone()));
        } else if let Some(head) =
            command(line, &["note", "hnote", "rnote", "floating note", "/ note", "& note"])
        {
            let ends = |line: &str| {
                after_any(line, &["end note", "end hnote", "end rnote"]).is_some()
                    || line == "}" && head.ends_with('{')
            };
            items.push(note(line, head, || block("end note", &ends).0));
        } else if let Some(text) = after_keyword(line, "title") {
            let text = text.trim_start_matches(':').trim().trim_matches('"');
            title =
                if text.is_empty() { until("end title").first().cloned() } else { scan::label(line, text) };
        } else if let Some(text) = command(aligned, &["header", "footer"]) {
            if text.is_empty() {
                until(&format!("end {}", split_word(aligned).0));
            }
        } else if let Some(text) = command(line, &["legend"]) {
            if text.is_empty() || after_any(text, &["top", "bottom", "left", "right", "center"]).is_some() {
                until("end legend");
            }
        } else if after_keyword(line, "<style>").is_some() {
            if !line.contains("</style>") {
                block("</style>", &|line| line.contains("</style>"));
            }
        } else if command(line, &["ref over"]).is_some() {
            if !line.contains(':') {
                until("end");
            }
            items.push(Item::Line(line.clone()));
        } else if command(line, STYLING).is_some() {
            if line.ends_with('{') || rest.first().is_some_and(|next| &**next == "{") {
                rest = after_braces(line, rest);
            }
        } else if action_text(line)
            .or(line.strip_prefix(':').filter(|_| has_actions))
            .is_some_and(|text| action_end(text).is_none())
        {
            let (middle, last) = block(";", &|line| action_end(line).is_some());
            let joined: Vec<&str> =
                [line].into_iter().chain(middle).chain(last).map(|line| &**line).collect();
            items.push(Item::Line(Text::new(&joined.join(" "), line.span.clone())));
        } else {
            let keywords = ["class", "abstract", "enum", "struct", "record", "interface", "entity", "object"];
            in_class_body = line.ends_with('{') && after_any(line, &keywords).is_some();
            items.push(Item::Line(line.clone()));
        }
    }
    (title, items)
}

/// What follows the colon that starts an activity. `:Name:` is an actor, and starts none.
pub fn action_text(line: &str) -> Option<&str> {
    let line = after_keyword(line, "backward").unwrap_or(line);
    let text = scan::Decoration::parse(line).rest.strip_prefix(':')?;
    let is_actor = text.split_once(':').is_some_and(|(_, rest)| {
        let rest = scan::Decoration::parse(rest.trim_start_matches('/')).rest;
        rest.is_empty() || after_keyword(rest, "as").is_some() || Line::parse(rest).is_some()
    });
    (!is_actor || text.ends_with(';')).then_some(text)
}

/// An activity's last line without the mark that ends it.
pub fn action_end(line: &str) -> Option<&str> {
    let stereotyped =
        line.strip_suffix(">>").and_then(|line| line.rsplit_once("<<")).map(|(text, _)| text.trim_end());
    let line = stereotyped.filter(|text| text.ends_with(';')).unwrap_or(line);
    let is_tag = line.ends_with('>') && line.contains('<');
    line.strip_suffix([';', '|', '<', '>', '/', ']', '}']).filter(|_| !is_tag)
}

/// A state may be called `Title` or `Show`.
fn is_link(line: &str) -> bool {
    let rest = split_word(line).1.trim_start();
    rest.len() < line.len()
        && (rest.starts_with("->")
            || rest.starts_with("<-")
            || rest.starts_with('-') && scan::Link::parse(line).is_some())
}

fn command<'a>(line: &'a str, keywords: &[&str]) -> Option<&'a str> {
    after_any(line, keywords).filter(|rest| !rest.starts_with(':'))
}

fn note<'a>(line: &Text, head: &str, block: impl FnOnce() -> &'a [Text]) -> Item {
    let shown = |text| scan::label(line, text).map_or_else(Vec::new, |text| text.filled_lines().collect());
    let alias = |rest| Some(split_word(after_keyword(rest, "as")?).0.to_owned());
    if let Some((text, rest)) = scan::quoted(head) {
        return Item::Note { target: None, alias: alias(rest), lines: shown(text) };
    }
    let placed = after_any(head, &["left", "right", "top", "bottom", "over", "across"]);
    let named = placed
        .map(|rest| after_keyword(rest, "of").unwrap_or(rest))
        .filter(|rest| scan::starts_with_name(rest));
    let (target, rest) = named.and_then(scan::name).map_or((None, head), |(name, rest)| (Some(name), rest));
    let text =
        crate::model::diagram::outer_chars(rest).find(|&(_, c)| c == ':').map(|(at, _)| &rest[at + 1..]);
    let lines = text.map_or_else(|| block().to_vec(), shown);
    Item::Note { target: target.map(|name| scan::bare(name).to_owned()), alias: alias(head), lines }
}

fn after_braces<'a>(first: &str, lines: &'a [Text]) -> &'a [Text] {
    let mut depth = usize::from(first.ends_with('{'));
    let end = lines.iter().position(|line| {
        depth = (depth + line.matches('{').count()).saturating_sub(line.matches('}').count());
        depth == 0
    });
    &lines[end.map_or(lines.len(), |end| end + 1)..]
}
