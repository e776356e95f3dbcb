//! Evaluates expressions. What depends on an unknown value is unknown.

use std::cmp::Ordering;

use super::step::{Cause, Datum, DecisionKind, Event, Linear, Relation, Run, Shadow, Site, Stuck};
use super::{Arithmetic, Comparison, Configuration, Expr, ExprKind, Local, Method, ObjectId, Type, Value};

/// The receiver, parameters, replies and `let`s of one call.
#[derive(Clone, Debug, Default)]
pub struct Frame<'m> {
    pub this: Option<ObjectId>,
    pub slots: Vec<Datum<'m>>,
}

/// All that an expression can read.
pub struct Scope<'r, 'm> {
    pub run: &'r mut Run<'m>,
    pub frame: &'r mut Frame<'m>,
    /// The receiver's states while its chart is moving, when the world does not have them yet.
    pub active: Option<&'r Configuration>,
}

type Evaluated<'m, T = Datum<'m>> = Result<T, Stuck<'m>>;

impl<'m> Frame<'m> {
    /// A frame with no receiver, such as an actor's.
    pub fn of(values: &[Value]) -> Self {
        Self { this: None, slots: values.iter().cloned().map(Datum::from).collect() }
    }

    pub fn get(&self, slot: Local) -> Datum<'m> {
        self.slots.get(slot.0 as usize).cloned().unwrap_or_default()
    }

    pub fn set(&mut self, slot: Local, datum: Datum<'m>) {
        let at = slot.0 as usize;
        if at >= self.slots.len() {
            self.slots.resize_with(at + 1, Datum::default);
        }
        self.slots[at] = datum;
    }

    pub fn values(&self) -> Vec<Value> {
        self.slots.iter().map(|slot| slot.value.clone()).collect()
    }
}

impl<'m> Scope<'_, 'm> {
    pub fn eval(&mut self, expr: &'m Expr) -> Evaluated<'m> {
        let undefined = Stuck::new(Cause::Undefined, &expr.span);
        Ok(match &expr.kind {
            ExprKind::Constant(value) => value.clone().into(),
            ExprKind::Local(slot) => self.frame.get(*slot),
            ExprKind::This => self.frame.this.map_or(Value::Unknown, Value::Object).into(),
            // A class alone has none of the whole system's objects.
            ExprKind::Object(_) if self.run.stepper.setup.alone.is_some() => Datum::default(),
            ExprKind::Object(object) => Value::Object(*object).into(),
            ExprKind::Variable(owner, variable) => match self.object(owner)? {
                Some(owner) => Datum {
                    value: self.run.state(owner).variables[variable.index()].clone(),
                    ty: Some(&self.run.stepper.class(owner).variables[*variable].ty),
                    shadow: self.run.symbols.stored.get(&(owner, *variable)).cloned().unwrap_or_default(),
                },
                None => Datum::default(),
            },
            ExprKind::InState(owner, state) => truth_value(self.object(owner)?.and_then(|owner| {
                let chart = self.run.stepper.chart(owner)?;
                let moving = self.active.filter(|_| self.frame.this == Some(owner));
                Some(moving.unwrap_or(&self.run.state(owner).configuration).is_active(chart, *state))
            })),
            ExprKind::Field(record, at) => self.eval(record)?.part(*at).ok_or(undefined)?,
            ExprKind::Index(list, index) => match (self.eval(list)?, self.index(index)) {
                (_, Err(Stuck { cause: Cause::Unknown, .. })) => Datum::default(),
                (list, at) => list.part(at?).ok_or(undefined)?,
            },
            ExprKind::Not(operand) => truth_value(self.truth(operand)?.map(|holds| !holds)),
            ExprKind::Negate(operand) => {
                let operand = self.eval(operand)?;
                self.calculate(Arithmetic::Subtract, &Value::Int(0).into(), &operand, expr)?
            }
            ExprKind::Arithmetic(operator, left, right) => {
                let (left, right) = (self.eval(left)?, self.eval(right)?);
                self.calculate(*operator, &left, &right, expr)?
            }
            ExprKind::Compare(comparison, left, right) => {
                let (left, right) = (self.eval(left)?, self.eval(right)?);
                truth_value(self.compare(*comparison, &left, &right, expr))
            }
            ExprKind::And(left, right) | ExprKind::Or(left, right) => {
                let dominant = matches!(expr.kind, ExprKind::Or(..));
                match self.truth(left)? {
                    Some(left) if left == dominant => truth_value(Some(left)),
                    left => truth_value(join(dominant, left, self.truth(right)?)),
                }
            }
            ExprKind::If(condition, then, otherwise) => match self.truth(condition)? {
                Some(holds) => {
                    self.run.trace.push(Event::Decided(Site(condition), holds));
                    self.eval(if holds { then } else { otherwise })?
                }
                None => {
                    self.run.symbols.is_partial = true;
                    Datum::default()
                }
            },
            ExprKind::LetSome(slot, option) => {
                let option = self.eval(option)?;
                let content = option.part(0);
                let holds = (option.value != Value::Unknown).then_some(content.is_some());
                self.frame.set(*slot, content.unwrap_or_default());
                truth_value(holds)
            }
            ExprKind::Some(content) => self.eval(content)?.some(),
            ExprKind::Record(fields) => Datum::compound(Value::Record, self.eval_all(fields)?),
            ExprKind::List(items) => Datum::compound(Value::List, self.eval_all(items)?),
            ExprKind::Method(method, operands) => {
                let operands = self.eval_all(operands)?;
                self.apply(*method, &operands, expr)?
            }
        })
    }

    pub fn eval_all(&mut self, exprs: &'m [Expr]) -> Evaluated<'m, Vec<Datum<'m>>> {
        exprs.iter().map(|expr| self.eval(expr)).collect()
    }

    /// `None` if it is unknown.
    pub fn truth(&mut self, expr: &'m Expr) -> Evaluated<'m, Option<bool>> {
        let datum = self.eval(expr)?;
        let Value::Bool(holds) = datum.value else { return Ok(None) };
        if let Some(form) = datum.form() {
            self.run.symbols.record(Some(form.clone()), Relation::NotZero, holds, DecisionKind::Branch);
        }
        Ok(Some(holds))
    }

    /// A condition on which the course of the step hangs.
    pub fn decide(&mut self, condition: &'m Expr) -> Evaluated<'m, bool> {
        let holds = self.truth(condition)?;
        self.conclude(condition, holds)
    }

    /// As `decide`, and also traces the clauses that decide it alone.
    pub fn guard(&mut self, guard: &'m Expr) -> Evaluated<'m, bool> {
        let mut decisive = Vec::new();
        let holds = self.clauses(guard, &mut decisive)?;
        self.run.trace.extend(decisive);
        self.conclude(guard, holds)
    }

    /// `None` if it is unknown.
    pub fn object(&mut self, expr: &'m Expr) -> Evaluated<'m, Option<ObjectId>> {
        let datum = self.eval(expr)?;
        self.run.symbols.pin(&datum);
        Ok(if let Value::Object(object) = datum.value { Some(object) } else { None })
    }

    pub fn integer(&mut self, expr: &'m Expr) -> Evaluated<'m, i128> {
        let datum = self.eval(expr)?;
        self.run.symbols.pin(&datum);
        if let Value::Int(value) = datum.value {
            Ok(value)
        } else {
            Err(Stuck::new(Cause::Unknown, &expr.span))
        }
    }

    pub fn index(&mut self, expr: &'m Expr) -> Evaluated<'m, usize> {
        usize::try_from(self.integer(expr)?).map_err(|_| Stuck::new(Cause::Undefined, &expr.span))
    }

    fn conclude(&mut self, condition: &'m Expr, holds: Option<bool>) -> Evaluated<'m, bool> {
        let holds = holds.ok_or(Stuck::new(Cause::Unknown, &condition.span))?;
        self.run.trace.push(Event::Decided(Site(condition), holds));
        Ok(holds)
    }

    /// Adds the clauses whose change alone would change `expr`.
    fn clauses(&mut self, expr: &'m Expr, decisive: &mut Vec<Event<'m>>) -> Evaluated<'m, Option<bool>> {
        let (left, right, dominant) = match &expr.kind {
            ExprKind::And(left, right) => (left, right, false),
            ExprKind::Or(left, right) => (left, right, true),
            ExprKind::Not(operand) => return Ok(self.clauses(operand, decisive)?.map(|holds| !holds)),
            _ => {
                let holds = self.truth(expr)?;
                self.run.symbols.is_partial |= holds.is_none();
                self.run.trace.extend(holds.map(|holds| Event::Clause(Site(expr), holds)));
                decisive.extend(holds.map(|holds| Event::Decisive(Site(expr), holds)));
                return Ok(holds);
            }
        };
        let before = decisive.len();
        let first = self.clauses(left, decisive)?;
        let between = decisive.len();
        if first == Some(dominant) {
            // The right side is not run, but the left decides alone only if the right would not have.
            let traced = self.run.trace.len();
            if between > before && matches!(self.truth(right), Ok(second) if second == first) {
                decisive.truncate(before);
            }
            self.run.trace.truncate(traced);
            return Ok(first);
        }
        let second = self.clauses(right, decisive)?;
        if second == Some(dominant) {
            decisive.drain(before..between);
        }
        Ok(join(dominant, first, second))
    }

    fn compare(&mut self, comparison: Comparison, left: &Datum, right: &Datum, at: &'m Expr) -> Option<bool> {
        let (low, high, is_strict) = match comparison {
            Comparison::Equal => return self.equal(left, right),
            Comparison::NotEqual => return self.equal(left, right).map(|holds| !holds),
            Comparison::Less => (left, right, true),
            Comparison::LessOrEqual => (left, right, false),
            Comparison::Greater => (right, left, true),
            Comparison::GreaterOrEqual => (right, left, false),
        };
        if !low.value.is_known() || !high.value.is_known() {
            return None;
        }
        let order = low.value.cmp(&high.value);
        let holds = order == Ordering::Less || order == Ordering::Equal && !is_strict;
        let margin = match (&low.value, &high.value) {
            (&Value::Int(low), &Value::Int(high)) => {
                Some(low.saturating_sub(high).saturating_add(i128::from(is_strict) - i128::from(!holds)))
            }
            _ => None,
        };
        if !low.shadow.is_fixed() || !high.shadow.is_fixed() {
            let excess = self.difference(low, high).and_then(|form| form.offset(is_strict.into()));
            let mut kind = DecisionKind::Branch;
            if let Some(margin) = margin {
                kind = DecisionKind::Boundary;
                if excess.as_ref().is_some_and(|form| margin.saturating_abs() < form.stride()) {
                    self.run.trace.push(Event::Boundary(Site(at)));
                }
            }
            self.run.symbols.is_partial |= matches!(low.value, Value::Str(_));
            self.run.symbols.record(excess, Relation::AtMostZero, holds, kind);
        } else if margin == Some(0) {
            self.run.trace.push(Event::Threshold(Site(at)));
        }
        Some(holds)
    }

    fn equal(&mut self, left: &Datum, right: &Datum) -> Option<bool> {
        match (&left.value, &right.value) {
            (Value::Unknown, _) | (_, Value::Unknown) => None,
            (Value::Record(_) | Value::List(_) | Value::Option(_), _) => {
                if left.parts().count() != right.parts().count() {
                    return Some(false);
                }
                let mut all = Some(true);
                for (left, right) in left.parts().zip(right.parts()) {
                    all = join(false, all, self.equal(&left, &right));
                    if all == Some(false) {
                        break;
                    }
                }
                all
            }
            _ => {
                let holds = left.value == right.value;
                if !left.shadow.is_fixed() || !right.shadow.is_fixed() {
                    let difference = self.difference(left, right);
                    self.run.symbols.record(difference, Relation::Zero, holds, DecisionKind::Branch);
                }
                Some(holds)
            }
        }
    }

    fn difference(&self, left: &Datum, right: &Datum) -> Option<Linear> {
        self.run.symbols.form(left)?.plus(&self.run.symbols.form(right)?, -1)
    }

    /// As in Rust, the result must fit its operands' primitive type, where the model names one.
    fn calculate(
        &mut self,
        operator: Arithmetic,
        left: &Datum<'m>,
        right: &Datum<'m>,
        at: &'m Expr,
    ) -> Evaluated<'m> {
        let (&Value::Int(a), &Value::Int(b)) = (&left.value, &right.value) else {
            return Ok(Datum::default());
        };
        let divides = matches!(operator, Arithmetic::Divide | Arithmetic::Remainder);
        if divides {
            self.run.symbols.pin(right);
        }
        let Some(value) = operator.apply(a, b) else {
            self.run.symbols.is_partial |= !divides;
            return Err(Stuck::new(if divides { Cause::Undefined } else { Cause::OutOfRange }, &at.span));
        };
        let widest =
            [left.ty, right.ty].into_iter().flatten().filter_map(|ty| Some((primitive_range(ty)?, ty)));
        let widest = widest.max_by_key(|((low, high), _)| high.abs_diff(*low));
        let mut result =
            Datum { value: Value::Int(value), ty: widest.map(|(_, ty)| ty), shadow: Shadow::Fixed };
        if !left.shadow.is_fixed() || !right.shadow.is_fixed() {
            let form = self.combine(operator, (left, a), (right, b));
            self.run.symbols.is_partial |= form.is_none();
            result.shadow = form.map(Shadow::scalar).unwrap_or_default();
        }
        match widest {
            Some(((low, high), _)) if !self.run.symbols.require_within(&result, value, low, high) => {
                Err(Stuck::new(Cause::OutOfRange, &at.span))
            }
            _ => Ok(result),
        }
    }

    fn combine(
        &mut self,
        operator: Arithmetic,
        (left, a): (&Datum, i128),
        (right, b): (&Datum, i128),
    ) -> Option<Linear> {
        let symbols = &mut self.run.symbols;
        let (first, second) = (symbols.form(left)?, symbols.form(right)?);
        match operator {
            Arithmetic::Add => first.plus(&second, 1),
            Arithmetic::Subtract => first.plus(&second, -1),
            Arithmetic::Multiply if right.shadow.is_fixed() => first.times(b),
            Arithmetic::Multiply => {
                symbols.pin(left);
                second.times(a)
            }
            _ if left.shadow.is_fixed() => Some(Linear::default()),
            Arithmetic::Divide => symbols.divide(&first, a, b).map(|(quotient, _)| quotient),
            Arithmetic::Remainder => symbols.divide(&first, a, b).map(|(_, remainder)| remainder),
        }
    }

    fn apply(&mut self, method: Method, operands: &[Datum<'m>], at: &'m Expr) -> Evaluated<'m> {
        let undefined = Stuck::new(Cause::Undefined, &at.span);
        let receiver = operands.first().ok_or(undefined)?;
        let argument = || operands.get(1).ok_or(undefined);
        let len = match &receiver.value {
            Value::Unknown => return Ok(Datum::default()),
            Value::Str(text) => {
                operands.iter().for_each(|operand| self.run.symbols.pin(operand));
                text.len()
            }
            _ => receiver.parts().count(),
        };
        let item = |at: Option<usize>| {
            at.and_then(|at| receiver.part(at)).map_or(Value::Option(None).into(), Datum::some)
        };
        // A literal takes the type of what it meets, so that arithmetic on the result overflows as in Rust.
        let typed = |datum: &Datum<'m>, met| Datum { ty: datum.ty.or(met), ..datum.clone() };
        Ok(match method {
            Method::Len => Value::Int(len as i128).into(),
            Method::IsEmpty | Method::IsNone => truth_value(Some(len == 0)),
            Method::IsSome => truth_value(Some(len > 0)),
            Method::Contains => truth_value(self.contains(receiver, argument()?)),
            Method::First => item(Some(0)),
            Method::Last => item(len.checked_sub(1)),
            Method::Unwrap => receiver.part(0).ok_or(undefined)?,
            Method::UnwrapOr => receiver.part(0).unwrap_or(typed(argument()?, receiver.ty.map(Type::item))),
            Method::Min | Method::Max => {
                match self.compare(Comparison::LessOrEqual, receiver, argument()?, at) {
                    Some(is_lower) if is_lower == (method == Method::Min) => typed(receiver, argument()?.ty),
                    Some(_) => typed(argument()?, receiver.ty),
                    None => Datum::default(),
                }
            }
            Method::Pow => {
                operands.iter().for_each(|operand| self.run.symbols.pin(operand));
                let (Value::Int(base), Value::Int(exponent)) = (&receiver.value, &argument()?.value) else {
                    return Ok(Datum::default());
                };
                let power = u32::try_from(*exponent).ok().and_then(|exponent| base.checked_pow(exponent));
                let power = power.ok_or(undefined)?;
                if receiver
                    .ty
                    .and_then(primitive_range)
                    .is_some_and(|(low, high)| power < low || high < power)
                {
                    return Err(Stuck::new(Cause::OutOfRange, &at.span));
                }
                typed(&Value::Int(power).into(), receiver.ty)
            }
            Method::Abs => {
                let zero = Value::Int(0).into();
                match self.compare(Comparison::Less, receiver, &zero, at) {
                    Some(true) => self.calculate(Arithmetic::Subtract, &zero, receiver, at)?,
                    _ => receiver.clone(),
                }
            }
        })
    }

    fn contains(&mut self, whole: &Datum, sought: &Datum) -> Option<bool> {
        match (&whole.value, &sought.value) {
            (Value::Str(text), Value::Str(part)) => Some(text.contains(&**part)),
            (Value::Str(_), _) => None,
            _ => {
                let mut any = Some(false);
                for item in whole.parts() {
                    any = join(true, any, self.equal(&item, sought));
                    if any == Some(true) {
                        break;
                    }
                }
                any
            }
        }
    }
}

impl Value {
    /// Whether no part of it is unknown.
    pub fn is_known(&self) -> bool {
        match self {
            Self::Unknown => false,
            Self::Record(parts) | Self::List(parts) => parts.iter().all(Self::is_known),
            Self::Option(Some(content)) => content.is_known(),
            _ => true,
        }
    }
}

fn truth_value<'m>(holds: Option<bool>) -> Datum<'m> {
    holds.map_or(Value::Unknown, Value::Bool).into()
}

/// `||` if `dominant` is true and `&&` if not, where `None` is unknown.
fn join(dominant: bool, left: Option<bool>, right: Option<bool>) -> Option<bool> {
    if left == Some(dominant) || right == Some(dominant) { Some(dominant) } else { left.and(right) }
}

fn primitive_range(ty: &Type) -> Option<(i128, i128)> {
    let Type::Int(int) = ty else { return None };
    Some(super::IntType::primitive(int.primitive?)?.range.into_inner())
}
