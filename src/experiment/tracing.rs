//! What the original program does under tests, with no mutant: for reducing random tests, and for measuring its own.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::run::on_workers;
use super::specimen::{Specimen, open_project};
use super::{MutantOptions, Options};
use crate::diagnostic::Diagnostic;
use crate::execute::{self, Campaign, Generated, OwnTests, Project, Trace};
use crate::generate::{self, Coverage, SeenCall, Test};
use crate::model::OperationId;
use crate::mutate::{self, Operators, Selection, probed_functions};
use crate::progress::{Progress, Silent};
use crate::subject::Subject;
use crate::{Error, Result};

/// For each step of each test, a number that stands for its path: the functions entered, the branches
/// taken, and the turns of loops.
pub(super) fn paths(subject: &Subject, project: &mut Project, tests: &[&Test]) -> Result<Vec<Vec<u64>>> {
    let specimen = Specimen::new(subject, project, &Silent)?;
    let distinct = execute::distinct(tests.to_vec());
    let binding = specimen.binding().expect("only a subject with models has generated tests");
    let driver = binding.driver(&distinct)?;
    let mut battery = Generated::new(&binding, &driver, distinct.clone(), project, 0)?;
    let campaign = Campaign { project, index: &specimen.index, units: &specimen.units(), progress: &Silent };
    // The switches of these operators stand in nearly every branch. They are the same whatever the run mutates.
    let operators = Operators::parse(&["condition", "data-value", "missing-statement"].map(String::from))?;
    let markers = mutate::find(&specimen.index, &Selection { operators, ..Selection::default() });
    let recordings = campaign.trace(&mut battery, &Vec::from_iter(&markers))?;
    let paths = battery.paths(&recordings);
    Ok(tests.iter().map(|test| paths[execute::position(&distinct, test)].clone()).collect())
}

/// How much of each model the crate's own tests cover.
pub fn measure(
    folder: &Path,
    options: &MutantOptions,
    has_doctests: bool,
    progress: &dyn Progress,
) -> Result<Vec<Coverage>> {
    let subject = Subject::load(folder)?;
    on_workers(None, || {
        let mut project = open_project(&subject, options)?;
        let specimen = Specimen::new(&subject, &project, progress)?;
        let no_models =
            || Error::input(format!("`{}` has no models to measure its tests against", subject.name));
        let (binding, units) = (specimen.binding().ok_or_else(no_models)?, specimen.units());
        let functions = probed_functions(&specimen.index, &units);
        let mut operations = FxHashMap::default();
        for (id, operation) in OperationId::enumerate(&binding.system.operations) {
            match binding.function(operation) {
                Some(function) => _ = operations.insert(functions[function.index()].id, id),
                None if operation.is_public => progress.warn(
                    &Diagnostic::warning(format!(
                        "`{}` is no one method of the crate, so its calls are not seen",
                        operation.name
                    ))
                    .at(&operation.span),
                ),
                None => {}
            }
        }
        let mut battery = OwnTests::new(&project, &specimen.index, has_doctests, &subject.config)?;
        let campaign = Campaign { project: &mut project, index: &specimen.index, units: &units, progress };
        let recordings = campaign.trace(&mut battery, &[])?;
        let mut tests = Vec::new();
        for (recording, name) in recordings.iter().zip(&battery.names) {
            let trace = Trace::of_test(recording);
            if let Some(flaw) = &trace.flaw {
                progress.warn(&Diagnostic::warning(format!("{name} {flaw}, so only part of it counts")));
            }
            tests.push(seen_calls(&trace, &operations));
        }
        Ok(generate::measure(binding.system, &Options::default().bounds, &tests)?)
    })
}

fn seen_calls(trace: &Trace, operations: &FxHashMap<u32, OperationId>) -> Vec<SeenCall> {
    // For each call under way, whether it is of an operation.
    let (mut seen, mut stack, mut depth) = (Vec::new(), Vec::new(), 0);
    for entered in &trace.events {
        match entered.map(|function| operations.get(&function)) {
            Some(operation) => {
                seen.extend(operation.map(|&operation| SeenCall { operation, depth }));
                stack.push(operation.is_some());
                depth += u32::from(operation.is_some());
            }
            None => depth -= u32::from(stack.pop() == Some(true)),
        }
    }
    seen
}
