//! Runs tests on each worker's servers, so that none is affected by another.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, RwLock};

use rayon::prelude::*;

use super::confine::Confinement;
use super::copy::WorkingCopy;
use super::project::Project;
use super::room;
use super::server::{Program, Server};
use super::turns::Turns;
use crate::Result;
use crate::protocol::{Access, Job, Outcome, Recording, Task};

/// One test of one program.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub program: usize,
    pub task: Task,
    /// The least that it is known to need.
    pub access: Access,
    /// Its ticks on the original, or more if its time shows work that ticks miss. It may change no result.
    pub effort: u64,
}

impl Case {
    pub fn new(program: usize, test: u32, access: Access) -> Self {
        Self { program, task: Task { test, ..Task::default() }, access, effort: 0 }
    }
}

pub struct Pool<'a> {
    programs: &'a [Program],
    confinement: &'a Confinement,
    turns: Option<&'a Turns>,
    temporary: PathBuf,
    /// Unsealed tests hold this shared, and exclusively when they must have the system to themselves.
    copy: RwLock<&'a mut WorkingCopy>,
    /// Counts of the tests with full access.
    writers_started: AtomicUsize,
    writers_ended: AtomicUsize,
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
            turns: project.turns.as_ref(),
            temporary,
            copy: RwLock::new(copy),
            writers_started: AtomicUsize::new(0),
            writers_ended: AtomicUsize::new(0),
            workers: (0..rayon::current_num_threads()).map(worker).collect(),
        })
    }

    /// Runs the cases under a job that has no tasks, and raises the access of those that need more.
    pub fn run(&self, job: &Job, cases: &mut [Case]) -> Result<Vec<Recording>> {
        let mut recordings = Vec::with_capacity(cases.len());
        let is_decided = |recordings: &[Recording]| recordings.iter().any(|it| job.ends_with(it.outcome));
        for batch in cases.chunk_by_mut(|a, b| (a.program, a.access) == (b.program, b.access)) {
            let start = recordings.len();
            if batch[0].access == Access::Sealed {
                let tasks = batch.iter().map(|case| case.task).collect();
                recordings.extend(self.send(batch[0].program, Job { tasks, ..*job })?);
            }
            recordings.resize(start + batch.len(), SKIPPED);
            let mut is_over = is_decided(&recordings[start..]);
            for (case, recording) in batch.iter_mut().zip(&mut recordings[start..]) {
                if !is_over && case.access != Access::Sealed {
                    *recording = self.run_unsealed(job, case)?;
                }
                while !is_over && recording.outcome == Outcome::NeedsSystem {
                    case.access = if case.access == Access::Sealed { Access::Reading } else { Access::Full };
                    *recording = self.run_unsealed(job, case)?;
                }
                if recording.outcome == Outcome::NeedsSystem {
                    *recording = SKIPPED;
                }
                is_over |= is_decided(std::slice::from_ref(recording));
            }
            if is_over {
                break;
            }
        }
        recordings.resize(cases.len(), SKIPPED);
        Ok(recordings)
    }

    /// As `run`, on all workers, for a job in which no test depends on those before it.
    pub fn run_apart(&self, job: &Job, cases: &mut [Case]) -> Result<Vec<Recording>> {
        let chunk = cases.len().div_ceil(8 * rayon::current_num_threads()).clamp(1, 4096);
        let chunks = cases.par_chunks_mut(chunk).with_max_len(1).map(|cases| self.run(job, cases));
        Ok(chunks.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    /// Ends the servers, so that later tests run at other addresses.
    pub fn restart(&self) {
        for worker in &self.workers {
            worker.lock().expect("workers do not panic").fill_with(|| None);
        }
    }

    /// A test that writes or binds a port may clash with any that is not sealed. So one that ran beside it
    /// and failed, or that may have seen its changes, runs again alone.
    fn run_unsealed(&self, job: &Job, case: &Case) -> Result<Recording> {
        let job = Job { access: case.access, tasks: vec![case.task], ..*job };
        let is_writer = case.access == Access::Full;
        let run = |is_alone: bool| -> Result<Recording> {
            let _turn =
                self.turns.filter(|_| is_writer || is_alone).map(|turns| turns.take(is_alone)).transpose()?;
            let recording = self.send(case.program, job.clone())?.remove(0);
            let temporary = self.temporary_folder();
            if is_writer && std::fs::read_dir(&temporary).map_or(true, |mut entries| entries.next().is_some())
            {
                _ = fs_err::remove_dir_all(&temporary);
                fs_err::create_dir_all(&temporary)?;
            }
            Ok(recording)
        };
        let copy = self.copy.read().expect("workers do not panic");
        let own = usize::from(is_writer);
        let ended_before = self.writers_ended.load(Ordering::SeqCst);
        self.writers_started.fetch_add(own, Ordering::SeqCst);
        let recording = run(false);
        let started = self.writers_started.load(Ordering::SeqCst);
        // Another shard has the same writers, and we cannot see when they run.
        let had_company = started - ended_before > own || self.turns.is_some() && started > 0;
        let is_disturbed = (is_writer || had_company) && copy.is_disturbed();
        drop(copy);
        let is_sound = |it: &Recording| {
            !had_company || !is_disturbed && matches!(it.outcome, Outcome::Passed | Outcome::NeedsSystem)
        };
        let settled = recording.and_then(|recording| {
            if is_sound(&recording) && !is_disturbed {
                return Ok(recording);
            }
            let mut copy = self.copy.write().expect("workers do not panic");
            copy.restore()?;
            if is_sound(&recording) {
                return Ok(recording);
            }
            let recording = run(true);
            copy.restore().and(recording)
        });
        // Only now, since its changes were there for others to see until they were undone.
        self.writers_ended.fetch_add(own, Ordering::SeqCst);
        let recording = settled?;
        if is_writer && recording.outcome != Outcome::Passed {
            self.rule_out_full_disk(&job, case)?;
        }
        Ok(recording)
    }

    /// A test may have removed what it wrote before it failed, so where space is short the original has to show that it fits.
    fn rule_out_full_disk(&self, job: &Job, case: &Case) -> Result<()> {
        room::check(&self.temporary, room::RESERVE)?;
        let ample =
            room::check(&self.temporary, room::AMPLE).and(room::check(&std::env::temp_dir(), room::AMPLE));
        let control = || self.run_unsealed(&Job { active: 0, ..job.clone() }, case);
        if ample.is_err() && job.active != 0 && control()?.outcome != Outcome::Passed {
            ample
        } else {
            Ok(())
        }
    }

    fn send(&self, program: usize, mut job: Job) -> Result<Vec<Recording>> {
        job.stack_bytes = job.stack_bytes.max(self.programs[program].stack_bytes());
        job.has_harmless_statics = self.programs[program].has_harmless_statics;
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
