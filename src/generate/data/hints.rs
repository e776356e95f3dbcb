//! Solves conditions on values that earlier steps stored, as in `set(n) / x = n` and later `go [x == 777]`.
//!
//! Short tests are run whole with all their inputs followed. Where turning a decision of the last step needs
//! other arguments in an earlier one and shows something new, those arguments become hints for every search.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::inputs::{Codec, Input};
use super::solver::{self, Solution};
use super::{Pool, Request, hash};
use crate::model::step::{DecisionKind, Event, Run, Stepper};
use crate::model::{Call, ObjectId, OperationId, Value, VariableId, World};

/// For each operation, lists of arguments that are worth trying in any state.
pub type Hints = FxHashMap<OperationId, Vec<Vec<Value>>>;

/// The steps that finding hints may run.
const MAX_WORK: usize = 30_000;
const MAX_LENGTH: usize = 16;

pub fn hints<'m>(
    stepper: Stepper<'m>,
    pool: &Pool,
    start: &World,
    requests: impl Fn(&World) -> Vec<Request<'m>>,
) -> Hints {
    let codec = Codec { pool, setup: stepper.setup };
    let (mut hints, mut work) = (Hints::default(), 0);
    let (mut situations, mut conditions) = (FxHashSet::default(), FxHashSet::default());
    let mut queue = VecDeque::from([(Vec::new(), start.clone())]);
    while let Some((before, world)) = queue.pop_front() {
        let mut pending = Vec::new();
        for Request { receiver, operation, .. } in requests(&world) {
            let shapes =
                codec.shapes(stepper.system.operations[operation].parameters.iter().map(|it| &it.ty)).all;
            pending.extend(
                shapes
                    .into_iter()
                    .map(|args| ([&before[..], &[Call { receiver, operation, args }]].concat(), 0)),
            );
        }
        while let Some((calls, settled)) = pending.pop() {
            work += calls.len();
            if work > MAX_WORK {
                return hints;
            }
            let whole = Whole::run(stepper, codec, start, calls);
            for at in settled.max(whole.last_decision)..whole.run.symbols.path.len() {
                pending.extend(whole.turn(at, codec, &mut work).map(|calls| (calls, at + 1)));
            }
            let Some(last) = whole.last_event.map(|first| &whole.run.trace[first..]) else { continue };
            let is_condition = |event: &&Event| {
                matches!(
                    event,
                    Event::Decided(..) | Event::Clause(..) | Event::Decisive(..) | Event::Boundary(_)
                )
            };
            if last.iter().filter(is_condition).filter(|&&event| conditions.insert(event)).count() > 0
                && whole.reads_earlier_inputs()
            {
                for call in whole.calls.iter().filter(|call| !call.args.is_empty()) {
                    let known = hints.entry(call.operation).or_default();
                    known.extend((!known.contains(&call.args)).then(|| call.args.clone()));
                }
            }
            if whole.calls.len() < MAX_LENGTH && situations.insert(whole.situation(last)) {
                queue.push_back((whole.calls, whole.run.world));
            }
        }
    }
    hints
}

/// A test, run with all its inputs followed.
struct Whole<'m> {
    calls: Vec<Call>,
    inputs: Vec<Input<'m>>,
    run: Run<'m>,
    /// Where the last step's inputs, decisions and events begin. It has no events if it could not be made.
    last_input: usize,
    last_decision: usize,
    last_event: Option<usize>,
}

impl<'m> Whole<'m> {
    fn run(stepper: Stepper<'m>, codec: Codec, start: &World, calls: Vec<Call>) -> Self {
        let mut whole = Self {
            calls,
            inputs: Vec::new(),
            run: stepper.run(start),
            last_input: 0,
            last_decision: 0,
            last_event: None,
        };
        let mut arguments = Vec::new();
        for call in &whole.calls {
            whole.last_input = whole.inputs.len();
            let parameters = stepper.system.operations[call.operation].parameters.iter().zip(&call.args);
            arguments.push(
                parameters
                    .map(|(parameter, value)| codec.open(parameter, value, &mut whole.inputs))
                    .collect(),
            );
        }
        (whole.run.symbols.strings, whole.run.symbols.count) =
            (codec.pool.strings.clone(), whole.inputs.len());
        for (call, args) in whole.calls.iter().zip(arguments) {
            (whole.last_decision, whole.last_event) =
                (whole.run.symbols.path.len(), Some(whole.run.trace.len()));
            if whole.run.call(None, call.receiver, call.operation, args).is_err() {
                whole.last_event = None;
                break;
            }
        }
        whole
    }

    fn turn(&self, at: usize, codec: Codec, work: &mut usize) -> Option<Vec<Call>> {
        let (before, rest) = self.run.symbols.path.split_at(at);
        matches!(rest[0].kind, DecisionKind::Branch | DecisionKind::Boundary).then_some(())?;
        let mut constraints = codec.exclusions(&self.inputs);
        constraints.extend(
            before
                .iter()
                .map(|decision| decision.constraint.clone())
                .chain([rest[0].constraint.negated()?]),
        );
        let mut ranges: Vec<_> = self.inputs.iter().map(|input| input.range).collect();
        ranges.resize(self.run.symbols.count, (i128::MIN, i128::MAX));
        let near = |input: usize, _| self.inputs.get(input).map_or(0, |input| input.code);
        let Solution::Found(codes) = solver::solve(ranges, constraints, near, work) else { return None };
        let (mut codes, mut calls) = (codes.into_iter(), self.calls.clone());
        for call in &mut calls {
            let parameters = &self.run.stepper.system.operations[call.operation].parameters;
            call.args
                .iter_mut()
                .zip(parameters)
                .for_each(|(arg, it)| *arg = codec.decode(&it.ty, arg, &mut codes));
        }
        Some(calls)
    }

    fn reads_earlier_inputs(&self) -> bool {
        let terms =
            self.run.symbols.path[self.last_decision..].iter().flat_map(|it| &it.constraint.form.terms);
        terms.into_iter().any(|term| term.0 < self.last_input)
    }

    /// The state without the values that depend on inputs, and the transitions that led to it.
    fn situation(&self, last: &[Event]) -> u64 {
        let mut sum = hash(last.iter().filter(|event| matches!(event, Event::Taken(..))).collect::<Vec<_>>());
        for (object, state) in self.run.world.objects.iter().enumerate() {
            let stored = |at| self.run.symbols.stored.get(&(ObjectId::new(object), VariableId::new(at)));
            sum = hash((sum, &state.configuration));
            for (at, value) in state.variables.iter().enumerate() {
                let mut forms = Vec::new();
                stored(at).into_iter().for_each(|shadow| shadow.collect_forms(&mut forms));
                // A sum of more inputs can reach values that one of fewer cannot.
                let terms: Vec<_> = forms.iter().map(|form| form.terms.len()).collect();
                sum = hash((sum, terms, forms.is_empty().then_some(value)));
            }
        }
        sum
    }
}
