//! The execution stage with two workers, beside one.
//!
//! An argument chooses the rows whose name holds it, such as `checker`.

mod yardstick;

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::Path;

use mutarena::experiment::{self, Options};
use yardstick::made_up::{self, Size};
use yardstick::stages::Stages;
use yardstick::{is_measuring, median_pair, sized, verdict};

const TARGET: f64 = 1.8;

fn main() {
    let dial = made_up::subject(Size { transitions: 100, functions: sized(200, 2) });
    let generated = |repeats| Options {
        suites: yardstick::GENERATED[..sized(yardstick::GENERATED.len(), 1)]
            .iter()
            .map(|&it| it.into())
            .collect(),
        repeat: NonZeroU32::new(sized(repeats, 1)).unwrap(),
        ..Options::default()
    };
    let own = Options { suites: vec!["baseline:own-tests".into()], no_doctests: true, ..Options::default() };
    let tasks = [
        ("The question checker, 10 repeats", yardstick::question_checker(), generated(10), "generated tests"),
        ("A made-up crate of 200 functions", dial.path(), own, "the project's own tests"),
    ];
    println!("| Subject | Running | One worker | Two workers | Ratio | Target {TARGET} |");
    println!("| --- | --- | --: | --: | --: | --- |");
    for (name, subject, options, tests) in tasks.into_iter().filter(|(name, ..)| yardstick::is_chosen(name)) {
        // The two take turns, so that a change in the machine's speed meets both.
        let round = |_| [1, 2].map(|jobs| seconds(subject, &options, jobs, &format!("Running {tests}")));
        let [one, two] = median_pair((0..if is_measuring() { 3 } else { 1 }).map(round).collect());
        let ratio = one / two;
        println!(
            "| {name} | {tests} | {one:.2} s | {two:.2} s | {ratio:.2} | {} |",
            verdict(ratio >= TARGET)
        );
    }
}

fn seconds(subject: &Path, options: &Options, jobs: usize, stage: &str) -> f64 {
    let (mut options, stages) =
        (Options { jobs: NonZeroUsize::new(jobs), ..options.clone() }, Stages::default());
    options.mutants.no_cache = true;
    let _run = experiment::run(&[subject.into()], &options, &stages).unwrap();
    stages.time_of(stage).as_secs_f64()
}
