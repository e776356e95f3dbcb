//! Mermaid's state diagrams.

use rustc_hash::FxHashMap;

use super::{after_style, is_styling, note_lines, shown, statements};
use crate::diagnostic::Diagnostic;
use crate::model::diagram::{
    Edge, Label, MAX_NESTING, StateDiagram, Text, VertexId, VertexKind, after_any, after_keyword, too_deep,
};
use crate::model::read::Reading;
use crate::model::read::plantuml::{scan, unclosed, unreadable};

pub fn read(body: &Text, reading: &mut Reading) -> StateDiagram {
    let mut reader = Reader::default();
    let mut lines = body.filled_lines();
    while let Some(line) = lines.next() {
        if let Some(note) = after_any(&line, &["note left of", "note right of"]) {
            reading.report(reader.note(&line, note, &mut lines));
            continue;
        }
        for statement in statements(&line, |next| next.contains("-->") || next == "}") {
            reading.report(reader.statement(&line.slice(statement)));
        }
        if reader.is_too_deep {
            return StateDiagram::default();
        }
    }
    reading.diagnostics.append(&mut reader.warnings);
    reading.diagnostics.extend(reader.blocks.last().map(|block| unclosed(&block.opener, "}")));
    reader.diagram
}

#[derive(Default)]
struct Reader {
    diagram: StateDiagram,
    names: FxHashMap<String, VertexId>,
    /// The regions of each composite state, by position.
    regions: FxHashMap<(VertexId, usize), VertexId>,
    /// The initial (true) and final state of each region.
    stars: FxHashMap<(Option<VertexId>, bool), VertexId>,
    blocks: Vec<Block>,
    /// The state just declared, whose `{` may be on the next line.
    declared: Option<VertexId>,
    warnings: Vec<Diagnostic>,
    is_too_deep: bool,
}

struct Block {
    opener: Text,
    state: VertexId,
    region: usize,
}

impl Reader {
    fn statement(&mut self, line: &Text) -> Result<(), Diagnostic> {
        let mut rest: &str = line;
        while !rest.is_empty() && !self.is_too_deep {
            rest = self.clause(line, rest)?.trim_start_matches([';', ' ', '\t']);
        }
        Ok(())
    }

    /// Reads what `text` starts with, and returns the rest of the line.
    fn clause<'a>(&mut self, line: &Text, text: &'a str) -> Result<&'a str, Diagnostic> {
        let wrong =
            || unreadable(line, "a state").label("expected a state or an arrow, such as `A --> B : event`");
        let argument = |keyword| after_keyword(text, keyword).filter(|rest| !rest.starts_with(['-', ':']));
        let declared = self.declared.take();
        if let Some(rest) = text.strip_prefix('}') {
            self.blocks.pop().ok_or_else(|| Diagnostic::error("this closes no state").at(&line.span))?;
            Ok(rest)
        } else if let Some(rest) = text.strip_prefix('{') {
            self.open(line, declared.ok_or_else(wrong)?)?;
            Ok(rest)
        } else if text.len() >= 2 && text.bytes().all(|byte| byte == b'-') {
            let outside = || Diagnostic::error("regions must lie in a composite state").at(&line.span);
            self.blocks.last_mut().ok_or_else(outside)?.region += 1;
            Ok("")
        } else if text.starts_with('#')
            || is_styling(text)
            || argument("class").or_else(|| argument("note \"")).is_some_and(|rest| !rest.is_empty())
        {
            Ok("")
        } else if let Some(rest) = argument("state").filter(|rest| !rest.is_empty()) {
            self.declare(line, rest).ok_or_else(wrong)
        } else {
            self.mention(line, text).ok_or_else(wrong)
        }
    }

    fn declare<'a>(&mut self, line: &Text, text: &'a str) -> Option<&'a str> {
        let text = scan::quoted(text).map_or(Some(text), |(_, rest)| after_keyword(rest, "as"))?;
        let (name, rest) = identifier(text)?;
        let state = self.named(line, name);
        self.declared = Some(state);
        let marked = |open, close| rest.strip_prefix(open)?.split_once(close);
        if let Some((mark, rest)) = marked("<<", ">>").or_else(|| marked("[[", "]]")) {
            self.diagram.vertices[state].kind = match &*mark.trim().to_lowercase() {
                "choice" => VertexKind::Choice,
                "fork" => VertexKind::Fork,
                "join" => VertexKind::Join,
                _ => return None,
            };
            return Some(rest);
        }
        let titled = after_keyword(rest, "as").and_then(scan::quoted);
        self.describe(line, state, titled.map_or(rest, |(_, rest)| rest))
    }

    /// An arrow, a description, or a state's name alone.
    fn mention<'a>(&mut self, line: &Text, text: &'a str) -> Option<&'a str> {
        let (first, rest) = identifier(text)?;
        let Some(rest) = rest.strip_prefix("-->") else {
            let state = (first != "[*]").then(|| self.named(line, first))?;
            return self.describe(line, state, rest);
        };
        let (second, rest) = identifier(rest)?;
        let (label, rest) = split_label(rest)?;
        let (source, target) = (self.end(line, first, true), self.end(line, second, false));
        let label = label.and_then(|label| shown(line, label)).map(|label| Label::parse(&label));
        self.diagram.edges.push(Edge::new(
            source,
            vec![target],
            label.unwrap_or_default(),
            line.span.clone(),
        ));
        Some(rest)
    }

    fn describe<'a>(&mut self, line: &Text, state: VertexId, text: &'a str) -> Option<&'a str> {
        let (description, rest) = split_label(text)?;
        for part in description.map(|description| note_lines(line, description)).unwrap_or_default() {
            self.diagram.describe(state, &part);
        }
        Some(rest)
    }

    fn note(&mut self, line: &Text, text: &str, lines: impl Iterator<Item = Text>) -> Result<(), Diagnostic> {
        if let Some((_, note)) = text.split_once(':') {
            self.diagram.annotate(&note_lines(line, note));
            return Ok(());
        }
        let mut note = Vec::new();
        for next in lines {
            if after_keyword(&next, "end note") == Some("") {
                self.diagram.annotate(&note);
                return Ok(());
            }
            note.push(next);
        }
        Err(unclosed(line, "end note"))
    }

    fn open(&mut self, line: &Text, state: VertexId) -> Result<(), Diagnostic> {
        self.blocks.push(Block { opener: line.clone(), state, region: 0 });
        // Each level is a state and a region.
        self.is_too_deep =
            self.blocks.len() > MAX_NESTING || self.diagram.lineage(state).nth(2 * MAX_NESTING).is_some();
        if self.is_too_deep { Err(too_deep(&line.span)) } else { Ok(()) }
    }

    /// The region that the open braces stand for.
    fn scope(&mut self) -> Option<VertexId> {
        let Block { opener, state, region } = self.blocks.last()?;
        let add = || self.diagram.add(Text::new("", opener.span.clone()), VertexKind::Region, Some(*state));
        Some(*self.regions.entry((*state, *region)).or_insert_with(add))
    }

    fn end(&mut self, line: &Text, name: &str, is_source: bool) -> VertexId {
        if name != "[*]" {
            return self.named(line, name);
        }
        let (scope, kind) = (self.scope(), if is_source { VertexKind::Initial } else { VertexKind::Final });
        *self
            .stars
            .entry((scope, is_source))
            .or_insert_with(|| self.diagram.add(line.slice(name), kind, scope))
    }

    /// As in Mermaid's picture, a state lies in the last braces that mention it.
    fn named(&mut self, line: &Text, name: &str) -> VertexId {
        let scope = self.scope();
        let Some(&state) = self.names.get(name) else {
            let state = self.diagram.add(line.slice(name), VertexKind::State, scope);
            self.names.insert(name.to_owned(), state);
            return state;
        };
        if scope.is_some_and(|scope| self.diagram.lineage(scope).all(|outer| outer != state)) {
            let before = std::mem::replace(&mut self.diagram.vertices[state].parent, scope);
            if before.is_some() && before != scope {
                let message =
                    format!("`{name}` appears in two composite states, and Mermaid puts it in this one");
                self.warnings.push(Diagnostic::warning(message).at(&line.slice(name).span));
            }
        }
        state
    }
}

/// A state's name or `[*]`, and what follows it and its style.
fn identifier(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_start();
    let ends = |&(at, c): &(usize, char)| {
        c.is_whitespace()
            || matches!(c, ':' | '{' | '}' | ';' | '"')
            || ["--", "->", "<<", "<-", "[["].iter().any(|mark| text[at..].starts_with(mark))
    };
    let (name, rest) = text.split_at(text.char_indices().find(ends).map_or(text.len(), |(at, _)| at));
    (!name.is_empty()).then(|| (name, after_style(rest)))
}

/// The text after a colon, which runs to the end of the line, or else the brace or separator that follows.
fn split_label(text: &str) -> Option<(Option<&str>, &str)> {
    match text.strip_prefix(':') {
        Some(label) => Some((Some(label), "")),
        None => (text.is_empty() || text.starts_with(['{', '}', ';'])).then_some((None, text)),
    }
}
