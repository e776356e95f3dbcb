//! Tests with their kills, of which none can go without losing one.

use std::cmp::Reverse;

use fixedbitset::FixedBitSet;

use super::Yield;
use crate::generate::Test;

#[derive(Default)]
pub struct Cover {
    pub members: Vec<Member>,
    next_id: usize,
}

pub struct Member {
    /// Stands for this very test, wherever it moves in the list.
    pub id: usize,
    pub test: Test,
    pub kills: FixedBitSet,
}

impl Cover {
    /// Takes the test with the most new kills for each step, for as long as one has any.
    pub fn greedy<'t>(tests: impl IntoIterator<Item = (&'t Test, &'t FixedBitSet)>) -> Self {
        let (mut cover, mut killed) = (Self::default(), FixedBitSet::new());
        let mut left: Vec<_> = tests.into_iter().map(|(test, kills)| (test, kills, 0)).collect();
        loop {
            left.retain_mut(|(_, kills, gain)| {
                *gain = kills.difference_count(&killed);
                *gain > 0
            });
            let best =
                left.iter().min_by(|(a, _, of_a), (b, _, of_b)| (of_b * cost(a)).cmp(&(of_a * cost(b))));
            let Some(&(test, kills, _)) = best else { break };
            killed.union_with(kills);
            cover.add(test.clone(), kills.clone());
        }
        cover.drop_redundant();
        cover
    }

    pub fn add(&mut self, test: Test, kills: FixedBitSet) {
        self.members.push(Member { id: self.next_id, test, kills });
        self.next_id += 1;
    }

    /// Puts the test in place of the members with these ids, unless one has gone or a kill would be lost.
    pub fn replace(&mut self, ids: &[usize], test: Test, kills: FixedBitSet) -> bool {
        let positions: Option<Vec<_>> =
            ids.iter().map(|&id| self.members.iter().position(|member| member.id == id)).collect();
        let is_sound = positions.is_some_and(|positions| self.only_by(&positions).is_subset(&kills));
        if is_sound {
            self.members.retain(|member| !ids.contains(&member.id));
            self.add(test, kills);
        }
        is_sound
    }

    /// The longest first.
    pub fn drop_redundant(&mut self) {
        self.members.sort_by_key(|member| Reverse(cost(&member.test)));
        let mut at = 0;
        while at < self.members.len() {
            if self.only_by(&[at]).is_clear() {
                self.members.remove(at);
            } else {
                at += 1;
            }
        }
    }

    /// The kills that would be lost without the members at these positions.
    pub fn only_by(&self, positions: &[usize]) -> FixedBitSet {
        let mut kills = FixedBitSet::new();
        positions.iter().for_each(|&at| kills.union_with(&self.members[at].kills));
        let others = self.members.iter().enumerate().filter(|(at, _)| !positions.contains(at));
        others.for_each(|(_, other)| kills.difference_with(&other.kills));
        kills
    }

    pub fn kills(&self) -> FixedBitSet {
        self.only_by(&Vec::from_iter(0..self.members.len()))
    }

    pub fn total(&self) -> Yield {
        Yield::of(self.members.iter().map(|member| (&member.test, &member.kills)))
    }
}

/// As reports count it: a test that only builds its objects costs a step.
pub fn cost(test: &Test) -> usize {
    test.steps.len().max(1)
}
