//! Each transition into a state, followed by each transition out of it.

use rustc_hash::FxHashMap;

use super::{Seen, Target, Watcher, is_counted};
use crate::generate::GenerateError;
use crate::generate::data::hash;
use crate::generate::search::{Campaign, GoalId};
use crate::model::step::Event;
use crate::model::{Chart, StateId, StateKind, TransitionId};

struct Pairs<'m> {
    chart: &'m Chart,
    /// By transition, the states in which it leaves the chart.
    landings: Vec<Vec<StateId>>,
    goals: FxHashMap<(TransitionId, TransitionId), GoalId>,
}

pub fn campaign<'m>(target: &Target<'_, 'm>) -> Result<Campaign<'m>, GenerateError> {
    let chart = target.chart;
    let landings: Vec<_> =
        (0..chart.transitions.len()).map(|at| landings(chart, TransitionId::new(at))).collect();
    let mut followers_of = FxHashMap::default();
    for &state in landings.iter().flatten() {
        followers_of.entry(state).or_insert_with(|| followers(chart, state));
    }
    let following = |first: TransitionId| {
        let mut all: Vec<_> =
            landings[first.index()].iter().flat_map(|state| &followers_of[state]).copied().collect();
        all.sort_unstable();
        all.dedup();
        all
    };
    target.admit(
        target.counted_transitions().map(|first| following(first).len()).sum(),
        "pairs of transitions",
    )?;
    let (mut goals, mut ids) = (Vec::new(), FxHashMap::default());
    for first in target.counted_transitions() {
        for second in following(first) {
            ids.insert((first, second), GoalId::new(goals.len()));
            goals.push(
                target.goal(
                    &format!("{}, then {}", target.spell(first), target.spell(second)),
                    [first, second],
                ),
            );
        }
    }
    Ok(target.campaign(goals, Pairs { chart, landings, goals: ids }))
}

/// The targets, or the states in which they start. Where only a run can tell, the enclosing state stands in.
fn landings(chart: &Chart, id: TransitionId) -> Vec<StateId> {
    let transition = &chart.transitions[id];
    if transition.targets.is_empty() {
        return vec![transition.source];
    }
    let (mut pending, mut landed) = (transition.targets.clone(), Vec::new());
    while let Some(id) = pending.pop() {
        let state = &chart.states[id];
        let first = chart.initial(id).map(|initial| &chart.states[initial].outgoing[..]);
        match (state.kind, first) {
            (StateKind::Parallel, _) => pending.extend(chart.substates(id)),
            (StateKind::Compound, Some(&[only])) => pending.extend(&chart.transitions[only].targets),
            (kind, _) if kind.is_history() => landed.extend(state.parent),
            _ => landed.push(id),
        }
    }
    landed
}

/// The transitions that can be the next to leave a state, or something inside it.
fn followers(chart: &Chart, state: StateId) -> Vec<TransitionId> {
    let inside =
        (state.index() + 1..chart.states.len()).map(StateId::new).take_while(|&it| chart.contains(state, it));
    let sources = chart.lineage(state).chain(inside).filter(|&source| follows(chart, state, source));
    sources
        .flat_map(|source| &chart.states[source].outgoing)
        .copied()
        .filter(|&id| is_counted(chart, id))
        .collect()
}

fn follows(chart: &Chart, landing: StateId, source: StateId) -> bool {
    let is_passed = |state: StateId| chart.states[state].kind.is_pseudo();
    landing == source
        || !is_passed(landing)
            && !is_passed(source)
            && chart.contains(landing.min(source), landing.max(source))
}

impl<'m> Watcher<'m> for Pairs<'m> {
    /// The transition that led to each active state, sorted.
    type Memory = Vec<(StateId, TransitionId)>;

    fn observe(&self, step: Seen<'_, 'm>, arrivals: &mut Self::Memory, hits: &mut Vec<GoalId>) {
        for &event in step.trace {
            let Event::Taken(object, second) = event else { continue };
            if object != step.object || !is_counted(self.chart, second) {
                continue;
            }
            let (source, domain) = (self.chart.transitions[second].source, self.chart.domain(second));
            arrivals.retain(|&(state, first)| {
                let is_next = follows(self.chart, state, source);
                hits.extend(self.goals.get(&(first, second)).filter(|_| is_next));
                !is_next && !domain.is_some_and(|domain| self.chart.contains(domain, state))
            });
            arrivals.extend(self.landings[second.index()].iter().map(|&state| (state, second)));
        }
        arrivals.sort_unstable();
    }

    fn facts(&self, arrivals: &Self::Memory) -> Vec<u64> {
        arrivals.iter().map(hash).collect()
    }
}
