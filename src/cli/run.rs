//! `mutarena run` and `mutarena demo`: the main job.

use std::path::PathBuf;

use clap::ArgMatches;
use clap::parser::ValueSource;

use super::progress::Terminal;
use crate::analyze::Design;
use crate::experiment::{self, Options, Plan, Run};
use crate::progress::Progress;
use crate::{Error, Result, report};

#[derive(clap::Args)]
pub struct Args {
    // First, since clap removes each value as it reads it.
    #[command(flatten)]
    given: Given,
    /// Subjects, folders of subjects, cargo projects, or one experiment file
    #[arg(default_value = ".", value_name = "PATH")]
    subjects: Vec<PathBuf>,
    #[command(flatten)]
    job: Job,
}

/// The arguments that the user typed, by their fields' names. They win over an experiment file.
struct Given(Vec<String>);

#[derive(clap::Args)]
pub struct Job {
    /// Where to write the results
    #[arg(long, value_name = "DIR", default_value = super::DEFAULT_OUT)]
    out: PathBuf,
    #[command(flatten)]
    ci: super::ci::Ci,
    #[command(flatten)]
    options: Options,
}

pub fn run(mut args: Args) -> Result<()> {
    let mut design = Design::default();
    if let Some(file) = args.subjects.iter().find(|path| Plan::is_file(path)) {
        if args.subjects.len() > 1 {
            let message =
                format!("`{}` is a file, so it must be an experiment and the only path", file.display());
            return Err(Error::input(message));
        }
        let plan =
            Plan::read(file, args.job.options, |field| args.given.0.iter().any(|given| given == field))?;
        (args.subjects, args.job.options, design) = (plan.subjects, plan.options, plan.design);
    }
    args.job
        .finish(|options, progress| Ok(Run { design, ..experiment::run(&args.subjects, options, progress)? }))
}

pub fn demo(job: Job) -> Result<()> {
    job.finish(experiment::demo)
}

impl Job {
    fn finish(&self, run: impl FnOnce(&Options, &dyn Progress) -> Result<Run>) -> Result<()> {
        self.ci.check(&self.options)?;
        let folder = report::Folder::claim(&self.out)?;
        let run = run(&self.options, &Terminal::new())?;
        folder.draft_store(&run)?;
        super::print(&folder.write(&run)?)?;
        self.ci.conclude(&run)
    }
}

impl clap::FromArgMatches for Given {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let is_typed = |id: &&clap::Id| matches.value_source(id.as_str()) == Some(ValueSource::CommandLine);
        Ok(Self(matches.ids().filter(is_typed).map(|id| id.to_string()).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|given| *self = given)
    }
}

impl clap::Args for Given {
    fn augment_args(command: clap::Command) -> clap::Command {
        command
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        command
    }
}
