//! `cargo mutarena`. It hands over to the `mutarena` beside it, so that the library is linked only once.

use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

fn main() -> ExitCode {
    let mut arguments = std::env::args_os().skip(1).peekable();
    // Cargo passes on the subcommand's own name.
    arguments.next_if(|first| first == "mutarena");
    let error = match std::env::current_exe() {
        Ok(this) => {
            Command::new(this.with_file_name("mutarena")).arg0("cargo mutarena").args(arguments).exec()
        }
        Err(error) => error,
    };
    eprintln!("error: cannot start the `mutarena` that is installed beside `cargo-mutarena`: {error}");
    ExitCode::from(4)
}
