//! The test that last killed each mutant. It outlasts edits, and only ever changes the order of tests.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::cache::{Shelf, children, digest};
use super::campaign::Judgement;
use super::judge::Baseline;
use super::ledger::Identity;
use super::logbook::Logbook;
use super::project::Project;
use crate::Result;
use crate::analyze::{Cell, Oracle};
use crate::lock::Lock;
use crate::mutate::Mutant;
use crate::progress::Progress;

#[derive(Default)]
pub struct Killers<'a> {
    /// `None` if the project has no ledger.
    entry: Option<Lock>,
    tests: &'a [Identity],
    positions: FxHashMap<u64, usize>,
    /// From the digest of a mutant's id to its killer's name.
    names: BTreeMap<u64, u64>,
}

/// Past this, the mutants of earlier versions of the code are forgotten.
const MAX_MUTANTS: usize = 200_000;

impl<'a> Killers<'a> {
    pub fn read(
        project: &Project,
        battery: &str,
        tests: &'a [Identity],
        progress: &dyn Progress,
    ) -> Result<Self> {
        let Some(ledger) = &project.ledger else { return Ok(Self::default()) };
        let entry = ledger.cache.entry(Shelf::Killers, &format!("{:016x}", digest(battery)))?;
        let mut names = BTreeMap::new();
        Logbook::read_all(entry.folder(), progress, |record| {
            let pairs = record.as_chunks().0.as_chunks().0.iter();
            names.extend(pairs.map(|&[mutant, test]| (u64::from_le_bytes(mutant), u64::from_le_bytes(test))));
        });
        let positions = tests.iter().map(|test| test.name).zip(0..).collect();
        Ok(Self { entry: Some(entry), tests, positions, names })
    }

    /// Its killer's position among the tests, if it is still there.
    pub fn of(&self, mutant: &Mutant) -> Option<usize> {
        self.positions.get(self.names.get(&digest(&mutant.id))?).copied()
    }

    /// Keeps each mutant's cheapest killer.
    pub fn update(
        mut self,
        mutants: &[&Mutant],
        judgements: &[Judgement],
        baseline: &Baseline,
    ) -> Result<()> {
        let Some(entry) = self.entry else { return Ok(()) };
        if self.names.len() > MAX_MUTANTS {
            self.names.clear();
        }
        let cost = |&test: &usize| baseline.cases[test].map(|case| (case.access, case.task.ticks));
        for (mutant, cells) in mutants.iter().zip(judgements) {
            let killers = cells.iter().flatten().enumerate().filter(|(_, cell)| kills(**cell));
            let killer = killers.map(|(test, _)| test).min_by_key(cost);
            self.names.extend(killer.map(|test| (digest(&mutant.id), self.tests[test].name)));
        }
        let replaced: Vec<_> = children(entry.folder()).filter(|path| Logbook::is_one(path)).collect();
        let mut logbook = Logbook::new(entry.folder());
        logbook.add(&Vec::from_iter(
            self.names.iter().flat_map(|(a, b)| [a, b]).flat_map(|it| it.to_le_bytes()),
        ));
        logbook.flush()?;
        // A run beside this one may have removed it.
        replaced.iter().for_each(|path| _ = std::fs::remove_file(path));
        Ok(())
    }
}

/// Which test is the first to kill depends on their order, so a row that stops there says only that one of them did.
pub fn forget_killer(cells: &mut [Cell]) {
    if cells.iter().any(|&cell| kills(cell) || cell == Cell::Skipped) {
        cells.iter_mut().filter(|cell| **cell != Cell::Unreached).for_each(|cell| *cell = Cell::Skipped);
    }
}

pub fn kills(cell: Cell) -> bool {
    matches!(cell, Cell::Detected(oracle) if oracle <= Oracle::HEADLINE)
}
