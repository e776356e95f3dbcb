//! Changes how often a loop runs, where a range ends, and where a jump goes.

use syn::{Expr, Stmt};

use crate::code::range;
use crate::code::typing::Node;
use crate::mutate::context::{Change, Context, has_let, quoted};
use crate::mutate::faithful;
use crate::mutate::switch::{Form, Switch};

pub fn shorten(cx: &mut Context, node: &Node) {
    let (head, body) = match node.expr {
        Expr::ForLoop(repeat) => (&*repeat.expr, &repeat.body),
        Expr::While(repeat) => (&*repeat.cond, &repeat.body),
        _ => return,
    };
    let Some(last) = body.stmts.last() else { return };
    let mut stop_at = |at: usize, text: &str, how_often: &str| {
        cx.propose(Change {
            range: at..at,
            replacement: text.into(),
            switch: Switch::new(at..at, Form::Insertion, "break;"),
            description: format!("run the loop over {} {how_often}", quoted(cx.text_of(head))),
            subject: range::expr(head),
            removed: None,
        });
    };
    // A plain `while` that never runs is a mutant of its condition.
    if matches!(node.expr, Expr::ForLoop(_)) || has_let(head) {
        stop_at(range::entry(body, range::attributes(node.expr)), " break;", "never");
    }
    let end = range::stmt(last).end;
    match last {
        Stmt::Expr(Expr::Break(_) | Expr::Return(_) | Expr::Continue(_), _) => {}
        Stmt::Expr(Expr::If(_) | Expr::Match(_) | Expr::ForLoop(_) | Expr::While(_), _) => {
            stop_at(end, " break;", "once")
        }
        Stmt::Expr(_, None) | Stmt::Macro(syn::StmtMacro { semi_token: None, .. }) => {
            stop_at(end, "; break;", "once")
        }
        _ => stop_at(end, " break;", "once"),
    }
    if let Expr::Range(ends) = head {
        move_ends(cx, ends);
    }
}

pub fn range(cx: &mut Context, node: &Node) {
    if let Expr::Range(ends) = node.expr {
        move_ends(cx, ends);
    }
}

pub fn jump(cx: &mut Context, node: &Node) {
    let (keyword, label, other) = match node.expr {
        Expr::Break(exit) if exit.expr.is_none() => (range::of(&exit.break_token), &exit.label, "continue"),
        Expr::Continue(next) => (range::of(&next.continue_token), &next.label, "break"),
        _ => return,
    };
    let target = cx.body.ancestors(node).find_map(|outer| {
        let (own, head, body) = match outer.expr {
            Expr::ForLoop(repeat) => (&repeat.label, Some(&repeat.expr), &repeat.body),
            Expr::While(repeat) => (&repeat.label, Some(&repeat.cond), &repeat.body),
            Expr::Loop(repeat) => (&repeat.label, None, &repeat.body),
            _ => return None,
        };
        let is_target = label.as_ref().is_none_or(|name| own.as_ref().is_some_and(|own| own.name == *name));
        is_target.then_some((outer, head, body))
    });
    let Some((repeat, head, body)) = target else { return };
    let so_far = range::block(body).start..node.range.start;
    let compiles = match other {
        // Another turn cannot use what this one has moved or assigned for good.
        "continue" => {
            !faithful::moves_local(cx.body, cx.signatures, &so_far, repeat.range.start)
                && !assigns_deferred(cx, repeat)
        }
        // A new way out of a `loop` would give it a value, and might leave a local unassigned.
        _ => head.is_some(),
    };
    if compiles {
        let description = format!("replace `{}` with `{other}`", cx.text(&keyword));
        let mut change = cx.editing(node, keyword, other, description);
        change.subject = head.map_or(change.subject, |head| range::expr(head));
        cx.propose(change);
    }
}

fn assigns_deferred(cx: &Context, repeat: &Node) -> bool {
    let mut deferred =
        cx.body.locals.iter().filter(|local| local.is_deferred && local.scope.start <= repeat.range.start);
    deferred.any(|local| local.uses.iter().any(|at| repeat.range.contains(at)))
}

fn move_ends(cx: &mut Context, ends: &syn::ExprRange) {
    let steps: [(_, &[i128]); 2] = [(&ends.start, &[1]), (&ends.end, &[1, -1])];
    for (end, steps) in steps {
        if let Some(end) = end.as_ref().and_then(|end| cx.body.node(end)).filter(|end| end.ty.is_integer()) {
            steps.iter().for_each(|&by| cx.step(end, by));
        }
    }
}
