//! An activity diagram or flowchart, as a graph.

use std::ops::RangeInclusive;

use super::{Text, UseCaseVariables};
use crate::id::id;
use crate::source::Span;

id!(PlaceId for Place);

#[derive(Clone, Debug, Default)]
pub struct ActivityDiagram {
    /// With no `Start`, the flow starts at the places that nothing leads to. It ends where no flow leads on.
    pub places: Vec<Place>,
    pub flows: Vec<Flow>,
}

#[derive(Clone, Debug)]
pub struct Place {
    pub kind: PlaceKind,
    /// An action's name, or a decision's question.
    pub text: Option<Text>,
    pub variables: UseCaseVariables,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlaceKind {
    Start,
    End,
    Action,
    /// A decision or a merge.
    Branch,
    Fork,
    Join,
}

#[derive(Clone, Debug)]
pub struct Flow {
    pub source: PlaceId,
    pub target: PlaceId,
    /// An answer to the source's question, a condition of its own, or a loop's range.
    pub label: Option<Text>,
    /// The answer, where the notation fixes it. A label of `yes` or `no` counts for more.
    pub answer: Option<bool>,
    /// On a flow that closes a loop, how often the body runs, if that is not in its own label.
    pub repeats: Option<RangeInclusive<u32>>,
    pub span: Span,
}

impl ActivityDiagram {
    pub fn add(&mut self, kind: PlaceKind, text: Option<Text>, span: &Span) -> PlaceId {
        self.places.push(Place { kind, text, variables: UseCaseVariables::default(), span: span.clone() });
        PlaceId::new(self.places.len() - 1)
    }

    pub fn connect(
        &mut self,
        source: PlaceId,
        target: PlaceId,
        label: Option<Text>,
        span: &Span,
    ) -> &mut Flow {
        self.flows.push_mut(Flow { source, target, label, answer: None, repeats: None, span: span.clone() })
    }
}

/// How often a loop runs, if all that `text` says is `3`, `1..4`, `1, 4` or `1 to 4 times`. Both ends count.
pub fn repeat_range(text: &str) -> Option<RangeInclusive<u32>> {
    let text = text.trim_matches(['{', '}', '[', ']', '(', ')', ' ']).to_lowercase();
    let text = text.trim_end_matches("times").trim_end_matches("time");
    let ends = ["..=", "..", ",", "to", "-"].iter().find_map(|separator| text.split_once(separator));
    let (least, most) = ends.unwrap_or((text, text));
    Some(least.trim().parse().ok()?..=most.trim().parse().ok()?).filter(|range| !range.is_empty())
}
