//! Reading and lowering a chart of 1,000 to 100,000 transitions in each format. The time for each must stay level.

mod yardstick;

use std::time::{Duration, Instant};

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use mutarena::model::load_files;
use yardstick::charts::charts;

fn median(mut time: impl FnMut() -> Duration) -> f64 {
    let mut times = [(); 5].map(|()| time());
    times.sort();
    times[2].as_secs_f64()
}

fn beside_a_cold_build(_: &mut Criterion) {
    let cold = |arguments: &[&str]| {
        median(|| yardstick::cold_cargo(arguments, tempfile::tempdir().unwrap().path()).1)
    };
    let (tests, build) = (cold(&["test", "--no-run"]), cold(&["build"]));
    println!("a cold `cargo test --no-run` takes {tests:.2} s, and a cold `cargo build` {build:.2} s");
    for file in charts(10_000) {
        let time = median(|| {
            let started = Instant::now();
            let _loaded = load_files(std::slice::from_ref(&file)).unwrap();
            started.elapsed()
        });
        let (name, millis) = (file.path.display(), time * 1000.0);
        println!("{name}: {millis:.0} ms, which is {:.3} and {:.3} of those", time / tests, time / build);
    }
}

fn read(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("read");
    group.sample_size(10);
    for transitions in [1_000, 10_000, 100_000] {
        for file in charts(transitions) {
            let format = file.path.extension().unwrap().to_string_lossy();
            group.throughput(Throughput::Elements(transitions as u64));
            group.bench_function(BenchmarkId::new(format, transitions), |bencher| {
                bencher.iter(|| load_files(std::slice::from_ref(&file)).unwrap());
            });
        }
    }
}

criterion_group!(benches, beside_a_cold_build, read);
criterion_main!(benches);
