//! From written types to `Ty`.

use std::rc::Rc;

use syn::{GenericArgument, PathArguments, Type, TypeParamBound};

use super::ty::{Head, Ty};
use crate::code::names::segments;
use crate::code::{Definition, ImplId, Index, ModuleId, Namespace, Owner};

/// Aliases and associated types can be defined in a circle.
const MAX_DEPTH: u8 = 8;

/// What names mean where a type is written.
#[derive(Clone)]
pub(super) struct Scope<'a> {
    pub index: &'a Index,
    /// `None` for the standard library's signatures, in which every name is foreign.
    pub module: Option<ModuleId>,
    pub self_type: Ty,
    /// Each type parameter with its bounds.
    pub generics: Vec<(Rc<str>, Vec<Ty>)>,
    block: Option<ImplId>,
    depth: u8,
}

impl<'a> Scope<'a> {
    pub fn new(index: &'a Index, module: Option<ModuleId>) -> Self {
        Self { index, module, self_type: Ty::Unknown, generics: Vec::new(), block: None, depth: 0 }
    }

    /// Inside an impl or a trait.
    pub fn of_owner(index: &'a Index, module: ModuleId, owner: Owner) -> Self {
        let mut scope = Self::new(index, Some(module));
        match owner {
            Owner::Free => {}
            Owner::Impl(id) => {
                scope = scope.with(&index.impls[id].generics);
                scope.self_type = scope.lower(&index.impls[id].self_type);
                scope.block = Some(id);
            }
            Owner::Trait(id) => {
                scope = scope.with(&index.traits[id].generics);
                scope.self_type = Ty::Parameter("Self".into());
                scope.generics.push(("Self".into(), vec![Ty::new(Head::Trait(id), [])]));
            }
        }
        scope
    }

    pub fn with(mut self, generics: &syn::Generics) -> Self {
        let first = self.generics.len();
        self.generics
            .extend(generics.type_params().map(|param| (param.ident.to_string().into(), Vec::new())));
        for (offset, param) in generics.type_params().enumerate() {
            self.generics[first + offset].1 = self.bounds(&param.bounds);
        }
        for predicate in generics.where_clause.iter().flat_map(|clause| &clause.predicates) {
            let syn::WherePredicate::Type(predicate) = predicate else { continue };
            let (bounded, bounds) = (self.lower(&predicate.bounded_ty), self.bounds(&predicate.bounds));
            let mut generics = self.generics.iter_mut();
            if let Some((_, known)) = generics.find(|(name, _)| bounded == Ty::Parameter(name.clone())) {
                known.extend(bounds);
            }
        }
        self
    }

    pub fn bounds_of(&self, parameter: &str) -> &[Ty] {
        self.generics.iter().find(|(name, _)| **name == *parameter).map_or(&[], |(_, bounds)| bounds)
    }

    pub fn resolve(&self, path: &[String], namespace: Namespace) -> Option<Definition> {
        match self.module {
            Some(module) => self.index.resolve(module, path, namespace),
            None => Some(Definition::Foreign(path.to_vec())),
        }
    }

    pub fn lower(&self, ty: &Type) -> Ty {
        match ty {
            Type::Array(array) => Ty::new(Head::Array, [self.lower(&array.elem)]),
            Type::Slice(slice) => Ty::new(Head::Slice, [self.lower(&slice.elem)]),
            Type::Ptr(pointer) => Ty::new(Head::Pointer, [self.lower(&pointer.elem)]),
            Type::Reference(inner) => self.lower(&inner.elem).reference(inner.mutability.is_some()),
            Type::Tuple(tuple) => Ty::new(Head::Tuple, tuple.elems.iter().map(|element| self.lower(element))),
            Type::Paren(inner) => self.lower(&inner.elem),
            Type::Never(_) => Ty::Never,
            Type::Infer(_) => Ty::named("_"),
            Type::FnPtr(function) => self.function(&function.inputs, &function.output),
            Type::ImplTrait(syn::TypeImplTrait { bounds, .. })
            | Type::TraitObject(syn::TypeTraitObject { bounds, .. }) => {
                let telling = |bound: &Ty| bound.name().is_empty() || bound.name() == "Iterator";
                self.bounds(bounds).into_iter().find(telling).unwrap_or_else(|| Ty::named("dyn"))
            }
            Type::Path(path) if path.qself.is_none() => self.path(&path.path, path.path.segments.len()),
            _ => Ty::Unknown,
        }
    }

    pub fn output(&self, output: &syn::ReturnType) -> Ty {
        match output {
            syn::ReturnType::Default => Ty::unit(),
            syn::ReturnType::Type(_, ty) => self.lower(ty),
        }
    }

    /// The type that the path's first `length` segments name, with the arguments that are written.
    pub fn path(&self, path: &syn::Path, length: usize) -> Ty {
        let names = &segments(path)[..length];
        let is_parameter = self.generics.iter().any(|(name, _)| **name == *names[0]);
        match names {
            [name] if name == "Self" => return self.self_type.clone(),
            [name] if is_parameter => return Ty::Parameter(name.as_str().into()),
            [owner, name] if owner == "Self" => return self.associated(name),
            [owner, name] if is_parameter && name == "Item" => {
                let iterator = self.bounds_of(owner).iter().find(|bound| bound.name() == "Iterator");
                return iterator.map_or(Ty::Unknown, |iterator| iterator.argument(0));
            }
            _ if is_parameter => return Ty::Unknown,
            _ => {}
        }
        let written = &path.segments[length - 1].arguments;
        if let PathArguments::Parenthesized(call) = written {
            return self.function(&call.inputs, &call.output);
        }
        let arguments = self.arguments(written);
        match self.resolve(names, Namespace::Types) {
            Some(Definition::Type(id)) => Ty::new(Head::Own(id), arguments),
            Some(Definition::Trait(id)) => Ty::new(Head::Trait(id), []),
            Some(Definition::Alias(id)) if self.depth < MAX_DEPTH => {
                let alias = &self.index.aliases[id];
                let scope = Scope { depth: self.depth + 1, ..Scope::new(self.index, Some(alias.module)) };
                let scope = scope.with(&alias.generics);
                let names = scope.generics.iter().map(|(name, _)| name.clone());
                scope.lower(&alias.ty).substitute(&names.zip(arguments).collect::<Vec<_>>())
            }
            Some(Definition::Foreign(path)) => foreign(&path, arguments),
            _ => Ty::Unknown,
        }
    }

    /// The types among generic arguments, with those of `Item = T`.
    pub fn arguments(&self, arguments: &PathArguments) -> Vec<Ty> {
        match arguments {
            PathArguments::AngleBracketed(list) => self.bracketed(list),
            _ => Vec::new(),
        }
    }

    pub fn bracketed(&self, list: &syn::AngleBracketedGenericArguments) -> Vec<Ty> {
        let types = list.args.iter().filter_map(|argument| match argument {
            GenericArgument::Type(ty) | GenericArgument::AssocType(syn::AssocType { ty, .. }) => Some(ty),
            _ => None,
        });
        types.map(|ty| self.lower(ty)).collect()
    }

    fn associated(&self, name: &str) -> Ty {
        let Some(block) = self.block.filter(|_| self.depth < MAX_DEPTH) else { return Ty::Unknown };
        let siblings = self.index.impls[block].target.map_or(&[][..], |ty| &self.index.types[ty].impls);
        let blocks = std::iter::once(&block).chain(siblings);
        let mut types = blocks.flat_map(|&id| &self.index.impls[id].associated_types);
        let found = types.find(|(known, _)| known == name);
        found.map_or(Ty::Unknown, |(_, ty)| Scope { depth: self.depth + 1, ..self.clone() }.lower(ty))
    }

    fn function<'t>(
        &self,
        inputs: impl IntoIterator<Item = &'t syn::NamedArg>,
        output: &syn::ReturnType,
    ) -> Ty {
        Ty::new(
            Head::Function,
            inputs.into_iter().map(|input| self.lower(&input.ty)).chain([self.output(output)]),
        )
    }

    fn bounds<'t>(&self, bounds: impl IntoIterator<Item = &'t TypeParamBound>) -> Vec<Ty> {
        let paths = bounds.into_iter().filter_map(|bound| match bound {
            TypeParamBound::Trait(bound) => Some(self.path(&bound.path, bound.path.segments.len())),
            _ => None,
        });
        paths.collect()
    }
}

fn foreign(path: &[String], arguments: Vec<Ty>) -> Ty {
    let name = path[path.len() - 1].as_str();
    let module = path.len().checked_sub(2).map_or("", |at| path[at].as_str());
    let argument = |position: usize| arguments.get(position).cloned().unwrap_or_default();
    let iterator = |item| Ty::foreign("Iterator", [item]);
    match (module, name) {
        ("fmt", "Result") => Ty::foreign("Result", [Ty::unit(), Ty::named("Error")]),
        ("slice" | "btree_set" | "hash_set" | "vec_deque", "Iter" | "IterMut") => {
            iterator(argument(0).reference(name == "IterMut"))
        }
        ("vec", "IntoIter" | "Drain") => iterator(argument(0)),
        (_, "Iterator" | "IntoIterator" | "DoubleEndedIterator" | "ExactSizeIterator") => {
            iterator(argument(0))
        }
        ("parking_lot" | "spin", "Mutex" | "RwLock") => Ty::foreign("UnpoisonedLock", [argument(0)]),
        (_, "Chars") => iterator(Ty::named("char")),
        (_, "Peekable" | "Rev" | "Fuse" | "Skip" | "Take") if argument(0).name() == "Iterator" => argument(0),
        (_, "Enumerate") if argument(0).name() == "Iterator" => {
            iterator(Ty::new(Head::Tuple, [Ty::named("usize"), argument(0).argument(0)]))
        }
        _ => Ty::foreign(name, arguments),
    }
}
