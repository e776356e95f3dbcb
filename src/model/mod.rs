//! Diagrams, and the one executable `System` to which they all lower.

pub mod diagram;
pub mod eval;
pub mod language;
pub mod machine;
pub mod read;
pub mod step;

mod activity;
mod chart;
mod expr;
mod load;
mod lower;
mod show;
mod simulation;
mod system;
mod value;
mod world;

pub use activity::*;
pub use chart::*;
pub use expr::*;
pub use load::*;
pub use simulation::*;
pub use system::*;
pub use value::*;
pub use world::*;
