//! Mutation testing for Rust, with test suites generated from UML models.
//!
//! Load a [`Subject`], make suites with a [`Generator`], [`run`] them against mutants, and read the scores from a
//! [`Tally`]:
//!
//! ```no_run
//! use mutarena::*;
//!
//! # fn main() -> Result<()> {
//! let folder = std::path::PathBuf::from("subjects/question-checker");
//! let subject = Subject::load(&folder)?;
//! let model = subject.model.as_ref().expect("the subject has diagrams");
//!
//! let generator = Generator::new(&model.system, &subject.restrictions, &Bounds::default());
//! let suite = generator.generate(Criterion::Transition, &GenerateOptions::default())?;
//! println!("{} tests cover {} goals", suite.tests.len(), suite.goals.covered);
//!
//! let options = RunOptions { suites: vec![suite.name, "baseline:random".into()], ..RunOptions::default() };
//! let run = run(&[folder], &options, &Silent)?;
//!
//! let tally = Tally::new(&run.subjects[0].results);
//! for suite in &tally.suites {
//!     if let Some(score) = suite.score(Oracle::HEADLINE, tally.viable(Levels::Integration)) {
//!         println!("{} detects {score} of the integration faults", suite.name);
//!     }
//! }
//! write_report("mutarena.out".as_ref(), &run)?;
//! # Ok(())
//! # }
//! ```
//!
//! `examples/criterion.rs` adds a criterion of its own. The items on this page are the API. The modules behind them
//! serve mutarena's own tests and benchmarks, and may change in any release.

#![forbid(unsafe_code)]

#[doc(hidden)]
pub mod analyze;
#[doc(hidden)]
pub mod check;
#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod code;
#[doc(hidden)]
pub mod diagnostic;
#[doc(hidden)]
pub mod error;
#[doc(hidden)]
pub mod execute;
#[doc(hidden)]
pub mod experiment;
#[doc(hidden)]
pub mod export;
#[doc(hidden)]
pub mod generate;
#[doc(hidden)]
pub mod init;
pub mod model;
#[doc(hidden)]
pub mod mutate;
#[doc(hidden)]
pub mod progress;
#[doc(hidden)]
pub mod report;
#[doc(hidden)]
pub mod source;
#[doc(hidden)]
pub mod subject;

mod diff;
mod id;
mod lock;
#[path = "runtime/protocol.rs"]
#[doc(hidden)]
pub mod protocol;

#[doc(inline)]
pub use {
    analyze::{Levels, MeanScore, Oracle, Score, Series, SubjectResults, Tally, Verdict},
    diagnostic::Diagnostic,
    error::{Error, ErrorKind, Result},
    experiment::{Changes, MutantOptions, Options as RunOptions, Run, Shard, SubjectRun, run},
    export::{Format, write as write_suites},
    generate::{
        Bounds, Criterion, GenerateError, Generator, Options as GenerateOptions, Restrictions, Step, Suite,
        Test,
    },
    model::{Call, Loaded, System, Value, load as load_model},
    mutate::Mutant,
    progress::{Progress, Silent},
    report::write as write_report,
    subject::Subject,
};
