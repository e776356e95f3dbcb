//! A run's results in the formats that people and programs read.

mod chart;
mod content;
mod csv;
mod document;
mod file;
mod folder;
mod guided;
mod html;
mod latex;
mod markdown;
mod mutant;
mod publish;
mod stryker;
mod survivors;
mod table;
mod terminal;

use std::io::{self, Write};
use std::path::Path;

use rayon::prelude::*;

pub(crate) use self::csv::Sheet;
pub use self::csv::write_matrix;
use document::{Block, Part};
pub use file::write_whole;
pub use folder::Folder;
pub use mutant::describe_mutant;
pub use publish::{check_publishable, publish};
pub use survivors::{github_annotations, write_sarif};

use crate::Result;
use crate::analyze::{Study, Tally};
use crate::experiment::Run;
use crate::generate::Coverage;

type Fill<'a> = &'a (dyn Fn(&mut dyn Write) -> io::Result<()> + Sync);

/// Analyses a run and writes every result file into `dir`, which must be one that a [`Folder`] can claim.
/// Returns the summary for the terminal.
pub fn write(dir: &Path, run: &Run) -> Result<String> {
    Folder::claim(dir)?.write(run)
}

/// The summary says that the files are in `shown`.
fn write_as(dir: &Path, shown: &Path, run: &Run) -> Result<String> {
    let tallies: Vec<_> = run.subjects.iter().map(|subject| Tally::new(&subject.results)).collect();
    let for_programs = || {
        write_all(
            dir,
            &[
                ("scores.csv", &|out| csv::scores(out, &tallies, &run.oracles)),
                ("mutants.csv", &|out| csv::mutants(out, &tallies)),
                ("tests.csv", &|out| csv::tests(out, &tallies)),
                ("controls.csv", &|out| csv::controls(out, &tallies, &run.oracles)),
                ("comparisons.csv", &|out| csv::comparisons(out, &tallies, &run.oracles)),
                ("mutation.json", &|out| stryker::write(out, run, &tallies)),
            ],
        )
    };
    let for_people = || {
        let studies: Vec<_> = tallies.par_iter().map(Study::new).collect();
        let parts = content::parts(run, &tallies, &studies);
        write_all(
            dir,
            &[
                ("report.html", &|out| out.write_all(html::page(&parts, &tallies).as_bytes())),
                ("summary.md", &|out| out.write_all(markdown::summary(&parts).as_bytes())),
                ("tables.tex", &|out| out.write_all(latex::tables(&parts).as_bytes())),
            ],
        )?;
        write_charts(dir, &parts)?;
        Ok(terminal::summary(run, &tallies, &studies, &parts, shown))
    };
    let (written, summary) = rayon::join(for_programs, for_people);
    written.and(summary)
}

fn write_all(dir: &Path, files: &[(&str, Fill)]) -> Result<()> {
    files.par_iter().try_for_each(|(name, fill)| write_whole(&dir.join(name), fill))
}

fn write_charts(dir: &Path, parts: &[Part]) -> Result<()> {
    for part in parts {
        for block in part.blocks() {
            let Block::Figure(figure) = block else { continue };
            let svg = chart::standalone(&figure.svg);
            write_whole(&dir.join(part.path_of(figure)), |out| out.write_all(svg.as_bytes()))?;
        }
    }
    Ok(())
}

/// What a crate's own tests cover of its models, for the terminal.
pub fn coverage_table(coverage: &[Coverage]) -> String {
    let mut table = table::Table::new(2, ["model", "of", "covered", "total"]);
    for Coverage { name, of, total, at_least, at_most } in coverage {
        let covered =
            if at_least == at_most { at_least.to_string() } else { format!("{at_least} to {at_most}") };
        table.add(name, [of.clone(), covered, total.to_string()]);
    }
    table.aligned()
}
