//! Guards and actions, with names resolved and types checked.

use super::{ObjectId, OperationId, StateId, Value, VariableId};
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
}
