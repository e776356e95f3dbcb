//! A goal is infeasible only with a proof, however early the search ends.

use mutarena::generate::Bounds;
use mutarena::model::System;

use crate::modelling::uml;
use crate::suites::{class, counts, lines, system, try_suite};

/// The infeasible and the undecided transitions after a short search.
fn open(system: &System) -> (u64, u64) {
    let bounds = Bounds { max_search: 60, ..Bounds::default() };
    let (_, infeasible, undecided) = counts(&try_suite(system, "statechart:transition", &bounds).unwrap());
    (infeasible, undecided)
}

/// `n` takes every value, `one` is always 1, and `two` is 0 or 2.
fn wandering(arrows: &str) -> System {
    class(
        "n: i64 = 0\none: i64 = 1\ntwo: i64 = 0\nmirror: i64 = 0\nup()\ndown()\ngo(x: 0..=9)",
        &format!(
            "[*] --> A\nA --> A : up / n += 1; two = 3 - one\nA --> A : down / n -= 1; mirror = -n\n{arrows}"
        ),
    )
}

#[test]
fn ranges_prove_a_guard_false_only_if_it_is() {
    let far = [
        "n >= 900 && n > 0",
        "n >= 900 && n > 950",
        "!(n >= -900)",
        "n > 900 || x > 9",
        "x > 9 || n > 900",
        "-n > 900 && n < 0",
        "mirror < -900",
    ];
    let never = ["!(x <= 9)", "n > 900 && n < 900", "x >= 10 || one == 2", "-x > 0", "two > 2", "two < 0"];
    for (guards, expected) in [(&far[..], (0, 1)), (&never[..], (1, 0))] {
        for guard in guards {
            assert_eq!(open(&wandering(&format!("A --> B : go(x) [{guard}]"))), expected, "{guard}");
        }
    }
}

#[test]
fn an_earlier_transition_wins_for_certain_only_if_it_hangs_on_its_guard_alone() {
    assert_eq!(open(&wandering("A --> A : go(x) [x < 5]\nA --> B : go(x) [x < 3]\nB --> A : up")), (2, 0));
    let junction = "state j <<junction>>\nA --> j : go(x)\nj --> A : [n < 900]\nA --> B : go(x)";
    assert_eq!(open(&wandering(junction)), (0, 1));
    // The join waits for `Y`, so `X --> Late` is taken once `n` is large.
    let join = "state j <<join>>\nA --> P : go(x)\nstate P {\n[*] --> X\n--\n[*] --> W\nW --> Y : down\n}\n\
                X --> j\nY --> j\nj --> A : up\nX --> Late : up [n > 900]";
    assert_eq!(open(&wandering(join)), (0, 1));
}

#[test]
fn a_guard_that_sampled_data_misses_is_not_infeasible() {
    for (parameters, guard) in [
        ("a: 2..=2000000, b: 2..=2000000", "a * b == 1000003 * 1000033"),
        ("a: 0..=2000000", "a.pow(2) == 1000003 * 1000003"),
        ("a: 1..=2000000", "1000003 * 1000033 % a == 0 && a > 1"),
        ("s: String", "s.contains(\"a\") && s.contains(\"b\")"),
        ("s: String", "s > \"m\" && s < \"ma\""),
        ("list: Vec<bool, 200>", "list.len() * 2 == 198"),
    ] {
        let system = class(&format!("go({parameters})"), &format!("[*] --> A\nA --> B : go [{guard}]"));
        assert_eq!(open(&system).0, 0, "{guard}");
    }
    let stored = "[*] --> A\nA --> B : set(v) / n = v\nB --> C : go [n * n == 1000003 * 1000003]";
    assert_eq!(open(&class("n: i64\nset(v: i32)\ngo()", stored)).0, 0);
}

#[test]
fn a_rising_counter_is_followed_as_far_as_anything_reads_it() {
    for (members, messages, guard) in [
        ("pre: n > 900", "", "true"),
        ("", "m -> part : take(n)", "part.seen"),
        ("", "opt n > 900 | m -> part : take(901) | end", "part.seen"),
        ("", "loop while n > 900 && !part.seen | m -> part : take(901) | end", "part.seen"),
        ("value(): i64 = n", "m -> m : v = value()", "v > 900"),
        ("copy() | post: other = n", "", "other > 900"),
    ] {
        let classes = format!(
            "class M <<entry>> {{ | n: i64 | other: i64 | up() | go() | {members} | }} \
             | class Part {{ | seen: bool | take(v: i64) | post: seen = (v > 900) | }} | M *-- Part"
        );
        let chart = format!(
            "[*] --> A | A --> A : up [n < 2] / n += 1 | A --> A : up / n += 1 | A : go [!({guard})] / n += 1 | A --> B : go [{guard}]"
        );
        let text = uml("", &classes)
            + &uml("M", &chart)
            + &uml("s", &format!("actor u | u -> m : go() | {messages}"));
        let suite =
            try_suite(&system(&text), "statechart:state", &Bounds { max_search: 60, ..Bounds::default() });
        assert_eq!(counts(&suite.unwrap()), (1, 0, 1), "{members}{messages}");
    }
}

#[test]
fn flags_variants_and_negative_quotients_are_solved() {
    let text = uml("", "enum K { | X | Y | Z | } | class M { | go(on: bool, k: K, x: i64, y: i64) | }")
        + &uml("M", "[*] --> A | A --> B : go [on && k == Z && x / 7 == -3 && x % 7 == -2 && 4711 == y + 1]");
    let system = system(&text);
    let suite = try_suite(&system, "statechart:state", &Bounds::default()).unwrap();
    assert_eq!(lines(&system, &suite), ["go(true, Z, -23, 4710)"]);
}
