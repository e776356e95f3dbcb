//! A later run reuses only what still holds, and its files are those of a run with no cache.

use std::fs::{self, File};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::durable::quick_door;
use crate::sandbox::{Exit, Sandbox, files_under};

const RUN: &str = "run --operators condition --no-doctests";
const ALL: &str = "reusing all";

/// Each number below is the least that one band takes, and the test probes each band at 5. So an edit changes verdicts.
const BANDS: &str = r#"
    pub fn bands(least: [i32; 10], probe: i32) -> i32 {
        let mut n = 0;
        BANDS
        n
    }
    const CODE: i32 = 0;
    #[test] fn probes() {
        let read = |path| std::fs::read_to_string(path).unwrap().trim().parse().unwrap();
        let test = 0;
        let least = [
            CODE, test, read("data.txt"), read("linked.txt"), read("../beside.txt"), helper::LEAST,
            if cfg!(feature = "high") { 9 } else { 0 }, env!("CONFIGURED").parse().unwrap(),
            std::env::var("LEAST").unwrap().parse().unwrap(), include!("../../included.txt"),
        ];
        assert_eq!(bands(least, 5), least.iter().filter(|&&it| it < 5).count() as i32);
    }"#;

/// A file, and its text with a low band and with a high one.
const EDITS: [(&str, &str, &str); 10] = [
    ("src/lib.rs", "CODE: i32 = 0", "CODE: i32 = 9"),
    ("src/lib.rs", "test = 0", "test = 9"),
    ("data.txt", "0", "9"),
    ("../behind-link.txt", "0", "9"),
    ("../beside.txt", "0", "9"),
    ("../helper/src/lib.rs", "= 0", "= 9"),
    ("../flags", "low", "high"),
    ("../.cargo/config.toml", "'0'", "'9'"),
    ("../variable", "0", "9"),
    ("../included.txt", "0", "9"),
];

fn banded() -> Sandbox {
    let bands: String = (0..10).map(|at| format!("if least[{at}] < probe {{ n += 1 }}\n")).collect();
    let sandbox = Sandbox::new(&[
        ("src/lib.rs", &BANDS.replace("BANDS", &bands)),
        ("../helper/Cargo.toml", "[package]\nname = 'helper'\nedition = '2021'"),
        ("../helper/src/lib.rs", "pub const LEAST: i32 = 0;"),
        ("../.cargo/config.toml", "[env]\nCONFIGURED = '0'"),
    ]);
    EDITS
        .iter()
        .filter(|(file, ..)| !sandbox.path(file).exists())
        .for_each(|(file, low, _)| sandbox.write(file, low));
    let more = "[features]\nlow = []\nhigh = []\n[dependencies]\nhelper.path = '../helper'";
    sandbox.write("Cargo.toml", &(sandbox.read("Cargo.toml") + more));
    std::os::unix::fs::symlink(sandbox.path("../behind-link.txt"), sandbox.path("linked.txt")).unwrap();
    sandbox
}

fn run_banded(sandbox: &Sandbox, options: &str) -> Exit {
    let mut command = sandbox.command(&format!("{RUN} --features {} {options}", sandbox.read("../flags")));
    Exit::of(command.env("LEAST", sandbox.read("../variable"))).expect(0, &[])
}

/// Keeps the file's length and its time of change, as an editor or `mv` may.
fn toggle(sandbox: &Sandbox, (file, low, high): (&str, &str, &str)) {
    let modified = sandbox.path(file).metadata().unwrap().modified().unwrap();
    let (from, to) = if sandbox.read(file).contains(low) { (low, high) } else { (high, low) };
    sandbox.replace(file, from, to);
    File::open(sandbox.path(file)).unwrap().set_modified(modified).unwrap();
}

fn check_edits(seed: u64, count: usize) {
    let (sandbox, mut rng) = (banded(), ChaCha8Rng::seed_from_u64(seed));
    let mut edits: Vec<_> = EDITS.into_iter().cycle().take(count.next_multiple_of(EDITS.len())).collect();
    edits.shuffle(&mut rng);
    run_banded(&sandbox, "");
    for edit in edits.into_iter().take(count) {
        let before = sandbox.results().verdicts();
        toggle(&sandbox, edit);
        let mode = if rng.random_bool(0.3) { "--first-kill" } else { "" };
        run_banded(&sandbox, mode);
        assert_ne!(sandbox.results().verdicts(), before, "after {edit:?}");
        run_banded(&sandbox, &format!("{mode} --no-cache --out ../plain"));
        sandbox.assert_same_files("mutarena.out", "../plain");
    }
}

#[test]
fn a_few_edits_leave_no_stale_verdict() {
    check_edits(1, 2);
}

#[test]
#[ignore = "slow: .ci/durable runs it"]
fn no_series_of_edits_leaves_a_stale_verdict() {
    check_edits(2, 20);
}

fn cached_files(sandbox: &Sandbox, is_wanted: impl Fn(&str) -> bool) -> Vec<PathBuf> {
    let cache = sandbox.path("../cache");
    let paths = files_under(&cache).into_iter().map(|it| cache.join(it));
    // The links lead out of the sandbox.
    paths.filter(|it| !it.is_symlink() && is_wanted(it.to_str().unwrap())).collect()
}

#[test]
fn an_unchanged_run_builds_nothing_and_damage_is_named() {
    let sandbox = banded();
    sandbox.write("mutarena.toml", "[equivalent]\nnone = 'there is no such mutant'");
    let run = |log: &str| {
        let mut command = sandbox.command("run --no-doctests --features low");
        let status = command.env("LEAST", "0").stdout(File::create(sandbox.path(log)).unwrap());
        Exit::of(status).expect(0, &["no mutant has this id"])
    };
    run("log.txt");
    let first = sandbox.results();
    sandbox.write("src/lib.rs", &sandbox.read("src/lib.rs"));
    assert!(!run("log.txt").expect(0, &[ALL]).stderr.contains("Building"));
    assert_eq!(sandbox.results(), first);

    let files = cached_files(&sandbox, |name| name.ends_with(".log") || name.ends_with("findings"));
    assert_eq!(files.len(), 3);
    for file in &files {
        let mut bytes = fs::read(file).unwrap();
        let middle = bytes.len() / 2;
        bytes[middle] ^= 1;
        fs::write(file, bytes).unwrap();
    }
    let said = run("log.txt").stderr;
    assert_eq!(
        (said.matches("in the cache is damaged").count(), said.contains("reusing")),
        (3, false),
        "{said}"
    );
    assert_eq!(sandbox.results(), first);
}

#[test]
fn a_further_suite_or_repeat_runs_only_its_new_tests() {
    let sandbox = quick_door();
    sandbox.run("--suite statechart:transition,baseline:random");
    let more = "run --suite statechart,baseline:random --repeat 2";
    sandbox.mutarena(more).expect(0, &["running only the new tests"]);
    sandbox.mutarena(&format!("{more} --no-cache --out ../plain")).expect(0, &[]);
    sandbox.assert_same_files("mutarena.out", "../plain");

    // With the findings gone, as after a kill near the end, every row comes from the ledger.
    cached_files(&sandbox, |name| name.ends_with("findings"))
        .iter()
        .for_each(|it| fs::remove_file(it).unwrap());
    let said = sandbox.mutarena(more).expect(0, &["verdicts of generated tests\n"]).stderr;
    assert!(!said.contains("reusing 0"), "{said}");
    sandbox.assert_same_files("mutarena.out", "../plain");
}

#[test]
fn after_an_edit_the_last_killer_goes_first_and_dependencies_stay_built() {
    let bands: String = (0..20).map(|at| format!("if a > {at} {{ return {at} }}\n")).rev().collect();
    let source = format!(
        r#"pub fn band(a: i32) -> i32 {{ {bands} -1 }}
        fn log(name: &str) {{
            let mut log = std::fs::File::options().append(true).open(std::env::var("LOG").unwrap()).unwrap();
            std::io::Write::write_all(&mut log, name.as_bytes()).unwrap();
        }}
        #[test] fn a_looks() {{ log("a"); band(0); }}
        #[test] fn b_kills() {{ log("b"); (0..=20).for_each(|a| assert_eq!(band(a), a - 1)) }}"#
    );
    let sandbox = Sandbox::new(&[
        ("src/lib.rs", &source),
        ("mutarena.toml", "writable = ['../logs']"),
        ("../helper/Cargo.toml", "[package]\nname = 'helper'\nedition = '2021'"),
        ("../helper/src/lib.rs", ""),
    ]);
    sandbox.write("Cargo.toml", &(sandbox.read("Cargo.toml") + "[dependencies]\nhelper.path = '../helper'"));
    let run = || {
        sandbox.write("../logs/runs", "");
        let mut command = sandbox.command(&format!("{RUN} --first-kill --jobs 1"));
        Exit::of(command.env("LOG", sandbox.path("../logs/runs"))).expect(0, &[]);
        let built = cached_files(&sandbox, |name| name.contains("libhelper") && name.ends_with(".rlib"));
        let built = built[0].metadata().unwrap().modified().unwrap();
        (sandbox.read("../logs/runs").matches('a').count(), built, sandbox.results())
    };
    let (looks, built, results) = run();
    assert_eq!((results.score().detected, results.score().total), (60, 60));
    sandbox.write("notes.txt", "an edit");
    let again = run();
    assert!(again.0 + 30 <= looks, "{} runs of the other test, after {looks}", again.0);
    assert_eq!((again.1, again.2), (built, results));
}

#[test]
fn what_is_old_or_too_much_is_pruned() {
    let sandbox = banded();
    let entry = |name: &str, days: u64, bytes: u64| {
        let folder = format!("../cache/mutarena/another-project/{name}");
        sandbox.write(&format!("{folder}/lock"), "");
        File::create(sandbox.path(&folder).join("sparse")).unwrap().set_len(bytes).unwrap();
        let lock = File::open(sandbox.path(&folder).join("lock")).unwrap();
        lock.set_modified(SystemTime::now() - Duration::from_hours(24 * days)).unwrap();
        (sandbox.path(&folder), lock)
    };
    let entries = [
        entry("build-1", 1, 6 << 30),
        entry("build-2", 2, 6 << 30),
        entry("build-3", 40, 0),
        entry("build-4", 50, 0),
    ];
    entries[3].1.lock().unwrap();
    run_banded(&sandbox, "");
    assert_eq!(entries.map(|(folder, _)| folder.exists()), [true, false, false, true]);
}
