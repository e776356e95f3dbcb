//! From files to a `System`.

use std::path::PathBuf;
use std::sync::Arc;

use super::diagram::Model;
use super::read::Reading;
use super::{System, lower};
use crate::diagnostic::{Diagnostic, Severity, without_repeats};
use crate::source::SourceFile;
use crate::{Error, Result};

/// Enough for the deepest expression that the limits allow, in a build without optimisation.
const STACK_BYTES: usize = 512 << 20;

/// Models that hold no mistake.
#[derive(Debug)]
pub struct Loaded {
    pub system: System,
    pub model: Model,
    /// Warnings, and as notes all that was assumed.
    pub diagnostics: Vec<Diagnostic>,
}

/// Reads files, and folders of them, as one system.
pub fn load(paths: &[PathBuf]) -> Result<Loaded> {
    load_with(|reading| paths.iter().for_each(|path| reading.path(path)))
}

pub fn load_files(files: &[Arc<SourceFile>]) -> Result<Loaded> {
    load_with(|reading| files.iter().for_each(|file| reading.file(file)))
}

/// Reads text as the file `model.puml`. It may be in any format that its content shows.
pub fn load_text(text: &str) -> Result<Loaded> {
    load_files(&[SourceFile::new("model.puml", text)])
}

/// Lowers what `read` finds, or has changed.
pub fn load_with(read: impl FnOnce(&mut Reading) + Send) -> Result<Loaded> {
    // A thread of its own also takes the parser's table of every text with it when it ends.
    let work = || {
        let mut reading = Reading::default();
        read(&mut reading);
        let Reading { mut model, diagnostics } = reading;
        model.confirm_internal_transitions();
        let mut diagnostics = without_errors(diagnostics)?;
        let (system, found) = lower::lower(&model);
        diagnostics.extend(found);
        Ok(Loaded { system, model, diagnostics: without_errors(diagnostics)? })
    };
    with_deep_stack(work)
}

/// Runs work that recurses through expressions on a thread whose stack holds the deepest of them.
pub fn with_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let worker = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        worker
            .expect("the system can start a thread")
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

impl Loaded {
    /// The diagnostics that deserve to be seen on every run.
    pub fn warnings(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Warning)
    }
}

/// Sorts them by place, without repeats.
fn without_errors(mut diagnostics: Vec<Diagnostic>) -> Result<Vec<Diagnostic>> {
    diagnostics.sort_by_cached_key(Diagnostic::place);
    let mut diagnostics = without_repeats(diagnostics);
    if diagnostics.iter().any(Diagnostic::is_error) {
        diagnostics.retain(|diagnostic| diagnostic.severity != Severity::Note);
        return Err(Error::from(diagnostics));
    }
    Ok(diagnostics)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_question_checker_loads_with_nothing_assumed() {
        let loaded =
            load(&["subjects/question-checker/models".into()]).unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(loaded.diagnostics.iter().map(ToString::to_string).collect::<String>(), "");
        let objects: Vec<_> = loaded.system.setups[0].objects.iter().map(|object| &*object.name).collect();
        assert_eq!(objects, ["checker", "accounts", "session", "quiz", "bank", "tracker", "grader"]);
    }
}
