//! Reads suites that were made elsewhere, and replays them on the model.

mod json;
mod value;
mod walk;

use std::sync::Arc;

use serde_json::value::RawValue;

use super::data::Request;
use super::{Generator, Speller, Step, Test};
use crate::diagnostic::Diagnostic;
use crate::model::step::Event;
use crate::model::{Call, ObjectId, OperationId, Reply, SetupId, Type, Value, with_deep_stack};
use crate::source::{SourceFile, Span};

/// A step that a test could make next, with what happens in the model.
type Way<'m> = (Step, Vec<Event<'m>>);

/// Why a test fails on one setup, and after how much of it.
struct Setback {
    progress: usize,
    why: Diagnostic,
}

/// More mistakes than this have one cause: the file is for another model.
const MAX_MISTAKES: usize = 10;

impl<'m> Generator<'m> {
    /// The tests of a file that holds our JSON, or the output of `graphwalker offline`.
    pub fn import(&self, file: &Arc<SourceFile>) -> Result<Vec<Test>, Vec<Diagnostic>> {
        with_deep_stack(|| match walk::recognises(&file.text) {
            true => walk::read(self, file).map(|test| vec![test]).map_err(|mistake| vec![mistake]),
            false => json::read(self, file),
        })
    }

    /// Where a file does not say what a test calls: the whole system if it fits, or else a class alone.
    fn on_any_setup(&self, replay: impl Fn(Test) -> Result<Test, Setback>) -> Result<Test, Diagnostic> {
        let mut farthest: Option<Setback> = None;
        for (id, setup) in SetupId::enumerate(&self.system.setups) {
            if setup.alone.is_none_or(|class| !self.restrictions.never_alone.contains(&class)) {
                match replay(self.replay(id, &[])?) {
                    Ok(test) => return Ok(test),
                    Err(setback) if farthest.as_ref().is_some_and(|it| it.progress >= setback.progress) => {}
                    Err(setback) => farthest = Some(setback),
                }
            }
        }
        Err(farthest.map_or_else(|| Diagnostic::error("the model has no object to test"), |it| it.why))
    }

    /// What a test on this setup may call, each with its name.
    fn callable(&self, setup: SetupId) -> impl Iterator<Item = (ObjectId, OperationId, &'m str)> + use<'m> {
        let system = self.system;
        let entries = ObjectId::enumerate(&system.setups[setup].objects).filter(|(_, it)| it.is_entry);
        entries.flat_map(move |(id, object)| {
            let public =
                system.classes[object.class].operations.iter().filter(|&&it| system.operations[it].is_public);
            public.map(move |&operation| (id, operation, system.operations[operation].name.as_str()))
        })
    }

    /// Each course that the call can take next, accepted ones first. An argument that is `None` or missing is open.
    fn ways(&self, test: &Test, mut request: Request<'m>) -> Result<Vec<Way<'m>>, Diagnostic> {
        let Request { receiver, operation, .. } = request;
        let parameters = &self.system.operations[operation].parameters;
        request.args.resize(parameters.len(), None);
        for (arg, parameter) in request.args.iter_mut().zip(parameters) {
            if matches!(parameter.ty, Type::Unit | Type::Opaque) {
                *arg = Some(parameter.ty.default_value());
            }
        }
        let or_default =
            |(arg, ty): (&Option<Value>, &Type)| arg.clone().unwrap_or_else(|| ty.default_value());
        let args = request.args.iter().zip(parameters.iter().map(|it| &it.ty)).map(or_default).collect();
        let mut calls = Vec::new();
        if request.args.contains(&None)
            && let Ok(space) = self.space(test.setup)
        {
            let moves = space.moves(&space.place(test.end()), request);
            calls.extend(moves.edges.iter().map(|edge| edge.course.call.clone()));
        }
        if calls.is_empty() {
            calls.push(Call { receiver, operation, args });
        }
        let way = |call: &Call| {
            self.step_after(test, call).map_err(|why| {
                let call = Speller::new(self.system, test.setup).call(call);
                let mut error = Diagnostic::error(format!("`{call}` cannot be made here: {}", why.message));
                error.notes.extend(why.span.map(|span| format!("see `{}` at {span}", span.text())));
                error
            })
        };
        let mut ways = calls.iter().map(way).collect::<Result<Vec<_>, _>>()?;
        ways.sort_by_key(|(step, _)| step.reply == Reply::Refused);
        Ok(ways)
    }

    fn refusal(&self, test: &Test, step: &Step) -> Diagnostic {
        let speller = Speller::new(self.system, test.setup);
        let states = listed(&speller.leaves(&step.after, step.call.receiver));
        Diagnostic::error(format!("the model refuses `{}` in {states}", speller.call(&step.call)))
    }
}

/// The place of a value that was borrowed from the file's text.
fn place(file: &Arc<SourceFile>, value: &RawValue) -> Span {
    let start = value.get().as_ptr().addr() - file.text.as_ptr().addr();
    file.span(start..start + value.get().len())
}

/// `text` is the part of the file that was parsed.
fn malformed(text: &Span, error: &serde_json::Error) -> Diagnostic {
    let lines = text.text().split_inclusive('\n').take(error.line().saturating_sub(1));
    let at = lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
    let at = text.text().floor_char_boundary(at);
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
    Diagnostic::error(format!("this is no suite: {cause}")).at(&text.part(at..at)).note(
        "a suite is `{\"tests\": [{\"steps\": [{\"event\": ..., \"args\": [...]}]}]}`, or the output of \
         `graphwalker offline`",
    )
}

fn listed(states: &[impl AsRef<str>]) -> String {
    match states {
        [] => "no state".to_owned(),
        _ => states.iter().map(|state| format!("`{}`", state.as_ref())).collect::<Vec<_>>().join(", "),
    }
}
