//! From files to a `Model`: one reader for each format.

mod graphwalker;
mod markdown;
mod mask;
mod mermaid;
#[cfg(test)]
mod outline;
mod plantuml;
mod scxml;
mod xmi;
mod xml;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use unicode_normalization::UnicodeNormalization;

use super::diagram::{Diagram, Model, Text};
use crate::diagnostic::Diagnostic;
use crate::source::{SourceFile, Span};

/// The largest model file, and the most text that includes and macros may expand one to.
pub const MAX_BYTES: usize = 64 << 20;

/// The most elements that shorthands may multiply to, such as `&` in a flowchart or submachine states.
pub const MAX_COPIES: usize = 1_000_000;

/// What readers have found so far. A reader reports every mistake, and goes on.
#[derive(Debug, Default)]
pub struct Reading {
    pub model: Model,
    pub diagnostics: Vec<Diagnostic>,
}

struct Format {
    name: &'static str,
    extensions: &'static [&'static str],
    /// Whether text is in this format, whatever its file is called.
    recognises: fn(&str) -> bool,
    /// Takes a whole file, or a block in another.
    read: fn(&Text, &mut Reading),
}

const FORMATS: &[Format] = &[
    Format {
        name: "PlantUML",
        extensions: &["puml", "plantuml", "pu", "iuml", "wsd"],
        recognises: plantuml::recognises,
        read: plantuml::read,
    },
    Format {
        name: "Mermaid",
        extensions: &["mmd", "mermaid"],
        recognises: mermaid::recognises,
        read: mermaid::read,
    },
    Format { name: "SCXML", extensions: &["scxml", "xml"], recognises: scxml::recognises, read: scxml::read },
    Format {
        name: "UML 2 XMI",
        extensions: &["xmi", "uml", "xml"],
        recognises: xmi::recognises,
        read: xmi::read,
    },
    Format {
        name: "GraphWalker JSON",
        extensions: &["json"],
        recognises: graphwalker::recognises,
        read: graphwalker::read,
    },
    Format {
        name: "Markdown",
        extensions: &["md", "markdown", "mdx"],
        recognises: markdown::recognises,
        read: markdown::read,
    },
];

impl Reading {
    /// Reads a file, or every model file in and below a folder.
    pub fn path(&mut self, path: &Path) {
        if !path.is_dir() {
            match open(path) {
                Ok(file) => self.file(&file),
                Err(error) => self.diagnostics.push(error),
            }
            return;
        }
        let known = (self.model.diagrams.len(), self.diagnostics.len());
        model_files(path).iter().for_each(|path| self.if_model(path));
        if known == (self.model.diagrams.len(), self.diagnostics.len()) {
            self.diagnostics.push(no_diagram(path));
        }
    }

    /// Reads a file that is named like a model, if its content is one.
    pub fn if_model(&mut self, path: &Path) {
        match open(path) {
            // Other files share extensions with models, and fragments are read where they are included.
            Ok(file) if format_of(&file).is_some_and(|format| (format.recognises)(&file.text)) => {
                self.file(&file)
            }
            Ok(_) => {}
            Err(error) => self.diagnostics.push(error),
        }
    }

    pub fn file(&mut self, file: &Arc<SourceFile>) {
        let known = (self.model.diagrams.len(), self.diagnostics.len());
        if let Some(format) = format_of(file).filter(|_| !file.text.trim().is_empty()) {
            (format.read)(&Text::of(file), self);
        }
        if known == (self.model.diagrams.len(), self.diagnostics.len()) {
            self.diagnostics.push(no_diagram(&file.path));
        }
    }

    fn add(&mut self, diagram: Diagram) {
        self.model.diagrams.push(diagram);
    }

    fn report(&mut self, result: Result<(), Diagnostic>) {
        self.diagnostics.extend(result.err());
    }
}

/// The files in and below `folder` that are named like models, in a fixed order.
pub fn model_files(folder: &Path) -> Vec<PathBuf> {
    let is_searched = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || name == "target" || name == "node_modules")
    };
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_searched);
    let paths = entries.flatten().map(walkdir::DirEntry::into_path);
    paths.filter(|path| path.is_file() && FORMATS.iter().any(|format| format.names(path))).collect()
}

impl Format {
    fn names(&self, path: &Path) -> bool {
        path.extension()
            .is_some_and(|found| self.extensions.iter().any(|known| found.eq_ignore_ascii_case(known)))
    }
}

/// Name and content together decide first, then content, then the name.
fn format_of(file: &SourceFile) -> Option<&'static Format> {
    let named = || FORMATS.iter().filter(|format| format.names(&file.path));
    named().chain(FORMATS).find(|format| (format.recognises)(&file.text)).or_else(|| named().next())
}

fn open(path: &Path) -> Result<Arc<SourceFile>, Diagnostic> {
    let metadata = fs_err::metadata(path).map_err(|error| Diagnostic::error(error.to_string()))?;
    if !metadata.is_file() {
        return Err(Diagnostic::error(format!("`{}` is not a regular file", path.display())));
    }
    if metadata.len() > MAX_BYTES as u64 {
        let limit = MAX_BYTES >> 20;
        return Err(Diagnostic::error(format!(
            "`{}` is larger than the limit of {limit} MiB",
            path.display()
        )));
    }
    let bytes = fs_err::read(path).map_err(|error| Diagnostic::error(error.to_string()))?;
    let file =
        SourceFile::decode(path, &bytes, xml::declared_encoding(&bytes).unwrap_or(encoding_rs::UTF_8))?;
    // Names that look the same are the same, and so are the three ways to end a line.
    let text = file.text.replace("\r\n", "\n").replace('\r', "\n");
    Ok(SourceFile::new(path, if text.is_ascii() { text } else { text.nfc().collect() }))
}

fn too_many_copies(span: &Span) -> Diagnostic {
    Diagnostic::error(format!("this stands for more than {MAX_COPIES} elements")).at(span)
}

fn no_diagram(path: &Path) -> Diagnostic {
    let formats: Vec<_> = FORMATS.iter().map(|format| format.name).collect();
    Diagnostic::error(format!("found no diagram in `{}`", path.display()))
        .note(format!("the formats are {}", formats.join(", ")))
}
