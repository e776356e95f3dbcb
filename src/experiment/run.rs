//! A whole run: the main job on each subject.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use rayon::prelude::*;

use super::demo::Demo;
use super::memory::{Findings, Listener, Memory};
use super::specimen::{Specimen, open_project, rule_out_unbound};
use super::trial::{Method, Trial};
use super::{MutantOptions, Options, Recipe, Run, SubjectRun};
use crate::diagnostic::{Diagnostic, Severity};
use crate::execute::{Ledger, Turns};
use crate::mutate::Mutant;
use crate::progress::Progress;
use crate::subject::Subject;
use crate::{Error, Result};

/// Each path is a subject, a folder of subjects or a cargo project.
pub fn run(paths: &[PathBuf], options: &Options, progress: &dyn Progress) -> Result<Run> {
    let mut subjects = load(paths)?;
    on_workers(options.jobs, || {
        let (seed, repeats, shard) = (options.seed, options.repeat.get(), options.shard);
        let (oracles, settings) = (options.scored_oracles(), options.settings());
        let mut run = Run { seed, repeats, oracles, shard, settings, ..Run::default() };
        // All of them now, since a subject's inputs must be those that it was loaded from.
        let memories: Vec<_> =
            subjects.par_iter().map(|subject| memory(subject, options, progress)).collect();
        let recalled: Vec<_> = memories.iter().map(|memory| memory.as_ref()?.recall(progress)).collect();
        for (subject, _) in subjects.iter_mut().zip(&recalled).filter(|(_, found)| found.is_none()) {
            rule_out_unbound(subject, &options.mutants)?;
        }
        for ((subject, memory), recalled) in subjects.iter().zip(memories).zip(recalled) {
            let Findings { subject: mut found, compiler, .. } = match (recalled, memory) {
                (Some(findings), _) => findings,
                (None, Some(memory)) => find_and_keep(subject, options, &memory, progress)?,
                (None, None) => find(subject, options, None, progress)?,
            };
            found.recipe.options = options.clone();
            run.rustc = compiler;
            run.subjects.push(found);
        }
        Ok(run)
    })
}

/// Runs the question checker that the library carries.
pub fn demo(options: &Options, progress: &dyn Progress) -> Result<Run> {
    let mut options = options.clone();
    options.mutants.no_cache = true;
    let mut run = run(&[Demo::unpack()?.subject()], &options, progress)?;
    run.subjects[0].recipe = Recipe { is_demo: true, options, ..Recipe::default() };
    Ok(run)
}

/// The mutants of each subject, without running anything.
pub fn list_mutants(
    paths: &[PathBuf],
    options: &MutantOptions,
    progress: &dyn Progress,
) -> Result<Vec<(String, Vec<Mutant>)>> {
    let subjects = load(paths)?;
    let list = |subject: &Subject| {
        let project = open_project(subject, options)?;
        Ok((subject.name.clone(), Specimen::new(subject, &project, progress)?.mutants(options)?))
    };
    on_workers(None, || subjects.iter().map(list).collect())
}

pub(super) fn on_workers<T: Send>(
    jobs: Option<NonZeroUsize>,
    work: impl FnOnce() -> Result<T> + Send,
) -> Result<T> {
    // Parsing recurses as deep as the source nests.
    let workers =
        rayon::ThreadPoolBuilder::new().num_threads(jobs.map_or(0, NonZeroUsize::get)).stack_size(64 << 20);
    workers.build().map_err(|error| Error::internal(error.to_string()))?.install(work)
}

fn memory(subject: &Subject, options: &Options, progress: &dyn Progress) -> Option<Memory> {
    let explain = |error: &Error| {
        let cause = error.diagnostics[0].message.lines().next().unwrap_or_default();
        let message = format!("no verdict of `{}` is reused or kept", subject.name);
        progress.warn(&Diagnostic::new(Severity::Note, message).note(cause));
    };
    (!options.mutants.no_cache).then(|| Memory::open(subject, options))?.inspect_err(explain).ok()
}

fn find_and_keep(
    subject: &Subject,
    options: &Options,
    memory: &Memory,
    progress: &dyn Progress,
) -> Result<Findings> {
    memory.ledger.cache.prune();
    let findings = find(subject, options, Some(memory.ledger.clone()), progress)?;
    memory.keep(&findings, progress).map(|()| findings)
}

fn find(
    subject: &Subject,
    options: &Options,
    ledger: Option<Ledger>,
    progress: &dyn Progress,
) -> Result<Findings> {
    let listener = Listener::new(progress);
    let mut trial = Trial::prepare(subject, options, &listener)?;
    trial.project.ledger = ledger;
    trial.project.turns =
        options.shard.map(|_| Turns::among_runs_of(trial.project.copy.original())).transpose()?;
    let results = trial.execute(trial.mutants()?, Method::Fast)?;
    let path = fs_err::canonicalize(subject.folder.join("."))?;
    let in_repository = trial.specimen.place_in_repository()?;
    let share_of = options.shard.map(|_| trial.specimen.mutants_hash(&options.mutants)).transpose()?;
    let recipe = Recipe { path, in_repository, is_demo: false, options: options.clone() };
    let subject = SubjectRun { source_hash: trial.specimen.source_hash()?, share_of, recipe, results };
    Ok(Findings { subject, compiler: trial.project.compiler.clone(), warnings: listener.take_warnings() })
}

/// All of them first, so that a mistake in the last does not wait for the others to run.
fn load(paths: &[PathBuf]) -> Result<Vec<Subject>> {
    let mut subjects: Vec<Subject> = Vec::new();
    for folder in paths.iter().map(|path| Subject::folders(path)).collect::<Result<Vec<_>>>()?.concat() {
        let subject = Subject::load(&folder)?;
        subject.code()?;
        if subjects.iter().any(|other| other.name == subject.name) {
            return Err(Error::input(format!(
                "two subjects are called `{}`: give one a `name` in its mutarena.toml",
                subject.name
            )));
        }
        subjects.push(subject);
    }
    Ok(subjects)
}
