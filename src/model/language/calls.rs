//! Calls in expressions: built-in functions and methods, and the model's own queries.

use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;

use super::expr::{constant, integer, truth};
use super::spelling::Mode;
use super::{Checked, Checker, Scope, Typed};
use crate::diagnostic::Diagnostic;
use crate::model::{Arithmetic, ClassId, Comparison, Expr, ExprKind, Method, Type, Value};
use crate::source::Span;

/// How deep queries may call queries. They are written out, so none can call itself.
const MAX_QUERY_DEPTH: usize = 16;

const IN_STATE: [&str; 4] = ["in_state", "In", "oclIsInState", "oclInState"];

const METHODS: &[&str] = &[
    "len",
    "is_empty",
    "contains",
    "first",
    "last",
    "get",
    "any",
    "all",
    "count",
    "is_some",
    "is_none",
    "is_some_and",
    "unwrap",
    "unwrap_or",
    "min",
    "max",
    "abs",
    "pow",
    "saturating_sub",
];

impl Checker<'_> {
    pub(super) fn function(&mut self, call: &syn::ExprCall, hint: &Type) -> Checked {
        let syn::Expr::Path(path) = &*call.func else { return self.unsupported(&call.func, "kind of call") };
        let name = path
            .path
            .segments
            .iter()
            .map(|segment| segment.ident.unraw().to_string())
            .collect::<Vec<_>>()
            .join("::");
        let (span, args) = (self.span(call), call.args.iter().collect::<Vec<_>>());
        match (&*name, &args[..], self.this(&span)) {
            ("Some", [content], _) => {
                let content =
                    self.expr(content, if let Type::Option(item) = hint { item } else { &Type::Opaque })?;
                Ok(Typed::new(ExprKind::Some(content.expr.into()), Type::Option(content.ty.into()), &span))
            }
            ("Vec::new", [], _) => self.list(std::iter::empty(), hint, &span),
            ("String::new", [], _) => Ok(constant(Value::Str("".into()), Type::Str, &span)),
            ("min" | "max" | "abs", [first, rest @ ..], _) => {
                let first = self.expr(first, hint)?;
                self.built_in(first, &name, rest, &span)
            }
            (_, _, Some(this @ Typed { ty: Type::Object(class), .. })) => {
                self.ask(this, class, &name, &args, &span)
            }
            _ => Err(Diagnostic::error(format!("nothing here is called `{name}`")).at(&self.span(path))),
        }
    }

    pub(super) fn method(&mut self, call: &syn::ExprMethodCall, hint: &Type) -> Checked {
        let (name, span, args) =
            (call.method.unraw().to_string(), self.span(call), call.args.iter().collect::<Vec<_>>());
        match (&*call.receiver, &*name, &args[..]) {
            (syn::Expr::Paren(range), "contains", [value]) if let syn::Expr::Range(range) = &*range.expr => {
                let value = self.expr(value, &Type::Opaque)?;
                Ok(truth(self.within(&value, range)?))
            }
            (syn::Expr::Path(math), "min" | "max" | "abs" | "pow", [first, rest @ ..])
                if math.path.is_ident("Math") =>
            {
                let first = self.expr(first, hint)?;
                self.built_in(first, &name, rest, &span)
            }
            (syn::Expr::MethodCall(filter), "count" | "size", [])
                if filter.args.len() == 1 && (filter.method == "filter" || filter.method == "select") =>
            {
                let list = self.expr(&filter.receiver, &Type::Opaque)?;
                self.built_in(list, "count", &[&filter.args[0]], &span)
            }
            (
                receiver,
                "clone" | "iter" | "copied" | "cloned" | "into" | "as_str" | "as_ref" | "to_owned",
                [],
            ) => self.expr(receiver, hint),
            (receiver, ..) => match self.expr(receiver, &Type::Opaque)? {
                object @ Typed { ty: Type::Object(class), .. } => {
                    self.ask(object, class, &name, &args, &span)
                }
                Typed { ty: Type::Opaque, .. } if self.scope.is_strict => {
                    Ok(constant(Value::Unknown, Type::Opaque, &span))
                }
                receiver => self.built_in(receiver, &name, &args, &span),
            },
        }
    }

    pub(super) fn macro_call(&mut self, call: &syn::Macro, hint: &Type) -> Checked {
        let error = |error| self.source.error(&error);
        if call.path.is_ident("vec") {
            let items = call
                .parse_body_with(Punctuated::<syn::Expr, syn::Token![,]>::parse_terminated)
                .map_err(error)?;
            self.list(items.iter(), hint, &self.span(call))
        } else if call.path.is_ident("matches") {
            let parts = |input: ParseStream| {
                let value: syn::Expr = input.parse()?;
                input.parse::<syn::Token![,]>()?;
                Ok((value, syn::Pat::parse_multi_with_leading_vert(input)?))
            };
            let (value, pattern) = call.parse_body_with(parts).map_err(error)?;
            let value = self.expr(&value, &Type::Opaque)?;
            self.nested(|checker| checker.matches(&value, &pattern)).map(truth)
        } else {
            self.unsupported(&call.path, "macro")
        }
    }

    /// `in_state`, or a query written out with its arguments in place of its parameters.
    fn ask(
        &mut self,
        object: Typed,
        class: ClassId,
        name: &str,
        args: &[&syn::Expr],
        span: &Span,
    ) -> Checked {
        if let (true, [state]) = (IN_STATE.contains(&name), args) {
            return self.in_state(object.expr, class, state, span);
        }
        let id = self
            .declarations
            .operation(class, name)
            .ok_or_else(|| self.declarations.no_operation(class, name, span))?;
        let operation = &self.declarations.system.operations[id];
        let Some(text) = self.declarations.queries.get(&id).filter(|_| !operation.is_event).cloned() else {
            let error = Diagnostic::error(format!("an expression cannot call `{name}`")).at(span);
            return Err(error.note(
                "it can call an operation that is no event and whose class gives it as `= expression`",
            ));
        };
        if self.depth == MAX_QUERY_DEPTH {
            return Err(
                Diagnostic::error(format!("`{name}` calls itself, or queries nest too deep")).at(span)
            );
        }
        let (parameters, returns) = (operation.parameters.clone(), operation.returns.clone());
        operation.check_arity(args.len(), span)?;
        let mut scope =
            Scope { next_slot: self.scope.next_slot, ..Scope::of_class(self.declarations, class) };
        for (parameter, arg) in parameters.iter().zip(args) {
            let value = self.expr(arg, &parameter.ty)?;
            scope.names.push((parameter.name.clone(), self.fit(value, &parameter.ty)?));
        }
        let source = self.declarations.sources.get(&text, Mode::Expression)?;
        let mut inner = Checker::new(self.declarations, &mut scope, &source);
        (inner.this, inner.size, inner.depth) = (Some(object), self.size, self.depth + 1);
        inner.nesting = self.nesting;
        let mut result = inner.expr(source.expression()?, &returns)?;
        (self.size, self.scope.next_slot) = (inner.size, scope.next_slot);
        result.expr.span = span.clone();
        Ok(if self.is_before == Some(true) { self.snapshot(result) } else { result })
    }

    fn in_state(&mut self, object: Expr, class: ClassId, state: &syn::Expr, span: &Span) -> Checked {
        let name = match state {
            syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(name), .. }) => name.value(),
            syn::Expr::Path(path) if let Some(last) = path.path.segments.last() => {
                last.ident.unraw().to_string()
            }
            _ => return Err(Diagnostic::error("expected a state's name").at(&self.span(state))),
        };
        let states = self.declarations.states.get(&class);
        let Some(&id) = states.and_then(|states| states.get(&name)) else {
            let mut known: Vec<_> = states.into_iter().flat_map(|states| states.keys()).collect();
            known.sort_unstable();
            let class = &self.declarations.system.classes[class].name;
            return Err(Diagnostic::error(format!("`{class}` has no state `{name}`"))
                .at(&self.span(state))
                .suggest(&name, known));
        };
        let typed = Typed::new(ExprKind::InState(object.into(), id), Type::Bool, span);
        Ok(if self.is_before == Some(true) { self.snapshot(typed) } else { typed })
    }

    fn built_in(&mut self, receiver: Typed, name: &str, args: &[&syn::Expr], span: &Span) -> Checked {
        let call = |method, operands| Expr::new(ExprKind::Method(method, operands), span);
        let number = Type::wide_integer();
        let (method, argument, ty) = match (&receiver.ty, name, args) {
            (Type::Str, "to_string", []) => return Ok(receiver),
            (Type::List { .. } | Type::Str, "len" | "size", []) => (Method::Len, None, number),
            (Type::List { .. } | Type::Str, "is_empty" | "isEmpty", []) => {
                (Method::IsEmpty, None, Type::Bool)
            }
            (Type::List { .. } | Type::Str, "notEmpty", []) => {
                return Ok(truth(call(Method::IsEmpty, vec![receiver.expr]).negated()));
            }
            (Type::List { item, .. }, "contains" | "includes", [_]) => {
                (Method::Contains, Some(Type::clone(item)), Type::Bool)
            }
            (Type::List { .. }, "excludes", [_]) => {
                return Ok(truth(self.built_in(receiver, "contains", args, span)?.expr.negated()));
            }
            (Type::Str, "contains", [_]) => (Method::Contains, Some(Type::Str), Type::Bool),
            (Type::List { item, .. }, "first", []) => (Method::First, None, Type::Option(item.clone())),
            (Type::List { item, .. }, "last", []) => (Method::Last, None, Type::Option(item.clone())),
            (Type::List { item, .. }, "get", [at]) => {
                let at = self.typed(at, &Type::integer())?;
                let exists =
                    at.clone().compare(Comparison::Less, call(Method::Len, vec![receiver.expr.clone()]));
                let some =
                    ExprKind::Some(Expr::new(ExprKind::Index(receiver.expr.into(), at.into()), span).into());
                let ty = Type::Option(item.clone());
                self.size *= 2;
                return self.either(
                    exists,
                    Typed::new(some, ty.clone(), span),
                    constant(Value::Option(None), ty, span),
                    span,
                );
            }
            (Type::List { .. }, "any" | "exists" | "all" | "forAll" | "count", [test]) => {
                return self.over_items(&receiver, name, test, span);
            }
            (Type::Option(_), "is_some" | "notEmpty", []) => (Method::IsSome, None, Type::Bool),
            (Type::Option(_), "is_none" | "isEmpty" | "oclIsUndefined", []) => {
                (Method::IsNone, None, Type::Bool)
            }
            (Type::Option(item), "unwrap", []) => (Method::Unwrap, None, Type::clone(item)),
            (Type::Option(item), "unwrap_or", [_]) => {
                (Method::UnwrapOr, Some(Type::clone(item)), Type::clone(item))
            }
            (Type::Option(item), "is_some_and", [test]) => {
                let content = Typed {
                    expr: call(Method::Unwrap, vec![receiver.expr.clone()]),
                    ty: Type::clone(item),
                    ..receiver
                };
                return Ok(truth(call(Method::IsSome, vec![receiver.expr]).and(self.apply(test, content)?)));
            }
            (Type::Int(_) | Type::Opaque, "min", [_]) => (Method::Min, Some(Type::integer()), number),
            (Type::Int(_) | Type::Opaque, "max", [_]) => (Method::Max, Some(Type::integer()), number),
            (Type::Int(_) | Type::Opaque, "pow", [_]) => (Method::Pow, Some(Type::integer()), number),
            (Type::Int(_) | Type::Opaque, "abs", []) => (Method::Abs, None, number),
            (Type::Int(int), "saturating_sub", [other])
                if !int.primitive.is_some_and(|name| name.starts_with('i')) =>
            {
                let other = self.typed(other, &number)?;
                let larger = call(Method::Max, vec![receiver.expr, other.clone()]);
                self.size *= 2;
                return Ok(Typed::new(
                    ExprKind::Arithmetic(Arithmetic::Subtract, larger.into(), other.into()),
                    number,
                    span,
                ));
            }
            (ty, ..) => {
                let message = format!(
                    "{} has no method `{name}` with {} arguments",
                    self.declarations.system.describe(ty),
                    args.len()
                );
                return Err(Diagnostic::error(message)
                    .at(span)
                    .suggest(name, METHODS.iter().filter(|known| **known != name)));
            }
        };
        let receiver =
            if receiver.ty == Type::Opaque { self.fit(receiver, &Type::integer())? } else { receiver };
        let mut operands = vec![receiver.expr];
        operands.extend(argument.map(|ty| self.typed(args[0], &ty)).transpose()?);
        Ok(Typed::new(ExprKind::Method(method, operands), ty, span))
    }

    /// A list is bounded, so a test of its items is written out for each position.
    fn over_items(&mut self, list: &Typed, name: &str, test: &syn::Expr, span: &Span) -> Checked {
        let Type::List { item, max_len } = &list.ty else { return self.unsupported(test, "test") };
        let len = Expr::new(ExprKind::Method(Method::Len, vec![list.expr.clone()]), span);
        let mut whole = match name {
            "count" => Typed { ty: Type::wide_integer(), ..integer(0, span) },
            _ => constant(Value::Bool(matches!(name, "all" | "forAll")), Type::Bool, span),
        };
        for at in 0..*max_len {
            let at = integer(at as i128, span).expr;
            let exists = at.clone().compare(Comparison::Less, len.clone());
            let item =
                Typed::new(ExprKind::Index(list.expr.clone().into(), at.into()), Type::clone(item), span);
            self.size += list.size;
            let holds = self.apply(test, Typed { size: list.size, ..item })?;
            whole.expr = match name {
                "count" => {
                    let one = self.either(exists.and(holds), integer(1, span), integer(0, span), span)?;
                    Expr::new(ExprKind::Arithmetic(Arithmetic::Add, whole.expr.into(), one.expr.into()), span)
                }
                "all" | "forAll" => whole.expr.and(exists.negated().or(holds)),
                _ => whole.expr.or(exists.and(holds)),
            };
        }
        Ok(whole)
    }

    /// Applies `|x| test`.
    fn apply(&mut self, closure: &syn::Expr, value: Typed) -> Checked<Expr> {
        match closure {
            syn::Expr::Closure(closure) if closure.inputs.len() == 1 => self.nested(|checker| {
                checker.matches(&value, &closure.inputs[0])?;
                checker.boolean(&closure.body)
            }),
            _ => Err(Diagnostic::error("expected a test such as `|x| x > 0`").at(&self.span(closure))),
        }
    }
}
