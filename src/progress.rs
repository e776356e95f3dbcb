//! How long work tells whoever is watching what it is doing.

use crate::diagnostic::Diagnostic;

pub trait Progress: Sync {
    /// A stage begins, with this many pieces if they can be counted.
    fn stage(&self, _name: &str, _pieces: Option<usize>) {}

    /// The stage waits for other work.
    fn pause(&self, _cause: &str) {}

    /// One piece is done.
    fn advance(&self) {}

    fn warn(&self, _diagnostic: &Diagnostic) {}
}

/// Tells nobody.
pub struct Silent;

impl Progress for Silent {}
