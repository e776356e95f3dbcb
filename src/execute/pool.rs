//! Runs tests on each worker's servers, so that none is affected by another.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, RwLock};

use super::confine::Confinement;
use super::copy::WorkingCopy;
use super::project::Project;
use super::server::{Program, Server};
use crate::Result;
use crate::protocol::{Job, Mode, Outcome, Recording, Task};

/// One test of one program.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub program: usize,
    pub task: Task,
    /// Whether it uses files, sockets or processes even on the original.
    pub is_impure: bool,
}

pub struct Pool<'a> {
    programs: &'a [Program],
    confinement: &'a Confinement,
    temporary: PathBuf,
    /// Impure tests hold this shared, and exclusively when they must have the system to themselves.
    copy: RwLock<&'a mut WorkingCopy>,
    /// Counts each start and each end of an impure test.
    impure_events: AtomicUsize,
    impure_running: AtomicUsize,
    workers: Vec<Mutex<Vec<Option<Server>>>>,
}

const SKIPPED: Recording =
    Recording { outcome: Outcome::Skipped, micros: 0, peak_memory: 0, notes: Vec::new() };

impl<'a> Pool<'a> {
    /// Has a worker for each thread of the current rayon pool.
    pub fn new(programs: &'a [Program], project: &'a mut Project) -> Result<Self> {
        let (temporary, confinement) = (project.workshop.kept_folder("tmp")?, &project.confinement);
        let copy = &mut project.copy;
        copy.settle();
        let worker = |_| Mutex::new(programs.iter().map(|_| None).collect());
        Ok(Self {
            programs,
            confinement,
            temporary,
            copy: RwLock::new(copy),
            impure_events: AtomicUsize::new(0),
            impure_running: AtomicUsize::new(0),
            workers: (0..rayon::current_num_threads()).map(worker).collect(),
        })
    }

    /// Runs the cases under a job that has no tasks, and marks those that prove impure.
    pub fn run(&self, job: &Job, cases: &mut [Case]) -> Result<Vec<Recording>> {
        let mut recordings = Vec::with_capacity(cases.len());
        let is_decided = |recordings: &[Recording]| {
            job.mode == Mode::FirstKill && recordings.iter().any(|recording| recording.outcome.is_kill())
        };
        for batch in cases.chunk_by_mut(|a, b| (a.program, a.is_impure) == (b.program, b.is_impure)) {
            let start = recordings.len();
            if !batch[0].is_impure {
                let tasks = batch.iter().map(|case| case.task).collect();
                recordings.extend(self.send(batch[0].program, Job { tasks, ..*job })?);
            }
            recordings.resize(start + batch.len(), SKIPPED);
            let mut is_over = is_decided(&recordings[start..]);
            for (case, recording) in batch.iter_mut().zip(&mut recordings[start..]) {
                if !is_over && (case.is_impure || recording.outcome == Outcome::NeedsSystem) {
                    case.is_impure = true;
                    *recording = self.run_impure(job, case)?;
                    is_over = is_decided(std::slice::from_ref(recording));
                }
            }
            if is_over {
                break;
            }
        }
        recordings.resize(cases.len(), SKIPPED);
        Ok(recordings)
    }

    /// Ends the servers, so that later tests run at other addresses.
    pub fn restart(&self) {
        for worker in &self.workers {
            worker.lock().expect("workers do not panic").fill_with(|| None);
        }
    }

    /// Two such tests may clash over a path or a port. So one that fails beside another runs again, alone.
    fn run_impure(&self, job: &Job, case: &Case) -> Result<Recording> {
        let job = Job { is_impure: true, tasks: vec![case.task], ..*job };
        let run = || -> Result<Recording> {
            let recording = self.send(case.program, job.clone())?.remove(0);
            let temporary = self.temporary_folder();
            if std::fs::read_dir(&temporary).map_or(true, |mut entries| entries.next().is_some()) {
                _ = fs_err::remove_dir_all(&temporary);
                fs_err::create_dir_all(&temporary)?;
            }
            Ok(recording)
        };
        let copy = self.copy.read().expect("workers do not panic");
        let events = self.impure_events.fetch_add(1, Ordering::SeqCst);
        let had_company = self.impure_running.fetch_add(1, Ordering::SeqCst) > 0;
        let recording = run();
        let is_disturbed = copy.is_disturbed();
        self.impure_running.fetch_sub(1, Ordering::SeqCst);
        let had_company = self.impure_events.fetch_add(1, Ordering::SeqCst) != events + 1 || had_company;
        drop(copy);
        let recording = recording?;
        if !is_disturbed && (!had_company || recording.outcome == Outcome::Passed) {
            return Ok(recording);
        }
        let mut copy = self.copy.write().expect("workers do not panic");
        copy.restore()?;
        if self.workers.len() == 1 {
            return Ok(recording);
        }
        let recording = run();
        copy.restore()?;
        recording
    }

    fn send(&self, program: usize, mut job: Job) -> Result<Vec<Recording>> {
        job.stack_bytes = job.stack_bytes.max(self.programs[program].stack_bytes());
        let mut servers = self.workers[worker_number()].lock().expect("workers do not panic");
        let server = match &mut servers[program] {
            Some(server) => server,
            empty => {
                let temporary = self.temporary_folder();
                fs_err::create_dir_all(&temporary)?;
                empty.insert(Server::start(&self.programs[program], &temporary, self.confinement)?)
            }
        };
        server.run(&job)
    }

    fn temporary_folder(&self) -> PathBuf {
        self.temporary.join(worker_number().to_string())
    }
}

fn worker_number() -> usize {
    rayon::current_thread_index().unwrap_or(0)
}
