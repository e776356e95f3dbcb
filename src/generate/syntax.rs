//! Walks over the expressions of a model.

use crate::model::{Expr, ExprKind, Interaction, Iteration, Operation, Statement, System};

/// `expr` and everything inside it.
pub fn subexpressions(expr: &Expr) -> impl Iterator<Item = &Expr> {
    let mut pending = vec![expr];
    std::iter::from_fn(move || {
        let next = pending.pop()?;
        pending.extend(operands(next));
        Some(next)
    })
}

pub fn operands(expr: &Expr) -> Vec<&Expr> {
    use ExprKind as K;
    match &expr.kind {
        K::Constant(_) | K::Local(_) | K::This | K::Object(_) => Vec::new(),
        K::Variable(a, _) | K::InState(a, _) | K::Field(a, _) | K::Not(a) | K::Negate(a) => vec![a],
        K::LetSome(_, a) | K::Some(a) => vec![a],
        K::Index(a, b) | K::Arithmetic(_, a, b) | K::Compare(_, a, b) | K::And(a, b) | K::Or(a, b) => {
            vec![a, b]
        }
        K::If(a, b, c) => vec![a, b, c],
        K::Record(all) | K::List(all) | K::Method(_, all) => all.iter().collect(),
    }
}

/// The parts of a guard that `&&`, `||` and `!` join, each with the value that speaks for the guard.
pub fn clauses(guard: &Expr) -> Vec<(&Expr, bool)> {
    match &guard.kind {
        ExprKind::And(left, right) | ExprKind::Or(left, right) => [clauses(left), clauses(right)].concat(),
        ExprKind::Not(operand) => {
            clauses(operand).into_iter().map(|(clause, holds)| (clause, !holds)).collect()
        }
        _ => vec![(guard, true)],
    }
}

/// Each statement, those inside an `if` included.
pub fn statements(block: &[Statement]) -> Vec<&Statement> {
    let mut all = Vec::new();
    for statement in block {
        all.push(statement);
        if let Statement::If { then, otherwise, .. } = statement {
            all.extend(statements(then));
            all.extend(statements(otherwise));
        }
    }
    all
}

/// The expressions that a statement itself holds. A place that it changes comes first.
pub fn expressions(statement: &Statement) -> Vec<&Expr> {
    match statement {
        Statement::Assign { place: a, value: b } | Statement::Push { list: a, value: b } => vec![a, b],
        Statement::Remove { list, index } => vec![list, index],
        Statement::If { condition: a, .. } | Statement::Return(a) => vec![a],
        Statement::Raise { args, .. } => args.iter().collect(),
        Statement::Send(_) => Vec::new(),
    }
}

/// The variable or local of which a statement changes all or part.
pub fn changed(statement: &Statement) -> Option<&Expr> {
    let (Statement::Assign { place, .. }
    | Statement::Push { list: place, .. }
    | Statement::Remove { list: place, .. }) = statement
    else {
        return None;
    };
    let mut place = place;
    while let ExprKind::Field(whole, _) | ExprKind::Index(whole, _) = &place.kind {
        place = whole;
    }
    Some(place)
}

/// Each interaction, those inside branches and loops included.
pub fn interactions(body: &[Interaction]) -> Vec<&Interaction> {
    let mut all = Vec::new();
    for interaction in body {
        all.push(interaction);
        match interaction {
            Interaction::Message(_) => {}
            Interaction::Alternatives(branches) => {
                all.extend(branches.iter().flat_map(|(_, body)| interactions(body)))
            }
            Interaction::While { body, .. } | Interaction::For { body, .. } => all.extend(interactions(body)),
        }
    }
    all
}

/// Every statement of the model.
pub fn all_statements(system: &System) -> impl Iterator<Item = &Statement> {
    let charts = system.classes.iter().filter_map(|class| class.chart.as_ref());
    let blocks = charts.flat_map(|chart| {
        let of_states = chart.states.iter().flat_map(|state| [&state.entry, &state.activity, &state.exit]);
        of_states.chain(chart.transitions.iter().map(|transition| &transition.action))
    });
    blocks
        .chain(system.operations.iter().map(|operation| &operation.effect))
        .flat_map(|block| statements(block))
}

/// Every outermost expression of the model that is in no statement and is no operation's result.
pub fn all_conditions_and_arguments(system: &System) -> Vec<&Expr> {
    let mut all = Vec::new();
    let charts = system.classes.iter().filter_map(|class| class.chart.as_ref());
    all.extend(
        charts.flat_map(|chart| &chart.transitions).filter_map(|transition| transition.guard.as_ref()),
    );
    all.extend(system.operations.iter().filter_map(|operation| operation.precondition.as_ref()));
    for message in &system.messages {
        all.push(&message.receiver);
        all.extend(message.args.iter().flatten());
    }
    let bodies =
        system.operations.iter().map(|it| &it.body).chain(system.collaborations.iter().map(|it| &it.body));
    for interaction in bodies.flat_map(|body| interactions(body)) {
        match interaction {
            Interaction::Message(_) => {}
            Interaction::Alternatives(branches) => {
                all.extend(branches.iter().filter_map(|branch| branch.0.as_ref()))
            }
            Interaction::While { condition: one, .. }
            | Interaction::For { over: Iteration::List(one), .. } => all.push(one),
            Interaction::For { over: Iteration::Range { start, end }, .. } => all.extend([start, end]),
        }
    }
    let arrows = system.activities.iter().flat_map(|activity| &activity.nodes).flat_map(|node| &node.arrows);
    all.extend(arrows.filter_map(|arrow| arrow.condition.as_ref()));
    all
}

/// Every expression of the model, at any depth.
pub fn all_expressions(system: &System) -> impl Iterator<Item = &Expr> {
    let results = system.operations.iter().filter_map(|operation: &Operation| operation.result.as_ref());
    let outermost = all_conditions_and_arguments(system).into_iter().chain(results);
    outermost.chain(all_statements(system).flat_map(expressions)).flat_map(subexpressions)
}
