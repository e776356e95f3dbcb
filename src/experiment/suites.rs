//! The suites of a run, and the distinct tests that they are made of.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::Options;
use super::controls::is_alone;
use super::drawings::drawings;
use super::wanted::Wanted;
use crate::analyze::{Control, Drawing, Member, SubjectResults, SuiteRecord, TestIndex, TestRecord};
use crate::diagnostic::Diagnostic;
use crate::execute;
use crate::generate::{self, Criterion, GenerateError, Generator, Speller, Standing, Suite, Test};
use crate::model::System;
use crate::mutate::MutantId;
use crate::subject::Subject;
use crate::{Error, Result};

#[derive(Default)]
pub struct Suites<'a> {
    /// `None` if the subject has no models.
    pub generator: Option<Generator<'a>>,
    /// Each with its repeat. Those of one strategy are together.
    generated: Vec<(u32, Suite)>,
    /// Generated only for a guided suite to start from.
    unlisted: Vec<(u32, Suite)>,
    controls: Vec<(u32, Control, Suite)>,
    /// Of the guided suite, for each repeat.
    standings: Vec<Standing>,
    pub held_out: BTreeSet<MutantId>,
    pub has_own_tests: bool,
    pub caveats: Vec<String>,
}

/// One repeat of a criterion.
#[derive(Clone, Copy)]
struct Order {
    criterion: Criterion,
    need: Need,
    repeat: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Need {
    Named,
    IfItApplies,
    ForGuidance,
}

impl<'a> Suites<'a> {
    /// All that needs no mutant. `trace` gives each step's path through the code, for the random tests that are
    /// to be reduced, if any. It runs while the other suites are generated.
    pub fn generate(
        subject: &'a Subject,
        options: &Options,
        wanted: &Wanted,
        trace: impl FnOnce(&[&Test]) -> Result<Vec<Vec<u64>>> + Send,
    ) -> Result<Self> {
        let mut suites = Self { has_own_tests: wanted.has(Criterion::OwnTests), ..Self::default() };
        let Some(model) = &subject.model else {
            let is_of_model = |&(criterion, is_named): &_| is_named && criterion != Criterion::OwnTests;
            if suites.has_own_tests && wanted.files.is_empty() && !wanted.criteria.iter().any(is_of_model) {
                return Ok(suites);
            }
            let error = Diagnostic::error(format!("`{}` has no models to generate tests from", subject.name));
            return Err(error.label(format!("its only suite is `{}`", Criterion::OwnTests)).into());
        };
        let generator = Generator::new(&model.system, &subject.restrictions, &options.bounds);
        let imported = import(subject, &generator, wanted, options.repeat.get())?;
        let orders = orders(subject, &generator, wanted, options.repeat.get())?;
        let generate = |order: &Order| {
            let (seed, through_system) = (seed_of(options.seed, order.repeat), wanted.through_system);
            generator.generate(order.criterion, &generate::Options { seed, through_system })
        };
        let is_reduced =
            |order: &Order| order.criterion == Criterion::ReducedRandom && generator.applies(order.criterion);
        let reduce = || -> Result<Vec<Suite>> {
            let seeds = orders
                .iter()
                .filter(|order| is_reduced(order))
                .map(|order| seed_of(options.seed, order.repeat));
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
        for (Order { criterion, need, repeat }, result) in orders.into_iter().zip(results) {
            match (result, need) {
                (Ok(suite), Need::IfItApplies) if suite.tests.is_empty() => suites
                    .caveats
                    .push(format!("Skipped, since the models give `{criterion}` nothing to test.")),
                (Ok(suite), Need::ForGuidance) if suite.tests.is_empty() => {}
                (Ok(suite), Need::ForGuidance) => suites.unlisted.push((repeat, suite)),
                (Ok(suite), _) => suites.generated.push((repeat, suite)),
                (Err(GenerateError::PastBounds(why)), Need::IfItApplies) => {
                    suites.caveats.push(format!("Skipped, since {}.", why.message))
                }
                (Err(error @ GenerateError::Model(_)), _) | (Err(error), Need::Named) => {
                    return Err(error.into());
                }
                (Err(_), _) => {}
            }
        }
        suites.caveats.dedup();
        suites.generated.extend(imported);
        Ok(Self { generator: Some(generator), ..suites })
    }

    pub fn is_empty(&self) -> bool {
        self.generated.is_empty() && !self.has_own_tests
    }

    /// Those of the model's criteria, in their order.
    pub fn starting_suites(&self, repeat: u32) -> Vec<&Suite> {
        let all = self.generated.iter().chain(&self.unlisted).filter(|(own, _)| *own == repeat);
        let mut suites = Vec::from_iter(all.filter_map(|(_, suite)| Some((criterion_of(suite)?, suite))));
        suites.sort_by_key(|(criterion, _)| *criterion);
        suites.into_iter().map(|(_, suite)| suite).collect()
    }

    /// One for each repeat, in order.
    pub fn add_guided(&mut self, guided: Vec<(Suite, Standing)>, held_out: BTreeSet<MutantId>) {
        for (repeat, (suite, standing)) in (1..).zip(guided) {
            self.generated.push((repeat, suite));
            self.standings.push(standing);
        }
        (self.held_out, self.unlisted) = (held_out, Vec::new());
    }

    pub fn into_guided(self) -> Option<Suite> {
        self.generated.into_iter().map(|(_, suite)| suite).find(is_guided)
    }

    /// Adds the suites whose calls the results hold. The model must be the one that they were made for.
    pub fn restore(&mut self, results: &SubjectResults) -> Result<()> {
        let Some(generator) = &self.generator else { return Ok(()) };
        for SuiteRecord { name, repeat, calls, .. } in results.chosen_suites() {
            let Some(calls) = calls else { continue };
            let tests = calls.iter().map(|(setup, calls)| generator.replay(*setup, calls));
            let suite =
                Suite { name: name.clone(), tests: tests.collect::<Result<_, _>>()?, ..Suite::default() };
            self.generated.push((*repeat, suite));
        }
        Ok(())
    }

    /// Once every suite is there.
    pub fn add_controls(&mut self, options: &Options) -> Result<()> {
        let Some(generator) = self.generator.as_ref().filter(|_| !options.first_kill) else { return Ok(()) };
        let of_repeat = |repeat: u32| {
            let suites =
                Vec::from_iter(self.generated.iter().filter(|(own, _)| *own == repeat).map(|(_, it)| it));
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
        let calls = |suite: &Suite| suite.tests.iter().map(|test| (test.setup, test.calls())).collect();
        let record = |(repeat, control, suite): (u32, Option<Control>, &Suite)| SuiteRecord {
            calls: (control.is_none() && criterion_of(suite).is_none()).then(|| calls(suite)),
            standing: self
                .standings
                .get(repeat as usize - 1)
                .filter(|_| control.is_none() && is_guided(suite))
                .cloned(),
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
pub fn seed_of(seed: u64, repeat: u32) -> u64 {
    seed.wrapping_add(u64::from(repeat - 1).wrapping_mul(0x9e37_79b9_7f4a_7c15))
}

fn orders(subject: &Subject, generator: &Generator, wanted: &Wanted, repeats: u32) -> Result<Vec<Order>> {
    let need = |is_named| if is_named { Need::Named } else { Need::IfItApplies };
    let mut criteria =
        Vec::from_iter(wanted.generated(generator).into_iter().map(|(it, is_named)| (it, need(is_named))));
    if wanted.has(Criterion::Guided) {
        let mut starting = Wanted::starting_criteria(subject, generator)?;
        starting.retain(|criterion| criteria.iter().all(|(listed, _)| listed != criterion));
        criteria.extend(starting.into_iter().map(|criterion| (criterion, Need::ForGuidance)));
    }
    let each = |(criterion, need)| (1..=repeats).map(move |repeat| Order { criterion, need, repeat });
    Ok(criteria.into_iter().flat_map(each).collect())
}

/// The suites that files hold, each with its repeat.
fn import(
    subject: &Subject,
    generator: &Generator,
    wanted: &Wanted,
    repeats: u32,
) -> Result<Vec<(u32, Suite)>> {
    let mut suites = Vec::new();
    for same in wanted.read_files(subject, repeats)?.chunk_by(|a, b| a.2.path == b.2.path) {
        let tests = generator.import(&same[0].2).map_err(|mistakes| {
            let replayed =
                |mistake: Diagnostic| mistake.note(format!("while replaying it on `{}`", subject.name));
            Error::from(Vec::from_iter(mistakes.into_iter().map(replayed)))
        })?;
        let suite = |name: &str| Suite { name: name.to_owned(), tests: tests.clone(), ..Suite::default() };
        suites.extend(same.iter().map(|(name, repeat, _)| (*repeat, suite(name))));
    }
    Ok(suites)
}

/// `None` unless the model and the seed decide the suite.
fn criterion_of(suite: &Suite) -> Option<Criterion> {
    suite.name.parse().ok().filter(|_| !is_guided(suite))
}

fn is_guided(suite: &Suite) -> bool {
    suite.name == Criterion::Guided.name()
}
