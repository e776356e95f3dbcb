//! Whether a mutant compiles, and behaves behind a switch as it does alone.

use std::ops::Range;

use syn::{Expr, UnOp};

use super::precedence::{Precedence, symbol};
use crate::code::Receiver;
use crate::code::range::covers;
use crate::code::typing::{Body, Head, LocalId, Node, Signatures, Ty};

/// Each mutant of a borrowed constant copies all of it, so a table would grow with its square.
const LONGEST_BORROWED_CONSTANT: usize = 80;

/// The expression to put a switch around, to change this node's value.
pub fn site(body: &Body, signatures: &Signatures, node: &Node) -> Option<Range<usize>> {
    if node.statement.is_some() {
        return Some(node.range.clone());
    }
    if node.is_constant {
        return constant_site(body, node);
    }
    // No two closures have one type, so a copy of code that holds one may not fit beside the original.
    let is_call = matches!(node.expr, Expr::Call(_) | Expr::MethodCall(_) | Expr::Struct(_));
    let is_unique = |ty: &Ty| {
        ty.is_unknown()
            || matches!(ty.name(), "Iterator" | "Future")
            || matches!(ty.head(), Some(Head::Function | Head::Trait(_)))
    };
    let is_result = body.parent(node).is_none_or(|parent| matches!(parent.expr, Expr::Return(_)));
    // An arm drops its temporaries, where the original keeps them to the end of the statement.
    let dangles = || !is_result && !signatures.is_owned(&node.ty) && borrows_temporary(body, node);
    (!is_call || !(node.ty.any(&is_unique) && !node.is_type_given || dangles())).then(|| node.range.clone())
}

/// Whether the code can go while a switch keeps it in view of the compiler.
pub fn can_remove(body: &Body, signatures: &Signatures, removed: &Range<usize>) -> bool {
    body.infers_without(removed) && !changes_captures(body, signatures, removed)
}

/// Whether an assignment gives a local its first value, a new one after a move, or a new borrow for one that has ended.
pub fn initializes(body: &Body, signatures: &Signatures, assignment: &Node, place: &Expr) -> bool {
    if let Expr::Tuple(parts) = place {
        return parts.elems.iter().any(|part| initializes(body, signatures, assignment, part));
    }
    let Some(local) = owner_of(body, place) else { return false };
    let mut others = body.nodes.iter().filter(|node| !covers(&assignment.range, &node.range));
    let is_in_loop = body.ancestors(assignment).any(|outer| is_loop(outer.expr));
    let precedes = |node: &Node| is_in_loop || node.range.start < assignment.range.start;
    let is_read = body.locals[local].uses.iter().filter(|at| assignment.range.contains(at)).count() > 1;
    body.locals[local].is_deferred
        || (body.ty(place).head() == Some(&Head::Mutable) && !is_read)
        || (!signatures.is_copy(body.ty(place))
            && others.any(|node| precedes(node) && moved_local(body, signatures, node) == Some(local)))
}

/// Whether the code moves a value out of a local that is declared before `before`.
pub fn moves_local(body: &Body, signatures: &Signatures, code: &Range<usize>, before: usize) -> bool {
    let mut moved = body.nodes_in(code).filter_map(|node| moved_local(body, signatures, node));
    moved.any(|local| body.locals[local].scope.start <= before)
}

pub fn is_loop(expr: &Expr) -> bool {
    matches!(expr, Expr::ForLoop(_) | Expr::While(_) | Expr::Loop(_))
}

fn constant_site(body: &Body, node: &Node) -> Option<Range<usize>> {
    // A cast gives its type to a literal, but not through a `match`.
    let is_transparent =
        |outer: &&Node| matches!(outer.expr, Expr::Paren(_) | Expr::Unary(_) | Expr::Block(_));
    let context = body.ancestors(node).find(|outer| !is_transparent(outer));
    if matches!(node.ty, Ty::Integer | Ty::Float)
        && !matches!(node.expr, Expr::Binary(_))
        && context.is_some_and(|outer| matches!(outer.expr, Expr::Cast(_)))
    {
        return None;
    }
    // A borrowed constant lives for ever, and must stay a constant in each arm to do so.
    let chain = std::iter::once(node).chain(body.ancestors(node));
    let chain: Vec<&Node> = chain.take_while(|outer| outer.is_constant).collect();
    if let Some(borrow) = chain.iter().rfind(|outer| matches!(outer.expr, Expr::Reference(_))) {
        return (borrow.range.len() <= LONGEST_BORROWED_CONSTANT).then(|| borrow.range.clone());
    }
    let whole = chain[chain.len() - 1];
    let is_borrowed = body.parent(whole).is_some_and(|parent| match parent.expr {
        Expr::MethodCall(call) => std::ptr::eq(&*call.receiver, whole.expr),
        Expr::Index(index) => std::ptr::eq(&*index.expr, whole.expr),
        _ => false,
    });
    (!is_borrowed || whole.ty.is_scalar() || whole.ty.is_reference()).then(|| node.range.clone())
}

fn borrows_temporary(body: &Body, node: &Node) -> bool {
    body.nodes_in(&node.range).any(|inner| {
        let borrowed = match inner.expr {
            Expr::Reference(borrow) => &borrow.expr,
            Expr::Field(field) => &field.base,
            Expr::Index(index) => &index.expr,
            Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), expr, .. }) => expr,
            Expr::MethodCall(call) if !takes_receiver(inner) => &call.receiver,
            _ => return false,
        };
        let is_place = matches!(**borrowed, Expr::Path(_) | Expr::Field(_) | Expr::Index(_) | Expr::Unary(_));
        !is_place && !body.ty(borrowed).is_reference()
    })
}

/// A closure that no longer names a value no longer takes it, so the value is dropped at another time.
fn changes_captures(body: &Body, signatures: &Signatures, removed: &Range<usize>) -> bool {
    let around = |node: &&Node| covers(&node.range, removed) && node.range != *removed;
    body.closures.iter().map(|&position| &body.nodes[position]).filter(around).any(|closure| {
        let is_move = matches!(
            closure.expr,
            Expr::Closure(syn::ExprClosure { capture: Some(_), .. })
                | Expr::Async(syn::ExprAsync { capture: Some(_), .. })
        );
        let outer = body.locals.iter().filter(|local| local.scope.start <= closure.range.start);
        let mut owned = outer.filter(|local| !local.ty.is_reference() && !signatures.is_copy(&local.ty));
        let is_kept = |at: &usize| closure.range.contains(at) && !removed.contains(at);
        match is_move {
            true => owned.any(|local| {
                local.uses.iter().any(|at| removed.contains(at)) && !local.uses.iter().any(is_kept)
            }),
            false => moves_local(body, signatures, removed, closure.range.start),
        }
    })
}

/// The local that a place is part of, unless a reference lies between them.
fn owner_of(body: &Body, place: &Expr) -> Option<LocalId> {
    match place {
        Expr::Field(field) if !body.ty(&field.base).is_reference() => owner_of(body, &field.base),
        _ => body.node(place)?.local(),
    }
}

fn moved_local(body: &Body, signatures: &Signatures, node: &Node) -> Option<LocalId> {
    let local = owner_of(body, node.expr)?;
    let is = |other: &Expr| std::ptr::eq(other, node.expr);
    let is_moved = body.parent(node).is_none_or(|parent| match parent.expr {
        Expr::Reference(_) | Expr::RawAddr(_) | Expr::Field(_) | Expr::Index(_) | Expr::Unary(_) => false,
        Expr::Assign(assign) => !is(&assign.left),
        Expr::Call(call) => !is(&call.func),
        Expr::MethodCall(call) => {
            !is(&call.receiver) || takes_receiver(parent) || call.method.to_string().starts_with("into")
        }
        Expr::Binary(binary) => Precedence::of_operator(symbol(&binary.op)) > Precedence::Comparison,
        _ => true,
    });
    (is_moved && !node.is_macro_argument && !node.ty.is_reference() && !signatures.is_copy(&node.ty))
        .then_some(local)
}

fn takes_receiver(call: &Node) -> bool {
    call.signature()
        .is_some_and(|signature| matches!(signature.receiver, Some(Receiver::Value | Receiver::Wrapped)))
}
