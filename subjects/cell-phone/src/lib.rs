//! The call handling of a simple cell phone, on a network whose numbers have three digits.
//!
//! [`Phone`] takes the keys and the network's signals; the other types are its parts.

mod call_log;
mod contacts;
mod dialler;
mod line;
mod phone;
mod radio;
mod ringer;
mod sim;

pub use call_log::{CallLog, Outcome};
pub use contacts::Contacts;
pub use dialler::Dialler;
pub use line::{Line, LineState};
pub use phone::Phone;
pub use radio::{Radio, RadioState};
pub use ringer::{Ringer, RingerState};
pub use sim::{Sim, SimState};

/// The one number that a locked phone may call.
pub const EMERGENCY: u32 = 112;
