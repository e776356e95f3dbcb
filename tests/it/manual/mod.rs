//! Runs every example in the README and under `docs/`. [`page::Example`] lists the kinds of block.

mod page;
mod reader;
mod references;

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use page::{Example, Page};
use reader::{Reader, STAND_INS};

use crate::diffs::shell;
use crate::sandbox::Sandbox;

const TUTORIAL: &str = "docs/tutorial.md";
const CI: &str = "docs/ci.md";

/// Lists the pages that build subjects, and gives each a test.
macro_rules! building {
    ($($test:ident: $path:literal,)*) => {
        const BUILDING: &[&str] = &[$($path),*];
        $(
            #[test]
            #[ignore = "builds subjects, so `.ci/manual` runs it"]
            fn $test() {
                Reader::follow(&Page::read($path), &checkout());
            }
        )*
    };
}

building! {
    the_readme_does_what_it_says: "README.md",
    the_page_on_binding_does_what_it_says: "docs/binding.md",
    the_page_on_experiments_does_what_it_says: "docs/experiments.md",
    the_page_on_exports_does_what_it_says: "docs/exports.md",
    the_page_on_results_does_what_it_says: "docs/results.md",
    the_page_on_suites_does_what_it_says: "docs/suites.md",
    the_page_on_the_library_does_what_it_says: "docs/library.md",
}

/// What the examples use of the repository.
fn checkout() -> Sandbox {
    let sandbox = Sandbox::new(&[]);
    fs_err::remove_file(sandbox.path("Cargo.toml")).unwrap();
    let copy = "tar -c --exclude target --exclude mutarena.out -C \"$CHECKOUT\" examples study.toml \
        {subjects,mutants}/{question-checker,coffee-machine} tests/fixtures/{channel,techniques,turnstile} | tar -x
        mkdir tests/fixtures/test-data";
    shell(&sandbox, copy);
    sandbox
}

#[test]
fn the_pages_that_build_nothing_do_what_they_say() {
    let is_left = |path: &str| BUILDING.contains(&path) || [TUTORIAL, CI].contains(&path);
    for page in Page::all().iter().filter(|page| !is_left(&page.path)) {
        Reader::follow(page, &checkout());
    }
}

#[test]
#[ignore = "needs the registry, so `.ci/tutorial` runs it"]
fn the_tutorial_does_what_it_says() {
    Reader::follow(&Page::read(TUTORIAL), &checkout());
}

/// Runs a job, or each of an array's, at once. `.ci/slurm` tries the script on a real Slurm.
const SBATCH: &str = r#"#!/usr/bin/env bash
tasks=1
while [[ $1 == --* ]]; do
    [[ $1 != --array=* ]] || tasks=${1##*-}
    shift
done
for task in $(seq "$tasks"); do SLURM_ARRAY_TASK_ID=$task SLURM_CPUS_ON_NODE=1 "$@" >&2 || exit; done
echo 1
"#;

#[test]
#[ignore = "builds many shards, so `.ci/manual` runs it"]
fn the_recipes_for_ci_work_on_a_branch_that_changes_one_line() {
    let code = "pub fn sum(a: u32, b: u32) -> u32 {\n    b + a\n}\n#[test]\nfn sums() { assert_eq!(sum(2, 3), 5) }\n";
    let sandbox = Sandbox::new(&[("src/lib.rs", code), ("../bin/sbatch", SBATCH)]);
    fs_err::set_permissions(sandbox.path("../bin/sbatch"), Permissions::from_mode(0o755)).unwrap();
    shell(
        &sandbox,
        "cp -r \"$CHECKOUT/scripts\" .; git init -qb main; git config user.name ci; git config user.email ci@example.invalid
         git add .; git commit -qm first; git switch -qc change; sed -i 's/b + a/a + b/' src/lib.rs; git commit -qam second",
    );
    let page = Page::read(CI);
    Reader::follow(&page, &sandbox);
    assert!(sandbox.read("merged/mutants.csv").contains("arithmetic"));
    for folder in ["mutarena.out", "results"] {
        assert_eq!(sandbox.read(&format!("{folder}/mutants.csv")), sandbox.read("merged/mutants.csv"));
    }

    // `.ci/manual` gives these to actionlint.
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("workflows");
    fs_err::create_dir_all(&folder).unwrap();
    for (number, example) in page.examples.iter().enumerate() {
        if let Example::Workflow { text, .. } = example {
            fs_err::write(folder.join(format!("{number}.yml")), text).unwrap();
        }
    }
}

#[test]
fn every_stand_in_is_for_a_command_in_the_manual() {
    let pages = Page::all();
    for (written, _) in STAND_INS {
        assert!(pages.iter().flat_map(Page::commands).any(|command| command.line == written), "{written}");
    }
}
