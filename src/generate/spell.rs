//! Values, calls and states as the model spells them.

use crate::model::{
    Call, Chart, Expr, ObjectId, Setup, SetupId, StateId, System, TransitionId, Type, Value, World,
};

#[derive(Clone, Copy)]
pub struct Speller<'m> {
    pub system: &'m System,
    pub setup: &'m Setup,
}

impl<'m> Speller<'m> {
    pub fn new(system: &'m System, setup: SetupId) -> Self {
        Self { system, setup: &system.setups[setup] }
    }

    /// As in `login("user", "u")`. The receiver is named where a test could call another.
    pub fn call(&self, call: &Call) -> String {
        let operation = &self.system.operations[call.operation];
        let args: Vec<_> =
            call.args.iter().zip(&operation.parameters).map(|(arg, it)| self.value(arg, &it.ty)).collect();
        let mut text = String::new();
        if self.setup.objects.iter().filter(|object| object.is_entry).count() > 1 {
            text = format!("{}.", self.setup.objects[call.receiver].name);
        }
        text += &operation.name;
        if args.is_empty() { text } else { format!("{text}({})", args.join(", ")) }
    }

    /// In Rust's notation, with `_` for what the model does not know.
    pub fn value(&self, value: &Value, ty: &Type) -> String {
        let inner = if let Type::Option(item) | Type::List { item, .. } = ty { item } else { &Type::Opaque };
        match (value, ty) {
            (Value::Unit, _) => "()".to_owned(),
            (Value::Bool(value), _) => value.to_string(),
            (Value::Int(value), _) => value.to_string(),
            (Value::Str(text), _) => format!("{text:?}"),
            (Value::Enum(variant), Type::Enum(ty)) => ty.variants[*variant as usize].clone(),
            (Value::Record(fields), Type::Record(ty)) => {
                let field =
                    |(value, (name, ty)): (_, &(String, Type))| format!("{name}: {}", self.value(value, ty));
                format!(
                    "{} {{ {} }}",
                    ty.name,
                    fields.iter().zip(&ty.fields).map(field).collect::<Vec<_>>().join(", ")
                )
            }
            (Value::Option(None), _) => "None".to_owned(),
            (Value::Option(Some(content)), _) => format!("Some({})", self.value(content, inner)),
            (Value::List(items), _) => {
                format!(
                    "[{}]",
                    items.iter().map(|item| self.value(item, inner)).collect::<Vec<_>>().join(", ")
                )
            }
            (Value::Object(object), _) => self.setup.objects[*object].name.clone(),
            (Value::Unknown | Value::Enum(_) | Value::Record(_), _) => "_".to_owned(),
        }
    }

    /// The names of an object's active leaf states.
    pub fn leaves(&self, world: &World, object: ObjectId) -> Vec<&'m str> {
        let Some(chart) = &self.system.classes[self.setup.objects[object].class].chart else {
            return Vec::new();
        };
        let leaves = &world.objects[object.index()].configuration.leaves;
        leaves.iter().map(|&leaf| chart.states[leaf].name.as_str()).collect()
    }

    /// The names of every object's active leaf states.
    pub fn states(&self, world: &World) -> Vec<&'m str> {
        (0..world.objects.len()).flat_map(|object| self.leaves(world, ObjectId::new(object))).collect()
    }
}

/// As in `Idle -> Busy on coffee [money > 0]`.
pub(super) fn transition(system: &System, chart: &Chart, id: TransitionId) -> String {
    let transition = &chart.transitions[id];
    let mut text = chart.states[transition.source].name.clone();
    if !transition.targets.is_empty() {
        text = format!("{text} -> {}", states(chart, &transition.targets));
    }
    let events: Vec<_> =
        transition.events.iter().map(|&event| system.operations[event].name.as_str()).collect();
    if !events.is_empty() {
        text = format!("{text} on {}", events.join(", "));
    }
    transition.guard.iter().fold(text, |text, guard| format!("{text} [{}]", expression(guard)))
}

pub(super) fn states(chart: &Chart, states: &[StateId]) -> String {
    states.iter().map(|&state| chart.states[state].name.as_str()).collect::<Vec<_>>().join("+")
}

/// On one line.
pub(super) fn expression(expr: &Expr) -> String {
    expr.span.text().split_whitespace().collect::<Vec<_>>().join(" ")
}

pub(super) fn condition(expr: &Expr, holds: bool) -> String {
    format!("{}[{}]", if holds { "" } else { "not " }, expression(expr))
}
