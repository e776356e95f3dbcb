//! Results written in a line or two, for tests.

use super::*;
use crate::code::Edit;
use crate::mutate::{Level, Mutant, MutantId, Origin};

/// A row is a level (`u`, `i`) and then `unviable`, `equivalent` or a letter for each test: `-` unreached,
/// `s` skipped, `.` passed, `h` hung, or an oracle's initial. Every test has one step.
///
/// A suite is its name and its tests. A name that comes again is a further repeat. It may end in `@alone`,
/// or in `@system` or `@random` for a control.
pub fn sketch(rows: &[impl AsRef<str>], suites: &[impl AsRef<str>]) -> SubjectResults {
    const LINE: &str = "let x = a + b;\n";
    let mut results = SubjectResults { name: "sketch".into(), ..Default::default() };
    results.sources.insert("src/lib.rs".into(), LINE.repeat(rows.len()));
    for (index, row) in rows.iter().enumerate() {
        let (level, cells) = row.as_ref().split_once(' ').unwrap();
        let at = index * LINE.len() + LINE.find('+').unwrap();
        results.mutants.push(Mutant {
            id: MutantId(format!("m{index}")),
            edits: vec![Edit { file: "src/lib.rs".into(), range: at..at + 1, replacement: "-".into() }],
            line: index + 1,
            operator: "arithmetic".into(),
            description: "replace + with -".into(),
            level: if level == "u" { Level::Unit } else { Level::Integration },
            second_level: None,
            origin: Origin::Operator,
            unit: "Sum".into(),
            is_unresolved: false,
            switch: None,
        });
        results.matrix.rows.push(match cells {
            "unviable" => Row::Unviable,
            "equivalent" => Row::Equivalent { reason: "b is zero".into() },
            _ => Row::Judged(cells.chars().map(cell).collect()),
        });
    }
    let tests = results.matrix.rows.iter().find_map(Row::cells).map_or(0, Cells::len);
    let record = |test| TestRecord { id: format!("t{test}"), steps: vec![format!("add({test})")], calls: 1 };
    results.tests = (0..tests).map(record).collect();
    for suite in suites {
        let mut words = suite.as_ref().split(' ');
        let label = words.next().unwrap();
        let (name, mark) = label.split_once('@').unwrap_or((label, ""));
        let control = match mark {
            "system" => Some(Control::ThroughSystem),
            "random" => Some(Control::RandomWalks),
            _ => None,
        };
        let earlier = results.suites.iter().filter(|it| it.name == name && it.control == control).count();
        let member = |test: &str| Member {
            test: TestIndex(test.parse().unwrap()),
            name: format!("goal {test}"),
            preamble_steps: 0,
        };
        results.suites.push(SuiteRecord {
            name: name.into(),
            repeat: earlier as u32 + 1,
            tests: words.map(member).collect(),
            is_alone: mark == "alone",
            control,
            ..Default::default()
        });
    }
    results
}

fn cell(letter: char) -> Cell {
    match letter {
        '-' => Cell::Unreached,
        's' => Cell::Skipped,
        '.' => Cell::Passed,
        'h' => Cell::Hung,
        _ => Cell::Detected(Oracle::ALL.into_iter().find(|it| it.name().starts_with(letter)).unwrap()),
    }
}
