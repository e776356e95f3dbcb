//! A subject's code, copied and indexed, and the mutants of it.

use std::path::{Path, PathBuf};

use super::MutantOptions;
use super::changes::repository;
use super::run::on_workers;
use crate::code::{CrateId, CrateKind, CrateRoot, Index, Units, ends_with_path};
use crate::diagnostic::Diagnostic;
use crate::execute::{Opening, Project};
use crate::mutate::{self, Mutant, Operators, Selection};
use crate::progress::{Progress, Silent};
use crate::subject::{Binding, CodeSource, Lookup, Subject, Text};
use crate::{Error, Result};

pub struct Specimen<'a> {
    pub subject: &'a Subject,
    pub index: Index,
    /// The folder of which the indexed one is a copy.
    original: PathBuf,
    helpers: Option<Index>,
    /// The crate that the models describe.
    modelled: Option<CrateId>,
}

pub fn open_project(subject: &Subject, options: &MutantOptions) -> Result<Project> {
    let writable =
        subject.config.writable.iter().map(|path| subject.existing(path)).collect::<Result<Vec<_>>>()?;
    let mut flags = options.cargo.clone();
    flags.features.extend(subject.config.features.iter().cloned());
    Project::open(&subject.code()?, Opening { flags, is_cached: !options.no_cache, writable: &writable })
}

/// Keeps tests from the arrows whose events the code has no method for. It reads the code only if a chart alone
/// names some event.
pub fn rule_out_unbound(subject: &mut Subject, options: &MutantOptions) -> Result<()> {
    if subject.drawn_events().next().is_none() {
        return Ok(());
    }
    let missing = on_workers(None, || {
        let specimen = Specimen::new(subject, &open_project(subject, options)?, &Silent)?;
        Ok(specimen.binding().map(|binding| binding.missing_calls()).unwrap_or_default())
    })?;
    subject.restrict(&missing)
}

/// Looks at the crate that the subject's models would describe.
pub fn read_code<T: Send>(
    subject: &Subject,
    progress: &dyn Progress,
    look: impl FnOnce(&Lookup) -> Result<T> + Send,
) -> Result<T> {
    on_workers(None, || {
        let project = open_project(subject, &MutantOptions::default())?;
        let index = Specimen::new(subject, &project, progress)?.index;
        look(&Lookup { index: &index, krate: modelled_crate(&project, &index)?, helpers: None })
    })
}

impl<'a> Specimen<'a> {
    pub fn new(subject: &'a Subject, project: &Project, progress: &dyn Progress) -> Result<Self> {
        let index = project.index()?;
        index.warnings.iter().for_each(|warning| progress.warn(warning));
        let modelled = subject.model.as_ref().map(|_| modelled_crate(project, &index)).transpose()?;
        let helpers = subject.helpers.as_ref().zip(modelled).map(|(helpers, krate)| {
            let file = helpers.path.file_name().unwrap_or_default().into();
            let root = CrateRoot { name: "helpers".to_owned(), file, ..index.crates[krate].clone() };
            Index::load(helpers.path.parent().unwrap_or(Path::new(".")), &[root])
        });
        let original = project.copy.original().to_owned();
        let specimen = Self { subject, original, helpers: helpers.transpose()?, index, modelled };
        specimen.check_units().map(|()| specimen)
    }

    /// `None` if the subject has no models.
    pub fn binding(&self) -> Option<Binding<'_>> {
        Some(Binding {
            subject: self.subject,
            system: &self.subject.model.as_ref()?.system,
            lookup: Lookup { index: &self.index, krate: self.modelled?, helpers: self.helpers.as_ref() },
        })
    }

    pub fn units(&self) -> Units {
        let config = &self.subject.config;
        let classes = self.subject.model.iter().flat_map(|model| &model.system.classes).map(|class| {
            let bound = config.classes.get(class.name.as_str()).and_then(|it| it.type_path.as_ref());
            let path = bound.and_then(|path| syn::parse_str::<syn::Path>(path.get_ref()).ok());
            path.and_then(|path| Some(path.segments.last()?.ident.to_string()))
                .unwrap_or_else(|| class.name.clone())
        });
        let [groups, second_groups] = [&config.units, &config.second_units].map(|groups| {
            groups.iter().map(|(name, members)| (name.get_ref().clone(), plain(members))).collect()
        });
        Units { classes: classes.collect(), groups, second_groups }
    }

    /// A misspelt member would leave its code in another unit, and its mutants at the wrong level.
    fn check_units(&self) -> Result<()> {
        let (config, known) = (&self.subject.config, Units::members(&self.index));
        let is_known =
            |name: &str| known.iter().any(|it| ends_with_path(it, name.trim_start_matches("crate::")));
        let members = config.units.values().chain(config.second_units.values()).flatten();
        let mistakes = members.filter(|member| !is_known(member.get_ref())).map(|member| {
            Diagnostic::error(format!("this build has no type, trait or module `{member}`"))
                .at(&self.subject.span(member))
                .suggest(member.get_ref(), known.iter().filter_map(|path| path.rsplit("::").next()))
        });
        let mistakes: Vec<_> = mistakes.collect();
        if mistakes.is_empty() { Ok(()) } else { Err(mistakes.into()) }
    }

    /// Operator mutants and seeded faults, by file and position.
    pub fn mutants(&self, options: &MutantOptions) -> Result<Vec<Mutant>> {
        let scope = &self.subject.config.mutate;
        let patterns =
            |texts: &[Text]| texts.iter().map(|text| self.file_pattern(text)).collect::<Result<Vec<_>>>();
        let units = self.units();
        let mut mutants = match self.subject.faults()? {
            Some(folder) => mutate::seeded::load(&folder, &self.index, &units)?,
            None => Vec::new(),
        };
        if options.operators != ["none"] {
            let selection = Selection {
                operators: if options.operators.is_empty() {
                    Operators::default()
                } else {
                    Operators::parse(&options.operators)?
                },
                include: patterns(&scope.files)?,
                skip_files: patterns(&scope.skip_files)?,
                skip_names: plain(&scope.skip),
                units,
            };
            mutants.extend(
                mutate::find(&self.index, &selection).into_iter().filter(|mutant| self.is_in_scope(mutant)),
            );
        }
        mutants.sort_by(|a, b| (a.file(), a.edits[0].range.start).cmp(&(b.file(), b.edits[0].range.start)));
        if mutants.is_empty() {
            return Err(Diagnostic::error(format!("`{}` has no mutants", self.subject.name))
                .label("check `--operators`, the packages and features, and `[mutate]` in mutarena.toml")
                .into());
        }
        if let Some(changes) = &options.in_diff {
            let changed = changes.locate(&self.original, &self.index.files)?;
            mutants.retain(|mutant| mutant.edits.iter().any(|edit| changed.touches(edit)));
        }
        Ok(mutants)
    }

    /// Tells one list of mutants from another.
    pub fn mutants_hash(&self, options: &MutantOptions) -> Result<String> {
        let listed = serde_json::to_vec(&self.mutants(options)?).map_err(std::io::Error::from)?;
        Ok(format!("{:032x}", xxhash_rust::xxh3::xxh3_128(&listed)))
    }

    /// The project's root, from that of its git repository. A published crate lies in none, so it goes by name.
    pub fn place_in_repository(&self) -> Result<PathBuf> {
        if let CodeSource::Published { name, version, .. } = self.subject.code()? {
            return Ok(format!("{name}-{version}").into());
        }
        let place = repository(&self.original).and_then(|root| self.original.strip_prefix(root).ok());
        Ok(place.map(Path::to_owned).unwrap_or_default())
    }

    /// Of the code, the models and the binding.
    pub fn source_hash(&self) -> Result<String> {
        let mut hash = xxhash_rust::xxh3::Xxh3::new();
        let mut add = |bytes: &[u8]| hash.update(&xxhash_rust::xxh3::xxh3_128(bytes).to_le_bytes());
        let texts = self.index.files.iter().chain(&self.subject.helpers).chain([&self.subject.file]);
        texts.for_each(|file| add(file.text.as_bytes()));
        for path in &self.subject.model_files {
            add(&fs_err::read(path)?);
        }
        Ok(format!("{:032x}", hash.digest128()))
    }

    /// With models, the subject is the crate that they describe: no generated test could reach a binary beside it.
    fn is_in_scope(&self, mutant: &Mutant) -> bool {
        let holds_it = |module: &crate::code::Module| self.index.files[module.file].path == *mutant.file();
        self.modelled.is_none_or(|krate| {
            self.index.modules.iter().any(|module| module.krate == krate && holds_it(module))
        })
    }

    fn file_pattern(&self, text: &Text) -> Result<glob::Pattern> {
        let pattern = self.subject.pattern(text)?;
        if self.index.files.iter().any(|file| file.path.ancestors().any(|path| pattern.matches_path(path))) {
            return Ok(pattern);
        }
        Err(Diagnostic::error("no source file of this build matches this")
            .at(&self.subject.span(text))
            .suggest(text.get_ref(), self.index.files.iter().map(|file| file.path.to_string_lossy()))
            .into())
    }
}

/// The library of the subject's package, or else its binary.
fn modelled_crate(project: &Project, index: &Index) -> Result<CrateId> {
    let here = project.workspace.package_in(&project.cargo.folder).map(|package| package.name.as_str());
    let package = match &project.packages[..] {
        [only] => only.as_str(),
        _ => here.ok_or_else(|| {
            Error::input(
                "the subject's code is a workspace: point `path` at the package that the models describe",
            )
        })?,
    };
    let of_kind =
        |kind| CrateId::enumerate(&index.crates).find(|(_, it)| it.package == package && it.kind == kind);
    let found = of_kind(CrateKind::Library).or_else(|| of_kind(CrateKind::Binary)).map(|(id, _)| id);
    found.filter(|&id| index.root_module(id).is_some()).ok_or_else(|| {
        Error::new(
            crate::error::ErrorKind::Original,
            Diagnostic::error(format!("`{package}` has no library or binary that can be read")),
        )
    })
}

fn plain(texts: &[Text]) -> Vec<String> {
    texts.iter().map(|text| text.get_ref().clone()).collect()
}
