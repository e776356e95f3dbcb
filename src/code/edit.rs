//! A change to a source file.

use std::ops::Range;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Edit {
    /// Relative to the project's root.
    pub file: PathBuf,
    /// Bytes of the file's text, which has no byte order mark. An empty range inserts.
    pub range: Range<usize>,
    pub replacement: String,
}
