//! What each request does, kept by the states of the objects that it touches, so that it is worked out once
//! however the other objects stand.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::generate::data::{Caller, Course, Request, hash};
use crate::model::step::{Stuck, Touched};
use crate::model::{ObjectState, World};

/// The courses of one request from one state.
pub struct Answer<'m> {
    before: Arc<World>,
    found: Vec<(Course<'m>, World)>,
    touched: Touched,
    pub is_complete: bool,
    pub unknown: Option<Stuck<'m>>,
    pub cost: Cost,
}

#[derive(Default)]
pub struct Answers<'m>(FxHashMap<Arc<Request<'m>>, Vec<(Touched, ByPart<'m>)>>);

type ByPart<'m> = FxHashMap<Vec<Arc<ObjectState>>, Arc<Answer<'m>>>;

/// The work of finding an answer, and of using it again.
#[derive(Clone, Copy)]
pub struct Cost {
    /// The same for all states that share the answer.
    answer: u64,
    pub first: usize,
    again: usize,
}

/// Counts one search's work as if it ran alone, so that other searches do not change where it ends.
#[derive(Default)]
pub struct Meter(FxHashSet<u64>);

/// Looking an answer up tries each set of objects that the request has touched, so they must stay few.
const MAX_SETS: usize = 32;

impl<'m> Answer<'m> {
    pub fn new(explored: Caller<'_, 'm>, request: &Request, before: &Arc<World>) -> Self {
        let Caller { found, is_complete, unknown, work, touched, .. } = explored;
        let answer = hash((request, touched, touched.part_of(before)));
        let cost = Cost { answer, first: work, again: found.len().max(1) };
        Self { before: before.clone(), found, touched, is_complete, unknown, cost }
    }

    /// Each course, with the state in which it leaves `world`.
    pub fn courses(&self, world: &World) -> impl Iterator<Item = (Course<'m>, World)> {
        self.found.iter().map(move |(course, after)| {
            let mut world = world.clone();
            for (at, (old, new)) in self.before.objects.iter().zip(&after.objects).enumerate() {
                if !Arc::ptr_eq(old, new) {
                    world.objects[at] = new.clone();
                }
            }
            (course.clone(), world)
        })
    }
}

impl<'m> Answers<'m> {
    pub fn get(&self, request: &Request<'m>, world: &World) -> Option<Arc<Answer<'m>>> {
        self.0.get(request)?.iter().find_map(|(touched, known)| known.get(&touched.part_of(world))).cloned()
    }

    pub fn insert(&mut self, request: &Arc<Request<'m>>, answer: &Arc<Answer<'m>>) {
        let part = answer.touched.part_of(&answer.before);
        // No other state agrees on every object.
        if part.len() == answer.before.objects.len() {
            return;
        }
        let sets = self.0.entry(request.clone()).or_default();
        match sets.iter().position(|(touched, _)| *touched == answer.touched) {
            Some(at) => _ = sets[at].1.insert(part, answer.clone()),
            None if sets.len() < MAX_SETS => {
                sets.push((answer.touched, ByPart::from_iter([(part, answer.clone())])))
            }
            None => {}
        }
    }
}

impl Meter {
    pub fn work(&mut self, cost: Cost) -> usize {
        if self.0.insert(cost.answer) { cost.first } else { cost.again }
    }
}
