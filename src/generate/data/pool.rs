//! The values that a model makes worth trying, and the one rule that draws free values from them.

use std::collections::BTreeSet;
use std::sync::Arc;

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::Rng;
use super::inputs::Input;
use super::solver::Interval;
use crate::generate::syntax::Text;
use crate::model::{ExprKind, Method, System, Type, Value};

pub struct Pool {
    /// The model's constants, their neighbours, and the numbers around zero, sorted.
    numbers: Vec<i128>,
    /// The model's strings, the empty one, others that equal none of them, and some of telling lengths, sorted.
    pub strings: Arc<[Arc<str>]>,
    /// The numbers with which the model compares a length, and their neighbours.
    pub lengths: BTreeSet<usize>,
}

/// The longest string or list that is made up to meet a length in the model.
const MAX_LENGTH: usize = 4_096;

impl Pool {
    pub fn new(system: &System) -> Self {
        let mut constants = BTreeSet::from([Value::Int(0), Value::Str("".into())]);
        let mut lengths = BTreeSet::new();
        for expr in Text::all(system).flat_map(|(_, text)| text.expressions().collect::<Vec<_>>()) {
            match &expr.kind {
                ExprKind::Constant(value) => add_scalars(value, &mut constants),
                ExprKind::Compare(_, left, right) => {
                    if let (ExprKind::Method(Method::Len, _), ExprKind::Constant(Value::Int(length)))
                    | (ExprKind::Constant(Value::Int(length)), ExprKind::Method(Method::Len, _)) =
                        (&left.kind, &right.kind)
                    {
                        lengths.extend(around(*length).filter_map(|it| usize::try_from(it).ok()));
                    }
                }
                _ => {}
            }
        }
        lengths.retain(|&length| length <= MAX_LENGTH);
        let samples = system.operations.iter().flat_map(|it| &it.parameters).flat_map(|it| &it.samples);
        let initial =
            system.setups.iter().flat_map(|setup| &setup.objects).flat_map(|object| &object.initial);
        samples.chain(initial).for_each(|value| add_scalars(value, &mut constants));

        let (mut numbers, mut strings) = (BTreeSet::new(), BTreeSet::new());
        for constant in constants {
            match constant {
                Value::Int(number) => numbers.extend(around(number)),
                Value::Str(text) => strings.extend([text]),
                _ => {}
            }
        }
        let made_up = (1..).map(|number| Arc::from(format!("text{number}")));
        let made_up: Vec<_> = made_up.filter(|text| !strings.contains(text)).take(3).collect();
        strings.extend(made_up);
        strings.extend(lengths.iter().map(|&length| Arc::from("x".repeat(length))));
        Self { numbers: numbers.into_iter().collect(), strings: strings.into_iter().collect(), lengths }
    }

    /// A value's code for `input`, from the range that the step's course leaves it. With equal chances it is
    /// an end of that range, a declared partition, or one of the model's constants or their neighbours.
    pub(super) fn draw(&self, input: Option<&Input>, (low, high): Interval, rng: &mut Rng) -> i128 {
        let Some(input) = input else { return self.draw_number(&[], (low, high), rng) };
        let samples: Vec<_> =
            input.samples.iter().copied().filter(|code| (low..=high).contains(code)).collect();
        match (input.ty, samples.choose(rng)) {
            (Type::Int(_), _) => self.draw_number(&samples, (low, high), rng),
            (_, Some(&sample)) if rng.random() => sample,
            _ => rng.random_range(low..=high),
        }
    }

    fn draw_number(&self, samples: &[i128], (low, high): Interval, rng: &mut Rng) -> i128 {
        let from = self.numbers.partition_point(|&number| number < low);
        let constants = &self.numbers[from..self.numbers.partition_point(|&number| number <= high)];
        let ends = [low, high];
        let sources: Vec<_> =
            [&ends[..], samples, constants].into_iter().filter(|it| !it.is_empty()).collect();
        *sources.choose(rng).and_then(|source| source.choose(rng)).unwrap_or(&low)
    }
}

fn around(number: i128) -> impl Iterator<Item = i128> {
    number.saturating_sub(1)..=number.saturating_add(1)
}

fn add_scalars(value: &Value, scalars: &mut BTreeSet<Value>) {
    match value {
        Value::Record(parts) | Value::List(parts) => parts.iter().for_each(|part| add_scalars(part, scalars)),
        Value::Option(Some(content)) => add_scalars(content, scalars),
        _ => scalars.extend([value.clone()]),
    }
}
