//! A run's results in the formats that people and programs read.

mod csv;
mod file;
mod mutant;
mod stryker;
mod table;
mod terminal;

use std::path::Path;

pub use self::csv::write_matrix;
pub use file::write_whole;
pub use mutant::describe_mutant;

use crate::Result;
use crate::analyze::Tally;
use crate::experiment::Run;

/// Analyses a run and writes every result file into `dir`. Returns the summary for the terminal.
pub fn write(dir: &Path, run: &Run) -> Result<String> {
    let tallies: Vec<_> = run.subjects.iter().map(|subject| Tally::new(&subject.results)).collect();
    write_whole(&dir.join("scores.csv"), |out| csv::scores(out, &tallies, &run.oracles))?;
    write_whole(&dir.join("mutants.csv"), |out| csv::mutants(out, &tallies))?;
    write_whole(&dir.join("tests.csv"), |out| csv::tests(out, &tallies))?;
    write_whole(&dir.join("mutation.json"), |out| stryker::write(out, run, &tallies))?;
    Ok(terminal::summary(run, &tallies, dir))
}
