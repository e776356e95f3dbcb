//! What the manual names must exist, and its lists must be complete.

use std::path::Path;

use mutarena::{Criterion, Run, write_report};

use super::page::Page;

/// One of GraphWalker's options, and one of Mermaid's arrows.
const FOREIGN_OPTIONS: [&str; 2] = ["--verbose", "--x"];

fn options(text: &str) -> impl Iterator<Item = &str> {
    text.split([' ', '='])
        .filter(|word| word.strip_prefix("--").is_some_and(|name| name.starts_with(char::is_alphabetic)))
}

fn has_option(command: &clap::Command, option: &str) -> bool {
    command.get_arguments().any(|it| it.get_long() == option.strip_prefix("--"))
}

fn code(page: &Page) -> impl Iterator<Item = &str> {
    page.spans.iter().chain(page.commands().map(|command| &command.line)).map(String::as_str)
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    for page in Page::all() {
        for link in page.links.iter().filter(|link| !link.starts_with("https://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let here = Path::new(&page.path);
            let target = if file.is_empty() { here.to_owned() } else { here.with_file_name(file) };
            assert!(target.exists(), "{}: {link}", page.path);
            let has_anchor = || Page::read(target.to_str().unwrap()).anchors.iter().any(|it| it == anchor);
            assert!(anchor.is_empty() || has_anchor(), "{}: {link}", page.path);
        }
    }
}

#[test]
fn the_readme_leads_to_every_page() {
    let links = Page::read("README.md").links;
    for page in Page::all() {
        assert!(page.path == "README.md" || links.contains(&page.path), "{}", page.path);
    }
}

#[test]
fn every_script_benchmark_and_fixture_that_is_named_exists() {
    let folders =
        [".ci/", "benches/", "examples/", "scripts/", "tests/fixtures/", "tests/it/", "tests/outside/"];
    for page in Page::all() {
        for span in &page.spans {
            let bench = span.strip_prefix("cargo bench --bench ").and_then(|rest| rest.split(' ').next());
            let path =
                bench.map_or(span.split(' ').next().unwrap().into(), |name| format!("benches/{name}.rs"));
            let is_ours = folders.iter().any(|folder| path.starts_with(folder));
            assert!(!is_ours || Path::new(&path).exists(), "{}: {span}", page.path);
        }
    }
}

#[test]
fn every_command_and_option_that_is_named_exists() {
    let mut program = mutarena::cli::command();
    program.build();
    for page in Page::all() {
        for text in code(&page).flat_map(|text| text.split(['|', ';'])).map(str::trim) {
            let call = text.strip_prefix("mutarena ");
            let command = program.find_subcommand(call.unwrap_or(text).split(' ').next().unwrap());
            assert!(command.is_some() || call.is_none_or(|it| it.starts_with('-')), "{}: {text}", page.path);
            let is_known = |option: &str| match command {
                Some(command) => has_option(command, option),
                None if text.starts_with("--") => {
                    FOREIGN_OPTIONS.contains(&option)
                        || program.get_subcommands().any(|it| has_option(it, option))
                }
                None => true,
            };
            assert!(options(text).all(is_known), "{}: {text}", page.path);
        }
    }
}

#[test]
fn every_option_is_in_the_manual() {
    let pages = Page::all();
    let named: Vec<_> = pages.iter().flat_map(code).flat_map(options).collect();
    let program = mutarena::cli::command();
    let all = program.get_subcommands().flat_map(|it| it.get_arguments()).filter(|it| !it.is_hide_set());
    let all = all.filter_map(|it| Some(format!("--{}", it.get_long()?)));
    assert_eq!(Vec::from_iter(all.filter(|option| !named.contains(&option.as_str()))), [""; 0]);
}

#[test]
fn every_criterion_is_in_the_manual() {
    let spans = Page::read("docs/suites.md").spans;
    for name in Criterion::ALL.iter().map(|criterion| criterion.to_string()) {
        assert!(spans.iter().any(|span| *span == name || name.ends_with(&format!(":{span}"))), "{name}");
    }
}

#[test]
fn the_table_of_bounds_has_their_defaults() {
    let table = fs_err::read_to_string("docs/suites.md").unwrap().replace(',', "");
    for bound in <mutarena::Bounds as clap::Args>::augment_args(clap::Command::new("")).get_arguments() {
        let default = bound.get_default_values().first().map_or("none", |it| it.to_str().unwrap());
        let row = format!("| `--{}` | {default} |", bound.get_long().unwrap());
        assert!(table.contains(&row), "{row}");
    }
}

#[test]
fn the_csv_files_have_the_columns_that_the_manual_lists() {
    let folder = tempfile::tempdir().unwrap();
    write_report(folder.path(), &Run::open("tests/fixtures/stored-run-1".as_ref()).unwrap()).unwrap();
    let spans = Page::read("docs/results.md").spans;
    for name in ["scores", "mutants", "tests", "comparisons"] {
        let text = fs_err::read_to_string(folder.path().join(format!("{name}.csv"))).unwrap();
        assert!(spans.iter().any(|span| text.lines().next() == Some(span)), "{name}");
    }
}
