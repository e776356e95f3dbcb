//! Asks a student five addition questions and grades the answers.
//!
//! [`Checker`] is the whole application; the other types are its parts.
//!
//! ```
//! use question_checker::{Checker, Grade};
//!
//! let mut checker = Checker::new();
//! assert!(checker.login("user", "abacus"));
//! assert_eq!(checker.question().as_deref(), Some("2 + 3"));
//! for answer in [5, 15, 21, 0, 0] {
//!     checker.answer(answer);
//! }
//! assert_eq!(checker.result(), Some(Grade::C));
//! ```

mod accounts;
mod bank;
mod checker;
mod grader;
mod quiz;
mod session;
mod tracker;

pub use accounts::{Accounts, Role};
pub use bank::Bank;
pub use checker::Checker;
pub use grader::{Grade, Grader};
pub use quiz::{Quiz, QuizState};
pub use session::{Session, SessionState};
pub use tracker::Tracker;

/// How many questions a quiz asks.
pub const QUESTIONS: usize = 5;

/// How many right answers it takes to pass.
pub const PASS_MARK: usize = 3;
