//! What a run shows of a claim that one suite finds or costs more than another.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::stats::quantiles;
use super::{
    Claim, Comparison, Group, Levels, Measure, MutantSet, Oracle, Pairing, Prediction, Series, Strategy,
    SubjectResults, Tally, Tendency, Way,
};
use crate::mutate::Origin;

pub struct Evidence<'a> {
    pub claim: &'a Claim,
    /// The suite that is said to have more, and the other.
    pub names: [&'a str; 2],
    pub measure: Measure,
    /// Of the subjects that ran both.
    pub observations: Vec<Observation<'a>>,
    tendencies: BTreeMap<(Group, Angle), Tendency>,
}

pub struct Observation<'a> {
    pub subject: &'a SubjectResults,
    /// Each side's mean score or size.
    pub values: BTreeMap<Angle, [f64; 2]>,
}

/// One way to measure the two sides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Angle {
    Way(Way),
    /// Under the second grouping of units, or the only one of a subject that has no second.
    Regrouped(Way),
    Origin(Origin),
    /// A strategy with more criteria gains by pooling them, and its middle suite does not.
    MedianSuite,
    Oracle(Oracle),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ruling {
    /// The side at this position is detectably ahead as run, and in every deciding way but these.
    Ahead(usize, Vec<Way>),
    NoDifference,
    TooFewSubjects,
    NotTested,
}

impl<'a> Evidence<'a> {
    /// For each claim that compares two suites. The claims of one group and angle are a family.
    pub fn all(claims: &'a [Claim], tallies: &[Tally<'a>], oracles: &[Oracle]) -> Vec<Self> {
        let mut all: Vec<_> = claims.iter().filter_map(|claim| Self::new(claim, tallies, oracles)).collect();
        let keys: BTreeSet<_> = all.iter().flat_map(|it| it.tendencies.keys().copied()).collect();
        for key in keys {
            // A size is the same under most angles, and must stay in their families for them to compare.
            let as_run = (key.0, Angle::AS_RUN);
            let others = all.iter().filter(|it| !it.tendencies.contains_key(&key));
            let mut others: Vec<_> = others.filter_map(|it| it.tendencies.get(&as_run).copied()).collect();
            Tendency::adjust(all.iter_mut().filter_map(|it| it.tendencies.get_mut(&key)).chain(&mut others));
        }
        all
    }

    fn new(claim: &'a Claim, tallies: &[Tally<'a>], oracles: &[Oracle]) -> Option<Self> {
        let Prediction::More { measure, than } = &claim.prediction else { return None };
        let (names, measure) = ([claim.suite.as_str(), than], *measure);
        let observe = |tally: &Tally<'a>| {
            let [a, b] = names.map(|name| Strategy::named(tally, name));
            let sides = [&a?, &b?];
            let values = match measure.levels() {
                Some(levels) => scores(tally, sides, levels, claim.origin, oracles),
                None => sizes(tally, sides, measure),
            };
            values.contains_key(&Angle::AS_RUN).then_some(Observation { subject: tally.results, values })
        };
        let subjects = tallies.par_iter().filter(|tally| claim.is_about(tally));
        let observations = subjects.filter_map(observe).collect();
        let mut evidence = Self { claim, names, measure, observations, tendencies: BTreeMap::new() };
        for (group, angle) in
            evidence.angles().into_iter().flat_map(|it| Group::EACH.map(|group| (group, it)))
        {
            let held = evidence.observations.iter().filter(|it| group.holds(it.subject));
            let differences: Vec<_> = held.filter_map(|it| evidence.difference(it, angle)).collect();
            evidence.tendencies.extend(Tendency::of(&differences).map(|it| ((group, angle), it)));
        }
        Some(evidence)
    }

    /// Those that some subject has, in order.
    pub fn angles(&self) -> BTreeSet<Angle> {
        self.observations.iter().flat_map(|it| it.values.keys().copied()).collect()
    }

    /// Of scores, or of the natural logarithms of sizes.
    pub fn difference(&self, observation: &Observation, angle: Angle) -> Option<f64> {
        let &[a, b] = observation.values.get(&angle)?;
        Some(if self.measure.levels().is_some() { a - b } else { libm::log(a / b) })
    }

    pub fn tendency(&self, group: Group, angle: Angle) -> Option<&Tendency> {
        self.tendencies.get(&(group, angle))
    }

    /// `angle` is `Angle::Way` or `Angle::Regrouped`.
    pub fn ruling(&self, group: Group, angle: fn(Way) -> Angle) -> Ruling {
        let Some(as_run) = self.tendency(group, angle(Way::AsRun)) else { return Ruling::NotTested };
        let Some(winner) = as_run.winner() else {
            return if as_run.could_differ { Ruling::NoDifference } else { Ruling::TooFewSubjects };
        };
        let fails = |&way: &Way| {
            self.measure.levels().is_some()
                && self.tendency(group, angle(way)).and_then(Tendency::winner) != Some(winner)
        };
        Ruling::Ahead(winner, Way::DECIDING.into_iter().filter(fails).collect())
    }
}

impl Angle {
    pub const AS_RUN: Self = Self::Way(Way::AsRun);
}

impl Claim {
    /// A run that stopped at first kills is evidence of nothing.
    pub fn is_about(&self, tally: &Tally) -> bool {
        tally.has_full_matrix() && (self.subjects.is_empty() || self.subjects.contains(&tally.results.name))
    }
}

fn scores(
    tally: &Tally,
    sides: [&Strategy; 2],
    levels: Levels,
    origin: Option<Origin>,
    oracles: &[Oracle],
) -> BTreeMap<Angle, [f64; 2]> {
    let (pairing, pair) = (Pairing::of(tally, sides), sides.map(|side| &side.series));
    let over = tally.of_origin(tally.viable(levels), origin);
    let as_run = |oracle, over: &MutantSet| Some(Comparison::of_series(tally, pair, oracle, over)?.scores);
    let ways = |angle: fn(Way) -> Angle, over: &MutantSet| {
        Way::ALL.map(angle).into_iter().zip(pairing.compare(over).map(|found| Some(found?.scores)))
    };
    let mut values: Vec<_> = ways(Angle::Way, &over).collect();
    if levels != Levels::All {
        let regrouped = tally.regrouped(levels).unwrap_or(tally.viable(levels));
        values.extend(ways(Angle::Regrouped, &tally.of_origin(regrouped, origin)));
    }
    for origin in [Origin::Operator, Origin::Seeded].into_iter().filter(|_| origin.is_none()) {
        values.push((Angle::Origin(origin), as_run(Oracle::HEADLINE, &tally.of_origin(&over, Some(origin)))));
    }
    let others = oracles.iter().filter(|&&oracle| oracle != Oracle::HEADLINE);
    values.extend(others.map(|&oracle| (Angle::Oracle(oracle), as_run(oracle, &over))));
    let unseen = tally.unseen_by(pair, &over);
    let score = |series: &Series| series.score(Oracle::HEADLINE, &unseen)?.ratio();
    values.push((Angle::MedianSuite, medians(tally, sides, score)));
    values.into_iter().filter_map(|(angle, found)| Some((angle, found?))).collect()
}

fn sizes(tally: &Tally, sides: [&Strategy; 2], measure: Measure) -> BTreeMap<Angle, [f64; 2]> {
    let size = |series: &Series| {
        let size =
            series.mean(|it| if measure == Measure::Tests { it.members.len() as u64 } else { it.steps });
        (size > 0.0).then_some(size)
    };
    let values = [
        (Angle::AS_RUN, both(sides.map(|side| size(&side.series)))),
        (Angle::Way(Way::ThroughSystem), both(sides.map(|side| size(side.through_system.as_ref()?)))),
        (Angle::MedianSuite, medians(tally, sides, size)),
    ];
    values.into_iter().filter_map(|(angle, found)| Some((angle, found?))).collect()
}

fn medians(tally: &Tally, sides: [&Strategy; 2], value: impl Fn(&Series) -> Option<f64>) -> Option<[f64; 2]> {
    both(sides.map(|side| {
        let values: Vec<_> = tally.suites_named(side.series.name).filter_map(&value).collect();
        (!values.is_empty()).then(|| quantiles(values, [0.5])[0])
    }))
}

fn both([a, b]: [Option<f64>; 2]) -> Option<[f64; 2]> {
    Some([a?, b?])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analyze::sketch::sketch;

    fn claim(measure: Measure) -> Claim {
        let prediction = Prediction::More { measure, than: "b".into() };
        Claim {
            says: "More".into(),
            source: None,
            suite: "a".into(),
            prediction,
            origin: None,
            subjects: vec![],
        }
    }

    /// The last two mutants are seeded, and the test of `b` has six steps.
    fn subject() -> SubjectResults {
        let mut results =
            sketch(&["u o...", "u oo.o", "u ..t.", "u .o.."], &["a:x 0", "a:y 1", "a:z 2", "b:w 3"]);
        results.mutants[2..].iter_mut().for_each(|mutant| mutant.origin = Origin::Seeded);
        results.tests[3].steps.resize(6, "wait()".into());
        results
    }

    #[test]
    fn each_angle_has_its_own_figures() {
        let results = subject();
        for (measure, angle, expected) in [
            (Measure::Faults, Angle::AS_RUN, Some([0.75, 0.25])),
            (Measure::Faults, Angle::Origin(Origin::Operator), Some([1.0, 0.5])),
            (Measure::Faults, Angle::Origin(Origin::Seeded), Some([0.5, 0.0])),
            (Measure::Faults, Angle::Oracle(Oracle::Trace), Some([1.0, 0.25])),
            (Measure::Faults, Angle::MedianSuite, Some([0.5, 0.25])),
            (Measure::Faults, Angle::Regrouped(Way::AsRun), None),
            (Measure::Tests, Angle::AS_RUN, Some([3.0, 1.0])),
            (Measure::Steps, Angle::AS_RUN, Some([3.0, 6.0])),
        ] {
            let claims = [claim(measure)];
            let evidence = Evidence::all(&claims, &[Tally::new(&results)], &Oracle::ALL);
            assert_eq!(evidence[0].observations[0].values.get(&angle).copied(), expected, "{angle:?}");
        }
    }

    #[test]
    fn a_size_is_ruled_on_as_run_and_only_by_the_claims_subjects_with_full_matrices() {
        let ruling = |claim, results: SubjectResults| {
            let tallies = [(); 6].map(|()| Tally::new(&results));
            Evidence::all(&[claim], &tallies, &[])[0].ruling(Group::All, Angle::Way)
        };
        let about = |name: &str| Claim { subjects: vec![name.into()], ..claim(Measure::Steps) };
        assert_eq!(ruling(about("sketch"), subject()), Ruling::Ahead(1, vec![]));
        assert_eq!(ruling(about("other"), subject()), Ruling::NotTested);
        for (row, suite, expected) in [
            ("u o.", "b:w 1", Ruling::NoDifference),
            ("u os", "b:w 1", Ruling::NotTested),
            ("u o.", "b:w", Ruling::NotTested),
        ] {
            assert_eq!(ruling(about("sketch"), sketch(&[row], &["a:x 0", suite])), expected);
        }
    }
}
