//! Each activity of a use case, in each combination of the states of the objects that it involves.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::{Detail, Runs, Scotem, Script, Token, Tracker};
use crate::generate::search::{Campaign, Goal, GoalId};
use crate::generate::statechart::Flat;
use crate::generate::{GenerateError, Generator, spell};
use crate::model::step::{Event, Fingerprint};
use crate::model::{NodeKind, ObjectId, SetupId, System, UseCaseAction, World};

#[derive(Default)]
struct Combinations {
    /// By script.
    involved: Vec<Vec<ObjectId>>,
    goals: FxHashMap<(usize, Vec<Fingerprint>), GoalId>,
}

pub fn campaign<'m>(generator: &Generator<'m>) -> Result<Campaign<'m>, GenerateError> {
    let (system, bounds, space) = (generator.system, &generator.bounds, generator.space(SetupId::SYSTEM)?);
    let (mut tracker, mut scripts, mut goals) = (Combinations::default(), Vec::new(), Vec::new());
    let mut scotem = Scotem::new(system, Detail::Messages);
    for (name, action) in activities(system) {
        let receiver = |token| {
            if let Token::Sent(callee) = token {
                Some(system.operations[callee.operation].class)
            } else {
                None
            }
        };
        let classes: BTreeSet<_> =
            scotem.flow(action, bounds)?.tokens().into_iter().filter_map(receiver).collect();
        let mut charts = Vec::new();
        for (id, object) in
            ObjectId::enumerate(&space.stepper.setup.objects).filter(|(_, it)| classes.contains(&it.class))
        {
            if let Some(chart) = space.stepper.chart(id) {
                charts.push((
                    id,
                    &object.name,
                    chart,
                    Flat::new(space.stepper.class(id), chart, bounds)?.configurations,
                ));
            }
        }
        let count = charts.iter().map(|chart| chart.3.len() as u128).fold(1, u128::saturating_mul);
        bounds.admit(
            count.saturating_add(goals.len() as u128),
            &format!("combinations of states up to `{name}`"),
            None,
        )?;
        for mut number in 0..count as usize {
            let (mut key, mut states) = (Vec::new(), Vec::new());
            for (_, object, chart, configurations) in &charts {
                let configuration = &configurations[number % configurations.len()];
                number /= configurations.len();
                key.push(Fingerprint::of(configuration));
                states.push(format!(", {object} {}", spell::states(chart, &configuration.leaves)));
            }
            tracker.goals.insert((scripts.len(), key), GoalId::new(goals.len()));
            goals.push(Goal::named(format!("{name}{}", states.concat())));
        }
        tracker.involved.push(charts.iter().map(|chart| chart.0).collect());
        scripts.push_mut(Script::new(system, action)).allows_refusal = true;
    }
    Ok(Campaign::new(&space, goals, Runs { scripts, tracker }, bounds))
}

/// Those of the activity diagrams, or without any, the collaborations.
fn activities(system: &System) -> Vec<(&str, UseCaseAction)> {
    let mut all = Vec::new();
    for node in system.activities.iter().flat_map(|activity| &activity.nodes) {
        if let NodeKind::UseCase { name, action, .. } = &node.kind
            && all.iter().all(|(_, known)| known != action)
        {
            all.push((name.as_str(), *action));
        }
    }
    all.extend(super::designs(system).filter(|_| system.activities.is_empty()));
    all
}

impl<'m> Tracker<'m> for Combinations {
    type Progress = GoalId;

    fn begin(&self, script: usize, world: &World) -> Option<GoalId> {
        let states = self.involved[script]
            .iter()
            .map(|object| Fingerprint::of(&world.objects[object.index()].configuration));
        self.goals.get(&(script, states.collect())).copied()
    }

    fn follow(&self, _: &mut GoalId, _: &[Event<'m>]) {}

    fn end(&self, _: usize, goal: GoalId) -> Vec<GoalId> {
        vec![goal]
    }
}
