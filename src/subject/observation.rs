//! One value that the driver reports, and what the model predicts of it.

use super::observer::Observed;
use super::wire;
use crate::generate::Speller;
use crate::model::step::Stepper;
use crate::model::{Call, ObjectId, Reply, StateId, Type, Value, World};
use crate::protocol::{Reader, Tag};

pub struct Observation {
    /// For messages.
    pub name: String,
    pub aspect: Aspect,
}

pub enum Aspect {
    /// Whether a call's result is what a refusal looks like.
    Refused,
    /// Whether it is what nothing but a refusal looks like.
    Failed,
    Result(Type),
    Object(ObjectId, Observed, Type),
    Unpredicted,
    /// The Rust type of the value that the next observations are of.
    TypeName,
}

impl Observation {
    /// `reply` is `None` before the first call.
    pub fn predict(&self, stepper: &Stepper, world: &World, reply: Option<&Reply>) -> Value {
        match (&self.aspect, reply) {
            (Aspect::Refused, Some(Reply::Refused)) => Value::Bool(true),
            (Aspect::Failed, Some(Reply::Returned(value))) if is_success(value) => Value::Bool(false),
            (Aspect::Result(_), Some(Reply::Returned(value))) => value.clone(),
            (Aspect::Object(object, observed, _), _) => predict_object(stepper, world, *object, observed),
            _ => Value::Unknown,
        }
    }

    /// One encoded value in the model's words.
    pub fn describe(&self, stepper: &Stepper, encoded: &[u8]) -> String {
        let from = &mut Reader(encoded);
        let speller = Speller { system: stepper.system, setup: stepper.setup };
        let shown = |ty: &Type, from: &mut Reader| Some(speller.value(&wire::read(ty, from)?, ty));
        let described = match &self.aspect {
            Aspect::Refused | Aspect::Failed => {
                Some(if from.int() == 0 { "no refusal" } else { "a refusal" }.to_owned())
            }
            Aspect::Object(object, Observed::Variants(_), _) => (from.peek() == Tag::Int)
                .then(|| stepper.chart(*object))
                .flatten()
                .map(|chart| chart.states[StateId(from.int() as u32)].name.clone()),
            Aspect::Result(ty) | Aspect::Object(_, _, ty) => shown(ty, from),
            Aspect::Unpredicted | Aspect::TypeName => None,
        };
        described.unwrap_or_else(|| "something that the model has no value for".to_owned())
    }
}

/// `None` and `false` are how a model passes on a nested refusal, for which the code may have an `Err`.
fn is_success(value: &Value) -> bool {
    !matches!(value, Value::Option(None) | Value::Bool(false))
}

fn predict_object(stepper: &Stepper, world: &World, object: ObjectId, observed: &Observed) -> Value {
    let state = &world.objects[object.index()];
    let is_active = |id| stepper.chart(object).is_some_and(|chart| state.configuration.is_active(chart, id));
    match observed {
        Observed::Predicate(id) => Value::Bool(is_active(*id)),
        // Parents come before their children, so this is the innermost.
        Observed::Variants(states) => {
            states.iter().rfind(|(id, _)| is_active(*id)).map_or(Value::Unknown, |(id, _)| Value::Enum(id.0))
        }
        Observed::Variable(variable) => state.variables[variable.index()].clone(),
        Observed::Query(operation) => {
            let call = Call { receiver: object, operation: *operation, args: Vec::new() };
            match stepper.step(world, &call).map(|outcome| outcome.reply) {
                Ok(Reply::Returned(value)) => value,
                _ => Value::Unknown,
            }
        }
        Observed::Extra => Value::Unknown,
    }
}
