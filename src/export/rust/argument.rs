//! Puts a step's data into its bound call, where the driver has variables.

use quote::ToTokens;
use syn::parse::Parser;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};

use crate::code::{self, Edit, Function};
use crate::model::{Call, SetupId, Type, Value};
use crate::subject::{Binding, Bound, BoundCall, Snippet, identifier, pass, spelling, words};

/// An argument of some call in the bound code.
struct Site {
    callee: String,
    position: usize,
    count: usize,
    range: std::ops::Range<usize>,
    spelling: String,
}

#[derive(Default)]
struct Sites(Vec<Site>);

struct Datum<'a> {
    binding: &'a Binding<'a>,
    setup: SetupId,
}

/// A value that is only passed on stands in its place. Any other gets a `let`.
pub fn filled(binding: &Binding, setup: SetupId, call: &Call, bound: &BoundCall) -> Bound<Snippet> {
    let (operation, text) = (&binding.system.operations[call.operation], &bound.code.text);
    let mut sites = Sites::default();
    let statements = syn::Block::parse_within.parse_str(text).unwrap_or_default();
    statements.iter().for_each(|statement| sites.visit_stmt(statement));
    let method = binding.method(operation).ok().filter(|_| !bound.is_custom);
    let (datum, words) = (Datum { binding, setup }, words(text));
    let (mut edits, mut bindings) = (Vec::new(), String::new());
    let data = operation.parameters.iter().zip(&call.args).filter(|(_, it)| !matches!(it, Value::Object(_)));
    for (parameter, value) in data {
        let name = identifier(&parameter.name);
        let is_captured = text.contains(&format!("{{{name}"));
        let is_variable = |word: &&crate::subject::Word| word.is_free() && text[word.range.clone()] == name;
        let uses = words.iter().filter(is_variable).count();
        let owned = |is_typed| datum.owned(value, &parameter.ty, is_typed);
        let mut passed = Vec::new();
        for site in &sites.0 {
            let ty = method.map_or_else(
                || parameter_type(binding, site),
                |it| Some(&it.parameters.get(site.position)?.ty),
            );
            let replacement = match ty {
                Some(ty) if site.spelling == pass(&name, ty).replace(' ', "") => {
                    datum.passed(value, &parameter.ty, ty)?
                }
                _ if site.spelling == name => owned(bound.is_custom)?,
                _ if site.spelling == format!("&{name}") => format!("&{}", owned(bound.is_custom)?),
                _ => continue,
            };
            passed.push(Edit { file: Default::default(), range: site.range.clone(), replacement });
        }
        if passed.len() == uses && !is_captured && (uses == 1 || !text.contains(&format!("&mut {name}"))) {
            edits.extend(passed);
        } else {
            bindings += &format!("let mut {name} = {};\n", owned(bound.is_custom)?);
        }
    }
    Ok(Snippet::new(bindings + &code::apply(text, &edits), &bound.code.origin))
}

/// What the crate's and the helpers' functions of that name take there, if they agree and none is generic.
fn parameter_type<'a>(binding: &Binding<'a>, site: &Site) -> Option<&'a syn::Type> {
    let indexes = std::iter::once(binding.lookup.index).chain(binding.lookup.helpers);
    let fits = |it: &&Function| it.name == site.callee && it.parameters.len() == site.count && !it.is_test;
    let callees: Vec<&Function> = indexes.flat_map(|index| &index.functions).filter(fits).collect();
    let ty = &callees.first()?.parameters[site.position].ty;
    let agrees =
        |it: &&Function| it.parameters[site.position].ty == *ty && it.signature.generics.params.is_empty();
    (callees.iter().all(agrees) && !spelling(ty).contains("impl")).then_some(ty)
}

impl Datum<'_> {
    /// As a parameter of the code's type `wanted` takes it.
    fn passed(&self, value: &Value, ty: &Type, wanted: &syn::Type) -> Bound<String> {
        let target = if let syn::Type::Reference(it) = wanted { Some(it) } else { None };
        let target = target.filter(|it| it.mutability.is_none()).map(|it| &*it.elem);
        Ok(match (value, ty, target) {
            (Value::Str(text), _, Some(target)) if spelling(target) == "str" => format!("{text:?}"),
            (Value::List(items), Type::List { item, .. }, Some(syn::Type::Slice(_))) => {
                format!("&[{}]", self.items(items, item, false)?)
            }
            (Value::Option(None), ..) if spelling(wanted).starts_with("Option<") => "None".to_owned(),
            (Value::Option(Some(content)), ..) if spelling(wanted) == "Option<&str>" => match &**content {
                Value::Str(text) => format!("Some({text:?})"),
                _ => pass(&self.owned(value, ty, false)?, wanted),
            },
            _ => pass(&self.owned(value, ty, false)?, wanted),
        })
    }

    /// As the driver reads it. If `is_typed`, it needs no use to settle its type.
    fn owned(&self, value: &Value, ty: &Type, is_typed: bool) -> Bound<String> {
        let hint = |item: &Type| {
            type_name(item).filter(|_| is_typed).map_or(String::new(), |it| format!("::<{it}>"))
        };
        let path = |name| self.binding.lookup.path_of(name);
        Ok(match (value, ty) {
            (Value::Bool(flag), _) => flag.to_string(),
            (Value::Int(int), _) => {
                type_name(ty).filter(|_| is_typed).map_or(int.to_string(), |suffix| format!("{int}_{suffix}"))
            }
            (Value::Str(text), _) if text.is_empty() => "String::new()".to_owned(),
            (Value::Str(text), _) => format!("String::from({text:?})"),
            (Value::Enum(variant), Type::Enum(ty)) => {
                format!("{}::{}", path(&ty.name), identifier(&ty.variants[*variant as usize]))
            }
            (Value::Object(object), _) => self.binding.identity(self.setup, *object)?,
            (Value::Option(None), Type::Option(item)) => format!("None{}", hint(item)),
            (Value::Option(Some(it)), Type::Option(item)) => {
                format!("Some({})", self.owned(it, item, is_typed)?)
            }
            (Value::List(items), Type::List { item, .. }) if items.is_empty() => {
                format!("Vec{}::new()", hint(item))
            }
            (Value::List(items), Type::List { item, .. }) => {
                format!("vec![{}]", self.items(items, item, is_typed)?)
            }
            (Value::Record(values), Type::Record(record)) => {
                let field = |((name, ty), value): (&(String, Type), _)| {
                    Ok(format!("{}: {}", identifier(name), self.owned(value, ty, false)?))
                };
                let fields = record.fields.iter().zip(&**values).map(field).collect::<Bound<Vec<_>>>()?;
                format!("{} {{ {} }}", path(&record.name), fields.join(", "))
            }
            _ => "Default::default()".to_owned(),
        })
    }

    fn items(&self, items: &[Value], ty: &Type, is_typed: bool) -> Bound<String> {
        Ok(items.iter().map(|item| self.owned(item, ty, is_typed)).collect::<Bound<Vec<_>>>()?.join(", "))
    }
}

fn type_name(ty: &Type) -> Option<String> {
    Some(match ty {
        Type::Bool => "bool".to_owned(),
        Type::Int(int) => int.primitive?.to_owned(),
        Type::Str => "String".to_owned(),
        Type::Enum(ty) => identifier(&ty.name),
        Type::Record(ty) => identifier(&ty.name),
        Type::Option(item) => format!("Option<{}>", type_name(item)?),
        Type::List { item, .. } => format!("Vec<{}>", type_name(item)?),
        _ => return None,
    })
}

impl Sites {
    fn add<'e>(&mut self, callee: String, args: impl ExactSizeIterator<Item = &'e syn::Expr>) {
        let count = args.len();
        self.0.extend(args.enumerate().map(|(position, arg)| Site {
            callee: callee.clone(),
            position,
            count,
            range: arg.span().byte_range(),
            spelling: spelling(arg),
        }));
    }
}

impl Visit<'_> for Sites {
    fn visit_expr_call(&mut self, call: &syn::ExprCall) {
        let name = if let syn::Expr::Path(it) = &*call.func { it.path.segments.last() } else { None };
        self.add(name.map(|it| it.ident.to_token_stream().to_string()).unwrap_or_default(), call.args.iter());
        visit::visit_expr_call(self, call);
    }

    fn visit_expr_method_call(&mut self, call: &syn::ExprMethodCall) {
        self.add(call.method.to_string(), call.args.iter());
        visit::visit_expr_method_call(self, call);
    }
}
