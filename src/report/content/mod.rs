//! Turns the analyses into the report's sections.

mod across;
mod claims;
mod comparisons;
mod conclusions;
mod cost;
mod matrix;
mod overview;
mod scores;
mod subjects;
mod threats;

use rayon::prelude::*;

pub use conclusions::between_strategies;

use super::chart;
use super::document::{Block, Part, Section, Topic};
use super::table::Table;
use super::{guided, terminal};
use crate::analyze::{Drawing, DrawingKind, MeanScore, Row, Series, Study, SubjectResults, Tally};
use crate::experiment::{Run, SubjectRun};

/// A larger diagram is not readable on a page.
const MOST_ARROWS_DRAWN: usize = 150;

/// A subject with a full matrix.
type Analysed<'s, 'a> = (&'s Tally<'a>, &'s Study<'a>);

/// A part for each subject, after one across them if there are several or the experiment states claims or threats.
pub fn parts(run: &Run, tallies: &[Tally], studies: &[Option<Study>]) -> Vec<Part> {
    let part = |index: usize| {
        let (tally, study) = (&tallies[index], studies[index].as_ref());
        let name = &tally.results.name;
        let plain = |c: char| if c.is_ascii_alphanumeric() { c } else { '-' };
        let file_name: String = name.chars().map(plain).take(40).collect();
        Part {
            title: name.clone(),
            file_prefix: if tallies.len() > 1 {
                format!("{}-{file_name}-", index + 1)
            } else {
                String::new()
            },
            is_overview: false,
            sections: sections(run, &run.subjects[index], tally, study),
        }
    };
    let subjects: Vec<_> = (0..tallies.len()).into_par_iter().map(part).collect();
    let has_overview = tallies.len() > 1 || !run.design.claims.is_empty() || !run.design.threats.is_empty();
    let across = has_overview.then(|| overview::part(run, tallies, studies));
    across.into_iter().chain(subjects).collect()
}

fn sections(run: &Run, subject: &SubjectRun, tally: &Tally, study: Option<&Study>) -> Vec<Section> {
    use Topic::*;
    let section = |topic| {
        let blocks = match (topic, study) {
            (Conclusions, _) => opening(run, tally, study),
            (Scores, _) => scores::blocks(tally, study, &run.oracles),
            (Models, _) => models(tally),
            (Mutants | Claims | Threats | Subjects, _) => Vec::new(),
            (Setup, _) => setup(run, subject, tally),
            (Comparisons | Overlap, _) if tally.suites.len() < 2 && tally.controls().next().is_none() => {
                Vec::new()
            }
            (_, None) => vec![Block::Note("Not available: the run used --first-kill.".into())],
            (Comparisons, Some(study)) => comparisons::blocks(tally, study),
            (Cost, Some(_)) => cost::blocks(tally),
            (Overlap, Some(study)) => matrix::overlap(tally, study),
            (Matrix, Some(_)) => matrix::heat_map(tally).into_iter().collect(),
        };
        (topic == Mutants || !blocks.is_empty()).then_some(Section { topic, blocks })
    };
    let topics = [Conclusions, Scores, Comparisons, Cost, Overlap, Matrix, Models, Mutants, Setup];
    topics.into_par_iter().filter_map(section).collect()
}

fn opening(run: &Run, tally: &Tally, study: Option<&Study>) -> Vec<Block> {
    let series: Vec<&Series> = match study {
        Some(study) => study.strategies.iter().map(|strategy| &strategy.series).collect(),
        None => tally.suites.iter().collect(),
    };
    let mut blocks =
        vec![Block::Findings(conclusions::all(tally, study)), scores::levels_figure(tally, &series)];
    let note = "Detected out of viable mutants, under the output oracle.";
    blocks.extend(Block::table("Scores of each suite", note, terminal::scores(tally)));
    blocks.extend(guided::table(tally).and_then(|table| Block::table(guided::TITLE, guided::NOTE, table)));
    blocks.extend(terminal::notes(run, tally).into_iter().map(Block::Note));
    blocks
}

fn models(tally: &Tally) -> Vec<Block> {
    let suites: Vec<_> = tally.suites.iter().map(|series| series.name).collect();
    let drawings = tally.results.drawings.iter().enumerate();
    let block = |(index, drawing): (usize, &Drawing)| {
        let measured = drawing.arrows.iter().filter_map(|arrow| arrow.taken_by.as_ref());
        let taken = measured.clone().filter(|suites| !suites.is_empty()).count();
        let note = match (measured.count(), drawing.kind) {
            (0, _) => "No suite of this run measures its arrows.".into(),
            (all, DrawingKind::Activity) => format!("The use case suites take {taken} of {all} arrows."),
            (all, _) => format!("All suites together take {taken} of {all} arrows."),
        };
        if drawing.arrows.len().max(drawing.nodes.len()) > MOST_ARROWS_DRAWN {
            return Block::Note(format!("{} is too large to draw. {note}", drawing.title));
        }
        Block::figure(
            &format!("model-{}", index + 1),
            &drawing.title,
            &note,
            chart::diagram(drawing, &suites),
        )
    };
    drawings.map(block).collect()
}

fn setup(run: &Run, subject: &SubjectRun, tally: &Tally) -> Vec<Block> {
    let mut goals = Table::new(1, ["suite", "goals", "covered", "infeasible", "undecided"]);
    for suite in tally.results.chosen_suites().filter(|suite| suite.repeat == 1 && suite.goals.total > 0) {
        let counts = [suite.goals.total, suite.goals.covered, suite.goals.infeasible, suite.goals.undecided];
        goals.add(&suite.name, counts.map(|count| count.to_string()));
    }

    let mut equivalent = Table::new(3, ["mutant", "place", "reason"]);
    for (mutant, row) in tally.results.mutants.iter().zip(&tally.results.matrix.rows) {
        if let Row::Equivalent { reason } = row {
            equivalent
                .add(&mutant.id.0, [format!("{}:{}", mutant.file().display(), mutant.line), reason.clone()]);
        }
    }

    let blocks = [
        Block::table(
            "Coverage goals",
            "In the first repeat. An undecided goal met a bound of the search.",
            goals,
        ),
        Block::table(
            "Equivalent mutants",
            "The subject lists these, so they are outside the score.",
            equivalent,
        ),
        settings(run, Some(subject)),
    ];
    // With several subjects, the part across them has these tables.
    let profile = if run.subjects.len() > 1 { Vec::new() } else { subjects::blocks(&[tally], &[]) };
    profile.into_iter().chain(blocks.into_iter().flatten()).collect()
}

fn settings(run: &Run, subject: Option<&SubjectRun>) -> Option<Block> {
    let mut settings = Table::new(2, ["setting", "value"]);
    settings.add("mutarena", [run.mutarena.clone()]);
    settings.add("rustc", [run.rustc.clone()]);
    subject.iter().for_each(|subject| settings.add("source hash", [subject.source_hash.clone()]));
    settings.add("seed", [run.seed.to_string()]);
    settings.add("repeats", [run.repeats.to_string()]);
    run.settings.iter().for_each(|(name, value)| settings.add(name, [value.clone()]));
    Block::table("Versions, seed and bounds", "With the same sources, these give the same results.", settings)
}

/// For a row of a table that holds both kinds of subject.
fn label(subject: &SubjectResults) -> String {
    format!("{}{}", subject.name, if subject.profile.published.is_some() { " (published)" } else { "" })
}

/// As `1 subject` or `2 subjects`.
fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn shown(score: Option<MeanScore>) -> String {
    score.map_or("not available".into(), |score| score.to_string())
}

/// With its relation, as `=0.032` or `<0.001`.
fn p_value(p: f64) -> String {
    if p < 0.001 { "<0.001".into() } else { format!("={p:.3}") }
}

/// A difference between two scores, in percentage points.
fn points(difference: f64) -> String {
    format!("{:+.1}", difference * 100.0).replace("-0.0", "+0.0")
}
