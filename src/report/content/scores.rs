//! Scores by level, oracle, operator, unit and kind of mutant.

use super::shown;
use crate::analyze::{
    Fate, Levels, MeanScore, MutantSet, Oracle, Series, Study, Tally, mean_count, percent, stats,
};
use crate::mutate::Origin;
use crate::report::chart::{self, Bar};
use crate::report::document::Block;
use crate::report::table::Table;

const TWO_LEVELS: [Levels; 2] = [Levels::Unit, Levels::Integration];

pub fn levels_figure(tally: &Tally, series: &[&Series]) -> Block {
    let bar = |series: &Series, levels| {
        let score = series.score(Oracle::HEADLINE, tally.viable(levels))?;
        Some(Bar { share: score.ratio()?, label: score.to_string() })
    };
    let rows: Vec<_> = series.iter().map(|it| (it.name, TWO_LEVELS.map(|levels| bar(it, levels)))).collect();
    let note = if series.len() < tally.suites.len() { "Each strategy's suites together." } else { "" };
    Block::figure("levels", "Unit and integration faults detected", note, chart::paired_bars(&rows))
}

pub fn blocks(tally: &Tally, study: Option<&Study>, oracles: &[Oracle]) -> Vec<Block> {
    let origins = tally.viable_by(|mutant| mutant.origin);
    let [made, seeded] = [Origin::Operator, Origin::Seeded].map(|origin| origins.get(&origin));
    let strategies: Vec<_> = study.iter().flat_map(|study| &study.strategies).map(|it| &it.series).collect();
    let (operators, units) =
        (tally.viable_by(|it| it.operator.as_str()), tally.viable_by(|it| it.unit.as_str()));

    let by_operator = |name, title, origin: Option<&MutantSet>| {
        let origin = origin?;
        let scores =
            operators.iter().map(|(&operator, mutants)| (operator, tally.pooled_score(&(mutants & origin))));
        let rows: Vec<_> = scores.filter(|(_, score)| score.total > 0).collect();
        Some(Block::figure(name, title, "Found by any suite.", chart::injected_and_found(&rows)))
    };
    let by_group = |what: &str, groups: &std::collections::BTreeMap<&str, MutantSet>| {
        let strategies = if strategies.len() > 1 { &strategies[..] } else { &[] };
        let mut table = Table::new(
            1,
            [what].into_iter().chain(strategies.iter().map(|it| it.name)).chain(["all suites"]),
        );
        for (name, mutants) in groups {
            let scores = strategies.iter().map(|series| shown(series.score(Oracle::HEADLINE, mutants)));
            table.add(name, scores.chain([tally.pooled_score(mutants).to_string()]));
        }
        Block::table(&format!("Scores by {what}"), "Under the output oracle.", table)
    };
    let blocks = [
        by_operator("seeded-faults", "Seeded faults, by operator", seeded),
        by_operator("operators", "Operator mutants, by operator", made),
        study.and_then(|_| box_plots(tally)),
        by_oracle(tally, oracles),
        by_kind(tally, study, [made, seeded]),
        study.and_then(|_| reasons(tally)),
        by_group("operator", &operators),
        by_group("unit", &units),
    ];
    blocks.into_iter().flatten().collect()
}

/// Of each independent sample. `None` if there is no such mutant, or a score is not known.
fn sample_scores(series: &Series, over: &MutantSet) -> Option<Vec<f64>> {
    series.samples().iter().map(|sample| sample.score(Oracle::HEADLINE, over)?.ratio()).collect()
}

fn box_plots(tally: &Tally) -> Option<Block> {
    let scores = |series| TWO_LEVELS.map(|levels| sample_scores(series, tally.viable(levels)));
    let rows: Vec<_> = tally.suites.iter().map(|series| (series.name, scores(series))).collect();
    let note = "Least, quartiles and most over the repeats: the spread that test data alone causes.";
    let varies = tally.suites.iter().any(|series| !series.is_fixed());
    varies.then(|| Block::figure("repeats", "Scores over repeats", note, chart::boxes(&rows)))
}

fn by_oracle(tally: &Tally, oracles: &[Oracle]) -> Option<Block> {
    let mut table = Table::new(1, ["suite"].into_iter().chain(oracles.iter().map(|oracle| oracle.name())));
    for series in &tally.suites {
        table.add(series.name, oracles.iter().map(|&it| shown(series.score(it, tally.viable(Levels::All)))));
    }
    Block::table("Scores by oracle", "Each oracle detects all that those before it do.", table)
}

fn by_kind(tally: &Tally, study: Option<&Study>, [made, seeded]: [Option<&MutantSet>; 2]) -> Option<Block> {
    let all = tally.viable(Levels::All);
    let mut common = all.clone();
    tally.suites.iter().flat_map(|series| &series.repeats).for_each(|it| common.intersect_with(&it.reached));
    let kinds = [
        ("reached by all", (tally.suites.len() > 1).then_some(&common)),
        ("dominators", study.map(|study| &study.dominators)),
        ("seeded", seeded),
        ("by operator", made.filter(|_| seeded.is_some())),
    ];
    let kinds: Vec<_> = kinds.into_iter().filter_map(|(name, mutants)| Some((name, mutants?))).collect();
    let header = ["suite", "all", "95% interval", "reached by it"];
    let mut table = Table::new(1, header.into_iter().chain(kinds.iter().map(|(name, _)| *name)));
    for series in &tally.suites {
        let reached = series.repeats.iter().map(|sample| sample.score(Oracle::HEADLINE, &sample.reached));
        let reached = reached.collect::<Option<Vec<_>>>().map(|scores| MeanScore::of(&scores));
        let own = [shown(series.score(Oracle::HEADLINE, all)), interval(series, all), shown(reached)];
        let others = kinds.iter().map(|(_, mutants)| shown(series.score(Oracle::HEADLINE, mutants)));
        table.add(series.name, own.into_iter().chain(others));
    }
    let note = "The bootstrap interval is over repeats where they differ, and otherwise over mutants. \
                Tests that detect every dominator detect every mutant that any suite does.";
    Block::table("Scores by kind of mutant", note, table)
}

fn interval(series: &Series, over: &MutantSet) -> String {
    let interval = match series.samples() {
        [only] => {
            only.score(Oracle::HEADLINE, over).and_then(|it| stats::bootstrap_share(it.detected, it.total))
        }
        _ => sample_scores(series, over).and_then(|scores| stats::bootstrap_mean(&scores)),
    };
    interval.map_or("-".into(), |ends| ends.map(percent).join(" to "))
}

fn reasons(tally: &Tally) -> Option<Block> {
    let mut table = Table::new(1, ["suite"].into_iter().chain(Fate::ALL.map(Fate::description)));
    for series in &tally.suites {
        let mut counts = [0; 4];
        for sample in &series.repeats {
            tally
                .viable(Levels::All)
                .ones()
                .for_each(|mutant| counts[Fate::of(sample, mutant) as usize] += 1);
        }
        table
            .add(series.name, counts.map(|count| mean_count(f64::from(count) / series.repeats.len() as f64)));
    }
    let note = "A mutant that is not reached needs another call; one that no oracle sees, other data.";
    Block::table("Why mutants survive each suite", note, table)
}
