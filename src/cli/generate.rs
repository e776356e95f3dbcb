//! `mutarena generate`: writes suites.

use std::path::PathBuf;

use crate::diagnostic::{Diagnostic, Severity};
use crate::export::{self, Format};
use crate::generate::{Bounds, GenerateError, Generator, Options, Restrictions, Selection, Suite};
use crate::model::{self, Loaded};
use crate::subject::{CONFIG_FILE, Subject};
use crate::{Error, Result, experiment, report};

#[derive(clap::Args)]
pub struct Args {
    /// Model files, folders of them, or a subject
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// As strategy:criterion. A strategy alone means all its criteria that apply
    #[arg(long, required = true, value_name = "NAME,...", value_delimiter = ',')]
    suite: Vec<Selection>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Write to this file instead of standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Varies the free values and the choice among equally short tests
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Test each chart and class through the whole system's operations, never alone
    #[arg(long)]
    through_system: bool,
    #[command(flatten)]
    bounds: Bounds,
}

pub fn run(args: Args) -> Result<()> {
    let (loaded, restrictions) = load(&args.paths)?;
    loaded.warnings().for_each(super::print_diagnostic);
    let generator = Generator::new(&loaded.system, &restrictions, &args.bounds);
    let options = Options { seed: args.seed, through_system: args.through_system };
    let mut suites = Vec::new();
    for &selection in &args.suite {
        suites.extend(generate(&generator, selection, &options)?);
    }
    for suite in suites
        .iter()
        .filter(|suite| suite.goals.undecided > 0 && (args.format != Format::Text || args.out.is_some()))
    {
        let message = format!(
            "`{}` leaves {} of {} goals undecided",
            suite.name, suite.goals.undecided, suite.goals.total
        );
        super::print_diagnostic(
            &Diagnostic::warning(message).note("the text and json formats say which, and why"),
        );
    }
    let write = |out: &mut dyn std::io::Write| export::write(out, args.format, &loaded.system, &suites);
    model::with_deep_stack(|| match &args.out {
        Some(path) => report::write_whole(path, write),
        None => {
            let mut bytes = Vec::new();
            write(&mut bytes)?;
            super::print(&String::from_utf8_lossy(&bytes))
        }
    })
}

/// A subject brings its own models, and what its binding rules out.
fn load(paths: &[PathBuf]) -> Result<(Loaded, Restrictions)> {
    let is_subject = |path: &PathBuf| path.ends_with(CONFIG_FILE) || path.join(CONFIG_FILE).is_file();
    match paths.iter().find(|path| is_subject(path)) {
        None => Ok((model::load(paths)?, Restrictions::default())),
        Some(path) if paths.len() > 1 => {
            Err(Error::input(format!("`{}` is a subject, so it must be the only path", path.display())))
        }
        Some(path) => {
            let mut subject = Subject::load(&Subject::folders(path)?[0])?;
            if subject.code().is_ok() {
                experiment::rule_out_unbound(&mut subject, &Default::default())?;
            }
            subject.unbound.iter().for_each(|unbound| super::print_diagnostic(&unbound.warning()));
            let Subject { model, restrictions, name, .. } = subject;
            Ok((
                model
                    .ok_or_else(|| Error::input(format!("`{name}` has no models to generate tests from")))?,
                restrictions,
            ))
        }
    }
}

/// Of a whole strategy, the criteria that do not apply are left out, and those past their bounds are named.
fn generate(generator: &Generator, selection: Selection, options: &Options) -> Result<Vec<Suite>> {
    let (mut suites, mut skipped) = (Vec::new(), Vec::new());
    for criterion in selection.criteria() {
        match generator.generate(criterion, options) {
            Ok(suite) => suites.push(suite),
            Err(error @ (GenerateError::NotApplicable(_) | GenerateError::PastBounds(_))) => {
                skipped.push(error)
            }
            Err(error) => return Err(error.into()),
        }
    }
    if suites.is_empty() {
        return Err(skipped.swap_remove(0).into());
    }
    for error in skipped {
        if let GenerateError::PastBounds(diagnostic) = error {
            super::print_diagnostic(&Diagnostic { severity: Severity::Warning, ..diagnostic });
        }
    }
    Ok(suites)
}
