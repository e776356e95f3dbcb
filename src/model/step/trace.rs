//! What happened in a step, for coverage goals to observe.

use std::hash::{Hash, Hasher};

use crate::model::{Configuration, Expr, MessageId, ObjectId, OperationId, StateId, TransitionId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Event<'m> {
    /// Opens a call, which `Returned` or `Refused` closes. The test's own call is no message.
    Called {
        message: Option<MessageId>,
        receiver: ObjectId,
        operation: OperationId,
    },
    Returned,
    /// The call's nested messages were undone, and are not in the trace.
    Refused,
    Taken(ObjectId, TransitionId),
    Entered(ObjectId, StateId),
    /// The transitions taken since the last such event have led to a configuration without pseudostates.
    Settled(ObjectId, Fingerprint),
    /// A guard, or the condition of a branch or a loop.
    Decided(Site<'m>, bool),
    /// A clause of a guard that was evaluated.
    Clause(Site<'m>, bool),
    /// A clause of a guard, with a value that alone decided the guard.
    Decisive(Site<'m>, bool),
    /// A comparison of inputs that a change of one in each could have turned.
    Boundary(Site<'m>),
    /// Likewise, of values that no input of this step decides.
    Threshold(Site<'m>),
}

/// An expression, known by its place in the system.
#[derive(Clone, Copy, Debug)]
pub struct Site<'m>(pub &'m Expr);

/// Stands for a configuration's leaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fingerprint(u64);

impl Fingerprint {
    pub fn of(configuration: &Configuration) -> Self {
        let mix = |hash, leaf: &StateId| xxhash_rust::xxh3::xxh3_64_with_seed(&leaf.0.to_le_bytes(), hash);
        Self(configuration.leaves.iter().fold(0, mix))
    }
}

impl PartialEq for Site<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Site<'_> {}

/// By address, so never let the order of a hash table of sites decide anything.
impl Hash for Site<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}
