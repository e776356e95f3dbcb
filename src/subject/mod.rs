//! A program under study: `mutarena.toml`, its models, and the binding of those to its code.

mod access;
mod arrows;
mod binding;
mod call;
mod config;
mod driver;
mod lookup;
mod names;
mod observation;
mod observer;
mod snippet;
mod unbound;
pub mod wire;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use toml::Spanned;

pub(crate) use access::STD_NAMES;
pub use arrows::{Arrow, drawn_arrows, goes_by, trigger};
pub use binding::{Binding, Bound};
pub(crate) use call::{BoundCall, Consumption, Refusal, pass, spelling};
pub use call::{CallShape, toml_key};
pub use config::{Config, Text};
pub use driver::Driver;
pub(crate) use driver::split_around;
pub(crate) use lookup::item_path;
pub use lookup::{Declared, Lookup, member};
pub(crate) use observation::Aspect;
pub(crate) use observer::{Observed, Observer};
pub use snippet::identifier;
pub(crate) use snippet::{Role, Snippet, Word, words};
pub use unbound::{Missing, Unbound};

use crate::diagnostic::Diagnostic;
use crate::generate::Restrictions;
use crate::model::{self, Loaded};
use crate::source::{SourceFile, Span};
use crate::{Error, Result};

pub const CONFIG_FILE: &str = "mutarena.toml";

pub struct Subject {
    pub name: String,
    /// As the user named it.
    pub folder: PathBuf,
    pub config: Config,
    /// `None` for a plain cargo project.
    pub model: Option<Loaded>,
    pub model_files: Vec<PathBuf>,
    pub helpers: Option<Arc<SourceFile>>,
    pub restrictions: Restrictions,
    pub unbound: Vec<Unbound>,
    pub file: Arc<SourceFile>,
    /// Of every chart, by their places.
    arrows: Vec<Arrow>,
}

pub enum CodeSource {
    /// A canonical path that holds a `Cargo.toml`.
    Folder(PathBuf),
    Published {
        name: String,
        version: String,
        span: Span,
    },
}

const DEFAULT_MODELS: [&str; 6] =
    ["*.puml", "*.plantuml", "*.mmd", "*.scxml", "models/**/*.puml", "models/**/*.mmd"];

impl Subject {
    /// The subjects that a path means: a subject, a cargo project, a folder of subjects, or the project around it.
    pub fn folders(path: &Path) -> Result<Vec<PathBuf>> {
        let is_subject = |folder: &Path| folder.join(CONFIG_FILE).is_file();
        let is_project = |folder: &Path| is_subject(folder) || folder.join("Cargo.toml").is_file();
        if path.is_file() && (path.ends_with(CONFIG_FILE) || path.ends_with("Cargo.toml")) {
            return Ok(vec![path.parent().filter(|it| !it.is_empty()).unwrap_or(".".as_ref()).to_owned()]);
        }
        if is_project(path) {
            return Ok(vec![path.to_owned()]);
        }
        let entries = fs_err::read_dir(path).map_err(|error| Error::input(error.to_string()))?;
        let mut folders: Vec<PathBuf> =
            entries.flatten().map(|entry| entry.path()).filter(|it| is_subject(it)).collect();
        folders.sort();
        if folders.is_empty() {
            folders.extend(
                fs_err::canonicalize(path)?.ancestors().find(|it| is_project(it)).map(Path::to_owned),
            );
        }
        if folders.is_empty() {
            return Err(Diagnostic::error(format!(
                "`{}` holds no `Cargo.toml` and no `{CONFIG_FILE}`",
                path.display()
            ))
            .label("name a cargo project or a subject, or try `mutarena demo`")
            .into());
        }
        Ok(folders)
    }

    /// Reads the configuration and the models, and checks the one against the other. It needs no code.
    pub fn load(folder: &Path) -> Result<Self> {
        let path = folder.join(CONFIG_FILE);
        let path = path.strip_prefix(".").unwrap_or(&path);
        let is_configured = path.exists();
        let file = if is_configured { SourceFile::read(path)? } else { SourceFile::new(path, "") };
        Self::of(file, is_configured)
    }

    /// As if this text were the folder's configuration.
    pub fn of_text(folder: &Path, text: &str) -> Result<Self> {
        let path = folder.join(CONFIG_FILE);
        Self::of(SourceFile::new(path.strip_prefix(".").unwrap_or(&path), text), true)
    }

    /// Also rules out the events that the code has no method for.
    pub fn restrict(&mut self, missing: &Missing) -> Result<()> {
        let mut restrictions = names::check(self)?;
        self.unbound = unbound::rule_out(self, missing, &mut restrictions);
        self.restrictions = restrictions;
        Ok(())
    }

    /// What the results must say of the model.
    pub fn caveats(&self) -> impl Iterator<Item = String> {
        let departures = self.config.departures.iter().map(|it| {
            format!(
                "No test takes `{}` from `{}` in `{}`, since the code departs from the model: {}",
                it.event, it.from, it.class, it.reason
            )
        });
        let unbound = self.unbound.iter();
        let draft = self.config.draft.then(|| {
            "The models are drafts that were read off the code, so their tests hold it only to what it does now.".to_owned()
        });
        draft.into_iter().chain(departures).chain(unbound.map(|it| {
            format!(
                "No test takes `{}` in `{}`, which is unbound: {}.",
                it.name,
                it.class,
                it.reason.trim_end_matches('?')
            )
        }))
    }

    fn of(file: Arc<SourceFile>, is_configured: bool) -> Result<Self> {
        let config: Config = file.parse_toml()?;
        let folder = file.path.with_file_name("");
        let canonical =
            fs_err::canonicalize(folder.join(".")).map_err(|error| Error::input(error.to_string()))?;
        let name = config
            .name
            .clone()
            .unwrap_or_else(|| canonical.file_name().unwrap_or_default().to_string_lossy().into_owned());
        let mut subject = Self {
            name,
            folder,
            config,
            model: None,
            model_files: Vec::new(),
            helpers: None,
            restrictions: Restrictions::default(),
            unbound: Vec::new(),
            arrows: Vec::new(),
            file,
        };
        if is_configured {
            subject.model_files = subject.find_models()?;
        }
        if !subject.model_files.is_empty() {
            let Self { config, file, model_files, arrows, .. } = &mut subject;
            let loaded = model::load_with(|reading| {
                model_files.iter().for_each(|path| reading.path(path));
                *arrows = arrows::amend(config, file, reading);
            })?;
            arrows.sort_by_key(|arrow| (arrow.span.file.path.clone(), arrow.span.range.start));
            subject.model = Some(loaded).filter(|loaded| !loaded.model.diagrams.is_empty());
        }
        if let Some(path) = &subject.config.helpers {
            let helpers = SourceFile::read(&subject.existing(path)?)?;
            if let Err(error) = syn::parse_file(&helpers.text) {
                return Err(Diagnostic::error(error.to_string())
                    .at(&helpers.span(error.span().byte_range()))
                    .into());
            }
            subject.helpers = Some(helpers);
        }
        subject.restrict(&Missing::new())?;
        Ok(subject)
    }

    pub fn code(&self) -> Result<CodeSource> {
        let Config { path, published, version, .. } = &self.config;
        let mistake =
            |message: &str, text: &Text| Err(Diagnostic::error(message).at(&self.span(text)).into());
        match (path, published, version) {
            (Some(path), Some(_), _) => {
                mistake("a subject has a `path` or a published `crate`, not both", path)
            }
            (_, Some(name), None) => mistake("a published crate needs its exact `version`", name),
            (_, None, Some(version)) => mistake("a `version` needs the name of a published `crate`", version),
            (None, Some(name), Some(version)) => Ok(CodeSource::Published {
                name: name.get_ref().clone(),
                version: version.get_ref().trim_start_matches('=').to_owned(),
                span: self.span(name),
            }),
            (path, None, None) => {
                let folder =
                    path.as_ref().map_or_else(|| Ok(self.folder.join(".")), |path| self.existing(path))?;
                if folder.join("Cargo.toml").is_file() {
                    return Ok(CodeSource::Folder(fs_err::canonicalize(folder)?));
                }
                let place = path.as_ref().map_or_else(|| self.file.span(0..0), |path| self.span(path));
                Err(Diagnostic::error("the subject's folder has no `Cargo.toml`")
                    .at(&place)
                    .note("say where the code is, with `path = \"…\"`, or with `crate` and `version`")
                    .into())
            }
        }
    }

    /// The folder of seeded faults: the one named, or else the nearest `mutants/<name>`.
    pub fn faults(&self) -> Result<Option<PathBuf>> {
        if let Some(path) = &self.config.faults {
            return self.existing(path).map(Some);
        }
        let here = std::env::current_dir()?;
        let candidates = fs_err::canonicalize(self.folder.join("."))?;
        let found =
            candidates.ancestors().map(|it| it.join("mutants").join(&self.name)).find(|it| it.is_dir());
        Ok(found.map(|path| path.strip_prefix(here).map(Path::to_owned).unwrap_or(path)))
    }

    /// A path from the configuration, which is relative to the subject's folder.
    pub fn existing(&self, path: &Text) -> Result<PathBuf> {
        let home =
            path.get_ref().strip_prefix("~/").zip(dirs::home_dir()).map(|(rest, home)| home.join(rest));
        let full = home.unwrap_or_else(|| self.folder.join(path.get_ref()));
        let missing =
            || Diagnostic::error(format!("`{}` does not exist", full.display())).at(&self.span(path));
        if full.exists() { Ok(full) } else { Err(missing().into()) }
    }

    pub fn pattern(&self, text: &Text) -> Result<glob::Pattern, Diagnostic> {
        glob::Pattern::new(text.get_ref()).map_err(|error| Diagnostic::error(error.msg).at(&self.span(text)))
    }

    pub fn span<T>(&self, value: &Spanned<T>) -> Span {
        self.file.span(value.span())
    }

    fn find_models(&self) -> Result<Vec<PathBuf>> {
        let matches = |pattern: &str| -> Vec<PathBuf> {
            let folder = glob::Pattern::escape(&self.folder.to_string_lossy());
            let paths = glob::glob(&Path::new(&folder).join(pattern).to_string_lossy());
            paths.into_iter().flatten().flatten().filter(|path| path.is_file()).collect()
        };
        let Some(patterns) = &self.config.models else {
            let files: Vec<PathBuf> = DEFAULT_MODELS.into_iter().flat_map(matches).collect();
            return Ok(if files.is_empty() && !self.config.classes.is_empty() {
                matches("README.md")
            } else {
                files
            });
        };
        let mut files = Vec::new();
        for pattern in patterns {
            self.pattern(pattern)?;
            let found = matches(pattern.get_ref());
            if found.is_empty() {
                return Err(Diagnostic::error("no file matches this").at(&self.span(pattern)).into());
            }
            files.extend(found.into_iter().filter(|file| !files.contains(file)).collect::<Vec<_>>());
        }
        Ok(files)
    }
}
