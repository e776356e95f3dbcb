//! Mutants: operators, fault levels, seeded patches and the instrumented source.

mod context;
mod faithful;
mod find;
mod instrument;
mod level;
mod mutant;
mod operators;
mod precedence;
pub mod seeded;
mod switch;
#[cfg(test)]
mod tests;
mod values;

pub use find::{Selection, find};
pub use instrument::*;

pub use mutant::*;
pub use operators::{CATALOG, Operator, Operators};
pub use switch::Switch;
