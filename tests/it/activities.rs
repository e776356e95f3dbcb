//! Activity and use case diagrams, shown by the sequences that they allow.

use crate::check::mistakes;
use crate::modelling::uml;
use crate::suites::{lines, suite, system};

#[track_caller]
fn sequences(text: &str, expected: &[&str]) {
    let system = system(text);
    let mut found = lines(&system, &suite(&system, "usecase:all-sequences"));
    found.sort();
    assert_eq!(found, expected, "{text}");
}

/// The last activity keeps one sequence from being the beginning of another.
#[track_caller]
fn flow(lines: &str, expected: &[&str]) {
    sequences(&uml("", &format!("start | {lines} | :z; | stop")), expected);
}

#[test]
fn branches_run_one_and_forks_run_all() {
    flow("if (p?) then | :a; | elseif (q?) then | :b; | else | :c; | endif", &["a z", "b z", "c z"]);
    flow("if (p?) then | :a; | stop | endif", &["a", "z"]);
    flow("switch (p?) | case (one) | :a; | case (two) | :b; | endswitch", &["a z", "b z"]);
    flow("split | :a; | split again | :b; | end split", &["a z", "b z"]);
    flow("fork | :a; | fork again | :b; | :c; | end fork", &["a b c z"]);
    flow("if (p?) then | goto out | endif | :a; | label out", &["a z", "z"]);
}

#[test]
fn loops_run_their_bodies_as_often_as_they_say() {
    flow("while (more?) | :a; | endwhile", &["a a a z", "a a z", "a z", "z"]);
    flow("while (more) is (1 to 2 times) | :a; | endwhile", &["a a z", "a z"]);
    flow("repeat :a; | backward :b; | repeat while (2..3)", &["a b a b a z", "a b a z"]);
    flow(
        "while (more) is (2 to 3 times) | :a; | if (p?) then | break | endif | :b; | endwhile",
        &["a b a b a b z", "a b a b a z", "a b a b z", "a b a z"],
    );
    flow("repeat | :a; | if (p?) then | break | endif | :b; | repeat while (1..1)", &["a b z", "a z"]);
    flow(
        "while (2..2) | if (p?) then | :a; | else | :b; | endif | endwhile",
        &["a a z", "a b z", "b a z", "b b z"],
    );
}

const DIAL: &str = "class Dial <<entry>> { | set(n: 0..=2) | a() | b() | c() | }";

#[test]
fn conditions_and_their_answers_constrain_the_latest_argument() {
    let with = |lines| uml("", DIAL) + &uml("", &format!("start | :set; | {lines} | stop"));
    sequences(&with("if (n > 0) then (no) | :a; | else | :b; | endif"), &["set(0) a", "set(1) b"]);
    sequences(&with("if (n > 0) then | :a; | else (yes) | :b; | endif"), &["set(0) a", "set(1) b"]);
    sequences(
        &with("switch (n) | case (2) | :a; | case (n < 1) | :b; | case (else) | :c; | endswitch"),
        &["set(0) b", "set(1) c", "set(2) a"],
    );
    mistakes(&with("if (size > 0) then | :a; | endif"), &["nothing here is called `size`"]);
}

#[test]
fn an_activity_is_a_public_operation_of_an_entry_before_any_other() {
    let classes =
        "class Other { | go() | } | class Own <<entry>> { | go() | -halt() | } | class Last { | halt() | }";
    sequences(
        &(uml("", classes) + &uml("", "start | :Go; | :halt; | :other.go; | stop")),
        &["go last.halt other.go"],
    );
}

#[test]
fn an_actor_performs_inclusions_first_and_extensions_optionally() {
    let diagram = ":u: --> (pay) | (pay) ..> (login) : include | (tip) ..> (pay) : extend | (pay) <.. (print) : extend | (idle)";
    sequences(&uml("", diagram), &["idle", "login pay print", "login pay tip print"]);
    sequences(&uml("", ":u: --> (a) | (a) ..> (b) : include | (b) ..> (a) : include"), &["b a"]);
}

#[test]
fn a_descriptions_main_flow_excludes_the_guards_of_its_alternates() {
    let text = format!(
        "# Tune\n## Main flow\n1. set\n2. a\n## Alternate flows\n- 1a. [n > 0] High\n  1. b\n```plantuml\n{}```",
        uml("", DIAL)
    );
    let system =
        mutarena::model::load_files(&[mutarena::source::SourceFile::new("a.md", text)]).unwrap().system;
    let mut found = lines(&system, &suite(&system, "usecase:scenario"));
    found.sort();
    assert_eq!(found, ["set(0) a", "set(1) b"]);
}
