//! The marks of one attempt.

use crate::{PASS_MARK, QUESTIONS};

/// Remembers which answers were right.
#[derive(Clone, Debug, Default)]
pub struct Tracker {
    marks: Vec<bool>,
}

impl Tracker {
    /// A tracker with no marks.
    pub fn new() -> Self {
        Self::default()
    }

    /// Marks the next question. Does nothing once every question has its mark.
    pub fn record(&mut self, correct: bool) {
        if self.marks.len() < QUESTIONS {
            self.marks.push(correct);
        }
    }

    /// Returns the number of right answers, and forgets the marks.
    pub fn take(&mut self) -> usize {
        let right = self.right();
        self.clear();
        right
    }

    /// Forgets the marks.
    pub fn clear(&mut self) {
        self.marks.clear();
    }

    /// How many questions have a mark.
    pub fn marked(&self) -> usize {
        self.marks.len()
    }

    /// How many answers were right.
    pub fn right(&self) -> usize {
        let mut count = 0;
        for &correct in &self.marks {
            if correct {
                count += 1;
            }
        }
        count
    }

    /// Whether a question has been answered, and rightly.
    pub fn was_right(&self, index: usize) -> bool {
        self.marks.get(index) == Some(&true)
    }

    /// Whether the marks so far are enough to pass.
    pub fn is_passing(&self) -> bool {
        self.right() >= PASS_MARK
    }

    /// Whether more right answers are needed to pass.
    pub fn is_failing(&self) -> bool {
        !self.is_passing()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_third_right_answer_passes() {
        let mut tracker = Tracker::new();
        for correct in [true, false, true] {
            tracker.record(correct);
        }
        assert!(tracker.is_failing());
        tracker.record(true);
        assert!(tracker.is_passing());
    }

    #[test]
    fn taking_the_count_forgets_the_marks() {
        let mut tracker = Tracker::new();
        tracker.record(true);
        assert_eq!(tracker.take(), 1);
        assert_eq!(tracker.marked(), 0);
    }
}
