//! Detection against cost, under the headline oracle.

use super::{Levels, MutantSet, Oracle, Sample, Series, SubjectResults, Tally, TestSet, stats};

/// When each mutant falls as a suite's tests run in order. A test finds nothing until it has run whole.
pub struct Progress<'s> {
    sample: &'s Sample,
    /// In order of detection.
    firsts: Vec<FirstDetection>,
}

/// The distinct generated tests of a run, from which the exact random baseline draws.
pub struct Pool {
    tests: usize,
    mean_cost: f64,
    /// For each viable mutant, the tests that detect it.
    detecting: Vec<usize>,
}

struct FirstDetection {
    mutant: usize,
    /// From 1.
    position: usize,
    /// Up to the end of the test.
    steps: u64,
}

impl<'s> Progress<'s> {
    /// One for each of the suite's independent samples.
    pub fn of_each(tally: &Tally, series: &'s Series) -> Vec<Self> {
        series.samples().iter().map(|sample| Self::new(tally.results, sample)).collect()
    }

    fn new(results: &SubjectResults, sample: &'s Sample) -> Self {
        let mut steps = 0;
        let ends = sample.members.iter().map(|&(test, _)| {
            steps += results.tests[test].cost();
            steps
        });
        let ends: Vec<_> = ends.collect();
        let first = |mutant: usize| {
            let cells = results.matrix.rows[mutant].cells()?;
            let at =
                sample.members.iter().position(|&(test, _)| cells.is_detected_by(test, Oracle::HEADLINE))?;
            Some(FirstDetection { mutant, position: at + 1, steps: ends[at] })
        };
        let mut firsts: Vec<_> = sample.detected(Oracle::HEADLINE).ones().filter_map(first).collect();
        firsts.sort_unstable_by_key(|first| first.position);
        Self { sample, firsts }
    }

    pub fn count_within(&self, steps: u64) -> usize {
        self.firsts.partition_point(|first| first.steps <= steps)
    }

    pub fn apfd(&self) -> Option<f64> {
        let positions: Vec<_> = self.firsts.iter().map(|first| first.position).collect();
        stats::apfd(&positions, self.sample.members.len())
    }
}

/// Runs repeat after repeat until `budget` steps are spent, and gives what that detects, as often as the
/// repeats last. No repeat is used twice, so the results are independent.
pub fn stacked(repeats: &[Progress], budget: u64) -> Vec<MutantSet> {
    let (mut all, mut found, mut left) = (Vec::new(), MutantSet::new(), budget);
    for repeat in repeats {
        found.grow(repeat.sample.reached.len());
        found.extend(repeat.firsts[..repeat.count_within(left)].iter().map(|first| first.mutant));
        left = left.saturating_sub(repeat.sample.steps);
        if left == 0 {
            all.push(std::mem::take(&mut found));
            left = budget;
        }
    }
    all
}

impl Pool {
    pub fn new(tally: &Tally) -> Self {
        let results = tally.results;
        let generated = tally.suites.iter().filter(|series| series.is_generated() && !series.is_guided());
        let tests: TestSet = generated.flat_map(|it| &it.repeats).flat_map(|it| it.tests.iter()).collect();
        let rows = tally.viable(Levels::All).ones().filter_map(|index| results.matrix.rows[index].cells());
        Self {
            tests: tests.len(),
            mean_cost: stats::mean(tests.iter().map(|test| results.tests[test].cost() as f64)),
            detecting: rows.map(|cells| cells.count_detecting(&tests, Oracle::HEADLINE)).collect(),
        }
    }

    /// The expected score of as many random tests of the pool as cost, on average, what the suite does.
    pub fn expected_score(&self, like: &Series) -> Option<f64> {
        let drawn = (like.mean(|sample| sample.steps) / self.mean_cost).round() as usize;
        let chance = |&detecting| stats::chance_of_detection(self.tests, detecting, drawn.min(self.tests));
        let is_known = like.is_generated() && self.tests > 0 && !self.detecting.is_empty();
        is_known.then(|| stats::mean(self.detecting.iter().map(chance)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analyze::sketch::sketch;

    #[test]
    fn progress_follows_the_order_and_the_cost_of_the_tests() {
        let mut results =
            sketch(&["u ..o..", "u ...o.", "u ....o", "u o.o..", "u o...o"], &["a:x 4 3 2 1 0"]);
        results.tests[3].steps.resize(10, "wait()".into());
        let tally = Tally::new(&results);
        let progress = Progress::new(&results, &tally.suites[0].repeats[0]);
        assert_eq!([0, 1, 10, 11, 12].map(|steps| progress.count_within(steps)), [0, 2, 2, 3, 5]);
        assert!((progress.apfd().unwrap() - 0.70).abs() < 1e-12);
    }

    #[test]
    fn stacking_spends_the_budget_exactly_and_drops_a_short_remainder() {
        let results = sketch(&["u o...", "u ..o.", "u ...o"], &["a:x 0 1", "a:x 2 3", "a:x 3 0"]);
        let tally = Tally::new(&results);
        let repeats: Vec<_> = tally.suites[0].repeats.iter().map(|it| Progress::new(&results, it)).collect();
        let found: Vec<Vec<_>> = stacked(&repeats, 3).iter().map(|set| set.ones().collect()).collect();
        assert_eq!(found, [[0, 1]]);
    }

    #[test]
    fn the_random_baseline_is_the_mean_over_every_draw() {
        let results = sketch(&["u o...", "u oo..", "u ...."], &["a:x 0 1", "b:y 2 3"]);
        let tally = Tally::new(&results);
        // Of the six pairs of tests, three find the first mutant and five the second.
        assert!((Pool::new(&tally).expected_score(&tally.suites[0]).unwrap() - 8.0 / 18.0).abs() < 1e-12);
    }

    #[test]
    fn the_random_baseline_draws_by_cost_and_from_unguided_generated_tests_only() {
        let expected = |rows: &[&str], suites: &[&str]| {
            let mut results = sketch(rows, suites);
            results.tests.iter_mut().for_each(|test| test.steps.resize(2, "wait()".into()));
            let tally = Tally::new(&results);
            Pool::new(&tally).expected_score(&tally.suites[0]).map(|score| (score * 100.0).round())
        };
        let others = ["a:x 0", "b:y 1", "baseline:own-tests 2", "guided:mutants 3"];
        assert_eq!(expected(&["u o..."], &others), Some(50.0));
        assert_eq!(expected(&["u o."], &["baseline:own-tests 0", "b:y 1"]), None);
        assert_eq!(expected(&["u o"], &["guided:mutants 0"]), None);
    }
}
