//! The types of expressions.

use syn::{BinOp, Expr, Lit, UnOp};

use super::*;

impl<'a> Checker<'a, '_> {
    /// Checks an expression whose value goes where `expected` is wanted.
    pub(super) fn expect(&mut self, expr: &'a Expr, expected: &Ty) -> Ty {
        self.visit(expr, Some(expected))
    }

    pub(super) fn infer(&mut self, expr: &'a Expr) -> Ty {
        self.visit(expr, None)
    }

    pub(super) fn visit(&mut self, expr: &'a Expr, expected: Option<&Ty>) -> Ty {
        let Some(setting) = self.enter(range::attributes(expr)) else { return Ty::Unknown };
        let position = self.body.nodes.len();
        self.body.positions.insert(std::ptr::from_ref(expr), position);
        self.body.nodes.push(Node {
            expr,
            range: range::expr(expr),
            ty: Ty::Unknown,
            meaning: Meaning::Other,
            statement: None,
            is_type_given: expected.is_some_and(|ty| ty.is_exact() && !ty.any(&is_stand_in)),
            is_open: false,
            is_constant: false,
            is_macro_argument: false,
            setting,
            parent: self.current,
        });
        let outer = (self.current.replace(position), std::mem::replace(&mut self.setting, setting));
        let ty = self.compute(expr, expected);
        self.body.nodes[position].is_open =
            ty != Ty::Unknown && self.shallow(&ty).is_unknown() && !matches!(expr, Expr::Path(_));
        if let Some(expected) = expected {
            self.coerce(expected, &ty);
        }
        (self.current, self.setting) = outer;
        self.body.nodes[position].is_constant = is_constant(&self.body, expr);
        self.body.nodes[position].ty = match expected {
            Some(expected) if ty.is_unknown() && expected.is_scalar() => expected.clone(),
            _ => ty.clone(),
        };
        ty
    }

    fn compute(&mut self, expr: &'a Expr, expected: Option<&Ty>) -> Ty {
        let wanted = expected.map(|ty| self.shallow(ty)).unwrap_or_default();
        match expr {
            Expr::Lit(literal) => self.literal(&literal.lit, expected),
            Expr::Path(path) => self.path_value(path),
            Expr::Paren(inner) => self.visit(&inner.expr, expected),
            Expr::Binary(binary) => self.binary(binary),
            Expr::Unary(unary) => self.unary(unary),
            Expr::Call(call) => self.call(call, expected),
            Expr::MethodCall(call) => self.method_call(call),
            Expr::Field(field) => self.field(field),
            Expr::Index(index) => self.index(index),
            Expr::Struct(value) => self.struct_literal(value),
            Expr::Macro(call) => self.macro_call(&call.mac),
            Expr::Closure(closure) => self.closure(closure, &wanted),
            Expr::Assign(assign) => {
                let place = self.infer(&assign.left);
                self.expect(&assign.right, &place);
                Ty::unit()
            }
            Expr::Reference(inner) => self.infer(&inner.expr).reference(inner.mutability.is_some()),
            Expr::RawAddr(inner) => Ty::new(Head::Pointer, [self.infer(&inner.expr)]),
            Expr::Cast(cast) => {
                self.infer(&cast.expr);
                self.written(&cast.ty)
            }
            Expr::Tuple(tuple) => {
                let wanted = if wanted.head() == Some(&Head::Tuple) { wanted.arguments() } else { &[] };
                let parts = tuple.elems.iter().enumerate().map(|(at, part)| self.visit(part, wanted.get(at)));
                Ty::new(Head::Tuple, parts.collect::<Vec<_>>())
            }
            Expr::Array(array) => Ty::new(Head::Array, [self.elements(&array.elems, &wanted)]),
            Expr::Repeat(repeat) => {
                let element = self.elements([&*repeat.expr], &wanted);
                let setting = Setting { is_const: true, ..self.setting };
                self.within(setting, |checker| checker.expect(&repeat.len, &Ty::named("usize")));
                Ty::new(Head::Array, [element])
            }
            Expr::Range(ends) => {
                let bound = self.elements(ends.start.iter().chain(&ends.end).map(|end| &**end), &Ty::Unknown);
                Ty::foreign("Range", (ends.start.is_some() || ends.end.is_some()).then_some(bound))
            }
            Expr::Try(syn::ExprTry { expr: inner, .. }) | Expr::Await(syn::ExprAwait { base: inner, .. }) => {
                let wrapper = self.infer(inner);
                match self.need(&wrapper) {
                    known if matches!(known.name(), "Option" | "Result" | "Future") => known.argument(0),
                    _ => self.derived_from(&wrapper),
                }
            }
            _ => self.control(expr, expected),
        }
    }

    /// As `unify`, with the compiler's coercions.
    pub(super) fn coerce(&mut self, expected: &Ty, actual: &Ty) {
        let (wanted, given) = (self.shallow(expected), self.shallow(actual));
        if expected.name() == "Iterator" && !given.is_unknown() && given != Ty::Never {
            let item = self.item_of(actual);
            return self.unify(&expected.argument(0), &item);
        }
        if wanted.is_reference() && given.is_reference() {
            let target = self.shallow(&wanted.argument(0));
            let mut steps = self.dereferences(&given.argument(0)).into_iter().skip(1);
            if self.shallow(&given.argument(0)).head() != target.head()
                && let Some(step) = steps.find(|step| step.head().is_some() && step.head() == target.head())
            {
                return self.unify(&target, &step);
            }
        }
        self.unify(expected, actual);
    }

    /// The one type of all these expressions.
    pub(super) fn elements(&mut self, elements: impl IntoIterator<Item = &'a Expr>, container: &Ty) -> Ty {
        let ty = if container.head() == Some(&Head::Array) { container.argument(0) } else { self.fresh() };
        for element in elements {
            self.expect(element, &ty);
        }
        ty
    }

    pub(super) fn literal(&mut self, literal: &Lit, expected: Option<&Ty>) -> Ty {
        let (suffix, fallback) = match literal {
            Lit::Int(number) => (number.suffix(), Ty::Integer),
            Lit::Float(number) => (number.suffix(), Ty::Float),
            Lit::Str(_) => return Ty::named("str").reference(false),
            Lit::ByteStr(_) => return Ty::new(Head::Array, [Ty::named("u8")]).reference(false),
            Lit::Byte(_) => return Ty::named("u8"),
            Lit::Char(_) => return Ty::named("char"),
            Lit::Bool(_) => return Ty::named("bool"),
            _ => return Ty::Unknown,
        };
        match expected {
            _ if !suffix.is_empty() => Ty::named(suffix),
            Some(expected) if self.shallow(expected).is_number() => expected.clone(),
            _ => {
                let born = self.here().start;
                self.inference.fresh(fallback, born)
            }
        }
    }

    fn binary(&mut self, binary: &'a syn::ExprBinary) -> Ty {
        use BinOp::*;
        let boolean = Ty::named("bool");
        if let And(_) | Or(_) = binary.op {
            self.expect(&binary.left, &boolean);
            // Not `within`: a `let` on the right binds beyond it.
            let branch = self.branch(vec![range::expr(&binary.left)], false);
            let outer = std::mem::replace(&mut self.setting, branch);
            self.expect(&binary.right, &boolean);
            self.setting = outer;
            return boolean;
        }
        let (left, right) = (self.infer(&binary.left), self.infer(&binary.right));
        let (left, right) = (self.behind_references(&left), self.behind_references(&right));
        let (left_top, right_top) = (self.shallow(&left), self.shallow(&right));
        let is_comparison = matches!(binary.op, Eq(_) | Ne(_) | Lt(_) | Le(_) | Gt(_) | Ge(_));
        let is_shift = matches!(binary.op, Shl(_) | Shr(_) | ShlAssign(_) | ShrAssign(_));
        let is_plain = |ty: &Ty| ty.is_scalar() || ty.is_unknown();
        let is_builtin = is_plain(&left_top) && is_plain(&right_top);
        if !is_shift && (is_builtin || is_comparison) {
            let (wanted, given) = if left == Ty::Unknown { (&right, &left) } else { (&left, &right) };
            self.unify(wanted, given);
        } else if !is_builtin {
            self.unify(&Ty::Unknown, &Ty::new(Head::Tuple, [left.clone(), right.clone()]));
        }
        match binary.op {
            _ if is_comparison => boolean,
            Add(_) | Sub(_) if is_builtin && left_top.is_unknown() => right,
            Add(_) | Sub(_) | Mul(_) | Div(_) | Rem(_) | BitAnd(_) | BitOr(_) | BitXor(_) | Shl(_)
            | Shr(_) => match left_top.own() {
                Some(_) => self.associated_type(&left_top, operator_trait(&binary.op), "Output"),
                None if is_builtin || matches!(left_top.name(), "String" | "Duration") => left,
                None => Ty::Unknown,
            },
            _ => Ty::unit(),
        }
    }

    fn unary(&mut self, unary: &'a syn::ExprUnary) -> Ty {
        let operand = self.infer(&unary.expr);
        if let UnOp::Deref(_) = unary.op {
            let pointer = self.need(&operand);
            return match pointer.head() {
                Some(Head::Pointer) => pointer.argument(0),
                _ => self.dereferenced(&pointer).unwrap_or_else(|| self.derived_from(&operand)),
            };
        }
        self.need(&operand);
        self.behind_references(&operand)
    }

    fn field(&mut self, field: &'a syn::ExprField) -> Ty {
        let base = self.infer(&field.base);
        let name = member_name(&field.member);
        let found = self.needed_dereferences(&base).into_iter().find_map(|step| match step.head()? {
            Head::Tuple => step.arguments().get(name.parse::<usize>().ok()?).cloned(),
            Head::Foreign(range) if range.starts_with("Range") => Some(step.argument(0)),
            _ => self.signatures.field(&step, None, &name),
        });
        found.unwrap_or_else(|| self.derived_from(&base))
    }

    fn index(&mut self, index: &'a syn::ExprIndex) -> Ty {
        let (base, key) = (self.infer(&index.expr), self.infer(&index.index));
        let is_range = self.shallow(&key).name().starts_with("Range");
        for step in self.needed_dereferences(&base) {
            if step.head() == Some(&Head::Slice) || matches!(step.name(), "str" | "VecDeque") {
                let position = if is_range { self.shallow(&key).argument(0) } else { key.clone() };
                self.unify(&Ty::named("usize"), &position);
                return if is_range || step.name() == "str" { step } else { step.argument(0) };
            }
            let value = match step.name() {
                "HashMap" | "BTreeMap" => step.argument(1),
                _ => self.associated_type(&step, "Index", "Output"),
            };
            if value != Ty::Unknown {
                self.unify(&Ty::Unknown, &key);
                return value;
            }
        }
        self.unify(&Ty::Unknown, &key);
        self.derived_from(&base)
    }

    fn struct_literal(&mut self, value: &'a syn::ExprStruct) -> Ty {
        let (ty, variant) = self.constructed(&value.path).unwrap_or_default();
        for field in &value.fields {
            let Some(mut setting) = self.enter(&field.attrs) else { continue };
            setting.is_frozen |= field.colon_token.is_none();
            let expected =
                self.signatures.field(&ty, variant, &member_name(&field.member)).unwrap_or_default();
            self.within(setting, |checker| checker.expect(&field.expr, &expected));
        }
        if let Some(rest) = &value.rest {
            self.expect(rest, &ty);
        }
        ty
    }

    fn closure(&mut self, closure: &'a syn::ExprClosure, wanted: &Ty) -> Ty {
        let count = closure.inputs.len();
        let is_described = wanted.head() == Some(&Head::Function) && wanted.arguments().len() == count + 1;
        // A closure that is passed on gets its types from the callee. One in a `let` gets them from its calls.
        let outer = self.current.and_then(|position| self.body.parent(&self.body.nodes[position]));
        let is_passed = outer.is_some_and(|outer| matches!(outer.expr, Expr::Call(_) | Expr::MethodCall(_)));
        let mut types: Vec<Ty> = (0..=count)
            .map(|at| match (is_described, is_passed && at < count) {
                (true, _) => wanted.argument(at),
                (false, true) => Ty::Unknown,
                (false, false) => self.fresh(),
            })
            .collect();
        if let syn::ReturnType::Type(_, written) = &closure.output {
            types[count] = self.written(written);
        }
        self.deferred(types[count].clone(), |checker| {
            let scope = range::expr(&closure.body);
            closure.inputs.iter().zip(&types).for_each(|(pattern, ty)| checker.bind(pattern, ty, &scope));
            checker.expect(&closure.body, &types[count]);
        });
        Ty::new(Head::Function, types)
    }

    /// Checks the body of a closure or an async block.
    pub(super) fn deferred(&mut self, result: Ty, check: impl FnOnce(&mut Self)) {
        let setting = Setting { closure: self.current, is_const: false, ..self.branch(Vec::new(), false) };
        self.body.closures.extend(self.current);
        let outer = std::mem::replace(&mut self.returns, result);
        self.within(setting, check);
        self.returns = outer;
    }

    fn behind_references(&self, ty: &Ty) -> Ty {
        match self.shallow(ty) {
            reference if reference.is_reference() => self.behind_references(&reference.argument(0)),
            _ => ty.clone(),
        }
    }
}

/// Whether the type stands for many that the compiler tells apart.
fn is_stand_in(ty: &Ty) -> bool {
    matches!(ty.name(), "Iterator" | "dyn") || matches!(ty.head(), Some(Head::Function | Head::Trait(_)))
}

pub(super) fn member_name(member: &syn::Member) -> String {
    match member {
        syn::Member::Named(name) => name.to_string(),
        syn::Member::Unnamed(position) => position.index.to_string(),
    }
}

fn operator_trait(operator: &BinOp) -> &'static str {
    super::trait_of(&quote::ToTokens::to_token_stream(operator).to_string())
}

/// Given that the expressions inside it are checked.
fn is_constant(body: &Body, expr: &Expr) -> bool {
    let is = |inner: &Expr| body.node(inner).is_some_and(|node| node.is_constant);
    match expr {
        Expr::Lit(_) => true,
        Expr::Path(_) => body.node(expr).is_none_or(|node| node.local().is_none()),
        Expr::Paren(syn::ExprParen { expr, .. })
        | Expr::Cast(syn::ExprCast { expr, .. })
        | Expr::Unary(syn::ExprUnary { expr, .. })
        | Expr::Repeat(syn::ExprRepeat { expr, .. })
        | Expr::Reference(syn::ExprReference { expr, mutability: None, .. }) => is(expr),
        Expr::Binary(binary) => is(&binary.right) && is(&binary.left),
        Expr::Array(syn::ExprArray { elems, .. }) | Expr::Tuple(syn::ExprTuple { elems, .. }) => {
            elems.iter().all(is)
        }
        Expr::Range(ends) => ends.start.iter().chain(&ends.end).all(|end| is(end)),
        Expr::Struct(value) => value.rest.is_none() && value.fields.iter().all(|field| is(&field.expr)),
        Expr::Call(call) => {
            body.node(expr).is_some_and(|node| matches!(node.meaning, Meaning::Constructor))
                && call.args.iter().all(is)
        }
        _ => false,
    }
}
