//! What a build spends on dependencies: none on those that no test names, and more on those that tests keep busy.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use cargo_metadata::{Artifact, DependencyKind, Package};

use super::cargo::Transcript;
use super::project::Project;
use super::switched::{TICKS_PER_BYTE, source_bytes};
use crate::Result;
use crate::code::Index;

/// Manifests without the dev-dependencies that no compiled source names, such as a benchmark's, and their lock file.
/// Cargo would build those for any test. It is a guess, which a build that fails takes back.
#[derive(Default)]
pub struct Lean {
    pub files: BTreeMap<PathBuf, String>,
}

/// The libraries of a build that lie outside the workspace and are not optimised, with their sizes.
pub struct Unoptimised(Vec<(String, u64)>);

const LOCK_FILE: &str = "Cargo.lock";

impl Lean {
    pub fn find(project: &Project, index: &Index, has_doctests: bool) -> Result<Self> {
        let mut files = BTreeMap::new();
        for package in project.selected() {
            let unnamed = unnamed(package, index, has_doctests);
            if !unnamed.is_empty()
                && let Ok(mut manifest) =
                    fs_err::read_to_string(&package.manifest_path)?.parse::<toml::Table>()
            {
                remove(&mut manifest, &unnamed);
                files
                    .insert(project.workspace.relative(package.manifest_path.as_ref()), manifest.to_string());
            }
        }
        let lock = project.copy.root().join(LOCK_FILE);
        if files.is_empty() || !lock.exists() {
            return Ok(Self::default());
        }
        let before = project.linked()?;
        files.insert(LOCK_FILE.into(), fs_err::read_to_string(&lock)?);
        let (after, lock) =
            project.copy.with_files(&files, || Ok((project.linked(), fs_err::read_to_string(&lock)?)))?;
        files.insert(LOCK_FILE.into(), lock);
        // A dependency that nothing names may still turn on a feature of another.
        let is_alike = after.is_ok_and(|after| after.is_subset(&before));
        Ok(if is_alike { Self { files } } else { Self::default() })
    }

    /// Whether any dependency had been left out.
    pub fn take_back(&mut self) -> bool {
        !std::mem::take(&mut self.files).is_empty()
    }
}

pub fn misses_a_crate(failed: &Transcript) -> bool {
    let mut errors = failed.errors.iter().filter_map(|error| error.rendered.as_ref());
    errors.any(|text| ["unlinked crate", "undeclared crate", "find crate"].iter().any(|it| text.contains(it)))
}

impl Unoptimised {
    pub fn of(project: &Project, build: &Transcript) -> Self {
        let is_wanted = |artifact: &&Artifact| {
            artifact.profile.opt_level == "0"
                && project.workspace.members.iter().all(|member| member.id != artifact.package_id)
        };
        let sized = |artifact: &Artifact| {
            let library = artifact.filenames.iter().find(|file| file.extension() == Some("rlib"))?;
            Some((artifact.package_id.repr.clone(), library.metadata().ok()?.len()))
        };
        Self(build.artifacts.iter().filter(is_wanted).filter_map(sized).collect())
    }

    /// The ids of those that tests are linked with, if this much effort pays for optimising them.
    pub fn worthwhile(&self, project: &Project, effort: u64) -> Result<Vec<String>> {
        let pays = |bytes: u64| effort / TICKS_PER_BYTE / 4 > source_bytes(bytes);
        if !self.0.iter().any(|&(_, bytes)| pays(bytes)) {
            return Ok(Vec::new());
        }
        let linked = project.linked()?;
        let is_linked = |(id, _): &&(String, u64)| {
            linked.iter().any(|it| {
                id.ends_with(&format!("#{}@{}", it.name, it.version))
                    || id.ends_with(&format!("/{}#{}", it.name, it.version))
            })
        };
        let (ids, bytes): (Vec<String>, Vec<u64>) = self.0.iter().filter(is_linked).cloned().unzip();
        Ok(if pays(bytes.iter().sum()) { ids } else { Vec::new() })
    }
}

/// By their keys in the manifest.
fn unnamed<'a>(package: &'a Package, index: &Index, has_doctests: bool) -> Vec<&'a str> {
    let modules = index.modules.iter().filter(|module| package.name == index.crates[module.krate].package);
    let files: BTreeSet<_> = modules.map(|module| module.file).collect();
    let lines = files.into_iter().flat_map(|file| index.files[file].text.lines());
    let lines: Vec<&str> =
        lines.filter(|line| has_doctests || !line.trim_start().starts_with("//")).collect();
    // It could read the manifest while it is compiled.
    if lines.iter().any(|line| line.contains("Cargo.toml\"")) {
        return Vec::new();
    }
    let is_named = |key: &str| {
        let name = key.replace('-', "_");
        let uses = [format!("{name}::"), format!("crate {name}"), format!("use {name}")];
        lines.iter().any(|line| line.contains(&name) && uses.iter().any(|it| line.contains(it)))
    };
    let for_tests = package.dependencies.iter().filter(|it| it.kind == DependencyKind::Development);
    for_tests.map(|it| it.rename.as_deref().unwrap_or(&it.name)).filter(|key| !is_named(key)).collect()
}

/// Also under `[target.…]`.
fn remove(table: &mut toml::Table, keys: &[&str]) {
    if let Some(toml::Value::Table(listed)) = table.get_mut("dev-dependencies") {
        listed.retain(|key, _| !keys.contains(&key));
    }
    let targets = table.get_mut("target").and_then(toml::Value::as_table_mut).into_iter().flatten();
    targets.filter_map(|(_, target)| target.as_table_mut()).for_each(|target| remove(target, keys));
}
