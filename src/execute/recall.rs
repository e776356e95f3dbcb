//! Spares the switched mutants what earlier runs found: all their tests, some of them, or all but their last killer.

use std::sync::OnceLock;

use super::judge::Reach;
use super::killers::kills;
use super::ledger::{Page, Part};
use super::switched::{Optimiser, Switched};
use crate::Result;
use crate::analyze::Cell;
use crate::mutate::{Instrumented, Mutant};
use crate::protocol::Mode;

/// A mutant behind a switch.
pub struct Suspect<'a> {
    pub mutant: &'a Mutant,
    pub slot: u32,
    /// The test that last killed it.
    pub killer: Option<usize>,
}

/// A few of a mutant's tests that may settle it.
#[derive(Clone, Copy)]
enum Shortcut<'a> {
    AllBut(Part<'a>),
    Only(usize),
}

impl Switched<'_> {
    /// As `judge`, taking what the page has and noting there what it lacks.
    pub fn judge_recalling(
        mut self,
        suspects: &[Suspect],
        page: &Page,
        optimiser: Option<(&dyn Optimiser, &mut Instrumented)>,
    ) -> Result<Vec<Option<Vec<Cell>>>> {
        let progress = self.progress;
        let note = |at: usize, cells: &[Cell]| {
            progress.advance();
            page.note_switched(suspects[at].mutant, cells)
        };
        let mut settled = self.take_shortcuts(suspects, page, &note)?;
        let open: Vec<usize> = (0..suspects.len()).filter(|&at| settled[at].is_none()).collect();
        let slots: Vec<u32> = open.iter().map(|&at| suspects[at].slot).collect();
        let rest = self.judge(&slots, optimiser, &|at, cells| note(open[at], cells))?;
        open.into_iter().zip(rest).for_each(|(at, cells)| settled[at] = cells);
        page.flush().map(|()| settled)
    }

    fn take_shortcuts(
        &mut self,
        suspects: &[Suspect],
        page: &Page,
        note: &(dyn Fn(usize, &[Cell]) -> Result<()> + Sync),
    ) -> Result<Vec<Option<Vec<Cell>>>> {
        // Each with its place among the suspects, and the whole reach that it narrows.
        let mut shortcuts: Vec<(usize, Shortcut, Vec<Reach>)> = Vec::new();
        for (at, suspect) in suspects.iter().enumerate() {
            let killer = suspect.killer.filter(|_| self.mode == Mode::FirstKill).map(Shortcut::Only);
            if let Some(shortcut) = page.part(suspect.mutant).map(Shortcut::AllBut).or(killer) {
                let reach = &mut self.baseline.reach[suspect.slot as usize];
                let narrow = shortcut.narrow(reach);
                shortcuts.push((at, shortcut, std::mem::replace(reach, narrow)));
            }
        }
        let is_sound: Vec<bool> = self.baseline.cases.iter().map(Option::is_some).collect();
        let settled: Vec<OnceLock<Vec<Cell>>> = vec![OnceLock::new(); suspects.len()];
        let slots: Vec<u32> = shortcuts.iter().map(|&(at, ..)| suspects[at].slot).collect();
        let narrowed =
            Switched { project: self.project, build: self.build, baseline: self.baseline, ..*self };
        narrowed.judge(&slots, None, &|number, cells| {
            let (at, shortcut, reach) = &shortcuts[number];
            let reached = reach.iter().flat_map(|it| it.tests.clone()).filter(|&test| is_sound[test]);
            let whole = shortcut.complete(cells, reached);
            whole.map_or(Ok(()), |cells| note(*at, settled[*at].get_or_init(|| cells)))
        })?;
        for (at, _, reach) in shortcuts {
            self.baseline.reach[suspects[at].slot as usize] = reach;
        }
        Ok(settled.into_iter().map(OnceLock::into_inner).collect())
    }
}

impl Shortcut<'_> {
    fn narrow(self, reach: &[Reach]) -> Vec<Reach> {
        match self {
            Self::AllBut(part) => part.rest_of(reach),
            Self::Only(test) => {
                let found = reach.iter().find(|it| it.tests.contains(&test));
                Vec::from_iter(found.map(|it| Reach { tests: test..test + 1, ..*it }))
            }
        }
    }

    /// The whole row, if the cells of the few tests settle it.
    fn complete(self, few: &[Cell], reached: impl Iterator<Item = usize>) -> Option<Vec<Cell>> {
        match self {
            Self::AllBut(part) => part.join(few),
            Self::Only(killer) => kills(few[killer]).then(|| {
                let mut cells = few.to_vec();
                reached.filter(|&test| test != killer).for_each(|test| cells[test] = Cell::Skipped);
                cells
            }),
        }
    }
}
