//! Strategies against each other, in each of the ways that could explain a difference away.

use rayon::prelude::*;

use super::{Comparison, Control, Levels, MutantSet, Oracle, Progress, Series, Tally, pairs, stacked};

/// All the suites of one strategy, pooled within each repeat.
pub struct Strategy<'a> {
    pub series: Series<'a>,
    /// With each suite that calls a class alone replaced by its control. `None` if a control is missing.
    through_system: Option<Series<'a>>,
    random_walks: Option<Series<'a>>,
}

/// Two strategies at one level, under the headline oracle.
pub struct Contest<'a> {
    pub names: [&'a str; 2],
    pub levels: Levels,
    ways: [Option<Comparison>; 4],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    AsRun,
    /// Over the mutants that every repeat of both reaches.
    BothReach,
    ThroughSystem,
    /// With further repeats of the cheaper one, up to the cost of the dearer.
    EqualCost,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finding {
    /// The strategy at this position does better, whatever the reach and the entry point.
    Better(usize),
    /// It does better as run, but not in this way.
    Confounded(usize, Way),
    /// It does better as run, and this way could not be tried.
    Unchecked(usize, Way),
    NoDifference,
    TooFewSamples,
}

impl<'a> Strategy<'a> {
    /// The baselines stay apart, as they have nothing in common. So do the suites of a run with one strategy.
    pub fn all(tally: &Tally<'a>) -> Vec<Self> {
        let is_one = tally.suites.iter().all(|series| series.strategy() == tally.suites[0].strategy());
        let mut groups: Vec<(&str, Vec<&Series>)> = Vec::new();
        for series in &tally.suites {
            let name =
                if is_one || series.strategy() == "baseline" { series.name } else { series.strategy() };
            match groups.iter_mut().find(|(found, _)| *found == name) {
                Some((_, parts)) => parts.push(series),
                None => groups.push((name, vec![series])),
            }
        }
        groups.into_iter().map(|(name, parts)| Self::new(tally, name, &parts)).collect()
    }

    fn new(tally: &Tally<'a>, name: &'a str, parts: &[&Series<'a>]) -> Self {
        let pool = |parts: Option<Vec<&Series>>| Some(Series::pooled(tally.results, name, &parts?));
        let series = Series::pooled(tally.results, name, parts);
        let through_system = if series.is_alone() {
            let whole =
                |&part| tally.control(part, Control::ThroughSystem).or((!part.is_alone()).then_some(part));
            pool(parts.iter().map(whole).collect())
        } else {
            Some(series.clone())
        };
        // Pooling the parts' walks would not give the cost of the pooled tests, so a strategy has its own.
        let checked = if let [only] = parts { only } else { &series };
        let random_walks = tally.control(checked, Control::RandomWalks).cloned();
        Self { series, through_system, random_walks }
    }
}

impl<'a> Contest<'a> {
    /// Every pair at every level that has mutants. The pairs of one level and way are a family.
    pub fn all(tally: &Tally<'a>, strategies: &[Strategy<'a>]) -> Vec<Self> {
        let entrants: Vec<_> =
            strategies.par_iter().map(|it| (it, Progress::of_each(tally, &it.series))).collect();
        let mut contests = Vec::new();
        for [(a, progress_a), (b, progress_b)] in pairs(&entrants) {
            let pair = [&a.series, &b.series];
            let mut reached = tally.viable(Levels::All).clone();
            pair.iter().flat_map(|it| &it.repeats).for_each(|sample| reached.intersect_with(&sample.reached));
            let through_system = a.through_system.as_ref().zip(b.through_system.as_ref());
            let at_equal_cost = at_equal_cost(pair, [progress_a, progress_b]);
            for levels in Levels::EACH {
                let over = tally.viable(levels);
                let compare =
                    |pair, over: &MutantSet| Comparison::of_series(tally, pair, Oracle::HEADLINE, over);
                let ways = [
                    compare(pair, over),
                    compare(pair, &(over & &reached)),
                    through_system.and_then(|(a, b)| compare([a, b], over)),
                    at_equal_cost.as_ref().and_then(|samples| {
                        let [a, b] = samples.each_ref().map(|sets| sets.iter().collect::<Vec<_>>());
                        Comparison::of([&a, &b], &tally.unseen_by(pair, over))
                    }),
                ];
                if ways[Way::AsRun as usize].is_some() {
                    contests.push(Self { names: pair.map(|it| it.name), levels, ways });
                }
            }
        }
        for (levels, way) in Levels::EACH.into_iter().flat_map(|levels| Way::ALL.map(|way| (levels, way))) {
            let family = contests.iter_mut().filter(|contest| contest.levels == levels);
            Comparison::adjust(family.filter_map(|contest| contest.ways[way as usize].as_mut()));
        }
        contests
    }

    pub fn as_run(&self) -> Comparison {
        self.way(Way::AsRun).expect("a contest is made only from a comparison")
    }

    pub fn way(&self, way: Way) -> Option<Comparison> {
        self.ways[way as usize]
    }

    pub fn finding(&self) -> Finding {
        let Some(winner) = self.as_run().winner() else {
            return if self.as_run().could_differ { Finding::NoDifference } else { Finding::TooFewSamples };
        };
        let checks = [Way::BothReach, Way::ThroughSystem].map(|way| (way, self.way(way)));
        let failed = checks.iter().find(|(_, found)| found.is_some_and(|it| it.winner() != Some(winner)));
        match (failed, checks.iter().find(|(_, found)| found.is_none())) {
            (Some(&(way, _)), _) => Finding::Confounded(winner, way),
            (None, Some(&(way, _))) => Finding::Unchecked(winner, way),
            (None, None) => Finding::Better(winner),
        }
    }
}

impl Way {
    pub const ALL: [Self; 4] = [Self::AsRun, Self::BothReach, Self::ThroughSystem, Self::EqualCost];
}

/// Each strategy that has them against its random walks, as one family.
pub fn against_random_walks<'a>(tally: &Tally, strategies: &[Strategy<'a>]) -> Vec<(&'a str, Comparison)> {
    let compare = |strategy: &Strategy<'a>| {
        let pair = [&strategy.series, strategy.random_walks.as_ref()?];
        Some((pair[0].name, Comparison::of_series(tally, pair, Oracle::HEADLINE, tally.viable(Levels::All))?))
    };
    let mut family: Vec<_> = strategies.iter().filter_map(compare).collect();
    Comparison::adjust(family.iter_mut().map(|(_, comparison)| comparison));
    family
}

/// What each sample detects once the cheaper is given the dearer's mean cost.
fn at_equal_cost(pair: [&Series; 2], progress: [&[Progress]; 2]) -> Option<[Vec<MutantSet>; 2]> {
    pair.iter().all(|series| series.is_generated()).then_some(())?;
    let costs = pair.map(|series| series.mean(|sample| sample.steps));
    Some([0, 1].map(|side| {
        // A suite that is the same in every repeat finds nothing new by starting again.
        let has_no_more = pair[side].repeats.len() > 1 && pair[side].is_fixed();
        if costs[side] >= costs[1 - side] || has_no_more {
            pair[side].detections(Oracle::HEADLINE).into_iter().cloned().collect()
        } else {
            stacked(progress[side], costs[1 - side] as u64)
        }
    }))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analyze::sketch::sketch;

    fn finding(row: &str, suites: &[&str]) -> Finding {
        let rows = [[row].repeat(10), vec!["u ooo"]].concat();
        let results = sketch(&rows, suites);
        let tally = Tally::new(&results);
        Contest::all(&tally, &Strategy::all(&tally))[0].finding()
    }

    #[test]
    fn a_difference_is_claimed_only_if_it_holds_each_way() {
        let suites = ["a:x@alone 0", "a:x@system 1", "b:y 2"];
        assert_eq!(finding("u oo.", &suites), Finding::Better(0));
        assert_eq!(finding("u ..o", &suites), Finding::Better(1));
        assert_eq!(finding("u o..", &suites), Finding::Confounded(0, Way::ThroughSystem));
        assert_eq!(finding("u oo-", &suites), Finding::Confounded(0, Way::BothReach));
        assert_eq!(finding("u oo.", &["a:x@alone 0", "b:y 2"]), Finding::Unchecked(0, Way::ThroughSystem));
        assert_eq!(finding("u ooo", &suites), Finding::NoDifference);
        assert_eq!(finding("u oo.", &["a:x 0", "a:x 1", "b:y 2", "b:y 2 1"]), Finding::TooFewSamples);
    }

    #[test]
    fn a_strategy_pools_its_suites_and_pays_once_for_a_shared_test() {
        let results = sketch(&["u o..", "u .o."], &["a:x 0", "a:y 0 1", "baseline:p 2", "baseline:q 2"]);
        let strategies = Strategy::all(&Tally::new(&results));
        let found: Vec<_> =
            strategies.iter().map(|it| (it.series.name, it.series.repeats[0].steps)).collect();
        assert_eq!(found, [("a", 2), ("baseline:p", 1), ("baseline:q", 1)]);
    }

    #[test]
    fn at_equal_cost_the_cheaper_strategy_starts_again() {
        let results = sketch(&["u o.o.", "u .o.o"], &["a:x 0 1", "a:x 0 1", "b:y 2", "b:y 3"]);
        let tally = Tally::new(&results);
        let contest = &Contest::all(&tally, &Strategy::all(&tally))[0];
        assert_eq!(contest.as_run().scores, [1.0, 0.5]);
        assert_eq!(contest.way(Way::EqualCost).unwrap().scores, [1.0, 1.0]);
    }
}
