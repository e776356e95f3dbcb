//! Each mutant's cells, written down as soon as they are known, so that a later run with the same inputs has them.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::cache::{Cache, Shelf, digest};
use super::campaign::Judgement;
use super::inputs::Inputs;
use super::judge::{Baseline, Reach};
use super::logbook::Logbook;
use super::project::Project;
use crate::Result;
use crate::analyze::{Cell, Cells};
use crate::diagnostic::{Diagnostic, Severity};
use crate::lock::Lock;
use crate::mutate::Mutant;
use crate::progress::Progress;
use crate::protocol::Mode;

/// What a project needs to reuse verdicts and to keep them.
#[derive(Clone)]
pub struct Ledger {
    pub cache: Cache,
    pub inputs: Arc<Inputs>,
}

/// How a test is known from run to run.
#[derive(Clone, Copy, Default)]
pub struct Identity {
    /// Outlasts edits.
    pub name: u64,
    /// Of all that decides its outcome, apart from the ledger's inputs.
    pub whole: u64,
}

/// The ledger as one list of tests sees it. Without a ledger it is blank, and stays so.
#[derive(Default)]
pub(super) struct Page {
    tests: usize,
    /// By a mutant's `key`, as the others are.
    known: FxHashMap<u64, Option<Cells>>,
    /// Those judged by other lists, from the last used.
    others: Vec<OtherList>,
    writer: Option<Mutex<Writer>>,
}

struct OtherList {
    /// Where it has each of our tests.
    positions: Vec<Option<u32>>,
    rows: FxHashMap<u64, Cells>,
}

/// What the search for guided tests has found, which the run that follows need not find again.
#[derive(Default)]
pub(super) struct Foreknowledge {
    /// Their whole identities.
    tests: Vec<u64>,
    /// Of the mutants whose cells were always separable.
    rows: FxHashMap<u64, Vec<Cell>>,
}

/// Some of a mutant's cells, from another list of tests.
#[derive(Clone, Copy)]
pub(super) struct Part<'a> {
    positions: &'a [Option<u32>],
    cells: &'a Cells,
}

/// The first byte of a record. A logbook starts with its list of tests, and has a record for each mutant.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Tests,
    Unviable,
    /// Each cell is what its test would give in any list.
    Separable,
    Inseparable,
}

struct Writer {
    logbook: Logbook,
    /// Records that are not yet in the logbook, each with the time of its verdict.
    held: VecDeque<(Instant, Vec<u8>)>,
    inputs: Arc<Inputs>,
    next_flush: Instant,
    /// A file changed during the run, so what the run finds may hold for neither version.
    is_spoilt: bool,
    _entry: Lock,
}

/// Each further list costs its reading, and seldom holds a test that the last few do not.
const OTHER_LISTS: usize = 3;

/// A scheduler that ends a job signals its processes one by one, so a test may fail just before we die.
/// A verdict is written only once we have outlived it by this much.
const GRACE: Duration = Duration::from_millis(100);

impl Page {
    /// `battery` is the name of the kind of tests.
    pub fn open(
        project: &Project,
        battery: &str,
        identities: &[Identity],
        baseline: &Baseline,
        mode: Mode,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let Some(Ledger { cache, inputs }) = project.ledger.as_ref().filter(|it| it.inputs.hold()) else {
            return Ok(Self::default());
        };
        let tests: Vec<u64> = identities
            .iter()
            .zip(&baseline.cases)
            .map(|(test, case)| digest((test.whole, case.is_some())))
            .collect();
        // A project without a lock file has one by now.
        let resolved = std::fs::read(project.copy.root().join("Cargo.lock")).ok();
        let build = (resolved, &project.compiler, &project.packages, format!("{:?}", project.cargo.flags));
        let group = format!("{:016x}-", digest((inputs.digest, build, battery, mode as u8)));
        let entry = cache.entry(Shelf::Verdicts, &format!("{group}{:016x}", digest(&tests)))?;

        let mut page = Self { tests: tests.len(), ..Self::default() };
        Logbook::read_all(entry.folder(), progress, |record| {
            page.known.extend(read_row(record, tests.len()));
        });
        let others = cache.entries(Shelf::Verdicts, &group).into_iter().filter(|it| it != entry.folder());
        for folder in others.take(if mode == Mode::Matrix { OTHER_LISTS } else { 0 }) {
            let (mut theirs, mut rows) = (FxHashMap::default(), FxHashMap::default());
            let mut length = 0;
            Logbook::read_all(&folder, progress, |record| {
                if record[0] == Kind::Tests as u8 {
                    length = record.len() / 8;
                    theirs
                        .extend(record[1..].as_chunks().0.iter().map(|&it| u64::from_le_bytes(it)).zip(0..));
                } else if record[0] == Kind::Separable as u8 {
                    rows.extend(read_row(record, length).and_then(|(mutant, cells)| Some((mutant, cells?))));
                }
            });
            page.others.push(OtherList {
                positions: tests.iter().map(|it| theirs.get(it).copied()).collect(),
                rows,
            });
        }
        page.rank_others();

        let mut logbook = Logbook::new(entry.folder());
        logbook.add(&Vec::from_iter(
            [Kind::Tests as u8].into_iter().chain(tests.iter().flat_map(|it| it.to_le_bytes())),
        ));
        let (inputs, next_flush) = (Arc::clone(inputs), Instant::now());
        let writer =
            Writer { logbook, held: VecDeque::new(), inputs, next_flush, is_spoilt: false, _entry: entry };
        page.writer = Some(Mutex::new(writer));
        Ok(page)
    }

    pub fn add(&mut self, known: Foreknowledge, identities: &[Identity]) {
        let theirs: FxHashMap<u64, u32> = known.tests.into_iter().zip(0..).collect();
        self.others.push(OtherList {
            positions: identities.iter().map(|test| theirs.get(&test.whole).copied()).collect(),
            rows: known
                .rows
                .into_iter()
                .map(|(mutant, cells)| (mutant, cells.into_iter().collect()))
                .collect(),
        });
        self.rank_others();
    }

    /// What these very tests did to the mutant.
    pub fn whole(&self, mutant: &Mutant) -> Option<Judgement> {
        Some(self.known.get(&key(mutant))?.as_ref().map(|cells| cells.iter().collect()))
    }

    /// What some of these tests did to it.
    pub fn part(&self, mutant: &Mutant) -> Option<Part<'_>> {
        let ours = key(mutant);
        self.others
            .iter()
            .find_map(|other| Some(Part { positions: &other.positions, cells: other.rows.get(&ours)? }))
    }

    /// Says how much is reused.
    pub fn announce(&self, battery: &str, mutants: &[&Mutant], progress: &dyn Progress) {
        let is_known = |mutant: &Mutant| self.known.contains_key(&key(mutant));
        let whole = mutants.iter().filter(|mutant| is_known(mutant)).count();
        let partly = mutants.iter().filter(|mutant| !is_known(mutant) && self.part(mutant).is_some()).count();
        let mut message = format!("reusing {whole} of {} verdicts of {battery}", mutants.len());
        if partly > 0 {
            message += &format!(", and running only the new tests for {partly}");
        }
        if whole + partly > 0 {
            progress.warn(&Diagnostic::new(Severity::Note, message));
        }
    }

    pub fn note_switched(&self, mutant: &Mutant, cells: &[Cell]) -> Result<()> {
        self.note(if is_separable(cells) { Kind::Separable } else { Kind::Inseparable }, mutant, cells)
    }

    /// Alone, every test counts as reaching the mutant, and why it had to be alone may lie in any test.
    pub fn note_alone(&self, mutant: &Mutant, judgement: &Judgement) -> Result<()> {
        match judgement {
            Some(cells) => self.note(Kind::Inseparable, mutant, cells),
            None => self.note(Kind::Unviable, mutant, &[]),
        }
    }

    /// Writes what is still unwritten, once a stage has come to its end.
    pub fn flush(&self) -> Result<()> {
        self.writer
            .iter()
            .try_for_each(|writer| writer.lock().expect("workers do not panic").flush(Instant::now()))
    }

    fn rank_others(&mut self) {
        self.others.retain(|other| other.positions.iter().any(Option::is_some));
        self.others.sort_by_cached_key(|other| other.positions.iter().filter(|it| it.is_none()).count());
    }

    fn note(&self, kind: Kind, mutant: &Mutant, cells: &[Cell]) -> Result<()> {
        let Some(writer) = &self.writer else { return Ok(()) };
        assert!(kind == Kind::Unviable || cells.len() == self.tests, "there is a cell for each test");
        let mut record = vec![kind as u8];
        record.extend(key(mutant).to_le_bytes());
        cells.iter().copied().collect::<Cells>().write_to(&mut record)?;
        let mut writer = writer.lock().expect("workers do not panic");
        let now = Instant::now();
        writer.held.push_back((now, record));
        if now < writer.next_flush { Ok(()) } else { writer.flush(now - GRACE) }
    }
}

impl Foreknowledge {
    /// More tests, with the cells of each mutant that has any.
    pub fn extend<'m>(&mut self, tests: &[Identity], rows: impl Iterator<Item = (&'m Mutant, Vec<Cell>)>) {
        let mut before = std::mem::take(&mut self.rows);
        for (mutant, cells) in rows.filter(|(_, cells)| is_separable(cells)) {
            if let Some(mut row) = before.remove(&key(mutant)).or(self.tests.is_empty().then(Vec::new)) {
                row.extend(cells);
                self.rows.insert(key(mutant), row);
            }
        }
        self.tests.extend(tests.iter().map(|test| test.whole));
    }
}

impl Part<'_> {
    /// The tests of a reach that are still to run.
    pub fn rest_of(self, reach: &[Reach]) -> Vec<Reach> {
        let mut rest: Vec<Reach> = Vec::new();
        for &Reach { ref tests, first_step } in reach {
            for test in tests.clone().filter(|&test| self.positions[test].is_none()) {
                match rest.last_mut().filter(|last| (last.tests.end, last.first_step) == (test, first_step)) {
                    Some(last) => last.tests.end += 1,
                    None => rest.push(Reach { tests: test..test + 1, first_step }),
                }
            }
        }
        rest
    }

    /// Joins it with the cells of the rest. `None` if running all the tests together could give others.
    pub fn join(self, rest: &[Cell]) -> Option<Vec<Cell>> {
        let cell =
            |(position, &new): (&Option<u32>, &Cell)| position.map_or(new, |at| self.cells.get(at as usize));
        is_separable(rest).then(|| self.positions.iter().zip(rest).map(cell).collect())
    }
}

impl Writer {
    /// Writes the verdicts up to this time.
    /// Looking at the inputs takes a while in a large project, so quick verdicts are written several at a time.
    fn flush(&mut self, until: Instant) -> Result<()> {
        let due = self.held.partition_point(|(time, _)| *time <= until);
        if due == 0 {
            return Ok(());
        }
        self.held.drain(..due).for_each(|(_, record)| self.logbook.add(&record));
        let started = Instant::now();
        self.is_spoilt = self.is_spoilt || !self.inputs.hold();
        let flushed = if self.is_spoilt { Ok(()) } else { self.logbook.flush() };
        self.is_spoilt |= flushed.is_err();
        self.next_flush = Instant::now() + (started.elapsed() * 50).min(Duration::from_secs(5));
        flushed
    }
}

/// A seeded fault may make an operator's very edit, and yet be reached by more tests, since its switch is wider.
fn key(mutant: &Mutant) -> u64 {
    digest((&mutant.id, &mutant.edits))
}

/// Once one test hangs, the limits of the others depend on it.
fn is_separable(cells: &[Cell]) -> bool {
    !cells.contains(&Cell::Hung)
}

/// `None` if the record is no mutant's.
fn read_row(record: &[u8], tests: usize) -> Option<(u64, Option<Cells>)> {
    let (&kind, record) = record.split_first().filter(|(kind, _)| **kind != Kind::Tests as u8)?;
    let (&mutant, mut cells) = record.split_first_chunk()?;
    let cells =
        if kind == Kind::Unviable as u8 { None } else { Some(Cells::read_from(&mut cells, tests).ok()?) };
    Some((u64::from_le_bytes(mutant), cells))
}
