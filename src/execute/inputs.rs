//! All that a project's verdicts depend on, as a digest: its files, those that they name, the tools and the environment.

use std::collections::BTreeSet;
use std::fs::Metadata;
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;
use xxhash_rust::xxh3::Xxh3Default;

use super::cache::digest;
use super::confine::Confinement;
use super::copy::{Stamp, cargo_home, is_foreign};
use super::{cargo, environment, guardian, runtime};
use crate::subject::CodeSource;
use crate::{Error, Result};

pub struct Inputs {
    pub digest: u64,
    /// Of the workspace, its path dependencies and its links' targets alone. It is the same wherever they lie.
    pub tree: u64,
    /// As `rustc -vV` prints it.
    pub compiler: String,
    stamps: Vec<(PathBuf, Stamp)>,
}

/// Of what lies outside the workspace. A link may lead to a whole disk.
const MAX_ENTRIES: usize = 100_000;
const MAX_BYTES: u64 = 4 << 30;

/// No file in these holds still.
const SYSTEM_FOLDERS: [&str; 4] = ["/dev", "/proc", "/run", "/sys"];

impl Inputs {
    /// `writable` are the further folders in which tests may write.
    pub fn of(source: &CodeSource, writable: &[PathBuf]) -> Result<Self> {
        let folder = if let CodeSource::Folder(folder) = source { Some(folder.as_path()) } else { None };
        let version = || guardian::output(runtime::compiler(folder.unwrap_or("/".as_ref())).arg("-vV"));
        // Each takes as long as all the rest, and neither needs a core for long.
        let (root, compiler) = std::thread::scope(|scope| {
            let compiler = scope.spawn(version);
            (folder.map(workspace_root).transpose(), compiler.join().expect("it does not panic"))
        });
        let (root, compiler) = (root?, compiler?.map_err(Error::input)?);
        let mut walk = Walk::new(root.clone().unwrap_or_default());
        walk.add_all(root.clone())?;
        let tree = walk.sum;

        let around = folder.into_iter().flat_map(Path::ancestors);
        let toolchains =
            around.clone().flat_map(|it| ["rust-toolchain", "rust-toolchain.toml"].map(|name| it.join(name)));
        let homes = around.map(|folder| folder.join(".cargo")).chain(cargo_home());
        walk.add_all(
            homes.flat_map(|home| ["config", "config.toml"].map(|name| home.join(name))).chain(toolchains),
        )?;
        // What tests may write is their output, and would never be the same twice.
        let scratch =
            Confinement::new(writable.iter().flat_map(|it| it.canonicalize()).collect(), &walk.root);
        while let Some(path) = walk.quoted.pop_first() {
            walk.add_all(Some(path).filter(|path| !scratch.allows(path)))?;
        }
        let program = fs_err::metadata("/proc/self/exe")?;
        let program = (program.len(), program.mtime(), program.mtime_nsec());
        let digest = digest((walk.sum, &compiler, program, environment::lasting()));
        Ok(Self { digest, tree, compiler, stamps: walk.stamps })
    }

    /// Counts these files and folders too.
    pub fn add(&mut self, paths: impl IntoIterator<Item = PathBuf>) -> Result<()> {
        let mut walk = Walk::new(PathBuf::new());
        walk.add_all(paths)?;
        self.digest = digest((self.digest, walk.sum));
        self.stamps.append(&mut walk.stamps);
        Ok(())
    }

    /// Whether no file has been touched since it was read.
    pub fn hold(&self) -> bool {
        self.stamps
            .iter()
            .all(|(path, stamp)| path.symlink_metadata().is_ok_and(|now| Stamp::of(&now) == *stamp))
    }
}

/// Of what is in these folders, and in the packages that they depend on by path.
pub fn digest_of_files(paths: impl IntoIterator<Item = PathBuf>) -> Result<u64> {
    let mut walk = Walk::new(PathBuf::new());
    walk.add_all(paths).map(|()| walk.sum)
}

#[derive(Default)]
struct Walk {
    /// Of the workspace, or empty.
    root: PathBuf,
    walked: Vec<PathBuf>,
    pending: Vec<PathBuf>,
    /// Paths out of the workspace that Rust files seem to name.
    quoted: BTreeSet<PathBuf>,
    /// Of each entry's digest, so that their order does not matter.
    sum: u64,
    stamps: Vec<(PathBuf, Stamp)>,
    outside_entries: usize,
    outside_bytes: u64,
}

impl Walk {
    fn new(root: PathBuf) -> Self {
        Self { root, ..Self::default() }
    }

    /// Adds those that exist, and all that they lead to.
    fn add_all(&mut self, paths: impl IntoIterator<Item = PathBuf>) -> Result<()> {
        self.pending.extend(paths);
        while let Some(path) = self.pending.pop() {
            let Ok(top) = path.canonicalize() else { continue };
            let is_system = SYSTEM_FOLDERS.iter().any(|it| top.starts_with(it) && !self.root.starts_with(it));
            if !is_system && !self.walked.iter().any(|walked| top.starts_with(walked)) {
                self.add_tree(top)?;
            }
        }
        Ok(())
    }

    fn add_tree(&mut self, top: PathBuf) -> Result<()> {
        let is_outside = top != self.root;
        if is_outside && top.join("Cargo.toml").exists() {
            // A package may inherit from a workspace above it.
            self.pending.extend(top.ancestors().skip(1).map(|folder| folder.join("Cargo.toml")));
        }
        let entries = WalkDir::new(&top).sort_by_file_name().into_iter();
        for entry in entries.filter_entry(|entry| entry.depth() == 0 || !is_foreign(entry.path())).flatten() {
            let (path, Ok(metadata)) = (entry.path(), entry.path().symlink_metadata()) else { continue };
            self.outside_entries += usize::from(is_outside);
            self.outside_bytes += u64::from(is_outside) * metadata.len();
            if self.outside_entries > MAX_ENTRIES || self.outside_bytes > MAX_BYTES {
                return Err(Error::input(format!(
                    "the project refers to `{}`, which is too large to watch",
                    top.display()
                )));
            }
            // A folder shows in its files' paths. So one that holds only results does not count.
            if metadata.is_dir() && std::fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_some())
            {
                continue;
            }
            let name =
                if path == top { path.file_name().map(Path::new) } else { path.strip_prefix(&top).ok() };
            let contents = self.contents(path, &metadata).map_err(|error| error.kind());
            let kind = (metadata.is_dir(), metadata.is_symlink(), metadata.mode() & 0o700);
            self.sum = self.sum.wrapping_add(digest((name, kind, contents)));
            if metadata.is_file() || metadata.is_symlink() {
                self.stamps.push((path.to_owned(), Stamp::of(&metadata)));
            }
        }
        self.walked.push(top);
        Ok(())
    }

    fn contents(&mut self, path: &Path, metadata: &Metadata) -> io::Result<u64> {
        if metadata.is_symlink() {
            self.pending.push(path.to_owned());
            return std::fs::read_link(path).map(digest);
        }
        if !metadata.is_file() {
            return Ok(0);
        }
        let folder = path.parent().expect("a file is in a folder");
        let is_settings = folder.ends_with(".cargo") && path.file_stem().is_some_and(|stem| stem == "config");
        let is_rust = path.extension().is_some_and(|extension| extension == "rs");
        if !is_rust && !is_settings && !path.ends_with("Cargo.toml") {
            return digest_of_stream(std::fs::File::open(path)?);
        }
        let bytes = std::fs::read(path)?;
        let text = String::from_utf8_lossy(&bytes);
        if is_rust {
            self.note_quoted(&text, folder);
        } else if let Ok(table) = text.parse() {
            let base = folder.parent().filter(|_| is_settings).unwrap_or(folder);
            self.note_paths(&toml::Value::Table(table), false, base);
        }
        Ok(digest(&bytes))
    }

    fn note_paths(&mut self, value: &toml::Value, is_path: bool, base: &Path) {
        match value {
            toml::Value::String(path) if is_path => self.pending.extend(self.with_modules(base.join(path))),
            toml::Value::Array(items) => items.iter().for_each(|item| self.note_paths(item, is_path, base)),
            toml::Value::Table(table) => table.iter().for_each(|(key, value)| {
                self.note_paths(value, ["path", "paths", "members", "build"].contains(&key.as_str()), base)
            }),
            _ => {}
        }
    }

    /// As in `include_str!`, `#[path]`, or a test that opens a file. To take too much only costs a needless run.
    fn note_quoted(&mut self, source: &str, folder: &Path) {
        let package = folder.ancestors().find(|it| it.join("Cargo.toml").exists()).unwrap_or(folder);
        let climbs = ["\"..\"", "../\"", "/..\"", ".parent()"].iter().any(|way| source.contains(way));
        let is_path_like = |text: &&str| (1..256).contains(&text.len()) && !text.contains(['\n', '(', ')']);
        for text in source.split('"').filter(is_path_like) {
            let mut paths = Vec::new();
            if let Some(start) = text.find("../") {
                // Of a pattern such as `../cases/{}.txt`, the folder.
                let text = &text[start..];
                let end = text.find(['{', '*']).and_then(|at| text[..at].rfind('/')).unwrap_or(text.len());
                paths.extend([folder, package].map(|base| base.join(&text[..end])));
            } else if text.starts_with('/') {
                paths.extend(Some(PathBuf::from(text)).filter(|path| path.is_file()));
            } else if climbs {
                paths.extend(self.root.parent().map(|above| above.join(text)));
            }
            let found = paths.iter().flat_map(|path| path.canonicalize());
            let found: Vec<_> =
                found.filter(|it| !self.root.starts_with(it)).flat_map(|it| self.with_modules(it)).collect();
            self.quoted.extend(found);
        }
    }

    /// A Rust file's modules lie beside it.
    fn with_modules(&self, path: PathBuf) -> Vec<PathBuf> {
        let is_rust = path.extension().is_some_and(|extension| extension == "rs");
        let folder = path.parent().filter(|_| is_rust).and_then(|folder| folder.canonicalize().ok());
        [path].into_iter().chain(folder.filter(|folder| !self.root.starts_with(folder))).collect()
    }
}

/// Unlike cargo's other commands, this one writes nothing, so it may run in the user's folder.
fn workspace_root(folder: &Path) -> Result<PathBuf> {
    let mut command = cargo::program();
    command.args(["locate-project", "--workspace", "--message-format=plain"]).current_dir(folder);
    let manifest = guardian::output(&mut command)?.map_err(Error::input)?;
    Ok(fs_err::canonicalize(Path::new(manifest.trim_end_matches('\n')).with_file_name(""))?)
}

fn digest_of_stream(mut stream: impl Read) -> io::Result<u64> {
    let (mut hash, mut buffer) = (Xxh3Default::new(), [0; 1 << 16]);
    loop {
        match stream.read(&mut buffer)? {
            0 => return Ok(hash.digest()),
            length => hash.update(&buffer[..length]),
        }
    }
}
