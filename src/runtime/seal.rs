//! Stops a test at its first system call beyond what it was granted, before the call has an effect.

use std::ffi::c_int;

use crate::protocol::Access;
use crate::server::CONTROL_FD;
use crate::switch::BOARD_OPEN_FLAGS;
use crate::sys;

/// `struct sock_filter`: an operation, the jumps if true and if false, and an operand.
#[derive(Clone, Copy)]
#[repr(C)]
struct Instruction(u16, u8, u8, u32);

#[repr(C)]
struct Program(u16, *const Instruction);

const LOAD: u16 = 0x20;
const IF_EQUAL: u16 = 0x15;
const IF_ABOVE: u16 = 0x25;
const IF_ANY_BIT: u16 = 0x45;
const RETURN: u16 = 0x06;
const ALLOW: Instruction = Instruction(RETURN, 0, 0, 0x7fff_0000);
const TRAP: Instruction = Instruction(RETURN, 0, 0, 0x0003_0000);
const NO_SUCH_CALL: Instruction = Instruction(RETURN, 0, 0, 0x0005_0000 | 38);

/// By their numbers on x86-64: memory, threads, signal masks, clocks, randomness and exits.
const SELF_CONTAINED: &[u32] =
    &[9, 10, 11, 12, 14, 24, 25, 28, 35, 39, 60, 131, 157, 186, 202, 204, 228, 230, 231, 234, 273, 318, 334];

/// Descriptors that are open already, facts about files and the system, and the process's own state.
const READING: &[u32] = &[
    0, 1, 3, 4, 5, 6, 7, 8, 13, 15, 16, 17, 19, 20, 21, 22, 32, 33, 53, 59, 63, 72, 79, 80, 89, 98, 99, 102,
    104, 107, 108, 110, 137, 138, 158, 217, 218, 232, 233, 262, 267, 269, 271, 281, 290, 291, 292, 293, 302,
    332, 439,
];

/// Makes every call beyond `access` raise `SIGSYS`. False if that cannot be done here.
pub fn seal(access: Access) -> bool {
    const READ: u32 = 0;
    const WRITE: u32 = 1;
    const CLONE: u32 = 56;
    const OPENAT: u32 = 257;
    const CLONE3: u32 = 435;
    const CLONE_THREAD: u32 = 0x10000;
    const WRITES_OR_CREATES: u32 = 0x243;
    const PR_SET_SECCOMP: c_int = 22;
    const PR_SET_NO_NEW_PRIVS: c_int = 38;
    if access == Access::Full || !cfg!(target_arch = "x86_64") {
        return access == Access::Full;
    }
    let argument = |position: u32| Instruction(LOAD, 0, 0, 16 + 8 * position);
    // The kernel tries a new filter on every call's number, which costs as much as a fork. It gives up at an argument.
    let mut filter = vec![argument(0), Instruction(LOAD, 0, 0, 0)];
    let mut rule = |call: u32, then: &[Instruction]| {
        filter.push(Instruction(IF_EQUAL, 0, then.len() as u8, call));
        filter.extend_from_slice(then);
    };
    // A filter cannot read the flags of `clone3`. Without it the C library uses `clone`.
    rule(CLONE3, &[NO_SUCH_CALL]);
    rule(CLONE, &[argument(0), Instruction(IF_ANY_BIT, 0, 1, CLONE_THREAD), ALLOW, TRAP]);
    let mut allowed = SELF_CONTAINED.to_vec();
    if access == Access::Reading {
        let is_board = Instruction(IF_EQUAL, 1, 0, BOARD_OPEN_FLAGS as u32);
        rule(OPENAT, &[argument(2), is_board, Instruction(IF_ANY_BIT, 1, 0, WRITES_OR_CREATES), ALLOW, TRAP]);
        allowed.extend_from_slice(READING);
    } else {
        // The standard streams lead nowhere.
        let is_control = Instruction(IF_EQUAL, 1, 0, CONTROL_FD as u32);
        for call in [READ, WRITE] {
            rule(call, &[argument(0), is_control, Instruction(IF_ABOVE, 1, 0, 2), ALLOW, TRAP]);
        }
    }
    for (index, &call) in allowed.iter().enumerate() {
        filter.push(Instruction(IF_EQUAL, (allowed.len() - index) as u8, 0, call));
    }
    filter.extend([TRAP, ALLOW]);
    let program = Program(filter.len() as u16, filter.as_ptr());
    // SAFETY: the program outlives the call, which copies it.
    unsafe {
        sys::prctl(PR_SET_NO_NEW_PRIVS, 1usize, 0usize, 0usize, 0usize) == 0
            && sys::prctl(PR_SET_SECCOMP, 2usize, &raw const program) == 0
    }
}
