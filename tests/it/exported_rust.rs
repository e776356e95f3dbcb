//! Exported Rust is at home in its subject, and kills what its suite killed.

use std::collections::BTreeSet;
use std::process::Command;

use mutarena::analyze::SubjectResults;

use crate::sandbox::{Exit, Sandbox, files_under};

fn detected(results: &SubjectResults) -> BTreeSet<String> {
    let judged = results.mutants.iter().zip(results.verdicts());
    let found = judged.filter(|(_, verdict)| verdict.detected() == Some(true));
    found
        .map(|(mutant, _)| format!("{} on line {}: {}", mutant.id.0, mutant.line, mutant.description))
        .collect()
}

fn tool(sandbox: &Sandbox, line: &str) -> Exit {
    let mut words = line.split_whitespace();
    let mut command = Command::new(words.next().unwrap());
    Exit::of(
        command.args(words).current_dir(sandbox.path("")).env("CARGO_TARGET_DIR", sandbox.path("../target")),
    )
}

/// Exports a suite and does as the file's heading says. Checks that it is formatted, clean and passes.
fn adopt(sandbox: &Sandbox, suite: &str) -> String {
    let text = sandbox.mutarena(&format!("generate . --suite {suite} --format rust")).expect(0, &[]).stdout;
    let after = |start: &str| Some(text.split_once(start)?.1.lines().next()?.trim_end_matches(['.', ',']));
    let file = after("// Save this file as ").unwrap();
    sandbox.write(file, &text);
    if let Some((line, parent)) = after("// and add `").and_then(|rest| rest.split_once("` to ")) {
        sandbox.write(parent, &format!("{}\n{line}\n", sandbox.read(parent)));
    }
    assert!(!text.split_once("\n\n").unwrap().1.contains("mutarena"), "{text}");
    let edition = if sandbox.read("Cargo.toml").contains("2024") { 2024 } else { 2021 };
    tool(sandbox, &format!("rustfmt --check --edition {edition} {file}")).expect(0, &[]);
    let remarks = tool(sandbox, "cargo clippy --tests --message-format short").expect(0, &[]).stderr;
    assert!(!remarks.contains(file), "{remarks}\n{text}");
    let passed = format!("ok. {} passed", text.matches("#[test]").count());
    tool(sandbox, "cargo test --tests").expect(0, &[&passed]);
    text
}

/// The subject must have no tests of its own. Gives the exported text and the number of mutants that it kills.
fn check_kills(sandbox: &Sandbox, suite: &str, options: &str) -> (String, usize) {
    let generated = detected(&sandbox.run(&format!("--suite {suite} {options}")));
    let text = adopt(sandbox, suite);
    let exported = detected(&sandbox.run(&format!("--suite baseline:own-tests --no-doctests {options}")));
    let [missed, extra] = [&generated - &exported, &exported - &generated];
    assert!(
        missed.is_empty() && extra.is_empty(),
        "the export misses {missed:#?} and alone kills {extra:#?}"
    );
    assert!(!exported.is_empty());
    (text, exported.len())
}

#[test]
fn exported_tests_kill_what_the_output_oracle_saw_and_nothing_that_only_the_trace_did() {
    let sandbox = Sandbox::of_fixture("door");
    for costly in ["spins", "eats", "overflows", "ill-typed", "signature"] {
        fs_err::remove_file(sandbox.path(&format!("mutants/sample/{costly}.patch"))).unwrap();
    }
    let (text, _) = check_kills(&sandbox, "statechart:transition,statechart:sneak-path", "");
    let kills = detected(&sandbox.results());
    let is_killed = |fault: &str| kills.iter().any(|it| it.starts_with(&format!("seeded-{fault}")));
    assert_eq!(["boundary", "detail", "miscounts", "unnoted"].map(is_killed), [true, true, false, false]);
    assert!(
        text.contains("tests/generated_tests.rs") && text.contains("assert_eq!(door.state(), State::Open);")
    );
}

const LATCH: &str = r#"#[derive(Default)]
struct Latch {
    label: Option<String>,
}

impl Latch {
    fn set(&mut self, label: &str) {
        self.label = Some(label.to_uppercase());
    }
    pub fn is_set(&self) -> bool {
        self.label.is_some()
    }
}
"#;

#[test]
fn tests_of_a_private_class_are_a_module_inside_the_crate_and_strings_stay_text() {
    let chart = "@startuml Latch\nnote as N\ndeclare\nset(label: String)\nend note\n\
        [*] --> Clear\nClear --> Set : set(label) [label == \"a\\\"#{b}\\\\ */\"]\n@enduml\n";
    let binding = "[classes.Latch]\nstates.Clear = \"!self.is_set()\"\nrefuses.set = \"never\"\n";
    let sandbox = Sandbox::new(&[
        ("src/lib.rs", "#![allow(dead_code)]\nmod parts;\n"),
        ("src/parts.rs", LATCH),
        ("latch.puml", chart),
        ("mutarena.toml", binding),
    ]);
    let text = adopt(&sandbox, "statechart:transition");
    assert!(text.contains("src/parts/statechart_transition_tests.rs"), "{text}");
    assert!(text.contains("assert!(latch.is_set());"), "{text}");
    assert!(text.contains(r##"latch.set("a\"#{b}\\ */");"##), "{text}");
}

#[test]
fn a_binarys_module_may_be_declared_before_its_file_is_written() {
    let sandbox = Sandbox::new(&[
        ("Cargo.toml", "[package]\nname = \"sample\"\nedition = \"2024\"\n"),
        (
            "src/main.rs",
            "#[cfg(test)]\nmod r#gen;\n#[derive(Default)]\nstruct Bell;\nimpl Bell { fn ring(&self) -> f64 { 0.5 } }\nfn main() {}\n",
        ),
        ("bell.puml", "@startuml Bell\n[*] --> Hung\nHung --> Hung : ring\n@enduml\n"),
        ("mutarena.toml", "classes.Bell.state = false"),
    ]);
    sandbox
        .mutarena("generate . --suite statechart:transition --format rust --out src/gen.rs")
        .expect(0, &[]);
    let text = sandbox.read("src/gen.rs");
    assert!(text.contains("`#[cfg(test)] mod r#gen;` to src/main.rs") && text.contains("\"0.5\""), "{text}");
    tool(&sandbox, "cargo test").expect(0, &["1 passed"]);
}

#[test]
fn an_observer_that_changes_its_object_is_called_as_often_as_it_was() {
    let code = "#[derive(Default)]\npub struct Meter(std::cell::Cell<u32>);\nimpl Meter {\n\
        pub fn tap(&self) {}\npub fn shake(&self) {}\npub fn reads(&self) -> u32 { self.0.get() }\n\
        pub fn level(&self) -> u8 { self.0.set(self.0.get() + 1); 0 }\n}\n";
    let chart = "@startuml Meter\nnote as N\ndeclare\nlevel: 0..=1\nend note\n\
        [*] --> New\nNew --> Tapped : tap\nNew --> Shaken : shake\n@enduml\n";
    let binding = "[classes.Meter]\nstate = false\nobserve = [\"self.reads()\"]\n";
    let sandbox = Sandbox::new(&[("src/lib.rs", code), ("meter.puml", chart), ("mutarena.toml", binding)]);
    let text = adopt(&sandbox, "statechart:transition");
    assert_eq!(text.matches("assert_eq!(meter.reads(), 2);").count(), 2, "{text}");
}

#[test]
fn rust_needs_a_subject_and_a_failed_export_keeps_the_old_file() {
    let sandbox = Sandbox::of_fixture("door");
    sandbox.write("kept.rs", "// Mine.");
    let line = "generate door.puml --suite statechart:state --format rust --out kept.rs";
    sandbox.mutarena(line).expect(2, &["needs a subject", "mutarena.toml"]);
    sandbox.replace("src/lib.rs", "code > 3", "code > 4");
    sandbox
        .mutarena("generate . --suite statechart:transition --format rust --out kept.rs")
        .expect(3, &["unlock("]);
    assert_eq!(sandbox.read("kept.rs"), "// Mine.");
}

#[test]
#[ignore = "run by .ci/exports"]
fn handles_helpers_and_hooks_are_exported_with_their_tests() {
    check_kills(&crate::binding::channel(), "statechart:transition,class:operation", "");
}

/// `SUBJECT` names another of our subjects.
#[test]
#[ignore = "run by .ci/exports"]
fn the_question_checkers_exported_tests_kill_what_their_suites_did() {
    let name = std::env::var("SUBJECT").unwrap_or("question-checker".to_owned());
    let sandbox = Sandbox::of_fixture(&format!("../../subjects/{name}"));
    fs_err::remove_dir_all(sandbox.path("tests")).unwrap();
    for file in files_under(&sandbox.path("src")) {
        let file = format!("src/{}", file.display());
        sandbox.write(&file, &sandbox.read(&file).replace("#[test]", "#[cfg(any())]"));
    }
    let faults = toml::Value::from(format!("{}/mutants/{name}", env!("CARGO_MANIFEST_DIR")));
    sandbox.write("mutarena.toml", &format!("faults = {faults}\n{}", sandbox.read("mutarena.toml")));
    let suites = "statechart:transition,statechart:sneak-path,collaboration:all-transition,usecase:scenario";
    let (text, kills) = check_kills(&sandbox, suites, "");
    println!("{name}: {} tests kill the same {kills} mutants", text.matches("#[test]").count());
}
