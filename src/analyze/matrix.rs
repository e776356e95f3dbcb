//! What every test did to every mutant. Every figure is derived from this.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct KillMatrix {
    /// One for each of the subject's mutants, in their order.
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Row {
    /// Its plain diff does not compile.
    Unviable,
    /// The subject lists it as equivalent, so it was not run.
    Equivalent {
        reason: String,
    },
    Judged(Cells),
}

/// One cell for each of the subject's tests, in their order.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cells(Vec<Cell>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cell {
    Unreached,
    /// The test reaches the mutant, but `--first-kill` had its verdict already.
    Skipped,
    Passed,
    /// With the weakest oracle that detects.
    Detected(Oracle),
    /// Ran past its budget, which the `crash` oracle detects.
    Hung,
}

/// From the weakest. Each detects all that those before it do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Oracle {
    /// A panic, an abort or a hang.
    Crash,
    /// A result or public observer differs from the model's prediction, or a crate's own test fails.
    Model,
    /// A result or public observer differs from the original program's.
    Output,
    /// Private state or the messages between units differ.
    Trace,
}

impl Oracle {
    pub const HEADLINE: Self = Self::Output;
}

impl Cells {
    pub fn iter(&self) -> impl Iterator<Item = Cell> + '_ {
        self.0.iter().copied()
    }
}

impl FromIterator<Cell> for Cells {
    fn from_iter<I: IntoIterator<Item = Cell>>(cells: I) -> Self {
        Self(cells.into_iter().collect())
    }
}
