//! Turns a unified diff into one edit for each file, with errors that point into the patch.

use std::path::Path;
use std::sync::Arc;

use crate::code::{Edit, Index, normalize};
use crate::diagnostic::Diagnostic;
use crate::source::{SourceFile, Span};

type Result<T> = std::result::Result<T, Box<Diagnostic>>;

struct Hunk<'a> {
    header: &'a Span,
    /// From 0.
    first_line: usize,
    /// Each with its mark: a space, `-` or `+`.
    lines: Vec<(char, &'a str, &'a Span)>,
}

/// `lines` start at the first `---`. Returns at least one edit, each with the file that it changes.
pub fn read(
    patch: &Arc<SourceFile>,
    mut lines: &[Span],
    index: &Index,
) -> Result<Vec<(Arc<SourceFile>, Edit)>> {
    let first = lines.first().cloned().ok_or_else(|| {
        mistake(&patch.span(0..0), "this fault has no diff")
            .note("after the headers comes the output of `git diff` or `diff -u`")
    })?;
    let mut changes: Vec<(Arc<SourceFile>, Edit)> = Vec::new();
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
        let file = target(index, old, new)?;
        if changes.iter().any(|(other, _)| other.path == file.path) {
            return Err(mistake(new, "this file is patched twice")
                .label("put its hunks under one header")
                .into());
        }
        lines = rest;
        let mut hunks = Vec::new();
        while lines.first().is_some_and(|line| line.text().starts_with("@@")) {
            hunks.push(hunk(&mut lines)?);
        }
        let edit = narrowed(&file, &patched(&file, &hunks)?);
        changes.extend(edit.map(|edit| (file, edit)));
    }
    if changes.is_empty() { Err(mistake(&first, "this diff changes nothing").into()) } else { Ok(changes) }
}

fn target(index: &Index, old: &Span, new: &Span) -> Result<Arc<SourceFile>> {
    let names = [new, old]
        .map(|line| line.text()[4..].split('\t').next().unwrap_or_default().trim().trim_matches('"'));
    if names.contains(&"/dev/null") {
        return Err(mistake(old, "a fault cannot add or delete a file").into());
    }
    // The first folder may be git's `a` or `b`, or the name of a copy.
    let shortened = names.iter().filter_map(|name| Some(name.split_once('/')?.1));
    let paths: Vec<_> =
        names.into_iter().chain(shortened).filter_map(|name| normalize(Path::new(name))).collect();
    if let Some(file) = paths.iter().find_map(|path| index.file_at(path)) {
        return Ok(index.files[file].clone());
    }
    let path = paths.iter().find(|path| index.root.join(path).is_file()).ok_or_else(|| {
        let known = index.files.iter().map(|file| file.path.to_string_lossy());
        let name = names[0].trim_start_matches("b/");
        mistake(new, format!("the project has no file `{name}`"))
            .suggest(name, known)
            .note("paths start at the project's root")
    })?;
    Ok(SourceFile::new(path, SourceFile::read(&index.root.join(path))?.text.as_str()))
}

fn hunk<'a>(lines: &mut &'a [Span]) -> Result<Hunk<'a>> {
    let header = &lines[0];
    let numbers = |word: Option<&str>, sign: char| -> Option<(usize, usize)> {
        let word = word?.strip_prefix(sign)?;
        let (start, count) = word.split_once(',').unwrap_or((word, "1"));
        Some((start.parse().ok()?, count.parse().ok()?))
    };
    let mut words = header.text().split_whitespace().skip(1);
    let (Some((start, mut old)), Some((_, mut new))) =
        (numbers(words.next(), '-'), numbers(words.next(), '+'))
    else {
        return Err(mistake(header, "a hunk starts with `@@ -LINE,COUNT +LINE,COUNT @@`").into());
    };
    let mut hunk = Hunk { header, first_line: start.saturating_sub(usize::from(old > 0)), lines: Vec::new() };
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

fn patched(file: &SourceFile, hunks: &[Hunk]) -> Result<String> {
    let lines: Vec<&str> = file.text.split_inclusive('\n').collect();
    let line_end = if file.text.contains("\r\n") { "\r\n" } else { "\n" };
    let (mut text, mut done) = (String::new(), 0);
    for hunk in hunks {
        let start = place(hunk, &lines, done, file)?;
        text.extend(lines[done..start].iter().copied());
        done = start;
        for &(mark, line, _) in &hunk.lines {
            match mark {
                '+' if text.is_empty() || text.ends_with('\n') => text.extend([line, line_end]),
                '+' => text.extend([line_end, line, line_end]),
                ' ' => text.push_str(lines[done]),
                _ => {}
            }
            done += usize::from(mark != '+');
        }
    }
    Ok(text + &lines[done..].concat())
}

/// The line where the hunk's old text is: the one that it names, or else the only other.
fn place(hunk: &Hunk, lines: &[&str], from: usize, file: &SourceFile) -> Result<usize> {
    let old: Vec<_> = hunk.lines.iter().filter(|(mark, ..)| *mark != '+').collect();
    let agreeing = |start: usize| {
        let pairs = old.iter().zip(lines.get(start..).unwrap_or_default());
        pairs.take_while(|((_, wanted, _), found)| wanted.trim_end() == found.trim_end()).count()
    };
    let places: Vec<usize> = (from..=lines.len()).filter(|&start| agreeing(start) == old.len()).collect();
    let path = file.path.display();
    match places[..] {
        _ if places.contains(&hunk.first_line) => Ok(hunk.first_line),
        [only] => Ok(only),
        [] if agreeing(hunk.first_line) < old.len() => {
            let at = hunk.first_line + agreeing(hunk.first_line);
            let found = lines.get(at).map_or("past its end".to_owned(), |line| format!("`{}`", line.trim()));
            let differing =
                mistake(old[at - hunk.first_line].2, format!("this hunk does not apply to {path}"));
            Err(differing.label(format!("line {} of the file is {found}", at + 1)).into())
        }
        [] => Err(mistake(hunk.header, "this hunk overlaps or precedes the one before it").into()),
        _ => Err(mistake(
            hunk.header,
            format!("this hunk fits several places in {path}, and not the line that it names"),
        )
        .into()),
    }
}

/// The shortest edit of whole words that gives the new text.
fn narrowed(file: &SourceFile, new: &str) -> Option<Edit> {
    let old = file.text.as_str();
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let shared = |pairs: &mut dyn Iterator<Item = (char, char)>| -> usize {
        pairs.take_while(|(a, b)| a == b).map(|(letter, _)| letter.len_utf8()).sum()
    };
    let start = old[..shared(&mut old.chars().zip(new.chars()))].trim_end_matches(is_word).len();
    let kept = shared(&mut old[start..].chars().rev().zip(new[start..].chars().rev()));
    let kept = old[old.len() - kept..].trim_start_matches(is_word).len();
    let replacement = new[start..new.len() - kept].to_owned();
    (old.trim_end() != new.trim_end()).then(|| Edit {
        file: file.path.clone(),
        range: start..old.len() - kept,
        replacement,
    })
}

fn mistake(span: &Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(message).at(span)
}
