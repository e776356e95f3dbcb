//! A piece of a diagram that remembers where it was written, and ways to take one apart.

use std::fmt;
use std::ops::{Deref, Range};
use std::sync::Arc;

use crate::source::{SourceFile, Span};

#[derive(Clone)]
pub struct Text {
    pub span: Span,
    /// What it says, where that is not what the file holds: after unescaping, say.
    content: Option<Arc<str>>,
}

impl Text {
    /// Text that says `content`. Errors point inside it exactly when it is as long as its span.
    pub fn new(content: &str, span: Span) -> Self {
        Self { content: (content != span.text()).then(|| content.into()), span }
    }

    /// A whole file.
    pub fn of(file: &Arc<SourceFile>) -> Self {
        file.span(0..file.text.len()).into()
    }

    /// `part`, which must be borrowed from this text, with its own place.
    pub fn slice(&self, part: &str) -> Self {
        let start = (part.as_ptr().addr()).wrapping_sub(self.as_ptr().addr());
        Self {
            span: self.place(start..start.wrapping_add(part.len())),
            content: self.content.as_ref().map(|_| part.into()),
        }
    }

    /// `part` without the space around it, unless nothing is left.
    pub fn piece(&self, part: &str) -> Option<Self> {
        let part = part.trim();
        (!part.is_empty()).then(|| self.slice(part))
    }

    /// Where the bytes at `range` were written, as nearly as is known.
    pub fn place(&self, range: Range<usize>) -> Span {
        let is_exact = self.len() == self.span.range.len() && self.span.text().get(range.clone()).is_some();
        if is_exact { self.span.part(range) } else { self.span.clone() }
    }

    /// Its lines, trimmed, without the empty ones.
    pub fn filled_lines(&self) -> impl Iterator<Item = Self> {
        self.lines().filter_map(|line| self.piece(line))
    }

    /// Its words, one space apart.
    pub fn words(&self) -> String {
        self.split_whitespace().collect::<Vec<_>>().join(" ")
    }
}

impl From<Span> for Text {
    fn from(span: Span) -> Self {
        Self { span, content: None }
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        self.content.as_deref().unwrap_or_else(|| self.span.text())
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self)
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&**self, f)
    }
}

pub fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

pub fn is_identifier(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_numeric()) && text.chars().all(is_word_char)
}

/// The word that `text` starts with, which may be empty, and the rest.
pub fn split_word(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c| !is_word_char(c)).unwrap_or(text.len()))
}

/// What follows `keyword`, in any letter case. A space in the keyword stands for any space, or none.
pub fn after_keyword<'a>(text: &'a str, keyword: &str) -> Option<&'a str> {
    let rest = keyword.split(' ').try_fold(text, |rest, word| {
        let (head, rest) = rest.trim_start().split_at_checked(word.len())?;
        head.eq_ignore_ascii_case(word).then_some(rest)
    })?;
    (!rest.starts_with(is_word_char) || !keyword.ends_with(is_word_char)).then(|| rest.trim_start())
}

/// What follows the first of `keywords` that `text` starts with.
pub fn after_any<'a>(text: &'a str, keywords: &[&str]) -> Option<&'a str> {
    keywords.iter().find_map(|keyword| after_keyword(text, keyword))
}

/// The characters outside brackets and strings, the outermost brackets included.
pub fn outer_chars(text: &str) -> impl Iterator<Item = (usize, char)> {
    let (mut depth, mut in_string, mut is_escaped) = (0_usize, false, false);
    text.char_indices().filter(move |&(_, c)| {
        if in_string {
            in_string = is_escaped || c != '"';
            is_escaped = !is_escaped && c == '\\';
            return false;
        }
        match c {
            '"' => in_string = true,
            '(' | '[' | '{' => {
                depth += 1;
                return depth == 1;
            }
            ')' | ']' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && !in_string
    })
}

/// The parts between separators that lie outside brackets and strings.
pub fn split_outer<'a>(text: &'a str, separators: &[char]) -> Vec<&'a str> {
    let mut start = 0;
    let mut parts = Vec::new();
    for (at, c) in outer_chars(text).filter(|(_, c)| separators.contains(c)) {
        parts.push(&text[start..at]);
        start = at + c.len_utf8();
    }
    parts.push(&text[start..]);
    parts
}

/// What is inside the brackets that `text` starts with, and what follows them.
pub fn bracketed(text: &str, open: char) -> Option<(&str, &str)> {
    let text = text.trim_start();
    let inside = text.strip_prefix(open)?;
    let close = match open {
        '(' => ')',
        '[' => ']',
        _ => '}',
    };
    // Prose may leave a quote or an inner bracket open.
    let balanced = outer_chars(text).nth(1).filter(|&(_, c)| c == close).map(|(at, _)| at - 1);
    let end = balanced.or_else(|| inside.find(close))?;
    Some((&inside[..end], inside[end + 1..].trim_start()))
}

/// A name without case, spaces or punctuation, so that `Log in`, `log_in` and `LogIn` are one.
pub fn folded(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
