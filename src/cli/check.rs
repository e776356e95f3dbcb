//! `mutarena check`: reads models, reports their mistakes and says what it understood.

use std::path::PathBuf;

use super::{print, print_diagnostic};
use crate::check::{self, Summary};
use crate::export::{self, Notation};
use crate::generate::{Bounds, Figure};
use crate::{Result, model};

#[derive(clap::Args)]
pub struct Args {
    /// Model files, folders of them, or subjects. Files and folders are read as one system
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print what was understood as JSON
    #[arg(long)]
    json: bool,
    /// Print instead a graph on which the criteria are defined
    #[arg(long, value_enum, value_name = "GRAPH", conflicts_with = "json")]
    draw: Option<Figure>,
    /// How to write that graph
    #[arg(long, value_enum, default_value_t, requires = "draw")]
    notation: Notation,
    /// The most configurations that a drawn graph may have
    #[arg(long, value_name = "N", default_value_t = Bounds::default().max_goals, requires = "draw")]
    max_goals: usize,
}

pub fn run(args: Args) -> Result<()> {
    let loaded = model::load(&args.paths)?;
    if let Some(figure) = args.draw {
        let bounds = Bounds { max_goals: args.max_goals, ..Bounds::default() };
        return print(&export::draw(&figure.draw(&loaded.system, &bounds)?, args.notation));
    }
    let mut summary = Summary::default();
    summary.add(&loaded);
    let (errors, faults): (Vec<_>, Vec<_>) =
        check::design_faults(&loaded.system).into_iter().partition(|it| it.is_error());
    loaded.diagnostics.iter().chain(&faults).for_each(print_diagnostic);
    print(&if args.json { summary.json() } else { summary.to_string() })?;
    if errors.is_empty() { Ok(()) } else { Err(errors.into()) }
}
