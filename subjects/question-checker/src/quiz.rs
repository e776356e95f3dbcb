//! One attempt at the questions.

use crate::{Bank, QUESTIONS, Tracker};

/// How far an attempt has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum QuizState {
    /// No attempt is under way.
    #[default]
    Idle,
    /// A question is waiting for its answer.
    Asking,
    /// Every question is answered, and the count is yet to be collected.
    Done,
}

/// Asks the questions one by one and has each answer marked.
#[derive(Clone, Debug, Default)]
pub struct Quiz {
    state: QuizState,
    answered: usize,
    bank: Bank,
    tracker: Tracker,
}

impl Quiz {
    /// An idle quiz over the standard questions.
    pub fn new() -> Self {
        Self::default()
    }

    /// Begins at the first question, dropping any earlier attempt.
    pub fn start(&mut self) {
        self.tracker.clear();
        self.answered = 0;
        self.state = QuizState::Asking;
    }

    /// The question that is waiting for its answer, if there is one.
    pub fn question(&self) -> Option<String> {
        if self.state == QuizState::Asking { Some(self.bank.text(self.answered)) } else { None }
    }

    /// Answers the waiting question and tells whether that was right, or returns `None` if none is waiting.
    pub fn answer(&mut self, value: i32) -> Option<bool> {
        if self.state != QuizState::Asking {
            return None;
        }
        let correct = value == self.bank.sum(self.answered);
        self.tracker.record(correct);
        self.answered += 1;
        if self.answered == QUESTIONS {
            self.state = QuizState::Done;
        }
        Some(correct)
    }

    /// Ends a complete attempt and returns its number of right answers, or `None` if there is no such attempt.
    pub fn finish(&mut self) -> Option<usize> {
        if self.state != QuizState::Done {
            return None;
        }
        let right = self.tracker.take();
        self.answered = 0;
        self.state = QuizState::Idle;
        Some(right)
    }

    /// A line for each question answered so far, such as `2 + 3: right`, or `2 + 3 = 5: right` with solutions.
    pub fn review(&self, with_solutions: bool) -> Vec<String> {
        let mut lines = Vec::new();
        for index in 0..self.answered {
            let mut line = self.bank.text(index);
            if with_solutions {
                line.push_str(" = ");
                line.push_str(&self.bank.sum(index).to_string());
            }
            line.push_str(if self.tracker.was_right(index) { ": right" } else { ": wrong" });
            lines.push(line);
        }
        lines
    }

    /// How far the attempt has come.
    pub fn state(&self) -> QuizState {
        self.state
    }

    /// How many questions of this attempt are answered.
    pub fn answered(&self) -> usize {
        self.answered
    }

    /// The questions.
    pub fn bank(&self) -> &Bank {
        &self.bank
    }

    /// The marks of this attempt.
    pub fn tracker(&self) -> &Tracker {
        &self.tracker
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_idle_quiz_takes_no_answer() {
        assert_eq!(Quiz::new().answer(5), None);
    }

    #[test]
    fn answers_are_marked_in_order() {
        let mut quiz = Quiz::new();
        quiz.start();
        assert_eq!(quiz.answer(5), Some(true));
        assert_eq!(quiz.answer(5), Some(false));
        assert_eq!(quiz.review(false), ["2 + 3: right", "7 + 8: wrong"]);
    }

    #[test]
    fn the_fifth_answer_completes_the_attempt() {
        let mut quiz = Quiz::new();
        quiz.start();
        for _ in 0..QUESTIONS {
            assert_eq!(quiz.finish(), None);
            quiz.answer(15);
        }
        assert_eq!(quiz.state(), QuizState::Done);
        assert_eq!(quiz.finish(), Some(1));
    }
}
