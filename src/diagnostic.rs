//! Messages that name a place, a cause and a remedy.

use std::collections::HashSet;
use std::fmt;
use std::path::PathBuf;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::source::Span;

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    pub span: Option<Span>,
    /// Shown under the span.
    pub label: Option<String>,
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Note,
    Warning,
    Error,
}

impl Diagnostic {
    pub fn new(severity: Severity, message: impl Into<String>) -> Self {
        Self { severity, message: message.into(), span: None, label: None, notes: Vec::new() }
    }

    pub fn error(message: impl Into<String>) -> Self {
        Self::new(Severity::Error, message)
    }

    pub fn warning(message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, message)
    }

    pub fn at(self, span: &Span) -> Self {
        Self { span: Some(span.clone()), ..self }
    }

    pub fn label(self, label: impl Into<String>) -> Self {
        Self { label: Some(label.into()), ..self }
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// Offers the known name that `name` is most likely a slip for, if there is one.
    pub fn suggest(self, name: &str, known: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let name = name.to_lowercase();
        let nearest = known
            .into_iter()
            .map(|known| (strsim::osa_distance(&name, &known.as_ref().to_lowercase()), known))
            .filter(|(distance, _)| *distance <= name.chars().count().div_ceil(3))
            .min_by_key(|(distance, _)| *distance);
        match nearest {
            Some((_, known)) => self.label(format!("did you mean `{}`?", known.as_ref())),
            None => self,
        }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// Its file, and where it starts there.
    pub(crate) fn place(&self) -> Option<(PathBuf, usize)> {
        self.span.as_ref().map(|span| (span.file.path.clone(), span.range.start))
    }

    /// With terminal colours, which `anstream` strips where they do not belong.
    pub fn styled(&self) -> String {
        self.render(&Renderer::styled())
    }

    fn render(&self, renderer: &Renderer) -> String {
        let level = match self.severity {
            Severity::Note => Level::NOTE,
            Severity::Warning => Level::WARNING,
            Severity::Error => Level::ERROR,
        };
        let mut group = Group::with_title(level.primary_title(&self.message));
        if let Some(span) = &self.span {
            // The renderer walks all the text that it is given, which for many messages would be quadratic.
            let text = &span.file.text;
            let start = text[..span.range.start].rfind('\n').map_or(0, |at| at + 1);
            let end = text[span.range.end..].find('\n').map_or(text.len(), |at| span.range.end + at + 1);
            let range = span.range.start - start..span.range.end - start;
            let mark = AnnotationKind::Primary.span(range).label(self.label.as_deref());
            let path = span.file.path.to_string_lossy();
            group = group.element(
                Snippet::source(&text[start..end]).line_start(span.line()).path(path).annotation(mark),
            );
        } else if let Some(label) = &self.label {
            group = group.element(Level::HELP.message(label));
        }
        renderer.render(&[group.elements(self.notes.iter().map(|note| Level::NOTE.message(note)))])
    }
}

/// The first of each that say the same of the same place.
pub(crate) fn without_repeats(mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let mut seen = HashSet::new();
    diagnostics.retain(|it| seen.insert((it.place(), it.message.clone(), it.label.clone())));
    diagnostics
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(&Renderer::plain()))
    }
}
