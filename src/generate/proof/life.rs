//! The states and transitions of a chart that no test can reach, whatever the rest of the system does.
//!
//! Each variable gets a range that holds all its values. A transition is dead if its source is never active, or
//! if within those ranges its guard cannot hold while the guards before it fail.

use super::variables;
use crate::generate::data::solver::{self, Interval, Solution};
use crate::generate::syntax::{self, Text};
use crate::model::step::{Constraint, Linear, Relation};
use crate::model::{
    Arithmetic, Chart, ClassId, Comparison, Expr, ExprKind, StateId, StateKind, Statement, System,
    Transition, TransitionId, Type, Value,
};

/// False is a proof. True is no promise.
pub struct Life {
    pub states: Vec<bool>,
    pub transitions: Vec<bool>,
    /// By variable. In constraints, the variables come first and a call's locals after them.
    ranges: Vec<Interval>,
}

const ANY: Interval = (i128::MIN, i128::MAX);
/// How many ways of satisfying a guard are tried before it is taken to be satisfiable.
const MAX_CASES: usize = 256;

impl Life {
    pub fn of_classes(system: &System) -> Vec<Self> {
        let life = |(class, ranges): (&crate::model::Class, _)| {
            let mut life = Self { states: Vec::new(), transitions: Vec::new(), ranges };
            class.chart.iter().for_each(|chart| life.spread(system, chart));
            life
        };
        system.classes.iter().zip(ranges(system)).map(life).collect()
    }

    /// Whether conditions in the frame of a transition's event may have these values all at once.
    pub fn may_be(&self, system: &System, transition: &Transition, conditions: &[(&Expr, bool)]) -> bool {
        let mut ranges = self.ranges.clone();
        if let [event] = transition.events[..] {
            ranges
                .extend(system.operations[event].parameters.iter().map(|parameter| declared(&parameter.ty)));
        }
        let mut pending = vec![(Vec::<Constraint>::new(), conditions.to_vec())];
        for _ in 0..MAX_CASES {
            let Some((mut constraints, mut rest)) = pending.pop() else { return false };
            while let Some((expr, holds)) = rest.pop() {
                match &expr.kind {
                    ExprKind::Not(operand) => rest.push((operand, !holds)),
                    ExprKind::And(left, right) | ExprKind::Or(left, right) => {
                        if holds == matches!(expr.kind, ExprKind::Or(..)) {
                            pending.push((constraints.clone(), [&rest[..], &[(&**left, holds)]].concat()));
                        } else {
                            rest.push((left, holds));
                        }
                        rest.push((right, holds));
                    }
                    _ => constraints.extend(
                        self.constraint(expr).and_then(|it| if holds { Some(it) } else { it.negated() }),
                    ),
                }
            }
            let inputs = constraints.iter().flat_map(|it| &it.form.terms).map(|term| term.0 + 1).max();
            ranges.resize(ranges.len().max(inputs.unwrap_or(0)), ANY);
            if solver::solve(ranges.clone(), constraints, |_, _| 0, &mut 0) != Solution::Impossible {
                return true;
            }
        }
        true
    }

    fn spread(&mut self, system: &System, chart: &Chart) {
        (self.states, self.transitions) =
            (vec![false; chart.states.len()], vec![false; chart.transitions.len()]);
        let mut pending = vec![StateId::ROOT];
        while let Some(id) = pending.pop() {
            if std::mem::replace(&mut self.states[id.index()], true) {
                continue;
            }
            let state = &chart.states[id];
            pending.extend(state.parent.into_iter().chain(chart.initial(id)));
            pending.extend(chart.substates(id).filter(|_| state.kind == StateKind::Parallel));
            for &transition in &state.outgoing {
                if self.may_fire(system, chart, transition) {
                    self.transitions[transition.index()] = true;
                    pending.extend(&chart.transitions[transition].targets);
                }
            }
        }
    }

    fn may_fire(&self, system: &System, chart: &Chart, id: TransitionId) -> bool {
        let transition = &chart.transitions[id];
        let mut conditions = Vec::from_iter(transition.guard.as_ref().map(|guard| (guard, true)));
        if let [event] = transition.events[..] {
            let earlier = chart.triggered(transition.source, Some(event)).take_while(|&other| other != id);
            // One that waits for more than its guard may let this one through.
            for other in earlier
                .map(|other| &chart.transitions[other])
                .filter(|other| other.hangs_on_guard_alone(chart))
            {
                let Some(guard) = &other.guard else { return false };
                conditions.push((guard, false));
            }
        }
        conditions.is_empty() || self.may_be(system, transition, &conditions)
    }

    /// `None` if the clause is not linear.
    fn constraint(&self, clause: &Expr) -> Option<Constraint> {
        let ExprKind::Compare(comparison, left, right) = &clause.kind else {
            return Some(Constraint::new(linear(clause, self.ranges.len())?, Relation::NotZero));
        };
        let excess = linear(left, self.ranges.len())?.plus(&linear(right, self.ranges.len())?, -1)?;
        let (form, relation) = match comparison {
            Comparison::Equal => (excess, Relation::Zero),
            Comparison::NotEqual => (excess, Relation::NotZero),
            Comparison::LessOrEqual => (excess, Relation::AtMostZero),
            Comparison::Less => (excess.offset(1)?, Relation::AtMostZero),
            Comparison::GreaterOrEqual => (excess.times(-1)?, Relation::AtMostZero),
            Comparison::Greater => (excess.times(-1)?.offset(1)?, Relation::AtMostZero),
        };
        Some(Constraint::new(form, relation))
    }
}

impl Transition {
    /// Whether it is enabled whenever its source is active, its event comes and its guard holds.
    pub(in crate::generate) fn hangs_on_guard_alone(&self, chart: &Chart) -> bool {
        let leads_to_junction =
            self.targets.iter().any(|&target| chart.states[target].kind == StateKind::Junction);
        !self.awaits_completion && self.joined.is_empty() && !leads_to_junction
    }
}

/// For each class's variables, their initial values and all that is assigned, widened to the declared range.
fn ranges(system: &System) -> Vec<Vec<Interval>> {
    let empty = |class: &crate::model::Class| vec![(i128::MAX, i128::MIN); class.variables.len()];
    let mut ranges: Vec<_> = system.classes.iter().map(empty).collect();
    let limits = |class: ClassId, at: usize| declared(&system.classes[class].variables[at].ty);
    for object in system.setups.iter().flat_map(|setup| &setup.objects) {
        for (at, (range, value)) in ranges[object.class.index()].iter_mut().zip(&object.initial).enumerate() {
            *range = hull(*range, code(value).map_or(limits(object.class, at), |code| (code, code)));
        }
    }
    let texts: Vec<_> = Text::all(system).collect();
    for round in 0.. {
        let before = ranges.clone();
        for (class, text) in &texts {
            for (statement, place) in text.statements.iter().filter_map(|it| Some((it, syntax::changed(it)?)))
            {
                let assigned = match (statement, class) {
                    (Statement::Assign { place: whole, value }, Some(class))
                        if std::ptr::eq(whole, place) =>
                    {
                        bounds(value, &ranges[class.index()])
                    }
                    _ => ANY,
                };
                for (class, variable) in variables(system, *class, place) {
                    let (range, limits) =
                        (&mut ranges[class.index()][variable.index()], limits(class, variable.index()));
                    let (low, high) = hull(*range, assigned);
                    // A bound that still moves after two rounds is a counter's.
                    range.0 = if low < range.0 && round >= 2 { limits.0 } else { low.max(limits.0) };
                    range.1 = if high > range.1 && round >= 2 { limits.1 } else { high.min(limits.1) };
                }
            }
        }
        if ranges == before {
            break;
        }
    }
    // A class without objects has no values.
    ranges.iter_mut().flatten().filter(|range| range.0 > range.1).for_each(|range| *range = ANY);
    ranges
}

fn bounds(expr: &Expr, ranges: &[Interval]) -> Interval {
    let Some(form) = linear(expr, ranges.len()) else { return ANY };
    let end = |is_high: bool| {
        form.terms.iter().try_fold(form.constant, |sum, &(input, factor)| {
            let (low, high) = *ranges.get(input)?;
            sum.checked_add(factor.checked_mul(if is_high == (factor > 0) { high } else { low })?)
        })
    };
    (end(false).unwrap_or(ANY.0), end(true).unwrap_or(ANY.1))
}

/// In terms of the receiver's variables, and after them the locals.
fn linear(expr: &Expr, variables: usize) -> Option<Linear> {
    match &expr.kind {
        ExprKind::Constant(value) => code(value).map(Linear::constant),
        ExprKind::Local(slot) => Some(Linear::input(variables + slot.0 as usize)),
        ExprKind::Negate(operand) => linear(operand, variables)?.times(-1),
        ExprKind::Arithmetic(operator, left, right) => {
            let (left, right) = (linear(left, variables)?, linear(right, variables)?);
            match operator {
                Arithmetic::Add => left.plus(&right, 1),
                Arithmetic::Subtract => left.plus(&right, -1),
                Arithmetic::Multiply if left.terms.is_empty() => right.times(left.constant),
                Arithmetic::Multiply if right.terms.is_empty() => left.times(right.constant),
                _ => None,
            }
        }
        _ => syntax::own_variable(expr).map(|variable| Linear::input(variable.index())),
    }
}

fn code(value: &Value) -> Option<i128> {
    match *value {
        Value::Bool(value) => Some(value.into()),
        Value::Int(value) => Some(value),
        Value::Enum(variant) => Some(variant.into()),
        _ => None,
    }
}

fn declared(ty: &Type) -> Interval {
    match ty {
        Type::Bool => (0, 1),
        Type::Int(int) => (*int.range.start(), *int.range.end()),
        Type::Enum(enumeration) => (0, enumeration.variants.len() as i128 - 1),
        _ => ANY,
    }
}

fn hull(a: Interval, b: Interval) -> Interval {
    (a.0.min(b.0), a.1.max(b.1))
}
