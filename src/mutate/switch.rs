//! How a mutant is carried behind a run-time switch.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// Mutants with the same range and form share one switch.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Switch {
    /// The original code, in the file of the mutant's edit.
    pub(super) range: Range<usize>,
    pub(super) form: Form,
    pub(super) arm: String,
}

/// Of two switches with one range, the earlier form goes outside.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Form {
    /// The arm's statements run at an empty range.
    Insertion,
    /// The match arm whose pattern ends at an empty range is passed over.
    Guard,
    /// The arm stands for all that is inside a block's braces.
    Block,
    /// The arm's statements stand for others.
    Statement,
    /// A boolean is negated.
    Negation,
    /// The arm stands for an expression.
    Expression,
    /// The `&&` or `||` at this offset becomes the other.
    Logical(usize),
    /// The arm stands for the operator between these offsets. The operands are not copied.
    Operands(usize, usize),
}

impl Switch {
    pub(super) fn new(range: Range<usize>, form: Form, arm: impl Into<String>) -> Self {
        Self { range, form, arm: arm.into() }
    }
}
