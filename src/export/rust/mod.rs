//! Suites as `#[test]` functions that assert what the `output` oracle saw of the original.

mod argument;
mod assertion;
mod body;
mod helpers;
mod kind;
mod scope;

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;

use heck::ToSnakeCase;

use super::names::{Names, escaped_line};
use crate::code::{self, CrateKind, Edit, ModuleId};
use crate::diagnostic::Diagnostic;
use crate::execute::{self, Draft, Testimony};
use crate::generate::{Suite, Test};
use crate::subject::{Binding, Driver, identifier, words};
use body::Author;
use helpers::Helpers;
use scope::Scope;

pub struct Tests<'a> {
    binding: &'a Binding<'a>,
    suites: Vec<&'a str>,
    /// With paths as the driver writes them.
    functions: String,
    helpers: Helpers,
    /// The modules that declare the classes under test.
    modules: BTreeSet<ModuleId>,
    /// What the oracle observes and the tests do not.
    pub caveats: BTreeSet<String>,
}

impl<'a> Tests<'a> {
    /// `testimony` is of the `distinct` tests of the suites.
    pub fn new(
        binding: &'a Binding<'a>,
        driver: &Driver,
        suites: &'a [Suite],
        distinct: &[&Test],
        testimony: &Testimony,
    ) -> Result<Self, Diagnostic> {
        let mut author = Author::new(binding, driver, testimony);
        let (mut written, mut bodies) = (BTreeSet::new(), Vec::new());
        for test in suites.iter().flat_map(|suite| &suite.tests) {
            let position = execute::position(distinct, test);
            if written.insert(position) {
                bodies.push((&test.name, author.body(test, &testimony.paths[position])?));
            }
        }
        let all: String = bodies.iter().map(|(_, body)| body.as_str()).collect();
        let helpers = Helpers::needed(binding.subject.helpers.as_ref().map_or("", |file| &file.text), &all);
        let mentioned = [&all, &helpers.imports, &helpers.items].into_iter().flat_map(|text| words(text));
        let mut names = Names::without(mentioned.filter(|word| word.is_free()).map(|word| word.name));
        let mut functions = String::new();
        for (goal, body) in bodies {
            let name = identifier(&names.fresh(&goal.to_snake_case(), "test"));
            _ = writeln!(functions, "// {}\n#[test]\nfn {name}() {{\n{body}}}\n", escaped_line(goal));
        }
        let objects = driver.setups.keys().flat_map(|&setup| &binding.system.setups[setup].objects);
        let declared = objects.filter_map(|object| binding.declared(object.class).ok());
        let modules =
            declared.filter(|ty| ty.in_crate().is_some()).map(|ty| ty.declaration().module).collect();
        let suites = suites.iter().map(|suite| suite.name.as_str()).collect();
        Ok(Self { binding, suites, functions, helpers, modules, caveats: author.caveats })
    }

    /// The file for each place where it may compile, the most public first. `package` is the package's folder.
    pub fn drafts(&self, package: &Path, stem: Option<&str>) -> impl Iterator<Item = Draft> {
        let lookup = &self.binding.lookup;
        let ancestors =
            |&module: &ModuleId| std::iter::successors(Some(module), |&it| lookup.index.modules[it].parent);
        let mut modules: Vec<ModuleId> =
            self.modules.iter().flat_map(ancestors).chain([lookup.root()]).collect();
        modules.sort_by_key(|&module| (lookup.index.modules[module].path.len(), module));
        modules.dedup();
        let is_library = lookup.index.crates[lookup.krate].kind == CrateKind::Library;
        let homes = is_library.then_some(None).into_iter().chain(modules.into_iter().map(Some));
        let default = if let [only] = self.suites[..] { only } else { "generated" };
        let name = Names::default().fresh(&stem.map_or(format!("{default} tests"), str::to_owned), "tests");
        homes.map(move |home| self.draft(home, package, &name))
    }

    /// `home` is the parent module, or `None` for an integration test.
    fn draft(&self, home: Option<ModuleId>, package: &Path, name: &str) -> Draft {
        let Binding { lookup, subject, .. } = self.binding;
        let (index, krate) = (lookup.index, &lookup.index.crates[lookup.krate]);
        let shown = |path: &Path| escaped_line(&path.strip_prefix(package).unwrap_or(path).to_string_lossy());
        let (file, parent, direction) = match home {
            None => (package.join(format!("tests/{name}.rs")), None, String::new()),
            Some(home) => {
                let (module, source) = (&index.modules[home], index.file_of(home));
                let folder = module.path.iter().fold(krate.file.with_file_name(""), |path, it| path.join(it));
                let line = format!("#[cfg(test)] mod {};", identifier(name));
                let is_declared = declares_file(&source.text, name);
                let at = module.end..module.end;
                let edit = Edit { file: source.path.clone(), range: at, replacement: format!("\n{line}\n") };
                let parent =
                    (!is_declared).then(|| (source.path.clone(), code::apply(&source.text, [&edit])));
                let inline = module.parent.filter(|&outer| index.modules[outer].file == module.file);
                let inline = inline.map(|_| format!("`mod {}` in ", module.path.last().map_or("", |it| it)));
                let place = format!("{}{}", inline.unwrap_or_default(), shown(&source.path));
                (folder.join(format!("{name}.rs")), parent, format!(",\n// and add `{line}` to {place}"))
            }
        };
        let mut text = format!(
            "// Generated by mutarena from the model: {}.\n// Save this file as {}{direction}.\n\n",
            escaped_line(&self.suites.join(", ")),
            shown(&file)
        );
        let own_features = subject.config.features.iter().filter(|feature| !feature.contains('/'));
        own_features.for_each(|feature| _ = writeln!(text, "#![cfg(feature = {feature:?})]"));
        let mut scope = Scope::new(lookup, home, &self.helpers);
        let [functions, items] = [&self.functions, &self.helpers.items].map(|code| scope.adopt(code));
        let (attributes, imports) = (&self.helpers.attributes, scope.imports());
        _ = write!(text, "{attributes}\n{imports}\n\n{functions}{items}");
        Draft { file, text, is_inside: home.is_some(), parent }
    }
}

/// Whether the source has `mod name;`. The index cannot say, since that file may be missing or broken.
fn declares_file(source: &str, name: &str) -> bool {
    words(source).windows(2).any(|pair| {
        pair[0].name == "mod"
            && pair[1].name == name
            && source[pair[1].range.end..].trim_start().starts_with(';')
    })
}
