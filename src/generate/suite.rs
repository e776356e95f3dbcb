//! Generated tests, and what a binding lets them do.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::model::{Call, ClassId, OperationId, Reply, SetupId, TransitionId, World};

#[derive(Clone, Debug)]
pub struct Suite {
    /// As `strategy:criterion`.
    pub name: String,
    pub goals: GoalCounts,
    pub tests: Vec<Test>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct GoalCounts {
    pub total: u64,
    pub covered: u64,
    pub infeasible: u64,
    pub undecided: u64,
}

/// Calls on fresh objects. The setup and the calls decide everything else in it but the name and the preamble marks.
#[derive(Clone, Debug)]
pub struct Test {
    /// Says which goal the test is for.
    pub name: String,
    pub setup: SetupId,
    /// The model's state before the first step.
    pub start: Arc<World>,
    pub steps: Vec<Step>,
}

/// A call, with what the model predicts of it.
#[derive(Clone, Debug)]
pub struct Step {
    pub call: Call,
    pub reply: Reply,
    pub after: Arc<World>,
    /// Whether the step only leads up to a goal.
    pub is_preamble: bool,
}

/// What the binding rules out. The default rules out nothing.
#[derive(Clone, Debug, Default)]
pub struct Restrictions {
    /// Classes that cannot be built alone, so their charts are tested through the whole system.
    pub never_alone: BTreeSet<ClassId>,
    /// Operations that a test must not call where the model would refuse them.
    pub never_refused: BTreeSet<OperationId>,
    /// Transitions from which the code is known to depart. No step of any test takes one.
    pub departures: BTreeSet<(ClassId, TransitionId)>,
}
