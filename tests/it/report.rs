//! `report` and `show`, on a run that the first release stored.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use mutarena::analyze::{Cell, Row};
use mutarena::experiment::Run;
use tempfile::TempDir;

fn stored() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/stored-run-1")
}

fn mutarena(dir: &Path, args: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_mutarena")).current_dir(dir).args(args).output().unwrap()
}

/// A folder whose `mutarena.out` holds the stored run after a change.
fn folder_with(change: impl FnOnce(&mut Run)) -> TempDir {
    let (dir, mut run) = (TempDir::new().unwrap(), Run::open(&stored()).unwrap());
    change(&mut run);
    run.save(&dir.path().join("mutarena.out")).unwrap();
    dir
}

fn succeed(dir: &TempDir, args: &[&str]) -> String {
    let output = mutarena(dir.path(), args);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn refuse(dir: &TempDir, args: &[&str]) -> String {
    let output = mutarena(dir.path(), args);
    assert_eq!(output.status.code(), Some(2));
    String::from_utf8(output.stderr).unwrap()
}

fn read(dir: &TempDir, file: &str) -> String {
    fs_err::read_to_string(dir.path().join("mutarena.out").join(file)).unwrap()
}

fn rows(dir: &TempDir, file: &str) -> Vec<BTreeMap<String, String>> {
    csv::Reader::from_reader(read(dir, file).as_bytes()).deserialize().map(Result::unwrap).collect()
}

#[test]
fn a_run_stored_in_the_first_format_still_gives_its_verdicts() {
    let dir = TempDir::new().unwrap();
    let summary = succeed(&dir, &["report", stored().to_str().unwrap(), "--out", "mutarena.out"]);
    let verdicts: Vec<_> = rows(&dir, "mutants.csv").iter().map(|row| row["verdict"].clone()).collect();
    let expected = "killed timeout survived killed unreached survived unviable equivalent";
    assert_eq!(verdicts.join(" "), expected);
    assert!(summary.contains("50.0% (3/6)") && summary.contains("`Sum::terms` varies"), "{summary}");
}

/// Unlike the made-up run, this one has real options, mutants and drawings, whose types other modules own.
#[test]
fn a_stored_demo_of_the_first_format_keeps_its_options_and_drawings() {
    let run = Run::open(&stored().with_file_name("stored-demo-1")).unwrap();
    let (options, results) = (&run.subjects[0].recipe.options, &run.subjects[0].results);
    assert_eq!(options.suites, ["statechart:state", "usecase:scenario"]);
    assert_eq!((&options.mutants.operators[..], options.bounds.n_paths), (&["none".to_owned()][..], 10));
    assert_eq!((results.mutants.len(), results.drawings.len(), results.suites.len()), (50, 9, 3));
}

#[test]
fn scores_can_be_recomputed_from_the_matrix_and_the_tests() {
    let dir = folder_with(|_| ());
    succeed(&dir, &["report", "mutarena.out", "--matrix", "mutarena.out/matrix.csv"]);
    let [scores, mutants, tests, matrix] =
        ["scores.csv", "mutants.csv", "tests.csv", "matrix.csv"].map(|file| rows(&dir, file));
    let strength = |oracle: &str| ["crash", "model", "output", "trace"].iter().position(|&it| it == oracle);
    assert_eq!(scores.len(), 2 * 2 * 4 * 3);
    for score in &scores {
        let members: Vec<_> = tests
            .iter()
            .filter(|it| it["suite"] == score["suite"] && it["repeat"] == score["repeat"])
            .collect();
        let viable: BTreeSet<_> = mutants
            .iter()
            .filter(|it| !["unviable", "equivalent"].contains(&it["verdict"].as_str()))
            .filter(|it| score["level"] == "all" || score["level"] == it["level"])
            .map(|it| &it["mutant"])
            .collect();
        let detected: BTreeSet<_> = matrix
            .iter()
            .filter(|it| strength(&it["oracle"]) <= strength(&score["oracle"]))
            .filter(|it| viable.contains(&it["mutant"]) && members.iter().any(|of| of["test"] == it["test"]))
            .map(|it| &it["mutant"])
            .collect();
        let steps = members.iter().map(|it| it["steps"].parse::<usize>().unwrap()).sum();
        let written = ["tests", "steps", "detected", "total"].map(|it| score[it].parse::<usize>().unwrap());
        assert_eq!(written, [members.len(), steps, detected.len(), viable.len()], "{score:?}");
        assert_eq!(score["score"].parse(), Ok(detected.len() as f64 / viable.len() as f64));
    }
}

#[test]
fn the_same_run_gives_the_same_bytes() {
    let files = || {
        let dir = folder_with(|_| ());
        succeed(&dir, &["report", "mutarena.out"]);
        let all = walkdir::WalkDir::new(dir.path()).sort_by_file_name().into_iter().map(Result::unwrap);
        all.filter_map(|entry| fs_err::read(entry.path()).ok()).collect::<Vec<_>>()
    };
    assert!(files().len() >= 5 && files() == files());
}

#[test]
fn a_replacement_at_its_location_gives_the_mutant() {
    let dir = folder_with(|run| {
        let results = &mut run.subjects[0].results;
        let source = "// é\r\n\tlet é = a\r\n + b;".to_string() + &" ".repeat(200);
        results.mutants[0].edits[0].range = source.find('a').unwrap()..source.find(';').unwrap();
        results.mutants[1].edits[0].range = 0..0;
        results.sources.insert("src/lib.rs".into(), source);
    });
    succeed(&dir, &["report", "mutarena.out"]);
    let report: serde_json::Value = serde_json::from_str(&read(&dir, "mutation.json")).unwrap();
    let mutant = &report["files"]["src/lib.rs"]["mutants"][0];
    let place =
        serde_json::json!({ "start": { "line": 2, "column": 10 }, "end": { "line": 3, "column": 5 } });
    assert_eq!((&mutant["location"], mutant["status"].as_str()), (&place, Some("Killed")));
}

#[test]
fn no_name_becomes_a_formula() {
    let dir = folder_with(|run| {
        let results = &mut run.subjects[0].results;
        results.name = "=1+1".into();
        results.mutants[0].description = "-x, \"y\"\nz".into();
        results.suites[0].tests[0].name = "@SUM(A1)".into();
    });
    succeed(&dir, &["report", "mutarena.out"]);
    assert_eq!(rows(&dir, "scores.csv")[0]["subject"], "'=1+1");
    assert_eq!(rows(&dir, "mutants.csv")[0]["description"], "'-x, \"y\"\nz");
    assert_eq!(rows(&dir, "tests.csv")[0]["name"], "'@SUM(A1)");
}

#[test]
fn first_kill_has_no_matrix() {
    let dir = folder_with(|run| {
        let Row::Judged(cells) = &mut run.subjects[0].results.matrix.rows[0] else { unreachable!() };
        cells.set(1, Cell::Skipped);
    });
    assert!(refuse(&dir, &["report", "mutarena.out", "--matrix", "m.csv"]).contains("`--first-kill`"));
    assert!(!dir.path().join("m.csv").exists());
}

#[test]
fn report_never_replaces_another_run() {
    let dir = folder_with(|run| run.seed += 1);
    let message = refuse(&dir, &["report", stored().to_str().unwrap(), "--out", "mutarena.out"]);
    assert!(message.contains("holds another run"), "{message}");
    assert!(refuse(&dir, &["report", "nowhere"]).contains("holds no stored run"));
}

#[test]
fn show_gives_the_diff_the_verdict_and_the_shortest_test() {
    let dir = folder_with(|_| ());
    let text = succeed(&dir, &["show", "m0"]);
    for part in ["-let x = a + b;\n+let x = a - b;\n", "verdict: killed", "1. add(0)\n   2. total()"] {
        assert!(text.contains(part), "{text}");
    }
    assert!(succeed(&dir, &["show", "m5"]).contains("seen only by the trace oracle"));
    assert!(succeed(&dir, &["show", "m7"]).contains("equivalent (b is zero)"));
    assert!(refuse(&dir, &["show", "m"]).contains("8 ids start with `m`"));
    assert!(refuse(&dir, &["show", "x99"]).contains("has no mutant `x99`"));
}
