//! Dev-dependencies are built only if a test uses them, and that changes no verdict.

use crate::sandbox::Sandbox;

const OPTIONS: &str = "--operators arithmetic";
const SUM: &str = "pub fn sum(a: i32) -> i32 { a + 1 } // killed: `+` with `-`\n";

/// Each dependency is a name, more of its manifest, and its source.
fn project(source: &str, manifest: &str, dependencies: &[(&str, &str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new(&[("src/lib.rs", &format!("{SUM}{source}"))]);
    sandbox.write("Cargo.toml", &(sandbox.read("Cargo.toml") + manifest));
    for (name, more, source) in dependencies {
        let package = format!("[package]\nname = '{name}'\nversion = '1.0.0'\nedition = '2021'\n{more}");
        sandbox.write(&format!("../{name}/Cargo.toml"), &package);
        sandbox.write(&format!("../{name}/src/lib.rs"), source);
    }
    sandbox
}

#[test]
fn only_the_named_are_built_and_tests_still_see_the_whole_manifest() {
    let source = r#"#[test] fn sums() { assert_eq!(sum(1), two_by_name::TWO) }
        #[test] fn reads() { assert!(std::fs::read_to_string(["Cargo", "toml"].join(".")).unwrap().contains("../broken")) }"#;
    let manifest = "[dev-dependencies]\ntwo-by-name = { package = 'two', path = '../two' }\n\
                    [target.'cfg(unix)'.dev-dependencies]\nbroken.path = '../broken'\n";
    project(source, manifest, &[("two", "", "pub const TWO: i32 = 2;"), ("broken", "", "no Rust")])
        .check_marks(OPTIONS);
}

#[test]
fn one_that_a_test_or_a_doctest_uses_under_another_name_is_built() {
    let dependency = [("numbers", "[lib]\nname = 'two'", "pub const TWO: i32 = 2;")];
    for source in [
        "#[test] fn sums() { assert_eq!(sum(1), two::TWO) }",
        "/// ```\n/// assert_eq!(sample::sum(1), two::TWO);\n/// ```\npub struct Documented;",
    ] {
        project(source, "[dev-dependencies]\nnumbers.path = '../numbers'\n", &dependency)
            .check_marks(OPTIONS);
    }
}

#[test]
fn one_that_only_turns_on_a_feature_of_another_is_built() {
    let dependencies = [
        (
            "two",
            "[features]\nexact = []",
            "pub const TWO: i32 = if cfg!(feature = \"exact\") { 2 } else { 3 };",
        ),
        ("tuner", "[dependencies]\ntwo = { path = '../two', features = ['exact'] }", ""),
    ];
    let manifest = "[dependencies]\ntwo.path = '../two'\n[dev-dependencies]\ntuner.path = '../tuner'\n";
    project("#[test] fn sums() { assert_eq!(sum(1), two::TWO) }", manifest, &dependencies)
        .check_marks(OPTIONS);
}

#[test]
fn one_that_depends_on_the_project_reaches_its_mutants() {
    let more = "[dependencies]\nsample.path = '../sample'";
    let dependency = [("checker", more, "pub fn check() { assert_eq!(sample::sum(1), 2) }")];
    let sandbox = project("", "[dev-dependencies]\nchecker.path = '../checker'\n", &dependency);
    sandbox.write("tests/sums.rs", "#[test] fn sums() { checker::check() }");
    sandbox.check_marks(OPTIONS);
}
