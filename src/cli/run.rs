//! `mutarena run` and `mutarena demo`: the main job.

use std::path::{Path, PathBuf};

use super::progress::Terminal;
use crate::diagnostic::Diagnostic;
use crate::error::ErrorKind;
use crate::execute::RESULTS_MARK;
use crate::experiment::{self, Options, Run};
use crate::progress::Progress;
use crate::{Error, Result, report};

#[derive(clap::Args)]
pub struct Args {
    /// Subjects, folders of subjects, or cargo projects
    #[arg(default_value = ".", value_name = "PATH")]
    subjects: Vec<PathBuf>,
    #[command(flatten)]
    job: Job,
}

#[derive(clap::Args)]
pub struct Job {
    /// Where to write the results
    #[arg(long, value_name = "DIR", default_value = super::DEFAULT_OUT)]
    out: PathBuf,
    /// Exit with 1 if a subject's score, over all suites, is lower
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    min_score: Option<f64>,
    #[command(flatten)]
    options: Options,
}

pub fn run(args: Args) -> Result<()> {
    args.job.finish(|options, progress| experiment::run(&args.subjects, options, progress))
}

pub fn demo(job: Job) -> Result<()> {
    job.finish(experiment::demo)
}

impl Job {
    fn finish(&self, run: impl FnOnce(&Options, &dyn Progress) -> Result<Run>) -> Result<()> {
        check_out(&self.out)?;
        let run = run(&self.options, &Terminal::new())?;
        if !self.out.exists() {
            fs_err::create_dir_all(&self.out)?;
            fs_err::write(self.out.join(RESULTS_MARK), "")?;
        }
        run.save(&self.out)?;
        super::print(&report::write(&self.out, &run)?)?;
        let Some(least) = self.min_score else { return Ok(()) };
        let misses = run.subjects.iter().filter_map(|subject| {
            let (name, score) = (&subject.results.name, subject.results.score());
            let is_low = (100 * score.detected) as f64 / (score.total.max(1) as f64) < least;
            is_low.then(|| {
                Diagnostic::error(format!(
                    "`{name}` scores {} of {}, which is below {least}%",
                    score.detected, score.total
                ))
            })
        });
        let diagnostics: Vec<Diagnostic> = misses.collect();
        if diagnostics.is_empty() { Ok(()) } else { Err(Error { kind: ErrorKind::Check, diagnostics }) }
    }
}

/// Before the work, which would be lost if its results had nowhere to go.
fn check_out(out: &Path) -> Result<()> {
    let nearest =
        std::path::absolute(out).map_err(|error| Error::input(format!("`--out` is no path: {error}")))?;
    let nearest = nearest.ancestors().find(|folder| folder.exists()).unwrap_or(out);
    let unwritable = |error: std::io::Error| {
        Error::input(format!("cannot write results to `{}`: {}", out.display(), error.kind()))
    };
    tempfile::tempfile_in(nearest).map(drop).map_err(unwritable)
}

fn percent(text: &str) -> Result<f64, &'static str> {
    text.trim_end_matches('%')
        .parse()
        .ok()
        .filter(|it| (0.0..=100.0).contains(it))
        .ok_or("expected a number from 0 to 100")
}
