//! Works out which messages of a sequence diagram are nested in which, and which arrows answer them.

use rustc_hash::FxHashMap;

use super::Lowering;
use crate::diagnostic::Diagnostic;
use crate::model::diagram::{
    Content, Diagram, FragmentKind, MAX_NESTING, Model, Occurrence, ParticipantId, SequenceDiagram, Signal,
    SignalKind, Text, as_call, bracketed, is_identifier, split_outer, split_word, too_deep,
};
use crate::source::Span;

pub struct Sequence<'m> {
    pub diagram: &'m Diagram,
    pub lifelines: &'m SequenceDiagram,
    /// For each participant, whether what it sends is a step of a test.
    pub is_driver: Vec<bool>,
    pub calls: Vec<DrawnCall>,
    /// Positions in `calls`.
    pub outer: Vec<usize>,
    pub fragments: Vec<Fragment>,
}

pub struct DrawnCall {
    pub sender: ParticipantId,
    pub receiver: ParticipantId,
    pub kind: CallKind,
    pub label: CallLabel,
    pub span: Span,
    pub path: Path,
    pub children: Vec<usize>,
    pub replies: Vec<(Option<Text>, Path)>,
    depth: usize,
    is_activated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallKind {
    Synchronous,
    Asynchronous,
    Create,
    Destroy,
}

/// `1.2 *[condition]: reply = name(arguments)`
pub struct CallLabel {
    pub number: Option<String>,
    /// Prose, if it is not an identifier.
    pub name: Text,
    pub arguments: Option<Vec<Text>>,
    pub reply: Option<Text>,
}

/// The fragments around an arrow, outermost first, each with the operand that the arrow is in.
pub type Path = Vec<(usize, usize)>;

pub struct Fragment {
    pub kind: FragmentKind,
    pub conditions: Vec<Option<Text>>,
    pub span: Span,
}

impl Lowering {
    pub(super) fn nest_sequences<'m>(&mut self, model: &'m Model) -> Vec<Sequence<'m>> {
        let mut sequences = Vec::new();
        for diagram in &model.diagrams {
            let Content::Sequence(lifelines) = &diagram.content else { continue };
            let is_driver = lifelines
                .participants
                .iter()
                .map(|it| it.is_actor || it.stereotypes.iter().any(|it| it == "driver"));
            let (calls, outer, fragments) = Default::default();
            let mut sequence =
                Sequence { diagram, lifelines, is_driver: is_driver.collect(), calls, outer, fragments };
            if let Some(first) = lifelines.signals().next().filter(|_| !sequence.is_driver.contains(&true)) {
                sequence.is_driver[first.sender.index()] = true;
            }
            let (stack, open, path, numbers) = Default::default();
            let is_numbered = lifelines
                .signals()
                .filter_map(|it| split_number(it.label.as_ref()?))
                .any(|(number, _)| number.contains('.'));
            let mut nester = Nester { lowering: self, sequence, is_numbered, stack, open, path, numbers };
            lifelines.occurrences.iter().for_each(|occurrence| nester.occurrence(occurrence));
            sequences.push(nester.finish());
        }
        // A unit test says what an operation does only where no other diagram has.
        sequences.sort_by_key(Sequence::is_unit_test);
        sequences
    }
}

impl Sequence<'_> {
    pub fn is_unit_test(&self) -> bool {
        let stereotypes = self.lifelines.participants.iter().flat_map(|participant| &participant.stereotypes);
        stereotypes.map(String::as_str).any(|it| matches!(it, "stub" | "driver" | "sut" | "cut"))
    }
}

struct Nester<'l, 'm> {
    lowering: &'l mut Lowering,
    sequence: Sequence<'m>,
    is_numbered: bool,
    /// The calls under way, outermost first.
    stack: Vec<usize>,
    /// For each open fragment, the stack as it began.
    open: Vec<Vec<usize>>,
    path: Path,
    numbers: FxHashMap<String, usize>,
}

impl<'m> Nester<'_, 'm> {
    fn occurrence(&mut self, occurrence: &Occurrence) {
        if matches!(occurrence, Occurrence::Signal(signal) if signal.kind == SignalKind::Reply && self.answer(signal))
        {
            return;
        }
        let calls = &mut self.sequence.calls;
        match occurrence {
            Occurrence::Signal(signal) => self.call(signal, None),
            Occurrence::Return(label, span) => {
                let activated = self.stack.iter().rposition(|&at| calls[at].is_activated);
                match activated.or(self.stack.len().checked_sub(1)) {
                    Some(depth) => {
                        calls[self.stack[depth]].replies.push((label.clone(), self.path.clone()));
                        self.stack.truncate(depth);
                    }
                    None => self
                        .lowering
                        .known
                        .diagnostics
                        .push(Diagnostic::warning("this `return` answers no call").at(span)),
                }
            }
            Occurrence::Activate(participant) => {
                if let Some((at, call)) = calls
                    .iter_mut()
                    .enumerate()
                    .next_back()
                    .filter(|(_, it)| it.receiver == *participant && it.replies.is_empty())
                {
                    call.is_activated = true;
                    self.stack.extend((self.stack.last() != Some(&at)).then_some(at));
                }
            }
            Occurrence::Deactivate(participant) => {
                let ended = self
                    .stack
                    .iter()
                    .rposition(|&at| calls[at].receiver == *participant && calls[at].is_activated);
                if let Some(depth) = ended {
                    calls[self.stack.remove(depth)].is_activated = false;
                }
            }
            Occurrence::Destroy(participant, span) => {
                match calls.last_mut().filter(|call| call.receiver == *participant) {
                    Some(call) => call.kind = CallKind::Destroy,
                    None => {
                        let sender =
                            self.stack.iter().map(|&at| calls[at].receiver).rfind(|it| it != participant);
                        let sender = sender.or(calls.first().map(|call| call.sender)).unwrap_or(*participant);
                        let signal = Signal {
                            sender,
                            receiver: *participant,
                            kind: SignalKind::Call,
                            label: None,
                            span: span.clone(),
                        };
                        self.call(&signal, Some(CallKind::Destroy));
                    }
                }
            }
            Occurrence::Open(kind, condition, span) => {
                self.open_fragment(*kind, condition.clone(), span);
                self.open.push(self.stack.clone());
            }
            Occurrence::Else(condition, _) => {
                if let Some(((fragment, operand), stack)) = self.path.last_mut().zip(self.open.last()) {
                    self.sequence.fragments[*fragment].conditions.push(condition.clone());
                    *operand += 1;
                    self.stack.clone_from(stack);
                }
            }
            Occurrence::Close => {
                let kind = self.path.pop().map(|(fragment, _)| self.sequence.fragments[fragment].kind);
                // What follows a fragment that may be skipped goes on from where that began.
                if let Some(before) = self.open.pop().filter(|before| {
                    matches!(kind, Some(FragmentKind::Opt | FragmentKind::Break))
                        && !self.stack.starts_with(before)
                }) {
                    self.stack = before;
                }
            }
        }
    }

    fn open_fragment(&mut self, kind: FragmentKind, condition: Option<Text>, span: &Span) {
        self.path.push((self.sequence.fragments.len(), 0));
        self.sequence.fragments.push(Fragment { kind, conditions: vec![condition], span: span.clone() });
    }

    /// Returns false if the arrow answers no call.
    fn answer(&mut self, reply: &Signal) -> bool {
        let (mut recent, calls) = (self.recent(), &mut self.sequence.calls);
        let is_answered =
            |at: &usize| calls[*at].receiver == reply.sender && calls[*at].sender == reply.receiver;
        let depth = self.stack.iter().rposition(is_answered);
        let unanswered = || recent.find(|at| is_answered(at) && calls[*at].replies.is_empty());
        let Some(at) = depth.map(|depth| self.stack[depth]).or_else(unanswered) else { return false };
        let label =
            reply.label.as_ref().and_then(|label| match split_number(label).filter(|_| self.is_numbered) {
                Some((_, rest)) => label.piece(rest.trim_start_matches(':')),
                None => Some(label.clone()),
            });
        calls[at].replies.push((label, self.path.clone()));
        self.stack.truncate(depth.unwrap_or(self.stack.len()));
        true
    }

    fn call(&mut self, signal: &Signal, kind: Option<CallKind>) {
        let kind = kind.unwrap_or(match signal.kind {
            SignalKind::Call => CallKind::Synchronous,
            SignalKind::Asynchronous | SignalKind::Reply => CallKind::Asynchronous,
            SignalKind::Create => CallKind::Create,
        });
        let enclosing = self.path.len();
        let label = self.label(signal, kind);
        let path = self.path.clone();
        self.path.truncate(enclosing);
        let at = self.sequence.calls.len();
        let parent = match label.number.as_ref().filter(|_| self.is_numbered) {
            Some(number) => {
                if self.numbers.insert(number.clone(), at).is_some() && path.is_empty() {
                    self.lowering.known.diagnostics.push(
                        Diagnostic::error(format!("two messages are numbered {number}")).at(&signal.span),
                    );
                }
                None
            }
            None => self.enclosing_call(signal.sender),
        };
        let calls = &mut self.sequence.calls;
        let depth = parent.map_or(0, |parent| calls[parent].depth + 1);
        // A call back to a caller holds what that sends next only if it is drawn activated.
        let comes_back = signal.sender == signal.receiver
            || self.stack.iter().any(|&it| calls[it].receiver == signal.receiver);
        let (sender, receiver, span) = (signal.sender, signal.receiver, signal.span.clone());
        let (children, replies) = Default::default();
        calls.push(DrawnCall {
            sender,
            receiver,
            kind,
            label,
            span,
            path,
            children,
            replies,
            depth,
            is_activated: false,
        });
        if self.is_numbered && calls[at].label.number.is_some() {
            self.stack = vec![at];
            return;
        }
        match parent {
            Some(parent) => calls[parent].children.push(at),
            None => self.sequence.outer.push(at),
        }
        self.stack.extend((!comes_back).then_some(at));
    }

    /// The call in which `sender` is running, with the calls above it ended.
    fn enclosing_call(&mut self, sender: ParticipantId) -> Option<usize> {
        let calls = &self.sequence.calls;
        let is_driver = self.sequence.is_driver[sender.index()];
        let is_running = |&at: &usize| {
            calls[at].receiver == sender
                && (!is_driver || calls[at].is_activated)
                && calls[at].depth < MAX_NESTING / 2
        };
        let depth = self.stack.iter().rposition(is_running);
        let is_waiting = |at: &usize| {
            is_running(at) && calls[*at].kind == CallKind::Asynchronous && calls[*at].replies.is_empty()
        };
        let resumed = self.recent().find(is_waiting).filter(|_| depth.is_none());
        self.stack.truncate(depth.map_or(0, |depth| depth + 1));
        self.stack.extend(resumed);
        self.stack.last().copied()
    }

    /// The latest calls, latest first. Looking no further keeps long diagrams linear.
    fn recent(&self) -> impl Iterator<Item = usize> + use<> {
        (0..self.sequence.calls.len()).rev().take(10 * MAX_NESTING)
    }

    /// A condition in the label opens a fragment.
    fn label(&mut self, signal: &Signal, kind: CallKind) -> CallLabel {
        let unnamed = match kind {
            CallKind::Create => "new".to_owned(),
            CallKind::Destroy => "destroy".to_owned(),
            _ => format!("from {}", self.sequence.lifelines.participants[signal.sender].name),
        };
        let unnamed = Text::new(&unnamed, signal.span.clone());
        let text = signal.label.as_ref().unwrap_or(&unnamed);
        let (number, mut rest) =
            split_number(text).map_or((None, &**text), |(number, rest)| (Some(number.to_owned()), rest));
        let repeats = rest.strip_prefix('*').filter(|after| after.trim_start().starts_with(['[', ':']));
        let condition = bracketed(repeats.unwrap_or(rest), '[').filter(|(_, after)| !after.is_empty());
        if repeats.is_some() || condition.is_some() {
            let kind = if repeats.is_some() { FragmentKind::Loop } else { FragmentKind::Opt };
            self.open_fragment(
                kind,
                condition.and_then(|(condition, _)| text.piece(condition)),
                &signal.span,
            );
            rest = condition.map(|(_, after)| after).or(repeats).unwrap_or(rest);
        }
        let rest = rest.trim_start_matches([':', ' ', '\t']).trim_end_matches(';');
        let (first, after) = split_word(rest);
        let assigned = after
            .trim_start()
            .trim_start_matches(':')
            .strip_prefix('=')
            .filter(|call| is_identifier(first) && bracketed(split_word(call.trim()).1, '(').is_some());
        let (reply, call) = assigned.map_or((None, rest), |call| (text.piece(first), call));
        // UML lets the type or value of the reply follow the call.
        let typed = split_outer(call, &[':']).first().copied().filter(|head| head.trim_end().ends_with(')'));
        match as_call(typed.unwrap_or(call)) {
            Some((name, arguments)) => {
                let arguments = arguments.map(|list| {
                    split_outer(list, &[',']).into_iter().filter_map(|it| text.piece(it)).collect()
                });
                CallLabel { number, name: text.slice(name), arguments, reply }
            }
            None => CallLabel {
                number,
                name: text.piece(rest).unwrap_or_else(|| unnamed.clone()),
                arguments: None,
                reply: None,
            },
        }
    }

    /// Hangs numbered messages under their parents, in the order of their numbers.
    fn finish(self) -> Sequence<'m> {
        let Self { lowering, mut sequence, is_numbered, numbers, .. } = self;
        let key = |number: &str| -> Vec<(u64, String)> {
            let parts = number
                .split('.')
                .map(|part| part.split_at(part.find(char::is_alphabetic).unwrap_or(part.len())));
            parts.map(|(digits, letters)| (digits.parse().unwrap_or(u64::MAX), letters.to_owned())).collect()
        };
        let each = sequence.calls.iter().enumerate().filter(|_| is_numbered);
        let mut numbered: Vec<_> =
            each.filter_map(|(at, call)| Some((call.label.number.clone()?, at))).collect();
        numbered.sort_by_cached_key(|(number, _)| key(number));
        for (number, at) in numbered {
            let (call, errors) = (&sequence.calls[at], &mut lowering.known.diagnostics);
            let Some((outer, _)) = number.rsplit_once('.') else {
                sequence.outer.push(at);
                continue;
            };
            // Operands of an `alt` may each use a number.
            let earlier = || (0..at).rfind(|&it| sequence.calls[it].label.number.as_deref() == Some(outer));
            match numbers
                .get(outer)
                .map(|&parent| if parent < at { parent } else { earlier().unwrap_or(parent) })
            {
                _ if number.matches('.').count() >= MAX_NESTING / 2 => errors.push(too_deep(&call.span)),
                Some(parent) if sequence.calls[parent].receiver == call.sender => {
                    sequence.calls[parent].children.push(at)
                }
                Some(parent) => {
                    let receiver = &sequence.lifelines.participants[sequence.calls[parent].receiver].name;
                    let message = format!(
                        "message {number} is nested in message {outer}, so `{receiver}` must send it"
                    );
                    errors.push(Diagnostic::error(message).at(&call.span));
                }
                None => errors.push(
                    Diagnostic::error(format!("there is no message {outer} for {number} to be nested in"))
                        .at(&call.span),
                ),
            }
        }
        sequence
    }
}

/// The sequence number in `1: a`, `1. a`, `1.2 a` or `2a [x]: a`, and what follows it.
fn split_number(label: &str) -> Option<(&str, &str)> {
    let end = label.find(|c: char| !c.is_ascii_alphanumeric() && c != '.').unwrap_or(label.len());
    let (written, rest) = (&label[..end], label[end..].trim_start());
    let number = written.trim_end_matches('.');
    let is_part = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_digit())
            && part.trim_start_matches(|c: char| c.is_ascii_digit()).len() <= 1
    };
    let is_marked = written.contains('.') && !rest.is_empty() || rest.starts_with([':', '[', '*']);
    (is_marked && number.split('.').all(is_part)).then_some((number, rest))
}
