//! A subject's sources, mutants and tests, for the page's script.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;

use crate::analyze::{Fate, Levels, Oracle, Row, Tally};
use crate::mutate::Origin;
use crate::source::SourceFile;

const TESTS_SHOWN: usize = 3;
const STEPS_SHOWN: usize = 200;

/// Safe inside a `script` element.
pub fn json(tally: &Tally) -> String {
    let json = serde_json::to_string(&Data::new(tally)).expect("the data is plain text and numbers");
    json.replace('<', "\\u003c")
}

#[derive(Serialize)]
struct Data<'a> {
    files: BTreeMap<&'a Path, &'a str>,
    suites: Vec<Suite<'a>>,
    fates: [&'static str; 4],
    mutants: Vec<Mutant<'a>>,
    /// Only those that a mutant names, by their positions in the subject.
    tests: BTreeMap<u32, Test<'a>>,
}

#[derive(Serialize)]
struct Suite<'a> {
    name: &'a str,
    repeats: usize,
    generated: bool,
}

#[derive(Serialize)]
struct Mutant<'a> {
    id: &'a str,
    description: &'a str,
    operator: &'a str,
    level: &'static str,
    origin: Origin,
    unit: &'a str,
    verdict: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
    edits: Vec<Edit<'a>>,
    /// For each suite, the best position in `Data::fates` over its repeats, or `?` if that is not known.
    fates: String,
    /// The suites that detect it in only some repeats, with how many.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    partly: BTreeMap<usize, usize>,
    /// How many tests detect it, if the matrix is full.
    detecting: Option<usize>,
    tests: Vec<u32>,
}

/// The file, the start's and the end's line and column (from 1, in characters), and the replacement.
type Edit<'a> = (&'a Path, (usize, usize), (usize, usize), &'a str);

#[derive(Serialize)]
struct Test<'a> {
    suite: &'a str,
    name: &'a str,
    steps: &'a [String],
    length: usize,
}

impl<'a> Data<'a> {
    fn new(tally: &Tally<'a>) -> Self {
        let results = tally.results;
        let (all_tests, has_full_matrix) = (results.chosen_tests(), tally.has_full_matrix());
        let (shortest, names) = (results.shortest_detecting_tests(TESTS_SHOWN), results.test_names());
        let sources: BTreeMap<_, _> =
            results.sources.iter().map(|(path, text)| (path, SourceFile::new(path, text))).collect();

        let mutant = |(index, mutant): (usize, &'a crate::mutate::Mutant)| {
            let row = &results.matrix.rows[index];
            let (mut fates, mut partly) = (String::new(), BTreeMap::new());
            for (suite, series) in tally.suites.iter().enumerate().filter(|_| row.cells().is_some()) {
                let best = Fate::best(series, index);
                fates.push(best.map_or('?', |(fate, _)| char::from(b'0' + fate as u8)));
                if let Some((Fate::Detected, count)) = best.filter(|&(_, count)| count < series.repeats.len())
                {
                    partly.insert(suite, count);
                }
            }
            let edits = mutant.edits.iter().map(|edit| {
                let [start, end] =
                    [edit.range.start, edit.range.end].map(|at| sources[&edit.file].position(at));
                (edit.file.as_path(), start, end, edit.replacement.as_str())
            });
            Mutant {
                id: &mutant.id.0,
                description: &mutant.description,
                operator: &mutant.operator,
                level: Levels::from(mutant.level).name(),
                origin: mutant.origin,
                unit: &mutant.unit,
                verdict: tally.verdicts[index].name(),
                reason: if let Row::Equivalent { reason } = row { Some(reason) } else { None },
                edits: edits.collect(),
                fates,
                partly,
                detecting: row
                    .cells()
                    .filter(|_| has_full_matrix)
                    .map(|it| it.count_detecting(&all_tests, Oracle::HEADLINE)),
                tests: shortest[index].iter().map(|test| test.0).collect(),
            }
        };
        let tests = shortest.iter().flatten().map(|&test| {
            let ((suite, name), steps) =
                (names[test.index()].unwrap_or_default(), &results.tests[test].steps);
            (test.0, Test { suite, name, steps: &steps[..steps.len().min(STEPS_SHOWN)], length: steps.len() })
        });
        let suites = tally.suites.iter();
        Self {
            files: results.sources.iter().map(|(path, text)| (path.as_path(), text.as_str())).collect(),
            suites: suites
                .map(|it| Suite { name: it.name, repeats: it.repeats.len(), generated: it.is_generated() })
                .collect(),
            fates: Fate::ALL.map(Fate::description),
            mutants: results.mutants.iter().enumerate().map(mutant).collect(),
            tests: tests.collect(),
        }
    }
}
