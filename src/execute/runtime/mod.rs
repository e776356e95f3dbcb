//! Puts the runtime where a project's build finds it.

mod recipe;

use std::ffi::OsStr;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use include_dir::{Dir, include_dir};

use super::cargo::Transcript;
use super::guardian;
use crate::protocol::{FINDER, LIBRARY_VARIABLE, RUSTDOC, RUSTDOC_VARIABLE, Role};
use crate::{Error, Result};

static SOURCES: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/runtime");
static PREBUILT_LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/lib__mutarena.rlib"));
static PREBUILT_LAUNCHER: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/launcher"));
static PREBUILT_BY: &str = include_str!(concat!(env!("OUT_DIR"), "/compiler"));

pub struct Runtime {
    library: PathBuf,
    /// The compiler's wrapper, and the server for tests that are programs of their own.
    pub launcher: PathBuf,
    /// Only where it must, since it takes the place of the user's own wrapper, such as sccache.
    wraps_every_package: bool,
}

impl Runtime {
    /// `version` is the project's `rustc -vV`.
    /// Only a compiler's own libraries suit it, so any other than ours compiles the sources.
    pub fn install(project: &Path, version: &str, folder: &Path) -> Result<Self> {
        let (library, launcher) = (folder.join(recipe::LIBRARY), folder.join(recipe::LAUNCHER));
        if version == PREBUILT_BY {
            fs_err::write(&library, PREBUILT_LIBRARY)?;
            fs_err::write(&launcher, PREBUILT_LAUNCHER)?;
            fs_err::set_permissions(&launcher, PermissionsExt::from_mode(0o755))?;
        } else {
            SOURCES.extract(folder)?;
            let failed = |said| {
                Error::input(format!("mutarena needs Rust 1.88 or later, and cannot use {version}{said}"))
            };
            for mut command in recipe::commands(|| compiler(project), folder, folder) {
                guardian::output(&mut command)?.map_err(failed)?;
            }
        }
        for name in [FINDER, RUSTDOC] {
            fs_err::os::unix::fs::symlink(&launcher, folder.join(name))?;
        }
        Ok(Self { library, launcher, wraps_every_package: false })
    }

    /// Has a cargo command compile through the launcher.
    pub fn wrap(&self, cargo: &mut Command, role: Role) {
        cargo.env(Role::VARIABLE, role.name()).env(LIBRARY_VARIABLE, &self.library);
        cargo.env("RUSTC_WORKSPACE_WRAPPER", &self.launcher);
        cargo.env("RUSTDOC", self.launcher.with_file_name(RUSTDOC));
        cargo.env(RUSTDOC_VARIABLE, std::env::var_os("RUSTDOC").unwrap_or("rustdoc".into()));
        if self.wraps_every_package {
            cargo.env("RUSTC_WRAPPER", self.launcher.with_file_name(FINDER));
        }
    }

    /// Whether a build is worth another try, as it failed where a package outside the workspace uses a member.
    pub fn answer_for(&mut self, failed: &Transcript) -> bool {
        let is_missed = failed.errors.iter().any(|error| error.message.contains("crate for `__mutarena`"));
        is_missed && !std::mem::replace(&mut self.wraps_every_package, true)
    }
}

/// Whether `wrap` may have set this variable.
pub fn is_for_wrapping(name: &OsStr) -> bool {
    ["RUSTC_WORKSPACE_WRAPPER", "RUSTC_WRAPPER", "RUSTDOC"].iter().any(|it| name == *it)
}

/// The compiler that cargo would use in this folder.
pub fn compiler(project: &Path) -> Command {
    let mut command = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()));
    command.current_dir(project);
    command
}
