//! The question checker's whole experiment, beside cargo-gamma run once on each of its distinct suites, exported.
//!
//! It installs the peers under `target/`, unless `PEERS` names their root.

mod yardstick;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use mutarena::analyze::{SubjectResults, SuiteRecord};
use mutarena::experiment::{Run, seed_of};
use tempfile::TempDir;
use yardstick::peers::{Timing, copy_folder, gamma, install, time};
use yardstick::{question_checker, verdict};

const EXPERIMENT: &str = "run --repeat 30 --controls all --no-cache";
/// The operators that cargo-gamma is given.
const MATCHING: &str = "--operators classic";
/// cargo-gamma's total is extrapolated from this many suites.
const SAMPLE: usize = 3;
const TARGET: f64 = 100.0;
/// `generate` cannot write these as `run` has them, so cargo-gamma is spared them.
const NOT_EXPORTED: [&str; 2] = ["baseline:own-tests", "baseline:reduced-random"];

fn main() {
    if !yardstick::is_measuring() {
        return;
    }
    let peers = install();
    let ((own, run), (matched, _)) = (experiment(""), experiment(MATCHING));
    let suites = distinct_suites(&run.subjects[0].results);
    println!("`mutarena {EXPERIMENT}`: {own} viable mutants, with {} distinct suites.", suites.len());
    println!("With `{MATCHING}`: {matched}.\n");

    println!("| Suite | Repeat | Tests | Steps | cargo-gamma |\n| --- | --: | --: | --: | --: |");
    let measure = |&(steps, suite): &(usize, &SuiteRecord)| {
        let source = exported(&suite.name, seed_of(run.seed, suite.repeat));
        let timing = gamma(&peers, &source);
        assert!(timing.viable > 0.0, "cargo-gamma judges no mutant");
        println!("| {} | {} | {} | {steps} | {timing} |", suite.name, suite.repeat, suite.tests.len());
        timing
    };
    // The middle one of each equal part, by size.
    let sample: Vec<_> =
        (0..SAMPLE).map(|part| measure(&suites[(2 * part + 1) * suites.len() / (2 * SAMPLE)])).collect();
    let largest = measure(suites.last().unwrap());
    let mean = |of: fn(&Timing) -> f64| sample.iter().map(of).sum::<f64>() / SAMPLE as f64;
    let total = Timing { seconds: mean(|it| it.seconds) * suites.len() as f64, viable: mean(|it| it.viable) };

    println!(
        "\n| cargo-gamma on | Time | Ratio | Target | | With its operators |\n| --- | --: | --: | --: | --- | --: |"
    );
    let all = format!("each distinct suite, extrapolated from the first {SAMPLE} above");
    for (name, peer, target) in [(all.as_str(), total, TARGET), ("the largest suite", largest, 1.0)] {
        let [ratio, matched] = [own, matched].map(|it| it.times_as_fast_as(peer));
        let (seconds, verdict) = (peer.seconds, verdict(ratio >= target));
        println!("| {name} | {seconds:.0} s | {ratio:.1} | {target} | {verdict} | {matched:.1} |");
    }
}

fn experiment(options: &str) -> (Timing, Run) {
    let folder = TempDir::new().unwrap();
    let seconds =
        time(yardstick::mutarena(folder.path(), &format!("{EXPERIMENT} {options}")).arg(question_checker()));
    let run = Run::open(&folder.path().join("mutarena.out")).unwrap();
    (Timing { seconds, viable: run.subjects[0].results.score().total as f64 }, run)
}

/// One for each set of tests, with its steps, the smallest first. Controls are not counted.
fn distinct_suites(results: &SubjectResults) -> Vec<(usize, &SuiteRecord)> {
    let mut distinct = BTreeMap::new();
    for suite in results.chosen_suites().filter(|suite| !NOT_EXPORTED.contains(&suite.name.as_str())) {
        distinct.entry(BTreeSet::from_iter(suite.tests.iter().map(|member| member.test))).or_insert(suite);
    }
    let sized = distinct.into_iter().filter(|(tests, _)| !tests.is_empty());
    let mut sized: Vec<(usize, _)> = sized
        .map(|(tests, suite)| (tests.iter().map(|&test| results.tests[test].steps.len()).sum(), suite))
        .collect();
    sized.sort_by_key(|&(steps, _)| steps);
    sized
}

/// A copy of the subject whose only tests are the suite's, saved where the file's first lines say.
fn exported(suite: &str, seed: u64) -> TempDir {
    let source = TempDir::new().unwrap();
    let root = source.path().join("crate");
    copy_folder(question_checker(), &root);
    remove_own_tests(&root);

    let arguments = format!("generate --suite {suite} --seed {seed} --format rust");
    let mut generate = yardstick::mutarena(source.path(), &arguments);
    let output = generate.arg(question_checker()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let text = String::from_utf8(output.stdout).unwrap();
    let after = |start: &str| text.lines().find_map(|line| line.strip_prefix(start));
    let file = root.join(after("// Save this file as ").unwrap().trim_end_matches(['.', ',']));
    fs_err::create_dir_all(file.parent().unwrap()).unwrap();
    fs_err::write(file, &text).unwrap();
    if let Some((line, parent)) = after("// and add `").and_then(|rest| rest.split_once("` to ")) {
        let parent = root.join(parent.trim_end_matches('.'));
        fs_err::write(&parent, format!("{}\n{line}\n", fs_err::read_to_string(&parent).unwrap())).unwrap();
    }
    source
}

/// Each of the subject's unit test modules ends its file.
fn remove_own_tests(root: &Path) {
    fs_err::remove_dir_all(root.join("tests")).unwrap();
    _ = fs_err::remove_dir_all(root.join("target"));
    for file in fs_err::read_dir(root.join("src")).unwrap().map(|entry| entry.unwrap().path()) {
        let text = fs_err::read_to_string(&file).unwrap();
        fs_err::write(file, text.split("#[cfg(test)]").next().unwrap()).unwrap();
    }
}
