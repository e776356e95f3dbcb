//! Our copy of the user's project, the only place where cargo runs and mutants are written.
//!
//! The copy keeps the project's absolute path beneath a folder of ours, with links in place of everything around it.
//! So a relative path out of the project, and cargo's search for a workspace and its settings, find what they did.

use std::collections::BTreeMap;
use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use fs_err::os::unix::fs::symlink;
use walkdir::{DirEntry, WalkDir};

use super::cache::CACHE_TAG;
use crate::Result;

pub struct WorkingCopy {
    /// The copy of the project's root.
    root: PathBuf,
    original: PathBuf,
    tree: PathBuf,
    /// Where the original's `/` lies, if the copy keeps its surroundings.
    mirror: Option<PathBuf>,
    /// What is written over the original files, by path from the root.
    overlay: BTreeMap<PathBuf, String>,
    /// How each path stood when tests began.
    settled: BTreeMap<PathBuf, Stamp>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stamp {
    Folder { mode: u32 },
    File { inode: u64, length: u64, changed: (i64, i64) },
}

/// In a folder of results, which is no part of any project.
pub const RESULTS_MARK: &str = ".mutarena";

impl WorkingCopy {
    /// Copies the project at the canonical path `original` into the empty folder `tree`, with its surroundings.
    pub fn in_place(original: &Path, tree: &Path) -> Result<Self> {
        let root = rebase(original, tree);
        fs_err::create_dir_all(&root)?;
        for folder in original.ancestors().skip(1) {
            link_entries(folder, &rebase(folder, tree))?;
        }
        Self::fill(original, tree, root, Some(tree.to_owned()))
    }

    /// Copies a project that refers to nothing around it.
    pub fn apart(original: &Path, tree: &Path) -> Result<Self> {
        Self::fill(original, tree, tree.join("project"), None)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn original(&self) -> &Path {
        &self.original
    }

    /// What a path in the copy's surroundings stands for.
    pub fn original_of(&self, path: &Path) -> Option<PathBuf> {
        Some(Path::new("/").join(path.strip_prefix(self.mirror.as_ref()?).ok()?))
    }

    /// Makes the copy the original with these files written over it.
    pub fn overlay(&mut self, files: BTreeMap<PathBuf, String>) -> Result<()> {
        let before = std::mem::replace(&mut self.overlay, files);
        for path in before.keys().filter(|path| !self.overlay.contains_key(*path)) {
            self.reset(path)?;
        }
        // Cargo rebuilds by time of change, so what is unchanged is left alone.
        let changed = self.overlay.iter().filter(|(path, text)| before.get(*path) != Some(text));
        changed.into_iter().try_for_each(|(path, _)| self.reset(path))
    }

    /// Does the work with these files in place of the copy's own, which are then put back as they were.
    pub fn with_files<T>(
        &self,
        files: &BTreeMap<PathBuf, String>,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let mut moved = Vec::new();
        for (number, (path, text)) in files.iter().enumerate() {
            let (place, aside) =
                (self.own(&self.root.join(path))?, self.tree.join(format!(".aside-{number}")));
            fs_err::rename(&place, &aside)?;
            fs_err::write(&place, text)?;
            moved.push((aside, place));
        }
        let result = work();
        moved.into_iter().try_for_each(|(aside, place)| fs_err::rename(aside, place))?;
        result
    }

    /// Takes the copy as it is now, lock file and all, as the state that tests start from.
    pub fn settle(&mut self) {
        self.settled = self.stamps();
    }

    /// Whether a test has changed the copy since it was settled.
    pub fn is_disturbed(&self) -> bool {
        self.stamps() != self.settled
    }

    /// Undoes what tests did to the copy.
    pub fn restore(&mut self) -> Result<()> {
        let now = self.stamps();
        for (path, stamp) in &now {
            let (place, settled) = (self.root.join(path), self.settled.get(path));
            match (stamp, settled) {
                _ if settled == Some(stamp) || place.symlink_metadata().is_err() => {}
                (Stamp::Folder { .. }, Some(&Stamp::Folder { mode })) => {
                    fs_err::set_permissions(place, std::os::unix::fs::PermissionsExt::from_mode(mode))?;
                }
                (Stamp::Folder { .. }, _) => fs_err::remove_dir_all(place)?,
                (Stamp::File { .. }, _) => fs_err::remove_file(place)?,
            }
        }
        for (path, stamp) in self.settled.iter().filter(|(path, stamp)| now.get(*path) != Some(stamp)) {
            match stamp {
                Stamp::Folder { .. } => fs_err::create_dir_all(self.root.join(path))?,
                Stamp::File { .. } if self.overlay.contains_key(path) => self.reset(path)?,
                Stamp::File { .. } => self.copy_entry(path)?,
            }
        }
        self.settle();
        Ok(())
    }

    fn fill(original: &Path, tree: &Path, root: PathBuf, mirror: Option<PathBuf>) -> Result<Self> {
        let (overlay, settled) = (BTreeMap::new(), BTreeMap::new());
        let copy =
            Self { root, original: original.to_owned(), tree: tree.to_owned(), mirror, overlay, settled };
        let is_wanted = |entry: &DirEntry| entry.depth() == 0 || !is_foreign(entry.path());
        for entry in WalkDir::new(original).into_iter().filter_entry(is_wanted) {
            let entry =
                entry.map_err(|error| crate::Error::input(format!("cannot copy the project: {error}")))?;
            copy.copy_entry(entry.path().strip_prefix(original).expect("the walk starts there"))?;
        }
        Ok(copy)
    }

    /// Copies a file, a link or an empty folder, if the original has one at this path.
    fn copy_entry(&self, path: &Path) -> Result<()> {
        let (from, to) = (self.original.join(path), self.root.join(path));
        let Ok(metadata) = from.symlink_metadata() else { return Ok(()) };
        if metadata.is_dir() {
            fs_err::create_dir_all(to)?;
        } else if metadata.is_file() {
            fs_err::copy(from, to)?;
        } else if metadata.is_symlink() {
            let target = fs_err::read_link(from)?;
            let inside = target.strip_prefix(&self.original).map(|inside| self.root.join(inside));
            symlink(inside.unwrap_or(target), to)?;
        }
        Ok(())
    }

    /// Writes the overlay's text for this path, or else the original's.
    fn reset(&self, path: &Path) -> Result<()> {
        let place = self.own(&self.root.join(path))?;
        let text = match self.overlay.get(path) {
            Some(text) => text.clone().into_bytes(),
            None if !self.original.join(path).exists() => return Ok(fs_err::remove_file(place)?),
            None => fs_err::read(self.original.join(path))?,
        };
        fs_err::create_dir_all(place.with_file_name(""))?;
        // The file may be read-only, or a link.
        _ = fs_err::remove_file(&place);
        Ok(fs_err::write(place, text)?)
    }

    /// The place to write for `path`, after turning each link on the way that leads out of the tree into a folder of links.
    fn own(&self, path: &Path) -> Result<PathBuf> {
        let (Some(parent), true) = (path.parent(), path != self.tree) else { return Ok(path.to_owned()) };
        let parent = self.own(parent)?;
        let Some(name) = path.file_name() else { return Ok(parent.parent().unwrap_or(&parent).to_owned()) };
        let place = parent.join(name);
        let target = place.canonicalize().unwrap_or_else(|_| place.clone());
        if target.starts_with(&self.tree) {
            return Ok(target);
        }
        if !place.starts_with(self.mirror.as_ref().unwrap_or(&self.root)) {
            return Err(crate::Error::input(format!("{} lies outside the project", path.display())));
        }
        if target.is_dir() {
            fs_err::remove_file(&place)?;
            fs_err::create_dir(&place)?;
            link_entries(&target, &place)?;
        }
        Ok(place)
    }

    fn stamps(&self) -> BTreeMap<PathBuf, Stamp> {
        let stamp = |entry: DirEntry| {
            let path = entry.path().strip_prefix(&self.root).ok()?.to_owned();
            Some((path, Stamp::of(&entry.path().symlink_metadata().ok()?)))
        };
        WalkDir::new(&self.root).into_iter().flatten().filter_map(stamp).collect()
    }
}

impl Stamp {
    pub fn of(metadata: &Metadata) -> Self {
        if metadata.is_dir() {
            return Self::Folder { mode: metadata.mode() };
        }
        let changed = (metadata.ctime(), metadata.ctime_nsec());
        Self::File { inode: metadata.ino(), length: metadata.len(), changed }
    }
}

fn rebase(absolute: &Path, tree: &Path) -> PathBuf {
    tree.join(absolute.strip_prefix("/").unwrap_or(absolute))
}

/// Whether a path in a project holds history, build output, results or our own work rather than the project.
pub(super) fn is_foreign(path: &Path) -> bool {
    let is_history = [".git", ".hg", ".jj", ".svn"].iter().any(|name| path.ends_with(name));
    let is_output = path.ends_with("target") && path.with_file_name("Cargo.toml").exists();
    let is_marked = || [CACHE_TAG.0, RESULTS_MARK].iter().any(|mark| path.join(mark).exists());
    is_history || is_output || if path.is_dir() { is_marked() } else { is_own_output(path) }
}

/// Whether our standard output or error goes to this file.
pub fn is_own_output(path: &Path) -> bool {
    fn identity(path: &Path) -> Option<(u64, u64)> {
        path.metadata().ok().filter(Metadata::is_file).map(|file| (file.dev(), file.ino()))
    }
    static STREAMS: LazyLock<Vec<(u64, u64)>> = LazyLock::new(|| {
        ["/proc/self/fd/1", "/proc/self/fd/2"].iter().filter_map(|it| identity(it.as_ref())).collect()
    });
    !STREAMS.is_empty() && identity(path).is_some_and(|file| STREAMS.contains(&file))
}

pub(super) fn cargo_home() -> Option<PathBuf> {
    std::env::var_os("CARGO_HOME").map(PathBuf::from).or_else(|| Some(dirs::home_dir()?.join(".cargo")))
}

/// Links into `to` whatever `from` holds and `to` does not.
fn link_entries(from: &Path, to: &Path) -> Result<()> {
    // Cargo reads its home's settings anyway, and would join their lists to themselves if it met them twice.
    let cargo_home = cargo_home();
    for entry in std::fs::read_dir(from).into_iter().flatten().flatten() {
        let (path, link) = (entry.path(), to.join(entry.file_name()));
        if Some(&path) != cargo_home.as_ref() && !path.ends_with(".git") && link.symlink_metadata().is_err() {
            symlink(path, link)?;
        }
    }
    Ok(())
}
