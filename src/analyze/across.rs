//! Differences over several subjects, each subject being one observation.

use super::stats::{self, ALPHA};
use super::{Comparison, SubjectResults};

/// Which way the subjects' differences lean.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tendency {
    pub subjects: usize,
    /// The subjects on which each side is ahead.
    pub wins: [usize; 2],
    /// The mean of the first side's value less the second's.
    pub difference: f64,
    /// `None` for one subject.
    pub interval: Option<[f64; 2]>,
    /// By the sign test.
    pub p: f64,
    pub p_adjusted: f64,
    /// False if there are so few subjects that not even their agreement would be detectable.
    pub could_differ: bool,
}

/// Results on code that was written for an experiment may not carry over to code that was not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Group {
    Own,
    Published,
    All,
}

impl Tendency {
    /// `None` if there is no subject.
    pub fn of(differences: &[f64]) -> Option<Self> {
        // Equal means of different repeats can differ by rounding.
        let wins = [1.0, -1.0].map(|sign| differences.iter().filter(|&&it| it * sign > 1e-12).count());
        let p = stats::mcnemar(wins[0], wins[1]);
        (!differences.is_empty()).then(|| Self {
            subjects: differences.len(),
            wins,
            difference: stats::mean(differences.iter().copied()),
            interval: stats::bootstrap_mean(differences),
            p,
            p_adjusted: p,
            could_differ: true,
        })
    }

    /// Applies Holm's correction.
    pub fn adjust<'a>(family: impl IntoIterator<Item = &'a mut Self>) {
        let family: Vec<_> = family.into_iter().collect();
        let adjusted = stats::holm(&family.iter().map(|it| it.p).collect::<Vec<_>>());
        let size = family.len() as f64;
        for (tendency, p_adjusted) in family.into_iter().zip(adjusted) {
            tendency.p_adjusted = p_adjusted;
            tendency.could_differ = p_adjusted < ALPHA || stats::mcnemar(tendency.subjects, 0) * size < ALPHA;
        }
    }

    /// The side that is detectably ahead.
    pub fn winner(&self) -> Option<usize> {
        (self.p_adjusted < ALPHA).then_some(usize::from(self.wins[1] > self.wins[0]))
    }
}

impl Group {
    pub const EACH: [Self; 3] = [Self::Own, Self::Published, Self::All];

    /// The two kinds of subject and then all, or all alone if there is only one kind.
    pub fn among<'a>(subjects: impl Iterator<Item = &'a SubjectResults> + Clone) -> Vec<Self> {
        let is_there = |group: &Self| subjects.clone().any(|subject| group.holds(subject));
        let has_both = [Self::Own, Self::Published].iter().all(is_there);
        if has_both { Self::EACH.into() } else { vec![Self::All] }
    }

    pub fn of(subject: &SubjectResults) -> Self {
        if subject.profile.published.is_some() { Self::Published } else { Self::Own }
    }

    pub fn holds(self, subject: &SubjectResults) -> bool {
        self == Self::All || self == Self::of(subject)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Own => "our own subjects",
            Self::Published => "published crates",
            Self::All => "all subjects",
        }
    }
}

/// Takes each subject's comparisons at one level, as one family. Pairs that only one subject has are left out.
pub fn across_subjects<'a>(
    comparisons: impl IntoIterator<Item = ([&'a str; 2], Comparison)>,
) -> Vec<([&'a str; 2], Tendency)> {
    let mut differences: Vec<([&str; 2], Vec<f64>)> = Vec::new();
    for ([a, b], Comparison { scores, .. }) in comparisons {
        let difference = scores[0] - scores[1];
        match differences.iter_mut().find(|(names, _)| *names == [a, b] || *names == [b, a]) {
            Some((names, found)) => found.push(if names[0] == a { difference } else { -difference }),
            None => differences.push(([a, b], vec![difference])),
        }
    }
    differences.retain(|(_, found)| found.len() > 1);
    let mut family: Vec<_> =
        differences.into_iter().filter_map(|(names, found)| Some((names, Tendency::of(&found)?))).collect();
    Tendency::adjust(family.iter_mut().map(|(_, tendency)| tendency));
    family
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analyze::sketch::sketch;
    use crate::analyze::{Levels, Oracle, Tally, compare_suites};

    #[test]
    fn one_three_and_21_pairs_need_6_7_and_10_subjects() {
        for (pairs, needed) in [(1, 6), (3, 7), (21, 10)] {
            let could_differ = |subjects| {
                let mut family = vec![Tendency::of(&vec![0.0; subjects]).unwrap(); pairs];
                Tendency::adjust(&mut family);
                family[0].could_differ
            };
            assert_eq!([needed - 1, needed].map(could_differ), [false, true], "{pairs}");
        }
    }

    #[test]
    fn one_subject_shows_no_tendency_and_one_kind_of_subject_is_one_group() {
        let results = sketch(&["u o."], &["a:x 0", "b:y 1"]);
        let pairs = compare_suites(&Tally::new(&results), Oracle::Output, Levels::All);
        assert_eq!((pairs.len(), across_subjects(pairs).len()), (1, 0));
        assert_eq!(Group::among([&results].into_iter()), [Group::All]);
    }
}
