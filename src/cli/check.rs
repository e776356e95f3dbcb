//! `mutarena check`: reads models, reports their mistakes and says what it understood.

use std::path::{Path, PathBuf};

use super::progress::Terminal;
use super::{print, print_diagnostic};
use crate::check::{self, Summary};
use crate::diagnostic::{Diagnostic, Severity};
use crate::export::{self, Notation};
use crate::generate::{Bounds, Figure};
use crate::subject::{CONFIG_FILE, Subject};
use crate::{Result, experiment, model};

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
    let (mut subjects, mut files, mut errors) = (Vec::new(), Vec::new(), Vec::new());
    for path in &args.paths {
        let folders = subject_folders(path);
        files.extend(folders.is_empty().then(|| path.clone()));
        subjects.extend(folders.iter().filter_map(|folder| kept(Subject::load(folder), &mut errors)));
    }
    let loose = (!files.is_empty()).then(|| kept(model::load(&files), &mut errors)).flatten();
    let (mut summary, mut drawings, mut faults) = (Summary::default(), String::new(), Vec::new());
    for loaded in loose.iter().chain(subjects.iter().flat_map(|subject| &subject.model)) {
        if let Some(figure) = args.draw {
            let bounds = Bounds { max_goals: args.max_goals, ..Bounds::default() };
            drawings += &export::draw(&figure.draw(&loaded.system, &bounds)?, args.notation);
        } else {
            summary.add(loaded);
            faults.extend(loaded.diagnostics.iter().cloned().chain(check::design_faults(&loaded.system)));
        }
    }
    for subject in subjects.iter_mut().filter(|_| args.draw.is_none()) {
        faults.extend(kept(experiment::inspect(subject, &Terminal::new()), &mut errors).unwrap_or_default());
    }
    errors.extend(faults.extract_if(.., |fault| fault.is_error()));
    print_faults(&faults);
    match args.draw {
        Some(_) => print(&drawings)?,
        None if loose.is_none() && subjects.is_empty() => {}
        None => print(&if args.json { summary.json() } else { summary.to_string() })?,
    }
    if errors.is_empty() { Ok(()) } else { Err(errors.into()) }
}

/// The subjects that a path names, or none if it names only models.
fn subject_folders(path: &Path) -> Vec<PathBuf> {
    let is_named = |folder: &PathBuf| {
        folder.join(CONFIG_FILE).is_file() && (folder.starts_with(path) || path.ends_with(CONFIG_FILE))
    };
    Subject::folders(path).unwrap_or_default().into_iter().filter(is_named).collect()
}

/// Goes on after a mistake, so that one run reports them all.
fn kept<T>(result: Result<T>, errors: &mut Vec<Diagnostic>) -> Option<T> {
    result.map_err(|error| errors.extend(error.diagnostics)).ok()
}

/// An assumption takes one line. A sketch may need hundreds.
fn print_faults(faults: &[Diagnostic]) {
    let mut notes = String::new();
    for fault in faults {
        match &fault.span {
            Some(span) if fault.severity == Severity::Note => {
                notes += &format!("{span}: note: {}\n", fault.message)
            }
            _ => print_diagnostic(fault),
        }
    }
    anstream::eprint!("{notes}");
}
