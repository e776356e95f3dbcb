//! Strategies against each other and against their controls, on one subject.

use super::conclusions::faults;
use super::{p_value, points, shown};
use crate::analyze::{Comparison, Control, Finding, Levels, Oracle, Series, Study, Tally, Way, percent};
use crate::report::document::Block;
use crate::report::table::Table;

pub fn blocks(tally: &Tally, study: &Study) -> Vec<Block> {
    let by_level = [Levels::Unit, Levels::Integration, Levels::All].map(|levels| contests(study, levels));
    by_level.into_iter().chain([random_walks(study), controls(tally)]).flatten().collect()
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
