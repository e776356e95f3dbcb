//! Judges the mutants behind the switches of one build: the quick ones first, and the rest optimised if that pays.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::campaign::Build;
use super::judge::{Baseline, Glance, Judge};
use super::pool::Pool;
use super::project::Project;
use crate::Result;
use crate::analyze::Cell;
use crate::mutate::Instrumented;
use crate::progress::Progress;
use crate::protocol::{Mode, Recording};

pub struct Switched<'a> {
    pub project: &'a mut Project,
    pub build: &'a mut Build,
    pub baseline: &'a mut Baseline,
    pub mode: Mode,
    pub is_memory_safe: bool,
    pub progress: &'a dyn Progress,
}

/// Adds optimised programs to a build.
pub trait Optimiser {
    /// What pays, given the effort that each program has still to spend.
    fn worthwhile(&self, loads: &[u64]) -> Option<Optimisation>;

    /// Builds the copy as it stands, and moves the tests that pass there to the new programs.
    fn optimise(
        &self,
        project: &mut Project,
        optimisation: &Optimisation,
        build: &mut Build,
        baseline: &mut Baseline,
    ) -> Result<()>;
}

pub struct Optimisation {
    pub level: u8,
    /// Whether each codegen unit is optimised by itself, which saves a third of the time to compile.
    pub is_hasty: bool,
    /// What it is to save on.
    pub effort: u64,
    /// Cargo's flags for some test targets.
    pub targets: Vec<String>,
}

/// Optimising a byte of source takes about as long as it saves on this many ticks.
pub const TICKS_PER_BYTE: u64 = 1_000;

/// How much source costs as much to optimise as the code in a compiled file, generic code included.
pub fn source_bytes(compiled_bytes: u64) -> u64 {
    compiled_bytes / 20
}

/// The time of an unoptimised run in ticks, which do not count the work of dependencies and the standard library.
pub fn effort(recording: &Recording) -> u64 {
    const TICKS_PER_MICRO: u64 = 20;
    const MICROS_TO_START: u64 = 200;
    recording.micros.saturating_sub(MICROS_TO_START) * TICKS_PER_MICRO
}

/// The level for this much work, given the work from which optimising pays at all.
pub fn opt_level(work: u64, break_even: u64) -> Option<u8> {
    match work / break_even {
        0 => None,
        1..12 => Some(1),
        _ => Some(3),
    }
}

/// Is told a position in the list of slots, and its cells, as soon as they are known.
pub type OnSettled<'a> = &'a (dyn Fn(usize, &[Cell]) -> Result<()> + Sync);

impl Switched<'_> {
    /// The cells of each slot, or `None` for a mutant that must be compiled alone.
    pub fn judge(
        mut self,
        slots: &[u32],
        optimiser: Option<(&dyn Optimiser, &mut Instrumented)>,
        on_settled: OnSettled,
    ) -> Result<Vec<Option<Vec<Cell>>>> {
        let mut settled = vec![None; slots.len()];
        let mut open: Vec<usize> = (0..slots.len()).collect();
        if let Some((optimiser, instrumented)) = optimiser {
            let glances = self.each(&open, |judge, at| match judge.glance(slots[at])? {
                Glance::Settled(cells) => on_settled(at, &cells).map(|()| Glance::Settled(cells)),
                costly => Ok(costly),
            })?;
            let mut loads = vec![0u64; self.build.programs.len()];
            for (settled, glance) in settled.iter_mut().zip(glances) {
                match glance {
                    Glance::Settled(cells) => *settled = Some(cells),
                    Glance::Costly(work) => {
                        work.into_iter().for_each(|(at, ticks)| loads[at] = loads[at].saturating_add(ticks))
                    }
                }
            }
            open.retain(|&at| settled[at].is_none());
            if let Some(optimisation) = optimiser.worthwhile(&loads) {
                self.progress.pause("Optimising the tests that take long");
                // Fewer switches compile sooner and run faster.
                instrumented.keep_only(&open.iter().map(|&at| slots[at]).collect::<BTreeSet<_>>());
                let files = instrumented.files().map(|(path, text)| (path.to_owned(), text.to_owned()));
                self.project.copy.overlay(files.collect())?;
                optimiser.optimise(self.project, &optimisation, self.build, self.baseline)?;
            }
        }
        let rest = self.each(&open, |judge, at| {
            let cells = judge.cells(Some(slots[at]))?;
            cells.iter().try_for_each(|cells| on_settled(at, cells)).map(|()| cells)
        })?;
        open.into_iter().zip(rest).for_each(|(at, cells)| settled[at] = cells);
        Ok(settled)
    }

    fn each<T: Send>(
        &mut self,
        positions: &[usize],
        work: impl Fn(&Judge, usize) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let pool = Pool::new(&self.build.programs, self.project)?;
        let judge = Judge {
            pool: &pool,
            baseline: self.baseline,
            mode: self.mode,
            is_memory_safe: self.is_memory_safe,
        };
        positions.par_iter().with_max_len(1).map(|&at| work(&judge, at)).collect()
    }
}
