//! Transitions out of one state that the same event and values can both enable.

use std::collections::{BTreeMap, BTreeSet};

use crate::diagnostic::Diagnostic;
use crate::generate::syntax::subexpressions;
use crate::model::eval::Frame;
use crate::model::step::Stepper;
use crate::model::{
    ClassId, Expr, ExprKind, ObjectId, OperationId, SetupId, System, Transition, Type, Value, VariableId,
    World,
};

pub const BOTH: &str = "overlapping guards";

/// The most guards evaluated for one state and event.
const MAX_TRIALS: usize = 20_000;

/// Tries the values at and beside the guards' constants, so each finding comes with values that show it.
pub fn overlapping(system: &System, class: ClassId) -> Vec<Diagnostic> {
    let stepper = Stepper::new(system, SetupId::SYSTEM);
    let object = ObjectId::enumerate(&stepper.setup.objects).find(|(_, object)| object.class == class);
    let (Some(chart), Some((object, _)), Ok(start)) = (&system.classes[class].chart, object, stepper.start())
    else {
        return Vec::new();
    };
    let mut faults = Vec::new();
    for state in chart.states.iter().filter(|state| state.outgoing.len() > 1) {
        let mut by_event = BTreeMap::<Option<OperationId>, Vec<&Transition>>::new();
        for transition in
            state.outgoing.iter().map(|&id| &chart.transitions[id]).filter(|it| it.joined.is_empty())
        {
            let events = transition
                .events
                .iter()
                .copied()
                .map(Some)
                .chain(transition.events.is_empty().then_some(None));
            events.for_each(|event| by_event.entry(event).or_default().push(transition));
        }
        for (event, rivals) in by_event.into_iter().filter(|(_, rivals)| rivals.len() > 1) {
            let guarded = rivals.iter().take_while(|it| it.guard.is_some() || it.awaits_completion).count();
            for shadowed in rivals.iter().skip(guarded + 1).filter(|it| it.events.len() <= 1) {
                let warning =
                    Diagnostic::warning(format!("dead transition out of {}", state.name)).at(&shadowed.span);
                faults.push(
                    warning
                        .label(format!("the one at {} has no guard, and comes first", rivals[guarded].span)),
                );
            }
            let guards: Vec<_> = rivals[..guarded].iter().filter_map(|it| it.guard.as_ref()).collect();
            faults
                .extend(Trial { stepper, world: &start.after, object, event }.overlap(&guards, &state.name));
        }
    }
    faults
}

struct Trial<'a, 'm> {
    stepper: Stepper<'m>,
    world: &'a World,
    object: ObjectId,
    event: Option<OperationId>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Input {
    Parameter(usize),
    Variable(VariableId),
}

impl<'m> Trial<'_, 'm> {
    fn overlap(&self, guards: &[&'m Expr], state: &str) -> Option<Diagnostic> {
        let (inputs, constants) = self.mentioned(guards).filter(|_| guards.len() > 1)?;
        let choices: Vec<_> =
            inputs.iter().map(|&input| candidates(self.describe(input).1, &constants)).collect();
        let count = choices.iter().fold(1_usize, |count, values| count.saturating_mul(values.len()));
        let mut run = self.stepper.run(self.world);
        (0..count.min(MAX_TRIALS / guards.len())).find_map(|mut number| {
            let mut frame = Frame { this: Some(self.object), slots: Vec::new() };
            let pick = |values: &Vec<Value>| {
                let at = number % values.len();
                number /= values.len();
                values[at].clone()
            };
            let values: Vec<_> = choices.iter().map(pick).collect();
            for (&input, value) in inputs.iter().zip(&values) {
                match input {
                    Input::Parameter(at) => frame.set(crate::model::Local(at as u32), value.clone().into()),
                    Input::Variable(id) => {
                        std::sync::Arc::make_mut(&mut run.world.objects[self.object.index()]).variables
                            [id.index()] = value.clone()
                    }
                }
            }
            let mut holding =
                guards.iter().filter(|guard| matches!(run.scope(&mut frame).truth(guard), Ok(Some(true))));
            let (first, second) = (holding.next()?, holding.next()?);
            let shown = inputs.iter().zip(&values).map(|(&input, value)| {
                let (name, ty) = self.describe(input);
                format!("{name} = {}", self.stepper.system.show(SetupId::SYSTEM, ty, value))
            });
            let shown = shown.collect::<Vec<_>>().join(", ");
            let when = if shown.is_empty() { shown } else { format!(" when {shown}") };
            let warning = Diagnostic::warning(format!("{BOTH} out of {state}")).at(&second.span);
            Some(
                warning
                    .label(format!("this and the one at {} both hold{when}", first.span))
                    .note("the one written first is taken"),
            )
        })
    }

    /// `None` if the test decides a part of them, which says nothing of the design.
    fn mentioned(&self, guards: &[&Expr]) -> Option<(Vec<Input>, BTreeSet<Value>)> {
        let parameters = self.event.map_or(&[][..], |id| &self.stepper.system.operations[id].parameters);
        let (mut inputs, mut constants) = (BTreeSet::new(), BTreeSet::new());
        for expr in guards.iter().flat_map(|guard| subexpressions(guard)) {
            match &expr.kind {
                ExprKind::Local(slot) if let Some(parameter) = parameters.get(slot.0 as usize) => {
                    inputs.insert((!parameter.is_free).then_some(Input::Parameter(slot.0 as usize))?)
                }
                ExprKind::Variable(owner, id) if matches!(owner.kind, ExprKind::This) => {
                    inputs.insert(Input::Variable(*id))
                }
                ExprKind::Constant(value) => constants.insert(value.clone()),
                _ => false,
            };
        }
        inputs.retain(|&input| !matches!(self.describe(input).1, Type::Object(_) | Type::Opaque));
        Some((inputs.into_iter().collect(), constants))
    }

    fn describe(&self, input: Input) -> (&'m str, &'m Type) {
        match (input, self.event) {
            (Input::Variable(id), _) => {
                let variable = &self.stepper.class(self.object).variables[id];
                (&variable.name, &variable.ty)
            }
            (Input::Parameter(at), event) => {
                let parameter = event.map(|id| &self.stepper.system.operations[id].parameters[at]);
                parameter.map_or(("", &Type::Opaque), |it| (&it.name, &it.ty))
            }
        }
    }
}

fn candidates(ty: &Type, constants: &BTreeSet<Value>) -> Vec<Value> {
    let mut values = BTreeSet::from([ty.default_value()]);
    match ty {
        Type::Bool => _ = values.insert(Value::Bool(true)),
        Type::Enum(declared) => values.extend((0..declared.variants.len() as u32).map(Value::Enum)),
        Type::Str => values.extend(constants.iter().filter(|it| matches!(it, Value::Str(_))).cloned()),
        Type::Int(_) => {
            let numbers = constants
                .iter()
                .filter_map(|it| if let Value::Int(number) = it { Some(*number) } else { None });
            let near = numbers
                .chain([0])
                .flat_map(|number| [-1, 0, 1].map(|step| Value::Int(number.saturating_add(step))));
            values.extend(near.filter(|value| ty.admits(value)));
        }
        Type::Option(item) => {
            values.extend(candidates(item, constants).into_iter().map(|it| Value::Option(Some(it.into()))))
        }
        Type::List { item, .. } => {
            values.extend(candidates(item, constants).into_iter().map(|it| Value::List([it].into())))
        }
        _ => {}
    }
    values.into_iter().collect()
}
