//! Statements, and the declared ranges that they must keep to.

use std::ops::ControlFlow;

use super::{Cause, Datum, Run, Stuck};
use crate::model::eval::Scope;
use crate::model::{Expr, ExprKind, ObjectId, OperationId, Statement, Type, Value, VariableId};
use crate::source::Span;

/// What statements do beside changing variables.
#[derive(Default)]
pub(super) struct Effects<'m> {
    pub result: Option<Datum<'m>>,
    pub raised: Vec<Raised<'m>>,
    /// In a postcondition, `result = e` is one clause among others, and ends nothing.
    pub is_contract: bool,
}

pub(super) type Raised<'m> = (OperationId, Vec<Datum<'m>>);

impl<'m> Run<'m> {
    pub fn store(&mut self, object: ObjectId, variable: VariableId, datum: Datum) {
        if datum.shadow.is_fixed() {
            self.symbols.stored.remove(&(object, variable));
        } else {
            self.symbols.stored.insert((object, variable), datum.shadow);
        }
        if self.state(object).variables[variable.index()] != datum.value {
            self.state_mut(object).variables[variable.index()] = datum.value;
        }
    }

    /// Gives `datum` the type `ty`, if it lies in its range.
    pub(super) fn admit(
        &mut self,
        datum: &mut Datum<'m>,
        ty: &'m Type,
        span: &'m Span,
    ) -> Result<(), Stuck<'m>> {
        datum.ty = Some(ty);
        let fits = match (ty, &datum.value) {
            (Type::Int(int), &Value::Int(value)) => {
                self.symbols.require_within(datum, value, *int.range.start(), *int.range.end())
            }
            (Type::List { max_len, .. }, Value::List(items)) => items.len() <= *max_len,
            _ => true,
        };
        if !fits {
            return Err(Stuck::new(Cause::OutOfRange, span));
        }
        datum.parts().try_for_each(|mut part| part.ty.map_or(Ok(()), |ty| self.admit(&mut part, ty, span)))
    }
}

impl<'m> Scope<'_, 'm> {
    pub(super) fn execute(
        &mut self,
        statements: &'m [Statement],
        effects: &mut Effects<'m>,
    ) -> Result<(), Stuck<'m>> {
        self.block(statements, effects).map(|_| ())
    }

    fn block(
        &mut self,
        statements: &'m [Statement],
        effects: &mut Effects<'m>,
    ) -> Result<ControlFlow<()>, Stuck<'m>> {
        for statement in statements {
            match statement {
                Statement::Assign { place, value } => {
                    let value = self.eval(value)?;
                    self.assign(place, value)?;
                }
                Statement::Push { list, value } => {
                    let value = self.eval(value)?;
                    self.change_parts(list, |items| {
                        items.push(value);
                        true
                    })?;
                }
                Statement::Remove { list, index } => {
                    let at = self.index(index)?;
                    self.change_parts(list, |items| (at < items.len()).then(|| items.remove(at)).is_some())?;
                }
                Statement::If { condition, then, otherwise } => {
                    let chosen = if self.decide(condition)? { then } else { otherwise };
                    if self.block(chosen, effects)?.is_break() {
                        return Ok(ControlFlow::Break(()));
                    }
                }
                Statement::Return(value) if effects.is_contract => {
                    let value = self.eval(value)?;
                    effects.result.get_or_insert(value);
                }
                Statement::Return(value) => {
                    effects.result = Some(self.eval(value)?);
                    return Ok(ControlFlow::Break(()));
                }
                Statement::Send(message) => self.run.send(*message, self.frame)?,
                Statement::Raise { event, args } => {
                    let parameters = &self.run.stepper.system.operations[*event].parameters;
                    let mut values = self.eval_all(args)?;
                    for ((value, parameter), arg) in values.iter_mut().zip(parameters).zip(args) {
                        self.run.admit(value, &parameter.ty, &arg.span)?;
                    }
                    effects.raised.push((*event, values));
                }
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    fn assign(&mut self, place: &'m Expr, mut datum: Datum<'m>) -> Result<(), Stuck<'m>> {
        let (whole, at) = match &place.kind {
            ExprKind::Local(slot) => {
                self.frame.set(*slot, datum);
                return Ok(());
            }
            ExprKind::Variable(owner, variable) => {
                let owner = self.object(owner)?.ok_or(Stuck::new(Cause::Unknown, &place.span))?;
                let ty = &self.run.stepper.class(owner).variables[*variable].ty;
                self.run.admit(&mut datum, ty, &place.span)?;
                self.run.store(owner, *variable, datum);
                return Ok(());
            }
            ExprKind::Field(whole, at) => (whole, *at),
            ExprKind::Index(whole, index) => (whole, self.index(index)?),
            _ => return Err(Stuck::new(Cause::Undefined, &place.span)),
        };
        self.change_parts(whole, |parts| parts.get_mut(at).map(|part| *part = datum).is_some())
    }

    /// `change` says whether it could be made. What is unknown stays so.
    fn change_parts(
        &mut self,
        place: &'m Expr,
        change: impl FnOnce(&mut Vec<Datum<'m>>) -> bool,
    ) -> Result<(), Stuck<'m>> {
        let whole = self.eval(place)?;
        let make = match whole.value {
            Value::Record(_) => Value::Record,
            Value::List(_) => Value::List,
            _ => return Ok(()),
        };
        let mut parts = whole.parts().collect();
        if !change(&mut parts) {
            return Err(Stuck::new(Cause::Undefined, &place.span));
        }
        self.assign(place, Datum { ty: whole.ty, ..Datum::compound(make, parts) })
    }
}
