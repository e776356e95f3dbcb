//! The question checker, carried inside the binary.

use std::path::PathBuf;

use include_dir::{Dir, include_dir};
use tempfile::TempDir;

use crate::Result;

macro_rules! embedded {
    (files: $($file:literal)*; folders: $($folder:literal = $dir:expr),*) => {
        static FILES: &[(&str, &str)] = &[$(($file, include_str!(concat!("../../subjects/question-checker/", $file)))),*];
        static FOLDERS: &[(&str, Dir)] = &[$(($folder, $dir)),*];
    };
}

embedded! {
    files: "Cargo.toml" "Cargo.lock" "mutarena.toml";
    folders:
        "src" = include_dir!("$CARGO_MANIFEST_DIR/subjects/question-checker/src"),
        "tests" = include_dir!("$CARGO_MANIFEST_DIR/subjects/question-checker/tests"),
        "models" = include_dir!("$CARGO_MANIFEST_DIR/subjects/question-checker/models"),
        "../mutants/question-checker" = include_dir!("$CARGO_MANIFEST_DIR/mutants/question-checker")
}

/// The subject, in a folder that lasts as long as this does.
pub struct Demo(TempDir);

impl Demo {
    pub fn unpack() -> Result<Self> {
        let demo = Self(TempDir::with_prefix("mutarena-demo-")?);
        for (name, contents) in FOLDERS {
            fs_err::create_dir_all(demo.subject().join(name))?;
            contents.extract(demo.subject().join(name))?;
        }
        FILES.iter().try_for_each(|(name, text)| fs_err::write(demo.subject().join(name), text))?;
        Ok(demo)
    }

    pub fn subject(&self) -> PathBuf {
        self.0.path().join("question-checker")
    }
}
