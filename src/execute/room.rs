//! Tells a failure for lack of disk space from one that a mutant caused.

use std::path::Path;

use super::cargo::Transcript;
use crate::diagnostic::Diagnostic;
use crate::error::{ErrorKind, MAKE_ROOM};
use crate::{Error, Result};

/// With less than this, a build that succeeds may still have lost something.
pub const LEAST: u64 = 1 << 20;
/// With less than this, a failure that names no cause is blamed on the disk.
pub const RESERVE: u64 = 32 << 20;
/// With less than this, a test that writes and fails is tried on the original too.
pub const AMPLE: u64 = 4 << 30;

const COMPLAINTS: [&str; 5] = [
    "No space left on device",
    "Disk quota exceeded",
    "File too large",
    "File size limit exceeded",
    "SIGXFSZ",
];

/// Fails unless the disk that holds `folder` has this many bytes free, and room for more files.
pub fn check(folder: &Path, bytes: u64) -> Result<()> {
    let Ok(disk) = rustix::fs::statvfs(folder) else { return Ok(()) };
    let free = disk.f_bavail.saturating_mul(disk.f_frsize);
    // Some file systems count neither.
    if disk.f_blocks > 0 && free < bytes || disk.f_files > 0 && disk.f_favail < 64 {
        return Err(full(format!("`{}` has {} MiB free", folder.display(), free >> 20)));
    }
    Ok(())
}

/// Fails if a build says that it could not write.
pub fn check_transcript(transcript: &Transcript) -> Result<()> {
    // An error with a place is about the source, and may quote any words from it.
    let unplaced = transcript.errors.iter().filter(|error| error.spans.is_empty());
    let mut texts =
        unplaced.flat_map(|error| &error.rendered).chain(&transcript.lines).chain([&transcript.stderr]);
    texts.try_for_each(|text| check_complaints(text))
}

pub fn check_complaints(said: &str) -> Result<()> {
    let is_complaint = |line: &&str| COMPLAINTS.iter().any(|it| line.contains(it)) && !line.contains(" | ");
    said.lines().find(is_complaint).map_or(Ok(()), |line| Err(full(line.trim().to_owned())))
}

fn full(cause: String) -> Error {
    Error::new(ErrorKind::Internal, Diagnostic::error("the disk is full").label(MAKE_ROOM).note(cause))
}
