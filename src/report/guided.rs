//! A guided suite beside the suites that it started from, on the mutants that it saw and on those kept from it.

use super::content::shown;
use super::table::Table;
use crate::analyze::{MeanScore, MutantSet, Oracle, Score, Series, Tally, mean_count};
use crate::generate::{Standing, Yield};
use crate::mutate::Origin;

pub const TITLE: &str = "The guided suite beside those that it started from";
pub const NOTE: &str = "Only the last two columns are evidence of its strength: it never saw those mutants. A dash \
                        stands for tests that are no suites of this run.";

/// `None` if the run has no guided suite.
pub fn table(tally: &Tally) -> Option<Table> {
    let guided = tally.suites.iter().find(|series| series.is_guided())?;
    let standings: Vec<&Standing> =
        tally.results.chosen_suites().filter_map(|it| it.standing.as_ref()).collect();
    let first = standings.first()?;
    let kept = tally.viable_by(|mutant| (mutant.origin, tally.results.held_out.contains(&mutant.id)));
    let kept = [(Origin::Operator, true), (Origin::Seeded, false)].map(|kind| kept.get(&kind));
    let named = |name: &str| tally.suites.iter().find(|series| series.name == name);

    let mut table = Table::new(1, ["suite", "tests", "steps", "mutants seen", "held out", "seeded"]);
    let mut add = |name: &str, of: fn(&Standing) -> Yield, series: Option<&Series>| {
        let mean = |count: fn(Yield) -> u64| {
            mean_count(standings.iter().map(|it| count(of(it))).sum::<u64>() as f64 / standings.len() as f64)
        };
        let seen =
            standings.iter().map(|it| Score { detected: of(it).kills as usize, total: it.seen as usize });
        let unseen = |over: Option<&MutantSet>| match series.zip(over) {
            Some((series, over)) => shown(series.score(Oracle::HEADLINE, over)),
            None => "-".into(),
        };
        let cells =
            [mean(|it| it.tests), mean(|it| it.steps), MeanScore::of(&Vec::from_iter(seen)).to_string()];
        table.add(name, cells.into_iter().chain(kept.map(unseen)));
    };
    add(guided.name, |it| it.guided, Some(guided));

    let others: Option<Vec<&Series>> = first.others.iter().map(|name| named(name)).collect();
    let pooled = others.map(|others| Series::pooled(tally.results, "", &others));
    add("the others together", |it| it.pooled, pooled.as_ref());
    add("their greedy reduction", |it| it.reduced, None);

    let sample = |(at, it): (usize, &&Standing)| named(&it.strongest.0)?.repeats.get(at).cloned();
    let samples: Option<Vec<_>> = standings.iter().enumerate().map(sample).collect();
    let strongest = match standings.iter().all(|it| it.strongest.0 == first.strongest.0) {
        true => format!("the strongest, {}", first.strongest.0),
        false => "the strongest of each repeat".to_owned(),
    };
    add(&strongest, |it| it.strongest.1, samples.map(|repeats| Series { name: "", repeats }).as_ref());
    Some(table)
}
