//! The candidates among which a failing test is shrunk.

use mutarena::generate::{Bounds, Generator, Restrictions, Suite};
use mutarena::source::SourceFile;

use crate::suites::{class, lines};

/// The shorter and the plainer tests than the one with these steps.
fn simpler(members: &str, chart: &str, steps: &str) -> [Vec<String>; 2] {
    let (system, restrictions) = (class(members, chart), Restrictions::default());
    let generator = Generator::new(&system, &restrictions, &Bounds::default());
    let file = SourceFile::new("a.json", format!(r#"{{"tests": [{{"steps": [{steps}]}}]}}"#));
    let test = generator.import(&file).unwrap().remove(0);
    [generator.shorter(&test).collect(), generator.plainer(&test)]
        .map(|tests| lines(&system, &Suite { tests, ..Suite::default() }))
}

#[test]
fn every_run_of_steps_is_dropped_in_turn_the_longest_first() {
    let steps = r#"{"event": "a"}, {"event": "b"}, {"event": "c"}"#;
    let [shorter, _] = simpler("a()\nb()\nc()", "[*] --> S\nS --> S : a\nS --> S : b\nS --> S : c", steps);
    assert_eq!(shorter, ["", "c", "a", "b c", "a c", "a b"]);
}

#[test]
fn an_argument_gets_plainer_within_its_type_and_its_partitions() {
    for (parameter, argument, expected) in [
        ("u8", "12", &["0", "6", "9", "11"][..]),
        ("i8", "-2", &["0", "-1"]),
        ("8..=20", "12", &["9", "11"]),
        ("u8 in [7, 3, 12, 1]", "12", &["7", "3"]),
        ("u8 in [7, 3]", "12", &[]),
        ("Option<bool>", "true", &["None", "Some(false)"]),
        ("Vec<bool>", "[true, false]", &["[false]", "[true]", "[false, false]"]),
    ] {
        let step = format!(r#"{{"event": "go", "args": [{argument}]}}"#);
        let [_, plainer] = simpler(&format!("go(x: {parameter})"), "[*] --> S\nS --> S : go", &step);
        assert_eq!(plainer, Vec::from_iter(expected.iter().map(|it| format!("go({it})"))), "{parameter}");
    }
}
