//! Orders the stages, and stores the run.

mod demo;
mod options;
mod run;
mod shard;
mod specimen;
mod store;
mod suites;
mod trial;
mod verify;

pub use options::*;
pub use run::{demo, list_mutants, run};
pub use shard::*;
pub use store::*;
pub use verify::*;
