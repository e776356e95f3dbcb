//! The receiving end.

use crate::{Buffer, Frame, Sender};

/// Keeps each byte once, however often it arrives.
#[derive(Clone, Debug, Default)]
pub struct Receiver {
    expected: bool,
    duplicates: u32,
    inbox: Buffer,
}

impl Receiver {
    /// A receiver that has had nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes a frame and acknowledges it. Returns `false` if its byte is new and there is no room for it.
    pub fn receive(&mut self, frame: Frame, sender: &mut Sender) -> bool {
        if frame.bit == self.expected {
            if !self.inbox.push(frame.payload) {
                return false;
            }
            self.expected = !self.expected;
        } else {
            self.duplicates += 1;
        }
        sender.acknowledge(frame.bit);
        true
    }

    /// Hands the oldest byte to the user.
    pub fn read(&mut self) -> Option<u8> {
        self.inbox.pop()
    }

    /// The bit that the next new byte goes with.
    pub fn expected(&self) -> bool {
        self.expected
    }

    /// How many frames repeated a byte that it already had.
    pub fn duplicates(&self) -> u32 {
        self.duplicates
    }

    /// The bytes that are not read yet.
    pub fn inbox(&self) -> &Buffer {
        &self.inbox
    }
}
