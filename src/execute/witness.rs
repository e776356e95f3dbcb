//! What the `output` oracle sees of the original, value by value, for tests that are to assert it themselves.

use std::collections::BTreeSet;

use super::conformance::works_by_node;
use super::notes;
use super::pool::{Case, Pool};
use super::script::Script;
use crate::Result;
use crate::protocol::{Job, Limits, Reader, Tag};

#[derive(Default)]
pub struct Testimony {
    /// For each test, its places in `steps`: the building of its objects, then each call. Tests that start alike share them.
    pub paths: Vec<Vec<usize>>,
    /// Each public observation by its number, with its encoded value.
    pub steps: Vec<Vec<(usize, Vec<u8>)>>,
    /// The observations that only these further runs showed to vary. Their values match anything.
    pub varying: BTreeSet<usize>,
}

/// An exported test cannot fix the order of a hash map, and two entries keep theirs in every other run.
const RUNS: u64 = 20;

pub(super) fn witness(
    pool: &Pool,
    cases: &mut [Case],
    script: &Script,
    slots: u32,
    limits: Limits,
) -> Result<Testimony> {
    let mut testimony = Testimony::default();
    for run in 1..=RUNS {
        pool.restart();
        let recordings =
            notes::record(pool, cases, Job { slots, hash_seed: run as _, ..Job::default() }, limits)?;
        let works = works_by_node(&recordings, script.nodes.len());
        let steps = script.nodes.iter().zip(works).map(|(node, work)| {
            let mut from = Reader(work.unwrap_or_default().public);
            let values = std::iter::from_fn(|| (!from.0.is_empty()).then(|| from.value().to_vec()));
            node.observations.clone().into_iter().flatten().zip(values).collect::<Vec<_>>()
        });
        if run == 1 {
            testimony.steps = steps.collect();
        } else {
            let pairs = testimony.steps.iter().zip(steps).flat_map(|(first, now)| first.iter().zip(now));
            testimony.varying.extend(pairs.filter(|(first, now)| *first != now).map(|(first, _)| first.0));
        }
    }
    for (observation, value) in testimony.steps.iter_mut().flatten() {
        if testimony.varying.contains(observation) {
            *value = vec![Tag::Any as u8];
        }
    }
    // A test's last node only drops its objects.
    let path = |test| script.path(test).skip(1).collect::<Vec<_>>().into_iter().rev().collect();
    testimony.paths = (0..script.tests.len()).map(path).collect();
    Ok(testimony)
}
