//! Indexes of small projects, for tests.

use cargo_metadata::Edition;

use super::{CrateKind, CrateRoot, Index};

/// A library named `subject` whose root is the first file, with the feature `on`.
pub fn project(files: &[(&str, &str)]) -> Index {
    let folder = tempfile::tempdir().unwrap();
    for (path, text) in files {
        let path = folder.path().join(path);
        fs_err::create_dir_all(path.parent().unwrap()).unwrap();
        fs_err::write(path, text).unwrap();
    }
    let root = CrateRoot {
        name: "subject".into(),
        package: "subject".into(),
        kind: CrateKind::Library,
        edition: Edition::E2024,
        file: files[0].0.into(),
        cfgs: vec!["feature=\"on\"".parse().unwrap()],
    };
    Index::load(folder.path(), &[root]).unwrap()
}

pub fn library(text: &str) -> Index {
    project(&[("src/lib.rs", text)])
}
