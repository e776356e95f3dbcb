//! The suites of a run, and the distinct tests that they are made of.

use rayon::prelude::*;

use super::Options;
use crate::analyze::{Member, SuiteRecord, TestIndex, TestRecord};
use crate::diagnostic::Diagnostic;
use crate::execute::compare;
use crate::generate::{self, Criterion, GenerateError, Generator, Selection, Speller, Suite, Test};
use crate::model::{SetupId, System};
use crate::subject::Subject;
use crate::{Error, Result};

#[derive(Default)]
pub struct Suites {
    /// Each with its repeat.
    pub generated: Vec<(u32, Suite)>,
    pub has_own_tests: bool,
    pub caveats: Vec<String>,
}

impl Suites {
    pub fn generate(subject: &Subject, options: &Options) -> Result<Self> {
        // Each with whether it was named outright, and so may not be skipped.
        let mut wanted: Vec<(Criterion, bool)> = Vec::new();
        for name in &options.suites {
            let criteria =
                name.parse::<Selection>().map_err(|error| Error::input(error.to_string()))?.criteria();
            wanted.extend(criteria.into_iter().map(|criterion| (criterion, name.contains(':'))));
        }
        let is_own = |criterion: &Criterion| *criterion == Criterion::OwnTests;
        let has_own_tests = wanted.is_empty() || wanted.iter().any(|(criterion, _)| is_own(criterion));
        let mut suites = Self { has_own_tests, ..Self::default() };
        let no_model =
            || Diagnostic::error(format!("`{}` has no models to generate tests from", subject.name));
        let Some(model) = &subject.model else {
            let needs_model =
                !has_own_tests || wanted.iter().any(|(criterion, is_named)| *is_named && !is_own(criterion));
            return if needs_model {
                Err(no_model().label(format!("its only suite is `{}`", Criterion::OwnTests)).into())
            } else {
                Ok(suites)
            };
        };
        let generator = Generator::new(&model.system, &subject.restrictions, &options.bounds);
        if wanted.is_empty() {
            wanted.extend(generator.default_suites().into_iter().map(|criterion| (criterion, false)));
        }
        wanted.sort_by_key(|&(criterion, is_named)| (criterion, !is_named));
        wanted.dedup_by_key(|(criterion, _)| *criterion);
        wanted.retain(|(criterion, _)| !is_own(criterion));
        let repeats = |&(criterion, is_named)| {
            (1..=options.repeat.get()).map(move |repeat| (criterion, is_named, repeat))
        };
        let orders: Vec<_> = wanted.iter().flat_map(repeats).collect();
        let generate = |&(criterion, _, repeat): &(Criterion, bool, u32)| {
            generator.generate(
                criterion,
                &generate::Options { seed: seed_of(options.seed, repeat), ..Default::default() },
            )
        };
        let results: Vec<_> = orders.par_iter().with_max_len(1).map(generate).collect();
        for ((_, is_named, repeat), result) in orders.into_iter().zip(results) {
            match result {
                Ok(suite) => suites.generated.push((repeat, suite)),
                Err(GenerateError::NotApplicable(_)) if !is_named => {}
                Err(GenerateError::PastBounds(why)) if !is_named => {
                    suites.caveats.push(format!("Skipped, since {}.", why.message))
                }
                Err(error) => return Err(error.into()),
            }
        }
        suites.caveats.dedup();
        if suites.generated.is_empty() && !has_own_tests {
            return Err(Error::input(format!(
                "none of these suites applies to the models of `{}`",
                subject.name
            )));
        }
        Ok(suites)
    }

    /// Each test once, in the order of a script.
    pub fn distinct_tests(&self) -> Vec<&Test> {
        let mut tests: Vec<&Test> = self.generated.iter().flat_map(|(_, suite)| &suite.tests).collect();
        tests.par_sort_by(|a, b| compare(a, b));
        tests.dedup_by(|a, b| compare(a, b).is_eq());
        tests
    }

    pub fn records(&self, distinct: &[&Test]) -> Vec<SuiteRecord> {
        let member = |test: &Test| Member {
            test: TestIndex::new(distinct.partition_point(|other| compare(other, test).is_lt())),
            name: test.name.clone(),
            preamble_steps: test.steps.iter().filter(|step| step.is_preamble).count() as u32,
        };
        let record = |(repeat, suite): &(u32, Suite)| SuiteRecord {
            name: suite.name.clone(),
            repeat: *repeat,
            goals: suite.goals,
            tests: suite.tests.iter().map(member).collect(),
            is_alone: suite.tests.iter().any(|test| test.setup != SetupId::SYSTEM),
            ..SuiteRecord::default()
        };
        self.generated.par_iter().map(record).collect()
    }
}

pub fn test_record(system: &System, test: &Test, calls: u64) -> TestRecord {
    let steps: Vec<String> =
        test.steps.iter().map(|step| Speller::new(system, test.setup).call(&step.call)).collect();
    let setup = system.setups[test.setup].alone.map_or("", |class| &system.classes[class].name);
    let hash = xxhash_rust::xxh3::xxh3_64(format!("{setup}\n{}", steps.join("\n")).as_bytes());
    TestRecord { id: format!("t{hash:016x}"), steps, calls }
}

/// The first repeat has the seed itself, so `generate` shows its tests. Nearby seeds share no repeat.
fn seed_of(seed: u64, repeat: u32) -> u64 {
    seed.wrapping_add(u64::from(repeat - 1).wrapping_mul(0x9e37_79b9_7f4a_7c15))
}
