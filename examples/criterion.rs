//! Adds a coverage criterion, and scores its suite beside the one that it extends.
//!
//! `cargo run --example criterion -- subjects/question-checker`

use std::error::Error;
use std::path::PathBuf;

use mutarena::{
    Bounds, Criterion, Format, GenerateOptions, Generator, Levels, Oracle, RunOptions, Silent, Subject,
    Suite, Tally, Test,
};

/// Sends each event twice in a row, as an impatient user would.
fn twice(generator: &Generator, transitions: &Suite) -> Suite {
    let mut suite = Suite { name: "impatient:twice".into(), ..Suite::default() };
    for test in &transitions.tests {
        for (at, step) in test.steps.iter().enumerate().filter(|(_, step)| !step.is_preamble) {
            let mut calls = test.calls()[..=at].to_vec();
            calls.push(step.call.clone());
            let name = format!("step {} of {}, twice", at + 1, test.name);
            suite.tests.extend(generator.valid(test.setup, &calls).map(|test| Test { name, ..test }));
        }
    }
    suite
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("name the folder of a subject")?);
    let subject = Subject::load(&folder)?;
    let system = &subject.model.as_ref().ok_or("this subject has no models")?.system;
    let generator = Generator::new(system, &subject.restrictions, &Bounds::default());
    let transitions = generator
        .generate(Criterion::Transition, &GenerateOptions::default())
        .map_err(mutarena::Error::from)?;
    let suite = twice(&generator, &transitions);

    let mut file = tempfile::NamedTempFile::with_suffix(".json")?;
    let suites = vec![transitions.name, format!("{}={}", suite.name, file.path().display())];
    mutarena::write_suites(&mut file, Format::Json, system, &[suite])?;
    let run = mutarena::run(&[folder], &RunOptions { suites, ..RunOptions::default() }, &Silent)?;

    let tally = Tally::new(&run.subjects[0].results);
    for suite in &tally.suites {
        let score =
            suite.score(Oracle::HEADLINE, tally.viable(Levels::All)).ok_or("the run has no matrix")?;
        println!("{}: {score}", suite.name);
    }
    Ok(())
}
