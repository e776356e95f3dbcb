//! Changes what another unit replies, or the order in which it is called.

use syn::{Expr, Stmt};

use crate::code::Receiver;
use crate::code::typing::Node;
use crate::mutate::context::{Change, Context, quoted};
use crate::mutate::faithful;
use crate::mutate::precedence::Precedence;

pub fn result(cx: &mut Context, node: &Node) {
    if node.statement.is_some() || !cx.calls.is_crossing(node) {
        return;
    }
    if node.ty.is_bool() {
        // Under a `!` it would repeat the mutant that drops the `!`.
        if !matches!(cx.parent(node), Some(Expr::Unary(_))) {
            cx.negate(node);
        }
    } else if node.ty.is_integer() {
        cx.step(node, 1);
    } else if node.ty.name() == "Option" && !cx.is_const() {
        cx.rewrite(node, &format!("{}.filter(|_| false)", cx.text(&node.range)), Precedence::Postfix);
    }
}

pub fn reorder(cx: &mut Context) {
    for block in &cx.body.blocks {
        let calls: Vec<_> = block.syntax.stmts.iter().map(|statement| changing_call(cx, statement)).collect();
        // Pairs must not overlap, or their switches would.
        let mut next = 0;
        for (position, pair) in calls.windows(2).enumerate() {
            if let [Some(first), Some(second)] = pair
                && position >= next
                && first.1 == second.1
            {
                swap(cx, first.0, second.0);
                next = position + 2;
            }
        }
    }
}

/// A statement that calls another unit to change it, with the receiver's text.
fn changing_call<'a>(cx: &Context<'a>, statement: &Stmt) -> Option<(&'a Node<'a>, &'a str)> {
    let Stmt::Expr(expr @ Expr::MethodCall(call), Some(_)) = statement else { return None };
    let node = cx.body.node(expr).filter(|node| !node.setting.is_frozen && call.attrs.is_empty())?;
    let changes = node.signature()?.receiver == Some(Receiver::Mutable);
    (changes && cx.calls.is_crossing(node)).then(|| (node, cx.text_of(&call.receiver)))
}

fn swap(cx: &mut Context, first: &Node, second: &Node) {
    let (Some(one), Some(other)) = (&first.statement, &second.statement) else { return };
    if faithful::moves_local(cx.body, cx.signatures, other, other.start) {
        return;
    }
    let swapped = [cx.text(other), cx.text(&(one.end..other.start)), cx.text(one)].concat();
    let description =
        format!("call {} before {}", quoted(cx.text(&second.range)), quoted(cx.text(&first.range)));
    cx.propose(Change {
        subject: first.range.clone(),
        ..cx.restate(one.start..other.end, &swapped, description)
    });
}
