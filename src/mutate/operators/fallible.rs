//! Turns success into failure and failure into success.

use syn::Expr;

use crate::code::range;
use crate::code::typing::{Meaning, Node};
use crate::mutate::context::{Change, Context, quoted, unwrapped};
use crate::mutate::{faithful, values};

pub fn option(cx: &mut Context, node: &Node) {
    if constructor(cx, node) == Some("Some") {
        cx.substitute(node, "None");
    }
}

pub fn result(cx: &mut Context, node: &Node) {
    let (other, payload) = match constructor(cx, node) {
        Some("Err") => ("Ok", node.ty.argument(0)),
        Some("Ok") => ("Err", node.ty.argument(1)),
        _ => return,
    };
    if let Some(value) = values::of(cx, &payload).first() {
        cx.substitute(node, &format!("{other}({value})"));
    }
}

pub fn question_mark(cx: &mut Context, node: &Node) {
    let (Expr::Try(attempt), Some(statement)) = (node.expr, &node.statement) else { return };
    // `Err(e)?;` stands for a `return`, and a place would not be moved by `let _`.
    let is_call = cx.body.node(&attempt.expr).is_some_and(|inner| inner.callee().is_some());
    if is_call || matches!(*attempt.expr, Expr::Macro(_) | Expr::Await(_)) {
        let call = cx.text_of(&attempt.expr);
        let change = cx.restate(
            statement.clone(),
            &format!("let _ = {call};"),
            format!("ignore a failure of {}", quoted(call)),
        );
        cx.propose(Change { subject: range::expr(unwrapped(node.expr)), ..change });
    }
}

/// The standard variant that the node builds, if another can take its place without losing the type.
fn constructor<'a>(cx: &Context<'a>, node: &Node) -> Option<&'a str> {
    let (Expr::Call(call), Meaning::Constructor) = (node.expr, &node.meaning) else { return None };
    let drops_in_const =
        cx.is_const() && faithful::moves_local(cx.body, cx.signatures, &node.range, node.range.start);
    (node.is_type_given && node.ty.own().is_none() && !drops_in_const).then(|| cx.text_of(&call.func))
}
