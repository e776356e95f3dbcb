//! Finds the code that a model's names stand for, in the helpers and then in the crate under test.

use crate::code::{
    CrateId, Definition, Field, Function, Index, ModuleId, Namespace, Owner, Reach, Receiver, Shape, TypeId,
    Visibility,
};

use super::snippet::{Role, identifier, words};

pub struct Lookup<'a> {
    pub index: &'a Index,
    pub krate: CrateId,
    pub helpers: Option<&'a Index>,
}

/// A type of the crate or of the helpers.
#[derive(Clone, Copy)]
pub struct Declared<'a> {
    index: &'a Index,
    id: TypeId,
    is_helper: bool,
}

/// A field, or a method that only reads, as an expression of `self`.
pub struct Reading<'a> {
    pub text: String,
    pub name: &'a str,
    pub ty: &'a syn::Type,
    pub is_private: bool,
    scope: ModuleId,
}

impl<'a> Lookup<'a> {
    pub fn root(&self) -> ModuleId {
        self.index.root_module(self.krate).expect("the crate under test was read")
    }

    /// The crate's own types that a path can name.
    pub fn types(&self) -> impl Iterator<Item = Declared<'a>> + use<'a> {
        let (index, krate) = (self.index, self.krate);
        named_types(index, false).filter(move |ty| index.modules[index.types[ty.id].module].krate == krate)
    }

    pub fn helper_types(&self) -> impl Iterator<Item = Declared<'a>> + use<'a> {
        self.helpers.into_iter().flat_map(|helpers| named_types(helpers, true))
    }

    /// Every type that this path or bare name could mean.
    pub fn find(&self, path: &syn::Path) -> Vec<Declared<'a>> {
        let is_named = |ty: &Declared| path.segments.len() == 1 && path.segments[0].ident == ty.name();
        let helper = self.helper_types().find(is_named);
        match helper.or_else(|| resolve(self.index, self.root(), path, false)) {
            Some(found) => vec![found],
            None => self.types().filter(is_named).collect(),
        }
    }

    /// How the driver writes the type of this name.
    pub fn path_of(&self, name: &str) -> String {
        let name = identifier(name);
        match syn::parse_str(&name).map(|path| self.find(&path)).as_deref() {
            Ok([only]) => only.path(),
            _ => name,
        }
    }

    /// The type that a reading gives, behind references.
    pub fn type_of(&self, owner: Declared<'a>, reading: &Reading) -> Option<Declared<'a>> {
        let mut ty = reading.ty;
        while let syn::Type::Reference(reference) = ty {
            ty = &reference.elem;
        }
        let syn::Type::Path(syn::TypePath { path, .. }) = ty else { return None };
        let found = resolve(owner.index, reading.scope, path, owner.is_helper);
        found.or_else(|| self.find(path).pop().filter(|_| owner.is_helper))
    }

    /// Whether code about `owner` names a private field, or a private method of `owner`.
    pub fn is_private(&self, text: &str, owner: Option<Declared>) -> bool {
        words(text).iter().any(|word| match word.role {
            Role::Field => {
                let own = owner.filter(|owner| owner.field(&word.name).is_some());
                let all = || self.types().chain(self.helper_types()).collect();
                let holders: Vec<Declared> = own.map_or_else(all, |own| vec![own]);
                let hidden =
                    holders.iter().filter_map(|ty| Some(ty.hides(&ty.field(&word.name)?.visibility)));
                hidden.reduce(|a, b| a && b).unwrap_or(false)
            }
            Role::Member => {
                owner.is_some_and(|ty| ty.method(&word.name).is_some_and(|method| ty.hides_method(method)))
            }
            Role::Free { .. } => false,
        })
    }
}

impl<'a> Declared<'a> {
    pub fn of_crate(index: &'a Index, id: TypeId) -> Self {
        Self { index, id, is_helper: false }
    }

    pub fn name(self) -> &'a str {
        &self.index.types[self.id].name
    }

    /// `None` for a type of the helpers.
    pub fn in_crate(self) -> Option<TypeId> {
        (!self.is_helper).then_some(self.id)
    }

    pub fn declaration(self) -> &'a crate::code::Type {
        &self.index.types[self.id]
    }

    pub fn path(self) -> String {
        let root = if self.is_helper { "self" } else { "crate" };
        item_path(self.index, root, self.declaration().module, self.name())
    }

    pub fn methods(self) -> impl Iterator<Item = &'a Function> {
        let own = self.index.methods(self.id);
        let traits =
            self.declaration().impls.iter().filter_map(move |&block| self.index.impls[block].own_trait);
        let provided = traits.flat_map(move |id| self.index.traits[id].functions.iter().copied());
        own.chain(provided).map(move |id| &self.index.functions[id]).filter(|method| !method.is_test)
    }

    /// By its name in the model or in Rust's style.
    pub fn method(self, name: &str) -> Option<&'a Function> {
        let snake = heck::AsSnakeCase(name).to_string();
        let named = |name: &str| self.methods().find(|method| method.name == name);
        named(name).or_else(|| named(&snake))
    }

    pub fn field(self, name: &str) -> Option<&'a Field> {
        let snake = heck::AsSnakeCase(name).to_string();
        self.fields().iter().find(|field| field.name == name || field.name == snake)
    }

    pub fn has_variant(self, name: &str) -> bool {
        matches!(&self.declaration().shape, Shape::Enum(variants) if variants.iter().any(|variant| variant.name == name))
    }

    pub fn has_default(self) -> bool {
        self.declaration().derives.iter().any(|name| name == "Default") || self.method("default").is_some()
    }

    /// Public ones first, and getters before fields.
    pub fn readings(self) -> Vec<Reading<'a>> {
        let getters = self.methods().filter(|method| {
            method.receiver == Some(Receiver::Shared)
                && method.parameters.is_empty()
                && method.signature.asyncness.is_none()
        });
        let getters = getters.filter_map(|getter| {
            Some(Reading {
                text: format!("self.{}()", identifier(&getter.name)),
                name: &getter.name,
                ty: getter.return_type()?,
                is_private: self.hides_method(getter),
                scope: getter.module,
            })
        });
        let fields = self.fields().iter().map(|field| Reading {
            text: format!("self.{}", member(&field.name)),
            name: &field.name,
            ty: &field.ty,
            is_private: self.hides(&field.visibility),
            scope: self.declaration().module,
        });
        let mut readings: Vec<Reading> = getters.chain(fields).collect();
        readings.sort_by_key(|reading| reading.is_private);
        readings
    }

    /// The getter or field of this name.
    pub fn reading(self, name: &str) -> Option<Reading<'a>> {
        let snake = heck::AsSnakeCase(name).to_string();
        let names = [name.to_owned(), format!("get_{snake}"), snake];
        self.readings().into_iter().find(|reading| names.iter().any(|name| name == reading.name))
    }

    fn fields(self) -> &'a [Field] {
        match &self.declaration().shape {
            Shape::Struct(fields) => &fields.list,
            Shape::Enum(_) | Shape::Union(_) => &[],
        }
    }

    fn hides(self, visibility: &Visibility) -> bool {
        !self.is_helper && visibility.reach == Reach::Private
    }

    fn hides_method(self, method: &Function) -> bool {
        is_inherent(self.index, method) && self.hides(&method.visibility)
    }
}

/// Whether the function's visibility is its own rather than a trait's.
pub fn is_inherent(index: &Index, function: &Function) -> bool {
    match function.owner {
        Owner::Free => true,
        Owner::Impl(block) => index.impls[block].trait_path.is_none(),
        Owner::Trait(_) => false,
    }
}

pub fn item_path(index: &Index, root: &str, module: ModuleId, name: &str) -> String {
    let names = index.modules[module].path.iter().map(String::as_str).chain([name]);
    names.fold(root.to_owned(), |path, name| format!("{path}::{}", identifier(name)))
}

/// A field's name or position, as it is written after a dot.
pub fn member(name: &str) -> String {
    if name.parse::<usize>().is_ok() { name.to_owned() } else { identifier(name) }
}

fn named_types(index: &Index, is_helper: bool) -> impl Iterator<Item = Declared<'_>> {
    let types =
        TypeId::enumerate(&index.types).filter(|(_, ty)| !ty.is_test && !index.modules[ty.module].is_block);
    types.map(move |(id, _)| Declared { index, id, is_helper })
}

fn resolve<'a>(index: &'a Index, scope: ModuleId, path: &syn::Path, is_helper: bool) -> Option<Declared<'a>> {
    let segments: Vec<String> = path.segments.iter().map(|segment| segment.ident.to_string()).collect();
    match index.resolve(scope, &segments, Namespace::Types)? {
        Definition::Type(id) => Some(Declared { index, id, is_helper }),
        Definition::Alias(alias) => match &index.aliases[alias].ty {
            syn::Type::Path(target) if target.path != *path => {
                resolve(index, index.aliases[alias].module, &target.path, is_helper)
            }
            _ => None,
        },
        _ => None,
    }
}
