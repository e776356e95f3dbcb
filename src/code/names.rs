//! Finds what a path names, through modules and imports.

use rustc_hash::FxHashMap;

use super::index::{
    AliasId, ConstantId, CrateId, FunctionId, Index, ModuleId, Reach, Shape, TraitId, TypeId, Visibility,
};
use super::target::CrateKind;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Definition {
    Module(ModuleId),
    Type(TypeId),
    /// With its position in the enum.
    Variant(TypeId, usize),
    Alias(AliasId),
    Trait(TraitId),
    Function(FunctionId),
    Constant(ConstantId),
    /// Something outside the project, by its path with imports expanded. A name of the prelude is one segment.
    Foreign(Vec<String>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Namespace {
    Types,
    Values,
}

/// What one module declares and imports.
#[derive(Default)]
pub(super) struct Names {
    entries: FxHashMap<String, Vec<Entry>>,
    globs: Vec<Vec<String>>,
}

enum Entry {
    Item(Namespace, Definition),
    Import(Vec<String>),
}

/// The look-ups under way. Imports may form cycles.
type Pending = Vec<(ModuleId, String)>;

impl Index {
    /// `None` if the path leads into the project and names nothing there that a module or an enum holds.
    pub fn resolve(&self, scope: ModuleId, path: &[String], namespace: Namespace) -> Option<Definition> {
        self.resolve_path(scope, path, namespace, &mut Vec::new())
    }

    /// Whether code in `from` can name an item of `module`. A path in `pub(..)` is taken to mean the module's parent.
    pub fn is_visible(&self, visibility: &Visibility, module: ModuleId, from: ModuleId) -> bool {
        let module = self.named_module(module);
        let outermost = match visibility.reach {
            Reach::Public => return true,
            Reach::Restricted if self.file_of(module).text[visibility.range.clone()].ends_with("(crate)") => {
                return self.modules[module].krate == self.modules[from].krate;
            }
            Reach::Restricted => self.modules[module].parent.unwrap_or(module),
            Reach::Private => module,
        };
        std::iter::successors(Some(from), |&inner| self.modules[inner].parent).any(|outer| outer == outermost)
    }

    /// The nearest module that is no block.
    pub fn named_module(&self, mut module: ModuleId) -> ModuleId {
        while let (true, Some(parent)) = (self.modules[module].is_block, self.modules[module].parent) {
            module = parent;
        }
        module
    }

    fn resolve_path(
        &self,
        scope: ModuleId,
        path: &[String],
        namespace: Namespace,
        pending: &mut Pending,
    ) -> Option<Definition> {
        let namespace_at = |at: usize| if at + 1 == path.len() { namespace } else { Namespace::Types };
        let mut found = self.resolve_first(scope, path.first()?, namespace_at(0), pending)?;
        for (at, name) in path.iter().enumerate().skip(1) {
            found = self.member(found, name, namespace_at(at), pending)?;
        }
        Some(found)
    }

    fn resolve_first(
        &self,
        scope: ModuleId,
        name: &str,
        namespace: Namespace,
        pending: &mut Pending,
    ) -> Option<Definition> {
        let module = self.named_module(scope);
        let root = || self.root_module(self.modules[scope].krate);
        match name {
            "crate" => return root().map(Definition::Module),
            "self" => return Some(Definition::Module(module)),
            "super" => return self.member(Definition::Module(module), name, namespace, pending),
            _ => {}
        }
        let mut inner = scope;
        loop {
            if let Some(found) = self.look_up(inner, name, namespace, pending) {
                return Some(found);
            }
            match self.modules[inner].parent {
                Some(parent) if inner != module => inner = parent,
                _ => break,
            }
        }
        // In edition 2015 an import starts at the crate's root.
        if self.crate_of(scope).edition == cargo_metadata::Edition::E2015
            && !pending.is_empty()
            && let Some(found) = self.look_up(root()?, name, namespace, pending)
        {
            return Some(found);
        }
        let mut crates = CrateId::enumerate(&self.crates);
        match crates.find(|(_, other)| other.name == name && other.kind == CrateKind::Library) {
            Some((id, _)) if namespace == Namespace::Types => self.root_module(id).map(Definition::Module),
            _ => Some(Definition::Foreign(vec![name.to_owned()])),
        }
    }

    fn member(
        &self,
        owner: Definition,
        name: &str,
        namespace: Namespace,
        pending: &mut Pending,
    ) -> Option<Definition> {
        match owner {
            Definition::Module(module) if name == "super" => {
                Some(Definition::Module(self.named_module(self.modules[module].parent?)))
            }
            Definition::Module(module) => self.look_up(module, name, namespace, pending),
            Definition::Type(ty) => match &self.types[ty].shape {
                Shape::Enum(variants) => variants
                    .iter()
                    .position(|variant| variant.name == name)
                    .map(|at| Definition::Variant(ty, at)),
                _ => None,
            },
            Definition::Foreign(mut path) => {
                path.push(name.to_owned());
                Some(Definition::Foreign(path))
            }
            _ => None,
        }
    }

    fn look_up(
        &self,
        module: ModuleId,
        name: &str,
        namespace: Namespace,
        pending: &mut Pending,
    ) -> Option<Definition> {
        let names = &self.modules[module].names;
        let entries = names.entries.get(name).map_or(&[][..], Vec::as_slice);
        let declared = entries.iter().find_map(|entry| match entry {
            Entry::Item(space, definition) if *space == namespace => Some(definition.clone()),
            _ => None,
        });
        if declared.is_some() || (entries.is_empty() && names.globs.is_empty()) {
            return declared;
        }
        if pending.iter().any(|(other, wanted)| *other == module && wanted == name) {
            return None;
        }
        // While a glob's own path is being resolved, globs stay closed: the search would grow factorially.
        let may_open_globs = !pending.iter().any(|(_, wanted)| wanted == "*");
        let depth = pending.len();
        pending.push((module, name.to_owned()));
        let mut found = entries.iter().find_map(|entry| match entry {
            Entry::Import(path) => self.resolve_path(module, path, namespace, pending),
            Entry::Item(..) => None,
        });
        for path in names.globs.iter().filter(|_| may_open_globs) {
            if found.is_some() {
                break;
            }
            let before = pending.len();
            pending.push((module, "*".to_owned()));
            let owner = self.resolve_path(module, path, Namespace::Types, pending);
            pending.truncate(before);
            found = owner
                .filter(|owner| !matches!(owner, Definition::Foreign(_)))
                .and_then(|owner| self.member(owner, name, namespace, pending));
        }
        // A failed look-up stays listed, so that each module is searched once for a name.
        if found.is_some() || depth == 0 {
            pending.truncate(depth);
        }
        found
    }
}

impl Names {
    pub fn declare(&mut self, name: &str, namespace: Namespace, definition: Definition) {
        self.entries.entry(name.to_owned()).or_default().push(Entry::Item(namespace, definition));
    }

    pub fn import(&mut self, name: &syn::Ident, path: Vec<String>) {
        self.entries.entry(name.to_string()).or_default().push(Entry::Import(path));
    }

    pub fn import_tree(&mut self, tree: &syn::UseTree, prefix: &[String]) {
        let extended = |name: &syn::Ident| match name == "self" && !prefix.is_empty() {
            true => prefix.to_vec(),
            false => [prefix, &[name.to_string()]].concat(),
        };
        match tree {
            syn::UseTree::Path(path) => self.import_tree(&path.tree, &extended(&path.ident)),
            syn::UseTree::Name(name) => {
                let path = extended(&name.ident);
                self.entries.entry(path[path.len() - 1].clone()).or_default().push(Entry::Import(path));
            }
            syn::UseTree::Rename(rename) => self.import(&rename.rename, extended(&rename.ident)),
            syn::UseTree::Glob(_) => self.globs.push(prefix.to_vec()),
            syn::UseTree::Group(group) => group.items.iter().for_each(|tree| self.import_tree(tree, prefix)),
        }
    }
}

/// A path's names, without generic arguments.
pub(super) fn segments(path: &syn::Path) -> Vec<String> {
    path.segments.iter().map(|segment| segment.ident.to_string()).collect()
}
