//! Rust code that makes some value of a type, for constructors and for the arguments that a model does not choose.

use super::machine::{Scalar, type_arguments, type_named, type_words, unwrapped};
use super::walk::segments;
use crate::code::{Function, ModuleId, Reach, Shape, Style, TypeId, Variant};
use crate::subject::{Declared, Lookup, identifier};

/// How many constructors deep a value is built.
const MAX_DEPTH: usize = 3;

/// The type that stands for a parameter whose bounds are all among `PLAIN_BOUNDS`.
const PLAIN_TYPE: &str = "u8";
const PLAIN_BOUNDS: [&str; 15] = [
    "Clone",
    "Copy",
    "Debug",
    "Default",
    "Display",
    "Eq",
    "Hash",
    "Ord",
    "PartialEq",
    "PartialOrd",
    "Send",
    "Sized",
    "Sync",
    "Unpin",
    "ToString",
];

#[derive(Clone, Copy)]
pub struct Sampler<'a> {
    pub lookup: &'a Lookup<'a>,
    /// The type whose generic parameters are in scope.
    pub owner: TypeId,
    depth: usize,
}

/// The type chosen for a generic parameter.
enum Choice {
    Plain,
    Own(TypeId),
}

impl<'a> Sampler<'a> {
    pub fn new(lookup: &'a Lookup<'a>, owner: TypeId) -> Self {
        Self { lookup, owner, depth: 0 }
    }

    /// Makes the owner: by `new`, `Default`, or else the constructor with the fewest parameters that can be filled.
    pub fn constructor(self) -> Option<String> {
        let (declared, path) = (self.declared(self.owner), self.path()?);
        let makes = |function: &&Function| {
            let returned = function.return_type().and_then(|ty| {
                [ty].into_iter()
                    .chain(type_arguments(ty).first().copied().filter(|_| is_fallible(ty)))
                    .next_back()
            });
            function.receiver.is_none()
                && is_callable(function)
                && function.name != "from"
                && returned.is_some_and(|ty| self.is_owner(ty))
        };
        let mut functions: Vec<&Function> = declared.methods().filter(makes).collect();
        functions
            .sort_by_key(|it| (it.name != "new", it.visibility.reach != Reach::Public, it.parameters.len()));
        let call = |function: &Function| {
            let arguments = function.parameters.iter().map(|it| self.value(&it.ty, function.module, true));
            let arguments = arguments.collect::<Option<Vec<_>>>()?.join(", ");
            let unwrap = unwrapping(function);
            Some(format!("{path}::{}({arguments}){unwrap}", identifier(&function.name)))
        };
        let new = functions.iter().filter(|it| it.name == "new").find_map(|it| call(it));
        let default = || declared.has_default().then(|| format!("{path}::default()"));
        let other = || functions.iter().find_map(|it| call(it));
        match &declared.declaration().shape {
            Shape::Enum(variants) => {
                new.or_else(default).or_else(|| variants.iter().find_map(|it| self.variant(&path, it)))
            }
            Shape::Struct(fields) if fields.style == Style::Unit => new.or(Some(path.clone())),
            _ => new.or_else(default).or_else(other),
        }
    }

    /// `is_kept` says that a reference must outlive the call.
    pub fn value(self, ty: &syn::Type, scope: ModuleId, is_kept: bool) -> Option<String> {
        let inner = |ty| self.value(ty, scope, is_kept);
        let code = match (self.scalar(ty), ty) {
            (Some(Scalar::Bool), _) => "true",
            (Some(Scalar::Int(_)), _) => "3",
            (Some(Scalar::Text), syn::Type::Reference(_)) => "\"a\"",
            (Some(Scalar::Text), _) => "\"a\".to_owned()",
            (_, syn::Type::Reference(reference)) => {
                return Some(match (is_kept, reference.mutability) {
                    (true, _) => format!("Box::leak(Box::new({}))", inner(&reference.elem)?),
                    (false, Some(_)) => format!("&mut {}", inner(&reference.elem)?),
                    (false, None) => format!("&{}", inner(&reference.elem)?),
                });
            }
            (_, syn::Type::Slice(slice)) => return Some(format!("[{}]", inner(&slice.elem)?)),
            (_, syn::Type::Array(array)) => {
                return Some(format!("std::array::from_fn(|_| {})", inner(&array.elem)?));
            }
            (_, syn::Type::Tuple(tuple)) => {
                return Some(format!(
                    "({})",
                    tuple.elems.iter().map(inner).collect::<Option<Vec<_>>>()?.join(", ")
                ));
            }
            (_, syn::Type::ImplTrait(bounds)) => return impl_value(bounds),
            (_, syn::Type::Path(name)) => {
                let chosen = match name.path.get_ident().and_then(|name| self.choice(&name.to_string())) {
                    Some(Choice::Own(ty)) => Some(ty),
                    _ => type_named(self.lookup, scope, &segments(&name.path)),
                };
                if let Some(owner) = chosen {
                    return Self { owner, depth: self.depth + 1, ..self }.constructor_within_depth();
                }
                match &*last_name(ty) {
                    "f32" | "f64" => "1.0",
                    "char" => "'a'",
                    "Option" => "None",
                    "Duration" => "std::time::Duration::from_secs(1)",
                    "Instant"
                        if self
                            .lookup
                            .index
                            .resolve(scope, &segments(&name.path), crate::code::Namespace::Types)
                            .is_some_and(is_of_std) =>
                    {
                        "std::time::Instant::now()"
                    }
                    "Vec" | "VecDeque" | "HashMap" | "HashSet" | "BTreeMap" | "BTreeSet" => {
                        "Default::default()"
                    }
                    _ => return None,
                }
            }
            _ => return None,
        };
        Some(code.to_owned())
    }

    /// Also of a generic parameter for which a number stands in.
    pub fn scalar(self, ty: &syn::Type) -> Option<Scalar> {
        let name = if let syn::Type::Path(name) = ty {
            name.path.get_ident().map(ToString::to_string)
        } else {
            None
        };
        match name.and_then(|name| self.choice(&name)) {
            Some(Choice::Plain) => crate::model::IntType::primitive(PLAIN_TYPE).map(Scalar::Int),
            _ => Scalar::of(ty),
        }
    }

    /// How a binding names the type: without its module, unless another has its name.
    pub fn name_of(self, ty: TypeId) -> String {
        let declared = self.declared(ty);
        let is_unique = self.lookup.types().filter(|other| other.name() == declared.name()).count() == 1;
        if is_unique { declared.name().to_owned() } else { declared.path() }
    }

    pub fn is_owner(self, ty: &syn::Type) -> bool {
        let name = last_name(ty);
        unwrapped(ty).1.is_empty() && (name == "Self" || name == self.declared(self.owner).name())
    }

    fn constructor_within_depth(self) -> Option<String> {
        (self.depth <= MAX_DEPTH).then(|| self.constructor()).flatten()
    }

    fn variant(self, path: &str, variant: &Variant) -> Option<String> {
        let scope = self.declared(self.owner).declaration().module;
        let values = variant.fields.list.iter().map(|field| self.value(&field.ty, scope, true));
        Some(variant_code(path, variant, &values.collect::<Option<Vec<_>>>()?))
    }

    /// The owner's name with its generic arguments, as an expression has them.
    fn path(self) -> Option<String> {
        let mut arguments = Vec::new();
        for parameter in &self.declared(self.owner).declaration().generics.params {
            match parameter {
                syn::GenericParam::Type(it) if it.default.is_none() => {
                    arguments.push(match self.choice(&it.ident.to_string())? {
                        Choice::Plain => PLAIN_TYPE.to_owned(),
                        Choice::Own(ty) => self.name_of(ty),
                    })
                }
                syn::GenericParam::Const(it) if it.default.is_none() => {
                    arguments.push(if last_name(&it.ty) == "bool" { "true" } else { "4" }.to_owned())
                }
                _ => {}
            }
        }
        let name = self.name_of(self.owner);
        Some(if arguments.is_empty() { name } else { format!("{name}::<{}>", arguments.join(", ")) })
    }

    /// A type that meets the parameter's bounds in the owner and in all its inherent impls.
    fn choice(self, parameter: &str) -> Option<Choice> {
        let (index, declaration) = (self.lookup.index, self.declared(self.owner).declaration());
        declaration.generics.type_params().find(|it| it.ident == parameter && it.default.is_none())?;
        let impls =
            declaration.impls.iter().map(|&block| &index.impls[block]).filter(|it| it.trait_path.is_none());
        let mut wanted = Vec::new();
        for generics in impls.map(|it| &it.generics).chain([&declaration.generics]) {
            let own = generics.type_params().filter(|it| it.ident == parameter).flat_map(|it| &it.bounds);
            let clauses = generics.where_clause.iter().flat_map(|clause| &clause.predicates).filter_map(
                |it| match it {
                    syn::WherePredicate::Type(it) if type_words(&it.bounded_ty) == [parameter] => {
                        Some(&it.bounds)
                    }
                    _ => None,
                },
            );
            wanted.extend(own.chain(clauses.flatten()).filter_map(trait_of).map(|it| it.ident.to_string()));
        }
        wanted.retain(|name| !PLAIN_BOUNDS.contains(&&**name));
        if wanted.is_empty() {
            return Some(Choice::Plain);
        }
        let meets = |ty: &Declared| {
            let traits =
                ty.declaration().impls.iter().filter_map(|&block| index.impls[block].trait_path.as_ref());
            let traits: Vec<String> = traits.filter_map(|path| segments(path).pop()).collect();
            ty.declaration().generics.params.is_empty() && wanted.iter().all(|name| traits.contains(name))
        };
        self.lookup.types().find(meets)?.in_crate().map(Choice::Own)
    }

    fn declared(self, ty: TypeId) -> Declared<'a> {
        Declared::of_crate(self.lookup.index, ty)
    }
}

/// Whether plain code can call it.
pub fn is_callable(function: &Function) -> bool {
    let signature = &function.signature;
    signature.asyncness.is_none()
        && !type_words(signature).iter().take_while(|word| *word != "fn").any(|word| word == "unsafe")
}

/// What follows a call of it, to get at what it makes.
pub fn unwrapping(function: &Function) -> &'static str {
    match function.return_type() {
        Some(ty) if last_name(ty) == "Option" => ".unwrap()",
        Some(ty) if is_fallible(ty) => ".ok().unwrap()",
        _ => "",
    }
}

/// Whether it is an `Option` or some `Result`.
pub fn is_fallible(ty: &syn::Type) -> bool {
    let name = last_name(ty);
    name == "Option" || name.ends_with("Result")
}

pub fn last_name(ty: &syn::Type) -> String {
    if let syn::Type::Path(name) = ty {
        segments(&name.path).pop().unwrap_or_default()
    } else {
        String::new()
    }
}

pub fn variant_code(path: &str, variant: &Variant, values: &[String]) -> String {
    let name = format!("{path}::{}", identifier(&variant.name));
    let named = variant.fields.list.iter().zip(values).map(|(field, value)| match field.name == *value {
        true => value.clone(),
        false => format!("{}: {value}", identifier(&field.name)),
    });
    match variant.fields.style {
        Style::Unit => name,
        Style::Tuple => format!("{name}({})", values.join(", ")),
        Style::Named => format!("{name} {{ {} }}", named.collect::<Vec<_>>().join(", ")),
    }
}

fn is_of_std(definition: crate::code::Definition) -> bool {
    matches!(definition, crate::code::Definition::Foreign(path) if path[0] == "std")
}

/// A string for what takes any text, and a closure that does nothing where it may return anything.
fn impl_value(bounds: &syn::TypeImplTrait) -> Option<String> {
    let bound = bounds.bounds.iter().find_map(trait_of)?;
    match (&bound.arguments, &Vec::from_iter(type_words(bound).iter().map(String::as_str))[..]) {
        (_, ["Into", "String"] | ["AsRef", "str"] | ["ToString" | "Display"]) => Some("\"a\"".to_owned()),
        (syn::PathArguments::Parenthesized(call), _) => {
            let is_free = type_words(&call.output).iter().all(|word| word.len() == 1);
            is_free.then(|| format!("|{}| ()", vec!["_"; call.inputs.len()].join(", ")))
        }
        _ => None,
    }
}

fn trait_of(bound: &syn::TypeParamBound) -> Option<&syn::PathSegment> {
    if let syn::TypeParamBound::Trait(bound) = bound { bound.path.segments.last() } else { None }
}
