//! Puts the runtime where a project's build finds it.

mod recipe;

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use include_dir::{Dir, include_dir};

use super::guardian;
use crate::{Error, Result};

static SOURCES: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/runtime");
static PREBUILT_LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/lib__mutarena.rlib"));
static PREBUILT_LAUNCHER: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/launcher"));
static PREBUILT_BY: &str = include_str!(concat!(env!("OUT_DIR"), "/compiler"));

pub struct Runtime {
    pub library: PathBuf,
    /// The compiler's wrapper, and the server for tests that are programs of their own.
    pub launcher: PathBuf,
}

impl Runtime {
    /// `version` is the project's `rustc -vV`. `deps` is where every crate of the build looks for libraries,
    /// doctests included. Only a compiler's own libraries suit it, so any other than ours compiles the sources.
    pub fn install(project: &Path, version: &str, folder: &Path, deps: &Path) -> Result<Self> {
        let (made, launcher) = (folder.join(recipe::LIBRARY), folder.join(recipe::LAUNCHER));
        if version == PREBUILT_BY {
            fs_err::write(&made, PREBUILT_LIBRARY)?;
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
        let library = deps.join(recipe::LIBRARY);
        fs_err::create_dir_all(deps)?;
        fs_err::rename(made, &library)?;
        Ok(Self { library, launcher })
    }
}

/// The compiler that cargo would use in this folder.
pub fn compiler(project: &Path) -> Command {
    let mut command = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()));
    command.current_dir(project);
    command
}
