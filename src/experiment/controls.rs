//! Further tests that check whether entry points or cost explain a difference between suites.

use std::collections::BTreeMap;
use std::iter::repeat;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::analyze::Control;
use crate::execute::distinct;
use crate::generate::{Criterion, GenerateError, Generator, Options, Suite, Test};
use crate::model::SetupId;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Controls {
    None,
    /// Run each suite that calls a class alone through the whole system too
    #[default]
    ThroughSystem,
    /// That, and random walks of each suite's cost
    All,
}

impl Controls {
    /// For one repeat of the suites. A control has the name of the suite or the strategy that it checks.
    pub(super) fn generate(
        self,
        generator: &Generator,
        suites: &[&Suite],
        is_compared: bool,
        seed: u64,
    ) -> Result<Vec<(Control, Suite)>, GenerateError> {
        let mut controls = Vec::new();
        if self == Self::All || self == Self::ThroughSystem && is_compared {
            controls.extend(repeat(Control::ThroughSystem).zip(through_system(generator, suites, seed)?));
        }
        if self == Self::All {
            controls.extend(repeat(Control::RandomWalks).zip(random_walks(generator, suites, seed)?));
        }
        Ok(controls)
    }
}

pub(super) fn is_alone(suite: &Suite) -> bool {
    suite.tests.iter().any(|test| test.setup != SetupId::SYSTEM)
}

/// A suite that cannot be generated through the system within its bounds has no control, and the report says so.
fn through_system(generator: &Generator, suites: &[&Suite], seed: u64) -> Result<Vec<Suite>, GenerateError> {
    let again = |suite: &&Suite| match generator
        .generate(suite.name.parse().ok()?, &Options { seed, through_system: true })
    {
        Ok(suite) => (!is_alone(&suite)).then_some(Ok(suite)),
        Err(GenerateError::PastBounds(_) | GenerateError::NotApplicable(_)) => None,
        Err(error) => Some(Err(error)),
    };
    suites.par_iter().with_max_len(1).filter(|suite| is_alone(suite)).filter_map(again).collect()
}

/// All take the start of one series of walks, so together they cost little more than the dearest.
fn random_walks(generator: &Generator, suites: &[&Suite], seed: u64) -> Result<Vec<Suite>, GenerateError> {
    let mut costs = Vec::new();
    for of_strategy in suites.chunk_by(|a, b| a.strategy() == b.strategy()) {
        let checked = of_strategy.iter().filter(|suite| suite.name != Criterion::Random.name());
        costs.extend(checked.map(|suite| (suite.name.as_str(), steps_by_setup(&suite.tests))));
        let strategy = of_strategy[0].strategy();
        if of_strategy.len() > 1 && strategy != "baseline" {
            let tests = distinct(of_strategy.iter().flat_map(|suite| &suite.tests).collect());
            costs.push((strategy, steps_by_setup(tests)));
        }
    }

    let mut walks = BTreeMap::new();
    for setup in (0..generator.system.setups.len()).map(SetupId::new) {
        if let Some(&most) = costs.iter().filter_map(|(_, steps)| steps.get(&setup)).max() {
            walks.insert(setup, generator.random_walks(setup, most, seed)?);
        }
    }
    let control = |(name, steps): (&str, BTreeMap<SetupId, usize>)| Suite {
        name: name.into(),
        tests: steps.into_iter().flat_map(|(setup, steps)| first_steps(&walks[&setup], steps)).collect(),
        ..Suite::default()
    };
    Ok(costs.into_iter().map(control).collect())
}

fn steps_by_setup<'a>(tests: impl IntoIterator<Item = &'a Test>) -> BTreeMap<SetupId, usize> {
    let mut steps = BTreeMap::new();
    tests.into_iter().for_each(|test| *steps.entry(test.setup).or_default() += test.steps.len().max(1));
    steps
}

fn first_steps(walks: &[Test], mut steps: usize) -> impl Iterator<Item = Test> {
    walks.iter().map_while(move |walk| {
        let mut walk = (steps > 0).then(|| walk.clone())?;
        walk.steps.truncate(steps);
        steps -= walk.steps.len();
        Some(walk)
    })
}
