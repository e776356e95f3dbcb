//! The state machines of an XMI file.

use roxmltree::NodeId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::class;
use super::index::{Index, given_name, kind, name};
use crate::diagnostic::Diagnostic;
use crate::model::diagram::{
    Content, Diagram, Edge, Label, MAX_NESTING, Semantics, StateDiagram, Text, VertexId, VertexKind, too_deep,
};
use crate::model::read::xml::Element;
use crate::model::read::{MAX_COPIES, Reading, too_many_copies};

pub fn read_all(index: &Index, reading: &mut Reading) {
    let machines = || index.all("StateMachine").chain(index.all("ProtocolStateMachine"));
    let used = index.elements().filter_map(|state| index.value(state, "submachine"));
    let mut used: FxHashSet<_> = used.map(|machine| machine.node.id()).collect();
    // Machines that only use each other are read, so that the circle is reported.
    if machines().all(|machine| used.contains(&machine.node.id())) {
        used.clear();
    }
    let mut copies = 0;
    for machine in machines().filter(|machine| !used.contains(&machine.node.id())) {
        let mut reader =
            Reader { index, diagram: StateDiagram::default(), open: Vec::new(), copies, reading };
        let result = reader.machine(machine, None, 0);
        let Reader { mut diagram, copies: copied, .. } = reader;
        copies = copied;
        if let Err(error) = result {
            return reading.diagnostics.push(error);
        } else if diagram.vertices.is_empty() {
            reading.diagnostics.push(Diagnostic::warning("skipped this empty diagram").at(&machine.span()));
            continue;
        }
        if has_triggers(machine) {
            diagram.semantics = Semantics::Uml;
        }
        let members = class::members(index, machine, machine.says("members"));
        diagram.members =
            Some(members).filter(|own| !own.attributes.is_empty() || !own.operations.is_empty());
        let owner = machine.parent().filter(|&owner| class::classifier_kind(owner).is_some());
        let name = name(owner.unwrap_or(machine));
        reading.add(Diagram { name, span: machine.span(), content: Content::State(diagram) });
    }
}

struct Reader<'a, 'b> {
    index: &'b Index<'a>,
    diagram: StateDiagram,
    /// The machine being read, after those that use it as a submachine.
    open: Vec<NodeId>,
    /// How many elements submachines have multiplied.
    copies: usize,
    reading: &'b mut Reading,
}

/// One use of a state machine.
#[derive(Default)]
struct Instance<'a> {
    vertices: FxHashMap<NodeId, VertexId>,
    transitions: Vec<Element<'a>>,
}

impl<'a> Reader<'a, '_> {
    /// Puts the machine into `state`, and returns its vertices.
    fn machine(
        &mut self,
        machine: Element<'a>,
        state: Option<VertexId>,
        depth: usize,
    ) -> Result<FxHashMap<NodeId, VertexId>, Diagnostic> {
        if self.open.contains(&machine.node.id()) {
            return Err(Diagnostic::error("this state machine is a submachine of itself").at(&machine.span()));
        }
        self.copies += if self.open.is_empty() { 0 } else { machine.descendants().count() };
        if self.copies > MAX_COPIES {
            return Err(too_many_copies(&machine.span()));
        }
        self.open.push(machine.node.id());
        let mut instance = Instance::default();
        self.inside(machine, state, depth, &mut instance)?;
        self.open.pop();
        instance.transitions.sort_by_key(|transition| transition.node.id().get());
        // Without a single trigger, the machine is a sketch whose labels were typed as names.
        let is_sketch = !has_triggers(machine);
        for &transition in &instance.transitions {
            let edge = self.edge(transition, &instance, is_sketch).map(|edge| self.diagram.edges.push(edge));
            self.reading.report(edge);
        }
        Ok(instance.vertices)
    }

    /// Reads the regions of a state or machine, and the points on its border.
    fn inside(
        &mut self,
        owner: Element<'a>,
        state: Option<VertexId>,
        depth: usize,
        instance: &mut Instance<'a>,
    ) -> Result<(), Diagnostic> {
        if depth > MAX_NESTING {
            return Err(too_deep(&owner.span()));
        }
        for point in owner.children_named("connectionPoint") {
            self.vertex(point, state, depth, instance)?;
        }
        // A machine's only region is the chart itself.
        let is_chart = state.is_none() && owner.children_named("region").nth(1).is_none();
        for region in owner.children_named("region") {
            let mut scope = None;
            for vertex in region.children_named("subvertex") {
                let is_on_border = matches!(vertex.value("kind"), Some("entryPoint" | "exitPoint"));
                if !is_on_border && !is_chart && scope.is_none() {
                    scope = Some(self.diagram.add(region.says(""), VertexKind::Region, state));
                }
                self.vertex(vertex, if is_on_border { state } else { scope }, depth, instance)?;
            }
            instance.transitions.extend(region.children_named("transition"));
        }
        Ok(())
    }

    fn vertex(
        &mut self,
        element: Element<'a>,
        parent: Option<VertexId>,
        depth: usize,
        instance: &mut Instance<'a>,
    ) -> Result<(), Diagnostic> {
        let (kind, word, parent) = self.classify(element, parent)?;
        let unnamed = || match kind {
            VertexKind::Initial | VertexKind::Final => element.says("[*]"),
            _ => element.says(&format!("{word} {}", self.diagram.vertices.len() + 1)),
        };
        let id = self.diagram.add(element.attribute("name").unwrap_or_else(unnamed), kind, parent);
        instance.vertices.insert(element.node.id(), id);
        let [entry, activity, exit] =
            ["entry", "doActivity", "exit"].map(|feature| self.actions(element, feature));
        let vertex = &mut self.diagram.vertices[id];
        (vertex.entry, vertex.activity, vertex.exit) = (entry, activity, exit);
        if let Some(deferred) = element.child("deferrableTrigger") {
            self.reading
                .diagnostics
                .push(Diagnostic::error("cannot run a deferred event").at(&deferred.span()));
        }
        if element.value("submachine").is_some() || element.child("submachine").is_some() {
            let machine =
                self.index.value(element, "submachine").filter(|machine| machine.child("region").is_some());
            let missing =
                || Diagnostic::error("this state's submachine is not in this file").at(&element.span());
            let inner = self.machine(machine.ok_or_else(missing)?, Some(id), depth + 1)?;
            for connection in element.children_named("connection") {
                let point =
                    self.index.value(connection, "entry").or_else(|| self.index.value(connection, "exit"));
                let vertex = point.and_then(|point| inner.get(&point.node.id()));
                instance.vertices.extend(vertex.map(|&vertex| (connection.node.id(), vertex)));
            }
        }
        self.inside(element, Some(id), depth + usize::from(element.child("region").is_some()), instance)
    }

    /// Its kind, the word for that, and its parent.
    fn classify(
        &mut self,
        element: Element<'a>,
        parent: Option<VertexId>,
    ) -> Result<(VertexKind, &'a str, Option<VertexId>), Diagnostic> {
        let word = match kind(element) {
            "State" | "StateMachine" => "state",
            "FinalState" => "final",
            _ => element.value("kind").unwrap_or("initial"),
        };
        let kind = match word {
            "state" => VertexKind::State,
            "final" => VertexKind::Final,
            "initial" => VertexKind::Initial,
            "choice" => VertexKind::Choice,
            "junction" => VertexKind::Junction,
            "fork" => VertexKind::Fork,
            "join" => VertexKind::Join,
            "shallowHistory" => VertexKind::ShallowHistory,
            "deepHistory" => VertexKind::DeepHistory,
            // A machine that nothing uses as a submachine is never entered, and ends where it is left.
            "entryPoint" if parent.is_none() => VertexKind::Junction,
            "exitPoint" if parent.is_none() => VertexKind::Final,
            "entryPoint" => VertexKind::EntryPoint,
            "exitPoint" => VertexKind::ExitPoint,
            "terminate" => {
                let warning = "assumed that this terminate node is a final state of the whole machine";
                self.reading.diagnostics.push(Diagnostic::warning(warning).at(&element.span()));
                return Ok((VertexKind::Final, word, None));
            }
            _ => {
                return Err(Diagnostic::error(format!("UML has no pseudostate `{word}`")).at(&element.span()));
            }
        };
        Ok((kind, word, parent))
    }

    fn edge(
        &self,
        transition: Element<'a>,
        instance: &Instance,
        is_sketch: bool,
    ) -> Result<Edge, Diagnostic> {
        let end = |feature| {
            let vertex =
                self.index.value(transition, feature).and_then(|end| instance.vertices.get(&end.node.id()));
            let message = format!("this transition's {feature} is no state of its machine");
            vertex.copied().ok_or_else(|| Diagnostic::error(message).at(&transition.span()))
        };
        let (source, target) = (end("source")?, end("target")?);
        let typed = given_name(transition, "Transition").filter(|_| is_sketch);
        let mut label = typed.map(|name| Label::parse(&name)).unwrap_or_default();
        let mut seen = FxHashSet::default();
        for trigger in self.index.values(transition, "trigger") {
            let event = self.event(trigger)?;
            label.events.extend(seen.insert(event.to_string()).then_some(event));
        }
        let guard =
            self.index.value(transition, "guard").or_else(|| self.index.value(transition, "preCondition"));
        let guard = guard.and_then(|guard| self.index.text_or_name(guard));
        let bare = |guard: Text| match guard.strip_prefix('[').and_then(|guard| guard.strip_suffix(']')) {
            Some(inside) => guard.slice(inside),
            None => guard,
        };
        label.guard = guard.map(bare).or(label.guard);
        label.actions.extend(self.actions(transition, "effect"));
        let targets = if transition.value("kind") == Some("internal") { Vec::new() } else { vec![target] };
        let is_local = transition.value("kind") == Some("local");
        Ok(Edge { is_local, ..Edge::new(source, targets, label, transition.span()) })
    }

    fn event(&self, trigger: Element<'a>) -> Result<Text, Diagnostic> {
        let index = self.index;
        // StarUML lists the events themselves among the triggers.
        let event = index.value(trigger, "event").unwrap_or(trigger);
        let wrapped = |word: &str, feature| {
            let inside = index.text(event.child(feature)?)?;
            Some(Text::new(&format!("{word}({inside})"), inside.span.clone()))
        };
        let described = match kind(event) {
            "SignalEvent" | "ReceiveSignalEvent" => index
                .value(event, "signal")
                .and_then(|signal| self.call(signal, signal.children_named("ownedAttribute"))),
            "CallEvent" | "ReceiveOperationEvent" => index
                .value(event, "operation")
                .and_then(|operation| self.call(operation, class::inputs(operation))),
            "TimeEvent" => wrapped("after", "when"),
            "ChangeEvent" => wrapped("when", "changeExpression"),
            _ => None,
        };
        described.or_else(|| name(event)).or_else(|| name(trigger)).ok_or_else(|| {
            let what = if kind(event) == "AnyReceiveEvent" { "on any event" } else { "that names no event" };
            Diagnostic::error(format!("cannot run a trigger {what}")).at(&trigger.span())
        })
    }

    /// `name(parameter: Type)`, or the name alone.
    fn call(&self, callee: Element<'a>, parameters: impl Iterator<Item = Element<'a>>) -> Option<Text> {
        let name = name(callee)?;
        let parameters: Vec<_> = (parameters.filter_map(|parameter| class::variable(self.index, parameter)))
            .map(|parameter| match parameter.ty {
                Some(ty) => format!("{}: {ty}", parameter.name),
                None => parameter.name.to_string(),
            })
            .collect();
        let call = format!("{name}({})", parameters.join(", "));
        Some(if parameters.is_empty() { name } else { Text::new(&call, name.span) })
    }

    fn actions(&self, element: Element<'a>, feature: &str) -> Vec<Text> {
        self.index
            .values(element, feature)
            .filter_map(|behaviour| self.index.text_or_name(behaviour))
            .collect()
    }
}

fn has_triggers(machine: Element) -> bool {
    let is_triggered = |element: Element| element.tag() == "trigger" || element.value("trigger").is_some();
    machine.descendants().any(is_triggered)
}
