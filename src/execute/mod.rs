//! The working copy, building, confinement and scheduling. Subject code never runs in this process.

mod campaign;
mod cargo;
mod confine;
mod conformance;
mod copy;
mod departure;
mod doctests;
mod generated;
mod guardian;
mod history;
mod judge;
mod notes;
mod own;
mod pool;
mod project;
mod referee;
mod runtime;
mod script;
mod server;
mod survey;
mod switched;
mod workshop;

pub use campaign::{Battery, Campaign, Judgement, row};
pub use cargo::CargoFlags;
pub use copy::RESULTS_MARK;
pub use generated::Generated;
pub use notes::Trace;
pub use own::OwnTests;
pub use project::{Opening, Project};
pub use referee::Referee;
pub use script::{distinct, position};
