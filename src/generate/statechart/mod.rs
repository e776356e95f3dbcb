//! The criteria on one class's state chart.

mod dataflow;
mod elements;
mod flatten;
mod pairs;
mod paths;
mod sneak;

pub use dataflow::{FlowGraph, Item};
pub use flatten::{Flat, GlobalId};

use std::hash::Hash;
use std::sync::Arc;

use super::data::hash;
use super::proof::Life;
use super::search::{Campaign, Goal, GoalId, Observer, Onward, Space};
use super::{Bounds, Criterion, GenerateError, Generator, Plans, spell};
use crate::model::step::{Event, Site};
use crate::model::{
    Chart, Class, ClassId, Configuration, ObjectId, StateId, StateKind, System, TransitionId,
};

/// A chart, and the setup on which it is tested.
struct Target<'a, 'm> {
    system: &'m System,
    id: ClassId,
    class: &'m Class,
    chart: &'m Chart,
    space: Arc<Space<'m>>,
    life: &'a Life,
    bounds: &'a Bounds,
}

/// Follows one object through the steps. Any object of the class may meet a goal.
trait Watcher<'m>: Send + Sync {
    type Memory: Clone + Default + Eq + Hash + Send;

    /// Whether tests also send events that no active state waits for.
    const SENDS_SNEAKS: bool = false;

    /// The start of the chart is a step too, with no states active before it.
    fn observe(&self, step: Seen<'_, 'm>, memory: &mut Self::Memory, hits: &mut Vec<GoalId>);

    /// Whether no goal can be met any more.
    fn is_lost(&self, _memory: &Self::Memory) -> bool {
        false
    }

    fn facts(&self, memory: &Self::Memory) -> Vec<u64> {
        vec![hash(memory)]
    }
}

#[derive(Clone, Copy)]
struct Seen<'a, 'm> {
    object: ObjectId,
    before: &'a Configuration,
    trace: &'a [Event<'m>],
}

struct EachObject<W> {
    objects: Vec<ObjectId>,
    watcher: W,
}

pub(super) fn plans<'m>(generator: &Generator<'m>, criterion: Criterion, through_system: bool) -> Plans<'m> {
    let (system, bounds) = (generator.system, &generator.bounds);
    let mut plans = Vec::new();
    for (id, class) in ClassId::enumerate(&system.classes) {
        let Some((chart, setup)) = class.chart.as_ref().zip(generator.setup_for(id, through_system)) else {
            continue;
        };
        let target = Target {
            system,
            id,
            class,
            chart,
            space: generator.space(setup)?,
            life: &generator.lives[id.index()],
            bounds,
        };
        let campaign = match criterion {
            Criterion::State => elements::states(&target),
            Criterion::Configuration => elements::configurations(&target, &target.flatten()?),
            Criterion::Transition => elements::transitions(&target),
            Criterion::FullPredicate => elements::clauses(&target),
            Criterion::TransitionPair => pairs::campaign(&target)?,
            Criterion::SneakPath => sneak::campaign(&target)?,
            Criterion::GlobalTransition => paths::global_transitions(&target)?,
            Criterion::RoundTrip => paths::round_trips(&target)?,
            Criterion::Path => paths::bounded(&target)?,
            _ => dataflow::campaign(&target, criterion)?,
        };
        plans.push(campaign.into());
    }
    Ok(plans)
}

pub(super) fn has_guard(system: &System) -> bool {
    let charts = system.classes.iter().filter_map(|class| class.chart.as_ref());
    charts.flat_map(|chart| &chart.transitions).any(|transition| transition.guard.is_some())
}

/// Whether a transition is one to cover. Those that only say where a state starts are not.
pub(super) fn is_counted(chart: &Chart, transition: TransitionId) -> bool {
    let kind = chart.states[chart.transitions[transition].source].kind;
    kind != StateKind::Initial && !kind.is_history()
}

impl<'m> Target<'_, 'm> {
    fn campaign(&self, goals: Vec<Goal<'m>>, watcher: impl Watcher<'m> + 'm) -> Campaign<'m> {
        let objects = ObjectId::enumerate(&self.space.stepper.setup.objects);
        let objects = objects.filter(|(_, object)| object.class == self.id).map(|(id, _)| id).collect();
        Campaign::new(&self.space, goals, EachObject { objects, watcher }, self.bounds)
    }

    fn flatten(&self) -> Result<Flat, GenerateError> {
        Flat::new(self.class, self.chart, self.bounds)
    }

    fn admit(&self, count: usize, what: &str) -> Result<(), GenerateError> {
        self.bounds.admit(count as u128, &format!("{what} in `{}`", self.class.name), None)
    }

    fn counted_transitions(&self) -> impl Iterator<Item = TransitionId> {
        (0..self.chart.transitions.len()).map(TransitionId::new).filter(|&id| is_counted(self.chart, id))
    }

    /// A goal that needs these transitions to be taken.
    fn goal(&self, name: &str, needs: impl IntoIterator<Item = TransitionId>) -> Goal<'m> {
        let mut goal = Goal::named(format!("{}: {name}", self.class.name));
        for transition in needs {
            goal.place = Some(&self.chart.transitions[transition].span);
            goal.is_impossible |= !self.life.transitions[transition.index()];
            goal.conditions
                .extend(self.chart.transitions[transition].guard.as_ref().map(|guard| (Site(guard), true)));
        }
        goal
    }

    /// A goal that needs these states to be active.
    fn goal_in(&self, name: &str, states: &[StateId]) -> Goal<'m> {
        Goal {
            is_impossible: states.iter().any(|state| !self.life.states[state.index()]),
            ..self.goal(name, [])
        }
    }

    fn spell(&self, transition: TransitionId) -> String {
        spell::transition(self.system, self.chart, transition)
    }
}

impl<'m, W: Watcher<'m>> Observer<'m> for EachObject<W> {
    type Memory = Vec<W::Memory>;

    fn start(&self, space: &Space<'m>, hits: &mut Vec<GoalId>) -> Self::Memory {
        let mut memories = vec![W::Memory::default(); self.objects.len()];
        for (&object, memory) in self.objects.iter().zip(&mut memories) {
            self.watcher.observe(
                Seen { object, before: &Configuration::default(), trace: &space.start_trace },
                memory,
                hits,
            );
        }
        memories
    }

    fn follow(&self, memories: &Self::Memory, onward: &mut Onward<'_, 'm, Self::Memory>) {
        if memories.iter().all(|memory| self.watcher.is_lost(memory)) {
            return;
        }
        for edge in onward.free_steps(W::SENDS_SNEAKS) {
            let (mut memories, mut hits) = (memories.clone(), Vec::new());
            for (&object, memory) in self.objects.iter().zip(&mut memories) {
                let before = &edge.before.world.objects[object.index()].configuration;
                self.watcher.observe(Seen { object, before, trace: &edge.course.trace }, memory, &mut hits);
            }
            onward.add(edge, memories, hits, false);
        }
    }

    fn facts(&self, memories: &Self::Memory, facts: &mut Vec<u64>) {
        for (at, memory) in memories.iter().enumerate() {
            facts.extend(self.watcher.facts(memory).into_iter().map(|fact| hash((at, fact))));
        }
    }
}
