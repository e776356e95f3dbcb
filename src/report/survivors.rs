//! The mutants that no test detected, for code review: as SARIF 2.1.0 and as GitHub's annotations.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::json;

use super::write_whole;
use crate::Result;
use crate::analyze::Verdict;
use crate::code::normalize;
use crate::experiment::{Run, SubjectRun};
use crate::mutate::Mutant;
use crate::source::SourceFile;

struct Survivor<'a> {
    subject: &'a str,
    mutant: &'a Mutant,
    verdict: Verdict,
    /// From the repository's root.
    path: PathBuf,
    /// The line and the column, from 1.
    start: (usize, usize),
    /// Just past its last character.
    end: (usize, usize),
}

const NOT_IN_URI: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub fn write_sarif(path: &Path, run: &Run) -> Result<()> {
    let rules = [Verdict::Survived, Verdict::Unreached]
        .map(|verdict| json!({ "id": verdict.name(), "shortDescription": { "text": title(verdict) } }));
    let results: Vec<_> = survivors(run).iter().map(Survivor::sarif).collect();
    let log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "mutarena", "version": run.mutarena, "rules": rules } },
            "columnKind": "unicodeCodePoints",
            "results": results,
        }],
    });
    write_whole(path, |out| writeln!(out, "{log:#}"))
}

/// Workflow commands, one a line.
pub fn github_annotations(run: &Run) -> String {
    survivors(run).iter().map(Survivor::annotation).collect()
}

/// Those that tests reach come first, since GitHub shows only so many.
fn survivors(run: &Run) -> Vec<Survivor<'_>> {
    let mut survivors = Vec::new();
    for SubjectRun { results, recipe, .. } in &run.subjects {
        let judged: Vec<_> = results.mutants.iter().zip(results.verdicts()).collect();
        for of_file in judged.chunk_by(|(a, _), (b, _)| a.file() == b.file()) {
            let file = of_file[0].0.file();
            let (source, path) =
                (SourceFile::new(file, &results.sources[file]), recipe.in_repository.join(file));
            for &(mutant, verdict) in of_file.iter().filter(|(_, verdict)| verdict.detected() == Some(false))
            {
                let range = &mutant.edits[0].range;
                let (start, end) = (source.position(range.start), source.position(range.end));
                let path = normalize(&path).unwrap_or_else(|| path.clone());
                survivors.push(Survivor { subject: &results.name, mutant, verdict, path, start, end });
            }
        }
    }
    survivors.sort_by_key(|survivor| survivor.verdict);
    survivors
}

fn title(verdict: Verdict) -> &'static str {
    if verdict == Verdict::Unreached { "No test reaches this mutant" } else { "No test detects this mutant" }
}

impl Survivor<'_> {
    fn message(&self) -> String {
        format!("{}: {} (mutarena show {})", title(self.verdict), self.mutant.description, self.mutant.id)
    }

    fn sarif(&self) -> serde_json::Value {
        // Braces mark placeholders, and `[text](target)` is a link.
        let mut text = self.message().replace('{', "{{").replace('}', "}}");
        if text.contains("](") {
            text = text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]");
        }
        let uri = percent_encode(self.path.as_os_str().as_bytes(), NOT_IN_URI).to_string();
        let Self { start, end, .. } = self;
        json!({
            "ruleId": self.verdict.name(),
            "level": "warning",
            "message": { "text": text },
            "locations": [{ "physicalLocation": {
                "artifactLocation": { "uri": uri, "uriBaseId": "%SRCROOT%" },
                "region": { "startLine": start.0, "startColumn": start.1, "endLine": end.0, "endColumn": end.1 },
            } }],
            "partialFingerprints": { "mutant/v1": format!("{}/{}", self.subject, self.mutant.id) },
        })
    }

    fn annotation(&self) -> String {
        let escaped = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
        let file = escaped(&self.path.to_string_lossy()).replace(':', "%3A").replace(',', "%2C");
        let ((line, column), (last_line, end_column)) = (self.start, self.end);
        // GitHub takes columns only within one line.
        let extent = match line == last_line {
            true => format!("col={column},endColumn={end_column}"),
            false => format!("endLine={last_line}"),
        };
        format!("::warning file={file},line={line},{extent},title=mutarena::{}\n", escaped(&self.message()))
    }
}
