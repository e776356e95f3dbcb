//! Follows a method's source from one known state, down every branch that the state leaves open. No code is run.

mod bounds;
mod call;
mod control;
mod pattern;
mod value;

use std::cell::Cell;

use quote::ToTokens;
use syn::Expr;
use syn::spanned::Spanned;

pub use bounds::{essential, ranges};
pub use value::*;

use super::machine::{Machine, Scalar};
use crate::code::{Definition, ModuleId, Namespace, Shape, TypeId};

/// The most expressions that one walk looks at. Past it, the state counts as unknown.
const FUEL: usize = 10_000;
/// Once a machine's walks have looked at this many, the rest get `LAST_FUEL`, which only simple methods need.
const MACHINE_FUEL: usize = 60_000;
const LAST_FUEL: usize = 300;
/// The most ways that are followed out of one expression.
const MAX_PATHS: usize = 200;

#[derive(Clone, Copy)]
pub struct Walker<'w> {
    machine: &'w Machine<'w>,
    scope: ModuleId,
    /// What `Self` means.
    own: Option<TypeId>,
    depth: usize,
    fuel: &'w Cell<usize>,
}

impl Walker<'_> {
    /// Starts a walk at the crate's root.
    pub fn with<T>(machine: &Machine, walk: impl FnOnce(Walker) -> T) -> T {
        let given = if machine.walked.get() < MACHINE_FUEL { FUEL } else { LAST_FUEL };
        let fuel = Cell::new(given);
        let result = walk(Walker { machine, scope: machine.lookup.root(), own: None, depth: 0, fuel: &fuel });
        machine.walked.update(|walked| walked + given - fuel.get());
        result
    }

    pub fn value(self, expr: &Expr, path: Path) -> Paths {
        then(self.expr(expr, path), |path, value| vec![(path.clone(), path.read(value))])
    }

    /// Puts a value into the state, a variable, or each of those in a struct.
    pub fn write(self, path: &mut Path, place: &Value, value: Value) {
        match (place, path.read(value)) {
            (Value::Place(key) | Value::Reference { key, .. }, value) if *key == self.machine.state_key => {
                let state = self.machine.state_of(&value).map(|at| self.machine.state(at));
                path.store.insert(key.clone(), state.unwrap_or_default());
            }
            (Value::Place(key) | Value::Reference { key, .. }, value) => {
                let value = match (value, self.machine.variable(key).map(|it| &it.ty)) {
                    (Value::Default, Some(Scalar::Bool)) => Value::Bool(false),
                    (Value::Default, Some(Scalar::Text)) => Value::Text(String::new()),
                    (Value::Default, _) => Value::Int(0),
                    (value, _) if value.term().is_some() => value,
                    _ => Value::Unknown,
                };
                path.store.entry(key.clone()).and_modify(|old| *old = value);
            }
            (Value::Object(..), value) if value == *place => {}
            (Value::Object(ty, _), Value::Default) => {
                let made = self.default_of(*ty, path.clone());
                let value = if let [(_, only)] = &made[..] { only.clone() } else { Value::Unknown };
                self.write(path, place, value);
            }
            (Value::Object(..), Value::Record(_, fields)) => {
                for (name, value) in fields {
                    self.write(path, &self.field(path, place.clone(), &name), value);
                }
            }
            (Value::Object(_, prefix), _) => {
                let inside = path.store.iter_mut().filter(|(key, _)| key.starts_with(prefix));
                inside.for_each(|(_, value)| *value = Value::Unknown);
            }
            _ => {}
        }
        path.is_busy = true;
    }

    fn expr(self, expr: &Expr, path: Path) -> Paths {
        if self.fuel.replace(self.fuel.get().saturating_sub(1)) == 0 {
            return self.lost(path);
        }
        let paths = self.by_kind(expr, path);
        if paths.len() > MAX_PATHS {
            self.fuel.set(0);
            return self.lost(Path { clauses: Vec::new(), ..paths[0].0.clone() });
        }
        paths
    }

    fn lost(self, mut path: Path) -> Paths {
        path.store.insert(self.machine.state_key.clone(), Value::Unknown);
        vec![(Path { flow: Flow::Return(Value::Unknown), ..path }, Value::Unknown)]
    }

    fn by_kind(self, expr: &Expr, path: Path) -> Paths {
        let map = |inner: &Expr, path, change: &dyn Fn(&Path, Value) -> Value| {
            then(self.expr(inner, path), |path, value| vec![(path.clone(), change(&path, value))])
        };
        match expr {
            Expr::Lit(literal) => vec![(path, literal_value(&literal.lit))],
            Expr::Path(name) => self.named(&name.path, path),
            Expr::Paren(inner) => self.expr(&inner.expr, path),
            Expr::Group(inner) => self.expr(&inner.expr, path),
            Expr::Field(field) => {
                map(&field.base, path, &|path, base| self.field(path, base, &member(&field.member)))
            }
            Expr::Reference(reference) => map(&reference.expr, path, &|_, value| match value {
                Value::Place(key) => Value::Reference { key, is_mutable: reference.mutability.is_some() },
                value => value,
            }),
            Expr::Unary(unary) => map(&unary.expr, path, &|path, value| match (&unary.op, value) {
                (syn::UnOp::Deref(_), Value::Reference { key, .. }) => Value::Place(key),
                (syn::UnOp::Deref(_), value) => value,
                (syn::UnOp::Neg(_), value) => Value::Int(0).binary("-", &path.read(value)),
                (_, value) => match path.read(value) {
                    Value::Bool(flag) => Value::Bool(!flag),
                    Value::Term(term) if term.is_bool => Value::Term(term.negated()),
                    _ => Value::Unknown,
                },
            }),
            Expr::Cast(cast) => map(&cast.expr, path, &|path, value| {
                let value = path.read(value);
                let is_number = value.term().is_none_or(|term| !term.is_bool);
                if is_number && matches!(Scalar::of(&cast.ty), Some(Scalar::Int(_))) {
                    value
                } else {
                    Value::Unknown
                }
            }),
            Expr::Binary(binary) => self.binary(expr, binary, path),
            Expr::Assign(assign) => then(self.expr(&assign.right, path), |path, value| {
                let value = path.copy(value);
                self.assign(&assign.left, path, value)
            }),
            Expr::Tuple(tuple) => self.all(&tuple.elems, path, |path, items| {
                vec![(path.clone(), Value::Tuple(items.into_iter().map(|item| path.read(item)).collect()))]
            }),
            Expr::Struct(literal) => self.record(literal, path),
            Expr::Call(call) => self.call(call, path),
            Expr::MethodCall(call) => self.method_call(call, path),
            Expr::Macro(call) => self.macro_call(&call.mac, path),
            _ => self.control(expr, path),
        }
    }

    /// Evaluates each in turn, as arguments are.
    fn all<'e>(
        self,
        exprs: impl IntoIterator<Item = &'e Expr>,
        path: Path,
        finish: impl Fn(Path, Vec<Value>) -> Paths,
    ) -> Paths {
        let mut paths = vec![(path, Value::Tuple(Vec::new()))];
        for expr in exprs {
            paths = then(paths, |path, before| {
                then(self.expr(expr, path), |path, value| {
                    let items = Value::Tuple([items(before.clone()), vec![path.copy(value)]].concat());
                    vec![(path, items)]
                })
            });
        }
        then(paths, |path, all| finish(path, items(all)))
    }

    fn named(self, name: &syn::Path, path: Path) -> Paths {
        let local = name.get_ident().and_then(|name| path.locals.iter().rfind(|local| name == &local.0));
        if let Some((_, value)) = local {
            let value = value.clone();
            return vec![(path, value)];
        }
        let index = self.machine.lookup.index;
        match self.resolve(name) {
            Some(Definition::Variant(ty, at)) => vec![(path, Value::Variant(ty, at, Vec::new()))],
            Some(Definition::Constant(id))
                if !index.constants[id].is_static && self.depth < call::MAX_DEPTH =>
            {
                let constant = &index.constants[id];
                let inner = Self { scope: constant.module, depth: self.depth + 1, ..self };
                let values = constant.value.iter().flat_map(|value| inner.value(value, Path::default()));
                vec![(path, values.map(|(_, value)| value).next().unwrap_or_default())]
            }
            _ if name.is_ident("None") => vec![(path, Value::wrapped("None", Value::Unknown))],
            _ => vec![(path, Value::Unknown)],
        }
    }

    /// A value's name, which may be that of a type's variant, function or constant.
    fn resolve(self, name: &syn::Path) -> Option<Definition> {
        let (index, segments) = (self.machine.lookup.index, segments(name));
        let (last, before) = segments.split_last()?;
        let variant = |ty: TypeId| match &index.types[ty].shape {
            Shape::Enum(variants) => {
                variants.iter().position(|it| it.name == *last).map(|at| Definition::Variant(ty, at))
            }
            _ => None,
        };
        let Some(ty) = self.type_named(before) else {
            let found = [Namespace::Values, Namespace::Types]
                .into_iter()
                .filter_map(|space| index.resolve(self.scope, &segments, space));
            let mut found = found.filter(|found| !matches!(found, Definition::Foreign(_)));
            return found
                .next()
                .or_else(|| variant(self.machine.states).filter(|_| before.is_empty() && last != "None"));
        };
        let mut constants = index.types[ty].impls.iter().flat_map(|&block| &index.impls[block].constants);
        (variant(ty))
            .or_else(|| {
                index.methods(ty).find(|&id| index.functions[id].name == *last).map(Definition::Function)
            })
            .or_else(|| {
                constants.find(|&&id| index.constants[id].name == *last).map(|&id| Definition::Constant(id))
            })
    }

    fn type_named(self, segments: &[String]) -> Option<TypeId> {
        if segments == ["Self"] { self.own } else { self.machine.type_named(self.scope, segments) }
    }

    fn field(self, path: &Path, base: Value, name: &str) -> Value {
        let Value::Object(ty, prefix) = base else { return path.read(base).field(name) };
        let key = format!("{prefix}{name}");
        match self.machine.part(ty, name) {
            _ if !self.machine.is_handle(ty) && path.store.contains_key(&key) => Value::Place(key),
            Some(part) if part == self.machine.holder && self.machine.is_handle(ty) => {
                Value::Object(part, String::new())
            }
            Some(part) if path.store.keys().any(|it| it.starts_with(&format!("{key}."))) => {
                Value::Object(part, key + ".")
            }
            _ => Value::Unknown,
        }
    }

    fn binary(self, whole: &Expr, binary: &syn::ExprBinary, path: Path) -> Paths {
        let operator = binary.op.to_token_stream().to_string();
        if matches!(&*operator, "&&" | "||") {
            return self
                .branch(whole, path)
                .into_iter()
                .map(|(path, holds)| (path, Value::Bool(holds)))
                .collect();
        }
        let updating = operator.strip_suffix('=').filter(|rest| !matches!(*rest, "=" | "!" | "<" | ">"));
        self.all([&*binary.left, &*binary.right], path, |path, operands| {
            let [left, right] = [0, 1].map(|at| path.read(operands[at].clone()));
            let value = left.binary(updating.unwrap_or(&operator), &right);
            if updating.is_some() { self.assign(&binary.left, path, value) } else { vec![(path, value)] }
        })
    }

    fn assign(self, target: &Expr, mut path: Path, value: Value) -> Paths {
        let named = if let Expr::Path(name) = target { name.path.get_ident() } else { None };
        if let Some(local) = named.and_then(|name| path.locals.iter_mut().rfind(|local| name == &local.0)) {
            local.1 = value;
            return vec![(path, Value::Unknown)];
        }
        then(self.expr(target, path), |mut path, place| {
            // It may be a part of a local, such as a variant's field.
            let is_followed = matches!(place, Value::Place(_) | Value::Object(..));
            let root = source(target)
                .trim_start_matches(['*', '('])
                .split(['.', '[', ')'])
                .next()
                .map(str::to_owned);
            let local = path.locals.iter_mut().rfind(|local| !is_followed && Some(&local.0) == root.as_ref());
            if let Some(local) =
                local.filter(|local| !matches!(local.1, Value::Object(..) | Value::Reference { .. }))
            {
                local.1 = Value::Unknown;
            }
            self.write(&mut path, &place, value.clone());
            vec![(path, Value::Unknown)]
        })
    }

    fn record(self, literal: &syn::ExprStruct, path: Path) -> Paths {
        let exprs = literal.fields.iter().map(|field| &field.expr).chain(literal.rest.as_deref());
        self.all(exprs, path, |path, values| {
            let names = literal.fields.iter().map(|field| member(&field.member));
            let mut fields: Vec<(String, Value)> = names.zip(values.iter().cloned()).collect();
            let rest = values.get(literal.fields.len());
            let value = match (self.type_named(&segments(&literal.path)), self.resolve(&literal.path)) {
                (Some(ty), _) => {
                    let omitted =
                        self.machine.field_names(ty).filter(|name| fields.iter().all(|it| it.0 != *name));
                    let taken = |name: &str| match rest? {
                        Value::Default => Some((name.to_owned(), Value::Default)),
                        rest => Some((name.to_owned(), path.copy(self.field(&path, rest.clone(), name)))),
                    };
                    let omitted: Vec<_> = omitted.filter_map(taken).collect();
                    fields.extend(omitted);
                    Value::Record(ty, fields)
                }
                (_, Some(Definition::Variant(ty, at))) => Value::Variant(ty, at, fields),
                _ => Value::Unknown,
            };
            vec![(path, value)]
        })
    }
}

/// Goes on along the paths that have not left.
fn then(paths: Paths, mut next: impl FnMut(Path, Value) -> Paths) -> Paths {
    let each = |(path, value): (Path, Value)| {
        if path.flow == Flow::On { next(path, value) } else { vec![(path, Value::Unknown)] }
    };
    paths.into_iter().flat_map(each).collect()
}

fn items(tuple: Value) -> Vec<Value> {
    if let Value::Tuple(items) = tuple { items } else { Vec::new() }
}

fn literal_value(literal: &syn::Lit) -> Value {
    match literal {
        syn::Lit::Bool(flag) => Value::Bool(flag.value),
        syn::Lit::Byte(byte) => Value::Int(byte.value().into()),
        syn::Lit::Int(int) if !int.suffix().starts_with('f') => {
            int.base10_parse().map_or(Value::Unknown, Value::Int)
        }
        // Other characters mean something to a diagram.
        syn::Lit::Str(text) if text.value().chars().all(char::is_alphanumeric) => Value::Text(text.value()),
        _ => Value::Unknown,
    }
}

pub fn segments(path: &syn::Path) -> Vec<String> {
    path.segments.iter().map(|segment| segment.ident.to_string()).collect()
}

fn member(member: &syn::Member) -> String {
    member.to_token_stream().to_string().trim_start_matches("r#").to_owned()
}

/// As it was written, on one line.
pub fn source(node: &impl ToTokens) -> String {
    let text = node.span().source_text().unwrap_or_else(|| node.to_token_stream().to_string());
    text.split_whitespace().collect::<Vec<_>>().join(" ").replace(" .", ".")
}
