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

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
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
