//! The wire between the two ends.

use crate::{Frame, Receiver, Sender};

/// Carries one frame at a time, and may lose it.
#[derive(Clone, Debug, Default)]
pub struct Medium {
    frame: Option<Frame>,
    losses: u32,
}

impl Medium {
    /// A free medium.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes a frame. Returns `false` if it carries one already.
    pub fn accept(&mut self, frame: Frame) -> bool {
        if self.is_carrying() {
            return false;
        }
        self.frame = Some(frame);
        true
    }

    /// Hands the frame to the receiver. One that finds no room there is as good as lost. Returns `false` if there is none.
    pub fn deliver(&mut self, receiver: &mut Receiver, sender: &mut Sender) -> bool {
        let Some(frame) = self.frame.take() else {
            return false;
        };
        if !receiver.receive(frame, sender) {
            sender.time_out();
        }
        true
    }

    /// Loses the frame, so that the sender times out. Returns `false` if there is none.
    pub fn lose(&mut self, sender: &mut Sender) -> bool {
        if self.frame.take().is_none() {
            return false;
        }
        self.losses += 1;
        sender.time_out();
        true
    }

    /// The frame on its way.
    pub fn frame(&self) -> Option<Frame> {
        self.frame
    }

    /// Whether a frame is on its way.
    pub fn is_carrying(&self) -> bool {
        self.frame.is_some()
    }

    /// How many frames it has lost.
    pub fn losses(&self) -> u32 {
        self.losses
    }
}
