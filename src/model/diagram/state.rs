//! A state diagram.

use super::{
    Attribute, ClassDiagram, Classifier, Label, Text, after_any, after_keyword, as_call, split_action,
};
use crate::id::id;
use crate::source::Span;

id!(VertexId for Vertex);

#[derive(Clone, Debug, Default)]
pub struct StateDiagram {
    pub semantics: Semantics,
    /// In any order, so long as siblings are in document order and none lies inside itself.
    pub vertices: Vec<Vertex>,
    /// In document order, which is their priority.
    pub edges: Vec<Edge>,
    /// Lines such as `Idle : tick [n > 0]`, which are internal transitions only if the class declares the event.
    /// Each has the number of edges before it.
    pub doubtful: Vec<(usize, Edge)>,
    /// The chart's own variables and events. A variable needs no type if it has a value.
    pub members: Option<Classifier>,
    /// Variables from a binding. Unlike members, they leave a sketch a sketch.
    pub supplied: Vec<Attribute>,
    /// The enums and records that those use.
    pub types: ClassDiagram,
}

/// How far the format fixes what a chart means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Semantics {
    /// A drawing. Unless its class is declared, a bare arrow means "may go there", and the test chooses
    /// between arrows with one label.
    #[default]
    Drawn,
    /// A modelling tool's: an arrow without an event is a completion transition. Guards may be prose.
    Uml,
    /// Events match by dotted prefix or `*`, `done.state.id` is raised, the first child is the default
    /// initial state, and an expression that we cannot run is an error.
    Scxml,
}

#[derive(Clone, Debug)]
pub struct Vertex {
    /// Need not be unique. `[*]` for an initial or final state without one.
    pub name: Text,
    pub kind: VertexKind,
    pub parent: Option<VertexId>,
    pub entry: Vec<Text>,
    pub activity: Vec<Text>,
    pub exit: Vec<Text>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VertexKind {
    /// Simple without children, orthogonal with several regions, and else compound.
    State,
    /// Orthogonal, with each child state as a region.
    Parallel,
    /// A lone region stands for its parent.
    Region,
    Initial,
    Final,
    Choice,
    Junction,
    Fork,
    Join,
    /// Its parent is the state on whose border it lies. So is an exit point's.
    EntryPoint,
    ExitPoint,
    ShallowHistory,
    DeepHistory,
}

#[derive(Clone, Debug)]
pub struct Edge {
    pub source: VertexId,
    /// Empty for an internal transition.
    pub targets: Vec<VertexId>,
    pub label: Label,
    /// UML's `local` and SCXML's `internal`: the source is not left if the targets lie inside it.
    pub is_local: bool,
    /// The requirements that taking it covers.
    pub requirements: Vec<String>,
    pub span: Span,
}

impl Edge {
    pub fn new(source: VertexId, targets: Vec<VertexId>, label: Label, span: Span) -> Self {
        Self { source, targets, label, is_local: false, requirements: Vec::new(), span }
    }
}

impl StateDiagram {
    pub fn add(&mut self, name: Text, kind: VertexKind, parent: Option<VertexId>) -> VertexId {
        let (entry, activity, exit) = Default::default();
        self.vertices.push(Vertex { name, kind, parent, entry, activity, exit });
        VertexId::new(self.vertices.len() - 1)
    }

    /// `vertex`, its parent, and so on.
    pub fn lineage(&self, vertex: VertexId) -> impl Iterator<Item = VertexId> {
        std::iter::successors(Some(vertex), |&vertex| self.vertices[vertex].parent)
    }

    /// Reads a line of a state's text: an entry, exit or do action, or an internal transition.
    /// Returns false if it only describes the state.
    pub fn describe(&mut self, state: VertexId, line: &Text) -> bool {
        let text = line.trim_start_matches([':', ' ', '\t']);
        let behaviour = |keywords: &[&str]| after_any(text, keywords)?.strip_prefix(['/', ':']);
        let vertex = &mut self.vertices[state];
        if let Some(action) = behaviour(&["entry", "enter", "on entry", "on enter", "on_entry", "on_enter"]) {
            vertex.entry.extend(line.piece(action));
        } else if let Some(action) = behaviour(&["exit", "on exit", "on_exit"]) {
            vertex.exit.extend(line.piece(action));
        } else if let Some(action) = behaviour(&["do"]) {
            vertex.activity.extend(line.piece(action));
        } else {
            let marked = behaviour(&["internal"]);
            let label = Label::parse(&line.slice(marked.unwrap_or(text)));
            if label.events.is_empty() {
                return false;
            }
            let edge = Edge::new(state, Vec::new(), label, line.span.clone());
            if marked.is_none() && split_action(text).is_none() {
                self.doubtful.push((self.edges.len(), edge));
                return false;
            }
            self.edges.push(edge);
        }
        true
    }

    /// Makes an internal transition of each doubtful line whose events are all among `operations` or the chart's own.
    pub fn confirm(&mut self, operations: &[Text]) {
        let own = self.members.iter().flat_map(|members| &members.operations).map(|it| &it.name);
        let is_declared = |event: &Text| {
            as_call(event).is_some_and(|(name, _)| own.clone().chain(operations).any(|it| **it == *name))
        };
        for (at, edge) in std::mem::take(&mut self.doubtful).into_iter().rev() {
            if edge.label.events.iter().all(is_declared) {
                self.edges.insert(at.min(self.edges.len()), edge);
            }
        }
    }

    /// Reads a note. One that starts with the line `declare` lists variables, events, enums and records.
    pub fn annotate(&mut self, note: &[Text]) {
        let Some((first, lines)) = note.split_first() else { return };
        if matches!(after_keyword(first, "declare"), Some("" | ":")) {
            let members = self.members.get_or_insert_with(|| Classifier::new(first.clone()));
            for line in lines {
                match Classifier::parse_one_line(line) {
                    Some(declared) => self.types.classes.push(declared),
                    None => members.add_member(line),
                }
            }
        }
    }
}
