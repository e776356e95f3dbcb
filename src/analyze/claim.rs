//! What an experiment sets out to test, as stated before it runs.

use serde::{Deserialize, Serialize};

use super::Levels;
use crate::mutate::Origin;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Design {
    pub title: Option<String>,
    pub claims: Vec<Claim>,
    /// The threats to validity that no figure of the run can show.
    pub threats: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Claim {
    /// In the researcher's words.
    pub says: String,
    pub source: Option<String>,
    /// A suite, or a strategy with its suites together.
    pub suite: String,
    pub prediction: Prediction,
    /// Set if it is only about seeded faults, or only about operator mutants.
    pub origin: Option<Origin>,
    /// By name. Empty means all.
    pub subjects: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Prediction {
    More { measure: Measure, than: String },
    Score { per_mille: u32 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Measure {
    UnitFaults,
    IntegrationFaults,
    Faults,
    Tests,
    Steps,
}

impl Measure {
    /// `None` if it is a size, and no score.
    pub fn levels(self) -> Option<Levels> {
        match self {
            Self::UnitFaults => Some(Levels::Unit),
            Self::IntegrationFaults => Some(Levels::Integration),
            Self::Faults => Some(Levels::All),
            Self::Tests | Self::Steps => None,
        }
    }
}
