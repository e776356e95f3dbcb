//! An unchanged second run of the question checker, beside the first.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

const TARGET: f64 = 0.1;

fn main() {
    // `cargo test --bench again` only shows that this works.
    let is_measuring = std::env::args().any(|arg| arg == "--bench");
    let mut rounds: Vec<[f64; 2]> = (0..if is_measuring { 5 } else { 1 }).map(|_| round()).collect();
    rounds.sort_by(|a, b| (a[1] / a[0]).total_cmp(&(b[1] / b[0])));
    let [first, second] = rounds[rounds.len() / 2];
    println!(
        "first run: {first:.2} s; unchanged second run: {second:.3} s; {:.3} of the first",
        second / first
    );
    assert!(
        !is_measuring || second <= TARGET * first,
        "the second run must take at most {TARGET} of the first"
    );
}

/// The seconds of two runs that start with an empty cache.
fn round() -> [f64; 2] {
    let folder = tempfile::tempdir().unwrap();
    let [(first, found), (second, recalled)] = [(); 2].map(|()| run(folder.path()));
    assert!(found == recalled, "the two runs must store the same results");
    [first, second]
}

/// Its seconds, and the stored run.
fn run(folder: &Path) -> (f64, Vec<u8>) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mutarena"));
    command.args(["run", concat!(env!("CARGO_MANIFEST_DIR"), "/subjects/question-checker")]);
    command.current_dir(folder).env("XDG_CACHE_HOME", folder.join("cache"));
    let started = Instant::now();
    let output = command.output().unwrap();
    let seconds = started.elapsed().as_secs_f64();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    (seconds, std::fs::read(folder.join("mutarena.out/run.mutarena")).unwrap())
}
