//! Swaps `&&` and `||`, drops one of their operands, or drops a `!` or `-`.

use syn::{BinOp, Expr, UnOp};

use crate::code::range;
use crate::code::typing::Node;
use crate::mutate::context::{Change, Context, has_let, integer, quoted};
use crate::mutate::precedence::Precedence;
use crate::mutate::switch::{Form, Switch};

pub fn change(cx: &mut Context, node: &Node) {
    let Expr::Binary(binary) = node.expr else { return };
    let (other, neutral) = match binary.op {
        BinOp::And(_) => ("||", "true"),
        BinOp::Or(_) => ("&&", "false"),
        _ => return,
    };
    if !has_let(node.expr) {
        cx.swap_operator(node, binary, other);
    }
    let (left, right) = (range::expr(&binary.left), range::expr(&binary.right));
    let drops = [
        (&binary.left, left.start..right.start, &binary.right),
        (&binary.right, left.end..right.end, &binary.left),
    ];
    for (dropped, range, kept) in drops {
        // At the start of a statement, a block would end it.
        if has_let(dropped) || (Precedence::of(kept) == Precedence::Loosest && !has_let(kept)) {
            continue;
        }
        let operand = range::expr(dropped);
        cx.propose(Change {
            range,
            replacement: String::new(),
            switch: Switch::new(operand.clone(), Form::Expression, neutral),
            description: format!("drop {} from {}", quoted(cx.text(&operand)), quoted(cx.text(&node.range))),
            subject: operand.clone(),
            removed: Some(operand),
        });
    }
}

pub fn unary(cx: &mut Context, node: &Node) {
    let Expr::Unary(unary) = node.expr else { return };
    let operand = cx.ty(&unary.expr);
    match unary.op {
        UnOp::Not(_) if operand.is_bool() => cx.negate(node),
        UnOp::Not(_) | UnOp::Neg(_)
            if integer(node.expr) != Some(0) && (operand.is_number() || operand.is_unknown()) =>
        {
            cx.rewrite(node, cx.text_of(&unary.expr), Precedence::of(&unary.expr));
        }
        _ => {}
    }
}
