//! The places in a project's source that a diff changes.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::code::Edit;
use crate::diagnostic::Diagnostic;
use crate::diff::{self, Section, mistake};
use crate::source::{SourceFile, Span};
use crate::{Error, Result};

/// A unified diff whose new side is the source as it stands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Changes {
    name: PathBuf,
    text: Arc<str>,
}

/// By file, the bytes of each added line, and an empty range where a line was removed.
#[derive(Default)]
pub struct Changed(BTreeMap<PathBuf, Vec<Range<usize>>>);

/// Finds the file that a diff means, though it does not say where its paths start.
struct Locator<'a> {
    /// Each with its canonical path.
    sources: Vec<(PathBuf, &'a Arc<SourceFile>)>,
    repository: Option<&'a Path>,
    other_starts: Vec<PathBuf>,
}

/// How `diff -r` names a file or folder that only one side has.
const ONLY_IN: &str = "Only in ";

impl Changes {
    /// Among a run's settings, it says that a diff chose the mutants.
    pub(crate) const SETTING: &str = "in-diff";
    pub(crate) const NOTHING: &str =
        "The diff changes no code that has mutants, so there is nothing to test.";

    /// `-` is standard input.
    pub fn read(path: &Path) -> io::Result<Self> {
        let (mut name, mut bytes) = (path, Vec::new());
        if path == "-" {
            name = Path::new("standard input");
            io::stdin().read_to_end(&mut bytes)?;
        } else {
            bytes = fs_err::read(path)?;
        }
        // The other files in a diff may have any encoding.
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        let text = if text.contains('\n') { text.into() } else { text.replace('\r', "\n").into() };
        Ok(Self { name: name.to_owned(), text })
    }

    /// What it changes in these files, whose paths start at the canonical `root`.
    pub(super) fn locate(&self, root: &Path, files: &[Arc<SourceFile>]) -> Result<Changed> {
        let lines = SourceFile::new(&self.name, &*self.text).lines();
        let sections = diff::sections(&lines).map_err(|mistake| Error::from(*mistake))?;
        if let Some(line) = stray_line(&lines).filter(|_| sections.is_empty()) {
            let note = "`--in-diff` takes the output of `git diff` or `diff -u`, without colour";
            return Err(mistake(line, "this is no unified diff").note(note).into());
        }
        let locator = Locator {
            sources: files
                .iter()
                .filter_map(|it| Some((root.join(&it.path).canonicalize().ok()?, it)))
                .collect(),
            repository: repository(root),
            other_starts: [Path::new(".")].into_iter().chain(root.ancestors()).map(Path::to_owned).collect(),
        };
        let (mut changed, mut mistakes) = (Changed::default(), Vec::new());
        for section in sections.iter().filter(|section| !is_deletion(section)) {
            mistakes.extend(locator.add(section, &mut changed).err().map(|mistake| *mistake));
        }
        for (folder, name) in
            lines.iter().filter_map(|line| line.text().strip_prefix(ONLY_IN)?.split_once(": "))
        {
            let places = locator.places(&Path::new(folder.trim_matches('\'')).join(name.trim_matches('\'')));
            for (_, file) in
                locator.sources.iter().filter(|(path, _)| places.iter().any(|it| path.starts_with(it)))
            {
                changed.0.entry(file.path.clone()).or_default().push(0..file.text.len());
            }
        }
        if mistakes.is_empty() { Ok(changed) } else { Err(mistakes.into()) }
    }
}

impl Changed {
    pub fn touches(&self, edit: &Edit) -> bool {
        // An insertion belongs to the line of what follows it.
        let (start, end) = (edit.range.start, edit.range.end.max(edit.range.start + 1));
        self.0.get(&edit.file).is_some_and(|ranges| ranges.iter().any(|it| start < it.end && it.start < end))
    }
}

/// The root of the git repository that holds this folder.
pub fn repository(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|folder| folder.join(".git").exists())
}

impl Locator<'_> {
    /// Takes the first file that reads as the diff says, since a project may share paths with what lies around it.
    fn add(&self, section: &Section, changed: &mut Changed) -> diff::Result<()> {
        let name = diff::path(section.new);
        let places = self.places(&name);
        if places.is_empty() && name.extension().is_some_and(|it| it == "rs") {
            let missing = mistake(section.new, "the diff does not match the source: there is no such file");
            let note =
                "paths may start in the current folder, at the project's root or in any folder above it";
            return Err(missing.note(note).into());
        }
        let mut mismatch = None;
        for place in places {
            let Some(file) = self.source_at(&place) else {
                let text = String::from_utf8_lossy(&std::fs::read(&place).unwrap_or_default()).into_owned();
                if ranges(section, &SourceFile::new(place, text)).is_ok() {
                    return Ok(());
                }
                continue;
            };
            match ranges(section, file) {
                Ok(ranges) => {
                    changed.0.entry(file.path.clone()).or_default().extend(ranges);
                    return Ok(());
                }
                Err(found) => mismatch = mismatch.or(Some(found)),
            }
        }
        mismatch.map_or(Ok(()), Err)
    }

    /// What exists under this name, likeliest first: from the repository's root as git has it, or else in the project.
    fn places(&self, name: &Path) -> Vec<PathBuf> {
        // The first folder may be git's `b`, or the name of a copy.
        let shortened: PathBuf = name.components().skip(1).collect();
        let names = [name, &shortened].into_iter().filter(|name| !name.is_empty());
        let from = |start: &Path| -> Vec<PathBuf> {
            names.clone().filter_map(|name| start.join(name).canonicalize().ok()).collect()
        };
        let mut others: Vec<_> = self.other_starts.iter().flat_map(|start| from(start)).collect();
        others.sort_by_cached_key(|place| self.source_at(place).is_none());
        self.repository.into_iter().flat_map(from).chain(others).collect()
    }

    fn source_at(&self, place: &Path) -> Option<&Arc<SourceFile>> {
        self.sources.iter().find(|(path, _)| path == place).map(|(_, file)| *file)
    }
}

/// The changed code, if the section's new side is this file.
fn ranges(section: &Section, file: &Arc<SourceFile>) -> diff::Result<Vec<Range<usize>>> {
    let (lines, mut ranges) = (file.lines(), Vec::new());
    for hunk in &section.hunks {
        let mut at = hunk.new_start;
        for &(mark, text, place) in &hunk.lines {
            let line = lines.get(at);
            let found = line.map(|line| line.text().trim_start_matches('\u{feff}').trim());
            // `git diff -w` shows lines whose spacing has changed.
            let letters = |text: &str| text.split_whitespace().collect::<String>();
            if mark != '-' && found.map(letters) != Some(letters(text)) {
                return Err(mismatch(place, file, at, found).into());
            }
            let is_code = mark != ' ' && !text.trim().is_empty() && !text.trim_start().starts_with("//");
            if let Some(Span { range, .. }) = line.filter(|_| is_code) {
                ranges.push(range.start..if mark == '+' { range.end + 1 } else { range.start });
            }
            at += usize::from(mark != '-');
        }
    }
    Ok(ranges)
}

fn mismatch(place: &Span, file: &SourceFile, at: usize, found: Option<&str>) -> Diagnostic {
    let found = found.map_or("past its end".to_owned(), |line| format!("`{line}`"));
    mistake(place, "the diff does not match the source")
        .label(format!("line {} of {} is {found}", at.saturating_add(1), file.path.display()))
        .note("the diff's new side must be the files as they are now")
}

fn is_deletion(section: &Section) -> bool {
    section.hunks.iter().all(|hunk| hunk.new_start == 0 && hunk.lines.iter().all(|(mark, ..)| *mark == '-'))
}

/// A line that has no place in a diff without hunks, which is empty or only names files.
fn stray_line(lines: &[Span]) -> Option<&Span> {
    let starts = |line: &Span, starts: &[&str]| starts.iter().any(|start| line.text().starts_with(start));
    let notices = [ONLY_IN, "Binary files ", "Common subdirectories: "];
    let is_from_git = lines.iter().any(|line| starts(line, &["diff --git "]));
    lines.iter().find(|line| !is_from_git && !line.text().trim().is_empty() && !starts(line, &notices))
}
