//! Wraps the compiler for the workspace's crates. Unlike `RUSTFLAGS`, that leaves the user's own flags in force.
//!
//! It is no script, since a shell may drop a variable such as `CARGO_BIN_EXE_my-tool`.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, exit};

use crate::protocol::{FINDER, HASTY_VARIABLE, LIBRARY_VARIABLE, RUSTDOC, RUSTDOC_VARIABLE, Role};

/// Cargo gives the compiler and its arguments, or to rustdoc the arguments alone.
pub fn main(role: Role) -> ! {
    let mut words: Vec<OsString> = std::env::args_os().collect();
    let called = PathBuf::from(words.remove(0));
    if called.ends_with(RUSTDOC) {
        words.insert(0, std::env::var_os(RUSTDOC_VARIABLE).expect("the harness names rustdoc"));
    }
    let library = PathBuf::from(std::env::var_os(LIBRARY_VARIABLE).expect("the harness names the runtime"));
    let mut tool = Command::new(&words[0]);
    // Whatever uses an instrumented crate must find the runtime, of which cargo knows nothing.
    tool.args(&words[1..]).arg(flag("-Ldependency=", &library.with_file_name("")));
    if !called.ends_with(RUSTDOC) && !called.ends_with(FINDER) {
        for_member(&mut tool, role, &words, &library);
    }
    panic!("cannot start {}: {}", words[0].display(), tool.exec())
}

fn for_member(compiler: &mut Command, role: Role, words: &[OsString], library: &Path) {
    let has = |start: &str| words.iter().any(|word| word.as_encoded_bytes().starts_with(start.as_bytes()));
    if role == Role::Survey && has("--emit=dep-info") && !has("build_script_") {
        exit(1);
    }
    compiler.args(["--cap-lints=allow", "--force-warn=long_running_const_eval"]);
    // Cargo asks for no bitcode unless the user's profile has link-time optimisation, which then stays.
    if std::env::var_os(HASTY_VARIABLE).is_some() && has("embed-bitcode=no") {
        compiler.arg("-Clto=off");
    }
    compiler.arg(flag("--extern=__mutarena=", library));
    if role == Role::StandIn && words.iter().any(|word| word == "--test") {
        compiler.arg(flag("--extern=test=", library));
    }
}

fn flag(start: &str, path: &Path) -> OsString {
    OsString::from_iter([start.as_ref(), path.as_os_str()])
}
