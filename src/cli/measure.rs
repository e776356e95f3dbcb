//! `mutarena measure`: how much of each model a crate's own tests cover.

use std::path::PathBuf;

use super::progress::Terminal;
use crate::execute::CargoFlags;
use crate::experiment::{self, MutantOptions};
use crate::{Result, report};

#[derive(clap::Args)]
pub struct Args {
    /// A subject
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Leave out the project's documentation tests
    #[arg(long)]
    no_doctests: bool,
    #[command(flatten)]
    cargo: CargoFlags,
}

pub fn run(args: Args) -> Result<()> {
    let options = MutantOptions { cargo: args.cargo, ..MutantOptions::default() };
    let coverage = experiment::measure(&args.path, &options, !args.no_doctests, &Terminal::new())?;
    super::print(&report::coverage_table(&coverage))
}
