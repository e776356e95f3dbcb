//! Ordinary but awkward cargo projects get the verdicts that compiling each mutant would give.

use std::os::unix::fs::{PermissionsExt, symlink};

use mutarena::analyze::SubjectResults;

use crate::sandbox::{Exit, Sandbox, verdicts};

const REVERSALS: [&str; 4] = ["`+` with `-`", "`-` with `+`", "`+=` with `-=`", "`-=` with `+=`"];

/// After its first line, `expect.txt` gives the verdict of reversing the addition or subtraction on some lines.
fn check(project: &str) -> SubjectResults {
    let sandbox = Sandbox::of_fixture(&format!("projects/{project}"));
    let results = sandbox.run("--operators arithmetic,assignment");
    for expectation in sandbox.read("expect.txt").lines().skip(1) {
        let (verdict, place) = expectation.split_once(' ').unwrap();
        let (file, line) = place.split_once(':').unwrap();
        assert_eq!(
            verdicts(&results, file.as_ref(), line.parse().unwrap(), &REVERSALS),
            [verdict],
            "{place}"
        );
    }
    results
}

fn on_line(results: &SubjectResults, file: &str, line: usize) -> Vec<&'static str> {
    verdicts(results, file.as_ref(), line, &[""])
}

#[test]
fn only_code_that_the_build_compiles_is_mutated() {
    let results = check("cfg-features");
    assert_eq!([8, 13].map(|line| on_line(&results, "src/lib.rs", line).len()), [0, 0]);
}

#[test]
fn constant_contexts_break_no_build_and_hang_no_compiler() {
    let results = check("const-contexts");
    for line in [4, 5] {
        let verdicts = on_line(&results, "src/lib.rs", line);
        assert!(
            !verdicts.is_empty() && verdicts.iter().all(|it| ["killed", "unviable"].contains(it)),
            "{verdicts:?}"
        );
    }
}

#[test]
fn a_custom_harness_is_one_test_that_answers_by_its_exit_status() {
    assert_eq!(check("custom-harness").tests.len(), 1);
}

#[test]
fn doctests_judge_mutants() {
    check("doctest-only");
}

#[test]
fn an_endless_loop_is_a_timeout_unless_another_test_fails() {
    check("endless-loop");
}

#[test]
fn a_no_std_library_gets_ordinary_verdicts() {
    check("no-std");
}

#[test]
fn path_dependencies_resolve_and_are_not_mutated() {
    assert_eq!(check("path-dependency").sources.len(), 1);
}

#[test]
fn code_that_runs_in_the_compiler_is_judged_by_compiling_it() {
    assert!(check("proc-macro").verdicts().iter().all(|verdict| verdict.detected() != Some(false)));
}

#[test]
fn runaway_memory_is_stopped_and_detected() {
    let results = check("runaway-memory");
    std::assert_matches!(
        verdicts(&results, "src/lib.rs".as_ref(), 5, &REVERSALS)[..],
        ["timeout" | "killed"]
    );
}

#[test]
fn mutants_take_effect_in_child_processes() {
    check("spawns-binary");
}

#[test]
fn lints_drop_no_mutant() {
    assert!(check("strict-lints").verdicts().iter().all(|verdict| verdict.detected().is_some()));
}

#[test]
fn each_kind_of_test_fails_in_its_own_way() {
    check("test-kinds");
}

#[test]
fn the_tests_of_the_whole_workspace_judge_each_member() {
    check("workspace-shared-tests");
}

#[test]
fn source_is_found_and_changed_wherever_and_however_it_is_saved() {
    let sandbox = Sandbox::new(&[
        (
            "Cargo.toml",
            "[package]\nname = \"sample\"\nversion = \"0.1.0\"\n[dependencies]\nbeside = { path = \"../beside\" }\n",
        ),
        ("build.rs", "fn main() { println!(\"cargo:rustc-cfg=scripted\"); }"),
        ("../beside/Cargo.toml", "[package]\nname = \"beside\"\nversion = \"0.1.0\"\n"),
        ("../beside/src/lib.rs", "pub const SEVEN: i32 = 7;"),
        ("../outside/far.rs", "pub const THREE: i32 = 3;"),
        ("elsewhere/near.rs", "pub fn sum(a: i32, b: i32) -> i32 { a + b } // killed: `+` with `-`\n"),
        ("../outside/linked.rs", "pub fn sum(a: i32, b: i32) -> i32 { a + b } // killed: `+` with `-`\n"),
        (
            "src/saved.rs",
            "\u{feff}// Größe\r\npub fn größe(ä: i32) -> i32 {\r\n\t\"é\".len() as i32 + ä // killed: `+` with `-`\r\n}\r\n",
        ),
        (
            "src/lib.rs",
            r#"extern crate beside;
            #[path = "../../outside/far.rs"] mod far; #[path = "../elsewhere/near.rs"] mod near;
            mod linked;
            mod saved;
            #[cfg(scripted)]
            fn async(a: i32) -> i32 { a + beside::SEVEN } // killed: `+` with `-`
            #[cfg(not(scripted))]
            fn async(a: i32) -> i32 { a + 1 }
            #[test]
            fn sums() { assert_eq!([near::sum(far::THREE, 4), linked::sum(3, 4), saved::größe(5), async(1)], [7, 7, 7, 8]); }"#,
        ),
    ]);
    symlink(sandbox.path("../outside/linked.rs"), sandbox.path("src/linked.rs")).unwrap();
    let outside = || ["far", "linked"].map(|name| sandbox.read(&format!("../outside/{name}.rs")));
    let before = outside();
    let results = sandbox.check_marks("--operators arithmetic --no-doctests");
    assert_eq!(results.sources.len(), 4);
    assert!(on_line(&results, "src/lib.rs", 8).is_empty());
    assert_eq!(outside(), before);
}

#[test]
fn a_doctest_that_should_panic_does_so_in_each_edition() {
    let source = "/// ```should_panic\n/// sample::board(7, 3);\n/// ```\n\
        /// ```ignore\n/// unknown();\n/// ```\n\
        /// ```\n/// assert_eq!(sample::fare(7, 3), 10);\n/// ```\n\
        pub fn board(a: i32, b: i32) { assert!(10 > fill(a, b)) }\n\
        fn fill(a: i32, b: i32) -> i32 { a + b } // killed: `+` with `-`\n\
        pub fn fare(a: i32, b: i32) -> i32 { a + b } // killed: `+` with `-`\n";
    for edition in ["2021", "2024"] {
        let sandbox = Sandbox::new(&[("src/lib.rs", source)]);
        sandbox.replace("Cargo.toml", "2021", edition);
        assert_eq!(sandbox.check_marks("--operators arithmetic").tests.len(), 2, "{edition}");
    }
}

#[test]
fn another_compiler_and_a_crate_that_needs_the_real_libtest_both_work() {
    let sandbox = Sandbox::new(&[
        ("rustc", "#!/bin/sh\nrustc \"$@\" || exit\n[ \"$1\" != -vV ] || echo 'vendor: another'\n"),
        (
            "src/lib.rs",
            "#![feature(test)]
            extern crate test;
            pub fn sum(a: i32, b: i32) -> i32 { a + b } // killed: `+` with `-`
            pub fn gap(a: i32, b: i32) -> i32 { a - b } // survived: `-` with `+`
            #[test] fn sums() { assert_eq!(sum(test::black_box(3), 4), 7); gap(3, 1); }",
        ),
    ]);
    std::fs::set_permissions(sandbox.path("rustc"), PermissionsExt::from_mode(0o755)).unwrap();
    sandbox.write(".cargo/config.toml", "[env]\nRUSTC_BOOTSTRAP = \"1\"\n");
    let mut command = sandbox.command("run --operators arithmetic --no-doctests");
    Exit::of(command.env("RUSTC", sandbox.path("rustc")).env("RUSTC_BOOTSTRAP", "1")).expect(0, &[]);
    let results = sandbox.results();
    assert_eq!(
        [3, 4].map(|line| verdicts(&results, "src/lib.rs".as_ref(), line, &REVERSALS)),
        [["killed"], ["survived"]]
    );
}

#[test]
fn packages_and_features_are_chosen_as_cargo_chooses_them() {
    let sandbox = Sandbox::of_fixture("projects/workspace-shared-tests");
    let listed = sandbox.mutarena("mutants crates/basket").expect(0, &["crates/basket/src/lib.rs:2"]);
    assert!(!listed.stdout.contains("postage"));
    sandbox.mutarena("mutants -p baskit").expect(2, &["did you mean `basket`?"]);
    let sandbox = Sandbox::of_fixture("projects/cfg-features");
    let listed = sandbox.mutarena("mutants --no-default-features").expect(0, &["src/lib.rs:8"]);
    assert!(!listed.stdout.contains("src/lib.rs:3"));
}

#[test]
fn a_project_that_is_broken_or_has_no_mutants_stops_the_run() {
    let sandbox = Sandbox::new(&[("src/lib.rs", "pub fn sum(a: i32) -> i32 { a + missing }")]);
    sandbox.mutarena("run").expect(3, &["does not build", "cannot find value `missing`"]);
    sandbox.write("src/lib.rs", "pub struct Empty;");
    sandbox.mutarena("run").expect(2, &["has no mutants"]);
    sandbox.mutarena("run ../nowhere").expect(2, &["nowhere"]);
}

#[test]
fn a_binary_with_a_hyphen_in_its_name_is_found_by_its_variable() {
    Sandbox::new(&[
        ("src/bin/my-tool.rs", "fn main() {\nprint!(\"{}\", three(1))\n}\nfn three(a: i32) -> i32 { a + 2 } // killed: `+` with `-`"),
        (
            "tests/tool.rs",
            r#"#[test] fn prints() {
                assert_eq!(std::process::Command::new(env!("CARGO_BIN_EXE_my-tool")).output().unwrap().stdout, b"3")
            }"#,
        ),
    ])
    .check_marks("--operators arithmetic");
}
