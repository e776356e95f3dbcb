//! The sending end.

use crate::{Buffer, Frame, Medium};

/// The sender stalls when a byte has timed out this often.
const MOST_TIME_OUTS: u8 = 3;

/// How far the oldest byte has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SenderState {
    /// It is not transmitted yet, or there is none.
    #[default]
    Ready,
    /// Its acknowledgement is due.
    Waiting,
    /// It must be transmitted again.
    TimedOut,
    /// The link seems to be down, and the user must say when to go on.
    Stalled,
}

/// Transmits each byte until it is acknowledged. A call that does not fit its state gives `false`.
#[derive(Clone, Debug, Default)]
pub struct Sender {
    state: SenderState,
    bit: bool,
    time_outs: u8,
    outbox: Buffer,
}

impl Sender {
    /// A sender with nothing to send.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes a byte to send. Returns `false` if too many are waiting.
    pub fn submit(&mut self, payload: u8) -> bool {
        self.outbox.push(payload)
    }

    /// Puts the oldest byte on the medium, if that is free.
    pub fn transmit(&mut self, medium: &mut Medium) -> bool {
        if !matches!(self.state, SenderState::Ready | SenderState::TimedOut) {
            return false;
        }
        let Some(payload) = self.outbox.front() else {
            return false;
        };
        if !medium.accept(Frame { bit: self.bit, payload }) {
            return false;
        }
        self.state = SenderState::Waiting;
        true
    }

    /// The receiver has the frame with this bit. An acknowledgement that comes after the time-out is ignored.
    pub fn acknowledge(&mut self, bit: bool) -> bool {
        if self.state != SenderState::Waiting || bit != self.bit {
            return false;
        }
        self.outbox.pop();
        self.bit = !self.bit;
        self.time_outs = 0;
        self.state = SenderState::Ready;
        true
    }

    /// No acknowledgement has come in time: the frame is lost, or only slow.
    pub fn time_out(&mut self) -> bool {
        if self.state != SenderState::Waiting {
            return false;
        }
        self.time_outs += 1;
        self.state =
            if self.time_outs < MOST_TIME_OUTS { SenderState::TimedOut } else { SenderState::Stalled };
        true
    }

    /// Lets a stalled sender try the same byte again.
    pub fn resume(&mut self) -> bool {
        if self.state != SenderState::Stalled {
            return false;
        }
        self.time_outs = 0;
        self.state = SenderState::TimedOut;
        true
    }

    /// How far the oldest byte has come.
    pub fn state(&self) -> SenderState {
        self.state
    }

    /// The bit that the oldest byte goes with.
    pub fn bit(&self) -> bool {
        self.bit
    }

    /// How often that byte has timed out.
    pub fn time_outs(&self) -> u8 {
        self.time_outs
    }

    /// The bytes that are not acknowledged yet.
    pub fn outbox(&self) -> &Buffer {
        &self.outbox
    }
}
