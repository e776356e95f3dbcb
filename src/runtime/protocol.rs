//! What the harness and the runtime say to each other. Both compile this file.

use std::io::{self, Read, Write};

/// The most switched mutants in one build, which must be a power of two.
pub const MAX_SLOTS: usize = 1 << 20;

/// The most entries in one log of calls.
pub const MAX_LOG: usize = 1 << 21;

/// Starts the greeting of a test program that has our runner, and so tells it from others.
pub const RUNNER_MARK: &[u8] = b"mutarena test runner\0";

/// Tells the compiler's wrapper where the runtime's library is.
pub const LIBRARY_VARIABLE: &str = "MUTARENA_RUNTIME";
/// Tells it to leave out the compiler's default pass across codegen units. Cargo could do so only for all packages.
pub const HASTY_VARIABLE: &str = "MUTARENA_HASTY";

/// The launcher's name where it wraps the compiler for every package, only to say where the runtime is.
pub const FINDER: &str = "finder";
/// Its name where it does the same for rustdoc.
pub const RUSTDOC: &str = "rustdoc";
/// Names the real rustdoc.
pub const RUSTDOC_VARIABLE: &str = "MUTARENA_RUSTDOC";

/// What the compiler's wrapper does besides capping lints and offering the runtime.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Plain,
    /// Puts our runner in libtest's place.
    StandIn,
    /// Compiles build scripts, and refuses the workspace's other crates.
    Survey,
}

/// Tests to run against one mutant, or against the original.
#[derive(Clone, Debug, Default)]
pub struct Job {
    /// The mutant's slot plus one, or 0 for none.
    pub active: u32,
    /// How many slots the build has.
    pub slots: u32,
    pub access: Access,
    /// Whether its mutant cannot corrupt memory, so that the process may go on to the next job.
    pub is_memory_safe: bool,
    /// Whether the process may go on though a test has changed its statics.
    pub has_harmless_statics: bool,
    /// Whether a recording lists the functions entered and left.
    pub logs_calls: bool,
    pub mode: Mode,
    /// Whether the tasks after one that passes a limit are skipped.
    pub stops_at_hang: bool,
    pub stack_bytes: u64,
    /// Decides the order of hash maps in generated tests.
    pub hash_seed: u64,
    pub limits: Limits,
    pub tasks: Vec<Task>,
}

/// What a test may do besides computing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    /// Nothing. Only such tests share a process.
    #[default]
    Sealed,
    /// Read files, and whatever else cannot affect another process.
    Reading,
    Full,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// Note what each test does.
    Record,
    #[default]
    Matrix,
    /// Skip the tasks after the first that kills.
    FirstKill,
    /// Take no shortcut: each test runs whole, in a process of its own.
    Plain,
}

/// How far a test may exceed what it needed on the original.
#[derive(Clone, Copy, Debug, Default)]
pub struct Limits {
    pub multiple: u64,
    pub extra_ticks: u64,
    pub extra_millis: u64,
    pub memory_bytes: u64,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Task {
    pub test: u32,
    /// The steps before this one do not reach the mutant.
    pub first_step: u32,
    /// What the test needed on the original.
    pub ticks: u64,
    pub millis: u32,
}

/// The first four are ordered by how weak an oracle suffices to see them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u8)]
pub enum Outcome {
    Passed,
    TraceDiffers,
    OutputDiffers,
    /// Differs from the model, or a crate's own test failed.
    Failed,
    Panicked,
    /// Ended by a signal, or exited without reporting.
    Aborted,
    /// Nearly always a stack overflow.
    Segfaulted,
    OverTicks,
    OverCpu,
    OverWall,
    OverMemory,
    /// Stopped before a system call beyond its job's access. It must be sent again with more.
    NeedsSystem,
    Skipped,
}

#[derive(Clone, Debug)]
pub struct Recording {
    pub outcome: Outcome,
    pub micros: u64,
    pub peak_memory: u64,
    /// A sequence of `Note`s.
    pub notes: Vec<u8>,
}

/// Starts an entry in a recording.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Note {
    /// Of a step or a whole test: its ticks, its calls, the slots that it reached (each plus one, ending in 0),
    /// and the length and entries of its log, where a function's id is its entry and 0 an exit.
    Work,
    /// Then a step's number, and its public and private observations as bytes.
    Observed,
    /// Then why the test failed, as bytes.
    Message,
}

/// Starts a value. Arguments, predictions and observations are all sequences of values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Tag {
    /// Matches every value.
    Any,
    Int,
    Text,
    /// An option, list or record, up to its `Close`.
    Open,
    Close,
    /// Something that the model has no value for.
    Other,
}

/// A quick hash whose result does not depend on the platform or the process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Digest(pub u64);

#[derive(Default)]
pub struct Writer(pub Vec<u8>);

/// Panics on a message that `Writer` did not make.
#[derive(Clone)]
pub struct Reader<'a>(pub &'a [u8]);

impl Role {
    pub const ALL: [Self; 3] = [Self::Plain, Self::StandIn, Self::Survey];
    pub const VARIABLE: &str = "MUTARENA_ROLE";

    pub fn name(self) -> &'static str {
        ["plain", "stand-in", "survey"][self as usize]
    }
}

impl Job {
    /// Whether the tasks after one with this outcome are skipped.
    pub fn ends_with(&self, outcome: Outcome) -> bool {
        self.mode == Mode::FirstKill && outcome.is_kill() || self.stops_at_hang && outcome.is_over_limit()
    }

    pub fn write(&self, out: &mut Writer) {
        let Limits { multiple, extra_ticks, extra_millis, memory_bytes } = self.limits;
        out.numbers(&[self.active.into(), self.slots.into(), self.access as u64, self.mode as u64]);
        out.numbers(&[self.stack_bytes, self.hash_seed, self.logs_calls.into(), self.is_memory_safe.into()]);
        out.numbers(&[self.stops_at_hang.into(), self.has_harmless_statics.into()]);
        out.numbers(&[multiple, extra_ticks, extra_millis, memory_bytes]);
        for task in &self.tasks {
            let Task { test, first_step, ticks, millis } = *task;
            out.numbers(&[test.into(), first_step.into(), ticks, millis.into()]);
        }
    }

    pub fn read(from: &mut Reader) -> Self {
        let (active, slots) = (from.number() as u32, from.number() as u32);
        let access = [Access::Sealed, Access::Reading, Access::Full][from.number() as usize];
        let mode = [Mode::Record, Mode::Matrix, Mode::FirstKill, Mode::Plain][from.number() as usize];
        let (stack_bytes, hash_seed) = (from.number(), from.number());
        let [logs_calls, is_memory_safe, stops_at_hang, has_harmless_statics] =
            [(); 4].map(|()| from.number() != 0);
        let limits = Limits {
            multiple: from.number(),
            extra_ticks: from.number(),
            extra_millis: from.number(),
            memory_bytes: from.number(),
        };
        let mut tasks = Vec::new();
        while !from.0.is_empty() {
            tasks.push(Task {
                test: from.number() as u32,
                first_step: from.number() as u32,
                ticks: from.number(),
                millis: from.number() as u32,
            });
        }
        Self {
            active,
            slots,
            access,
            is_memory_safe,
            has_harmless_statics,
            logs_calls,
            mode,
            stops_at_hang,
            stack_bytes,
            hash_seed,
            limits,
            tasks,
        }
    }
}

impl Limits {
    /// A mutant that has hung many tests will most likely hang the next too, so the extra halves after every
    /// eight of a job's hangs, five times at most.
    pub fn ticks(&self, original: u64, hangs: u32) -> u64 {
        original.saturating_mul(self.multiple).saturating_add(self.extra_ticks >> (hangs / 8).min(5))
    }

    pub fn millis(&self, original: u32) -> u64 {
        u64::from(original) * self.multiple + self.extra_millis
    }
}

impl Outcome {
    pub fn from_byte(byte: u8) -> Self {
        use Outcome::*;
        let ended = [Passed, TraceDiffers, OutputDiffers, Failed, Panicked, Aborted, Segfaulted];
        let stopped = [OverTicks, OverCpu, OverWall, OverMemory, NeedsSystem, Skipped];
        let byte = usize::from(byte);
        if byte < ended.len() { ended[byte] } else { stopped[byte - ended.len()] }
    }

    /// Whether the headline oracle detects, with nothing left to confirm.
    pub fn is_kill(self) -> bool {
        Self::OutputDiffers <= self && self <= Self::Aborted
    }

    pub fn is_over_limit(self) -> bool {
        Self::OverTicks <= self && self <= Self::OverMemory
    }
}

impl Recording {
    pub fn write(&self, out: &mut Writer) {
        out.numbers(&[self.outcome as u64, self.micros, self.peak_memory]);
        out.bytes(&self.notes);
    }

    pub fn read(from: &mut Reader) -> Self {
        Self {
            outcome: Outcome::from_byte(from.byte()),
            micros: from.number(),
            peak_memory: from.number(),
            notes: from.bytes().to_vec(),
        }
    }
}

impl Digest {
    #[inline]
    pub const fn new() -> Self {
        Self(0x243f_6a88_85a3_08d3)
    }

    #[inline]
    pub const fn add(&mut self, word: u64) {
        let product = (self.0 ^ word) as u128 * 0x9e37_79b9_7f4a_7c15;
        self.0 = (product as u64 ^ (product >> 64) as u64).wrapping_add(self.0.rotate_left(23));
    }

    pub fn add_bytes(&mut self, bytes: &[u8]) {
        let (words, rest) = bytes.as_chunks();
        for word in words {
            self.add(u64::from_le_bytes(*word));
        }
        let mut last = 1;
        for &byte in rest {
            last = last << 8 | u64::from(byte);
        }
        self.add(last);
    }

    pub fn of(bytes: &[u8]) -> u64 {
        let mut digest = Self::new();
        digest.add_bytes(bytes);
        digest.0
    }
}

impl Default for Digest {
    fn default() -> Self {
        Self::new()
    }
}

impl Writer {
    pub fn number(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.0.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.0.push(number as u8);
    }

    pub fn numbers(&mut self, numbers: &[u64]) {
        for &number in numbers {
            self.number(number);
        }
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        self.number(bytes.len() as u64);
        self.0.extend_from_slice(bytes);
    }

    pub fn tag(&mut self, tag: Tag) {
        self.0.push(tag as u8);
    }

    pub fn int(&mut self, int: i128) {
        let folded = ((int << 1) ^ (int >> 127)) as u128;
        self.tag(Tag::Int);
        self.number(folded as u64);
        self.number((folded >> 64) as u64);
    }

    pub fn text(&mut self, text: &str) {
        self.tag(Tag::Text);
        self.bytes(text.as_bytes());
    }
}

impl<'a> Reader<'a> {
    pub fn byte(&mut self) -> u8 {
        let byte = self.0[0];
        self.0 = &self.0[1..];
        byte
    }

    pub fn number(&mut self) -> u64 {
        let (mut number, mut shift) = (0, 0);
        loop {
            let byte = self.byte();
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return number;
            }
            shift += 7;
        }
    }

    pub fn bytes(&mut self) -> &'a [u8] {
        let length = self.number() as usize;
        let (bytes, rest) = self.0.split_at(length);
        self.0 = rest;
        bytes
    }

    pub fn peek(&self) -> Tag {
        [Tag::Any, Tag::Int, Tag::Text, Tag::Open, Tag::Close, Tag::Other][usize::from(self.0[0])]
    }

    pub fn int(&mut self) -> i128 {
        self.byte();
        let folded = u128::from(self.number()) | u128::from(self.number()) << 64;
        (folded >> 1) as i128 ^ -((folded & 1) as i128)
    }

    pub fn text(&mut self) -> &'a [u8] {
        self.byte();
        self.bytes()
    }

    /// The bytes of the next value.
    pub fn value(&mut self) -> &'a [u8] {
        let start = self.0;
        let mut depth = 0;
        loop {
            match self.peek() {
                Tag::Int => _ = self.int(),
                Tag::Text => _ = self.text(),
                tag => {
                    self.byte();
                    depth += i32::from(tag == Tag::Open) - i32::from(tag == Tag::Close);
                }
            }
            if depth <= 0 {
                return &start[..start.len() - self.0.len()];
            }
        }
    }
}

/// Whether two sequences of values are equal wherever neither holds `Any`, as far as the shorter goes.
pub fn agree(left: &[u8], right: &[u8]) -> bool {
    let (mut left, mut right) = (Reader(left), Reader(right));
    while !left.0.is_empty() && !right.0.is_empty() {
        match (left.peek(), right.peek()) {
            (Tag::Open, Tag::Open) | (Tag::Close, Tag::Close) => _ = (left.byte(), right.byte()),
            (Tag::Close, _) | (_, Tag::Close) => return false,
            (Tag::Any, _) | (_, Tag::Any) => _ = (left.value(), right.value()),
            _ if left.value() != right.value() => return false,
            _ => {}
        }
    }
    true
}

pub fn send(to: &mut dyn Write, message: &[u8]) -> io::Result<()> {
    to.write_all(&[&(message.len() as u64).to_le_bytes(), message].concat())
}

pub fn receive(from: &mut dyn Read) -> io::Result<Vec<u8>> {
    let mut length = [0; 8];
    from.read_exact(&mut length)?;
    let mut message = vec![0; u64::from_le_bytes(length) as usize];
    from.read_exact(&mut message)?;
    Ok(message)
}

/// A step of a generated test, in the file from which a driver reads them all. Tests that start alike share steps.
#[derive(Clone, Copy, Debug, Default)]
pub struct ScriptStep<'a> {
    /// How many steps come before it. A test's first step builds the objects, and its last drops them.
    pub depth: u32,
    pub parent: u32,
    /// The driver's number for the call, or for the setup in a first step.
    pub call: u32,
    pub expects_refusal: bool,
    pub args: &'a [u8],
    /// What the model predicts of each observation, public ones first.
    pub predicted: &'a [u8],
    /// What the original program did: digests of the observations, and its ticks.
    pub public: u64,
    pub private: u64,
    pub ticks: u64,
}

impl<'a> ScriptStep<'a> {
    pub fn write(&self, out: &mut Writer) {
        out.numbers(&[self.depth.into(), self.parent.into(), self.call.into(), self.expects_refusal.into()]);
        out.bytes(self.args);
        out.bytes(self.predicted);
        out.numbers(&[self.public, self.private, self.ticks]);
    }

    pub fn read(from: &mut Reader<'a>) -> Self {
        Self {
            depth: from.number() as u32,
            parent: from.number() as u32,
            call: from.number() as u32,
            expects_refusal: from.number() != 0,
            args: from.bytes(),
            predicted: from.bytes(),
            public: from.number(),
            private: from.number(),
            ticks: from.number(),
        }
    }
}
