//! Reads GraphWalker's JSON. Models that share vertices become one state chart.

mod json;
mod script;
#[cfg(test)]
mod tests;

use rustc_hash::FxHashMap;

use super::Reading;
use crate::diagnostic::Diagnostic;
use crate::model::diagram::{Content, Diagram, Edge, Label, StateDiagram, Text, VertexId, VertexKind};
use crate::source::Span;
use json::{Element, Graph, Scalar};
use script::Scopes;

pub fn recognises(text: &str) -> bool {
    text.trim_start().starts_with(['{', '/']) && text.contains("\"models\"") && text.contains("\"vertices\"")
}

pub fn read(text: &Text, reading: &mut Reading) {
    let source = json::without_comments(text);
    let graphs = match json::parse(&source) {
        Ok(file) => file.models,
        Err(error) => return reading.diagnostics.push(error),
    };
    for group in linked(&graphs, &source) {
        let mut reader = Reader {
            source: &source,
            diagram: StateDiagram::default(),
            scopes: Scopes::default(),
            shared: FxHashMap::default(),
            before_start: None,
            starts: Vec::new(),
            diagnostics: &mut reading.diagnostics,
        };
        let diagram = reader.chart(&group);
        reading.add(diagram);
    }
}

struct Reader<'a> {
    source: &'a Text,
    diagram: StateDiagram,
    scopes: Scopes,
    shared: FxHashMap<String, VertexId>,
    /// The state that edges without a source leave.
    before_start: Option<VertexId>,
    /// Where each model says that it starts, and its name.
    starts: Vec<(VertexId, Option<Text>)>,
    diagnostics: &'a mut Vec<Diagnostic>,
}

/// One of the file's models, while it is being read.
struct Scope<'a> {
    position: usize,
    name: Option<Text>,
    /// `None` for a blocked vertex.
    vertices: FxHashMap<String, Option<(VertexId, &'a Element<'a>)>>,
}

impl<'a> Reader<'a> {
    fn chart(&mut self, graphs: &[&'a Graph<'a>]) -> Diagram {
        for (position, graph) in graphs.iter().enumerate() {
            let elements = graph.vertices.iter().chain(&graph.edges).flatten();
            let actions = graph.actions.iter().chain(elements.flat_map(|element| &element.actions)).flatten();
            for action in actions.filter_map(|action| action.text(self.source)) {
                self.scopes.learn(position, &action);
            }
        }
        let mut setup = Label::default();
        for (position, graph) in graphs.iter().enumerate() {
            let scope = self.graph(position, graph);
            setup.actions.extend(self.scripts(&scope, graph.actions.iter().flatten()));
        }
        let stated = self.starts.first().cloned();
        let name = stated.as_ref().and_then(|(_, name)| name.clone()).or_else(|| self.text(graphs[0].name));
        let span = name.as_ref().map_or_else(|| self.source.place(0..0), |name| name.span.clone());
        let first = (!self.diagram.vertices.is_empty()).then(|| VertexId::new(0));
        if let Some(start) = stated.map(|(start, _)| start).or(self.before_start).or(first) {
            let state = self.diagram.vertices[start].name.clone();
            if self.starts.is_empty() {
                self.assume(
                    &state.span,
                    &format!("the model starts at `{state}`, as it has no `startElementId`"),
                );
            }
            let initial = self.diagram.add(Text::new("[*]", state.span.clone()), VertexKind::Initial, None);
            self.diagram.edges.insert(0, Edge::new(initial, vec![start], setup, state.span));
        }
        Diagram { name, span, content: Content::State(std::mem::take(&mut self.diagram)) }
    }

    fn graph(&mut self, position: usize, graph: &'a Graph<'a>) -> Scope<'a> {
        let mut scope = Scope { position, name: self.text(graph.name), vertices: FxHashMap::default() };
        for vertex in graph.vertices.iter().flatten() {
            let state = (!self.skips(vertex)).then(|| (self.vertex(&scope, vertex), vertex));
            if let Some(id) =
                self.text(vertex.id).filter(|id| scope.vertices.insert(id.to_string(), state).is_some())
            {
                self.fail(&id.span, format!("another vertex has the id `{id}`"));
            }
        }
        let start_id = self.text(graph.start_element_id);
        let mut start = start_id.as_deref().and_then(|id| Some((*scope.vertices.get(id)?)?.0));
        for edge in graph.edges.iter().flatten() {
            let source = if self.skips(edge) { None } else { self.edge(&scope, edge) };
            if start_id.is_some() && self.text(edge.id).as_deref() == start_id.as_deref() {
                start = source;
            }
        }
        match (start, start_id) {
            (Some(start), _) => self.starts.push((start, scope.name.clone())),
            (None, Some(id)) => self.fail(&id.span, format!("no vertex or edge in use has the id `{id}`")),
            (None, None) => {}
        }
        scope
    }

    fn vertex(&mut self, scope: &Scope, vertex: &Element) -> VertexId {
        let span = self.place(vertex);
        let name =
            self.text(vertex.name).or_else(|| self.text(vertex.id)).unwrap_or(Text::new("vertex", span));
        let entry = self.scripts(scope, vertex.actions.iter().flatten());
        let shared = self.text(vertex.shared_state);
        if let Some(&twin) = shared.as_deref().and_then(|shared| self.shared.get(shared)) {
            let twin_name = self.diagram.vertices[twin].name.clone();
            if !entry.is_empty() || !self.diagram.vertices[twin].entry.is_empty() {
                self.fail(
                    &name.span,
                    "cannot run actions on a shared vertex: put them on its edges".to_owned(),
                );
            } else if *twin_name != *name {
                self.assume(&name.span, &format!("`{name}` is the state `{twin_name}`, which it shares"));
            }
            return twin;
        }
        let state = self.diagram.add(name, VertexKind::State, None);
        self.diagram.vertices[state].entry = entry;
        self.shared.extend(shared.map(|shared| (shared.to_string(), state)));
        state
    }

    /// Returns its source, unless the edge is left out.
    fn edge(&mut self, scope: &Scope, edge: &Element) -> Option<VertexId> {
        let span = self.place(edge);
        let Some(target) = self.text(edge.target_vertex_id) else {
            self.fail(&span, "this edge has no `targetVertexId`".to_owned());
            return None;
        };
        let (target, reached) = self.end(scope, &target)?;
        let source = match self.text(edge.source_vertex_id) {
            Some(source) => self.end(scope, &source)?.0,
            None => self.before_start(&span),
        };
        let mut label = Label {
            events: self.text(edge.name).into_iter().collect(),
            guard: self.scripts(scope, &edge.guard).pop(),
            actions: self.scripts(scope, edge.actions.iter().flatten()),
        };
        // Without an event, a guard or an action would make the chart take the edge by itself.
        if label.events.is_empty() && (label.guard.is_some() || !label.actions.is_empty()) {
            let [from, to] = [source, target].map(|end| &self.diagram.vertices[end].name);
            label.events.push(Text::new(&format!("{from} -> {to}"), span.clone()));
        }
        let requirements = edge.requirements.iter().chain(&reached.requirements).flatten().cloned().collect();
        self.diagram.edges.push(Edge { requirements, ..Edge::new(source, vec![target], label, span) });
        Some(source)
    }

    fn end<'b>(&mut self, scope: &Scope<'b>, id: &Text) -> Option<(VertexId, &'b Element<'b>)> {
        let found = scope.vertices.get(&**id).copied();
        if found.is_none() {
            self.fail(&id.span, format!("this model has no vertex with the id `{id}`"));
        }
        found?
    }

    fn before_start(&mut self, span: &Span) -> VertexId {
        if self.before_start.is_none() {
            self.assume(span, "this edge, which has no source, leaves a state `Start`");
        }
        let add = || self.diagram.add(Text::new("Start", span.clone()), VertexKind::State, None);
        *self.before_start.get_or_insert_with(add)
    }

    fn skips(&mut self, element: &Element) -> bool {
        if element.is_blocked() {
            let warning = Diagnostic::warning("left out this blocked element, and any edges that touch it");
            self.diagnostics.push(warning.at(&self.place(element)));
        }
        element.is_blocked()
    }

    fn scripts<'b>(&self, scope: &Scope, scripts: impl IntoIterator<Item = &'b Scalar<'b>>) -> Vec<Text> {
        let resolve =
            |script| self.scopes.resolve(scope.position, scope.name.as_deref().unwrap_or(""), &script);
        let scripts = scripts.into_iter().filter_map(|script| script.text(self.source)).map(resolve);
        scripts.filter(|script| !script.is_empty()).collect()
    }

    fn text(&self, scalar: Option<Scalar>) -> Option<Text> {
        scalar?.text(self.source)
    }

    fn place(&self, element: &Element) -> Span {
        let shown = [element.name, element.id, element.source_vertex_id, element.target_vertex_id];
        shown
            .into_iter()
            .find_map(|scalar| self.text(scalar))
            .map_or(self.source.place(0..0), |text| text.span)
    }

    fn assume(&mut self, span: &Span, assumption: &str) {
        self.diagnostics.push(Diagnostic::warning(format!("assumed that {assumption}")).at(span));
    }

    fn fail(&mut self, span: &Span, message: String) {
        self.diagnostics.push(Diagnostic::error(message).at(span));
    }
}

/// The models in groups that shared vertices connect, all in the file's order.
fn linked<'a>(graphs: &'a [Graph<'a>], source: &Text) -> Vec<Vec<&'a Graph<'a>>> {
    let shared = |graph: &'a Graph<'a>| {
        graph
            .vertices
            .iter()
            .flatten()
            .filter_map(|vertex| Some(vertex.shared_state?.text(source)?.to_string()))
    };
    let mut sharers: FxHashMap<String, Vec<usize>> = FxHashMap::default();
    for (position, graph) in graphs.iter().enumerate() {
        shared(graph).for_each(|name| sharers.entry(name).or_default().push(position));
    }
    let (mut groups, mut is_placed) = (Vec::new(), vec![false; graphs.len()]);
    for first in 0..graphs.len() {
        let (mut group, mut pending) = (Vec::new(), vec![first]);
        while let Some(position) = pending.pop() {
            if !std::mem::replace(&mut is_placed[position], true) {
                group.push(position);
                pending.extend(shared(&graphs[position]).filter_map(|name| sharers.remove(&name)).flatten());
            }
        }
        group.sort_unstable();
        groups.extend(
            (!group.is_empty()).then(|| group.into_iter().map(|position| &graphs[position]).collect()),
        );
    }
    groups
}
