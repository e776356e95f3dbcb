//! Reads Markdown: the diagrams fenced in it, and the use cases that it describes.

mod description;
mod flows;
#[cfg(test)]
mod tests;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Reading, mask, mermaid, plantuml};
use crate::model::diagram::{Content, Diagram, Text, folded, split_word};

type Reader = fn(&Text, &mut Reading);

pub fn recognises(text: &str) -> bool {
    let opens_diagram = |event| match event {
        Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => reader_for(&info).is_some(),
        _ => false,
    };
    Parser::new(text).any(opens_diagram) || description::recognises(text)
}

pub fn read(text: &Text, reading: &mut Reading) {
    let known = reading.model.diagrams.len();
    let (mut headings, mut prose) = (Vec::new(), Vec::new());
    let (mut heading, mut prose_start) = (None, 0);
    let mut events = Parser::new(text).into_offset_iter();
    while let Some((event, range)) = events.next() {
        let mut inside = |end: fn(&TagEnd) -> bool| {
            let inside =
                events.by_ref().take_while(|(event, _)| !matches!(event, Event::End(tag) if end(tag)));
            inside.filter(|(event, _)| matches!(event, Event::Text(_) | Event::Code(_))).collect::<Vec<_>>()
        };
        match event {
            Event::Start(Tag::Heading { .. }) => {
                let parts = inside(|tag| matches!(tag, TagEnd::Heading(_)));
                let ends = parts.first().zip(parts.last());
                heading =
                    ends.and_then(|((_, first), (_, last))| text.piece(text.get(first.start..last.end)?));
                heading = heading.map(|heading| heading.slice(heading.trim_matches('`')));
            }
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                // In a list or a quote, each line has a prefix that is no part of the block.
                let block = text.slice(&text[range.clone()]);
                let lines = inside(|tag| matches!(tag, TagEnd::CodeBlock));
                let lines = lines.iter().filter_map(|(_, line)| {
                    block.get(line.start.checked_sub(range.start)?..line.end - range.start)
                });
                let code = mask::keeping(&block, lines.filter(|line| !line.is_empty()));
                let unmarked =
                    (info.is_empty() && plantuml::recognises(&code)).then_some(plantuml::read as Reader);
                if let Some(read) = reader_for(&info).or(unmarked) {
                    read(&code, reading);
                    headings.resize(reading.model.diagrams.len() - known, heading.clone());
                }
                prose.extend(text.get(prose_start..range.start));
                prose_start = range.end;
            }
            _ => {}
        }
    }
    name_after_headings(&mut reading.model.diagrams[known..], headings);
    prose.push(&text[prose_start..]);
    description::read(&mask::keeping(text, prose), reading);
}

fn reader_for(info: &str) -> Option<Reader> {
    match &*split_word(info.trim_start_matches([' ', '\t', '{', '.'])).0.to_lowercase() {
        "mermaid" | "mmd" => Some(mermaid::read),
        "plantuml" | "puml" | "uml" => Some(plantuml::read),
        _ => None,
    }
}

/// A diagram without a name takes its heading where the file's name would not do: when the file has several
/// of its kind, or the heading names one of the file's classes.
fn name_after_headings(diagrams: &mut [Diagram], headings: Vec<Option<Text>>) {
    let (mut counts, mut classes) = (FxHashMap::<_, usize>::default(), FxHashSet::default());
    for diagram in &*diagrams {
        *counts.entry(diagram.kind()).or_default() += 1;
        if let Content::Class(declared) = &diagram.content {
            classes.extend(declared.classes.iter().map(|class| folded(&class.name)));
        }
    }
    let mut uses = FxHashMap::<_, usize>::default();
    for (diagram, heading) in diagrams.iter_mut().zip(headings).filter(|(diagram, _)| diagram.name.is_none())
    {
        if counts[diagram.kind()] > 1
            || heading.as_ref().is_some_and(|heading| classes.contains(&folded(heading)))
        {
            let name = heading.unwrap_or_else(|| Text::new(&diagram.title(), diagram.span.clone()));
            let count = uses.entry((diagram.kind(), folded(&name))).or_default();
            *count += 1;
            let numbered = Text::new(&format!("{name} {count}"), name.span.clone());
            diagram.name = Some(if *count > 1 { numbered } else { name });
        }
    }
}
