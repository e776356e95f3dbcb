//! The folder in which one project is copied, built and tested. It lies outside the project.

use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::{Error, Result};

pub struct Workshop {
    path: PathBuf,
    _tenure: Tenure,
}

#[expect(dead_code, reason = "each is held only to be dropped")]
enum Tenure {
    Kept { lock: File },
    Temporary(TempDir),
}

impl Workshop {
    /// The project's own folder in the user's cache, which keeps built dependencies from run to run.
    /// While another run has it, or if there is no cache, a temporary one.
    pub fn for_project(project: &Path) -> Result<Self> {
        let key = xxhash_rust::xxh3::xxh3_64(project.as_os_str().as_bytes());
        let kept = dirs::cache_dir().and_then(|cache| {
            let path = cache.join(format!("mutarena/{key:016x}"));
            fs_err::create_dir_all(&path).ok()?;
            let lock = File::create(path.join("lock")).ok()?;
            lock.try_lock().ok()?;
            Some(Self { path: path.canonicalize().ok()?, _tenure: Tenure::Kept { lock } })
        });
        kept.map_or_else(Self::temporary, Ok)
    }

    pub fn temporary() -> Result<Self> {
        let folder = TempDir::with_prefix("mutarena-")
            .map_err(|error| Error::internal(format!("cannot make a temporary folder: {error}")))?;
        Ok(Self { path: fs_err::canonicalize(folder.path())?, _tenure: Tenure::Temporary(folder) })
    }

    /// A folder whose contents may be from an earlier run.
    pub fn kept_folder(&self, name: &str) -> Result<PathBuf> {
        let path = self.path.join(name);
        fs_err::create_dir_all(&path)?;
        Ok(path)
    }

    pub fn empty_folder(&self, name: &str) -> Result<PathBuf> {
        let path = self.path.join(name);
        if path.exists() {
            fs_err::remove_dir_all(&path)?;
        }
        self.kept_folder(name)
    }
}
