//! Turns a unified diff into one edit for each file, with errors that point into the patch.

use std::path::Path;
use std::sync::Arc;

use crate::code::{Edit, Index, normalize};
use crate::diff::{self, Hunk, Result, Section, mistake};
use crate::source::{SourceFile, Span};

/// `lines` start at the first `---`. Returns at least one edit, each with the file that it changes.
pub fn read(patch: &Arc<SourceFile>, lines: &[Span], index: &Index) -> Result<Vec<(Arc<SourceFile>, Edit)>> {
    let first = lines.first().cloned().ok_or_else(|| {
        mistake(&patch.span(0..0), "this fault has no diff")
            .note("after the headers comes the output of `git diff` or `diff -u`")
    })?;
    let mut changes: Vec<(Arc<SourceFile>, Edit)> = Vec::new();
    for Section { old, new, hunks } in diff::sections(lines)? {
        let file = target(index, old, new)?;
        if changes.iter().any(|(other, _)| other.path == file.path) {
            return Err(mistake(new, "this file is patched twice")
                .label("put its hunks under one header")
                .into());
        }
        let edit = narrowed(&file, &patched(&file, &hunks)?);
        changes.extend(edit.map(|edit| (file, edit)));
    }
    if changes.is_empty() { Err(mistake(&first, "this diff changes nothing").into()) } else { Ok(changes) }
}

fn target(index: &Index, old: &Span, new: &Span) -> Result<Arc<SourceFile>> {
    let names = [new, old].map(|line| diff::path(line).to_string_lossy().into_owned());
    let names = names.each_ref().map(String::as_str);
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
        _ if places.contains(&hunk.old_start) => Ok(hunk.old_start),
        [only] => Ok(only),
        [] if agreeing(hunk.old_start) < old.len() => {
            let at = hunk.old_start + agreeing(hunk.old_start);
            let found = lines.get(at).map_or("past its end".to_owned(), |line| format!("`{}`", line.trim()));
            let differing =
                mistake(old[at - hunk.old_start].2, format!("this hunk does not apply to {path}"));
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
