//! The signatures of the project's functions and of the standard library's common ones, by receiver and name.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::lower::Scope;
use super::ty::{Head, Ty};
use crate::code::{Fields, FunctionId, ImplId, Index, Owner, Receiver, Shape, TypeId};

pub struct Signature {
    /// `None` in the standard library.
    pub function: Option<FunctionId>,
    pub self_type: Ty,
    /// The impl's type parameters and then the function's own, each with its bounds.
    pub generics: Vec<(Rc<str>, Vec<Ty>)>,
    /// How many of them are the function's own.
    pub own_generics: usize,
    pub receiver: Option<Receiver>,
    pub parameters: Vec<Ty>,
    pub output: Ty,
}

/// With the head of its type. An impl for every type has none.
type Method = (Option<Head>, Rc<Signature>);

/// What typing any body needs to know of the whole project.
pub struct Signatures<'a> {
    pub index: &'a Index,
    own: Vec<Rc<Signature>>,
    /// By name.
    methods: FxHashMap<String, Vec<Method>>,
    standard_functions: FxHashMap<String, Rc<Signature>>,
    standard_types: FxHashSet<Head>,
}

impl<'a> Signatures<'a> {
    pub fn new(index: &'a Index) -> Self {
        let own = FunctionId::enumerate(&index.functions).map(|(id, function)| {
            let scope = Scope::of_owner(index, function.module, function.owner);
            Rc::new(signature(scope, &function.signature, Some(id)))
        });
        let mut signatures = Self {
            index,
            own: own.collect(),
            methods: FxHashMap::default(),
            standard_functions: FxHashMap::default(),
            standard_types: FxHashSet::default(),
        };
        // A standard type's own method hides one that the project's trait gives it.
        signatures.add_standard_library();
        signatures.add_own_methods();
        signatures
    }

    pub fn of(&self, function: FunctionId) -> &Rc<Signature> {
        &self.own[function.index()]
    }

    /// Whether the type derives or implements a trait of this name.
    pub fn implements(&self, ty: TypeId, name: &str) -> bool {
        self.index.types[ty].derives.iter().any(|derived| derived == name)
            || self.impls_of(ty, name).count() > 0
    }

    pub fn impls_of(&self, ty: TypeId, trait_name: &str) -> impl Iterator<Item = ImplId> {
        self.index.types[ty].impls.iter().copied().filter(move |&id| {
            let path = self.index.impls[id].trait_path.as_ref();
            path.and_then(|path| path.segments.last()).is_some_and(|last| last.ident == trait_name)
        })
    }

    pub fn is_copy(&self, ty: &Ty) -> bool {
        let parts_are = || ty.arguments().iter().all(|argument| self.is_copy(argument));
        match ty.head() {
            Some(Head::Shared | Head::Pointer) => true,
            Some(Head::Tuple | Head::Array) => parts_are(),
            Some(Head::Own(id)) => self.implements(*id, "Copy") && parts_are(),
            _ if matches!(ty.name(), "Option" | "Result") => !ty.arguments().is_empty() && parts_are(),
            _ => ty.is_scalar() || matches!(ty.name(), "Ordering" | "Duration" | "Instant" | "NonNull"),
        }
    }

    /// Whether a value of the type surely holds no borrow.
    pub fn is_owned(&self, ty: &Ty) -> bool {
        !ty.any(&|part| match part.head() {
            Some(Head::Own(id)) => self.index.types[*id].generics.lifetimes().next().is_some(),
            Some(Head::Tuple | Head::Array | Head::Pointer) => false,
            _ => {
                let owners = ["Option", "Result", "Vec", "String", "Box", "Error", "Ordering", "Duration"];
                !(part.is_scalar() || owners.contains(&part.name()) || matches!(part, Ty::Parameter(_)))
            }
        })
    }

    /// The fields of a struct, or of one variant of an enum.
    pub fn fields(&self, ty: TypeId, variant: Option<usize>) -> Option<&'a Fields> {
        match (&self.index.types[ty].shape, variant) {
            (Shape::Struct(fields) | Shape::Union(fields), None) => Some(fields),
            (Shape::Enum(variants), Some(at)) => Some(&variants[at].fields),
            _ => None,
        }
    }

    /// The type of a field in a value of type `owner`.
    pub fn field(&self, owner: &Ty, variant: Option<usize>, name: &str) -> Option<Ty> {
        let declared = &self.index.types[owner.own()?];
        let field = self.fields(owner.own()?, variant)?.get(name)?;
        let mut scope = Scope::new(self.index, Some(declared.module)).with(&declared.generics);
        let names = || scope.generics.iter().map(|(name, _)| name.clone());
        let values: Vec<_> = names().zip(owner.arguments().iter().cloned()).collect();
        scope.self_type = Ty::new(owner.head()?.clone(), names().map(Ty::Parameter));
        Some(scope.lower(&field.ty).substitute(&values))
    }

    pub fn methods(&self, head: Option<&Head>, name: &str) -> Vec<Rc<Signature>> {
        let matching = self.named(name).iter().filter(|(owner, _)| owner.as_ref() == head);
        matching.map(|(_, signature)| signature.clone()).collect()
    }

    /// The first written `default` or `clone` that a derived one calls for a field. Derived code belongs to no unit.
    pub(super) fn behind_derive(&self, ty: &Ty, name: &str, depth: usize) -> Option<FunctionId> {
        let fields =
            self.fields(ty.own()?, None).filter(|_| matches!(name, "default" | "clone") && depth < 8)?;
        fields.list.iter().filter_map(|field| self.field(ty, None, &field.name)).find_map(|part| {
            let written = part.own().and_then(|_| self.methods(part.head(), name).first()?.function);
            written.or_else(|| self.behind_derive(&part, name, depth + 1))
        })
    }

    pub(super) fn named(&self, name: &str) -> &[Method] {
        self.methods.get(name).map_or(&[], Vec::as_slice)
    }

    pub(super) fn standard_function(&self, name: &str) -> Option<Rc<Signature>> {
        self.standard_functions.get(name).cloned()
    }

    pub(super) fn is_standard(&self, ty: &Ty) -> bool {
        ty.head().is_some_and(|head| self.standard_types.contains(head))
    }

    fn add_own_methods(&mut self) {
        let index = self.index;
        // Inherent methods come first, as they do for the compiler.
        let (inherent, of_traits): (Vec<_>, Vec<_>) =
            ImplId::enumerate(&index.impls).partition(|(_, block)| block.trait_path.is_none());
        for (id, block) in inherent.into_iter().chain(of_traits) {
            let self_type = Scope::of_owner(index, block.module, Owner::Impl(id)).self_type;
            let name = |function: FunctionId| &index.functions[function].name;
            let declared = block.own_trait.iter().flat_map(|&id| &index.traits[id].functions);
            let provided =
                declared.filter(|&&one| !block.functions.iter().any(|&own| name(own) == name(one)));
            if self_type.peeled().is_unknown() || index.modules[block.module].is_test {
                continue;
            }
            for &function in block.functions.iter().chain(provided) {
                self.add(name(function), self_type.peeled().head().cloned(), self.of(function).clone());
            }
        }
        for (id, function) in FunctionId::enumerate(&index.functions) {
            if let Owner::Trait(owner) = function.owner {
                self.add(&function.name, Some(Head::Trait(owner)), self.of(id).clone());
            }
        }
    }

    fn add_standard_library(&mut self) {
        let file: syn::File =
            syn::parse_str(include_str!("standard.txt")).expect("the signatures are valid Rust");
        for item in file.items {
            match item {
                syn::Item::ForeignMod(block) => {
                    for item in block.items {
                        let syn::ForeignItem::Fn(function) = item else { continue };
                        let lowered = signature(Scope::new(self.index, None), &function.sig, None);
                        self.standard_functions.insert(function.sig.ident.to_string(), Rc::new(lowered));
                    }
                }
                syn::Item::Trait(block) => self.add_standard_methods(&block),
                _ => {}
            }
        }
    }

    /// The block's `type Of` lists the types that have its methods.
    fn add_standard_methods(&mut self, block: &syn::ItemTrait) {
        let mut scope = Scope::new(self.index, None).with(&block.generics);
        let mut owners = Vec::new();
        for item in &block.items {
            match item {
                syn::TraitItem::Type(syn::TraitItemType { default: Some((_, list)), .. }) => {
                    owners = scope.lower(list).arguments().to_vec();
                    self.standard_types.extend(owners.iter().filter_map(|owner| owner.head().cloned()));
                }
                syn::TraitItem::Fn(method) => {
                    let name = method.sig.ident.to_string();
                    for owner in &owners {
                        scope.self_type = owner.clone();
                        let lowered = signature(scope.clone(), &method.sig, None);
                        self.add(&name, owner.head().cloned(), Rc::new(lowered));
                    }
                }
                _ => {}
            }
        }
    }

    fn add(&mut self, name: &str, head: Option<Head>, signature: Rc<Signature>) {
        self.methods.entry(name.to_owned()).or_default().push((head, signature));
    }
}

fn signature(scope: Scope, written: &syn::Signature, function: Option<FunctionId>) -> Signature {
    let scope = scope.with(&written.generics);
    let parameters = written.inputs.iter().filter_map(|input| match input {
        syn::FnArg::Typed(typed) => Some(scope.lower(&typed.ty)),
        syn::FnArg::Receiver(_) => None,
    });
    let output = scope.output(&written.output);
    Signature {
        function,
        own_generics: written.generics.type_params().count(),
        receiver: written.receiver().map(Receiver::of),
        parameters: parameters.collect(),
        output: if written.asyncness.is_some() { Ty::foreign("Future", [output]) } else { output },
        self_type: scope.self_type,
        generics: scope.generics,
    }
}
