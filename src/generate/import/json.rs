//! Reads the JSON that `generate` writes. A step needs only its event and arguments.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::value::Values;
use super::{MAX_MISTAKES, Setback, listed, malformed, place};
use crate::diagnostic::Diagnostic;
use crate::generate::data::Request;
use crate::generate::{Generator, Speller, Step, Test};
use crate::model::{ObjectId, OperationId, Reply, SetupId};
use crate::source::{SourceFile, Span};

#[derive(Deserialize)]
#[serde(expecting = "an object with `tests`")]
struct Document<'a> {
    #[serde(borrow)]
    tests: Vec<WrittenTest<'a>>,
}

#[derive(Deserialize)]
#[serde(expecting = "a test with `steps`")]
struct WrittenTest<'a> {
    name: Option<String>,
    /// Null is the whole system, which is not the same as saying nothing.
    #[serde(default, borrow, deserialize_with = "present")]
    alone: Option<&'a RawValue>,
    steps: Vec<WrittenStep<'a>>,
}

#[derive(Deserialize)]
#[serde(expecting = "a step with an `event`")]
struct WrittenStep<'a> {
    #[serde(borrow)]
    event: &'a RawValue,
    object: Option<String>,
    args: Option<Vec<&'a RawValue>>,
    #[serde(default)]
    given: BTreeMap<String, &'a RawValue>,
    states: Option<Vec<String>>,
    refused: Option<bool>,
    #[serde(default)]
    preamble: bool,
}

struct Reader<'a, 'm> {
    generator: &'a Generator<'m>,
    file: &'a Arc<SourceFile>,
}

pub fn read(generator: &Generator, file: &Arc<SourceFile>) -> Result<Vec<Test>, Vec<Diagnostic>> {
    let document: Document = serde_json::from_str(&file.text)
        .map_err(|error| vec![malformed(&file.span(0..file.text.len()), &error)])?;
    if document.tests.is_empty() {
        return Err(vec![Diagnostic::error("this suite has no tests").at(&file.span(0..0))]);
    }
    let (mut tests, mut mistakes) = (Vec::new(), Vec::new());
    for (written, number) in document.tests.iter().zip(1..) {
        let name = written.name.clone().unwrap_or_else(|| format!("test {number}"));
        match (Reader { generator, file }).test(written, &name) {
            Ok(test) => tests.push(Test { name, ..test }),
            Err(mistake) => mistakes.push(mistake),
        }
        if mistakes.len() == MAX_MISTAKES {
            break;
        }
    }
    if mistakes.is_empty() { Ok(tests) } else { Err(mistakes) }
}

impl Reader<'_, '_> {
    fn test(&self, written: &WrittenTest, name: &str) -> Result<Test, Diagnostic> {
        let replay = |mut test: Test| -> Result<Test, Setback> {
            for (at, step) in written.steps.iter().enumerate() {
                // A setup that has the event comes closer than one that lacks it.
                let setback = |why: Diagnostic, has_event: bool| Setback {
                    progress: 2 * at + usize::from(has_event),
                    why: why.note(format!("in step {} of `{name}`", at + 1)),
                };
                let callees = self.callees(test.setup, step).map_err(|why| setback(why, false))?;
                let made = self.step(&test, step, &callees).map_err(|why| setback(why, true))?;
                test.steps.push(Step { is_preamble: step.preamble, ..made });
            }
            Ok(test)
        };
        match written.alone {
            Some(alone) => replay(self.generator.replay(self.setup(alone)?, &[])?).map_err(|it| it.why),
            None => self.generator.on_any_setup(replay),
        }
    }

    fn setup(&self, alone: &RawValue) -> Result<SetupId, Diagnostic> {
        let Generator { system, restrictions, .. } = self.generator;
        let (span, Some(name)) = self.parse::<Option<String>>(alone)? else { return Ok(SetupId::SYSTEM) };
        let classes = SetupId::enumerate(&system.setups).filter_map(|(id, setup)| {
            let class = setup.alone.filter(|class| !restrictions.never_alone.contains(class))?;
            Some((id, &system.classes[class].name))
        });
        classes.clone().find(|(_, class)| **class == name).map(|(id, _)| id).ok_or_else(|| {
            let error = Diagnostic::error(format!("the model has no class `{name}` that can be built alone"));
            error.at(&span).suggest(&name, classes.map(|(_, class)| class))
        })
    }

    /// What the step may mean. It is never empty.
    fn callees(
        &self,
        setup: SetupId,
        step: &WrittenStep,
    ) -> Result<Vec<(ObjectId, OperationId)>, Diagnostic> {
        let (span, event) = self.parse::<String>(step.event)?;
        let objects = &self.generator.system.setups[setup].objects;
        let is_meant = |id: ObjectId| step.object.as_ref().is_none_or(|name| *name == objects[id].name);
        let known: Vec<_> = self.generator.callable(setup).filter(|&(id, ..)| is_meant(id)).collect();
        let callees: Vec<_> = known.iter().filter(|it| it.2 == event).map(|it| (it.0, it.1)).collect();
        match &step.object {
            _ if !callees.is_empty() => Ok(callees),
            Some(name) if known.is_empty() => {
                let entries = objects.iter().filter(|it| it.is_entry).map(|it| &it.name);
                Err(Diagnostic::error(format!("a test can call no object `{name}`"))
                    .at(&span)
                    .suggest(name, entries))
            }
            _ => Err(Diagnostic::error(format!("the model has no event `{event}` that this test can send"))
                .at(&span)
                .suggest(&event, known.iter().map(|it| it.2))),
        }
    }

    /// The step on the one callee that it fits.
    fn step(
        &self,
        test: &Test,
        step: &WrittenStep,
        callees: &[(ObjectId, OperationId)],
    ) -> Result<Step, Diagnostic> {
        let span = place(self.file, step.event);
        let mut made: Vec<_> =
            callees.iter().map(|&callee| self.step_on(test, step, callee, &span)).collect();
        // Without a word on refusal, an object that accepts is meant before one that refuses.
        let rank = |made: &Result<Step, Diagnostic>| {
            made.as_ref().map_or(2, |it| u8::from(it.reply == Reply::Refused))
        };
        made.sort_by_key(rank);
        match &made[..] {
            [first @ Ok(one), second @ Ok(other), ..] if rank(first) == rank(second) => {
                let objects = &self.generator.system.setups[test.setup].objects;
                let [one, other] = [one, other].map(|step| &objects[step.call.receiver].name);
                let error = Diagnostic::error(format!("both `{one}` and `{other}` could take this step"));
                Err(error.at(&span).label(format!("add `\"object\": \"{one}\"`")))
            }
            _ => made.swap_remove(0),
        }
    }

    fn step_on(
        &self,
        test: &Test,
        written: &WrittenStep,
        (receiver, operation): (ObjectId, OperationId),
        span: &Span,
    ) -> Result<Step, Diagnostic> {
        let speller = Speller::new(self.generator.system, test.setup);
        let args = Values { speller, file: self.file }.arguments(
            &speller.system.operations[operation],
            written.args.as_deref().unwrap_or_default(),
            &written.given,
            span,
        )?;
        let request = Request { args, ..Request::open(receiver, operation) };
        let ways = self.generator.ways(test, request).map_err(|why| why.at(span))?;
        let mut checked: Vec<_> = ways.into_iter().map(|(step, _)| self.check(test, written, step)).collect();
        let fitting = checked.iter().position(Result::is_ok).unwrap_or(0);
        checked.swap_remove(fitting).map_err(|why| why.at(span))
    }

    /// A refusal must be meant: the file says so, or gives the states that it leaves as they were.
    fn check(&self, test: &Test, written: &WrittenStep, step: Step) -> Result<Step, Diagnostic> {
        let speller = Speller::new(self.generator.system, test.setup);
        let (call, mut states) = (|| speller.call(&step.call), speller.states(&step.after));
        states.sort_unstable();
        let differing = written.states.as_ref().filter(|expected| {
            let mut expected = Vec::from_iter(expected.iter().map(String::as_str));
            expected.sort_unstable();
            expected != states
        });
        match (step.reply == Reply::Refused, written.refused, differing) {
            (true, Some(false), _) | (true, None, Some(_)) => Err(self.generator.refusal(test, &step)),
            (true, None, None) if written.states.is_none() => {
                Err(self.generator.refusal(test, &step).label("to test the refusal, add `\"refused\": true`"))
            }
            (false, Some(true), _) => {
                Err(Diagnostic::error(format!("the model does not refuse `{}`", call())))
            }
            (.., Some(expected)) => Err(Diagnostic::error(format!(
                "after `{}` the model is in {}, not in {}",
                call(),
                listed(&states),
                listed(expected)
            ))),
            _ => Ok(step),
        }
    }

    fn parse<T: serde::de::DeserializeOwned>(&self, value: &RawValue) -> Result<(Span, T), Diagnostic> {
        let span = place(self.file, value);
        serde_json::from_str(value.get())
            .map_err(|error| malformed(&span, &error))
            .map(|parsed| (span, parsed))
    }
}

fn present<'a, D: Deserializer<'a>>(deserializer: D) -> Result<Option<&'a RawValue>, D::Error> {
    Deserialize::deserialize(deserializer).map(Some)
}
