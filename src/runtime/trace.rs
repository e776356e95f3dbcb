//! The messages between units, for the `trace` oracle, and the log of all calls.

use crate::protocol::{Digest, MAX_LOG};
use crate::switch::{BOARD, board, tick};

/// Gives control back to the caller's unit when dropped.
pub struct Frame {
    caller: u32,
    /// Whether this call is being traced and came from another unit.
    pub is_message: bool,
}

#[inline]
pub fn enter(function: u32, unit: u32) -> Frame {
    let is_message = arrive(function, unit);
    Frame { caller: std::mem::replace(&mut board().unit, unit), is_message }
}

#[inline]
pub const fn touch(function: u32, unit: u32) {
    arrive(function, unit);
    log(0);
}

/// Counts a call, and traces it if it is a message.
#[inline]
const fn arrive(function: u32, unit: u32) -> bool {
    tick();
    log(function);
    // SAFETY: threads that race here make the trace vary, and a trace that varies is left out.
    unsafe {
        BOARD.calls = BOARD.calls.wrapping_add(1);
        let is_message = BOARD.is_tracing && BOARD.unit != unit;
        if is_message {
            let mut messages = BOARD.messages;
            messages.add((BOARD.unit as u64) << 32 | function as u64);
            BOARD.messages = messages;
        }
        is_message
    }
}

#[inline]
pub fn arguments(digest: Digest) {
    board().messages.add(digest.0);
}

#[inline]
const fn log(entry: u32) {
    // SAFETY: the index is checked, so threads that race here only lose entries.
    unsafe {
        if BOARD.is_logging {
            append(entry);
        }
    }
}

#[cold]
const fn append(entry: u32) {
    // SAFETY: see `log`.
    unsafe {
        let at = BOARD.logged;
        if at < MAX_LOG {
            (BOARD.log[at], BOARD.logged) = (entry, at + 1);
        }
    }
}

impl Drop for Frame {
    #[inline]
    fn drop(&mut self) {
        board().unit = self.caller;
        log(0);
    }
}
