//! `mutarena mutants`: lists mutants without running them.

use std::path::PathBuf;

use super::progress::Terminal;
use crate::Result;
use crate::analyze::Levels;
use crate::experiment::{self, Changes, MutantOptions};

#[derive(clap::Args)]
pub struct Args {
    /// A subject, a folder of subjects, or a cargo project
    #[arg(default_value = ".")]
    path: PathBuf,
    #[command(flatten)]
    options: MutantOptions,
}

pub fn run(args: Args) -> Result<()> {
    let subjects = experiment::list_mutants(&[args.path], &args.options, &Terminal::new())?;
    let mut text = String::new();
    for (name, mutants) in &subjects {
        let prefix = if subjects.len() > 1 { format!("{name}: ") } else { String::new() };
        for mutant in mutants {
            let (file, level) = (mutant.file().display(), Levels::from(mutant.level).name());
            text += &format!(
                "{prefix}{file}:{}: {} [{}, {level}] {}\n",
                mutant.line, mutant.description, mutant.operator, mutant.id
            );
        }
    }
    if text.is_empty() {
        anstream::eprintln!("{}", Changes::NOTHING);
    }
    super::print(&text)
}
