//! What each suite costs, and what it finds for that.

use rayon::prelude::*;

use crate::analyze::stats::mean;
use crate::analyze::{Levels, MeanScore, Oracle, Pool, Progress, Series, Tally, mean_count, percent};
use crate::report::chart::{self, Curve};
use crate::report::document::Block;
use crate::report::table::Table;

const POINTS_IN_A_CURVE: u32 = 48;

pub fn blocks(tally: &Tally) -> Vec<Block> {
    let (pool, all) = (Pool::new(tally), tally.viable(Levels::All));
    let progress: Vec<_> = tally.suites.par_iter().map(|series| Progress::of_each(tally, series)).collect();
    let header = ["suite", "tests", "steps", "in preambles", "calls inside", "score", "random draw", "APFD"];
    let (mut table, mut curves) = (Table::new(1, header), Vec::new());
    for (series, progress) in tally.suites.iter().zip(&progress) {
        let costs = [
            series.mean(|sample| sample.members.len() as u64),
            series.mean(|sample| sample.steps),
            series.mean(|sample| sample.preamble_steps),
            series.mean(|sample| sample.calls),
        ];
        let mut costs = costs.map(mean_count);
        if !series.is_generated() {
            costs[2..].fill("-".into());
        }
        let scores =
            [series.score(Oracle::HEADLINE, all).and_then(MeanScore::ratio), pool.expected_score(series)];
        let apfds: Vec<_> = progress.iter().filter_map(Progress::apfd).collect();
        let apfd = if apfds.is_empty() { "-".into() } else { format!("{:.2}", mean(apfds)) };
        let scores = scores.map(|score| score.map_or("-".into(), percent));
        table.add(series.name, costs.into_iter().chain(scores).chain([apfd]));
        if !all.is_clear() && (series.is_generated() || tally.suites.len() == 1) {
            curves.push(curve(series, progress, all.count_ones(..)));
        }
    }
    let note = "Each line is a suite, from its first detection, as its tests run in order. A test counts once it has run whole.";
    let figure = (!curves.is_empty())
        .then(|| Block::figure("cost", "Detection against cost", note, chart::curves(&curves)));
    let note = "A crate's own test counts as one step. Random draw is the exact expected score of tests of the same \
                total cost, drawn from all the generated tests. APFD does not compare suites of different sizes.";
    figure.into_iter().chain(Block::table("Cost of each suite", note, table)).collect()
}

/// The mean over its samples, up to the cost of the dearest.
fn curve<'a>(series: &Series<'a>, progress: &[Progress], viable: usize) -> Curve<'a> {
    let most = series.repeats.iter().map(|sample| sample.steps).fold(1, u64::max);
    let budget =
        |point| libm::pow(most as f64, f64::from(point) / f64::from(POINTS_IN_A_CURVE)).round() as u64;
    let mut budgets: Vec<_> = (0..=POINTS_IN_A_CURVE).map(budget).collect();
    budgets.dedup();
    let score = |steps| mean(progress.iter().map(|sample| sample.count_within(steps) as f64)) / viable as f64;
    Curve {
        name: series.name,
        group: series.strategy(),
        points: budgets.into_iter().map(|it| (it, score(it))).collect(),
    }
}
