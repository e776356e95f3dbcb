//! A chart's states, in the form that the engine runs: regions, initial states and document order.

use super::pseudostates;
use crate::diagnostic::{Diagnostic, Severity};
use crate::model::diagram::{
    Edge, Label, MAX_NESTING, Semantics, StateDiagram, Text, VertexId, VertexKind, too_deep,
};
use crate::model::{State, StateId, StateKind};
use crate::source::Span;

/// A diagram under a root of its own, being put in order.
pub struct Shape {
    pub diagram: StateDiagram,
    pub root: VertexId,
    /// The other sources of each edge into a join, by the edge's position.
    pub joined: rustc_hash::FxHashMap<usize, Vec<VertexId>>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Shape {
    pub fn new(diagram: &StateDiagram, name: Text) -> Result<Self, Diagnostic> {
        let mut diagram = diagram.clone();
        let is_too_deep = |(id, _): &(VertexId, _)| diagram.lineage(*id).nth(2 * MAX_NESTING).is_some();
        if let Some((_, vertex)) = VertexId::enumerate(&diagram.vertices).find(is_too_deep) {
            return Err(too_deep(&vertex.name.span));
        }
        let span = name.span.clone();
        let root = diagram.add(name, VertexKind::State, None);
        diagram.vertices[..root.index()].iter_mut().for_each(|vertex| _ = vertex.parent.get_or_insert(root));
        let mut shape = Self { diagram, root, joined: Default::default(), diagnostics: Vec::new() };
        shape.arrange_regions();
        if !shape.children()[root.index()].iter().any(|&child| shape.is_real(child)) {
            return Err(Diagnostic::error("this chart has no state").at(&span));
        }
        pseudostates::resolve(&mut shape);
        Ok(shape)
    }

    /// The states in document order, and where each vertex went. A dissolved region went nowhere.
    pub fn states(&self) -> (Vec<State>, Vec<Option<StateId>>) {
        let children = self.children();
        let (mut states, mut ids) = (Vec::<State>::new(), vec![None; children.len()]);
        let mut waiting = vec![(self.root, None::<StateId>, 0)];
        while let Some((id, parent, position)) = waiting.pop() {
            let (vertex, inside) = (&self.diagram.vertices[id], &children[id.index()]);
            let kind = match vertex.kind {
                VertexKind::State | VertexKind::Parallel | VertexKind::Region if inside.is_empty() => {
                    StateKind::Simple
                }
                VertexKind::State | VertexKind::Region => StateKind::Compound,
                VertexKind::Parallel => StateKind::Parallel,
                VertexKind::Initial => StateKind::Initial,
                VertexKind::Final => StateKind::Final,
                VertexKind::Choice => StateKind::Choice,
                VertexKind::ShallowHistory => StateKind::ShallowHistory,
                VertexKind::DeepHistory => StateKind::DeepHistory,
                _ => StateKind::Junction,
            };
            let name = match parent {
                Some(parent) if vertex.kind == VertexKind::Region && vertex.name.is_empty() => {
                    format!("{}.{}", states[parent].name, position + 1)
                }
                _ => vertex.name.words(),
            };
            ids[id.index()] = Some(StateId::new(states.len()));
            states.push(State::new(name, kind, parent, vertex.name.span.clone()));
            waiting.extend(inside.iter().enumerate().rev().map(|(at, &child)| (child, ids[id.index()], at)));
        }
        (states, ids)
    }

    pub fn children(&self) -> Vec<Vec<VertexId>> {
        let mut children = vec![Vec::new(); self.diagram.vertices.len()];
        for (id, vertex) in VertexId::enumerate(&self.diagram.vertices) {
            vertex.parent.iter().for_each(|parent| children[parent.index()].push(id));
        }
        children
    }

    /// The positions of the edges out of each vertex.
    pub fn outgoing(&self) -> Vec<Vec<usize>> {
        let mut outgoing = vec![Vec::new(); self.diagram.vertices.len()];
        self.diagram.edges.iter().enumerate().for_each(|(at, edge)| outgoing[edge.source.index()].push(at));
        outgoing
    }

    pub fn kind(&self, vertex: VertexId) -> VertexKind {
        self.diagram.vertices[vertex].kind
    }

    pub fn parent(&self, vertex: VertexId) -> VertexId {
        self.diagram.vertices[vertex].parent.unwrap_or(self.root)
    }

    /// Whether the chart can rest in it.
    pub fn is_real(&self, vertex: VertexId) -> bool {
        matches!(
            self.kind(vertex),
            VertexKind::State | VertexKind::Parallel | VertexKind::Region | VertexKind::Final
        )
    }

    /// The child of `outer` that is `inner` or holds it.
    pub fn child_towards(&self, outer: VertexId, inner: VertexId) -> Option<VertexId> {
        self.diagram.lineage(inner).find(|&vertex| self.diagram.vertices[vertex].parent == Some(outer))
    }

    pub fn add(&mut self, name: &str, kind: VertexKind, parent: VertexId, span: &Span) -> VertexId {
        self.diagram.add(Text::new(name, span.clone()), kind, Some(parent))
    }

    pub fn connect(&mut self, source: VertexId, target: VertexId) {
        let span = self.diagram.vertices[target].name.span.clone();
        self.diagram.edges.push(Edge::new(source, vec![target], Label::default(), span));
    }

    /// SCXML defines what others leave to be assumed.
    pub fn note(&mut self, message: String, vertex: VertexId) {
        if self.diagram.semantics != Semantics::Scxml {
            let span = &self.diagram.vertices[vertex].name.span;
            self.diagnostics.push(Diagnostic::new(Severity::Note, message).at(span));
        }
    }

    /// Leaves each state simple, compound, or parallel with only regions and history states in it.
    fn arrange_regions(&mut self) {
        let mut order: Vec<_> = (0..self.diagram.vertices.len()).map(VertexId::new).collect();
        order.sort_by_cached_key(|&vertex| std::cmp::Reverse(self.diagram.lineage(vertex).count()));
        let mut children = self.children();
        for id in order {
            let mut inside = std::mem::take(&mut children[id.index()]);
            let is_region = |shape: &Self, child: &VertexId| shape.kind(*child) == VertexKind::Region;
            let is_empty =
                |child: &mut VertexId| is_region(self, child) && children[child.index()].is_empty();
            for empty in inside.extract_if(.., is_empty).collect::<Vec<_>>() {
                self.diagram.vertices[empty].parent = None;
            }
            let regions: Vec<_> = inside.iter().copied().filter(|child| is_region(self, child)).collect();
            if let [lone] = regions[..] {
                self.diagram.vertices[lone].parent = None;
                inside.retain(|&child| child != lone);
                inside.append(&mut children[lone.index()]);
                inside.iter().for_each(|&child| self.diagram.vertices[child].parent = Some(id));
            }
            let is_holder =
                matches!(self.kind(id), VertexKind::State | VertexKind::Parallel | VertexKind::Region);
            if id != self.root && !(is_holder && inside.iter().any(|&child| self.is_real(child))) {
                // Without a state inside, its points and choices lie beside it.
                for child in inside.drain(..) {
                    self.lift(child, id);
                    children[self.parent(id).index()].push(child);
                }
            } else if regions.len() > 1 {
                self.diagram.vertices[id].kind = VertexKind::Parallel;
                let is_history = |child: &VertexId| {
                    matches!(self.kind(*child), VertexKind::ShallowHistory | VertexKind::DeepHistory)
                };
                let strays: Vec<_> = inside
                    .iter()
                    .copied()
                    .filter(|child| !is_region(self, child) && !is_history(child))
                    .collect();
                for stray in strays {
                    self.diagram.vertices[stray].parent = Some(self.region_near(stray, &regions));
                }
            }
            children[id.index()] = inside;
        }
    }

    fn lift(&mut self, child: VertexId, from: VertexId) {
        self.diagram.vertices[child].parent = Some(self.parent(from));
        match self.kind(child) {
            VertexKind::EntryPoint | VertexKind::ShallowHistory | VertexKind::DeepHistory => {
                self.diagram.vertices[child].kind = VertexKind::Junction;
                if self.is_real(from) && self.diagram.edges.iter().all(|edge| edge.source != child) {
                    self.connect(child, from);
                }
            }
            // The state is left at once, and by the arrow from its initial state.
            VertexKind::Initial => {
                self.diagram.vertices[child].kind = VertexKind::Junction;
                self.diagram
                    .edges
                    .iter_mut()
                    .filter(|edge| edge.source == child)
                    .for_each(|edge| edge.source = from);
                self.diagram.vertices[child].parent = None;
            }
            _ => {}
        }
    }

    /// The region that the first arrow at `vertex` leads into or comes from.
    fn region_near(&self, vertex: VertexId, regions: &[VertexId]) -> VertexId {
        let touching =
            self.diagram.edges.iter().filter(|edge| edge.source == vertex || edge.targets.contains(&vertex));
        let ends = touching.flat_map(|edge| edge.targets.iter().chain([&edge.source]));
        ends.flat_map(|&end| self.diagram.lineage(end))
            .find(|outer| regions.contains(outer))
            .unwrap_or(regions[0])
    }
}
