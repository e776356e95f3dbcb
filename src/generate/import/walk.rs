//! Reads the output of `graphwalker offline`: an object for each vertex and each edge of one walk.
//!
//! Nothing in it tells the two apart but their order. An edge is a step, and a vertex a check on the states.

use std::sync::Arc;

use heck::ToSnakeCase;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Setback, Way, listed, malformed, place};
use crate::diagnostic::Diagnostic;
use crate::generate::data::Request;
use crate::generate::{Generator, Speller, Test};
use crate::model::step::{Event, Stepper};
use crate::model::{ObjectId, OperationId, OperationKind, Reply, World};
use crate::source::{SourceFile, Span};

#[derive(Deserialize)]
#[serde(expecting = "an object with `currentElementName`")]
struct Line {
    /// Older versions of the Java tool start it with a capital, and leave it out where there is no name.
    #[serde(default, rename = "currentElementName", alias = "CurrentElementName")]
    name: Option<String>,
}

struct Element {
    name: String,
    span: Span,
}

struct Walker<'a, 'm> {
    generator: &'a Generator<'m>,
    stepper: Stepper<'m>,
    test: Test,
    /// What happened in the last step, or at the start.
    trace: Vec<Event<'m>>,
}

pub fn recognises(text: &str) -> bool {
    text.contains("urrentElementName\"") && !text.contains("\"tests\"")
}

pub fn read(generator: &Generator, file: &Arc<SourceFile>) -> Result<Test, Diagnostic> {
    let mut elements = Vec::new();
    for raw in serde_json::Deserializer::from_str(&file.text).into_iter::<&RawValue>() {
        let span = place(file, raw.map_err(|error| malformed(&file.span(0..file.text.len()), &error))?);
        let line: Line = serde_json::from_str(span.text()).map_err(|error| malformed(&span, &error))?;
        elements.push(Element { name: line.name.unwrap_or_default().trim().to_owned(), span });
    }
    let test = generator.on_any_setup(|test| {
        let stepper = Stepper::new(generator.system, test.setup);
        let trace = stepper.start().map(|started| started.trace).unwrap_or_default();
        Walker { generator, stepper, test, trace }.follow(&elements)
    })?;
    if test.steps.is_empty() {
        return Err(Diagnostic::error("this walk takes no edge that the model has").at(&file.span(0..0)));
    }
    Ok(Test { name: "walk".to_owned(), ..test })
}

impl<'m> Walker<'_, 'm> {
    fn follow(mut self, elements: &[Element]) -> Result<Test, Setback> {
        // A start vertex and its edge, which a model in another notation does not name.
        let is_named =
            |it: &Element| self.is_state(&it.name) || !it.name.is_empty() && self.is_event(&it.name);
        let first =
            elements.iter().position(is_named).filter(|&at| at <= 2 && self.is_state(&elements[at].name));
        let (mut at, mut vertex) = (first.unwrap_or(0), None::<&str>);
        while let Some(Element { name, span }) = elements.get(at) {
            let next = elements.get(at + 1).map(|next| next.name.as_str());
            let setback = |why: Diagnostic| Setback { progress: at, why: why.at(span) };
            let is_vertex = match (self.is_event(name), self.is_state(name)) {
                (true, true) => vertex.is_none() && self.has_been_in(name, self.test.end(), &self.trace),
                (false, true) => true,
                // A jump to a shared vertex, which the model knows by its twin's name.
                (false, false) if !name.is_empty() => {
                    vertex.is_some() && next.is_some_and(|next| self.is_event(next) && !self.is_state(next))
                }
                _ => false,
            };
            if is_vertex {
                self.check(name, self.test.end(), &self.trace).map_err(setback)?;
                (at, vertex) = (at + 1, Some(name.as_str()));
                continue;
            }
            // The model has taken an edge without a name by itself if it is no longer where the edge starts.
            let has_moved_on =
                |from: &str| self.is_state(from) && !self.has_been_in(from, self.test.end(), &[]);
            match next {
                Some(next) if name.is_empty() && vertex.is_some_and(has_moved_on) => {
                    self.check(next, self.test.end(), &self.trace).map_err(setback)?
                }
                None if name.is_empty() => {}
                _ => self.take(name, next).map_err(setback)?,
            }
            (at, vertex) = (at + 2, next);
        }
        Ok(self.test)
    }

    /// The walk has no data, so the step gets the first that brings the model to the vertex.
    fn take(&mut self, edge: &str, target: Option<&str>) -> Result<(), Diagnostic> {
        let mut mistake = None;
        for (receiver, operation) in self.events(edge) {
            let ways = self.generator.ways(&self.test, Request::open(receiver, operation));
            for way in ways.map_or_else(|why| vec![Err(why)], |ways| ways.into_iter().map(Ok).collect()) {
                match way.and_then(|way| self.arriving(way, target)) {
                    Ok((step, trace)) => {
                        self.test.steps.push(step);
                        self.trace = trace;
                        return Ok(());
                    }
                    Err(why) => _ = mistake.get_or_insert(why),
                }
            }
        }
        Err(match mistake {
            _ if edge.is_empty() => Diagnostic::error("the model has no such arrow without an event here"),
            Some(mistake) => mistake,
            None => Diagnostic::error(format!("the model has no event `{edge}` that a test can send"))
                .suggest(
                    edge.trim_start_matches("e_"),
                    self.generator.callable(self.test.setup).map(|it| it.2),
                ),
        })
    }

    fn arriving(&self, (step, trace): Way<'m>, target: Option<&str>) -> Result<Way<'m>, Diagnostic> {
        if step.reply == Reply::Refused {
            return Err(self.generator.refusal(&self.test, &step));
        }
        if let Some(target) = target {
            if self.is_event(target) && !target.is_empty() && !self.is_state(target) {
                return Err(Diagnostic::error(format!(
                    "`{target}` follows this edge, where a vertex should"
                )));
            }
            self.check(target, &step.after, &trace)?;
        }
        Ok((step, trace))
    }

    /// A vertex that is no state of the model says nothing about it.
    fn check(&self, vertex: &str, world: &World, trace: &[Event]) -> Result<(), Diagnostic> {
        if !self.is_state(vertex) || self.has_been_in(vertex, world, trace) {
            return Ok(());
        }
        let states = listed(&Speller::new(self.stepper.system, self.test.setup).states(world));
        Err(Diagnostic::error(format!("the walk comes to `{vertex}`, and the model to {states}")))
    }

    /// Whether such a state is active, or was passed in the trace.
    fn has_been_in(&self, vertex: &str, world: &World, trace: &[Event]) -> bool {
        let charts =
            (0..world.objects.len()).map(ObjectId::new).filter_map(|it| Some((it, self.stepper.chart(it)?)));
        charts.into_iter().any(|(object, chart)| {
            let entered = trace.iter().flat_map(|event| match *event {
                Event::Taken(by, transition) if by == object => &chart.transitions[transition].targets[..],
                _ => &[],
            });
            let active = world.objects[object.index()].configuration.active(chart);
            active.iter().chain(entered).any(|&state| is_called(&chart.states[state].name, vertex, "v_"))
        })
    }

    fn is_state(&self, vertex: &str) -> bool {
        let objects = (0..self.stepper.setup.objects.len()).map(ObjectId::new);
        let mut states =
            objects.filter_map(|object| self.stepper.chart(object)).flat_map(|chart| &chart.states[1..]);
        !vertex.is_empty() && states.any(|state| is_called(&state.name, vertex, "v_"))
    }

    fn is_event(&self, edge: &str) -> bool {
        !self.events(edge).is_empty()
    }

    /// Those of that very name if there are any. An edge without a name is an arrow without an event.
    fn events(&self, edge: &str) -> Vec<(ObjectId, OperationId)> {
        let matching = |fits: &dyn Fn(OperationId, &str) -> bool| {
            let callable = self.generator.callable(self.test.setup);
            Vec::from_iter(callable.filter(|it| fits(it.1, it.2)).map(|it| (it.0, it.1)))
        };
        let is_unlabelled =
            |id: OperationId| self.stepper.system.operations[id].kind == OperationKind::Unlabelled;
        match matching(&|_, name| name == edge) {
            _ if edge.is_empty() => matching(&|id, name| is_unlabelled(id) || name.contains(" -> ")),
            exact if exact.is_empty() => matching(&|_, name| is_called(name, edge, "e_")),
            exact => exact,
        }
    }
}

/// GraphWalker's custom is `e_PowerOn` for what another notation calls `power_on`.
fn is_called(ours: &str, theirs: &str, prefix: &str) -> bool {
    ours == theirs
        || !ours.starts_with(prefix)
            && theirs
                .strip_prefix(prefix)
                .is_some_and(|theirs| theirs.to_snake_case() == ours.to_snake_case())
}
