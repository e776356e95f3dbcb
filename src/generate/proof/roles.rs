//! Which variables can decide the course of a step, and which only record it.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use super::variables;
use crate::generate::syntax::{self, Text};
use crate::model::step::Site;
use crate::model::{
    Arithmetic, ClassId, Expr, ExprKind, NodeKind, Statement, System, Type, Value, VariableId,
};

type Variable = (ClassId, VariableId);

pub struct Roles {
    /// Variables that change and have many values, but that no condition reads, even through others.
    idle: BTreeSet<Variable>,
    /// Counters that only rise or are set to constants, each with a value above all that it is compared with.
    ceilings: BTreeMap<Variable, i128>,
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
        let is_wide =
            |&(class, variable): &Variable| has_many_values(&system.classes[class].variables[variable].ty);
        Self {
            idle: flows
                .iter()
                .map(|flow| flow.0)
                .filter(is_wide)
                .filter(|it| !deciding.contains(it))
                .collect(),
            ceilings: ceilings(system)
                .into_iter()
                .filter(|(it, _)| is_wide(it) && deciding.contains(it))
                .collect(),
            storing: from_parameters
                .intersection(&deciding)
                .copied()
                .filter(is_wide)
                .map(|it| it.0)
                .collect(),
        }
    }

    /// The variables whose values decide nothing: at all, or above a ceiling.
    pub fn idle(&self, class: ClassId) -> impl Iterator<Item = (VariableId, Option<i128>)> {
        let capped = self.ceilings.iter().map(|(&variable, &ceiling)| (variable, Some(ceiling)));
        let all = self.idle.iter().map(|&variable| (variable, None)).chain(capped);
        all.filter(move |(variable, _)| variable.0 == class).map(|(variable, ceiling)| (variable.1, ceiling))
    }

    pub fn stores_wide_arguments(&self, class: ClassId) -> bool {
        self.storing.contains(&class)
    }
}

/// A variable qualifies if each mention is `n = 3`, `n = n + 3`, a comparison with a constant, or a result that
/// only the test sees.
#[allow(clippy::mutable_key_type, reason = "a site is hashed by its address")]
fn ceilings(system: &System) -> BTreeMap<Variable, i128> {
    let mut nodes = system.activities.iter().flat_map(|activity| &activity.nodes);
    let keeps_replies = system.messages.iter().any(|message| message.reply.is_some())
        || nodes.any(|node| matches!(&node.kind, NodeKind::UseCase { exports, .. } if !exports.is_empty()));
    let number =
        |expr: &Expr| if let Some(Value::Int(number)) = expr.constant() { Some(number) } else { None };
    let (mut ceilings, mut rising, mut others) = (BTreeMap::new(), BTreeSet::new(), BTreeSet::new());
    for (class, text) in Text::all(system) {
        let mut harmless: FxHashSet<_> =
            text.results.iter().filter(|_| !keeps_replies).map(|&result| Site(result)).collect();
        for statement in &text.statements {
            match statement {
                Statement::Return(result) if !keeps_replies => harmless.extend([Site(result)]),
                Statement::Assign { place, value } if number(value).is_some() => {
                    harmless.extend([Site(place)])
                }
                Statement::Assign {
                    place,
                    value: Expr { kind: ExprKind::Arithmetic(Arithmetic::Add, before, step), .. },
                } if syntax::own_variable(place)
                    .is_some_and(|own| Some(own) == syntax::own_variable(before))
                    && number(step) > Some(0) =>
                {
                    harmless.extend([Site(place), Site(before)]);
                    rising.extend(variables(system, class, place));
                }
                _ => {}
            }
        }
        for expr in text.expressions() {
            let ExprKind::Compare(_, left, right) = &expr.kind else { continue };
            for (side, limit) in [(left, right), (right, left)]
                .into_iter()
                .filter_map(|(side, other)| Some((side, number(other)?)))
            {
                harmless.insert(Site(side));
                for variable in variables(system, class, side) {
                    let ceiling = ceilings.entry(variable).or_insert(i128::MIN);
                    *ceiling = limit.saturating_add(1).max(*ceiling);
                }
            }
        }
        others.extend(
            text.expressions()
                .filter(|&expr| !harmless.contains(&Site(expr)))
                .flat_map(|expr| variables(system, class, expr)),
        );
    }
    ceilings.retain(|variable, _| rising.contains(variable) && !others.contains(variable));
    ceilings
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
