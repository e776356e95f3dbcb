//! The test case matrix: for each test, each condition as valid, invalid or not applicable, and then its data.

use std::collections::BTreeMap;
use std::io::{self, Write};

use super::expectation;
use crate::generate::{Speller, Suite, Test};
use crate::model::System;
use crate::model::step::{Event, Stepper};
use crate::report::Sheet;

/// For each condition's column, whether a test saw it false and true.
type Marks = BTreeMap<usize, [bool; 2]>;

pub fn write(out: &mut dyn Write, system: &System, suites: &[Suite]) -> io::Result<()> {
    let tests = || {
        suites
            .iter()
            .flat_map(|suite| (1..).zip(&suite.tests).map(move |(number, test)| (suite, number, test)))
    };
    let mut columns = BTreeMap::new();
    let marks: Vec<_> = tests().map(|(_, _, test)| marks(system, test, &mut columns)).collect();
    let mut header = vec![""; columns.len()];
    columns.iter().for_each(|(condition, &at)| header[at] = condition);
    let mut sheet = Sheet::headless(out);
    sheet
        .texts(&["suite", "test", "scenario"])?
        .texts(&header)?
        .texts(&["steps", "expected", "states"])?
        .end()?;
    for ((suite, number, test), marks) in tests().zip(marks) {
        sheet.texts(&[&suite.name, &number.to_string(), &test.name])?;
        for at in 0..header.len() {
            sheet.texts(&[match marks.get(&at) {
                Some([true, true]) => "V/I",
                Some([_, true]) => "V",
                Some(_) => "I",
                None => "N/A",
            }])?;
        }
        let speller = Speller::new(system, test.setup);
        let steps: Vec<_> = test.steps.iter().map(|step| speller.call(&step.call)).collect();
        let expected: Vec<_> =
            test.steps.iter().map(|step| expectation(speller, step).unwrap_or("?".into())).collect();
        let states = speller.states(test.steps.last().map_or(&test.start, |step| &step.after));
        sheet.texts(&[&steps.join("; "), &expected.join("; "), &states.join(", ")])?.end()?;
    }
    sheet.finish()
}

/// Conditions that read alike share a column.
fn marks(system: &System, test: &Test, columns: &mut BTreeMap<String, usize>) -> Marks {
    let mut marks = Marks::new();
    let mut mark = |condition: String, holds: bool| {
        let next = columns.len();
        marks.entry(*columns.entry(condition).or_insert(next)).or_default()[usize::from(holds)] = true;
    };
    test.conditions.iter().for_each(|(condition, holds)| mark(condition.clone(), *holds));
    for event in test.traces(Stepper::new(system, test.setup)).flatten() {
        if let Event::Decided(site, holds) = event {
            mark(format!("[{}]", site.0.span.text()), holds);
        }
    }
    marks
}
