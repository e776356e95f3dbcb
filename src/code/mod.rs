//! One index of a crate's items, cfgs, units and calls.

mod cfg;
mod edit;
#[cfg(test)]
pub(crate) mod fixture;
mod index;
mod load;
mod names;
mod parse;
pub mod range;
mod target;

pub use edit::{Edit, apply};
pub use index::*;
pub use names::{Definition, Namespace};
pub use target::{CrateKind, CrateRoot};
