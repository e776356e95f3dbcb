//! The tests that are a little simpler than a given one, and are still tests of the model.

use super::{Generator, Restrictions, Test};
use crate::model::step::{Event, Stepper};
use crate::model::{Call, Chart, ClassId, ObjectId, Parameter, Reply, SetupId, TransitionId, Value, World};

/// In a longer test, only runs whose length is a power of two are dropped.
const MAX_STEPS_FOR_EVERY_RUN: usize = 32;

impl Generator<'_> {
    /// These calls as a test, if the model predicts each and the binding rules none out.
    pub fn valid(&self, setup: SetupId, calls: &[Call]) -> Option<Test> {
        self.replay(setup, calls).ok()
    }

    /// The valid tests that lack one run of this one's steps, shortest first.
    pub fn shorter(&self, test: &Test) -> impl Iterator<Item = Test> {
        let (calls, count) = (test.calls(), test.steps.len());
        let lengths = (1..=count).rev();
        let lengths =
            lengths.filter(move |length| count <= MAX_STEPS_FOR_EVERY_RUN || length.is_power_of_two());
        let runs =
            lengths.flat_map(move |length| (0..=count - length).map(move |start| start..start + length));
        runs.filter_map(move |run| self.valid(test.setup, &[&calls[..run.start], &calls[run.end..]].concat()))
    }

    /// The valid tests in which one argument is plainer: nearer to zero, shorter, or an earlier variant.
    pub fn plainer(&self, test: &Test) -> Vec<Test> {
        let (calls, mut tests) = (test.calls(), Vec::new());
        for (step, call) in calls.iter().enumerate() {
            for (at, parameter) in self.system.operations[call.operation].own_parameters().iter().enumerate()
            {
                for value in plainer_arguments(parameter, &call.args[at]) {
                    let mut calls = calls.clone();
                    calls[step].args[at] = value;
                    tests.extend(self.valid(test.setup, &calls));
                }
            }
        }
        tests
    }
}

impl Test {
    pub fn calls(&self) -> Vec<Call> {
        self.steps.iter().map(|step| step.call.clone()).collect()
    }
}

impl Restrictions {
    /// Whether the chart has transitions with events, and no test may take any.
    pub fn bar(&self, class: ClassId, chart: &Chart) -> bool {
        let mut triggered =
            TransitionId::enumerate(&chart.transitions).filter(|(_, it)| !it.events.is_empty()).peekable();
        triggered.peek().is_some()
            && triggered.all(|(id, transition)| {
                self.departures.contains(&(class, id))
                    || transition.events.iter().all(|event| self.never_called.contains(event))
            })
    }

    /// Whether a test may make this step.
    pub fn allow(
        &self,
        stepper: Stepper,
        call: &Call,
        reply: &Reply,
        trace: &[Event],
        after: &World,
    ) -> bool {
        let class = |object: ObjectId| stepper.setup.objects[object].class;
        let departs = |event: &Event| matches!(*event, Event::Taken(object, id) if self.departures.contains(&(class(object), id)));
        let is_unsure = |&(owner, state, event): &(_, _, Option<_>)| {
            let configuration = &after.objects[call.receiver.index()].configuration;
            owner == class(call.receiver)
                && event.is_none_or(|event| event == call.operation)
                && stepper.chart(call.receiver).is_some_and(|chart| configuration.is_active(chart, state))
        };
        let is_barred_refusal = *reply == Reply::Refused
            && (self.never_refused.contains(&call.operation) || self.unsure.iter().any(is_unsure));
        !is_barred_refusal && !self.never_called.contains(&call.operation) && !trace.iter().any(departs)
    }
}

/// Where partitions are declared, the code may take no value outside them.
fn plainer_arguments(parameter: &Parameter, value: &Value) -> Vec<Value> {
    if let Some(at) = parameter.samples.iter().position(|sample| sample == value) {
        return parameter.samples[..at].to_vec();
    }
    let mut values = plainer_values(value);
    values.retain(|value| parameter.samples.is_empty() && parameter.ty.admits(value));
    values
}

/// The plainest first.
fn plainer_values(value: &Value) -> Vec<Value> {
    let with_plainer_item = |items: &[Value]| {
        let mut all = Vec::new();
        for (at, item) in items.iter().enumerate() {
            let replace = |plainer| [&items[..at], &[plainer], &items[at + 1..]].concat().into();
            all.extend(plainer_values(item).into_iter().map(replace));
        }
        all
    };
    match value {
        Value::Bool(true) => vec![Value::Bool(false)],
        Value::Int(int) => {
            let halvings = std::iter::successors(Some(*int), |rest| Some(rest / 2));
            halvings.take_while(|&rest| rest != 0).map(|rest| Value::Int(int - rest)).collect()
        }
        Value::Str(text) => text.char_indices().map(|(end, _)| Value::Str(text[..end].into())).collect(),
        Value::Enum(variant) => (0..*variant).map(Value::Enum).collect(),
        Value::Option(Some(content)) => {
            let inner = plainer_values(content).into_iter().map(|plainer| Some(plainer.into()));
            [None].into_iter().chain(inner).map(Value::Option).collect()
        }
        Value::List(items) => {
            let shorter = (0..items.len()).map(|at| [&items[..at], &items[at + 1..]].concat().into());
            shorter.chain(with_plainer_item(items)).map(Value::List).collect()
        }
        Value::Record(fields) => with_plainer_item(fields).into_iter().map(Value::Record).collect(),
        _ => Vec::new(),
    }
}
