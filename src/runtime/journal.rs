//! A job's progress and results, in memory that outlives the child that writes them.

use crate::protocol::{Job, Note, Outcome, Reader, Recording, Writer};
use crate::sys;

/// Address space only: a page is taken when it is first written.
const MAX_TASKS: usize = 1 << 24;
const MAX_REQUEST: usize = 1 << 29;
const MAX_NOTES: usize = 1 << 31;

#[repr(C)]
pub struct Journal {
    /// The task that is running, or is the next to.
    pub task: usize,
    /// The step that a generated test has got to.
    pub step: u32,
    /// The step at which the task before ended.
    pub last_step: u32,
    /// Set while private state is read. Whatever goes wrong then, only the `trace` oracle sees.
    pub is_prying: bool,
    /// Whether this task has already died while prying.
    pub died_prying: bool,
    /// Set by a child that exits of its own will, between tasks.
    pub has_retired: bool,
    /// The job's tests that ran out of ticks.
    pub hangs: u32,
    /// Whether the child has yet to finish a task.
    pub is_fresh: bool,
    /// Changes with each task, and comes with its milliseconds and bytes of memory. No limits means that none is running.
    pub progress: u64,
    pub limits: Option<(u64, u64)>,
    pub jobs_begun: u64,
    /// Of the job's request. 0 once its reply is sent.
    request_length: usize,
    request: [u8; MAX_REQUEST],
    notes_end: usize,
    entries: [Entry; MAX_TASKS],
    notes: [u8; MAX_NOTES],
}

#[derive(Clone, Copy)]
pub struct Entry {
    pub outcome: Outcome,
    pub micros: u64,
    notes_end: usize,
}

static mut JOURNAL: *mut Journal = std::ptr::null_mut();

pub(crate) fn create() {
    // SAFETY: the server is single-threaded, and all zeros is a value of every field.
    unsafe { JOURNAL = sys::shared_zeros(size_of::<Journal>()).cast() };
}

pub(crate) fn journal() -> &'static mut Journal {
    // SAFETY: `create` comes first. The server writes only while no child lives, and a child only from the
    // thread that runs its tests.
    unsafe { &mut *JOURNAL }
}

impl Journal {
    /// The job under way. The server and a child take turns at it, and either may begin or end it.
    pub fn job(&self) -> Option<Job> {
        self.has_job().then(|| Job::read(&mut Reader(&self.request[..self.request_length])))
    }

    pub fn has_job(&self) -> bool {
        self.request_length > 0
    }

    pub fn begin(&mut self, request: &[u8]) {
        self.request[..request.len()].copy_from_slice(request);
        (self.hangs, self.jobs_begun) = (0, self.jobs_begun + 1);
        (self.request_length, self.task, self.notes_end, self.died_prying) = (request.len(), 0, 0, false);
    }

    pub fn note(&mut self, notes: &Writer) {
        self.notes[self.notes_end..][..notes.0.len()].copy_from_slice(&notes.0);
        self.notes_end += notes.0.len();
    }

    pub fn note_message(&mut self, message: &str) {
        let mut notes = Writer(vec![Note::Message as u8]);
        notes.bytes(message.as_bytes());
        self.note(&notes);
    }

    /// Drops what the running task has noted, so that it can start again.
    pub fn rewind(&mut self) {
        self.notes_end = self.previous().map_or(0, |entry| entry.notes_end);
    }

    pub fn finish(&mut self, outcome: Outcome, micros: u64) {
        self.entries[self.task] = Entry { outcome, micros, notes_end: self.notes_end };
        (self.last_step, self.died_prying, self.is_fresh) = (self.step, false, false);
        self.task += 1;
    }

    pub fn previous(&self) -> Option<&Entry> {
        self.finished().last()
    }

    pub fn finished(&self) -> &[Entry] {
        &self.entries[..self.task]
    }

    /// Ends the job, and gives its reply.
    pub fn end(&mut self, peak_memory: u64) -> Writer {
        let (mut out, mut start) = (Writer::default(), 0);
        for &Entry { outcome, micros, notes_end } in self.finished() {
            let notes = self.notes[start..notes_end].to_vec();
            Recording { outcome, micros, peak_memory, notes }.write(&mut out);
            start = notes_end;
        }
        (self.request_length, self.limits) = (0, None);
        out
    }
}
