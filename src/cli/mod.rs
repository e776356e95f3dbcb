//! The command line: arguments, progress and exit codes.

mod check;
mod ci;
mod generate;
mod init;
mod measure;
mod mutants;
mod progress;
mod report;
mod run;
mod show;
mod simulate;
mod verify;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::Result;
use crate::diagnostic::Diagnostic;

/// Mutation testing for Rust, with test suites generated from UML models.
#[derive(Parser)]
#[command(name = "mutarena", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Start a subject from a crate and its diagrams, or draft some
    Init(init::Args),
    /// Write a suite of tests from a model
    Generate(generate::Args),
    /// Read models or subjects, report every mistake, and print what was understood
    Check(check::Args),
    /// Step a state chart
    Simulate(simulate::Args),
    /// Try the main job on the bundled question checker
    Demo(run::Job),
    /// Run suites against mutants, and report their scores
    Run(run::Args),
    /// Show how much of each model a subject's own tests cover
    Measure(measure::Args),
    /// List mutants without running them
    Mutants(mutants::Args),
    /// Compile a run's mutants one by one, and compare verdicts
    Verify(verify::Args),
    /// Analyse stored runs again, merging shards
    Report(report::Args),
    /// Show a mutant's diff, verdict and shortest detecting test
    Show(show::Args),
    /// Print a script that completes mutarena's arguments in a shell
    Completions { shell: clap_complete::Shell },
}

const DEFAULT_OUT: &str = "mutarena.out";

pub fn main() -> ExitCode {
    match dispatch(Cli::parse().command) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            error.diagnostics.iter().for_each(print_diagnostic);
            ExitCode::from(error.kind as u8)
        }
    }
}

/// The commands and their options.
pub fn command() -> clap::Command {
    Cli::command()
}

fn dispatch(command: Command) -> Result<()> {
    match command {
        Command::Init(args) => init::run(args),
        Command::Generate(args) => generate::run(args),
        Command::Check(args) => check::run(args),
        Command::Simulate(args) => simulate::run(args),
        Command::Demo(job) => run::demo(job),
        Command::Run(args) => run::run(args),
        Command::Measure(args) => measure::run(args),
        Command::Mutants(args) => mutants::run(args),
        Command::Verify(args) => verify::run(args),
        Command::Report(args) => report::run(args),
        Command::Show(args) => show::run(args),
        Command::Completions { shell } => completions(shell),
    }
}

fn completions(shell: clap_complete::Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command(), "mutarena", &mut script);
    print(&String::from_utf8_lossy(&script))
}

/// Writes results to standard output. A reader that has seen enough and left is no failure.
fn print(text: &str) -> Result<()> {
    let mut out = std::io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

fn print_diagnostic(diagnostic: &Diagnostic) {
    anstream::eprintln!("{}", diagnostic.styled());
}
