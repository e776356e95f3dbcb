//! The subscriber's card and its PIN.

const FACTORY_PIN: u32 = 1234;
/// This many wrong PINs in a row block the card for good.
const ATTEMPTS: u8 = 3;

/// Whether the card may be used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SimState {
    #[default]
    Closed,
    Open,
    Blocked,
}

/// A card that opens to its PIN.
#[derive(Clone, Debug, Default)]
pub struct Sim {
    state: SimState,
    failures: u8,
}

impl Sim {
    /// A closed card with the factory's PIN.
    pub fn new() -> Self {
        Self::default()
    }

    /// Tries a PIN on a closed card, and tells whether it opened.
    pub fn verify(&mut self, pin: u32) -> bool {
        if self.state != SimState::Closed {
            return false;
        }
        if pin == FACTORY_PIN {
            self.failures = 0;
            self.state = SimState::Open;
        } else {
            self.failures += 1;
            if self.failures >= ATTEMPTS {
                self.state = SimState::Blocked;
            }
        }
        self.is_open()
    }

    /// Closes an open card.
    pub fn lock(&mut self) {
        if self.is_open() {
            self.state = SimState::Closed;
        }
    }

    /// What to tell the user of a card that is not open.
    pub fn prompt(&self) -> String {
        match ATTEMPTS.saturating_sub(self.failures) {
            0 => "SIM blocked".to_owned(),
            left => format!("Enter PIN ({left} left)"),
        }
    }

    /// Whether the card has had its PIN.
    pub fn is_open(&self) -> bool {
        self.state == SimState::Open
    }

    /// Whether the card may be used.
    pub fn state(&self) -> SimState {
        self.state
    }

    /// The wrong PINs since the last right one.
    pub fn failures(&self) -> u8 {
        self.failures
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn three_wrong_pins_block_the_card() {
        let mut sim = Sim::new();
        for pin in [1, 2, 3] {
            assert!(!sim.verify(pin));
        }
        assert!(!sim.verify(FACTORY_PIN));
        assert_eq!(sim.prompt(), "SIM blocked");
    }
}
