//! Actions: assignments, conditionals, results, and the events and messages that they send.

use syn::BinOp;
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use super::spelling::Mode;
use super::{Checked, Checker, Declarations, Scope, Typed, Untyped, is_prose};
use crate::diagnostic::Diagnostic;
use crate::model::diagram::{Text, is_identifier, split_outer};
use crate::model::{Arithmetic, Expr, ExprKind, Message, MessageId, OperationId, Statement, Type};
use crate::source::Span;

impl Declarations {
    /// Statements that mean nothing to the model are left out, with a note. In a declared class, only prose
    /// and calls of unknown functions are. A bare name raises an event if `is_broadcast` says so.
    pub fn action(
        &mut self,
        scope: &mut Scope,
        text: &Text,
        is_broadcast: &dyn Fn(OperationId) -> bool,
    ) -> Vec<Statement> {
        let parsed = self.sources.get(text, Mode::Statements);
        let Some(source) = self.report(parsed) else { return Vec::new() };
        let parts = || split_outer(text, &[';', ',', '\n']).into_iter().filter_map(|part| text.piece(part));
        match source.statements() {
            Ok(statements) => Checker::new(self, scope, &source).block(statements, is_broadcast),
            Err(_) if parts().nth(1).is_some() => {
                parts().flat_map(|part| self.action(scope, &part, is_broadcast)).collect()
            }
            Err(error) => {
                let target =
                    text.split_once('=').map(|(name, _)| name.trim_end_matches(['+', '-', ':', ' ']));
                target.filter(|_| !scope.is_strict).into_iter().for_each(|name| self.lose_track(scope, name));
                if scope.is_strict && !is_prose(text) {
                    self.diagnostics.push(error)
                } else {
                    self.ignore(scope, &text.words(), &text.span)
                }
                Vec::new()
            }
        }
    }

    /// The arguments for the free conditions that follow an operation's own parameters.
    /// The sender's caller decides them, and so in the end the test does.
    pub fn free_arguments(
        &mut self,
        scope: &Scope,
        operation: OperationId,
        span: &Span,
    ) -> Checked<Vec<Expr>> {
        let free: Vec<_> =
            self.system.operations[operation].parameters.iter().filter(|it| it.is_free).cloned().collect();
        let each = free.iter().map(|parameter| match parameter.ty {
            ref ty if *ty == Type::Unit || scope.operations.is_empty() => {
                Ok(Expr::new(ExprKind::Constant(ty.default_value()), span))
            }
            ref ty => self.free(scope, &parameter.name, ty, span),
        });
        each.collect()
    }

    fn ignore(&mut self, scope: &Scope, action: &str, span: &Span) {
        self.assume(scope, format!("assumed that `{action}` changes nothing that the model knows"), span);
    }

    fn lose_track(&mut self, scope: &Scope, name: &str) {
        let variable = scope.class.and_then(|class| Some((class, self.variable(class, name)?)));
        if let Some(variable) = variable.filter(|_| self.assumes()) {
            self.has_changed |= self.untracked.insert(variable);
        }
    }
}

type Broadcast<'a> = &'a dyn Fn(OperationId) -> bool;

impl Checker<'_> {
    fn block(&mut self, statements: &[syn::Stmt], is_broadcast: Broadcast) -> Vec<Statement> {
        let mut lowered = Vec::new();
        for statement in statements {
            match self.statement(statement, is_broadcast) {
                Ok(statements) => lowered.extend(statements),
                Err(error) if self.scope.is_strict => self.declarations.diagnostics.push(error),
                Err(_) => {
                    syn::visit::Visit::visit_stmt(&mut Assignments(self), statement);
                    self.ignore(statement);
                }
            }
        }
        lowered
    }

    fn statement(&mut self, statement: &syn::Stmt, is_broadcast: Broadcast) -> Checked<Vec<Statement>> {
        match statement {
            syn::Stmt::Local(local) => {
                let (name, value) = self.binding(local)?;
                let span = self.span(&local.pat);
                let place = Expr::new(ExprKind::Local(self.scope.bind(&name, value.ty, &span)), &span);
                Ok(vec![Statement::Assign { place, value: value.expr }])
            }
            syn::Stmt::Expr(expr, _) => self.effect(expr, is_broadcast),
            _ => self.unsupported(statement, "statement"),
        }
    }

    fn effect(&mut self, expr: &syn::Expr, is_broadcast: Broadcast) -> Checked<Vec<Statement>> {
        Ok(vec![match expr {
            syn::Expr::Verbatim(nothing) if nothing.is_empty() => return Ok(Vec::new()),
            syn::Expr::Paren(inner) => return self.effect(&inner.expr, is_broadcast),
            syn::Expr::Block(block) => {
                return Ok(self.nested(|checker| checker.block(&block.block.stmts, is_broadcast)));
            }
            syn::Expr::Assign(assignment) => self.assignment(&assignment.left, &assignment.right)?,
            syn::Expr::Binary(change) if let Some(operator) = compound(change.op) => {
                let place = self.place(&change.left)?.expr;
                Statement::Assign {
                    place,
                    value: self.arithmetic(&change.left, operator, &change.right)?.expr,
                }
            }
            syn::Expr::Return(syn::ExprReturn { expr: Some(value), .. }) => self.result(value)?,
            syn::Expr::If(conditional) => {
                let (condition, then) = self.nested(|checker| {
                    let condition = checker.boolean(&conditional.cond)?;
                    Ok::<_, Diagnostic>((
                        condition,
                        checker.block(&conditional.then_branch.stmts, is_broadcast),
                    ))
                })?;
                let otherwise = conditional
                    .else_branch
                    .as_ref()
                    .map(|(_, otherwise)| self.effect(otherwise, is_broadcast));
                Statement::If { condition, then, otherwise: otherwise.transpose()?.unwrap_or_default() }
            }
            syn::Expr::Match(choice) => {
                let value = self.expr(&choice.expr, &Type::Opaque)?;
                let arms = choice.arms.iter().map(|arm| {
                    self.nested(|checker| {
                        Ok((checker.matches(&value, &arm.pat)?, checker.effect(&arm.body, is_broadcast)?))
                    })
                });
                let arms = arms.collect::<Checked<Vec<_>>>()?.into_iter().rev();
                return Ok(arms.fold(Vec::new(), |otherwise, (condition, then)| {
                    vec![Statement::If { condition, then, otherwise }]
                }));
            }
            syn::Expr::Yield(syn::ExprYield { expr: Some(event), .. }) => {
                return self.send(event, &|_| true, true);
            }
            syn::Expr::Call(_) | syn::Expr::MethodCall(_) | syn::Expr::Path(_) | syn::Expr::Lit(_) => {
                return self.send(expr, is_broadcast, false);
            }
            _ => return self.unsupported(expr, "expression as an action"),
        }])
    }

    pub(super) fn assignment(&mut self, place: &syn::Expr, value: &syn::Expr) -> Checked<Statement> {
        let place = self.place(place)?;
        let value = self.expr(value, &place.ty)?;
        if place.ty == Type::Opaque {
            self.untyped(&place.expr).into_iter().for_each(|what| self.declarations.infer(what, &value.ty));
            if !self.scope.is_strict && !value.ty.is_known() && self.untyped(&value.expr).is_empty() {
                return Err(Diagnostic::error("the model does not know this value").at(&value.expr.span));
            }
        }
        if value.expr.constant().is_some_and(|value| !place.ty.admits(&value))
            && value.ty.unify(&place.ty).is_some()
        {
            let message = format!("this is outside `{}`", self.declarations.system.type_name(&place.ty));
            return Err(Diagnostic::error(message).at(&value.expr.span));
        }
        Ok(Statement::Assign { value: self.fit(value, &place.ty)?.expr, place: place.expr })
    }

    pub(super) fn result(&mut self, value: &syn::Expr) -> Checked<Statement> {
        let operations = self.scope.operations.clone();
        let returns =
            |checker: &Self, id: OperationId| checker.declarations.system.operations[id].returns.clone();
        let Some(&first) = operations.first() else {
            return Err(Diagnostic::error("there is no call here to return from").at(&self.span(value)));
        };
        let mut value = self.expr(value, &returns(self, first))?;
        for id in operations {
            value = self.fit(value, &returns(self, id))?;
            self.declarations.infer(Untyped::Result(id), &value.ty);
        }
        Ok(Statement::Return(value.expr))
    }

    /// In a class that is not declared, setting a name makes it a variable.
    fn place(&mut self, place: &syn::Expr) -> Checked {
        if let Some((class, name)) = self.scope.class.filter(|_| !self.scope.is_strict).zip(own_name(place))
            && self.scope.find(&name).is_none()
            && self.declarations.variable(class, &name).is_none()
        {
            self.declarations.add_variable(class, &name, None, &self.span(place));
            self.declarations.has_changed = true;
        }
        let typed = self.expr(place, &Type::Opaque)?;
        let mut whole = &typed.expr;
        while let ExprKind::Field(inner, _) | ExprKind::Index(inner, _) = &whole.kind {
            whole = inner;
        }
        match whole.kind {
            ExprKind::Local(_) | ExprKind::Variable(..) => Ok(typed),
            _ => {
                Err(Diagnostic::error("only a variable, or a part of one, can be changed")
                    .at(&typed.expr.span))
            }
        }
    }

    /// A change to a list, an event for the chart itself, or a message to an object.
    fn send(&mut self, expr: &syn::Expr, is_raised: Broadcast, is_explicit: bool) -> Checked<Vec<Statement>> {
        let span = self.span(expr);
        let this = || self.this(&span).ok_or_else(|| Diagnostic::error("there is no object here").at(&span));
        let (receiver, name, args): (Typed, _, Vec<_>) = match expr {
            syn::Expr::Paren(inner) => return self.send(&inner.expr, is_raised, is_explicit),
            syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(name), .. }) => {
                (this()?, name.value(), Vec::new())
            }
            syn::Expr::Call(call) => {
                (this()?, self.source.original(call.func.span()), call.args.iter().collect())
            }
            syn::Expr::MethodCall(call) => (
                self.expr(&call.receiver, &Type::Opaque)?,
                call.method.unraw().to_string(),
                call.args.iter().collect(),
            ),
            _ => (this()?, self.source.original(expr.span()), Vec::new()),
        };
        let class = match (&receiver.ty, expr) {
            (&Type::Object(class), _) => class,
            (Type::List { item, .. }, syn::Expr::MethodCall(call)) => {
                let list = self.place(&call.receiver)?.expr;
                return Ok(vec![match (&*name, &args[..]) {
                    ("push" | "push_back", [value]) => {
                        Statement::Push { list, value: self.typed(value, item)? }
                    }
                    ("remove", [index]) => {
                        Statement::Remove { list, index: self.typed(index, &Type::integer())? }
                    }
                    ("clear", []) => {
                        Statement::Assign { place: list, value: Expr::new(ExprKind::List(Vec::new()), &span) }
                    }
                    _ => {
                        return Err(Diagnostic::error(
                            "a list is changed by `push(item)`, `remove(index)` or `clear()`",
                        )
                        .at(&span));
                    }
                }]);
            }
            (other, _) => return Err(self.mismatch("an object or a list", other, &receiver.expr.span)),
        };
        let is_own = matches!(receiver.expr.kind, ExprKind::This);
        let Some(operation) = self.declarations.operation(class, &name) else {
            let error = self.declarations.no_operation(class, &name, &span);
            if self.scope.is_strict && (!is_own || is_explicit || error.label.is_some()) {
                return Err(error);
            }
            self.ignore(expr);
            return Ok(Vec::new());
        };
        let is_event = is_own && self.declarations.system.operations[operation].is_event;
        // In a sketch, `lock / lock()` names the code that handles the event, and does not raise it again.
        if is_event
            && !is_raised(operation)
            && (!self.scope.is_strict || self.scope.operations.contains(&operation))
        {
            self.ignore(expr);
            return Ok(Vec::new());
        }
        let args = self.arguments(operation, &args, &span)?;
        if is_event {
            return Ok(vec![Statement::Raise { event: operation, args }]);
        }
        let messages = &mut self.declarations.system.messages;
        messages.push(Message::new(receiver.expr, operation, args.into_iter().map(Some).collect(), span));
        Ok(vec![Statement::Send(MessageId::new(messages.len() - 1))])
    }

    fn arguments(&mut self, operation: OperationId, args: &[&syn::Expr], span: &Span) -> Checked<Vec<Expr>> {
        let called = &self.declarations.system.operations[operation];
        called.check_arity(args.len(), span)?;
        let types: Vec<_> = called.parameters.iter().map(|parameter| parameter.ty.clone()).collect();
        let mut lowered = Vec::new();
        for (at, (arg, ty)) in args.iter().zip(&types).enumerate() {
            let value = self.expr(arg, ty)?;
            self.declarations.infer(Untyped::Parameter(operation, at), &value.ty);
            lowered.push(self.fit(value, ty)?.expr);
        }
        lowered.extend(self.declarations.free_arguments(self.scope, operation, span)?);
        Ok(lowered)
    }

    fn ignore(&mut self, node: &impl Spanned) {
        let action = self.source.original(node.span());
        self.declarations.ignore(self.scope, action.trim_end_matches(';'), &self.source.place(node.span()));
    }
}

/// Finds the variables that a statement sets, when the statement is left out.
struct Assignments<'c, 'a>(&'c mut Checker<'a>);

impl syn::visit::Visit<'_> for Assignments<'_, '_> {
    fn visit_expr(&mut self, expr: &syn::Expr) {
        let place = match expr {
            syn::Expr::Assign(assignment) => own_name(&assignment.left),
            syn::Expr::Binary(change)
                if compound(change.op).is_some()
                    || matches!(change.op, BinOp::BitOrAssign(_) | BinOp::BitAndAssign(_)) =>
            {
                own_name(&change.left)
            }
            _ => None,
        };
        if let Some(name) = place {
            self.0.declarations.lose_track(self.0.scope, &name);
        }
        syn::visit::visit_expr(self, expr);
    }
}

/// The name in `name` or `self.name`.
fn own_name(place: &syn::Expr) -> Option<String> {
    let name = match place {
        syn::Expr::Path(path) => path.path.get_ident()?,
        syn::Expr::Field(syn::ExprField { base, member: syn::Member::Named(name), .. }) if matches!(&**base, syn::Expr::Path(path) if path.path.is_ident("self")) => {
            name
        }
        _ => return None,
    };
    Some(name.unraw().to_string()).filter(|name| is_identifier(name) && name != "self")
}

fn compound(operator: BinOp) -> Option<Arithmetic> {
    Some(match operator {
        BinOp::AddAssign(_) => Arithmetic::Add,
        BinOp::SubAssign(_) => Arithmetic::Subtract,
        BinOp::MulAssign(_) => Arithmetic::Multiply,
        BinOp::DivAssign(_) => Arithmetic::Divide,
        BinOp::RemAssign(_) => Arithmetic::Remainder,
        _ => return None,
    })
}
