//! Mermaid's sequence diagrams.

use rustc_hash::FxHashMap;

use super::{entity, is_styling, shown, statements, title};
use crate::diagnostic::Diagnostic;
use crate::model::diagram::{
    FragmentKind, Occurrence, Participant, ParticipantId, SequenceDiagram, Signal, SignalKind, Text,
    after_any, after_keyword, bracketed, split_word,
};
use crate::model::read::Reading;
use crate::model::read::plantuml::{unclosed, unreadable};

/// Words that open, divide or close a block, whatever follows them.
const BLOCK_WORDS: &[&str] = &[
    "alt", "opt", "loop", "par", "par_over", "break", "critical", "rect", "box", "else", "and", "option",
    "end",
];
const PARTICIPANTS: &[&str] = &["participant", "actor"];
const LIFELINE_WORDS: &[&str] = &["participant", "actor", "create", "destroy", "activate", "deactivate"];
const IGNORED: &[&str] = &["autonumber", "note over", "note left of", "note right of"];

pub fn read(body: &Text, reading: &mut Reading) -> SequenceDiagram {
    let mut reader = Reader::default();
    for line in body.filled_lines() {
        let is_statement = |next: &str| {
            Arrow::parse(next).is_some()
                || [&BLOCK_WORDS[..9], LIFELINE_WORDS, IGNORED]
                    .iter()
                    .any(|words| after_any(next, words).is_some())
                || after_keyword(next, "end") == Some("")
        };
        for statement in statements(without_comment(&line), is_statement) {
            let result = reader.statement(&line.slice(statement), reading);
            reading.report(result);
        }
    }
    reading.diagnostics.extend(reader.blocks.last().map(|(opener, _)| unclosed(opener, "end")));
    let Reader { mut diagram, destroyed, .. } = reader;
    diagram
        .occurrences
        .extend(destroyed.map(|(participant, line)| Occurrence::Destroy(participant, line.span)));
    diagram
}

#[derive(Default)]
struct Reader {
    diagram: SequenceDiagram,
    names: FxHashMap<String, ParticipantId>,
    /// Each with the position of its `Open`, unless it only colours or groups the picture.
    blocks: Vec<(Text, Option<usize>)>,
    /// Who activated each participant, innermost last.
    callers: FxHashMap<ParticipantId, Vec<ParticipantId>>,
    /// The participants that the next arrow creates and destroys.
    created: Option<ParticipantId>,
    destroyed: Option<(ParticipantId, Text)>,
}

/// `a->>+b: label`, turned to run from sender to receiver.
struct Arrow<'a> {
    sender: &'a str,
    receiver: &'a str,
    kind: SignalKind,
    is_two_way: bool,
    /// `+` activates the receiver, and `-` deactivates the sender.
    mark: Option<char>,
    label: &'a str,
}

impl Reader {
    fn statement(&mut self, line: &Text, reading: &mut Reading) -> Result<(), Diagnostic> {
        let (word, rest) = split_word(line);
        let word = word.to_lowercase();
        let is_keyword = !rest.trim_start().starts_with(['-', '<']);
        if is_keyword && BLOCK_WORDS.contains(&&*word) {
            self.block(line, &word, rest)
        } else if is_keyword && (title(line).is_some() || after_any(line, IGNORED).is_some()) {
            Ok(())
        } else if let Some(arrow) = Arrow::parse(line) {
            if arrow.is_two_way {
                let warning =
                    Diagnostic::warning("assumed that this two-way message goes from left to right");
                reading.diagnostics.push(warning.at(&line.span));
            }
            self.arrow(line, &arrow);
            Ok(())
        } else if is_styling(line) {
            Ok(())
        } else {
            self.lifeline(line, &word, rest.trim()).ok_or_else(|| {
                unreadable(line, "a sequence")
                    .label("expected a participant or a message, such as `a->>b: call()`")
            })
        }
    }

    fn block(&mut self, line: &Text, word: &str, rest: &str) -> Result<(), Diagnostic> {
        let condition = text(line, rest);
        let kind = match word {
            "alt" => FragmentKind::Alt,
            "opt" => FragmentKind::Opt,
            "loop" => FragmentKind::Loop,
            "par" | "par_over" => FragmentKind::Par,
            "break" => FragmentKind::Break,
            "critical" => FragmentKind::Group,
            "rect" | "box" => {
                self.blocks.push((line.clone(), None));
                return Ok(());
            }
            "end" if matches!(self.blocks.pop(), Some((_, None))) => return Ok(()),
            "end" => return self.diagram.close(&line.span),
            _ => {
                // The options of a critical region are what may happen in its stead.
                let open = self.blocks.last().and_then(|&(_, at)| self.diagram.occurrences.get_mut(at?));
                if let Some(Occurrence::Open(kind @ FragmentKind::Group, ..)) = open {
                    *kind = FragmentKind::Alt;
                }
                return self.diagram.next_operand(condition, &line.span);
            }
        };
        self.blocks.push((line.clone(), Some(self.diagram.occurrences.len())));
        self.diagram.open(kind, condition, &line.span)
    }

    fn lifeline(&mut self, line: &Text, word: &str, rest: &str) -> Option<()> {
        match word {
            _ if rest.is_empty() => return None,
            "participant" | "actor" => drop(self.declare(line, rest, word == "actor")?),
            "create" => {
                let is_actor = after_keyword(rest, "actor").is_some();
                self.created = Some(self.declare(line, after_any(rest, PARTICIPANTS)?, is_actor)?);
            }
            "destroy" => {
                let participant = self.named(line, rest);
                self.destroy();
                self.destroyed = Some((participant, line.clone()));
            }
            "activate" => {
                let participant = self.named(line, rest);
                self.diagram.occurrences.push(Occurrence::Activate(participant));
            }
            "deactivate" => {
                let participant = self.named(line, rest);
                self.callers.entry(participant).or_default().pop();
                self.diagram.occurrences.push(Occurrence::Deactivate(participant));
            }
            _ => return None,
        }
        Some(())
    }

    /// Reads `name@{ settings } as title`, of which only the name is needed.
    fn declare(&mut self, line: &Text, declaration: &str, is_actor: bool) -> Option<ParticipantId> {
        let (name, title) = match declaration.split_once("@{") {
            Some((name, _)) => (name, after_keyword(bracketed(&declaration[name.len() + 1..], '{')?.1, "as")),
            None => {
                let word =
                    declaration.split_whitespace().skip(1).find(|word| word.eq_ignore_ascii_case("as"));
                let at = word
                    .map_or(declaration.len(), |word| crate::model::read::mask::offset(declaration, word));
                (&declaration[..at], after_keyword(&declaration[at..], "as"))
            }
        };
        let id = (!name.trim().is_empty()).then(|| self.named(line, name.trim()))?;
        let participant = &mut self.diagram.participants[id];
        participant.is_actor |= is_actor || declaration.replace(' ', "").contains(r#""type":"actor""#);
        let title = title.and_then(|title| text(line, title.trim_matches('"')));
        // Mermaid has no stereotypes, so people write them in the title.
        let marked = |open, close| title.as_deref()?.strip_prefix(open)?.split_once(close);
        participant.title = match marked("<<", ">>").or_else(|| marked("«", "»")) {
            Some((stereotype, rest)) => {
                participant.stereotypes.push(stereotype.trim().to_lowercase());
                title.as_ref().and_then(|title| title.piece(rest))
            }
            None => title,
        };
        Some(id)
    }

    fn arrow(&mut self, line: &Text, arrow: &Arrow) {
        let (sender, receiver) = (self.named(line, arrow.sender), self.named(line, arrow.receiver));
        let caller =
            (arrow.mark == Some('-')).then(|| self.callers.entry(sender).or_default().pop()).flatten();
        let kind = match arrow.kind {
            _ if self.created.take_if(|created| *created == receiver).is_some() => SignalKind::Create,
            // An arrow that ends an activation and goes back to its caller is the reply, even if it is solid.
            SignalKind::Call if caller == Some(receiver) => SignalKind::Reply,
            kind => kind,
        };
        let (label, span) = (text(line, arrow.label), line.span.clone());
        self.diagram.occurrences.push(Occurrence::Signal(Signal { sender, receiver, kind, label, span }));
        if arrow.mark == Some('+') {
            self.callers.entry(receiver).or_default().push(sender);
            self.diagram.occurrences.push(Occurrence::Activate(receiver));
        } else if arrow.mark == Some('-') && kind != SignalKind::Reply {
            self.diagram.occurrences.push(Occurrence::Deactivate(sender));
        }
        self.destroy();
    }

    fn destroy(&mut self) {
        if let Some((participant, line)) = self.destroyed.take() {
            self.diagram.occurrences.push(Occurrence::Destroy(participant, line.span));
        }
    }

    fn named(&mut self, line: &Text, name: &str) -> ParticipantId {
        *self.names.entry(name.to_owned()).or_insert_with(|| {
            let participants = &mut self.diagram.participants;
            let name = line.slice(name);
            participants.push(Participant { name, title: None, is_actor: false, stereotypes: Vec::new() });
            ParticipantId::new(participants.len() - 1)
        })
    }
}

impl<'a> Arrow<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        const HEADS: [&str; 8] = [">>", ">", ")", "|\\", "|/", "\\\\", "//", "x"];
        const TAILS: [&str; 5] = ["<<", "/|", "\\|", "//", "\\\\"];
        let (ends, label) = line.split_once(':')?;
        // A name may hold `-x`, so that is the arrow only where there is no other.
        let dashes = || ends.match_indices('-').map(|(at, _)| (&ends[..at], &ends[at + 1..]));
        let find = |heads: &[&'static str]| {
            dashes().rev().find_map(|(left, right)| {
                let head = heads.iter().find(|head| right.starts_with(**head))?;
                Some((left, *head, &right[head.len()..]))
            })
        };
        let reversed = || {
            let (left, right) =
                dashes().find(|(left, _)| TAILS[1..].iter().any(|tail| left.ends_with(tail)))?;
            Some((
                &ends[..left.len() + usize::from(right.starts_with('-'))],
                "",
                right.trim_start_matches('-'),
            ))
        };
        let (left, head, right) = find(&HEADS[..7]).or_else(reversed).or_else(|| find(&HEADS[7..]))?;
        let (is_dotted, left) = (left.ends_with('-'), left.trim_end_matches('-'));
        let tail = TAILS.iter().find(|tail| left.ends_with(**tail)).map_or("", |tail| tail);
        let left = left[..left.len() - tail.len()].trim().trim_end_matches("()").trim();
        let right = right.trim().trim_start_matches("()");
        let mark = right.chars().next().filter(|c| matches!(c, '+' | '-'));
        let right = right.trim_start_matches(['+', '-']).trim();
        let kind = match head {
            ">>" | ">" | "x" if is_dotted => SignalKind::Reply,
            ">>" | ">" | "x" => SignalKind::Call,
            _ => SignalKind::Asynchronous,
        };
        let (sender, receiver) = if head.is_empty() { (right, left) } else { (left, right) };
        let is_name = |name: &str| !name.is_empty() && !name.contains(['<', '>']);
        (is_name(left) && is_name(right)).then_some(Self {
            sender,
            receiver,
            kind,
            is_two_way: tail == "<<",
            mark,
            label,
        })
    }
}

fn text(line: &Text, part: &str) -> Option<Text> {
    shown(line, after_any(part.trim_start_matches(':'), &["wrap:", "nowrap:"]).unwrap_or(part))
}

/// `#` starts a comment, unless it starts an entity.
fn without_comment(line: &str) -> &str {
    let is_entity =
        |at: usize| entity(&line[at..]).is_some() || split_word(&line[at + 1..]).1.starts_with(';');
    line.match_indices('#').find(|&(at, _)| !is_entity(at)).map_or(line, |(at, _)| &line[..at])
}
