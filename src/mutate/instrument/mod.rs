//! The source with every mutant behind a switch, and what to withdraw when the compiler rejects it.

mod blame;
pub(super) mod constness;
mod probes;
mod render;
mod sites;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

pub use blame::{Blame, CompileError};
pub use probes::{ProbedFunction, Probes, probed_functions};
use render::{Piece, Rendered};
use sites::Site;

use super::Mutant;
use crate::code::range::covers;
use crate::code::typing::Signatures;
use crate::code::{CrateKind, Edit, FunctionId, Index};

/// The changed files of one build. Every line of the original keeps its number, unless an extra edit adds lines.
pub struct Instrumented<'a> {
    /// Of each mutant, in the order given.
    pub placements: Vec<Placement>,
    /// How many slots are in use. They run from 0.
    pub slots: u32,
    index: &'a Index,
    mutants: Vec<&'a Mutant>,
    probes: Probes<'a>,
    extra: Vec<Edit>,
    /// The function that holds each mutant's switch.
    homes: Vec<Option<FunctionId>>,
    /// The functions of each file. One that two crates share is there once.
    functions: BTreeMap<&'a Path, Vec<FunctionId>>,
    /// Functions that keep their original text.
    untouched: BTreeSet<FunctionId>,
    /// How often each function had an error that no switch could be blamed for.
    strikes: BTreeMap<FunctionId, u32>,
    sites: Vec<Site>,
    files: BTreeMap<PathBuf, Rendered>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    Slot(u32),
    /// It must be compiled from its plain diff.
    Alone,
    /// The compiler rejected the replacement itself.
    Unviable,
}

/// Where a byte of an instrumented file comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Original(usize),
    /// An offset in the replacement of the extra edit at this position.
    Extra {
        edit: usize,
        offset: usize,
    },
    Instrumentation,
}

/// `extra` are further edits to indexed files, outside function bodies.
pub fn instrument<'a>(
    index: &'a Index,
    mutants: &[&'a Mutant],
    probes: Probes<'a>,
    extra: &[Edit],
) -> Instrumented<'a> {
    let mut functions: BTreeMap<&Path, Vec<FunctionId>> = BTreeMap::new();
    let mut seen = BTreeSet::new();
    // Where a test crate shares a file with the library, the library's reading of it counts.
    let mut all: Vec<_> =
        FunctionId::enumerate(&index.functions).filter(|(_, function)| function.body.is_some()).collect();
    all.sort_by_key(|(_, function)| function.is_test);
    for (id, function) in all {
        if seen.insert((index.modules[function.module].file, function.entry)) {
            functions.entry(&index.file_of(function.module).path).or_default().push(id);
        }
    }
    let mut built = Instrumented {
        placements: vec![Placement::Slot(0); mutants.len()],
        slots: 0,
        index,
        mutants: mutants.to_vec(),
        probes,
        extra: extra.to_vec(),
        homes: Vec::new(),
        functions,
        untouched: BTreeSet::new(),
        strikes: BTreeMap::new(),
        sites: Vec::new(),
        files: BTreeMap::new(),
    };
    let home = |mutant: &&Mutant| built.function_at(mutant.file(), &mutant.switch.as_ref()?.range);
    built.homes = mutants.iter().map(home).collect();
    let in_macro_crate = FunctionId::enumerate(&index.functions)
        .filter(|(_, function)| index.crate_of(function.module).kind == CrateKind::ProcMacro);
    built.leave_untouched(in_macro_crate.map(|(id, _)| id));
    if index.functions.iter().any(|function| function.signature.constness.is_some()) {
        built.leave_untouched(constness::evaluated(&Signatures::new(index)));
    }
    built.render();
    built
}

impl Instrumented<'_> {
    /// Each changed file's path from the project's root, with its text, which has no byte order mark. After a
    /// withdrawal, a file that no longer differs is still listed, so that it is written again.
    pub fn files(&self) -> impl Iterator<Item = (&Path, &str)> {
        self.files.iter().map(|(path, rendered)| (path.as_path(), rendered.text.as_str()))
    }

    pub fn source_of(&self, file: &Path, offset: usize) -> Source {
        match self.files.get(file).map(|rendered| rendered.piece_at(offset)) {
            None => Source::Original(offset),
            Some((Piece::Original(start), within)) => Source::Original(start + within),
            Some((Piece::Extra(edit), offset)) => Source::Extra { edit, offset },
            Some(_) => Source::Instrumentation,
        }
    }

    /// Writes the files anew with only the switches that hold one of these slots, which keep their numbers.
    pub fn keep_only(&mut self, slots: &BTreeSet<u32>) {
        let is_kept = |&mutant: &usize| matches!(self.placements[mutant], Placement::Slot(slot) if slots.contains(&slot));
        self.sites.retain(|site| site.mutants.iter().any(is_kept));
        self.write();
    }

    /// The innermost function around a range of the original.
    fn function_at(&self, file: &Path, range: &Range<usize>) -> Option<FunctionId> {
        let around =
            self.functions.get(file)?.iter().filter(|&&id| covers(&self.index.functions[id].range, range));
        around.max_by_key(|&&id| self.index.functions[id].range.start).copied()
    }

    fn leave_untouched(&mut self, functions: impl IntoIterator<Item = FunctionId>) {
        for function in functions.into_iter().map(|id| &self.index.functions[id]) {
            self.untouched
                .extend(self.function_at(&self.index.file_of(function.module).path, &function.range));
        }
    }

    /// Gives slots to the mutants that still have a switch, and writes the files.
    fn render(&mut self) {
        for (placement, home) in self.placements.iter_mut().zip(&self.homes) {
            if matches!(placement, Placement::Slot(_))
                && home.is_none_or(|home| self.untouched.contains(&home))
            {
                *placement = Placement::Alone;
            }
        }
        self.sites = sites::group(&self.mutants, &mut self.placements);
        self.slots = self.sites.iter().map(|site| site.mutants.len() as u32).sum();
        self.write();
    }

    fn write(&mut self) {
        let mut marks: BTreeMap<&Path, Vec<render::Mark>> = BTreeMap::new();
        for (position, site) in self.sites.iter().enumerate() {
            let file = self.mutants[site.mutants[0]].file();
            let source = self.index.file_at(file).map_or("", |file| &self.index.files[file].text);
            site.mark(position, &self.mutants, source, marks.entry(file).or_default());
        }
        let table = self.probes.units.map(|units| probed_functions(self.index, units));
        for (path, functions) in &self.functions {
            for &id in functions.iter().filter(|id| !self.untouched.contains(id)) {
                if self.probes.tests || !self.index.functions[id].is_test {
                    let probed = table.as_ref().map(|table| &table[id.index()]);
                    probes::mark(self.index, id, probed, marks.entry(path).or_default());
                }
            }
        }
        for (position, edit) in self.extra.iter().enumerate() {
            marks.entry(&edit.file).or_default().push(render::Mark::extra(edit, position));
        }
        for file in &self.index.files {
            let marks = marks.remove(file.path.as_path()).unwrap_or_default();
            if !marks.is_empty() || self.files.contains_key(&file.path) {
                self.files.insert(file.path.clone(), render::render(&file.text, marks));
            }
        }
    }
}
