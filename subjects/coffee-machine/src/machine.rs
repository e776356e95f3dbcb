//! The front panel, and what each of its signals sets off.

use crate::{Brewer, Cup, Lamp, Size, Till};

/// The whole machine. A signal that comes at the wrong time changes nothing, and gives `false` or `None`.
#[derive(Clone, Debug, Default)]
pub struct CoffeeMachine {
    powered: bool,
    till: Till,
    brewer: Brewer,
    lamp: Lamp,
}

impl CoffeeMachine {
    /// A machine that is switched off.
    pub fn new() -> Self {
        Self::default()
    }

    /// Switches on. Credit that was left from before is forfeit.
    pub fn power_on(&mut self) -> bool {
        if self.powered {
            return false;
        }
        self.powered = true;
        self.till.forfeit();
        self.brewer.warm_up();
        true
    }

    /// Switches off. A cup that is being made is lost.
    pub fn power_off(&mut self) -> bool {
        if !self.powered {
            return false;
        }
        self.lamp.switch(false);
        self.brewer.shut_down();
        self.powered = false;
        true
    }

    /// Takes a coin, also while a cup is being made.
    pub fn insert_coin(&mut self) -> bool {
        if self.powered {
            self.till.insert();
        }
        self.powered
    }

    /// Charges for a cup and starts to make it.
    pub fn coffee(&mut self, size: Size) -> bool {
        if !self.is_idle() || !self.till.charge() {
            return false;
        }
        self.brewer.start(size);
        self.lamp.switch(true);
        true
    }

    /// The timer's signal, on which the lamp blinks while a cup is being made.
    pub fn tick(&mut self) {
        if self.is_busy() {
            self.lamp.toggle();
        }
    }

    /// The pump's signal that it has finished. Hands out the cup.
    pub fn done(&mut self) -> Option<Cup> {
        let cup = self.brewer.finish()?;
        self.lamp.switch(false);
        Some(cup)
    }

    /// The line on the front panel.
    pub fn display(&self) -> String {
        if !self.powered {
            return String::new();
        }
        match self.till.credit() {
            _ if self.is_busy() => "Please wait".to_owned(),
            0 => "Insert a coin".to_owned(),
            credit => format!("Credit: {credit}"),
        }
    }

    /// Whether the machine is switched on.
    pub fn is_on(&self) -> bool {
        self.powered
    }

    /// Whether it is on and can take an order.
    pub fn is_idle(&self) -> bool {
        self.powered && !self.is_busy()
    }

    /// Whether a cup is being made.
    pub fn is_busy(&self) -> bool {
        self.brewer.is_brewing()
    }

    /// The coins.
    pub fn till(&self) -> &Till {
        &self.till
    }

    /// The brewing unit.
    pub fn brewer(&self) -> &Brewer {
        &self.brewer
    }

    /// The lamp on the front panel.
    pub fn lamp(&self) -> &Lamp {
        &self.lamp
    }
}
