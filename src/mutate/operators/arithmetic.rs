//! Changes an arithmetic or bitwise operator, alone or in an assignment.

use quote::ToTokens;
use syn::{Expr, Lit};

use crate::code::typing::{Node, Ty, trait_of};
use crate::mutate::context::{Context, integer};
use crate::mutate::precedence::symbol;

/// Each operator with its replacements. The first is its counterpart, which most types that have the one also have.
const ARITHMETIC: &[(&str, &[&str])] =
    &[("+", &["-", "*"]), ("-", &["+", "/"]), ("*", &["/", "+"]), ("/", &["*", "%"]), ("%", &["/", "+"])];
const BITWISE: &[(&str, &[&str])] =
    &[("&", &["|", "^"]), ("|", &["&"]), ("^", &["&", "|"]), ("<<", &[">>"]), (">>", &["<<"])];

pub fn arithmetic(cx: &mut Context, node: &Node) {
    swap(cx, node, ARITHMETIC, "");
}

pub fn bitwise(cx: &mut Context, node: &Node) {
    swap(cx, node, BITWISE, "");
}

pub fn assignment(cx: &mut Context, node: &Node) {
    swap(cx, node, ARITHMETIC, "=");
    swap(cx, node, BITWISE, "=");
}

fn swap(cx: &mut Context, node: &Node, table: &[(&str, &[&str])], suffix: &str) {
    let Expr::Binary(binary) = node.expr else { return };
    let written = symbol(&binary.op).strip_suffix(suffix);
    let Some((old, replacements)) = table.iter().find(|(old, _)| Some(*old) == written) else { return };
    for new in *replacements {
        if !is_equivalent(binary, old, new)
            && is_defined(cx, binary, [old, new], suffix, *new == replacements[0])
        {
            cx.swap_operator(node, binary, &format!("{new}{suffix}"));
        }
    }
}

fn is_equivalent(binary: &syn::ExprBinary, old: &str, new: &str) -> bool {
    let is = |value: i128| match &*binary.right {
        Expr::Lit(syn::ExprLit { lit: Lit::Float(number), .. }) => {
            number.base10_parse().ok() == Some(value as f64)
        }
        other => integer(other) == Some(value),
    };
    match (old, new) {
        ("+", "-") | ("-", "+") | ("<<", _) | (">>", _) | ("^", "|") => is(0),
        ("*", "/") | ("/", "*") => is(1),
        ("+", "*") | ("*", "+") => is(2) && integer(&binary.left) == Some(2),
        _ => false,
    }
}

/// Whether the operands are likely to have the new operator, with the same result type.
fn is_defined(
    cx: &Context,
    binary: &syn::ExprBinary,
    [old, new]: [&str; 2],
    suffix: &str,
    is_counterpart: bool,
) -> bool {
    let (left, right) = (cx.ty(&binary.left).peeled(), cx.ty(&binary.right).peeled());
    let is_plain = |ty: &Ty| ty.is_scalar() || ty.is_unknown();
    if let Some(id) = left.own() {
        let operands = |operator: &str| -> Vec<String> {
            let name = format!("{}{}", trait_of(operator), if suffix.is_empty() { "" } else { "Assign" });
            let paths =
                cx.signatures.impls_of(id, &name).filter_map(|id| cx.index.impls[id].trait_path.as_ref());
            paths
                .filter_map(|path| Some(path.segments.last()?.arguments.to_token_stream().to_string()))
                .collect()
        };
        let (had, has) = (operands(old), operands(new));
        return !had.is_empty() && had.iter().all(|operand| has.contains(operand));
    }
    match (left, right) {
        _ if left.is_scalar() => is_plain(right),
        _ if matches!(left.name(), "Duration" | "Instant") => {
            is_counterpart && (right.name() == "Duration" && old != "/" || right.is_integer())
        }
        // A duration or a vector can be scaled by a number, but nothing else has one added to it.
        (Ty::Unknown, _) if right.is_scalar() => is_counterpart || !matches!(old, "*" | "/"),
        (Ty::Unknown, Ty::Unknown) => is_counterpart && !matches!(*binary.right, Expr::Reference(_)),
        _ => false,
    }
}
