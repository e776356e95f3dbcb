//! The application: logging in, answering, and getting a grade.

use crate::{Accounts, Grade, Grader, Quiz, Session};

/// The question checker. Each login gives one attempt at the quiz.
#[derive(Clone, Debug, Default)]
pub struct Checker {
    accounts: Accounts,
    session: Session,
    quiz: Quiz,
    grader: Grader,
}

impl Checker {
    /// A checker with nobody logged in.
    pub fn new() -> Self {
        Self::default()
    }

    /// Logs in and starts a fresh quiz. Returns `false` if the details are wrong or someone is logged in.
    pub fn login(&mut self, id: &str, password: &str) -> bool {
        let Some(role) = self.accounts.verify(id, password) else {
            return false;
        };
        let opened = self.session.open(role);
        if opened {
            self.quiz.start();
        }
        opened
    }

    /// The question to answer next, or `None` if none is left or nobody is logged in.
    pub fn question(&self) -> Option<String> {
        if self.session.is_open() { self.quiz.question() } else { None }
    }

    /// Answers that question and tells whether the answer was right, or returns `None` if there is no question.
    pub fn answer(&mut self, value: i32) -> Option<bool> {
        if self.session.is_open() { self.quiz.answer(value) } else { None }
    }

    /// Hands in the quiz for its grade. Returns `None` unless the person logged in has a complete attempt.
    pub fn result(&mut self) -> Option<Grade> {
        if !self.session.is_open() {
            return None;
        }
        let right = self.quiz.finish()?;
        Some(self.grader.grade(right))
    }

    /// Logs out. Returns `false` if nobody was logged in.
    pub fn logout(&mut self) -> bool {
        self.session.close()
    }

    /// The marks so far, a line for each answer. The admin also sees the solutions.
    pub fn review(&self) -> Vec<String> {
        if self.session.is_open() { self.quiz.review(self.session.is_admin()) } else { Vec::new() }
    }

    /// Who may log in.
    pub fn accounts(&self) -> &Accounts {
        &self.accounts
    }

    /// Who is logged in.
    pub fn session(&self) -> &Session {
        &self.session
    }

    /// The latest attempt.
    pub fn quiz(&self) -> &Quiz {
        &self.quiz
    }

    /// The grading scale.
    pub fn grader(&self) -> &Grader {
        &self.grader
    }
}
