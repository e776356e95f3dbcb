//! PlantUML's sequence diagrams.

use super::lines::Item;
use super::scan::{self, Declaration, Decoration};
use super::unreadable;
use crate::diagnostic::Diagnostic;
use crate::model::diagram::{
    FragmentKind, Occurrence, ParticipantId, SequenceDiagram, Signal, SignalKind, Text, after_any,
    after_keyword, bracketed, split_word,
};
use crate::model::read::Reading;

const PARTICIPANTS: &[&str] =
    &["participant", "actor", "boundary", "control", "entity", "database", "collections", "queue"];

pub fn read(items: &[Item], reading: &mut Reading) -> SequenceDiagram {
    let mut reader = Reader::default();
    let mut lines = items.iter().filter_map(Item::as_line);
    while let Some(line) = lines.next() {
        if after_keyword(line, "ref over").is_some() {
            let warning =
                Diagnostic::warning("assumed that this reference to another diagram sends no messages");
            reading.diagnostics.push(warning.at(&line.span));
        } else if after_any(line, PARTICIPANTS).is_some() && line.ends_with('[') {
            reading.report(reader.line(&line.slice(line.trim_end_matches('['))));
            lines.find(|line| line.ends_with(']'));
        } else {
            reading.report(reader.line(line));
        }
    }
    reading.report(reader.diagram.finish());
    reader.diagram
}

/// `a -> b ++ : label`, turned to run from sender to receiver. An end that is `None` is the diagram's edge.
pub struct Arrow<'a> {
    sender: Option<Declaration<'a>>,
    receivers: Vec<Option<Declaration<'a>>>,
    kind: SignalKind,
    is_hidden: bool,
    /// Any of `++`, `--`, `**` and `!!`.
    marks: &'a str,
    label: &'a str,
}

#[derive(Default)]
struct Reader {
    diagram: SequenceDiagram,
    /// The participant that the next arrow to it creates.
    created: Option<ParticipantId>,
    autoactivate: bool,
}

impl<'a> Arrow<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        let line = line.trim_start_matches(['&', ' ']);
        let line = bracketed(line, '{').map_or(line, |(_, after_anchor)| after_anchor);
        let (left, rest) = match line.strip_prefix(['[', '?']) {
            Some(rest) => (None, rest),
            None => end(line),
        };
        let rest = rest.strip_prefix(['o', 'x']).unwrap_or(rest);
        let (left_head, rest) = rest.split_at(rest.find('-')?);
        let (mut dashes, mut rest) = run(rest, &['-']);
        let mut is_hidden = false;
        if let Some((style, after)) = bracketed(rest, '[').filter(|_| rest.starts_with('[')) {
            is_hidden = style.contains("hidden");
            let (more, after) = run(after, &['-']);
            (dashes, rest) = (dashes + more, after);
        }
        let (head_length, mut rest) = run(rest, &['>', '\\', '/']);
        let right_head = &line[..line.len() - rest.len()];
        let right_head = &right_head[right_head.len() - head_length..];
        if !left_head.chars().all(|c| matches!(c, '<' | '\\' | '/'))
            || left_head.is_empty() && right_head.is_empty()
        {
            return None;
        }
        if let Some(after) = rest.strip_prefix(['o', 'x']).filter(|after| {
            after.starts_with([']', '?']) || after.starts_with(' ') && scan::starts_with_name(after)
        }) {
            rest = after;
        }
        if let Some((_, after_slant)) = bracketed(rest, '(').filter(|(slant, _)| slant.parse::<u32>().is_ok())
        {
            rest = after_slant;
        }
        let (right, mut rest) = rest.strip_prefix([']', '?']).map_or_else(|| end(rest), |rest| (None, rest));
        let mut rights = vec![right];
        while let Some((next, after)) = rest.strip_prefix('&').map(end) {
            rights.push(next);
            rest = after;
        }
        let rest = rest.trim_start();
        let (marks, rest) = rest.split_at(run(rest, &['+', '-', '*', '!', ' ']).0);
        let rest = Decoration::parse(rest).rest;
        let label = if rest.is_empty() { rest } else { rest.strip_prefix(':')? };
        let head = if right_head.is_empty() { left_head } else { right_head };
        let kind = match head {
            _ if dashes > 1 => SignalKind::Reply,
            ">" | "<" => SignalKind::Call,
            _ => SignalKind::Asynchronous,
        };
        if left.is_none() && rights[0].is_none() {
            return None;
        }
        let (sender, receivers) =
            if right_head.is_empty() { (rights.swap_remove(0), vec![left]) } else { (left, rights) };
        Some(Self { sender, receivers, kind, is_hidden, marks, label })
    }
}

impl Reader {
    fn line(&mut self, line: &Text) -> Result<(), Diagnostic> {
        let text = line.trim_start_matches(['&', ' ']);
        let (keyword, rest) = split_word(text);
        let rest = Decoration::parse(rest).rest;
        let is_spacing = ["==", "...", "…", "||", "{"].iter().any(|mark| text.starts_with(mark));
        let keyword = keyword.to_lowercase();
        let is_fragment = matches!(&*keyword, "alt" | "else" | "opt" | "loop" | "break" | "return")
            && !rest.starts_with(['-', '<']);
        if let Some(arrow) = Arrow::parse(line).filter(|_| !is_fragment) {
            self.arrow(line, &arrow);
            return Ok(());
        }
        let condition = || scan::label(line, rest.trim_matches('"'));
        let kind = match &*keyword {
            "alt" => FragmentKind::Alt,
            "opt" => FragmentKind::Opt,
            "loop" => FragmentKind::Loop,
            "par" | "par2" => FragmentKind::Par,
            "break" => FragmentKind::Break,
            "group" | "critical" => FragmentKind::Group,
            "else" | "also" => return self.diagram.next_operand(condition(), &line.span),
            "box" | "endbox" => return Ok(()),
            "end" if after_keyword(rest, "box").is_some() => return Ok(()),
            "end" => return self.diagram.close(&line.span),
            _ if is_spacing => return Ok(()),
            _ => {
                return self.lifeline(line, &keyword, rest).ok_or_else(|| {
                    unreadable(line, "a sequence")
                        .label("expected a participant or a message, such as `a -> b : call()`")
                });
            }
        };
        self.diagram.open(kind, condition(), &line.span)
    }

    fn lifeline(&mut self, line: &Text, keyword: &str, rest: &str) -> Option<()> {
        let occurrence = match keyword {
            "return" => Occurrence::Return(scan::label(line, rest), line.span.clone()),
            "activate" => Occurrence::Activate(self.declare(line, &Declaration::parse(rest)?)),
            "deactivate" if rest.is_empty() => Occurrence::Deactivate(self.diagram.signals().last()?.sender),
            "deactivate" => Occurrence::Deactivate(self.declare(line, &Declaration::parse(rest)?)),
            "destroy" => {
                Occurrence::Destroy(self.declare(line, &Declaration::parse(rest)?), line.span.clone())
            }
            "autoactivate" => {
                self.autoactivate = !rest.eq_ignore_ascii_case("off");
                return Some(());
            }
            "create" => {
                let rest =
                    after_any(rest, PARTICIPANTS).filter(|rest| scan::starts_with_name(rest)).unwrap_or(rest);
                self.created = Some(self.declare(line, &Declaration::parse(rest)?));
                return Some(());
            }
            _ => {
                let declaration = Declaration::parse(rest).filter(|_| PARTICIPANTS.contains(&keyword))?;
                let participant = self.declare(line, &declaration);
                self.diagram.participants[participant].is_actor |= keyword == "actor";
                return Some(());
            }
        };
        self.diagram.occurrences.push(occurrence);
        Some(())
    }

    fn arrow(&mut self, line: &Text, arrow: &Arrow) {
        let sender = self.end(line, arrow.sender.as_ref());
        for receiver in arrow.receivers.iter().filter(|_| !arrow.is_hidden) {
            let receiver = self.end(line, receiver.as_ref());
            let creates =
                arrow.marks.contains("**") || self.created.take_if(|created| *created == receiver).is_some();
            let kind = if creates { SignalKind::Create } else { arrow.kind };
            let (label, span) = (scan::label(line, arrow.label), line.span.clone());
            let occurrences = &mut self.diagram.occurrences;
            occurrences.push(Occurrence::Signal(Signal {
                sender,
                receiver,
                kind,
                label,
                span: span.clone(),
            }));
            if arrow.marks.contains("--") && kind != SignalKind::Reply {
                occurrences.push(Occurrence::Deactivate(sender));
            }
            if arrow.marks.contains("++") || self.autoactivate && kind == SignalKind::Call {
                occurrences.push(Occurrence::Activate(receiver));
            }
            if arrow.marks.contains("!!") {
                occurrences.push(Occurrence::Destroy(receiver, span));
            }
        }
    }

    fn end(&mut self, line: &Text, end: Option<&Declaration>) -> ParticipantId {
        match end {
            Some(declaration) => self.declare(line, declaration),
            None => {
                let edge = self.diagram.participant(&Text::new("outside", line.span.clone()));
                self.diagram.participants[edge].is_actor = true;
                edge
            }
        }
    }

    fn declare(&mut self, line: &Text, declaration: &Declaration) -> ParticipantId {
        let id = self.diagram.participant(&line.slice(scan::bare(declaration.name)));
        let participant = &mut self.diagram.participants[id];
        if let Some(title) = declaration.title {
            participant.title = scan::label(line, scan::bare(title));
        }
        participant.stereotypes.extend(declaration.decoration.stereotypes.iter().cloned());
        id
    }
}

/// A participant at one end of an arrow, if there is one, and what follows.
fn end(text: &str) -> (Option<Declaration<'_>>, &str) {
    let text = text.trim_start();
    let Some((name, rest)) = scan::name(text).filter(|_| !text.starts_with([':', '(', '['])) else {
        return (None, text);
    };
    let aliased = after_keyword(rest, "as").and_then(|_| Declaration::parse(text));
    let plain =
        || Declaration { name, title: None, decoration: Decoration { stereotypes: Vec::new(), rest } };
    let declaration = aliased.unwrap_or_else(plain);
    let rest = declaration.decoration.rest;
    (Some(declaration), rest)
}

/// How many bytes at the start are among `chars`, and the rest.
fn run<'a>(text: &'a str, chars: &[char]) -> (usize, &'a str) {
    let rest = text.trim_start_matches(chars);
    (text.len() - rest.len(), rest)
}
