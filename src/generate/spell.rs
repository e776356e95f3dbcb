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
        match self.setup.objects.iter().filter(|object| object.is_entry).count() {
            1 if self.setup.objects[call.receiver].is_entry => self.system.show_event(self.id(), call),
            _ => self.system.show_call(self.id(), call),
        }
    }

    pub fn value(&self, value: &Value, ty: &Type) -> String {
        self.system.show(self.id(), ty, value)
    }

    /// The names of an object's active leaf states.
    pub fn leaves(&self, world: &World, object: ObjectId) -> Vec<&'m str> {
        let chart = self.system.classes[self.setup.objects[object].class].chart.as_ref();
        chart.map(|chart| chart.leaf_names(&world.objects[object.index()].configuration)).unwrap_or_default()
    }

    /// The names of every object's active leaf states.
    pub fn states(&self, world: &World) -> Vec<&'m str> {
        (0..world.objects.len()).flat_map(|object| self.leaves(world, ObjectId::new(object))).collect()
    }

    fn id(&self) -> SetupId {
        self.system.setups.element_offset(self.setup).map_or(SetupId::SYSTEM, SetupId::new)
    }
}

/// As in `Idle -> Busy on coffee [money > 0]`.
pub(super) fn transition(system: &System, chart: &Chart, id: TransitionId) -> String {
    let transition = &chart.transitions[id];
    let mut text = chart.states[transition.source].name.clone();
    if !transition.targets.is_empty() {
        text = format!("{text} -> {}", states(chart, &transition.targets));
    }
    let events: Vec<_> = transition
        .events
        .iter()
        .map(|&event| system.operations[event].name.as_str())
        .filter(|name| **name != text)
        .collect();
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
