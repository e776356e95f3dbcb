//! Times execution on the question checker, and sets it beside what cargo and libtest take in the same run.

mod yardstick;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use criterion::{Criterion, SamplingMode, Throughput};
use mutarena::analyze::{Cell, Row};
use mutarena::experiment::{self, Options};
use rayon::prelude::*;
use tempfile::TempDir;
use yardstick::stages::Stages;

const ROUNDS: usize = 5;

/// Runs every generated suite. Gives the cells whose test reaches a switched mutant, and the time that they took.
fn execute() -> (usize, Duration) {
    let (options, stages) = (
        Options { suites: yardstick::GENERATED.map(String::from).into(), ..Options::default() },
        Stages::default(),
    );
    let run = experiment::demo(&options, &stages).unwrap();
    let elapsed = stages.time_of("Running generated tests");
    // A mutant that is compiled alone has a stage of its own, and counts as reached by every test.
    let rows = run.subjects[0].results.matrix.rows.iter().filter_map(Row::cells);
    let reached = rows.map(|cells| cells.iter().filter(|cell| *cell != Cell::Unreached).count());
    let tests = run.subjects[0].results.tests.len();
    (reached.filter(|&count| count < tests).sum(), elapsed)
}

/// Builds the subject's tests from nothing. Gives the program of its unit tests, and the time.
fn cold_build(target: &Path) -> (PathBuf, Duration) {
    let (messages, elapsed) = yardstick::cold_cargo(&["test", "--no-run", "--message-format=json"], target);
    let unit_tests =
        cargo_metadata::Message::parse_stream(&messages[..]).find_map(|message| match message.unwrap() {
            cargo_metadata::Message::CompilerArtifact(it) if it.target.is_lib() => it.executable,
            _ => None,
        });
    (unit_tests.unwrap().into(), elapsed)
}

/// With every core starting processes, as every core settles cells.
fn time_per_process(program: &Path) -> Duration {
    const PROCESSES: u32 = 1000;
    let listed = String::from_utf8(Command::new(program).arg("--list").output().unwrap().stdout).unwrap();
    let test = listed.split_once(": test").unwrap().0;
    let started = Instant::now();
    (0..PROCESSES).into_par_iter().for_each(|_| {
        assert!(
            Command::new(program).args(["--exact", test]).stdout(Stdio::null()).status().unwrap().success()
        );
    });
    started.elapsed() / PROCESSES
}

fn whole_demo(out: &Path) -> Duration {
    let started = Instant::now();
    let output =
        Command::new(env!("CARGO_BIN_EXE_mutarena")).arg("demo").arg("--out").arg(out).output().unwrap();
    assert!(output.status.success());
    started.elapsed()
}

fn median(rounds: Vec<(Duration, Duration)>) -> (Duration, Duration, f64) {
    let [a, b] =
        yardstick::median_pair(rounds.iter().map(|(a, b)| [a, b].map(Duration::as_secs_f64)).collect());
    (Duration::from_secs_f64(a), Duration::from_secs_f64(b), a / b)
}

fn main() {
    let (mut wholes, mut singles, mut cells) = (Vec::new(), Vec::new(), 0);
    for _ in 0..ROUNDS {
        let folder = TempDir::new().unwrap();
        let (program, build) = cold_build(&folder.path().join("target"));
        wholes.push((whole_demo(&folder.path().join("out")), build));
        let elapsed;
        (cells, elapsed) = execute();
        singles.push((time_per_process(&program), elapsed / cells as u32));
    }
    let (demo, build, ratio) = median(wholes);
    println!(
        "the demo takes {demo:.2?}, and a cold `cargo test --no-run` {build:.2?}: {ratio:.1} times as long"
    );
    let (process, cell, ratio) = median(singles);
    println!(
        "each of {cells} cells takes {cell:.2?}, and a test process {process:.2?}: {ratio:.0} times as fast"
    );

    let mut criterion = Criterion::default().configure_from_args();
    let mut group = criterion.benchmark_group("question-checker");
    group.sample_size(10).sampling_mode(SamplingMode::Flat).throughput(Throughput::Elements(cells as u64));
    group.warm_up_time(Duration::from_millis(1)).measurement_time(Duration::from_secs(1));
    group.bench_function("execute", |bencher| {
        bencher.iter_custom(|runs| (0..runs).map(|_| execute().1).sum())
    });
    group.finish();
}
