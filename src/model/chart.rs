//! A class's state chart.

use super::{Expr, OperationId, Statement};
use crate::id::id;
use crate::source::Span;

id!(StateId for State);
id!(TransitionId for Transition);

#[derive(Clone, Debug)]
pub struct Chart {
    pub span: Span,
    /// In document order, each parent before its children. The first is the chart itself.
    pub states: Vec<State>,
    pub transitions: Vec<Transition>,
}

#[derive(Clone, Debug)]
pub struct State {
    pub name: String,
    pub kind: StateKind,
    pub parent: Option<StateId>,
    pub children: Vec<StateId>,
    /// In document order, which is their priority.
    pub outgoing: Vec<TransitionId>,
    pub entry: Vec<Statement>,
    pub exit: Vec<Statement>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StateKind {
    Simple,
    /// One child is active. A region is such a state.
    Compound,
    /// Every child is active.
    Parallel,
    Final,
    Initial,
    Choice,
    Junction,
    ShallowHistory,
    DeepHistory,
}

#[derive(Clone, Debug)]
pub struct Transition {
    pub source: StateId,
    /// Empty for an internal transition, which leaves no state.
    pub targets: Vec<StateId>,
    /// Empty if the transition is taken as soon as it can be.
    pub events: Vec<OperationId>,
    /// `[else]` is lowered to the negation of its siblings.
    pub guard: Option<Expr>,
    pub action: Vec<Statement>,
    pub span: Span,
}
