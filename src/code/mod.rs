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
pub mod typing;
mod units;
pub mod workspace;

pub use edit::{Edit, apply};
pub use index::*;
pub use load::normalize;
pub use names::{Definition, Namespace};
pub use target::{CrateKind, CrateRoot};
pub use units::{Units, ends_with_path};
