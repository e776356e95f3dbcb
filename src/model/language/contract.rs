//! Postconditions, read as the statements that bring them about.

use syn::BinOp;

use super::spelling::Mode;
use super::{Checked, Checker, Declarations, Scope, Typed};
use crate::diagnostic::Diagnostic;
use crate::model::diagram::Text;
use crate::model::{Expr, ExprKind, Statement, Value};

impl Declarations {
    /// `x = e` sets `x`, `result = e` returns, and `if` and `implies` choose, in the order written.
    /// What `@pre` reads is kept by the snapshots that this adds to the scope's operation.
    pub fn postcondition(&mut self, scope: &mut Scope, text: &Text) -> Checked<Vec<Statement>> {
        let source = self.sources.get(text, Mode::Expression)?;
        let mut checker = Checker::new(self, scope, &source);
        checker.is_before = Some(false);
        checker.bring_about(source.expression()?)
    }
}

impl Checker<'_> {
    /// A slot that holds the value as it was when the call began.
    pub(super) fn snapshot(&mut self, value: Typed) -> Typed {
        let slot = self.scope.new_slot();
        let place = Expr::new(ExprKind::Local(slot), &value.expr.span);
        for &id in &self.scope.operations {
            self.declarations.system.operations[id].snapshots.push((slot, value.expr.clone()));
        }
        Typed { expr: place, ..value }
    }

    fn bring_about(&mut self, condition: &syn::Expr) -> Checked<Vec<Statement>> {
        let is_result =
            |expr: &syn::Expr| matches!(expr, syn::Expr::Path(path) if path.path.is_ident("result"));
        let set = |place: Expr, holds| {
            let value = Expr::new(ExprKind::Constant(Value::Bool(holds)), &place.span);
            vec![Statement::Assign { place, value }]
        };
        Ok(match condition {
            syn::Expr::Paren(inner) => self.bring_about(&inner.expr)?,
            syn::Expr::Block(block) => self.bring_about_block(&block.block)?,
            syn::Expr::Lit(_) => Vec::new(),
            syn::Expr::Binary(both) if matches!(both.op, BinOp::And(_)) => {
                [self.bring_about(&both.left)?, self.bring_about(&both.right)?].concat()
            }
            syn::Expr::Binary(equal) if matches!(equal.op, BinOp::Eq(_)) && is_result(&equal.left) => {
                vec![self.result(&equal.right)?]
            }
            syn::Expr::Binary(equal)
                if matches!(equal.op, BinOp::Eq(_)) && self.variable_in(&equal.left).is_some() =>
            {
                vec![self.assignment(&equal.left, &equal.right)?]
            }
            syn::Expr::Assign(implication) => {
                let condition = self.boolean(&implication.left)?;
                vec![Statement::If {
                    condition,
                    then: self.bring_about(&implication.right)?,
                    otherwise: Vec::new(),
                }]
            }
            syn::Expr::If(conditional) => {
                let (condition, then) =
                    (self.boolean(&conditional.cond)?, self.bring_about_block(&conditional.then_branch)?);
                let otherwise =
                    conditional.else_branch.as_ref().map(|(_, otherwise)| self.bring_about(otherwise));
                vec![Statement::If { condition, then, otherwise: otherwise.transpose()?.unwrap_or_default() }]
            }
            syn::Expr::Unary(not)
                if matches!(not.op, syn::UnOp::Not(_)) && self.variable_in(&not.expr).is_some() =>
            {
                set(self.boolean(&not.expr)?, false)
            }
            _ if self.variable_in(condition).is_some() => set(self.boolean(condition)?, true),
            _ => {
                let span = self.span(condition);
                if !self.source.text.contains("result") {
                    self.boolean(condition)?;
                }
                let warning =
                    Diagnostic::warning("this gives no variable a value, so tests do not check it").at(&span);
                self.declarations
                    .diagnostics
                    .push(warning.label("write `variable = value` or `result = value`"));
                Vec::new()
            }
        })
    }

    fn bring_about_block(&mut self, block: &syn::Block) -> Checked<Vec<Statement>> {
        match &block.stmts[..] {
            [syn::Stmt::Expr(condition, None)] => self.bring_about(condition),
            _ => self.unsupported(block, "block in a postcondition"),
        }
    }

    fn variable_in(&mut self, expr: &syn::Expr) -> Option<Expr> {
        let place = self.expr(expr, &crate::model::Type::Opaque).ok()?.expr;
        matches!(place.kind, ExprKind::Variable(..) | ExprKind::Field(..) | ExprKind::Index(..))
            .then_some(place)
    }
}
