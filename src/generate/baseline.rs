//! Random walks, against which the criteria are measured.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rand::RngExt;
use rand::seq::IndexedRandom;
use rustc_hash::FxHashSet;

use super::data::{Request, Rng, rng};
use super::fill::Filler;
use super::search::{Edge, Place, Space};
use super::{Bounds, Criterion, GenerateError, Generator, Suite, Test};
use crate::model::SetupId;
use crate::model::step::{Event, Stepper};

/// The length of a walk, unless `--max-length` is given.
pub(super) const WALK_LENGTH: usize = 40;
/// How many times `--random-steps` are walked to be reduced.
const POOL_FACTOR: usize = 10;

pub(super) fn walks(space: &Space, mut steps: usize, bounds: &Bounds, seed: u64) -> Vec<Test> {
    let (mut filler, mut rng) = (Filler::new(seed), rng((seed, "walks")));
    while steps > 0 {
        let length = steps.min(bounds.max_length.map_or(WALK_LENGTH, |length| length.get()));
        let mut walk: Vec<(Arc<Edge>, bool)> = Vec::new();
        while walk.len() < length {
            let here = walk.last().map_or(&space.start, |(edge, _)| &edge.after);
            let requests = space.requests(&here.world, false);
            let Some(edge) = random_step(space, here, requests, |edge| !edge.is_refused(), &mut rng) else {
                break;
            };
            walk.push((edge, false));
        }
        if walk.is_empty() {
            break;
        }
        steps -= walk.len();
        filler.add(space, format!("walk {}", filler.tests.len() + 1), &walk);
    }
    filler.tests
}

impl Generator<'_> {
    /// The random tests from which `baseline:reduced-random` is chosen.
    pub fn tests_to_reduce(&self, seed: u64) -> Result<Vec<Test>, GenerateError> {
        self.random_walks(SetupId::SYSTEM, self.bounds.random_steps as usize * POOL_FACTOR, seed)
    }
}

/// The tests that add a path, each up to its last step that does. `paths` gives, for each test in turn, a number
/// for each step that stands for its path through the code.
pub fn reduce(mut tests: Vec<Test>, paths: impl IntoIterator<Item = Vec<u64>>) -> Suite {
    let mut seen = FxHashSet::default();
    for (test, paths) in tests.iter_mut().zip(paths) {
        test.steps.iter_mut().zip(paths).for_each(|(step, path)| step.is_preamble = !seen.insert(path));
        test.steps.truncate(test.steps.iter().rposition(|step| !step.is_preamble).map_or(0, |last| last + 1));
    }
    tests.retain(|test| !test.steps.is_empty());
    Suite { name: Criterion::ReducedRandom.to_string(), tests, ..Suite::default() }
}

/// With no code to run, a step's path is the one that it takes through the model.
pub(super) fn reduced_by_model(generator: &Generator, seed: u64) -> Result<Vec<Test>, GenerateError> {
    let tests = generator.tests_to_reduce(seed)?;
    let paths: Vec<_> =
        tests.iter().map(|test| model_paths(Stepper::new(generator.system, test.setup), test)).collect();
    Ok(reduce(tests, paths).tests)
}

/// Each request that has a wanted course is as likely as another, and then each of those courses.
pub(super) fn random_step<'m>(
    space: &Space<'m>,
    here: &Place,
    mut requests: Vec<Request<'m>>,
    is_wanted: impl Fn(&Edge) -> bool,
    rng: &mut Rng,
) -> Option<Arc<Edge<'m>>> {
    while !requests.is_empty() {
        let moves = space.moves(here, requests.swap_remove(rng.random_range(0..requests.len())));
        let valid: Vec<_> = moves.edges.iter().filter(|edge| is_wanted(edge)).collect();
        if let Some(&edge) = valid.choose(rng) {
            return Some(edge.clone());
        }
    }
    None
}

fn model_paths(stepper: Stepper, test: &Test) -> Vec<u64> {
    let path = |trace: Vec<Event>| {
        let mut hasher = xxhash_rust::xxh3::Xxh3::new();
        trace
            .iter()
            .filter(|event| !matches!(event, Event::Settled(..)))
            .for_each(|event| event.hash(&mut hasher));
        hasher.finish()
    };
    test.traces(stepper).map(path).collect()
}
