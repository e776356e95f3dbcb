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

pub enum Glance {
    Settled(Vec<Cell>),
    /// The effort that each of its tests is expected to take, with their programs.
    Costly(Vec<(usize, u64)>),
}

/// Fixed, so that hash order cannot make two runs disagree.
pub const HASH_SEED: u64 = 0x5eed;

const MEBIBYTE: u64 = 1 << 20;
/// A few milliseconds without optimisation.
const LIGHT_TICKS: u64 = 100_000;
/// The scale of the limits that confirm a hang.
const CONFIRMING: u64 = 8;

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
        self.cells_among(slot, false, |_| true)
    }

    /// As `cells`, where only those of the tests that are asked for mean anything.
    /// If the mutant is known to hang some test, no other hang is confirmed.
    pub fn cells_among(
        &self,
        slot: Option<u32>,
        has_hung: bool,
        is_asked: impl Fn(usize) -> bool,
    ) -> Result<Option<Vec<Cell>>> {
        let (tests, mut cases): (Vec<_>, Vec<_>) =
            self.in_order(slot).into_iter().filter(|&(test, _)| is_asked(test)).unzip();
        // What a slow test does before it passes the first limit is done again, so the limit is settled early.
        let stops_at_hang = !has_hung && self.mode == Mode::Matrix && cases.iter().any(is_heavy);
        let job = self.job(slot);
        let mut outcomes = self.outcomes(&Job { stops_at_hang, ..job.clone() }, &mut cases)?;
        let cheapest = |outcomes: &[Outcome], is_wanted: fn(Outcome) -> bool| {
            (0..cases.len()).filter(|&at| is_wanted(outcomes[at])).min_by_key(|&at| cases[at].task.ticks)
        };
        let is_settled = |outcomes: &[Outcome]| outcomes.iter().any(|outcome| job.ends_with(*outcome));
        let generous = Job { limits: self.limits(CONFIRMING), is_memory_safe: false, ..job.clone() };
        if let Some(first) =
            cheapest(&outcomes, Outcome::is_over_limit).filter(|_| !has_hung && !is_settled(&outcomes))
        {
            outcomes[first] = self.outcomes(&generous, &mut [cases[first]])?[0];
            let has_ended = !outcomes[first].is_over_limit();
            let is_open =
                |&at: &usize| outcomes[at] == Outcome::Skipped || has_ended && outcomes[at].is_over_limit();
            let open: Vec<usize> = (0..cases.len()).filter(is_open).collect();
            if !is_settled(&outcomes) {
                let mut rest: Vec<Case> = open.iter().map(|&at| cases[at]).collect();
                let rest = self.outcomes(if has_ended { &generous } else { &job }, &mut rest)?;
                open.into_iter().zip(rest).for_each(|(at, outcome)| outcomes[at] = outcome);
            }
        }
        if let Some(at) =
            cheapest(&outcomes, |outcome| outcome == Outcome::Segfaulted).filter(|_| slot.is_some())
        {
            let roomy = Job { stack_bytes: 16 * MEBIBYTE, ..generous };
            if self.outcomes(&roomy, &mut [cases[at]])?[0] != Outcome::Segfaulted {
                return Ok(None);
            }
        }
        if is_settled(&outcomes) {
            outcomes
                .iter_mut()
                .filter(|it| it.is_over_limit())
                .for_each(|unconfirmed| *unconfirmed = Outcome::Skipped);
        }
        Ok(Some(self.spread(&tests, &outcomes)))
    }

    /// Gives what `cells` would if that takes little work, and otherwise says how much it will take.
    pub fn glance(&self, slot: u32) -> Result<Glance> {
        let (tests, mut cases): (Vec<_>, Vec<_>) = self.in_order(Some(slot)).into_iter().unzip();
        let mut spent = 0;
        let is_affordable = |case: &&Case| {
            spent += case.effort;
            spent <= LIGHT_TICKS
        };
        let light = cases.iter().take_while(is_affordable).count();
        let tried = if light == cases.len() || self.mode == Mode::FirstKill { light } else { 0 };
        let job = Job { stops_at_hang: true, ..self.job(Some(slot)) };
        let mut outcomes = self.outcomes(&job, &mut cases[..tried])?;
        let is_whole = tried == cases.len() || outcomes.iter().any(|outcome| outcome.is_kill());
        let hang = outcomes.iter().position(|outcome| outcome.is_over_limit());
        if is_whole && hang.is_none() && !outcomes.contains(&Outcome::Segfaulted) {
            outcomes.resize(cases.len(), Outcome::Skipped);
            return Ok(Glance::Settled(self.spread(&tests, &outcomes)));
        }
        // A run that stops at a kill gets through about half of its tests.
        let share = if self.mode == Mode::FirstKill { 2 } else { 1 };
        let expected = |(at, case): (usize, &Case)| match hang {
            Some(hang) if at == hang => self.limits(CONFIRMING).ticks(case.task.ticks, 0),
            Some(hang) if at > hang => job.limits.ticks(case.task.ticks, (at - hang) as u32) / share,
            _ => case.effort / share,
        };
        Ok(Glance::Costly(
            cases.iter().map(|case| case.program).zip(cases.iter().enumerate().map(expected)).collect(),
        ))
    }

    /// The tests that reach a slot, and their cases.
    fn in_order(&self, slot: Option<u32>) -> Vec<(usize, Case)> {
        let mut reached = self.baseline.cases(slot);
        if self.mode == Mode::FirstKill {
            reached.sort_by_key(|(_, case)| cost_class(case, case.effort));
        } else if reached.iter().any(|(_, case)| is_heavy(case)) {
            reached.sort_by_key(|(_, case)| cost_class(case, case.task.ticks));
        }
        reached
    }

    fn job(&self, slot: Option<u32>) -> Job {
        Job {
            active: slot.map_or(0, |slot| slot + 1),
            mode: self.mode,
            is_memory_safe: self.is_memory_safe,
            hash_seed: HASH_SEED,
            limits: self.limits(1),
            ..Job::default()
        }
    }

    fn outcomes(&self, job: &Job, cases: &mut [Case]) -> Result<Vec<Outcome>> {
        let run = if job.mode == Mode::Plain { Pool::run_apart } else { Pool::run };
        Ok(run(self.pool, job, cases)?.iter().map(|recording| recording.outcome).collect())
    }

    /// A cell for every test, from the outcomes of some.
    fn spread(&self, tests: &[usize], outcomes: &[Outcome]) -> Vec<Cell> {
        let mut cells = vec![Cell::Unreached; self.baseline.cases.len()];
        tests.iter().zip(outcomes).for_each(|(&test, &outcome)| cells[test] = cell(outcome));
        cells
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

fn is_heavy(case: &Case) -> bool {
    case.task.ticks > LIGHT_TICKS
}

/// Cheap tests first. Those of about the same cost keep their order, so that they can share a process.
fn cost_class(case: &Case, cost: u64) -> (Access, u32) {
    (case.access, (cost >> 12).checked_ilog2().map_or(0, |log| log + 1))
}

fn cell(outcome: Outcome) -> Cell {
    match outcome {
        Outcome::Passed => Cell::Passed,
        Outcome::TraceDiffers => Cell::Detected(Oracle::Trace),
        Outcome::OutputDiffers => Cell::Detected(Oracle::Output),
        Outcome::Failed => Cell::Detected(Oracle::Model),
        Outcome::Panicked | Outcome::Aborted | Outcome::Segfaulted => Cell::Detected(Oracle::Crash),
        Outcome::OverTicks | Outcome::OverCpu | Outcome::OverWall | Outcome::OverMemory => Cell::Hung,
        Outcome::Skipped => Cell::Skipped,
        Outcome::NeedsSystem => unreachable!("the pool runs such a test again with more access"),
    }
}
