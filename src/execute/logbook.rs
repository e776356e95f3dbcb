//! A file of records that only grows, and that one process writes. A kill or a full disk costs at most its last record.
//!
//! A record is its length, that length inverted, a checksum, and its bytes.

use std::io::Write;
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64;

use super::cache::{children, discard};
use crate::Result;
use crate::progress::Progress;

pub struct Logbook {
    folder: PathBuf,
    file: Option<fs_err::File>,
    unwritten: Vec<u8>,
}

const SUFFIX: &str = ".log";

impl Logbook {
    /// A new one in this folder. It has no file until it is flushed.
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), file: None, unwritten: Vec::new() }
    }

    pub fn add(&mut self, record: &[u8]) {
        let length = record.len() as u64;
        self.unwritten.extend([length, !length, xxh3_64(record)].map(u64::to_le_bytes).as_flattened());
        self.unwritten.extend(record);
    }

    pub fn flush(&mut self) -> Result<()> {
        // After a failure the file may end in part of a record, so nothing more goes into it.
        let mut file = match self.file.take() {
            Some(file) => file,
            None => {
                let made = tempfile::Builder::new().prefix("").suffix(SUFFIX).tempfile_in(&self.folder)?;
                let (file, path) = made.keep().map_err(|failure| failure.error)?;
                fs_err::File::from_parts(file, path)
            }
        };
        file.write_all(&self.unwritten)?;
        self.unwritten.clear();
        self.file = Some(file);
        Ok(())
    }

    pub fn is_one(path: &Path) -> bool {
        path.to_string_lossy().ends_with(SUFFIX)
    }

    /// Gives `take` the records of each logbook in the folder. A damaged one is named and removed.
    pub fn read_all(folder: &Path, progress: &dyn Progress, mut take: impl FnMut(&[u8])) {
        for path in children(folder).filter(|path| Self::is_one(path)) {
            // Another run may have pruned it.
            let Ok(bytes) = std::fs::read(&path) else { continue };
            match records(&bytes) {
                Some(records) => records.into_iter().for_each(&mut take),
                None => progress.warn(&discard(&path)),
            }
        }
    }
}

/// `None` if they are damaged, which the last one being cut short is not.
fn records(mut bytes: &[u8]) -> Option<Vec<&[u8]>> {
    let mut records = Vec::new();
    while let Some((&[length, inverse, sum], _)) = bytes.as_chunks().0.split_first_chunk() {
        let [length, inverse, sum] = [length, inverse, sum].map(u64::from_le_bytes);
        if length != !inverse {
            return None;
        }
        let Some((record, rest)) = bytes[24..].split_at_checked(length as usize) else { break };
        records.push((xxh3_64(record) == sum).then_some(record)?);
        bytes = rest;
    }
    Some(records)
}
