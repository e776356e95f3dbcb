//! `guided:mutants`: a suite made by trying tests on mutants.

mod cover;
mod explore;
mod repertoire;
mod shorten;

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Criterion, Generator, GoalCounts, Obstacle, OpenGoal, Suite, Test};
use crate::Result;
use crate::model::{Call, SetupId};
use cover::{Cover, cost};
use repertoire::Repertoire;

/// Runs tests on mutants, which it knows by their numbers.
pub trait Judge {
    /// An answer for each question. A test of the search that the original fails does nothing to any mutant.
    fn answer(&mut self, questions: &[Question]) -> Result<Vec<Answer>>;
}

pub struct Question<'a> {
    pub test: &'a Test,
    pub mutants: &'a [usize],
    /// Whether all that matters is if the test kills them all. The judge may then stop at one that survives.
    pub is_all_or_nothing: bool,
}

/// What a test does to the mutants that it was tried on. Each set holds the one before.
#[derive(Clone, Default)]
pub struct Answer {
    /// Detected by the headline oracle.
    pub killed: FixedBitSet,
    /// Private state or messages differ, which a further step may bring to light.
    pub infected: FixedBitSet,
    pub reached: FixedBitSet,
}

/// Makes guided suites for one set of mutants.
pub struct Guide<'a, 'm> {
    generator: &'a Generator<'m>,
    judge: &'a mut dyn Judge,
    /// What each mutant is, by its number.
    mutants: &'a [String],
    /// The answers about the other suites' tests, which repeats share.
    known: FxHashMap<(SetupId, Vec<Call>), Arc<Answer>>,
}

/// How a guided suite stands beside those that it started from, on the mutants that it saw.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Standing {
    pub seen: u64,
    pub guided: Yield,
    /// Whether every step is known to be needed.
    pub is_minimal: bool,
    /// The names of the suites that it started from.
    pub others: Vec<String>,
    /// All the other suites' tests, each once.
    pub pooled: Yield,
    /// Those, less the ones that a greedy choice can do without.
    pub reduced: Yield,
    /// The other suite with the most kills, and among equals the fewest steps.
    pub strongest: (String, Yield),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Yield {
    pub tests: u64,
    pub steps: u64,
    pub kills: u64,
}

/// The most tests in one round, which bounds the judge's memory.
const ROUND: usize = 8_192;

impl<'a, 'm> Guide<'a, 'm> {
    pub fn new(generator: &'a Generator<'m>, judge: &'a mut dyn Judge, mutants: &'a [String]) -> Self {
        Self { generator, judge, mutants, known: FxHashMap::default() }
    }

    /// Kills all that the `others` kill, and what else a search finds. It makes only calls that they make.
    pub fn suite(&mut self, others: &[&Suite], seed: u64) -> Result<(Suite, Standing)> {
        let mut keys = rustc_hash::FxHashSet::default();
        let tests: Vec<&Test> =
            others.iter().flat_map(|suite| &suite.tests).filter(|test| keys.insert(key(test))).collect();
        let answers = self.recall(&tests)?;
        let pool: Vec<(&Test, &Answer)> =
            tests.iter().copied().zip(answers.iter().map(Arc::as_ref)).collect();
        let repertoire = Repertoire::new(self.generator, &tests);

        let mut cover = Cover::greedy(pool.iter().map(|(test, answer)| (*test, &answer.killed)));
        let reduced = cover.total();
        let found = self.explore(&repertoire, &pool, seed)?;
        let answers = self.ask_about_all(&Vec::from_iter(&found))?;
        found.into_iter().zip(answers).for_each(|(test, answer)| cover.add(test, answer.killed));
        let mut killers = vec![0; self.mutants.len()];
        pool.iter().flat_map(|(_, answer)| answer.killed.ones()).for_each(|mutant| killers[mutant] += 1);
        let is_minimal = self.shorten(&repertoire, &mut cover, &killers)?;

        let each = others.iter().map(|suite| (suite.name.clone(), self.yield_of(&suite.tests)));
        let strongest =
            each.min_by_key(|(_, it)| (std::cmp::Reverse(it.kills), it.steps)).unwrap_or_default();
        let (seen, pooled) = (self.mutants.len() as u64, self.yield_of(tests));
        let others = others.iter().map(|suite| suite.name.clone()).collect();
        let standing =
            Standing { seen, guided: cover.total(), is_minimal, others, pooled, reduced, strongest };
        let mut suite = self.named(&cover, &killers);
        suite.notes.push(format!(
            "It was made by looking at {seen} mutants, so killing them is no evidence of its strength. Of \
             those, the other suites kill {} in {} steps, or in {} after a greedy reduction.",
            pooled.kills, pooled.steps, reduced.steps
        ));
        suite
            .notes
            .extend((!is_minimal).then(|| "It is too long for every step to be checked for need.".into()));
        Ok((suite, standing))
    }

    /// Asks only about the tests that no earlier repeat had.
    fn recall(&mut self, tests: &[&Test]) -> Result<Vec<Arc<Answer>>> {
        let new: Vec<&Test> =
            tests.iter().copied().filter(|test| !self.known.contains_key(&key(test))).collect();
        let answers = self.ask_about_all(&new)?;
        self.known.extend(new.into_iter().map(key).zip(answers.into_iter().map(Arc::new)));
        Ok(tests.iter().map(|test| self.known[&key(test)].clone()).collect())
    }

    fn ask_about_all(&mut self, tests: &[&Test]) -> Result<Vec<Answer>> {
        self.ask_about(tests, &Vec::from_iter(0..self.mutants.len()))
    }

    fn ask_about(&mut self, tests: &[&Test], mutants: &[usize]) -> Result<Vec<Answer>> {
        self.ask(&Vec::from_iter(tests.iter().map(|test| Question {
            test,
            mutants,
            is_all_or_nothing: false,
        })))
    }

    fn ask(&mut self, questions: &[Question]) -> Result<Vec<Answer>> {
        let rounds = questions.chunks(ROUND).map(|round| self.judge.answer(round));
        Ok(rounds.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    fn yield_of<'t>(&self, tests: impl IntoIterator<Item = &'t Test>) -> Yield {
        Yield::of(tests.into_iter().map(|test| (test, &self.known[&key(test)].killed)))
    }

    /// The tests with the most kills first, each named for the rarest of those that only it has.
    fn named(&self, cover: &Cover, killers: &[usize]) -> Suite {
        let mut order = Vec::from_iter(0..cover.members.len());
        order.sort_by_key(|&at| std::cmp::Reverse(cover.members[at].kills.count_ones(..)));
        let named = |at: usize| {
            let (mut test, own) = (cover.members[at].test.clone(), cover.only_by(&[at]));
            let rarest = own.ones().min_by_key(|&mutant| killers[mutant]).expect("no member is redundant");
            test.name = match own.count_ones(..) - 1 {
                0 => format!("kills {}", self.mutants[rarest]),
                more => format!("kills {}, and {more} more", self.mutants[rarest]),
            };
            test.conditions.clear();
            test.steps.iter_mut().for_each(|step| step.is_preamble = false);
            test
        };
        let killed = cover.kills();
        let survivors = self.mutants.iter().enumerate().filter(|(mutant, _)| !killed.contains(*mutant));
        let open: Vec<_> = survivors
            .map(|(_, name)| OpenGoal {
                name: format!("kill {name}"),
                obstacle: Some(Obstacle::Survived),
                place: None,
                blocker: None,
            })
            .collect();
        let (total, undecided) = (self.mutants.len() as u64, open.len() as u64);
        Suite {
            name: Criterion::Guided.to_string(),
            goals: GoalCounts { total, covered: total - undecided, infeasible: 0, undecided },
            tests: order.into_iter().map(named).collect(),
            open,
            ..Suite::default()
        }
    }
}

impl Yield {
    fn of<'t>(tests: impl IntoIterator<Item = (&'t Test, &'t FixedBitSet)>) -> Self {
        let (mut total, mut killed) = (Self::default(), FixedBitSet::new());
        for (test, kills) in tests {
            (total.tests, total.steps) = (total.tests + 1, total.steps + cost(test) as u64);
            killed.union_with(kills);
        }
        Self { kills: killed.count_ones(..) as u64, ..total }
    }
}

fn key(test: &Test) -> (SetupId, Vec<Call>) {
    (test.setup, test.calls())
}
