//! Shards, the gate on the score, survivors for code review, and the ways to start the program.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::diffs::shell;
use crate::sandbox::{Exit, Sandbox, files_under};

/// Runs every shard, checks that their merge has the files of the folder `whole`, and gives their sizes.
fn check_shards(sandbox: &Sandbox, options: &str, count: usize) -> Vec<usize> {
    let folders: Vec<_> = (1..=count).map(|number| format!("../{number}-of-{count}")).collect();
    let run = |(number, out): (usize, &String)| {
        sandbox.mutarena(&format!("run {options} --shard {number}/{count} --out {out}")).expect(0, &[]);
        sandbox.read(&format!("{out}/mutants.csv")).lines().count() - 1
    };
    let sizes = (1..).zip(&folders).map(run).collect();
    let merged = format!("../merged-{count}");
    sandbox.mutarena(&format!("report {} --out {merged}", folders.join(" "))).expect(0, &[]);
    let contents = |folder: &str| {
        let files = files_under(&sandbox.path(folder)).into_iter();
        files.map(|file| (std::fs::read(sandbox.path(folder).join(&file)).unwrap(), file)).collect::<Vec<_>>()
    };
    let (whole, merged) = (contents("../whole"), contents(&merged));
    assert_eq!(whole.len(), merged.len());
    whole
        .iter()
        .zip(&merged)
        .for_each(|(a, b)| assert!(a == b, "{} differs in {count} shards", a.1.display()));
    sizes
}

#[test]
fn shards_are_even_and_merge_into_the_files_of_a_plain_run() {
    let sandbox = Sandbox::of_fixture("door");
    let options = "--suite statechart:transition,baseline:random --repeat 2";
    sandbox.mutarena(&format!("run {options} --out ../whole")).expect(0, &[]);
    for count in [1, 3, 7] {
        let sizes = check_shards(&sandbox, options, count);
        assert!(sizes[count - 1] > 0 && sizes.iter().all(|size| sizes[0] - size <= 1), "{sizes:?}");
    }
    sandbox.mutarena("report ../1-of-3 ../3-of-3").expect(2, &["missing: 2/3"]);
    sandbox.mutarena("report ../1-of-3 ../2-of-3 ../3-of-3 ../2-of-3").expect(2, &["both hold shard 2/3"]);
    sandbox.mutarena("report ../1-of-3 ../2-of-3 ../3-of-7").expect(2, &["the number of shards"]);
}

#[test]
fn more_shards_than_mutants_merge_and_only_the_merge_is_gated() {
    let code =
        "pub fn both(x: bool, y: bool) -> bool { x && y }\n#[test] fn t() { assert!(!both(true, false)) }";
    let sandbox = Sandbox::new(&[("src/lib.rs", code)]);
    let options = "--operators logical --no-doctests";
    sandbox.mutarena(&format!("run {options} --out ../whole")).expect(0, &[]);
    assert_eq!(check_shards(&sandbox, options, 4), [1, 1, 1, 0]);
    sandbox.mutarena("run --shard 1/3 --min-score 50").expect(2, &["the `report` that merges"]);
    let gate = |least| {
        sandbox.mutarena(&format!("report ../1-of-4 ../2-of-4 ../3-of-4 ../4-of-4 --min-score {least}"))
    };
    gate("66.6").expect(0, &[]);
    gate("66.7%").expect(1, &["scores 2 of 3"]);
}

#[test]
fn survivors_are_placed_in_the_repository_and_their_text_stays_text() {
    let code =
        "#[path = \"a,b: 100%.rs\"] pub mod m;\n#[test] fn t() { m::rest(7); assert_eq!(m::sum(2, 3), 5) }";
    let module =
        "pub fn sum(a: u32, b: u32) -> u32 { a + b }\n/* é */ pub fn rest(a: u32) -> u32 { a % 4 }\n";
    let sandbox = Sandbox::new(&[("src/lib.rs", code), ("src/a,b: 100%.rs", module)]);
    shell(&sandbox, "git init -q ..");
    sandbox.run("--operators arithmetic --no-doctests");

    let mut run = mutarena::experiment::Run::open(&sandbox.path("mutarena.out")).unwrap();
    let results = &mut run.subjects[0].results;
    let survivors = results.mutants.iter().filter(|mutant| mutant.line == 2).count();
    let first = results.mutants.iter_mut().find(|mutant| mutant.line == 2).unwrap();
    first.description = "a % {b}[0](c)\n::error::d".into();
    let (id, range) = (first.id.clone(), first.edits[0].range.clone());
    let column = |offset| module[..offset].lines().last().unwrap().chars().count() + 1;
    let (start, end) = (column(range.start), column(range.end));
    run.save(&sandbox.path("mutarena.out")).unwrap();

    let report = "report mutarena.out --sarif out.sarif --github-annotations --min-score 100";
    let printed = sandbox.mutarena(report).expect(1, &[]).stdout;
    let annotations: Vec<_> = printed.lines().filter(|line| line.trim_start().starts_with("::")).collect();
    assert_eq!(annotations.len(), survivors);
    let expected = format!(
        "::warning file=sample/src/a%2Cb%3A 100%25.rs,line=2,col={start},endColumn={end},title=mutarena::\
         No test detects this mutant: a %25 {{b}}[0](c)%0A::error::d (mutarena show {id})"
    );
    assert_eq!(annotations[0], expected);

    let log: Value = serde_json::from_str(&sandbox.read("out.sarif")).unwrap();
    let found = log["runs"][0]["results"].as_array().unwrap();
    assert_eq!(found.len(), survivors);
    assert!(found[0]["message"]["text"].as_str().unwrap().contains(r"a % {{b}}\[0\](c)"));
    let place = &found[0]["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "sample/src/a%2Cb%3A%20100%25.rs");
    assert_eq!(
        place["region"],
        json!({ "startLine": 2, "startColumn": start, "endLine": 2, "endColumn": end })
    );
}

#[test]
fn it_runs_as_a_cargo_subcommand_and_writes_completions() {
    let through_cargo = |arguments: &[&str]| {
        Exit::of(
            Command::new(Path::new(env!("CARGO_BIN_EXE_mutarena")).with_file_name("cargo-mutarena"))
                .arg("mutarena")
                .args(arguments),
        )
    };
    through_cargo(&["run", "--lost"]).expect(2, &["Usage: cargo mutarena run"]);
    through_cargo(&["completions", "bash"]).expect(0, &["--in-diff", "complete -F _mutarena"]);
}
