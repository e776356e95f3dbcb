//! Deletes a call or an assignment.

use syn::Expr;

use crate::code::range;
use crate::code::typing::{Node, Ty};
use crate::mutate::context::{Change, Context, quoted};
use crate::mutate::faithful;
use crate::mutate::precedence::{Precedence, symbol};
use crate::mutate::switch::{Form, Switch};

/// Without these a program only uses more memory or time, or keeps a borrow too long to compile.
const WITHOUT_EFFECT: [&str; 5] = ["drop", "reserve", "reserve_exact", "shrink_to_fit", "spin_loop"];

pub fn delete(cx: &mut Context, node: &Node) {
    if !is_deletable(cx, node, node.expr) {
        return;
    }
    let description = format!("delete {}", quoted(cx.text(&node.range)));
    let removed = Some(node.range.clone());
    if let Some(statement) = &node.statement {
        cx.propose(Change { removed, ..cx.restate(statement.clone(), "", description) });
    } else if node.ty.is_unit() && ends_block_or_arm(cx, node) {
        let switch = Switch::new(node.range.clone(), Form::Expression, "()");
        cx.propose(Change { removed, switch, ..cx.restate(node.range.clone(), "()", description) });
    }
}

fn is_deletable(cx: &Context, statement: &Node, expr: &Expr) -> bool {
    let matters = |name: &syn::Ident| !WITHOUT_EFFECT.iter().any(|idle| name == idle);
    // A deleted statement's attributes would pass to the next.
    if *cx.ty(expr) == Ty::Never || !range::attributes(expr).is_empty() {
        return false;
    }
    // A `const fn` cannot drop what the statement would have consumed.
    if cx.is_const() && faithful::moves_local(cx.body, cx.signatures, &statement.range, statement.range.start)
    {
        return false;
    }
    match expr {
        Expr::Assign(assign) => !faithful::initializes(cx.body, cx.signatures, statement, &assign.left),
        Expr::Binary(binary) => Precedence::of_operator(symbol(&binary.op)) == Precedence::Loosest,
        Expr::MethodCall(call) => matters(&call.method),
        Expr::Call(call) => match &*call.func {
            Expr::Path(path) => path.path.segments.last().is_some_and(|last| matters(&last.ident)),
            _ => true,
        },
        Expr::Try(syn::ExprTry { expr, .. }) | Expr::Await(syn::ExprAwait { base: expr, .. }) => {
            matches!(**expr, Expr::Macro(_)) || is_deletable(cx, statement, expr)
        }
        _ => false,
    }
}

fn ends_block_or_arm(cx: &Context, node: &Node) -> bool {
    match cx.parent(node) {
        Some(Expr::Match(choice)) => !std::ptr::eq(&*choice.expr, node.expr),
        Some(
            Expr::Block(_)
            | Expr::Unsafe(_)
            | Expr::If(_)
            | Expr::ForLoop(_)
            | Expr::While(_)
            | Expr::Loop(_),
        ) => true,
        Some(_) => false,
        None => cx.source[node.range.end..].trim_start().starts_with('}'),
    }
}
