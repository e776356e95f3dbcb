//! Orders the stages, and stores the run.

mod shard;
mod store;

pub use shard::*;
pub use store::*;
