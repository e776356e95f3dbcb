//! A whole run: the main job on each subject.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::demo::Demo;
use super::specimen::{Specimen, open_project, rule_out_unbound};
use super::trial::{Method, Trial};
use super::{MutantOptions, Options, Recipe, Run, SubjectRun};
use crate::mutate::Mutant;
use crate::progress::Progress;
use crate::subject::Subject;
use crate::{Error, Result};

/// Each path is a subject, a folder of subjects or a cargo project.
pub fn run(paths: &[PathBuf], options: &Options, progress: &dyn Progress) -> Result<Run> {
    let mut subjects = load(paths)?;
    subjects.iter_mut().try_for_each(|subject| rule_out_unbound(subject, &options.mutants))?;
    on_workers(options.jobs, || {
        let (seed, repeats, shard) = (options.seed, options.repeat.get(), options.shard);
        let (oracles, settings) = (options.scored_oracles(), options.settings());
        let mut run = Run { seed, repeats, oracles, shard, settings, ..Run::default() };
        for subject in &subjects {
            let mut trial = Trial::prepare(subject, options, progress)?;
            let results = trial.execute(trial.mutants()?, Method::Fast)?;
            let path = fs_err::canonicalize(subject.folder.join("."))?;
            let in_repository = trial.specimen.place_in_repository()?;
            let share_of = shard.map(|_| trial.specimen.mutants_hash(&options.mutants)).transpose()?;
            let recipe = Recipe { path, in_repository, is_demo: false, options: options.clone() };
            run.rustc = trial.project.compiler.clone();
            run.subjects.push(SubjectRun {
                source_hash: trial.specimen.source_hash()?,
                share_of,
                recipe,
                results,
            });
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
