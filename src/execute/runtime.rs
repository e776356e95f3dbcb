//! Compiles the runtime with the project's own compiler, while the harness does other work.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, OnceLock};
use std::thread::JoinHandle;

use include_dir::{Dir, include_dir};

use super::guardian;
use crate::{Error, Result};

static SOURCES: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/runtime");

pub struct Runtime {
    /// The library, once `wait` has returned.
    pub library: PathBuf,
    folder: PathBuf,
    project: PathBuf,
    compiling: Mutex<Option<JoinHandle<Result<()>>>>,
    launcher: OnceLock<PathBuf>,
}

impl Runtime {
    /// `deps` is where every crate of the build looks for libraries, doctests included.
    pub fn start(project: &Path, compiler_version: &str, folder: PathBuf, deps: &Path) -> Self {
        let mut hash = xxhash_rust::xxh3::Xxh3::new();
        hash.update(compiler_version.as_bytes());
        SOURCES.files().for_each(|file| hash.update(file.contents()));
        let library = deps.join(format!("lib__mutarena-{:016x}.rlib", hash.digest()));
        let mut command = rustc(project);
        command.args(["--crate-type=rlib", "--crate-name=__mutarena", "-Copt-level=2", "-Ccodegen-units=2"]);
        command
            .args(["-Cembed-bitcode=no", "-Clto=off"])
            .arg(folder.join("root.rs"))
            .arg("--out-dir")
            .arg(&folder);
        let (from, to, deps) = (folder.clone(), library.clone(), deps.to_owned());
        let compiling = (!library.exists()).then(|| {
            std::thread::spawn(move || {
                SOURCES.extract(&from)?;
                compile(&mut command)?;
                fs_err::create_dir_all(deps)?;
                // Appears whole or not at all, since later runs trust it.
                Ok(fs_err::rename(from.join("lib__mutarena.rlib"), to)?)
            })
        });
        let project = project.to_owned();
        Self { library, folder, project, compiling: Mutex::new(compiling), launcher: OnceLock::new() }
    }

    pub fn wait(&self) -> Result<()> {
        let mut compiling = self.compiling.lock().expect("waiting does not panic");
        compiling.take().map_or(Ok(()), |thread| thread.join().expect("compiling does not panic"))
    }

    /// The server for tests that are programs of their own.
    pub fn launcher(&self) -> Result<&Path> {
        if self.launcher.get().is_none() {
            self.wait()?;
            let (source, launcher) = (self.folder.join("launcher.rs"), self.folder.join("launcher"));
            fs_err::write(&source, "fn main() { __mutarena::commands::main() }")?;
            let library = format!("--extern=__mutarena={}", self.library.display());
            compile(rustc(&self.project).arg(source).arg(library).arg("-o").arg(&launcher))?;
            self.launcher.get_or_init(|| launcher);
        }
        Ok(self.launcher.get().expect("it was just set"))
    }
}

impl Drop for Runtime {
    fn drop(&mut self) {
        // Its folder is about to be removed.
        _ = self.wait();
    }
}

/// The compiler that cargo would use in this folder.
pub fn compiler(project: &Path) -> Command {
    let mut command = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()));
    command.current_dir(project);
    command
}

fn rustc(project: &Path) -> Command {
    let mut command = compiler(project);
    command.args(["--edition=2024", "--cap-lints=allow", "-Cstrip=debuginfo"]);
    command
}

fn compile(command: &mut Command) -> Result<()> {
    let failed = |said| {
        Error::internal(format!(
            "this compiler cannot build mutarena's runtime, which needs Rust 1.88\n{said}"
        ))
    };
    guardian::output(command)?.map(drop).map_err(failed)
}
