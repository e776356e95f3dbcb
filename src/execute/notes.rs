//! What a test did on the original, as its recording tells.

use rayon::prelude::*;

use super::pool::{Case, Pool};
use crate::Result;
use crate::protocol::{Job, Limits, MAX_LOG, Mode, Note, Outcome, Reader, Recording};

/// Of one step of a generated test, or of the whole of a crate's own test.
#[derive(Clone, Default)]
pub struct Work<'a> {
    pub ticks: u64,
    pub calls: u64,
    pub slots: Vec<u32>,
    pub log: Vec<u32>,
    pub step: usize,
    pub public: &'a [u8],
    pub private: &'a [u8],
}

/// The functions that a crate's own test entered, by their ids, with `None` for each exit.
pub struct Trace {
    pub events: Vec<Option<u32>>,
    /// Why it may be incomplete.
    pub flaw: Option<String>,
}

/// A test of the original that needs more than this does not end.
pub const PATIENT: Limits =
    Limits { multiple: 0, extra_ticks: u64::MAX, extra_millis: 600_000, memory_bytes: 16 << 30 };

impl Trace {
    pub fn of_test(recording: &Recording) -> Self {
        let log = read(recording).0.pop().unwrap_or_default().log;
        let flaw = (log.len() == MAX_LOG).then(|| format!("makes more than {} calls", MAX_LOG / 2));
        let flaw = flaw.or_else(|| (recording.outcome != Outcome::Passed).then(|| failure(recording)));
        Self { events: log.into_iter().map(|entry| (entry != 0).then_some(entry)).collect(), flaw }
    }
}

/// Runs the cases on the original, in parallel, and raises the access of those that need more.
pub fn record(pool: &Pool, cases: &mut [Case], job: Job, limits: Limits) -> Result<Vec<Recording>> {
    pool.run_apart(&Job { mode: Mode::Record, limits, ..job }, cases)
}

/// Runs the cases on the original, and then once more in the same processes.
pub fn record_twice(pool: &Pool, cases: &[Case], job: Job, limits: Limits) -> Result<[Vec<Recording>; 2]> {
    let job = Job { mode: Mode::Record, limits, ..job };
    let chunks = cases.par_chunks(4096).map(|cases| pool.run(&job, &mut cases.repeat(2)));
    let mut runs = [Vec::new(), Vec::new()];
    for mut both in chunks.collect::<Result<Vec<_>>>()? {
        runs[1].extend(both.split_off(both.len() / 2));
        runs[0].extend(both);
    }
    Ok(runs)
}

/// The work that was noted, and why the test failed if it says.
pub fn read(recording: &Recording) -> (Vec<Work<'_>>, Option<String>) {
    let (mut works, mut message): (Vec<Work>, _) = (Vec::new(), None);
    let mut notes = Reader(&recording.notes);
    while !notes.0.is_empty() {
        let note = notes.byte();
        if note == Note::Work as u8 {
            let (ticks, calls) = (notes.number(), notes.number());
            let slots = std::iter::from_fn(|| (notes.number() as u32).checked_sub(1)).collect();
            let log = (0..notes.number()).map(|_| notes.number() as u32).collect();
            works.push(Work { ticks, calls, slots, log, ..Work::default() });
        } else if note == Note::Observed as u8 {
            let work = works.last_mut().expect("observations follow the work of their step");
            (work.step, work.public, work.private) = (notes.number() as usize, notes.bytes(), notes.bytes());
        } else {
            message = Some(String::from_utf8_lossy(notes.bytes()).into_owned());
        }
    }
    (works, message)
}

/// How a test failed, to follow "it".
pub fn failure(recording: &Recording) -> String {
    let how = match recording.outcome {
        Outcome::Panicked => "panics",
        Outcome::Aborted => "aborts or exits",
        Outcome::Segfaulted => "overflows its stack or faults",
        Outcome::OverMemory => "uses too much memory",
        outcome if outcome.is_over_limit() => "does not end",
        _ => "fails",
    };
    read(recording).1.map_or_else(|| how.to_owned(), |message| format!("{how}: {message}"))
}
