//! Starts a subject: finds a crate's diagrams or drafts some, and writes the binding that its source shows.

mod arrow;
mod behaviour;
mod diagrams;
mod draft;
mod event;
mod fit;
mod machine;
mod sample;
mod table;
mod walk;

use std::io::Write;
use std::path::{Path, PathBuf};

use self::diagrams::Diagrams;
use self::table::{Table, list, quoted};
use crate::diagnostic::Diagnostic;
use crate::progress::Progress;
use crate::subject::{CONFIG_FILE, Lookup, Subject};
use crate::{Error, Result, experiment};

#[derive(Default)]
pub struct Request {
    pub folder: PathBuf,
    /// The name and version of a published crate, in place of one in the folder.
    pub published: Option<(String, String)>,
    pub features: Vec<String>,
    /// The types to draft charts of, whatever diagrams there are.
    pub types: Vec<String>,
}

pub struct Started {
    /// Each with what it holds.
    pub files: Vec<(PathBuf, String)>,
    /// What the user has to do, or may want to.
    pub left: Vec<Diagnostic>,
}

/// What is to be written.
#[derive(Default)]
struct Proposal {
    models: Vec<String>,
    skipped: Vec<String>,
    /// Statements that make what the classes' bindings share.
    before: Vec<String>,
    classes: Vec<Table>,
    drafts: Vec<NewFile>,
    left: Vec<Diagnostic>,
}

struct NewFile {
    /// From the subject's folder.
    path: String,
    text: String,
    summary: String,
}

/// Writes only files that do not exist, and none if one of them does.
pub fn init(request: &Request, progress: &dyn Progress) -> Result<Started> {
    let folder = &request.folder;
    let place = |path: &str| {
        let path = folder.join(path);
        path.strip_prefix(".").map(Path::to_owned).unwrap_or(path)
    };
    must_be_new(&place(CONFIG_FILE))?;
    if request.published.is_some() {
        fs_err::create_dir_all(folder).map_err(|error| Error::input(error.to_string()))?;
    } else if !folder.join("Cargo.toml").is_file() {
        return Err(Diagnostic::error(format!("`{}` holds no `Cargo.toml`", folder.display()))
            .label("name a package's folder, or a published crate with `--crate NAME@VERSION`")
            .into());
    }
    let bare = Subject::of_text(folder, &format!("{}models = []\n", request.source()))?;
    let mut proposal = experiment::read_code(&bare, progress, |lookup| propose(request, lookup))?;
    let summary = match proposal.classes.len() {
        0 => "no binding, so `run` scores the crate's own tests",
        _ => "the binding",
    };
    let config =
        NewFile { path: CONFIG_FILE.to_owned(), text: proposal.config(request), summary: summary.to_owned() };
    let files = Vec::from_iter(proposal.drafts.iter().chain([&config]));
    files.iter().try_for_each(|file| must_be_new(&place(&file.path)))?;
    for file in &files {
        create(&place(&file.path), &file.text).map_err(|error| Error::input(error.to_string()))?;
    }
    let files = files.iter().map(|file| (place(&file.path), file.summary.clone())).collect();
    let checked = Subject::load(folder).and_then(|mut subject| experiment::inspect(&mut subject, progress));
    proposal.left.extend(checked.unwrap_or_else(|error| error.diagnostics));
    Ok(Started { files, left: proposal.left })
}

fn propose(request: &Request, lookup: &Lookup) -> Result<Proposal> {
    let mut proposal = Proposal::default();
    let found = request.types.is_empty().then(|| Diagrams::find(&request.folder, lookup, &mut proposal));
    match found.filter(|found| !found.kept.is_empty()) {
        Some(found) => fit::bind(&found, lookup, &mut proposal),
        None => draft::draft(lookup, &request.types, &mut proposal)?,
    }
    Ok(proposal)
}

impl Request {
    /// The lines that say where the code is.
    fn source(&self) -> String {
        let mut table = Table::default();
        if let Some((name, version)) = &self.published {
            table.text("crate", name);
            table.text("version", version);
        }
        if !self.features.is_empty() {
            table.line(format!("features = {}", list(&self.features)));
        }
        table.to_string()
    }
}

impl Proposal {
    fn config(&self, request: &Request) -> String {
        let mut text = format!("{}models = {}\n", request.source(), list(&self.models));
        if !self.skipped.is_empty() {
            text += &format!("skip-diagrams = {}\n", list(&self.skipped));
        }
        if !self.drafts.is_empty() {
            text += "# Remove this once the models say what the code should do.\ndraft = true\n";
        }
        if !self.before.is_empty() {
            text += &format!("\n[test]\nbefore = {}\n", quoted(&(self.before.join("\n") + "\n")));
        }
        self.classes.iter().fold(text, |text, class| format!("{text}\n{class}"))
    }
}

fn must_be_new(path: &Path) -> Result<()> {
    if path.symlink_metadata().is_err() {
        return Ok(());
    }
    Err(Diagnostic::error(format!("`{}` exists, and `init` overwrites nothing", path.display()))
        .label("move it away to start afresh, or see what is left to bind with `mutarena check`")
        .into())
}

fn create(path: &Path, text: &str) -> std::io::Result<()> {
    path.parent().map_or(Ok(()), fs_err::create_dir_all)?;
    fs_err::File::create_new(path)?.write_all(text.as_bytes())
}
