//! Mutants: operators, fault levels, seeded patches and the instrumented source.

mod mutant;

pub use mutant::*;
