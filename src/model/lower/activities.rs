//! Lowers an activity diagram: each activity is the collaboration, or else the operation, of its name.

use rustc_hash::FxHashSet;

use super::Lowering;
use crate::diagnostic::{Diagnostic, Severity};
use crate::model::diagram::{
    ActivityDiagram, Diagram, Flow, Place, PlaceId, PlaceKind, Text, UseCaseVariables, as_call, bracketed,
    folded, is_identifier, is_word_char, repeat_range,
};
use crate::model::language::{Checked, Scope, is_prose};
use crate::model::{
    Activity, Arrow, CollaborationId, Expr, ExprKind, Interaction, Node, NodeId, NodeKind, ObjectId,
    OperationId, Type, UseCaseAction,
};

impl Lowering {
    pub(super) fn lower_activity(
        &mut self,
        diagram: &Diagram,
        drawn: &ActivityDiagram,
        name: String,
        use_case: Option<UseCaseVariables>,
    ) {
        let unnamed = Text::new("activity", diagram.span.clone());
        let text = |place: &Place| {
            (place.kind == PlaceKind::Action).then(|| place.text.clone().unwrap_or_else(|| unnamed.clone()))
        };
        let found: Vec<_> = drawn.places.iter().map(|place| self.action(&text(place)?)).collect();
        let is_strict = self.is_strict() && found.iter().any(Option::is_some);
        let mut scope = Scope { is_strict, ..Scope::default() };
        let node = |kind, variables, span: &_| Node {
            kind,
            arrows: Vec::new(),
            variables,
            span: Clone::clone(span),
        };
        let mut nodes = vec![node(NodeKind::Start, UseCaseVariables::default(), &diagram.span)];
        let id = |place: PlaceId| NodeId::new(place.index() + 1);
        for (place, found) in drawn.places.iter().zip(found) {
            let kind = match (text(place), place.kind) {
                (Some(text), _) => {
                    let action = found.unwrap_or_else(|| self.sketch_action(diagram, &text, is_strict));
                    NodeKind::UseCase { name: text.words(), action, exports: Vec::new() }
                }
                (_, PlaceKind::End) => NodeKind::End,
                (_, PlaceKind::Fork) => NodeKind::Fork,
                (_, PlaceKind::Join) => NodeKind::Join,
                _ => NodeKind::Branch,
            };
            nodes.push(node(kind, place.variables.clone(), &place.span));
        }
        let mut leaving = vec![Vec::new(); drawn.places.len()];
        drawn.flows.iter().for_each(|flow| leaving[flow.source.index()].push(flow));
        let mut exportable = self.names_in_frames(&nodes);
        for flow in &drawn.flows {
            let question = drawn.places[flow.source]
                .text
                .as_ref()
                .filter(|_| drawn.places[flow.source].kind == PlaceKind::Branch);
            question
                .into_iter()
                .chain(&flow.label)
                .for_each(|text| self.export(&mut scope, &mut exportable, &mut nodes, id(flow.source), text));
            let condition = self.flow_condition(&mut scope, &leaving[flow.source.index()], flow, question);
            let words: Vec<_> = question.into_iter().chain(&flow.label).map(Text::words).collect();
            let implied = flow
                .answer
                .filter(|_| flow.label.is_none() && question.is_some())
                .map(|yes| if yes { " yes" } else { " no" });
            nodes[id(flow.source)].arrows.push(Arrow {
                target: id(flow.target),
                label: (!words.is_empty()).then(|| words.join(" ") + implied.unwrap_or_default()),
                condition: self.known.report(condition).flatten(),
                repeats: flow.repeats.clone().or_else(|| loop_range(flow)),
                span: flow.span.clone(),
            });
        }
        if use_case.is_some() {
            nodes.iter_mut().for_each(keep_main_flow_apart);
        }
        let plain = |target, span: &_| Arrow {
            target,
            label: None,
            condition: None,
            repeats: None,
            span: Clone::clone(span),
        };
        nodes[0].arrows =
            starts(drawn).into_iter().map(|start| plain(id(start), &drawn.places[start].span)).collect();
        let end = NodeId::new(nodes.len());
        let mut open = nodes
            .iter_mut()
            .filter(|node| node.arrows.is_empty() && !matches!(node.kind, NodeKind::End))
            .peekable();
        if open.peek().is_some() {
            open.for_each(|node| node.arrows.push(plain(end, &node.span)));
            nodes.push(node(NodeKind::End, UseCaseVariables::default(), &diagram.span));
        }
        self.known.system.activities.push(Activity {
            name,
            span: diagram.span.clone(),
            use_case,
            nodes,
            locals: scope.next_slot,
        });
    }

    /// `login`, `Log in`, `checker.login` or `login(id, pw)`.
    fn action(&self, text: &str) -> Option<UseCaseAction> {
        let system = &self.known.system;
        let name = folded(as_call(text).map_or(text, |(name, _)| name));
        if let Some(at) =
            system.collaborations.iter().position(|it| !name.is_empty() && folded(&it.name) == name)
        {
            return Some(UseCaseAction::Collaboration(CollaborationId::new(at)));
        }
        let qualified = text
            .rsplit_once('.')
            .and_then(|(object, call)| Some((*self.known.objects.get(object)?, folded(as_call(call)?.0))));
        let is_entry =
            |id: ObjectId| self.objects()[id].is_entry || self.entries.contains(&self.objects()[id].class);
        let is_modelled = |id: &ObjectId| {
            self.known.declared.contains(&self.objects()[*id].class)
                || self.known.states.contains_key(&self.objects()[*id].class)
        };
        let mut objects: Vec<_> = (0..self.objects().len()).map(ObjectId::new).filter(is_modelled).collect();
        objects.sort_by_key(|&id| (!is_entry(id), self.objects()[id].owner.is_some()));
        let (objects, name) = qualified.map_or((objects, name), |(object, name)| (vec![object], name));
        objects.into_iter().find_map(|object| {
            let mut operations = system.classes[self.objects()[object].class].operations.iter().copied();
            let found = operations
                .find(|&id| system.operations[id].is_public && folded(&system.operations[id].name) == name)?;
            Some(UseCaseAction::Operation(object, found))
        })
    }

    /// An operation of an object that stands for the system which the diagram is about.
    fn sketch_action(&mut self, diagram: &Diagram, text: &Text, is_strict: bool) -> UseCaseAction {
        let name = text.words();
        if is_strict {
            let system = &self.known.system;
            let operations =
                system.operations.iter().filter(|it| self.closed.contains(&it.class)).map(|it| &it.name);
            let known = system.collaborations.iter().map(|it| &it.name).chain(operations);
            let error = Diagnostic::error(format!("no collaboration or operation is called `{name}`"))
                .at(&text.span)
                .suggest(&name, known);
            let severity = if is_identifier(&name) { Severity::Error } else { Severity::Warning };
            self.known.diagnostics.push(Diagnostic { severity, ..error });
        }
        let object = self.stand_in.unwrap_or_else(|| {
            let class = self.new_class("System", &diagram.span);
            self.new_object("system", class, &diagram.span)
        });
        self.stand_in = Some(object);
        let class = self.objects()[object].class;
        let operation = self
            .known
            .operation(class, &name)
            .unwrap_or_else(|| self.known.add_operation(class, &name, &text.span));
        UseCaseAction::Operation(object, operation)
    }

    /// The parameters and replies of all the calls that the nodes make.
    fn names_in_frames(&self, nodes: &[Node]) -> FxHashSet<String> {
        let calls = nodes.iter().flat_map(|node| match node.kind {
            NodeKind::UseCase { action, .. } => self.outer_calls(action),
            _ => Vec::new(),
        });
        calls.flat_map(|operation| self.frame(operation).names).map(|(name, _)| name).collect()
    }

    /// Makes each parameter or reply that `text` mentions a variable of the activity, set by every call that has it.
    fn export(
        &self,
        scope: &mut Scope,
        exportable: &mut FxHashSet<String>,
        nodes: &mut [Node],
        near: NodeId,
        text: &Text,
    ) {
        for word in text.split(|c| !is_word_char(c)).filter(|word| is_identifier(word)) {
            if !exportable.remove(word) || self.known.objects.contains_key(word) {
                continue;
            }
            // The nearest activity before the arrow decides the type.
            let (before, after) = nodes.split_at_mut(near.index() + 1);
            for node in before.iter_mut().rev().chain(after) {
                let NodeKind::UseCase { action, exports, .. } = &mut node.kind else { continue };
                for (call, operation) in self.outer_calls(*action).into_iter().enumerate() {
                    let frame = self.frame(operation);
                    let Some(typed) = frame.find(word).filter(|it| {
                        it.ty.is_known() && scope.find(word).is_none_or(|known| known.ty == it.ty)
                    }) else {
                        continue;
                    };
                    if let ExprKind::Local(slot) = typed.expr.kind {
                        exports.push((call, slot, scope.rebind(word, typed.ty.clone(), &text.span)));
                    }
                }
            }
        }
    }

    fn outer_calls(&self, action: UseCaseAction) -> Vec<OperationId> {
        let system = &self.known.system;
        match action {
            UseCaseAction::Operation(_, operation) => vec![operation],
            UseCaseAction::Collaboration(id) => Interaction::messages(&system.collaborations[id].body)
                .into_iter()
                .map(|id| system.messages[id].operation)
                .collect(),
        }
    }

    /// `None` if the flow can always be taken, or only people can tell when.
    fn flow_condition(
        &mut self,
        scope: &mut Scope,
        leaving: &[&Flow],
        flow: &Flow,
        question: Option<&Text>,
    ) -> Checked<Option<Expr>> {
        let label = flow
            .label
            .as_ref()
            .filter(|label| repeat_range(label).is_none() || question.is_some() && flow.answer.is_none());
        let label = label.map(|label| {
            bracketed(label, '[').map_or_else(|| label.clone(), |(inside, _)| label.slice(inside.trim()))
        });
        let siblings = || leaving.iter().copied().filter(|it| !std::ptr::eq(*it, flow));
        if label.as_ref().is_some_and(|label| label.eq_ignore_ascii_case("else")) && flow.answer.is_none() {
            let others: Vec<_> =
                siblings().filter(|it| it.label.as_ref().is_none_or(|it| folded(it) != "else")).collect();
            let others =
                others.into_iter().map(|it| self.flow_condition(scope, leaving, it, question).ok().flatten());
            return Ok(others
                .collect::<Option<Vec<_>>>()
                .and_then(|all| all.into_iter().reduce(Expr::or))
                .map(Expr::negated));
        }
        // One branch that says `no` makes the other `yes`.
        let opposite = || {
            flow.answer.and_then(|_| siblings().find_map(|it| answer(it.label.as_ref()?))).map(|other| !other)
        };
        let answer = label.as_ref().and_then(|label| answer(label)).or_else(opposite).or(flow.answer);
        let asked = question.filter(|it| repeat_range(it).is_none());
        let question = asked.map(|it| it.slice(it.trim_end_matches(['?', ' '])));
        let text = match (&question, &label, answer) {
            (Some(question), _, Some(_)) => question.clone(),
            (Some(question), Some(case), None)
                if self.known.expression(scope, case, &Type::Bool).is_err() =>
            {
                Text::new(&format!("({question}) == ({case})"), case.span.clone())
            }
            (_, Some(label), None) => label.clone(),
            _ => return Ok(None),
        };
        match self.known.expression(scope, &text, &Type::Bool) {
            Ok(condition) => {
                Ok(Some(if answer == Some(false) { condition.expr.negated() } else { condition.expr }))
            }
            Err(error)
                if scope.is_strict
                    && !question.iter().chain(&label).any(|it| is_prose(it))
                    && (!is_identifier(&text) || error.label.is_some()) =>
            {
                Err(error)
            }
            Err(_) => {
                let asked = asked.unwrap_or(&text);
                self.known.note(
                    format!("the model cannot work out `{}`, so tests take it every way", asked.words()),
                    &asked.span,
                );
                Ok(None)
            }
        }
    }
}

/// A description's main flow goes on only if no alternate flow's condition holds.
fn keep_main_flow_apart(node: &mut Node) {
    let alternates = node.arrows.iter().filter_map(|arrow| arrow.condition.clone()).reduce(Expr::or);
    if let Some(main) = node.arrows.iter_mut().find(|arrow| arrow.label.is_none()) {
        main.condition = alternates.map(Expr::negated);
    }
}

fn answer(label: &str) -> Option<bool> {
    match &*folded(label) {
        "yes" | "true" | "y" => Some(true),
        "no" | "false" | "n" => Some(false),
        _ => None,
    }
}

/// The range on an arrow back to an earlier place.
fn loop_range(flow: &Flow) -> Option<std::ops::RangeInclusive<u32>> {
    repeat_range(flow.label.as_ref().filter(|_| flow.target <= flow.source)?)
}

/// The starts that are drawn, or else the places that nothing leads to, or else the first.
fn starts(drawn: &ActivityDiagram) -> Vec<PlaceId> {
    let entered: FxHashSet<_> = drawn.flows.iter().map(|flow| flow.target).collect();
    let chosen = |test: &dyn Fn(PlaceId, &Place) -> bool| {
        let found: Vec<_> = PlaceId::enumerate(&drawn.places)
            .filter(|(id, place)| test(*id, place))
            .map(|(id, _)| id)
            .collect();
        (!found.is_empty()).then_some(found)
    };
    let marked = chosen(&|_, place| place.kind == PlaceKind::Start);
    marked
        .or_else(|| chosen(&|id, _| !entered.contains(&id)))
        .or_else(|| chosen(&|id, _| id.index() == 0))
        .unwrap_or_default()
}
