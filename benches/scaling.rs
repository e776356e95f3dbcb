//! Time and peak memory of a cold run at one and at ten times the size, in mutants, tests and model.
//!
//! An argument chooses the rows whose name holds it, such as `transitions`.

mod yardstick;

use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

use mutarena::analyze::SubjectResults;
use mutarena::experiment::Run;
use tempfile::TempDir;
use yardstick::made_up::{self, Size};
use yardstick::{sized, verdict};

struct Measured {
    count: f64,
    seconds: f64,
    mebibytes: f64,
}

type Count = fn(&SubjectResults) -> usize;

fn main() {
    let (mutants, tests): (Count, Count) = (|it| it.mutants.len(), |it| it.tests.len());
    let dial = |transitions, functions, options: &str, count| {
        measure(made_up::subject(Size { transitions, functions }).path(), options, count)
    };
    let (functions, transitions) = (sized(40, 1), sized(500, 20));
    let chart_suites = "--suite statechart:state,statechart:transition,statechart:transition-pair,\
                        statechart:round-trip,statechart:full-predicate,statechart:sneak-path";
    let tasks: [(&str, &dyn Fn(usize) -> Measured); 4] = [
        ("Mutants, against the same generated tests", &|times| {
            dial(
                transitions,
                functions * times,
                "--suite statechart:transition,statechart:round-trip",
                mutants,
            )
        }),
        ("Mutants, with as many more own tests", &|times| {
            dial(100, functions * times, "--suite baseline:own-tests --no-doctests", mutants)
        }),
        ("Tests of the question checker, by repeats", &|times| {
            let options =
                format!("--repeat {} --suite {}", sized(5, 1) * times, sized("default", "baseline:random"));
            measure(yardstick::question_checker(), &options, tests)
        }),
        ("Transitions, with six state chart suites", &|times| {
            let options = format!("{chart_suites} --max-goals 1000000");
            dial(transitions * times, 4, &options, |it| it.profile.model.transitions)
        }),
    ];
    println!(
        "| What grows | From | To | Ratio | Time | Ratio | Peak memory | Ratio | No faster than the work |"
    );
    println!("| --- | --: | --: | --: | --: | --: | --: | --: | --- |");
    for (name, run) in tasks.into_iter().filter(|(name, _)| yardstick::is_chosen(name)) {
        let (small, large) = (run(1), run(sized(10, 2)));
        let (work, time, memory) =
            (large.count / small.count, large.seconds / small.seconds, large.mebibytes / small.mebibytes);
        println!(
            "| {name} | {} | {} | {work:.1} | {:.1} to {:.1} s | {time:.1} | {:.0} to {:.0} MiB | {memory:.1} | {} |",
            small.count,
            large.count,
            small.seconds,
            large.seconds,
            small.mebibytes,
            large.mebibytes,
            verdict(time.max(memory) <= work)
        );
    }
    println!(
        "\nTimes include the builds and the report. Memory is that of mutarena's own process, without rustc's."
    );
}

fn measure(subject: &Path, options: &str, count: Count) -> Measured {
    let folder = TempDir::new().unwrap();
    let mut command = yardstick::mutarena(folder.path(), &format!("run --no-cache {options}"));
    let (started, mut mebibytes) = (Instant::now(), 0.0);
    let mut child = command.arg(subject).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    while child.try_wait().unwrap().is_none() {
        mebibytes = yardstick::peak_mebibytes(child.id()).unwrap_or(mebibytes);
        std::thread::sleep(Duration::from_millis(5));
    }
    let seconds = started.elapsed().as_secs_f64();
    assert!(child.wait().unwrap().success(), "{command:?} fails");
    let run = Run::open(&folder.path().join("mutarena.out")).unwrap();
    Measured { count: count(&run.subjects[0].results) as f64, seconds, mebibytes }
}
