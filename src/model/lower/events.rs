//! Gives each state diagram its class, its states, and an operation for each event.

use rustc_hash::FxHashMap;

use super::Lowering;
use super::shape::Shape;
use crate::diagnostic::Diagnostic;
use crate::model::diagram::{
    Attribute, Classifier, Content, Diagram, Label, Model, Semantics, StateDiagram, Text, after_any,
    after_keyword, as_call, bracketed, is_identifier,
};
use crate::model::{ClassId, OperationId, OperationKind, State, StateId, StateKind, Transition};

/// A chart whose text is still to be lowered.
pub struct Draft {
    pub class: ClassId,
    pub semantics: Semantics,
    pub states: Vec<State>,
    /// For each state, its entry, do and exit actions.
    pub behaviours: Vec<[Vec<Text>; 3]>,
    pub arrows: Vec<DraftArrow>,
    /// For each state, the positions of the arrows that leave it.
    pub outgoing: Vec<Vec<usize>>,
}

pub struct DraftArrow {
    /// With its ends and its named events.
    pub transition: Transition,
    /// What the label gives for the event's parameters: other names for them, or values to match.
    pub arguments: Vec<Text>,
    pub guard: Option<Text>,
    pub actions: Vec<Text>,
    /// Whether the guard was written `when(...)`.
    pub is_change: bool,
}

impl Lowering {
    pub(super) fn declare_charts(&mut self, model: &Model) -> Vec<Draft> {
        let mut drafts: Vec<Draft> = Vec::new();
        for diagram in &model.diagrams {
            if let Content::State(chart) = &diagram.content {
                let draft = self.owner(diagram, &drafts).and_then(|class| self.draft(class, diagram, chart));
                drafts.extend(self.known.report(draft));
            }
        }
        drafts
    }

    fn owner(&mut self, diagram: &Diagram, drafts: &[Draft]) -> Result<ClassId, Diagnostic> {
        let (name, span) = (diagram.title(), diagram.name.as_ref().map_or(&diagram.span, |name| &name.span));
        let is_charted = |class: ClassId| drafts.iter().any(|draft| draft.class == class);
        let only = self
            .closed
            .iter()
            .next()
            .copied()
            .filter(|&class| self.closed.len() == 1 && diagram.name.is_none() && !is_charted(class));
        match self.class(&name).or(only) {
            Some(class) if !is_charted(class) => Ok(class),
            Some(class) if self.closed.contains(&class) => {
                Err(Diagnostic::error(format!("`{name}` has a chart already")).at(span))
            }
            Some(_) => {
                let unused =
                    (2..).map(|number| format!("{name} {number}")).find(|name| self.class(name).is_none());
                Ok(self.new_class(&unused.unwrap_or(name), span))
            }
            None if self.closed.is_empty() => Ok(self.new_class(&name, span)),
            None => {
                let mut listed: Vec<_> =
                    self.closed.iter().copied().filter(|&class| !is_charted(class)).collect();
                listed.sort_unstable();
                let listed = listed.iter().map(|&class| &self.known.system.classes[class].name);
                let error = Diagnostic::error(format!("no class diagram has a class `{name}`"))
                    .at(span)
                    .suggest(&name, listed);
                if error.label.is_some() {
                    return Err(error);
                }
                let note = "a chart belongs to the class whose name it has, as in `@startuml Door`";
                self.known.diagnostics.push(Diagnostic::warning(error.message).at(span).note(note));
                Ok(self.new_class(&name, span))
            }
        }
    }

    fn draft(
        &mut self,
        class: ClassId,
        diagram: &Diagram,
        chart: &StateDiagram,
    ) -> Result<Draft, Diagnostic> {
        let name = Text::new(&self.known.system.classes[class].name, diagram.span.clone());
        chart.members.iter().for_each(|members| self.declare_members(class, members));
        chart.supplied.iter().for_each(|variable| self.declare_variable(class, variable));
        self.known.declared.extend((chart.semantics == Semantics::Scxml).then_some(class));
        let mut shape = if self.known.declared.contains(&class) && chart.members.is_none() {
            Shape::new(&StateDiagram { members: Some(Classifier::new(name.clone())), ..chart.clone() }, name)?
        } else {
            Shape::new(chart, name)?
        };
        self.known.diagnostics.append(&mut shape.diagnostics);
        let (states, ids) = shape.states();
        let mut names = FxHashMap::default();
        for (id, state) in StateId::enumerate(&states).skip(1).filter(|(_, state)| !state.kind.is_pseudo()) {
            names.entry(state.name.clone()).or_insert(id);
        }
        self.known.states.insert(class, names);
        let (behaviours, outgoing) = (vec![Default::default(); states.len()], vec![Vec::new(); states.len()]);
        let mut draft =
            Draft { class, semantics: chart.semantics, states, behaviours, arrows: Vec::new(), outgoing };
        for (vertex, id) in shape.diagram.vertices.into_iter().zip(&ids) {
            if let Some(id) = id {
                draft.behaviours[id.index()] = [vertex.entry, vertex.activity, vertex.exit];
            }
        }
        let edges = shape.diagram.edges;
        let texts = edges
            .iter()
            .flat_map(|edge| &edge.label.actions)
            .chain(draft.behaviours.iter().flatten().flatten());
        let raised: Vec<_> = texts.flat_map(raised_names).collect();
        // SCXML lists transitions by their source, so that is the one order that every format can agree on.
        let mut edges: Vec<_> = edges.into_iter().enumerate().collect();
        edges.sort_by_key(|(_, edge)| ids[edge.source.index()]);
        for (at, edge) in edges {
            let Some(source) = ids[edge.source.index()] else { continue };
            let placed = |ends: &[crate::model::diagram::VertexId]| {
                ends.iter().filter_map(|end| ids[end.index()]).collect()
            };
            let transition = Transition {
                joined: shape.joined.get(&at).map_or_else(Vec::new, |sources| placed(sources)),
                is_local: edge.is_local,
                requirements: edge.requirements,
                ..Transition::new(source, placed(&edge.targets), edge.span)
            };
            let arrow = self.draft_arrow(&draft, transition, edge.label, &raised);
            draft.outgoing[source.index()].push(draft.arrows.len());
            draft.arrows.push(arrow);
        }
        if chart.semantics == Semantics::Scxml {
            self.match_descriptors(&mut draft, &raised);
        }
        // An event that the chart raises is its own affair, unless a class diagram lists it.
        for id in raised.iter().filter_map(|name| self.known.operation(class, name)).collect::<Vec<_>>() {
            self.known.system.operations[id].is_public &= self.is_listed(id);
        }
        Ok(draft)
    }

    fn draft_arrow(
        &mut self,
        draft: &Draft,
        transition: Transition,
        label: Label,
        raised: &[Text],
    ) -> DraftArrow {
        let Label { events, guard, actions } = label;
        let mut arrow = DraftArrow { transition, arguments: Vec::new(), guard, actions, is_change: false };
        if let Some(defer) =
            arrow.actions.iter().find(|action| action.trim_end_matches(';').eq_ignore_ascii_case("defer"))
        {
            self.known
                .diagnostics
                .push(Diagnostic::error("deferred events are not supported").at(&defer.span));
        }
        for event in &events {
            let change = after_keyword(event, "when")
                .and_then(|rest| bracketed(rest, '('))
                .and_then(|(condition, _)| event.piece(condition));
            if draft.states[arrow.transition.source].kind.is_pseudo()
                || change.is_some() && draft.semantics != Semantics::Scxml
            {
                // No event reaches a pseudostate, so what labels its way out is a condition.
                arrow.is_change = change.is_some();
                let condition = change.unwrap_or_else(|| event.clone());
                let is_answer = ["true", "false"].contains(&&*condition.to_lowercase());
                let condition = if is_answer {
                    Text::new(
                        &format!("\"{} is {condition}\"", draft.states[arrow.transition.source].name),
                        condition.span,
                    )
                } else {
                    condition
                };
                arrow.guard = Some(match arrow.guard.take() {
                    Some(guard) => {
                        Text::new(&format!("({condition}) && ({guard})"), condition.span.through(&guard.span))
                    }
                    None => condition,
                });
            } else if draft.semantics == Semantics::Scxml {
                let name = event.trim_end_matches(".*").trim_end_matches('.');
                arrow.transition.events.push(self.event(draft.class, name, OperationKind::Call, &event.span));
            } else {
                let found = self.labelled_event(draft.class, event, raised, &mut arrow.arguments);
                arrow.transition.events.extend(self.known.report(found));
            }
        }
        arrow.transition.events.sort_unstable();
        arrow.transition.events.dedup();
        arrow
    }

    fn labelled_event(
        &mut self,
        class: ClassId,
        event: &Text,
        raised: &[Text],
        arguments: &mut Vec<Text>,
    ) -> Result<OperationId, Diagnostic> {
        let is_time = |rest: &str| rest.starts_with(|c: char| c == '(' || c.is_ascii_digit());
        if after_any(event, &["after", "at", "tm"]).is_some_and(is_time)
            && as_call(event).is_none_or(|(name, _)| self.operation(class, name).is_none())
        {
            return Ok(self.event(class, &event.words(), OperationKind::Time, &event.span));
        }
        let written = as_call(event)
            .map(|(name, list)| (name, list.map(|list| Attribute::parse_list(&event.slice(list)))));

        let is_parameter = |it: &Attribute| {
            is_identifier(&it.name)
                && it.value.is_none()
                && (it.ty.is_some() || !it.name.starts_with(char::is_uppercase))
        };
        let words = event.words();
        let (name, list) = match written {
            Some((name, Some(list)))
                if list.iter().all(is_parameter)
                    || self.operation(class, name).is_some_and(|id| self.is_listed(id)) =>
            {
                (name, Some(list))
            }
            Some((name, Some(_))) if self.closed.contains(&class) => (name, None),
            _ => (&*words, None),
        };
        let found = self.operation(class, name);
        if found.is_none() && self.closed.contains(&class) && raised.iter().all(|raised| **raised != *name) {
            self.unlisted(class, name, &event.place(0..name.len().min(event.len())))?;
        }
        let id = found.unwrap_or_else(|| self.known.add_operation(class, name, &event.span));
        self.known.system.operations[id].is_event = true;
        let Some(list) = list.filter(|list| !list.is_empty()) else { return Ok(id) };
        if self.is_listed(id) {
            self.known.system.operations[id].check_arity(list.len(), &event.span)?;
        }
        for (at, parameter) in list.iter().enumerate() {
            if at >= self.known.system.operations[id].parameters.len() {
                self.declare_parameter(id, parameter);
            } else if let Some(Ok((ty, samples))) =
                parameter.ty.as_ref().map(|ty| self.known.partitioned_type(ty))
                && self.known.untyped.remove(&crate::model::language::Untyped::Parameter(id, at))
            {
                let known = &mut self.known.system.operations[id].parameters[at];
                (known.ty, known.samples) = (ty, samples);
            }
        }
        *arguments = list.into_iter().map(|parameter| parameter.name).collect();
        Ok(id)
    }

    pub(super) fn event(
        &mut self,
        class: ClassId,
        name: &str,
        kind: OperationKind,
        span: &crate::source::Span,
    ) -> OperationId {
        let id =
            self.known.operation(class, name).unwrap_or_else(|| self.known.add_operation(class, name, span));
        let operation = &mut self.known.system.operations[id];
        (operation.is_event, operation.kind) = (true, kind);
        id
    }

    /// In SCXML, `error` also matches `error.send`, and `*` matches every event.
    fn match_descriptors(&mut self, draft: &mut Draft, raised: &[Text]) {
        let class = draft.class;
        raised.iter().for_each(|name| _ = self.event(class, name, OperationKind::Call, &name.span));
        let finals: Vec<_> =
            draft.states.iter().filter(|it| it.kind == StateKind::Final).filter_map(|it| it.parent).collect();
        for parent in finals {
            let is_parallel = |&state: &StateId| draft.states[state].kind == StateKind::Parallel;
            let completing: Vec<_> =
                std::iter::successors(Some(parent), |&state| draft.states[state].parent.filter(is_parallel))
                    .collect();
            for id in completing.into_iter().filter(|&id| id != StateId::ROOT) {
                let state = &mut draft.states[id];
                let done = self.event(
                    class,
                    &format!("done.state.{}", state.name),
                    OperationKind::Call,
                    &state.span,
                );
                self.known.system.operations[done].is_public = false;
                state.done = Some(done);
            }
        }
        let system = &self.known.system;
        let mut matched = FxHashMap::<OperationId, Vec<OperationId>>::default();
        for &id in &system.classes[class].operations {
            for descriptor in crate::model::event_descriptors(&system.operations[id].name)
                .filter_map(|name| self.known.operation(class, name))
            {
                matched.entry(descriptor).or_default().push(id);
            }
        }
        for events in draft.arrows.iter_mut().map(|arrow| &mut arrow.transition.events) {
            *events = events.iter().flat_map(|descriptor| &matched[descriptor]).copied().collect();
            events.sort_unstable();
            events.dedup();
        }
    }
}

/// The names after `raise`, `send`, `emit` or `^`.
fn raised_names(action: &Text) -> Vec<Text> {
    let statements = action.split([';', '{', '}', ',', '\n']);
    let names = statements.filter_map(|statement| {
        let rest = after_any(statement, &["raise", "send", "emit", "^"])?;
        match rest.trim_start_matches('(').strip_prefix('"') {
            Some(quoted) => quoted.split('"').next(),
            None => Some(crate::model::diagram::split_word(rest))
                .filter(|(_, after)| !after.starts_with('.'))
                .map(|(name, _)| name),
        }
    });
    names.filter_map(|name| action.piece(name)).collect()
}
