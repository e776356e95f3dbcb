//! The suites of a run, and the distinct tests that they are made of.

use rayon::prelude::*;

use super::Options;
use super::controls::is_alone;
use super::drawings::drawings;
use crate::analyze::{Control, Drawing, Member, SuiteRecord, TestIndex, TestRecord};
use crate::diagnostic::Diagnostic;
use crate::execute;
use crate::generate::{self, Criterion, GenerateError, Generator, Selection, Speller, Suite, Test};
use crate::model::System;
use crate::subject::Subject;
use crate::{Error, Result};

#[derive(Default)]
pub struct Suites {
    /// Each with its repeat.
    pub generated: Vec<(u32, Suite)>,
    controls: Vec<(u32, Control, Suite)>,
    pub has_own_tests: bool,
    pub caveats: Vec<String>,
}

impl Suites {
    /// `trace` gives each step's path through the code, for the random tests that are to be reduced, if any.
    /// It runs while the other suites are generated.
    pub fn generate(
        subject: &Subject,
        options: &Options,
        trace: impl FnOnce(&[&Test]) -> Result<Vec<Vec<u64>>> + Send,
    ) -> Result<Self> {
        // Each with whether it was named outright, and so may not be skipped.
        let mut wanted: Vec<(Criterion, bool)> = Vec::new();
        let defaults = subject.config.suites.iter().filter(|_| options.suites.is_empty());
        let defaults = defaults.map(|name| (name.get_ref(), Some(subject.span(name))));
        for (name, span) in options.suites.iter().map(|name| (name, None)).chain(defaults) {
            let criteria = name
                .parse::<Selection>()
                .map_err(|error| Diagnostic { span, ..Diagnostic::error(error.to_string()) })?
                .criteria();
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
        let is_reduced = |order: &(Criterion, bool, u32)| {
            order.0 == Criterion::ReducedRandom && generator.applies(order.0)
        };
        let reduce = || -> Result<Vec<Suite>> {
            let seeds =
                orders.iter().filter(|order| is_reduced(order)).map(|order| seed_of(options.seed, order.2));
            let pools = seeds.map(|seed| generator.tests_to_reduce(seed)).collect::<Result<Vec<_>, _>>()?;
            let mut paths = trace(&pools.iter().flatten().collect::<Vec<_>>())?.into_iter();
            Ok(pools.into_iter().map(|tests| generate::reduce(tests, &mut paths)).collect())
        };
        let others = || {
            orders
                .par_iter()
                .with_max_len(1)
                .map(|order| (!is_reduced(order)).then(|| generate(order)))
                .collect()
        };
        let (reduced, others): (_, Vec<_>) = rayon::join(reduce, others);
        let mut reduced = reduced?.into_iter().map(Ok);
        let results = others.into_iter().filter_map(|other| other.or_else(|| reduced.next()));
        let mut criteria = Vec::new();
        for ((criterion, is_named, repeat), result) in orders.into_iter().zip(results) {
            match result {
                Ok(suite) if suite.tests.is_empty() && !is_named => suites
                    .caveats
                    .push(format!("Skipped, since the models give `{criterion}` nothing to test.")),
                Ok(suite) => {
                    criteria.push(criterion);
                    suites.generated.push((repeat, suite));
                }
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
        if !options.first_kill {
            suites.add_controls(&generator, &criteria, options)?;
        }
        Ok(suites)
    }

    /// `criteria` has that of each generated suite.
    fn add_controls(
        &mut self,
        generator: &Generator,
        criteria: &[Criterion],
        options: &Options,
    ) -> Result<()> {
        let of_repeat = |repeat: u32| {
            let all = criteria.iter().zip(&self.generated).filter(|(_, (own, _))| *own == repeat);
            let suites: Vec<_> = all.map(|(&criterion, (_, suite))| (criterion, suite)).collect();
            let is_compared = suites.len() + usize::from(self.has_own_tests) > 1;
            let controls =
                options.controls.generate(generator, &suites, is_compared, seed_of(options.seed, repeat))?;
            Ok(controls.into_iter().map(|(control, suite)| (repeat, control, suite)).collect())
        };
        let controls: Vec<Vec<_>> =
            (1..=options.repeat.get()).into_par_iter().map(of_repeat).collect::<Result<_>>()?;
        self.controls = controls.into_iter().flatten().collect();
        Ok(())
    }

    /// The model's diagrams, with what the first repeat of each suite covers.
    pub fn drawings(&self, system: &System) -> Vec<Drawing> {
        let first = self.generated.iter().filter(|(repeat, _)| *repeat == 1);
        drawings(system, &first.map(|(_, suite)| suite).collect::<Vec<_>>())
    }

    /// The suites and then their controls, each with its repeat.
    fn all(&self) -> Vec<(u32, Option<Control>, &Suite)> {
        let controls = self.controls.iter().map(|(repeat, control, suite)| (*repeat, Some(*control), suite));
        self.generated.iter().map(|(repeat, suite)| (*repeat, None, suite)).chain(controls).collect()
    }

    /// Each test once, in the order of a script.
    pub fn distinct_tests(&self) -> Vec<&Test> {
        execute::distinct(self.all().into_iter().flat_map(|(.., suite)| &suite.tests).collect())
    }

    pub fn records(&self, distinct: &[&Test]) -> Vec<SuiteRecord> {
        let member = |test: &Test| Member {
            test: TestIndex::new(execute::position(distinct, test)),
            name: test.name.clone(),
            preamble_steps: test.steps.iter().filter(|step| step.is_preamble).count() as u32,
        };
        let record = |(repeat, control, suite): (u32, Option<Control>, &Suite)| SuiteRecord {
            name: suite.name.clone(),
            repeat,
            goals: suite.goals,
            tests: suite.tests.iter().map(member).collect(),
            is_alone: is_alone(suite),
            control,
        };
        self.all().into_par_iter().map(record).collect()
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
