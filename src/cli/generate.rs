//! `mutarena generate`: writes suites.

use std::path::PathBuf;

use super::progress::Terminal;
use crate::diagnostic::{Diagnostic, Severity};
use crate::execute::CargoFlags;
use crate::experiment::{self, MutantOptions};
use crate::export::{self, Format};
use crate::generate::{Bounds, Criterion, GenerateError, Generator, Options, Restrictions, Selection, Suite};
use crate::model::{self, Loaded};
use crate::subject::{CONFIG_FILE, Subject};
use crate::{Error, Result, report};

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
    #[command(flatten)]
    cargo: CargoFlags,
}

enum Input {
    Models(Box<Loaded>),
    /// It has models.
    Subject(Box<Subject>),
}

pub fn run(args: Args) -> Result<()> {
    let mutants = MutantOptions { cargo: args.cargo.clone(), ..MutantOptions::default() };
    let input = Input::load(&args.paths, &mutants)?;
    let (loaded, restrictions) = input.model();
    let subject = if let Input::Subject(subject) = &input { Some(&**subject) } else { None };
    if args.format == Format::Rust && subject.is_none() {
        let error = Diagnostic::error("`--format rust` needs a subject, which binds the model to its code");
        return Err(error.note(format!("name the folder that holds `{CONFIG_FILE}`")).into());
    }
    let is_guided = |selection: &Selection| selection.criteria() == [Criterion::Guided];
    // The guided suite's search gives the same warnings.
    if subject.is_none() || !args.suite.iter().any(is_guided) {
        loaded.warnings().for_each(super::print_diagnostic);
        subject.iter().flat_map(|it| &it.unbound).for_each(|it| super::print_diagnostic(&it.warning()));
    }
    let generator = Generator::new(&loaded.system, &restrictions, &args.bounds);
    let options = Options { seed: args.seed, through_system: args.through_system };
    let mut suites = Vec::new();
    for &selection in &args.suite {
        match subject.filter(|_| is_guided(&selection)) {
            Some(subject) => suites.push(guided(subject, &args, mutants.clone())?),
            None => suites.extend(generate(&generator, selection, &options)?),
        }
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
    let stem = args.out.as_ref().and_then(|path| path.file_stem()?.to_str());
    let rust = subject
        .filter(|_| args.format == Format::Rust)
        .map(|subject| experiment::export_rust(subject, &suites, stem, &mutants, &Terminal::new()));
    let rust = rust.transpose()?;
    let write = |out: &mut dyn std::io::Write| match &rust {
        Some(text) => out.write_all(text.as_bytes()),
        None => export::write(out, args.format, &loaded.system, &suites),
    };
    model::with_deep_stack(|| match &args.out {
        Some(path) => report::write_whole(path, write),
        None => {
            let mut bytes = Vec::new();
            write(&mut bytes)?;
            super::print(&String::from_utf8_lossy(&bytes))
        }
    })
}

impl Input {
    fn load(paths: &[PathBuf], options: &MutantOptions) -> Result<Self> {
        let is_subject = |path: &PathBuf| path.ends_with(CONFIG_FILE) || path.join(CONFIG_FILE).is_file();
        match paths.iter().find(|path| is_subject(path)) {
            None => Ok(Self::Models(model::load(paths)?.into())),
            Some(path) if paths.len() > 1 => {
                Err(Error::input(format!("`{}` is a subject, so it must be the only path", path.display())))
            }
            Some(path) => match Subject::load(&Subject::folders(path)?[0])? {
                Subject { model: None, name, .. } => {
                    Err(Error::input(format!("`{name}` has no models to generate tests from")))
                }
                mut subject => {
                    if subject.code().is_ok() {
                        experiment::rule_out_unbound(&mut subject, options)?;
                    }
                    Ok(Self::Subject(subject.into()))
                }
            },
        }
    }

    /// With what a binding rules out.
    fn model(&self) -> (&Loaded, Restrictions) {
        match self {
            Self::Models(loaded) => (loaded, Restrictions::default()),
            Self::Subject(subject) => {
                (subject.model.as_ref().expect("it has models"), subject.restrictions.clone())
            }
        }
    }
}

fn guided(subject: &Subject, args: &Args, mutants: MutantOptions) -> Result<Suite> {
    let options =
        experiment::Options { seed: args.seed, bounds: args.bounds.clone(), mutants, ..Default::default() };
    experiment::guided_suite(subject, &options, args.through_system, &Terminal::new())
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
