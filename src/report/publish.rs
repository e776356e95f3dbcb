//! A run's results in a form that is small enough to keep under version control.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::chart::{self, SIGNATURE};
use super::document::{Block, Part, Topic};
use super::{content, csv, latex, markdown, write_whole};
use crate::analyze::{Study, Tally};
use crate::diagnostic::Diagnostic;
use crate::experiment::{Run, Shard};
use crate::{Error, Result};

const SUMMARY: &str = "summary.md";
const MEANS: &str = "means.csv";
const TABLES: &str = "tables.tex";
const FOLDERS: [&str; 2] = ["subjects", "charts"];
/// A subject's other charts repeat its tables, or grow with its size.
const SUBJECT_CHARTS: [&str; 2] = ["levels", "cost"];

/// Replaces what an earlier call wrote in `dir`, and leaves every other file there alone.
pub fn publish(dir: &Path, run: &Run) -> Result<()> {
    check_publishable(dir, run.shard)?;
    let tallies: Vec<_> = run.subjects.iter().map(|subject| Tally::new(&subject.results)).collect();
    let studies: Vec<_> = tallies.par_iter().map(Study::new).collect();
    let mut parts = content::parts(run, &tallies, &studies);
    parts.iter_mut().filter(|part| !part.is_overview).for_each(abridge);

    let files = signed_files(run, &parts);
    files.iter().try_for_each(|(path, _)| check_ours(&dir.join(path)))?;
    files
        .iter()
        .try_for_each(|(path, text)| write_whole(&dir.join(path), |out| out.write_all(text.as_bytes())))?;
    write_whole(&dir.join(TABLES), |out| out.write_all(latex::tables(&parts[..1]).as_bytes()))?;
    write_whole(&dir.join(MEANS), |out| csv::means(out, &tallies, &run.oracles))?;

    let entries = FOLDERS.iter().flat_map(|folder| std::fs::read_dir(dir.join(folder))).flatten().flatten();
    for path in entries.map(|entry| entry.path()) {
        if is_signed(&path) && files.iter().all(|(written, _)| dir.join(written) != path) {
            fs_err::remove_file(path)?;
        }
    }
    Ok(())
}

/// To call before a run too, so that a long one does not end in a refusal.
pub fn check_publishable(dir: &Path, shard: Option<Shard>) -> Result<()> {
    if shard.is_some() {
        let error =
            Diagnostic::error("`--publish` cannot take one shard, whose results are not the whole run's");
        return Err(error.label("give it to the `report` that merges the shards").into());
    }
    if dir.exists() && !dir.is_dir() {
        return Err(Error::input(format!("cannot publish to `{}`, which is no folder", dir.display())));
    }
    // The tables can carry no signature, so the summary's vouches for them.
    match is_signed(&dir.join(SUMMARY)) {
        true => Ok(()),
        false => [SUMMARY, MEANS, TABLES].iter().try_for_each(|name| check_ours(&dir.join(name))),
    }
}

fn check_ours(path: &Path) -> Result<()> {
    if !path.exists() || is_signed(path) {
        return Ok(());
    }
    let error =
        Diagnostic::error(format!("`{}` was not written by `--publish`, and would be lost", path.display()));
    Err(error.label("move it, or publish to another folder").into())
}

fn is_signed(path: &Path) -> bool {
    std::fs::read(path).is_ok_and(|bytes| bytes.starts_with(SIGNATURE.trim_end().as_bytes()))
}

fn abridge(part: &mut Part) {
    part.sections
        .retain(|it| !matches!(it.topic, Topic::Overlap | Topic::Matrix | Topic::Models | Topic::Mutants));
    for section in &mut part.sections {
        section
            .blocks
            .retain(|block| !matches!(block, Block::Figure(it) if !SUBJECT_CHARTS.contains(&&*it.name)));
    }
}

/// The summary comes first, since it vouches for the others.
fn signed_files(run: &Run, parts: &[Part]) -> Vec<(PathBuf, String)> {
    let (first, subjects) = parts.split_first().expect("a run has a subject");
    let path_of = |part: &Part| match part.file_prefix.trim_end_matches('-') {
        "" => "subjects/subject.md".to_owned(),
        name => format!("subjects/{name}.md"),
    };
    let links: Vec<_> = subjects.iter().map(|part| (part.title.as_str(), path_of(part))).collect();
    let summary = markdown::page(run.design.title.as_ref().unwrap_or(&first.title), first, "", &links);
    let back = [(first.title.as_str(), format!("../{SUMMARY}"))];
    let pages = subjects.iter().map(|part| (path_of(part), markdown::page(&part.title, part, "../", &back)));
    let pages = [(SUMMARY.to_owned(), summary)].into_iter().chain(pages);
    let mut files: Vec<_> = pages.map(|(path, text)| (path.into(), format!("{SIGNATURE}{text}"))).collect();
    for part in parts {
        for block in part.blocks() {
            let Block::Figure(figure) = block else { continue };
            files.push((part.path_of(figure).into(), chart::standalone(&figure.svg)));
        }
    }
    files
}
