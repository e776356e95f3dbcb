//! Deletes an arm of a `match`, or fixes the value of its guard.

use syn::{Expr, Pat};

use crate::code::range;
use crate::code::typing::Node;
use crate::mutate::context::{Change, Context, has_let, quoted};
use crate::mutate::switch::{Form, Switch};

pub fn delete_arm(cx: &mut Context, node: &Node) {
    let Expr::Match(choice) = node.expr else { return };
    let Some(last) =
        choice.arms.last().filter(|last| matches!(last.pat, Pat::Wild(_)) && last.attrs.is_empty())
    else {
        return;
    };
    for arm in &choice.arms[..choice.arms.len() - 1] {
        // An arm with a guard is deleted by making the guard false.
        if matches!(arm.pat, Pat::Guard(_))
            || !arm.attrs.is_empty()
            || cx.text_of(&arm.body) == cx.text_of(&last.body)
        {
            continue;
        }
        let pattern = range::of(&arm.pat);
        let whole = pattern.start
            ..arm.comma.map_or_else(|| range::expr(&arm.body).end, |comma| range::of(&comma).end);
        cx.propose(Change {
            range: whole.clone(),
            replacement: String::new(),
            switch: Switch::new(pattern.end..pattern.end, Form::Guard, ""),
            description: format!("delete the arm {}", quoted(cx.text(&pattern))),
            subject: pattern,
            removed: Some(whole),
        });
    }
}

pub fn force_guard(cx: &mut Context, node: &Node) {
    let Some(Expr::Match(choice)) = cx.parent(node) else { return };
    let is_guard =
        |arm: &syn::Arm| matches!(&arm.pat, Pat::Guard(guarded) if std::ptr::eq(&*guarded.guard, node.expr));
    if choice.arms.iter().any(is_guard) && !has_let(node.expr) {
        cx.substitute(node, "true");
        cx.substitute(node, "false");
    }
}
