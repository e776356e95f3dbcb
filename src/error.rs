//! The ways in which a command fails, one for each exit code.

use std::fmt;
use std::io::ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};

use crate::diagnostic::Diagnostic;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug)]
pub struct Error {
    pub kind: ErrorKind,
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// A threshold was missed, or `verify` disagrees.
    Check = 1,
    /// Bad usage or input.
    Input = 2,
    /// The original program does not build or fails its tests.
    Original = 3,
    /// Our own failure, or the machine's.
    Internal = 4,
}

/// What to do about a full disk.
pub(crate) const MAKE_ROOM: &str = "make room on the disk, and run the same command again";

impl Error {
    pub fn new(kind: ErrorKind, diagnostic: Diagnostic) -> Self {
        Self { kind, diagnostics: vec![diagnostic] }
    }

    pub fn input(message: impl Into<String>) -> Self {
        Diagnostic::error(message).into()
    }

    pub fn internal(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Internal, Diagnostic::error(message))
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::new(ErrorKind::Input, diagnostic)
    }
}

impl From<Vec<Diagnostic>> for Error {
    fn from(diagnostics: Vec<Diagnostic>) -> Self {
        Self { kind: ErrorKind::Input, diagnostics }
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        let is_full = matches!(error.kind(), StorageFull | QuotaExceeded | FileTooLarge);
        let label = is_full.then(|| MAKE_ROOM.to_owned());
        Self::new(ErrorKind::Internal, Diagnostic { label, ..Diagnostic::error(error.to_string()) })
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.diagnostics.iter().try_for_each(|diagnostic| writeln!(f, "{diagnostic}"))
    }
}

impl std::error::Error for Error {}
