//! Calls: the crate's own are followed, and those of std that hold or test a state are known.

use syn::Expr;

use super::control::{either, returned};
use super::{Flow, Path, Paths, Value, Walker, merge, segments, source, then};
use crate::code::{Definition, Function, Owner, Receiver, Shape, TypeId};
use crate::init::machine::{Scalar, is_cell};

/// How deep calls are followed.
pub const MAX_DEPTH: usize = 8;

/// The most ways through a function that is no table.
const MAX_CASES: usize = 16;

/// Methods that give the same value, or a way to it.
const TRANSPARENT: [&str; 17] = [
    "lock",
    "borrow",
    "borrow_mut",
    "read",
    "write",
    "get_mut",
    "as_ref",
    "as_mut",
    "deref",
    "deref_mut",
    "unwrap",
    "expect",
    "unwrap_or_else",
    "map_err",
    "as_str",
    "as_deref",
    "as_deref_mut",
];
const COPYING: [&str; 8] = ["clone", "get", "load", "into", "to_owned", "to_string", "copied", "cloned"];

impl Walker<'_> {
    /// Walks the function's body. Its first argument is the receiver, if it has one.
    pub fn enter(self, function: &Function, arguments: Vec<Value>, mut path: Path) -> Paths {
        let Some(body) = function.body.as_ref().filter(|_| self.depth < MAX_DEPTH) else {
            return self.lost(path);
        };
        let own = match function.owner {
            Owner::Impl(block) => self.machine.lookup.index.impls[block].target,
            _ => arguments.first().and_then(type_of),
        };
        let inner = Self { scope: function.scope, own, depth: self.depth + 1, ..self };
        let (outer, mut arguments) = (std::mem::take(&mut path.locals), arguments.into_iter());
        if let Some(receiver) = function.receiver {
            let this = match arguments.next().unwrap_or_default() {
                this if receiver == Receiver::Value => path.read(this),
                Value::Place(key) => Value::Reference { key, is_mutable: receiver == Receiver::Mutable },
                this => this,
            };
            path.locals.push(("self".to_owned(), this));
        }
        for parameter in &function.parameters {
            let value = arguments.next().unwrap_or_default();
            path = inner.matches(&parameter.pattern, &value, "an argument", path).swap_remove(0).0;
        }
        let mut paths = returned(inner.block(body, path));
        paths.iter_mut().for_each(|(path, _)| path.locals.clone_from(&outer));
        merge(paths)
    }

    pub(super) fn call(self, call: &syn::ExprCall, path: Path) -> Paths {
        self.all(&call.args, path, |mut path, arguments| {
            let Expr::Path(callee) = &*call.func else { return self.opaque(path, &arguments) };
            let (index, names) = (self.machine.lookup.index, segments(&callee.path));
            let names: Vec<&str> = names.iter().map(String::as_str).collect();
            let owner = self.type_named(&segments(&callee.path)[..names.len() - 1]);
            let numbered =
                || arguments.iter().cloned().enumerate().map(|(at, it)| (at.to_string(), it)).collect();
            let value = match (self.resolve(&callee.path), &names[..], &arguments[..]) {
                (Some(Definition::Variant(ty, at)), ..) => Value::Variant(ty, at, numbered()),
                // A state that is kept as its number stands for itself.
                (_, [.., "from"], [state @ Value::Variant(ty, ..)])
                    if owner.is_none_or(|owner| owner == *ty) =>
                {
                    state.clone()
                }
                (Some(Definition::Function(id)), ..) => {
                    let is_followed =
                        arguments.iter().any(|it| *it != Value::Unknown) || arguments.is_empty();
                    let is_own =
                        owner.is_some_and(|ty| ty == self.machine.holder || ty == self.machine.states);
                    return if is_followed || is_own {
                        self.follow(&index.functions[id], arguments, path)
                    } else {
                        self.opaque(path, &[])
                    };
                }
                (_, [.., "default"], []) => match owner {
                    Some(ty) => return self.default_of(ty, path),
                    None => Value::Default,
                },
                (_, ["String", "new"], []) => Value::Default,
                (_, [.., holder, "new" | "from"], [content]) if is_cell(holder) || *holder == "String" => {
                    content.clone()
                }
                (_, ["Ok"], [content]) => Value::wrapped("Ok", content.clone()),
                (_, ["Err"], [content]) => Value::wrapped("Err", content.clone()),
                (_, ["Some"], [content]) => Value::wrapped("Some", content.clone()),
                (_, [.., "replace" | "take"], [place @ Value::Reference { .. }, rest @ ..]) => {
                    let old = path.read(place.clone());
                    self.write(&mut path, place, rest.first().cloned().unwrap_or(Value::Default));
                    old
                }
                _ => match self.type_named(&segments(&callee.path)) {
                    Some(ty) => Value::Record(ty, numbered()),
                    None => return self.opaque(path, &arguments),
                },
            };
            vec![(path, value)]
        })
    }

    pub(super) fn method_call(self, call: &syn::ExprMethodCall, path: Path) -> Paths {
        let name = call.method.to_string();
        then(self.expr(&call.receiver, path), |path, receiver| {
            self.all(&call.args, path, |path, arguments| {
                let ty = type_of(&path.read(receiver.clone()));
                let is_cell_access = matches!(receiver, Value::Place(_))
                    && self.machine.is_in_cell
                    && ty == Some(self.machine.states);
                let own = ty.and_then(|ty| self.machine.declared(ty).method(name.trim_start_matches("r#")));
                match own.filter(|method| !is_cell_access && method.receiver.is_some() && name != "clone") {
                    Some(method) => self.enter(method, [vec![receiver.clone()], arguments].concat(), path),
                    None => self.standard(call, &name, &receiver, &arguments, path),
                }
            })
        })
    }

    /// A function that is lent nothing and branches widely is a table of data, which tells nothing of the chart.
    fn follow(self, function: &Function, arguments: Vec<Value>, path: Path) -> Paths {
        let may_be_table = arguments.iter().all(|it| it.term().is_some() || *it == Value::Unknown);
        let fuel = self.fuel.get();
        let paths = self.enter(function, arguments, path.clone());
        let gives_state = paths.iter().any(|(_, value)| type_of(value) == Some(self.machine.states));
        if may_be_table && !gives_state && (paths.len() > MAX_CASES || self.fuel.get() == 0) {
            self.fuel.set(fuel);
            return vec![(path, Value::Unknown)];
        }
        paths
    }

    /// What the type's `Default` gives.
    pub(super) fn default_of(self, ty: TypeId, path: Path) -> Paths {
        let declared = self.machine.declared(ty);
        let value = match (declared.method("default"), &declared.declaration().shape) {
            (Some(function), _) => return self.enter(function, Vec::new(), path),
            (None, Shape::Enum(_)) if ty == self.machine.states => Value::Default,
            (None, Shape::Struct(_)) => Value::Record(
                ty,
                self.machine.field_names(ty).map(|name| (name.to_owned(), Value::Default)).collect(),
            ),
            _ => Value::Unknown,
        };
        vec![(path, value)]
    }

    fn standard(
        self,
        call: &syn::ExprMethodCall,
        name: &str,
        receiver: &Value,
        arguments: &[Value],
        mut path: Path,
    ) -> Paths {
        let this = path.read(receiver.clone());
        let given: Vec<Value> = arguments.iter().map(|it| path.read(it.clone())).collect();
        let key =
            if let Value::Place(key) | Value::Reference { key, .. } = receiver { Some(key) } else { None };
        let is_state = key == Some(&self.machine.state_key);
        let is_positive = matches!(this, Value::Wrapped("Ok" | "Some", _));
        let value = match (name, &this, &given[..]) {
            ("is_ok" | "is_some", Value::Wrapped(..), _) => Value::Bool(is_positive),
            ("is_err" | "is_none", Value::Wrapped(..), _) => Value::Bool(!is_positive),
            ("unwrap" | "expect" | "unwrap_or", Value::Wrapped(_, content), _) if is_positive => {
                (**content).clone()
            }
            ("unwrap_or", Value::Wrapped(..), [other]) => other.clone(),
            ("unwrap" | "expect", Value::Wrapped(..), _) => {
                return vec![(Path { flow: Flow::Panic, ..path }, Value::Unknown)];
            }
            ("ok" | "ok_or" | "ok_or_else" | "map_err" | "map", Value::Wrapped(_, content), _) => {
                let content = if name == "map" { Value::Unknown } else { (**content).clone() };
                Value::wrapped(if is_positive { "Ok" } else { "Err" }, content)
            }
            ("then_some", _, [content]) => {
                return either(path.fork(&this, || source(&call.receiver)), |path, holds| {
                    vec![(path, Value::wrapped(if holds { "Some" } else { "None" }, content.clone()))]
                });
            }
            ("set" | "store" | "replace" | "swap" | "take", ..) if is_state => {
                self.write(&mut path, receiver, given.first().cloned().unwrap_or(Value::Default));
                this
            }
            ("compare_exchange" | "compare_exchange_weak", _, [expected, new, ..]) if is_state => {
                return either(
                    path.fork(&this.binary("==", expected), || source(call)),
                    |mut path, holds| {
                        if holds {
                            self.write(&mut path, receiver, new.clone());
                        }
                        vec![(path, Value::wrapped(if holds { "Ok" } else { "Err" }, this.clone()))]
                    },
                );
            }
            ("eq", _, [other]) => this.binary("==", other),
            ("ne", _, [other]) => this.binary("!=", other),
            // No test takes a step that leaves a variable's range, so these never saturate or wrap.
            ("saturating_add" | "wrapping_add", _, [other]) => this.binary("+", other),
            ("checked_add", _, [other]) if this.term().is_some() => {
                Value::wrapped("Some", this.binary("+", other))
            }
            ("saturating_sub" | "min" | "max", Value::Term(_), [_]) | ("abs" | "len", Value::Term(_), []) => {
                this.method(name, &given, false)
            }
            ("is_empty", Value::Term(_), []) => this.method(name, &given, true),
            _ if COPYING.contains(&name) && (name != "get" || given.is_empty()) => this,
            _ if TRANSPARENT.contains(&name) && !matches!(this, Value::Wrapped(..)) => match key {
                Some(key) => Value::Reference { key: key.clone(), is_mutable: true },
                None => this,
            },
            _ => {
                let is_text =
                    key.and_then(|key| self.machine.variable(key)).is_some_and(|it| it.ty == Scalar::Text);
                if is_text || is_state && (name.starts_with("fetch_") || name == "update") {
                    self.write(&mut path, receiver, Value::Unknown);
                }
                return self.opaque(path, arguments);
            }
        };
        vec![(path, value)]
    }

    /// A call that is not followed. It may change what it is lent.
    fn opaque(self, mut path: Path, arguments: &[Value]) -> Paths {
        for lent in arguments.iter().filter(|it| matches!(it, Value::Reference { is_mutable: true, .. })) {
            self.write(&mut path, lent, Value::Unknown);
        }
        vec![(path, Value::Unknown)]
    }
}

fn type_of(value: &Value) -> Option<TypeId> {
    match value {
        Value::Object(ty, _) | Value::Variant(ty, ..) | Value::Record(ty, _) => Some(*ty),
        _ => None,
    }
}
