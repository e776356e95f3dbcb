//! The stored run: one file from which every result file can be made again.
//!
//! It is a line `mutarena-run VERSION`, a line of JSON, the cells of each judged row in order, and a checksum
//! of all that. A new field with a default needs no new version, since readers ignore fields that they do not
//! know. Any other change does, and the readers of earlier versions stay.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

use super::{Options, Shard};
use crate::analyze::{Cells, Design, Oracle, Row, SubjectResults};
use crate::diagnostic::Diagnostic;
use crate::report::write_whole;
use crate::{Error, Result};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Run {
    /// The version that ran it.
    pub mutarena: String,
    /// As `rustc --version` prints it.
    pub rustc: String,
    pub seed: u64,
    pub repeats: u32,
    /// Those that the result files score. The matrix holds all four.
    pub oracles: Vec<Oracle>,
    /// Every bound and option that can change a result, by the name that users know it by.
    pub settings: BTreeMap<String, String>,
    /// Set if it holds only a share of each subject's mutants.
    pub shard: Option<Shard>,
    #[serde(default)]
    pub design: Design,
    pub subjects: Vec<SubjectRun>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SubjectRun {
    /// Of the subject's code and models.
    pub source_hash: String,
    /// In a shard, a hash of the mutants of all shards together.
    #[serde(default)]
    pub share_of: Option<String>,
    pub recipe: Recipe,
    pub results: SubjectResults,
}

/// What `verify` needs to build the subject and its tests again. No result file shows it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Recipe {
    pub path: PathBuf,
    /// The project's root, from that of its repository.
    pub in_repository: PathBuf,
    /// Whether it is the subject inside the binary, which has no path.
    pub is_demo: bool,
    pub options: Options,
}

/// What is kept in this format.
pub(super) trait Stored: Serialize + DeserializeOwned {
    fn subjects(&self) -> &[SubjectRun];

    fn subjects_mut(&mut self) -> &mut [SubjectRun];
}

const MAGIC: &str = "mutarena-run ";

impl Run {
    pub const FILE: &str = "run.mutarena";
    pub const FORMAT_VERSION: u32 = 1;

    pub fn save(&self, dir: &Path) -> Result<()> {
        write(&dir.join(Self::FILE), self)
    }

    pub fn open(dir: &Path) -> Result<Self> {
        let path = dir.join(Self::FILE);
        let file = fs_err::File::open(&path).map_err(|error| {
            Diagnostic::error(format!("`{}` holds no stored run", dir.display()))
                .note(error.to_string())
                .label("name the folder that `mutarena run` wrote, which is `mutarena.out` by default")
        })?;
        let damaged = |cause: io::Error| -> Error {
            Diagnostic::error(format!("the stored run `{}` is damaged: {cause}", path.display()))
                .label("run the experiment again")
                .into()
        };
        let mut input = BufReader::with_capacity(1 << 16, file);
        let version = read_version(&mut input).map_err(damaged)?;
        if version > Self::FORMAT_VERSION {
            let message = format!(
                "the stored run `{}` has format {version}, and this mutarena reads formats up to {}",
                path.display(),
                Self::FORMAT_VERSION
            );
            return Err(Diagnostic::error(message).label("install a newer mutarena").into());
        }
        read_body(&mut input).map_err(damaged)
    }
}

impl Default for Run {
    fn default() -> Self {
        Self {
            mutarena: env!("CARGO_PKG_VERSION").into(),
            rustc: String::new(),
            seed: 0,
            repeats: 1,
            oracles: Oracle::ALL.into(),
            settings: BTreeMap::new(),
            shard: None,
            design: Design::default(),
            subjects: Vec::new(),
        }
    }
}

impl Stored for Run {
    fn subjects(&self) -> &[SubjectRun] {
        &self.subjects
    }

    fn subjects_mut(&mut self) -> &mut [SubjectRun] {
        &mut self.subjects
    }
}

pub(super) fn write(path: &Path, value: &impl Stored) -> Result<()> {
    write_whole(path, |out| {
        let mut out = Checksummed { inner: out, hash: Xxh3Default::new() };
        writeln!(out, "{MAGIC}{}", Run::FORMAT_VERSION)?;
        out.write_all(&serde_json::to_vec(value)?)?;
        writeln!(out)?;
        let rows = value.subjects().iter().flat_map(|subject| &subject.results.matrix.rows);
        rows.filter_map(Row::cells).try_for_each(|cells| cells.write_to(&mut out))?;
        out.inner.write_all(&out.hash.digest().to_le_bytes())
    })
}

/// Reads what this build of mutarena wrote.
pub(super) fn read<T: Stored>(file: impl Read + Seek) -> io::Result<T> {
    let mut input = BufReader::with_capacity(1 << 16, file);
    read_version(&mut input).and_then(|_| read_body(&mut input))
}

fn read_version(input: &mut impl BufRead) -> io::Result<u32> {
    let mut line = Vec::new();
    input.take(64).read_until(b'\n', &mut line)?;
    let line = String::from_utf8_lossy(&line);
    let version = line.strip_prefix(MAGIC).and_then(|version| version.trim_end().parse().ok());
    version.ok_or_else(|| io::Error::other("it does not start as a stored run does"))
}

/// Reads the whole file, and returns to where it was.
fn check_sum(input: &mut (impl BufRead + Seek)) -> io::Result<()> {
    let start = input.stream_position()?;
    let len = input.seek(io::SeekFrom::End(0))?;
    input.rewind()?;
    let mut sink = Checksummed { inner: io::sink(), hash: Xxh3Default::new() };
    let mut stored = [0; 8];
    io::copy(&mut input.take(len - 8), &mut sink)?;
    input.read_exact(&mut stored)?;
    if stored != sink.hash.digest().to_le_bytes() {
        return Err(io::Error::other("it was cut short or changed"));
    }
    input.seek(io::SeekFrom::Start(start)).map(drop)
}

fn read_body<T: Stored>(input: &mut (impl BufRead + Seek)) -> io::Result<T> {
    check_sum(input)?;
    let mut json = Vec::new();
    input.read_until(b'\n', &mut json)?;
    let mut value: T = serde_json::from_slice(&json)?;
    for SubjectRun { results, .. } in value.subjects_mut() {
        for row in &mut results.matrix.rows {
            if let Row::Judged(cells) = row {
                *cells = Cells::read_from(input, results.tests.len())?;
            }
        }
    }
    Ok(value)
}

struct Checksummed<W> {
    inner: W,
    hash: Xxh3Default,
}

impl<W: Write> Write for Checksummed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.inner.write(bytes)?;
        self.hash.update(&bytes[..written]);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}

#[cfg(test)]
impl From<SubjectResults> for Run {
    fn from(results: SubjectResults) -> Self {
        Self { subjects: vec![SubjectRun { results, ..Default::default() }], ..Default::default() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analyze::sketch::sketch;

    fn saved() -> (Run, tempfile::TempDir, Vec<u8>) {
        let run = Run::from(sketch(&["u -s.h", "i unviable", "i cmot", "u equivalent"], &["a:x 0 1 2 3"]));
        let dir = tempfile::tempdir().unwrap();
        run.save(dir.path()).unwrap();
        let bytes = fs_err::read(dir.path().join(Run::FILE)).unwrap();
        (run, dir, bytes)
    }

    fn refusal(dir: &Path, bytes: &[u8]) -> String {
        fs_err::write(dir.join(Run::FILE), bytes).unwrap();
        Run::open(dir).unwrap_err().to_string()
    }

    #[test]
    fn a_run_opens_as_it_was_saved() {
        let (run, dir, _) = saved();
        assert_eq!(Run::open(dir.path()).unwrap(), run);
    }

    #[test]
    fn any_cut_or_changed_byte_is_named_as_damage() {
        let (_, dir, bytes) = saved();
        for at in (0..20).chain((20..bytes.len()).rev().step_by(7)) {
            assert!(refusal(dir.path(), &bytes[..at]).contains("is damaged"), "cut at {at}");
            let mut changed = bytes.clone();
            changed[at] ^= 1;
            assert!(refusal(dir.path(), &changed).contains("is damaged"), "changed at {at}");
        }
    }

    #[test]
    fn a_newer_format_is_named() {
        let (_, dir, _) = saved();
        assert!(refusal(dir.path(), b"mutarena-run 12\nanything").contains("has format 12"));
    }
}
