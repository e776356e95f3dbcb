//! The controller of a coin-operated coffee machine. A cup costs one coin.
//!
//! [`CoffeeMachine`] takes the signals of the buttons, the coin slot and the pump; the other types are its parts.

mod boiler;
mod brewer;
mod lamp;
mod machine;
mod till;

pub use boiler::Boiler;
pub use brewer::{Brewer, BrewerState, Cup, Size};
pub use lamp::Lamp;
pub use machine::CoffeeMachine;
pub use till::Till;
