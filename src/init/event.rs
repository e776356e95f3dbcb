//! A machine's methods as events: their parameters in a model, and the code that calls them.

use heck::ToSnakeCase;

use super::machine::{Machine, Scalar, type_arguments, type_words, unwrapped};
use super::sample::{Sampler, is_callable, is_fallible, last_name, variant_code};
use super::walk::{Term, Value, source};
use crate::code::{Function, ModuleId, Owner, Reach, Receiver, Shape, TypeId};
use crate::subject::identifier;

/// The most events that one method becomes, with one for each variant of the enums that it takes.
const MAX_EVENTS_OF_A_METHOD: usize = 48;

pub struct Event<'a> {
    pub name: String,
    pub method: &'a Function,
    /// The holder, or one of its handles.
    pub receiver: TypeId,
    pub parameters: Vec<(String, Scalar)>,
    /// One for each of the method's parameters.
    pub arguments: Vec<Value>,
    pub call: Call,
    pub successor: Successor,
}

#[derive(Clone, PartialEq)]
pub enum Call {
    Conventional,
    Code(String),
    /// With the reason why none could be written.
    Blank(String),
}

/// Where the method leaves the machine.
#[derive(Clone, Copy, PartialEq)]
pub enum Successor {
    InPlace,
    /// `Self`
    Returned,
    /// `(Self, T)`
    First,
    /// `Result<Self, Self>`
    Either,
    /// `Result<Self, E>` or `Option<Self>`. A refusal may lose the object.
    IfAccepted {
        is_lost: bool,
    },
}

/// One way to fill a parameter, or all of a method's.
#[derive(Clone, Default)]
struct Filling {
    code: Vec<String>,
    values: Vec<Value>,
    parameters: Vec<(String, Scalar)>,
    /// What the event's name gains.
    suffix: String,
    is_custom: bool,
    /// Why no call can be written.
    lack: Option<String>,
}

impl Machine<'_> {
    /// How bindings name the holder, or a handle.
    pub fn variable_for(&self, ty: TypeId) -> String {
        if ty == self.holder {
            "self".to_owned()
        } else {
            identifier(&self.declared(ty).name().to_snake_case())
        }
    }
}

/// Of the methods that are at least as visible as `reach`.
pub fn events<'a>(machine: &Machine<'a>, reach: Reach) -> Vec<Event<'a>> {
    let (index, mut events) = (machine.lookup.index, Vec::<Event>::new());
    for receiver in [machine.holder].into_iter().chain(machine.handles.iter().map(|handle| handle.ty)) {
        let is_offered = |method: &&Function| match method.owner {
            Owner::Impl(block) if index.impls[block].trait_path.is_some() => {
                index.impls[block].own_trait.is_some()
            }
            Owner::Impl(_) => method.visibility.reach as u8 >= reach as u8,
            _ => method.body.is_some(),
        };
        let gives_handle = |method: &Function| {
            let words = method.return_type().map(type_words).unwrap_or_default();
            machine
                .handles
                .iter()
                .any(|handle| words.iter().any(|word| word == machine.declared(handle.ty).name()))
        };
        for method in machine
            .declared(receiver)
            .methods()
            .filter(is_offered)
            .filter(|it| is_callable(it) && !gives_handle(it))
        {
            let is_known = events.iter().any(|it| it.receiver == receiver && it.method.name == method.name);
            let maker =
                Maker { machine, receiver, method, sampler: Sampler::new(machine.lookup, machine.holder) };
            for mut event in maker.events().into_iter().filter(|_| !is_known) {
                if events.iter().any(|other| other.name == event.name) && event.call != Call::Conventional {
                    event.name =
                        format!("{}_{}", machine.declared(receiver).name().to_snake_case(), event.name);
                }
                events.push(event);
            }
        }
    }
    events
}

struct Maker<'m, 'a> {
    machine: &'m Machine<'a>,
    receiver: TypeId,
    method: &'a Function,
    sampler: Sampler<'a>,
}

impl<'a> Maker<'_, 'a> {
    fn events(&self) -> Vec<Event<'a>> {
        let Some(successor) = self.successor() else { return Vec::new() };
        let event = |filling: Filling, call| Event {
            name: format!("{}{}", self.method.name, filling.suffix),
            method: self.method,
            receiver: self.receiver,
            parameters: filling.parameters,
            arguments: filling.values,
            call,
            successor,
        };
        let call = |filling: &Filling| {
            filling.lack.clone().map_or_else(|| self.call(successor, filling), Call::Blank)
        };
        self.fillings().into_iter().map(|filling| event(filling.clone(), call(&filling))).collect()
    }

    /// `None` if the method is no step in the life of one object.
    fn successor(&self) -> Option<Successor> {
        let receiver = self.method.receiver.filter(|it| *it != Receiver::Wrapped)?;
        let is_copy =
            self.machine.declared(self.receiver).declaration().derives.iter().any(|name| name == "Copy");
        let is_consumed = receiver == Receiver::Value && !is_copy;
        let is_own = |ty: &syn::Type| self.receiver == self.machine.holder && self.sampler.is_owner(ty);
        let successor = match self.method.return_type().map(|ty| (ty, type_arguments(ty))) {
            _ if receiver == Receiver::Mutable => Successor::InPlace,
            Some((ty, _)) if is_own(ty) => Successor::Returned,
            Some((syn::Type::Tuple(_), items)) if items.len() == 2 && is_own(items[0]) => Successor::First,
            Some((ty, items)) if is_fallible(ty) && items.len() == 2 && items.iter().all(|it| is_own(it)) => {
                Successor::Either
            }
            Some((ty, items)) if is_fallible(ty) && items.first().is_some_and(|it| is_own(it)) => {
                Successor::IfAccepted { is_lost: is_consumed }
            }
            _ if is_consumed => return None,
            _ => Successor::InPlace,
        };
        // A struct that makes another of its kind from a reference only copies itself.
        (successor == Successor::InPlace || receiver == Receiver::Value || self.machine.is_enum())
            .then_some(successor)
    }

    fn call(&self, successor: Successor, filling: &Filling) -> Call {
        let receiver = self.machine.variable_for(self.receiver);
        let call = format!("{receiver}.{}({})", identifier(&self.method.name), filling.code.join(", "));
        let is_plain = !filling.is_custom && self.receiver == self.machine.holder;
        let is_by_value = self.method.receiver == Some(Receiver::Value);
        Call::Code(match successor {
            Successor::InPlace if is_plain => return Call::Conventional,
            Successor::Returned | Successor::Either | Successor::IfAccepted { is_lost: true }
                if is_plain && is_by_value =>
            {
                return Call::Conventional;
            }
            Successor::InPlace => call,
            Successor::Returned => format!("self = {call}"),
            Successor::First => format!("let (next, output) = {call}; self = next; output"),
            Successor::Either => {
                format!("match {call} {{ Ok(next) => Ok(self = next), Err(next) => Err(self = next) }}")
            }
            Successor::IfAccepted { is_lost: true } => format!("self = {call}.into_iter().next().unwrap()"),
            Successor::IfAccepted { is_lost: false } => format!("{call}.map(|next| self = next)"),
        })
    }

    fn fillings(&self) -> Vec<Filling> {
        let generics = &self.method.signature.generics;
        let is_inferred = |name: &syn::Ident| {
            self.method.parameters.iter().any(|it| type_words(&it.ty).iter().any(|word| name == word))
        };
        let open = generics.type_params().find(|it| !is_inferred(&it.ident));
        let lack = open.map(|open| format!("it needs a type for `{}`", open.ident));
        let mut all = vec![Filling { lack, ..Filling::default() }];
        for (parameter, at) in self.method.parameters.iter().zip(1..) {
            let name = parameter.name.clone().unwrap_or_else(|| format!("argument{at}"));
            let mut ways = self.variants(&parameter.ty);
            if ways.is_empty() || ways.len() * all.len() > MAX_EVENTS_OF_A_METHOD {
                let way = self.single(&name, &parameter.ty, self.method.module);
                ways = vec![way.unwrap_or_else(|| Filling {
                    values: vec![Value::Unknown],
                    lack: Some(format!("nothing shows how to make its `{name}: {}`", source(&parameter.ty))),
                    ..Filling::default()
                })];
            }
            all = all
                .iter()
                .flat_map(|before| ways.iter().map(|way| before.clone().then(way.clone())))
                .collect();
        }
        all
    }

    /// A parameter of the model if it is a scalar, and else a fixed value.
    fn single(&self, name: &str, ty: &syn::Type, scope: ModuleId) -> Option<Filling> {
        let Some(scalar) = self.sampler.scalar(ty) else {
            let code = vec![self.sampler.value(ty, scope, false)?];
            return Some(Filling {
                code,
                values: vec![Value::Unknown],
                is_custom: true,
                ..Filling::default()
            });
        };
        let name = name.trim_start_matches('_').to_snake_case();
        let types =
            [self.machine.holder].into_iter().chain(self.machine.handles.iter().map(|handle| handle.ty));
        let mut taken = types
            .map(|ty| self.machine.declared(ty).name().to_snake_case())
            .chain(self.machine.variables.iter().map(|it| it.name()));
        let is_taken = taken.any(|taken| taken == name)
            || identifier(&name) != name
            || ["next", "output", "result"].contains(&&*name);
        let name = if is_taken { format!("new_{name}") } else { name };
        Some(Filling {
            code: vec![if matches!(ty, syn::Type::Reference(_)) { format!("&{name}") } else { name.clone() }],
            values: vec![Value::Term(Term::typed(&name, &scalar))],
            parameters: vec![(name, scalar)],
            ..Filling::default()
        })
    }

    /// One for each variant that can be made, if the type is one of the crate's enums.
    fn variants(&self, ty: &syn::Type) -> Vec<Filling> {
        let (path, wrappers) = unwrapped(ty);
        let id = if last_name(ty) == "Self" {
            Some(self.receiver)
        } else {
            self.machine.type_named(self.method.module, &path)
        };
        let Some(id) = id.filter(|_| wrappers.iter().all(|it| it == "&")) else { return Vec::new() };
        let declaration = self.machine.declared(id).declaration();
        let Shape::Enum(variants) = &declaration.shape else { return Vec::new() };
        let borrow = match ty {
            syn::Type::Reference(reference) if reference.mutability.is_some() => "&mut ",
            syn::Type::Reference(_) => "&",
            _ => "",
        };
        let filling = |(at, variant): (usize, &crate::code::Variant)| {
            let mut inner = Filling::default();
            for field in &variant.fields.list {
                let name = match field.name.parse::<usize>() {
                    Ok(0) => "value".to_owned(),
                    Ok(at) => format!("value{at}"),
                    Err(_) => field.name.clone(),
                };
                inner = inner.then(self.single(&name, &field.ty, declaration.module)?);
            }
            let names = variant.fields.list.iter().map(|field| field.name.clone());
            Some(Filling {
                code: vec![format!(
                    "{borrow}{}",
                    variant_code(&self.sampler.name_of(id), variant, &inner.code)
                )],
                values: vec![Value::Variant(id, at, names.zip(inner.values).collect())],
                parameters: inner.parameters,
                suffix: format!("_{}", variant.name.to_snake_case()),
                is_custom: true,
                lack: None,
            })
        };
        variants.iter().enumerate().filter_map(filling).collect()
    }
}

impl Filling {
    /// Two parameters of one name are one, and get the same value.
    fn then(mut self, next: Self) -> Self {
        self.code.extend(next.code);
        self.values.extend(next.values);
        let known = self.parameters.clone();
        self.parameters
            .extend(next.parameters.into_iter().filter(|it| known.iter().all(|known| known.0 != it.0)));
        Self {
            suffix: self.suffix + &next.suffix,
            is_custom: self.is_custom || next.is_custom,
            lack: self.lack.or(next.lack),
            ..self
        }
    }
}
