//! The hot water.

/// What the boiler holds, in millilitres.
const CAPACITY: u32 = 500;

/// A heated tank that tops itself up from the mains.
#[derive(Clone, Debug)]
pub struct Boiler {
    hot: bool,
    level: u32,
}

impl Boiler {
    /// A full, cold boiler.
    pub fn new() -> Self {
        Self { hot: false, level: CAPACITY }
    }

    /// Switches the heater on.
    pub fn heat(&mut self) {
        self.hot = true;
    }

    /// Switches the heater off.
    pub fn cool(&mut self) {
        self.hot = false;
    }

    /// Lets out hot water, at most a tankful, and tops up first if there is too little. A cold boiler gives none.
    pub fn draw(&mut self, millilitres: u32) -> bool {
        if !self.hot {
            return false;
        }
        if self.level < millilitres {
            self.level = CAPACITY;
        }
        self.level = self.level.saturating_sub(millilitres);
        true
    }

    /// Whether the heater is on.
    pub fn is_hot(&self) -> bool {
        self.hot
    }

    /// The water in the tank, in millilitres.
    pub fn level(&self) -> u32 {
        self.level
    }
}

impl Default for Boiler {
    fn default() -> Self {
        Self::new()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_low_boiler_tops_up() {
        let mut boiler = Boiler::new();
        boiler.heat();
        assert!(boiler.draw(400));
        assert!(boiler.draw(200));
        assert_eq!(boiler.level(), 300);
    }
}
