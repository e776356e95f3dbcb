//! Temporary folders. One that a killed run leaves is removed by the next run.

use std::path::Path;

use super::cache::CACHE_TAG;
use crate::Result;
use crate::lock::Lock;

pub struct TemporaryFolder(Lock);

const PREFIX: &str = "mutarena-";
const LOCK: &str = "mutarena.lock";

impl TemporaryFolder {
    pub fn new() -> Result<Self> {
        Self::sweep();
        let path = fs_err::canonicalize(tempfile::TempDir::with_prefix(PREFIX)?.keep())?;
        Self::at(&path)
    }

    /// The one of this name, which lasts while any process has it.
    pub fn shared(name: &str) -> Result<Self> {
        Self::at(&std::env::temp_dir().join(format!("{PREFIX}{name}")))
    }

    pub fn path(&self) -> &Path {
        self.0.folder()
    }

    /// Removes those of dead processes.
    pub fn sweep() {
        let entries = std::fs::read_dir(std::env::temp_dir()).into_iter().flatten().flatten();
        let named = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(PREFIX));
        for entry in named.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir())) {
            _ = Lock::abandoned(&entry.path().join(LOCK)).map(|lock| lock.remove_folder());
        }
    }

    fn at(path: &Path) -> Result<Self> {
        let folder = Self(Lock::shared(&path.join(LOCK))?);
        fs_err::write(path.join(CACHE_TAG.0), CACHE_TAG.1)?;
        Ok(folder)
    }
}

impl Drop for TemporaryFolder {
    fn drop(&mut self) {
        if self.0.file().try_lock().is_ok() {
            _ = self.0.remove_folder();
        }
    }
}
