//! What a test did on the original, as its recording tells.

use rayon::prelude::*;

use super::pool::{Case, Pool};
use crate::Result;
use crate::protocol::{Job, Limits, Mode, Note, Outcome, Reader, Recording};

/// Of one step of a generated test, or of the whole of a crate's own test.
#[derive(Clone, Default)]
pub struct Work<'a> {
    pub ticks: u64,
    pub calls: u64,
    pub slots: Vec<u32>,
    pub step: usize,
    pub public: &'a [u8],
    pub private: &'a [u8],
}

/// Runs the cases on the original, in parallel, and marks those that prove impure.
pub fn record(
    pool: &Pool,
    cases: &mut [Case],
    slots: u32,
    hash_seed: u64,
    limits: Limits,
) -> Result<Vec<Recording>> {
    let job = Job { mode: Mode::Record, slots, hash_seed, limits, ..Job::default() };
    let chunk = cases.len().div_ceil(8 * rayon::current_num_threads()).clamp(1, 4096);
    let chunks = cases.par_chunks_mut(chunk).with_max_len(1).map(|cases| pool.run(&job, cases));
    Ok(chunks.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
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
            works.push(Work { ticks, calls, slots, ..Work::default() });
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
