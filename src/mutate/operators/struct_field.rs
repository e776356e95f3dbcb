//! Leaves a field to the `..base` of its struct expression.

use syn::Expr;

use crate::code::range;
use crate::code::typing::Node;
use crate::mutate::context::{Change, Context};

pub fn delete(cx: &mut Context, node: &Node) {
    let Expr::Struct(value @ syn::ExprStruct { rest: Some(base), .. }) = node.expr else { return };
    // A field can be moved only out of a base that nobody else owns and that has no destructor.
    let is_temporary = matches!(**base, Expr::Call(_) | Expr::MethodCall(_));
    let can_move = is_temporary && node.ty.own().is_some_and(|id| !cx.signatures.implements(id, "Drop"));
    for pair in value.fields.pairs() {
        let (field, Some(comma)) = (pair.value(), pair.punct()) else { continue };
        if field.attrs.is_empty() && (can_move || cx.signatures.is_copy(cx.ty(&field.expr))) {
            let name = range::of(&field.member);
            let whole = name.start..range::of(comma).end;
            let change =
                cx.editing(node, whole.clone(), "", format!("delete the field `{}`", cx.text(&name)));
            cx.propose_at(node, Change { removed: Some(whole), ..change });
        }
    }
}
