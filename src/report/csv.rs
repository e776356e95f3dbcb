//! The result files that scripts and spreadsheets read.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use rayon::prelude::*;

use super::write_whole;
use crate::analyze::{Levels, Oracle, Series, Tally, compare_suites, stats};
use crate::diagnostic::Diagnostic;
use crate::experiment::Run;
use crate::mutate::Origin;

/// A row for each detection, with the weakest oracle that detects.
pub fn write_matrix(path: &Path, run: &Run) -> crate::Result<()> {
    let subjects = || run.subjects.iter().map(|subject| &subject.results);
    if subjects().any(|results| !Tally::new(results).has_full_matrix()) {
        let error = Diagnostic::error("the kill matrix is not available: the run used `--first-kill`");
        return Err(error.label("run it again without that option").into());
    }
    write_whole(path, |out| {
        let mut sheet = Sheet::new(out, "subject,mutant,test,oracle")?;
        for results in subjects() {
            let tests = results.chosen_tests();
            for (mutant, row) in results.mutants.iter().zip(&results.matrix.rows) {
                let Some(cells) = row.cells() else { continue };
                for test in cells.detecting(&tests, Oracle::Trace) {
                    let oracle = cells.get(test.index()).weakest_oracle().map_or("", Oracle::name);
                    sheet.texts(&[&results.name, &mutant.id.0, &results.tests[test].id, oracle])?.end()?;
                }
            }
        }
        sheet.finish()
    })
}

pub fn scores(out: &mut dyn Write, tallies: &[Tally], oracles: &[Oracle]) -> io::Result<()> {
    let mut sheet = Sheet::new(out, &format!("subject,suite,{SCORE_COLUMNS}"))?;
    for tally in tallies {
        for series in &tally.suites {
            score_rows(&mut sheet, &[&tally.results.name, series.name], tally, series, oracles)?;
        }
    }
    sheet.finish()
}

pub fn controls(out: &mut dyn Write, tallies: &[Tally], oracles: &[Oracle]) -> io::Result<()> {
    let mut sheet = Sheet::new(out, &format!("subject,suite,control,{SCORE_COLUMNS}"))?;
    for tally in tallies {
        for (control, series) in tally.controls() {
            score_rows(
                &mut sheet,
                &[&tally.results.name, series.name, control.name()],
                tally,
                series,
                oracles,
            )?;
        }
    }
    sheet.finish()
}

/// `scores.csv` and `controls.csv` with each suite's repeats folded into one row, and a column for each oracle.
pub fn means(out: &mut dyn Write, tallies: &[Tally], oracles: &[Oracle]) -> io::Result<()> {
    let names: String = oracles.iter().map(|oracle| format!(",{oracle}")).collect();
    let mut sheet = Sheet::new(out, &format!("subject,suite,control,level,tests,steps,total,spread{names}"))?;
    for tally in tallies {
        let controls = tally.controls().map(|(control, series)| (control.name(), series));
        for (control, series) in tally.suites.iter().map(|series| ("", series)).chain(controls) {
            for levels in [Levels::Unit, Levels::Integration] {
                let over = tally.viable(levels);
                let counts =
                    series.samples().iter().map(|it| Some(it.score(Oracle::HEADLINE, over)?.detected as f64));
                let spread =
                    counts.collect::<Option<Vec<_>>>().map(|counts| stats::standard_deviation(&counts));
                let sizes = [series.mean(|it| it.members.len() as u64), series.mean(|it| it.steps)].map(Some);
                let detected = oracles.iter().map(|&oracle| Some(series.score(oracle, over)?.detected));
                sheet.texts(&[&tally.results.name, series.name, control, levels.name()])?;
                for figure in
                    sizes.into_iter().chain([Some(over.count_ones(..) as f64), spread]).chain(detected)
                {
                    sheet.numbers(&[
                        &figure.map_or(String::new(), |it| ((it * 100.0).round() / 100.0).to_string())
                    ])?;
                }
                sheet.end()?;
            }
        }
    }
    sheet.finish()
}

pub fn comparisons(out: &mut dyn Write, tallies: &[Tally], oracles: &[Oracle]) -> io::Result<()> {
    let header =
        "subject,oracle,level,suite_a,suite_b,method,p,p_adjusted,a12,score_a,score_b,samples_a,samples_b";
    let mut sheet = Sheet::new(out, header)?;
    for tally in tallies {
        let families: Vec<_> =
            oracles.iter().flat_map(|&oracle| Levels::EACH.map(|it| (oracle, it))).collect();
        let compared: Vec<_> =
            families.par_iter().map(|&(oracle, levels)| compare_suites(tally, oracle, levels)).collect();
        for ((oracle, levels), pairs) in families.into_iter().zip(compared) {
            for ([a, b], found) in pairs {
                sheet
                    .texts(&[&tally.results.name, oracle.name(), levels.name(), a, b, found.method.name()])?
                    .numbers(&[&Real(Some(found.p)), &Real(Some(found.p_adjusted)), &Real(Some(found.a12))])?
                    .numbers(&[&Real(Some(found.scores[0])), &Real(Some(found.scores[1]))])?
                    .numbers(&[&found.samples[0], &found.samples[1]])?
                    .end()?;
            }
        }
    }
    sheet.finish()
}

pub fn mutants(out: &mut dyn Write, tallies: &[Tally]) -> io::Result<()> {
    let header =
        "subject,mutant,file,line,operator,level,origin,verdict,unit,description,unresolved,second_level";
    let mut sheet = Sheet::new(out, header)?;
    for Tally { results, verdicts, .. } in tallies {
        for (mutant, verdict) in results.mutants.iter().zip(verdicts) {
            let origin = match mutant.origin {
                Origin::Operator => "operator",
                Origin::Seeded => "seeded",
            };
            sheet
                .texts(&[&results.name, &mutant.id.0, &mutant.file().to_string_lossy()])?
                .numbers(&[&mutant.line])?
                .texts(&[&mutant.operator, Levels::from(mutant.level).name(), origin, verdict.name()])?
                .texts(&[&mutant.unit, &mutant.description])?
                .numbers(&[
                    &mutant.is_unresolved,
                    &mutant.second_level.map_or("", |it| Levels::from(it).name()),
                ])?
                .end()?;
        }
    }
    sheet.finish()
}

pub fn tests(out: &mut dyn Write, tallies: &[Tally]) -> io::Result<()> {
    let mut sheet = Sheet::new(out, "subject,suite,repeat,test,steps,preamble_steps,calls,name")?;
    for Tally { results, .. } in tallies {
        for suite in results.chosen_suites() {
            for member in &suite.tests {
                let test = &results.tests[member.test];
                sheet
                    .texts(&[&results.name, &suite.name])?
                    .numbers(&[&suite.repeat])?
                    .texts(&[&test.id])?
                    .numbers(&[&test.cost(), &member.preamble_steps, &test.calls])?
                    .texts(&[&member.name])?
                    .end()?;
            }
        }
    }
    sheet.finish()
}

const SCORE_COLUMNS: &str = "repeat,oracle,level,tests,steps,detected,total,score,preamble_steps,calls";

/// A score that `--first-kill` left unknown has no row.
fn score_rows(
    sheet: &mut Sheet,
    keys: &[&str],
    tally: &Tally,
    series: &Series,
    oracles: &[Oracle],
) -> io::Result<()> {
    for (sample, &oracle) in series.repeats.iter().flat_map(|it| std::iter::repeat(it).zip(oracles)) {
        for levels in Levels::EACH {
            let Some(score) = sample.score(oracle, tally.viable(levels)) else { continue };
            sheet
                .texts(keys)?
                .numbers(&[&sample.repeat, &oracle, &levels.name(), &sample.members.len()])?
                .numbers(&[&sample.steps, &score.detected, &score.total, &Real(score.ratio())])?
                .numbers(&[&sample.preamble_steps, &sample.calls])?
                .end()?;
        }
    }
    Ok(())
}

/// CSV in which no text can be taken for a formula.
pub(crate) struct Sheet<'a> {
    writer: csv::Writer<&'a mut dyn Write>,
    field: Vec<u8>,
}

/// In the fewest digits that read back as the same number, or empty.
struct Real(Option<f64>);

impl<'a> Sheet<'a> {
    pub(crate) fn headless(out: &'a mut dyn Write) -> Self {
        Self { writer: csv::Writer::from_writer(out), field: Vec::new() }
    }

    fn new(out: &'a mut dyn Write, header: &str) -> io::Result<Self> {
        let mut sheet = Self::headless(out);
        sheet.writer.write_record(header.split(','))?;
        Ok(sheet)
    }

    pub(crate) fn texts(&mut self, texts: &[&str]) -> io::Result<&mut Self> {
        for text in texts {
            // The apostrophe is in the list so that dropping one always gives the text back.
            if text.trim_start_matches(' ').starts_with(['=', '+', '-', '@', '\t', '\r', '\n', '\'']) {
                self.writer.write_field(format!("'{text}")).map_err(cause)?;
            } else {
                self.writer.write_field(text).map_err(cause)?;
            }
        }
        Ok(self)
    }

    /// Values that no user wrote.
    fn numbers(&mut self, numbers: &[&dyn Display]) -> io::Result<&mut Self> {
        for number in numbers {
            self.field.clear();
            write!(self.field, "{number}")?;
            self.writer.write_field(&self.field).map_err(cause)?;
        }
        Ok(self)
    }

    pub(crate) fn end(&mut self) -> io::Result<()> {
        self.writer.write_record(None::<&[u8]>).map_err(cause)
    }

    pub(crate) fn finish(mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

/// Keeps the kind of an I/O error, which csv's own conversion hides.
fn cause(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}

impl Display for Real {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.map_or(Ok(()), |number| write!(f, "{number:?}"))
    }
}
