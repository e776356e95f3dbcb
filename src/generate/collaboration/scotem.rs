//! The graph of a collaboration's messages and its receivers' transitions, and the paths through it.

use rand::seq::IndexedRandom;
use rustc_hash::FxHashSet;

use crate::generate::data::Rng;
use crate::generate::{Bounds, Count, GenerateError, spell};
use crate::model::step::Site;
use crate::model::{
    Chart, Expr, ExprKind, Interaction, Iteration, MessageId, OperationId, OperationKind, StateId, StateKind,
    Statement, System, TransitionId, UseCaseAction, Value,
};

/// An edge of the graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Token<'m> {
    Sent(Callee),
    Took(Callee, TransitionId),
    Refused(Callee),
    Decided(Site<'m>, bool),
    /// A loop goes on after its first round. Paths do not tell its later rounds apart.
    Again(Site<'m>),
    /// The branch of the operation's expression that gave the result.
    Answered(Callee, Site<'m>),
}

/// A call, by its message if it has one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Callee {
    pub message: Option<MessageId>,
    pub operation: OperationId,
}

#[derive(Debug)]
pub enum Flow<'m> {
    Token(Token<'m>),
    Sequence(Vec<Self>),
    Choice(Vec<Self>),
}

/// What paths tell apart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// The messages that are sent.
    Messages,
    /// Also the branches of expressions and contracts, and the outer call's transition.
    Scenarios,
    /// Also each receiver's transition.
    Transitions,
    /// One call's transition and branches, without its messages.
    Behaviours,
}

/// Builds flows, and remembers which conditions they hold, so that traces can be read against them.
pub struct Scotem<'m> {
    pub system: &'m System,
    pub(super) detail: Detail,
    pub(super) conditions: FxHashSet<Site<'m>>,
    pub(super) loops: FxHashSet<Site<'m>>,
    /// The messages that diagrams show. Those that only an action sends are no part of a path.
    pub(super) messages: FxHashSet<MessageId>,
    /// The loops that deliver asynchronous messages. They are no choice of their own.
    pub(super) deliveries: FxHashSet<Site<'m>>,
    /// The operations that every path so far has put in a queue, and that are not yet delivered.
    posted: Vec<OperationId>,
    /// The calls being unfolded.
    open: Vec<OperationId>,
    calls_left: usize,
}

/// How many calls one flow may unfold to.
const MAX_CALLS: usize = 100_000;

impl<'m> Scotem<'m> {
    pub fn new(system: &'m System, detail: Detail) -> Self {
        let (conditions, loops, messages, deliveries, posted) = Default::default();
        Self {
            system,
            detail,
            conditions,
            loops,
            messages,
            deliveries,
            posted,
            open: Vec::new(),
            calls_left: 0,
        }
    }

    pub fn flow(&mut self, action: UseCaseAction, bounds: &Bounds) -> Result<Flow<'m>, GenerateError> {
        self.posted.clear();
        self.calls_left = MAX_CALLS.max(bounds.max_goals);
        let flow = match action {
            UseCaseAction::Collaboration(id) => self.body(&self.system.collaborations[id].body),
            UseCaseAction::Operation(_, operation) => self.call(Callee { message: None, operation }),
        };
        let too_many = || {
            bounds.refuse(Count::MoreThan(MAX_CALLS.max(bounds.max_goals) as u128), "nested messages", None)
        };
        if self.calls_left == 0 { Err(too_many()) } else { Ok(flow) }
    }

    /// As in `1.2 answer`, `Asking -> Done` or `not [ok]`.
    pub fn spell(&self, token: Token<'m>) -> String {
        let System { operations, messages, classes, .. } = self.system;
        let name = |callee: Callee| {
            let number = callee.message.map_or("", |message| &messages[message].number);
            format!("{number} {}", operations[callee.operation].name).trim_start().to_owned()
        };
        match token {
            Token::Sent(callee) => name(callee),
            Token::Took(callee, transition) => {
                let chart = classes[operations[callee.operation].class].chart.as_ref();
                chart.map(|chart| spell::transition(self.system, chart, transition)).unwrap_or_default()
            }
            Token::Refused(callee) => format!("{} refused", operations[callee.operation].name),
            Token::Decided(site, holds) => spell::condition(site.0, holds),
            Token::Again(site) => format!("{} again", spell::condition(site.0, true)),
            Token::Answered(callee, site) => {
                format!("{} gives {}", operations[callee.operation].name, spell::expression(site.0))
            }
        }
    }

    /// A path by the choices that it makes, or by its messages if it has no choice.
    pub fn spell_path(&self, path: &[Token<'m>]) -> String {
        let has_choice = path.iter().any(|token| !matches!(token, Token::Sent(_)));
        let telling = path.iter().filter(|token| matches!(token, Token::Sent(_)) != has_choice);
        telling.map(|&token| self.spell(token)).collect::<Vec<_>>().join(", ")
    }

    /// The conditions that a path needs, each with its value.
    pub fn needs(&self, path: &[Token<'m>]) -> Vec<(Site<'m>, bool)> {
        let need = |token: &Token<'m>| match *token {
            Token::Decided(site, holds) => Some((site, holds)),
            Token::Took(callee, transition) => {
                let chart =
                    self.system.classes[self.system.operations[callee.operation].class].chart.as_ref()?;
                Some((Site(chart.transitions[transition].guard.as_ref()?), true))
            }
            _ => None,
        };
        path.iter().filter_map(need).collect()
    }

    pub(super) fn tells_transitions(&self, is_outer: bool) -> bool {
        self.detail == Detail::Transitions || self.detail != Detail::Messages && is_outer
    }

    pub(super) fn tells_refusal(&self, operation: OperationId) -> bool {
        self.detail != Detail::Messages || !self.system.operations[operation].body.is_empty()
    }

    fn body(&mut self, body: &'m [Interaction]) -> Flow<'m> {
        Flow::Sequence(body.iter().map(|interaction| self.interaction(interaction)).collect())
    }

    /// What only some paths post, others do not deliver.
    fn optional_body(&mut self, body: &'m [Interaction]) -> Flow<'m> {
        let posted = self.posted.clone();
        let flow = self.body(body);
        self.posted = posted;
        flow
    }

    /// The operation that a loop's body delivers, if that is all it does.
    fn delivered(&self, body: &[Interaction]) -> Option<OperationId> {
        let only_call = |body: &[Interaction]| match body {
            [Interaction::Message(id)] => Some(self.system.messages[*id].operation),
            _ => None,
        };
        let delivery = &self.system.operations[only_call(body)?];
        only_call(&delivery.body).filter(|_| delivery.kind == OperationKind::Delivery)
    }

    fn deliver(&mut self, site: Site<'m>, operation: OperationId, body: &'m [Interaction]) -> Flow<'m> {
        self.deliveries.insert(site);
        let receivers = self.system.setups[0]
            .objects
            .iter()
            .filter(|it| it.class == self.system.operations[operation].class);
        let is_certain = self.posted.contains(&operation) && receivers.count() == 1;
        self.posted.retain(|&posted| posted != operation);
        if is_certain {
            self.body(body)
        } else {
            Flow::Choice(vec![self.optional_body(body), Flow::Sequence(Vec::new())])
        }
    }

    fn interaction(&mut self, interaction: &'m Interaction) -> Flow<'m> {
        match interaction {
            Interaction::Message(id) => {
                self.call(Callee { message: Some(*id), operation: self.system.messages[*id].operation })
            }
            Interaction::Alternatives(branches) => {
                branches.iter().rev().fold(Flow::Sequence(Vec::new()), |otherwise, (condition, body)| {
                    let then = self.optional_body(body);
                    match condition {
                        Some(condition) => self.branch(condition, then, otherwise),
                        None => then,
                    }
                })
            }
            Interaction::While { condition, body } => match self.delivered(body) {
                Some(operation) => self.deliver(Site(condition), operation, body),
                None => self.repeat(Site(condition), body, None),
            },
            Interaction::For { over, body, .. } => self.repeat(Site(over.site()), body, rounds(over)),
        }
    }

    fn branch(&mut self, condition: &'m Expr, then: Flow<'m>, otherwise: Flow<'m>) -> Flow<'m> {
        self.conditions.insert(Site(condition));
        let arm =
            |holds, rest| Flow::Sequence(vec![Flow::Token(Token::Decided(Site(condition), holds)), rest]);
        Flow::Choice(vec![arm(true, then), arm(false, otherwise)])
    }

    /// No round, one, or more, as far as a fixed number of `rounds` allows.
    fn repeat(&mut self, site: Site<'m>, body: &'m [Interaction], rounds: Option<i128>) -> Flow<'m> {
        self.loops.insert(site);
        let decided = |holds| Flow::Token(Token::Decided(site, holds));
        let ending = match rounds {
            Some(..=0) => return decided(false),
            Some(1) => decided(false),
            Some(_) => Flow::Token(Token::Again(site)),
            None => Flow::Choice(vec![decided(false), Flow::Token(Token::Again(site))]),
        };
        let entered = Flow::Sequence(vec![decided(true), self.optional_body(body), ending]);
        if rounds.is_some() { entered } else { Flow::Choice(vec![entered, decided(false)]) }
    }

    /// A call inside itself is only sent, and not unfolded again.
    fn call(&mut self, callee: Callee) -> Flow<'m> {
        let (operation, is_outer) = (&self.system.operations[callee.operation], self.open.is_empty());
        self.messages.extend(callee.message);
        let sent = Flow::Token(Token::Sent(callee));
        self.calls_left = self.calls_left.saturating_sub(1);
        if self.open.contains(&callee.operation) || self.calls_left == 0 {
            return sent;
        }
        if let OperationKind::Posting(target) = operation.kind {
            self.posted.push(target);
        }
        let chart = self.system.classes[operation.class].chart.as_ref();
        let is_refusable =
            !is_outer && operation.is_event && chart.is_some_and(|chart| may_refuse(chart, callee.operation));
        let mut parts = Vec::new();
        if self.detail != Detail::Behaviours {
            self.open.push(callee.operation);
            parts.push(if is_refusable {
                self.optional_body(&operation.body)
            } else {
                self.body(&operation.body)
            });
            self.open.pop();
        }
        if self.detail != Detail::Messages {
            parts.push(self.statements(&operation.effect));
        }
        if let Some(chart) = chart.filter(|_| operation.is_event && self.tells_transitions(is_outer)) {
            let triggered = TransitionId::enumerate(&chart.transitions)
                .filter(|(_, it)| it.events.contains(&callee.operation));
            parts.push(Flow::Choice(triggered.map(|(id, _)| Flow::Token(Token::Took(callee, id))).collect()));
        }
        let results = operation.result.as_ref().map(branches).unwrap_or_default();
        if self.detail != Detail::Messages && results.len() > 1 {
            parts.push(Flow::Choice(
                results.into_iter().map(|it| Flow::Token(Token::Answered(callee, Site(it)))).collect(),
            ));
        }
        let mut handled = Flow::Sequence(parts);
        if is_refusable && self.tells_refusal(callee.operation) {
            handled = Flow::Choice(vec![handled, Flow::Token(Token::Refused(callee))]);
        }
        Flow::Sequence(vec![sent, handled])
    }

    /// The branches of a postcondition, in which a result ends nothing.
    fn statements(&mut self, block: &'m [Statement]) -> Flow<'m> {
        let mut parts = Vec::new();
        for statement in block {
            let Statement::If { condition, then, otherwise } = statement else { continue };
            let [then, otherwise] = [then, otherwise].map(|arm| self.statements(arm));
            parts.push(self.branch(condition, then, otherwise));
        }
        Flow::Sequence(parts)
    }
}

impl<'m> Flow<'m> {
    pub fn count(&self) -> u128 {
        match self {
            Self::Token(_) => 1,
            Self::Sequence(parts) => parts.iter().map(Self::count).fold(1, u128::saturating_mul),
            Self::Choice(options) => options.iter().map(Self::count).fold(0, u128::saturating_add),
        }
    }

    /// There are `count` of them.
    pub fn paths(&self) -> Vec<Vec<Token<'m>>> {
        match self {
            Self::Token(token) => vec![vec![*token]],
            Self::Choice(options) => options.iter().flat_map(Self::paths).collect(),
            Self::Sequence(parts) => parts.iter().map(Self::paths).fold(vec![Vec::new()], |starts, ends| {
                starts
                    .iter()
                    .flat_map(|start| ends.iter().map(move |end| [&start[..], end].concat()))
                    .collect()
            }),
        }
    }

    pub fn random_path(&self, rng: &mut Rng) -> Vec<Token<'m>> {
        match self {
            Self::Token(token) => vec![*token],
            Self::Sequence(parts) => parts.iter().flat_map(|part| part.random_path(rng)).collect(),
            Self::Choice(options) => {
                options.choose(rng).map(|option| option.random_path(rng)).unwrap_or_default()
            }
        }
    }

    pub fn tokens(&self) -> Vec<Token<'m>> {
        match self {
            Self::Token(token) => vec![*token],
            Self::Sequence(parts) | Self::Choice(parts) => parts.iter().flat_map(Self::tokens).collect(),
        }
    }

    /// The most messages that one path sends, and has accepted by a transition.
    pub fn longest(&self) -> usize {
        match self {
            Self::Token(token) => usize::from(matches!(token, Token::Sent(_) | Token::Took(..))),
            Self::Sequence(parts) => parts.iter().map(Self::longest).sum(),
            Self::Choice(options) => options.iter().map(Self::longest).max().unwrap_or(0),
        }
    }
}

/// Whether some state has no transition that takes the event whatever the data.
fn may_refuse(chart: &Chart, event: OperationId) -> bool {
    let is_sure = |id: TransitionId| {
        chart.transitions[id].guard.is_none() && chart.transitions[id].hangs_on_guard_alone(chart)
    };
    let mut leaves = StateId::enumerate(&chart.states)
        .filter(|(_, it)| matches!(it.kind, StateKind::Simple | StateKind::Final));
    leaves.any(|(leaf, _)| {
        !chart.lineage(leaf).flat_map(|state| chart.triggered(state, Some(event))).any(is_sure)
    })
}

/// The expressions with which an `if` chain can end.
fn branches(expr: &Expr) -> Vec<&Expr> {
    match &expr.kind {
        ExprKind::If(_, then, otherwise) => [branches(then), branches(otherwise)].concat(),
        ExprKind::Some(content) => branches(content),
        _ => vec![expr],
    }
}

fn rounds(over: &Iteration) -> Option<i128> {
    match over {
        Iteration::Range { start, end } => match (start.constant()?, end.constant()?) {
            (Value::Int(start), Value::Int(end)) => end.checked_sub(start),
            _ => None,
        },
        Iteration::List(list) => match &list.kind {
            ExprKind::List(items) => Some(items.len() as i128),
            ExprKind::Constant(Value::List(items)) => Some(items.len() as i128),
            _ => None,
        },
    }
}
