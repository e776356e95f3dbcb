//! Test data: the arguments with which a call takes each of its courses.

mod courses;
mod hints;
mod inputs;
mod pool;
pub mod solver;

pub use courses::{Caller, Course, Forgotten, Request, Watch};
pub use hints::{Hints, hints};
pub use pool::Pool;

use std::hash::Hash;

use rand::SeedableRng;

pub type Rng = rand_chacha::ChaCha8Rng;

/// A stream of random numbers that depends on `key` alone, which must hold no address.
pub fn rng(key: impl Hash) -> Rng {
    Rng::seed_from_u64(hash(key))
}

pub fn hash(key: impl Hash) -> u64 {
    use std::hash::Hasher;
    let mut hasher = rustc_hash::FxHasher::default();
    key.hash(&mut hasher);
    xxhash_rust::xxh3::xxh3_64(&hasher.finish().to_le_bytes())
}
