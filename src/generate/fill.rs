//! Turns routes into tests by drawing their free values, alike for every suite.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::data::hash;
use super::search::{Campaign, Edge, Route, Space};
use super::{Step, Test};
use crate::model::step::Event;

pub struct Filler<'m> {
    seed: u64,
    /// The courses that the suite has already taken at a boundary.
    tried: FxHashSet<Vec<Event<'m>>>,
    pub tests: Vec<Test>,
}

impl<'m> Filler<'m> {
    pub fn new(seed: u64) -> Self {
        Self { seed, tried: FxHashSet::default(), tests: Vec::new() }
    }

    pub fn add_route(&mut self, campaign: &Campaign<'m>, route: &Route<'m>) {
        let goals = || route.goals.iter().map(|&goal| &campaign.goals[goal.index()]);
        let counted = goals().filter(|goal| !goal.is_extra).count();
        let name = goals().rfind(|goal| !goal.is_extra || counted == 0).map_or("", |goal| &goal.name);
        let name = if counted > 1 { format!("{name}, and {} more", counted - 1) } else { name.to_owned() };
        let test = self.add(&campaign.space, name, &route.steps);
        test.conditions.extend(goals().flat_map(|goal| goal.marks.iter().cloned()));
    }

    /// A course keeps its boundary value the first time. Other values depend on the seed and the calls before.
    pub fn add(&mut self, space: &Space<'m>, name: String, edges: &[(Arc<Edge<'m>>, bool)]) -> &mut Test {
        let mut choice = hash(self.seed);
        let mut steps = Vec::with_capacity(edges.len());
        for (edge, is_preamble) in edges {
            let trace = &edge.course.trace;
            let is_held = edge.course.is_at_boundary()
                && !self.tried.contains(trace)
                && self.tried.insert(trace.clone());
            let drawn = if is_held { None } else { space.draw(edge, choice) };
            let course = drawn.as_deref().unwrap_or(&edge.course);
            choice = hash((choice, &course.call));
            let (call, reply, after) = (course.call.clone(), course.reply.clone(), edge.after.world.clone());
            steps.push(Step { call, reply, after, is_preamble: *is_preamble });
        }
        let start = space.start.world.clone();
        self.tests.push_mut(Test { name, setup: space.setup, start, steps, conditions: Vec::new() })
    }

    /// Drops each test with which another begins, since that one meets its goals too.
    pub fn without_prefixes(self) -> Vec<Test> {
        let mut tests = self.tests;
        fn calls(test: &Test) -> impl Iterator<Item = &crate::model::Call> {
            test.steps.iter().map(|step| &step.call)
        }
        let mut order: Vec<_> = (0..tests.len()).collect();
        order.sort_by(|&a, &b| {
            tests[a].setup.cmp(&tests[b].setup).then_with(|| calls(&tests[a]).cmp(calls(&tests[b])))
        });
        let mut is_kept = vec![true; tests.len()];
        for pair in order.windows(2) {
            let Ok([short, long]) = tests.get_disjoint_mut([pair[0], pair[1]]) else { continue };
            if short.setup == long.setup && calls(short).eq(calls(long).take(short.steps.len())) {
                is_kept[pair[0]] = false;
                long.steps
                    .iter_mut()
                    .zip(&short.steps)
                    .for_each(|(step, same)| step.is_preamble &= same.is_preamble);
            }
        }
        tests.into_iter().zip(is_kept).filter_map(|(test, is_kept)| is_kept.then_some(test)).collect()
    }
}
