//! The latest calls.

use std::collections::VecDeque;

const CAPACITY: usize = 3;

/// How a call ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The two parties spoke.
    Completed,
    /// We gave up before the other party picked up.
    Cancelled,
    /// We did not answer.
    Missed,
}

/// Keeps the latest calls, and counts the missed ones that the user has not seen.
#[derive(Clone, Debug, Default)]
pub struct CallLog {
    recent: VecDeque<(u32, Outcome)>,
    missed: u32,
}

impl CallLog {
    /// An empty log.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a call, and forgets the oldest if the log is full.
    pub fn record(&mut self, number: u32, outcome: Outcome) {
        self.recent.push_front((number, outcome));
        self.recent.truncate(CAPACITY);
        if outcome == Outcome::Missed {
            self.missed += 1;
        }
    }

    /// Returns the number of unseen missed calls, which now count as seen.
    pub fn take_missed(&mut self) -> u32 {
        std::mem::take(&mut self.missed)
    }

    /// The number of unseen missed calls.
    pub fn missed(&self) -> u32 {
        self.missed
    }

    /// The latest calls, newest first.
    pub fn recent(&self) -> &VecDeque<(u32, Outcome)> {
        &self.recent
    }
}
