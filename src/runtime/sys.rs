//! The parts of the C library that the runtime needs, for 64-bit Linux.

use std::ffi::{c_char, c_int, c_long, c_void};

pub const SIGKILL: c_int = 9;
pub const SIGSEGV: c_int = 11;
pub const SIGPIPE: c_int = 13;
pub const SIGSYS: c_int = 31;

#[repr(C)]
pub struct PollFd {
    pub fd: c_int,
    pub events: i16,
    pub returned: i16,
}

/// `struct rusage`.
#[repr(C)]
#[derive(Default)]
pub struct Usage {
    times: [c_long; 4],
    pub peak_kibibytes: c_long,
    rest: [c_long; 13],
}

/// `struct dl_phdr_info`.
#[repr(C)]
pub struct LoadedObject {
    pub base: usize,
    pub name: *const c_char,
    pub segments: *const Segment,
    pub segment_count: u16,
    counters: [u64; 2],
    tls_module: usize,
    pub tls: *mut u8,
}

/// `Elf64_Phdr`.
#[repr(C)]
pub struct Segment {
    pub kind: u32,
    pub flags: u32,
    offset: u64,
    pub address: usize,
    physical: u64,
    file_size: u64,
    pub size: usize,
    align: u64,
}

// SAFETY: the signatures are the C library's. Those marked safe take no pointer and free no resource that Rust owns.
unsafe extern "C" {
    pub static environ: *const usize;

    pub safe fn _exit(status: c_int) -> !;
    #[cfg(target_env = "gnu")]
    pub safe fn mallopt(option: c_int, value: c_int) -> c_int;
    pub safe fn getpid() -> c_int;
    pub safe fn getppid() -> c_int;
    pub safe fn getpagesize() -> c_int;
    pub safe fn kill(pid: c_int, signal: c_int) -> c_int;
    pub safe fn ftruncate(fd: c_int, length: c_long) -> c_int;
    pub fn fork() -> c_int;
    pub fn open(path: *const c_char, flags: c_int, ...) -> c_int;
    pub fn read(fd: c_int, into: *mut c_void, length: usize) -> isize;
    pub fn readlink(path: *const c_char, into: *mut u8, length: usize) -> isize;
    pub fn close(fd: c_int) -> c_int;
    pub fn dup3(from: c_int, to: c_int, flags: c_int) -> c_int;
    pub fn memfd_create(name: *const c_char, flags: u32) -> c_int;
    pub fn mmap(at: *mut u8, length: usize, access: c_int, flags: c_int, fd: c_int, from: c_long) -> *mut u8;
    pub fn mprotect(at: *mut u8, length: usize, access: c_int) -> c_int;
    pub fn poll(fds: *mut PollFd, count: usize, millis: c_int) -> c_int;
    pub fn prctl(option: c_int, ...) -> c_int;
    pub fn setrlimit(resource: c_int, limit: *const [u64; 2]) -> c_int;
    pub fn signal(signal: c_int, handler: usize) -> usize;
    pub fn syscall(number: c_long, ...) -> c_long;
    pub fn wait4(pid: c_int, status: *mut c_int, options: c_int, usage: *mut Usage) -> c_int;
    pub fn dl_iterate_phdr(
        visit: extern "C" fn(&LoadedObject, usize, *mut c_void) -> c_int,
        data: *mut c_void,
    ) -> c_int;
}

pub const O_RDWR: c_int = 2;
pub const O_CLOEXEC: c_int = 0x80000;
pub const READ_WRITE: c_int = 3;
pub const MAP_SHARED: c_int = 1;
pub const MAP_FIXED: c_int = 0x10;

/// Memory that children share, and that is never freed.
pub fn shared_zeros(length: usize) -> *mut u8 {
    const ANONYMOUS_UNRESERVED: c_int = 0x20 | 0x4000;
    // SAFETY: the kernel chooses the place, so nothing is replaced.
    let start = unsafe {
        mmap(std::ptr::null_mut(), length.max(1), READ_WRITE, MAP_SHARED | ANONYMOUS_UNRESERVED, -1, 0)
    };
    assert!(start as isize != -1, "cannot map shared memory");
    start
}

/// A copy that nothing can change. Unlike private memory, its size adds nothing to the cost of a fork.
pub fn shared_copy<T: Copy>(items: &[T]) -> &'static [T] {
    const READ: c_int = 1;
    let start = shared_zeros(size_of_val(items));
    // SAFETY: the mapping is fresh, aligned to a page, and as long as the items.
    unsafe {
        start.cast::<T>().copy_from_nonoverlapping(items.as_ptr(), items.len());
        mprotect(start, size_of_val(items), READ);
        std::slice::from_raw_parts(start.cast(), items.len())
    }
}

/// The start of a file under `/proc`, whose path ends in a NUL. Empty if its process is gone.
pub fn read_proc<'a>(path: &str, into: &'a mut [u8]) -> &'a [u8] {
    assert!(path.ends_with('\0'));
    // SAFETY: the path is terminated, the length is the buffer's, and the descriptor is our own.
    let length = unsafe {
        let fd = open(path.as_ptr().cast(), O_CLOEXEC);
        let length = read(fd, into.as_mut_ptr().cast(), into.len());
        close(fd);
        length
    };
    &into[..length.max(0) as usize]
}

/// Each space-separated word as a number, with 0 for those that are none.
pub fn numbers(text: &[u8]) -> Vec<u64> {
    let mut numbers = vec![0u64];
    for &byte in text {
        match (byte, numbers.last_mut()) {
            (b' ', _) => numbers.push(0),
            (b'0'..=b'9', Some(last)) => *last = last.wrapping_mul(10).wrapping_add(u64::from(byte - b'0')),
            _ => {}
        }
    }
    numbers
}

/// A field of `/proc/<pid>/stat` for each index, as proc(5) numbers them. All 0 if the process is gone.
pub fn process_status(pid: c_int) -> Vec<u64> {
    let mut buffer = [0; 1024];
    let mut text = read_proc(&format!("/proc/{pid}/stat\0"), &mut buffer);
    // The second field is a name in parentheses, which may hold anything.
    let mut at = 0;
    while at < text.len() {
        if text[at] == b')' {
            (text, at) = (&text[at..], 0);
        }
        at += 1;
    }
    let mut fields = vec![0, 0];
    fields.extend_from_slice(&numbers(text));
    fields.resize(64, 0);
    fields
}
