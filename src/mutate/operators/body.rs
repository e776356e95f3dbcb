//! Replaces a function's body with a simple value.

use quote::ToTokens;

use crate::code::{Receiver, range};
use crate::mutate::context::{Change, Context};
use crate::mutate::switch::{Form, Switch};
use crate::mutate::values;

pub fn replace(cx: &mut Context) {
    let function = cx.function;
    let Some(block) = function.body.as_ref().filter(|block| !block.stmts.is_empty()) else { return };
    let inside = function.entry..range::block(block).end - 1;
    // Only the body tells what an `impl Trait` is, and an impl inside it serves the whole crate.
    let is_opaque =
        function.signature.output.to_token_stream().to_string().split(' ').any(|word| word == "impl");
    let has_impl = function.scope != function.module
        && cx.index.impls.iter().any(|block| block.module == function.scope);
    if is_opaque || has_impl || (cx.is_const() && owns_argument(cx)) {
        return;
    }
    // A body of one expression gets the edit that another operator would make, and so is not made twice.
    let (range, margin) = match &block.stmts[..] {
        [syn::Stmt::Expr(only, None)] if range::attributes(only).is_empty() => (range::expr(only), ""),
        _ => (inside.clone(), " "),
    };
    let written: String = cx.text(&inside).split_whitespace().collect();
    for value in values::of(cx, &cx.body.output) {
        if written != value.replace(' ', "") {
            // No type is inferred across the function's edge, so there is nothing for `propose` to check.
            cx.changes.push(Change {
                range: range.clone(),
                replacement: format!("{margin}{value}{margin}"),
                switch: Switch::new(inside.start..inside.start, Form::Insertion, format!("return {value};")),
                description: format!("replace the body of `{}` with `{value}`", cx.index.short_name(cx.id)),
                subject: inside.clone(),
                removed: Some(inside.clone()),
            });
        }
    }
}

/// Whether leaving early would drop a value, which a `const fn` cannot do.
fn owns_argument(cx: &Context) -> bool {
    let signature = cx.signatures.of(cx.id);
    let receiver = (signature.receiver == Some(Receiver::Value)).then_some(&signature.self_type);
    signature.parameters.iter().chain(receiver).any(|ty| !ty.is_reference() && !cx.signatures.is_copy(ty))
}
