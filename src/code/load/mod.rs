//! Walks each crate's module tree to fill the index.

mod inside;
mod items;
#[cfg(test)]
mod tests;

use std::path::{Component, Path, PathBuf};

use proc_macro2::{TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};

use super::cfg::Attributes;
use super::index::*;
use super::names::{Definition, Names, Namespace, segments};
use super::target::{CrateKind, CrateRoot};
use super::{parse, range};
use crate::Result;
use crate::diagnostic::{Diagnostic, Severity};
use crate::source::SourceFile;

impl Index {
    /// A module that cannot be read or parsed becomes a warning: whether the code is valid is for the compiler to say.
    pub fn load(root: &Path, crates: &[CrateRoot]) -> Result<Index> {
        let mut index = Index { root: root.to_owned(), crates: crates.to_vec(), ..Index::default() };
        for (krate, target) in CrateId::enumerate(crates) {
            let mut loader = Loader { index: &mut index, krate, target, open_files: Vec::new() };
            let Some(path) = normalize(&target.file) else { continue };
            let folder = path.parent().unwrap_or(Path::new("")).to_owned();
            loader.load_file(&path, folder, None)?;
        }
        index.link_impls();
        Ok(index)
    }

    fn link_impls(&mut self) {
        for id in (0..self.impls.len()).map(ImplId::new) {
            let block = &self.impls[id];
            let target = self.named_type(block.module, &block.self_type, 0);
            let named = block.trait_path.as_ref();
            let named = named.and_then(|path| self.resolve(block.module, &segments(path), Namespace::Types));
            if let Some(Definition::Trait(own)) = named {
                self.impls[id].own_trait = Some(own);
            }
            self.impls[id].target = target;
            if let Some(target) = target {
                self.types[target].impls.push(id);
            }
        }
        for ty in &mut self.types {
            ty.impls.sort_by_key(|&id| self.impls[id].trait_path.is_some());
        }
    }

    fn named_type(&self, module: ModuleId, ty: &syn::Type, depth: usize) -> Option<TypeId> {
        match ty {
            syn::Type::Reference(reference) => self.named_type(module, &reference.elem, depth),
            syn::Type::Paren(inner) => self.named_type(module, &inner.elem, depth),
            syn::Type::Path(path) => match self.resolve(module, &segments(&path.path), Namespace::Types)? {
                Definition::Type(id) => Some(id),
                Definition::Alias(id) if depth < 16 => {
                    self.named_type(self.aliases[id].module, &self.aliases[id].ty, depth + 1)
                }
                _ => None,
            },
            _ => None,
        }
    }
}

struct Loader<'a> {
    index: &'a mut Index,
    krate: CrateId,
    target: &'a CrateRoot,
    /// The files being loaded, which a `#[path]` must not lead back to.
    open_files: Vec<FileId>,
}

/// Where items are being read.
#[derive(Clone)]
struct Place {
    module: ModuleId,
    /// Where `mod name;` looks.
    folder: PathBuf,
    /// What a `#[path]` is relative to.
    path_base: PathBuf,
    is_test: bool,
    is_skipped: bool,
}

/// A `mod` item.
struct Declaration<'a> {
    parent: &'a Place,
    name: String,
    visibility: Visibility,
}

impl Loader<'_> {
    fn load_file(&mut self, path: &Path, folder: PathBuf, declaration: Option<Declaration>) -> Result<()> {
        let file = match self.index.file_at(path) {
            Some(file) if self.open_files.contains(&file) => return Ok(()),
            Some(file) => file,
            None => match SourceFile::read(&self.index.root.join(path)) {
                Ok(read) => {
                    self.index.files.push(SourceFile::new(path, read.text.as_str()));
                    FileId::new(self.index.files.len() - 1)
                }
                Err(problem) if declaration.is_none() => return Err(problem.into()),
                Err(problem) => {
                    self.index.warnings.push(Diagnostic { severity: Severity::Warning, ..problem });
                    return Ok(());
                }
            },
        };
        let source = self.index.files[file].clone();
        let syntax = match parse::file(&source.text, self.target.edition) {
            Ok(syntax) => syntax,
            Err(error) => {
                let warning = Diagnostic::warning("this file cannot be parsed, so it has no mutants");
                let span = source.span(error.span().byte_range());
                self.index.warnings.push(warning.at(&span).label(error.to_string()));
                return Ok(());
            }
        };
        let attributes = Attributes::read(&syntax.attrs, &self.target.cfgs);
        if attributes.is_left_out() {
            return Ok(());
        }
        let parent = declaration.as_ref().map(|declaration| declaration.parent);
        let is_test = attributes.is_test()
            || parent.map_or(self.target.kind == CrateKind::Test, |parent| parent.is_test);
        let place = Place {
            is_skipped: attributes.is_skipped || parent.is_some_and(|parent| parent.is_skipped),
            module: self.add_module(declaration, file, source.text.len(), is_test),
            folder,
            path_base: path.parent().unwrap_or(Path::new("")).to_owned(),
            is_test,
        };
        self.open_files.push(file);
        self.load_items(syntax.items, &place)?;
        self.open_files.pop();
        Ok(())
    }

    fn add_module(
        &mut self,
        declared: Option<Declaration>,
        file: FileId,
        end: usize,
        is_test: bool,
    ) -> ModuleId {
        let id = ModuleId::new(self.index.modules.len());
        let mut module = Module {
            krate: self.krate,
            parent: None,
            path: Vec::new(),
            file,
            end,
            visibility: None,
            is_block: false,
            is_test,
            names: Names::default(),
        };
        if let Some(Declaration { parent, name, visibility }) = declared {
            self.declare(parent, &name, Namespace::Types, Definition::Module(id));
            module.path = [&self.index.modules[parent.module].path[..], &[name]].concat();
            (module.parent, module.visibility) = (Some(parent.module), Some(visibility));
        }
        self.index.modules.push(module);
        id
    }

    /// Loads the items that a function's body or a constant's value declares. Returns the scope that has them.
    fn load_block(&mut self, items: Vec<syn::Item>, end: usize, parent: &Place) -> Result<ModuleId> {
        if items.is_empty() {
            return Ok(parent.module);
        }
        let module = self.add_module(None, self.index.modules[parent.module].file, end, parent.is_test);
        self.index.modules[module].path = self.index.modules[parent.module].path.clone();
        self.index.modules[module].parent = Some(parent.module);
        self.index.modules[module].is_block = true;
        self.load_items(items, &Place { module, ..parent.clone() })?;
        Ok(module)
    }

    fn load_module(&mut self, item: syn::ItemMod, attributes: &Attributes, parent: &Place) -> Result<()> {
        let visibility = items::visibility(&item.vis, item.mod_token.span.byte_range().start);
        let declaration = Declaration { parent, name: item.ident.to_string(), visibility };
        let stem = item.ident.unraw().to_string();
        let explicit = attributes.path.as_ref().map(|path| parent.path_base.join(path));
        if let Some((braces, items)) = item.content {
            let file = self.index.modules[parent.module].file;
            let end = braces.span.close().byte_range().start;
            let module = self.add_module(Some(declaration), file, end, parent.is_test);
            let folder = explicit.unwrap_or_else(|| parent.folder.join(stem));
            return self.load_items(items, &Place { module, path_base: folder.clone(), folder, ..*parent });
        }
        let (path, folder) = match explicit {
            Some(path) => (path.clone(), path.parent().unwrap_or(Path::new("")).to_owned()),
            None => {
                let (flat, folder) = (parent.folder.join(format!("{stem}.rs")), parent.folder.join(stem));
                let is_flat = self.index.root.join(&flat).exists() || !self.index.root.join(&folder).exists();
                (if is_flat { flat } else { folder.join("mod.rs") }, folder)
            }
        };
        let Some(path) = normalize(&path) else {
            self.warn_of_unmutated(&item.ident, "its file lies outside the project", parent);
            return Ok(());
        };
        self.load_file(&path, folder, Some(declaration))
    }

    /// A score that leaves out whole files would mislead in silence.
    fn warn_of_unmutated(&mut self, module: &syn::Ident, cause: &str, place: &Place) {
        if !place.is_test && !place.is_skipped {
            let file = &self.index.files[self.index.modules[place.module].file];
            let warning = Diagnostic::warning(format!("the module `{module}` has no mutants"));
            self.index.warnings.push(warning.at(&file.span(module.span().byte_range())).label(cause));
        }
    }

    /// Loads the branch of a `cfg_if!` that the build takes. Other macros stay closed.
    fn load_macro(&mut self, call: &syn::Macro, place: &Place) -> Result<()> {
        if call.path.segments.last().is_none_or(|name| name.ident != "cfg_if") {
            for module in file_modules(call.tokens.clone()) {
                self.warn_of_unmutated(&module, "it is declared inside a macro", place);
            }
            return Ok(());
        }
        for (condition, items) in cfg_if_branches.parse2(call.tokens.clone()).unwrap_or_default() {
            if let Some((attributes, place)) = self.enter(&condition, place) {
                self.load_items(items, &place)?;
                if !attributes.is_test() {
                    break;
                }
            }
        }
        Ok(())
    }

    /// The place inside an item with these attributes, unless the build leaves the item out.
    fn enter(&self, attributes: &[syn::Attribute], place: &Place) -> Option<(Attributes, Place)> {
        let attributes = Attributes::read(attributes, &self.target.cfgs);
        let is_test = place.is_test || attributes.is_test();
        let is_skipped = place.is_skipped || attributes.is_skipped;
        (!attributes.is_left_out()).then(|| (attributes, Place { is_test, is_skipped, ..place.clone() }))
    }

    fn declare(&mut self, place: &Place, name: &str, namespace: Namespace, definition: Definition) {
        self.index.modules[place.module].names.declare(name, namespace, definition);
    }
}

/// The name of each `mod name;` at any depth.
fn file_modules(tokens: TokenStream) -> Vec<syn::Ident> {
    let trees: Vec<TokenTree> = tokens.into_iter().collect();
    let starting_at = |at: usize| match &trees[at..] {
        [TokenTree::Ident(keyword), TokenTree::Ident(name), TokenTree::Punct(end), ..]
            if keyword == "mod" && end.as_char() == ';' =>
        {
            vec![name.clone()]
        }
        [TokenTree::Group(group), ..] => file_modules(group.stream()),
        _ => Vec::new(),
    };
    (0..trees.len()).flat_map(starting_at).collect()
}

fn cfg_if_branches(input: ParseStream) -> syn::Result<Vec<(Vec<syn::Attribute>, Vec<syn::Item>)>> {
    let mut branches = Vec::new();
    while !input.is_empty() {
        input.parse::<Option<syn::Token![else]>>()?;
        input.parse::<Option<syn::Token![if]>>()?;
        let condition = input.call(syn::Attribute::parse_outer)?;
        let body;
        syn::braced!(body in input);
        branches.push((condition, body.parse::<syn::File>()?.items));
    }
    Ok(branches)
}

/// Without `.` and `..`, or `None` if the path leaves the root.
pub fn normalize(path: &Path) -> Option<PathBuf> {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::Normal(name) => normal.push(name),
            Component::CurDir => {}
            Component::ParentDir if normal.pop() => {}
            _ => return None,
        }
    }
    Some(normal)
}
