//! Registers students for a term's courses.
//!
//! [`Registrar`] serves one student at a time; the other types are its parts.

mod catalogue;
mod registrar;
mod roster;
mod schedule;
mod session;

pub use catalogue::{Catalogue, CourseId};
pub use registrar::{Registrar, Verdict};
pub use roster::{Roster, StudentId};
pub use schedule::{Schedule, ScheduleState};
pub use session::Session;
