//! Spares a sealed test the system calls for its output, which leads nowhere. Standard error makes one for each word.

use std::ffi::{c_int, c_long};

use crate::switch::board;
use crate::sys;

// Takes the C library's place for this program alone, unless the program has a `write` of its own.
std::arch::global_asm!(
    ".pushsection .text.mutarena_write,\"ax\",@progbits",
    ".weak write",
    ".hidden write",
    ".type write,@function",
    "write: jmp {}",
    ".popsection",
    sym write,
);

unsafe extern "C" fn write(fd: c_int, bytes: *const u8, length: usize) -> c_long {
    const WRITE: c_long = 1;
    if board().is_sealed && matches!(fd, 1 | 2) {
        return length as c_long;
    }
    // SAFETY: it is the call that our caller asked for.
    unsafe { sys::syscall(WRITE, c_long::from(fd), bytes, length) }
}
