//! The folder in which one project is copied, built and tested. It lies outside the project.

use std::path::{Path, PathBuf};

use super::cache::Cache;
use super::temporary::TemporaryFolder;
use crate::Result;
use crate::diagnostic::Diagnostic;
use crate::lock::Lock;
use crate::subject::CodeSource;

pub enum Workshop {
    Kept(Lock),
    Temporary(TemporaryFolder),
}

impl Workshop {
    /// A folder in the user's cache, which keeps built dependencies from run to run. With no cache, a temporary one.
    pub fn for_project(source: &CodeSource) -> Result<Self> {
        TemporaryFolder::sweep();
        Cache::of(source).and_then(|cache| cache.workshop()).map(Self::Kept).or_else(|_| Self::temporary())
    }

    pub fn temporary() -> Result<Self> {
        TemporaryFolder::new().map(Self::Temporary)
    }

    pub fn path(&self) -> &Path {
        match self {
            Self::Kept(lock) => lock.folder(),
            Self::Temporary(folder) => folder.path(),
        }
    }

    /// Adds to a failed build's error that what an earlier run built may be to blame.
    pub fn suspect(&self, error: Diagnostic) -> Diagnostic {
        let Self::Kept(lock) = self else { return error };
        error.note(format!(
            "if `cargo test` builds it, the cache is damaged: delete `{}`",
            lock.folder().display()
        ))
    }

    /// A folder whose contents may be from an earlier run.
    pub fn kept_folder(&self, name: &str) -> Result<PathBuf> {
        let path = self.path().join(name);
        fs_err::create_dir_all(&path)?;
        Ok(path)
    }

    pub fn empty_folder(&self, name: &str) -> Result<PathBuf> {
        let path = self.path().join(name);
        if path.exists() {
            fs_err::remove_dir_all(&path)?;
        }
        self.kept_folder(name)
    }
}
