//! What a drawn call says of its operation, and whether other drawings of it agree.

use std::fmt::Write;

use super::{Body, Item, What, beyond, unbracketed};
use crate::diagnostic::{Diagnostic, Severity};
use crate::model::diagram::{FragmentKind, Text, is_identifier};
use crate::model::language::{Scope, Typed, Untyped};
use crate::model::lower::Lowering;
use crate::model::lower::nesting::{DrawnCall, Fragment, Sequence};
use crate::model::{Expr, ExprKind, Local, OperationId, Type, Value};
use crate::source::Span;

/// What sequence diagrams have said of an operation.
#[derive(Default)]
pub struct Definition {
    /// What a call can see after its nested messages.
    pub scope: Option<Scope>,
    body: Option<Drawing>,
    result: Option<Drawing>,
}

/// Part of a diagram in words, to compare with another diagram's.
struct Drawing {
    /// Who is called. The objects that two objects of one class go on to call may differ.
    object: String,
    with_receivers: String,
    without_receivers: String,
    span: Span,
}

impl Lowering {
    /// Gives the operation the call's nested messages and reply. Returns the name that a reply arrow gives the result.
    pub(super) fn define(
        &mut self,
        sequence: &Sequence,
        call: &DrawnCall,
        id: OperationId,
        number: String,
    ) -> Option<Text> {
        let is_stub =
            sequence.lifelines.participants[call.receiver].stereotypes.iter().any(|it| it == "stub");
        let replies = call.replies.iter().filter_map(|(text, path)| {
            Some(Item { what: What::Reply(text.as_ref()?), path: beyond(path, &call.path) })
        });
        let mut items: Vec<_> =
            call.children.iter().map(|&at| Item::call(sequence, at, &call.path)).collect();
        // A reply goes after the last message of its own branch.
        for reply in replies {
            let after = items.iter().rposition(|item| {
                item.path.starts_with(reply.path)
                    || !reply.path.is_empty() && item.path < reply.path && !item.path.is_empty()
            });
            items.insert(after.map_or(items.len(), |at| at + 1), reply);
        }
        if items.is_empty() {
            return None;
        }
        let is_new = self.agree(sequence, call, id, Drawing::of_body(sequence, call), |it| &mut it.body);
        let scope = if call.children.is_empty() { self.frame(id) } else { Scope::of_call(&self.known, id) };
        let mut body = Body {
            is_copy: !is_new,
            returns: self.known.system.operations[id].returns.clone(),
            ..Body::new(sequence, scope, number)
        };
        for (slot, argument) in (0..).map(Local).zip(call.label.arguments.iter().flatten()) {
            let parameter = self.known.system.operations[id].parameters.get(slot.0 as usize);
            let is_unused = |_: &_| {
                is_identifier(argument)
                    && !argument.starts_with(char::is_uppercase)
                    && body.scope.find(argument).is_none()
                    && body.scope.class.and_then(|class| self.known.variable(class, argument)).is_none()
            };
            if let Some(parameter) = parameter.filter(is_unused) {
                body.scope.names.push((
                    argument.to_string(),
                    Typed::new(ExprKind::Local(slot), parameter.ty.clone(), &argument.span),
                ));
            }
        }
        let interactions = self.interactions(&mut body, &items);
        self.reserve(&body.scope);
        let is_only_branches = call.children.is_empty() && self.known.system.operations[id].body.is_empty();
        let is_example = sequence.is_unit_test()
            && (is_stub || self.closed.contains(&self.known.system.operations[id].class));
        let is_new_result = !is_example
            && !body.results.is_empty()
            && self.agree(sequence, call, id, Drawing::of_replies(sequence, call), |it| &mut it.result);
        if is_new || is_new_result && is_only_branches {
            self.known.system.operations[id].body = interactions;
            self.definitions.entry(id).or_default().scope = Some(body.scope);
        }
        if is_new_result {
            let ty = body.results.iter().try_fold(Type::Opaque, |ty, (_, result)| ty.unify(&result.ty));
            self.known.infer(Untyped::Result(id), &ty.unwrap_or(Type::Opaque));
            self.known.system.operations[id].result = Some(first_reached(body.results, &call.span));
        }
        body.reply_name
    }

    /// Whether this is the first drawing of an operation's body or result. A later one must say the same.
    fn agree(
        &mut self,
        sequence: &Sequence,
        call: &DrawnCall,
        id: OperationId,
        drawing: Drawing,
        part: fn(&mut Definition) -> &mut Option<Drawing>,
    ) -> bool {
        match part(self.definitions.entry(id).or_default()) {
            _ if drawing.with_receivers.is_empty() => false,
            Some(first) => {
                let agrees = if first.object == drawing.object {
                    first.with_receivers == drawing.with_receivers
                } else {
                    first.without_receivers == drawing.without_receivers
                };
                if !agrees && !sequence.is_unit_test() {
                    let operation = &self.known.system.operations[id];
                    let message =
                        format!("this disagrees with {} about what `{}` does", first.span, operation.name);
                    let severity = if Scope::of_class(&self.known, operation.class).is_strict {
                        Severity::Error
                    } else {
                        Severity::Warning
                    };
                    let note = "draw every case in one diagram, with conditions or `alt`, and leave the details out of the others";
                    self.known.diagnostics.push(Diagnostic::new(severity, message).at(&call.span).note(note));
                }
                false
            }
            unknown => {
                *unknown = Some(drawing);
                true
            }
        }
    }
}

impl Drawing {
    fn of_body(sequence: &Sequence, call: &DrawnCall) -> Self {
        let children = || call.children.iter().map(|&at| &sequence.calls[at]);
        let words = |child: &DrawnCall| {
            let arguments: Vec<_> =
                child.label.arguments.iter().flatten().map(|it| it.replace(' ', "")).collect();
            format!(
                "{} {:?} {}{arguments:?};",
                conditions(sequence, beyond(&child.path, &call.path)),
                child.kind,
                child.label.name.words()
            )
        };
        let name = |call: &DrawnCall| sequence.lifelines.participants[call.receiver].name.to_lowercase();
        let (with_receivers, without_receivers) =
            (children().map(|it| name(it) + &words(it)).collect(), children().map(words).collect());
        Self { object: name(call), with_receivers, without_receivers, span: call.span.clone() }
    }

    fn of_replies(sequence: &Sequence, call: &DrawnCall) -> Self {
        let each = call.replies.iter().filter_map(|(text, path)| {
            Some(conditions(sequence, beyond(path, &call.path)) + &text.as_ref()?.replace(' ', "") + ";")
        });
        let words: String = each.collect();
        Self {
            object: String::new(),
            with_receivers: words.clone(),
            without_receivers: words,
            span: call.span.clone(),
        }
    }
}

/// All that is drawn inside a call, at any depth.
pub(super) fn deep_drawing(sequence: &Sequence, call: &DrawnCall) -> String {
    let mut words =
        Drawing::of_body(sequence, call).with_receivers + &Drawing::of_replies(sequence, call).with_receivers;
    for &at in &call.children {
        _ = write!(words, "{{{}}}", deep_drawing(sequence, &sequence.calls[at]));
    }
    words
}

fn conditions(sequence: &Sequence, path: &[(usize, usize)]) -> String {
    let each = path.iter().map(|&(fragment, operand)| {
        let Fragment { kind, conditions, .. } = &sequence.fragments[fragment];
        let kind = if *kind == FragmentKind::Opt { FragmentKind::Alt } else { *kind };
        let tests: Vec<_> = conditions[..=operand]
            .iter()
            .map(|it| it.as_ref().map(|it| unbracketed(it).replace(' ', "")))
            .collect();
        format!("{kind:?}{tests:?}")
    });
    each.collect()
}

/// The first result whose branches were taken.
fn first_reached(results: Vec<(Vec<Local>, Typed)>, span: &Span) -> Expr {
    let unknown = Expr::new(ExprKind::Constant(Value::Unknown), span);
    results.into_iter().rev().fold(unknown, |otherwise, (branches, result)| {
        match branches
            .into_iter()
            .map(|slot| Expr::new(ExprKind::Local(slot), &result.expr.span))
            .reduce(Expr::and)
        {
            Some(taken) => Expr::new(ExprKind::If(taken.into(), result.expr.into(), otherwise.into()), span),
            None => result.expr,
        }
    })
}
