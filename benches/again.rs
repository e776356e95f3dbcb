//! An unchanged second run of the question checker, beside the first.

mod yardstick;

use std::path::Path;
use std::time::Instant;

const TARGET: f64 = 0.1;

fn main() {
    let [first, second] = yardstick::median_pair((0..yardstick::sized(5, 1)).map(|_| round()).collect());
    println!(
        "first run: {first:.2} s; unchanged second run: {second:.3} s; {:.3} of the first",
        second / first
    );
    assert!(
        !yardstick::is_measuring() || second <= TARGET * first,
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
    let mut command = yardstick::mutarena(folder, "run");
    command.arg(yardstick::question_checker()).env("XDG_CACHE_HOME", folder.join("cache"));
    let started = Instant::now();
    let output = command.output().unwrap();
    let seconds = started.elapsed().as_secs_f64();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    (seconds, std::fs::read(folder.join("mutarena.out/run.mutarena")).unwrap())
}
