//! The bytes that a piece of syntax covers.
//!
//! syn's `Spanned` prints the whole node to find its ends, which is quadratic over a tree. These look at the ends only.

use std::ops::Range;

use proc_macro2::Span;
use syn::spanned::Spanned;
use syn::{AttrStyle, Attribute, Block, Expr, Stmt};

pub fn covers(outer: &Range<usize>, inner: &Range<usize>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

/// For small nodes: types, patterns, paths and tokens.
pub fn of(node: &impl Spanned) -> Range<usize> {
    node.span().byte_range()
}

/// Without the expression's attributes.
pub fn expr(expr: &Expr) -> Range<usize> {
    start(expr)..end(expr)
}

/// With the braces.
pub fn block(block: &Block) -> Range<usize> {
    block.brace_token.span.join().byte_range()
}

/// With the semicolon, and without attributes unless it is an item.
pub fn stmt(stmt: &Stmt) -> Range<usize> {
    match stmt {
        Stmt::Local(local) => first(local.let_token.span)..last(local.semi_token.span),
        Stmt::Item(item) => of(item),
        Stmt::Expr(value, semi) => start(value)..semi.map_or_else(|| end(value), |semi| last(semi.span)),
        Stmt::Macro(call) => {
            let close = call.semi_token.map_or(call.mac.delimiter.span().join(), |semi| semi.span);
            path_start(&call.mac.path)..last(close)
        }
    }
}

/// Where a statement can go first in a block, given the attributes of the node that owns the block.
pub fn entry(block: &Block, attributes: &[Attribute]) -> usize {
    let inner = attributes.iter().rfind(|attribute| matches!(attribute.style, AttrStyle::Inner(_)));
    let Some(inner) = inner else { return self::block(block).start + 1 };
    // A `//!` comment ends only with its line, so go on to the next token.
    let after = last(inner.bracket_token.span.join());
    block.stmts.first().map_or(self::block(block).end - 1, |first| of(first).start).max(after)
}

pub fn attributes(expr: &Expr) -> &[Attribute] {
    macro_rules! of {
        ($($variant:ident)*) => {
            match expr {
                $(Expr::$variant(node) => &node.attrs,)*
                _ => &[],
            }
        };
    }
    of!(Array Assign Async Await Binary Block Break Call Cast Closure Const Continue Field ForLoop If Index Let Lit
        Loop Macro Match MethodCall Paren Path Range RawAddr Reference Repeat Return Struct Try Tuple Unary Unsafe While)
}

fn start(expr: &Expr) -> usize {
    let labelled = |label: &Option<syn::Label>, keyword| {
        first(label.as_ref().map_or(keyword, |label| label.name.apostrophe))
    };
    match expr {
        Expr::Assign(node) => start(&node.left),
        Expr::Await(node) => start(&node.base),
        Expr::Binary(node) => start(&node.left),
        Expr::Call(node) => start(&node.func),
        Expr::Cast(node) => start(&node.expr),
        Expr::Field(node) => start(&node.base),
        Expr::Index(node) => start(&node.expr),
        Expr::MethodCall(node) => start(&node.receiver),
        Expr::Try(node) => start(&node.expr),
        Expr::Range(node) => node.start.as_deref().map_or_else(|| of(&node.limits).start, start),
        Expr::Array(node) => first(node.bracket_token.span.join()),
        Expr::Repeat(node) => first(node.bracket_token.span.join()),
        Expr::Paren(node) => first(node.paren_token.span.join()),
        Expr::Tuple(node) => first(node.paren_token.span.join()),
        Expr::Async(node) => first(node.async_token.span),
        Expr::Block(node) => labelled(&node.label, node.block.brace_token.span.join()),
        Expr::ForLoop(node) => labelled(&node.label, node.for_token.span),
        Expr::Loop(node) => labelled(&node.label, node.loop_token.span),
        Expr::While(node) => labelled(&node.label, node.while_token.span),
        Expr::Break(node) => first(node.break_token.span),
        Expr::Continue(node) => first(node.continue_token.span),
        Expr::Return(node) => first(node.return_token.span),
        Expr::Const(node) => first(node.const_token.span),
        Expr::Unsafe(node) => first(node.unsafe_token.span),
        Expr::If(node) => first(node.if_token.span),
        Expr::Let(node) => first(node.let_token.span),
        Expr::Match(node) => first(node.match_token.span),
        Expr::Lit(node) => first(node.lit.span()),
        Expr::Macro(node) => path_start(&node.mac.path),
        Expr::Reference(node) => first(node.and_token.span),
        Expr::Unary(node) => of(&node.op).start,
        Expr::Path(syn::ExprPath { qself, path, .. }) | Expr::Struct(syn::ExprStruct { qself, path, .. }) => {
            qself.as_ref().map_or_else(|| path_start(path), |qself| first(qself.lt_token.span))
        }
        Expr::Closure(node) => {
            let keywords = [
                node.lifetimes.as_ref().map(|binder| binder.for_token.span),
                node.constness.map(|token| token.span),
                node.asyncness.map(|token| token.span),
                node.capture.map(|token| token.span),
            ];
            first(keywords.into_iter().flatten().next().unwrap_or(node.inputs_begin.span))
        }
        _ => of(expr).start,
    }
}

fn end(expr: &Expr) -> usize {
    match expr {
        Expr::Assign(node) => end(&node.right),
        Expr::Binary(node) => end(&node.right),
        Expr::Closure(node) => end(&node.body),
        Expr::Let(node) => end(&node.expr),
        Expr::Reference(node) => end(&node.expr),
        Expr::Unary(node) => end(&node.expr),
        Expr::Return(node) => node.expr.as_deref().map_or_else(|| last(node.return_token.span), end),
        Expr::Range(node) => node.end.as_deref().map_or_else(|| of(&node.limits).end, end),
        Expr::If(node) => match &node.else_branch {
            Some((_, otherwise)) => end(otherwise),
            None => block(&node.then_branch).end,
        },
        Expr::Array(node) => last(node.bracket_token.span.join()),
        Expr::Repeat(node) => last(node.bracket_token.span.join()),
        Expr::Index(node) => last(node.bracket_token.span.join()),
        Expr::Paren(node) => last(node.paren_token.span.join()),
        Expr::Tuple(node) => last(node.paren_token.span.join()),
        Expr::Call(node) => last(node.paren_token.span.join()),
        Expr::MethodCall(node) => last(node.paren_token.span.join()),
        Expr::Match(node) => last(node.brace_token.span.join()),
        Expr::Struct(node) => last(node.brace_token.span.join()),
        Expr::Macro(node) => last(node.mac.delimiter.span().join()),
        Expr::Async(node) => block(&node.block).end,
        Expr::Block(node) => block(&node.block).end,
        Expr::Const(node) => block(&node.block).end,
        Expr::Unsafe(node) => block(&node.block).end,
        Expr::ForLoop(node) => block(&node.body).end,
        Expr::Loop(node) => block(&node.body).end,
        Expr::While(node) => block(&node.body).end,
        Expr::Await(node) => last(node.await_token.span),
        Expr::Try(node) => last(node.question_token.span),
        Expr::Cast(node) => of(&node.ty).end,
        Expr::Lit(node) => last(node.lit.span()),
        Expr::Field(node) => match &node.member {
            syn::Member::Named(name) => last(name.span()),
            syn::Member::Unnamed(index) => last(index.span),
        },
        Expr::Path(node) => match node.path.segments.last() {
            Some(segment) if segment.arguments.is_none() => last(segment.ident.span()),
            _ => of(expr).end,
        },
        _ => of(expr).end,
    }
}

fn path_start(path: &syn::Path) -> usize {
    first(path.leading_colon.map_or_else(|| path.segments[0].ident.span(), |colons| colons.spans[0]))
}

fn first(span: Span) -> usize {
    span.byte_range().start
}

fn last(span: Span) -> usize {
    span.byte_range().end
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_expression_covers_exactly_its_text() {
        let expressions = [
            "\"é\".len() + -x.0.1",
            "'a: loop { break 'a 1 }",
            "async move |x| <T as U>::f::<3>(x)?.await as u8",
            "if a { b } else if c { d } else { e }",
            "..=&mut ::a::B { c: 1 }",
            "pair.0.1",
            "m![1]..",
        ];
        for text in expressions {
            let padded = format!("/* ü */ {text} ");
            assert_eq!(&padded[super::expr(&syn::parse_str(&padded).unwrap())], text);
        }
    }
}
