//! Times all that follows execution: storing a run, analysing it and writing every result file.

#[path = "../tests/it/synthetic.rs"]
mod synthetic;
mod yardstick;

use std::time::Instant;

use criterion::{Criterion, criterion_group, criterion_main};
use mutarena::experiment::Run;
use mutarena::report;

fn usual_sizes(criterion: &mut Criterion) {
    let dir = tempfile::tempdir().unwrap();
    let mut group = criterion.benchmark_group("analyze");
    group.sample_size(10);
    for (tests, repeats) in [(3000, 1), (3000, 5), (30_000, 30)] {
        let run = synthetic::run(500, tests, repeats, "");
        group.bench_function(format!("500 mutants, {tests} tests, {repeats} repeats"), |bencher| {
            bencher.iter(|| run.save(dir.path()).and_then(|()| report::write(dir.path(), &run)).unwrap())
        });
    }
}

/// Timed once, as each pass takes seconds. It fails if it needs a gibibyte.
fn a_billion_cells(_: &mut Criterion) {
    if !yardstick::is_measuring() {
        return;
    }
    let dir = tempfile::tempdir().unwrap();
    synthetic::run(10_000, 100_000, 1, "").save(dir.path()).unwrap();
    let start = Instant::now();
    report::write(dir.path(), &Run::open(dir.path()).unwrap()).unwrap();
    let seconds = start.elapsed().as_secs_f64();
    println!(
        "10,000 mutants, 100,000 tests: {seconds:.2} s to open, analyse and write, or {seconds:.2} ns a cell"
    );
    if let Some(mebibytes) = yardstick::peak_mebibytes(std::process::id()) {
        println!("peak memory: {mebibytes:.0} MiB");
        assert!(mebibytes < 1024.0);
    }
}

criterion_group!(benches, usual_sizes, a_billion_cells);
criterion_main!(benches);
