//! Finds the smallest statement or block whose copy can carry a seeded fault behind a switch.

use std::ops::Range;

use syn::Stmt;
use syn::parse::Parser;

use crate::code::range::{self, covers};
use crate::code::typing::{Local, Signatures, Ty};
use crate::code::{Edit, FunctionId};
use crate::mutate::faithful;
use crate::mutate::switch::{Form, Switch};

pub fn switch(signatures: &Signatures, id: FunctionId, edit: &Edit) -> Option<Switch> {
    let function = &signatures.index.functions[id];
    let source = &signatures.index.file_of(function.module).text;
    let body = signatures.body(id);
    // Items are seen from the whole block, and what the compiler evaluates may be used anywhere.
    let is_fixed =
        |statement: &Stmt| matches!(statement, Stmt::Item(_)) && covers(&range::stmt(statement), &edit.range);
    if body.blocks.iter().flat_map(|block| &block.syntax.stmts).any(is_fixed) || function.is_test {
        return None;
    }
    let mut places: Vec<(Range<usize>, Form)> = Vec::new();
    // Inside a closure, a copy could change what the original captures.
    for block in body.blocks.iter().filter(|block| {
        block.setting.closure.is_none() && !block.setting.is_const && !block.setting.is_frozen
    }) {
        let braces = range::block(block.syntax);
        let is_body = function.body.as_ref().is_some_and(|body| std::ptr::eq(body, block.syntax));
        places.push((if is_body { function.entry } else { braces.start + 1 }..braces.end - 1, Form::Block));
        let plain = block.syntax.stmts.iter().filter(
            |statement| matches!(statement, Stmt::Expr(expr, Some(_)) if range::attributes(expr).is_empty()),
        );
        places.extend(plain.map(|statement| (range::stmt(statement), Form::Statement)));
    }
    places.retain(|(range, _)| covers(range, &edit.range) && !range.is_empty());
    places.sort_by_key(|(range, _)| range.len());
    places.into_iter().find_map(|(range, form)| {
        let arm =
            [&source[range.start..edit.range.start], &edit.replacement, &source[edit.range.end..range.end]]
                .concat();
        // A comment at the copy's end would go on over whatever follows it on the line.
        let statements = syn::Block::parse_within.parse_str(&format!("{arm} ;")).ok()?;
        let ends_cleanly = statements.last().is_some_and(|last| range::stmt(last).end == arm.len() + 2);
        let parsed = syn::Block::parse_within.parse_str(&arm).ok()?;
        let stands_alone = |statement: &Stmt| match statement {
            Stmt::Expr(_, semi) => semi.is_some(),
            _ => false,
        };
        // The copy might also tell the type of a number that the original leaves to the default.
        let is_open = |local: &Local| local.ty.any(&|ty| matches!(ty, Ty::Integer | Ty::Float));
        let mut outer = body.locals.iter().filter(|local| local.scope.start <= range.start);
        let may_decide = outer.any(|local| is_open(local) && arm.contains(&local.name));
        let is_faithful =
            range.start == function.entry || (!may_decide && faithful::can_remove(&body, signatures, &range));
        let fits = form == Form::Block || parsed.iter().all(stands_alone);
        (ends_cleanly && fits && is_faithful).then(|| Switch::new(range, form, arm))
    })
}
