//! How the runtime is compiled. The build script follows it too.

use std::path::Path;
use std::process::Command;

pub const LIBRARY: &str = "lib__mutarena.rlib";
pub const LAUNCHER: &str = "launcher";

/// The commands that make the library and then the launcher in `out`.
pub fn commands(compiler: impl Fn() -> Command, sources: &Path, out: &Path) -> [Command; 2] {
    let library = ["--crate-type=rlib", "--crate-name=__mutarena", "-Cembed-bitcode=no"];
    let launcher = ["--crate-type=bin", "--extern=__mutarena", "-Cstrip=symbols"];
    [("root.rs", library), ("launcher.rs", launcher)].map(|(root, flags)| {
        let mut command = compiler();
        command
            .args(["--edition=2024", "--cap-lints=allow", "-Copt-level=2", "-Ccodegen-units=1"])
            .args(flags);
        command.arg(sources.join(root)).arg("--out-dir").arg(out).arg("-L").arg(out);
        command
    })
}
