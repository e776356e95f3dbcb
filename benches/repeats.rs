//! What 30 repeats of every suite cost on the question checker, beside one.

mod yardstick;

use std::process::{Command, Stdio};
use std::time::Instant;

/// Each is a whole cold run, so the least of a few says more than a sampled mean would for its time.
fn main() {
    if !yardstick::is_measuring() {
        return;
    }
    let [one, thirty] = [1, 30].map(|repeats| (0..3).map(|_| seconds(repeats)).fold(f64::INFINITY, f64::min));
    println!("1 repeat: {one:.2} s; 30 repeats: {thirty:.2} s; {:.2} times as long", thirty / one);
    assert!(thirty <= 3.0 * one, "30 repeats must take at most 3 times as long as one");
}

fn seconds(repeats: u32) -> f64 {
    let dir = tempfile::tempdir().unwrap();
    let mut demo = Command::new(env!("CARGO_BIN_EXE_mutarena"));
    demo.current_dir(&dir)
        .args(["demo", &format!("--repeat={repeats}")])
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    let start = Instant::now();
    assert!(demo.status().unwrap().success());
    start.elapsed().as_secs_f64()
}
