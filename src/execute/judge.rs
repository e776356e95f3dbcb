//! From the outcomes of one mutant's tests to its cells, confirming whatever a limit or a switch could have caused.

use std::ops::Range;

use super::pool::{Case, Pool};
use crate::Result;
use crate::analyze::{Cell, Oracle};
use crate::protocol::{Access, Job, Limits, Mode, Outcome, Recording};

/// What the tests do on the original.
#[derive(Default)]
pub struct Baseline {
    /// One for each test. `None` if it decides nothing.
    pub cases: Vec<Option<Case>>,
    /// By slot, the tests that reach it, in order.
    pub reach: Vec<Vec<Reach>>,
    pub peak_memory: u64,
}

#[derive(Clone)]
pub struct Reach {
    pub tests: Range<usize>,
    pub first_step: u32,
}

pub struct Judge<'a, 'p> {
    pub pool: &'a Pool<'p>,
    pub baseline: &'a Baseline,
    pub mode: Mode,
    /// Whether no mutant can corrupt memory, so that several may take turns in one process.
    pub is_memory_safe: bool,
}

/// Fixed, so that hash order cannot make two runs disagree.
pub const HASH_SEED: u64 = 0x5eed;

const MEBIBYTE: u64 = 1 << 20;

impl Baseline {
    /// The tests that reach a slot, or all of them.
    pub fn cases(&self, slot: Option<u32>) -> Vec<(usize, Case)> {
        let all = [Reach { tests: 0..self.cases.len(), first_step: 0 }];
        let reach = slot.map_or(&all[..], |slot| &self.reach[slot as usize]);
        let case = |test: usize, first_step| {
            let mut case = self.cases[test]?;
            case.task.first_step = first_step;
            Some((test, case))
        };
        reach
            .iter()
            .flat_map(|reach| reach.tests.clone().filter_map(|test| case(test, reach.first_step)))
            .collect()
    }

    /// Takes the costs of one run of a test on the original.
    pub fn measure(&mut self, test: usize, recording: &Recording) {
        self.peak_memory = self.peak_memory.max(recording.peak_memory);
        if let Some(case) = &mut self.cases[test] {
            case.task.millis = case.task.millis.max((recording.micros / 1000) as u32);
        }
    }
}

impl Judge<'_, '_> {
    /// A cell for each test, for the mutant in this slot or for the one that was compiled alone.
    /// `None` if the verdict hangs on the size of stack frames, which switches change.
    pub fn cells(&self, slot: Option<u32>) -> Result<Option<Vec<Cell>>> {
        let mut reached = self.baseline.cases(slot);
        if self.mode == Mode::FirstKill {
            reached.sort_by_key(|(_, case)| cost_class(case));
        }
        let (tests, mut cases): (Vec<usize>, Vec<Case>) = reached.into_iter().unzip();
        let job = Job {
            active: slot.map_or(0, |slot| slot + 1),
            mode: self.mode,
            is_memory_safe: self.is_memory_safe,
            hash_seed: HASH_SEED,
            limits: self.limits(1),
            ..Job::default()
        };
        let mut outcomes = self.outcomes(&job, &mut cases)?;
        let cheapest = |outcomes: &[Outcome], is_wanted: fn(Outcome) -> bool| {
            let wanted = outcomes.iter().zip(&cases).filter(|(outcome, _)| is_wanted(**outcome));
            wanted.map(|(_, case)| *case).min_by_key(|case| case.task.ticks)
        };
        let is_settled = self.mode == Mode::FirstKill && outcomes.iter().any(|outcome| outcome.is_kill());
        let generous = Job { limits: self.limits(8), is_memory_safe: false, ..job.clone() };
        if let Some(case) = cheapest(&outcomes, Outcome::is_over_limit).filter(|_| !is_settled)
            && !self.outcomes(&generous, &mut [case])?[0].is_over_limit()
        {
            outcomes = self.outcomes(&generous, &mut cases.clone())?;
        }
        if let Some(case) =
            cheapest(&outcomes, |outcome| outcome == Outcome::Segfaulted).filter(|_| slot.is_some())
        {
            let roomy = Job { stack_bytes: 16 * MEBIBYTE, ..generous };
            if self.outcomes(&roomy, &mut [case])?[0] != Outcome::Segfaulted {
                return Ok(None);
            }
        }
        let mut cells = vec![Cell::Unreached; self.baseline.cases.len()];
        for ((test, case), outcome) in tests.into_iter().zip(&cases).zip(outcomes) {
            let is_unconfirmed = is_settled && outcome.is_over_limit();
            cells[test] = if is_unconfirmed { Cell::Skipped } else { cell(outcome, case) };
        }
        Ok(Some(cells))
    }

    fn outcomes(&self, job: &Job, cases: &mut [Case]) -> Result<Vec<Outcome>> {
        Ok(self.pool.run(job, cases)?.iter().map(|recording| recording.outcome).collect())
    }

    /// The floor of ticks grows faster than the multiple, since small tests vary the most.
    fn limits(&self, scale: u64) -> Limits {
        Limits {
            multiple: 4 * scale,
            extra_ticks: 250_000 * scale * scale,
            extra_millis: 250 + 250 * scale,
            memory_bytes: self.baseline.peak_memory * (2 + scale) + (256 + 96 * scale) * MEBIBYTE,
        }
    }
}

/// Cheap tests first. Those of about the same cost keep their order, so that they can share a process.
fn cost_class(case: &Case) -> (Access, u32) {
    (case.access, (case.task.ticks >> 12).checked_ilog2().map_or(0, |log| log + 1))
}

fn cell(outcome: Outcome, case: &Case) -> Cell {
    match outcome {
        Outcome::Passed => Cell::Passed,
        Outcome::TraceDiffers => Cell::Detected(Oracle::Trace),
        Outcome::OutputDiffers => Cell::Detected(Oracle::Output),
        Outcome::Failed => Cell::Detected(Oracle::Model),
        Outcome::Panicked | Outcome::Aborted | Outcome::Segfaulted => Cell::Detected(Oracle::Crash),
        Outcome::OverTicks | Outcome::OverCpu | Outcome::OverWall | Outcome::OverMemory => Cell::Hung,
        Outcome::Skipped => Cell::Skipped,
        Outcome::NeedsSystem => unreachable!("the pool runs {case:?} again with more access"),
    }
}
