//! One call, outer or nested: refusal, nested messages, the chart, the result.

use super::{Cause, Datum, Event, Run, Site, Stuck};
use crate::model::eval::Frame;
use crate::model::machine::{MAX_MICROSTEPS, Selection};
use crate::model::{
    Interaction, Iteration, MessageId, ObjectId, Operation, OperationId, OperationKind, Type, Value,
};
use crate::source::Span;

/// How deep messages may nest. It keeps a recursive model within a thread's stack.
const MAX_DEPTH: usize = 64;

impl<'m> Run<'m> {
    /// Gives the reply, or `None` for a refusal, and the call's frame.
    pub fn call(
        &mut self,
        message: Option<MessageId>,
        receiver: ObjectId,
        id: OperationId,
        mut args: Vec<Datum<'m>>,
    ) -> Result<(Option<Datum<'m>>, Frame<'m>), Stuck<'m>> {
        let operation = &self.stepper.system.operations[id];
        for (arg, parameter) in args.iter_mut().zip(&operation.parameters) {
            self.admit(arg, &parameter.ty, &operation.span)?;
        }
        let mut frame = Frame { this: Some(receiver), slots: args };
        self.trace.push(Event::Called { message, receiver, operation: id });
        if let Some(precondition) = &operation.precondition
            && !self.scope(&mut frame).guard(precondition)?
        {
            return Err(Stuck::new(Cause::Precondition, &precondition.span));
        }
        if (operation.is_event || operation.kind == OperationKind::Create) && self.moving.contains(&receiver)
        {
            return Err(Stuck::new(
                Cause::Reentered,
                message.map_or(&operation.span, |id| &self.stepper.system.messages[id].span),
            ));
        }
        if operation.kind == OperationKind::Create {
            self.create(receiver)?;
        }
        for (slot, before) in &operation.snapshots {
            // It may be meant only for a branch that this call does not take.
            let value = self.scope(&mut frame).eval(before).unwrap_or_default();
            frame.set(*slot, value);
        }
        let Some(selection) = self.send_unless_refused(receiver, id, &mut frame)? else {
            self.trace.push(Event::Refused);
            return Ok((None, frame));
        };
        let mut result = None;
        if !selection.is_empty() {
            result = self.fire(receiver, selection, &mut frame)?;
        }
        if !operation.effect.is_empty() {
            result = self.apply(receiver, &operation.effect, &mut frame)?.or(result);
        }
        let mut result = match (result, &operation.result) {
            (Some(result), _) => result,
            (None, Some(expr)) => self.scope(&mut frame).eval(expr)?,
            (None, None) if operation.returns == Type::Unit => Value::Unit.into(),
            (None, None) => Datum::default(),
        };
        self.admit(&mut result, &operation.returns, &operation.span)?;
        if operation.kind == OperationKind::Destroy {
            self.state_mut(receiver).configuration = Default::default();
        }
        self.trace.push(Event::Returned);
        Ok((Some(result), frame))
    }

    /// Runs the nested messages and gives the transitions to take, or `None` with nothing changed.
    fn send_unless_refused(
        &mut self,
        receiver: ObjectId,
        id: OperationId,
        frame: &mut Frame<'m>,
    ) -> Result<Option<Selection>, Stuck<'m>> {
        let operation = &self.stepper.system.operations[id];
        if !operation.is_event {
            self.interact(&operation.body, frame)?;
            return Ok(Some(Selection::default()));
        }
        let (opened, was_partial) = (self.trace.len(), self.symbols.is_partial);
        let early = match self.select(receiver, id, frame) {
            Ok(selection) if selection.is_empty() => return Ok(None),
            Ok(selection) if operation.body.is_empty() => return Ok(Some(selection)),
            Ok(selection) => Some(selection),
            // A guard may be waiting for a reply. It is worked out again below, so this try hides no course.
            Err(stuck) if stuck.cause == Cause::Unknown && !operation.body.is_empty() => {
                self.trace.truncate(opened);
                self.symbols.is_partial = was_partial;
                None
            }
            Err(stuck) => return Err(stuck),
        };
        let (world, stored) = (self.world.clone(), self.symbols.stored.clone());
        self.interact(&operation.body, frame)?;
        let at = receiver.index();
        if early.is_some() && self.world.objects[at].configuration == world.objects[at].configuration {
            return Ok(early);
        }
        let sent = self.trace.len();
        let selection = self.select(receiver, id, frame)?;
        if selection.is_empty() {
            (self.world, self.symbols.stored) = (world, stored);
            self.trace.drain(opened..sent);
            return Ok(None);
        }
        Ok(Some(selection))
    }

    fn interact(&mut self, body: &'m [Interaction], frame: &mut Frame<'m>) -> Result<(), Stuck<'m>> {
        for interaction in body {
            match interaction {
                Interaction::Message(message) => self.send(*message, frame)?,
                Interaction::Alternatives(branches) => {
                    for (condition, body) in branches {
                        if condition.as_ref().map_or(Ok(true), |it| self.scope(frame).decide(it))? {
                            self.interact(body, frame)?;
                            break;
                        }
                    }
                }
                Interaction::While { condition, body } => {
                    while self.scope(frame).decide(condition)? {
                        self.count_work(&condition.span)?;
                        self.interact(body, frame)?;
                    }
                }
                Interaction::For { item, over, body } => {
                    let site = Site(over.site());
                    for value in self.items(over, frame)? {
                        self.count_work(&site.0.span)?;
                        self.trace.push(Event::Decided(site, true));
                        frame.set(*item, value);
                        self.interact(body, frame)?;
                    }
                    self.trace.push(Event::Decided(site, false));
                }
            }
        }
        Ok(())
    }

    /// What a `for` loop runs over.
    pub fn items(&mut self, over: &'m Iteration, frame: &mut Frame<'m>) -> Result<Vec<Datum<'m>>, Stuck<'m>> {
        let span = &over.site().span;
        match over {
            Iteration::List(list) => match self.scope(frame).eval(list)? {
                Datum { value: Value::Unknown, .. } => Err(Stuck::new(Cause::Unknown, span)),
                list => Ok(list.parts().collect()),
            },
            Iteration::Range { start, end } => {
                let (start, end) = (self.scope(frame).integer(start)?, self.scope(frame).integer(end)?);
                if end.saturating_sub(start) > MAX_MICROSTEPS as i128 {
                    return Err(Stuck::new(Cause::Endless, span));
                }
                Ok((start..end).map(|number| Value::Int(number).into()).collect())
            }
        }
    }

    pub(super) fn send(&mut self, id: MessageId, frame: &mut Frame<'m>) -> Result<(), Stuck<'m>> {
        let system = self.stepper.system;
        let message = &system.messages[id];
        self.count_work(&message.span)?;
        let mut scope = self.scope(frame);
        let receiver = scope.object(&message.receiver)?.ok_or(Stuck::new(Cause::Unknown, &message.span))?;
        let args =
            message.args.iter().map(|arg| arg.as_ref().map_or(Ok(Datum::default()), |it| scope.eval(it)));
        let args = args.collect::<Result<_, _>>()?;
        self.depth += 1;
        let (reply, _) = self.call(Some(id), receiver, message.operation, args)?;
        self.depth -= 1;
        if let Some(slot) = message.reply {
            frame.set(slot, reply.unwrap_or_else(|| system.operations[message.operation].refusal().into()));
        }
        Ok(())
    }

    fn count_work(&mut self, span: &'m Span) -> Result<(), Stuck<'m>> {
        self.work += 1;
        if self.work > MAX_MICROSTEPS || self.depth > MAX_DEPTH {
            return Err(Stuck::new(Cause::Endless, span));
        }
        Ok(())
    }
}

impl Operation {
    /// What its sender sees when the call is refused.
    pub fn refusal(&self) -> Value {
        match self.returns {
            Type::Option(_) => Value::Option(None),
            Type::Bool => Value::Bool(false),
            Type::Unit => Value::Unit,
            _ => Value::Unknown,
        }
    }
}

impl Iteration {
    /// The expression under which a trace records each round, and the end.
    pub fn site(&self) -> &crate::model::Expr {
        match self {
            Self::Range { end: site, .. } | Self::List(site) => site,
        }
    }
}
