//! Reads a step's trace as a way through the graph of messages and transitions.

use super::scotem::{Callee, Detail, Scotem, Token};
use crate::generate::trie::{Position, Trie};
use crate::model::step::{Event, Site};
use crate::model::{Expr, ExprKind, ObjectId, TransitionId};

/// How far the steps of one collaboration have come along a set of paths.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Reading<'m> {
    /// There are several where one event takes transitions in several regions.
    pub positions: Vec<Position>,
    open_loops: Vec<Site<'m>>,
    /// The loop that is past its first round.
    repeating: Option<Site<'m>>,
}

struct OpenCall<'m> {
    callee: Callee,
    receiver: ObjectId,
    taken: Vec<TransitionId>,
    decided: Vec<(Site<'m>, bool)>,
    /// Whether the graph unfolds it.
    is_shown: bool,
}

impl<'m> Reading<'m> {
    pub fn at(start: Position) -> Self {
        Self { positions: vec![start], open_loops: Vec::new(), repeating: None }
    }

    /// Moves along the paths in `trie`, and gives every edge passed, those in later rounds of loops included.
    pub fn read(
        &mut self,
        scotem: &Scotem<'m>,
        trie: &Trie<Token<'m>>,
        trace: &[Event<'m>],
    ) -> Vec<Token<'m>> {
        let mut passed = Vec::new();
        let mut calls: Vec<OpenCall> = Vec::new();
        for &event in trace {
            let is_shown = calls.last().is_none_or(|call| call.is_shown);
            let before = passed.len();
            match (event, calls.last_mut()) {
                (Event::Called { message, receiver, operation }, _) => {
                    let is_sent = calls.is_empty()
                        || is_shown && message.is_some_and(|id| scotem.messages.contains(&id));
                    let callee = Callee {
                        message: message.filter(|_| scotem.detail != Detail::Behaviours),
                        operation,
                    };
                    passed.extend(is_sent.then_some(Token::Sent(callee)));
                    let is_shown = is_sent && calls.iter().all(|call| call.callee.operation != operation);
                    calls.push(OpenCall {
                        callee,
                        receiver,
                        taken: Vec::new(),
                        decided: Vec::new(),
                        is_shown,
                    });
                }
                (Event::Taken(object, transition), Some(call)) if object == call.receiver => {
                    call.taken.push(transition)
                }
                (Event::Decided(site, holds), _) if is_shown && scotem.loops.contains(&site) => {
                    passed.push(Token::Decided(site, holds));
                    let is_again = holds && self.open_loops.last() == Some(&site);
                    self.pass(
                        trie,
                        &[if is_again { Token::Again(site) } else { Token::Decided(site, holds) }],
                    );
                    self.go_round(site, holds);
                    continue;
                }
                (Event::Decided(site, holds), _) if scotem.deliveries.contains(&site) => {
                    self.go_round(site, holds)
                }
                (Event::Decided(site, holds), _) if is_shown && scotem.conditions.contains(&site) => {
                    passed.push(Token::Decided(site, holds));
                }
                (Event::Decided(site, holds), Some(call)) => call.decided.push((site, holds)),
                (Event::Refused, _) => {
                    let call = calls
                        .pop()
                        .filter(|call| call.is_shown && scotem.tells_refusal(call.callee.operation));
                    passed.extend(call.map(|call| Token::Refused(call.callee)));
                }
                (Event::Returned, _) => {
                    let Some(call) = calls.pop().filter(|call| call.is_shown) else { continue };
                    passed.extend(
                        call.transitions(scotem).filter(|_| scotem.tells_transitions(calls.is_empty())),
                    );
                    self.pass(trie, &passed[before..]);
                    let answer = call.answer(scotem);
                    self.pass(trie, answer.as_slice());
                    passed.extend(answer);
                    continue;
                }
                _ => {}
            }
            self.pass(trie, &passed[before..]);
        }
        passed
    }

    /// Moves on by any one of the tokens.
    fn pass(&mut self, trie: &Trie<Token<'m>>, tokens: &[Token<'m>]) {
        if !tokens.is_empty() && self.repeating.is_none() {
            let onward = |&at: &Position| tokens.iter().filter_map(move |&token| trie.next(at, token));
            self.positions = self.positions.iter().flat_map(onward).collect();
            self.positions.sort_unstable();
            self.positions.dedup();
        }
    }

    fn go_round(&mut self, site: Site<'m>, goes_on: bool) {
        match (self.open_loops.last() == Some(&site), goes_on) {
            (false, true) => self.open_loops.push(site),
            (true, true) => self.repeating = self.repeating.or(Some(site)),
            (true, false) => {
                self.open_loops.pop();
                self.repeating.take_if(|repeating| *repeating == site);
            }
            (false, false) => {}
        }
    }
}

impl<'m> OpenCall<'m> {
    fn transitions(&self, scotem: &Scotem<'m>) -> impl Iterator<Item = Token<'m>> {
        let operation = self.callee.operation;
        let chart = scotem.system.classes[scotem.system.operations[operation].class].chart.as_ref();
        let is_triggered = move |&&id: &&TransitionId| {
            chart.is_some_and(|chart| chart.transitions[id].events.contains(&operation))
        };
        self.taken.iter().filter(is_triggered).map(|&id| Token::Took(self.callee, id))
    }

    /// A condition that was not decided, because it is unknown or an action gave the result, counts as true.
    fn answer(&self, scotem: &Scotem<'m>) -> Option<Token<'m>> {
        let mut expr: &'m Expr = scotem.system.operations[self.callee.operation].result.as_ref()?;
        let mut has_choice = false;
        loop {
            expr = match &expr.kind {
                ExprKind::If(condition, then, otherwise) => {
                    has_choice = true;
                    if self.decided.contains(&(Site(condition), false)) { otherwise } else { then }
                }
                ExprKind::Some(content) => content,
                _ => break,
            };
        }
        (has_choice && scotem.detail != Detail::Messages).then_some(Token::Answered(self.callee, Site(expr)))
    }
}
