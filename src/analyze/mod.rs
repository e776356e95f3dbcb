//! Scores and statistics, as pure functions of a `KillMatrix`.

mod across;
mod cells;
mod claim;
mod compare;
mod contest;
mod cost;
mod dominators;
mod drawing;
mod evidence;
mod matrix;
mod overlap;
mod profile;
mod results;
mod score;
pub mod stats;
mod study;
mod tally;

#[cfg(test)]
pub(crate) mod sketch;

pub use across::*;
pub use cells::*;
pub use claim::*;
pub use compare::*;
pub use contest::*;
pub use cost::*;
pub use dominators::*;
pub use drawing::*;
pub use evidence::*;
pub use matrix::*;
pub use overlap::*;
pub use profile::*;
pub use results::*;
pub use score::*;
pub use study::*;
pub use tally::*;
