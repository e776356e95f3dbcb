//! Finds the object and the operation that a message is for, and adds those that only a sketch shows.

use super::Lowering;
use super::nesting::{CallKind, DrawnCall, Sequence};
use crate::diagnostic::{Diagnostic, Severity};
use crate::model::diagram::{
    Participant, ParticipantId, SignalKind, Text, as_call, folded, is_identifier, split_outer,
};
use crate::model::language::{Checked, Scope, Typed};
use crate::model::{
    ClassId, Exchange, Expr, ExprKind, Lifeline, ObjectId, OperationId, OperationKind, TestRole, Type,
    UnitTest, Value, VariableId,
};

impl Lowering {
    /// The receiver as its sender knows it: itself, a parameter, a link, or else an object of the whole system.
    pub(super) fn receiver(
        &mut self,
        sequence: &Sequence,
        scope: &mut Scope,
        call: &DrawnCall,
    ) -> Checked<(Expr, ClassId)> {
        let span = &call.span;
        let this = || Expr::new(ExprKind::This, span);
        if let Some(class) = scope.class.filter(|_| call.sender == call.receiver) {
            return Ok((this(), class));
        }
        let participant = &sequence.lifelines.participants[call.receiver];
        let (names, written_class) = names_of(participant);
        // A title such as `peers[i]` or `self.leader` is an expression.
        for name in &names {
            let is_own = scope.find(name).is_some()
                || scope.class.is_some_and(|class| self.known.variable(class, name).is_some());
            if (is_own
                || scope.class.is_some()
                    && scope.is_strict
                    && !is_identifier(name)
                    && !self.known.objects.contains_key(&**name))
                && let Ok(Typed { expr, ty, .. }) = self.known.expression(scope, name, &Type::Opaque)
            {
                // A parameter may be declared as a supertype of the object that the lifeline names.
                let named = self.find_object(participant).map(|id| self.objects()[id].class);
                match ty {
                    Type::Object(class)
                        if written_class.is_some() && named.is_some_and(|named| named != class) => {}
                    Type::Object(class) => return Ok((expr, class)),
                    Type::Option(item) if let Type::Object(class) = *item => {
                        return Ok((
                            Expr::new(ExprKind::Method(crate::model::Method::Unwrap, vec![expr]), span),
                            class,
                        ));
                    }
                    _ => {}
                }
            }
        }
        let object = self.find_object(participant);
        let class = object
            .map(|id| self.objects()[id].class)
            .or_else(|| written_class.iter().chain(&names).find_map(|name| self.class(name)));
        if let Some((own, class)) = scope.class.zip(class) {
            let sender = self
                .find_object(&sequence.lifelines.participants[call.sender])
                .map(|id| &self.objects()[id])
                .filter(|it| it.class == own);
            let links = VariableId::enumerate(&self.known.system.classes[own].variables)
                .filter(|(_, it)| it.ty == Type::Object(class));
            let leads_there = |(id, _): &(VariableId, _)| match sender.zip(object) {
                Some((sender, object)) => sender.initial.get(id.index()) == Some(&Value::Object(object)),
                None => true,
            };
            let mut links = links.filter(leads_there);
            if let Some((link, _)) = links.next().filter(|_| links.next().is_none()) {
                return Ok((Expr::new(ExprKind::Variable(this().into(), link), span), class));
            }
        }
        let object = match object {
            Some(object) => object,
            None => self.sketch_object(sequence, participant)?,
        };
        self.known.reaching_out.extend(scope.class);
        Ok((Expr::new(ExprKind::Object(object), span), self.objects()[object].class))
    }

    /// `shape` tells apart the ways in which sketches draw an operation that nothing declares.
    pub(super) fn called(
        &mut self,
        class: ClassId,
        call: &DrawnCall,
        shape: impl FnOnce() -> String,
    ) -> Checked<OperationId> {
        let (label, name) = (&call.label, call.label.name.words());
        let kind = match call.kind {
            CallKind::Create => OperationKind::Create,
            CallKind::Destroy => OperationKind::Destroy,
            _ => OperationKind::Call,
        };
        let is_declared =
            |id: &OperationId| self.known.system.operations[*id].is_event || self.is_listed(*id);
        if let Some(id) = self.operation(class, &name).filter(is_declared) {
            let operation = &mut self.known.system.operations[id];
            operation.kind = if operation.is_event { operation.kind } else { kind };
            let count = operation.own_parameters().len();
            if !self.closed.contains(&class) {
                self.add_parameters(id, label.arguments.iter().flatten().enumerate().skip(count));
            }
            return Ok(id);
        }
        if self.closed.contains(&class) && kind == OperationKind::Call {
            self.unlisted(class, &name, &label.name.span)?;
        }
        let count = label.arguments.as_ref().map_or(0, Vec::len);
        let key = (class, name, format!("{kind:?} {count} {}", shape()));
        if let Some(&id) = self.drawn.get(&key) {
            return Ok(id);
        }
        let id = self.known.add_operation(class, &key.1, &label.name.span);
        self.known.system.operations[id].kind = kind;
        self.add_parameters(id, label.arguments.iter().flatten().enumerate());
        self.drawn.insert(key, id);
        Ok(id)
    }

    pub(super) fn unit_test(&mut self, sequence: &Sequence) -> UnitTest {
        let lifelines =
            ParticipantId::enumerate(&sequence.lifelines.participants).map(|(id, participant)| {
                let is_stub = participant.stereotypes.iter().any(|it| it == "stub");
                let is_tested = participant.stereotypes.iter().any(|it| it == "sut" || it == "cut");
                let role = if is_stub {
                    TestRole::Stub
                } else if sequence.is_driver[id.index()] && !is_tested {
                    TestRole::Driver
                } else {
                    TestRole::UnderTest
                };
                Lifeline { name: participant.name.words(), role, object: self.find_object(participant) }
            });
        let exchanges = sequence.lifelines.signals().map(|signal| {
            let call = sequence
                .calls
                .iter()
                .find(|call| call.span.range == signal.span.range && call.receiver == signal.receiver);
            let label = signal.label.as_ref().map(Text::words).unwrap_or_default();
            let (name, args) = match (call, as_call(&label)) {
                (Some(call), _) => (
                    call.label.name.words(),
                    call.label.arguments.iter().flatten().map(Text::words).collect(),
                ),
                (None, Some((name, Some(list)))) if name != "Some" => (
                    name.to_owned(),
                    split_outer(list, &[','])
                        .iter()
                        .map(|it| it.trim().to_owned())
                        .filter(|it| !it.is_empty())
                        .collect(),
                ),
                _ => (label.clone(), Vec::new()),
            };
            let is_reply = call.is_none() && signal.kind == SignalKind::Reply;
            Exchange {
                from: signal.sender.index(),
                to: signal.receiver.index(),
                name,
                args,
                is_reply,
                span: signal.span.clone(),
            }
        });
        UnitTest { lifelines: lifelines.collect(), exchanges: exchanges.collect() }
    }

    /// The object of that name, or the only one of that class.
    fn find_object(&self, participant: &Participant) -> Option<ObjectId> {
        let (names, written_class) = names_of(participant);
        let written_class = written_class.and_then(|name| self.class(&name));
        let fits = |id: &ObjectId| written_class.is_none_or(|class| self.objects()[*id].class == class);
        names.iter().find_map(|name| self.known.objects.get(&name.words()).copied().filter(fits)).or_else(
            || {
                let class = written_class.or_else(|| names.iter().find_map(|name| self.class(name)));
                let is_named = |name: &str| names.iter().any(|it| folded(it) == folded(name));
                let is_modelled =
                    |class| self.known.declared.contains(&class) || self.known.states.contains_key(&class);
                let mut found = ObjectId::enumerate(self.objects()).filter(|(_, it)| match class {
                    Some(class) => it.class == class && is_modelled(class),
                    None => is_modelled(it.class) && is_named(&it.name),
                });
                found.next().filter(|_| found.next().is_none()).map(|(id, _)| id)
            },
        )
    }

    fn sketch_object(&mut self, sequence: &Sequence, participant: &Participant) -> Checked<ObjectId> {
        let (names, written_class) = names_of(participant);
        let name = &participant.name;
        let class = written_class.iter().chain(&names).find_map(|name| self.class(name));
        let is_modelled = |it: &Participant| {
            self.find_object(it).is_some_and(|id| self.closed.contains(&self.objects()[id].class))
        };
        if class.is_some_and(|class| {
            self.closed.contains(&class) && self.objects().iter().any(|it| it.class == class)
        }) {
            let candidates: Vec<_> =
                self.objects().iter().filter(|it| Some(it.class) == class).map(|it| &*it.name).collect();
            let error = Diagnostic::error(format!("`{name}` could be any of {}", candidates.join(", ")))
                .at(&name.span);
            return Err(error.label("name an object, a link or a parameter"));
        }
        if !participant.is_actor && sequence.lifelines.participants.iter().any(is_modelled) {
            let objects =
                self.objects().iter().filter(|it| self.closed.contains(&it.class)).map(|object| &object.name);
            let error = Diagnostic::error(format!("the model has no object `{name}`"))
                .at(&name.span)
                .suggest(name, objects);
            if error.label.is_some() {
                return Err(error);
            }
            self.lasting.push(
                Diagnostic { severity: Severity::Warning, ..error }.note("assumed that it takes any message"),
            );
        }
        let class = class.unwrap_or_else(|| self.class_or_new(written_class.as_ref().unwrap_or(name)));
        Ok(self.new_object(&name.words(), class, &name.span))
    }

    fn add_parameters<'a>(
        &mut self,
        operation: OperationId,
        arguments: impl Iterator<Item = (usize, &'a Text)>,
    ) {
        for (at, argument) in arguments {
            let is_name = is_identifier(argument) && !["true", "false", "None"].contains(&&**argument);
            self.known.add_parameter(
                operation,
                &if is_name { argument.to_string() } else { format!("arg{}", at + 1) },
                None,
            );
            self.known.has_changed |= self.known.system.operations[operation].is_event;
        }
    }
}

/// What a participant may be called, and its class if it is written `name : Class`.
fn names_of(participant: &Participant) -> (Vec<Text>, Option<Text>) {
    let (mut names, mut class) = (vec![participant.name.clone()], None);
    for text in [Some(&participant.name), participant.title.as_ref()].into_iter().flatten() {
        match text.split_once(':').filter(|(_, rest)| !rest.starts_with(':')) {
            Some((name, rest)) => {
                names.extend(text.piece(name));
                class = text.piece(rest);
            }
            None => names.extend((**text != *participant.name).then(|| text.clone())),
        }
    }
    (names, class)
}
