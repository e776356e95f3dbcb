//! Where the original program parts from its model, and the shortest test that shows it.

use super::conformance::{values, works_by_node};
use super::notes::{self, Work};
use super::script::{Node, Script};
use crate::diagnostic::Diagnostic;
use crate::error::ErrorKind;
use crate::generate::{Generator, Speller, Test};
use crate::model::step::{Event, Stepper};
use crate::model::{Reply, System};
use crate::protocol::{self, Outcome, Reader, Recording, Tag};
use crate::subject::Driver;
use crate::{Error, Result};

/// Shrinking settles for what it has after this many runs of simpler tests.
const MAX_ROUNDS: usize = 200;

pub struct Departure {
    /// Up to the step at which it fails.
    test: Test,
    /// Whether it fails only when its objects are dropped.
    is_at_drop: bool,
    /// Whether it ran into a limit, which makes every further try slow.
    is_endless: bool,
    findings: Vec<String>,
}

/// A node at which a test fails.
struct Failure<'a> {
    depth: usize,
    test: usize,
    cause: Cause<'a>,
}

enum Cause<'a> {
    Crash(&'a Recording),
    Mismatch(&'a Node, &'a Work<'a>),
}

impl Departure {
    /// The one that takes the fewest steps, in a run of the script on the original.
    pub fn first(system: &System, driver: &Driver, script: &Script, run: &[Recording]) -> Option<Self> {
        let works = works_by_node(run, script.nodes.len());
        let Failure { depth, test, cause } =
            failures(script, run, &works).min_by_key(|it| (it.depth, it.test))?;
        let mut test = script.tests[test].clone();
        let is_at_drop = depth > test.steps.len();
        test.steps.truncate(depth);
        let (findings, is_endless) = match cause {
            Cause::Crash(recording) => {
                (vec![format!("the code {}", notes::failure(recording))], recording.outcome.is_over_limit())
            }
            Cause::Mismatch(node, work) => {
                (findings(Stepper::new(system, test.setup), driver, node, work), false)
            }
        };
        Some(Self { test, is_at_drop, is_endless, findings })
    }

    /// For each test of the script, whether it fails in this run. `None` if one does not end.
    pub fn failing(script: &Script, run: &[Recording]) -> Option<Vec<bool>> {
        let (works, mut failing) = (works_by_node(run, script.nodes.len()), vec![false; script.tests.len()]);
        for Failure { test, cause, .. } in failures(script, run, &works) {
            match cause {
                Cause::Crash(recording) if recording.outcome.is_over_limit() => return None,
                Cause::Crash(_) => failing[test] = true,
                Cause::Mismatch(node, _) => failing[node.tests.clone()].fill(true),
            }
        }
        Some(failing)
    }

    /// Drops steps and simplifies data for as long as the test stays valid and fails.
    /// `first_among` runs tests on the original.
    pub fn shrink(
        mut self,
        generator: &Generator,
        first_among: impl Fn(&[Test]) -> Result<Option<Self>>,
    ) -> Result<Self> {
        for _ in 0..MAX_ROUNDS {
            if self.is_endless {
                break;
            }
            let simpler: Vec<Test> =
                generator.shorter(&self.test).chain(generator.plainer(&self.test)).collect();
            match first_among(&simpler)? {
                Some(next) => self = next,
                None => break,
            }
        }
        Ok(self)
    }

    pub fn report(&self, system: &System) -> Error {
        let (test, speller) = (&self.test, Speller::new(system, self.test.setup));
        let calls: Vec<String> = test.steps.iter().map(|step| speller.call(&step.call)).collect();
        let width = calls.iter().map(|call| call.chars().count()).max().unwrap_or(0);
        let mut sequence = String::new();
        for ((step, call), number) in test.steps.iter().zip(&calls).zip(1..) {
            let refusal = if step.reply == Reply::Refused { "  (refused)" } else { "" };
            let states = speller.states(&step.after).join(", ");
            sequence += format!("\n{number:>3}. {call:width$}  {states}{refusal}").trim_end();
        }
        let mut error = Diagnostic::error("the original program fails a generated test");
        let when = match test.steps.last() {
            None => "with fresh objects".to_owned(),
            Some(_) if self.is_at_drop => format!("when its objects are dropped after these steps{sequence}"),
            Some(last) => {
                let stepper = Stepper::new(system, test.setup);
                let arrow =
                    test.traces(stepper).last().into_iter().flatten().rev().find_map(|event| match event {
                        Event::Taken(object, id) if object == last.call.receiver => {
                            Some(&stepper.chart(object)?.transitions[id].span)
                        }
                        _ => None,
                    });
                error = error.at(arrow.unwrap_or(&system.operations[last.call.operation].span));
                format!("at the last of these steps, each with the model's state after it{sequence}")
            }
        };
        let remedy = "mend the code, the model or the binding, or list the transition under `[[departures]]`";
        error.notes = [when].into_iter().chain(self.findings.clone()).chain([remedy.to_owned()]).collect();
        Error::new(ErrorKind::Original, error)
    }
}

fn failures<'a>(
    script: &'a Script,
    run: &'a [Recording],
    works: &'a [Option<Work<'a>>],
) -> impl Iterator<Item = Failure<'a>> {
    let crashed = run.iter().enumerate().filter(|(_, recording)| recording.outcome != Outcome::Passed);
    let crashes = crashed.map(|(test, recording)| {
        let unobserved = script.path(test).filter(|&node| works[node].is_none()).last();
        let depth = script.nodes[unobserved.unwrap_or(script.ends[test])].depth;
        Failure { depth, test, cause: Cause::Crash(recording) }
    });
    let mismatches = script.nodes.iter().zip(works).filter_map(|(node, work)| {
        let work = work.as_ref()?;
        comparisons(node, work).find(|(_, expected, actual)| !protocol::agree(expected, actual))?;
        Some(Failure { depth: node.depth, test: node.tests.start, cause: Cause::Mismatch(node, work) })
    });
    crashes.chain(mismatches)
}

/// Every observation on which they differ, and then the states and variables on which they agree.
fn findings(stepper: Stepper, driver: &Driver, node: &Node, work: &Work) -> Vec<String> {
    let (mut findings, mut shared) = (Vec::new(), Vec::new());
    for (number, expected, actual) in comparisons(node, work) {
        let observation = &driver.observations[number];
        let describe = |value| observation.describe(&stepper, value);
        if !protocol::agree(expected, actual) {
            let (name, expected, actual) = (&observation.name, describe(expected), describe(actual));
            findings.push(format!("for {name}, the model expects {expected} and the code gives {actual}"));
        } else if node.observations[1].contains(&number) && expected == actual && expected != [Tag::Any as u8]
        {
            shared.push(format!("{} is {}", observation.name, describe(actual)));
        }
    }
    findings.extend((!shared.is_empty()).then(|| format!("they agree that {}", shared.join(", "))));
    findings
}

/// Each observation's number, with the model's value and the code's.
fn comparisons<'a>(
    node: &'a Node,
    work: &Work<'a>,
) -> impl Iterator<Item = (usize, &'a [u8], &'a [u8])> + use<'a> {
    let mut predicted = Reader(&node.predicted);
    values(node, work).map(move |(observation, actual)| (observation, predicted.value(), actual))
}
