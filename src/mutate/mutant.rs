//! One fault in the subject's source.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Switch;
use crate::code::Edit;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mutant {
    pub id: MutantId,
    /// The plain diff: one edit, except for a seeded fault that changes several files.
    pub edits: Vec<Edit>,
    /// Where the first edit starts, from 1.
    pub line: usize,
    /// The name of the operator that made it, or that a seeded fault declares.
    pub operator: String,
    pub description: String,
    pub level: Level,
    /// Under the subject's second grouping of units, if it has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub second_level: Option<Level>,
    pub origin: Origin,
    /// The unit whose code it changes.
    pub unit: String,
    /// Whether it is a unit fault only because the call that it concerns could not be resolved.
    pub is_unresolved: bool,
    /// `None` if it can only be compiled alone.
    pub switch: Option<Switch>,
}

/// Stable across runs, and across edits elsewhere in the file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct MutantId(pub String);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Unit,
    Integration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    Operator,
    Seeded,
}

impl Mutant {
    /// Relative to the project's root.
    pub fn file(&self) -> &PathBuf {
        &self.edits[0].file
    }
}

impl fmt::Display for MutantId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
