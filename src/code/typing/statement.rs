//! The types of blocks and control flow.

use syn::{Expr, Pat, Stmt};

use super::*;
use crate::code::cfg::Attributes;

impl<'a> Checker<'a, '_> {
    /// The setting under these attributes, unless the build leaves the code out.
    pub(super) fn enter(&self, attributes: &[syn::Attribute]) -> Option<Setting> {
        if attributes.is_empty() {
            return Some(self.setting);
        }
        let read = Attributes::read(attributes, &self.scope.index.crate_of(self.module).cfgs);
        let is_frozen = self.setting.is_frozen || read.is_skipped || read.is_test();
        (!read.is_left_out()).then_some(Setting { is_frozen, ..self.setting })
    }

    pub(super) fn block(&mut self, block: &'a syn::Block, expected: Option<&Ty>) -> Ty {
        self.body.blocks.push(Block { syntax: block, setting: self.setting });
        let end = range::block(block).end;
        self.within(self.setting, |checker| {
            let mut ty = Ty::unit();
            for (position, statement) in block.stmts.iter().enumerate() {
                let is_last = position + 1 == block.stmts.len();
                let (value, is_tail) = match statement {
                    Stmt::Expr(expr, None) if is_last => (checker.visit(expr, expected), true),
                    Stmt::Expr(expr, semi) => {
                        (checker.statement(expr, semi.map(|_| range::stmt(statement))), false)
                    }
                    Stmt::Macro(call) => {
                        (checker.macro_statement(call), is_last && call.semi_token.is_none())
                    }
                    Stmt::Local(local) => (checker.local(local, range::stmt(statement).end..end), false),
                    Stmt::Item(_) => continue,
                };
                if is_tail || value == Ty::Never {
                    ty = value;
                }
            }
            ty
        })
    }

    pub(super) fn control(&mut self, expr: &'a Expr, expected: Option<&Ty>) -> Ty {
        match expr {
            Expr::Block(syn::ExprBlock { label: None, block, .. })
            | Expr::Unsafe(syn::ExprUnsafe { block, .. }) => self.block(block, expected),
            Expr::Const(inner) => {
                let setting = Setting { is_const: true, ..self.setting };
                self.within(setting, |checker| checker.block(&inner.block, expected))
            }
            Expr::Async(inner) => {
                let result = self.fresh();
                self.deferred(result.clone(), |checker| drop(checker.block(&inner.block, Some(&result))));
                Ty::foreign("Future", [result])
            }
            Expr::If(choice) => self.conditional(choice, expected),
            Expr::Match(choice) => self.selection(choice, expected),
            Expr::Let(test) => {
                let ty = self.infer(&test.expr);
                let owner = self.current.and_then(|position| {
                    let mut ancestors = self.body.ancestors(&self.body.nodes[position]);
                    ancestors.find(|outer| !matches!(outer.expr, Expr::Binary(_)))
                });
                let end = match owner.map(|owner| owner.expr) {
                    Some(Expr::If(choice)) => range::block(&choice.then_branch).end,
                    Some(Expr::While(repeat)) => range::block(&repeat.body).end,
                    _ => self.here().end,
                };
                self.bind(&test.pat, &ty, &(self.here().end..end));
                Ty::named("bool")
            }
            Expr::Return(exit) => {
                exit.expr.iter().for_each(|value| drop(self.expect(value, &self.returns.clone())));
                Ty::Never
            }
            Expr::Break(exit) => {
                let is_target = |label: &Option<&syn::Label>| {
                    exit.label.as_ref().is_none_or(|name| label.is_some_and(|label| label.name == *name))
                };
                let target =
                    self.breaks.iter().rfind(|(label, _)| is_target(label)).map(|(_, ty)| ty.clone());
                exit.expr.iter().for_each(|value| drop(self.visit(value, target.as_ref())));
                Ty::Never
            }
            Expr::Continue(_) => Ty::Never,
            _ => self.within(self.setting, |checker| checker.repetition(expr, expected)),
        }
    }

    fn repetition(&mut self, expr: &'a Expr, expected: Option<&Ty>) -> Ty {
        let (label, body, head, result) = match expr {
            Expr::Loop(repeat) => (&repeat.label, &repeat.body, None, self.joined(expected)),
            Expr::Block(inner) => (&inner.label, &inner.block, None, self.joined(expected)),
            Expr::While(repeat) => {
                self.expect(&repeat.cond, &Ty::named("bool"));
                (&repeat.label, &repeat.body, Some(&repeat.cond), Ty::unit())
            }
            Expr::ForLoop(repeat) => {
                let source = self.infer(&repeat.expr);
                let item = self.item_of(&source);
                self.bind(&repeat.pat, &item, &range::block(&repeat.body));
                (&repeat.label, &repeat.body, Some(&repeat.expr), Ty::unit())
            }
            _ => return Ty::Unknown,
        };
        let is_loop = !matches!(expr, Expr::Block(_));
        if is_loop {
            self.setting = self.branch(head.map(|head| range::expr(head)).into_iter().collect(), true);
        }
        self.breaks.push((label.as_ref(), result.clone()));
        self.block(body, Some(&if is_loop { Ty::unit() } else { result.clone() }));
        self.breaks.pop();
        result
    }

    fn conditional(&mut self, choice: &'a syn::ExprIf, expected: Option<&Ty>) -> Ty {
        let result = if choice.else_branch.is_some() { self.joined(expected) } else { Ty::unit() };
        let deciders = vec![range::expr(&choice.cond)];
        let taken = self.within(self.setting, |checker| {
            checker.expect(&choice.cond, &Ty::named("bool"));
            checker.setting = checker.branch(deciders.clone(), false);
            checker.block(&choice.then_branch, Some(&result))
        });
        let Some((_, otherwise)) = &choice.else_branch else { return result };
        let setting = self.branch(deciders, false);
        let other = self.within(setting, |checker| checker.expect(otherwise, &result));
        if taken == Ty::Never && other == Ty::Never { Ty::Never } else { result }
    }

    fn selection(&mut self, choice: &'a syn::ExprMatch, expected: Option<&Ty>) -> Ty {
        let (scrutinee, result) = (self.infer(&choice.expr), self.joined(expected));
        let mut deciders = vec![range::expr(&choice.expr)];
        let mut diverges = true;
        for arm in &choice.arms {
            let Some(setting) = self.enter(&arm.attrs) else { continue };
            diverges &= self.within(setting, |checker| {
                checker.bind(&arm.pat, &scrutinee, &(range::of(&arm.pat).start..range::expr(&arm.body).end));
                deciders.truncate(1);
                if let Pat::Guard(guarded) = &arm.pat {
                    checker.expect(&guarded.guard, &Ty::named("bool"));
                    deciders.push(range::expr(&guarded.guard));
                }
                checker.setting = checker.branch(deciders.clone(), false);
                checker.expect(&arm.body, &result) == Ty::Never
            });
        }
        if diverges { Ty::Never } else { result }
    }

    /// The type that several branches give their values to.
    fn joined(&mut self, expected: Option<&Ty>) -> Ty {
        expected
            .filter(|ty| **ty != Ty::Unknown && ty.name() != "Iterator")
            .cloned()
            .unwrap_or_else(|| self.fresh())
    }

    fn statement(&mut self, expr: &'a Expr, with_semicolon: Option<Range<usize>>) -> Ty {
        let position = self.body.nodes.len();
        let ty = self.visit(expr, with_semicolon.is_none().then(Ty::unit).as_ref());
        if let Some(node) = self.body.nodes.get_mut(position) {
            node.statement = with_semicolon;
        }
        ty
    }

    fn local(&mut self, local: &'a syn::Local, scope: Range<usize>) -> Ty {
        let Some(setting) = self.enter(&local.attrs) else { return Ty::unit() };
        let (pattern, written) = match &local.pat {
            Pat::Type(typed) => (&*typed.pat, Some(self.written(&typed.ty))),
            pattern => (pattern, None),
        };
        let given = local.init.as_ref().map(|init| {
            let ty = self.within(setting, |checker| checker.visit(&init.expr, written.as_ref()));
            if let Some((_, otherwise)) = &init.diverge {
                let branch = self.branch(vec![range::expr(&init.expr)], false).branch;
                self.within(Setting { branch, ..setting }, |checker| checker.infer(otherwise));
            }
            ty
        });
        let ty = written.or(given).unwrap_or_else(|| self.inference.fresh(Ty::Unknown, scope.start - 1));
        let first = self.body.locals.len();
        self.bind(pattern, &ty, &scope);
        self.body.locals[first..].iter_mut().for_each(|declared| declared.is_deferred = local.init.is_none());
        Ty::unit()
    }
}
