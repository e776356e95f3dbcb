//! The switches and counters that instrumented code calls. They are `const`, so a `const fn` can hold them.

static mut ACTIVE: u32 = u32::MAX;
static mut TICKS: u64 = 0;

/// Which arm a site takes whose mutants have the slots from `first` on: 0 for the original, or 1 to `count`.
pub const fn at(first: u32, count: u32) -> u32 {
    // SAFETY: written only between tests, when no other thread runs.
    let offset = unsafe { ACTIVE }.wrapping_sub(first);
    if offset < count { offset + 1 } else { 0 }
}

/// Counts one call or one turn of a loop.
pub const fn tick() {
    // SAFETY: threads that race here only lose counts.
    unsafe { TICKS = TICKS.wrapping_add(1) };
}

pub fn activate(slot: u32) {
    // SAFETY: called only between tests, when no other thread runs.
    unsafe { ACTIVE = slot };
}
