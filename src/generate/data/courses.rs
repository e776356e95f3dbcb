//! Finds arguments for every course that a call can take from one state of the model.
//!
//! The call is run with its inputs followed symbolically. Each decision that they met is then turned in turn,
//! and the solver supplies arguments that take the new way.

use super::inputs::{Codec, Input};
use super::solver::{self, Interval, Solution};
use super::{Pool, Rng, rng};
use crate::model::eval::Frame;
use crate::model::step::{
    Cause, Constraint, Datum, Decision, DecisionKind, Event, Linear, Relation, Run, Site, Stepper, Stuck,
    Touched,
};
use crate::model::{Call, Local, ObjectId, OperationId, Parameter, Reply, Value, VariableId, World};

/// A call whose arguments may be left to the generator.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Request<'m> {
    pub receiver: ObjectId,
    pub operation: OperationId,
    /// An argument that is `None` or missing is open.
    pub args: Vec<Option<Value>>,
    /// Whether later steps depend on the reply.
    pub keeps_reply: bool,
    pub watch: Option<Watch<'m>>,
}

/// Conditions outside the call that read its parameters and replies, as an activity diagram's do.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Watch<'m> {
    pub frame: Vec<Value>,
    /// Each slot of the call's frame with its slot in `frame`.
    pub exports: Vec<(Local, Local)>,
    pub conditions: Vec<Site<'m>>,
}

/// A variable that is made unknown after each step, or a counter that is held at a ceiling.
pub struct Forgotten {
    pub object: ObjectId,
    pub variable: VariableId,
    pub above: Option<i128>,
}

/// One way in which a call can go.
#[derive(Clone, Debug)]
pub struct Course<'m> {
    pub call: Call,
    pub reply: Reply,
    pub trace: Vec<Event<'m>>,
    /// The values of the watched slots, in order.
    pub exported: Vec<Value>,
}

/// Makes one request in one state, with whatever arguments it takes.
pub struct Caller<'a, 'm> {
    stepper: Stepper<'m>,
    codec: Codec<'a>,
    world: &'a World,
    request: &'a Request<'m>,
    pub forgotten: &'a [Forgotten],
    /// Each course with the state after it.
    pub found: Vec<(Course<'m>, World)>,
    /// Whether no arguments can lead to any other course or state.
    pub is_complete: bool,
    /// A place where the model could not say what happens.
    pub unknown: Option<Stuck<'m>>,
    /// Runs of the model, and splits by the solver.
    pub work: usize,
    /// In any state that agrees on these objects, the request has the same courses.
    pub touched: Touched,
}

/// One run, with what it showed about its inputs.
struct Attempt<'m> {
    args: Vec<Value>,
    inputs: Vec<Input<'m>>,
    /// Of the inputs, and then of the quotients.
    ranges: Vec<Interval>,
    path: Vec<Decision>,
    /// What outlasts the step and depends on inputs.
    kept: Vec<Linear>,
    result: Result<(Course<'m>, World), Stuck<'m>>,
}

/// The work after which the courses found so far must do.
const MAX_WORK: usize = 20_000;
/// Where an input's very value is used, all its values are tried if there are at most this many.
const MAX_LISTED: usize = 64;
/// Likewise for the combinations of inputs that are stored.
const MAX_STORED: u128 = 256;
/// How many values of a wider range are drawn to be stored.
const STORED_DRAWS: usize = 3;

impl Request<'_> {
    pub fn open(receiver: ObjectId, operation: OperationId) -> Self {
        Self { receiver, operation, args: Vec::new(), keeps_reply: false, watch: None }
    }

    pub fn fixed(&self, at: usize) -> Option<&Value> {
        self.args.get(at)?.as_ref()
    }
}

impl<'m> Course<'m> {
    pub fn is_at_boundary(&self) -> bool {
        self.trace.iter().any(|event| matches!(event, Event::Boundary(_)))
    }

    fn is_like(&self, other: &Self) -> bool {
        let is_kept = |event: &&Event| !matches!(event, Event::Boundary(_));
        self.exported == other.exported
            && self.trace.iter().filter(is_kept).eq(other.trace.iter().filter(is_kept))
    }
}

impl<'a, 'm: 'a> Caller<'a, 'm> {
    pub fn new(stepper: Stepper<'m>, pool: &'a Pool, world: &'a World, request: &'a Request<'m>) -> Self {
        let codec = Codec { pool, setup: stepper.setup };
        Self {
            stepper,
            codec,
            world,
            request,
            forgotten: &[],
            found: Vec::new(),
            is_complete: true,
            unknown: None,
            work: 0,
            touched: Touched::default(),
        }
    }

    /// Fills `found`. The hints are whole lists of arguments that are worth a run of their own.
    pub fn explore(&mut self, hints: &[Vec<Value>]) {
        for args in self.shapes() {
            let mut pending = vec![(args, 0)];
            while let Some((args, settled)) = pending.pop() {
                if self.work > MAX_WORK {
                    self.is_complete = false;
                    return;
                }
                let attempt = self.attempt(args);
                for at in settled..attempt.path.len() {
                    pending.extend(self.turn(&attempt, at).into_iter().rev().map(|args| (args, at + 1)));
                }
                self.represent(attempt);
            }
        }
        for hint in hints {
            let args =
                hint.iter().enumerate().map(|(at, value)| self.request.fixed(at).unwrap_or(value).clone());
            let attempt = self.attempt(args.collect());
            self.keep(attempt);
        }
    }

    /// The same course to the same state with its free values drawn anew, if the draw keeps to it.
    pub fn redraw(&mut self, course: &Course<'m>, after: &World, rng: &mut Rng) -> Option<Course<'m>> {
        let attempt = self.attempt(course.call.args.clone());
        let codes: Vec<_> = attempt.inputs.iter().map(|input| input.code).collect();
        let held = attempt
            .kept_inputs()
            .into_iter()
            .filter_map(|input| equation(&Linear::input(input), codes[input]));
        let args = self.solve(&attempt, attempt.path.len(), held.collect(), Some(rng))?;
        let (drawn, world) = self.attempt(args).result.ok()?;
        let keeps_reply = !self.request.keeps_reply || drawn.reply == course.reply;
        (world == *after && drawn.is_like(course) && keeps_reply).then_some(drawn)
    }

    /// A list of arguments for each shape that the open ones can have.
    fn shapes(&mut self) -> Vec<Vec<Value>> {
        let parameters = self.parameters().iter().enumerate();
        let open = parameters.filter(|(at, _)| self.request.fixed(*at).is_none()).map(|(_, it)| &it.ty);
        let shapes = self.codec.shapes(open);
        self.is_complete &= shapes.is_complete;
        let fill = |values: Vec<Value>| {
            let mut values = values.into_iter();
            let all = (0..self.parameters().len())
                .map(|at| self.request.fixed(at).cloned().or_else(|| values.next()));
            all.flatten().collect()
        };
        shapes.all.into_iter().map(fill).collect()
    }

    fn parameters(&self) -> &'m [Parameter] {
        &self.stepper.system.operations[self.request.operation].parameters
    }

    fn attempt(&mut self, args: Vec<Value>) -> Attempt<'m> {
        self.work += 1;
        let mut inputs = Vec::new();
        let open = |(at, (value, parameter)): (usize, (&Value, &'m Parameter))| match self.request.fixed(at) {
            Some(_) => Datum::from(value.clone()),
            None => self.codec.open(parameter, value, &mut inputs),
        };
        let data = args.iter().zip(self.parameters()).enumerate().map(open).collect();
        let mut run = self.stepper.run(self.world);
        (run.symbols.strings, run.symbols.count) = (self.codec.pool.strings.clone(), inputs.len());
        let Request { receiver, operation, .. } = *self.request;
        let mut kept = Vec::new();
        let called = run.call(None, receiver, operation, data).map(|(reply, frame)| {
            if let Some(reply) = reply.as_ref().filter(|_| self.request.keeps_reply) {
                reply.shadow.collect_forms(&mut kept);
            }
            (reply, self.request.watch.as_ref().map(|watch| watch.observe(&mut run, &frame, &mut kept)))
        });
        for &Forgotten { object, variable, above } in self.forgotten {
            match (above, &run.state(object).variables[variable.index()]) {
                (None, _) => run.store(object, variable, Datum::default()),
                (Some(ceiling), &Value::Int(count)) if count > ceiling => {
                    run.store(object, variable, Value::Int(ceiling).into())
                }
                _ => {}
            }
        }
        run.symbols.stored.values().for_each(|shadow| shadow.collect_forms(&mut kept));
        self.is_complete &= !run.symbols.is_partial;
        self.touched.include(run.touched);
        let mut ranges: Vec<_> = inputs.iter().map(|input| input.range).collect();
        ranges.resize(run.symbols.count, (i128::MIN, i128::MAX));
        let result = called.map(|(reply, exported)| {
            let call = Call { receiver, operation, args: args.clone() };
            let reply = reply.map_or(Reply::Refused, |reply| Reply::Returned(reply.value));
            (Course { call, reply, trace: run.trace, exported: exported.unwrap_or_default() }, run.world)
        });
        Attempt { args, inputs, ranges, path: run.symbols.path, kept, result }
    }

    /// Arguments that follow the attempt up to its decision `at`, and go another way there.
    fn turn(&mut self, attempt: &Attempt<'m>, at: usize) -> Vec<Vec<Value>> {
        let Decision { constraint, kind } = &attempt.path[at];
        let opposite = constraint.negated();
        self.is_complete &= opposite.is_some();
        match (kind, opposite) {
            (DecisionKind::Required, _) | (_, None) => Vec::new(),
            (DecisionKind::Pin, Some(opposite)) => self.other_values(attempt, at, opposite),
            (_, Some(opposite)) => self.solve(attempt, at, vec![opposite], None).into_iter().collect(),
        }
    }

    /// The values nearest to a pinned one, and in a wide range some drawn ones.
    fn other_values(&mut self, attempt: &Attempt<'m>, at: usize, other: Constraint) -> Vec<Vec<Value>> {
        let (form, mut excluded, mut found) = (other.form.clone(), vec![other], Vec::new());
        let mut rng = rng(at);
        while found.len() < MAX_LISTED + MAX_LISTED / 4 {
            let rng = (found.len() >= MAX_LISTED).then_some(&mut rng);
            let Some(codes) = self.solve_codes(attempt, at, excluded.clone(), rng) else { return found };
            excluded.extend(form.value(&codes).and_then(|value| equation(&form, value)?.negated()));
            found.push(self.decode(attempt, &codes));
        }
        self.is_complete = false;
        found
    }

    /// Keeps arguments for the attempt's course: at each boundary, and for each state that it may leave.
    fn represent(&mut self, attempt: Attempt<'m>) {
        if attempt.result.is_err() {
            return self.keep(attempt);
        }
        let mut chosen = Vec::new();
        let was_complete = self.is_complete;
        for decision in attempt.path.iter().filter(|decision| decision.kind == DecisionKind::Boundary) {
            let form = &decision.constraint.form;
            // Factors and other constraints may step over the very edge.
            let margins = std::iter::once(0).chain(Some(form.stride() - 1).filter(|&margin| margin > 0));
            let mut within = margins
                .filter_map(|margin| form.offset(margin)?.times(-1))
                .map(|form| Constraint::new(form, Relation::AtMostZero));
            chosen.extend(within.find_map(|near| self.solve(&attempt, attempt.path.len(), vec![near], None)));
        }
        self.is_complete = was_complete;
        if !attempt.kept.is_empty() {
            chosen.extend(self.values_to_store(&attempt));
        }
        if chosen.is_empty() {
            return self.keep(attempt);
        }
        for args in chosen {
            if self.found.iter().all(|(known, _)| known.call.args != args) {
                let attempt = self.attempt(args);
                self.keep(attempt);
            }
        }
    }

    fn values_to_store(&mut self, attempt: &Attempt<'m>) -> Vec<Vec<Value>> {
        let (whole, kept) = (attempt.path.len(), attempt.kept_inputs());
        let ranges = solver::narrow(attempt.ranges.clone(), self.constraints(attempt, whole));
        let size = |input: &usize| ranges[*input].1.abs_diff(ranges[*input].0).saturating_add(1);
        let is = |input: usize, code: i128| equation(&Linear::input(input), code);
        let mut wishes: Vec<Vec<Constraint>> = vec![Vec::new()];
        let mut chosen = Vec::new();
        if kept.iter().map(size).fold(1, u128::saturating_mul) <= MAX_STORED {
            for &input in &kept {
                let values = (ranges[input].0..=ranges[input].1).filter_map(|code| is(input, code));
                let with = |value: Constraint| {
                    wishes.iter().map(move |wish| [&wish[..], std::slice::from_ref(&value)].concat())
                };
                wishes = values.flat_map(with).collect();
            }
        } else {
            self.is_complete = false;
            for &input in &kept {
                wishes.extend(
                    attempt.inputs[input].samples.iter().filter_map(|&code| Some(vec![is(input, code)?])),
                );
            }
            // The same draws in every state keep the states few.
            let mut rng = rng(self.request.operation);
            chosen.extend(
                (0..STORED_DRAWS).filter_map(|_| self.solve(attempt, whole, Vec::new(), Some(&mut rng))),
            );
        }
        let wished: Vec<_> =
            wishes.into_iter().filter_map(|wish| self.solve(attempt, whole, wish, None)).collect();
        [wished, chosen].concat()
    }

    fn keep(&mut self, attempt: Attempt<'m>) {
        match attempt.result {
            Ok((course, after)) => {
                let is_pinned = attempt.path.iter().any(|decision| decision.kind == DecisionKind::Pin);
                let is_known = |(known, world): &(Course<'m>, World)| {
                    known.call == course.call
                        || is_pinned
                            && (&known.trace, &known.reply, world) == (&course.trace, &course.reply, &after)
                            && known.exported == course.exported
                };
                if !self.found.iter().any(is_known) {
                    self.found.push((course, after));
                }
            }
            Err(stuck) if matches!(stuck.cause, Cause::Unknown | Cause::Endless | Cause::Reentered) => {
                (self.is_complete, self.unknown) = (false, Some(stuck));
            }
            Err(_) => {}
        }
    }

    /// Arguments that meet the attempt's first `length` decisions and `more`: drawn, or else near its own.
    fn solve(
        &mut self,
        attempt: &Attempt<'m>,
        length: usize,
        more: Vec<Constraint>,
        rng: Option<&mut Rng>,
    ) -> Option<Vec<Value>> {
        self.solve_codes(attempt, length, more, rng).map(|codes| self.decode(attempt, &codes))
    }

    fn solve_codes(
        &mut self,
        attempt: &Attempt<'m>,
        length: usize,
        more: Vec<Constraint>,
        mut rng: Option<&mut Rng>,
    ) -> Option<Vec<i128>> {
        let mut constraints = self.constraints(attempt, length);
        constraints.extend(more);
        let prefer = |input: usize, range| match (&mut rng, attempt.inputs.get(input)) {
            (Some(rng), input) => self.codec.pool.draw(input, range, rng),
            (None, input) => input.map_or(0, |input| input.code),
        };
        match solver::solve(attempt.ranges.clone(), constraints, prefer, &mut self.work) {
            Solution::Found(codes) => Some(codes),
            verdict => {
                self.is_complete &= verdict == Solution::Impossible;
                None
            }
        }
    }

    fn constraints(&self, attempt: &Attempt<'m>, length: usize) -> Vec<Constraint> {
        let mut all: Vec<_> = attempt.path[..length].iter().map(|it| it.constraint.clone()).collect();
        all.extend(self.codec.exclusions(&attempt.inputs));
        all
    }

    fn decode(&self, attempt: &Attempt<'m>, codes: &[i128]) -> Vec<Value> {
        let mut codes = codes.iter().copied();
        let decode = |(at, (value, parameter)): (usize, (&Value, &Parameter))| match self.request.fixed(at) {
            Some(_) => value.clone(),
            None => self.codec.decode(&parameter.ty, value, &mut codes),
        };
        attempt.args.iter().zip(self.parameters()).enumerate().map(decode).collect()
    }
}

impl Attempt<'_> {
    /// The inputs on which anything that outlasts the step depends. A quotient may depend on any.
    fn kept_inputs(&self) -> Vec<usize> {
        let is_kept = |input| self.kept.iter().any(|form| form.factor(input) != 0);
        let keeps_quotient = (self.inputs.len()..self.ranges.len()).any(is_kept);
        (0..self.inputs.len()).filter(|&input| keeps_quotient || is_kept(input)).collect()
    }
}

impl<'m> Watch<'m> {
    /// Gives the exported values, and makes the conditions that read them part of the step's course.
    fn observe(&self, run: &mut Run<'m>, called: &Frame<'m>, kept: &mut Vec<Linear>) -> Vec<Value> {
        let (mut frame, before) = (Frame::of(&self.frame), kept.len());
        for &(from, to) in &self.exports {
            called.get(from).shadow.collect_forms(kept);
            frame.set(to, called.get(from));
        }
        for &site in self.conditions.iter().filter(|_| kept.len() > before) {
            if let Ok(Some(holds)) = run.scope(&mut frame).truth(site.0) {
                run.trace.push(Event::Decided(site, holds));
            }
        }
        self.exports.iter().map(|&(from, _)| called.get(from).value).collect()
    }
}

fn equation(form: &Linear, value: i128) -> Option<Constraint> {
    Some(Constraint::new(form.offset(value.checked_neg()?)?, Relation::Zero))
}
