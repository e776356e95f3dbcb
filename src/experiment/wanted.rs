//! What the names given for suites stand for: criteria, and files that hold suites made elsewhere.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use super::Options;
use crate::Result;
use crate::diagnostic::Diagnostic;
use crate::generate::{Criterion, Generator, Selection};
use crate::source::SourceFile;
use crate::subject::Subject;

#[derive(Default)]
pub struct Wanted {
    /// Each with whether it was named outright, and so may not be skipped.
    pub criteria: Vec<(Criterion, bool)>,
    /// Whether every criterion that applies is wanted too.
    has_all: bool,
    /// By name.
    pub files: Vec<SuiteFile>,
    /// Whether no class is to be tested alone.
    pub through_system: bool,
}

/// One item of `--suite`.
pub enum SuiteName {
    /// What runs when no suite is named.
    Default,
    Selection(Selection),
    File(SuiteFile),
}

/// Written as `PATH` or `NAME=PATH`.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct SuiteFile {
    /// As `strategy:criterion`.
    pub name: String,
    /// It may hold `{subject}` and `{repeat}`.
    pub path: PathBuf,
}

const SUBJECT: &str = "{subject}";
const REPEAT: &str = "{repeat}";

impl Wanted {
    pub fn of(subject: &Subject, options: &Options) -> Result<Self> {
        let mut wanted = Self::default();
        let mut has_default = options.suites.is_empty();
        for name in &options.suites {
            has_default |= wanted.add(name, Path::new("")).map_err(Diagnostic::error)?;
        }
        if has_default {
            wanted.add_default(subject)?;
        }
        wanted.files.sort();
        wanted.files.dedup();
        if let Some([one, other]) = wanted.files.array_windows().find(|[one, other]| one.name == other.name) {
            let (name, one, other) = (&one.name, one.path.display(), other.path.display());
            let error =
                Diagnostic::error(format!("the suites `{one}` and `{other}` are both called `{name}`"));
            return Err(error.label("name each, as in `NAME=PATH`").into());
        }
        Ok(wanted)
    }

    /// The criteria whose tests a guided suite starts from, whatever else the run has.
    pub fn starting_criteria(subject: &Subject, generator: &Generator) -> Result<Vec<Criterion>> {
        let mut default = Self::default();
        default.add_default(subject)?;
        let criteria =
            Vec::from_iter(default.generated(generator).into_iter().map(|(criterion, _)| criterion));
        let is_any_of_use = criteria.iter().any(|&criterion| generator.applies(criterion));
        Ok(if is_any_of_use { criteria } else { generator.default_suites() })
    }

    /// Without the suites whose tests a stored run holds.
    pub fn only_regenerated(mut self) -> Self {
        self.criteria.retain(|(criterion, _)| *criterion != Criterion::Guided);
        Self { files: Vec::new(), ..self }
    }

    pub fn has(&self, criterion: Criterion) -> bool {
        self.criteria.iter().any(|(it, _)| *it == criterion)
    }

    /// The criteria that need only the model, each once and in order.
    pub fn generated(&self, generator: &Generator) -> Vec<(Criterion, bool)> {
        let all = generator.default_suites().into_iter().filter(|_| self.has_all).map(|it| (it, false));
        let mut criteria = Vec::from_iter(self.criteria.iter().copied().chain(all));
        criteria.retain(|(criterion, _)| !matches!(criterion, Criterion::OwnTests | Criterion::Guided));
        criteria.sort_by_key(|&(criterion, is_named)| (criterion, !is_named));
        criteria.dedup_by_key(|(criterion, _)| *criterion);
        criteria
    }

    /// Each file's text for each repeat, with the name of its suite.
    pub fn read_files(&self, subject: &Subject, repeats: u32) -> Result<Vec<(&str, u32, Arc<SourceFile>)>> {
        let mut texts: Vec<(&str, u32, Arc<SourceFile>)> = Vec::new();
        for (file, repeat) in
            self.files.iter().flat_map(|file| (1..=repeats).map(move |repeat| (file, repeat)))
        {
            let path = file.path.to_string_lossy().replace(REPEAT, &repeat.to_string());
            let path = PathBuf::from(path.replace(SUBJECT, &subject.name));
            let known = texts.last().map(|(.., text)| text.clone()).filter(|text| text.path == path);
            texts.push((&file.name, repeat, known.map_or_else(|| SourceFile::read(&path), Ok)?));
        }
        Ok(texts)
    }

    fn add_default(&mut self, subject: &Subject) -> Result<()> {
        let mut has_all = subject.config.suites.is_empty();
        for name in &subject.config.suites {
            let added = self.add(name.get_ref(), &subject.folder);
            has_all |= added.map_err(|error| Diagnostic::error(error).at(&subject.span(name)))?;
        }
        self.has_all |= has_all;
        self.criteria.extend(has_all.then_some((Criterion::OwnTests, false)));
        Ok(())
    }

    /// Adds nothing for `default`, and says whether it was that.
    fn add(&mut self, name: &str, folder: &Path) -> Result<bool, String> {
        match name.parse()? {
            SuiteName::Default => return Ok(true),
            SuiteName::Selection(selection) => {
                self.criteria.extend(selection.criteria().into_iter().map(|it| (it, name.contains(':'))))
            }
            SuiteName::File(file) => self.files.push(file.within(folder)),
        }
        Ok(false)
    }
}

impl SuiteFile {
    pub fn within(self, folder: &Path) -> Self {
        Self { path: folder.join(self.path), ..self }
    }

    /// Whether its path is the same for every subject and repeat.
    pub fn is_one_file(&self) -> bool {
        ![SUBJECT, REPEAT].iter().any(|gap| self.path.to_string_lossy().contains(gap))
    }
}

impl FromStr for SuiteName {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        if text.eq_ignore_ascii_case("default") {
            return Ok(Self::Default);
        }
        if !text.contains(['.', '/', '=']) {
            return text.parse().map(Self::Selection);
        }
        let (name, path) = match text.split_once('=').filter(|(name, _)| !name.contains('/')) {
            Some((name, path)) => (name.trim().to_owned(), path.trim()),
            None => {
                let stem = Path::new(text).file_stem().unwrap_or_default().to_string_lossy();
                let stem = stem.replace(SUBJECT, "").replace(REPEAT, "").replace([':', '='], "-");
                let stem = stem.trim_matches(['-', '_', '.', ' ']);
                (if stem.is_empty() { "suite" } else { stem }.to_owned(), text)
            }
        };
        let (strategy, criterion) = name.split_once(':').unwrap_or(("imported", &name));
        if strategy.is_empty() || criterion.is_empty() || path.is_empty() {
            return Err(format!("`{text}` names no suite file: write `PATH` or `NAME=PATH`"));
        }
        if strategy.parse::<Selection>().is_ok() {
            return Err(format!(
                "`{strategy}` is a strategy of mutarena's, so the suite in `{path}` needs another name"
            ));
        }
        Ok(Self::File(SuiteFile { name: format!("{strategy}:{criterion}"), path: path.into() }))
    }
}

impl fmt::Display for SuiteFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.name, self.path.display())
    }
}
