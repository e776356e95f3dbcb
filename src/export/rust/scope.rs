//! Moves code that was written for the driver, which sees all of the crate, to where a test lives.

use std::collections::{BTreeMap, BTreeSet};

use cargo_metadata::Edition;

use super::helpers::Helpers;
use crate::code::{self, Definition, Edit, ModuleId, Namespace, Reach, Visibility};
use crate::subject::{Declared, Lookup, Role, STD_NAMES, Word, identifier, item_path, words};

pub struct Scope<'a> {
    lookup: &'a Lookup<'a>,
    /// `None` outside the crate.
    home: Option<ModuleId>,
    helpers: &'a Helpers,
    /// How a path into the crate starts.
    root: String,
    /// By the paths that the driver gives them.
    types: BTreeMap<String, Declared<'a>>,
    /// The names that stand alone or start a path, and those of methods.
    free: BTreeSet<(String, bool)>,
    members: BTreeSet<String>,
}

impl<'a> Scope<'a> {
    pub fn new(lookup: &'a Lookup<'a>, home: Option<ModuleId>, helpers: &'a Helpers) -> Self {
        let name = identifier(&lookup.index.crates[lookup.krate].name);
        let root = if home.is_some() { "crate".to_owned() } else { name };
        let types = lookup.types().chain(lookup.helper_types()).map(|ty| (ty.path(), ty)).collect();
        Self { lookup, home, helpers, root, types, free: BTreeSet::new(), members: BTreeSet::new() }
    }

    /// The code, with each type under its shortest name.
    pub fn adopt(&mut self, code: &str) -> String {
        let adopted = self.with_paths(code, |ty| self.spelling(ty));
        for word in words(&adopted) {
            match word.role {
                Role::Free { starts_path } => _ = self.free.insert((word.name, starts_path)),
                Role::Member => _ = self.members.insert(word.name),
                Role::Field => {}
            }
        }
        adopted
    }

    /// All that the adopted code may need. The compiler then says which of it is unused.
    pub fn imports(&self) -> String {
        let Self { lookup, root, .. } = self;
        let (index, krate) = (lookup.index, &lookup.index.crates[lookup.krate]);
        let free = self.free.iter().filter(|(name, _)| !self.is_helpers(name));
        let mut paths: BTreeSet<String> =
            free.filter_map(|(name, starts)| self.import(name, *starts)).collect();
        for (id, it) in code::TraitId::enumerate(&index.traits) {
            let is_called = it.functions.iter().any(|&id| self.members.contains(&index.functions[id].name));
            if is_called
                && index.modules[it.module].krate == lookup.krate
                && self.sees(&it.visibility, it.module)
            {
                let path = self.path(&Definition::Trait(id), it.module, &it.name, Namespace::Types);
                paths.extend(path.filter(|path| !paths.contains(path)).map(|path| format!("{path} as _")));
            }
        }
        let mut text = String::new();
        let mentions = |name: &str| {
            self.free.contains(&(name.to_owned(), true))
                || self.helpers.imported.iter().any(|it| it.1 == name)
        };
        match self.home {
            None if krate.edition == Edition::E2015 => text += &format!("extern crate {root};\n"),
            Some(_) if mentions(&krate.name) => text += &format!("extern crate self as {};\n", krate.name),
            _ => {}
        }
        if self.home.is_some() && index.file_of(lookup.root()).text.contains("no_std") {
            text += "extern crate std;\n\n";
            let is_ours = |path: &&&str| {
                let name = path.rsplit(':').next().unwrap_or(path);
                !self.is_helpers(name) && paths.iter().all(|other| other.rsplit(':').next() != Some(name))
            };
            STD_NAMES.iter().filter(is_ours).for_each(|path| text += &format!("use self::std::{path};\n"));
        }
        // Only a glob finds what a macro declares.
        text += &format!("use {root}::*;\n");
        let mut groups: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for (module, name) in paths.iter().filter_map(|path| path.rsplit_once("::")) {
            groups.entry(module).or_default().push(name);
        }
        groups
            .iter()
            .for_each(|(module, names)| text += &format!("use {module}::{{{}}};\n", names.join(", ")));
        text + &self.with_paths(&self.helpers.imports, |ty| self.type_path(ty))
    }

    /// With each path to a type respelled, and each other path into the crate started from here.
    fn with_paths(&self, code: &str, spelling: impl Fn(Declared) -> Option<String>) -> String {
        let (words, mut edits) = (words(code), Vec::new());
        for (at, first) in
            words.iter().enumerate().filter(|(_, it)| it.role == Role::Free { starts_path: true })
        {
            let is_rooted = ["crate", "self"].contains(&first.name.as_str());
            let mut path =
                if is_rooted { String::new() } else { "crate::".to_owned() } + &identifier_of(first, code);
            let mut edit = (first.name == "crate").then(|| (first.range.clone(), self.root.clone()));
            let joined =
                words[at..].windows(2).take_while(|it| &code[it[0].range.end..it[1].range.start] == "::");
            for pair in joined {
                path = format!("{path}::{}", identifier_of(&pair[1], code));
                if let Some(name) = self.types.get(&path).and_then(|&ty| spelling(ty)) {
                    edit = Some((first.range.start..pair[1].range.end, name));
                }
            }
            edits.extend(edit.map(|(range, replacement)| Edit {
                file: Default::default(),
                range,
                replacement,
            }));
        }
        code::apply(code, &edits)
    }

    fn spelling(&self, ty: Declared) -> Option<String> {
        if ty.in_crate().is_none() {
            return ty.path().strip_prefix("self::").map(str::to_owned);
        }
        let krate = &self.lookup.index.crates[self.lookup.krate].name;
        let is_foreign =
            |(name, from): &(String, String)| name == ty.name() && from != krate && from != "crate";
        let is_taken =
            self.helpers.declared.contains(ty.name()) || self.helpers.imported.iter().any(is_foreign);
        let path = self.type_path(ty)?;
        let is_plain = !is_taken && self.import(ty.name(), true).as_ref() == Some(&path);
        Some(if is_plain { identifier(ty.name()) } else { path })
    }

    /// The path of what the driver means by a name.
    fn import(&self, name: &str, starts_path: bool) -> Option<String> {
        let (index, root) = (self.lookup.index, self.lookup.root());
        if ["crate", "self", "super", &index.crates[self.lookup.krate].name].contains(&name) {
            return None;
        }
        let mut named = self.lookup.types().filter(|ty| ty.name() == name);
        let in_root = |namespace| index.resolve(root, &[name.to_owned()], namespace);
        let at_root = || format!("{}::{}", self.root, identifier(name));
        match in_root(Namespace::Types) {
            Some(Definition::Type(id)) if index.types[id].name == name => {
                self.type_path(named.find(|ty| ty.in_crate() == Some(id))?)
            }
            Some(Definition::Module(module)) => (starts_path && self.reaches(module)).then(at_root),
            // The root's private imports are the driver's too.
            Some(Definition::Foreign(path))
                if path.len() > 1 && path.last()? == name && self.home.is_none() =>
            {
                let is_std = ["std", "core", "alloc"].contains(&path[0].as_str());
                is_std.then(|| format!("std::{}", path[1..].join("::")))
            }
            _ => named.next().filter(|_| named.next().is_none()).and_then(|ty| self.type_path(ty)),
        }
    }

    fn type_path(&self, ty: Declared) -> Option<String> {
        let declaration = ty.declaration();
        let path =
            self.path(&Definition::Type(ty.in_crate()?), declaration.module, ty.name(), Namespace::Types);
        path.filter(|_| self.sees(&declaration.visibility, declaration.module))
    }

    /// Where it is declared if that is in reach, and else the outermost module that has it.
    fn path(&self, item: &Definition, module: ModuleId, name: &str, namespace: Namespace) -> Option<String> {
        let index = self.lookup.index;
        let has_it = |&module: &ModuleId| {
            self.reaches(module)
                && index.resolve(module, &[name.to_owned()], namespace).as_ref() == Some(item)
        };
        let others = ModuleId::enumerate(&index.modules).map(|(id, _)| id).filter(has_it);
        let found =
            Some(module).filter(has_it).or_else(|| others.min_by_key(|&it| index.modules[it].path.len()));
        Some(item_path(index, &self.root, found?, name))
    }

    fn reaches(&self, module: ModuleId) -> bool {
        let module = &self.lookup.index.modules[module];
        let is_open = match (module.parent, &module.visibility) {
            (Some(parent), Some(visibility)) => self.sees(visibility, parent) && self.reaches(parent),
            _ => true,
        };
        is_open && module.krate == self.lookup.krate && !module.is_block && !module.is_test
    }

    fn sees(&self, visibility: &Visibility, module: ModuleId) -> bool {
        let from = |home| self.lookup.index.is_visible(visibility, module, home);
        self.home.map_or(visibility.reach == Reach::Public, from)
    }

    fn is_helpers(&self, name: &str) -> bool {
        self.helpers.declared.contains(name) || self.helpers.imported.iter().any(|(other, _)| other == name)
    }
}

/// As written, with its `r#`.
fn identifier_of(word: &Word, code: &str) -> String {
    code[word.range.clone()].to_owned()
}
