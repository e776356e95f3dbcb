//! The link to the network.

/// Registering takes a stronger signal than staying registered, so that a weak one does not flap.
const BARS_TO_REGISTER: u8 = 2;

/// Whether the network can be reached.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RadioState {
    #[default]
    Down,
    Searching,
    Registered,
}

/// Follows the strength of the signal.
#[derive(Clone, Debug, Default)]
pub struct Radio {
    state: RadioState,
}

impl Radio {
    /// A radio that is switched off.
    pub fn new() -> Self {
        Self::default()
    }

    /// Starts to search, if the radio was off.
    pub fn switch_on(&mut self) {
        if self.state == RadioState::Down {
            self.state = RadioState::Searching;
        }
    }

    /// Leaves the network.
    pub fn switch_off(&mut self) {
        self.state = RadioState::Down;
    }

    /// Takes a reading of the signal.
    pub fn report(&mut self, bars: u8) {
        match self.state {
            RadioState::Searching if bars >= BARS_TO_REGISTER => self.state = RadioState::Registered,
            RadioState::Registered if bars == 0 => self.state = RadioState::Searching,
            _ => {}
        }
    }

    /// Whether calls can be made.
    pub fn is_registered(&self) -> bool {
        self.state == RadioState::Registered
    }

    /// Whether the network can be reached.
    pub fn state(&self) -> RadioState {
        self.state
    }
}
