//! Simple values of a type, as code that compiles in a given function.

use super::context::Context;
use crate::code::typing::{Head, Ty};
use crate::code::{Definition, Namespace, Shape, Style, TypeId};

const DEFAULT: &str = "Default::default()";
const COLLECTIONS: [&str; 7] =
    ["Vec", "VecDeque", "BinaryHeap", "BTreeSet", "BTreeMap", "HashSet", "HashMap"];

/// The plainest first.
pub fn of(cx: &Context, ty: &Ty) -> Vec<String> {
    let listed = |values: &[&str]| values.iter().map(|&value| value.to_owned()).collect();
    let wrapped =
        |name: &str| of(cx, &ty.argument(0)).into_iter().map(|value| format!("{name}({value})")).collect();
    let mut values: Vec<String> = match (ty.head(), ty.name()) {
        _ if ty.is_unsigned() => listed(&["0", "1"]),
        _ if ty.is_signed() => listed(&["0", "1", "-1"]),
        _ if ty.is_float() => listed(&["0.0", "1.0", "-1.0"]),
        (_, "bool") => listed(&["false", "true"]),
        (_, "char") => listed(&["'x'"]),
        (_, "String") => listed(&[DEFAULT, "\"mutant\".into()"]),
        (_, "Option") => [listed(&["None"]), wrapped("Some")].concat(),
        (_, "Result") => wrapped("Ok"),
        (_, "Box") => wrapped("Box::new"),
        (_, "Ordering") => listed(&["::core::cmp::Ordering::Equal", "::core::cmp::Ordering::Less"]),
        (_, name) if name == "Duration" || COLLECTIONS.contains(&name) => listed(&[DEFAULT]),
        (Some(Head::Shared), _) if ty.argument(0).name() == "str" => listed(&["\"\"", "\"mutant\""]),
        (Some(Head::Shared), _) if ty.argument(0).head() == Some(&Head::Slice) => listed(&["&[]"]),
        (Some(Head::Tuple), _) if ty.arguments().len() != 1 => {
            let parts: Option<Vec<_>> =
                ty.arguments().iter().map(|part| of(cx, part).into_iter().next()).collect();
            parts.map(|parts| format!("({})", parts.join(", "))).into_iter().collect()
        }
        (Some(Head::Own(id)), _) if ty.arguments().is_empty() => own(cx, *id),
        _ => Vec::new(),
    };
    // Edition 2015 has no `core` at its root.
    let is_2015 = cx.index.crate_of(cx.function.module).edition == cargo_metadata::Edition::E2015;
    values.retain(|value| !(is_2015 && value.contains("::core")));
    values.retain(|value| {
        !(cx.is_const() && [DEFAULT, ".into()", "Box::"].iter().any(|call| value.contains(call)))
    });
    values
}

/// The names of an enum's variants that have no fields, with their positions.
pub fn unit_variants<'a>(cx: &Context<'a>, id: TypeId) -> Vec<(usize, &'a str)> {
    let Shape::Enum(variants) = &cx.index.types[id].shape else { return Vec::new() };
    let units = variants.iter().enumerate().filter(|(_, variant)| variant.fields.style == Style::Unit);
    units.map(|(position, variant)| (position, variant.name.as_str())).collect()
}

fn own(cx: &Context, id: TypeId) -> Vec<String> {
    let declared = &cx.index.types[id];
    let named = cx.index.resolve(cx.function.scope, std::slice::from_ref(&declared.name), Namespace::Types);
    let variants = unit_variants(cx, id);
    if named == Some(Definition::Type(id)) && !variants.is_empty() {
        return variants.iter().take(2).map(|(_, variant)| format!("{}::{variant}", declared.name)).collect();
    }
    // A constructor without parameters is likely to be the default value, or what makes it.
    let is_constructor = cx.function.parameters.is_empty() && cx.function.receiver.is_none();
    let has_default = declared.generics.params.is_empty() && cx.signatures.implements(id, "Default");
    (has_default && !is_constructor).then(|| DEFAULT.to_owned()).into_iter().collect()
}
