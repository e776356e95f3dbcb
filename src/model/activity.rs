//! An actor's use cases, as the graph of an activity diagram.

use std::ops::RangeInclusive;

use super::diagram::UseCaseVariables;
use super::{CollaborationId, Expr, Local, ObjectId, OperationId};
use crate::id::id;
use crate::source::Span;

id!(NodeId for Node);

#[derive(Clone, Debug)]
pub struct Activity {
    pub name: String,
    pub span: Span,
    /// If it is one use case's description, with that use case's variables. Its nodes are then the steps,
    /// and the first arrow out of each node keeps to the main flow.
    pub use_case: Option<UseCaseVariables>,
    /// The first is the start.
    pub nodes: Vec<Node>,
    /// The size of the frame that the arrows' conditions read.
    pub locals: usize,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub kind: NodeKind,
    pub arrows: Vec<Arrow>,
    pub variables: UseCaseVariables,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum NodeKind {
    Start,
    End,
    /// A decision or a merge.
    Branch,
    Fork,
    Join,
    UseCase {
        name: String,
        action: UseCaseAction,
        /// Parameters and replies that arrows mention: the call among the action's outer calls, the
        /// slot in that call's frame when it returns, and the slot in the activity's frame.
        exports: Vec<(usize, Local, Local)>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UseCaseAction {
    Collaboration(CollaborationId),
    Operation(ObjectId, OperationId),
}

#[derive(Clone, Debug)]
pub struct Arrow {
    pub target: NodeId,
    /// The question and its answer, or an alternate flow's name, as written.
    pub label: Option<String>,
    /// Constrains the data of the steps before it, and changes nothing.
    pub condition: Option<Expr>,
    /// On an arrow that closes a loop, how often the loop's body runs, if the diagram says.
    pub repeats: Option<RangeInclusive<u32>>,
    pub span: Span,
}
