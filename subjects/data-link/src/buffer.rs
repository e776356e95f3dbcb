//! Bytes that wait their turn.

const CAPACITY: usize = 2;

/// A ring of a few bytes, first in, first out.
#[derive(Clone, Debug, Default)]
pub struct Buffer {
    slots: [u8; CAPACITY],
    head: usize,
    len: usize,
}

impl Buffer {
    /// An empty buffer.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a byte at the back. Returns `false` if there is no room.
    pub fn push(&mut self, byte: u8) -> bool {
        if self.is_full() {
            return false;
        }
        self.slots[(self.head + self.len) % CAPACITY] = byte;
        self.len += 1;
        true
    }

    /// Takes the oldest byte.
    pub fn pop(&mut self) -> Option<u8> {
        let byte = self.front()?;
        self.head = (self.head + 1) % CAPACITY;
        self.len -= 1;
        Some(byte)
    }

    /// The oldest byte.
    pub fn front(&self) -> Option<u8> {
        if self.is_empty() { None } else { Some(self.slots[self.head]) }
    }

    /// The bytes, oldest first.
    pub fn bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        for offset in 0..self.len {
            bytes.push(self.slots[(self.head + offset) % CAPACITY]);
        }
        bytes
    }

    /// Whether it holds no byte.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Whether it has no room.
    pub fn is_full(&self) -> bool {
        self.len == CAPACITY
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_leave_in_the_order_in_which_they_came() {
        let mut buffer = Buffer::new();
        assert_eq!([7, 8, 9].map(|byte| buffer.push(byte)), [true, true, false]);
        assert_eq!([buffer.pop(), buffer.pop(), buffer.pop()], [Some(7), Some(8), None]);
    }
}
