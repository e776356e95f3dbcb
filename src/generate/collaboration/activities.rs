//! Each activity of a use case, in each combination of the states of the objects that it involves.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Detail, Runs, Scotem, Script, Token, Tracker};
use crate::generate::generator::Plan;
use crate::generate::search::{Campaign, Goal, GoalId};
use crate::generate::statechart::Flat;
use crate::generate::{GenerateError, Generator, spell};
use crate::model::step::{Event, Fingerprint};
use crate::model::{Chart, Configuration, NodeKind, ObjectId, SetupId, System, UseCaseAction, World};

#[derive(Default)]
struct Combinations {
    /// By script.
    involved: Vec<Vec<ObjectId>>,
    goals: FxHashMap<(usize, Vec<Fingerprint>), GoalId>,
}

/// An object with a chart, and that chart's configurations.
type Modal<'m> = (ObjectId, &'m Chart, Vec<Configuration>);

pub fn plan<'m>(generator: &Generator<'m>) -> Result<Plan<'m>, GenerateError> {
    let (system, bounds, space) = (generator.system, &generator.bounds, generator.space(SetupId::SYSTEM)?);
    let (mut tracker, mut scripts, mut goals) = (Combinations::default(), Vec::new(), Vec::new());
    let (activities, mut scotem) = (activities(system), Scotem::new(system, Detail::Messages));
    let involved = activities.iter().map(|&(_, action)| involved(generator, &mut scotem, action));
    let involved = involved.collect::<Result<Vec<_>, _>>()?;
    let product =
        |objects: &Vec<Modal>| objects.iter().map(|it| it.2.len() as u128).fold(1, u128::saturating_mul);
    let count = involved.iter().map(product).fold(0, u128::saturating_add);
    // Objects that move in step have far fewer combinations than their charts allow.
    let reached = match bounds.admit(count, "combinations of states", None) {
        Ok(()) => None,
        Err(too_many) => Some(space.all_worlds(bounds.max_search).ok_or(too_many)?),
    };
    for ((name, action), objects) in activities.into_iter().zip(&involved) {
        let combinations = match &reached {
            None => all_combinations(objects),
            Some(worlds) => combinations_in(worlds, objects),
        };
        bounds.admit(
            (goals.len() + combinations.len()) as u128,
            "combinations of states that occur",
            None,
        )?;
        for combination in combinations {
            let spelled = objects.iter().zip(&combination).map(|((id, chart, _), configuration)| {
                let object = &space.stepper.setup.objects[*id].name;
                format!(", {object} {}", spell::states(chart, &configuration.leaves))
            });
            let key = combination.iter().map(|&configuration| Fingerprint::of(configuration)).collect();
            tracker.goals.insert((scripts.len(), key), GoalId::new(goals.len()));
            goals.push(Goal::named(format!("{name}{}", spelled.collect::<String>())));
        }
        tracker.involved.push(objects.iter().map(|object| object.0).collect());
        scripts.push_mut(Script::new(system, action)).allows_refusal = true;
    }
    let note =
        reached.map(|_| format!("Of {count} combinations of states, only those that can occur are goals."));
    let campaign = Campaign::new(&space, goals, Runs { scripts, tracker }, bounds);
    Ok(Plan { notes: Vec::from_iter(note), ..campaign.into() })
}

/// The objects with a chart of each class that the activity sends a message to.
fn involved<'m>(
    generator: &Generator<'m>,
    scotem: &mut Scotem<'m>,
    action: UseCaseAction,
) -> Result<Vec<Modal<'m>>, GenerateError> {
    let (bounds, stepper) = (&generator.bounds, generator.space(SetupId::SYSTEM)?.stepper);
    let receiver = |token| match token {
        Token::Sent(callee) => Some(generator.system.operations[callee.operation].class),
        _ => None,
    };
    let classes: BTreeSet<_> =
        scotem.flow(action, bounds)?.tokens().into_iter().filter_map(receiver).collect();
    let objects = ObjectId::enumerate(&stepper.setup.objects).filter(|(_, it)| classes.contains(&it.class));
    let charts = objects.filter_map(|(id, _)| Some((id, stepper.chart(id)?)));
    charts
        .map(|(id, chart)| Ok((id, chart, Flat::new(stepper.class(id), chart, bounds)?.configurations)))
        .collect()
}

/// The first object's configuration varies fastest.
fn all_combinations<'a>(objects: &'a [Modal]) -> Vec<Vec<&'a Configuration>> {
    objects.iter().fold(vec![Vec::new()], |starts, (.., configurations)| {
        let extended = |last| starts.iter().map(move |start| [start, &[last][..]].concat());
        configurations.iter().flat_map(extended).collect()
    })
}

fn combinations_in<'a>(worlds: &'a [Arc<World>], objects: &[Modal]) -> Vec<Vec<&'a Configuration>> {
    let of =
        |world: &'a Arc<World>| objects.iter().map(|it| &world.objects[it.0.index()].configuration).collect();
    let mut seen = FxHashSet::default();
    let is_new = |combination: &Vec<&Configuration>| {
        seen.insert(Vec::from_iter(combination.iter().map(|&it| Fingerprint::of(it))))
    };
    worlds.iter().map(of).filter(is_new).collect()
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
