//! The number being typed.

const DIGITS: usize = 3;

/// Collects digits until they make a number.
#[derive(Clone, Debug, Default)]
pub struct Dialler {
    digits: Vec<u32>,
}

impl Dialler {
    /// A dialler with nothing typed.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a digit. Returns `false` if it is none, or if the number is complete.
    pub fn push(&mut self, digit: u32) -> bool {
        if digit > 9 || self.is_complete() {
            return false;
        }
        self.digits.push(digit);
        true
    }

    /// Drops the last digit. Returns `false` if there is none.
    pub fn erase(&mut self) -> bool {
        self.digits.pop().is_some()
    }

    /// Drops every digit.
    pub fn clear(&mut self) {
        self.digits.clear();
    }

    /// The number, once it is complete.
    pub fn number(&self) -> Option<u32> {
        if !self.is_complete() {
            return None;
        }
        let mut number = 0;
        for digit in &self.digits {
            number = number * 10 + digit;
        }
        Some(number)
    }

    /// The digits so far, for the screen.
    pub fn text(&self) -> String {
        self.digits.iter().map(u32::to_string).collect()
    }

    /// Whether nothing is typed.
    pub fn is_empty(&self) -> bool {
        self.digits.is_empty()
    }

    /// Whether the number has all its digits.
    pub fn is_complete(&self) -> bool {
        self.digits.len() == DIGITS
    }

    /// The digits so far.
    pub fn digits(&self) -> &[u32] {
        &self.digits
    }
}
