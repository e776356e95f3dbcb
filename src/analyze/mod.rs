//! Scores and statistics, as pure functions of a `KillMatrix`.

mod matrix;
mod results;

pub use matrix::*;
pub use results::*;
