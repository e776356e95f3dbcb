//! Goals that are sequences, merged by their common beginnings.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::search::GoalId;

/// How far into the sequences a test has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position(u32);

pub struct Trie<T> {
    children: FxHashMap<(Position, T), Position>,
    /// By position, the goals that end there.
    goals: Vec<Vec<GoalId>>,
}

impl Position {
    pub const START: Self = Self(0);
}

impl<T> Default for Trie<T> {
    fn default() -> Self {
        Self { children: FxHashMap::default(), goals: vec![Vec::new()] }
    }
}

impl<T: Eq + Hash> Trie<T> {
    /// Adds the items behind `from`, and gives the position after the last.
    pub fn extend(&mut self, from: Position, items: impl IntoIterator<Item = T>) -> Position {
        items.into_iter().fold(from, |at, item| {
            *self.children.entry((at, item)).or_insert_with(|| {
                self.goals.push(Vec::new());
                Position(self.goals.len() as u32 - 1)
            })
        })
    }

    pub fn mark(&mut self, at: Position, goal: GoalId) {
        self.goals[at.0 as usize].push(goal);
    }

    pub fn next(&self, at: Position, item: T) -> Option<Position> {
        self.children.get(&(at, item)).copied()
    }

    pub fn goals(&self, at: Position) -> &[GoalId] {
        &self.goals[at.0 as usize]
    }
}
