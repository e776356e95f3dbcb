//! Runs a state chart to completion, by the algorithm of W3C SCXML.
//!
//! The engine knows states and transitions. Variables, guards, actions and the queue of raised events
//! belong to its `Host`. A step costs in proportion to the active states.

mod configuration;
mod microstep;
mod select;

pub use select::{Selection, select};

use super::{Chart, Configuration, Expr, OperationId, StateId, Statement, TransitionId};
use microstep::Run;

/// How many sets of transitions one event may set off before the chart counts as never coming to rest.
pub const MAX_MICROSTEPS: usize = 10_000;

/// The data side of a chart. `active` is the configuration at that moment, for `in_state`.
pub trait Host {
    type Error: From<Fault>;

    /// May be asked more than once about one transition in one step.
    fn holds(
        &mut self,
        transition: TransitionId,
        guard: &Expr,
        active: &Configuration,
    ) -> Result<bool, Self::Error>;

    /// Never called with no statements. The host queues the events that they raise.
    fn run(
        &mut self,
        origin: Origin,
        statements: &[Statement],
        active: &Configuration,
    ) -> Result<(), Self::Error>;

    /// Queues an event without arguments, behind those that statements have raised.
    fn raise(&mut self, event: OperationId);

    /// Takes the oldest raised event. Guards and actions read its arguments from now on.
    fn next_raised(&mut self) -> Option<OperationId>;

    /// Comes just before the transition's action. Each segment through a pseudostate has its own notice.
    fn taken(&mut self, _transition: TransitionId) {}

    /// Comes just before the entry action. Pseudostates get no notice.
    fn entered(&mut self, _state: StateId) {}

    /// Comes whenever no pseudostate is active, before the chart looks for more to do.
    fn settled(&mut self, _active: &Configuration) -> Result<(), Self::Error> {
        Ok(())
    }
}

/// Whose statements are being run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    Entry(StateId),
    Activity(StateId),
    Exit(StateId),
    Transition(TransitionId),
}

/// A step that the chart cannot finish. The configuration is then of no use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// No transition out of this pseudostate is enabled.
    Stuck(StateId),
    /// The chart was still moving after `MAX_MICROSTEPS`, last by this transition.
    Endless(TransitionId),
}

/// Enters the initial states and runs to completion.
pub fn start<H: Host>(chart: &Chart, host: &mut H) -> Result<Configuration, H::Error> {
    let mut configuration = Configuration::default();
    let mut run = Run::new(chart, &mut configuration, host);
    run.enter(StateId::ROOT, &[])?;
    run.settle()?;
    Ok(configuration)
}

/// Takes the transitions that `select` chose in this configuration, and runs to completion.
/// With an empty selection, it takes only what a change of variables has enabled.
pub fn fire<H: Host>(
    chart: &Chart,
    configuration: &mut Configuration,
    selection: Selection,
    host: &mut H,
) -> Result<(), H::Error> {
    let mut run = Run::new(chart, configuration, host);
    run.microstep(selection)?;
    run.settle()
}
