//! The guided suites of a run: which mutants they may see, and the build in which they are tried.

use std::collections::BTreeSet;

use super::Options;
use super::run::on_workers;
use super::specimen::Specimen;
use super::suites::{Suites, seed_of};
use super::trial::Trial;
use super::wanted::Wanted;
use crate::diagnostic::{Diagnostic, Severity};
use crate::execute::{self, Campaign, Generated, Project, Referee};
use crate::generate::{Criterion, Guide, Suite};
use crate::mutate::{Mutant, MutantId, Origin, Placement};
use crate::progress::Progress;
use crate::subject::Subject;
use crate::{Error, Result};

/// The first repeat of `guided:mutants`, as a run with these options has it.
pub fn guided_suite(
    subject: &Subject,
    options: &Options,
    through_system: bool,
    progress: &dyn Progress,
) -> Result<Suite> {
    let options = Options { suites: vec![Criterion::Guided.to_string()], ..options.clone() };
    on_workers(options.jobs, || {
        let mut wanted = Wanted::of(subject, &options)?;
        wanted.through_system = through_system;
        let mut trial = Trial::open(subject, &options, &wanted, progress)?;
        trial.guide()?;
        trial.suites.into_guided().ok_or_else(|| Error::input("there is no operator mutant to guide a suite"))
    })
}

/// Adds a guided suite for each repeat. All the subject's mutants take part, so that every shard gets the same.
pub(super) fn guide(
    suites: &mut Suites,
    specimen: &Specimen,
    project: &mut Project,
    options: &Options,
    progress: &dyn Progress,
) -> Result<()> {
    let mut mutants = specimen.mutants(&options.mutants)?;
    if suites.is_empty()
        && !mutants.is_empty()
        && mutants.iter().all(|mutant| mutant.origin == Origin::Seeded)
    {
        return Err(Error::input(format!(
            "`{}` needs operator mutants, since it never sees seeded faults",
            Criterion::Guided
        )));
    }
    let equivalent = &specimen.subject.config.equivalent;
    mutants
        .retain(|mutant| mutant.origin == Origin::Operator && !equivalent.contains_key(mutant.id.0.as_str()));
    let (Some(binding), Some(generator), false) = (specimen.binding(), &suites.generator, mutants.is_empty())
    else {
        suites
            .caveats
            .push(format!("Skipped {}, since it has no operator mutant to look at.", Criterion::Guided));
        return Ok(());
    };
    let mut held_out = share(&mutants, options);
    let shown: Vec<&Mutant> = mutants.iter().filter(|mutant| !held_out.contains(&mutant.id)).collect();

    let repeats = 1..=options.repeat.get();
    let pools: Vec<Vec<&Suite>> = repeats.clone().map(|repeat| suites.starting_suites(repeat)).collect();
    let tests = execute::distinct(pools.iter().flatten().flat_map(|suite| &suite.tests).collect());
    if tests.is_empty() {
        return Err(Error::input(format!("`{}` needs an operation that a test can call", Criterion::Guided)));
    }
    let (driver, units) = (binding.driver(&tests)?, specimen.units());
    // Whether optimising pays depends on the search's work too, counted in runs of these tests.
    let steps: usize = tests.iter().map(|test| test.steps.len()).sum();
    let rounds = 1 + pools.len() * options.bounds.guided_steps as usize / 4 / steps.max(1);
    let battery = Generated::new(&binding, &driver, tests, project, shown.len() * rounds)?;
    let campaign = Campaign { project, index: &specimen.index, units: &units, progress };
    let (mut referee, placements) = Referee::new(campaign, battery, &shown)?;
    let mut names = Vec::new();
    for (mutant, placement) in shown.iter().zip(placements) {
        match placement {
            Placement::Slot(_) => names.push(format!(
                "\"{}\" at {}:{}",
                mutant.description,
                mutant.file().display(),
                mutant.line
            )),
            Placement::Alone => _ = held_out.insert(mutant.id.clone()),
            Placement::Unviable => {}
        }
    }

    progress.stage("Searching for guided tests", None);
    let mut guide = Guide::new(generator, &mut referee, &names);
    let each = repeats.zip(&pools).map(|(repeat, pool)| guide.suite(pool, seed_of(options.seed, repeat)));
    let guided = each.collect::<Result<Vec<_>>>()?;
    if let Some(departure) = referee.departure {
        suites.caveats.push(departure_caveat(&departure));
        let warning = Diagnostic { severity: Severity::Warning, ..departure };
        progress.warn(&warning.note(format!("`{}` leaves out the tests that fail", Criterion::Guided)));
    }
    if guided.iter().any(|(_, standing)| !standing.is_minimal) {
        suites
            .caveats
            .push(format!("{} is too long for every step to be checked for need.", Criterion::Guided));
    }
    suites.add_guided(guided, held_out);
    Ok(())
}

/// On one line, and without the last note, which is the remedy.
fn departure_caveat(departure: &Diagnostic) -> String {
    let account = departure.notes.split_last().map_or(String::new(), |(_, notes)| notes.join("; "));
    let account = Vec::from_iter(account.split_whitespace()).join(" ");
    format!(
        "{} leaves out tests of its search that the original fails. One fails {account}.",
        Criterion::Guided
    )
}

/// Those that the seed keeps from the search. At least one is left to it.
fn share(mutants: &[Mutant], options: &Options) -> BTreeSet<MutantId> {
    let mut ids: Vec<_> = mutants.iter().map(|mutant| mutant.id.clone()).collect();
    ids.sort_by_cached_key(|id| xxhash_rust::xxh3::xxh3_64_with_seed(id.0.as_bytes(), !options.seed));
    ids.truncate(mutants.len() * usize::from(options.bounds.held_out) / 100);
    ids.into_iter().collect()
}
