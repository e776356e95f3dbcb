//! Generated tests, and what a binding lets them do.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::model::step::{Event, Stepper};
use crate::model::{Call, ClassId, NodeId, OperationId, Reply, SetupId, StateId, TransitionId, World};
use crate::source::Span;

#[derive(Clone, Debug, Default)]
pub struct Suite {
    /// As `strategy:criterion`.
    pub name: String,
    pub goals: GoalCounts,
    pub tests: Vec<Test>,
    /// The goals that no test covers.
    pub open: Vec<OpenGoal>,
    /// What else the criterion worked out, for people to read: canonical paths, or a test context.
    pub notes: Vec<String>,
    /// The arrows that a use case suite follows, each by its activity diagram, its source and its position there.
    pub arrows: BTreeSet<(usize, NodeId, usize)>,
}

#[derive(Clone, Debug)]
pub struct OpenGoal {
    pub name: String,
    /// Why it is undecided, or `None` if it is proved infeasible.
    pub obstacle: Option<Obstacle>,
    /// The state or transition that it is about, if it is one.
    pub place: Option<Span>,
    /// The guard or expression that stood in the way.
    pub blocker: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Obstacle {
    /// The search reached `--max-search`.
    Search,
    /// The shortest test found is longer than `--max-length`.
    Length,
    /// Some arguments or paths were sampled, not listed or solved.
    Data,
    /// A step hangs on a value that the model does not know.
    Unknown,
    /// The goal is a mutant, which may be equivalent, and `--guided-steps` were tried on it.
    Survived,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct GoalCounts {
    pub total: u64,
    pub covered: u64,
    pub infeasible: u64,
    pub undecided: u64,
}

/// Calls on fresh objects. The setup and the calls decide everything else in it but what tells of its goals.
#[derive(Clone, Debug)]
pub struct Test {
    /// Says which goal the test is for.
    pub name: String,
    pub setup: SetupId,
    /// The model's state before the first step.
    pub start: Arc<World>,
    pub steps: Vec<Step>,
    /// The conditions of an activity diagram on its way, as written, each with its value.
    pub conditions: Vec<(String, bool)>,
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
    /// Operations that have no call in the code.
    pub never_called: BTreeSet<OperationId>,
    /// States in which the code may accept this event, or any, by an arrow that is unbound. No test expects a refusal there.
    pub unsure: BTreeSet<(ClassId, StateId, Option<OperationId>)>,
    /// Transitions that are unbound, or from which the code is known to depart. No step of any test takes one.
    pub departures: BTreeSet<(ClassId, TransitionId)>,
}

impl Suite {
    /// The part of its name before the colon.
    pub fn strategy(&self) -> &str {
        self.name.split(':').next().unwrap_or_default()
    }
}

impl Test {
    /// What happens in the model in each step. The stepper must be that of the test's setup.
    pub fn traces<'m>(&self, stepper: Stepper<'m>) -> impl Iterator<Item = Vec<Event<'m>>> {
        let before = std::iter::once(&self.start).chain(self.steps.iter().map(|step| &step.after));
        let trace = move |(world, step): (&Arc<World>, &Step)| {
            stepper.step(world, &step.call).map(|outcome| outcome.trace)
        };
        before.zip(&self.steps).map(trace).map(Result::unwrap_or_default)
    }
}
