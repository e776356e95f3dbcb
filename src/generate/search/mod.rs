//! The one search. It surveys which goals can be reached, whatever the seed, and then tours them for a seed.

mod answers;
mod campaign;
mod frontier;
mod graph;
mod postman;
mod space;
mod tour;

pub use campaign::{Campaign, Goal, GoalId, Route};
pub use graph::{Observer, Onward};
pub use space::{Edge, Place, Space};
