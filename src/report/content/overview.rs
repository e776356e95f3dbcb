//! The part of the report that looks across subjects.

use super::{Analysed, across, claims, counted, settings, subjects, threats};
use crate::analyze::{Group, Levels, Study, Tally};
use crate::experiment::Run;
use crate::report::document::{Block, Part, Section, Topic};

pub fn part(run: &Run, tallies: &[Tally], studies: &[Option<Study>]) -> Part {
    let mut ordered: Vec<_> = tallies.iter().zip(studies).collect();
    ordered.sort_by_key(|(tally, _)| Group::of(tally.results));
    let analysed: Vec<Analysed> =
        ordered.iter().filter_map(|&(tally, study)| Some((tally, study.as_ref()?))).collect();
    let claims = claims::all(run, tallies);
    let tallies: Vec<_> = ordered.iter().map(|(tally, _)| *tally).collect();

    // Claims that were stated in advance take the place of a search among all pairs.
    let mut findings: Vec<_> = claims.iter().map(|claim| claim.sentence.clone()).collect();
    if findings.is_empty() {
        findings = across::findings(&analysed);
    }
    findings.extend(
        [subjects::grouping_finding(&analysed), across::walks_finding(&analysed)].into_iter().flatten(),
    );
    let opening = [Block::Text(scope(run, &tallies)), Block::Findings(findings)]
        .into_iter()
        .chain(claims::rulings(&claims));
    let sections = [
        (Topic::Conclusions, opening.chain(across::levels_figures(&analysed)).collect()),
        (Topic::Claims, claims.into_iter().flat_map(|claim| claim.blocks).collect()),
        (Topic::Threats, vec![Block::Findings(threats::all(run, &tallies))]),
        (Topic::Subjects, subjects::blocks(&tallies, &analysed)),
        (Topic::Scores, across::scores(&tallies, &analysed, &run.oracles)),
        (Topic::Comparisons, across::comparisons(&analysed)),
        (Topic::Setup, settings(run, None).into_iter().collect()),
    ];
    let sections = sections.into_iter().map(|(topic, blocks): (_, Vec<_>)| Section { topic, blocks });
    Part {
        title: "All subjects".into(),
        file_prefix: "all-".into(),
        is_overview: true,
        sections: sections.filter(|section| !section.blocks.is_empty()).collect(),
    }
}

fn scope(run: &Run, tallies: &[&Tally]) -> String {
    let sum = |count: fn(&Tally) -> usize| tallies.iter().map(|tally| count(tally)).sum::<usize>();
    let published = sum(|tally| usize::from(Group::Published.holds(tally.results)));
    let kinds = match published {
        0 => String::new(),
        _ => format!(
            " ({} and {} of our own)",
            counted(published, "published crate"),
            tallies.len() - published
        ),
    };
    format!(
        "The run has {}{kinds}, {} and {} in {}. Scores are under the output oracle unless a table says otherwise, and each \
         subject counts once. Every p in a sentence is after Holm's correction, unless it says otherwise.",
        counted(tallies.len(), "subject"),
        counted(sum(|tally| tally.viable(Levels::All).count_ones(..)), "viable mutant"),
        counted(sum(|tally| tally.results.chosen_tests().len()), "distinct test"),
        counted(run.repeats as usize, "repeat"),
    )
}
