//! Scores and statistics, as pure functions of a `KillMatrix`.

mod cells;
mod drawing;
mod matrix;
mod results;
mod score;
mod tally;

#[cfg(test)]
pub(crate) mod sketch;

pub use cells::*;
pub use drawing::*;
pub use matrix::*;
pub use results::*;
pub use score::*;
pub use tally::*;
