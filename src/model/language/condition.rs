//! Guards and other conditions, in which what the model cannot work out is left to the test.

use syn::{BinOp, UnOp};

use super::spelling::Mode;
use super::{Checked, Checker, Declarations, Scope};
use crate::model::diagram::{Text, is_word_char};
use crate::model::{Expr, Type};
use crate::source::Span;

impl Declarations {
    /// Each clause that the model cannot work out becomes a free condition. In a declared class, only prose does.
    pub fn condition(&mut self, scope: &mut Scope, text: &Text) -> Checked<Expr> {
        let source = self.sources.get(text, Mode::Expression)?;
        match source.expression() {
            Ok(parsed) => Checker::new(self, scope, &source).clauses(parsed),
            Err(error) if scope.is_strict && !is_prose(text) => Err(error),
            Err(_) => self.assumed_condition(scope, &text.words(), &text.span),
        }
    }

    /// Whether a condition needs the test to decide some of it.
    pub fn is_free(&mut self, scope: &Scope, text: &Text) -> bool {
        let is_assumed = !scope.is_strict || is_prose(text);
        is_assumed && self.expression(&mut scope.clone(), text, &Type::Bool).is_err()
    }

    fn assumed_condition(&mut self, scope: &Scope, name: &str, span: &Span) -> Checked<Expr> {
        let name = name.trim_matches('"');
        let message = format!("the model cannot work out `{name}`, so tests take it both ways");
        // An actor is free to choose, so prose there is no gap in the model.
        if scope.class.is_none() {
            self.note(message, span)
        } else {
            self.assume(scope, message, span)
        }
        self.free(scope, name, &Type::Bool, span)
    }
}

/// Whether this is plainly meant for people: quoted, a question, or several words with no operator.
pub fn is_prose(text: &str) -> bool {
    let words = || text.split_whitespace();
    let is_plain =
        |word: &str| word.chars().all(|c| is_word_char(c) || matches!(c, '-' | '\'' | ',')) && word != "-";
    let is_keyword =
        |word: &&str| ["and", "or", "not", "xor", "implies", "return", "raise", "send"].contains(word);
    let has_neighbours = words().zip(words().skip(1)).any(|(a, b)| !is_keyword(&a) && !is_keyword(&b));
    let is_quoted = text.starts_with('"') && text.ends_with('"') && text.matches('"').count() == 2;
    is_quoted || text.ends_with('?') || has_neighbours && words().all(is_plain)
}

impl Checker<'_> {
    fn clauses(&mut self, expr: &syn::Expr) -> Checked<Expr> {
        self.operand(|checker| checker.clause(expr))
    }

    fn clause(&mut self, expr: &syn::Expr) -> Checked<Expr> {
        match expr {
            syn::Expr::Binary(both) if matches!(both.op, BinOp::And(_)) => {
                Ok(self.clauses(&both.left)?.and(self.clauses(&both.right)?))
            }
            syn::Expr::Binary(either) if matches!(either.op, BinOp::Or(_)) => {
                Ok(self.clauses(&either.left)?.or(self.clauses(&either.right)?))
            }
            _ => self.boolean(expr).or_else(|error| match expr {
                syn::Expr::Paren(inner) => self.clauses(&inner.expr),
                syn::Expr::Unary(not) if matches!(not.op, UnOp::Not(_)) => {
                    Ok(self.clauses(&not.expr)?.negated())
                }
                _ => {
                    let span = self.span(expr);
                    let name = self.source.original(syn::spanned::Spanned::span(expr));
                    if self.scope.is_strict && !is_prose(&name) {
                        return Err(error);
                    }
                    self.declarations.assumed_condition(self.scope, &name, &span)
                }
            }),
        }
    }
}
