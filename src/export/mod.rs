//! Suites in the formats that people and other programs read.

mod csv;
mod gherkin;
mod graph;
mod json;
mod names;
pub(crate) mod rust;
mod text;
mod ttcn3;
mod xml;

pub use graph::{Notation, draw};

use std::io::{self, Write};

use crate::generate::{Speller, Step, Suite};
use crate::model::{ObjectId, Parameter, Reply, System, Value, World};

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
    /// A module that sends each step to an adapter, and sets a verdict
    Ttcn3,
    /// Each step with every object's states and variables, for an adaptation layer
    Xml,
    /// A feature with a scenario for each test
    Gherkin,
}

pub fn write(out: &mut dyn Write, format: Format, system: &System, suites: &[Suite]) -> io::Result<()> {
    match format {
        Format::Text => text::write(out, system, suites),
        Format::Json => json::write(out, system, suites),
        Format::Csv => csv::write(out, system, suites),
        Format::Ttcn3 => ttcn3::write(out, system, suites),
        Format::Xml => xml::write(out, system, suites),
        Format::Gherkin => gherkin::write(out, system, suites),
        Format::Rust => Err(io::Error::other("Rust tests need a subject: see `experiment::export_rust`")),
    }
}

/// What the model predicts of a step's result, or `None` if there is nothing to say.
fn expectation(speller: Speller, step: &Step) -> Option<String> {
    if step.reply == Reply::Refused {
        return Some("refused".to_owned());
    }
    Some(speller.value(predicted_result(step)?, &speller.system.operations[step.call.operation].returns))
}

fn predicted_result(step: &Step) -> Option<&Value> {
    match &step.reply {
        Reply::Returned(Value::Unit | Value::Unknown) | Reply::Refused => None,
        Reply::Returned(value) => Some(value),
    }
}

/// The call's own, and then the conditions that the test decides.
fn arguments<'a>(speller: Speller<'a>, step: &'a Step) -> impl Iterator<Item = (&'a Parameter, &'a Value)> {
    let parameters = &speller.system.operations[step.call.operation].parameters;
    parameters.iter().zip(&step.call.args).filter(|(it, _)| !it.is_free || !it.name.is_empty())
}

/// The class under test, or `None` for the whole system.
fn class_alone(speller: Speller<'_>) -> Option<&str> {
    speller.setup.alone.map(|class| speller.system.classes[class].name.as_str())
}

/// Each object that has a chart, with its active leaf states.
fn states_by_object<'a>(speller: Speller<'a>, world: &World) -> Vec<(&'a str, Vec<&'a str>)> {
    let objects = ObjectId::enumerate(&speller.setup.objects);
    let each = objects.map(|(id, object)| (object.name.as_str(), speller.leaves(world, id)));
    each.filter(|(_, states)| !states.is_empty()).collect()
}
