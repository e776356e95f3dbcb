//! The matrix folded by suite: which mutants each repeat of each suite reaches and detects.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use rayon::prelude::*;

use super::{
    Control, Levels, MeanScore, Oracle, Score, SubjectResults, SuiteRecord, TestIndex, TestSet, Verdict,
};
use crate::mutate::{Level, Mutant, Origin};

/// A bit for each of a subject's mutants.
pub type MutantSet = FixedBitSet;

pub struct Tally<'a> {
    pub results: &'a SubjectResults,
    pub verdicts: Vec<Verdict>,
    /// The suites that were asked for, in their order.
    pub suites: Vec<Series<'a>>,
    controls: Vec<(Control, Series<'a>)>,
    levels: [MutantSet; 3],
    second_levels: Option<[MutantSet; 3]>,
}

/// The repeats of one suite, or of several pooled.
#[derive(Clone)]
pub struct Series<'a> {
    pub name: &'a str,
    /// Never empty.
    pub repeats: Vec<Sample>,
}

/// One repeat of one suite.
#[derive(Clone)]
pub struct Sample {
    pub repeat: u32,
    /// Whether it calls a class built alone.
    pub is_alone: bool,
    /// In the suite's order, each with the length of its preamble.
    pub members: Vec<(TestIndex, u32)>,
    pub tests: TestSet,
    pub steps: u64,
    pub preamble_steps: u64,
    pub calls: u64,
    pub reached: MutantSet,
    detected: [MutantSet; 4],
    /// Those for which `--first-kill` left out one of its tests.
    skipped: MutantSet,
}

impl<'a> Tally<'a> {
    pub fn new(results: &'a SubjectResults) -> Self {
        let samples: Vec<_> =
            results.suites.par_iter().map(|record| Sample::of_suite(results, record)).collect();
        let mut all: Vec<(Option<Control>, Series)> = Vec::new();
        for (sample, SuiteRecord { name, control, .. }) in samples.into_iter().zip(&results.suites) {
            match all.iter_mut().find(|(kind, series)| kind == control && series.name == name) {
                Some((_, series)) => series.repeats.push(sample),
                None => all.push((*control, Series { name, repeats: vec![sample] })),
            }
        }
        let (mut suites, mut controls) = (Vec::new(), Vec::new());
        for (control, series) in all {
            match control {
                Some(control) => controls.push((control, series)),
                None => suites.push(series),
            }
        }
        let by_level = |level: fn(&Mutant) -> Level| {
            Levels::EACH
                .map(|levels| viable_where(results, |it| levels == Levels::All || levels == level(it).into()))
        };
        let levels = by_level(|mutant| mutant.level);
        let second_levels =
            results.has_second_grouping().then(|| by_level(|it| it.second_level.unwrap_or(it.level)));
        Self { results, verdicts: results.verdicts(), suites, controls, levels, second_levels }
    }

    /// The mutants that count in a score.
    pub fn viable(&self, levels: Levels) -> &MutantSet {
        &self.levels[levels as usize]
    }

    /// The same under the subject's second grouping of units, if it has one.
    pub fn regrouped(&self, levels: Levels) -> Option<&MutantSet> {
        Some(&self.second_levels.as_ref()?[levels as usize])
    }

    /// The viable mutants that the second grouping moves to the other level.
    pub fn regrouped_count(&self) -> usize {
        self.regrouped(Levels::Unit)
            .map_or(0, |second| second.symmetric_difference_count(self.viable(Levels::Unit)))
    }

    /// Those of `over` that have this origin, if one is given.
    pub fn of_origin(&self, over: &MutantSet, origin: Option<Origin>) -> MutantSet {
        let mut kept = self.no_mutants();
        kept.extend(
            over.ones().filter(|&index| origin.is_none_or(|it| it == self.results.mutants[index].origin)),
        );
        kept
    }

    /// The suite of this name, or the suites of this strategy.
    pub fn suites_named(&self, name: &str) -> impl Iterator<Item = &Series<'a>> {
        self.suites.iter().filter(move |series| series.name == name || series.strategy() == name)
    }

    /// The viable mutants, split by a property.
    pub fn viable_by<K: Ord>(&self, key: impl Fn(&'a Mutant) -> K) -> BTreeMap<K, MutantSet> {
        let mutants = &self.results.mutants;
        let mut groups = BTreeMap::new();
        for index in self.viable(Levels::All).ones() {
            groups.entry(key(&mutants[index])).or_insert_with(|| self.no_mutants()).insert(index);
        }
        groups
    }

    pub fn no_mutants(&self) -> MutantSet {
        MutantSet::with_capacity(self.results.mutants.len())
    }

    /// Of all suites together, under the headline oracle.
    pub fn pooled_score(&self, over: &MutantSet) -> Score {
        over.ones().filter_map(|index| self.verdicts[index].detected()).collect()
    }

    pub fn control(&self, of: &Series, control: Control) -> Option<&Series<'a>> {
        self.controls().find(|(kind, series)| *kind == control && series.name == of.name).map(|found| found.1)
    }

    pub fn controls(&self) -> impl Iterator<Item = (Control, &Series<'a>)> {
        self.controls.iter().map(|(control, series)| (*control, series))
    }

    /// Those of `over` on which these suites can be compared fairly.
    pub fn unseen_by(&self, suites: [&Series; 2], over: &MutantSet) -> MutantSet {
        let mut unseen = over.clone();
        if suites.iter().any(|series| series.is_guided()) {
            for (index, mutant) in self.results.mutants.iter().enumerate() {
                if mutant.origin == Origin::Operator && !self.results.held_out.contains(&mutant.id) {
                    unseen.remove(index);
                }
            }
        }
        unseen
    }

    /// False if `--first-kill` left a cell out.
    pub fn has_full_matrix(&self) -> bool {
        self.suites.iter().flat_map(|series| &series.repeats).all(|sample| sample.skipped.is_clear())
    }
}

impl<'a> Series<'a> {
    /// Each repeat holds that repeat of every part.
    pub fn pooled(results: &SubjectResults, name: &'a str, parts: &[&Series]) -> Self {
        if let [only] = parts {
            return Self { name, repeats: only.repeats.clone() };
        }
        let count = parts.iter().map(|part| part.repeats.len()).max().unwrap_or(1);
        let repeat = |index: usize| {
            let samples: Vec<_> =
                parts.iter().map(|part| &part.repeats[index % part.repeats.len()]).collect();
            Sample::pooled(results, index as u32 + 1, &samples)
        };
        Self { name, repeats: (0..count).into_par_iter().map(repeat).collect() }
    }

    pub fn is_alone(&self) -> bool {
        self.repeats.iter().any(|sample| sample.is_alone)
    }

    /// Whether it was made by looking at mutants, so that its score on those is no evidence.
    pub fn is_guided(&self) -> bool {
        self.strategy() == "guided"
    }

    /// Whether its steps are calls. A crate's own test counts as one step whatever it does.
    pub fn is_generated(&self) -> bool {
        self.name != "baseline:own-tests"
    }

    /// What each sample detects.
    pub fn detections(&self, oracle: Oracle) -> Vec<&MutantSet> {
        self.samples().iter().map(|sample| sample.detected(oracle)).collect()
    }

    pub fn strategy(&self) -> &'a str {
        self.name.split_once(':').map_or(self.name, |(strategy, _)| strategy)
    }

    /// Whether every repeat holds the same tests, which makes them one sample.
    pub fn is_fixed(&self) -> bool {
        self.repeats.iter().all(|sample| sample.tests == self.repeats[0].tests)
    }

    /// The repeats that are independent samples.
    pub fn samples(&self) -> &[Sample] {
        if self.is_fixed() { &self.repeats[..1] } else { &self.repeats }
    }

    pub fn mean(&self, measure: impl Fn(&Sample) -> u64) -> f64 {
        self.repeats.iter().map(measure).sum::<u64>() as f64 / self.repeats.len() as f64
    }

    /// `None` if a skipped cell could change it.
    pub fn score(&self, oracle: Oracle, over: &MutantSet) -> Option<MeanScore> {
        let scores = self.repeats.iter().map(|sample| sample.score(oracle, over));
        Some(MeanScore::of(&scores.collect::<Option<Vec<_>>>()?))
    }
}

impl Sample {
    fn of_suite(results: &SubjectResults, record: &SuiteRecord) -> Self {
        let members = record.tests.iter().map(|member| (member.test, member.preamble_steps)).collect();
        Self::new(results, record.repeat, record.is_alone, members)
    }

    /// The tests of all the parts, each once.
    fn pooled(results: &SubjectResults, repeat: u32, parts: &[&Sample]) -> Self {
        let mut seen = FixedBitSet::with_capacity(results.tests.len());
        let members = parts.iter().flat_map(|part| &part.members).filter(|(test, _)| !seen.put(test.index()));
        Self::new(results, repeat, parts.iter().any(|part| part.is_alone), members.copied().collect())
    }

    fn new(results: &SubjectResults, repeat: u32, is_alone: bool, members: Vec<(TestIndex, u32)>) -> Self {
        let none = || MutantSet::with_capacity(results.mutants.len());
        let mut sample = Self {
            repeat,
            is_alone,
            tests: members.iter().map(|&(test, _)| test).collect(),
            steps: members.iter().map(|&(test, _)| results.tests[test].cost()).sum(),
            preamble_steps: members.iter().map(|&(_, steps)| u64::from(steps)).sum(),
            calls: members.iter().map(|&(test, _)| results.tests[test].calls).sum(),
            members,
            reached: none(),
            detected: std::array::from_fn(|_| none()),
            skipped: none(),
        };
        for (index, row) in results.matrix.rows.iter().enumerate() {
            let Some(cells) = row.cells() else { continue };
            let outcome = cells.outcome(&sample.tests);
            sample.reached.set(index, outcome.is_reached);
            sample.skipped.set(index, outcome.has_skipped);
            if let Some(weakest) = outcome.weakest {
                sample.detected[weakest as usize..].iter_mut().for_each(|set| set.insert(index));
            }
        }
        sample
    }

    /// Without a full matrix, only those known to be detected.
    pub fn detected(&self, oracle: Oracle) -> &MutantSet {
        &self.detected[oracle as usize]
    }

    /// False if a skipped cell could have detected the mutant.
    pub fn is_known(&self, oracle: Oracle, mutant: usize) -> bool {
        !self.skipped[mutant] || self.detected(oracle)[mutant]
    }

    /// `None` if a skipped cell could change it.
    pub fn score(&self, oracle: Oracle, over: &MutantSet) -> Option<Score> {
        let is_known = self.skipped.intersection(over).all(|mutant| self.is_known(oracle, mutant));
        let detected = self.detected(oracle).intersection_count(over);
        is_known.then(|| Score { detected, total: over.count_ones(..) })
    }
}

fn viable_where(results: &SubjectResults, keep: impl Fn(&Mutant) -> bool) -> MutantSet {
    let mut set = MutantSet::with_capacity(results.mutants.len());
    for (index, (mutant, row)) in results.mutants.iter().zip(&results.matrix.rows).enumerate() {
        set.set(index, row.cells().is_some() && keep(mutant));
    }
    set
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analyze::sketch::sketch;

    fn scores(results: &SubjectResults, oracle: Oracle, levels: Levels) -> Vec<String> {
        let tally = Tally::new(results);
        let shown = |series: &Series| series.score(oracle, tally.viable(levels)).map(|it| it.to_string());
        tally.suites.iter().map(|series| shown(series).unwrap_or("unknown".into())).collect()
    }

    #[test]
    fn a_kill_outranks_a_hang_and_a_trace_alone_is_no_kill() {
        let results = sketch(&["u ho", "u h.", "u t-", "u --", "u unviable", "u equivalent"], &["a:x 0 1"]);
        assert_eq!(results.verdicts(), Verdict::ALL);
        assert_eq!(results.score(), Score { detected: 2, total: 4 });
        let shortest = results.shortest_detecting_tests(2);
        assert_eq!(shortest[..3], [vec![TestIndex(1)], vec![TestIndex(0)], vec![]]);
    }

    #[test]
    fn each_oracle_detects_what_the_weaker_ones_do() {
        let results = sketch(&["u h", "u c", "u m", "i o", "i t"], &["a:x 0"]);
        let all = Oracle::ALL.map(|oracle| scores(&results, oracle, Levels::All).remove(0));
        assert_eq!(all, ["40.0% (2/5)", "60.0% (3/5)", "80.0% (4/5)", "100.0% (5/5)"]);
        assert_eq!(scores(&results, Oracle::Output, Levels::Integration), ["50.0% (1/2)"]);
    }

    #[test]
    fn a_score_that_a_skipped_cell_could_change_is_unknown() {
        let results = sketch(&["u ms", "i .m"], &["a:x 0", "b:y 1", "c:z 0 1"]);
        assert_eq!(scores(&results, Oracle::Output, Levels::All), ["50.0% (1/2)", "unknown", "100.0% (2/2)"]);
        assert_eq!(scores(&results, Oracle::Crash, Levels::All)[2], "unknown");
        assert_eq!(scores(&results, Oracle::Output, Levels::Integration)[1], "100.0% (1/1)");
    }

    #[test]
    fn a_control_decides_no_verdict() {
        let results = sketch(&["u .o"], &["a:x 0", "a:x@random 1"]);
        assert_eq!(results.verdicts(), [Verdict::Survived]);
        assert_eq!(scores(&results, Oracle::Output, Levels::All), ["0.0% (0/1)"]);
    }

    #[test]
    fn identical_repeats_are_one_sample() {
        let results = sketch(&["u .o"], &["a:x 0 1", "a:x 1 0", "b:y 0", "b:y 1", "b:y 0"]);
        let samples: Vec<_> = Tally::new(&results).suites.iter().map(|it| it.samples().len()).collect();
        assert_eq!(samples, [1, 3]);
    }

    #[test]
    fn groups_hold_their_viable_mutants() {
        let results = sketch(&["u o", "i o", "u unviable", "u ."], &["a:x 0"]);
        let groups = Tally::new(&results).viable_by(|mutant| mutant.level == Level::Integration);
        assert_eq!(
            Vec::from_iter(groups.values().map(|it| Vec::from_iter(it.ones()))),
            [vec![0, 3], vec![1]]
        );
    }
}
