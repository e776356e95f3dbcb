//! `mutarena show`: one mutant of a stored run.

use std::path::PathBuf;

use crate::diagnostic::Diagnostic;
use crate::experiment::Run;
use crate::{Result, report};

#[derive(clap::Args)]
pub struct Args {
    /// The mutant's id, or the start of it
    id: String,
    /// The folder that `run` wrote
    #[arg(long, value_name = "DIR", default_value = super::DEFAULT_OUT)]
    out: PathBuf,
}

pub fn run(args: Args) -> Result<()> {
    let run = Run::open(&args.out)?;
    let all = run.subjects.iter().map(|subject| &subject.results).flat_map(|results| {
        results.mutants.iter().enumerate().map(move |(index, mutant)| (mutant.id.0.as_str(), results, index))
    });
    let mut found: Vec<_> = all.clone().filter(|(id, ..)| id.starts_with(&args.id)).collect();
    if found.iter().any(|(id, ..)| *id == args.id) {
        found.retain(|(id, ..)| *id == args.id);
    }
    let Some(&(first, ..)) = found.first() else {
        let message = format!("the run in `{}` has no mutant `{}`", args.out.display(), args.id);
        let error = Diagnostic::error(message).suggest(&args.id, all.map(|(id, ..)| id));
        return Err(error.note("mutants.csv lists every id").into());
    };
    if let Some((other, ..)) = found.iter().find(|(id, ..)| *id != first) {
        let message =
            format!("{} ids start with `{}`, such as `{first}` and `{other}`", found.len(), args.id);
        return Err(Diagnostic::error(message).into());
    }
    // Subjects that share code can share an id.
    let texts: Vec<_> =
        found.iter().map(|&(_, results, index)| report::describe_mutant(results, index)).collect();
    super::print(&texts.join("\n"))
}
