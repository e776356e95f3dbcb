//! Questions about, and changes to, the active states.

use std::ops::Range;

use crate::model::{Chart, Configuration, StateId, StateKind};

impl Configuration {
    pub fn is_active(&self, chart: &Chart, state: StateId) -> bool {
        let first = self.leaves.partition_point(|&leaf| leaf < state);
        self.leaves.get(first).is_some_and(|&leaf| chart.contains(state, leaf))
    }

    /// Every active state, the root included, in document order.
    pub fn active(&self, chart: &Chart) -> Vec<StateId> {
        let mut states = Vec::with_capacity(2 * self.leaves.len());
        for &leaf in &self.leaves {
            let (known, last) = (states.len(), states.last().copied());
            states.extend(chart.lineage(leaf).take_while(|&state| Some(state) > last));
            states[known..].reverse();
        }
        states
    }

    /// Whether every region of an active state has reached a final state. A leaf is always complete.
    pub fn is_complete(&self, chart: &Chart, state: StateId) -> bool {
        match chart.states[state].kind {
            StateKind::Parallel => chart.substates(state).all(|region| {
                chart.states[region].kind != StateKind::Simple && self.is_complete(chart, region)
            }),
            StateKind::Compound => self.leaves[self.within(chart, state)].iter().any(|&leaf| {
                chart.states[leaf].kind == StateKind::Final && chart.states[leaf].parent == Some(state)
            }),
            _ => true,
        }
    }

    /// The positions of the leaves that are `state` or lie inside it.
    pub(super) fn within(&self, chart: &Chart, state: StateId) -> Range<usize> {
        let first = self.leaves.partition_point(|&leaf| leaf < state);
        let count = self.leaves[first..].iter().take_while(|&&leaf| chart.contains(state, leaf)).count();
        first..first + count
    }

    /// Within a microstep, the leaves are the deepest active states, whatever their kind.
    pub(super) fn activate(&mut self, chart: &Chart, state: StateId) {
        let at = self.leaves.partition_point(|&leaf| leaf < state);
        match at.checked_sub(1) {
            Some(before) if Some(self.leaves[before]) == chart.states[state].parent => {
                self.leaves[before] = state;
            }
            _ => self.leaves.insert(at, state),
        }
    }

    /// Leaves the leaf at position `at`. Its parent takes its place, unless another region is active.
    pub(super) fn deactivate(&mut self, chart: &Chart, at: usize) {
        let parent = chart.states[self.leaves[at]].parent.unwrap_or(StateId::ROOT);
        let neighbours = [at.checked_sub(1), Some(at + 1)].into_iter().flatten();
        if neighbours.filter_map(|at| self.leaves.get(at)).any(|&leaf| chart.contains(parent, leaf)) {
            self.leaves.remove(at);
        } else {
            self.leaves[at] = parent;
        }
    }

    pub(super) fn remembered(&self, history: StateId) -> Option<&[StateId]> {
        let at = self.history.binary_search_by_key(&history, |(state, _)| *state).ok()?;
        Some(&self.history[at].1)
    }

    pub(super) fn remember(&mut self, chart: &Chart, history: StateId) {
        let parent = chart.states[history].parent.unwrap_or(StateId::ROOT);
        let mut states = self.leaves[self.within(chart, parent)].to_vec();
        // An exit point is left on the way out of its state, and is nothing to come back to.
        states.retain(|&leaf| !chart.states[leaf].kind.is_pseudo());
        if chart.states[history].kind == StateKind::ShallowHistory {
            let child = |leaf| chart.child_towards(parent, leaf);
            states = states.into_iter().filter_map(child).collect();
            states.dedup();
        }
        match self.history.binary_search_by_key(&history, |(state, _)| *state) {
            _ if states.is_empty() => {}
            Ok(at) => self.history[at].1 = states,
            Err(at) => self.history.insert(at, (history, states)),
        }
    }
}
