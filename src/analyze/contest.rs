//! Strategies against each other, in each of the ways that could explain a difference away.

use rayon::prelude::*;

use super::{Comparison, Control, Levels, MutantSet, Oracle, Progress, Series, Tally, pairs, stacked};

/// All the suites of one strategy, pooled within each repeat.
pub struct Strategy<'a> {
    pub series: Series<'a>,
    /// With each suite that calls a class alone replaced by its control. `None` if a control is missing.
    pub through_system: Option<Series<'a>>,
    pub random_walks: Option<Series<'a>>,
}

/// Two strategies, with all that comparing them takes.
pub struct Pairing<'s, 'a> {
    tally: &'s Tally<'a>,
    sides: [&'s Strategy<'a>; 2],
    /// By every repeat of both.
    reached: MutantSet,
    at_equal_cost: Option<[Vec<MutantSet>; 2]>,
}

/// Two strategies at one level, under the headline oracle.
pub struct Contest<'a> {
    pub names: [&'a str; 2],
    pub levels: Levels,
    ways: [Option<Comparison>; 4],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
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

    /// A suite or a strategy. `None` if the subject ran no such suite.
    pub fn named(tally: &Tally<'a>, name: &'a str) -> Option<Self> {
        let parts: Vec<_> = tally.suites_named(name).collect();
        (!parts.is_empty()).then(|| Self::new(tally, name, &parts))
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

impl<'s, 'a> Pairing<'s, 'a> {
    pub fn all(tally: &'s Tally<'a>, strategies: &'s [Strategy<'a>]) -> Vec<Self> {
        let entrants: Vec<_> =
            strategies.par_iter().map(|it| (it, Progress::of_each(tally, &it.series))).collect();
        pairs(&entrants).map(|[a, b]| Self::new(tally, [a.0, b.0], [&a.1, &b.1])).collect()
    }

    pub fn of(tally: &'s Tally<'a>, sides: [&'s Strategy<'a>; 2]) -> Self {
        let [a, b] = sides.map(|side| Progress::of_each(tally, &side.series));
        Self::new(tally, sides, [&a, &b])
    }

    fn new(tally: &'s Tally<'a>, sides: [&'s Strategy<'a>; 2], progress: [&[Progress]; 2]) -> Self {
        let pair = sides.map(|side| &side.series);
        let mut reached = tally.viable(Levels::All).clone();
        pair.iter().flat_map(|it| &it.repeats).for_each(|sample| reached.intersect_with(&sample.reached));
        Self { tally, sides, reached, at_equal_cost: at_equal_cost(pair, progress) }
    }

    /// In each way, with no correction.
    pub fn compare(&self, over: &MutantSet) -> [Option<Comparison>; 4] {
        let (tally, [a, b]) = (self.tally, self.sides);
        let pair = [&a.series, &b.series];
        let compare = |pair, over: &MutantSet| Comparison::of_series(tally, pair, Oracle::HEADLINE, over);
        [
            compare(pair, over),
            compare(pair, &(over & &self.reached)),
            a.through_system.as_ref().zip(b.through_system.as_ref()).and_then(|(a, b)| compare([a, b], over)),
            self.at_equal_cost.as_ref().and_then(|samples| {
                let [a, b] = samples.each_ref().map(|sets| sets.iter().collect::<Vec<_>>());
                Comparison::of([&a, &b], &tally.unseen_by(pair, over))
            }),
        ]
    }
}

impl<'a> Contest<'a> {
    /// Every pair at every level for which `over` gives mutants. The pairs of one level and way are a family.
    pub fn all<'m>(
        pairings: &[Pairing<'_, 'a>],
        over: impl Fn(Levels) -> Option<&'m MutantSet>,
    ) -> Vec<Self> {
        let contest = |(pairing, levels): (&Pairing<'_, 'a>, Levels)| {
            let (names, ways) = (pairing.sides.map(|side| side.series.name), pairing.compare(over(levels)?));
            ways[Way::AsRun as usize].is_some().then_some(Self { names, levels, ways })
        };
        let all = pairings.iter().flat_map(|pairing| Levels::EACH.map(|levels| (pairing, levels)));
        let mut contests: Vec<_> = all.filter_map(contest).collect();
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
        let checks = Way::DECIDING.map(|way| (way, self.way(way)));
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
    /// A difference as run is claimed only if it holds in these too.
    pub const DECIDING: [Self; 2] = [Self::BothReach, Self::ThroughSystem];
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
        crate::analyze::Study::new(&tally).unwrap().contests[0].finding()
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
        let contest = &crate::analyze::Study::new(&tally).unwrap().contests[0];
        assert_eq!(contest.as_run().scores, [1.0, 0.5]);
        assert_eq!(contest.way(Way::EqualCost).unwrap().scores, [1.0, 1.0]);
    }

    #[test]
    fn at_equal_cost_a_fixed_suite_gains_nothing_and_own_tests_take_no_part() {
        let scores = |suites: &[&str]| {
            let results = sketch(&["u o.o", "u .o."], suites);
            Some(crate::analyze::Study::new(&Tally::new(&results))?.contests[0].way(Way::EqualCost)?.scores)
        };
        assert_eq!(scores(&["a:x 0 1", "b:y 2", "b:y 2", "b:y 2"]), Some([1.0, 0.5]));
        // One repeat does not show that the next would be the same, and cannot fill the budget.
        assert_eq!(scores(&["a:x 0 1", "b:y 2"]), None);
        assert_eq!(scores(&["a:x 0", "baseline:own-tests 1"]), None);
    }

    #[test]
    fn each_strategy_meets_its_own_random_walks_and_the_comparisons_are_one_family() {
        let rows = [["u o.o.o"].repeat(6), ["u oo..o"].repeat(2)].concat();
        let results = sketch(&rows, &["a:x 0", "a:x@system 4", "a:x@random 1", "b:y 2", "b:y@random 3"]);
        let tally = Tally::new(&results);
        let found = against_random_walks(&tally, &Strategy::all(&tally));
        assert_eq!(Vec::from_iter(found.iter().map(|it| it.1.scores)), [[1.0, 0.25], [0.75, 0.0]]);
        assert!((found[0].1.p_adjusted - 2.0 * 2.0 / 64.0).abs() < 1e-12);
    }

    #[test]
    fn a_strategy_pools_its_suites_repeat_by_repeat() {
        let results = sketch(&["u ...."], &["a:x 0", "a:x 1", "a:y 2", "a:y 3", "b:z 0"]);
        let repeats = Strategy::all(&Tally::new(&results)).remove(0).series.repeats;
        let found = repeats.iter().map(|it| (it.repeat, Vec::from_iter(it.tests.iter().map(|test| test.0))));
        assert_eq!(Vec::from_iter(found), [(1, vec![0, 2]), (2, vec![1, 3])]);
    }
}
