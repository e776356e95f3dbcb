//! Runs merged unit tests on the real objects: the drivers' calls must bring about the messages that they share.

use super::merge::integrate;
use super::{Runs, Script, Tracker};
use crate::generate::search::{Campaign, Goal, GoalId};
use crate::generate::{Count, GenerateError, Generator, Plan};
use crate::model::step::Event;
use crate::model::{SetupId, System, World};

/// For each merged test, the names of the shared messages.
struct Expected<'m>(&'m System, Vec<Vec<&'m str>>);

pub fn plan<'m>(generator: &Generator<'m>) -> Result<Plan<'m>, GenerateError> {
    let (system, bounds) = (generator.system, &generator.bounds);
    let too_many =
        || bounds.refuse(Count::MoreThan(bounds.max_goals as u128), "ways to merge the unit tests", None);
    let integration = integrate(system, bounds.max_goals).ok_or_else(too_many)?;
    let mut notes: Vec<_> =
        integration.findings.iter().map(|finding| format!("not merged: {finding}")).collect();
    let (mut goals, mut scripts, mut expected) = (Vec::new(), Vec::new(), Vec::new());
    for case in &integration.cases {
        let name = case
            .parts
            .iter()
            .map(|&at| system.collaborations[at].name.as_str())
            .collect::<Vec<_>>()
            .join(" + ");
        notes.push(case.diagram(&name));
        goals.push(Goal::named(name));
        let driven = case.messages.iter().filter(|message| case.is_driven(message));
        scripts.push(Script::of_messages(driven.filter_map(|message| message.sent_as)));
        expected.push(
            case.messages.iter().filter(|message| message.is_shared).map(|message| message.name).collect(),
        );
    }
    let runs = Runs { scripts, tracker: Expected(system, expected) };
    Ok(Plan {
        campaign: Campaign::new(&generator.space(SetupId::SYSTEM)?, goals, runs, bounds),
        sample: None,
        notes,
    })
}

impl<'m> Tracker<'m> for Expected<'m> {
    /// The calls still to come.
    type Progress = Vec<&'m str>;

    fn begin(&self, script: usize, _: &World) -> Option<Self::Progress> {
        Some(self.1[script].clone())
    }

    fn follow(&self, missing: &mut Self::Progress, trace: &[Event<'m>]) {
        for &event in trace {
            if let Event::Called { operation, .. } = event
                && let Some(at) = missing.iter().position(|&call| call == self.0.operations[operation].name)
            {
                missing.remove(at);
            }
        }
    }

    fn end(&self, script: usize, missing: Self::Progress) -> Vec<GoalId> {
        Vec::from_iter(missing.is_empty().then(|| GoalId::new(script)))
    }
}
