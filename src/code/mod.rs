//! One index of a crate's items, cfgs, units and calls.

mod edit;
mod target;

pub use edit::Edit;
pub use target::{CrateKind, CrateRoot};
