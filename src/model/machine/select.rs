//! Which transitions an event sets off.

use super::Host;
use crate::model::{Chart, Configuration, OperationId, StateId, StateKind, TransitionId};

/// Enabled transitions that do not conflict.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// In the order in which their actions run, each with its domain.
    pub(super) transitions: Vec<(TransitionId, Option<StateId>)>,
    /// The way out of each junction that they lead to.
    pub(super) onward: Vec<TransitionId>,
}

impl Selection {
    pub fn is_empty(&self) -> bool {
        self.transitions.is_empty()
    }

    /// Of two transitions that would leave the same state, the inner source wins, and else the earlier.
    fn add(&mut self, chart: &Chart, transition: TransitionId) {
        let source = chart.transitions[transition].source;
        let domain = chart.domain(transition);
        let conflicts = |other: Option<StateId>| {
            domain.zip(other).is_some_and(|(a, b)| chart.contains(a.min(b), a.max(b)))
        };
        let yields = |other: TransitionId| {
            let outer = chart.transitions[other].source;
            outer != source && chart.contains(outer, source)
        };
        let is_preempted = |&(other, domain): &_| other == transition || conflicts(domain) && !yields(other);
        if !self.transitions.iter().any(is_preempted) {
            self.transitions.retain(|&(_, other)| !conflicts(other));
            self.transitions.push((transition, domain));
        }
    }
}

/// Chooses the transitions for `event`, or those that need none. It changes nothing.
pub fn select<H: Host>(
    chart: &Chart,
    configuration: &Configuration,
    event: Option<OperationId>,
    host: &mut H,
) -> Result<Selection, H::Error> {
    let mut selection = Selection::default();
    for &leaf in &configuration.leaves {
        let candidates = chart.lineage(leaf).flat_map(|state| chart.triggered(state, event));
        if let Some(found) = first_enabled(chart, configuration, candidates, &mut selection.onward, host)? {
            selection.add(chart, found);
        }
    }
    Ok(selection)
}

/// Adds to `onward` the way through any junctions behind the transition that it finds.
/// Lowering refuses a cycle of junctions, so the search ends.
pub(super) fn first_enabled<H: Host>(
    chart: &Chart,
    configuration: &Configuration,
    candidates: impl Iterator<Item = TransitionId>,
    onward: &mut Vec<TransitionId>,
    host: &mut H,
) -> Result<Option<TransitionId>, H::Error> {
    for candidate in candidates {
        let known = onward.len();
        if is_enabled(chart, configuration, candidate, onward, host)? {
            return Ok(Some(candidate));
        }
        onward.truncate(known);
    }
    Ok(None)
}

fn is_enabled<H: Host>(
    chart: &Chart,
    configuration: &Configuration,
    id: TransitionId,
    onward: &mut Vec<TransitionId>,
    host: &mut H,
) -> Result<bool, H::Error> {
    let transition = &chart.transitions[id];
    if transition.awaits_completion && !configuration.is_complete(chart, transition.source)
        || !transition.joined.iter().all(|&state| configuration.is_active(chart, state))
    {
        return Ok(false);
    }
    if let Some(guard) = &transition.guard
        && !host.holds(id, guard, configuration)?
    {
        return Ok(false);
    }
    for target in transition.targets.iter().map(|&target| &chart.states[target]) {
        if target.kind == StateKind::Junction {
            match first_enabled(chart, configuration, target.outgoing.iter().copied(), onward, host)? {
                Some(next) => onward.push(next),
                None => return Ok(false),
            }
        }
    }
    Ok(true)
}
