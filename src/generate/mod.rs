//! Coverage criteria as lists of goals, and the search that turns goals into tests with data.

mod suite;

pub use suite::*;
