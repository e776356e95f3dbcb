//! Which variables can decide the course of a step, and which only record it.

use std::collections::BTreeSet;

use super::variables;
use crate::generate::syntax::{self, Text};
use crate::model::{ClassId, Expr, ExprKind, Statement, System, Type, VariableId};

pub struct Roles {
    /// Variables that change and have many values, but that no condition reads, even through others.
    idle: BTreeSet<(ClassId, VariableId)>,
    /// The classes in which a variable with many values, which is not idle, is set from a parameter.
    storing: BTreeSet<ClassId>,
}

/// A type with more values than this has many.
const FEW: u128 = 16;

impl Roles {
    /// A flow through a reply is missed. The variable then counts as idle, and the proof that forgets it gives up.
    pub fn new(system: &System) -> Self {
        let (mut deciding, mut flows, mut from_parameters) = (BTreeSet::new(), Vec::new(), BTreeSet::new());
        for (class, text) in Text::all(system) {
            let read =
                |expr| syntax::subexpressions(expr).flat_map(move |expr| variables(system, class, expr));
            let branching = text.expressions().filter_map(|expr| match &expr.kind {
                ExprKind::If(condition, ..) => Some(&**condition),
                _ => None,
            });
            deciding.extend(text.controls.iter().copied().chain(branching).flat_map(read));
            for statement in text.statements.iter().filter(|it| !matches!(it, Statement::Return(_))) {
                let (exprs, place) = (syntax::expressions(statement), syntax::changed(statement));
                let sources: Vec<_> = exprs.iter().copied().flat_map(read).collect();
                let written = place.map(|place| variables(system, class, place)).unwrap_or_default();
                let is_local = |expr: &Expr| matches!(expr.kind, ExprKind::Local(_));
                if written.is_empty() {
                    deciding.extend(&sources);
                } else if exprs.into_iter().flat_map(syntax::subexpressions).any(is_local) {
                    from_parameters.extend(written.iter().copied());
                }
                flows.extend(written.into_iter().map(|variable| (variable, sources.clone())));
            }
        }
        let mut known = usize::MAX;
        while std::mem::replace(&mut known, deciding.len()) != deciding.len() {
            for (variable, sources) in &flows {
                if deciding.contains(variable) {
                    deciding.extend(sources);
                }
            }
        }
        let is_wide = |&(class, variable): &(ClassId, VariableId)| {
            has_many_values(&system.classes[class].variables[variable].ty)
        };
        Self {
            idle: flows
                .iter()
                .map(|flow| flow.0)
                .filter(is_wide)
                .filter(|it| !deciding.contains(it))
                .collect(),
            storing: from_parameters
                .intersection(&deciding)
                .copied()
                .filter(is_wide)
                .map(|it| it.0)
                .collect(),
        }
    }

    pub fn idle(&self, class: ClassId) -> impl Iterator<Item = VariableId> {
        self.idle.iter().filter(move |idle| idle.0 == class).map(|idle| idle.1)
    }

    pub fn stores_wide_arguments(&self, class: ClassId) -> bool {
        self.storing.contains(&class)
    }
}

fn has_many_values(ty: &Type) -> bool {
    match ty {
        Type::Int(int) => int.range.end().abs_diff(*int.range.start()) >= FEW,
        Type::Str | Type::List { .. } => true,
        Type::Option(content) => has_many_values(content),
        Type::Record(record) => record.fields.iter().any(|field| has_many_values(&field.1)),
        _ => false,
    }
}
