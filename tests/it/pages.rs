//! The files that people read. `.ci/report` opens those left in the target folder in a browser.

use std::path::{Path, PathBuf};

use mutarena::experiment::Run;
use mutarena::report;

use crate::synthetic;

const MARKUP: &str = "</script><img src=//x onerror=alert(1)><!--\"&\\input{x}$%|*b*\u{1b}[2J\u{ffff}😀\n=1";

fn written(name: &str, run: &Run) -> (PathBuf, String) {
    let dir = Path::new(env!("CARGO_TARGET_TMPDIR")).join("pages").join(name);
    _ = std::fs::remove_dir_all(&dir);
    let summary = report::write(&dir, run).unwrap();
    (dir, summary)
}

fn read(dir: &Path, file: &str) -> String {
    fs_err::read_to_string(dir.join(file)).unwrap()
}

#[test]
fn names_and_source_stay_text_in_every_format() {
    let mut run = synthetic::run(30, 100, 2, MARKUP);
    run.subjects.extend(synthetic::run(30, 100, 2, "").subjects);
    let (dir, summary) = written("markup", &run);
    assert!(!summary.contains('\u{1b}'));
    let html = read(&dir, "report.html");
    assert!(html.contains("&lt;img src") && !html.contains("<img") && !html.contains("<!--"));
    let markdown = read(&dir, "summary.md");
    assert!(markdown.contains("\\<img") && !markdown.contains("><img") && !markdown.contains("*b*"));
    let latex = read(&dir, "tables.tex");
    assert!(latex.contains("\\textbackslash{}input\\{x\\}\\$\\%") && !latex.contains("\\input"));

    let charts: Vec<_> = fs_err::read_dir(dir.join("charts")).unwrap().map(|it| it.unwrap().path()).collect();
    assert_eq!(charts.len(), 1 + 2 * 9);
    for chart in charts {
        let text = fs_err::read_to_string(chart).unwrap();
        let svg = roxmltree::Document::parse(&text).unwrap();
        assert!(!svg.descendants().any(|node| node.has_tag_name("img")) && !text.contains("NaN"));
    }
}

#[test]
fn a_page_of_twenty_thousand_mutants_grows_only_by_their_data() {
    let (dir, _) = written("large", &synthetic::run(20_000, 64, 1, ""));
    let html = read(&dir, "report.html");
    assert!(html.len() < 8_000_000 && html.matches('<').count() < 10_000);
}

#[test]
fn a_run_with_nothing_to_score_still_has_a_report() {
    for (mutants, tests) in [(0, 0), (0, 50), (5, 0), (1, 1)] {
        let (dir, _) = written(&format!("empty-{mutants}-{tests}"), &synthetic::run(mutants, tests, 2, ""));
        for file in ["report.html", "comparisons.csv", "scores.csv"] {
            assert!(!read(&dir, file).contains("NaN"), "{file} of {mutants} by {tests}");
        }
    }
}

#[test]
fn only_our_own_stale_charts_are_removed() {
    let (dir, _) = written("stale", &synthetic::run(30, 100, 2, ""));
    assert!(dir.join("charts/repeats.svg").exists());
    fs_err::write(dir.join("charts/mine.svg"), "<svg/>").unwrap();
    report::write(&dir, &synthetic::run(30, 100, 1, "")).unwrap();
    assert!(!dir.join("charts/repeats.svg").exists() && dir.join("charts/mine.svg").exists());
}
