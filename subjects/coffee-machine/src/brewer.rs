//! Making a cup.

use crate::Boiler;

/// The brewer rinses itself after this many cups.
const CUPS_PER_RINSE: u32 = 3;
const RINSE_MILLILITRES: u32 = 100;
/// One scoop of ground coffee goes with each measure of water.
const MEASURE_MILLILITRES: u32 = 100;
const SCOOP_GRAMS: u32 = 7;

/// How much coffee is ordered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Size {
    #[default]
    Small,
    Large,
}

impl Size {
    fn measures(self) -> u32 {
        match self {
            Size::Small => 1,
            Size::Large => 2,
        }
    }
}

/// What went into a cup.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cup {
    pub millilitres: u32,
    pub grams: u32,
}

/// What the brewer is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BrewerState {
    #[default]
    Standby,
    Ready,
    Brewing,
}

/// Doses coffee and water, and keeps itself clean.
#[derive(Clone, Debug, Default)]
pub struct Brewer {
    state: BrewerState,
    cup: Cup,
    cups_since_rinse: u32,
    boiler: Boiler,
}

impl Brewer {
    /// A clean brewer on standby.
    pub fn new() -> Self {
        Self::default()
    }

    /// Leaves standby and heats the water.
    pub fn warm_up(&mut self) {
        if self.state == BrewerState::Standby {
            self.boiler.heat();
            self.state = BrewerState::Ready;
        }
    }

    /// Goes on standby, and pours away a cup that is being made.
    pub fn shut_down(&mut self) {
        self.boiler.cool();
        self.cup = Cup::default();
        self.state = BrewerState::Standby;
    }

    /// Starts a cup. Returns `false` unless the brewer is ready.
    pub fn start(&mut self, size: Size) -> bool {
        if self.state != BrewerState::Ready {
            return false;
        }
        for _ in 0..size.measures() {
            self.cup.grams += SCOOP_GRAMS;
            self.cup.millilitres += MEASURE_MILLILITRES;
        }
        self.boiler.draw(self.cup.millilitres);
        self.state = BrewerState::Brewing;
        true
    }

    /// Hands out the cup that is being made, and rinses if that is due.
    pub fn finish(&mut self) -> Option<Cup> {
        if !self.is_brewing() {
            return None;
        }
        self.cups_since_rinse += 1;
        if self.cups_since_rinse == CUPS_PER_RINSE {
            self.boiler.draw(RINSE_MILLILITRES);
            self.cups_since_rinse = 0;
        }
        self.state = BrewerState::Ready;
        Some(std::mem::take(&mut self.cup))
    }

    /// Whether a cup is being made.
    pub fn is_brewing(&self) -> bool {
        self.state == BrewerState::Brewing
    }

    /// What the brewer is doing.
    pub fn state(&self) -> BrewerState {
        self.state
    }

    /// The cups handed out since the last rinse.
    pub fn cups_since_rinse(&self) -> u32 {
        self.cups_since_rinse
    }

    /// The hot water.
    pub fn boiler(&self) -> &Boiler {
        &self.boiler
    }
}
