//! The experiment file: subjects, suites, oracles, operators, repeats, seed and claims.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::{Args, FromArgMatches};
use serde::Deserialize;
use toml::Spanned;

use super::claims::WrittenClaim;
use super::wanted::SuiteName;
use super::{Controls, Options};
use crate::Result;
use crate::analyze::{Design, Oracle};
use crate::diagnostic::Diagnostic;
use crate::generate::Bounds;
use crate::mutate::Operators;
use crate::source::SourceFile;
use crate::subject::{CONFIG_FILE, Subject};

/// What to run, and how.
#[derive(Debug)]
pub struct Plan {
    pub subjects: Vec<PathBuf>,
    pub options: Options,
    pub design: Design,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    subjects: Spanned<Vec<Spanned<PathBuf>>>,
    #[serde(default)]
    suites: Vec<Spanned<String>>,
    #[serde(default)]
    oracles: Vec<Oracle>,
    #[serde(default)]
    operators: Vec<Spanned<String>>,
    repeats: Option<NonZeroU32>,
    seed: Option<u64>,
    controls: Option<Controls>,
    #[serde(default)]
    bounds: BTreeMap<Spanned<String>, u64>,
    title: Option<String>,
    #[serde(default)]
    claims: Vec<WrittenClaim>,
    #[serde(default)]
    threats: Vec<String>,
}

impl Plan {
    /// Whether a path given to `run` names an experiment, and not a subject.
    pub fn is_file(path: &Path) -> bool {
        path.is_file() && !path.ends_with(CONFIG_FILE) && !path.ends_with("Cargo.toml")
    }

    /// The file changes each of `options` that `is_given` does not name, by its field.
    pub fn read(path: &Path, options: Options, is_given: impl Fn(&str) -> bool) -> Result<Self> {
        Self::parse(&SourceFile::read(path)?, options, is_given)
    }

    fn parse(file: &Arc<SourceFile>, mut options: Options, is_given: impl Fn(&str) -> bool) -> Result<Self> {
        let written: Written = file.parse_toml().map_err(|error| {
            error.note("a file given to `run` is read as an experiment, which starts `subjects = [\"PATH\"]`")
        })?;
        let mut mistakes = Vec::new();
        let mut check = |range: std::ops::Range<usize>, found: Result<()>| {
            let diagnostics = found.err().into_iter().flat_map(|error| error.diagnostics);
            mistakes.extend(diagnostics.map(|mistake| mistake.at(&file.span(range.clone()))));
        };

        let folder = file.path.parent().unwrap_or(&file.path);
        let subjects: Vec<_> =
            written.subjects.get_ref().iter().map(|path| folder.join(path.get_ref())).collect();
        if subjects.is_empty() {
            check(written.subjects.span(), Err(crate::Error::input("an experiment needs a subject")));
        }
        for (path, place) in subjects.iter().zip(written.subjects.get_ref()) {
            check(place.span(), Subject::folders(path).map(drop));
        }
        let mut suites = Vec::new();
        for suite in &written.suites {
            check(suite.span(), suite_within(folder, suite.get_ref()).map(|name| suites.push(name)));
        }
        for operator in written.operators.iter().filter(|name| name.get_ref() != "none") {
            check(operator.span(), Operators::parse(&[operator.get_ref()]).map(drop));
        }
        for (name, &value) in &written.bounds {
            let mut unused = Bounds::default();
            let bounds =
                if is_given(&name.get_ref().replace('-', "_")) { &mut unused } else { &mut options.bounds };
            check(name.span(), set_bound(bounds, name.get_ref(), value));
        }
        let is_named = mistakes.is_empty() && written.claims.iter().any(|claim| !claim.subjects.is_empty());
        let names = is_named.then(|| subject_names(&subjects)).transpose()?;
        let mut design = Design { title: written.title, claims: Vec::new(), threats: written.threats };
        for claim in written.claims {
            match claim.read(names.as_deref(), &suites) {
                Ok(claim) => design.claims.push(claim),
                Err(mistake) => mistakes.push(mistake.1.at(&file.span(mistake.0))),
            }
        }
        if !mistakes.is_empty() {
            return Err(mistakes.into());
        }

        fn fill<T>(option: &mut T, is_given: bool, written: T) {
            if !is_given {
                *option = written;
            }
        }
        let plain = |names: Vec<Spanned<String>>| names.into_iter().map(Spanned::into_inner).collect();
        let defaults = Options::default();
        fill(&mut options.suites, is_given("suites"), suites);
        fill(&mut options.mutants.operators, is_given("operators"), plain(written.operators));
        fill(&mut options.oracles, is_given("oracles"), written.oracles);
        fill(&mut options.repeat, is_given("repeat"), written.repeats.unwrap_or(defaults.repeat));
        fill(&mut options.seed, is_given("seed"), written.seed.unwrap_or(defaults.seed));
        fill(&mut options.controls, is_given("controls"), written.controls.unwrap_or(Controls::All));
        Ok(Self { subjects, options, design })
    }
}

fn subject_names(paths: &[PathBuf]) -> Result<Vec<String>> {
    let folders = paths.iter().map(|path| Subject::folders(path)).collect::<Result<Vec<_>>>()?;
    folders.iter().flatten().map(|folder| Ok(Subject::load(folder)?.name)).collect()
}

/// As `--suite` takes it. A file is named from the experiment's folder.
fn suite_within(folder: &Path, name: &str) -> Result<String> {
    let SuiteName::File(file) = name.parse().map_err(crate::Error::input)? else {
        return Ok(name.to_owned());
    };
    let file = file.within(folder);
    if file.is_one_file() && !file.path.is_file() {
        return Err(crate::Error::input(format!("there is no file `{}`", file.path.display())));
    }
    Ok(file.to_string())
}

/// By the option of that name, so that both accept the same values.
fn set_bound(bounds: &mut Bounds, name: &str, value: u64) -> Result<()> {
    let command =
        Bounds::augment_args_for_update(clap::Command::new("")).mut_args(|arg| arg.default_value(None));
    let known: Vec<_> = command.get_arguments().filter_map(|arg| arg.get_long()).collect();
    if !known.contains(&name) {
        return Err(Diagnostic::error(format!("there is no bound `{name}`")).suggest(name, known).into());
    }
    let matches = command.try_get_matches_from(["", &format!("--{name}={value}")]);
    matches.and_then(|matches| bounds.update_from_arg_matches(&matches)).map_err(|error| {
        let cause = std::error::Error::source(&error).map_or(String::new(), |cause| format!(": {cause}"));
        crate::Error::input(format!("`{name}` cannot be {value}{cause}"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plan(text: &str, options: Options, given: &[&str]) -> Result<Plan> {
        let file = SourceFile::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("study.toml"), text);
        Plan::parse(&file, options, |field| given.contains(&field))
    }

    const FULL: &str = r#"
        subjects = ["subjects/question-checker"]
        suites = ["statechart", "usecase:scenario"]
        oracles = ["output"]
        operators = ["paper"]
        repeats = 30
        seed = 7
        bounds = { n-paths = 3, max-goals = 50 }
    "#;

    #[test]
    fn the_file_sets_every_factor_and_asks_for_both_controls() {
        let Plan { subjects, options, .. } = plan(FULL, Options::default(), &[]).unwrap();
        assert_eq!(subjects, [Path::new(env!("CARGO_MANIFEST_DIR")).join("subjects/question-checker")]);
        assert_eq!((options.suites.len(), options.repeat.get(), options.seed), (2, 30, 7));
        assert_eq!(
            (options.oracles, options.mutants.operators),
            (vec![Oracle::Output], vec!["paper".into()])
        );
        assert_eq!(options.bounds, Bounds { n_paths: 3, max_goals: 50, ..Bounds::default() });
        assert_eq!(options.controls, Controls::All);
    }

    #[test]
    fn the_command_line_wins_even_with_a_default_value() {
        let bounds = Bounds { path_length: 9, ..Bounds::default() };
        let given = ["repeat", "max_goals", "path_length"];
        let options =
            plan(FULL, Options { bounds: bounds.clone(), ..Options::default() }, &given).unwrap().options;
        assert_eq!(
            (options.repeat.get(), options.seed, options.bounds),
            (1, 7, Bounds { n_paths: 3, ..bounds })
        );
    }

    #[test]
    fn every_mistake_is_reported_at_its_line() {
        let text = "subjects = ['nowhere']\nsuites = ['statechrat']\noperators = ['papr']\n\
                    [bounds]\nloop-rounds = 0\nmax-gaols = 1";
        let mistakes = plan(text, Options::default(), &[]).unwrap_err().diagnostics;
        let lines: Vec<_> = mistakes.iter().map(|it| it.span.as_ref().unwrap().line()).collect();
        assert_eq!(lines, [1, 2, 3, 5, 6]);
        assert!(mistakes[4].to_string().contains("did you mean `max-goals`?"));
        assert!(plan("subjects = []", Options::default(), &[]).is_err());
        assert!(plan("subjects = ['.']\nrepeat = 3", Options::default(), &[]).is_err());
    }
}
