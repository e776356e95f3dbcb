//! Coverage criteria as lists of goals, and the search that turns goals into tests with data.

mod baseline;
mod bounds;
mod collaboration;
mod criterion;
mod data;
mod drawing;
mod fill;
mod generator;
mod guided;
mod import;
mod measure;
mod operation;
mod proof;
mod replay;
mod search;
mod simpler;
mod spell;
mod statechart;
mod suite;
pub(crate) mod syntax;
mod trie;
mod usecase;

pub use baseline::reduce;
pub use bounds::*;
pub use criterion::*;
pub use drawing::{Drawing, Figure};
pub use generator::*;
pub use guided::{Answer, Guide, Judge, Question, Standing, Yield};
pub use measure::*;
pub use spell::Speller;
pub use suite::*;
