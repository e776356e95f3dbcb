//! Mutation testing for Rust, with test suites generated from UML models.
//!
//! `docs/architecture.md` maps the modules and their invariants.

#![forbid(unsafe_code)]

pub mod analyze;
pub mod check;
pub mod cli;
pub mod code;
pub mod diagnostic;
pub mod error;
pub mod execute;
pub mod experiment;
pub mod export;
pub mod generate;
pub mod model;
pub mod mutate;
pub mod progress;
pub mod report;
pub mod source;
pub mod subject;

mod diff;
mod id;
#[path = "runtime/protocol.rs"]
#[doc(hidden)]
pub mod protocol;

pub use error::{Error, Result};
