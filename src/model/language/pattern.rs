//! `match`, `matches!` and `let`, lowered to comparisons.

use syn::Pat;
use syn::ext::IdentExt;

use super::expr::variant;
use super::{Checked, Checker, Typed};
use crate::diagnostic::Diagnostic;
use crate::model::{Comparison, Expr, ExprKind, Method, Type, Value};

impl Checker<'_> {
    /// An arm that no value matches leaves the result unknown.
    pub(super) fn choice(&mut self, choice: &syn::ExprMatch, hint: &Type) -> Checked {
        let (value, span) = (self.expr(&choice.expr, &Type::Opaque)?, self.span(choice));
        let mut arms = Vec::new();
        for arm in &choice.arms {
            arms.push(self.nested(|checker| {
                Ok::<_, Diagnostic>((checker.matches(&value, &arm.pat)?, checker.expr(&arm.body, hint)?))
            })?);
        }
        let unknown = || Typed::new(ExprKind::Constant(Value::Unknown), Type::Opaque, &span);
        let last = arms
            .pop_if(|(test, _)| test.constant() == Some(Value::Bool(true)))
            .map_or_else(unknown, |(_, value)| value);
        arms.into_iter()
            .rev()
            .try_fold(last, |otherwise, (test, then)| self.either(test, then, otherwise, &span))
    }

    /// `let Some(name) = option` keeps the content in a slot, so that it outlasts changes to the option.
    pub(super) fn let_test(&mut self, test: &syn::ExprLet) -> Checked<Expr> {
        let value = self.expr(&test.expr, &Type::Opaque)?;
        match (some_content(&test.pat), &value.ty) {
            (Some(Pat::Ident(name)), Type::Option(item))
                if variant(item, &name.ident.to_string(), &value.expr.span).is_none() =>
            {
                let span = self.span(test);
                let slot = self.scope.bind(&name.ident.unraw().to_string(), Type::clone(item), &span);
                Ok(Expr::new(ExprKind::LetSome(slot, value.expr.into()), &span))
            }
            _ => self.matches(&value, &test.pat),
        }
    }

    /// The name and value of `let name = value`.
    pub(super) fn binding(&mut self, local: &syn::Local) -> Checked<(String, Typed)> {
        let pattern = if let Pat::Type(typed) = &local.pat { &*typed.pat } else { &local.pat };
        match (pattern, &local.init) {
            (Pat::Ident(name), Some(init)) if init.diverge.is_none() => {
                Ok((name.ident.unraw().to_string(), self.expr(&init.expr, &Type::Opaque)?))
            }
            _ => Err(Diagnostic::error("expected `let name = value`").at(&self.span(local))),
        }
    }

    /// Whether `value` matches. The pattern's names come to stand for parts of it.
    pub(super) fn matches(&mut self, value: &Typed, pattern: &Pat) -> Checked<Expr> {
        let span = self.span(pattern);
        let always = Expr::new(ExprKind::Constant(Value::Bool(true)), &span);
        self.size += value.size;
        let expected = match pattern {
            Pat::Wild(_) => return Ok(always),
            Pat::Paren(syn::PatParen { pat, .. }) | Pat::Reference(syn::PatReference { pat, .. }) => {
                return self.matches(value, pat);
            }
            Pat::Guard(guarded) => {
                return Ok(self.matches(value, &guarded.pat)?.and(self.boolean(&guarded.guard)?));
            }
            Pat::Range(range) => return self.within(value, range),
            Pat::Or(cases) => {
                let tests =
                    cases.cases.iter().map(|case| self.matches(value, case)).collect::<Checked<Vec<_>>>()?;
                return Ok(tests.into_iter().reduce(Expr::or).unwrap_or(always));
            }
            Pat::Lit(literal) => self.literal(&literal.lit)?,
            Pat::Path(path) => self.path(&path.path, &value.ty)?,
            Pat::Ident(name)
                if name.ident.to_string().starts_with(char::is_uppercase)
                    || variant(&value.ty, &name.ident.to_string(), &span).is_some() =>
            {
                self.path(&name.ident.clone().into(), &value.ty)?
            }
            Pat::Ident(name) if name.subpat.is_none() => {
                self.scope.names.push((name.ident.unraw().to_string(), value.clone()));
                return Ok(always);
            }
            _ => {
                let Some(content) = some_content(pattern) else {
                    return self.unsupported(pattern, "pattern");
                };
                let Type::Option(item) = &value.ty else {
                    return Err(self.mismatch("an option", &value.ty, &value.expr.span));
                };
                let ask = |method| Expr::new(ExprKind::Method(method, vec![value.expr.clone()]), &span);
                let inner = self.matches(
                    &Typed { expr: ask(Method::Unwrap), ty: Type::clone(item), size: value.size },
                    content,
                )?;
                return Ok(ask(Method::IsSome).and(inner));
            }
        };
        let test = self.compare(value.clone(), Comparison::Equal, expected)?;
        Ok(Expr { span, ..test })
    }

    pub(super) fn within(&mut self, value: &Typed, range: &syn::ExprRange) -> Checked<Expr> {
        let is_closed = matches!(range.limits, syn::RangeLimits::Closed(_));
        let upper = if is_closed { Comparison::LessOrEqual } else { Comparison::Less };
        let mut test = Expr::new(ExprKind::Constant(Value::Bool(true)), &self.span(range));
        for (limit, comparison) in [(&range.start, Comparison::GreaterOrEqual), (&range.end, upper)] {
            if let Some(limit) = limit {
                let limit = self.expr(limit, &value.ty)?;
                self.size += value.size;
                test = test.and(self.compare(value.clone(), comparison, limit)?);
            }
        }
        Ok(test)
    }
}

fn some_content(pattern: &Pat) -> Option<&Pat> {
    match pattern {
        Pat::TupleStruct(some) if some.path.is_ident("Some") && some.elems.len() == 1 => some.elems.first(),
        _ => None,
    }
}
