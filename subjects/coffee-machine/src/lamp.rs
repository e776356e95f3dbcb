//! The lamp on the front panel.

/// A lamp that is lit or dark.
#[derive(Clone, Debug, Default)]
pub struct Lamp {
    lit: bool,
}

impl Lamp {
    /// A dark lamp.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lights the lamp or puts it out.
    pub fn switch(&mut self, lit: bool) {
        self.lit = lit;
    }

    /// Lights a dark lamp, and puts out a lit one.
    pub fn toggle(&mut self) {
        self.lit = !self.lit;
    }

    /// Whether the lamp is lit.
    pub fn is_lit(&self) -> bool {
        self.lit
    }
}
