//! Reads unified diffs, as `git diff` and `diff -u` write them, with errors that point into the diff.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use crate::diagnostic::Diagnostic;
use crate::source::Span;

pub type Result<T> = std::result::Result<T, Box<Diagnostic>>;

/// What a diff says of one file.
pub struct Section<'a> {
    /// The `---` line.
    pub old: &'a Span,
    /// The `+++` line.
    pub new: &'a Span,
    pub hunks: Vec<Hunk<'a>>,
}

pub struct Hunk<'a> {
    pub header: &'a Span,
    /// Its first line in the old file, from 0.
    pub old_start: usize,
    pub new_start: usize,
    /// Each with its mark: a space, `-` or `+`.
    pub lines: Vec<(char, &'a str, &'a Span)>,
}

/// Whatever lies between sections is passed over.
pub fn sections(mut lines: &[Span]) -> Result<Vec<Section<'_>>> {
    let mut sections = Vec::new();
    while let Some(start) =
        lines.iter().position(|line| line.text().starts_with("--- ") || line.text().starts_with("@@"))
    {
        let (old, new, rest) = match &lines[start..] {
            [old, new, rest @ ..] if old.text().starts_with("--- ") && new.text().starts_with("+++ ") => {
                (old, new, rest)
            }
            _ => {
                return Err(
                    mistake(&lines[start], "expected the lines `--- FILE` and `+++ FILE` here").into()
                );
            }
        };
        lines = rest;
        let mut hunks = Vec::new();
        while lines.first().is_some_and(|line| line.text().starts_with("@@")) {
            hunks.push(hunk(&mut lines)?);
        }
        sections.push(Section { old, new, hunks });
    }
    Ok(sections)
}

/// The path on a `---` or `+++` line, without the time that may follow it.
pub fn path(line: &Span) -> PathBuf {
    let name = line.text()[4..].split('\t').next().unwrap_or_default().trim();
    match name.strip_prefix('"').and_then(|name| name.strip_suffix('"')) {
        Some(quoted) => OsString::from_vec(unescaped(quoted.as_bytes())).into(),
        None => name.into(),
    }
}

pub fn mistake(span: &Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(message).at(span)
}

/// An unusual name is written as a string of C.
fn unescaped(mut rest: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    loop {
        let (byte, length) = match *rest {
            [b'\\', high @ b'0'..=b'3', middle @ b'0'..=b'7', low @ b'0'..=b'7', ..] => {
                ([high, middle, low].iter().fold(0, |byte, digit| byte * 8 + (digit - b'0')), 4)
            }
            [b'\\', letter, ..] => {
                (b"abtnvfr".iter().position(|&it| it == letter).map_or(letter, |at| 7 + at as u8), 2)
            }
            [byte, ..] => (byte, 1),
            [] => return bytes,
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}

fn hunk<'a>(lines: &mut &'a [Span]) -> Result<Hunk<'a>> {
    let header = &lines[0];
    let numbers = |word: Option<&str>, sign: char| -> Option<(usize, usize)> {
        let word = word?.strip_prefix(sign)?;
        let (start, count) = word.split_once(',').unwrap_or((word, "1"));
        Some((start.parse().ok()?, count.parse().ok()?))
    };
    let mut words = header.text().split_whitespace().skip(1);
    let (Some((old_start, mut old)), Some((new_start, mut new))) =
        (numbers(words.next(), '-'), numbers(words.next(), '+'))
    else {
        return Err(mistake(header, "a hunk starts with `@@ -LINE,COUNT +LINE,COUNT @@`").into());
    };
    // A side without lines names the line before it.
    let first = |start: usize, count: usize| start.saturating_sub(usize::from(count > 0));
    let mut hunk = Hunk {
        header,
        old_start: first(old_start, old),
        new_start: first(new_start, new),
        lines: Vec::new(),
    };
    let miscounted = || Box::new(mistake(header, "the hunk does not have as many lines as its header says"));
    *lines = &lines[1..];
    while let Some((line, rest)) = lines.split_first() {
        let mut letters = line.text().chars();
        // Editors strip the space that marks an empty line.
        let mark = letters.next().unwrap_or(' ');
        if old == 0 && new == 0 && mark != '\\' {
            let is_more = matches!(mark, '+' | '-')
                && !line.text().starts_with("--- ")
                && line.text().trim_end() != "--";
            if is_more || (mark == ' ' && !line.text().trim().is_empty()) {
                return Err(miscounted());
            } else if !line.text().trim().is_empty() {
                break;
            }
        } else if matches!(mark, ' ' | '-' | '+') {
            old = old.checked_sub(usize::from(mark != '+')).ok_or_else(miscounted)?;
            new = new.checked_sub(usize::from(mark != '-')).ok_or_else(miscounted)?;
            hunk.lines.push((mark, letters.as_str().trim_start_matches('\u{feff}'), line));
        } else if mark == '@' {
            break;
        } else if mark != '\\' {
            return Err(mistake(line, "a line of a hunk starts with a space, `-` or `+`").into());
        }
        *lines = rest;
    }
    // They also strip empty lines at the end of a file, which can only have been context.
    if old == new && (old == 0 || (lines.is_empty() && old <= 3)) { Ok(hunk) } else { Err(miscounted()) }
}
