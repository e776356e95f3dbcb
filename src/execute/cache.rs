//! What is kept from run to run: a folder for each project, whose entries are locked while in use and pruned after.

use std::cmp::Reverse;
use std::hash::{Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::diagnostic::{Diagnostic, Severity};
use crate::lock::Lock;
use crate::subject::CodeSource;

/// One project's part of the cache.
#[derive(Clone)]
pub struct Cache(PathBuf);

#[derive(Clone, Copy)]
pub enum Shelf {
    /// A workshop. There are as many as there have been runs at once.
    Build,
    /// What one list of tests did to mutants.
    Verdicts,
    /// All that one command found about one subject.
    Results,
    Killers,
}

/// The file by which backup tools, and our own copying, know a cache.
pub(super) const CACHE_TAG: (&str, &str) = ("CACHEDIR.TAG", "Signature: 8a477f597d28d172789f06886806bc55\n");

/// Its time of change is the entry's last use.
const LOCK: &str = "lock";
const MAX_BYTES: u64 = 10 << 30;
const MAX_AGE: Duration = Duration::from_hours(30 * 24);
/// Measuring the cache walks every build in it.
const MEASURING_INTERVAL: Duration = Duration::from_hours(1);

impl Cache {
    pub fn of(source: &CodeSource) -> io::Result<Self> {
        let project = match source {
            CodeSource::Folder(folder) => digest(folder),
            CodeSource::Published { name, version, .. } => digest((name, version)),
        };
        let root = dirs::cache_dir().ok_or(io::Error::other("there is no home folder"))?.join("mutarena");
        fs_err::create_dir_all(&root)?;
        if !root.join(CACHE_TAG.0).exists() {
            fs_err::write(root.join(CACHE_TAG.0), CACHE_TAG.1)?;
        }
        Ok(Self(fs_err::canonicalize(root)?.join(format!("{project:016x}"))))
    }

    /// The first workshop that no other run is using.
    pub(super) fn workshop(&self) -> io::Result<Lock> {
        let lock = |number: usize| Lock::exclusive(&self.path(Shelf::Build, &number.to_string()).join(LOCK));
        (1..).find_map(|number| lock(number).transpose()).expect("the numbers do not end").and_then(touched)
    }

    /// An entry that other runs may use at the same time, and that is not pruned while this lasts.
    pub fn entry(&self, shelf: Shelf, name: &str) -> io::Result<Lock> {
        Lock::shared(&self.path(shelf, name).join(LOCK)).and_then(touched)
    }

    /// The entries whose names start so, from the last used.
    pub(super) fn entries(&self, shelf: Shelf, start: &str) -> Vec<PathBuf> {
        let start = format!("{}{start}", shelf.prefix());
        by_last_use(children(&self.0).filter(|path| is_named(path, &start)))
    }

    /// Brings the cache within its bounds, as far as entries in use allow.
    pub fn prune(&self) {
        for (shelf, most) in [(Shelf::Verdicts, 16), (Shelf::Results, 64)] {
            self.entries(shelf, "").iter().skip(most).for_each(|entry| remove(entry));
        }
        let (root, measured) = (self.0.with_file_name(""), self.0.with_file_name("measured"));
        if age(&measured).is_some_and(|age| age < MEASURING_INTERVAL)
            || fs_err::write(&measured, "\n").is_err()
        {
            return;
        }
        let shelves = [Shelf::Build, Shelf::Verdicts, Shelf::Results, Shelf::Killers];
        let is_entry = |path: &PathBuf| shelves.iter().any(|shelf| is_named(path, shelf.prefix()));
        let mut bytes = 0;
        for entry in by_last_use(children(&root).flat_map(|project| children(&project)).filter(is_entry)) {
            // What this project uses stays, however large, or it could never resume.
            let age = age(&entry.join(LOCK)).unwrap_or_default();
            bytes += size(&entry);
            if age > MAX_AGE || bytes > MAX_BYTES && !entry.starts_with(&self.0) {
                remove(&entry);
                _ = std::fs::remove_dir(entry.with_file_name(""));
            }
        }
    }

    fn path(&self, shelf: Shelf, name: &str) -> PathBuf {
        self.0.join(format!("{}{name}", shelf.prefix()))
    }
}

impl Shelf {
    fn prefix(self) -> &'static str {
        match self {
            Self::Build => "build-",
            Self::Verdicts => "verdicts-",
            Self::Results => "results-",
            Self::Killers => "killers-",
        }
    }
}

/// The same in every process.
pub fn digest(value: impl Hash) -> u64 {
    let mut hasher = xxhash_rust::xxh3::Xxh3Default::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Removes a damaged file of the cache, and gives the note that says so.
pub fn discard(path: &Path) -> Diagnostic {
    _ = std::fs::remove_file(path);
    Diagnostic::new(
        Severity::Note,
        format!("`{}` in the cache is damaged, so its work is done again", path.display()),
    )
}

pub(super) fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn is_named(path: &Path, start: &str) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(start.as_bytes()))
}

fn touched(lock: Lock) -> io::Result<Lock> {
    lock.file().set_modified(SystemTime::now()).map(|()| lock)
}

fn age(path: &Path) -> Option<Duration> {
    Some(path.metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default())
}

fn by_last_use(entries: impl Iterator<Item = PathBuf>) -> Vec<PathBuf> {
    let mut entries: Vec<PathBuf> = entries.collect();
    entries
        .sort_by_cached_key(|entry| Reverse(entry.join(LOCK).metadata().and_then(|it| it.modified()).ok()));
    entries
}

fn size(folder: &Path) -> u64 {
    walkdir::WalkDir::new(folder)
        .into_iter()
        .filter_map(|entry| Some(entry.ok()?.metadata().ok()?.len()))
        .sum()
}

fn remove(entry: &Path) {
    _ = Lock::abandoned(&entry.join(LOCK)).map(|lock| lock.remove_folder());
}
