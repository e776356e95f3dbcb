//! `mutarena report`: analyses stored runs again.

use std::path::{Path, PathBuf};

use crate::diagnostic::Diagnostic;
use crate::experiment::{Options, Plan, Run};
use crate::{Result, report};

#[derive(clap::Args)]
pub struct Args {
    /// Folders that `run` wrote: one run, all the shards of one, or runs of different subjects
    #[arg(required = true, value_name = "DIR")]
    runs: Vec<PathBuf>,
    /// Where to write the results [default: DIR if there is one, else mutarena.out]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Also write the kill matrix as CSV, with a row for each detection
    #[arg(long, value_name = "FILE")]
    matrix: Option<PathBuf>,
    /// Test the claims of this experiment file, in place of those that were stored
    #[arg(long, value_name = "FILE")]
    experiment: Option<PathBuf>,
    #[command(flatten)]
    ci: super::ci::Ci,
}

pub fn run(args: Args) -> Result<()> {
    let plan = args.experiment.map(|file| Plan::read(&file, Options::default(), |_| false)).transpose()?;
    let out = match (args.out, &args.runs[..]) {
        (Some(out), _) => out,
        (None, [only]) => only.clone(),
        (None, _) => super::DEFAULT_OUT.into(),
    };
    // Before reading, so that no run replaces what is read. A folder without a run is better named as that.
    let folder = report::Folder::claim(&out);
    let open = |dir: &PathBuf| Ok((dir.display().to_string(), Run::open(dir)?));
    let mut run = Run::merge(args.runs.iter().map(open).collect::<Result<_>>()?)?;
    let folder = folder?;
    let is_stored = out.join(Run::FILE).exists();
    if is_stored && !is_same_folder(&args.runs, &out) && Run::open(&out).ok().as_ref() != Some(&run) {
        let message = format!("`{}` holds another run, which would be lost", out.display());
        return Err(Diagnostic::error(message).label("name a new folder with `--out`").into());
    }
    if !is_stored {
        folder.draft_store(&run)?;
    }
    run.design = plan.map_or(run.design, |plan| plan.design);
    if let Some(path) = &args.matrix {
        report::write_matrix(path, &run)?;
    }
    super::print(&folder.write(&run)?)?;
    args.ci.conclude(&run)
}

fn is_same_folder(runs: &[PathBuf], out: &Path) -> bool {
    matches!(runs, [only] if only.canonicalize().ok() == out.canonicalize().ok())
}
