//! Generated tests as the data that a driver runs: a tree in which tests that start alike share their steps.

use std::ops::Range;
use std::sync::Arc;

use rayon::slice::ParallelSliceMut;
use rustc_hash::FxHashMap;

use super::cache::digest;
use super::ledger::Identity;
use crate::generate::{Step, Test};
use crate::model::step::Stepper;
use crate::model::{Call, Reply, System, Value, World};
use crate::protocol::{ScriptStep, Writer};
use crate::subject::{CallShape, Driver, wire};

pub struct Script<'a> {
    /// Distinct, and sorted so that those that start alike are together.
    pub tests: Vec<&'a Test>,
    /// Each parent before its children.
    pub nodes: Vec<Node>,
    /// The last node of each test.
    pub ends: Vec<usize>,
}

pub struct Node {
    pub parent: usize,
    /// 0 builds the objects. Then come the test's steps, and one more that drops the objects.
    pub depth: usize,
    /// Those that pass through it.
    pub tests: Range<usize>,
    call: u32,
    args: Vec<u8>,
    /// The observations that follow it: of its result, then of the objects.
    pub observations: [Range<usize>; 2],
    /// A value for each of those.
    pub predicted: Vec<u8>,
    pub public: u64,
    pub private: u64,
    pub ticks: u64,
}

/// Each test once, in the order in which a script holds them.
pub fn distinct(mut tests: Vec<&Test>) -> Vec<&Test> {
    tests.par_sort_by(|a, b| compare(a, b));
    tests.dedup_by(|a, b| compare(a, b).is_eq());
    tests
}

/// Where a test stands among the `distinct` tests of a list that held it.
pub fn position(distinct: &[&Test], test: &Test) -> usize {
    distinct.partition_point(|other| compare(other, test).is_lt())
}

/// What makes two tests the same, and their order.
pub fn compare(a: &Test, b: &Test) -> std::cmp::Ordering {
    a.setup.cmp(&b.setup).then_with(|| calls(a).cmp(calls(b)))
}

fn calls(test: &Test) -> impl Iterator<Item = &Call> {
    test.steps.iter().map(|step| &step.call)
}

impl<'a> Script<'a> {
    /// The tests must be as `distinct` gives them.
    pub fn new(system: &System, driver: &Driver, tests: Vec<&'a Test>) -> Self {
        let calls_by_shape: FxHashMap<_, _> =
            driver.calls.iter().enumerate().map(|(at, (shape, range))| (shape, (at, range))).collect();
        let mut predictions: FxHashMap<(_, &Arc<World>), Vec<u8>> = FxHashMap::default();
        let (mut nodes, mut ends, mut path): (Vec<Node>, _, Vec<usize>) =
            (Vec::new(), Vec::new(), Vec::new());
        for (number, &test) in tests.iter().enumerate() {
            let previous =
                number.checked_sub(1).map(|previous| tests[previous]).filter(|it| it.setup == test.setup);
            path.truncate(
                previous.map_or(0, |it| 1 + calls(it).zip(calls(test)).take_while(|(a, b)| a == b).count()),
            );
            path.iter().for_each(|&node| nodes[node].tests.end = number + 1);
            let stepper = Stepper::new(system, test.setup);
            let predict = |range: &Range<usize>, world: &World, reply: Option<&Reply>| {
                let mut out = Writer::default();
                for observation in &driver.observations[range.clone()] {
                    wire::write(&observation.predict(&stepper, world, reply), &mut out);
                }
                out.0
            };
            for depth in path.len()..test.steps.len() + 2 {
                let mut node = Node::new(path.last().copied().unwrap_or(0), depth, number);
                let step = step_at(test, depth);
                if let Some(step) = step {
                    let (call, results) = calls_by_shape[&CallShape::of(test.setup, &step.call)];
                    (node.call, node.args) = (call as u32, arguments(&step.call));
                    node.predicted = predict(results, &step.after, Some(&step.reply));
                    node.observations[0] = results.clone();
                } else {
                    node.call = driver.setups.range(..test.setup).count() as u32;
                }
                if depth <= test.steps.len() {
                    let (world, range) =
                        (step.map_or(&test.start, |step| &step.after), &driver.setups[&test.setup]);
                    node.predicted.extend(
                        &*predictions
                            .entry((test.setup, world))
                            .or_insert_with(|| predict(range, world, None)),
                    );
                    node.observations[1] = range.clone();
                }
                path.push(nodes.len());
                nodes.push(node);
            }
            ends.push(nodes.len() - 1);
        }
        Self { tests, nodes, ends }
    }

    /// From a test's last node back to its first.
    pub fn path(&self, test: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(self.ends[test]), |&node| {
            (self.nodes[node].depth > 0).then(|| self.nodes[node].parent)
        })
    }

    /// What a test expects is part of it, since the other tests decide which observations are left out.
    pub fn identities(&self) -> Vec<Identity> {
        let mut identities: Vec<Identity> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            let test = self.tests[node.tests.start];
            let before = if node.depth > 0 { identities[node.parent] } else { Identity::default() };
            let name = digest((before.name, test.setup, step_at(test, node.depth).map(|step| &step.call)));
            let whole = digest((before.whole, name, &node.predicted, node.public, node.private));
            identities.push(Identity { name, whole });
        }
        self.ends.iter().map(|&end| identities[end]).collect()
    }

    /// `muted` says of each observation whether it is left out.
    pub fn encode(&self, muted: &[bool]) -> Vec<u8> {
        let mut out = Writer::default();
        out.bytes(&muted.iter().map(|&is_muted| u8::from(is_muted)).collect::<Vec<u8>>());
        for node in &self.nodes {
            let step = step_at(self.tests[node.tests.start], node.depth);
            let encoded = ScriptStep {
                depth: node.depth as u32,
                parent: node.parent as u32,
                call: node.call,
                expects_refusal: step.is_some_and(|step| step.reply == Reply::Refused),
                args: &node.args,
                predicted: &node.predicted,
                public: node.public,
                private: node.private,
                ticks: node.ticks,
            };
            encoded.write(&mut out);
        }
        out.0
    }
}

impl Node {
    fn new(parent: usize, depth: usize, test: usize) -> Self {
        let (args, predicted, observations) = (Vec::new(), Vec::new(), [0..0, 0..0]);
        Self {
            parent,
            depth,
            tests: test..test + 1,
            call: 0,
            args,
            observations,
            predicted,
            public: 0,
            private: 0,
            ticks: 0,
        }
    }
}

fn step_at(test: &Test, depth: usize) -> Option<&Step> {
    test.steps.get(depth.checked_sub(1)?)
}

/// An object is part of the call's code, not of its data.
fn arguments(call: &Call) -> Vec<u8> {
    let mut out = Writer::default();
    call.args
        .iter()
        .filter(|arg| !matches!(arg, Value::Object(_)))
        .for_each(|arg| wire::write(arg, &mut out));
    out.0
}
