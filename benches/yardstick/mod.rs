//! A cold build of the demo's subject, beside which other times are set.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

/// Runs a cargo command with an empty target folder. Gives what it printed, and its time.
pub fn cold_cargo(arguments: &[&str], target: &Path) -> (Vec<u8>, Duration) {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(arguments).env("CARGO_TARGET_DIR", target);
    cargo.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/subjects/question-checker"));
    let started = Instant::now();
    let output = cargo.output().unwrap();
    assert!(output.status.success());
    (output.stdout, started.elapsed())
}
