//! Faults of a design that reads without mistakes, and a summary of what was understood.

mod code;
mod overlap;
mod reach;
mod summary;

pub use code::against_code;
pub use summary::Summary;

use crate::diagnostic::Diagnostic;
use crate::generate::{Bounds, Criterion, Generator, Options, Restrictions};
use crate::model::step::Stepper;
use crate::model::{ClassId, SetupId, System};

/// The most transitions in a model whose guards are searched for dead ones. Past it, only the arrows count.
pub const MAX_SEARCHED_TRANSITIONS: usize = 1_000;
const SEARCHED_STEPS: usize = 20_000;

/// Warnings, and an error if the objects cannot start.
pub fn design_faults(system: &System) -> Vec<Diagnostic> {
    if let Err(stuck) = Stepper::new(system, SetupId::SYSTEM).start() {
        return vec![Diagnostic::from(stuck).note("before the first step")];
    }
    let mut faults = Vec::new();
    for (class, _) in ClassId::enumerate(&system.classes) {
        faults.extend(reach::unreachable(system, class));
        faults.extend(overlap::overlapping(system, class));
    }
    // What is cut off by the arrows alone would be reported again.
    if faults.iter().all(|fault| fault.message.contains(overlap::BOTH)) {
        faults.extend(blocked_by_guards(system));
    }
    faults.extend(
        ClassId::enumerate(&system.classes).flat_map(|(class, _)| reach::read_before_set(system, class)),
    );
    faults.extend(code::link_pairs(system));
    faults
}

/// The transitions and states that the search proves no test can reach.
fn blocked_by_guards(system: &System) -> Vec<Diagnostic> {
    let transitions =
        || system.classes.iter().flat_map(|class| &class.chart).flat_map(|chart| &chart.transitions);
    if transitions().all(|transition| transition.guard.is_none())
        || transitions().count() > MAX_SEARCHED_TRANSITIONS
    {
        return Vec::new();
    }
    let restrictions = Restrictions::default();
    let generator =
        Generator::new(system, &restrictions, &Bounds { max_search: SEARCHED_STEPS, ..Bounds::default() });
    let mut faults = Vec::new();
    for (criterion, fault) in
        [(Criterion::State, "unreachable state"), (Criterion::Transition, "dead transition")]
    {
        let open =
            generator.generate(criterion, &Options::default()).map(|suite| suite.open).unwrap_or_default();
        faults.extend(open.into_iter().filter(|goal| goal.obstacle.is_none()).map(|goal| {
            Diagnostic {
                span: goal.blocker.or(goal.place),
                ..Diagnostic::warning(format!("{fault}: {}", goal.name))
                    .label("no sequence of events gets past the guards")
            }
        }));
    }
    faults
}
