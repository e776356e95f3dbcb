//! The part of a subject's helpers that some tests need.

use std::collections::BTreeSet;
use std::ops::Range;

use syn::spanned::Spanned;
use syn::{ImplItem, Item, UseTree};

use crate::source::words;

#[derive(Default)]
pub struct Helpers {
    /// Inner attributes, without the file's documentation.
    pub attributes: String,
    pub imports: String,
    pub items: String,
    pub declared: BTreeSet<String>,
    /// Each imported name, with the first segment of its path.
    pub imported: Vec<(String, String)>,
}

/// An item or a method, with the comments above it. It is needed once all its names are mentioned.
struct Piece {
    names: Vec<String>,
    range: Range<usize>,
}

impl Helpers {
    /// It goes by names alone, so it may keep too much but never too little.
    pub fn needed(source: &str, tests: &str) -> Self {
        let file = syn::parse_file(source).expect("the helpers were parsed when the subject was loaded");
        let mut helpers = Self { declared: file.items.iter().filter_map(name).collect(), ..Self::default() };
        for attribute in file.attrs.iter().filter(|attribute| !attribute.path().is_ident("doc")) {
            helpers.attributes += &format!("{}\n", &source[attribute.span().byte_range()]);
        }
        let mut start = file.attrs.last().map_or(0, |attribute| attribute.span().byte_range().end);
        let mut pieces = Vec::new();
        for item in &file.items {
            let mut take =
                |names, end| pieces.push(Piece { names, range: std::mem::replace(&mut start, end)..end });
            let whole = item.span().byte_range();
            match item {
                Item::Use(import) => {
                    helpers.imports += &format!("{}\n", &source[whole.clone()]);
                    list_imports(&import.tree, None, &mut helpers.imported);
                    start = whole.end;
                }
                Item::Impl(block) => {
                    let owner = words(&source[block.self_ty.span().byte_range()]).next().map(str::to_owned);
                    let owner = Vec::from_iter(owner.filter(|owner| helpers.declared.contains(owner)));
                    take(owner.clone(), block.brace_token.span.open().byte_range().end);
                    for member in block.items.iter().filter(|_| block.trait_.is_none()) {
                        let method =
                            if let ImplItem::Fn(it) = member { Some(it.sig.ident.to_string()) } else { None };
                        take(owner.iter().cloned().chain(method).collect(), member.span().byte_range().end);
                    }
                    take(owner, whole.end);
                }
                _ => take(Vec::from_iter(name(item)), whole.end),
            }
        }
        let mut mentioned: BTreeSet<&str> = words(tests).chain(words(&helpers.imports)).collect();
        let is_needed = |piece: &Piece, mentioned: &BTreeSet<&str>| {
            piece.names.iter().all(|name| mentioned.contains(name.trim_start_matches("r#")))
        };
        loop {
            let needed: Vec<&str> = pieces
                .iter()
                .filter(|it| is_needed(it, &mentioned))
                .map(|it| &source[it.range.clone()])
                .collect();
            let known = mentioned.len();
            let lines = needed.iter().flat_map(|text| text.lines());
            mentioned.extend(lines.filter(|line| !line.trim_start().starts_with("//")).flat_map(words));
            if mentioned.len() == known {
                return Self { items: needed.concat(), ..helpers };
            }
        }
    }
}

/// `None` for an item that code can need without naming it.
fn name(item: &Item) -> Option<String> {
    let name = match item {
        Item::Const(it) => &it.ident,
        Item::Enum(it) => &it.ident,
        Item::Fn(it) => &it.sig.ident,
        Item::Macro(it) => it.ident.as_ref()?,
        Item::Mod(it) => &it.ident,
        Item::Static(it) => &it.ident,
        Item::Struct(it) => &it.ident,
        Item::Type(it) => &it.ident,
        _ => return None,
    };
    Some(name.to_string())
}

fn list_imports(tree: &UseTree, path: Option<(&syn::Ident, &syn::Ident)>, found: &mut Vec<(String, String)>) {
    let mut add = |name: &syn::Ident| {
        let name = path.filter(|_| name == "self").map_or(name, |(_, last)| last);
        found.push((name.to_string(), path.map_or(name, |(first, _)| first).to_string()));
    };
    match tree {
        UseTree::Name(it) => add(&it.ident),
        UseTree::Rename(it) => add(&it.rename),
        UseTree::Path(it) => {
            list_imports(&it.tree, Some((path.map_or(&it.ident, |(first, _)| first), &it.ident)), found);
        }
        UseTree::Group(it) => it.items.iter().for_each(|tree| list_imports(tree, path, found)),
        UseTree::Glob(_) => {}
    }
}
