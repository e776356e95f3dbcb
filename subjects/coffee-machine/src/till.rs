//! The coins in the machine.

/// Counts the coins that a customer may still spend, and those that the owner has earned.
#[derive(Clone, Debug, Default)]
pub struct Till {
    credit: u32,
    takings: u32,
}

impl Till {
    /// An empty till.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a coin to the credit.
    pub fn insert(&mut self) {
        self.credit += 1;
    }

    /// Moves one coin from the credit to the takings. Returns `false` if there is none.
    pub fn charge(&mut self) -> bool {
        if self.credit == 0 {
            return false;
        }
        self.credit -= 1;
        self.takings += 1;
        true
    }

    /// Moves all the credit to the takings.
    pub fn forfeit(&mut self) {
        self.takings += self.credit;
        self.credit = 0;
    }

    /// The coins that a customer may still spend.
    pub fn credit(&self) -> u32 {
        self.credit
    }

    /// Whether there is a coin to spend.
    pub fn has_credit(&self) -> bool {
        self.credit > 0
    }

    /// The coins that the owner has earned.
    pub fn takings(&self) -> u32 {
        self.takings
    }
}
