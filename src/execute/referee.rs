//! Judges round after round of generated tests in one build.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::campaign::{Battery, Build, Campaign};
use super::generated::Generated;
use super::judge::{Baseline, Judge};
use super::ledger::Identity;
use super::pool::Pool;
use super::project::Project;
use super::script::{compare, distinct, position};
use crate::Result;
use crate::analyze::{Cell, Oracle};
use crate::diagnostic::Diagnostic;
use crate::error::ErrorKind;
use crate::generate::{self, Answer, Question, Test};
use crate::mutate::{Mutant, Placement};
use crate::protocol::Mode;

pub struct Referee<'a> {
    project: &'a mut Project,
    battery: Generated<'a>,
    build: Build,
    /// By their numbers.
    mutants: Vec<Entrant<'a>>,
    slot_count: u32,
    is_memory_safe: bool,
    /// The first round has the tests of the other suites, which the original must pass.
    is_first_round: bool,
    /// The first of the later tests that the original failed, made short. Such tests kill nothing.
    pub departure: Option<Diagnostic>,
}

struct Entrant<'a> {
    mutant: &'a Mutant,
    slot: u32,
    /// As in a run, only a mutant's first hang is confirmed, which takes far longer than all its other tests.
    has_hung: bool,
}

impl<'a> Referee<'a> {
    /// Also gives each mutant's placement. It numbers those that have a slot, and judges no others.
    /// Later tests may make only the calls that the battery's driver has.
    pub fn new(
        mut campaign: Campaign<'a>,
        mut battery: Generated<'a>,
        mutants: &[&'a Mutant],
    ) -> Result<(Self, Vec<Placement>)> {
        let built = campaign.build_switched(&mut battery, mutants)?;
        let entrant = |(&mutant, placement): (&&'a Mutant, &Placement)| match *placement {
            Placement::Slot(slot) => Some(Entrant { mutant, slot, has_hung: false }),
            Placement::Alone | Placement::Unviable => None,
        };
        let referee = Self {
            project: campaign.project,
            battery,
            build: built.build,
            mutants: mutants.iter().zip(&built.placements).filter_map(entrant).collect(),
            slot_count: built.instrumented.slots,
            is_memory_safe: built.is_memory_safe,
            is_first_round: true,
            departure: None,
        };
        Ok((referee, built.placements))
    }

    /// Runs the tests on the original, and keeps those that it passes. `None` if there are none.
    fn baseline(&mut self, tests: &mut Vec<&Test>) -> Result<Option<(Baseline, Vec<Identity>)>> {
        let may_fail = !std::mem::take(&mut self.is_first_round);
        while !tests.is_empty() {
            let mut round = self.battery.with_tests(tests.clone(), &mut self.build)?;
            self.battery.runs = 0;
            round.shrinks = self.departure.is_none();
            match (round.baseline(self.project, &mut self.build, self.slot_count), round.failing.take()) {
                (Err(mut error), Some(failing)) if may_fail && error.kind == ErrorKind::Original => {
                    let mut failing = failing.into_iter();
                    tests.retain(|_| failing.next() == Some(false));
                    self.departure = self.departure.take().or(error.diagnostics.pop());
                }
                (baseline, _) => {
                    let identities = round.identities();
                    self.battery.muted = round.muted;
                    return Ok(Some((baseline?, identities)));
                }
            }
        }
        Ok(None)
    }
}

impl generate::Judge for Referee<'_> {
    fn answer(&mut self, questions: &[Question]) -> Result<Vec<Answer>> {
        let mut answers = vec![Answer::default(); questions.len()];
        let mut tests = distinct(questions.iter().map(|question| question.test).collect());
        let Some((baseline, identities)) = self.baseline(&mut tests)? else { return Ok(answers) };
        let positions = Vec::from_iter(questions.iter().map(|question| position(&tests, question.test)));
        let is_passed = |(question, &at): (&Question, &usize)| {
            tests.get(at).is_some_and(|test| compare(test, question.test).is_eq())
        };
        let is_passed = Vec::from_iter(questions.iter().zip(&positions).map(is_passed));

        let is_whole = |it: &Question| !it.is_all_or_nothing && it.mutants.len() == self.mutants.len();
        let mut whole_rows = questions.iter().all(is_whole).then(Vec::new);
        let pool = Pool::new(&self.build.programs, self.project)?;
        let judge = Judge {
            pool: &pool,
            baseline: &baseline,
            mode: Mode::Matrix,
            is_memory_safe: self.is_memory_safe,
        };
        // Where one survivor settles a question, its mutants are tried in ever larger waves.
        let mut wave = 0..1;
        loop {
            let mut askers: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
            for (at, (question, answer)) in questions.iter().zip(&answers).enumerate() {
                let due = match question.is_all_or_nothing {
                    _ if !is_passed[at] => continue,
                    true if answer.killed.count_ones(..) == wave.start => wave.clone(),
                    false if wave.start == 0 => 0..usize::MAX,
                    _ => continue,
                };
                let mutants = question.mutants.iter().take(due.end).skip(due.start);
                mutants.for_each(|&mutant| askers.entry(mutant).or_default().push(at));
            }
            if askers.is_empty() {
                break;
            }
            let askers = Vec::from_iter(askers);
            let rows = askers.par_iter().with_max_len(1).map(|(mutant, askers)| {
                let mut is_asked = vec![false; baseline.cases.len()];
                askers.iter().for_each(|&at| is_asked[positions[at]] = true);
                let Entrant { slot, has_hung, .. } = self.mutants[*mutant];
                judge.cells_among(Some(slot), has_hung, |test| is_asked[test])
            });
            // A verdict that only a build of its own could give is no kill to aim at.
            for ((mutant, askers), row) in askers.iter().zip(rows.collect::<Result<Vec<_>>>()?) {
                let Some(cells) = row else { continue };
                askers.iter().for_each(|&at| enter(&mut answers[at], *mutant, cells[positions[at]]));
                let entrant = &mut self.mutants[*mutant];
                entrant.has_hung |= cells.contains(&Cell::Hung);
                if let Some(rows) = &mut whole_rows {
                    rows.push((entrant.mutant, cells));
                }
            }
            wave = wave.end..wave.end * 3;
        }
        drop(pool);
        if let Some(rows) = whole_rows {
            self.project.foreknowledge.get_or_insert_default().extend(&identities, rows.into_iter());
        }
        Ok(answers)
    }
}

fn enter(answer: &mut Answer, mutant: usize, cell: Cell) {
    let oracle = cell.weakest_oracle();
    let sets = [
        (&mut answer.reached, cell != Cell::Unreached),
        (&mut answer.infected, oracle.is_some()),
        (&mut answer.killed, oracle.is_some_and(|oracle| oracle <= Oracle::HEADLINE)),
    ];
    sets.into_iter().filter(|(_, is_in)| *is_in).for_each(|(set, _)| set.grow_and_insert(mutant));
}
