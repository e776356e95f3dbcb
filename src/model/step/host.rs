//! Gives the chart engine its guards, actions and queue of events.

use std::collections::VecDeque;

use super::action::{Effects, Raised};
use super::{Datum, Event, Fingerprint, Run, Stuck};
use crate::model::eval::{Frame, Scope};
use crate::model::machine::{self, Fault, Host, Origin, Selection};
use crate::model::{Chart, Configuration, Expr, ObjectId, OperationId, StateId, Statement, TransitionId};

impl<'m> Run<'m> {
    pub(super) fn start_chart(&mut self, object: ObjectId) -> Result<(), Stuck<'m>> {
        let Some(chart) = self.stepper.chart(object) else { return Ok(()) };
        let mut frame = Frame { this: Some(object), slots: Vec::new() };
        let started = machine::start(
            chart,
            &mut ChartHost { has_moved: true, ..ChartHost::new(self, object, chart, &mut frame) },
        );
        self.state_mut(object).configuration = started.map_err(|halt| halt.stuck(chart))?;
        Ok(())
    }

    pub(super) fn select(
        &mut self,
        object: ObjectId,
        event: OperationId,
        frame: &mut Frame<'m>,
    ) -> Result<Selection, Stuck<'m>> {
        let Some(chart) = self.stepper.chart(object) else { return Ok(Selection::default()) };
        let state = self.state(object).clone();
        let mut host = ChartHost::new(self, object, chart, frame);
        machine::select(chart, &state.configuration, Some(event), &mut host).map_err(|halt| halt.stuck(chart))
    }

    /// Gives what an action returned.
    pub(super) fn fire(
        &mut self,
        object: ObjectId,
        selection: Selection,
        frame: &mut Frame<'m>,
    ) -> Result<Option<Datum<'m>>, Stuck<'m>> {
        self.run_chart(object, selection, Effects::default(), frame)
    }

    /// Runs an operation's own statements, and lets the chart answer what they changed or raised.
    pub(super) fn apply(
        &mut self,
        object: ObjectId,
        statements: &'m [Statement],
        frame: &mut Frame<'m>,
    ) -> Result<Option<Datum<'m>>, Stuck<'m>> {
        let mut effects = Effects { is_contract: true, ..Effects::default() };
        self.scope(frame).execute(statements, &mut effects)?;
        self.run_chart(object, Selection::default(), effects, frame)
    }

    fn run_chart(
        &mut self,
        object: ObjectId,
        selection: Selection,
        effects: Effects<'m>,
        frame: &mut Frame<'m>,
    ) -> Result<Option<Datum<'m>>, Stuck<'m>> {
        // A chart that is moving sees the changes when it goes on.
        let Some(chart) = self.stepper.chart(object).filter(|_| !self.moving.contains(&object)) else {
            return Ok(effects.result);
        };
        self.moving.push(object);
        let mut configuration = self.state(object).configuration.clone();
        let mut host = ChartHost::new(self, object, chart, frame);
        (host.result, host.queue) = (effects.result, effects.raised.into());
        machine::fire(chart, &mut configuration, selection, &mut host).map_err(|halt| halt.stuck(chart))?;
        let result = host.result;
        self.moving.pop();
        if configuration != self.state(object).configuration {
            self.state_mut(object).configuration = configuration;
        }
        Ok(result)
    }
}

struct ChartHost<'r, 'm> {
    run: &'r mut Run<'m>,
    object: ObjectId,
    chart: &'m Chart,
    frame: &'r mut Frame<'m>,
    /// The frame of the raised event being handled, which hides the call's.
    raised: Option<Frame<'m>>,
    queue: VecDeque<Raised<'m>>,
    result: Option<Datum<'m>>,
    has_moved: bool,
}

enum Halt<'m> {
    Fault(Fault),
    Stuck(Stuck<'m>),
}

impl<'r, 'm> ChartHost<'r, 'm> {
    fn new(run: &'r mut Run<'m>, object: ObjectId, chart: &'m Chart, frame: &'r mut Frame<'m>) -> Self {
        Self {
            run,
            object,
            chart,
            frame,
            raised: None,
            queue: VecDeque::new(),
            result: None,
            has_moved: false,
        }
    }

    fn scope<'s>(&'s mut self, active: &'s Configuration) -> Scope<'s, 'm> {
        Scope { run: self.run, frame: self.raised.as_mut().unwrap_or(self.frame), active: Some(active) }
    }
}

// Guards and statements are looked up again in the chart, because a trace outlives the engine's borrows.
impl<'m> Host for ChartHost<'_, 'm> {
    type Error = Halt<'m>;

    fn holds(&mut self, id: TransitionId, _: &Expr, active: &Configuration) -> Result<bool, Halt<'m>> {
        let guard = self.chart.transitions[id].guard.as_ref();
        guard.map_or(Ok(true), |guard| self.scope(active).guard(guard).map_err(Halt::Stuck))
    }

    fn run(&mut self, origin: Origin, _: &[Statement], active: &Configuration) -> Result<(), Halt<'m>> {
        let statements = origin.statements(self.chart);
        let mut effects = Effects::default();
        let mut own = Frame { this: Some(self.object), slots: Vec::new() };
        let mut scope = self.scope(active);
        // A state's actions belong to no event, so their `let`s must not overwrite an event's parameters.
        if !matches!(origin, Origin::Transition(_)) {
            scope.frame = &mut own;
        }
        scope.execute(statements, &mut effects).map_err(Halt::Stuck)?;
        self.queue.extend(effects.raised);
        if self.raised.is_none() && effects.result.is_some() {
            self.result = effects.result;
        }
        Ok(())
    }

    fn raise(&mut self, event: OperationId) {
        self.queue.push_back((event, Vec::new()));
    }

    fn next_raised(&mut self) -> Option<OperationId> {
        let (event, slots) = self.queue.pop_front()?;
        self.raised = Some(Frame { this: Some(self.object), slots });
        Some(event)
    }

    fn taken(&mut self, transition: TransitionId) {
        self.has_moved = true;
        self.run.trace.push(Event::Taken(self.object, transition));
    }

    fn entered(&mut self, state: StateId) {
        self.run.trace.push(Event::Entered(self.object, state));
    }

    fn settled(&mut self, active: &Configuration) -> Result<(), Halt<'m>> {
        if std::mem::take(&mut self.has_moved) {
            self.run.trace.push(Event::Settled(self.object, Fingerprint::of(active)));
        }
        Ok(())
    }
}

impl Origin {
    pub fn statements(self, chart: &Chart) -> &[Statement] {
        match self {
            Self::Entry(state) => &chart.states[state].entry,
            Self::Activity(state) => &chart.states[state].activity,
            Self::Exit(state) => &chart.states[state].exit,
            Self::Transition(transition) => &chart.transitions[transition].action,
        }
    }
}

impl<'m> Halt<'m> {
    fn stuck(self, chart: &'m Chart) -> Stuck<'m> {
        match self {
            Self::Fault(fault) => Stuck::from_fault(chart, fault),
            Self::Stuck(stuck) => stuck,
        }
    }
}

impl From<Fault> for Halt<'_> {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}
