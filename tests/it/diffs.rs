//! `--in-diff`, on what `git diff` and `diff -u` really write.

use std::collections::BTreeSet;

use crate::sandbox::{Exit, Sandbox};

const LIB: &str = "\
#[path = \"grö ße.rs\"]
pub mod size;
mod old;

pub fn sum(a: u32, b: u32) -> u32 {
    a + b
}

pub fn area(a: u32, b: u32) -> u32 {
    a * b
}

#[test]
fn sums() {
    assert_eq!(sum(2, 3), 5);
}
";
const HALF: &str = "// Halves.\n// Rounds down.\npub fn half(a: u32) -> u32 {\n    a / 2\n}\n";

pub fn shell(sandbox: &Sandbox, script: &str) {
    Exit::of(&mut sandbox.bash(script)).expect(0, &[]);
}

/// A project in a subfolder of its repository, beside a copy of itself, with all of it staged.
fn project() -> Sandbox {
    let files =
        [("src/lib.rs", LIB), ("src/grö ße.rs", HALF), ("src/old.rs", HALF), ("../src/lib.rs", "//\n")];
    let sandbox = Sandbox::new(&files);
    shell(&sandbox, "cp -r . ../before; git init -q ..; git add ..; git write-tree > ../.git/base");
    sandbox
}

fn write_diff(sandbox: &Sandbox, command: &str) {
    shell(
        sandbox,
        &format!("git add . ../src; base=$(cat ../.git/base); ({command}) > ../diff || [ -s ../diff ]"),
    );
}

/// The lines that get arithmetic mutants.
fn lines(sandbox: &Sandbox, command: &str) -> Vec<String> {
    write_diff(sandbox, command);
    let mut listing = sandbox.command("mutants --operators arithmetic --in-diff -");
    let listed =
        Exit::of(listing.stdin(std::fs::File::open(sandbox.path("../diff")).unwrap())).expect(0, &[]);
    let places = listed.stdout.lines().map(|line| line.split_once(": ").unwrap().0.to_owned());
    places.collect::<BTreeSet<_>>().into_iter().collect()
}

#[test]
fn every_way_of_writing_a_diff_gives_the_same_lines() {
    let sandbox = project();
    sandbox.replace("src/lib.rs", "a * b", "b * a");
    sandbox.replace("src/lib.rs", "mod old;", "mod new;");
    sandbox.replace("src/grö ße.rs", "a / 2", "a / 3");
    sandbox.write("src/new.rs", "pub fn less(a: u32) -> u32 {\r\n    a - 1\r\n}");
    sandbox.write("../src/lib.rs", "// Not the project's.\n");
    shell(&sandbox, r"rm src/old.rs; printf '\0\1' > logo.png; printf 'caf\351\n-- x\n' > notes.txt");
    for command in [
        "git diff $base",
        "git diff $base -U0 --no-prefix --binary",
        "git -c core.quotePath=false -c diff.mnemonicPrefix=true diff $base --relative",
        r"printf '\357\273\277'; git diff $base | sed 's/$/\r/'",
        r"git diff $base | tr -d '\r' | tr '\n' '\r'",
        "cd ..; diff -ruN before sample",
        "LC_ALL=C diff -ru ../before \"$PWD\"",
    ] {
        assert_eq!(
            lines(&sandbox, command),
            ["src/grö ße.rs:4", "src/lib.rs:10", "src/new.rs:2"],
            "{command}"
        );
    }
}

#[test]
fn a_renamed_file_of_a_workspace_member_counts_only_where_it_changed() {
    let sandbox = Sandbox::new(&[
        ("Cargo.toml", "[workspace]\nmembers = [\"a\"]\nresolver = \"2\"\n"),
        ("a/Cargo.toml", "[package]\nname = \"a\"\nedition = \"2021\"\n"),
        ("a/src/main.rs", &format!("{HALF}{}fn main() {{}}\n", HALF.replace("half", "other"))),
        ("../src/lib.rs", ""),
    ]);
    shell(&sandbox, "git init -q ..; git add ..; git write-tree > ../.git/base");
    shell(&sandbox, "mv a/src/main.rs a/src/lib.rs");
    assert_eq!(lines(&sandbox, "git diff -M $base"), [""; 0]);
    shell(&sandbox, "sed -i 9s/2/4/ a/src/lib.rs");
    assert_eq!(lines(&sandbox, "git diff -M $base"), ["a/src/lib.rs:9"]);
    let mut in_member = sandbox.command("mutants --in-diff ../../diff");
    Exit::of(in_member.current_dir(sandbox.path("a"))).expect(0, &["a/src/lib.rs:9"]);
}

#[test]
fn a_diff_of_other_source_is_refused() {
    let sandbox = project();
    sandbox.replace("src/lib.rs", "a * b", "b * a");
    for (command, parts) in [
        ("git diff -R $base", ["does not match the source", "line 10 of src/lib.rs is `b * a`"]),
        ("git diff $base | sed s/lib.rs/lost.rs/", ["does not match the source", "no such file"]),
        ("git diff $base --color", ["no unified diff", "without colour"]),
        ("diff -r ../before .", ["no unified diff", "diff -u"]),
    ] {
        write_diff(&sandbox, command);
        sandbox.mutarena("run --in-diff ../diff").expect(2, &parts);
    }
    sandbox.mutarena("run --in-diff lost").expect(2, &["lost", "No such file"]);
}

#[test]
fn a_change_of_comments_and_docs_passes_the_gate() {
    let sandbox = project();
    sandbox.write("README.md", "Sums.\n");
    sandbox.replace("src/lib.rs", "    a * b", "    // In squares.\n\n    a * b");
    for command in ["git diff $base", "true"] {
        write_diff(&sandbox, command);
        sandbox.mutarena("run --in-diff ../diff --min-score 100").expect(0, &["nothing to test"]);
    }
    sandbox.mutarena("mutants --in-diff ../diff").expect(0, &["nothing to test"]);
    sandbox.mutarena("verify").expect(0, &["0 of 0"]);
    sandbox.mutarena("report mutarena.out --min-score 100").expect(0, &["nothing to test"]);
}

#[test]
fn a_diffs_shards_merge_and_verify_without_it() {
    let sandbox = project();
    sandbox.replace("src/lib.rs", "a + b", "b + a");
    write_diff(&sandbox, "git diff $base");
    let run = |shard: u32, out: &str| {
        let options = "--operators arithmetic --no-doctests --in-diff ../diff";
        sandbox.mutarena(&format!("run {options} --shard {shard}/2 --out ../{out}")).expect(0, &[])
    };
    run(1, "1");
    run(2, "2");
    shell(&sandbox, ": > ../diff");
    run(2, "other");
    sandbox.mutarena("report ../1 ../other").expect(2, &["differ in the mutants of `sample`"]);
    sandbox.mutarena("report ../1 ../2 --min-score 100").expect(0, &["Only the lines of a diff"]);
    assert_eq!(BTreeSet::from_iter(sandbox.results().mutants.iter().map(|it| it.line)), [6].into());
    sandbox.mutarena("verify --sample 1").expect(0, &["1 of 1 mutants agree"]);
}
