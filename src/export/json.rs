//! A suite for scripts. Several suites make one document, with their goals summed and their tests in order.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;
use serde_json::json;

use super::text::reason;
use super::{class_alone, predicted_result};
use crate::generate::{GoalCounts, Speller, Step, Suite};
use crate::model::{Reply, System, Type, Value};

#[derive(Serialize, Default)]
struct Document<'a> {
    goals: GoalCounts,
    tests: Vec<TestEntry<'a>>,
    open: Vec<serde_json::Value>,
    notes: Vec<&'a String>,
}

#[derive(Serialize)]
struct TestEntry<'a> {
    name: &'a str,
    suite: &'a str,
    /// The class under test, or null for the whole system.
    alone: Option<&'a str>,
    steps: Vec<StepEntry<'a>>,
}

#[derive(Serialize)]
struct StepEntry<'a> {
    object: &'a str,
    event: &'a str,
    args: Vec<Typed<'a>>,
    /// What the model cannot work out and the test decides, such as a guard in prose.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    given: BTreeMap<&'a str, Typed<'a>>,
    refused: bool,
    /// Left out where the model predicts none.
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<Typed<'a>>,
    states: Vec<&'a str>,
    preamble: bool,
}

struct Typed<'a>(Speller<'a>, &'a Value, &'a Type);

pub fn write(out: &mut dyn Write, system: &System, suites: &[Suite]) -> io::Result<()> {
    let mut document = Document::default();
    for suite in suites {
        document.goals.total += suite.goals.total;
        document.goals.covered += suite.goals.covered;
        document.goals.infeasible += suite.goals.infeasible;
        document.goals.undecided += suite.goals.undecided;
        document.notes.extend(&suite.notes);
        for test in &suite.tests {
            let speller = Speller::new(system, test.setup);
            let alone = class_alone(speller);
            let steps = test.steps.iter().map(|step| entry(speller, step)).collect();
            document.tests.push(TestEntry { name: &test.name, suite: &suite.name, alone, steps });
        }
        document.open.extend(suite.open.iter().map(|goal| {
            json!({
                "goal": goal.name,
                "status": if goal.obstacle.is_some() { "undecided" } else { "infeasible" },
                "reason": goal.obstacle.map(reason),
                "blocker": goal.blocker.as_ref().map(|span| json!({"text": span.text(), "at": span.to_string()})),
            })
        }));
    }
    serde_json::to_writer(&mut *out, &document)?;
    writeln!(out)
}

fn entry<'a>(speller: Speller<'a>, step: &'a Step) -> StepEntry<'a> {
    let operation = &speller.system.operations[step.call.operation];
    let args = step.call.args.iter().zip(&operation.parameters);
    StepEntry {
        object: &speller.setup.objects[step.call.receiver].name,
        event: &operation.name,
        args: args
            .clone()
            .filter(|(_, it)| !it.is_free)
            .map(|(arg, it)| Typed(speller, arg, &it.ty))
            .collect(),
        given: args
            .filter(|(_, it)| it.is_free && !it.name.is_empty())
            .map(|(arg, it)| (&*it.name, Typed(speller, arg, &it.ty)))
            .collect(),
        refused: step.reply == Reply::Refused,
        result: predicted_result(step).map(|value| Typed(speller, value, &operation.returns)),
        states: speller.states(&step.after),
        preamble: step.is_preamble,
    }
}

impl Serialize for Typed<'_> {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let Self(speller, value, ty) = *self;
        let inner = ty.item();
        match (value, ty) {
            (Value::Bool(value), _) => out.serialize_bool(*value),
            (Value::Int(value), _) => out.serialize_i128(*value),
            (Value::Str(text), _) => out.serialize_str(text),
            (Value::Enum(_) | Value::Object(_), _) => out.serialize_str(&speller.value(value, ty)),
            (Value::Option(Some(content)), _) => Self(speller, content, inner).serialize(out),
            (Value::List(items), _) => out.collect_seq(items.iter().map(|item| Self(speller, item, inner))),
            (Value::Record(fields), Type::Record(ty)) => out.collect_map(
                fields.iter().zip(&ty.fields).map(|(field, (name, ty))| (name, Self(speller, field, ty))),
            ),
            _ => out.serialize_none(),
        }
    }
}
