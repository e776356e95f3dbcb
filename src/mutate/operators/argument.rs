//! Changes what a call to one of the project's functions is given.

use syn::Expr;

use crate::code::typing::{Callee, Head, Node, Ty};
use crate::mutate::context::{Context, integer, quoted};
use crate::mutate::faithful;
use crate::mutate::precedence::Precedence;

pub fn change(cx: &mut Context, node: &Node) {
    let arguments = typed_arguments(cx, node);
    for (position, &(argument, ty)) in arguments.iter().enumerate() {
        if let Some(&(later, _)) = arguments[position + 1..].iter().find(|(_, other)| *other == ty) {
            swap(cx, node, argument, later);
        }
        if ty.is_integer() {
            cx.step(argument, 1);
        } else if ty.is_bool() && !matches!(argument.expr, Expr::Lit(_)) {
            cx.negate(argument);
        }
        if let Some(name) = other_variable(cx, argument, ty) {
            cx.substitute(argument, name);
        }
    }
}

pub fn extremes(cx: &mut Context, node: &Node) {
    if !cx.calls.is_crossing(node) {
        return;
    }
    for (argument, ty) in typed_arguments(cx, node).into_iter().filter(|(_, ty)| ty.is_integer()) {
        let values: &[i128] = if ty.is_signed() { &[0, 1, -1] } else { &[0, 1] };
        for value in values.iter().filter(|&&value| integer(argument.expr) != Some(value)) {
            cx.substitute(argument, &value.to_string());
        }
        cx.substitute(argument, &format!("{}::MAX", ty.name()));
        cx.step(argument, -1);
        if ty.is_signed() {
            cx.substitute(argument, &format!("{}::MIN", ty.name()));
            if integer(argument.expr).is_none() {
                cx.rewrite(
                    argument,
                    &format!("-{}", cx.operand(argument, Precedence::Postfix)),
                    Precedence::Prefix,
                );
            }
        }
    }
}

/// The arguments whose parameters have a type that is not generic.
fn typed_arguments<'a, 'n>(cx: &Context<'a>, node: &'n Node) -> Vec<(&'a Node<'a>, &'n Ty)> {
    let (Some(Callee::Own(_) | Callee::ThroughTrait(_)), Some(signature)) = (node.callee(), node.signature())
    else {
        return Vec::new();
    };
    let (Expr::Call(syn::ExprCall { args, .. }) | Expr::MethodCall(syn::ExprMethodCall { args, .. })) =
        node.expr
    else {
        return Vec::new();
    };
    let given = args.iter().skip(args.len().saturating_sub(signature.parameters.len()));
    let pairs =
        given.zip(&signature.parameters).filter_map(|(argument, ty)| Some((cx.body.node(argument)?, ty)));
    // Arrays of different lengths look alike, and so do `*const` and `*mut`.
    let is_vague =
        |ty: &Ty| matches!(ty, Ty::Parameter(_)) || matches!(ty.head(), Some(Head::Array | Head::Pointer));
    pairs.filter(|(argument, ty)| argument.is_type_given && !ty.any(&is_vague)).collect()
}

fn swap(cx: &mut Context, call: &Node, first: &Node, second: &Node) {
    let (one, other) = (cx.text(&first.range), cx.text(&second.range));
    // Run in the other order, one might use what the other has moved.
    let between = first.range.start..second.range.end;
    let is_plain = |node: &Node| matches!(node.expr, Expr::Path(_));
    let moves = faithful::moves_local(cx.body, cx.signatures, &between, between.start);
    if !moves || (is_plain(first) && is_plain(second)) {
        let swapped = [other, cx.text(&(first.range.end..second.range.start)), one].concat();
        cx.edit(call, between, &swapped, format!("swap the arguments {} and {}", quoted(one), quoted(other)));
    }
}

/// The latest other local of the argument's type.
fn other_variable<'a>(cx: &Context<'a>, argument: &Node, ty: &Ty) -> Option<&'a str> {
    if !matches!(argument.expr, Expr::Path(_) | Expr::Field(_))
        || ty.is_reference()
        || !cx.signatures.is_copy(ty)
    {
        return None;
    }
    // A closure must not capture more than it did.
    let earliest = argument.setting.closure.map_or(0, |closure| cx.body.nodes[closure].range.start + 1);
    let visible: Vec<_> =
        cx.body.locals.iter().filter(|local| local.scope.contains(&argument.range.start)).collect();
    let mut candidates = visible.iter().enumerate().rev().filter(|(position, local)| {
        let is_shadowed = visible[position + 1..].iter().any(|later| later.name == local.name);
        local.ty == *ty && local.scope.start >= earliest && !local.is_deferred && !is_shadowed
    });
    candidates.find(|(_, local)| local.name != cx.text(&argument.range)).map(|(_, local)| local.name.as_str())
}
