//! Suites in the formats that people and other programs read.

mod csv;
mod graph;
mod json;
mod names;
pub(crate) mod rust;
mod text;

pub use graph::{Notation, draw};

use std::io::{self, Write};

use crate::generate::{Speller, Step, Suite};
use crate::model::{Reply, System, Value};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Each test with its steps, and the goals left open
    #[default]
    Text,
    /// For scripts
    Json,
    /// A test case matrix: a row for each test, with its conditions and data
    Csv,
    /// `#[test]` functions to keep in the crate. It needs a subject, whose code it runs
    Rust,
}

pub fn write(out: &mut dyn Write, format: Format, system: &System, suites: &[Suite]) -> io::Result<()> {
    match format {
        Format::Text => text::write(out, system, suites),
        Format::Json => json::write(out, system, suites),
        Format::Csv => csv::write(out, system, suites),
        Format::Rust => Err(io::Error::other("Rust tests need a subject: see `experiment::export_rust`")),
    }
}

/// What the model predicts of a step's result, or `None` if there is nothing to say.
fn expectation(speller: Speller, step: &Step) -> Option<String> {
    match &step.reply {
        Reply::Refused => Some("refused".to_owned()),
        Reply::Returned(Value::Unit | Value::Unknown) => None,
        Reply::Returned(value) => {
            Some(speller.value(value, &speller.system.operations[step.call.operation].returns))
        }
    }
}
