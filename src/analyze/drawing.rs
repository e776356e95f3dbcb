//! A diagram reduced to what a picture of its coverage needs.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Drawing {
    pub title: String,
    pub kind: DrawingKind,
    pub nodes: Vec<DrawnNode>,
    pub arrows: Vec<DrawnArrow>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DrawingKind {
    State,
    /// Its nodes are lifelines, and its arrows are in order of time.
    Sequence,
    Activity,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DrawnNode {
    pub label: String,
    pub shape: Shape,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Shape {
    Box,
    Start,
    End,
    Choice,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DrawnArrow {
    /// Positions among the nodes.
    pub from: usize,
    pub to: usize,
    pub label: String,
    /// The suites whose first repeat takes it, or `None` where that is not measured.
    pub taken_by: Option<Vec<String>>,
}
