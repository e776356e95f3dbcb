//! Runs generated tests, which are data, through a subject's driver, and compares what it observes.

use std::fmt::{Debug, Write};
use std::hash::RandomState;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::journal::journal;
use crate::protocol::{self, Digest, Job, Mode, Note, Outcome, Reader, ScriptStep, Tag, Writer};
use crate::purity::Image;
use crate::server::{self, Tests};
use crate::switch::{self, board};
use crate::sys;

/// Builds one setup's objects, then takes each step that `Runner::next_call` gives.
pub type Setup = fn(&mut Runner);

pub struct Runner {
    setups: &'static [Setup],
    steps: &'static [ScriptStep<'static>],
    /// By observation, whether it varies between runs of the original and so is left out.
    muted: &'static [u8],
    /// Without its tasks.
    job: Job,
    /// The running test's steps, and the outcome so far after each that has run.
    path: Vec<u32>,
    outcomes: Vec<Outcome>,
    depth: usize,
    /// The steps before this one run only to bring the objects into their state.
    first_observed: usize,
    outcome: Outcome,
    fuel: u64,
    args: Reader<'static>,
    is_observing: bool,
    public: Writer,
    private: Writer,
    is_private: bool,
    text: String,
    hash_keys: Option<*mut [usize; 2]>,
}

// SAFETY: `hash_keys` is set and used only on the thread that hosts the tests.
unsafe impl Send for Runner {}

/// Serves the script that the first argument names.
pub fn main(setups: &'static [Setup]) -> ! {
    let mut script = server::read_argument();
    let muted = script.bytes();
    let next_step = || (!script.0.is_empty()).then(|| ScriptStep::read(&mut script));
    let steps = sys::shared_copy(&Vec::from_iter(std::iter::from_fn(next_step)));
    let mut runner = Runner {
        setups,
        steps,
        muted,
        job: Job::default(),
        path: Vec::new(),
        outcomes: Vec::new(),
        depth: 0,
        first_observed: 0,
        outcome: Outcome::Passed,
        fuel: 0,
        args: Reader(&[]),
        is_observing: false,
        public: Writer::default(),
        private: Writer::default(),
        is_private: false,
        text: String::new(),
        hash_keys: None,
    };
    server::serve(&mut runner, &[])
}

/// What a driver calls.
impl Runner {
    /// Ends the step before, and gives the number of the next call.
    pub fn next_call(&mut self) -> Option<u32> {
        self.end_step();
        if self.job.mode == Mode::FirstKill && self.outcome.is_kill() {
            return None;
        }
        self.begin_step(self.depth + 1);
        (self.depth + 1 < self.path.len()).then(|| self.step().call)
    }

    /// Makes a call that refuses by panicking. Any other panic goes on as a crash.
    pub fn refusing<R>(&mut self, call: impl FnOnce() -> R) -> Option<R> {
        if !self.step().expects_refusal {
            return Some(call());
        }
        catch_unwind(AssertUnwindSafe(call)).ok()
    }

    pub fn args(&mut self) -> &mut Reader<'static> {
        &mut self.args
    }

    /// Marks the end of the call and the start of the observations.
    pub fn called(&mut self) {
        board().is_tracing = false;
    }

    /// Whether the observation with this number is wanted. If so, the driver writes one value.
    pub fn wants(&mut self, observation: usize) -> bool {
        if self.is_observing && self.muted[observation] != 0 {
            self.out().tag(Tag::Any);
            return false;
        }
        self.is_observing
    }

    /// Whether private observations are wanted. If so, all that follow in this step are private.
    pub fn pries(&mut self) -> bool {
        self.is_private = self.is_observing && self.outcome == Outcome::Passed;
        journal().is_prying = self.is_private;
        self.is_private
    }

    pub fn out(&mut self) -> &mut Writer {
        if self.is_private { &mut self.private } else { &mut self.public }
    }

    pub fn debug(&mut self, value: Option<&dyn Debug>) {
        let mut text = std::mem::take(&mut self.text);
        text.clear();
        if let Some(value) = value {
            _ = write!(text, "{value:?}");
        }
        self.out().text(&text);
        self.text = text;
    }

    pub fn digest(&mut self, digest: Digest) {
        self.out().int(digest.0.into());
    }

    pub fn messages(&mut self) {
        self.digest(board().messages);
    }
}

impl Runner {
    fn step(&self) -> &ScriptStep<'static> {
        &self.steps[self.path[self.depth] as usize]
    }

    fn begin_step(&mut self, depth: usize) {
        self.depth = depth;
        journal().step = depth as u32;
        self.args = Reader(self.step().args);
        self.is_observing = depth >= self.first_observed;
        self.fuel = self.job.limits.ticks(self.step().ticks, journal().hangs);
        let board = board();
        board.fuel = self.fuel;
        board.is_tracing = self.is_observing && self.outcome == Outcome::Passed;
        (board.messages, board.unit) = (Digest::new(), 0);
        if self.job.mode == Mode::Record {
            switch::forget_work();
        }
    }

    fn end_step(&mut self) {
        if !self.is_observing {
            return;
        }
        let step = *self.step();
        if self.job.mode == Mode::Record {
            let mut notes = Writer::default();
            switch::note_work(self.fuel, &mut notes);
            notes.numbers(&[Note::Observed as u64, self.path[self.depth].into()]);
            notes.bytes(&self.public.0);
            notes.bytes(&self.private.0);
            journal().note(&notes);
        } else if self.outcome < Outcome::Failed && Digest::of(&self.public.0) != step.public {
            let is_as_predicted = protocol::agree(step.predicted, &self.public.0);
            self.outcome = if is_as_predicted { Outcome::OutputDiffers } else { Outcome::Failed };
        } else if self.is_private && Digest::of(&self.private.0) != step.private {
            self.outcome = Outcome::TraceDiffers;
        }
        self.outcomes.resize(self.depth, Outcome::Passed);
        self.outcomes.push(self.outcome);
        self.clear_observations();
    }

    fn clear_observations(&mut self) {
        self.public.0.clear();
        self.private.0.clear();
        (self.is_private, self.is_observing, journal().is_prying) = (false, false, false);
    }

    /// Makes `path` the test that ends at this step. Returns how many steps it shares with the path before.
    fn follow(&mut self, mut step: u32) -> usize {
        let length = self.steps[step as usize].depth as usize + 1;
        self.path.resize(length, u32::MAX);
        for depth in (0..length).rev() {
            if self.path[depth] == step {
                return depth + 1;
            }
            self.path[depth] = step;
            step = self.steps[step as usize].parent;
        }
        0
    }

    /// Gives hash maps the same order in every test, whatever ran before.
    fn reset_hash_keys(&self) {
        if let Some(keys) = self.hash_keys {
            // SAFETY: these are this thread's keys, and any pair of numbers is valid.
            unsafe { *keys = [self.job.hash_seed as usize; 2] };
        }
    }
}

impl Tests for Runner {
    fn host(&mut self, job: &Job, work: &mut (dyn FnMut(&mut dyn Tests) + Send)) {
        self.job.hash_seed = job.hash_seed;
        server::on_thread("generated", job, &mut || {
            // SAFETY: a `RandomState` is two numbers. Making one adds 1 to the first of the thread's pair.
            let [first, second]: [usize; 2] = unsafe { std::mem::transmute(RandomState::new()) };
            self.hash_keys = Image::take().and_then(|image| {
                image.find([first.wrapping_add(1), second]).or(image.find([first, second.wrapping_add(1)]))
            });
            self.reset_hash_keys();
            // A first print gives the thread an id, which would look like a test's doing.
            drop(std::io::stdout().lock());
            work(self);
        });
    }

    fn image(&mut self) -> Option<Image> {
        Image::take()
    }

    fn run(&mut self, job: &Job, position: usize) -> Outcome {
        let task = &job.tasks[position];
        let mut shared = 0;
        self.job = Job { tasks: Vec::new(), ..*job };
        let starts_again =
            job.mode == Mode::Record && position > 0 && task.test <= job.tasks[position - 1].test;
        if let Some(previous) = journal().previous().filter(|_| job.mode != Mode::Plain && !starts_again) {
            if self.path.is_empty() {
                self.follow(job.tasks[position - 1].test);
            }
            shared = self.follow(task.test);
            // The test before crashed or hung in a step that this one takes too.
            if previous.outcome >= Outcome::Panicked && (journal().last_step as usize) < shared {
                journal().step = journal().last_step;
                return previous.outcome;
            }
        } else {
            self.follow(task.test);
        }
        self.outcomes.truncate(shared);
        self.first_observed = self.outcomes.len().max(task.first_step as usize);
        self.outcome = self.outcomes.last().copied().unwrap_or(Outcome::Passed);
        if journal().died_prying {
            self.outcome = self.outcome.max(Outcome::TraceDiffers);
        }
        let setup = self.setups[self.steps[self.path[0] as usize].call as usize];
        self.begin_step(0);
        let panic = catch_unwind(AssertUnwindSafe(|| setup(self))).err();
        self.reset_hash_keys();
        let Some(panic) = panic else {
            self.end_step();
            return self.outcome;
        };
        if journal().is_prying && job.mode != Mode::Record {
            // Dying lets the server start the test again without prying.
            std::process::abort();
        }
        self.clear_observations();
        server::explain(job, server::panic_message(&*panic).unwrap_or("a panic"));
        Outcome::Panicked
    }
}
