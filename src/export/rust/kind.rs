//! The type of an observed value, and the Rust that stands for a value of it which `Debug` has printed.

use quote::ToTokens;
use syn::Expr;

use crate::code::{Definition, Fields, Namespace, Reach, Shape, Style};
use crate::subject::{Declared, Lookup, identifier};

#[derive(Clone)]
pub enum Kind<'a> {
    Integer,
    Bool,
    Char,
    Str,
    String,
    /// With `&` or `&mut `.
    Reference(&'static str, Box<Self>),
    Option(Box<Self>),
    Result(Box<Self>, Box<Self>),
    Vec(Box<Self>),
    /// Or an array.
    Slice(Box<Self>),
    Tuple(Vec<Self>),
    /// Of the crate or the helpers, with its type arguments.
    Declared(Declared<'a>, Vec<Self>),
    Other,
}

/// A value as an expression, a pattern or both.
pub struct Literal {
    pub text: String,
    pub is_expression: bool,
    pub is_pattern: bool,
}

/// How far into a type's fields it is worth looking. Types may hold themselves.
const MAX_DEPTH: usize = 4;

impl<'a> Kind<'a> {
    /// From what `std::any::type_name` said in the driver.
    pub fn named(name: &str, lookup: &Lookup<'a>) -> Self {
        let krate = &lookup.index.crates[lookup.krate].name;
        let resolve = |path: Vec<String>| {
            let path = match &path[..] {
                [first, driver, rest @ ..] if first == krate && driver == "__mutarena_driver" => {
                    format!("self::{}", rest.join("::"))
                }
                [first, rest @ ..] if first == krate => format!("crate::{}", rest.join("::")),
                _ => return Err(path),
            };
            lookup.types().chain(lookup.helper_types()).find(|ty| ty.path() == path).ok_or_else(Vec::new)
        };
        syn::parse_str(name).map_or(Self::Other, |ty| Self::of(&ty, &resolve))
    }

    /// `resolve` gives a declared type, or else the path of a foreign one.
    fn of(ty: &syn::Type, resolve: &dyn Fn(Vec<String>) -> Result<Declared<'a>, Vec<String>>) -> Self {
        let inner = |ty| Box::new(Self::of(ty, resolve));
        let path = match ty {
            syn::Type::Reference(it) => {
                return Self::Reference(if it.mutability.is_some() { "&mut " } else { "&" }, inner(&it.elem));
            }
            syn::Type::Slice(it) => return Self::Slice(inner(&it.elem)),
            syn::Type::Array(it) => return Self::Slice(inner(&it.elem)),
            syn::Type::Tuple(it) => return Self::Tuple(it.elems.iter().map(|ty| *inner(ty)).collect()),
            syn::Type::Path(it) if it.qself.is_none() => &it.path,
            _ => return Self::Other,
        };
        let mut arguments = Vec::new();
        if let Some(syn::PathArguments::AngleBracketed(list)) = path.segments.last().map(|it| &it.arguments) {
            for argument in &list.args {
                if let syn::GenericArgument::Type(ty) = argument {
                    arguments.push(inner(ty));
                }
            }
        }
        let foreign = match resolve(path.segments.iter().map(|it| it.ident.to_string()).collect()) {
            Ok(declared) => return Self::Declared(declared, arguments.into_iter().map(|it| *it).collect()),
            Err(foreign) => foreign,
        };
        let is_std =
            foreign.len() == 1 || foreign.first().is_some_and(|it| ["std", "core", "alloc"].contains(&&**it));
        match (foreign.last().filter(|_| is_std).map_or("", String::as_str), &arguments[..]) {
            ("bool", []) => Self::Bool,
            ("char", []) => Self::Char,
            ("str", []) => Self::Str,
            ("String", []) => Self::String,
            ("Option", [item]) => Self::Option(item.clone()),
            ("Result", [item, error]) => Self::Result(item.clone(), error.clone()),
            ("Vec", [item]) => Self::Vec(item.clone()),
            (name, []) if !name.is_empty() && crate::model::IntType::primitive(name).is_some() => {
                Self::Integer
            }
            _ => Self::Other,
        }
    }

    pub fn of_field(owner: Declared<'a>, ty: &syn::Type, lookup: &Lookup<'a>) -> Self {
        let resolve = |path: Vec<String>| {
            let scope = owner.in_crate().map(|_| owner.declaration().module);
            match scope.and_then(|scope| lookup.index.resolve(scope, &path, Namespace::Types)) {
                Some(Definition::Type(id)) => {
                    lookup.types().find(|ty| ty.in_crate() == Some(id)).ok_or_else(Vec::new)
                }
                Some(Definition::Foreign(path)) => Err(path),
                _ => Err(Vec::new()),
            }
        };
        Self::of(ty, &resolve)
    }

    /// What is behind its references, and how many those are.
    pub fn target(&self) -> (&Self, usize) {
        let Self::Reference(_, inner) = self else { return (self, 0) };
        let (target, depth) = inner.target();
        (target, depth + 1)
    }

    pub fn is_unit(&self) -> bool {
        matches!(self, Self::Tuple(items) if items.is_empty())
    }

    /// Whether it has `PartialEq` and `Debug` from the compiler. A mutant may change one written by hand.
    pub fn is_comparable(&self) -> bool {
        let is_own = match self {
            Self::Declared(ty, _) => derives(*ty, "PartialEq") && derives(*ty, "Debug"),
            other => !matches!(other, Self::Other),
        };
        is_own && self.parts().into_iter().all(Self::is_comparable)
    }

    /// Whether two values that `Debug` prints alike are surely alike to the model.
    pub fn is_transparent(&self, lookup: &Lookup<'a>) -> bool {
        self.is_transparent_to(MAX_DEPTH, lookup)
    }

    pub fn holds_result(&self) -> bool {
        matches!(self, Self::Result(..)) || self.parts().into_iter().any(Self::holds_result)
    }

    /// `shown` is what `Debug` printed, read as Rust.
    pub fn literal(&self, shown: &Expr, lookup: &Lookup<'a>) -> Option<Literal> {
        let text = || shown.to_token_stream().to_string();
        let each = |kinds: &mut dyn Iterator<Item = &Self>, items: &mut dyn Iterator<Item = &Expr>| {
            kinds.zip(items).map(|(kind, item)| kind.literal(item, lookup)).collect::<Option<Vec<_>>>()
        };
        Some(match (self, shown) {
            (Self::Integer, _) => Literal::join(&text().replace(' ', ""), Vec::new(), ""),
            (Self::Bool | Self::Char, _) | (Self::Option(_), Expr::Path(_)) => {
                Literal::join(&text(), Vec::new(), "")
            }
            (Self::String, _) => {
                Literal { is_pattern: false, ..Literal::join(&text(), Vec::new(), ".to_owned()") }
            }
            (Self::Reference("&", inner), _) if matches!(**inner, Self::Str) => {
                Literal::join(&text(), Vec::new(), "")
            }
            (Self::Reference(sign, inner), _) => {
                let literal = Literal::join(sign, vec![inner.literal(shown, lookup)?], "");
                // A reference to an array is no reference to a slice.
                Literal {
                    is_expression: literal.is_expression && !matches!(**inner, Self::Slice(_)),
                    ..literal
                }
            }
            (Self::Option(item) | Self::Result(item, _), Expr::Call(call)) => {
                let variant = call.func.to_token_stream().to_string();
                let item = if let (Self::Result(_, error), "Err") = (self, &*variant) { error } else { item };
                Literal::join(&format!("{variant}("), vec![item.literal(call.args.first()?, lookup)?], ")")
            }
            (Self::Vec(item) | Self::Slice(item), Expr::Array(array)) => {
                let items = each(&mut std::iter::repeat(&**item), &mut array.elems.iter())?;
                match self {
                    Self::Vec(_) => Literal { is_pattern: false, ..Literal::join("vec![", items, "]") },
                    _ => Literal::join("[", items, "]"),
                }
            }
            (Self::Tuple(kinds), Expr::Tuple(tuple)) => {
                let items = each(&mut kinds.iter(), &mut tuple.elems.iter())?;
                Literal::join("(", items, if kinds.len() == 1 { ",)" } else { ")" })
            }
            (Self::Declared(ty, _), _) if derives(*ty, "Debug") => declared_literal(*ty, shown, lookup)?,
            _ => return None,
        })
    }

    fn is_transparent_to(&self, depth: usize, lookup: &Lookup<'a>) -> bool {
        let is_own = match self {
            Self::Declared(ty, _) => {
                let fields: Vec<&Fields> = match &ty.declaration().shape {
                    Shape::Struct(fields) | Shape::Union(fields) => vec![fields],
                    Shape::Enum(variants) => variants.iter().map(|variant| &variant.fields).collect(),
                };
                let mut fields = fields.into_iter().flat_map(|fields| &fields.list);
                let is_so = |it: &crate::code::Field| {
                    Self::of_field(*ty, &it.ty, lookup).is_transparent_to(depth - 1, lookup)
                };
                derives(*ty, "Debug") && (depth == 0 || fields.all(is_so))
            }
            other => !matches!(other, Self::Other),
        };
        is_own && self.parts().into_iter().all(|part| part.is_transparent_to(depth, lookup))
    }

    fn parts(&self) -> Vec<&Self> {
        match self {
            Self::Reference(_, item) | Self::Option(item) | Self::Vec(item) | Self::Slice(item) => vec![item],
            Self::Result(item, error) => vec![item, error],
            Self::Tuple(items) | Self::Declared(_, items) => items.iter().collect(),
            _ => Vec::new(),
        }
    }
}

impl Literal {
    fn join(open: &str, parts: Vec<Self>, close: &str) -> Self {
        let texts: Vec<&str> = parts.iter().map(|part| part.text.as_str()).collect();
        Self {
            text: format!("{open}{}{close}", texts.join(", ")),
            is_expression: parts.iter().all(|part| part.is_expression),
            is_pattern: parts.iter().all(|part| part.is_pattern),
        }
    }
}

fn declared_literal<'a>(ty: Declared<'a>, shown: &Expr, lookup: &Lookup<'a>) -> Option<Literal> {
    let (name, values): (String, Vec<&Expr>) = match shown {
        Expr::Path(it) => (it.path.get_ident()?.to_string(), Vec::new()),
        Expr::Call(it) => (it.func.to_token_stream().to_string(), it.args.iter().collect()),
        Expr::Struct(it) => (it.path.get_ident()?.to_string(), it.fields.iter().map(|it| &it.expr).collect()),
        _ => return None,
    };
    let declaration = ty.declaration();
    let (path, fields) = match &declaration.shape {
        Shape::Struct(fields) if fields.list.iter().all(|it| it.visibility.reach == Reach::Public) => {
            (ty.path(), fields)
        }
        Shape::Enum(variants) => {
            let variant = variants.iter().find(|variant| variant.name == name)?;
            (format!("{}::{}", ty.path(), identifier(&name)), &variant.fields)
        }
        _ => return None,
    };
    let source = |_| &lookup.index.file_of(declaration.module).text[declaration.range.clone()];
    let is_sealed = ty.in_crate().map(source).is_some_and(|source| source.contains("non_exhaustive"));
    if values.len() != fields.list.len() || is_sealed && !values.is_empty() {
        return None;
    }
    let part = |(field, value): (&crate::code::Field, &Expr)| {
        let kind = Kind::of_field(ty, &field.ty, lookup);
        let label = if fields.style == Style::Named {
            format!("{}: ", identifier(&field.name))
        } else {
            String::new()
        };
        let literal = Literal::join(&label, vec![kind.literal(value, lookup)?], "");
        Some(Literal { is_expression: literal.is_expression && kind.is_comparable(), ..literal })
    };
    let parts = fields.list.iter().zip(values).map(part).collect::<Option<_>>()?;
    Some(match fields.style {
        Style::Named => Literal::join(&format!("{path} {{ "), parts, " }"),
        Style::Tuple => Literal::join(&format!("{path}("), parts, ")"),
        Style::Unit => Literal::join(&path, parts, ""),
    })
}

fn derives(ty: Declared, name: &str) -> bool {
    ty.declaration().derives.iter().any(|derived| derived == name)
}
