//! The types of a crate that hold a state enum, and where in them the state and the variables lie.

use heck::ToSnakeCase;
use quote::ToTokens;

use super::walk::{Value, segments};
use crate::code::{Definition, Field, Function, ModuleId, Namespace, Receiver, Shape, TypeId, Variant};
use crate::model::IntType;
use crate::source::words;
use crate::subject::{Declared, Lookup};

pub struct Machine<'a> {
    pub lookup: &'a Lookup<'a>,
    /// A struct, or the enum itself.
    pub holder: TypeId,
    pub states: TypeId,
    /// The holder's field, or `self`.
    pub state_key: String,
    /// Whether the field wraps the state in a cell, a lock or an atomic.
    pub is_in_cell: bool,
    pub variables: Vec<Variable>,
    pub handles: Vec<Handle<'a>>,
    /// How many expressions its walks have looked at.
    pub walked: std::cell::Cell<usize>,
    default: Option<usize>,
    discriminants: Vec<i128>,
}

/// A field of the holder, or of a struct inside it, that a model can follow.
#[derive(Clone)]
pub struct Variable {
    /// As in `config.limit`.
    pub key: String,
    pub ty: Scalar,
}

#[derive(Clone, PartialEq)]
pub enum Scalar {
    Bool,
    Int(IntType),
    Text,
}

/// A type that refers to the holder, and through which its state is changed.
pub struct Handle<'a> {
    pub ty: TypeId,
    /// The holder's method that gives it, perhaps among others.
    pub source: &'a Function,
}

impl<'a> Machine<'a> {
    /// Every enum, and every field that holds one. Their methods may turn out never to change them.
    pub fn candidates(lookup: &'a Lookup<'a>) -> Vec<Self> {
        let mut found = Vec::new();
        let is_states = |ty: &TypeId| matches!(&lookup.index.types[*ty].shape, Shape::Enum(variants) if variants.len() > 1);
        for holder in lookup.types().filter_map(Declared::in_crate) {
            if is_states(&holder) {
                found.push(Self::new(lookup, holder, holder, "self", false));
            }
            for field in fields(lookup, holder) {
                let (inner, wrappers) = unwrapped(&field.ty);
                let is_number = inner
                    .last()
                    .is_some_and(|name| name.starts_with("Atomic") || IntType::primitive(name).is_some());
                let is_named_after =
                    |ty: &TypeId| lookup.index.types[*ty].name.to_snake_case().ends_with(&field.name);
                let states = match is_number {
                    true => {
                        lookup.types().filter_map(Declared::in_crate).filter(is_states).find(is_named_after)
                    }
                    false => type_named(lookup, lookup.index.types[holder].module, &inner).filter(is_states),
                };
                let is_in_cell =
                    wrappers.iter().any(|name| name != "Box") || is_number && Scalar::of(&field.ty).is_none();
                found.extend(states.map(|states| Self::new(lookup, holder, states, &field.name, is_in_cell)));
            }
        }
        found
    }

    pub fn name(&self) -> &'a str {
        self.declared(self.holder).name()
    }

    pub fn is_enum(&self) -> bool {
        self.holder == self.states
    }

    pub fn variants(&self) -> &'a [Variant] {
        if let Shape::Enum(variants) = &self.lookup.index.types[self.states].shape { variants } else { &[] }
    }

    pub fn declared(&self, ty: TypeId) -> Declared<'a> {
        Declared::of_crate(self.lookup.index, ty)
    }

    pub fn type_named(&self, scope: ModuleId, segments: &[String]) -> Option<TypeId> {
        type_named(self.lookup, scope, segments)
    }

    /// What `self` is in the holder's methods.
    pub fn this(&self) -> Value {
        if self.is_enum() {
            Value::Place(self.state_key.clone())
        } else {
            Value::Object(self.holder, String::new())
        }
    }

    pub fn state(&self, at: usize) -> Value {
        Value::Variant(self.states, at, Vec::new())
    }

    pub fn state_of(&self, value: &Value) -> Option<usize> {
        match value {
            Value::Variant(ty, at, _) if *ty == self.states => Some(*at),
            Value::Int(number) => self.discriminants.iter().position(|it| it == number),
            Value::Default => self.default,
            _ => None,
        }
    }

    pub fn variable(&self, key: &str) -> Option<&Variable> {
        self.variables.iter().find(|variable| variable.key == key)
    }

    pub fn is_handle(&self, ty: TypeId) -> bool {
        self.handles.iter().any(|handle| handle.ty == ty)
    }

    pub fn field_names(&self, ty: TypeId) -> impl Iterator<Item = &'a str> + use<'a> {
        fields(self.lookup, ty).iter().map(|field| field.name.as_str())
    }

    /// The crate's type in a field, behind any references and cells.
    pub fn part(&self, ty: TypeId, name: &str) -> Option<TypeId> {
        let field = fields(self.lookup, ty).iter().find(|field| field.name == name)?;
        self.type_named(self.lookup.index.types[ty].module, &unwrapped(&field.ty).0)
    }

    fn new(
        lookup: &'a Lookup<'a>,
        holder: TypeId,
        states: TypeId,
        state_key: &str,
        is_in_cell: bool,
    ) -> Self {
        let (variables, handles, walked, discriminants) = Default::default();
        let state_key = state_key.to_owned();
        let mut machine = Self {
            lookup,
            holder,
            states,
            state_key,
            is_in_cell,
            variables,
            handles,
            walked,
            default: None,
            discriminants,
        };
        machine.read_attributes();
        machine.add_variables(holder, "");
        let gives = |ty: TypeId| {
            let name = machine.declared(ty).name();
            let sources = machine.declared(holder).methods().filter(|method| {
                method.receiver == Some(Receiver::Shared)
                    && method.parameters.is_empty()
                    && method
                        .return_type()
                        .is_some_and(|returned| type_words(returned).iter().any(|word| word == name))
            });
            sources.min_by_key(|method| method.return_type().map(|returned| type_words(returned).len()))
        };
        let refers = |ty: &TypeId| {
            *ty != holder && machine.field_names(*ty).any(|name| machine.part(*ty, name) == Some(holder))
        };
        let handles = lookup.types().filter_map(Declared::in_crate).filter(|_| is_in_cell).filter(refers);
        machine.handles = handles.filter_map(|ty| Some(Handle { ty, source: gives(ty)? })).collect();
        machine
    }

    /// The index keeps neither `#[default]` nor discriminants.
    fn read_attributes(&mut self) {
        let (index, declared) = (self.lookup.index, self.declared(self.states));
        let text = &index.file_of(declared.declaration().module).text[declared.declaration().range.clone()];
        let Ok(parsed) = syn::parse_str::<syn::ItemEnum>(text) else { return };
        let (mut next, variants) = (Some(0), self.variants());
        for variant in &parsed.variants {
            if let Some((_, value)) = &variant.discriminant {
                next = syn::parse2::<syn::LitInt>(value.to_token_stream())
                    .and_then(|it| it.base10_parse::<i128>())
                    .ok();
            }
            let Some(at) = variants.iter().position(|it| variant.ident == it.name) else { continue };
            self.discriminants.push(next.unwrap_or(i128::MIN));
            next = next.and_then(|number| number.checked_add(1));
            if variant.attrs.iter().any(|attribute| attribute.path().is_ident("default")) {
                self.default = Some(at);
            }
        }
        let made = declared
            .method("default")
            .and_then(|function| function.body.as_ref())
            .map(type_words)
            .unwrap_or_default();
        self.default = self.default.or_else(|| variants.iter().position(|it| made.contains(&it.name)));
    }

    fn add_variables(&mut self, ty: TypeId, prefix: &str) {
        for field in fields(self.lookup, ty) {
            let key = format!("{prefix}{}", field.name);
            if let Some(ty) = Scalar::of(&field.ty).filter(|_| key != self.state_key) {
                self.variables.push(Variable { key, ty });
            } else if let Some(part) =
                self.part(ty, &field.name).filter(|_| prefix.is_empty() && unwrapped(&field.ty).1.is_empty())
            {
                self.add_variables(part, &format!("{key}."));
            }
        }
    }
}

impl Variable {
    /// In the model.
    pub fn name(&self) -> String {
        crate::subject::identifier(&self.key.replace('.', "_")).replace("r#", "the_")
    }
}

impl Scalar {
    pub fn of(ty: &syn::Type) -> Option<Self> {
        match ty {
            syn::Type::Reference(text) if text.mutability.is_none() && type_words(&text.elem) == ["str"] => {
                Some(Self::Text)
            }
            syn::Type::Path(name) => match &*name.path.get_ident()?.to_string() {
                "bool" => Some(Self::Bool),
                "String" => Some(Self::Text),
                name => IntType::primitive(name).map(Self::Int),
            },
            _ => None,
        }
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::Int(int) => int.primitive.unwrap_or("int"),
            Self::Text => "String",
        }
    }
}

/// Whether the type of this name only holds another.
pub fn is_cell(name: &str) -> bool {
    ["Box", "Rc", "Arc", "Cell", "RefCell", "Mutex", "RwLock"].contains(&name) || name.starts_with("Atomic")
}

/// The path of the type inside, and the references and cells around it, outermost first.
pub fn unwrapped(mut ty: &syn::Type) -> (Vec<String>, Vec<String>) {
    let mut wrappers = Vec::new();
    loop {
        let name = match ty {
            syn::Type::Reference(reference) => {
                wrappers.push("&".to_owned());
                ty = &reference.elem;
                continue;
            }
            syn::Type::Path(name) => segments(&name.path),
            _ => Vec::new(),
        };
        match (name.last(), type_arguments(ty).first()) {
            (Some(last), Some(inner)) if is_cell(last) => {
                wrappers.push(last.clone());
                ty = inner;
            }
            _ => return (name, wrappers),
        }
    }
}

/// The types in a path's angle brackets, or in a tuple.
pub fn type_arguments(ty: &syn::Type) -> Vec<&syn::Type> {
    let arguments = match ty {
        syn::Type::Tuple(tuple) => return tuple.elems.iter().collect(),
        syn::Type::Path(name) => name.path.segments.last().map(|last| &last.arguments),
        _ => None,
    };
    let Some(syn::PathArguments::AngleBracketed(list)) = arguments else { return Vec::new() };
    list.args
        .iter()
        .filter_map(|it| if let syn::GenericArgument::Type(ty) = it { Some(ty) } else { None })
        .collect()
}

pub fn type_words(code: &impl ToTokens) -> Vec<String> {
    words(&code.to_token_stream().to_string()).map(str::to_owned).collect()
}

/// At the crate's root, as in a binding, a name needs no import if only one type has it.
pub fn type_named(lookup: &Lookup, scope: ModuleId, segments: &[String]) -> Option<TypeId> {
    let name = segments.last()?;
    match lookup.index.resolve(scope, segments, Namespace::Types) {
        Some(Definition::Type(ty)) => Some(ty),
        Some(Definition::Alias(alias)) => {
            let alias = &lookup.index.aliases[alias];
            let target = unwrapped(&alias.ty);
            let found = lookup
                .index
                .resolve(alias.module, &target.0, Namespace::Types)
                .filter(|_| target.1.is_empty() && !target.0.is_empty());
            if let Some(Definition::Type(ty)) = found { Some(ty) } else { None }
        }
        _ if scope == lookup.root() && segments.len() == 1 => {
            lookup.types().find(|ty| ty.name() == name)?.in_crate()
        }
        _ => None,
    }
}

pub fn fields<'a>(lookup: &Lookup<'a>, ty: TypeId) -> &'a [Field] {
    if let Shape::Struct(fields) = &lookup.index.types[ty].shape { &fields.list } else { &[] }
}
