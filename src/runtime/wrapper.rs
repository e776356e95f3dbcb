//! Wraps the compiler for the workspace's crates. Unlike `RUSTFLAGS`, that leaves the user's own flags in force.
//!
//! It is no script, since a shell may drop a variable such as `CARGO_BIN_EXE_my-tool`.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, exit};

use crate::protocol::{HASTY_VARIABLE, LIBRARY_VARIABLE, Role};

/// Cargo gives the compiler and its arguments.
pub fn main(role: Role) -> ! {
    let words: Vec<OsString> = std::env::args_os().skip(1).collect();
    let has = |start: &str| words.iter().any(|word| word.as_encoded_bytes().starts_with(start.as_bytes()));
    if role == Role::Survey && has("--emit=dep-info") && !has("build_script_") {
        exit(1);
    }
    let library = PathBuf::from(std::env::var_os(LIBRARY_VARIABLE).expect("the harness names the runtime"));
    let mut compiler = Command::new(&words[0]);
    compiler.args(&words[1..]).args(["--cap-lints=allow", "--force-warn=long_running_const_eval"]);
    // Cargo asks for no bitcode unless the user's profile has link-time optimisation, which then stays.
    if std::env::var_os(HASTY_VARIABLE).is_some() && has("embed-bitcode=no") {
        compiler.arg("-Clto=off");
    }
    let mut add = |flag: &str, path: PathBuf| {
        _ = compiler.arg(OsString::from_iter([flag.into(), path.into_os_string()]))
    };
    add("-Ldependency=", library.with_file_name(""));
    add("--extern=__mutarena=", library.clone());
    if role == Role::StandIn && words.iter().any(|word| word == "--test") {
        add("--extern=test=", library);
    }
    panic!("cannot start the compiler: {}", compiler.exec())
}
