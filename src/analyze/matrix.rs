//! What every test did to every mutant. Every figure is derived from this.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Cells, TestSet};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct KillMatrix {
    /// One for each of the subject's mutants, in their order.
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Row {
    /// Its plain diff does not compile.
    Unviable,
    /// The subject lists it as equivalent, so it was not run.
    Equivalent { reason: String },
    /// Serde leaves the cells out. `Cells::write_to` stores them.
    Judged(#[serde(skip)] Cells),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cell {
    Unreached,
    /// The test reaches a mutant that `--first-kill` found killed. If the row has no kill, one such test made it.
    Skipped,
    Passed,
    /// With the weakest oracle that detects.
    Detected(Oracle),
    /// Ran past its budget, which the `crash` oracle detects.
    Hung,
}

/// From the weakest. Each detects all that those before it do.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, clap::ValueEnum,
)]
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

/// What became of a mutant over all suites, under the headline oracle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Verdict {
    Killed,
    Timeout,
    Survived,
    Unreached,
    Unviable,
    Equivalent,
}

impl Row {
    /// `None` for a mutant that is outside the score.
    pub fn cells(&self) -> Option<&Cells> {
        match self {
            Self::Judged(cells) => Some(cells),
            Self::Unviable | Self::Equivalent { .. } => None,
        }
    }

    pub fn verdict(&self, tests: &TestSet) -> Verdict {
        match self {
            Self::Unviable => Verdict::Unviable,
            Self::Equivalent { .. } => Verdict::Equivalent,
            Self::Judged(cells) => match cells.outcome(tests) {
                outcome if outcome.is_killed => Verdict::Killed,
                outcome if outcome.weakest == Some(Oracle::Crash) => Verdict::Timeout,
                outcome if outcome.is_reached => Verdict::Survived,
                _ => Verdict::Unreached,
            },
        }
    }
}

impl Cell {
    pub fn weakest_oracle(self) -> Option<Oracle> {
        match self {
            Self::Detected(oracle) => Some(oracle),
            Self::Hung => Some(Oracle::Crash),
            Self::Unreached | Self::Skipped | Self::Passed => None,
        }
    }
}

impl Oracle {
    pub const HEADLINE: Self = Self::Output;
    pub const ALL: [Self; 4] = [Self::Crash, Self::Model, Self::Output, Self::Trace];

    pub fn name(self) -> &'static str {
        match self {
            Self::Crash => "crash",
            Self::Model => "model",
            Self::Output => "output",
            Self::Trace => "trace",
        }
    }
}

impl Verdict {
    pub const ALL: [Self; 6] =
        [Self::Killed, Self::Timeout, Self::Survived, Self::Unreached, Self::Unviable, Self::Equivalent];

    /// Whether the mutant counts as found, or `None` if it is outside the score.
    pub fn detected(self) -> Option<bool> {
        match self {
            Self::Killed | Self::Timeout => Some(true),
            Self::Survived | Self::Unreached => Some(false),
            Self::Unviable | Self::Equivalent => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Killed => "killed",
            Self::Timeout => "timeout",
            Self::Survived => "survived",
            Self::Unreached => "unreached",
            Self::Unviable => "unviable",
            Self::Equivalent => "equivalent",
        }
    }
}

impl fmt::Display for Oracle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
