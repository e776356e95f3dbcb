//! Files that appear whole or not at all.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use crate::{Error, Result};

/// Writes beside `path` and renames, so that a failure or a kill leaves the earlier file as it was.
pub fn write_whole(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let fill = |file: &File| {
        let mut out = BufWriter::with_capacity(1 << 16, file);
        fill(&mut out).and_then(|()| out.flush())
    };
    // A rename would replace a link, pipe or device such as /dev/stdout instead of writing to it.
    let written = if path.symlink_metadata().is_ok_and(|found| !found.is_file()) {
        File::create(path).and_then(|file| fill(&file))
    } else {
        replace(path, fill)
    };
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            let message = format!("cannot write `{}`: {error}", path.display());
            Err(if is_bad_path(&error) {
                Error::input(message)
            } else {
                io::Error::new(error.kind(), message).into()
            })
        }
        _ => Ok(()),
    }
}

fn replace(path: &Path, fill: impl FnOnce(&File) -> io::Result<()>) -> io::Result<()> {
    let dir = path.parent().unwrap_or(path);
    std::fs::create_dir_all(dir)?;
    // Unlike tempfile's own, a file made this way has the permissions of any new file.
    let draft = tempfile::Builder::new().prefix(".draft-").make_in(dir, |path| File::create_new(path))?;
    fill(draft.as_file())?;
    draft.persist(path)?;
    Ok(())
}

fn is_bad_path(error: &io::Error) -> bool {
    use io::ErrorKind::*;
    matches!(error.kind(), NotFound | PermissionDenied | AlreadyExists | NotADirectory | IsADirectory)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_leaves_the_earlier_file_and_nothing_else() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("scores.csv");
        write_whole(&path, |out| out.write_all(b"old")).unwrap();
        let error = write_whole(&path, |out| {
            out.write_all(&[0; 1 << 17])?;
            Err(io::ErrorKind::StorageFull.into())
        });
        assert!(error.unwrap_err().to_string().contains("scores.csv"));
        assert_eq!(fs_err::read(&path).unwrap(), b"old");
        assert_eq!(fs_err::read_dir(dir.path()).unwrap().count(), 1);
    }
}
