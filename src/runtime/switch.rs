//! The switches and counters that instrumented code calls. They are `const`, so a `const fn` can hold them.

use std::ffi::c_int;

use crate::protocol::{Digest, MAX_LOG, MAX_SLOTS, Note, Writer};
use crate::sys;

/// Lies over a file that a server shares with all its descendants, so a test's threads and child processes
/// take the same switches and add to the same counts. All zero means: the original, with no budget.
#[repr(C, align(65536))]
pub(crate) struct Board {
    pub active: u32,
    pub fuel: u64,
    pub is_exhausted: bool,
    /// Always null, but the compiler cannot know.
    trapdoor: *mut u8,
    stack_mark: *const u8,
    /// At start-up: whether this process descends from a server, rather than being meant to be one.
    pub is_attached: bool,
    /// Whether the job is sealed, so that no test can turn its output elsewhere.
    pub is_sealed: bool,
    pub calls: u64,
    pub unit: u32,
    pub is_tracing: bool,
    pub messages: Digest,
    pub is_logging: bool,
    pub logged: usize,
    /// The slots below this may be marked in `reached`.
    pub slot_limit: u32,
    /// At the first slot of each site that has run, its number of slots.
    reached: [u16; MAX_SLOTS],
    pub log: [u32; MAX_LOG],
}

// SAFETY: all zeros is a value of every field.
pub(crate) static mut BOARD: Board = unsafe { std::mem::zeroed() };

/// Where a server keeps the board's file open, for its descendants to find.
const BOARD_FD: c_int = 900;
/// To read and write, with `O_NOCTTY` and `O_DSYNC`, by which a sealed process's filter knows this call.
pub(crate) const BOARD_OPEN_FLAGS: c_int = sys::O_RDWR | 0x100 | 0x1000;
const BOARD_LINK: &[u8] = b"/memfd:mutarena";

// SAFETY: `attach` needs only the C library, which is ready before constructors run.
// The number puts it before the subject's constructors.
#[used]
#[unsafe(link_section = ".init_array.00100")]
static ATTACH: extern "C" fn() = attach;

/// Which arm a site takes whose mutants have the slots from `first` on: 0 for the original, or 1 to `count`.
#[inline]
pub const fn at(first: u32, count: u32) -> u32 {
    // An unoptimised build spills every value at a branch, so this has none, not even a bounds check.
    // SAFETY: the mask keeps it in the array, racing threads store the same number, and `active` changes only
    // between tests.
    let arm = unsafe {
        *(&raw mut BOARD.reached).cast::<u16>().wrapping_add(first as usize & (MAX_SLOTS - 1)) = count as u16;
        BOARD.active.wrapping_sub(first)
    };
    arm * (arm <= count) as u32
}

/// Counts one call or one turn of a loop, and ends the process when the budget is spent.
#[inline]
pub const fn tick() {
    // SAFETY: threads that race here only lose counts. The mark is never read through. The last store is meant
    // to fault: it is the one way for a `const fn` to end the process that no `catch_unwind` can stop.
    unsafe {
        // An escaping address keeps the optimiser from turning recursion into a loop, so it still overflows.
        let mark = std::mem::MaybeUninit::<u8>::uninit();
        BOARD.stack_mark = mark.as_ptr();
        BOARD.fuel = BOARD.fuel.wrapping_sub(1);
        if BOARD.fuel == 0 {
            exhaust();
        }
    }
}

#[cold]
#[inline(never)]
const unsafe fn exhaust() {
    // SAFETY: see `tick`. The pointer could alias the flag, so the stores stay in order.
    unsafe {
        BOARD.is_exhausted = true;
        *BOARD.trapdoor = 0;
    }
}

#[inline]
pub(crate) fn board() -> &'static mut Board {
    let board = &raw mut BOARD;
    // SAFETY: callers use the reference at once, and subject code holds none.
    unsafe { &mut *board }
}

/// Makes this process the owner of a shared board.
pub(crate) fn share() {
    // SAFETY: the name is terminated, and nothing else in a fresh server uses either descriptor.
    unsafe {
        let fd = sys::memfd_create(c"mutarena".as_ptr(), 0);
        assert!(sys::ftruncate(fd, size_of::<Board>() as _) == 0, "cannot make shared memory");
        sys::dup3(fd, BOARD_FD, sys::O_CLOEXEC);
        map(fd);
    }
    board().is_attached = true;
}

/// Notes the ticks and calls spent since the budget was `fuel`, and the slots reached since the last note.
pub(crate) fn note_work(fuel: u64, notes: &mut Writer) {
    let board = board();
    notes.numbers(&[Note::Work as u64, fuel.wrapping_sub(board.fuel), board.calls]);
    for (first, &count) in board.reached[..board.slot_limit as usize].iter().enumerate() {
        for arm in 1..u64::from(count) + 1 {
            notes.number(first as u64 + arm);
        }
    }
    notes.numbers(&[0, board.logged as u64]);
    for &entry in &board.log[..board.logged] {
        notes.number(entry.into());
    }
    forget_work();
}

pub(crate) fn forget_work() {
    let board = board();
    (board.calls, board.logged) = (0, 0);
    board.reached[..board.slot_limit as usize].fill(0);
}

/// Finds the server by ancestry, which survives an emptied environment, closed descriptors and a new session.
extern "C" fn attach() {
    const PARENT: usize = 4;
    let mut pid = sys::getppid();
    while pid > 1 {
        let path = format!("/proc/{pid}/fd/{BOARD_FD}\0");
        let mut link = [0; BOARD_LINK.len()];
        // SAFETY: the path is terminated, and the length is the buffer's.
        unsafe {
            sys::readlink(path.as_ptr().cast(), link.as_mut_ptr(), link.len());
            if link == BOARD_LINK {
                return map(sys::open(path.as_ptr().cast(), BOARD_OPEN_FLAGS));
            }
        }
        pid = sys::process_status(pid)[PARENT] as c_int;
    }
}

/// Lays the file over the board, and closes it.
unsafe fn map(fd: c_int) {
    let at = (&raw mut BOARD).cast();
    // SAFETY: the board fills whole pages, so the mapping replaces nothing else.
    unsafe {
        let flags = sys::MAP_SHARED | sys::MAP_FIXED;
        let mapped = sys::mmap(at, size_of::<Board>(), sys::READ_WRITE, flags, fd, 0);
        assert!(mapped == at, "cannot map shared memory");
        sys::close(fd);
    }
}
