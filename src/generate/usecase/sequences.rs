//! The sequences of use cases that an activity diagram allows, whatever the data.

use std::collections::{BTreeMap, VecDeque};

use rand::seq::IndexedRandom;

use super::walk::{ArrowId, Leg, Map};
use crate::generate::Count;
use crate::generate::data::rng;
use crate::model::NodeId;

#[derive(Clone, Default)]
pub struct Sequence {
    pub arrows: Vec<ArrowId>,
    /// Each with whether it lies in a round that sequences do not tell apart.
    pub use_cases: Vec<(NodeId, bool)>,
}

/// How many legs counting or sampling may look at.
const MAX_LEGS: usize = 300_000;

impl Map<'_> {
    /// Counts without listing, one use case at a time.
    pub fn count(&self) -> Count {
        let (mut walks, mut total, mut work) = (BTreeMap::from([(self.start(), 1u128)]), 0u128, 0);
        while !walks.is_empty() {
            for (walk, count) in std::mem::take(&mut walks) {
                for leg in self.legs(&walk, None) {
                    let sum = if leg.has_ended { &mut total } else { walks.entry(leg.walk).or_default() };
                    (*sum, work) = (sum.saturating_add(count), work + 1);
                }
            }
            if work > MAX_LEGS || total == u128::MAX {
                return Count::MoreThan(total.min(10u128.pow(38)));
            }
        }
        Count::Exactly(total)
    }

    /// Up to `limit` sequences, the shortest first.
    pub fn shortest(&self, limit: usize, max_legs: usize) -> Vec<Sequence> {
        // Each leg with the position of the one before it, so that sequences share their beginnings.
        let (mut legs, mut found) = (Vec::<(Leg, Option<usize>)>::new(), Vec::new());
        let mut pending = VecDeque::from([(self.start(), None)]);
        while let Some((walk, before)) =
            pending.pop_front().filter(|_| found.len() < limit && legs.len() < max_legs)
        {
            for leg in self.legs(&walk, None) {
                if leg.has_ended {
                    let earlier =
                        std::iter::successors(before, |&at: &usize| legs[at].1).map(|at| &legs[at].0);
                    let backwards: Vec<_> = std::iter::once(&leg).chain(earlier).collect();
                    found.push(backwards.into_iter().rev().fold(Sequence::default(), Sequence::then));
                } else {
                    pending.push_back((leg.walk.clone(), Some(legs.len())));
                    legs.push((leg, before));
                }
            }
        }
        found
    }

    /// About `limit` sequences of too many to list: the shortest, and random ones.
    pub fn sample(&self, limit: usize) -> Vec<Sequence> {
        let (mut found, mut rng) = (self.shortest(limit / 2, MAX_LEGS), rng(0));
        let (mut sequence, mut walk) = (Sequence::default(), self.start());
        for _ in 0..MAX_LEGS {
            match self.legs(&walk, None).choose(&mut rng) {
                _ if found.len() >= limit => break,
                Some(leg) if !leg.has_ended => (sequence, walk) = (sequence.then(leg), leg.walk.clone()),
                last => {
                    let ended = std::mem::take(&mut sequence);
                    found.extend(last.map(|leg| ended.then(leg)));
                    walk = self.start();
                }
            }
        }
        found
    }
}

impl Sequence {
    fn then(mut self, leg: &Leg) -> Self {
        self.arrows.extend(&leg.arrows);
        self.use_cases.extend((!leg.has_ended).then_some((leg.walk.at, leg.walk.is_beyond())));
        self
    }
}
