//! Strategies against each other and against their controls, on one subject and across subjects.

use super::conclusions::faults;
use super::{p_value, points, shown};
use crate::analyze::stats::{ALPHA, mean};
use crate::analyze::{
    AcrossSubjects, Comparison, Control, Finding, Levels, Oracle, Series, Study, Tally, Way, across_subjects,
    percent,
};
use crate::report::chart::{self, Bar};
use crate::report::document::Block;
use crate::report::table::Table;

pub fn blocks(tally: &Tally, study: &Study) -> Vec<Block> {
    let by_level = [Levels::Unit, Levels::Integration, Levels::All].map(|levels| contests(study, levels));
    by_level.into_iter().chain([random_walks(study), controls(tally)]).flatten().collect()
}

pub fn across(tallies: &[Tally], studies: &[Option<Study>]) -> Vec<Block> {
    let mut subjects = Table::new(1, ["subject", "unit", "integration", "all"]);
    for tally in tallies {
        subjects.add(
            &tally.results.name,
            Levels::EACH.map(|it| tally.pooled_score(tally.viable(it)).to_string()),
        );
    }

    let header = [
        "A",
        "B",
        "faults",
        "subjects",
        "A ahead",
        "B ahead",
        "mean A - B",
        "95% interval",
        "p",
        "adjusted p",
    ];
    let (mut table, mut findings) = (Table::new(3, header), Vec::new());
    for levels in Levels::EACH {
        let [as_run, reached, through_system] = [Way::AsRun, Way::BothReach, Way::ThroughSystem].map(|way| {
            let contests = studies.iter().flatten().flat_map(|study| &study.contests);
            let at_level = contests.filter(|contest| contest.levels == levels);
            across_subjects(levels, at_level.filter_map(|contest| Some((contest.names, contest.way(way)?))))
        });
        for found in &as_run {
            let figures = [found.subjects, found.wins[0], found.wins[1]].map(|count| count.to_string());
            let interval = found.interval.map(points).join(" to ");
            let [p, p_adjusted] = [found.p, found.p_adjusted].map(|p| p_value(p).replace('=', ""));
            let tests = [points(found.difference), interval, p, p_adjusted];
            let names = [found.names[1].into(), levels.name().into()];
            table.add(found.names[0], names.into_iter().chain(figures).chain(tests));
        }
        if levels != Levels::All {
            findings.extend(across_findings(levels, &as_run, [&reached, &through_system]));
        }
    }
    if findings.is_empty() {
        findings.push("No two strategies were compared on more than one subject.".into());
    }

    let note = "Each subject is one observation. Differences are in points, and p is by the sign test.";
    let blocks = [
        Some(Block::Findings(findings)),
        mean_levels(tallies, studies),
        Block::table("Scores of each subject", "All suites together, under the output oracle.", subjects),
        Block::table("Strategies across subjects", note, table),
    ];
    blocks.into_iter().flatten().collect()
}

fn across_findings(levels: Levels, as_run: &[AcrossSubjects], checks: [&[AcrossSubjects]; 2]) -> Vec<String> {
    let leader = |found: &AcrossSubjects| {
        let first = usize::from(found.wins[1] > found.wins[0]);
        (found.p_adjusted < ALPHA)
            .then(|| ([first, 1 - first].map(|side| found.names[side].to_string()), first))
    };
    let faults = faults(levels);
    let sentence = |found: &AcrossSubjects| {
        let (names, first) = leader(found)?;
        let holds = checks.iter().all(|way| way.iter().filter_map(leader).any(|(others, _)| others == names));
        let ([a, b], wins, p) = (names, found.wins[first], p_value(found.p_adjusted));
        let ending = match holds {
            true => "and reach and entry point do not explain it",
            false => {
                "but that is not shown once reach and entry point are the same, so no difference is claimed"
            }
        };
        Some(format!(
            "On {faults}, {a} scores higher than {b} on {wins} of {} subjects (adjusted p{p}), {ending}.",
            found.subjects
        ))
    };
    let mut sentences: Vec<_> = as_run.iter().filter_map(sentence).collect();
    if let Some(most) = as_run.iter().map(|found| found.subjects).max().filter(|_| sentences.is_empty()) {
        let is_hopeless = crate::analyze::stats::mcnemar(most, 0) * as_run.len() as f64 >= ALPHA;
        let why = if is_hopeless { ", which are too few to show one" } else { "" };
        sentences.push(format!(
            "On {faults} there is no detectable difference between strategies across {most} subjects{why}."
        ));
    }
    sentences
}

fn mean_levels(tallies: &[Tally], studies: &[Option<Study>]) -> Option<Block> {
    let analysed = tallies.iter().zip(studies).filter_map(|(tally, study)| Some((tally, study.as_ref()?)));
    let all: Vec<(&Tally, &Series)> = analysed
        .flat_map(|(tally, study)| study.strategies.iter().map(move |it| (tally, &it.series)))
        .collect();
    let mut rows = Vec::new();
    for name in all.iter().map(|(_, series)| series.name) {
        let bar = |levels| {
            let named = all.iter().filter(|(_, series)| series.name == name);
            let score = |(tally, series): &(&Tally, &Series)| {
                series.score(Oracle::HEADLINE, tally.viable(levels))?.ratio()
            };
            let scores: Vec<_> = named.filter_map(score).collect();
            let share = mean(scores.iter().copied());
            (!scores.is_empty())
                .then(|| Bar { share, label: format!("{} (n = {})", percent(share), scores.len()) })
        };
        if rows.iter().all(|(other, _)| *other != name) {
            rows.push((name, [Levels::Unit, Levels::Integration].map(bar)));
        }
    }
    let note = "The mean over the n subjects that ran each strategy.";
    (!rows.is_empty()).then(|| {
        Block::figure("levels", "Unit and integration faults detected", note, chart::paired_bars(&rows))
    })
}

fn contests(study: &Study, levels: Levels) -> Option<Block> {
    let header =
        ["A and B", "finding", "as run", "both reach", "through the system", "equal cost", "A12", "spread"];
    let mut table = Table::new(2, header);
    for contest in study.contests.iter().filter(|contest| contest.levels == levels) {
        let finding = match contest.finding() {
            Finding::Better(side) => format!("{} is better", ["A", "B"][side]),
            Finding::Confounded(..) => "does not hold each way".into(),
            Finding::Unchecked(..) => "not checked each way".into(),
            Finding::NoDifference => "no detectable difference".into(),
            Finding::TooFewSamples => "too few repeats".into(),
        };
        let (ways, found) =
            (Way::ALL.map(|way| contest.way(way).map_or("-".into(), difference)), contest.as_run());
        let spread =
            if found.samples == [1, 1] { "-".into() } else { format!("{:.1}", found.spread * 100.0) };
        let sizes = [format!("{:.2}", found.a12), spread];
        table.add(&contest.names.join(" and "), [finding].into_iter().chain(ways).chain(sizes));
    }
    let note = "A's score less B's in points, with its p-value after Holm's correction. A difference is claimed \
                only if it holds as run, on the mutants that both reach, and through the system. Spread is the \
                standard deviation due to test data. Equal cost needs enough repeats of the cheaper strategy.";
    Block::table(&format!("Strategies on {}", faults(levels)), note, table)
}

fn random_walks(study: &Study) -> Option<Block> {
    let mut table = Table::new(1, ["strategy", "its score", "random walks", "difference", "A12"]);
    for &(name, found) in &study.against_random_walks {
        table.add(
            name,
            found.scores.map(percent).into_iter().chain([difference(found), format!("{:.2}", found.a12)]),
        );
    }
    Block::table("Strategies and random walks", "Walks of as many steps, from the same entry points.", table)
}

fn controls(tally: &Tally) -> Option<Block> {
    let mut table = Table::new(1, ["suite", "as run", "through the system", "random walks"]);
    let score = |series: &Series| shown(series.score(Oracle::HEADLINE, tally.viable(Levels::All)));
    for series in &tally.suites {
        let controls = [Control::ThroughSystem, Control::RandomWalks].map(|it| tally.control(series, it));
        if controls.iter().any(Option::is_some) {
            table.add(
                series.name,
                [score(series)].into_iter().chain(controls.map(|it| it.map_or("-".into(), score))),
            );
        }
    }
    Block::table(
        "Suites and their controls",
        "Controls only check claims: they decide no mutant's verdict.",
        table,
    )
}

fn difference(found: Comparison) -> String {
    format!("{} (p{})", points(found.scores[0] - found.scores[1]), p_value(found.p_adjusted))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analyze::sketch::sketch;

    fn findings(row: &str, subjects: usize) -> String {
        let results = sketch(&[row, "u oo"], &["a:x 0", "b:y 1"]);
        let tallies: Vec<_> = (0..subjects).map(|_| Tally::new(&results)).collect();
        let blocks = across(&tallies, &tallies.iter().map(Study::new).collect::<Vec<_>>());
        let Block::Findings(findings) = &blocks[0] else { panic!("the findings come first") };
        findings.join("\n")
    }

    #[test]
    fn a_claim_across_subjects_needs_enough_of_them_and_must_hold_each_way() {
        assert!(findings("u .o", 5).ends_with("across 5 subjects, which are too few to show one."));
        assert!(
            findings("u oo", 6).ends_with("no detectable difference between strategies across 6 subjects.")
        );
        assert!(
            findings("u .o", 6).contains("b scores higher than a on 6 of 6 subjects (adjusted p=0.031), and")
        );
        assert!(findings("u -o", 6).ends_with("so no difference is claimed."));
    }
}
