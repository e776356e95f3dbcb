//! A call's open arguments as numbered scalars, and the shapes that options and lists give them.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Pool;
use super::solver::Interval;
use crate::model::step::{Constraint, Datum, Linear, Relation, Shadow, Symbols};
use crate::model::{ClassId, ObjectId, Parameter, Setup, Type, Value};

/// One scalar that the test may choose.
pub struct Input<'m> {
    pub ty: &'m Type,
    pub range: Interval,
    pub code: i128,
    /// The codes of its declared partitions.
    pub samples: Vec<i128>,
}

/// Turns values into codes and back, for the objects of one setup.
#[derive(Clone, Copy)]
pub struct Codec<'a> {
    pub pool: &'a Pool,
    pub setup: &'a Setup,
}

/// Values that differ in which options are set and in how long their lists are.
pub struct Shapes<T> {
    pub all: Vec<T>,
    pub is_complete: bool,
}

const MAX_SHAPES: usize = 64;

impl Codec<'_> {
    /// Makes an input of each scalar in the value of `parameter`.
    pub fn open<'m>(
        &self,
        parameter: &'m Parameter,
        value: &Value,
        inputs: &mut Vec<Input<'m>>,
    ) -> Datum<'m> {
        let symbols = Symbols { strings: self.pool.strings.clone(), ..Symbols::default() };
        let (first, datum) = (inputs.len(), Datum::typed(value.clone(), &parameter.ty));
        let opened = self.map_scalars(datum, &mut |scalar, ty, range| {
            let code = symbols.code(&scalar).unwrap_or(range.0);
            inputs.push(Input { ty, range, code, samples: Vec::new() });
            Datum { value: scalar, ty: Some(ty), shadow: Shadow::scalar(Linear::input(inputs.len() - 1)) }
        });
        if let [input] = &mut inputs[first..] {
            input.samples = parameter.samples.iter().filter_map(|sample| symbols.code(sample)).collect();
        }
        opened
    }

    /// `value` with the next codes in place of its scalars.
    pub fn decode(&self, ty: &Type, value: &Value, codes: &mut impl Iterator<Item = i128>) -> Value {
        let mut replace = |scalar, ty, _| codes.next().map_or(scalar, |code| self.scalar(ty, code)).into();
        self.map_scalars(Datum::typed(value.clone(), ty), &mut replace).value
    }

    /// One value of each shape for each of the types together.
    pub fn shapes<'t>(&self, types: impl IntoIterator<Item = &'t Type>) -> Shapes<Vec<Value>> {
        let mut shapes = Shapes { all: vec![Vec::new()], is_complete: true };
        for ty in types {
            let own = self.shapes_of(ty);
            let extended = |start: &Vec<Value>, value: &Value| [start, std::slice::from_ref(value)].concat();
            let count = shapes.all.len() * own.all.len();
            shapes.is_complete &= own.is_complete && count <= MAX_SHAPES;
            shapes.all = if count <= MAX_SHAPES {
                shapes
                    .all
                    .iter()
                    .flat_map(|start| own.all.iter().map(move |value| extended(start, value)))
                    .collect()
            } else {
                // Too many to combine, so each shape of either side appears at least once.
                let pairs = shapes.all.iter().cycle().zip(own.all.iter().cycle());
                pairs
                    .take(shapes.all.len().max(own.all.len()))
                    .map(|(start, value)| extended(start, value))
                    .collect()
            };
        }
        shapes
    }

    fn shapes_of(&self, ty: &Type) -> Shapes<Value> {
        let one = |value| Shapes { all: vec![value], is_complete: true };
        match ty {
            Type::Unit => one(Value::Unit),
            Type::Record(record) => {
                self.shapes(record.fields.iter().map(|field| &field.1)).map(Value::Record)
            }
            Type::Option(content) => {
                let mut shapes = self.shapes_of(content);
                shapes.all =
                    shapes.all.into_iter().map(|value| Value::Option(Some(Arc::new(value)))).collect();
                shapes.all.push(Value::Option(None));
                shapes
            }
            Type::List { item, max_len } => {
                let mut lengths = BTreeSet::from([0, 1, 2, 3]);
                lengths.extend(
                    self.pool.lengths.iter().chain([max_len]).filter(|&&length| length <= MAX_SHAPES),
                );
                lengths.retain(|length| length <= max_len);
                let mut shapes = Shapes { all: Vec::new(), is_complete: lengths.len() > *max_len };
                for length in lengths {
                    let own = self.shapes(std::iter::repeat_n(&**item, length)).map(Value::List);
                    shapes.is_complete &= own.is_complete;
                    shapes.all.extend(own.all);
                }
                shapes
            }
            _ => match (ty, self.range(ty)) {
                (Type::Int(_), Some((low, high))) => one(Value::Int(1.clamp(low, high))),
                (Type::Str, Some((_, last))) => one(self.scalar(ty, last)),
                (_, Some((first, _))) => one(self.scalar(ty, first)),
                (_, None) => one(Value::Unknown),
            },
        }
    }

    fn map_scalars<'m>(
        &self,
        datum: Datum<'m>,
        map: &mut impl FnMut(Value, &'m Type, Interval) -> Datum<'m>,
    ) -> Datum<'m> {
        if let Some((ty, range)) = datum.ty.and_then(|ty| Some((ty, self.range(ty)?))) {
            return map(datum.value, ty, range);
        }
        let mut parts: Vec<_> = datum.parts().map(|part| self.map_scalars(part, map)).collect();
        match datum.value {
            Value::Record(_) => Datum::compound(Value::Record, parts),
            Value::List(_) => Datum::compound(Value::List, parts),
            _ => parts.pop().map_or(datum, Datum::some),
        }
    }

    /// The codes of a scalar type that has values.
    fn range(&self, ty: &Type) -> Option<Interval> {
        let (low, high) = match ty {
            Type::Bool => (0, 1),
            Type::Int(int) => (*int.range.start(), *int.range.end()),
            Type::Str => (0, self.pool.strings.len() as i128 - 1),
            Type::Enum(enumeration) => (0, enumeration.variants.len() as i128 - 1),
            Type::Object(class) => {
                (self.objects(*class).next()?.0.into(), self.objects(*class).last()?.0.into())
            }
            _ => return None,
        };
        (low <= high).then_some((low, high))
    }

    /// Rules out the codes inside the inputs' ranges that stand for objects of other classes.
    pub fn exclusions(&self, inputs: &[Input]) -> Vec<Constraint> {
        let mut all = Vec::new();
        for (at, input) in inputs.iter().enumerate() {
            let Type::Object(class) = input.ty else { continue };
            let gaps = (input.range.0..input.range.1)
                .filter(|&code| self.setup.objects[code as usize].class != *class);
            all.extend(gaps.map(|code| {
                Constraint::new(Linear { terms: vec![(at, 1)], constant: -code }, Relation::NotZero)
            }));
        }
        all
    }

    fn objects(&self, class: ClassId) -> impl Iterator<Item = ObjectId> {
        ObjectId::enumerate(&self.setup.objects)
            .filter(move |(_, object)| object.class == class)
            .map(|(id, _)| id)
    }

    fn scalar(&self, ty: &Type, code: i128) -> Value {
        match ty {
            Type::Bool => Value::Bool(code != 0),
            Type::Str => Value::Str(self.pool.strings[code as usize].clone()),
            Type::Enum(_) => Value::Enum(code as u32),
            Type::Object(_) => Value::Object(ObjectId(code as u32)),
            _ => Value::Int(code),
        }
    }
}

impl Shapes<Vec<Value>> {
    fn map(self, make: fn(Arc<[Value]>) -> Value) -> Shapes<Value> {
        Shapes {
            all: self.all.into_iter().map(|parts| make(parts.into())).collect(),
            is_complete: self.is_complete,
        }
    }
}
