//! Mistakes in models, faults of their design, and the `check` and `simulate` commands.

use std::process::{Command, Output};

use mutarena::check::design_faults;
use mutarena::diagnostic::Diagnostic;
use mutarena::model::load_text;
use serde_json::{Value, json};

use crate::modelling::{load, uml};

const DOOR: &str = "class Door { | tries: 0..=3 = 0 | unlock(code: u8): bool | } | class Lamp { | light() | } | Door *-- Lamp";

/// Each diagnostic as its message, the text that it marks, and its label.
fn brief(diagnostics: &[Diagnostic]) -> Vec<String> {
    let each = diagnostics.iter().map(|it| {
        let (marked, label) =
            (it.span.as_ref().map_or("", |span| span.text()), it.label.as_deref().unwrap_or_default());
        format!("{} @ {marked} @ {label}", it.message)
    });
    each.collect()
}

#[track_caller]
fn assert_each(found: &[Diagnostic], expected: &[&str]) {
    let found = brief(found);
    let matches =
        found.len() == expected.len() && found.iter().zip(expected).all(|(found, part)| found.contains(part));
    assert!(matches, "found {found:#?}");
}

#[track_caller]
pub fn mistakes(text: &str, expected: &[&str]) {
    assert_each(&load_text(text).expect_err("the model has a mistake").diagnostics, expected);
}

#[track_caller]
fn faults(lines: &str, expected: &[&str]) {
    assert_each(&design_faults(&load(&uml("M", lines)).system), expected);
}

fn door(chart: &str) -> String {
    uml("", DOOR) + &uml("Door", &format!("[*] --> Shut | {chart}"))
}

fn mutarena(files: &[(&str, &str)], args: &[&str]) -> Output {
    let dir = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(dir.path().join(name), text).unwrap());
    Command::new(env!("CARGO_BIN_EXE_mutarena")).current_dir(&dir).args(args).output().unwrap()
}

#[test]
fn every_mistake_in_a_declared_chart_is_marked_with_its_remedy() {
    mistakes(
        &door(
            "Shut --> Open : unlok(code) | Shut --> Open : unlock(code) [tires < 3] / tries = 4 | Open --> Shut : unlock(a, b) \
               | Open --> Open : unlock [code == \"x\" and in_state(Opne)] / return 1 | Open --> Open : unlock [code <]",
        ),
        &[
            "`Door` has no operation `unlok` @ unlok @ did you mean `unlock`?",
            "@ tires @ did you mean `tries`?",
            "outside `0..=3` @ 4 @",
            "takes 1 argument, not 2",
            "expected an integer, found `String` @ \"x\" @",
            "expected `bool`, found an integer @ 1 @",
            "cannot read this: unexpected end of input",
        ],
    );
}

#[test]
fn mistakes_in_collaborations_and_activities_are_marked() {
    let with = |lines| {
        door("Shut --> Open : unlock")
            + &uml("s", &format!("actor a | a -> door : 1: unlock(code) | {lines}"))
    };
    mistakes(&with("door -> lamb : 1.1: light()"), &["no object `lamb` @ lamb @ did you mean `lamp`?"]);
    mistakes(&with("door -> lamp : 1.1: lihgt()"), &["did you mean `light`?"]);
    mistakes(&with("door -> lamp : 1.1 [cod > 1]: light()"), &["did you mean `code`?"]);
    mistakes(&with("door -> lamp : 2.1: light()"), &["there is no message 2"]);
    mistakes(&with("lamp -> lamp : 1.1: light()"), &["so `door` must send it"]);
    mistakes(&with("opt code > 1"), &["has no `end`"]);
    let twice = with("door -> lamp : 1.1: light()")
        + &uml("t", "actor a | a -> door : unlock(code) | opt code > 1 | door -> lamp : light() | end");
    mistakes(&twice, &["about what `unlock` does"]);
    mistakes(&(with("") + &uml("", "start | :unlock; | :unlcok; | stop")), &["did you mean `unlock`?"]);
}

#[test]
fn what_cannot_be_honoured_is_an_error_that_names_it() {
    mistakes(&uml("", "[*] --> A | A : e / defer"), &["deferred events"]);
    mistakes(&uml("", "[*] --> A | A > B"), &["cannot read this line"]);
    mistakes(&uml("", "[*] --> A | state B {"), &["has no `}`"]);
    mistakes(&uml("", "!while 1 | [*] --> A | !endwhile"), &["`!while`"]);
    mistakes(&uml("", "state j <<junction>> | [*] --> A | A --> j : e | j --> j"), &["cycle of junctions"]);
    mistakes("@startuml\n[*] --> A", &["no `@enduml`"]);
}

#[test]
fn input_past_a_limit_is_refused() {
    mistakes(&uml("", &("state A { | ".repeat(101) + &"} | ".repeat(101))), &["more than 100 levels"]);
    mistakes(
        &door(&format!("Shut --> Open : unlock [{}true{}]", "(".repeat(101), ")".repeat(101))),
        &["more than 100 levels"],
    );
    mistakes(&door(&format!("Shut --> Open : unlock [{}true]", "!".repeat(2000))), &["2000 tokens"]);
    mistakes(&door(&format!("Shut --> Open : unlock [{}true]", "true && ".repeat(300))), &["256 operators"]);
    let deepest = load(&door(&format!("Shut --> Open : unlock [{}code >= 0]", "tries + ".repeat(250))));
    assert_each(&design_faults(&deepest.system), &[]);
    mistakes(&uml("", "!define A (A) | [*] --> A"), &["more than 32 levels"]);
    mistakes(&uml("", "class A { | f(): int = f() + f() | }"), &["calls itself"]);
}

#[test]
fn unreachable_states_and_dead_transitions_are_found() {
    faults("[*] --> A | A --> B : e | C --> A : e", &["unreachable state: C"]);
    faults(
        "[*] --> A : / n = 0 | A --> A : up [n < 2] / n++ | A --> B : go [n > 2]",
        &["unreachable state: ", "dead transition: "],
    );
    faults("[*] --> A : / n = 0 | A --> A : up [n < 3] / n++ | A --> B : go [n > 2]", &[]);
    let shadowed = load(&door("Shut --> Open : unlock | Shut --> Shut : unlock [code > 1]"));
    assert_each(&design_faults(&shadowed.system), &["dead transition out of Shut"]);
}

#[test]
fn overlapping_guards_come_with_values_that_enable_both() {
    faults("[*] --> A | A --> B : e(n) [n <= 5] | A --> C : e(n) [n >= 5]", &["both hold when n = 5"]);
    faults("[*] --> A | A --> B : e(n) [n < 5] | A --> C : e(n) [n >= 5]", &[]);
}

#[test]
fn a_variable_that_one_path_leaves_unset_is_found() {
    let lines = "[*] --> A | A --> B : set / n = 1 | B --> C : go [n >= 0]";
    faults(lines, &[]);
    faults(&format!("{lines} | A --> B : skip"), &["`n` can be used before it is set"]);
}

#[test]
fn an_object_is_used_only_between_its_creation_and_destruction() {
    faults("actor a | a -> b ** | a -> b : use | a -> b !!", &[]);
    faults(
        "actor a | a -> b : use | a -> b ** | a -> b !! | a -> b : use",
        &["before it is created", "after it is destroyed"],
    );
}

#[test]
fn check_lists_what_it_read_and_assumed() {
    let text = uml("", "[*] --> A | A --> B : go [it rains] / n = 1 | A -[hidden]-> B");
    let output = mutarena(&[("m.puml", &text)], &["check", "--json", "m.puml"]);
    let read: Value = serde_json::from_slice(&output.stdout).unwrap();
    let transitions = json!([
        {"from": "[*]", "to": "A", "line": 2},
        {"from": "A", "to": "B", "event": "go", "guard": "it rains", "action": "n = 1", "line": 3},
    ]);
    let diagram = json!({"file": "m.puml", "line": 1, "kind": "state", "name": "m", "states": ["A", "B"], "transitions": transitions});
    assert_eq!(read["diagrams"], json!([diagram]));
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot work out `it rains`"));
}

#[test]
fn includes_are_local_read_once_and_reported_in_their_own_file() {
    let main = uml("", "!include https://example.invalid/skin.puml | !include part.iuml | [*] --> A");
    let good = mutarena(
        &[("m.puml", &main), ("part.iuml", "!include part.iuml\nA --> B : go")],
        &["simulate", "--json", ".", "go"],
    );
    assert_eq!(String::from_utf8_lossy(&good.stdout), "[\"A\"]\n[\"B\"]\n");
    assert!(String::from_utf8_lossy(&good.stderr).contains("only local files are read"));
    for (part, cause) in [("\nA ==> ", "part.iuml:2"), ("!include_many part.iuml", "more than 32 levels")] {
        let bad = mutarena(&[("m.puml", &main), ("part.iuml", part)], &["check", "m.puml"]);
        assert_eq!(bad.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&bad.stderr).contains(cause), "{bad:?}");
    }
}

#[test]
fn simulate_names_an_event_that_the_chart_lacks() {
    let output =
        mutarena(&[("m.puml", &uml("", "[*] --> A | A --> B : open"))], &["simulate", "m.puml", "opne"]);
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("did you mean `open`?"));
}
