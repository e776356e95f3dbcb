//! What a walk through a method knows: values, and the conditions under which it has come this far.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::bounds::{Bound, decided};
use crate::code::TypeId;
use crate::init::machine::Scalar;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    #[default]
    Unknown,
    Bool(bool),
    Int(i128),
    Text(String),
    Term(Term),
    /// What `Default::default()` gives, for a type that only its use decides.
    Default,
    /// By its position in the enum, with the fields that are known.
    Variant(TypeId, usize, Vec<(String, Value)>),
    Record(TypeId, Vec<(String, Value)>),
    /// `Ok`, `Err`, `Some` or `None`.
    Wrapped(&'static str, Box<Value>),
    Tuple(Vec<Value>),
    /// The machine, a handle of it or a struct inside it, with what the keys of its fields start with.
    Object(TypeId, String),
    /// The state or a variable, by its key in the store.
    Place(String),
    Reference {
        key: String,
        is_mutable: bool,
    },
}

/// An expression of the model, over the call's parameters and the variables as they were before it.
#[derive(Clone, Debug, PartialEq)]
pub struct Term {
    pub text: String,
    pub is_bool: bool,
    binding: Binding,
    opposite: Option<String>,
    /// The values of its type, if it names an integer.
    range: Option<RangeInclusive<i128>>,
    pub(super) bound: Option<Box<Bound>>,
}

/// How tightly an expression holds together.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
enum Binding {
    Comparison,
    Sum,
    Product,
    Atom,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Clause {
    pub term: Term,
    pub holds: bool,
    /// Whether the model can work it out. If not, the term is the code's own text.
    pub is_known: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Flow {
    #[default]
    On,
    Return(Value),
    Break,
    Continue,
    Panic,
}

/// One way through the code.
#[derive(Clone, Debug, Default)]
pub struct Path {
    /// The state and the variables that are followed, by their fields' dotted paths.
    pub store: BTreeMap<String, Value>,
    pub locals: Vec<(String, Value)>,
    pub clauses: Vec<Clause>,
    pub flow: Flow,
    /// Whether it has done something that the store does not show.
    pub is_busy: bool,
}

pub type Paths = Vec<(Path, Value)>;

impl Term {
    pub fn name(text: &str, is_bool: bool) -> Self {
        Self {
            text: text.to_owned(),
            is_bool,
            binding: Binding::Atom,
            opposite: None,
            range: None,
            bound: None,
        }
    }

    /// A parameter or a variable.
    pub fn typed(name: &str, ty: &Scalar) -> Self {
        let range = if let Scalar::Int(int) = ty { Some(int.range.clone()) } else { None };
        Self { range, ..Self::name(name, *ty == Scalar::Bool) }
    }

    pub fn negated(&self) -> Self {
        let text = self.opposite.clone().unwrap_or_else(|| format!("!{}", self.within(Binding::Atom)));
        let bound =
            self.bound.clone().map(|it| Box::new(Bound { holds: it.holds.map(|holds| !holds), ..*it }));
        Self { text, opposite: Some(self.text.clone()), bound, ..self.clone() }
    }

    fn within(&self, binding: Binding) -> String {
        if self.binding < binding { format!("({})", self.text) } else { self.text.clone() }
    }
}

impl Value {
    pub fn wrapped(name: &'static str, content: Self) -> Self {
        Self::Wrapped(name, Box::new(content))
    }

    pub fn term(&self) -> Option<Term> {
        Some(match self {
            Self::Bool(flag) => Term::name(&flag.to_string(), true),
            Self::Int(int) if *int < 0 => {
                Term { binding: Binding::Sum, ..Term::name(&int.to_string(), false) }
            }
            Self::Int(int) => Term::name(&int.to_string(), false),
            Self::Text(text) => Term::name(&format!("{text:?}"), false),
            Self::Term(term) => term.clone(),
            _ => return None,
        })
    }

    pub fn field(&self, name: &str) -> Self {
        let found = match self {
            Self::Variant(_, _, fields) | Self::Record(_, fields) => {
                fields.iter().find(|it| it.0 == name).map(|it| &it.1)
            }
            Self::Tuple(items) => name.parse().ok().and_then(|at: usize| items.get(at)),
            Self::Wrapped(_, content) => Some(&**content),
            _ => None,
        };
        found.cloned().unwrap_or_default()
    }

    pub fn binary(&self, operator: &str, other: &Self) -> Self {
        let is_equal = match (self, other) {
            (Self::Int(a), Self::Int(b)) => return fold(*a, operator, *b).unwrap_or_default(),
            (Self::Variant(ty, a, fields), Self::Variant(other, b, others)) if ty == other => {
                (a != b || fields.is_empty() && others.is_empty()).then_some(a == b)
            }
            (Self::Bool(a), Self::Bool(b)) => Some(a == b),
            (Self::Text(a), Self::Text(b)) => Some(a == b),
            _ => None,
        };
        match (is_equal, operator, self.term(), other.term()) {
            (Some(is_equal), "==" | "!=", ..) => Self::Bool(is_equal == (operator == "==")),
            (_, _, Some(left), Some(right)) => {
                combine(&left, operator, &right).map_or(Self::Unknown, Self::Term)
            }
            _ => Self::Unknown,
        }
    }

    /// A method that the model has too.
    pub fn method(&self, name: &str, arguments: &[Self], is_bool: bool) -> Self {
        let arguments: Option<Vec<String>> = arguments.iter().map(|it| Some(it.term()?.text)).collect();
        let call = |(receiver, arguments): (Term, Vec<String>)| {
            Self::Term(Term::name(
                &format!("{}.{name}({})", receiver.within(Binding::Atom), arguments.join(", ")),
                is_bool,
            ))
        };
        self.term().zip(arguments).map(call).unwrap_or_default()
    }
}

impl Clause {
    pub fn text(&self) -> String {
        if self.holds { self.term.text.clone() } else { self.term.negated().text }
    }

    pub fn opposes(&self, other: &Self) -> bool {
        self.term == other.term && self.holds != other.holds
    }
}

impl Path {
    /// The value itself, behind any place or reference.
    pub fn read(&self, value: Value) -> Value {
        match value {
            Value::Place(key) | Value::Reference { key, .. } => {
                self.store.get(&key).cloned().unwrap_or_default()
            }
            value => value,
        }
    }

    /// The value as a variable or a parameter takes it: a reference stays one.
    pub fn copy(&self, value: Value) -> Value {
        if matches!(value, Value::Place(_)) { self.read(value) } else { value }
    }

    /// Both ways, unless the condition or an earlier clause decides. `source` describes an unknown condition.
    pub fn fork(self, condition: &Value, source: impl FnOnce() -> String) -> Vec<(Self, bool)> {
        let (term, is_known) = match condition {
            Value::Bool(flag) => return vec![(self, *flag)],
            Value::Term(term) => (term.clone(), true),
            _ => (Term::name(&source(), true), false),
        };
        let decides = |clause: &Clause| match clause.term.text == term.text {
            true => Some(clause.holds),
            false => (clause.term.negated().text == term.text).then_some(!clause.holds),
        };
        if let Some(holds) = self.clauses.iter().find_map(decides).or_else(|| decided(&term, &self.clauses)) {
            return vec![(self, holds)];
        }
        let with = |holds| {
            let mut path = self.clone();
            path.clauses.push(Clause { term: term.clone(), holds, is_known });
            (path, holds)
        };
        vec![with(true), with(false)]
    }
}

/// Joins the paths that end alike and differ in one clause alone, which then decides nothing.
pub fn merge<T: PartialEq>(mut paths: Vec<(Path, T)>) -> Vec<(Path, T)> {
    let differing_clause = |(a, x): &(Path, T), (b, y): &(Path, T)| {
        let is_alike = a.clauses.len() == b.clauses.len()
            && (x, &a.flow, &a.store, &a.locals) == (y, &b.flow, &b.store, &b.locals);
        let mut differing = (0..a.clauses.len()).filter(|&at| is_alike && a.clauses[at] != b.clauses[at]);
        differing.next().filter(|&at| differing.next().is_none() && a.clauses[at].opposes(&b.clauses[at]))
    };
    let mut merged: Vec<(Path, T)> = Vec::new();
    for mut path in paths.drain(..) {
        while let Some((twin, clause)) =
            (0..merged.len()).rev().find_map(|at| Some((at, differing_clause(&merged[at], &path)?)))
        {
            path.0.is_busy |= merged.remove(twin).0.is_busy;
            path.0.clauses.remove(clause);
        }
        merged.push(path);
    }
    merged
}

fn fold(a: i128, operator: &str, b: i128) -> Option<Value> {
    Some(match operator {
        "+" => Value::Int(a.checked_add(b)?),
        "-" => Value::Int(a.checked_sub(b)?),
        "*" => Value::Int(a.checked_mul(b)?),
        "/" => Value::Int(a.checked_div(b)?),
        "%" => Value::Int(a.checked_rem(b)?),
        "==" => Value::Bool(a == b),
        "!=" => Value::Bool(a != b),
        "<" => Value::Bool(a < b),
        "<=" => Value::Bool(a <= b),
        ">" => Value::Bool(a > b),
        ">=" => Value::Bool(a >= b),
        _ => return None,
    })
}

fn combine(left: &Term, operator: &str, right: &Term) -> Option<Term> {
    const OPPOSITES: [(&str, &str); 6] =
        [("==", "!="), ("!=", "=="), ("<", ">="), (">=", "<"), (">", "<="), ("<=", ">")];
    let opposite = OPPOSITES.iter().find(|pair| pair.0 == operator).map(|pair| pair.1);
    let (binding, on_left, on_right) = match operator {
        "+" | "-" => (Binding::Sum, Binding::Sum, Binding::Product),
        "*" | "/" | "%" => (Binding::Product, Binding::Product, Binding::Atom),
        _ => opposite.map(|_| (Binding::Comparison, Binding::Sum, Binding::Sum))?,
    };
    let spell = |operator| format!("{} {operator} {}", left.within(on_left), right.within(on_right));
    let bound = right.text.parse().ok().filter(|_| opposite.is_some()).map(|number| {
        Box::new(Bound {
            subject: left.text.clone(),
            range: left.range.clone().unwrap_or(i128::MIN..=i128::MAX),
            number,
            holds: [-1, 0, 1].map(|value| fold(value, operator, 0) == Some(Value::Bool(true))),
        })
    });
    Some(Term {
        text: spell(operator),
        is_bool: opposite.is_some(),
        binding,
        opposite: opposite.map(spell),
        range: None,
        bound,
    })
}
