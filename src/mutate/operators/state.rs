//! Faults of a state machine whose state is a field of an enum type.

use syn::Expr;

use super::statement;
use crate::code::typing::{Meaning, Node};
use crate::code::{Definition, Namespace, range};
use crate::mutate::context::{Context, quoted};
use crate::mutate::values::unit_variants;

/// An enum with more variants than this is more likely a table of codes than a set of states.
const MOST_OTHER_STATES: usize = 6;

pub fn initial(cx: &mut Context, node: &Node) {
    let built = cx.body.parent(node).filter(|parent| matches!(parent.expr, Expr::Struct(_)));
    let own_type = cx.signatures.of(cx.id).self_type.own();
    if cx.function.receiver.is_none()
        && own_type.is_some()
        && built.is_some_and(|built| built.ty.own() == own_type)
    {
        other_variants(cx, node, MOST_OTHER_STATES);
    }
}

pub fn target(cx: &mut Context, node: &Node) {
    if let Some(state) = new_state(cx, node) {
        other_variants(cx, state, MOST_OTHER_STATES);
    }
}

pub fn source(cx: &mut Context, node: &Node) {
    if new_state(cx, node).is_some() {
        statement::delete(cx, node);
    }
}

/// Replaces a variant without fields by the next few such.
pub fn other_variants(cx: &mut Context, node: &Node, count: usize) {
    let (Meaning::Variant(id, position), Expr::Path(path)) = (&node.meaning, node.expr) else { return };
    let mut variants = unit_variants(cx, *id);
    let (Some(own), Some(last)) =
        (variants.iter().position(|(at, _)| at == position), path.path.segments.last())
    else {
        return;
    };
    variants.rotate_left(own);
    for &(position, name) in variants[1..].iter().take(count) {
        let imported = || cx.index.resolve(cx.function.scope, &[name.to_owned()], Namespace::Values);
        if path.path.segments.len() > 1 || imported() == Some(Definition::Variant(*id, position)) {
            let description = format!("replace {} with `{name}`", quoted(cx.text(&node.range)));
            cx.edit(node, range::of(&last.ident), name, description);
        }
    }
}

/// The variant that the node assigns to a field or through a reference.
fn new_state<'a>(cx: &Context<'a>, node: &Node) -> Option<&'a Node<'a>> {
    let Expr::Assign(assign) = node.expr else { return None };
    let is_stored = matches!(*assign.left, Expr::Field(_) | Expr::Unary(_));
    cx.body.node(&assign.right).filter(|value| is_stored && matches!(value.meaning, Meaning::Variant(..)))
}
