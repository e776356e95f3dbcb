//! Orders the stages, and stores the run.

mod changes;
mod claims;
mod controls;
mod demo;
mod drawings;
mod export;
mod guidance;
mod inspect;
mod memory;
mod options;
mod plan;
mod profile;
mod run;
mod shard;
mod specimen;
mod store;
mod suites;
mod tracing;
mod trial;
mod verify;
mod wanted;

pub use changes::Changes;
pub use controls::Controls;
pub use export::export_rust;
pub use guidance::guided_suite;
pub use inspect::inspect;
pub use options::*;
pub use plan::Plan;
pub use run::{demo, list_mutants, run};
pub use shard::*;
pub use specimen::{read_code, rule_out_unbound};
pub use store::*;
pub use suites::seed_of;
pub use tracing::measure;
pub use verify::*;
