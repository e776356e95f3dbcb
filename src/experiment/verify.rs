//! Checks a stored run against its mutants compiled one by one.

use super::demo::Demo;
use super::run::on_workers;
use super::trial::{Method, Trial};
use super::wanted::Wanted;
use super::{Run, SubjectRun, rule_out_unbound};
use crate::Result;
use crate::analyze::{Cell, Oracle, Row, SubjectResults, TestRecord};
use crate::diagnostic::Diagnostic;
use crate::mutate::Mutant;
use crate::progress::Progress;
use crate::subject::Subject;

pub struct Verification {
    pub subject: String,
    pub mutants: usize,
    /// Each with what differs.
    pub disagreements: Vec<(Mutant, String)>,
}

/// Takes up to `sample` mutants of each subject, chosen by `seed`, or all of them.
pub fn verify(
    run: &Run,
    sample: Option<usize>,
    seed: u64,
    progress: &dyn Progress,
) -> Result<Vec<Verification>> {
    on_workers(None, || {
        run.subjects.iter().map(|stored| verify_subject(stored, sample, seed, progress)).collect()
    })
}

fn verify_subject(
    stored: &SubjectRun,
    sample: Option<usize>,
    seed: u64,
    progress: &dyn Progress,
) -> Result<Verification> {
    let SubjectRun { recipe, results, source_hash, .. } = stored;
    let demo = recipe.is_demo.then(Demo::unpack).transpose()?;
    let mut subject = Subject::load(&demo.as_ref().map_or_else(|| recipe.path.clone(), Demo::subject))?;
    let mut options = recipe.options.clone();
    options.mutants.no_cache = recipe.is_demo;
    rule_out_unbound(&mut subject, &options.mutants)?;
    let wanted = Wanted::of(&subject, &options)?.only_regenerated();
    let mut trial = Trial::open(&subject, &options, &wanted, progress)?;
    let changed = |what: &str| {
        Diagnostic::error(format!("the {what} of `{}` changed since this run", results.name))
            .label("run it again first")
    };
    if trial.specimen.source_hash()? != *source_hash {
        return Err(changed("source").into());
    }
    trial.suites.restore(results)?;
    trial.suites.add_controls(&options)?;
    let was_judged = |at: &usize| !matches!(results.matrix.rows[*at], Row::Equivalent { .. });
    let mut chosen: Vec<usize> = (0..results.mutants.len()).filter(was_judged).collect();
    chosen.sort_by_cached_key(|&at| {
        xxhash_rust::xxh3::xxh3_64_with_seed(results.mutants[at].id.0.as_bytes(), seed)
    });
    chosen.truncate(sample.unwrap_or(usize::MAX));
    chosen.sort();
    let plain =
        trial.execute(chosen.iter().map(|&at| results.mutants[at].clone()).collect(), Method::Plain)?;
    if !chosen.is_empty()
        && !plain.tests.iter().map(|test| &test.id).eq(results.tests.iter().map(|test| &test.id))
    {
        return Err(changed("tests").into());
    }
    let differences = chosen.iter().zip(&plain.matrix.rows).filter_map(|(&at, row)| {
        Some((
            results.mutants[at].clone(),
            difference(results, &results.matrix.rows[at], row, options.first_kill)?,
        ))
    });
    Ok(Verification {
        subject: results.name.clone(),
        mutants: chosen.len(),
        disagreements: differences.collect(),
    })
}

fn difference(results: &SubjectResults, fast: &Row, plain: &Row, stops_early: bool) -> Option<String> {
    let (fast, plain) = match (fast.cells(), plain.cells()) {
        (Some(fast), Some(plain)) => (fast, plain),
        (None, None) => return None,
        (Some(_), None) => return Some("the run judged it, but it does not compile".to_owned()),
        (None, Some(_)) => return Some("the run found it unviable, but it compiles".to_owned()),
    };
    let all = results.chosen_tests();
    if fast.hides_killer_among(&all) && plain.outcome(&all).weakest.is_none_or(|it| it > Oracle::HEADLINE) {
        return Some("it is killed in the run, and passes every test compiled alone".to_owned());
    }
    let mut cells = results.tests.iter().zip(fast.iter().zip(plain.iter()));
    let (test, (fast, plain)) = cells
        .find(|(test, (fast, plain))| *fast != Cell::Skipped && !agree(test, *fast, *plain, stops_early))?;
    Some(format!("test {} is {} in the run, and {} compiled alone", test.id, describe(fast), describe(plain)))
}

/// A run that stops at first kills also stops a test at its first difference, before a weaker oracle has its turn.
fn agree(test: &TestRecord, fast: Cell, plain: Cell, stops_early: bool) -> bool {
    // Seen from outside its process, a crate's own test can only pass or fail.
    let is_coarse = test.steps.is_empty() || stops_early;
    let weakest = |cell| match cell {
        Cell::Detected(oracle) => Some(oracle),
        Cell::Hung => Some(Oracle::Crash),
        Cell::Unreached | Cell::Skipped | Cell::Passed => None,
    };
    let seen =
        |cell| weakest(cell).map(|oracle| if is_coarse { oracle.max(Oracle::HEADLINE) } else { oracle });
    seen(fast) == seen(plain)
}

fn describe(cell: Cell) -> String {
    match cell {
        Cell::Detected(oracle) => format!("a detection by `{}`", oracle.name()),
        Cell::Hung => "a hang".to_owned(),
        Cell::Unreached | Cell::Skipped | Cell::Passed => "a pass".to_owned(),
    }
}
