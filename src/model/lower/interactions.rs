//! Lowers a sequence diagram to a collaboration, and to the bodies and results of the operations in it.

use std::fmt::Write;

use super::Lowering;
use super::nesting::{CallKind, DrawnCall, Fragment, Path, Sequence};
use crate::diagnostic::Diagnostic;
use crate::model::diagram::{
    FragmentKind, Text, after_any, bracketed, is_identifier, repeat_range, split_word,
};
use crate::model::language::{Checked, Scope, Typed, Untyped, is_prose};
use crate::model::{
    Arithmetic, Collaboration, Expr, ExprKind, Interaction, Iteration, Local, Message, MessageId,
    OperationId, Type, Value,
};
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

    fn alternatives(&mut self, body: &mut Body, drawn: &Fragment, operands: &[Vec<Item>]) -> Interaction {
        let replies = operands.iter().flatten().any(|item| matches!(item.what, What::Reply(_)));
        let (mut branches, enclosing) = (Vec::new(), body.branches.len());
        for (index, operand) in operands.iter().enumerate() {
            let is_last = index > 0 && index + 1 == operands.len();
            let text = drawn
                .conditions
                .get(index)
                .filter(|_| drawn.kind != FragmentKind::Break || index == 0)
                .and_then(Option::as_ref);
            let text =
                text.map(unbracketed).filter(|text| after_any(text, &["else", "otherwise"]) != Some(""));
            // A last operand that only people can read is what happens otherwise.
            let condition = match text.filter(|text| !(is_last && self.known.is_free(&body.scope, text))) {
                Some(text) => Some(self.known.condition(&mut body.scope, &text)),
                None if is_last => None,
                None => Some(self.known.free(
                    &body.scope,
                    &format!("branch {} at line {}", index + 1, drawn.span.line()),
                    &Type::Bool,
                    &drawn.span,
                )),
            };
            let mut condition = condition.and_then(|condition| self.known.report(condition));
            if let Some(slot) = body.broken.filter(|_| drawn.kind == FragmentKind::Break) {
                condition = condition.map(|condition| kept(slot, condition));
            }
            if let Some(test) = condition.take_if(|_| replies) {
                let slot = body.scope.new_slot();
                condition = Some(kept(slot, test));
                body.branches.push(slot);
            }
            branches.push((condition, self.interactions(body, operand)));
            // An earlier branch's reply comes first in the result, so later ones need not deny it.
            body.branches.truncate(enclosing);
        }
        Interaction::Alternatives(branches)
    }

    fn repetition(&mut self, body: &mut Body, drawn: &Fragment, items: &[Item]) -> Checked<Vec<Interaction>> {
        let span = &drawn.span;
        let number = |value: u32| Expr::new(ExprKind::Constant(Value::Int(value.into())), span);
        let text = drawn.conditions[0].as_ref().map(unbracketed);
        let breaks = items
            .iter()
            .flat_map(|item| item.path)
            .any(|&(it, _)| body.sequence.fragments[it].kind == FragmentKind::Break);
        let broken = breaks.then(|| body.scope.new_slot());
        let mut condition = None;
        let mut is_optional = None;
        let counted = match &text {
            Some(text) if let Some(each) = self.iteration(&mut body.scope, text)? => Some(each),
            Some(text)
                if repeat_range(text).is_none() && !self.known.is_free(&body.scope, &after_while(text)) =>
            {
                condition = Some(self.known.condition(&mut body.scope, &after_while(text))?);
                None
            }
            _ => {
                let range = text.as_ref().and_then(|text| repeat_range(text));
                let name = text.as_ref().map_or_else(|| format!("loop at line {}", span.line()), Text::words);
                if range.is_none() {
                    self.known.assume(
                        &body.scope,
                        "the model cannot tell how often this loop runs, so tests run it once or not at all",
                        span,
                    );
                }
                let (least, most) = range.map_or((0, 1), |range| range.into_inner());
                let more = (least < most)
                    .then(|| self.known.free(&body.scope, &name, &Type::Bool, span))
                    .transpose()?;
                let end = match more {
                    Some(more) if least > 0 && body.scope.class.is_some() => {
                        Expr::new(ExprKind::If(more.into(), number(most).into(), number(least).into()), span)
                    }
                    more => {
                        is_optional = more.filter(|_| least == 0);
                        number(most)
                    }
                };
                Some((body.scope.new_slot(), Iteration::Range { start: number(0), end }))
            }
        };
        let outer = std::mem::replace(&mut body.broken, broken);
        let mut inside = self.interactions(body, items);
        body.broken = outer;
        let goes_on = broken.map(|slot| Expr::new(ExprKind::Local(slot), span).negated());
        let mut lowered = match (counted, condition) {
            (Some((item, over)), _) => {
                if goes_on.is_some() {
                    inside = vec![Interaction::Alternatives(vec![(goes_on, inside)])];
                }
                vec![Interaction::For { item, over, body: inside }]
            }
            (None, condition) => goes_on
                .into_iter()
                .chain(condition)
                .reduce(Expr::and)
                .map(|condition| Interaction::While { condition, body: inside })
                .into_iter()
                .collect(),
        };
        let unbroken =
            broken.map(|slot| kept(slot, Expr::new(ExprKind::Constant(Value::Bool(false)), span)).negated());
        for condition in [unbroken, is_optional].into_iter().flatten() {
            lowered = vec![Interaction::Alternatives(vec![(Some(condition), lowered)])];
        }
        Ok(lowered)
    }

    /// Reads `item in list` or `i in 0..n`. `None` if the text is neither.
    fn iteration(&mut self, scope: &mut Scope, text: &Text) -> Checked<Option<(Local, Iteration)>> {
        let (name, rest) = split_word(after_any(text, &["for each", "for"]).unwrap_or(text));
        let Some(source) = after_any(rest, &["in", ":="]).filter(|_| is_identifier(name)) else {
            return Ok(None);
        };
        let mut lower = |part: &str, ty: &Type| self.known.expression(scope, &text.slice(part.trim()), ty);
        let over = match source.split_once("..") {
            Some((start, end)) => lower(start, &Type::integer()).and_then(|start| {
                let mut last = lower(end.trim_start_matches('='), &Type::integer())?.expr;
                // UML's `i := 1..n` includes its end.
                if end.starts_with('=') || rest.trim_start().starts_with(':') {
                    let one = Expr::new(ExprKind::Constant(Value::Int(1)), &last.span);
                    last = Expr {
                        span: last.span.clone(),
                        kind: ExprKind::Arithmetic(Arithmetic::Add, last.into(), one.into()),
                    };
                }
                Ok((Iteration::Range { start: start.expr, end: last }, Type::wide_integer()))
            }),
            None => {
                lower(source, &Type::List { item: Type::Opaque.into(), max_len: 0 }).map(|list| {
                    match list.ty {
                        Type::List { item, .. } => (Iteration::List(list.expr), *item),
                        ty => (Iteration::List(list.expr), ty),
                    }
                })
            }
        };
        match over {
            Ok((over, ty)) => Ok(Some((scope.bind(name, ty, &text.span), over))),
            Err(error) if scope.is_strict && !is_prose(source) => Err(error),
            Err(_) => Ok(None),
        }
    }

    fn message(&mut self, body: &mut Body, call: &DrawnCall) -> Checked<MessageId> {
        let sequence = body.sequence;
        body.number.1 += 1;
        let number =
            call.label.number.clone().unwrap_or_else(|| format!("{}{}", body.number.0, body.number.1));
        let (receiver, class) = self.receiver(sequence, &mut body.scope, call)?;
        let operation = self.called(class, call, || deep_drawing(sequence, call))?;
        if body.scope.class.is_none() && !sequence.is_driver[call.sender.index()] {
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

    /// Gives the operation the call's nested messages and reply. Returns the name that a reply arrow gives the result.
    fn define(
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
                        crate::diagnostic::Severity::Error
                    } else {
                        crate::diagnostic::Severity::Warning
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
fn deep_drawing(sequence: &Sequence, call: &DrawnCall) -> String {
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

/// The fragments of `path` that are not around the enclosing call too.
fn beyond<'p>(path: &'p Path, enclosing: &Path) -> &'p [(usize, usize)] {
    &path[path.iter().zip(enclosing).take_while(|(a, b)| a == b).count()..]
}

/// The condition, which also leaves its value in `slot`.
fn kept(slot: Local, condition: Expr) -> Expr {
    let span = condition.span.clone();
    let keep = ExprKind::LetSome(slot, Expr::new(ExprKind::Some(condition.into()), &span).into());
    Expr::new(keep, &span).and(Expr::new(ExprKind::Local(slot), &span))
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

fn unbracketed(text: &Text) -> Text {
    match bracketed(text, '[') {
        Some((inside, "")) => text.slice(inside.trim()),
        _ => text.clone(),
    }
}

fn after_while(text: &Text) -> Text {
    text.slice(after_any(text, &["while"]).unwrap_or(text))
}
