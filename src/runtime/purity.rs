//! Proof that a sealed test left nothing behind for the next: the statics, thread-locals and environment are as they were.

use std::ffi::{CStr, c_int, c_void};

use crate::switch::{BOARD, Board};
use crate::sys;

/// A copy of the process's statics, this thread's thread-locals and the environment.
pub struct Image {
    regions: Vec<Region>,
    /// Words that the runner itself changes: where, the value before a test, and the value after.
    drift: Vec<(*mut usize, usize, usize)>,
}

struct Region {
    start: *mut usize,
    words: Vec<usize>,
}

/// Past this, comparing costs more than forking.
const MAX_WORDS: usize = 1 << 16;

impl Image {
    pub fn take() -> Option<Self> {
        let mut image = Self { regions: Vec::new(), drift: Vec::new() };
        // SAFETY: the callback gets the type that it expects, and the environment ends in a null.
        unsafe {
            if sys::dl_iterate_phdr(add_object, (&raw mut image).cast()) != 0 {
                return None;
            }
            let mut end = sys::environ;
            while *end != 0 {
                end = end.add(1);
            }
            image.add(sys::environ as usize, end.add(1) as usize);
            image.add(&raw const sys::environ as usize, (&raw const sys::environ).add(1) as usize);
        }
        Some(image)
    }

    /// Takes every change since the image was made as one that each test will bring, and undoes it.
    pub fn learn_drift(&mut self) {
        for region in &self.regions {
            for (index, &now) in region.live().iter().enumerate() {
                if now != region.words[index] {
                    self.drift.push((region.start.wrapping_add(index), region.words[index], now));
                }
            }
        }
        self.is_intact();
    }

    /// Where these two words stand side by side, in either order.
    pub fn find(&self, pair: [usize; 2]) -> Option<*mut [usize; 2]> {
        for region in &self.regions {
            for index in 1..region.words.len() {
                let found = [region.words[index - 1], region.words[index]];
                if found == pair || found == [pair[1], pair[0]] {
                    return Some(region.start.wrapping_add(index - 1).cast());
                }
            }
        }
        None
    }

    pub fn is_intact(&mut self) -> bool {
        for &(word, before, after) in &self.drift {
            // SAFETY: the word lies in a region, and goes back to a value that it had in the same situation.
            unsafe {
                if *word == after {
                    *word = before;
                }
            }
        }
        self.regions.iter().all(|region| region.live() == region.words)
    }

    /// Whether the range was small enough to add.
    fn add(&mut self, start: usize, end: usize) -> bool {
        // Rounding outwards stays within the same pages.
        let (start, end) = (start / 8, end.div_ceil(8));
        if start < end && end - start <= MAX_WORDS {
            let mut region = Region { start: (start * 8) as *mut usize, words: vec![0; end - start] };
            region.words = region.live().to_vec();
            self.regions.push(region);
        }
        end <= start + MAX_WORDS
    }
}

impl Region {
    fn live(&self) -> &[usize] {
        // SAFETY: the range is mapped for as long as this thread lives.
        unsafe { std::slice::from_raw_parts(self.start, self.words.len()) }
    }
}

extern "C" fn add_object(object: &sys::LoadedObject, _: usize, image: *mut c_void) -> c_int {
    const LOAD: u32 = 1;
    const THREAD_LOCAL: u32 = 7;
    const READ_ONLY_AFTER_LOAD: u32 = 0x6474_e552;
    const WRITABLE: u32 = 2;
    // SAFETY: the loader's description is valid, and `take` passed an image.
    let (image, name, segments) = unsafe {
        let segments = std::slice::from_raw_parts(object.segments, object.segment_count.into());
        (&mut *image.cast::<Image>(), CStr::from_ptr(object.name).to_bytes(), segments)
    };
    // These hold the allocator, the loader and the unwinder, whose state changes but does not show.
    let file = name.rsplit(|&byte| byte == b'/').next().unwrap_or(name);
    if file.starts_with(b"libc.so") || file.starts_with(b"ld-") || file.starts_with(b"libgcc_s") {
        return 0;
    }
    let mut frozen_end = 0;
    for segment in segments {
        if segment.kind == READ_ONLY_AFTER_LOAD {
            frozen_end = object.base + segment.address + segment.size;
        }
    }
    let board = &raw const BOARD as usize;
    let mut fits = true;
    for segment in segments {
        let start = object.base + segment.address;
        let (start, end) = (start.max(frozen_end), start + segment.size);
        if segment.kind == THREAD_LOCAL && !object.tls.is_null() {
            fits &= image.add(object.tls as usize, object.tls as usize + segment.size);
        } else if segment.kind == LOAD && segment.flags & WRITABLE != 0 {
            if start <= board && board < end {
                fits &= image.add(start, board) && image.add(board + size_of::<Board>(), end);
            } else {
                fits &= image.add(start, end);
            }
        }
    }
    c_int::from(!fits)
}
