//! The changes to our copy of a crate that let the driver live in it and see its private parts.

use std::collections::BTreeSet;
use std::path::Path;

use quote::ToTokens;

use super::driver::Driver;
use super::lookup::{Declared, Lookup, is_inherent, item_path, member};
use super::snippet::{Role, identifier, words};
use crate::code::{Definition, Edit, Fields, ModuleId, Namespace, Reach, Shape, Visibility};

/// What bindings may use, though a `no_std` crate's prelude lacks it.
pub const STD_NAMES: [&str; 7] =
    ["vec", "format", "vec::Vec", "boxed::Box", "string::String", "string::ToString", "borrow::ToOwned"];

/// The names that the driver uses. Only what has such a name is made visible, so that little else resolves anew.
struct Mentions {
    fields: BTreeSet<String>,
    items: BTreeSet<String>,
}

impl Driver {
    /// Completes the source with what the bindings name without importing it.
    pub(super) fn import_names(&mut self, lookup: &Lookup) {
        let (index, words) = (lookup.index, words(&self.source));
        let is_mentioned = |name: &str, is_free: bool| {
            words.iter().any(|word| word.name == name && matches!(word.role, Role::Free { .. }) == is_free)
        };
        let is_in_root = |name: &str| {
            let found = index.resolve(lookup.root(), &[name.to_owned()], Namespace::Types);
            found.is_some_and(|found| found != Definition::Foreign(vec![name.to_owned()]))
        };
        let mut imports = Vec::new();
        for ty in lookup.types().filter(|ty| is_mentioned(ty.name(), true) && !is_in_root(ty.name())) {
            if lookup.types().filter(|other| other.name() == ty.name()).count() == 1 {
                imports.push(ty.path());
            }
        }
        for it in index.traits.iter().filter(|it| is_nameable(lookup, it.module)) {
            if it.functions.iter().any(|&function| is_mentioned(&index.functions[function].name, false)) {
                imports.push(format!("{} as _", item_path(index, "crate", it.module, &it.name)));
            }
        }
        for path in STD_NAMES {
            if !is_in_root(path.rsplit(':').next().unwrap_or(path)) {
                imports.push(format!("super::std::{path}"));
            }
        }
        let imports: String = imports.iter().map(|path| format!("pub(crate) use {path}; ")).collect();
        let name = identifier(&index.crates[lookup.krate].name);
        self.line(&format!("extern crate std; extern crate self as {name};"));
        self.line(&format!("mod __names {{ {imports}}} use self::__names::*;"));
        for ty in lookup.helper_types().filter(|ty| {
            lookup.helpers.is_some_and(|it| it.modules[ty.declaration().module].parent.is_none())
        }) {
            self.line(&inspection(ty).unwrap_or_default());
        }
    }

    /// Makes the crate a program whose `main` is the driver, which is to be written to `file`.
    pub fn edits(&self, lookup: &Lookup, file: &Path) -> Vec<Edit> {
        let index = lookup.index;
        let insert = |module: ModuleId, at: usize, replacement: String| Edit {
            file: index.file_of(module).path.clone(),
            range: at..at,
            replacement,
        };
        let root = lookup.root();
        let text = &index.file_of(root).text;
        let has_shebang = text.starts_with("#!") && !text[2..].trim_start().starts_with('[');
        let start = if has_shebang { text.find('\n').map_or(text.len(), |at| at + 1) } else { 0 };
        let mut edits = vec![
            insert(root, start, "#![no_main] ".to_owned()),
            insert(root, index.modules[root].end, format!("\n#[path = {file:?}] mod __mutarena_driver;\n")),
        ];
        for ty in lookup.types() {
            let declaration = ty.declaration();
            let is_packed =
                index.file_of(declaration.module).text[declaration.range.clone()].contains("packed");
            let code = inspection(ty).filter(|_| !is_packed);
            edits.extend(code.map(|code| insert(declaration.module, declaration.range.end, code)));
        }
        for (module, visibility) in Mentions::of(&self.source).hidden(lookup) {
            let edit = insert(module, 0, "pub(crate) ".to_owned());
            edits.push(Edit { range: visibility.range.clone(), ..edit });
        }
        edits
    }
}

impl Mentions {
    fn of(source: &str) -> Self {
        let (fields, items): (Vec<_>, Vec<_>) =
            words(source).into_iter().partition(|word| word.role == Role::Field);
        Self {
            fields: fields.into_iter().map(|word| word.name).collect(),
            items: items.into_iter().map(|word| word.name).collect(),
        }
    }

    /// Each visibility to widen, with the module in whose file it stands.
    fn hidden<'a>(mut self, lookup: &Lookup<'a>) -> Vec<(ModuleId, &'a Visibility)> {
        let index = lookup.index;
        let mut found = Vec::new();
        // A value of a private type cannot be used, even unnamed.
        let mut carried = BTreeSet::new();
        let mut carry = |tokens: &dyn ToTokens| {
            carried.extend(words(&tokens.to_token_stream().to_string()).into_iter().map(|word| word.name));
        };
        for ty in lookup.types().map(Declared::declaration) {
            let Shape::Struct(fields) = &ty.shape else { continue };
            for field in fields.list.iter().filter(|field| self.fields.contains(&field.name)) {
                found.push((ty.module, &field.visibility));
                carry(&field.ty);
            }
        }
        for function in index.functions.iter().filter(|it| !it.is_test && is_inherent(index, it)) {
            if self.items.contains(&function.name) && is_nameable(lookup, function.module) {
                found.push((function.module, &function.visibility));
                carry(&function.signature);
            }
        }
        self.items.append(&mut carried);
        let types = lookup.types().map(Declared::declaration).map(|ty| (&ty.name, ty.module, &ty.visibility));
        let traits = index.traits.iter().map(|it| (&it.name, it.module, &it.visibility));
        let modules = index
            .modules
            .iter()
            .filter_map(|it| Some((it.path.last()?, it.parent?, it.visibility.as_ref()?)));
        for (name, module, visibility) in types.chain(traits).chain(modules) {
            if self.items.contains(name) && is_nameable(lookup, module) {
                found.push((module, visibility));
            }
        }
        found.retain(|(_, visibility)| visibility.reach != Reach::Public);
        found
    }
}

fn is_nameable(lookup: &Lookup, module: ModuleId) -> bool {
    let module = &lookup.index.modules[module];
    module.krate == lookup.krate && !module.is_block && !module.is_test
}

/// An `Inspect` impl on one line. A union has none.
fn inspection(ty: Declared) -> Option<String> {
    let declaration = ty.declaration();
    let arm = |number: usize, path: String, fields: &Fields| {
        let numbered = || fields.list.iter().enumerate();
        let pattern: String =
            numbered().map(|(at, field)| format!("{}: __{at}, ", member(&field.name))).collect();
        let body: String =
            numbered().map(|(at, _)| format!("__mutarena::inspect!(__digest, *__{at}); ")).collect();
        format!("{path} {{ {pattern}.. }} => {{ __digest.add({number}); {body}}} ")
    };
    let arms: String = match &declaration.shape {
        Shape::Struct(fields) => arm(0, "Self".to_owned(), fields),
        Shape::Enum(variants) => {
            let path = |name| format!("Self::{}", identifier(name));
            variants
                .iter()
                .enumerate()
                .map(|(at, variant)| arm(at, path(&variant.name), &variant.fields))
                .collect()
        }
        Shape::Union(_) => return None,
    };
    let mut generics = declaration.generics.clone();
    generics
        .type_params_mut()
        .for_each(|parameter| parameter.bounds.push(syn::parse_quote!(__mutarena::inspect::Inspect)));
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let name: syn::Ident = syn::parse_str(&identifier(ty.name())).ok()?;
    let head = quote::quote!(impl #parameters __mutarena::inspect::Inspect for #name #arguments #bounds);
    Some(format!(
        " {head} {{ fn add_to(&self, __digest: &mut __mutarena::protocol::Digest) {{ match self {{ {arms}_ => {{}} }} }} }}"
    ))
}
