//! Text that users wrote, and places in it.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::diagnostic::Diagnostic;

/// A file's text, under the path by which the user knows it.
#[derive(Debug)]
pub struct SourceFile {
    pub path: PathBuf,
    pub text: String,
    line_starts: OnceLock<Vec<usize>>,
}

/// A range of bytes in a file.
#[derive(Clone)]
pub struct Span {
    pub file: Arc<SourceFile>,
    pub range: Range<usize>,
}

impl SourceFile {
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Arc<Self> {
        Arc::new(Self { path: path.into(), text: text.into(), line_starts: OnceLock::new() })
    }

    /// Reads UTF-8, or UTF-16 with a byte order mark. The mark is dropped and line ends are kept.
    pub fn read(path: &Path) -> Result<Arc<Self>, Diagnostic> {
        let bytes = fs_err::read(path).map_err(|error| Diagnostic::error(error.to_string()))?;
        Self::decode(path, &bytes, encoding_rs::UTF_8)
    }

    /// A byte order mark overrides `encoding`.
    pub fn decode(
        path: &Path,
        bytes: &[u8],
        encoding: &'static encoding_rs::Encoding,
    ) -> Result<Arc<Self>, Diagnostic> {
        let (text, encoding, malformed) = encoding.decode(bytes);
        let file = Self::new(path, text);
        match file.text.find(char::REPLACEMENT_CHARACTER) {
            Some(at) if malformed => Err(Diagnostic::error(format!("this file is not {}", encoding.name()))
                .at(&file.span(at..at + char::REPLACEMENT_CHARACTER.len_utf8()))
                .label("save the file as UTF-8")),
            _ => Ok(file),
        }
    }

    pub fn parse_toml<T: serde::de::DeserializeOwned>(self: &Arc<Self>) -> Result<T, Diagnostic> {
        toml::from_str(&self.text).map_err(|error| {
            Diagnostic::error(error.message().trim_end()).at(&self.span(error.span().unwrap_or(0..0)))
        })
    }

    pub fn span(self: &Arc<Self>, range: Range<usize>) -> Span {
        Span { file: Arc::clone(self), range }
    }

    /// Without their ends.
    pub fn lines(self: &Arc<Self>) -> Vec<Span> {
        let mut start = 0;
        let spans = self.text.split_inclusive('\n').map(|line| {
            let span = self.span(start..start + line.trim_end_matches(['\r', '\n']).len());
            start += line.len();
            span
        });
        spans.collect()
    }

    /// The line and the column in characters, both from 1.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let starts = self.line_starts.get_or_init(|| {
            let after_breaks = self.text.match_indices('\n').map(|(at, _)| at + 1);
            std::iter::once(0).chain(after_breaks).collect()
        });
        let line = starts.partition_point(|&start| start <= offset);
        (line, self.text[starts[line - 1]..offset].chars().count() + 1)
    }
}

impl Span {
    pub fn text(&self) -> &str {
        &self.file.text[self.range.clone()]
    }

    pub fn line(&self) -> usize {
        self.file.position(self.range.start).0
    }

    /// From this span's start to the end of `last`, if that comes later in the same file.
    pub fn through(&self, last: &Span) -> Span {
        let follows = Arc::ptr_eq(&self.file, &last.file) && last.range.end > self.range.end;
        self.file.span(self.range.start..if follows { last.range.end } else { self.range.end })
    }

    /// The part at `range`, counted from this span's start.
    pub fn part(&self, range: Range<usize>) -> Span {
        self.file.span(self.range.start + range.start..self.range.start + range.end)
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file.path.display(), self.line())
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The runs of letters, digits and underscores, also inside strings, where a format may capture them.
pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}
