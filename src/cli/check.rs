//! `mutarena check`: reads models, reports their mistakes and says what it understood.

use std::path::PathBuf;

use super::{print, print_diagnostic};
use crate::check::{self, Summary};
use crate::{Result, model};

#[derive(clap::Args)]
pub struct Args {
    /// Model files, folders of them, or subjects. Files and folders are read as one system
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print what was understood as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    let loaded = model::load(&args.paths)?;
    let mut summary = Summary::default();
    summary.add(&loaded);
    let (errors, faults): (Vec<_>, Vec<_>) =
        check::design_faults(&loaded.system).into_iter().partition(|it| it.is_error());
    loaded.diagnostics.iter().chain(&faults).for_each(print_diagnostic);
    print(&if args.json { summary.json() } else { summary.to_string() })?;
    if errors.is_empty() { Ok(()) } else { Err(errors.into()) }
}
