//! Waits for a child within the limits on time and memory, and leaves no descendant alive.

use std::ffi::c_int;
use std::time::Instant;

use crate::journal::journal;
use crate::protocol::Outcome;
use crate::server::CONTROL_FD;
use crate::switch::board;
use crate::sys;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Exit,
    Signal(c_int),
    /// Killed for passing a limit.
    Stopped(Outcome),
}

#[derive(Default)]
pub struct Watch {
    /// A mutant that deadlocks one test will most likely deadlock the next, so it is looked at sooner.
    haste: c_int,
}

const POLL_MILLIS: c_int = 20;
/// A busy disk stretches wall time but not CPU time, so the wall gets this many times as much.
const WALL_ALLOWANCE: u64 = 3;

impl Watch {
    /// How the child ended, and the most memory that it used.
    pub fn wait(&mut self, child: c_int) -> (Ending, u64) {
        const PIDFD_OPEN: i64 = 434;
        const READABLE: i16 = 1;
        const HUNG_UP: i16 = 0x2000;
        // SAFETY: takes no pointer.
        let pidfd = unsafe { sys::syscall(PIDFD_OPEN, child, 0) } as c_int;
        let mut fds = [(pidfd, READABLE), (CONTROL_FD, HUNG_UP)].map(|(fd, events)| sys::PollFd {
            fd,
            events,
            returned: 0,
        });
        let mut stopped = None;
        let mut since = (u64::MAX, Instant::now(), 0);
        let (mut status, mut usage) = (0, sys::Usage::default());
        loop {
            // SAFETY: the pointers are to live values of the right types.
            let has_ended = unsafe {
                sys::poll(
                    fds.as_mut_ptr(),
                    fds.len(),
                    if pidfd < 0 { 1 } else { POLL_MILLIS / (1 + self.haste) },
                );
                sys::wait4(child, &mut status, NO_HANG, &mut usage) == child
            };
            if fds[1].returned != 0 {
                kill_descendants();
                sys::_exit(0);
            }
            if has_ended {
                break;
            }
            self.haste /= 2;
            if board().is_sealed && stopped.is_none() && is_deadlocked(child) {
                (stopped, self.haste) = (Some(Outcome::OverWall), POLL_MILLIS - 1);
                sys::kill(child, sys::SIGKILL);
            }
            let (progress, Some((allowed, allowed_memory))) = (journal().progress, journal().limits) else {
                continue;
            };
            let (cpu_millis, memory) = measure(sys::getpid());
            if progress != since.0 {
                // The child may be changing the limits, so a task is judged only when it is met twice.
                since = (progress, Instant::now(), cpu_millis);
                continue;
            }
            let is_late = |excused: u64| {
                (since.1.elapsed().as_millis() as u64).saturating_sub(excused) / WALL_ALLOWANCE > allowed
            };
            stopped = stopped.or(if board().is_exhausted {
                Some(Outcome::OverTicks)
            } else if memory > allowed_memory {
                Some(Outcome::OverMemory)
            } else if cpu_millis.saturating_sub(since.2) > allowed {
                Some(Outcome::OverCpu)
            } else if is_late(0) && is_late(queued_millis(sys::getpid())) {
                Some(Outcome::OverWall)
            } else {
                None
            });
            if stopped.is_some() {
                sys::kill(child, sys::SIGKILL);
            }
        }
        // SAFETY: the descriptor is this function's own.
        unsafe { sys::close(pidfd) };
        kill_descendants();
        let ending = match (stopped, status & 0x7f) {
            (Some(outcome), _) => Ending::Stopped(outcome),
            (None, 0) => Ending::Exit,
            (None, signal) => Ending::Signal(signal),
        };
        (ending, usage.peak_kibibytes as u64 * 1024)
    }
}

const NO_HANG: c_int = 1;

/// Whether all its threads wait for each other, with no time limit. Nothing else can wake a sealed process.
fn is_deadlocked(pid: c_int) -> bool {
    // A thread may wake another and then wait, so none may have run in the meantime.
    let turns = || {
        let mut turns = Vec::new();
        each_thread(pid, "schedstat", &mut |text| turns.extend_from_slice(text));
        turns
    };
    let all_wait = || {
        let mut all_wait = true;
        each_thread(pid, "syscall", &mut |call| all_wait &= is_endless_wait(call));
        all_wait
    };
    all_wait() && {
        let before = turns();
        !before.is_empty() && all_wait() && turns() == before
    }
}

/// `call` is a system call's number on x86-64, and its arguments.
fn is_endless_wait(call: &[u8]) -> bool {
    let mut words = call.split(|&byte| byte == b' ');
    let (number, operation, timeout) = (words.next(), words.nth(1), words.nth(1));
    // The operations `FUTEX_WAIT` and `FUTEX_WAIT_BITSET`, with their flags.
    matches!(
        (number, operation, timeout),
        (Some(b"202"), Some(b"0x0" | b"0x80" | b"0x89" | b"0x109" | b"0x189"), Some(b"0x0"))
    )
}

/// The CPU milliseconds and resident bytes of a process's descendants.
fn measure(pid: c_int) -> (u64, u64) {
    const MILLIS_PER_CLOCK_TICK: u64 = 10;
    let (mut cpu, mut memory) = (0, 0);
    for child in children(pid) {
        let status = sys::process_status(child);
        let below = measure(child);
        cpu += below.0 + (status[14] + status[15] + status[16] + status[17]) * MILLIS_PER_CLOCK_TICK;
        memory += below.1 + status[24] * sys::getpagesize() as u64;
    }
    (cpu, memory)
}

/// Orphans come to this process, so killing its children until it has none kills all its descendants.
fn kill_descendants() {
    // SAFETY: null pointers ask for nothing.
    while unsafe { sys::wait4(-1, std::ptr::null_mut(), NO_HANG, std::ptr::null_mut()) } >= 0 {
        for child in children(sys::getpid()) {
            sys::kill(child, sys::SIGKILL);
        }
        std::thread::yield_now();
    }
}

/// How long the threads of a process's descendants have waited for a core.
fn queued_millis(pid: c_int) -> u64 {
    let mut millis = 0;
    for child in children(pid) {
        each_thread(child, "schedstat", &mut |text| {
            millis += sys::numbers(text).get(1).unwrap_or(&0) / 1_000_000
        });
        millis += queued_millis(child);
    }
    millis
}

fn children(pid: c_int) -> Vec<c_int> {
    let mut children = Vec::new();
    each_thread(pid, "children", &mut |text| {
        for child in sys::numbers(text) {
            if child != 0 {
                children.push(child as c_int);
            }
        }
    });
    children
}

/// Passes on this file of each thread.
fn each_thread(pid: c_int, file: &str, take: &mut dyn FnMut(&[u8])) {
    let Ok(threads) = std::fs::read_dir(format!("/proc/{pid}/task")) else { return };
    for thread in threads.flatten() {
        let path = format!("{}/{file}\0", thread.path().display());
        take(sys::read_proc(&path, &mut [0; 4096]));
    }
}
