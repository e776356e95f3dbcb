//! The types and values of the guard and action language.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::{ClassId, ObjectId};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    Unit,
    Bool,
    Int(IntType),
    Str,
    Enum(Arc<EnumType>),
    Record(Arc<RecordType>),
    Option(Box<Type>),
    List {
        item: Box<Type>,
        max_len: usize,
    },
    Object(ClassId),
    /// Not declared, or declared by a name that the model does not define. Its values are `Unknown`.
    Opaque,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IntType {
    pub range: RangeInclusive<i128>,
    /// The Rust type, such as `u8`, if the model names one.
    pub primitive: Option<&'static str>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct EnumType {
    pub name: String,
    pub variants: Vec<String>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct RecordType {
    pub name: String,
    pub fields: Vec<(String, Type)>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub enum Value {
    /// Can be passed on, but is never predicted.
    Unknown,
    Unit,
    Bool(bool),
    Int(i128),
    Str(Arc<str>),
    /// A position in `EnumType::variants`.
    Enum(u32),
    /// In the order of `RecordType::fields`.
    Record(Arc<[Value]>),
    Option(Option<Arc<Value>>),
    List(Arc<[Value]>),
    Object(ObjectId),
}

impl Value {
    pub fn object(&self) -> Option<ObjectId> {
        if let Self::Object(id) = self { Some(*id) } else { None }
    }
}

impl IntType {
    /// The Rust integer type of that name. `u128` stops where `i128` does.
    pub fn primitive(name: &str) -> Option<Self> {
        const NAMES: [&str; 12] =
            ["i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32", "u64", "u128", "usize"];
        let name = NAMES.into_iter().find(|known| *known == name)?;
        let unused = 128 - name[1..].parse().unwrap_or(usize::BITS);
        let range = match &name[..1] {
            "i" => i128::MIN >> unused..=i128::MAX >> unused,
            _ => 0..=i128::try_from(u128::MAX >> unused).unwrap_or(i128::MAX),
        };
        Some(Self { range, primitive: Some(name) })
    }
}

impl Type {
    pub fn integers(range: RangeInclusive<i128>) -> Self {
        Self::Int(IntType { range, primitive: None })
    }

    /// What a parameter is taken to be when all we know is that it is a number.
    pub fn integer() -> Self {
        Self::integers(i32::MIN.into()..=i32::MAX.into())
    }

    /// The same, for a variable or a result.
    pub fn wide_integer() -> Self {
        Self::integers(i64::MIN.into()..=i64::MAX.into())
    }

    /// What an option or a list holds. For any other type, it is opaque.
    pub fn item(&self) -> &Self {
        if let Self::Option(item) | Self::List { item, .. } = self { item } else { &Self::Opaque }
    }

    /// Whether no part of it is opaque.
    pub fn is_known(&self) -> bool {
        match self {
            Self::Opaque => false,
            Self::Option(item) | Self::List { item, .. } => item.is_known(),
            _ => true,
        }
    }

    /// The type that covers both, if they are of one kind. An opaque type goes with any.
    pub fn unify(&self, other: &Self) -> Option<Self> {
        Some(match (self, other) {
            (Self::Opaque, known) | (known, Self::Opaque) => known.clone(),
            (Self::Int(a), Self::Int(b)) => Self::Int(IntType {
                range: *a.range.start().min(b.range.start())..=*a.range.end().max(b.range.end()),
                primitive: a.primitive.or(b.primitive),
            }),
            (Self::Option(a), Self::Option(b)) => Self::Option(a.unify(b)?.into()),
            (Self::List { item: a, max_len: m }, Self::List { item: b, max_len: n }) => {
                Self::List { item: a.unify(b)?.into(), max_len: *m.max(n) }
            }
            _ => return (self == other).then(|| self.clone()),
        })
    }

    /// With `integers` in place of each bare range.
    pub fn widened(&self, integers: &Self) -> Self {
        match self {
            Self::Int(IntType { primitive: None, .. }) => integers.clone(),
            Self::Option(item) => Self::Option(item.widened(integers).into()),
            Self::List { item, max_len } => {
                Self::List { item: item.widened(integers).into(), max_len: *max_len }
            }
            _ => self.clone(),
        }
    }

    /// Whether a value of this kind keeps to the declared ranges and lengths.
    pub fn admits(&self, value: &Value) -> bool {
        match (self, value) {
            (Self::Int(int), Value::Int(value)) => int.range.contains(value),
            (Self::Option(item), Value::Option(Some(content))) => item.admits(content),
            (Self::List { item, max_len }, Value::List(items)) => {
                items.len() <= *max_len && items.iter().all(|it| item.admits(it))
            }
            (Self::Record(record), Value::Record(fields)) => {
                record.fields.iter().zip(&**fields).all(|((_, ty), it)| ty.admits(it))
            }
            _ => true,
        }
    }

    /// What a variable holds unless the model says: the value nearest to zero, or the first, or nothing.
    pub fn default_value(&self) -> Value {
        match self {
            Self::Unit => Value::Unit,
            Self::Bool => Value::Bool(false),
            Self::Int(int) => Value::Int(0.clamp(*int.range.start(), *int.range.end())),
            Self::Str => Value::Str("".into()),
            Self::Enum(_) => Value::Enum(0),
            Self::Record(record) => {
                Value::Record(record.fields.iter().map(|(_, ty)| ty.default_value()).collect())
            }
            Self::Option(_) => Value::Option(None),
            Self::List { .. } => Value::List([].into()),
            Self::Object(_) | Self::Opaque => Value::Unknown,
        }
    }
}
