//! Which mutants are made, under which names, and at which level.

use std::collections::BTreeSet;

use super::*;
use crate::code::fixture::{library, project};

fn selecting(names: &str) -> Selection {
    Selection {
        operators: Operators::parse(&names.split(',').collect::<Vec<_>>()).unwrap(),
        ..Selection::default()
    }
}

fn replacements(operators: &str, source: &str) -> Vec<String> {
    let mutants = find(&library(source), &selecting(operators));
    mutants.into_iter().map(|mutant| mutant.edits[0].replacement.clone()).collect()
}

/// The levels of the mutants in `body` whose descriptions start so.
fn levels(body: &str, description: &str) -> Vec<(Level, bool)> {
    let index = library(&format!(
        "struct Other; impl Other {{ fn take(&self, n: u8) -> bool {{ todo!() }} }} trait Port {{ fn send(&self); }}
         struct Unit {{ other: Other, list: Vec<u8> }}
         impl Unit {{ fn own(&self) {{}} fn f(&mut self, n: u8, port: &dyn Port) {{ {body} }} }}"
    ));
    let mutants = find(&index, &Selection::default()).into_iter();
    let described = mutants.filter(|mutant| mutant.description.starts_with(description));
    Vec::from_iter(described.map(|mutant| (mutant.level, mutant.is_unresolved)).collect::<BTreeSet<_>>())
}

#[test]
fn a_fault_is_of_integration_when_it_concerns_a_call_to_another_unit() {
    let integration = [
        ("self.other.take(n);", "delete"),
        ("port.send();", "delete"),
        ("self.other.take(n + 2);", "replace `+`"),
        ("let _ = !self.other.take(n);", "replace `!"),
        ("if n > 2 { self.other.take(n); }", "replace `>`"),
        ("if n > 2 { return; } self.other.take(n);", "replace `>`"),
        ("let _ = n > 2 && self.other.take(n);", "replace `>`"),
        ("for _ in 0..n { self.other.take(n); }", "run the loop"),
        ("match n { _ if n > 2 => port.send(), _ => {} }", "replace `>`"),
    ];
    for (body, description) in integration {
        assert_eq!(levels(body, description), [(Level::Integration, false)], "{body}");
    }
}

#[test]
fn every_other_fault_is_of_a_unit() {
    let unit = [
        ("self.own();", "delete"),
        ("self.list.push(n);", "delete"),
        ("let m = n + 2; self.other.take(m);", "replace `+`"),
        ("if n > 2 { if n != 7 { self.other.take(n); } }", "replace `>`"),
        ("self.other.take(n); if n > 2 { return; }", "replace `>`"),
        ("let _ = self.other.take(n) == true;", "replace `==`"),
    ];
    for (body, description) in unit {
        assert_eq!(levels(body, description), [(Level::Unit, false)], "{body}");
    }
    assert_eq!(levels("elsewhere::get().take(n);", "delete"), [(Level::Unit, true)]);
}

#[test]
fn ids_differ_and_survive_edits_elsewhere() {
    let ids = |source: &str| -> Vec<MutantId> {
        find(&library(source), &Selection::default()).into_iter().map(|mutant| mutant.id).collect()
    };
    let before = ids("fn f(a: u8) -> u8 { g(a + 1); g(a + 1); a }");
    assert_eq!(BTreeSet::from_iter(&before).len(), before.len());
    let after = ids("fn e(a: u8) -> u8 { a + 1 }\r\nfn f(a: u8) -> u8 {\r\n h(a * 3); g(a+1); g(a + 1); a }");
    assert!(before.iter().all(|id| after.contains(id)));
}

#[test]
fn plainly_equivalent_and_repeated_mutants_are_not_made() {
    assert_eq!(replacements("arithmetic", "fn f(a: u8) -> (u8, u8) { (a + 0, a / 1) }"), ["*", "%"]);
    assert_eq!(replacements("relational", "fn f(a: u8) -> bool { a != 0 }"), ["==", "<"]);
    assert_eq!(replacements("classic", "fn f(a: u8) { if a > 0 {} }"), ["true", "false", "=="]);
    assert_eq!(replacements("body,data-value", "fn f() -> bool { true }"), ["false"]);
    assert_eq!(replacements("loop,range,data-value", "fn f() { let _ = 1..5u8; }"), ["2", "0", "6u8", "4u8"]);
}

#[test]
fn operators_keep_to_the_types_that_have_them() {
    let source = "struct Id(u8); impl Add for Id { type Output = Id; }
        fn f(a: Id, b: Id, text: String, then: Instant, wait: Duration) { (a + b, text + \"x\", then - then, then + wait); }";
    assert_eq!(replacements("arithmetic", source), ["-"]);
}

#[test]
fn tests_assertions_and_skipped_code_have_no_mutants() {
    let source = "#[mutants::skip] fn a(n: u8) -> u8 { n + 2 }
        #[cfg_attr(test, mutants::skip)] impl S { fn b(n: u8) -> u8 { n + 2 } }
        #[cfg_attr(mutants, mutants::skip)] mod m { fn c(n: u8) -> u8 { n + 2 } }
        #[cfg(test)] fn d(n: u8) -> u8 { n + 2 }
        fn e(n: u8) { assert!(n + 2 > 3); #[cfg(windows)] let m = n + 2; #[cfg(test)] let m = n + 2; vec![n % 3]; }";
    assert_eq!(replacements("arithmetic", source), ["/", "+"]);
}

#[test]
fn a_selection_narrows_by_file_and_by_name() {
    let index = project(&[
        ("src/lib.rs", "mod deep; struct S; impl S { fn a() { x(); } fn b() { x(); } }"),
        ("src/deep/mod.rs", "fn a() { x(); }"),
    ]);
    let count = |include: &[&str], skip_files: &[&str], skip_names: &[&str]| {
        let globs = |patterns: &[&str]| patterns.iter().map(|pattern| pattern.parse().unwrap()).collect();
        let skip_names = skip_names.iter().map(|name| name.to_string()).collect();
        let (include, skip_files) = (globs(include), globs(skip_files));
        find(&index, &Selection { include, skip_files, skip_names, ..selecting("missing-statement") }).len()
    };
    assert_eq!(
        [count(&[], &[], &[]), count(&["src/deep"], &[], &[]), count(&[], &["**/mod.rs"], &[])],
        [3, 1, 2]
    );
    assert_eq!([["S"], ["S::a"], ["a"], ["crate::deep"]].map(|names| count(&[], &[], &names)), [1, 2, 1, 2]);
}

#[test]
fn presets_have_their_operators_and_a_slip_is_named() {
    let names = |choice| {
        selecting(choice).operators.iter().map(|operator| operator.name).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(names("Paper"), "function loop condition argument data-value relational missing-statement");
    assert_eq!(
        names("classic"),
        "condition relational missing-statement arithmetic bitwise assignment logical unary"
    );
    assert!(Operators::parse(&["relatonal"]).unwrap_err().to_string().contains("did you mean `relational`?"));
}

#[test]
fn the_instrumented_text_grows_in_step_with_a_chain_of_operators() {
    let length = |terms: usize| {
        let (sum, all) = (vec!["a"; terms].join(" + "), vec!["a > 1"; terms].join(" && "));
        let index = library(&format!("fn f(a: u8) -> (u8, bool) {{ ({sum}, {all}) }}"));
        let mutants = find(&index, &Selection::default());
        instrument(&index, &Vec::from_iter(&mutants), Probes::default(), &[]).files().next().unwrap().1.len()
    };
    assert!(length(60) < length(30) * 22 / 10);
}

#[test]
fn a_file_that_a_build_script_compiles_is_restored_and_its_mutants_are_compiled_alone() {
    let shared = "pub fn g(a: u8) -> bool { a > 1 }";
    let index =
        project(&[("src/lib.rs", "mod shared; fn f(a: u8) -> bool { a > 2 }"), ("src/shared.rs", shared)]);
    let mutants = find(&index, &selecting("relational"));
    let mut built = instrument(&index, &Vec::from_iter(&mutants), Probes::default(), &[]);
    assert!(!built.withdraw_files_named_in("error: expected `;`\n  --> src/shared.rs:1:27"));
    let output = "error[E0433]: cannot find module or crate `__mutarena`\n  --> src/shared.rs:1:27";
    assert_eq!([(); 2].map(|()| built.withdraw_files_named_in(output)), [true, false]);
    assert!(built.files().any(|(_, text)| text == shared));
    for (mutant, placement) in mutants.iter().zip(&built.placements) {
        assert_eq!(*placement == Placement::Alone, mutant.file().ends_with("shared.rs"));
    }
}

#[test]
fn the_manual_lists_each_operator_as_the_catalogue_does() {
    for operator in CATALOG {
        let groups = operator.groups.iter().map(|group| format!("`{group}`")).collect::<Vec<_>>().join(", ");
        let row = format!("| `{}` | {} | {groups} |", operator.name, operator.summary.replace('|', "\\|"));
        assert!(include_str!("../../docs/operators.md").contains(&row), "{row}");
    }
}
