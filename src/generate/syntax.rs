//! Walks over the expressions of a model.

use crate::model::{
    Class, ClassId, Expr, ExprKind, Interaction, Iteration, Message, Statement, System, VariableId,
};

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

/// The variable that `expr` is, if it is the receiver's own.
pub fn own_variable(expr: &Expr) -> Option<VariableId> {
    match &expr.kind {
        ExprKind::Variable(owner, variable) if matches!(owner.kind, ExprKind::This) => Some(*variable),
        _ => None,
    }
}

/// All that one class says, or with no class, all that the actors do.
#[derive(Default)]
pub struct Text<'m> {
    /// Those inside an `if` included.
    pub statements: Vec<&'m Statement>,
    /// Guards and other conditions, and the receivers and arguments of messages.
    pub controls: Vec<&'m Expr>,
    pub results: Vec<&'m Expr>,
}

impl<'m> Text<'m> {
    pub fn all(system: &'m System) -> impl Iterator<Item = (Option<ClassId>, Self)> {
        let classes =
            ClassId::enumerate(&system.classes).map(|(id, class)| (Some(id), Self::of_class(system, class)));
        classes.chain([(None, Self::of_actors(system))])
    }

    /// At any depth.
    pub fn expressions(&self) -> impl Iterator<Item = &'m Expr> {
        let in_statements = self.statements.iter().flat_map(|statement| expressions(statement));
        self.controls.iter().chain(&self.results).copied().chain(in_statements).flat_map(subexpressions)
    }

    fn of_class(system: &'m System, class: &'m Class) -> Self {
        let mut text = Self::default();
        for state in class.chart.iter().flat_map(|chart| &chart.states) {
            text.statements.extend(
                [&state.entry, &state.activity, &state.exit].into_iter().flat_map(|it| statements(it)),
            );
        }
        for transition in class.chart.iter().flat_map(|chart| &chart.transitions) {
            text.statements.extend(statements(&transition.action));
            text.controls.extend(&transition.guard);
        }
        for operation in class.operations.iter().map(|&id| &system.operations[id]) {
            text.statements.extend(statements(&operation.effect));
            text.controls.extend(&operation.precondition);
            text.controls.extend(operation.snapshots.iter().map(|(_, before)| before));
            text.results.extend(&operation.result);
            text.add_interactions(system, &operation.body);
        }
        for statement in text.statements.clone() {
            if let Statement::Send(message) = statement {
                text.add_message(&system.messages[*message]);
            }
        }
        text
    }

    fn add_message(&mut self, message: &'m Message) {
        self.controls.push(&message.receiver);
        self.controls.extend(message.args.iter().flatten());
    }

    fn of_actors(system: &'m System) -> Self {
        let mut text = Self::default();
        system
            .collaborations
            .iter()
            .for_each(|collaboration| text.add_interactions(system, &collaboration.body));
        let arrows =
            system.activities.iter().flat_map(|activity| &activity.nodes).flat_map(|node| &node.arrows);
        text.controls.extend(arrows.filter_map(|arrow| arrow.condition.as_ref()));
        text
    }

    fn add_interactions(&mut self, system: &'m System, body: &'m [Interaction]) {
        for interaction in body {
            match interaction {
                Interaction::Message(id) => self.add_message(&system.messages[*id]),
                Interaction::Alternatives(branches) => {
                    for (condition, body) in branches {
                        self.controls.extend(condition);
                        self.add_interactions(system, body);
                    }
                }
                Interaction::While { condition, body } => {
                    self.controls.push(condition);
                    self.add_interactions(system, body);
                }
                Interaction::For { over, body, .. } => {
                    self.controls.push(over.site());
                    self.controls.extend(if let Iteration::Range { start, .. } = over {
                        Some(start)
                    } else {
                        None
                    });
                    self.add_interactions(system, body);
                }
            }
        }
    }
}
