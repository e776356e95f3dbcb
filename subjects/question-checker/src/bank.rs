//! The addition questions.

use crate::QUESTIONS;

/// The questions in the order in which they are asked, each a list of terms to add.
#[derive(Clone, Debug)]
pub struct Bank {
    questions: [Vec<i32>; QUESTIONS],
}

impl Bank {
    /// The standard questions, easiest first.
    pub fn new() -> Self {
        Self { questions: [vec![2, 3], vec![7, 8], vec![12, 9], vec![4, 6, 13], vec![25, 17, 38]] }
    }

    /// A question as the student sees it, such as `2 + 3`.
    ///
    /// # Panics
    ///
    /// If `index` is not below [`QUESTIONS`].
    pub fn text(&self, index: usize) -> String {
        let mut text = String::new();
        for term in &self.questions[index] {
            if !text.is_empty() {
                text.push_str(" + ");
            }
            text.push_str(&term.to_string());
        }
        text
    }

    /// The right answer to a question.
    ///
    /// # Panics
    ///
    /// If `index` is not below [`QUESTIONS`].
    pub fn sum(&self, index: usize) -> i32 {
        let mut total = 0;
        for term in &self.questions[index] {
            total += term;
        }
        total
    }
}

impl Default for Bank {
    fn default() -> Self {
        Self::new()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_question_shows_its_terms() {
        assert_eq!(Bank::new().text(0), "2 + 3");
    }

    #[test]
    fn the_answer_adds_every_term() {
        assert_eq!(Bank::new().sum(3), 23);
    }
}
