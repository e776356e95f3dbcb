//! The one stepper: runs a call on the model, with its nested messages and state charts.

mod action;
mod call;
mod host;
mod linear;
mod symbols;
mod trace;

pub use linear::*;
pub use symbols::*;
pub use trace::*;

use std::fmt;
use std::sync::Arc;

use super::eval::{Frame, Scope};
use super::machine::{Fault, MAX_MICROSTEPS};
use super::{Call, Chart, Class, ObjectId, ObjectState, Reply, Setup, SetupId, System, Value, World};
use crate::diagnostic::Diagnostic;
use crate::source::Span;

/// Runs steps on the objects of one setup.
#[derive(Clone, Copy, Debug)]
pub struct Stepper<'m> {
    pub system: &'m System,
    pub setup: &'m Setup,
}

#[derive(Clone, Debug)]
pub struct Outcome<'m> {
    pub reply: Reply,
    pub after: World,
    pub trace: Vec<Event<'m>>,
    /// The call's parameters and replies when it returned.
    pub frame: Vec<Value>,
}

/// Why the model predicts nothing for a step.
#[derive(Clone, Copy, Debug)]
pub struct Stuck<'m> {
    pub cause: Cause,
    pub span: &'m Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    OutOfRange,
    /// The course of the step hangs on a value that the model does not know.
    Unknown,
    /// Division by zero, an index past the end, or unwrapping `None`.
    Undefined,
    Precondition,
    NoWayOut,
    /// An action set off an event for its own chart, which was still moving.
    Reentered,

    Endless,
}

/// A step under way.
pub struct Run<'m> {
    pub stepper: Stepper<'m>,
    pub world: World,
    pub trace: Vec<Event<'m>>,
    pub symbols: Symbols,
    /// The objects whose states were read or changed.
    pub touched: Touched,
    depth: usize,
    /// The objects whose charts are in the middle of a step.
    moving: Vec<ObjectId>,
    /// Messages sent and rounds of loops so far.
    work: usize,
}

impl<'m> Stepper<'m> {
    pub fn new(system: &'m System, setup: SetupId) -> Self {
        Self { system, setup: &system.setups[setup] }
    }

    pub fn class(&self, object: ObjectId) -> &'m Class {
        &self.system.classes[self.setup.objects[object].class]
    }

    pub fn chart(&self, object: ObjectId) -> Option<&'m Chart> {
        self.class(object).chart.as_ref()
    }

    /// Fresh objects with their charts started, parts first, and what happened on the way.
    pub fn start(&self) -> Result<Outcome<'m>, Stuck<'m>> {
        let fresh = |object: &super::Object| {
            Arc::new(ObjectState { configuration: Default::default(), variables: object.initial.clone() })
        };
        let mut run = self.run(&World { objects: self.setup.objects.iter().map(fresh).collect() });
        for object in (0..self.setup.objects.len()).rev().map(ObjectId::new) {
            run.start_chart(object)?;
        }
        Ok(run.outcome(Reply::Returned(Value::Unit), &Frame::default()))
    }

    /// Runs one call by a test to completion.
    pub fn step(&self, world: &World, call: &Call) -> Result<Outcome<'m>, Stuck<'m>> {
        let mut run = self.run(world);
        let args = call.args.iter().cloned().map(Datum::from).collect();
        let (reply, frame) = run.call(None, call.receiver, call.operation, args)?;
        Ok(run.outcome(reply.map_or(Reply::Refused, |reply| Reply::Returned(reply.value)), &frame))
    }

    /// For callers that follow inputs through a step, or evaluate expressions between steps.
    pub fn run(&self, world: &World) -> Run<'m> {
        let (world, symbols) = (world.clone(), Symbols::default());
        Run {
            stepper: *self,
            world,
            trace: Vec::new(),
            symbols,
            touched: Touched::default(),
            depth: 0,
            moving: Vec::new(),
            work: 0,
        }
    }
}

impl<'m> Run<'m> {
    pub fn scope<'r>(&'r mut self, frame: &'r mut Frame<'m>) -> Scope<'r, 'm> {
        Scope { run: self, frame, active: None }
    }

    pub fn outcome(self, reply: Reply, frame: &Frame) -> Outcome<'m> {
        Outcome { reply, after: self.world, trace: self.trace, frame: frame.values() }
    }

    /// Starts an object and its parts afresh.
    fn create(&mut self, whole: ObjectId) -> Result<(), Stuck<'m>> {
        let objects = &self.stepper.setup.objects;
        for (part, _) in
            ObjectId::enumerate(objects).filter(|(_, it)| it.owner.is_some_and(|(owner, _)| owner == whole))
        {
            self.create(part)?;
        }
        self.symbols.stored.retain(|&(owner, _), _| owner != whole);
        *self.state_mut(whole) =
            ObjectState { configuration: Default::default(), variables: objects[whole].initial.clone() };
        self.start_chart(whole)
    }

    pub fn state(&mut self, object: ObjectId) -> &Arc<ObjectState> {
        self.touched.add(object);
        &self.world.objects[object.index()]
    }

    fn state_mut(&mut self, object: ObjectId) -> &mut ObjectState {
        self.touched.add(object);
        Arc::make_mut(&mut self.world.objects[object.index()])
    }
}

/// A set of objects that may hold more than were added, since objects 64 apart share a bit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Touched(u64);

impl Touched {
    fn add(&mut self, object: ObjectId) {
        self.0 |= 1 << (object.0 % u64::BITS);
    }

    pub fn include(&mut self, other: Self) {
        self.0 |= other.0;
    }

    /// These objects' states.
    pub fn part_of(self, world: &World) -> Vec<Arc<ObjectState>> {
        let objects = (0..).zip(&world.objects).filter(|(at, _)| self.0 >> (at % u64::BITS) & 1 == 1);
        objects.map(|(_, state)| state.clone()).collect()
    }
}

impl<'m> Stuck<'m> {
    pub fn new(cause: Cause, span: &'m Span) -> Self {
        Self { cause, span }
    }

    fn from_fault(chart: &'m Chart, fault: Fault) -> Self {
        match fault {
            Fault::Stuck(state) => Self::new(Cause::NoWayOut, &chart.states[state].span),
            Fault::Endless(transition) => Self::new(Cause::Endless, &chart.transitions[transition].span),
        }
    }
}

impl From<Stuck<'_>> for Diagnostic {
    fn from(stuck: Stuck) -> Self {
        Diagnostic::error(stuck.cause.to_string()).at(stuck.span)
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OutOfRange => f.write_str("a value leaves its declared range"),
            Self::Unknown => f.write_str("the step hangs on a value that the model does not know"),
            Self::Undefined => f.write_str("an expression has no value"),
            Self::Precondition => f.write_str("a precondition does not hold"),
            Self::NoWayOut => f.write_str("no transition out of a pseudostate is enabled"),
            Self::Reentered => f.write_str("an object gets an event while its chart is still moving"),
            Self::Endless => write!(f, "the step does not come to rest within {MAX_MICROSTEPS} moves"),
        }
    }
}
