//! Drawing attention to a call.

/// What the ringer is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RingerState {
    #[default]
    Quiet,
    Ringing,
    Vibrating,
}

/// Rings, or vibrates when set to silent.
#[derive(Clone, Debug, Default)]
pub struct Ringer {
    state: RingerState,
    silent: bool,
}

impl Ringer {
    /// A quiet ringer that is set to ring.
    pub fn new() -> Self {
        Self::default()
    }

    /// Announces a call, unless it is doing so already. An urgent one rings whatever the setting.
    pub fn start(&mut self, urgent: bool) {
        if self.state == RingerState::Quiet {
            self.state = if self.silent && !urgent { RingerState::Vibrating } else { RingerState::Ringing };
        }
    }

    /// Stops ringing or vibrating.
    pub fn stop(&mut self) {
        self.state = RingerState::Quiet;
    }

    /// Changes the setting. Going silent also hushes the call that is ringing.
    pub fn set_silent(&mut self, silent: bool) {
        self.silent = silent;
        if silent && self.state == RingerState::Ringing {
            self.state = RingerState::Vibrating;
        }
    }

    /// Whether it is set to silent.
    pub fn silent(&self) -> bool {
        self.silent
    }

    /// What the ringer is doing.
    pub fn state(&self) -> RingerState {
        self.state
    }
}
