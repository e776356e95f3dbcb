//! The folder of results. It holds files of one run only, and one process writes to it at a time.

use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use walkdir::WalkDir;

use crate::diagnostic::Diagnostic;
use crate::execute::{RESULTS_MARK, is_own_output};
use crate::experiment::Run;
use crate::lock::Lock;
use crate::{Error, Result};

pub struct Folder {
    /// Of the mark, which lists the files that we wrote.
    lock: Lock,
    is_new: bool,
}

const DRAFTS: &str = ".drafts";

impl Folder {
    /// Takes the folder, making it if need be. Refuses one that mutarena did not make, or that is in use.
    pub fn claim(path: &Path) -> Result<Self> {
        let refusal = |problem: String| Diagnostic::error(problem).label("name a new folder with `--out`");
        let unwritable = |error: io::Error| match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => Error::from(error),
            kind => Error::input(format!("cannot write results to `{}`: {kind}", path.display())),
        };
        let whole = std::path::absolute(path)
            .map_err(|error| Error::input(format!("`--out` is no path: {error}")))?;
        if let Some(name) = stranger_in(&whole) {
            let problem =
                format!("`{}` holds `{}`, which mutarena did not make", path.display(), name.display());
            return Err(refusal(problem).into());
        }
        let is_new = whole.symlink_metadata().is_err();
        // A run that was just killed takes a moment to let go.
        for _ in 0..20 {
            if let Some(lock) = Lock::exclusive(&path.join(RESULTS_MARK)).map_err(unwritable)? {
                tempfile::tempfile_in(path).map_err(unwritable)?;
                let folder = Self { lock, is_new };
                if folder.drafts().exists() {
                    fs_err::remove_dir_all(folder.drafts())?;
                }
                return Ok(folder);
            }
            std::thread::sleep(Duration::from_millis(50));
        }
        Err(refusal(format!("another run of mutarena is writing to `{}`", path.display())).into())
    }

    /// Has `write` replace the stored run too.
    pub fn draft_store(&self, run: &Run) -> Result<()> {
        run.save(&self.drafts())
    }

    /// Replaces the earlier run's files with this one's. Returns the summary for the terminal.
    pub fn write(&self, run: &Run) -> Result<String> {
        let (path, drafts) = (self.lock.folder(), self.drafts());
        let summary = super::write_as(&drafts, path, run)?;
        let with_store = drafts.join(Run::FILE).exists();
        let files = WalkDir::new(&drafts)
            .sort_by_file_name()
            .into_iter()
            .flatten()
            .filter(|it| it.file_type().is_file());
        let new: Vec<PathBuf> =
            files.filter_map(|file| Some(file.path().strip_prefix(&drafts).ok()?.to_owned())).collect();
        let new: Vec<PathBuf> = new.into_iter().filter(|name| name != Run::FILE).collect();
        let both = [self.listed()?, new.clone()].concat();

        // Wherever a kill stops this, each file that is left belongs to the stored run beside it.
        self.list(&both)?;
        for name in both.iter().filter(|name| path.join(name).symlink_metadata().is_ok()) {
            fs_err::remove_file(path.join(name))?;
        }
        for name in
            with_store.then_some(Path::new(Run::FILE)).into_iter().chain(new.iter().map(PathBuf::as_path))
        {
            fs_err::create_dir_all(path.join(name).with_file_name(""))?;
            fs_err::rename(drafts.join(name), path.join(name))?;
        }
        self.list(&new)?;
        Ok(summary)
    }

    fn listed(&self) -> io::Result<Vec<PathBuf>> {
        let mut bytes = vec![0; self.lock.file().metadata()?.len() as usize];
        self.lock.file().read_exact_at(&mut bytes, 0)?;
        let names = bytes.split(|&byte| byte == b'\n').map(|name| PathBuf::from(OsStr::from_bytes(name)));
        let is_inside = |name: &PathBuf| name.components().all(|part| matches!(part, Component::Normal(_)));
        Ok(names.filter(|name| is_inside(name) && self.lock.folder().join(name).is_file()).collect())
    }

    fn list(&self, names: &[PathBuf]) -> io::Result<()> {
        let lines: Vec<u8> =
            names.iter().flat_map(|name| [name.as_os_str().as_bytes(), b"\n"].concat()).collect();
        self.lock.file().write_all_at(&lines, 0)?;
        self.lock.file().set_len(lines.len() as u64)
    }

    fn drafts(&self) -> PathBuf {
        self.lock.folder().join(DRAFTS)
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        _ = std::fs::remove_dir_all(self.drafts());
        if self.is_new && std::fs::read_dir(self.lock.folder()).is_ok_and(|entries| entries.count() == 1) {
            _ = self.lock.remove_folder();
        }
    }
}

/// Something of the user's in a folder that is not ours. Folders of results, such as a run's shards, are not.
fn stranger_in(folder: &Path) -> Option<PathBuf> {
    let is_ours = |folder: &Path| [RESULTS_MARK, Run::FILE].iter().any(|name| folder.join(name).is_file());
    let paths = std::fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path());
    let stranger = paths.filter(|path| !is_ours(path) && !is_own_output(path)).min()?;
    stranger.file_name().filter(|_| !is_ours(folder)).map(PathBuf::from)
}
