//! `mutarena verify`: compiles a run's mutants one by one, and compares verdicts.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::progress::Terminal;
use crate::diagnostic::Diagnostic;
use crate::error::ErrorKind;
use crate::experiment::{self, Run, Verification};
use crate::{Error, Result};

#[derive(clap::Args)]
pub struct Args {
    /// The folder that `run` wrote
    #[arg(default_value = super::DEFAULT_OUT, value_name = "DIR")]
    run: PathBuf,
    /// Check this many mutants of each subject [default: all]
    #[arg(long, value_name = "N")]
    sample: Option<NonZeroUsize>,
    /// Chooses the sample
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

pub fn run(args: Args) -> Result<()> {
    let sample = args.sample.map(NonZeroUsize::get);
    let verifications = experiment::verify(&Run::open(&args.run)?, sample, args.seed, &Terminal::new())?;
    let mut text = String::new();
    for Verification { subject, mutants, disagreements } in &verifications {
        for (mutant, difference) in disagreements {
            text += &format!(
                "{}:{}: {} ({}): {difference}\n",
                mutant.file().display(),
                mutant.line,
                mutant.description,
                mutant.id
            );
        }
        text += &format!(
            "{subject}: {} of {mutants} mutants agree when compiled alone\n",
            mutants - disagreements.len()
        );
    }
    super::print(&text)?;
    if verifications.iter().all(|verification| verification.disagreements.is_empty()) {
        return Ok(());
    }
    Err(Error::new(ErrorKind::Check, Diagnostic::error("the run disagrees with its mutants compiled alone")))
}
