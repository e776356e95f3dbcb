//! `mutation.json`, in the public mutation-testing-report schema.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;
use serde_json::json;

use crate::analyze::{Row, Tally, Verdict};
use crate::experiment::Run;
use crate::source::SourceFile;

pub fn write(out: &mut dyn Write, run: &Run, tallies: &[Tally]) -> io::Result<()> {
    let mut report = Report {
        schema_version: "2",
        thresholds: json!({ "high": 80, "low": 60 }),
        framework: json!({ "name": "mutarena", "version": run.mutarena }),
        files: BTreeMap::new(),
        test_files: BTreeMap::new(),
    };
    for tally in tallies {
        // The schema knows one project, and subjects may have paths and ids in common.
        let prefix = if tallies.len() > 1 { format!("{}/", tally.results.name) } else { String::new() };
        report.add(tally, &prefix);
    }
    out.write_all(&serde_json::to_vec(&report)?)?;
    writeln!(out)
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Report<'a> {
    schema_version: &'static str,
    thresholds: serde_json::Value,
    framework: serde_json::Value,
    files: BTreeMap<String, File<'a>>,
    test_files: BTreeMap<String, TestFile<'a>>,
}

#[derive(Serialize)]
struct File<'a> {
    language: &'static str,
    source: &'a str,
    mutants: Vec<Entry<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Entry<'a> {
    id: String,
    mutator_name: &'a str,
    description: String,
    location: Location,
    replacement: &'a str,
    status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    status_reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    killed_by: Option<[String; 1]>,
}

#[derive(Serialize)]
struct Location {
    start: Position,
    end: Position,
}

#[derive(Serialize)]
struct Position {
    line: usize,
    column: usize,
}

#[derive(Default, Serialize)]
struct TestFile<'a> {
    tests: Vec<TestEntry<'a>>,
}

#[derive(Serialize)]
struct TestEntry<'a> {
    id: String,
    name: &'a str,
}

impl<'a> Report<'a> {
    fn add(&mut self, tally: &Tally<'a>, prefix: &str) {
        let results = tally.results;
        let sources: BTreeMap<_, _> =
            results.sources.iter().map(|(path, text)| (path, SourceFile::new(path, text))).collect();
        let shortest = results.shortest_detecting_tests(1);
        for (index, mutant) in results.mutants.iter().enumerate() {
            let edit = &mutant.edits[0];
            let position = |offset| {
                let (line, column) = sources[&edit.file].position(offset);
                Position { line, column }
            };
            let mut description = mutant.description.clone();
            for other in &mutant.edits[1..] {
                description += &format!(" (also changes {})", other.file.display());
            }
            let entry = Entry {
                id: format!("{prefix}{}", mutant.id),
                mutator_name: &mutant.operator,
                description,
                location: Location { start: position(edit.range.start), end: position(edit.range.end) },
                replacement: &edit.replacement,
                status: status(tally.verdicts[index]),
                status_reason: match &results.matrix.rows[index] {
                    Row::Equivalent { reason } => Some(reason),
                    _ => None,
                },
                killed_by: shortest[index]
                    .first()
                    .map(|&test| [format!("{prefix}{}", results.tests[test].id)]),
            };
            let file =
                || File { language: "rust", source: &results.sources[&edit.file], mutants: Vec::new() };
            self.files
                .entry(format!("{prefix}{}", edit.file.display()))
                .or_insert_with(file)
                .mutants
                .push(entry);
        }

        let names = results.test_names();
        let mut killers: Vec<_> = shortest.into_iter().flatten().collect();
        killers.sort();
        killers.dedup();
        for test in killers {
            let Some((suite, name)) = names[test.index()] else { continue };
            let entry = TestEntry { id: format!("{prefix}{}", results.tests[test].id), name };
            self.test_files.entry(format!("{prefix}{suite}")).or_default().tests.push(entry);
        }
    }
}

fn status(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Killed => "Killed",
        Verdict::Timeout => "Timeout",
        Verdict::Survived => "Survived",
        Verdict::Unreached => "NoCoverage",
        Verdict::Unviable => "CompileError",
        Verdict::Equivalent => "Ignored",
    }
}
