//! Makes the condition of an `if` or a `while` true, false or its opposite.

use syn::{BinOp, Expr};

use crate::code::typing::Node;
use crate::mutate::context::{Context, has_let, integer};

pub fn force(cx: &mut Context, node: &Node) {
    let is_fixed = matches!(node.expr, Expr::Lit(_)) || cx.text(&node.range).starts_with("cfg!");
    if !cx.is_condition(node) || has_let(node.expr) || is_fixed {
        return;
    }
    cx.substitute(node, "true");
    cx.substitute(node, "false");
    if !has_relational_opposite(cx, node.expr) {
        cx.negate(node);
    }
}

/// Whether the relational operator already makes the opposite.
fn has_relational_opposite(cx: &Context, condition: &Expr) -> bool {
    let Expr::Binary(binary) = condition else { return false };
    let is_above_zero = |value, zero| cx.ty(value).is_unsigned() && integer(zero) == Some(0);
    match binary.op {
        BinOp::Eq(_) | BinOp::Ne(_) => true,
        BinOp::Gt(_) => is_above_zero(&binary.left, &binary.right),
        BinOp::Lt(_) => is_above_zero(&binary.right, &binary.left),
        _ => false,
    }
}
