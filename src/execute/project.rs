//! A cargo project, copied and ready to build.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;

use cargo_metadata::Package;
use cargo_platform::Cfg;

use super::cargo::{Cargo, CargoFlags, Resolved, Transcript};
use super::confine::Confinement;
use super::copy::WorkingCopy;
use super::guardian;
use super::inputs::digest_of_files;
use super::ledger::{Foreknowledge, Ledger};
use super::runtime::{self, Runtime};
use super::turns::Turns;
use super::workshop::Workshop;
use crate::code::workspace::{Settings, Workspace};
use crate::code::{CrateRoot, Index};
use crate::protocol::Role;
use crate::subject::CodeSource;
use crate::{Error, Result};

pub struct Project {
    pub copy: WorkingCopy,
    pub cargo: Cargo,
    pub workspace: Workspace,
    /// The packages to mutate and test.
    pub packages: Vec<String>,
    pub crates: Vec<CrateRoot>,
    pub confinement: Confinement,
    /// As `rustc --version` prints it.
    pub compiler: String,
    /// Set it to reuse verdicts, and to keep them.
    pub ledger: Option<Ledger>,
    pub(super) foreknowledge: Option<Foreknowledge>,
    /// Set it if other processes may be running the same tests.
    pub turns: Option<Turns>,
    /// Whether builds keep what helps the next, which costs a first build time.
    pub(super) is_incremental: bool,
    /// The ids of the dependencies that are optimised whenever the workspace is.
    pub(super) busy_dependencies: BTreeSet<String>,
    pub(super) host: String,
    pub(super) runtime: Runtime,
    /// Last, so that it is removed when nothing else uses it.
    pub(super) workshop: Workshop,
}

pub struct Opening<'a> {
    pub flags: CargoFlags,
    pub is_cached: bool,
    /// Further folders in which tests may write.
    pub writable: &'a [PathBuf],
}

impl Project {
    pub fn open(source: &CodeSource, opening: Opening) -> Result<Self> {
        let workshop = if opening.is_cached { Workshop::for_project(source) } else { Workshop::temporary() }?;
        let (target, tools) = (workshop.kept_folder("target")?, workshop.empty_folder("tools")?);
        let mut cargo = Cargo { folder: tools.clone(), target, tools, flags: opening.flags };
        let mut copy = match source {
            CodeSource::Folder(folder) => WorkingCopy::in_place(folder, &workshop.empty_folder("tree")?)?,
            CodeSource::Published { name, version, span } => {
                let folder = download(&mut cargo, name, version).map_err(|mut error| {
                    error.diagnostics[0].message = format!("cargo cannot fetch {name} {version}");
                    error.diagnostics[0].span = Some(span.clone());
                    error
                })?;
                WorkingCopy::apart(&folder, &workshop.empty_folder("tree")?)?
            }
        };
        cargo.folder = copy.root().to_owned();
        let version = || guardian::output(runtime::compiler(&cargo.folder).arg("-vV"))?.map_err(Error::input);
        let (facts, cfgs) =
            rayon::join(|| Ok::<_, Error>((cargo.metadata(false)?, version()?)), || cargo.cfgs());
        let (metadata, version) = facts?;
        let workspace = Workspace::new(metadata);
        if workspace.root != copy.root() {
            let outside = || Error::input("the crate's workspace lies outside what was copied");
            let root = copy.original_of(&workspace.root).ok_or_else(outside)?;
            copy = WorkingCopy::in_place(&root, &workshop.empty_folder("tree")?)?;
        }
        let runtime = Runtime::install(&cargo.folder, &version, &workshop.empty_folder("runtime")?)?;
        // Tests may look for the binaries where cargo usually puts them.
        fs_err::os::unix::fs::symlink(&cargo.target, copy.root().join("target"))?;
        let folder = if cargo.flags.workspace { &workspace.root } else { &cargo.folder };
        let selected =
            workspace.select(folder, &cargo.flags.package)?.into_iter().map(|it| it.name.to_string());
        let packages: Vec<String> = selected.filter(|name| !cargo.flags.exclude.contains(name)).collect();
        if packages.is_empty() {
            return Err(Error::input("no package is selected"));
        }
        let ours =
            [copy.root().to_owned(), workshop.kept_folder("target/tmp")?, workshop.empty_folder("tmp")?];
        let mut project = Self {
            confinement: Confinement::new([&ours, opening.writable].concat(), copy.original()),
            compiler: version.lines().next().unwrap_or_default().to_owned(),
            host: version.lines().find_map(|line| line.strip_prefix("host: ")).unwrap_or_default().to_owned(),
            crates: Vec::new(),
            ledger: None,
            foreknowledge: None,
            turns: None,
            is_incremental: false,
            busy_dependencies: BTreeSet::new(),
            copy,
            cargo,
            workspace,
            packages,
            runtime,
            workshop,
        };
        project.crates = project.workspace.crates(&project.packages, &project.settings(cfgs?)?);
        Ok(project)
    }

    /// Of the copy as it is now.
    pub fn index(&self) -> Result<Index> {
        Index::load(self.copy.root(), &self.crates)
    }

    /// A folder for files that we make.
    pub fn scratch(&self) -> &Path {
        &self.cargo.tools
    }

    pub(super) fn build_command(&self, subcommand: &str, packages: &[String], role: Role) -> Command {
        self.cargo.build_command(subcommand, &self.ids(packages), role, &self.runtime)
    }

    /// Optimising package by package keeps the other built dependencies, and all checks stay the user's.
    pub(super) fn tune(&self, command: &mut Command, opt_level: Option<u8>) {
        command.env("CARGO_INCREMENTAL", if self.is_incremental { "1" } else { "0" });
        let Some(level) = opt_level else { return };
        let members = self.workspace.members.iter().map(|member| (&member.id.repr, level));
        for (package, level) in members.chain(self.busy_dependencies.iter().map(|id| (id, 1))) {
            for profile in ["dev", "test"] {
                command
                    .arg("--config")
                    .arg(format!("profile.{profile}.package.{package:?}.opt-level={level}"));
            }
        }
    }

    /// The packages whose code is part of the tests, and does not run in the compiler.
    pub(super) fn linked(&self) -> Result<BTreeSet<Resolved>> {
        self.cargo.tree(&self.ids(&self.packages), "normal,dev,no-proc-macro")
    }

    pub(super) fn has_doctests(&self) -> bool {
        self.selected().flat_map(|member| &member.targets).any(|target| target.doctest)
    }

    /// A name alone is ambiguous when a package depends on a published version of itself.
    fn ids(&self, packages: &[String]) -> Vec<String> {
        let members = self.workspace.members.iter().filter(|member| packages.contains(&member.name));
        members.map(|member| member.id.repr.clone()).collect()
    }

    pub(super) fn selected(&self) -> impl Iterator<Item = &Package> {
        self.workspace.members.iter().filter(|member| self.packages.contains(&member.name))
    }

    /// Cargo goes by times of change, so it would miss an older file put back into a path dependency outside the copy.
    fn forget_changed<'n>(&self, by_path: impl Iterator<Item = &'n String>) -> Result<()> {
        let members = &self.workspace.members;
        let outsiders: Vec<_> = by_path.filter(|name| members.iter().all(|it| it.name != **name)).collect();
        if outsiders.is_empty() || matches!(self.workshop, Workshop::Temporary(_)) {
            return Ok(());
        }
        let folders =
            members.iter().flat_map(|member| &member.dependencies).filter_map(|it| it.path.as_ref());
        let folders = folders.filter(|folder| !folder.starts_with(self.copy.root()));
        let now = digest_of_files(folders.map(PathBuf::from)).unwrap_or_default().to_le_bytes();
        let path = self.workshop.path().join("dependencies");
        if std::fs::read(&path).is_ok_and(|before| before != now) {
            let mut clean = self.cargo.command("clean");
            clean.args(outsiders.iter().map(|name| format!("--package={name}")));
            guardian::output(&mut clean)?.map_err(Error::internal)?;
        }
        Ok(fs_err::write(path, now)?)
    }

    fn settings(&self, common: Vec<Cfg>) -> Result<Settings> {
        let mut features: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
        for package in self.cargo.tree(&self.ids(&self.packages), "normal,build,dev")? {
            if package.is_by_path {
                features.entry(package.name).or_default().extend(package.features);
            }
        }
        self.forget_changed(features.keys())?;
        let mut settings = Settings { common, features, ..Settings::default() };
        if self.selected().any(|member| member.targets.iter().any(|target| target.is_custom_build())) {
            // What this builds, the real build needs too.
            let mut survey = self.build_command("build", &self.packages, Role::Survey);
            survey.args(["--tests", "--profile=test", "--keep-going"]).env("CARGO_INCREMENTAL", "0");
            for script in Transcript::of(&mut survey, None)?.scripts {
                let Some(member) = self.selected().find(|member| member.id == script.package_id) else {
                    continue;
                };
                let cfgs = script.cfgs.iter().filter_map(|cfg| cfg.parse().ok());
                settings.scripted.insert(member.name.to_string(), cfgs.collect());
            }
        }
        Ok(settings)
    }
}

/// The folder into which cargo unpacks a published crate.
fn download(cargo: &mut Cargo, name: &str, version: &str) -> Result<PathBuf> {
    let manifest = cargo.empty_crate("download", &format!("{name:?} = {:?}", format!("={version}")))?;
    cargo.folder = manifest.with_file_name("");
    let package = cargo
        .metadata(true)?
        .packages
        .into_iter()
        .find(|it| it.name == name && it.version.to_string() == version);
    let folder = package.and_then(|package| Some(package.manifest_path.parent()?.into()));
    folder.ok_or_else(|| Error::input("no such version"))
}
