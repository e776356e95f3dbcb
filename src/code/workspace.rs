//! The packages of a project and the crates that cargo makes of them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use cargo_metadata::{DependencyKind, Metadata, Package, Target, TargetKind};
use cargo_platform::{Cfg, Ident};

use super::{CrateKind, CrateRoot};
use crate::diagnostic::Diagnostic;

pub struct Workspace {
    pub root: PathBuf,
    pub members: Vec<Package>,
}

/// What the build sets, apart from `test`.
#[derive(Default)]
pub struct Settings {
    pub common: Vec<Cfg>,
    /// By package. One that the build leaves out has no entry.
    pub features: BTreeMap<String, BTreeSet<String>>,
    /// From each package's build script.
    pub scripted: BTreeMap<String, Vec<Cfg>>,
}

impl Workspace {
    pub fn new(metadata: Metadata) -> Self {
        Self { root: metadata.workspace_root.into(), members: metadata.packages }
    }

    /// The named packages. With none named: the package in `folder`, or all if that is the root.
    pub fn select(&self, folder: &Path, named: &[String]) -> Result<Vec<&Package>, Diagnostic> {
        let find = |name: &String| {
            self.members.iter().find(|member| member.name == *name).ok_or_else(|| {
                Diagnostic::error(format!("the workspace has no package `{name}`"))
                    .suggest(name, self.members.iter().map(|member| member.name.as_str()))
            })
        };
        match self.package_in(folder) {
            _ if !named.is_empty() => named.iter().map(find).collect(),
            Some(package) if folder != self.root => Ok(vec![package]),
            _ => Ok(self.members.iter().collect()),
        }
    }

    pub fn package_in(&self, folder: &Path) -> Option<&Package> {
        self.members
            .iter()
            .find(|member| member.manifest_path.parent().is_some_and(|parent| parent == folder))
    }

    /// The libraries, binaries and integration tests of these packages that the build compiles.
    pub fn crates(&self, packages: &[String], settings: &Settings) -> Vec<CrateRoot> {
        let mut crates = Vec::new();
        for package in self.members.iter().filter(|member| packages.contains(&member.name)) {
            let Some(features) = settings.features.get(package.name.as_str()) else { continue };
            let feature =
                |name: &String| Cfg::KeyPair(Ident { name: "feature".to_owned(), raw: false }, name.clone());
            let scripted = settings.scripted.get(package.name.as_str()).into_iter().flatten();
            let cfgs: Vec<Cfg> =
                settings.common.iter().chain(scripted).cloned().chain(features.iter().map(feature)).collect();
            let is_enabled = |target: &&Target| {
                target.required_features.iter().all(|name| name.contains('/') || features.contains(name))
            };
            crates.extend(package.targets.iter().filter(is_enabled).filter_map(|target| {
                Some(CrateRoot {
                    name: target.name.replace('-', "_"),
                    package: package.name.to_string(),
                    kind: kind_of(target)?,
                    edition: target.edition,
                    file: self.relative(target.src_path.as_std_path()),
                    cfgs: cfgs.clone(),
                })
            }));
        }
        crates
    }

    /// The members whose code runs inside the compiler or a build script, where no switch can be set.
    pub fn compile_time_packages(&self) -> BTreeSet<&str> {
        let mut pending: Vec<&Package> =
            self.members.iter().filter(|it| it.targets.iter().any(Target::is_proc_macro)).collect();
        pending
            .extend(self.members.iter().flat_map(|member| self.dependencies(member, DependencyKind::Build)));
        let mut found = BTreeSet::new();
        while let Some(package) = pending.pop() {
            if found.insert(package.name.as_str()) {
                pending.extend(self.dependencies(package, DependencyKind::Normal));
            }
        }
        found
    }

    /// From the root, with `..` for a path outside it.
    pub fn relative(&self, path: &Path) -> PathBuf {
        pathdiff::diff_paths(self.root.join(path), &self.root).unwrap_or_else(|| path.to_owned())
    }

    fn dependencies<'a>(
        &'a self,
        of: &'a Package,
        kind: DependencyKind,
    ) -> impl Iterator<Item = &'a Package> {
        let paths =
            of.dependencies.iter().filter(move |it| it.kind == kind).filter_map(|it| it.path.as_ref());
        paths.filter_map(|path| self.package_in(path.as_std_path()))
    }
}

fn kind_of(target: &Target) -> Option<CrateKind> {
    match target.kind.first()? {
        TargetKind::Bin => Some(CrateKind::Binary),
        TargetKind::ProcMacro => Some(CrateKind::ProcMacro),
        TargetKind::Test => target.test.then_some(CrateKind::Test),
        TargetKind::Bench | TargetKind::Example | TargetKind::CustomBuild => None,
        _ => Some(CrateKind::Library),
    }
}
