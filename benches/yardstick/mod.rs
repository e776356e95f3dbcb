//! What the benchmarks share: inputs, clocks, and the yardsticks beside which times are set.

#![allow(dead_code, reason = "each benchmark uses a part")]

pub mod charts;
pub mod made_up;
pub mod peers;
pub mod stages;

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

/// The suites that need no mutants and no tests of the crate's own.
pub const GENERATED: [&str; 6] =
    ["statechart", "collaboration", "usecase", "class", "baseline:random", "baseline:reduced-random"];

/// False under `cargo test --bench NAME`, which only shows that a benchmark works.
pub fn is_measuring() -> bool {
    std::env::args().any(|arg| arg == "--bench")
}

/// Whether the arguments name this part of a benchmark, or none.
pub fn is_chosen(part: &str) -> bool {
    let named: Vec<_> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    named.is_empty() || named.iter().any(|name| part.to_lowercase().contains(&name.to_lowercase()))
}

pub fn sized<T>(to_measure: T, to_try: T) -> T {
    if is_measuring() { to_measure } else { to_try }
}

pub fn verdict(holds: bool) -> &'static str {
    if holds { "met" } else { "**missed**" }
}

pub fn question_checker() -> &'static Path {
    concat!(env!("CARGO_MANIFEST_DIR"), "/subjects/question-checker").as_ref()
}

pub fn mutarena(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mutarena"));
    command.args(arguments.split_whitespace()).current_dir(folder);
    command
}

/// The round with the median ratio.
pub fn median_pair(mut rounds: Vec<[f64; 2]>) -> [f64; 2] {
    rounds.sort_by(|a, b| (a[0] / a[1]).total_cmp(&(b[0] / b[1])));
    rounds[rounds.len() / 2]
}

/// Of a process that is running.
pub fn peak_mebibytes(process: u32) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(line.trim().strip_suffix(" kB")?.parse::<f64>().ok()? / 1024.0)
}

/// Runs a cargo command with an empty target folder. Gives what it printed, and its time.
pub fn cold_cargo(arguments: &[&str], target: &Path) -> (Vec<u8>, Duration) {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(arguments).env("CARGO_TARGET_DIR", target);
    cargo.current_dir(question_checker());
    let started = Instant::now();
    let output = cargo.output().unwrap();
    assert!(output.status.success());
    (output.stdout, started.elapsed())
}
