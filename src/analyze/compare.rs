//! Whether two suites differ on one subject.

use super::stats::{self, ALPHA};
use super::{Levels, MutantSet, Oracle, Series, Tally};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Comparison {
    pub method: Method,
    pub p: f64,
    /// By Holm's correction within its family.
    pub p_adjusted: f64,
    /// Above one half if the first suite does better.
    pub a12: f64,
    /// Each suite's mean score.
    pub scores: [f64; 2],
    /// The larger of the suites' standard deviations over repeats, which test data alone causes.
    pub spread: f64,
    pub samples: [usize; 2],
    /// False if there are so few samples that no result could have been a detectable difference.
    pub could_differ: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    MannWhitney,
    McNemar,
}

impl Comparison {
    /// From what each sample of each suite detects. `None` if there is no mutant or no sample.
    pub fn of(samples: [&[&MutantSet]; 2], over: &MutantSet) -> Option<Self> {
        let total = over.count_ones(..) as f64;
        let score = |found: &&MutantSet| found.intersection_count(over) as f64 / total;
        let [a, b] = samples.map(|samples| samples.iter().map(score).collect::<Vec<_>>());
        if total == 0.0 {
            return None;
        }
        let ranked = stats::mann_whitney(&a, &b)?;
        let (method, p, a12) = match (a.len(), b.len()) {
            (1, 1) => (Method::McNemar, weakest_mcnemar(samples, over), 0.5 + (a[0] - b[0]) / 2.0),
            // A group of one has too few ranks for Mann-Whitney to find any difference.
            (1, _) | (_, 1) => (Method::McNemar, weakest_mcnemar(samples, over), ranked.a12),
            _ => (Method::MannWhitney, ranked.p, ranked.a12),
        };
        Some(Self {
            method,
            p,
            p_adjusted: p,
            a12,
            scores: [&a, &b].map(|scores| stats::mean(scores.iter().copied())),
            spread: stats::standard_deviation(&a).max(stats::standard_deviation(&b)),
            samples: [a.len(), b.len()],
            could_differ: true,
        })
    }

    pub fn of_series(tally: &Tally, pair: [&Series; 2], oracle: Oracle, over: &MutantSet) -> Option<Self> {
        let [a, b] = pair.map(|series| series.detections(oracle));
        Self::of([&a, &b], &tally.unseen_by(pair, over))
    }

    /// Applies Holm's correction to those that could be made.
    pub fn adjust<'a>(family: impl IntoIterator<Item = &'a mut Self>) {
        let family: Vec<_> = family.into_iter().collect();
        let adjusted = stats::holm(&family.iter().map(|it| it.p).collect::<Vec<_>>());
        let size = family.len() as f64;
        for (comparison, p_adjusted) in family.into_iter().zip(adjusted) {
            let [a, b] = comparison.samples;
            let least_p = 2.0 * libm::exp(-stats::ln_choose(a + b, a));
            comparison.p_adjusted = p_adjusted;
            comparison.could_differ =
                comparison.method == Method::McNemar || p_adjusted < ALPHA || least_p * size < ALPHA;
        }
    }

    /// The position of the suite that does detectably better.
    pub fn winner(&self) -> Option<usize> {
        (self.p_adjusted < ALPHA).then_some(usize::from(self.a12 < 0.5))
    }
}

impl Method {
    pub fn name(self) -> &'static str {
        match self {
            Self::MannWhitney => "mann-whitney",
            Self::McNemar => "mcnemar",
        }
    }
}

/// Every pair of a subject's suites, as one family. None without a full matrix.
pub fn compare_suites<'a>(
    tally: &Tally<'a>,
    oracle: Oracle,
    levels: Levels,
) -> Vec<([&'a str; 2], Comparison)> {
    if !tally.has_full_matrix() {
        return Vec::new();
    }
    let compare = |pair: [&Series<'a>; 2]| {
        Some((pair.map(|it| it.name), Comparison::of_series(tally, pair, oracle, tally.viable(levels))?))
    };
    let mut family: Vec<_> = pairs(&tally.suites).filter_map(compare).collect();
    Comparison::adjust(family.iter_mut().map(|(_, comparison)| comparison));
    family
}

pub fn pairs<T>(items: &[T]) -> impl Iterator<Item = [&T; 2]> {
    items.iter().enumerate().flat_map(|(index, a)| items[index + 1..].iter().map(move |b| [a, b]))
}

/// The largest p-value over all pairs of samples, or 1 if they disagree on which suite does better.
fn weakest_mcnemar([a, b]: [&[&MutantSet]; 2], over: &MutantSet) -> f64 {
    let only = |a: &MutantSet, b: &MutantSet| a.difference(b).filter(|&index| over[index]).count();
    let counts: Vec<_> = a.iter().flat_map(|a| b.iter().map(|b| (only(a, b), only(b, a)))).collect();
    if counts.iter().any(|(a, b)| a.cmp(b) != counts[0].0.cmp(&counts[0].1)) {
        return 1.0;
    }
    counts.into_iter().map(|(a, b)| stats::mcnemar(a, b)).fold(0.0, f64::max)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analyze::sketch::sketch;
    use crate::mutate::Origin;

    fn compare(rows: &[&str], suites: &[&str]) -> Vec<Comparison> {
        let results = sketch(rows, suites);
        let found = compare_suites(&Tally::new(&results), Oracle::Output, Levels::All);
        found.into_iter().map(|(_, comparison)| comparison).collect()
    }

    #[test]
    fn repeating_fixed_suites_adds_no_evidence() {
        let found = compare(&["u o."; 3], &["a:x 0", "b:y 1"].repeat(30))[0];
        assert_eq!((found.method, found.samples, found.winner()), (Method::McNemar, [1, 1], None));
        assert!((found.p - 0.25).abs() < 1e-12);
    }

    #[test]
    fn suites_that_vary_are_compared_over_their_repeats() {
        let suites = ["a:x 0", "a:x 1", "b:y 2", "b:y 3"];
        let found = compare(&["u ..oo"], &suites.repeat(3))[0];
        assert_eq!((found.method, found.a12, found.winner()), (Method::MannWhitney, 0.0, Some(1)));
        assert!(!compare(&["u ..oo"], &suites)[0].could_differ);
    }

    #[test]
    fn a_fixed_suite_differs_only_if_it_does_from_every_repeat_of_the_other() {
        let rows = [["u .oo"].repeat(7), ["u .o."].repeat(3)].concat();
        let found = compare(&rows, &["a:x 0", "b:y 1", "b:y 2"])[0];
        assert_eq!((found.method, found.winner()), (Method::McNemar, Some(1)));
        assert_eq!(found.p, stats::mcnemar(0, 7));
        let opposed = [["u .o."].repeat(9), ["u oo."].repeat(9)].concat();
        assert_eq!(compare(&opposed, &["a:x 0", "b:y 1", "b:y 2"])[0].p, 1.0);
    }

    #[test]
    fn the_pairs_of_a_subject_are_corrected_together() {
        let found = compare(&["u o.."; 6], &["a:x 0", "b:y 1", "c:z 2"])[0];
        assert!(found.p < ALPHA && found.p_adjusted == 3.0 * found.p && found.winner().is_none());
    }

    #[test]
    fn a_guided_suite_is_compared_only_on_mutants_kept_from_it() {
        let mut results = sketch(&["u o.", "u o.", "u .o", "u oo"], &["guided:mutants 0", "b:y 1"]);
        results.mutants[2].origin = Origin::Seeded;
        results.held_out.insert(results.mutants[3].id.clone());
        assert_eq!(
            compare_suites(&Tally::new(&results), Oracle::Output, Levels::All)[0].1.scores,
            [0.5, 1.0]
        );
    }

    #[test]
    fn across_subjects_a_large_subject_counts_once() {
        let large = compare(&["u o."; 500], &["a:x 0", "b:y 1"])[0];
        let found = crate::analyze::across_subjects([(["a", "b"], large), (["b", "a"], large)]);
        assert_eq!((found[0].1.wins, found[0].1.p, found[0].1.difference), ([1, 1], 1.0, 0.0));
    }

    #[test]
    fn a12_of_fixed_suites_is_over_mutants_and_needs_a_full_matrix() {
        assert_eq!(compare(&["u o.", "u oo", "u ..", "u .."], &["a:x 0", "b:y 1"])[0].a12, 0.625);
        assert_eq!(compare(&["u os"], &["a:x 0", "b:y 1"]), []);
    }

    #[test]
    fn repeats_are_too_few_if_no_ranking_could_pass_the_correction() {
        let any = compare(&["u ...."], &["a:x 0", "a:x 1", "b:y 2", "b:y 3"])[0];
        // The least p-values are 2/20, 2/70 and 2/252.
        for (repeats, pairs, could_differ) in
            [(3, 1, false), (4, 1, true), (4, 2, false), (5, 6, true), (5, 7, false)]
        {
            let mut family = vec![Comparison { samples: [repeats; 2], ..any }; pairs];
            Comparison::adjust(&mut family);
            assert_eq!(family[0].could_differ, could_differ, "{repeats} repeats, {pairs} pairs");
        }
    }
}
