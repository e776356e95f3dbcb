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
    /// For each state, its outgoing transitions sorted by event, so that a step never scans the others.
    triggers: Vec<Vec<(Option<OperationId>, TransitionId)>>,
    /// For each state, its initial and history states, so that a step never scans the other children.
    ways_in: Vec<Vec<StateId>>,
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
    /// The do action, which runs once, after `entry`.
    pub activity: Vec<Statement>,
    pub exit: Vec<Statement>,
    /// The event raised when the state completes, as SCXML's `done.state.id` is.
    pub done: Option<OperationId>,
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
    /// Every compound state has one.
    Initial,
    /// Its guards are read after the actions that lead to it.
    Choice,
    /// Its guards are read before any action, with the guard that leads to it. So are entry and exit points.
    Junction,
    ShallowHistory,
    DeepHistory,
}

#[derive(Clone, Debug)]
pub struct Transition {
    pub source: StateId,
    /// The other sources of a join, which must be active too.
    pub joined: Vec<StateId>,
    /// Empty for an internal transition, which leaves no state. Several for a fork.
    pub targets: Vec<StateId>,
    /// Empty if the transition is taken as soon as it can be.
    pub events: Vec<OperationId>,
    /// `[else]` is lowered to the negation of its siblings.
    pub guard: Option<Expr>,
    pub action: Vec<Statement>,
    /// Whether it waits until every region of its source has reached a final state.
    pub awaits_completion: bool,
    /// Whether a compound source stays active when the targets lie inside it.
    pub is_local: bool,
    /// The requirements that taking it covers.
    pub requirements: Vec<String>,
    pub span: Span,
}

impl StateId {
    /// The chart itself.
    pub const ROOT: Self = Self(0);
}

impl StateKind {
    /// Whether the chart only passes through such a state, and never rests in it.
    pub fn is_pseudo(self) -> bool {
        !matches!(self, Self::Simple | Self::Compound | Self::Parallel | Self::Final)
    }

    pub fn is_history(self) -> bool {
        matches!(self, Self::ShallowHistory | Self::DeepHistory)
    }
}

impl State {
    pub fn new(name: impl Into<String>, kind: StateKind, parent: Option<StateId>, span: Span) -> Self {
        Self {
            name: name.into(),
            kind,
            parent,
            children: Vec::new(),
            outgoing: Vec::new(),
            entry: Vec::new(),
            activity: Vec::new(),
            exit: Vec::new(),
            done: None,
            span,
        }
    }
}

impl Transition {
    /// A transition with no event, guard or action.
    pub fn new(source: StateId, targets: Vec<StateId>, span: Span) -> Self {
        Self {
            source,
            joined: Vec::new(),
            targets,
            events: Vec::new(),
            guard: None,
            action: Vec::new(),
            awaits_completion: false,
            is_local: false,
            requirements: Vec::new(),
            span,
        }
    }
}

impl Chart {
    /// Fills in each state's `children` and `outgoing`.
    pub fn new(span: Span, mut states: Vec<State>, transitions: Vec<Transition>) -> Self {
        let mut ways_in = vec![Vec::new(); states.len()];
        for id in (0..states.len()).map(StateId::new) {
            if let Some(parent) = states[id].parent {
                states[parent].children.push(id);
                if states[id].kind == StateKind::Initial || states[id].kind.is_history() {
                    ways_in[parent.index()].push(id);
                }
            }
        }
        let mut triggers = vec![Vec::new(); states.len()];
        for (id, transition) in TransitionId::enumerate(&transitions) {
            states[transition.source].outgoing.push(id);
            let triggers = &mut triggers[transition.source.index()];
            triggers.extend(transition.events.iter().map(|&event| (Some(event), id)));
            triggers.extend(transition.events.is_empty().then_some((None, id)));
        }
        triggers.iter_mut().for_each(|triggers| triggers.sort_unstable());
        Self { span, states, transitions, triggers, ways_in }
    }

    /// The transitions that leave `state` itself on `event`, or on no event, in order of priority.
    pub fn triggered(
        &self,
        state: StateId,
        event: Option<OperationId>,
    ) -> impl Iterator<Item = TransitionId> + Clone {
        let triggers = &self.triggers[state.index()];
        let first = triggers.partition_point(|&(trigger, _)| trigger < event);
        triggers[first..].iter().take_while(move |&&(trigger, _)| trigger == event).map(|&(_, id)| id)
    }

    /// `state`, its parent, and so on up to the root.
    pub fn lineage(&self, state: StateId) -> impl Iterator<Item = StateId> + Clone {
        std::iter::successors(Some(state), |&state| self.states[state].parent)
    }

    /// Whether `inner` is `outer` or lies inside it.
    pub fn contains(&self, outer: StateId, inner: StateId) -> bool {
        self.lineage(inner).find(|&state| state <= outer) == Some(outer)
    }

    /// The child of `outer` that is `inner` or holds it.
    pub fn child_towards(&self, outer: StateId, inner: StateId) -> Option<StateId> {
        self.lineage(inner).find(|&state| self.states[state].parent == Some(outer))
    }

    /// The children of `state` that can be active.
    pub fn substates(&self, state: StateId) -> impl Iterator<Item = StateId> + Clone {
        self.states[state].children.iter().copied().filter(|&child| !self.states[child].kind.is_pseudo())
    }

    /// The initial pseudostate of a compound state.
    pub fn initial(&self, state: StateId) -> Option<StateId> {
        self.ways_in[state.index()].iter().copied().find(|&way| self.states[way].kind == StateKind::Initial)
    }

    pub fn histories(&self, state: StateId) -> impl Iterator<Item = StateId> {
        self.ways_in[state.index()].iter().copied().filter(|&way| self.states[way].kind.is_history())
    }

    /// The state that stays active while a transition leaves and enters what is inside it.
    /// `None` for an internal transition.
    pub fn domain(&self, transition: TransitionId) -> Option<StateId> {
        let Transition { source, joined, targets, is_local, .. } = &self.transitions[transition];
        let encloses = |&outer: &StateId| {
            self.states[outer].kind == StateKind::Compound
                && targets.iter().chain(joined).all(|&end| end != outer && self.contains(outer, end))
        };
        let mut candidates = self.lineage(*source).skip(usize::from(!is_local));
        (!targets.is_empty()).then(|| candidates.find(encloses).unwrap_or(StateId::ROOT))
    }
}

/// The SCXML descriptors that match an event, the closest first: `a.b`, `a` and `*`.
pub fn event_descriptors(event: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(event), |name| Some(name.rsplit_once('.')?.0)).chain(["*"])
}
