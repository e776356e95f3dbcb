//! A crate as cargo hands it to the compiler.

use std::path::PathBuf;

use cargo_metadata::Edition;
use cargo_platform::Cfg;

#[derive(Clone, Debug)]
pub struct CrateRoot {
    /// As other crates write it in paths.
    pub name: String,
    pub package: String,
    pub kind: CrateKind,
    pub edition: Edition,
    /// Relative to the project's root.
    pub file: PathBuf,
    /// Every cfg that is set, features included. `test` is not among them.
    pub cfgs: Vec<Cfg>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CrateKind {
    Library,
    Binary,
    ProcMacro,
    /// An integration test. It has no mutants, but its loops are counted.
    Test,
}
