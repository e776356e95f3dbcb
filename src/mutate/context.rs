//! What an operator sees of one function, and the kinds of change that it can propose.

use std::ops::Range;

use syn::{Expr, Lit, UnOp};

use super::faithful;
use super::level::Calls;
use super::precedence::{Precedence, parenthesized, symbol};
use super::switch::{Form, Switch};
use crate::code::typing::{Body, Node, Signatures, Ty};
use crate::code::{Function, FunctionId, Index, range};

pub struct Context<'a> {
    pub index: &'a Index,
    pub signatures: &'a Signatures<'a>,
    pub id: FunctionId,
    pub function: &'a Function,
    pub body: &'a Body<'a>,
    pub calls: &'a Calls,
    /// Of the whole file.
    pub source: &'a str,
    pub changes: Vec<Change>,
}

/// A mutant before it has a name.
pub struct Change {
    pub range: Range<usize>,
    pub replacement: String,
    pub switch: Switch,
    pub description: String,
    /// The code whose value or effect differs.
    pub subject: Range<usize>,
    /// The code that no longer runs.
    pub removed: Option<Range<usize>>,
}

impl<'a> Context<'a> {
    pub fn text(&self, range: &Range<usize>) -> &'a str {
        &self.source[range.clone()]
    }

    pub fn text_of(&self, expr: &Expr) -> &'a str {
        self.text(&self.body.node(expr).map_or_else(|| range::expr(expr), |node| node.range.clone()))
    }

    pub fn ty(&self, expr: &Expr) -> &'a Ty {
        self.body.ty(expr)
    }

    pub fn parent(&self, node: &Node) -> Option<&'a Expr> {
        self.body.parent(node).map(|parent| parent.expr)
    }

    pub fn is_const(&self) -> bool {
        self.function.signature.constness.is_some()
    }

    /// Whether the node is the whole condition of an `if` or a `while`.
    pub fn is_condition(&self, node: &Node) -> bool {
        matches!(self.parent(node), Some(Expr::If(syn::ExprIf { cond, .. }) | Expr::While(syn::ExprWhile { cond, .. }))
            if std::ptr::eq(&**cond, node.expr))
    }

    /// Keeps the change unless a switch could not carry it faithfully.
    pub fn propose(&mut self, change: Change) {
        let is_same = self.text(&change.range) == change.replacement;
        if !is_same
            && change
                .removed
                .as_ref()
                .is_none_or(|removed| faithful::can_remove(self.body, self.signatures, removed))
        {
            self.changes.push(change);
        }
    }

    /// As `propose`, for a change of the node's value.
    pub fn propose_at(&mut self, node: &Node, mut change: Change) {
        let Some(site) = faithful::site(self.body, self.signatures, node) else { return };
        if site != node.range {
            let arm = self.edited(&site, &change.range, &change.replacement);
            change.switch = Switch::new(site, Form::Expression, arm);
        }
        self.propose(change);
    }

    /// Replaces the node by text that has nothing of it.
    pub fn substitute(&mut self, node: &Node, text: &str) {
        let precedence = if text.starts_with(['-', '&']) { Precedence::Prefix } else { Precedence::Postfix };
        let removed = integer(node.expr).is_none().then(|| node.range.clone());
        self.propose_at(node, Change { removed, ..self.replacing(node, text, precedence) });
    }

    /// Replaces the node by text that still evaluates all its parts.
    pub fn rewrite(&mut self, node: &Node, text: &str, precedence: Precedence) {
        if !node.is_open {
            self.propose_at(node, self.replacing(node, text, precedence));
        }
    }

    /// Replaces a part of the node, which keeps its shape.
    pub fn edit(&mut self, node: &Node, part: Range<usize>, text: &str, description: String) {
        self.propose_at(node, self.editing(node, part, text, description));
    }

    pub fn editing(&self, node: &Node, part: Range<usize>, text: &str, description: String) -> Change {
        let arm = self.edited(&node.range, &part, text);
        let switch = match &node.statement {
            Some(statement) => Switch::new(statement.clone(), Form::Statement, arm + ";"),
            None => Switch::new(node.range.clone(), Form::Expression, arm),
        };
        Change {
            range: part,
            replacement: text.into(),
            switch,
            description,
            subject: node.range.clone(),
            removed: None,
        }
    }

    pub fn negate(&mut self, node: &Node) {
        let (text, precedence) = match node.expr {
            Expr::Unary(inner) if matches!(inner.op, UnOp::Not(_)) => {
                // `!` also takes a reference, and without it the code would not compile.
                if !self.ty(&inner.expr).is_bool() {
                    return;
                }
                (self.text_of(&inner.expr).to_owned(), Precedence::of(&inner.expr))
            }
            _ if node.is_open => return,
            _ => (format!("!{}", self.operand(node, Precedence::Prefix)), Precedence::Prefix),
        };
        let switch = Switch::new(node.range.clone(), Form::Negation, "");
        let subject = range::expr(unwrapped(node.expr));
        self.propose_at(node, Change { switch, subject, ..self.replacing(node, &text, precedence) });
    }

    /// Adds 1 or -1 to an integer.
    pub fn step(&mut self, node: &Node, by: i128) {
        match integer(node.expr) {
            Some(value) if value + by < 0 && value >= 0 && !node.ty.is_signed() => {}
            Some(value) => self.substitute(node, &format!("{}{}", value + by, suffix(node.expr))),
            None => {
                let text =
                    format!("{} {} 1", self.operand(node, Precedence::Sum), if by > 0 { '+' } else { '-' });
                self.rewrite(node, &text, Precedence::Sum);
            }
        }
    }

    /// Gives a binary expression another operator.
    pub fn swap_operator(&mut self, node: &Node, binary: &syn::ExprBinary, new: &str) {
        let (old, at) = (symbol(&binary.op), range::of(&binary.op));
        let description = format!("replace `{old}` with `{new}` in {}", quoted(self.text(&node.range)));
        let mut change = self.editing(node, at.clone(), new, description);
        let keeps_rank = Precedence::of_operator(old) == Precedence::of_operator(new);
        let is_loose = |side: &Expr, is_left| !keeps_rank && !Precedence::of(side).fits_beside(new, is_left);
        // `a as T < b` would open generic arguments.
        let opens_generics = matches!(new, "<" | "<<") && ends_with_cast(&binary.left);
        let (wraps_left, wraps_right) =
            (is_loose(&binary.left, true) || opens_generics, is_loose(&binary.right, false));
        let precedence = Precedence::of_operator(new);
        // Tight spacing could join the operator to its neighbour, as in `a<-b`.
        let is_spaced =
            self.source[at.end..].starts_with(|next: char| !next.is_ascii_punctuation() || next == '(');
        if wraps_left || wraps_right || !is_spaced || !self.fits(node, precedence) {
            let left = parenthesized(self.text_of(&binary.left), wraps_left);
            let right = parenthesized(self.text_of(&binary.right), wraps_right);
            let whole = self.replacing(node, &format!("{left} {new} {right}"), precedence);
            change = Change { description: change.description, ..whole };
        }
        let sides = [&*binary.left, &*binary.right];
        let is_by_value =
            precedence > Precedence::Comparison || sides.iter().all(|side| self.ty(side).is_scalar());
        if matches!(precedence, Precedence::And | Precedence::Or) {
            change.switch = Switch::new(node.range.clone(), Form::Logical(at.start), "");
        } else if precedence != Precedence::Loosest && is_by_value && !sides.into_iter().all(is_simple) {
            change.switch = Switch::new(node.range.clone(), Form::Operands(at.start, at.end), new);
        }
        self.propose_at(node, change);
    }

    /// Puts other statements, or none, in the place of those at `range`.
    pub fn restate(&self, range: Range<usize>, text: &str, description: String) -> Change {
        let switch = Switch::new(range.clone(), Form::Statement, text);
        Change { subject: range.clone(), range, replacement: text.into(), switch, description, removed: None }
    }

    /// The node's text, in parentheses unless it binds at least this tightly.
    pub fn operand(&self, node: &Node, least: Precedence) -> String {
        parenthesized(self.text(&node.range), Precedence::of(node.expr) < least)
    }

    fn fits(&self, node: &Node, precedence: Precedence) -> bool {
        self.parent(node).is_none_or(|parent| precedence.fits(node.expr, parent))
    }

    fn replacing(&self, node: &Node, text: &str, precedence: Precedence) -> Change {
        let description = format!("replace {} with {}", quoted(self.text(&node.range)), quoted(text));
        let joins_word =
            self.source[..node.range.start].ends_with(|last: char| last.is_alphanumeric() || last == '<');
        let text = parenthesized(text, joins_word || !self.fits(node, precedence));
        self.editing(node, node.range.clone(), &text, description)
    }

    fn edited(&self, whole: &Range<usize>, part: &Range<usize>, text: &str) -> String {
        [&self.source[whole.start..part.start], text, &self.source[part.end..whole.end]].concat()
    }
}

/// Code for a description: on one line, and cut short.
pub fn quoted(code: &str) -> String {
    let line = code.split_whitespace().collect::<Vec<_>>().join(" ").replace(" .", ".");
    match line.char_indices().nth(48) {
        Some((cut, _)) => format!("`{}…`", &line[..cut]),
        None => format!("`{line}`"),
    }
}

/// The value of an integer literal, with its sign.
pub fn integer(expr: &Expr) -> Option<i128> {
    match expr {
        Expr::Lit(syn::ExprLit { lit: Lit::Int(number), .. }) if !number.suffix().starts_with('f') => {
            number.base10_parse::<u64>().ok().map(i128::from)
        }
        Expr::Unary(syn::ExprUnary { op: UnOp::Neg(_), expr, .. }) if matches!(**expr, Expr::Lit(_)) => {
            integer(expr).map(|value| -value)
        }
        _ => None,
    }
}

pub fn suffix(expr: &Expr) -> &str {
    match expr {
        Expr::Lit(literal) => literal.lit.suffix(),
        Expr::Unary(inner) => suffix(&inner.expr),
        _ => "",
    }
}

/// Without parentheses, `!` and `?`.
pub fn unwrapped(expr: &Expr) -> &Expr {
    match expr {
        Expr::Paren(syn::ExprParen { expr, .. })
        | Expr::Try(syn::ExprTry { expr, .. })
        | Expr::Unary(syn::ExprUnary { op: UnOp::Not(_), expr, .. }) => unwrapped(expr),
        _ => expr,
    }
}

/// Whether a condition binds names, so that it cannot be moved into another expression.
pub fn has_let(expr: &Expr) -> bool {
    match expr {
        Expr::Binary(binary) => has_let(&binary.left) || has_let(&binary.right),
        _ => matches!(expr, Expr::Let(_)),
    }
}

/// Whether a copy costs the compiler less than a binding does.
fn is_simple(expr: &Expr) -> bool {
    match expr {
        Expr::Field(field) => is_simple(&field.base),
        Expr::Unary(inner) => is_simple(&inner.expr),
        _ => matches!(expr, Expr::Lit(_) | Expr::Path(_)),
    }
}

fn ends_with_cast(expr: &Expr) -> bool {
    match expr {
        Expr::Binary(binary) => ends_with_cast(&binary.right),
        _ => matches!(expr, Expr::Cast(_)),
    }
}
