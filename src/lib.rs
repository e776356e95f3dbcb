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
pub mod experiment;
pub mod export;
pub mod generate;
pub mod model;
pub mod mutate;
pub mod report;
pub mod source;

mod id;

pub use error::{Error, Result};
