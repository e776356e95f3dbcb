//! `mutarena init`: what it infers, what it leaves, and that the result runs.

use crate::sandbox::{Sandbox, files_under};

const QUICK: &str = "--suite statechart:transition,statechart:sneak-path --controls none";

#[track_caller]
fn assert_holds(sandbox: &Sandbox, file: &str, lines: &[&str]) {
    let text = sandbox.read(file);
    lines
        .iter()
        .for_each(|line| assert!(text.lines().any(|it| it.trim() == *line), "no `{line}` in:\n{text}"));
}

#[test]
fn a_chart_in_a_readme_is_bound_as_far_as_the_source_shows() {
    let sandbox = Sandbox::of_fixture("turnstile");
    let readme = sandbox.read("README.md") + "\n```mermaid\nflowchart LR\n  app --> library\n```\n";
    sandbox.write("README.md", &readme);
    sandbox.write("docs/old.puml", "@startuml\nstate A {\n@enduml\n");
    let left =
        ["`Open -> Broken` is unbound", "this activity diagram is left out", "`docs/old.puml` is left out"];
    sandbox.mutarena("init").expect(0, &left).expect(0, &["listed above: 3."]);
    assert_holds(
        &sandbox,
        "mutarena.toml",
        &[
            r#"declare = ["credit: u8 = 0"]"#,
            r#"arrows."Locked -> Open" = "coin(value: u8 in 0..=9) [credit + value >= 3] / credit = 0""#,
        ],
    );
    assert_eq!(sandbox.read("README.md"), readme);
    assert!(
        sandbox
            .run(&format!("{QUICK} --operators target-state"))
            .verdicts()
            .iter()
            .all(|verdict| verdict.name() == "killed")
    );
}

#[test]
fn a_move_of_the_code_that_the_chart_lacks_is_listed_and_not_bound() {
    let sandbox = Sandbox::of_fixture("turnstile");
    sandbox.replace("src/lib.rs", "== State::Open", "!= State::Locked");
    sandbox.replace("README.md", "Locked", "LOCKED");
    sandbox
        .mutarena("init")
        .expect(0, &["in the code, `push` also leads from `Broken` to `Locked`", "listed above: 2."]);
    assert!(!sandbox.read("mutarena.toml").contains("Broken"));
}

#[test]
fn drafts_are_marked_and_the_original_passes_their_tests() {
    let sandbox = Sandbox::of_fixture("drafts");
    sandbox.mutarena("init").expect(0, &["`pour` is unbound", "listed above: 1."]);
    let drafts = files_under(&sandbox.path("models"));
    assert_eq!(drafts, ["kettle.puml", "lamp.puml", "tray.puml"].map(std::path::PathBuf::from));
    assert!(sandbox.read("models/lamp.puml").starts_with("' DRAFT"));
    assert_holds(
        &sandbox,
        "models/lamp.puml",
        &[
            "Dark --> Dim : next_tap",
            "Dim --> Bright : next_hold(tenths) [tenths >= 3 && tenths <= 7 || tenths >= 20]",
        ],
    );
    assert_holds(
        &sandbox,
        "models/kettle.puml",
        &["boils_at: u8 = 3", "Heating --> Boiled : heat [degrees + 1 >= boils_at] / degrees += 1"],
    );
    assert_holds(
        &sandbox,
        "mutarena.toml",
        &["let (mut cook, mut waiter) = shared_tray.staff();", r#"calls.clear = "waiter.clear()""#],
    );
    let results = sandbox.run(&format!("{QUICK} --operators relational"));
    assert!(results.verdicts().iter().any(|verdict| verdict.name() == "killed"));
    assert!(results.caveats.iter().any(|caveat| caveat.contains("drafts")));
}

#[test]
fn a_whole_model_gets_only_what_convention_lacks() {
    let sandbox = Sandbox::of_fixture("door");
    std::fs::remove_file(sandbox.path("mutarena.toml")).unwrap();
    sandbox.mutarena("init").expect(0, &["Nothing is left"]);
    assert_holds(&sandbox, "mutarena.toml", &[r#"models = ["door.puml"]"#, r#"refuses.open = "panic""#]);
    assert!(!sandbox.read("mutarena.toml").contains("arrows"));
}

#[test]
fn nothing_is_overwritten_and_a_failure_writes_nothing() {
    for file in ["mutarena.toml", "models/tray.puml"] {
        let sandbox = Sandbox::of_fixture("drafts");
        sandbox.write(file, "mine");
        let before = files_under(&sandbox.path(""));
        sandbox.mutarena("init --type Lamp,Tray").expect(2, &[file, "overwrites nothing"]);
        assert_eq!((files_under(&sandbox.path("")), &*sandbox.read(file)), (before, "mine"));
    }
    let sandbox = Sandbox::of_fixture("drafts");
    sandbox.mutarena("init --type Ketle").expect(2, &["did you mean `Kettle`?"]);
    sandbox.mutarena("init src").expect(2, &["holds no `Cargo.toml`"]);
    sandbox.mutarena("init --crate interchange").expect(2, &["exact version"]);
    assert!(!sandbox.path("mutarena.toml").exists());
}

#[test]
fn a_crate_without_states_is_told_so() {
    let sandbox = Sandbox::new(&[("src/lib.rs", "pub fn twice(n: u8) -> u8 { n * 2 }")]);
    sandbox.mutarena("init").expect(0, &["found no diagram", "the crate's own tests"]);
    sandbox.mutarena("mutants").expect(0, &["twice"]);
}

#[test]
fn each_chart_finds_its_type_by_its_states_and_a_stray_one_is_left_out() {
    let sandbox = Sandbox::of_fixture("drafts");
    let chart = |title, arrows| format!("## {title}\n```mermaid\nstateDiagram-v2\n{arrows}\n```\n");
    let charts = [
        chart("Light", "dark --> dim : Tap\ndim --> bright : long press"),
        chart("Pass", "Empty --> Full\nFull --> Empty : the waiter comes"),
        chart("Releases", "Alpha --> Beta : ship"),
    ];
    sandbox.write("README.md", &charts.concat());
    sandbox.mutarena("init").expect(0, &["this chart is left out", "Next: mutarena run"]);
    assert_holds(
        &sandbox,
        "mutarena.toml",
        &[
            r#"skip-diagrams = ["Releases"]"#,
            r#"chart = "Light""#,
            r#"arrows."dark -> dim" = "next_tap""#,
            r#"arrows."Empty -> Full" = "serve""#,
            r#"arrows."Full -> Empty" = "clear""#,
        ],
    );
}
