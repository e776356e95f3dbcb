//! What a chart's arrows alone rule out: states that nothing leads to, and variables read before they are set.

use crate::diagnostic::Diagnostic;
use crate::generate::syntax::{changed, expressions, statements, subexpressions};
use crate::model::{
    Chart, ClassId, Expr, ExprKind, StateId, StateKind, Statement, System, TransitionId, Type, VariableId,
};

pub fn unreachable(system: &System, class: ClassId) -> Vec<Diagnostic> {
    let Some(chart) = &system.classes[class].chart else { return Vec::new() };
    let is_reached = explore(chart, |_| true);
    let outermost = StateId::enumerate(&chart.states).filter(|(id, state)| {
        !is_reached[id.index()]
            && !state.kind.is_pseudo()
            && state.parent.is_some_and(|it| is_reached[it.index()])
    });
    let each = outermost.map(|(_, state)| {
        let warning = Diagnostic::warning(format!("unreachable state: {}", state.name)).at(&state.span);
        match state.outgoing.len() {
            0 => warning.label("no arrow leads here from the start"),
            _ => warning
                .label("no arrow leads here from the start, so each one out of it is a dead transition"),
        }
    });
    each.collect()
}

/// Only for variables that the model gives no first value, and that nothing but their own chart sets.
pub fn read_before_set(system: &System, class: ClassId) -> Vec<Diagnostic> {
    let declared = &system.classes[class];
    let Some(chart) = &declared.chart else { return Vec::new() };
    let has_no_natural_start =
        |ty: &Type| matches!(ty, Type::Bool | Type::Int(_) | Type::Str | Type::Enum(_) | Type::Record(_));
    let unset = VariableId::enumerate(&declared.variables)
        .filter(|(_, it)| !it.has_start && has_no_natural_start(&it.ty));
    let each = unset.filter_map(|(id, variable)| {
        let is_it = |expr: &Expr| matches!(&expr.kind, ExprKind::Variable(owner, it) if *it == id && matches!(owner.kind, ExprKind::This));
        let sets = |statement: &Statement| changed(statement).is_some_and(is_it);
        if declared.operations.iter().any(|&it| statements(&system.operations[it].effect).into_iter().any(sets)) {
            return None;
        }
        let mut first_read = None;
        explore(chart, |steps| {
            for step in steps {
                let read = match step {
                    Step::Guard(guard) => subexpressions(guard).find(|it| is_it(it)),
                    Step::Run(statement) => {
                        let operands = expressions(statement).into_iter().skip(usize::from(sets(statement)));
                        operands.flat_map(subexpressions).find(|it| is_it(it))
                    }
                };
                first_read = first_read.or(read);
                if matches!(step, Step::Run(statement) if sets(statement)) {
                    return false;
                }
            }
            true
        });
        let start = system.show(crate::model::SetupId::SYSTEM, &variable.ty, &variable.ty.default_value());
        let warning = Diagnostic::warning(format!("`{}` can be used before it is set", variable.name));
        Some(warning.at(&first_read?.span).label(format!("assumed that it starts as {start}")))
    });
    each.collect()
}

/// Something that taking a transition evaluates.
enum Step<'m> {
    Guard(&'m Expr),
    Run(&'m Statement),
}

/// Follows every arrow that `goes_on` allows, given what it evaluates in order. Says which states were entered.
fn explore<'m>(chart: &'m Chart, mut goes_on: impl FnMut(&[Step<'m>]) -> bool) -> Vec<bool> {
    let mut is_reached = vec![false; chart.states.len()];
    let mut waiting = vec![None::<TransitionId>];
    let (mut steps, mut entered) = (Vec::new(), Vec::new());
    while let Some(next) = waiting.pop() {
        steps.clear();
        match next.map(|id| (&chart.transitions[id], chart.domain(id))) {
            None => enter(chart, StateId::ROOT, &[], &mut entered, &mut steps),
            Some((transition, domain)) => {
                steps.extend(transition.guard.iter().map(Step::Guard));
                for left in
                    chart.lineage(transition.source).take_while(|&state| domain.is_some_and(|it| it != state))
                {
                    run(&chart.states[left].exit, &mut steps);
                }
                run(&transition.action, &mut steps);
                domain
                    .into_iter()
                    .for_each(|domain| descend(chart, domain, &transition.targets, &mut entered, &mut steps));
            }
        }
        let goes_on = goes_on(&steps);
        for state in entered.drain(..).filter(|_| goes_on) {
            if !std::mem::replace(&mut is_reached[state.index()], true) {
                waiting.extend(chart.states[state].outgoing.iter().rev().copied().map(Some));
            }
        }
    }
    is_reached
}

fn enter<'m>(
    chart: &'m Chart,
    id: StateId,
    targets: &[StateId],
    entered: &mut Vec<StateId>,
    steps: &mut Vec<Step<'m>>,
) {
    entered.push(id);
    run(&chart.states[id].entry, steps);
    run(&chart.states[id].activity, steps);
    descend(chart, id, targets, entered, steps);
}

fn descend<'m>(
    chart: &'m Chart,
    id: StateId,
    targets: &[StateId],
    entered: &mut Vec<StateId>,
    steps: &mut Vec<Step<'m>>,
) {
    let child = targets.iter().find_map(|&target| chart.child_towards(id, target));
    let is_empty_history =
        |child: StateId| chart.states[child].kind.is_history() && chart.states[child].outgoing.is_empty();
    match (chart.states[id].kind, child.filter(|&child| !is_empty_history(child)).or(chart.initial(id))) {
        (StateKind::Parallel, child) => {
            entered.extend(child.filter(|&child| chart.states[child].kind.is_history()));
            chart.substates(id).for_each(|region| enter(chart, region, targets, entered, steps));
        }
        (_, Some(child)) => match (chart.states[child].kind, &chart.states[child].outgoing[..]) {
            // Its one way on is part of the same move, so what that sets is set for the other regions too.
            (StateKind::Initial, &[only]) => {
                run(&chart.transitions[only].action, steps);
                descend(chart, id, &chart.transitions[only].targets, entered, steps);
            }
            _ => enter(chart, child, targets, entered, steps),
        },
        _ => {}
    }
}

fn run<'m>(block: &'m [Statement], steps: &mut Vec<Step<'m>>) {
    steps.extend(statements(block).into_iter().map(Step::Run));
}
