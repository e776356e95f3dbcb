//! The model's state between steps, and what a step is.

use std::sync::Arc;

use super::{ObjectId, OperationId, StateId, Value};

/// Every object's active states and variables.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct World {
    /// In the order of the setup's objects. A step shares those that it leaves alone.
    pub objects: Vec<Arc<ObjectState>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ObjectState {
    pub configuration: Configuration,
    pub variables: Vec<Value>,
}

/// Where a chart stands. Empty for a class without one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Configuration {
    /// The active leaf states, in document order.
    pub leaves: Vec<StateId>,
    /// What each history state remembers, in document order.
    pub history: Vec<(StateId, Vec<StateId>)>,
}

/// One call by a test.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub struct Call {
    pub receiver: ObjectId,
    pub operation: OperationId,
    pub args: Vec<Value>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Reply {
    Returned(Value),
    /// No transition could take the event, and nothing changed.
    Refused,
}
