//! The command line: arguments, progress and exit codes.

use std::process::ExitCode;

use clap::{Parser, Subcommand};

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
enum Command {}

#[allow(unreachable_code)]
pub fn main() -> ExitCode {
    match dispatch(Cli::parse().command) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            error.diagnostics.iter().for_each(print_diagnostic);
            ExitCode::from(error.kind as u8)
        }
    }
}

fn dispatch(command: Command) -> Result<()> {
    match command {}
}

fn print_diagnostic(diagnostic: &Diagnostic) {
    anstream::eprintln!("{}", diagnostic.styled());
}
