//! Which `const fn`s the compiler runs. They cannot hold a switch or a counter.

use std::collections::BTreeSet;

use syn::Expr;

use crate::code::typing::{Body, Callee, Signatures};
use crate::code::{ConstantId, FunctionId, Index};

pub fn evaluated(signatures: &Signatures) -> BTreeSet<FunctionId> {
    let index = signatures.index;
    let constants = ConstantId::enumerate(&index.constants);
    let called = constants.flat_map(|(id, _)| callees(index, &signatures.constant(id)));
    with_callees(signatures, called.chain(named_in_unparsed_constants(index)).collect())
}

/// The functions and all the `const fn`s that they reach.
pub fn with_callees(signatures: &Signatures, mut waiting: Vec<FunctionId>) -> BTreeSet<FunctionId> {
    let mut reached = BTreeSet::new();
    while let Some(function) = waiting.pop() {
        if reached.insert(function) {
            waiting.extend(callees(signatures.index, &signatures.body(function)));
        }
    }
    reached
}

fn callees(index: &Index, body: &Body) -> Vec<FunctionId> {
    let mut callees = Vec::new();
    for node in body.nodes.iter().filter(|node| node.setting.closure.is_none()) {
        match (node.callee(), node.expr) {
            (Some(Callee::Own(id)), _) => callees.push(id),
            (Some(Callee::Unresolved), Expr::MethodCall(call)) => {
                callees.extend(const_functions(index).filter(|&id| call.method == index.functions[id].name));
            }
            _ => {}
        }
    }
    callees.retain(|&id| index.functions[id].signature.constness.is_some());
    callees
}

/// Documentation examples and macros declare constants too. Those on one line are found by their text.
fn named_in_unparsed_constants(index: &Index) -> Vec<FunctionId> {
    let lines = index.files.iter().flat_map(|file| file.text.lines());
    let declares = |head: &str| {
        head.contains(':') && head.split_whitespace().any(|word| word == "const" || word == "static")
    };
    let values = lines.filter_map(|line| match line.split_once('=') {
        Some((head, value)) if declares(head) && !head.contains("fn ") => Some(value),
        _ => line.split_once("const {")?.1.split('}').next(),
    });
    let is_path = |letter: char| letter.is_alphanumeric() || letter == '_' || letter == ':';
    let before_parentheses = values.flat_map(|value| value.rsplit('(').skip(1));
    let paths: Vec<&str> =
        before_parentheses.map(|text| &text[text.trim_end_matches(is_path).len()..]).collect();
    let is_named = |&id: &FunctionId| {
        let name = index.short_name(id);
        let is_free = !name.contains("::");
        let is_of_type =
            |path: &str| path.rsplit("::").nth(1).is_some_and(|owner| owner.starts_with(char::is_uppercase));
        paths.iter().any(|path| crate::code::ends_with_path(path, &name) && !(is_free && is_of_type(path)))
    };
    const_functions(index).filter(is_named).collect()
}

fn const_functions(index: &Index) -> impl Iterator<Item = FunctionId> {
    let functions = FunctionId::enumerate(&index.functions);
    functions.filter(|(_, function)| function.signature.constness.is_some()).map(|(id, _)| id)
}
