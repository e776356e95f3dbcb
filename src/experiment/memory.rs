//! All that a command found about a subject, kept so that the same command on the same inputs generates and builds nothing.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};

use super::store::{self, Stored};
use super::{Options, SubjectRun};
use crate::Result;
use crate::diagnostic::{Diagnostic, Severity};
use crate::execute::{Cache, Inputs, Ledger, Shelf, digest, digest_of_files, discard};
use crate::lock::Lock;
use crate::progress::Progress;
use crate::source::SourceFile;
use crate::subject::Subject;

pub struct Memory {
    pub ledger: Ledger,
    entry: Lock,
    name: String,
    fault_folder: Option<PathBuf>,
    /// Of the seeded faults. The ledger knows each by its edits, so one more leaves the others' verdicts.
    faults: u64,
}

/// A subject's part of a run.
#[derive(Serialize, Deserialize)]
pub struct Findings {
    pub subject: SubjectRun,
    /// As `rustc --version` prints it.
    pub compiler: String,
    pub warnings: Vec<Warning>,
}

#[derive(Serialize, Deserialize)]
pub struct Warning {
    message: String,
    /// A file's path and text, and a range in it.
    place: Option<(String, String, Range<usize>)>,
    label: Option<String>,
    notes: Vec<String>,
}

/// Passes progress on, and keeps the warnings.
pub struct Listener<'a> {
    progress: &'a dyn Progress,
    warnings: Mutex<Vec<Warning>>,
}

impl Memory {
    /// The subject must have just been loaded.
    pub fn open(subject: &Subject, options: &Options) -> Result<Self> {
        let (source, config) = (subject.code()?, &subject.config);
        let writable =
            config.writable.iter().map(|path| subject.existing(path)).collect::<Result<Vec<_>>>()?;
        let mut inputs = Inputs::of(&source, &writable)?;
        let files = [&subject.file].into_iter().chain(&subject.helpers).map(|file| file.path.clone());
        inputs.add(files.chain(subject.model_files.iter().cloned()))?;
        let fault_folder = subject.faults()?;
        let faults = digest_of_files(fault_folder.clone())?;
        let options = format!("{:?}", Options { jobs: None, ..options.clone() });
        // Warnings name files as the user did.
        let key =
            digest((inputs.digest, faults, options, &subject.name, &subject.folder, &subject.model_files));
        let cache = Cache::of(&source)?;
        let entry = cache.entry(Shelf::Results, &format!("{key:016x}"))?;
        Ok(Self {
            ledger: Ledger { cache, inputs: Arc::new(inputs) },
            entry,
            name: subject.name.clone(),
            fault_folder,
            faults,
        })
    }

    /// Gives the warnings again too.
    pub fn recall(&self, progress: &dyn Progress) -> Option<Findings> {
        let file = std::fs::File::open(self.path()).ok()?;
        let read = store::read::<Findings>(file).inspect_err(|_| progress.warn(&discard(&self.path())));
        let findings = read.ok()?;
        findings.warnings.iter().for_each(|warning| progress.warn(&warning.diagnostic()));
        let (name, count) = (&self.name, findings.subject.results.mutants.len());
        let message = format!("reusing all {count} verdicts of `{name}`, since nothing has changed");
        progress.warn(&Diagnostic::new(Severity::Note, message));
        Some(findings)
    }

    pub fn keep(&self, findings: &Findings, progress: &dyn Progress) -> Result<()> {
        let inputs = &self.ledger.inputs;
        if !inputs.hold() || digest_of_files(self.fault_folder.clone())? != self.faults {
            let message =
                format!("files of `{}` changed during the run, so its results are not cached", self.name);
            progress.warn(&Diagnostic::new(Severity::Note, message));
        } else if inputs.compiler.starts_with(&findings.compiler) {
            // Otherwise rustup chose the compiler by the project's path, which the copy does not have.
            store::write(&self.path(), findings)?;
        }
        Ok(())
    }

    fn path(&self) -> PathBuf {
        self.entry.folder().join("findings")
    }
}

impl Stored for Findings {
    fn subjects(&self) -> &[SubjectRun] {
        std::slice::from_ref(&self.subject)
    }

    fn subjects_mut(&mut self) -> &mut [SubjectRun] {
        std::slice::from_mut(&mut self.subject)
    }
}

impl Warning {
    fn diagnostic(&self) -> Diagnostic {
        let span = self.place.clone().map(|(path, text, range)| SourceFile::new(path, text).span(range));
        Diagnostic {
            span,
            label: self.label.clone(),
            notes: self.notes.clone(),
            ..Diagnostic::warning(&self.message)
        }
    }
}

impl<'a> Listener<'a> {
    pub fn new(progress: &'a dyn Progress) -> Self {
        Self { progress, warnings: Mutex::default() }
    }

    pub fn take_warnings(&self) -> Vec<Warning> {
        std::mem::take(&mut self.warnings.lock().expect("workers do not panic"))
    }
}

impl Progress for Listener<'_> {
    fn stage(&self, name: &str, pieces: Option<usize>) {
        self.progress.stage(name, pieces);
    }

    fn pause(&self, cause: &str) {
        self.progress.pause(cause);
    }

    fn advance(&self) {
        self.progress.advance();
    }

    fn warn(&self, diagnostic: &Diagnostic) {
        self.progress.warn(diagnostic);
        if let Diagnostic { severity: Severity::Warning, message, span, label, notes } = diagnostic.clone() {
            let place = span.map(|it| (it.file.path.display().to_string(), it.file.text.clone(), it.range));
            self.warnings.lock().expect("workers do not panic").push(Warning {
                message,
                place,
                label,
                notes,
            });
        }
    }
}
