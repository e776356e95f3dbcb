//! The address book.

/// Names and numbers, in the order of their speed-dial keys.
#[derive(Clone, Debug)]
pub struct Contacts {
    entries: Vec<(&'static str, u32)>,
}

impl Contacts {
    /// The contacts that the phone comes with.
    pub fn new() -> Self {
        Self { entries: vec![("Home", 221), ("Office", 222)] }
    }

    /// The number on a speed-dial key. The first key is 1.
    pub fn on_key(&self, key: usize) -> Option<u32> {
        let (_, number) = self.entries.get(key.checked_sub(1)?)?;
        Some(*number)
    }

    /// Whether the number is a contact's.
    pub fn contains(&self, number: u32) -> bool {
        self.name(number).is_some()
    }

    /// The contact's name, or else the number itself.
    pub fn label(&self, number: u32) -> String {
        self.name(number).map_or_else(|| format!("{number:03}"), str::to_owned)
    }

    fn name(&self, number: u32) -> Option<&str> {
        for &(name, known) in &self.entries {
            if known == number {
                return Some(name);
            }
        }
        None
    }
}

impl Default for Contacts {
    fn default() -> Self {
        Self::new()
    }
}
