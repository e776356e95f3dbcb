//! Made-up results of any size, for tests and benchmarks of what follows execution.

use mutarena::analyze::*;
use mutarena::experiment::{Run, SubjectRun};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

const SUITES: [(&str, usize); 5] =
    [("statechart", 8), ("collaboration", 6), ("usecase", 6), ("class", 1), ("baseline", 2)];
const LINE: &str = "let x = a + b;\n";
const MUTANTS_IN_A_FILE: usize = 2000;

/// The tests are dealt to 23 suites and their repeats. `suffix` ends every name and every line of source.
pub fn run(mutants: usize, tests: usize, repeats: u32, suffix: &str) -> Run {
    let mut results = SubjectResults { name: format!("made-up{suffix}"), ..Default::default() };
    let line = LINE.replace('\n', &format!("{}\n", suffix.replace('\n', " ")));
    for index in 0..mutants {
        let (file, number) =
            (format!("src/{}{suffix}.rs", index / MUTANTS_IN_A_FILE), index % MUTANTS_IN_A_FILE);
        results.sources.entry(file.clone().into()).or_default().push_str(&line);
        let at = number * line.len() + LINE.find('+').unwrap();
        let mutant = serde_json::json!({
            "id": format!("m{index}{suffix}"),
            "edits": [{ "file": file, "range": at..at + 1, "replacement": format!("-{suffix}") }],
            "line": number + 1,
            "operator": format!("operator-{}{suffix}", index % 7),
            "description": format!("replace + with -{suffix}"),
            "level": if index % 3 == 0 { "integration" } else { "unit" },
            "origin": if index % 10 == 0 { "seeded" } else { "operator" },
            "unit": format!("Unit{}{suffix}", index % 5),
            "is_unresolved": false,
        });
        results.mutants.push(serde_json::from_value(mutant).unwrap());
    }
    let record = |test| TestRecord {
        id: format!("t{test}{suffix}"),
        steps: vec![format!("add(){suffix}"); 1 + test % 7],
        calls: 9,
    };
    results.tests = (0..tests).map(record).collect();
    results.matrix.rows = (0..mutants).into_par_iter().map(|mutant| row(mutant, tests, suffix)).collect();

    let names = SUITES
        .iter()
        .flat_map(|&(strategy, count)| (0..count).map(move |it| format!("{strategy}:c{it}{suffix}")));
    let slots: Vec<_> =
        names.flat_map(|name| (1..=repeats).map(move |repeat| (name.clone(), repeat))).collect();
    for (index, (name, repeat)) in slots.iter().cloned().enumerate() {
        let member =
            |test| Member { test: TestIndex::new(test), name: format!("goal{suffix}"), preamble_steps: 0 };
        let tests = (index * tests / slots.len()..(index + 1) * tests / slots.len()).map(member).collect();
        results.suites.push(SuiteRecord { name, repeat, tests, ..Default::default() });
    }

    results.caveats.push(format!("These results are made up.{suffix}"));
    for kind in [DrawingKind::State, DrawingKind::Sequence] {
        let nodes =
            ["A", "B"].map(|name| DrawnNode { label: format!("{name}{suffix}"), shape: Shape::Box }).into();
        let arrow = |(from, to, takers): (usize, usize, usize)| DrawnArrow {
            from,
            to,
            label: format!("go{suffix}"),
            taken_by: Some(vec![slots[0].0.clone(); takers]),
        };
        let arrows = [(0, 1, 1), (1, 0, 0), (1, 1, 1)].map(arrow).into();
        results.drawings.push(Drawing { title: format!("Model{suffix}"), kind, nodes, arrows });
    }
    Run { repeats, subjects: vec![SubjectRun { results, ..Default::default() }], ..Default::default() }
}

/// Mutants range from those that half the tests detect to those that none does, with no pattern to exploit.
fn row(mutant: usize, tests: usize, suffix: &str) -> Row {
    if mutant == 1 {
        return Row::Equivalent { reason: format!("b is zero{suffix}") };
    }
    let mut rng = ChaCha8Rng::seed_from_u64(mutant as u64);
    let detects = if mutant % 9 == 8 { 0 } else { u32::MAX >> rng.random_range(1..12) };
    let cell = |draw: u32| match draw {
        _ if draw < detects => Cell::Detected(Oracle::ALL[draw as usize % 4]),
        _ if draw.is_multiple_of(2) => Cell::Passed,
        _ => Cell::Unreached,
    };
    Row::Judged((0..tests).map(|_| cell(rng.random())).collect())
}
