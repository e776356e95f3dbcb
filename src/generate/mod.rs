//! Coverage criteria as lists of goals, and the search that turns goals into tests with data.

mod baseline;
mod bounds;
mod collaboration;
mod criterion;
mod data;
mod fill;
mod generator;
mod operation;
mod search;
mod spell;
mod statechart;
mod suite;
mod syntax;
mod trie;
mod usecase;

pub use baseline::Judge;
pub use bounds::*;
pub use criterion::*;
pub use generator::*;
pub use spell::Speller;
pub use suite::*;
