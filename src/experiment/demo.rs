//! The question checker, carried inside the binary.

use std::path::PathBuf;

use include_dir::{Dir, include_dir};

use crate::Result;
use crate::execute::TemporaryFolder;

/// Links to the subject and its faults. `cargo package` follows links, but leaves out any folder that holds a
/// `Cargo.toml`, so the manifest's link has another name.
static BUNDLED: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/experiment/bundled");

/// The subject, in a folder that lasts as long as this does.
pub struct Demo(TemporaryFolder);

impl Demo {
    pub fn unpack() -> Result<Self> {
        let demo = Self(TemporaryFolder::new()?);
        BUNDLED.extract(demo.0.path())?;
        fs_err::rename(demo.subject().join("manifest.toml"), demo.subject().join("Cargo.toml"))?;
        Ok(demo)
    }

    pub fn subject(&self) -> PathBuf {
        self.0.path().join("question-checker")
    }
}
