//! Reads PlantUML.

mod activity;
mod class;
mod legacy_activity;
mod lines;
mod macros;
mod preprocess;
pub(super) mod scan;
mod sequence;
mod state;
#[cfg(test)]
mod tests;
mod usecase;

use super::Reading;
use crate::diagnostic::Diagnostic;
use crate::model::diagram::{Content, Diagram, Text, after_any, after_keyword, bracketed};
pub(super) use class::relations;
use lines::Item;
use scan::Link;

pub fn recognises(text: &str) -> bool {
    text.lines().any(|line| start(line).is_some())
}

/// Text without `@startuml` is one diagram, as it is in a Markdown fence.
pub fn read(text: &Text, reading: &mut Reading) {
    let mut lines = text.filled_lines();
    if !recognises(text) {
        let lines: Vec<_> = lines.collect();
        if let Some(first) = lines.first() {
            read_diagram(first, None, &lines, reading);
        }
        return;
    }
    while let Some(first) = lines.next() {
        let Some((language, name)) = start(&first) else { continue };
        let (mut body, mut is_closed) = (Vec::new(), false);
        for line in lines.by_ref() {
            is_closed = line.get(..4).is_some_and(|head| head.eq_ignore_ascii_case("@end"));
            if is_closed {
                break;
            }
            body.push(line);
        }
        if !is_closed || body.iter().any(|line| start(line).is_some()) {
            reading.diagnostics.push(Diagnostic::error("this diagram has no `@enduml`").at(&first.span));
        } else if language.eq_ignore_ascii_case("uml") {
            let name = bracketed(name, '(').map_or(name, |(id, _)| id.trim_start_matches("id="));
            read_diagram(&first, first.piece(name.trim().trim_matches('"')), &body, reading);
        } else {
            reading.diagnostics.push(skipped(language, &first));
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    LegacyActivity,
    State,
    Activity,
    Class,
    UseCase,
    Sequence,
    Component,
    /// Only class diagrams have such arrows, but a state chart without its keywords may too.
    BareClass,
}

/// The word after `@start`, and the rest of the line.
fn start(line: &str) -> Option<(&str, &str)> {
    let (head, rest) = line.trim_start().split_at_checked("@start".len())?;
    head.eq_ignore_ascii_case("@start").then(|| crate::model::diagram::split_word(rest))
}

fn read_diagram(first: &Text, name: Option<Text>, body: &[Text], reading: &mut Reading) {
    let Some(expanded) = preprocess::expand(body, reading) else { return };
    let (title, items) = lines::meaningful(&expanded, reading);
    let lines = || items.iter().filter_map(Item::as_line);
    if lines().next().is_none() {
        return reading.diagnostics.push(Diagnostic::warning("skipped this empty diagram").at(&first.span));
    }
    let content = match kind(lines()) {
        Kind::State => Content::State(state::read(&items, reading)),
        Kind::Sequence => Content::Sequence(sequence::read(&items, reading)),
        Kind::Class | Kind::BareClass => Content::Class(class::read(&items, reading)),
        Kind::Activity => Content::Activity(activity::read(&items, reading)),
        Kind::LegacyActivity => Content::Activity(legacy_activity::read(&items, reading)),
        Kind::UseCase => Content::UseCase(usecase::read(&items, reading)),
        Kind::Component => {
            return reading.diagnostics.push(skipped("component, deployment or timing", first));
        }
    };
    reading.add(Diagram { name: name.or(title), span: first.span.clone(), content });
}

/// PlantUML has no header, so the kind follows from lines that only one grammar has.
fn kind<'a>(lines: impl Iterator<Item = &'a Text>) -> Kind {
    let mut best = None;
    for found in lines.filter_map(|line| evidence(line)) {
        if found <= Kind::Class {
            return found;
        }
        best = Some(best.map_or(found, |best: Kind| best.min(found)));
    }
    best.unwrap_or(Kind::Sequence)
}

fn evidence(line: &str) -> Option<Kind> {
    let declares = |keywords: &[&str]| after_any(line, keywords).is_some_and(scan::starts_with_name);
    if line.starts_with("(*") {
        return Some(Kind::LegacyActivity);
    }
    if let Some(link) = Link::parse(line) {
        let either = |test: fn(&str) -> bool| test(link.left) || test(link.right);
        return if either(|end| end.starts_with("(*")) {
            Some(Kind::LegacyActivity)
        } else if either(|end| end == "[*]" || end.ends_with("[H]") || end.ends_with("[H*]")) {
            Some(Kind::State)
        } else if either(|end| end.starts_with(['(', ':'])) {
            Some(Kind::UseCase)
        } else if either(|end| end.starts_with('[')) {
            Some(Kind::Component)
        } else {
            sequence::Arrow::parse(line).is_none().then_some(Kind::BareClass)
        };
    }
    if declares(&["state"]) {
        Some(Kind::State)
    } else if line.eq_ignore_ascii_case("start")
        || lines::action_text(line).is_some()
        || after_any(line, &["while", "switch"]).is_some_and(|rest| rest.starts_with('('))
    {
        Some(Kind::Activity)
    } else if declares(&["class", "abstract", "enum", "struct", "object", "record", "dataclass"])
        || declares(&["interface", "entity"]) && line.ends_with('{')
    {
        Some(Kind::Class)
    } else if after_keyword(line, "usecase").is_some()
        || line.starts_with(['(', ':']) && !line.starts_with("()")
    {
        Some(Kind::UseCase)
    } else if declares(&["participant", "activate", "alt", "loop", "opt"]) {
        Some(Kind::Sequence)
    } else if declares(&[
        "component",
        "node",
        "cloud",
        "artifact",
        "robust",
        "concise",
        "rectangle",
        "folder",
    ]) || line.starts_with('[') && sequence::Arrow::parse(line).is_none()
    {
        Some(Kind::Component)
    } else {
        declares(&["interface"]).then_some(Kind::BareClass)
    }
}

pub(super) fn skipped(kind: &str, first: &Text) -> Diagnostic {
    Diagnostic::warning(format!("skipped this {kind} diagram, from which no tests come")).at(&first.span)
}

pub(super) fn unreadable(line: &Text, kind: &str) -> Diagnostic {
    Diagnostic::error(format!("cannot read this line of {kind} diagram")).at(&line.span)
}

pub(super) fn unclosed(line: &Text, closer: &str) -> Diagnostic {
    Diagnostic::error(format!("this has no `{closer}`")).at(&line.span)
}
