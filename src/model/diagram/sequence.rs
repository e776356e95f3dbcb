//! A sequence diagram, which may be numbered as a collaboration.

use super::{MAX_NESTING, Text, too_deep};
use crate::diagnostic::Diagnostic;
use crate::id::id;
use crate::source::Span;

id!(ParticipantId for Participant);

#[derive(Clone, Debug, Default)]
pub struct SequenceDiagram {
    pub participants: Vec<Participant>,
    /// In reading order. Each `Open` has its `Close`, once `finish` has passed.
    pub occurrences: Vec<Occurrence>,
    open: Vec<Span>,
}

#[derive(Clone, Debug)]
pub struct Participant {
    /// What arrows call it.
    pub name: Text,
    /// What the picture shows, if that differs. May be `object : Class` or `:Class`.
    pub title: Option<Text>,
    /// An actor, or the diagram's edge.
    pub is_actor: bool,
    /// In lower case. `stub` and `driver` make the diagram a unit test.
    pub stereotypes: Vec<String>,
}

#[derive(Clone, Debug)]
pub enum Occurrence {
    Signal(Signal),
    /// Answers the innermost activated call.
    Return(Option<Text>, Span),
    Activate(ParticipantId),
    Deactivate(ParticipantId),
    Destroy(ParticipantId, Span),
    /// Starts a fragment, with its first operand's condition.
    Open(FragmentKind, Option<Text>, Span),
    /// Starts the fragment's next operand.
    Else(Option<Text>, Span),
    Close,
}

/// One arrow.
#[derive(Clone, Debug)]
pub struct Signal {
    pub sender: ParticipantId,
    pub receiver: ParticipantId,
    pub kind: SignalKind,
    /// As in `1.2 [ok]: sum = add(a, b)`, where every part is optional, or prose.
    pub label: Option<Text>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SignalKind {
    Call,
    Asynchronous,
    /// A dashed arrow. One that answers no call is an asynchronous message.
    Reply,
    Create,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FragmentKind {
    Alt,
    Opt,
    Loop,
    Par,
    Break,
    /// Any frame that only groups what it holds.
    Group,
}

impl SequenceDiagram {
    /// The participant of that name, which is added if it is new.
    pub fn participant(&mut self, name: &Text) -> ParticipantId {
        let known = self.participants.iter().position(|known| *known.name == **name);
        ParticipantId::new(known.unwrap_or_else(|| {
            let name = name.clone();
            self.participants.push(Participant {
                name,
                title: None,
                is_actor: false,
                stereotypes: Vec::new(),
            });
            self.participants.len() - 1
        }))
    }

    pub fn open(
        &mut self,
        kind: FragmentKind,
        condition: Option<Text>,
        span: &Span,
    ) -> Result<(), Diagnostic> {
        self.open.push(span.clone());
        self.occurrences.push(Occurrence::Open(kind, condition, span.clone()));
        if self.open.len() == MAX_NESTING + 1 { Err(too_deep(span)) } else { Ok(()) }
    }

    pub fn next_operand(&mut self, condition: Option<Text>, span: &Span) -> Result<(), Diagnostic> {
        self.open.last().ok_or_else(|| Diagnostic::error("this branch is in no fragment").at(span))?;
        self.occurrences.push(Occurrence::Else(condition, span.clone()));
        Ok(())
    }

    pub fn close(&mut self, span: &Span) -> Result<(), Diagnostic> {
        self.open.pop().ok_or_else(|| Diagnostic::error("this `end` closes no fragment").at(span))?;
        self.occurrences.push(Occurrence::Close);
        Ok(())
    }

    /// Fails if a fragment is still open.
    pub fn finish(&self) -> Result<(), Diagnostic> {
        self.open.last().map_or(Ok(()), |span| Err(Diagnostic::error("this fragment has no `end`").at(span)))
    }

    pub fn signals(&self) -> impl Iterator<Item = &Signal> {
        self.occurrences.iter().filter_map(|occurrence| match occurrence {
            Occurrence::Signal(signal) => Some(signal),
            _ => None,
        })
    }
}
