//! What continuous integration wants of a finished run: its survivors in the review, pages to keep, and a gate on its score.

use std::path::PathBuf;

use crate::analyze::Score;
use crate::diagnostic::Diagnostic;
use crate::error::ErrorKind;
use crate::experiment::{Changes, Options, Run, SubjectRun};
use crate::{Error, Result, report};

#[derive(clap::Args)]
pub struct Ci {
    /// Exit with 1 if a subject's score, over all suites, is lower
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    min_score: Option<f64>,
    /// Also write the undetected mutants as SARIF
    #[arg(long, value_name = "FILE")]
    sarif: Option<PathBuf>,
    /// Also print the undetected mutants as annotations for GitHub Actions
    #[arg(long)]
    github_annotations: bool,
    /// Also rewrite this folder with a summary, tables and charts that are small enough to commit
    #[arg(long, value_name = "DIR")]
    publish: Option<PathBuf>,
}

impl Ci {
    /// Before the work.
    pub fn check(&self, options: &Options) -> Result<()> {
        if self.min_score.is_some() && options.shard.is_some() {
            let message = "`--min-score` cannot judge one shard, whose score is not the whole run's";
            return Err(Diagnostic::error(message)
                .label("give it to the `report` that merges the shards")
                .into());
        }
        self.publish.as_ref().map_or(Ok(()), |dir| report::check_publishable(dir, options.shard))
    }

    pub fn conclude(&self, run: &Run) -> Result<()> {
        if let Some(path) = &self.sarif {
            report::write_sarif(path, run)?;
        }
        if let Some(dir) = &self.publish {
            report::publish(dir, run)?;
        }
        if self.github_annotations {
            super::print(&report::github_annotations(run))?;
        }
        let Some(least) = self.min_score else { return Ok(()) };
        let miss = |subject: &SubjectRun| {
            let (name, Score { detected, total }) = (&subject.results.name, subject.results.score());
            // A change may rightly hold nothing to test. A whole project may not.
            let is_excused = total == 0 && run.settings.contains_key(Changes::SETTING);
            let is_low = !is_excused && (100 * detected) as f64 / (total.max(1) as f64) < least;
            is_low.then(|| {
                Diagnostic::error(format!("`{name}` scores {detected} of {total}, which is below {least}%"))
            })
        };
        let diagnostics: Vec<Diagnostic> = run.subjects.iter().filter_map(miss).collect();
        if diagnostics.is_empty() { Ok(()) } else { Err(Error { kind: ErrorKind::Check, diagnostics }) }
    }
}

fn percent(text: &str) -> Result<f64, &'static str> {
    text.trim_end_matches('%')
        .parse()
        .ok()
        .filter(|it| (0.0..=100.0).contains(it))
        .ok_or("expected a number from 0 to 100")
}
