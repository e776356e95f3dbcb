//! One call, from its first ring to its entry in the log.

use crate::{CallLog, Outcome, Ringer};

/// How far a call has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LineState {
    #[default]
    Idle,
    /// We wait for the other party to pick up.
    Dialling,
    /// The other party waits for us.
    Alerting,
    Talking,
    Held,
}

/// Carries one call at a time. A request that does not fit the call's state gives `false`.
#[derive(Clone, Debug, Default)]
pub struct Line {
    state: LineState,
    peer: u32,
    ringer: Ringer,
    log: CallLog,
}

impl Line {
    /// An idle line.
    pub fn new() -> Self {
        Self::default()
    }

    /// Starts an outgoing call.
    pub fn dial(&mut self, number: u32) -> bool {
        if !self.is_idle() {
            return false;
        }
        self.peer = number;
        self.state = LineState::Dialling;
        true
    }

    /// The other party picks up.
    pub fn connect(&mut self) -> bool {
        if self.state != LineState::Dialling {
            return false;
        }
        self.state = LineState::Talking;
        true
    }

    /// Announces an incoming call. On a busy line it is logged as missed.
    pub fn offer(&mut self, number: u32, urgent: bool) -> bool {
        if !self.is_idle() {
            self.log.record(number, Outcome::Missed);
            return false;
        }
        self.ringer.start(urgent);
        self.peer = number;
        self.state = LineState::Alerting;
        true
    }

    /// Picks up the incoming call.
    pub fn answer(&mut self) -> bool {
        if self.state != LineState::Alerting {
            return false;
        }
        self.ringer.stop();
        self.state = LineState::Talking;
        true
    }

    /// Puts the call on hold, or takes it up again.
    pub fn toggle_hold(&mut self) -> bool {
        self.state = match self.state {
            LineState::Talking => LineState::Held,
            LineState::Held => LineState::Talking,
            _ => return false,
        };
        true
    }

    /// Ends the call, however far it has come, and logs it.
    pub fn release(&mut self) -> bool {
        let outcome = match self.state {
            LineState::Idle => return false,
            LineState::Dialling => Outcome::Cancelled,
            LineState::Alerting => Outcome::Missed,
            LineState::Talking | LineState::Held => Outcome::Completed,
        };
        self.ringer.stop();
        self.log.record(self.peer, outcome);
        self.state = LineState::Idle;
        true
    }

    /// Sets whether calls vibrate instead of ringing.
    pub fn set_silent(&mut self, silent: bool) {
        self.ringer.set_silent(silent);
    }

    /// Returns the number of unseen missed calls, which now count as seen.
    pub fn take_missed(&mut self) -> u32 {
        self.log.take_missed()
    }

    /// The other party's number, during a call.
    pub fn peer(&self) -> Option<u32> {
        (!self.is_idle()).then_some(self.peer)
    }

    /// Whether there is no call.
    pub fn is_idle(&self) -> bool {
        self.state == LineState::Idle
    }

    /// How far the call has come.
    pub fn state(&self) -> LineState {
        self.state
    }

    /// The ringer.
    pub fn ringer(&self) -> &Ringer {
        &self.ringer
    }

    /// The latest calls.
    pub fn log(&self) -> &CallLog {
        &self.log
    }
}
