//! Takes jobs from the harness and runs them in forked children, so that it never runs subject code itself.

use std::any::Any;
use std::fs::File;
use std::mem::ManuallyDrop;
use std::os::fd::FromRawFd;
use std::time::Instant;

use crate::journal::{self, journal};
use crate::protocol::{self, Access, Job, Mode, Outcome, Reader, Task, Writer};
use crate::purity::Image;
use crate::seal;
use crate::switch::{self, board};
use crate::sys;
use crate::watch::{Ending, Watch};

/// The tests that one program can run.
pub trait Tests {
    /// Called once in the server, before its first child. It must leave no thread running.
    fn prepare(&mut self, _: &Job) {}

    /// Calls `work`, in a child, on the thread that is to call `run`.
    fn host(&mut self, job: &Job, work: &mut (dyn FnMut(&mut dyn Tests) + Send));

    /// What the statics look like between tests that leave them alone, or `None` if tests never share a process.
    fn image(&mut self) -> Option<Image> {
        None
    }

    /// Holds the child's tests to this access. False if it cannot.
    fn seal(&mut self, access: Access) -> bool {
        seal::seal(access)
    }

    /// Runs the job's task at this position.
    fn run(&mut self, job: &Job, position: usize) -> Outcome;
}

pub(crate) const CONTROL_FD: i32 = 901;

/// Greets the harness, which is on standard input, and serves it until it hangs up.
pub fn serve(tests: &mut dyn Tests, greeting: &[u8]) -> ! {
    take_over();
    _ = protocol::send(&mut *control(), greeting);
    let mut job = next_job();
    job.iter().for_each(|job| tests.prepare(job));
    let (mut peak_memory, mut is_retry, mut watch) = (0, false, Watch::default());
    while let Some(current) = job {
        let (left, memory) = if is_done(&current) {
            reply(std::mem::take(&mut peak_memory));
            (None, 0)
        } else {
            run_child(tests, current, &mut watch, &mut is_retry)
        };
        peak_memory = peak_memory.max(memory);
        job = left.or_else(next_job);
    }
    sys::_exit(0)
}

/// Runs a whole test within its task's budget, and notes its work if the job records.
pub fn metered(job: &Job, task: &Task, test: &mut dyn FnMut() -> Outcome) -> Outcome {
    let fuel = job.limits.ticks(task.ticks, journal().hangs);
    board().fuel = fuel;
    if job.mode != Mode::Record {
        return test();
    }
    switch::forget_work();
    let outcome = test();
    let mut notes = Writer::default();
    switch::note_work(fuel, &mut notes);
    journal().note(&notes);
    outcome
}

/// Runs `work` on a new thread with this name and the job's stack, as libtest does.
pub fn on_thread(name: &str, job: &Job, work: &mut (dyn FnMut() + Send)) {
    let thread = std::thread::Builder::new().name(name.to_owned()).stack_size(job.stack_bytes as usize);
    // SAFETY: the thread is joined before the borrow ends.
    let thread = unsafe { thread.spawn_unchecked(work) };
    thread.expect("a thread can start").join().expect("tests catch their panics");
}

/// Tells the harness why the running test fails.
pub fn explain(job: &Job, message: &str) {
    if job.mode == Mode::Record {
        journal().note_message(message);
    }
}

pub fn panic_message(payload: &(dyn Any + Send)) -> Option<&str> {
    payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied())
}

/// The file that the program's first argument names.
pub fn read_argument() -> Reader<'static> {
    let path = std::env::args_os().nth(1).expect("the harness names a file");
    Reader(sys::shared_copy(&std::fs::read(path).expect("the harness's file is readable")))
}

fn take_over() {
    const RLIMIT_FSIZE: i32 = 1;
    const RLIMIT_CORE: i32 = 4;
    const PR_SET_CHILD_SUBREAPER: i32 = 36;
    const IGNORE: usize = 1;
    const DEFAULT: usize = 0;
    // Shrinking a thread's own arena makes glibc read a file, which a sealed test may not. This is `M_ARENA_MAX`.
    #[cfg(target_env = "gnu")]
    sys::mallopt(-8, 1);
    switch::share();
    journal::create();
    std::panic::set_hook(Box::new(|_| {}));
    // Children inherit what a first panic and a first print set up, instead of each paying for it.
    _ = std::panic::catch_unwind(|| panic!());
    _ = std::io::stdout();
    // SAFETY: the pointers are to live values, and no other thread or handler depends on what changes.
    unsafe {
        // A limit of 1 also stops core dumps that would go to a program.
        sys::setrlimit(RLIMIT_CORE, &[1, 1]);
        sys::setrlimit(RLIMIT_FSIZE, &[1 << 32, 1 << 32]);
        sys::prctl(PR_SET_CHILD_SUBREAPER, 1usize);
        sys::signal(sys::SIGPIPE, IGNORE);
        // The standard library's handler would turn a stack overflow into an abort like any other.
        sys::signal(sys::SIGSEGV, DEFAULT);
        sys::dup3(0, CONTROL_FD, sys::O_CLOEXEC);
        let null = sys::open(c"/dev/null".as_ptr(), sys::O_RDWR);
        for standard in 0..3 {
            sys::dup3(null, standard, 0);
        }
        sys::close(null);
    }
}

fn control() -> ManuallyDrop<File> {
    // SAFETY: `take_over` opened the descriptor, and nothing closes it.
    ManuallyDrop::new(unsafe { File::from_raw_fd(CONTROL_FD) })
}

/// `None` when the harness hangs up.
fn next_job() -> Option<Job> {
    journal().begin(&protocol::receive(&mut *control()).ok()?);
    let job = journal().job()?;
    (board().active, board().slot_limit, board().is_logging) = (job.active, job.slots, job.logs_calls);
    board().is_sealed = job.access == Access::Sealed;
    Some(job)
}

fn reply(peak_memory: u64) {
    _ = protocol::send(&mut *control(), &journal().end(peak_memory).0);
}

fn is_done(job: &Job) -> bool {
    let journal = journal();
    journal.task == job.tasks.len() || journal.previous().is_some_and(|entry| job.ends_with(entry.outcome))
}

/// Lets a child get as far as it can, and accounts for the task that it dies in.
/// Returns the job that is then under way, and the memory that the child used.
fn run_child(tests: &mut dyn Tests, job: Job, watch: &mut Watch, is_retry: &mut bool) -> (Option<Job>, u64) {
    let journal = journal();
    (journal.has_retired, journal.is_prying, journal.is_fresh, board().is_exhausted) =
        (false, false, true, false);
    let jobs_begun = journal.jobs_begun;
    begin_task(&job);
    // SAFETY: this process has one thread.
    let child = unsafe { sys::fork() };
    assert!(child >= 0, "cannot fork");
    if child == 0 {
        work(tests, job);
    }
    let (ending, memory) = watch.wait(child);
    // The kernel or the user may have sent this signal, so it counts only the second time.
    *is_retry = !*is_retry && ending == Ending::Signal(sys::SIGKILL);
    let journal = journal::journal();
    // A job may need a child for each of its tasks, so it is not read again for each.
    let left = if journal.jobs_begun == jobs_begun && journal.has_job() { Some(job) } else { journal.job() };
    let Some(job) = left.as_ref().filter(|job| !journal.has_retired && !is_done(job)) else {
        return (left, memory);
    };
    let outcome = match ending {
        _ if board().is_exhausted => Outcome::OverTicks,
        Ending::Stopped(outcome) => outcome,
        Ending::Signal(sys::SIGSYS) if job.access != Access::Full => Outcome::NeedsSystem,
        Ending::Signal(sys::SIGSEGV) => Outcome::Segfaulted,
        Ending::Signal(_) | Ending::Exit => Outcome::Aborted,
    };
    if *is_retry || !journal.is_fresh && !matches!(outcome, Outcome::OverTicks | Outcome::NeedsSystem) {
        // The fault may be an outside kill, or a heap that an earlier test corrupted or filled, so it runs afresh.
        journal.rewind();
    } else if journal.is_prying && job.mode != Mode::Record && outcome != Outcome::NeedsSystem {
        journal.died_prying = true;
    } else {
        journal.hangs += u32::from(outcome == Outcome::OverTicks);
        journal.finish(outcome, 0);
    }
    (left, memory)
}

fn begin_task(job: &Job) {
    let journal = journal();
    journal.limits = Some((job.limits.millis(job.tasks[journal.task].millis), job.limits.memory_bytes));
    journal.progress += 1;
}

/// In a child: runs tasks, and then further jobs, for as long as each provably leaves the process as it found it.
fn work(tests: &mut dyn Tests, mut job: Job) -> ! {
    const PR_SET_PDEATHSIG: i32 = 1;
    // SAFETY: takes no pointer.
    unsafe { sys::prctl(PR_SET_PDEATHSIG, sys::SIGKILL as usize) };
    let (pid, stack_bytes) = (sys::getpid(), job.stack_bytes);
    let can_share =
        |job: &Job| job.access == Access::Sealed && job.mode != Mode::Plain && job.stack_bytes == stack_bytes;
    tests.host(&Job { tasks: Vec::new(), ..job }, &mut |tests| {
        let mut image = if can_share(&job) { tests.image() } else { None };
        if !tests.seal(job.access) {
            journal().finish(Outcome::NeedsSystem, 0);
            retire();
        }
        loop {
            let started = (job.mode == Mode::Record).then(Instant::now);
            let outcome = tests.run(&job, journal().task);
            if job.access == Access::Full && sys::getpid() != pid {
                // The test forked, and this is its copy.
                sys::_exit(0);
            }
            let outcome = if board().is_exhausted { Outcome::OverTicks } else { outcome };
            journal().finish(outcome, started.map_or(0, |started| started.elapsed().as_micros() as u64));
            let is_trusted = job.has_harmless_statics && can_share(&job);
            if board().is_exhausted || !is_trusted && !image.as_mut().is_some_and(Image::is_intact) {
                retire();
            }
            if is_done(&job) {
                // A recording needs the child's peak of memory, which only the server learns.
                let stays = |job: &Job| job.is_memory_safe && job.mode != Mode::Record && can_share(job);
                let next = stays(&job).then(|| reply(0)).and_then(|()| next_job());
                job = next.filter(stays).unwrap_or_else(|| retire());
            }
            begin_task(&job);
        }
    });
    sys::_exit(1)
}

fn retire() -> ! {
    journal().has_retired = true;
    sys::_exit(0)
}
