//! Turns suites into Rust tests: runs them on the original, writes down what they saw, and finds where that compiles.

use super::MutantOptions;
use super::run::on_workers;
use super::specimen::{Specimen, open_project};
use crate::diagnostic::Diagnostic;
use crate::execute::{self, Campaign, Generated};
use crate::export::rust::Tests;
use crate::generate::Suite;
use crate::progress::Progress;
use crate::protocol::Mode;
use crate::subject::Subject;
use crate::{Error, Result};

/// Beyond this, the compiler takes minutes over the file and nobody would read it.
const MAX_STEPS: usize = 5_000;

/// `stem` is the name that the file will have, if that is known.
pub fn export_rust(
    subject: &Subject,
    suites: &[Suite],
    stem: Option<&str>,
    options: &MutantOptions,
    progress: &dyn Progress,
) -> Result<String> {
    let distinct = execute::distinct(suites.iter().flat_map(|suite| &suite.tests).collect());
    let steps: usize = distinct.iter().map(|test| test.steps.len()).sum();
    if steps > MAX_STEPS {
        let error = format!("these tests have {steps} steps, and `--format rust` writes at most {MAX_STEPS}");
        return Err(Diagnostic::error(error).note("choose a smaller suite, or lower its bounds").into());
    }
    if distinct.is_empty() {
        return Err(Error::input("there are no tests to write"));
    }
    on_workers(None, || {
        let mut project = open_project(subject, options)?;
        let specimen = Specimen::new(subject, &project, progress)?;
        let binding = specimen.binding().expect("only a subject with models has generated tests");
        let driver = binding.driver_naming_types(&distinct)?;
        let mut battery = Generated::new(&binding, &driver, distinct.clone(), &project, 0)?;
        battery.testimony = Some(Default::default());
        let units = specimen.units();
        let mut campaign =
            Campaign { project: &mut project, index: &specimen.index, units: &units, progress };
        campaign.judge(&mut battery, &[], Mode::Matrix)?;
        let testimony = battery.testimony.take().unwrap_or_default();
        let tests = Tests::new(&binding, &driver, suites, &distinct, &testimony)?;
        for caveat in battery.caveats.iter().chain(&tests.caveats) {
            progress.warn(&Diagnostic::warning(caveat));
        }

        progress.stage("Proofreading the tests", None);
        let krate = &specimen.index.crates[binding.lookup.krate];
        let member =
            project.workspace.members.iter().find(|it| it.name == krate.package).expect("it has the crate");
        let package = project.workspace.relative(member.manifest_path.as_std_path()).with_file_name("");
        let mut failures = Vec::new();
        for draft in tests.drafts(&package, stem) {
            match project.proofread(krate, &draft)? {
                Ok(text) => return Ok(text),
                Err(errors) => failures.push(errors),
            }
        }
        let nearest = failures.into_iter().min_by_key(Vec::len).unwrap_or_default();
        let error =
            Diagnostic::error("these tests compile neither outside the crate nor in any one module of it")
                .note(nearest[..nearest.len().min(5)].concat().trim_end())
                .note("make what is private `pub(crate)`, or bind something that is");
        Err(error.into())
    })
}
