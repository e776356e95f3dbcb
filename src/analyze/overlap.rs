//! Which strategies find which mutants, and why a suite misses the others.

use std::collections::BTreeMap;

use super::{Levels, Oracle, Sample, Series, Tally};

/// For each combination of strategies, the mutants that exactly those detect, as a mean over repeats.
pub struct Overlap {
    /// The largest first. A combination is positions among the strategies, and may be empty.
    pub combinations: Vec<(Vec<usize>, f64)>,
}

/// What one repeat of a suite made of a viable mutant, from the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    NotReached,
    SeenByNoOracle,
    SeenByStrongerOracle,
    Detected,
}

impl Overlap {
    pub fn new(tally: &Tally, strategies: &[&Series]) -> Self {
        let repeats = strategies.iter().map(|series| series.repeats.len()).max().unwrap_or(1);
        let (mut counts, mut finders) = (BTreeMap::<Vec<usize>, usize>::new(), Vec::new());
        for repeat in 0..repeats {
            let samples = strategies.iter().map(|series| &series.repeats[repeat % series.repeats.len()]);
            let found: Vec<_> = samples.map(|sample| sample.detected(Oracle::HEADLINE)).collect();
            for mutant in tally.viable(Levels::All).ones() {
                finders.clear();
                finders.extend((0..found.len()).filter(|&strategy| found[strategy][mutant]));
                match counts.get_mut(&finders) {
                    Some(count) => *count += 1,
                    None => _ = counts.insert(finders.clone(), 1),
                }
            }
        }
        let mut combinations: Vec<_> =
            counts.into_iter().map(|(finders, count)| (finders, count as f64 / repeats as f64)).collect();
        combinations.sort_by(|a, b| b.1.total_cmp(&a.1));
        Self { combinations }
    }

    /// What this strategy finds and no other does.
    pub fn alone(&self, strategy: usize) -> f64 {
        self.count(|finders| finders == [strategy])
    }

    /// What at least one of these finds.
    pub fn together(&self, strategies: &[usize]) -> f64 {
        self.count(|finders| strategies.iter().any(|strategy| finders.contains(strategy)))
    }

    fn count(&self, keep: impl Fn(&[usize]) -> bool) -> f64 {
        self.combinations.iter().filter(|(finders, _)| keep(finders)).fold(0.0, |sum, (_, count)| sum + count)
    }
}

impl Fate {
    pub const ALL: [Self; 4] =
        [Self::NotReached, Self::SeenByNoOracle, Self::SeenByStrongerOracle, Self::Detected];

    pub fn of(sample: &Sample, mutant: usize) -> Self {
        if sample.detected(Oracle::HEADLINE)[mutant] {
            Self::Detected
        } else if sample.detected(Oracle::Trace)[mutant] {
            Self::SeenByStrongerOracle
        } else if sample.reached[mutant] {
            Self::SeenByNoOracle
        } else {
            Self::NotReached
        }
    }

    /// The best over a suite's repeats, and how many of them have it. `None` if `--first-kill` hides it.
    pub fn best(series: &Series, mutant: usize) -> Option<(Self, usize)> {
        let fates = || series.repeats.iter().map(|sample| Self::of(sample, mutant));
        let best = fates().max()?;
        let is_known = series.repeats.iter().all(|sample| sample.is_known(Oracle::HEADLINE, mutant));
        is_known.then(|| (best, fates().filter(|&fate| fate == best).count()))
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::NotReached => "not reached",
            Self::SeenByNoOracle => "seen by no oracle",
            Self::SeenByStrongerOracle => "seen only by the trace oracle",
            Self::Detected => "detected",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analyze::sketch::sketch;

    #[test]
    fn overlap_counts_what_one_finds_alone_and_two_together() {
        let results =
            sketch(&["u o..", "u o..", "u oo.", "u .o.", "u ..o", "u ..."], &["a:x 0", "b:y 1", "c:z 2"]);
        let tally = Tally::new(&results);
        let overlap = Overlap::new(&tally, &tally.suites.iter().collect::<Vec<_>>());
        assert_eq!([overlap.alone(0), overlap.alone(1), overlap.together(&[0, 1])], [2.0, 1.0, 4.0]);
    }

    #[test]
    fn each_survivor_has_its_reason() {
        let results = sketch(&["u -", "u .", "u t", "u h"], &["a:x 0"]);
        let tally = Tally::new(&results);
        assert_eq!([0, 1, 2, 3].map(|mutant| Fate::of(&tally.suites[0].repeats[0], mutant)), Fate::ALL);
    }

    #[test]
    fn overlap_is_a_mean_over_repeats_with_the_largest_combination_first() {
        let results = sketch(&["u o.o", "u ..o", "u .o."], &["a:x 0", "a:x 1", "b:y 2"]);
        let tally = Tally::new(&results);
        let found = Overlap::new(&tally, &tally.suites.iter().collect::<Vec<_>>()).combinations;
        assert_eq!(found, [(vec![1], 1.5), (vec![], 0.5), (vec![0], 0.5), (vec![0, 1], 0.5)]);
    }

    #[test]
    fn the_best_fate_comes_with_its_repeats_unless_a_skipped_cell_hides_it() {
        let results = sketch(&["u oo.", "u -.-", "u os."], &["a:x 0", "a:x 1", "a:x 2"]);
        let tally = Tally::new(&results);
        let expected = [Some((Fate::Detected, 2)), Some((Fate::SeenByNoOracle, 1)), None];
        assert_eq!([0, 1, 2].map(|mutant| Fate::best(&tally.suites[0], mutant)), expected);
    }
}
