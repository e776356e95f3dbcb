//! A stop-and-wait protocol over a medium that loses frames.
//!
//! A [`Sender`] puts one frame at a time on the [`Medium`], which either delivers it to the [`Receiver`] or loses it.
//! The receiver acknowledges straight to the sender, and a loss makes the sender time out and transmit again. The caller
//! owns the three and plays the passing of time.

mod buffer;
mod medium;
mod receiver;
mod sender;

pub use buffer::Buffer;
pub use medium::Medium;
pub use receiver::Receiver;
pub use sender::{Sender, SenderState};

/// A byte on its way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    /// Alternates from one byte to the next, which tells a new byte from a repeated one.
    pub bit: bool,
    pub payload: u8,
}
