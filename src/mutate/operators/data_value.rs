//! Changes a literal, a named constant or a variant.

use syn::{Expr, Lit};

use super::state;
use crate::code::typing::{Meaning, Node};
use crate::mutate::context::{Context, integer};
use crate::mutate::precedence::Precedence;

pub fn change(cx: &mut Context, node: &Node) {
    let parent = cx.parent(node);
    if let Some(value) = integer(node.expr) {
        // A sign belongs to its number: `-128i8` has no positive half.
        if parent.and_then(integer).is_none() {
            let is_top = value >= 127 && (value + 1).count_ones() == 1;
            let is_bottom = value <= -128 && (-value).count_ones() == 1;
            [(1, is_top), (-1, is_bottom)]
                .iter()
                .filter(|(_, wraps)| !wraps)
                .for_each(|(by, _)| cx.step(node, *by));
        }
        return;
    }
    match (node.expr, &node.meaning) {
        (Expr::Lit(literal), _) if !is_message(parent) => {
            if let Some(other) = other_literal(&literal.lit) {
                cx.rewrite(node, &other, Precedence::Postfix);
            }
        }
        (_, Meaning::Constant) if node.ty.is_integer() => cx.step(node, 1),
        (_, Meaning::Constant) if node.ty.is_bool() => cx.negate(node),
        (_, Meaning::Variant(..)) => state::other_variants(cx, node, 1),
        _ => {}
    }
}

fn other_literal(literal: &Lit) -> Option<String> {
    Some(match literal {
        Lit::Bool(truth) => (!truth.value).to_string(),
        Lit::Str(text) => if text.value().is_empty() { "\"mutant\"" } else { "\"\"" }.to_owned(),
        Lit::Char(letter) => if letter.value() == 'x' { "'y'" } else { "'x'" }.to_owned(),
        Lit::Byte(byte) => format!("b'{}'", byte.value().wrapping_add(1).escape_ascii()),
        Lit::Float(number) => {
            let value: f64 = number.base10_parse().ok()?;
            format!("{:?}{}", if value > 1e6 { value / 2.0 } else { value + 1.0 }, number.suffix())
        }
        _ => return None,
    })
}

/// Whether a literal there only words a panic.
fn is_message(parent: Option<&Expr>) -> bool {
    matches!(parent, Some(Expr::MethodCall(call)) if call.method == "expect" || call.method == "expect_err")
}
