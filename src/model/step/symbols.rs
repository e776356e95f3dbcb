//! Follows a test's inputs through a step, and records what the step's course says about them.
//!
//! Every scalar has an integer code, so that one solver serves booleans, enums, strings and objects too.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use super::{Constraint, Linear, Relation};
use crate::model::{ObjectId, Type, Value, VariableId};

/// A value, with its declared type and its dependence on the inputs.
#[derive(Clone, Debug)]
pub struct Datum<'m> {
    pub value: Value,
    pub ty: Option<&'m Type>,
    pub shadow: Shadow,
}

#[derive(Clone, Debug, Default)]
pub enum Shadow {
    /// The same for all inputs that take this course.
    #[default]
    Fixed,
    Scalar(Rc<Linear>),
    /// A record's fields, a list's items or an option's content.
    Parts(Rc<[Shadow]>),
}

/// What a step has learnt about its inputs. With no inputs it records nothing and costs nothing.
#[derive(Clone, Debug, Default)]
pub struct Symbols {
    /// Every string that can occur, sorted. A string's code is its position.
    pub strings: Arc<[Arc<str>]>,
    /// The inputs so far. A quotient adds one.
    pub count: usize,
    /// All inputs that satisfy these take the same course.
    pub path: Vec<Decision>,
    /// The variables whose values depend on inputs.
    pub stored: BTreeMap<(ObjectId, VariableId), Shadow>,
    /// Whether the step could take a course that `path` does not show.
    pub is_partial: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decision {
    pub constraint: Constraint,
    pub kind: DecisionKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecisionKind {
    /// The opposite leads elsewhere.
    Branch,
    /// A branch on `<`, `<=`, `>` or `>=`, whose last admitted value is worth trying.
    Boundary,
    /// The value itself was used, so each other value leads elsewhere.
    Pin,
    /// The opposite leads to no step.
    Required,
}

impl<'m> Datum<'m> {
    pub fn typed(value: Value, ty: &'m Type) -> Self {
        Self { value, ty: Some(ty), shadow: Shadow::Fixed }
    }

    /// A field, an item or an option's content.
    pub fn part(&self, at: usize) -> Option<Self> {
        let value = match &self.value {
            Value::Record(parts) | Value::List(parts) => parts.get(at)?.clone(),
            Value::Option(content) => Value::clone(content.as_ref()?),
            _ => Value::Unknown,
        };
        let ty = match self.ty {
            Some(Type::Record(record)) => record.fields.get(at).map(|(_, ty)| ty),
            Some(Type::Option(item) | Type::List { item, .. }) => Some(&**item),
            _ => None,
        };
        let shadow = match &self.shadow {
            Shadow::Parts(parts) => parts[at].clone(),
            _ => Shadow::Fixed,
        };
        Some(Self { value, ty, shadow })
    }

    pub fn parts(&self) -> impl Iterator<Item = Self> {
        let count = match &self.value {
            Value::Record(parts) | Value::List(parts) => parts.len(),
            Value::Option(Some(_)) => 1,
            _ => 0,
        };
        (0..count).filter_map(|at| self.part(at))
    }

    /// A record or a list.
    pub fn compound(make: fn(Arc<[Value]>) -> Value, parts: Vec<Self>) -> Self {
        let shadow = Shadow::of(parts.iter().map(|part| &part.shadow));
        Self { value: make(parts.into_iter().map(|part| part.value).collect()), ty: None, shadow }
    }

    pub fn some(self) -> Self {
        let shadow = Shadow::of(std::iter::once(&self.shadow));
        Self { value: Value::Option(Some(Arc::new(self.value))), ty: None, shadow }
    }

    pub fn form(&self) -> Option<&Linear> {
        match &self.shadow {
            Shadow::Scalar(form) => Some(form),
            _ => None,
        }
    }
}

impl From<Value> for Datum<'_> {
    fn from(value: Value) -> Self {
        Self { value, ty: None, shadow: Shadow::Fixed }
    }
}

impl Default for Datum<'_> {
    fn default() -> Self {
        Value::Unknown.into()
    }
}

impl Shadow {
    pub fn scalar(form: Linear) -> Self {
        if form.terms.is_empty() { Self::Fixed } else { Self::Scalar(Rc::new(form)) }
    }

    pub fn is_fixed(&self) -> bool {
        matches!(self, Self::Fixed)
    }

    /// Adds the form of each scalar in the value that depends on inputs.
    pub fn collect_forms(&self, forms: &mut Vec<Linear>) {
        match self {
            Self::Fixed => {}
            Self::Scalar(form) => forms.push(Linear::clone(form)),
            Self::Parts(parts) => parts.iter().for_each(|part| part.collect_forms(forms)),
        }
    }

    fn of<'a>(parts: impl Iterator<Item = &'a Self> + Clone) -> Self {
        if parts.clone().all(Self::is_fixed) { Self::Fixed } else { Self::Parts(parts.cloned().collect()) }
    }
}

impl Symbols {
    pub fn code(&self, value: &Value) -> Option<i128> {
        match value {
            Value::Bool(value) => Some(i128::from(*value)),
            Value::Int(value) => Some(*value),
            Value::Enum(variant) => Some(i128::from(*variant)),
            Value::Object(object) => Some(i128::from(object.0)),
            Value::Str(text) => self.strings.binary_search(text).ok().map(|at| at as i128),
            _ => None,
        }
    }

    /// A scalar's code in terms of the inputs.
    pub fn form(&self, datum: &Datum) -> Option<Linear> {
        datum.form().cloned().or_else(|| self.code(&datum.value).map(Linear::constant))
    }

    /// Records that `form` stands in `relation` to zero, or that it does not. `None` is a form that overflowed.
    pub fn record(&mut self, form: Option<Linear>, relation: Relation, holds: bool, kind: DecisionKind) {
        let constraint = form.map(|form| Constraint::new(form, relation));
        let Some(constraint) = constraint.and_then(|it| if holds { Some(it) } else { it.negated() }) else {
            self.is_partial = true;
            return;
        };
        let says_as_much = |known: &Decision| {
            known.constraint == constraint && (kind != DecisionKind::Boundary || known.kind == kind)
        };
        if !constraint.form.terms.is_empty() && !self.path.iter().any(says_as_much) {
            self.path.push(Decision { constraint, kind });
        }
    }

    /// Records that a scalar's very value matters.
    pub fn pin(&mut self, datum: &Datum) {
        if let Some((form, code)) = datum.form().zip(self.code(&datum.value)) {
            // The known strings stand for all others only as far as equality goes.
            self.is_partial |= matches!(datum.value, Value::Str(_));
            self.record(form.plus(&Linear::constant(code), -1), Relation::Zero, true, DecisionKind::Pin);
        }
    }

    /// Whether an integer lies in `low..=high`, which it must for the step to be made.
    pub fn require_within(&mut self, datum: &Datum, value: i128, low: i128, high: i128) -> bool {
        if let Some(form) = datum.form() {
            let below = Linear::constant(low).plus(form, -1);
            let above = form.plus(&Linear::constant(high), -1);
            for (form, holds) in [(below, low <= value), (above, value <= high)] {
                let kind = if holds { DecisionKind::Required } else { DecisionKind::Branch };
                // Only a limit near the end of `i128` overflows, and no input comes near that.
                if form.is_some() {
                    self.record(form, Relation::AtMostZero, holds, kind);
                }
            }
        }
        (low..=high).contains(&value)
    }

    /// The quotient and remainder of `dividend`, whose value is `value`, by a constant that is not zero.
    pub fn divide(&mut self, dividend: &Linear, value: i128, divisor: i128) -> Option<(Linear, Linear)> {
        self.record(dividend.times(-1), Relation::AtMostZero, value >= 0, DecisionKind::Branch);
        let quotient = Linear::input(self.count);
        self.count += 1;
        let remainder = dividend.plus(&quotient, divisor.checked_neg()?)?;
        let size = remainder.times(if value >= 0 { 1 } else { -1 })?;
        for limit in [size.times(-1), size.offset(1 - divisor.checked_abs()?)] {
            self.record(limit, Relation::AtMostZero, true, DecisionKind::Required);
        }
        Some((quotient, remainder))
    }
}
