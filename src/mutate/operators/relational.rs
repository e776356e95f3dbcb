//! Changes a comparison.

use syn::Expr;

use crate::code::typing::Node;
use crate::mutate::context::{Context, integer};
use crate::mutate::precedence::symbol;

const LESS: u8 = 1;
const EQUAL: u8 = 2;
const GREATER: u8 = 4;

pub fn swap(cx: &mut Context, node: &Node) {
    let Expr::Binary(binary) = node.expr else { return };
    let (left, right) = (cx.ty(&binary.left), cx.ty(&binary.right));
    let is_ordered = left.is_number() && right.is_number();
    let old = symbol(&binary.op);
    let replacements: &[&str] = match old {
        "<" => &["<=", ">", "=="],
        "<=" => &["<", ">=", "=="],
        ">" => &[">=", "<", "=="],
        ">=" => &[">", "<=", "=="],
        "==" if is_ordered => &["!=", "<=", ">="],
        "!=" if is_ordered => &["==", "<", ">"],
        "==" => &["!="],
        "!=" => &["=="],
        _ => return,
    };
    // Nothing unsigned is below zero, which makes some operators mean the same.
    let possible = match (integer(&binary.left), integer(&binary.right)) {
        (_, Some(0)) if left.is_unsigned() => EQUAL | GREATER,
        (Some(0), _) if right.is_unsigned() => LESS | EQUAL,
        _ => LESS | EQUAL | GREATER,
    };
    let mut seen = vec![truth(old) & possible];
    if cx.is_condition(node) {
        seen.extend([0, possible]);
    }
    for new in replacements {
        if !seen.contains(&(truth(new) & possible)) {
            seen.push(truth(new) & possible);
            cx.swap_operator(node, binary, new);
        }
    }
}

/// The orderings for which a comparison holds.
fn truth(operator: &str) -> u8 {
    match operator {
        "<" => LESS,
        "<=" => LESS | EQUAL,
        ">" => GREATER,
        ">=" => GREATER | EQUAL,
        "==" => EQUAL,
        _ => LESS | GREATER,
    }
}
