//! One machine gives the same suites, whatever its format and however its file was saved.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

fn fixtures(folder: &str) -> Vec<PathBuf> {
    mutarena::model::read::model_files(
        &Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/formats").join(folder),
    )
}

/// Each JSON value that the command prints, without what only says where things were written.
fn json(command: &str, file: &Path, options: &[&str]) -> Vec<Value> {
    fn without_places(value: Value) -> Value {
        match value {
            Value::Array(items) => items.into_iter().map(without_places).collect(),
            Value::Object(fields) => (fields.into_iter())
                .filter(|(key, _)| !["file", "assumptions"].contains(&&**key))
                .map(|(key, value)| (key, without_places(value)))
                .collect(),
            other => other,
        }
    }
    let output =
        Command::new(env!("CARGO_BIN_EXE_mutarena")).arg(command).arg(file).args(options).output().unwrap();
    assert!(output.status.success(), "{}: {}", file.display(), String::from_utf8_lossy(&output.stderr));
    serde_json::Deserializer::from_slice(&output.stdout)
        .into_iter()
        .map(|value| without_places(value.unwrap()))
        .collect()
}

/// The steps of every test, for each state chart criterion.
fn suites(file: &Path) -> Vec<Vec<Value>> {
    let suites = json("generate", file, &["--suite", "statechart", "--format", "json"]);
    let steps =
        |suite: &Value| suite["tests"].as_array().unwrap().iter().map(|test| test["steps"].clone()).collect();
    suites.iter().map(steps).collect()
}

#[track_caller]
fn check_same_suites(folder: &str, formats: usize, event: &str) {
    let files = fixtures(folder);
    assert_eq!(files.len(), formats);
    let expected = suites(&files[0]);
    assert!(
        expected
            .iter()
            .flatten()
            .flat_map(|steps| steps.as_array().unwrap())
            .any(|step| step["event"] == event)
    );
    for file in &files[1..] {
        assert_eq!(suites(file), expected, "{} differs from {}", file.display(), files[0].display());
    }
}

#[test]
fn a_machine_with_guards_gives_the_same_suites_in_every_format() {
    check_same_suites("till", 9, "seal");
}

#[test]
fn a_machine_with_regions_gives_the_same_suites_in_every_format_that_has_them() {
    check_same_suites("player", 4, "down");
}

/// Asserts that each fixture reads the same when `save` turns its text into other bytes.
#[track_caller]
fn check_saved(files: impl IntoIterator<Item = PathBuf>, save: impl Fn(&str) -> Vec<u8>) {
    let folder = TempDir::new().unwrap();
    for file in files {
        let (text, copy) =
            (std::fs::read_to_string(&file).unwrap(), folder.path().join(file.file_name().unwrap()));
        std::fs::write(&copy, save(&text)).unwrap();
        assert_eq!(
            json("check", &copy, &["--json"]),
            json("check", &file, &["--json"]),
            "{}",
            file.display()
        );
    }
}

#[test]
fn a_byte_order_mark_crlf_and_tabs_change_nothing() {
    check_saved(fixtures(""), |text| {
        let text = text
            .replace("\n    ", "\n\t")
            .replace(" --> ", "\t-->\t")
            .replace("participant ", "participant\t");
        format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes()
    });
}

#[test]
fn lone_carriage_returns_and_decomposed_letters_change_nothing() {
    check_saved(fixtures(""), |text| text.replace('\n', "\r").replacen('ö', "o\u{308}", 1).into_bytes());
}

#[test]
fn utf_16_changes_nothing() {
    check_saved(fixtures("till"), |text| {
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
    });
}

#[test]
fn xml_is_read_in_the_encoding_that_it_declares() {
    let is_xml = |file: &PathBuf| std::fs::read(file).unwrap().starts_with(b"<?xml");
    check_saved(fixtures("till").into_iter().filter(is_xml), |text| {
        encoding_rs::WINDOWS_1252.encode(&text.replace("UTF-8", "windows-1252")).0.into_owned()
    });
}

#[test]
fn the_letter_case_of_keywords_changes_nothing() {
    const KEYWORDS: &[&str] = &[
        "stateDiagram-v2",
        "sequenceDiagram",
        "classDiagram",
        "flowchart ",
        "```mermaid",
        "```plantuml",
        "\ntitle:",
        "state ",
        "participant ",
        "actor ",
        " as ",
        "create ",
        "box ",
        "loop ",
        "alt ",
        "else ",
        " end\n",
        "Note over",
        "class ",
        "classDef",
        "subgraph",
        "direction",
        "<<enumeration>>",
        "<<entry>>",
        "Main flow",
        "Alternate flows",
        "Precondition",
        "Variables",
        "in:",
        "Resume at step",
        "Actor:",
    ];
    let is_typed = |file: &PathBuf| file.extension().is_some_and(|it| it == "mmd" || it == "md");
    check_saved(fixtures("").into_iter().filter(is_typed), |text| {
        KEYWORDS
            .iter()
            .fold(text.to_owned(), |text, word| text.replace(word, &word.to_uppercase()))
            .into_bytes()
    });
}
