//! Expressions: names, operators, literals and conditionals.

use syn::ext::IdentExt;
use syn::{BinOp, UnOp};

use super::spelling::BEFORE;
use super::{Checked, Checker, Typed, Untyped};
use crate::diagnostic::Diagnostic;
use crate::model::{Arithmetic, ClassId, Comparison, Expr, ExprKind, IntType, SetupId, Type, Value};
use crate::source::Span;

/// The most nodes that one text may come to, with its queries and names written out.
const MAX_SIZE: usize = 100_000;

impl Checker<'_> {
    /// `hint` picks among enums that share a variant's name. `Opaque` says nothing.
    pub(super) fn expr(&mut self, expr: &syn::Expr, hint: &Type) -> Checked {
        self.operand(|checker| checker.node(expr, hint))
    }

    fn node(&mut self, expr: &syn::Expr, hint: &Type) -> Checked {
        let before = self.size;
        self.size += 1;
        if self.size > MAX_SIZE {
            return Err(Diagnostic::error("this is too large with its queries written out")
                .at(&self.source.text.span));
        }
        let typed = match expr {
            syn::Expr::Lit(literal) => self.literal(&literal.lit)?,
            syn::Expr::Path(path) => self.path(&path.path, hint)?,
            syn::Expr::Paren(inner) => {
                let mut typed = self.expr(&inner.expr, hint)?;
                typed.expr.span = self.source.place(inner.paren_token.span.join());
                typed
            }
            syn::Expr::Reference(syn::ExprReference { expr, .. })
            | syn::Expr::Cast(syn::ExprCast { expr, .. }) => self.expr(expr, hint)?,
            syn::Expr::Unary(unary) => self.unary(unary, hint)?,
            syn::Expr::Binary(binary) => self.binary(&binary.left, binary.op, &binary.right)?,
            syn::Expr::Assign(implication) => {
                let premise = self.boolean(&implication.left)?.negated();
                truth(premise.or(self.boolean(&implication.right)?))
            }
            syn::Expr::Field(field) => self.field(field, hint)?,
            syn::Expr::Index(index) => {
                let list = self.expr(&index.expr, &Type::Opaque)?;
                let item = self.item_type(&list)?;
                let at = self.typed(&index.index, &Type::integer())?;
                Typed::new(ExprKind::Index(list.expr.into(), at.into()), item, &self.span(index))
            }
            syn::Expr::Call(call) => self.function(call, hint)?,
            syn::Expr::MethodCall(call) => self.method(call, hint)?,
            syn::Expr::Macro(call) => self.macro_call(&call.mac, hint)?,
            syn::Expr::If(conditional) => self.conditional(conditional, hint)?,
            syn::Expr::Match(choice) => self.choice(choice, hint)?,
            syn::Expr::Let(test) => truth(self.let_test(test)?),
            syn::Expr::Block(block) => self.block_value(&block.block, hint)?,
            syn::Expr::Array(array) => self.list(array.elems.iter(), hint, &self.span(array))?,
            syn::Expr::Struct(record) => self.record(record)?,
            syn::Expr::Tuple(tuple) if tuple.elems.is_empty() => {
                constant(Value::Unit, Type::Unit, &self.span(tuple))
            }
            _ => return self.unsupported(expr, "kind of expression"),
        };
        Ok(Typed { size: self.size - before, ..typed })
    }

    pub(super) fn typed(&mut self, expr: &syn::Expr, wanted: &Type) -> Checked<Expr> {
        let typed = self.expr(expr, wanted)?;
        Ok(self.fit(typed, wanted)?.expr)
    }

    pub(super) fn boolean(&mut self, expr: &syn::Expr) -> Checked<Expr> {
        self.typed(expr, &Type::Bool)
    }

    /// Checks that `typed` can stand where `wanted` is expected. What has no type yet takes that one.
    pub(super) fn fit(&mut self, typed: Typed, wanted: &Type) -> Checked {
        if typed.ty.unify(wanted).is_none() {
            let system = &self.declarations.system;
            let message =
                format!("expected {}, found {}", system.describe(wanted), system.describe(&typed.ty));
            return Err(Diagnostic::error(message).at(&typed.expr.span));
        }
        if typed.ty == Type::Opaque && *wanted != Type::Opaque {
            let untyped = self.untyped(&typed.expr);
            untyped.iter().for_each(|&what| self.declarations.infer(what, wanted));
            if untyped.is_empty() && !self.scope.is_strict {
                return Err(Diagnostic::error("the model does not know this value").at(&typed.expr.span));
            }
        }
        Ok(typed)
    }

    /// The variable or parameters that `expr` names.
    pub(super) fn untyped(&self, expr: &Expr) -> Vec<Untyped> {
        let mut found = match &expr.kind {
            ExprKind::Local(slot) => {
                self.scope.operations.iter().map(|&id| Untyped::Parameter(id, slot.0 as usize)).collect()
            }
            ExprKind::Variable(owner, variable) if matches!(owner.kind, ExprKind::This) => {
                self.scope.class.map(|class| Untyped::Variable(class, *variable)).into_iter().collect()
            }
            _ => Vec::new(),
        };
        found.retain(|what| self.declarations.untyped.contains(what) || self.declarations.has_changed);
        found
    }

    pub(super) fn this(&self, span: &Span) -> Option<Typed> {
        self.this.clone().or_else(|| Some(Typed::new(ExprKind::This, Type::Object(self.scope.class?), span)))
    }

    pub(super) fn item_type(&self, list: &Typed) -> Checked<Type> {
        match &list.ty {
            Type::List { item, .. } => Ok(Type::clone(item)),
            Type::Opaque if self.scope.is_strict => Ok(Type::Opaque),
            other => Err(self.mismatch("a list", other, &list.expr.span)),
        }
    }

    pub(super) fn mismatch(&self, wanted: &str, found: &Type, span: &Span) -> Diagnostic {
        Diagnostic::error(format!("expected {wanted}, found {}", self.declarations.system.describe(found)))
            .at(span)
    }

    pub(super) fn literal(&mut self, literal: &syn::Lit) -> Checked {
        let span = self.source.place(literal.span());
        Ok(match literal {
            syn::Lit::Bool(literal) => constant(Value::Bool(literal.value), Type::Bool, &span),
            syn::Lit::Str(literal) => constant(Value::Str(literal.value().into()), Type::Str, &span),
            syn::Lit::Int(literal)
                if literal.suffix().is_empty() || IntType::primitive(literal.suffix()).is_some() =>
            {
                integer(literal.base10_parse().map_err(|error| self.source.error(&error))?, &span)
            }
            _ => return self.unsupported(literal, "kind of literal"),
        })
    }

    pub(super) fn path(&mut self, path: &syn::Path, hint: &Type) -> Checked {
        let mut names = path.segments.iter().rev().map(|segment| &segment.ident);
        let (Some(last), qualifier) = (names.next(), names.next()) else {
            return self.unsupported(path, "path");
        };
        let name = last.unraw().to_string();
        let Some(qualifier) = qualifier else {
            return self.name(&name, hint, &self.source.place(last.span()));
        };
        let (qualifier, span) = (qualifier.to_string(), self.span(path));
        match (self.declarations.types.get(&qualifier), IntType::primitive(&qualifier), &*name) {
            (Some(ty @ Type::Enum(declared)), ..) => variant(ty, &name, &span).ok_or_else(|| {
                Diagnostic::error(format!("`{qualifier}` has no variant `{name}`"))
                    .at(&span)
                    .suggest(&name, &declared.variants)
            }),
            (_, Some(int), "MAX") => Ok(integer(*int.range.end(), &span)),
            (_, Some(int), "MIN") => Ok(integer(*int.range.start(), &span)),
            _ => Err(Diagnostic::error(format!("the model has no enum `{qualifier}`"))
                .at(&span)
                .suggest(&qualifier, self.known_types())),
        }
    }

    fn name(&mut self, name: &str, hint: &Type, span: &Span) -> Checked {
        if let Some(mut known) = self.scope.find(name).cloned() {
            self.size += known.size;
            known.expr.span = span.clone();
            return Ok(known);
        }
        let this = self.this(span);
        if let Some(this @ Typed { ty: Type::Object(class), .. }) = &this {
            if name == "self" {
                return Ok(this.clone());
            }
            if self.declarations.variable(*class, name).is_some() {
                return self.variable(this.expr.clone(), *class, name, span);
            }
        }
        if name == "None" && variant(hint, name, span).is_none() {
            return Ok(constant(Value::Option(None), Type::Option(Type::Opaque.into()), span));
        }
        if self.declarations.objects.contains_key(name) {
            self.declarations.reaching_out.extend(self.scope.class);
        }
        let declarations = &self.declarations;
        let object = || {
            let &id = declarations.objects.get(name)?;
            let class = declarations.system.setups.get(SetupId::SYSTEM.index())?.objects[id].class;
            Some(Typed::new(ExprKind::Object(id), Type::Object(class), span))
        };
        match declarations.variants.get(name).map(Vec::as_slice) {
            _ if let Some(found) = variant(hint, name, span).or_else(object) => Ok(found),
            Some([(ty, at)]) => Ok(constant(Value::Enum(*at), ty.clone(), span)),
            Some(_) => Err(Diagnostic::error(format!("several enums have a variant `{name}`"))
                .at(span)
                .label("name the enum, as in `Enum::Variant`")),
            None => {
                let variables =
                    self.scope.class.iter().flat_map(|&class| &declarations.system.classes[class].variables);
                let mut known: Vec<_> = declarations
                    .variants
                    .keys()
                    .chain(declarations.objects.keys())
                    .filter(|_| self.scope.is_strict)
                    .collect();
                known.sort_unstable();
                let known = self
                    .scope
                    .names
                    .iter()
                    .map(|(name, _)| name)
                    .chain(variables.map(|it| &it.name))
                    .chain(known);
                Err(Diagnostic::error(format!("nothing here is called `{name}`"))
                    .at(span)
                    .suggest(name, known))
            }
        }
    }

    fn variable(&mut self, owner: Expr, class: ClassId, name: &str, span: &Span) -> Checked {
        let declared = &self.declarations.system.classes[class];
        let id = self.declarations.variable(class, name).ok_or_else(|| {
            let error = Diagnostic::error(format!("`{}` has no variable `{name}`", declared.name)).at(span);
            error.suggest(name, declared.variables.iter().map(|variable| &variable.name))
        })?;
        if self.declarations.untracked.contains(&(class, id)) {
            return Err(Diagnostic::error(format!("the model does not always know `{name}`")).at(span));
        }
        let typed = Typed::new(ExprKind::Variable(owner.into(), id), declared.variables[id].ty.clone(), span);
        Ok(if self.is_before == Some(true) { self.snapshot(typed) } else { typed })
    }

    fn field(&mut self, field: &syn::ExprField, hint: &Type) -> Checked {
        let syn::Member::Named(member) = &field.member else {
            return self.unsupported(field, "numbered field");
        };
        let (name, at) = (member.unraw().to_string(), self.source.place(member.span()));
        if name == BEFORE {
            if self.is_before.is_none() {
                return Err(Diagnostic::error("`@pre` belongs in a postcondition").at(&at));
            }
            let outer = self.is_before.replace(true);
            let before = self.expr(&field.base, hint);
            self.is_before = outer;
            return before;
        }
        let base = self.expr(&field.base, &Type::Opaque)?;
        let span = base.expr.span.through(&at);
        match &base.ty {
            &Type::Object(class) => {
                let mut typed = self.variable(base.expr, class, &name, &at)?;
                typed.expr.span = span;
                Ok(typed)
            }
            Type::Record(record) => match record.fields.iter().position(|(known, _)| *known == name) {
                Some(at) => {
                    Ok(Typed::new(ExprKind::Field(base.expr.into(), at), record.fields[at].1.clone(), &span))
                }
                None => Err(no_field(record, &name, &at)),
            },
            Type::List { .. } | Type::Str if name == "length" => Ok(Typed::new(
                ExprKind::Method(crate::model::Method::Len, vec![base.expr]),
                Type::wide_integer(),
                &span,
            )),
            Type::Opaque if self.scope.is_strict => Ok(constant(Value::Unknown, Type::Opaque, &span)),
            other => Err(self.mismatch("an object or a record", other, &base.expr.span)),
        }
    }

    fn unary(&mut self, unary: &syn::ExprUnary, hint: &Type) -> Checked {
        let start = self.span(&unary.op);
        match unary.op {
            UnOp::Not(_) => {
                let operand = self.boolean(&unary.expr)?;
                let span = start.through(&operand.span);
                Ok(Typed::new(ExprKind::Not(operand.into()), Type::Bool, &span))
            }
            UnOp::Neg(_) => {
                let operand = self.typed(&unary.expr, &Type::integer())?;
                let span = start.through(&operand.span);
                Ok(match operand.kind {
                    ExprKind::Constant(Value::Int(value)) => integer(value.saturating_neg(), &span),
                    _ => Typed::new(ExprKind::Negate(operand.into()), Type::wide_integer(), &span),
                })
            }
            _ => self.expr(&unary.expr, hint),
        }
    }

    pub(super) fn binary(&mut self, left: &syn::Expr, operator: BinOp, right: &syn::Expr) -> Checked {
        let comparison = match operator {
            BinOp::And(_) | BinOp::BitAnd(_) => {
                return Ok(truth(self.boolean(left)?.and(self.boolean(right)?)));
            }
            BinOp::Or(_) | BinOp::BitOr(_) => return Ok(truth(self.boolean(left)?.or(self.boolean(right)?))),
            BinOp::BitXor(_) | BinOp::BitXorAssign(_) => {
                return Ok(truth(self.boolean(left)?.compare(Comparison::NotEqual, self.boolean(right)?)));
            }
            BinOp::Eq(_) => Comparison::Equal,
            BinOp::Ne(_) => Comparison::NotEqual,
            BinOp::Lt(_) => Comparison::Less,
            BinOp::Le(_) => Comparison::LessOrEqual,
            BinOp::Gt(_) => Comparison::Greater,
            BinOp::Ge(_) => Comparison::GreaterOrEqual,
            BinOp::Add(_) => return self.arithmetic(left, Arithmetic::Add, right),
            BinOp::Sub(_) => return self.arithmetic(left, Arithmetic::Subtract, right),
            BinOp::Mul(_) => return self.arithmetic(left, Arithmetic::Multiply, right),
            BinOp::Div(_) => return self.arithmetic(left, Arithmetic::Divide, right),
            BinOp::Rem(_) => return self.arithmetic(left, Arithmetic::Remainder, right),
            _ => return self.unsupported(&operator, "operator"),
        };
        // People write `not x > 3` for the negation of the whole comparison.
        if let syn::Expr::Unary(syn::ExprUnary { op: not @ UnOp::Not(_), expr, .. }) = left
            && self.span(not).text().eq_ignore_ascii_case("not")
        {
            let whole = self.binary(expr, operator, right)?.expr;
            let span = self.span(not).through(&whole.span);
            return Ok(Typed::new(ExprKind::Not(whole.into()), Type::Bool, &span));
        }
        let left = self.expr(left, &Type::Opaque)?;
        let right = self.expr(right, &left.ty)?;
        self.compare(left, comparison, right).map(truth)
    }

    pub(super) fn compare(&mut self, left: Typed, comparison: Comparison, right: Typed) -> Checked<Expr> {
        let shared = match (&left.ty, &right.ty) {
            (Type::Opaque, Type::Opaque) if self.declarations.assumes() => Type::integer(),
            (Type::Opaque, known) | (known, _) => known.clone(),
        };
        Ok(self.fit(left, &shared)?.expr.compare(comparison, self.fit(right, &shared)?.expr))
    }

    pub(super) fn arithmetic(
        &mut self,
        left: &syn::Expr,
        operator: Arithmetic,
        right: &syn::Expr,
    ) -> Checked {
        let (left, right) = (self.typed(left, &Type::integer())?, self.typed(right, &Type::integer())?);
        let span = left.span.through(&right.span);
        Ok(Typed::new(ExprKind::Arithmetic(operator, left.into(), right.into()), Type::wide_integer(), &span))
    }

    fn conditional(&mut self, conditional: &syn::ExprIf, hint: &Type) -> Checked {
        let start = self.source.place(conditional.if_token.span);
        let Some((_, otherwise)) = &conditional.else_branch else {
            return Err(Diagnostic::error("this `if` needs an `else` to give a value").at(&start));
        };
        let (condition, then) = self.nested(|checker| {
            Ok::<_, Diagnostic>((
                checker.boolean(&conditional.cond)?,
                checker.block_value(&conditional.then_branch, hint)?,
            ))
        })?;
        let otherwise = self.expr(otherwise, if hint.is_known() { hint } else { &then.ty })?;
        let span = start.through(&otherwise.expr.span);
        self.either(condition, then, otherwise, &span)
    }

    pub(super) fn either(&mut self, condition: Expr, then: Typed, otherwise: Typed, span: &Span) -> Checked {
        let wanted = || self.declarations.system.describe(&then.ty);
        let ty = then
            .ty
            .unify(&otherwise.ty)
            .ok_or_else(|| self.mismatch(&wanted(), &otherwise.ty, &otherwise.expr.span))?;
        Ok(Typed::new(ExprKind::If(condition.into(), then.expr.into(), otherwise.expr.into()), ty, span))
    }

    /// `let`s, and then a value. Expressions change nothing, so a name can stand for its expression.
    fn block_value(&mut self, block: &syn::Block, hint: &Type) -> Checked {
        let Some((syn::Stmt::Expr(value, None), lets)) = block.stmts.split_last() else {
            return match &block.stmts[..] {
                [syn::Stmt::Macro(call)] => self.macro_call(&call.mac, hint),
                _ => Err(Diagnostic::error("this block needs to end in a value").at(&self.span(block))),
            };
        };
        self.nested(|checker| {
            for statement in lets {
                let syn::Stmt::Local(local) = statement else {
                    return checker.unsupported(statement, "statement in an expression");
                };
                let binding = checker.binding(local)?;
                checker.scope.names.push(binding);
            }
            checker.expr(value, hint)
        })
    }

    pub(super) fn list<'e>(
        &mut self,
        items: impl Iterator<Item = &'e syn::Expr>,
        hint: &Type,
        span: &Span,
    ) -> Checked {
        let mut item = if let Type::List { item, .. } = hint { Type::clone(item) } else { Type::Opaque };
        let mut exprs = Vec::new();
        for expr in items {
            let typed = self.expr(expr, &item)?;
            let typed = self.fit(typed, &item)?;
            item = item.unify(&typed.ty).unwrap_or(item);
            exprs.push(typed.expr);
        }
        let ty = Type::List { item: item.into(), max_len: exprs.len().max(super::DEFAULT_LIST_LEN) };
        Ok(Typed::new(ExprKind::List(exprs), ty, span))
    }

    fn record(&mut self, literal: &syn::ExprStruct) -> Checked {
        let (name, span) = (self.span(&literal.path), self.span(literal));
        let written = literal.path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default();
        let Some(Type::Record(record)) = self.declarations.types.get(&written).cloned() else {
            return Err(Diagnostic::error(format!("the model has no record `{written}`"))
                .at(&name)
                .suggest(&written, self.known_types()));
        };
        let base =
            literal.rest.as_ref().map(|rest| self.typed(rest, &Type::Record(record.clone()))).transpose()?;
        let mut fields: Vec<_> = (0..record.fields.len())
            .map(|at| Some(Expr::new(ExprKind::Field(base.clone()?.into(), at), &span)))
            .collect();
        for field in &literal.fields {
            let syn::Member::Named(member) = &field.member else {
                return self.unsupported(field, "numbered field");
            };
            let name = member.unraw().to_string();
            let at = record.fields.iter().position(|(known, _)| *known == name);
            let at = at.ok_or_else(|| no_field(&record, &name, &self.span(member)))?;
            fields[at] = Some(self.typed(&field.expr, &record.fields[at].1)?);
        }
        let fields = fields.into_iter().zip(&record.fields).map(|(field, (name, _))| {
            field.ok_or_else(|| Diagnostic::error(format!("this lacks the field `{name}`")).at(&span))
        });
        Ok(Typed::new(ExprKind::Record(fields.collect::<Checked<_>>()?), Type::Record(record), &span))
    }

    fn known_types(&self) -> Vec<&String> {
        let mut names: Vec<_> = self.declarations.types.keys().filter(|_| self.scope.is_strict).collect();
        names.sort_unstable();
        names
    }
}

pub(super) fn truth(expr: Expr) -> Typed {
    Typed { expr, ty: Type::Bool, size: 1 }
}

pub(super) fn constant(value: Value, ty: Type, span: &Span) -> Typed {
    Typed::new(ExprKind::Constant(value), ty, span)
}

pub(super) fn integer(value: i128, span: &Span) -> Typed {
    constant(Value::Int(value), Type::integers(value..=value), span)
}

pub(super) fn variant(ty: &Type, name: &str, span: &Span) -> Option<Typed> {
    let Type::Enum(declared) = ty else { return None };
    let at = declared.variants.iter().position(|variant| variant == name)?;
    Some(constant(Value::Enum(at as u32), ty.clone(), span))
}

fn no_field(record: &crate::model::RecordType, name: &str, span: &Span) -> Diagnostic {
    let error = Diagnostic::error(format!("`{}` has no field `{name}`", record.name)).at(span);
    error.suggest(name, record.fields.iter().map(|(known, _)| known))
}
