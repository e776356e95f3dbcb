//! Repeated runs of a project's own tests on the original, which tell the sound from the flaky and the failing.

use super::judge::{Baseline, Reach};
use super::notes;
use super::pool::{Case, Pool};
use super::switched::effort;
use crate::Result;
use crate::protocol::{Access, Job, Outcome, Recording};

pub struct History {
    cases: Vec<Case>,
    /// Of each test.
    runs: Vec<Vec<Recording>>,
    slots: u32,
}

/// Two runs miss half of the tests that fail at a coin's toss, so quick tests get up to this many more.
const EXTRA_ROUNDS: usize = 8;
const EXTRA_RUNS: usize = 600;
const QUICK_MICROS: u64 = 20_000;

impl History {
    pub fn new(cases: Vec<Case>, slots: u32) -> Self {
        Self { runs: vec![Vec::new(); cases.len()], cases, slots }
    }

    /// Runs every test twice, and the quick ones more often.
    pub fn complete(&mut self, pool: &Pool) -> Result<()> {
        (0..2).try_for_each(|_| self.run(pool, |_| true))?;
        let is_quick = |runs: &[Recording]| {
            runs.iter().any(|run| run.micros < QUICK_MICROS && !run.outcome.is_over_limit())
        };
        let affordable = EXTRA_RUNS / self.runs.iter().filter(|runs| is_quick(runs)).count().max(1);
        (0..EXTRA_ROUNDS).try_for_each(|round| {
            self.run(pool, |runs| {
                is_quick(runs) && if runs.iter().any(passes) { round < affordable } else { true }
            })
        })
    }

    /// The tests that never passed.
    pub fn failures(&self) -> Vec<(usize, &Recording)> {
        let failing = self.runs.iter().enumerate().filter(|(_, runs)| !runs.iter().any(passes));
        failing.map(|(test, runs)| (test, &runs[0])).collect()
    }

    /// Without the tests that failed even once.
    pub fn baseline(&self) -> Baseline {
        let cases =
            self.cases.iter().zip(&self.runs).map(|(case, runs)| runs.iter().all(passes).then_some(*case));
        let mut baseline =
            Baseline { cases: cases.collect(), reach: vec![Vec::new(); self.slots as usize], peak_memory: 0 };
        for (test, runs) in self.runs.iter().enumerate() {
            runs.iter().for_each(|recording| baseline.measure(test, recording));
            let Some(case) = &mut baseline.cases[test] else { continue };
            for work in runs.iter().flat_map(|recording| notes::read(recording).0) {
                case.task.ticks = case.task.ticks.max(work.ticks);
                for slot in work.slots {
                    let reach = &mut baseline.reach[slot as usize];
                    if reach.last().is_none_or(|last| last.tests.start != test) {
                        reach.push(Reach { tests: test..test + 1, first_step: 0 });
                    }
                }
            }
            // A test that writes spends its time in the system.
            let timed = runs.iter().map(effort).min().filter(|_| case.access != Access::Full);
            case.effort = case.task.ticks.max(timed.unwrap_or(0));
        }
        baseline
    }

    /// Runs once more each test whose runs so far are chosen.
    fn run(&mut self, pool: &Pool, is_chosen: impl Fn(&[Recording]) -> bool) -> Result<()> {
        let tests: Vec<usize> = (0..self.cases.len()).filter(|&test| is_chosen(&self.runs[test])).collect();
        let mut cases: Vec<Case> = tests.iter().map(|&test| self.cases[test]).collect();
        let recordings =
            notes::record(pool, &mut cases, Job { slots: self.slots, ..Job::default() }, notes::PATIENT)?;
        for ((test, case), recording) in tests.into_iter().zip(cases).zip(recordings) {
            self.cases[test] = case;
            self.runs[test].push(recording);
        }
        Ok(())
    }
}

fn passes(recording: &Recording) -> bool {
    recording.outcome == Outcome::Passed
}
