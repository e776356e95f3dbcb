//! The handset: its keys, its screen, and the network's signals.

use crate::{Contacts, Dialler, EMERGENCY, Line, LineState, Radio, Sim};

/// The whole phone. A key or signal that has no effect gives `false`.
#[derive(Clone, Debug, Default)]
pub struct Phone {
    powered: bool,
    sim: Sim,
    radio: Radio,
    dialler: Dialler,
    contacts: Contacts,
    line: Line,
}

impl Phone {
    /// A phone that is switched off.
    pub fn new() -> Self {
        Self::default()
    }

    /// Switches on and starts to look for the network.
    pub fn power_on(&mut self) -> bool {
        if self.powered {
            return false;
        }
        self.powered = true;
        self.radio.switch_on();
        true
    }

    /// Ends any call and switches off. The card will want its PIN again.
    pub fn power_off(&mut self) -> bool {
        if !self.powered {
            return false;
        }
        self.line.release();
        self.dialler.clear();
        self.radio.switch_off();
        self.sim.lock();
        self.powered = false;
        true
    }

    /// Tries a PIN, and tells whether it unlocked the phone.
    pub fn enter_pin(&mut self, pin: u32) -> bool {
        self.powered && self.sim.verify(pin)
    }

    /// Types a digit. The keypad is dead during a call.
    pub fn press(&mut self, digit: u32) -> bool {
        self.powered && self.line.is_idle() && self.dialler.push(digit)
    }

    /// The green key: answers a call that is coming in, or else calls the number typed.
    pub fn send(&mut self) -> bool {
        if self.line.answer() {
            return true;
        }
        let Some(number) = self.dialler.number() else {
            return false;
        };
        let placed = self.call(number);
        if placed {
            self.dialler.clear();
        }
        placed
    }

    /// Calls the contact on a speed-dial key.
    pub fn speed_dial(&mut self, key: usize) -> bool {
        self.contacts.on_key(key).is_some_and(|number| self.call(number))
    }

    /// The red key: ends the call, or else erases the last digit.
    pub fn end(&mut self) -> bool {
        self.line.release() || self.dialler.erase()
    }

    /// Puts the call on hold, or takes it up again.
    pub fn hold(&mut self) -> bool {
        self.line.toggle_hold()
    }

    /// Moves the silent switch, which works even when the phone is off.
    pub fn set_silent(&mut self, silent: bool) {
        self.line.set_silent(silent);
    }

    /// Shows the number of missed calls, which then count as seen. A locked phone shows nothing.
    pub fn read_missed(&mut self) -> Option<u32> {
        if self.is_unlocked() { Some(self.line.take_missed()) } else { None }
    }

    /// The strength of the network's signal. Losing the network ends the call.
    pub fn signal(&mut self, bars: u8) {
        self.radio.report(bars);
        if !self.radio.is_registered() {
            self.line.release();
        }
    }

    /// The network offers a call. A contact's call rings even on a silent phone.
    pub fn incoming(&mut self, number: u32) -> bool {
        if !self.is_unlocked() || !self.radio.is_registered() {
            return false;
        }
        let known = self.contacts.contains(number);
        self.line.offer(number, known)
    }

    /// The network reports that the other party has picked up.
    pub fn picked_up(&mut self) -> bool {
        self.line.connect()
    }

    /// The line of text on the screen.
    pub fn screen(&self) -> String {
        let peer = self.line.peer().map(|number| self.contacts.label(number)).unwrap_or_default();
        match self.line.state() {
            LineState::Dialling => format!("Calling {peer}"),
            LineState::Alerting => format!("{peer} is calling"),
            LineState::Talking => peer,
            LineState::Held => format!("{peer} on hold"),
            LineState::Idle if !self.powered => String::new(),
            LineState::Idle if !self.dialler.is_empty() => self.dialler.text(),
            LineState::Idle if self.is_locked() => self.sim.prompt(),
            LineState::Idle if self.radio.is_registered() => "Ready".to_owned(),
            LineState::Idle => "No network".to_owned(),
        }
    }

    /// Whether the phone is switched on.
    pub fn is_on(&self) -> bool {
        self.powered
    }

    /// Whether it is on, and only good for emergency calls.
    pub fn is_locked(&self) -> bool {
        self.powered && !self.sim.is_open()
    }

    /// Whether it is on and has had its PIN.
    pub fn is_unlocked(&self) -> bool {
        self.powered && self.sim.is_open()
    }

    /// The card.
    pub fn sim(&self) -> &Sim {
        &self.sim
    }

    /// The link to the network.
    pub fn radio(&self) -> &Radio {
        &self.radio
    }

    /// The number being typed.
    pub fn dialler(&self) -> &Dialler {
        &self.dialler
    }

    /// The address book.
    pub fn contacts(&self) -> &Contacts {
        &self.contacts
    }

    /// The call.
    pub fn line(&self) -> &Line {
        &self.line
    }

    fn call(&mut self, number: u32) -> bool {
        let allowed = self.sim.is_open() || number == EMERGENCY;
        allowed && self.radio.is_registered() && self.line.dial(number)
    }
}
