//! Compares two runs of generated tests on the original with each other, and keeps what does not vary.

use super::notes::{self, Work};
use super::script::{Node, Script};
use crate::diagnostic::Diagnostic;
use crate::protocol::{Digest, Reader, Recording, Tag};

pub struct Original {
    /// For each observation, whether it varies.
    pub muted: Vec<bool>,
    /// For each node of the script.
    pub slots: Vec<Vec<u32>>,
    pub calls: Vec<u64>,
}

/// Enters what the original did in the script. It must not have departed from the model.
/// `muted` has the observations that are known to vary.
pub fn observe(script: &mut Script, runs: [&[Recording]; 2], mut muted: Vec<bool>) -> Original {
    let works = runs.map(|run| works_by_node(run, script.nodes.len()));
    let [first, second] =
        works.map(|works| works.into_iter().map(Option::unwrap_or_default).collect::<Vec<_>>());
    for ((node, a), b) in script.nodes.iter().zip(&first).zip(&second) {
        if (a.public, a.private) != (b.public, b.private) {
            values(node, a)
                .zip(values(node, b))
                .for_each(|((observation, a), (_, b))| muted[observation] |= a != b);
        }
    }
    let mut original = Original { muted, slots: Vec::new(), calls: Vec::new() };
    for ((node, a), b) in script.nodes.iter_mut().zip(first).zip(second) {
        let (mut public, mut private, mut seen) = (Vec::new(), Vec::new(), 0);
        for (observation, value) in values(node, &a) {
            let side = if seen < a.public.len() { &mut public } else { &mut private };
            side.extend(if original.muted[observation] { &[Tag::Any as u8] } else { value });
            seen += value.len();
        }
        (node.public, node.private, node.ticks) =
            (Digest::of(&public), Digest::of(&private), a.ticks.max(b.ticks));
        original.calls.push(a.calls);
        original.slots.push(if a.slots == b.slots { a.slots } else { [a.slots, b.slots].concat() });
    }
    original
}

/// Fails unless every step does the same when its process has run all the tests before.
pub fn check_first_use(script: &Script, runs: [&[Recording]; 2], muted: &[bool]) -> Result<(), Diagnostic> {
    let [first, later] = runs.map(|run| works_by_node(run, script.nodes.len()));
    let is_alike = |(node, works): (&Node, (Option<Work>, Option<Work>))| {
        let (Some(a), Some(b)) = works else { return false };
        (a.ticks, &a.slots) == (b.ticks, &b.slots)
            && values(node, &a).zip(values(node, &b)).all(|(a, b)| muted[a.0] || a == b)
    };
    if script.nodes.iter().zip(first.into_iter().zip(later)).all(is_alike) {
        return Ok(());
    }
    Err(Diagnostic::error("a test does something else when it runs a second time in one process")
        .label("so a static holds state, or the crate's own code computes it: remove this line"))
}

/// Each node as the first test to observe it did.
pub fn works_by_node(run: &[Recording], nodes: usize) -> Vec<Option<Work<'_>>> {
    let mut works = vec![None; nodes];
    for work in run.iter().flat_map(|recording| notes::read(recording).0) {
        let step = work.step;
        works[step].get_or_insert(work);
    }
    works
}

/// Each observed value with its observation's number, public ones first.
pub fn values<'a>(node: &Node, work: &Work<'a>) -> impl Iterator<Item = (usize, &'a [u8])> + use<'a> {
    let split = |bytes| {
        let mut reader = Reader(bytes);
        std::iter::from_fn(move || (!reader.0.is_empty()).then(|| reader.value()))
    };
    node.observations.clone().into_iter().flatten().zip(split(work.public).chain(split(work.private)))
}
