//! Compares two runs of generated tests on the original with each other and with the model.

use super::notes::{self, Work};
use super::script::{Node, Script};
use crate::diagnostic::Diagnostic;
use crate::error::ErrorKind;
use crate::generate::Speller;
use crate::model::System;
use crate::model::step::Stepper;
use crate::protocol::{self, Digest, Outcome, Reader, Recording, Tag};
use crate::subject::Driver;
use crate::{Error, Result};

pub struct Original {
    /// For each observation, whether it varies.
    pub muted: Vec<bool>,
    /// For each node of the script.
    pub slots: Vec<Vec<u32>>,
    pub calls: Vec<u64>,
}

/// Enters what the original did in the script. Fails with the shortest sequence on which it departs from the model.
pub fn observe(
    system: &System,
    driver: &Driver,
    script: &mut Script,
    runs: [&[Recording]; 2],
) -> Result<Original> {
    let works = runs.map(|run| works_by_node(run, script.nodes.len()));
    let departures = runs.iter().zip(&works).flat_map(|(run, works)| {
        let crashes =
            run.iter().enumerate().filter_map(|(test, recording)| crash(script, works, test, recording));
        let nodes = script.nodes.iter().zip(works);
        crashes.chain(nodes.filter_map(|(node, work)| mismatch(system, driver, script, node, work.as_ref()?)))
    });
    if let Some(departure) = departures.min_by_key(|departure| (departure.depth, departure.test)) {
        return Err(departure.report(system, script));
    }
    let [first, second] =
        works.map(|works| works.into_iter().map(Option::unwrap_or_default).collect::<Vec<_>>());
    let mut muted = vec![false; driver.observations.len()];
    for ((node, a), b) in script.nodes.iter().zip(&first).zip(&second) {
        if (a.public, a.private) != (b.public, b.private) {
            values(node, a)
                .zip(values(node, b))
                .for_each(|((observation, a), (_, b))| muted[observation] |= a != b);
        }
    }
    let mut original = Original { muted, slots: Vec::new(), calls: Vec::new() };
    for ((node, a), b) in script.nodes.iter_mut().zip(first).zip(second) {
        let (mut public, mut private, mut seen) = (Vec::new(), Vec::new(), 0);
        for (observation, value) in values(node, &a) {
            let side = if seen < a.public.len() { &mut public } else { &mut private };
            side.extend(if original.muted[observation] { &[Tag::Any as u8] } else { value });
            seen += value.len();
        }
        (node.public, node.private, node.ticks) =
            (Digest::of(&public), Digest::of(&private), a.ticks.max(b.ticks));
        original.calls.push(a.calls);
        original.slots.push(if a.slots == b.slots { a.slots } else { [a.slots, b.slots].concat() });
    }
    Ok(original)
}

struct Departure {
    test: usize,
    depth: usize,
    what: String,
}

impl Departure {
    fn report(&self, system: &System, script: &Script) -> Error {
        let test = script.tests[self.test];
        let steps = &test.steps[..self.depth.min(test.steps.len())];
        let spelled = steps.iter().zip(1..).map(|(step, number)| {
            format!("\n{number:>3}. {}", Speller::new(system, test.setup).call(&step.call))
        });
        let sequence: String = spelled.collect();
        let mut error = Diagnostic::error("the original program fails a generated test");
        let when = match steps.last() {
            None => "with fresh objects".to_owned(),
            Some(_) if self.depth > test.steps.len() => {
                format!("when its objects are dropped after{sequence}\n")
            }
            Some(last) => {
                error = error.at(&system.operations[last.call.operation].span);
                format!("at the last of these steps{sequence}\n")
            }
        };
        let remedy = "mend the code, the model or the binding, or list the transition under `[[departures]]`";
        Error::new(ErrorKind::Original, error.note(when.trim_end()).note(&self.what).note(remedy))
    }
}

/// Each node as the first test to observe it did.
pub fn works_by_node(run: &[Recording], nodes: usize) -> Vec<Option<Work<'_>>> {
    let mut works = vec![None; nodes];
    for work in run.iter().flat_map(|recording| notes::read(recording).0) {
        let step = work.step;
        works[step].get_or_insert(work);
    }
    works
}

fn crash(script: &Script, works: &[Option<Work>], test: usize, recording: &Recording) -> Option<Departure> {
    if recording.outcome == Outcome::Passed {
        return None;
    }
    let unobserved =
        script.path(test).filter(|&node| works[node].is_none()).last().unwrap_or(script.ends[test]);
    Some(Departure {
        test,
        depth: script.nodes[unobserved].depth,
        what: format!("it {}", notes::failure(recording)),
    })
}

fn mismatch(
    system: &System,
    driver: &Driver,
    script: &Script,
    node: &Node,
    work: &Work,
) -> Option<Departure> {
    let mut predicted = Reader(&node.predicted);
    let mut pairs = values(node, work).map(|(observation, actual)| (observation, predicted.value(), actual));
    let (observation, expected, actual) =
        pairs.find(|(_, expected, actual)| !protocol::agree(expected, actual))?;
    let (test, observation) = (node.tests.start, &driver.observations[observation]);
    let stepper = Stepper::new(system, script.tests[test].setup);
    let [expected, actual] = [expected, actual].map(|value| observation.describe(&stepper, value));
    let what = format!("for {}, the model expects {expected} and the code gives {actual}", observation.name);
    Some(Departure { test, depth: node.depth, what })
}

/// Each observed value with its observation's number, public ones first.
fn values<'a>(node: &Node, work: &Work<'a>) -> impl Iterator<Item = (usize, &'a [u8])> + use<'a> {
    let split = |bytes| {
        let mut reader = Reader(bytes);
        std::iter::from_fn(move || (!reader.0.is_empty()).then(|| reader.value()))
    };
    node.observations.clone().into_iter().flatten().zip(split(work.public).chain(split(work.private)))
}
