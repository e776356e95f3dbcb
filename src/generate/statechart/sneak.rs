//! Each event in each state that does not accept it.

use rustc_hash::FxHashMap;

use super::{Seen, Target, Watcher};
use crate::generate::GenerateError;
use crate::generate::search::{Campaign, Goal, GoalId};
use crate::model::step::Event;
use crate::model::{OperationId, StateId, StateKind};

struct Sneaks(FxHashMap<(StateId, OperationId), GoalId>);

/// An event whose transitions all have guards is an extra: it is sent if they can all be false.
pub fn campaign<'m>(target: &Target<'_, 'm>) -> Result<Campaign<'m>, GenerateError> {
    let (chart, operations) = (target.chart, &target.system.operations);
    let events = target.class.operations.iter().copied();
    let events: Vec<_> = events.filter(|&id| operations[id].is_event && operations[id].is_public).collect();
    let leaves = StateId::enumerate(&chart.states)
        .filter(|(_, it)| matches!(it.kind, StateKind::Simple | StateKind::Final));
    target.admit(leaves.clone().count().saturating_mul(events.len()), "pairs of a state and an event")?;
    let (mut goals, mut ids) = (Vec::new(), FxHashMap::default());
    for (leaf, state) in leaves {
        for &event in &events {
            let all = chart.lineage(leaf).flat_map(|state| chart.triggered(state, Some(event)));
            let mut waiting = all.clone().filter(|&id| chart.transitions[id].hangs_on_guard_alone(chart));
            if waiting.clone().all(|id| chart.transitions[id].guard.is_some()) {
                ids.insert((leaf, event), GoalId::new(goals.len()));
                let goal =
                    target.goal_in(&format!("{} refuses {}", state.name, operations[event].name), &[leaf]);
                let guards: Vec<_> = waiting
                    .clone()
                    .filter_map(|id| Some((chart.transitions[id].guard.as_ref()?, false)))
                    .collect();
                let first = waiting.next().map(|id| &chart.transitions[id]);
                let is_always_taken =
                    first.is_some_and(|first| !target.life.may_be(target.system, first, &guards));
                goals.push(Goal {
                    is_extra: all.count() > 0,
                    is_impossible: goal.is_impossible || is_always_taken,
                    ..goal
                });
            }
        }
    }
    Ok(target.campaign(goals, Sneaks(ids)))
}

impl<'m> Watcher<'m> for Sneaks {
    type Memory = ();

    const SENDS_SNEAKS: bool = true;

    fn observe(&self, step: Seen<'_, 'm>, _: &mut (), hits: &mut Vec<GoalId>) {
        let (mut leaves, mut open) = (&step.before.leaves[..], Vec::new());
        for &event in step.trace {
            match event {
                Event::Called { receiver, operation, .. } => open.push((receiver, operation)),
                Event::Returned => drop(open.pop()),
                Event::Refused => {
                    let Some((_, operation)) = open.pop().filter(|call| call.0 == step.object) else {
                        continue;
                    };
                    hits.extend(leaves.iter().filter_map(|&leaf| self.0.get(&(leaf, operation))));
                }
                // A refusal after the object has moved is in states that the trace does not list.
                Event::Entered(object, _) if object == step.object => leaves = &[],
                _ => {}
            }
        }
    }

    fn facts(&self, _: &()) -> Vec<u64> {
        Vec::new()
    }
}
