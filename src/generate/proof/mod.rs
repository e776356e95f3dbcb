//! What can be known of a model without running it, so that goals are proved infeasible where states are endless.

mod life;
mod roles;

pub use life::Life;
pub use roles::Roles;

use crate::model::{ClassId, Expr, ExprKind, System, VariableId};

/// The variables that an expression in `class` may stand for. Another object may be of any class.
fn variables(system: &System, class: Option<ClassId>, expr: &Expr) -> Vec<(ClassId, VariableId)> {
    let ExprKind::Variable(owner, variable) = &expr.kind else { return Vec::new() };
    match (&owner.kind, class) {
        (ExprKind::This, Some(class)) => vec![(class, *variable)],
        _ => {
            let classes = ClassId::enumerate(&system.classes)
                .filter(|(_, class)| variable.index() < class.variables.len());
            classes.map(|(class, _)| (class, *variable)).collect()
        }
    }
}
