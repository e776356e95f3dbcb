//! Folders that a process holds by a lock, which dies with it.

use std::fs::{File, TryLockError};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

pub struct Lock {
    file: File,
    path: PathBuf,
}

impl Lock {
    /// Locks the file at `path`, making it and its folder if need be. `None` if another process has it.
    pub fn exclusive(path: &Path) -> io::Result<Option<Self>> {
        Self::make(path, File::try_lock)
    }

    /// Waits while another process has it exclusively, as one does to remove the folder.
    pub fn shared(path: &Path) -> io::Result<Self> {
        let waited = Self::make(path, |file| file.lock_shared().map_err(TryLockError::Error));
        waited.map(|lock| lock.expect("it waited"))
    }

    /// Locks the file only if it is there and nobody has it.
    pub fn abandoned(path: &Path) -> Option<Self> {
        let file = File::options().read(true).write(true).open(path).ok()?;
        file.try_lock().ok()?;
        Some(Self { file, path: path.to_owned() }).filter(Self::is_in_place)
    }

    pub fn file(&self) -> &File {
        &self.file
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().expect("a lock is a file")
    }

    /// The lock goes last, so that whatever a kill leaves can still be known for ours.
    pub fn remove_folder(&self) -> io::Result<()> {
        for entry in fs_err::read_dir(self.folder())? {
            let entry = entry?;
            match entry.path() {
                path if path == self.path => {}
                path if entry.file_type()?.is_dir() => fs_err::remove_dir_all(path)?,
                path => fs_err::remove_file(path)?,
            }
        }
        fs_err::remove_file(&self.path)?;
        fs_err::remove_dir(self.folder())
    }

    fn make(path: &Path, try_lock: fn(&File) -> Result<(), TryLockError>) -> io::Result<Option<Self>> {
        loop {
            path.parent().map(fs_err::create_dir_all).transpose()?;
            let file = fs_err::File::options().read(true).write(true).create(true).open(path)?.into_file();
            let lock = match try_lock(&file) {
                Ok(()) => Self { file, path: path.to_owned() },
                Err(TryLockError::WouldBlock) => return Ok(None),
                Err(TryLockError::Error(error)) => return Err(error),
            };
            if lock.is_in_place() {
                return Ok(Some(lock));
            }
        }
    }

    /// Its last holder may have removed it between our opening and our locking.
    fn is_in_place(&self) -> bool {
        matches!((self.file.metadata(), self.path.metadata()), (Ok(ours), Ok(named)) if ours.ino() == named.ino())
    }
}
