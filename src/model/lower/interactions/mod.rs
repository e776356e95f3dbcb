//! Lowers a sequence diagram to a collaboration, and to the bodies and results of the operations in it.

mod definition;
mod fragments;

pub use definition::Definition;

use super::Lowering;
use super::nesting::{CallKind, DrawnCall, Path, Sequence};
use crate::diagnostic::Diagnostic;
use crate::model::diagram::{FragmentKind, Text, after_any, bracketed, is_identifier};
use crate::model::language::{Checked, Scope, Typed, Untyped, is_prose};
use crate::model::{
    Collaboration, Expr, ExprKind, Interaction, Local, Message, MessageId, OperationId, Type, Value,
};
use definition::deep_drawing;

/// One sender's frame, as its messages are lowered.
struct Body<'s, 'm> {
    sequence: &'s Sequence<'m>,
    scope: Scope,
    /// The sequence number of the enclosing call, with its dot, and how many messages have followed.
    number: (String, usize),
    /// Whether this repeats what another diagram has defined, and is lowered only for the calls in it.
    is_copy: bool,
    /// The slot that tells the innermost loop that a `break` was taken.
    broken: Option<Local>,
    /// What the call returns, and the slots that say whether it took the branch on which it does.
    results: Vec<(Vec<Local>, Typed)>,
    branches: Vec<Local>,
    returns: Type,
    /// The name that a reply arrow gives the result.
    reply_name: Option<Text>,
}

#[derive(Clone, Copy)]
struct Item<'s> {
    what: What<'s>,
    /// The fragments around it that are still to be lowered.
    path: &'s [(usize, usize)],
}

#[derive(Clone, Copy)]
enum What<'s> {
    Call(&'s DrawnCall),
    Reply(&'s Text),
}

impl Lowering {
    pub(super) fn lower_sequence(&mut self, sequence: &Sequence) {
        let is_strict = self.is_strict();
        let mut body = Body::new(sequence, Scope { is_strict, ..Scope::default() }, String::new());
        let items: Vec<_> = sequence.outer.iter().map(|&at| Item::call(sequence, at, &Vec::new())).collect();
        let interactions = self.interactions(&mut body, &items);
        let unit_test = sequence.is_unit_test().then(|| self.unit_test(sequence));
        let (name, span) = (sequence.diagram.title(), sequence.diagram.span.clone());
        self.known.system.collaborations.push(Collaboration {
            name,
            span,
            body: interactions,
            locals: body.scope.next_slot,
            unit_test,
        });
    }

    fn interactions(&mut self, body: &mut Body, mut items: &[Item]) -> Vec<Interaction> {
        let mut lowered = Vec::new();
        while let Some(first) = items.first() {
            let Some(&(fragment, _)) = first.path.first() else {
                let done = match first.what {
                    What::Call(call) => {
                        self.message(body, call).map(|message| lowered.push(Interaction::Message(message)))
                    }
                    What::Reply(text) => self.reply(body, text),
                };
                self.known.report(done);
                items = &items[1..];
                continue;
            };
            let count = items
                .iter()
                .take_while(|item| item.path.first().is_some_and(|(it, _)| *it == fragment))
                .count();
            let (inside, after) = items.split_at(count);
            let drawn = &body.sequence.fragments[fragment];
            let operand = |index: usize| -> Vec<Item> {
                inside
                    .iter()
                    .filter(|item| item.path[0].1 == index)
                    .map(|item| Item { path: &item.path[1..], ..*item })
                    .collect()
            };
            let mut operands: Vec<_> = (0..drawn.conditions.len()).map(operand).collect();
            items = after;
            match drawn.kind {
                FragmentKind::Par | FragmentKind::Group => {
                    lowered.extend(self.interactions(body, &operands.concat()))
                }
                FragmentKind::Loop => {
                    let repetition = self.repetition(body, drawn, &operands.concat());
                    lowered.extend(self.known.report(repetition).unwrap_or_default());
                }
                FragmentKind::Break => {
                    operands = vec![operands.concat(), std::mem::take(&mut items).to_vec()];
                    lowered.push(self.alternatives(body, drawn, &operands));
                }
                FragmentKind::Alt | FragmentKind::Opt => {
                    lowered.push(self.alternatives(body, drawn, &operands))
                }
            }
        }
        lowered
    }

    fn message(&mut self, body: &mut Body, call: &DrawnCall) -> Checked<MessageId> {
        let sequence = body.sequence;
        body.number.1 += 1;
        let number =
            call.label.number.clone().unwrap_or_else(|| format!("{}{}", body.number.0, body.number.1));
        let (receiver, class) = self.receiver(sequence, &mut body.scope, call)?;
        let operation = self.called(class, call, || deep_drawing(sequence, call))?;
        if body.scope.class.is_none() && !sequence.is_driver[call.sender.index()] && !sequence.is_unit_test()
        {
            let sender = &sequence.lifelines.participants[call.sender].name;
            self.known
                .note(format!("`{sender}` sends this outside any call, so a test sends it"), &call.span);
        }
        let reply_name = self.define(sequence, call, operation, format!("{number}."));
        let args = self.arguments(&mut body.scope, call, operation)?;
        let returns = self.known.system.operations[operation].returns.clone();
        let reply = call
            .label
            .reply
            .as_ref()
            .or(reply_name.as_ref())
            .map(|name| body.scope.rebind(name, returns, &name.span));
        let messages = &mut self.known.system.messages;
        if !body.is_copy {
            let is_asynchronous =
                call.kind == CallKind::Asynchronous && body.scope.class.is_some() && call.replies.is_empty();
            messages.push(Message {
                number,
                reply,
                is_asynchronous,
                ..Message::new(receiver, operation, args, call.span.clone())
            });
        }
        Ok(MessageId::new(messages.len().saturating_sub(1)))
    }

    /// An actor leaves open what it only names. An object that names no arguments passes on those of the same names.
    fn arguments(
        &mut self,
        scope: &mut Scope,
        call: &DrawnCall,
        id: OperationId,
    ) -> Checked<Vec<Option<Expr>>> {
        let operation = &self.known.system.operations[id];
        let (parameters, count) = (operation.own_parameters().to_vec(), operation.parameters.len());
        let is_strict = self.closed.contains(&operation.class) && scope.is_strict;
        let written = call
            .label
            .arguments
            .as_ref()
            .filter(|written| !written.is_empty() || is_strict && scope.class.is_some());
        if let Some(written) = written.filter(|_| is_strict) {
            operation.check_arity(written.len(), &call.label.name.span)?;
        }
        let mut args = Vec::new();
        for (at, parameter) in parameters.iter().enumerate() {
            let implied = Text::new(&parameter.name, call.label.name.span.clone());
            let text = written.and_then(|written| written.get(at)).unwrap_or(&implied);
            let is_open =
                scope.class.is_none() && is_identifier(text) && !text.starts_with(char::is_uppercase);
            args.push(match self.known.expression(scope, text, &parameter.ty) {
                Ok(value) if value.expr.constant().is_some_and(|value| !parameter.ty.admits(&value)) => {
                    return Err(Diagnostic::error(format!(
                        "this is outside `{}`",
                        self.known.system.type_name(&parameter.ty)
                    ))
                    .at(&text.span));
                }
                Ok(value) if !matches!(value.ty, Type::Object(_)) || is_strict => {
                    self.known.infer(Untyped::Parameter(id, at), &value.ty);
                    Some(value.expr)
                }
                Err(error) if is_strict && !is_open && !is_prose(text) => return Err(error),
                _ => scope.class.map(|_| Expr::new(ExprKind::Constant(Value::Unknown), &text.span)),
            });
        }
        if scope.class.is_some() {
            args.extend(self.known.free_arguments(scope, id, &call.span)?.into_iter().map(Some));
        }
        args.resize(count.max(args.len()), None);
        Ok(args)
    }

    fn reply(&mut self, body: &mut Body, text: &Text) -> Checked<()> {
        let text = text.slice(after_any(text, &["return"]).filter(|rest| !rest.is_empty()).unwrap_or(text));
        match self.known.expression(&mut body.scope, &text, &body.returns) {
            Ok(result)
                if body.scope.is_strict || result.ty.is_known() && !matches!(result.ty, Type::Object(_)) =>
            {
                body.results.push((body.branches.clone(), result));
            }
            Err(error)
                if body.scope.is_strict
                    && (if is_identifier(&text) { error.label.is_some() } else { !is_prose(&text) }) =>
            {
                return Err(error);
            }
            _ if is_identifier(&text) => body.reply_name = Some(text),
            _ => self.known.assume(
                &body.scope,
                format!("the model cannot work out the reply `{}`, so it is never predicted", text.words()),
                &text.span,
            ),
        }
        Ok(())
    }
}

impl<'s, 'm> Body<'s, 'm> {
    fn new(sequence: &'s Sequence<'m>, scope: Scope, number: String) -> Self {
        let (broken, results, branches, reply_name) = Default::default();
        Self {
            sequence,
            scope,
            number: (number, 0),
            is_copy: false,
            broken,
            results,
            branches,
            returns: Type::Opaque,
            reply_name,
        }
    }
}

impl<'s> Item<'s> {
    fn call(sequence: &'s Sequence, at: usize, enclosing: &Path) -> Self {
        let call = &sequence.calls[at];
        Self { what: What::Call(call), path: beyond(&call.path, enclosing) }
    }
}

/// The fragments of `path` that are not around the enclosing call too.
fn beyond<'p>(path: &'p Path, enclosing: &Path) -> &'p [(usize, usize)] {
    &path[path.iter().zip(enclosing).take_while(|(a, b)| a == b).count()..]
}

fn unbracketed(text: &Text) -> Text {
    match bracketed(text, '[') {
        Some((inside, "")) => text.slice(inside.trim()),
        _ => text.clone(),
    }
}
