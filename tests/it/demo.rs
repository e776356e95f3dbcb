//! The main job on the question checker.

use mutarena::mutate::{Level, Origin};

use crate::sandbox::{Sandbox, files_under};

const SUITES: [&str; 5] = [
    "statechart:transition",
    "collaboration:all-transition",
    "collaboration:all-path",
    "usecase:all-sequences",
    "baseline:random",
];

#[test]
fn the_demo_scores_every_strategy_and_its_files_do_not_depend_on_the_workers() {
    let sandbox = Sandbox::new(&[]);
    sandbox.mutarena("demo --jobs 2").expect(0, &SUITES);
    sandbox.mutarena("demo --jobs 1 --out serial").expect(0, &["baseline:own-tests"]);
    let files = files_under(&sandbox.path("mutarena.out"));
    for name in ["scores.csv", "mutants.csv", "tests.csv", "mutation.json"] {
        assert!(files.contains(&name.into()), "{name}");
    }
    for file in files {
        let [parallel, serial] =
            ["mutarena.out", "serial"].map(|out| std::fs::read(sandbox.path(out).join(&file)).unwrap());
        assert!(parallel == serial, "{} differs", file.display());
    }
    let results = sandbox.results();
    let seeded =
        |level| results.mutants.iter().filter(|it| it.origin == Origin::Seeded && it.level == level).count();
    assert_eq!([seeded(Level::Unit), seeded(Level::Integration)], [30, 20]);
    sandbox.mutarena("verify --sample 3").expect(0, &["3 of 3 mutants agree"]);
}

#[test]
fn a_low_score_fails_the_threshold() {
    let sandbox = Sandbox::of_fixture("projects/strict-lints");
    sandbox.mutarena("run --operators arithmetic --min-score 100").expect(1, &["below 100%"]);
    sandbox.mutarena("run --operators arithmetic --min-score 1").expect(0, &[]);
}

#[test]
fn a_crates_own_tests_are_measured_against_its_model() {
    let sandbox = Sandbox::of_fixture("door");
    sandbox.write(
        "tests/door.rs",
        "#[test] fn opens() { let mut door = sample::Door::new(); door.unlock(4).unwrap(); door.open() }",
    );
    let printed = sandbox.mutarena("measure --no-doctests").expect(0, &[]).stdout;
    let rows: Vec<String> =
        printed.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    assert_eq!(rows[1..], ["Door operations 2 3", "Door transitions 0 to 2 3"]);
}
