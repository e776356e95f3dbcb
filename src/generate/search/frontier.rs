//! The order in which the survey visits states.
//!
//! Breadth first alone drowns in the combinations of independent regions and counters. So it takes turns with
//! queues of states that show something new: a fact, such as an active state or a variable's value; a pair of
//! facts; or a fact that is new since the survey last made progress. Every state is still visited in the end.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::graph::Vertex;

#[derive(Default)]
pub struct Frontier {
    queues: [VecDeque<Vertex>; 4],
    turn: usize,
    facts: FxHashSet<u64>,
    pairs: FxHashSet<u64>,
    /// The facts seen, and the states reached, from the place of the last progress.
    recent_facts: FxHashSet<u64>,
    recent: FxHashSet<Vertex>,
}

const NEW_FACT: usize = 0;
const NEW_SINCE_PROGRESS: usize = 1;
const NEW_PAIR: usize = 2;
const ALL: usize = 3;

/// Pairs cost the square of the facts, so they are left out for states with more than this.
const MAX_PAIRED: usize = 96;

impl Frontier {
    /// Adds a state that was first reached from `parent`. Both lists of facts are sorted.
    pub fn push(&mut self, vertex: Vertex, facts: &[u64], parent: Vertex, parent_facts: &[u64]) {
        let is_recent = self.recent.contains(&parent);
        let mut is_new = [false, false, false, true];
        for &fact in facts.iter().filter(|fact| parent_facts.binary_search(fact).is_err()) {
            is_new[NEW_FACT] |= self.facts.insert(fact);
            is_new[NEW_SINCE_PROGRESS] |= is_recent && self.recent_facts.insert(fact);
            for other in facts.iter().filter(|_| facts.len() <= MAX_PAIRED) {
                is_new[NEW_PAIR] |= self.pairs.insert(fact.wrapping_add(*other));
            }
        }
        if is_new[NEW_SINCE_PROGRESS] {
            self.recent.insert(vertex);
        }
        self.queues
            .iter_mut()
            .zip(is_new)
            .filter(|(_, is_new)| *is_new)
            .for_each(|(queue, _)| queue.push_back(vertex));
    }

    /// Starts afresh from a state in which a goal or a condition was met for the first time.
    pub fn progress(&mut self, vertex: Vertex, facts: &[u64]) {
        self.queues[NEW_SINCE_PROGRESS].clear();
        self.recent = FxHashSet::from_iter([vertex]);
        self.recent_facts = facts.iter().copied().collect();
    }

    pub fn pop(&mut self, is_visited: impl Fn(Vertex) -> bool) -> Option<Vertex> {
        while !self.queues[ALL].is_empty() {
            self.turn = (self.turn + 1) % self.queues.len();
            let queue = &mut self.queues[self.turn];
            if let Some(vertex) = std::iter::from_fn(|| queue.pop_front()).find(|&vertex| !is_visited(vertex))
            {
                return Some(vertex);
            }
        }
        None
    }
}
