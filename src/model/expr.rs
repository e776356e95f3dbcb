//! Guards and actions, with names resolved and types checked.

use super::{MessageId, ObjectId, OperationId, StateId, Value, VariableId};
use crate::source::Span;

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

/// A slot in the frame of one call: its parameters in order, then its replies and `let`s. Unset slots are `Unknown`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Local(pub u32);

#[derive(Clone, Debug)]
pub enum ExprKind {
    Constant(Value),
    Local(Local),
    /// The receiver of the current call.
    This,
    /// An object of the whole system's setup, by its name.
    Object(ObjectId),
    /// A variable or part of an object.
    Variable(Box<Expr>, VariableId),
    /// Whether a state of an object's chart is active.
    InState(Box<Expr>, StateId),
    /// A record's field, by position.
    Field(Box<Expr>, usize),
    Index(Box<Expr>, Box<Expr>),
    Not(Box<Expr>),
    Negate(Box<Expr>),
    Arithmetic(Arithmetic, Box<Expr>, Box<Expr>),
    Compare(Comparison, Box<Expr>, Box<Expr>),
    And(Box<Expr>, Box<Expr>),
    Or(Box<Expr>, Box<Expr>),
    If(Box<Expr>, Box<Expr>, Box<Expr>),
    /// `let Some(local) = option` as a condition.
    LetSome(Local, Box<Expr>),
    Some(Box<Expr>),
    Record(Vec<Expr>),
    List(Vec<Expr>),
    /// A built-in method; the first operand is its receiver.
    Method(Method, Vec<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

/// Each means what the Rust method of that name does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Method {
    Len,
    IsEmpty,
    Contains,
    First,
    Last,
    IsSome,
    IsNone,
    Unwrap,
    UnwrapOr,
    Min,
    Max,
    Abs,
    Pow,
}

#[derive(Clone, Debug)]
pub enum Statement {
    /// The place is a `Local` or `Variable`, or a `Field` or `Index` of a place. `let` and `+=` lower to this.
    Assign {
        place: Expr,
        value: Expr,
    },
    Push {
        list: Expr,
        value: Expr,
    },
    Remove {
        list: Expr,
        index: Expr,
    },
    If {
        condition: Expr,
        then: Vec<Statement>,
        otherwise: Vec<Statement>,
    },
    /// Sets the call's result, and ends this action.
    Return(Expr),
    /// An event for the object's own chart, handled before the step ends.
    Raise {
        event: OperationId,
        args: Vec<Expr>,
    },
    /// A call of another object, or of an operation that is no event.
    Send(MessageId),
}

impl Expr {
    pub fn new(kind: ExprKind, span: &Span) -> Self {
        Self { kind, span: span.clone() }
    }

    pub fn negated(self) -> Self {
        Self { span: self.span.clone(), kind: ExprKind::Not(self.into()) }
    }

    /// Leaves out a side that is always true.
    pub fn and(self, other: Self) -> Self {
        match (&self.kind, &other.kind) {
            (ExprKind::Constant(Value::Bool(true)), _) => other,
            (_, ExprKind::Constant(Value::Bool(true))) => self,
            _ => {
                Self { span: self.span.through(&other.span), kind: ExprKind::And(self.into(), other.into()) }
            }
        }
    }

    /// Leaves out a first side that is always false.
    pub fn or(self, other: Self) -> Self {
        match self.kind {
            ExprKind::Constant(Value::Bool(false)) => other,
            _ => Self { span: self.span.through(&other.span), kind: ExprKind::Or(self.into(), other.into()) },
        }
    }

    pub fn compare(self, comparison: Comparison, other: Self) -> Self {
        Self {
            span: self.span.through(&other.span),
            kind: ExprKind::Compare(comparison, self.into(), other.into()),
        }
    }

    /// Its value, if it is written out as one.
    pub fn constant(&self) -> Option<Value> {
        let all = |parts: &[Self]| parts.iter().map(Self::constant).collect::<Option<_>>();
        Some(match &self.kind {
            ExprKind::Constant(value) => value.clone(),
            ExprKind::Object(object) => Value::Object(*object),
            ExprKind::Some(content) => Value::Option(Some(content.constant()?.into())),
            ExprKind::Record(fields) => Value::Record(all(fields)?),
            ExprKind::List(items) => Value::List(all(items)?),
            ExprKind::Arithmetic(operator, left, right) => {
                let (Value::Int(left), Value::Int(right)) = (left.constant()?, right.constant()?) else {
                    return None;
                };
                Value::Int(operator.apply(left, right)?)
            }
            _ => return None,
        })
    }
}

impl Arithmetic {
    /// `None` on overflow or division by zero.
    pub fn apply(self, left: i128, right: i128) -> Option<i128> {
        match self {
            Self::Add => left.checked_add(right),
            Self::Subtract => left.checked_sub(right),
            Self::Multiply => left.checked_mul(right),
            Self::Divide => left.checked_div(right),
            Self::Remainder => left.checked_rem(right),
        }
    }
}
