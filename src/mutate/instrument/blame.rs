//! Finds what we added that the compiler rejects, and withdraws it.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

use cargo_metadata::diagnostic::{Diagnostic, DiagnosticSpan};

use super::render::Piece;
use super::sites::Site;
use super::{Instrumented, Placement, constness};
use crate::code::range::covers;
use crate::code::typing::Signatures;
use crate::code::{FunctionId, normalize};
use crate::mutate::Origin;
use crate::mutate::switch::Form;
use crate::source::words;

/// Errors of names, types and traits. Inside a replacement they would also be made by the plain diff, which cannot be
/// said of borrow errors, since a switch drops temporaries sooner.
const CONCLUSIVE: [&str; 13] = [
    "E0015", "E0061", "E0133", "E0277", "E0308", "E0368", "E0369", "E0425", "E0433", "E0599", "E0600",
    "E0603", "E0624",
];

/// Errors of moves and borrows, which depend on the paths through a function.
const OF_FLOW: [&str; 10] =
    ["E0381", "E0382", "E0384", "E0499", "E0502", "E0503", "E0505", "E0506", "E0515", "E0597"];

/// After this many rounds of guessing, a function loses all that we added.
const MOST_STRIKES: u32 = 2;

#[derive(Clone, Debug, Default)]
pub struct CompileError {
    pub code: Option<String>,
    pub message: String,
    /// Paths from the project's root, with bytes of the instrumented text. The primary place comes first.
    pub places: Vec<(PathBuf, Range<usize>)>,
}

/// Mutants are given by their positions in the list that was instrumented.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Blame {
    /// The error lies in this mutant's replacement, and would be there without a switch.
    Replacement(usize),
    /// The error lies in the switch of these mutants.
    Switch(Vec<usize>),
    /// The error lies elsewhere in the function, and these mutants are the likely cause.
    Suspects(FunctionId, Vec<usize>),
    /// The functions can hold neither probes nor switches.
    Functions(Vec<FunctionId>),
    NotOurs,
}

impl CompileError {
    /// `locate` turns the compiler's name for a file into a path from the project's root.
    pub fn new(diagnostic: &Diagnostic, locate: impl Fn(&str) -> PathBuf) -> Self {
        let mut spans: Vec<&DiagnosticSpan> = diagnostic.spans.iter().collect();
        spans.sort_by_key(|span| !span.is_primary);
        let notes = diagnostic.children.iter().flat_map(|child| &child.spans);
        spans.extend(notes.filter(|span| span.suggested_replacement.is_none()));
        let with_macro_calls = spans
            .into_iter()
            .flat_map(|span| std::iter::successors(Some(span), |span| Some(&span.expansion.as_ref()?.span)));
        let place = |span: &DiagnosticSpan| {
            Some((normalize(&locate(&span.file_name))?, span.byte_start as usize..span.byte_end as usize))
        };
        Self {
            code: diagnostic.code.as_ref().map(|code| code.code.clone()),
            message: diagnostic.message.clone(),
            places: with_macro_calls.filter_map(place).collect(),
        }
    }
}

impl Instrumented<'_> {
    /// Takes out what the errors of one build are blamed on, and writes the files anew. Returns whether any was ours.
    /// Each call that returns `true` removes something, so a loop of builds ends.
    pub fn withdraw(&mut self, errors: &[CompileError]) -> bool {
        let blames: Vec<Blame> =
            errors.iter().map(|error| self.blame(error)).filter(|blame| *blame != Blame::NotOurs).collect();
        let mut explained = BTreeSet::new();
        for blame in &blames {
            match blame {
                Blame::Replacement(mutant) => {
                    explained.extend(self.homes[*mutant]);
                    self.placements[*mutant] = Placement::Unviable;
                }
                Blame::Switch(mutants) => {
                    explained.extend(self.homes[mutants[0]]);
                    self.send_alone(mutants);
                }
                Blame::Functions(functions) => self.leave_untouched(functions.iter().copied()),
                Blame::Suspects(..) | Blame::NotOurs => {}
            }
        }
        // An error may only follow from another in its function. Nobody is suspected until that one is gone.
        let mut struck = BTreeSet::new();
        for blame in &blames {
            if let Blame::Suspects(function, mutants) = blame
                && !explained.contains(function)
            {
                struck.insert(*function);
                self.send_alone(mutants);
            }
        }
        struck.into_iter().for_each(|function| *self.strikes.entry(function).or_default() += 1);
        if !blames.is_empty() {
            self.render();
        }
        !blames.is_empty()
    }

    /// Restores the files that a failed build's plain output points into. A build script that runs the compiler
    /// itself gives it no runtime, and passes its errors on only as text. Returns whether anything was taken out.
    pub fn withdraw_files_named_in(&mut self, output: &str) -> bool {
        if !output.contains("__mutarena") {
            return false;
        }
        let places = output.lines().filter_map(|line| line.trim_start().strip_prefix("--> "));
        let named: BTreeSet<&Path> = places.filter_map(|it| it.split(':').next()).map(Path::new).collect();
        // The script names a file from its own package's folder, or from the root of the file system.
        let is_named = |file: &Path| named.iter().any(|name| file.ends_with(name) || name.ends_with(file));
        let before = self.untouched.len();
        let files = self.functions.iter().filter(|(file, _)| is_named(file));
        self.untouched.extend(files.flat_map(|(_, functions)| functions));
        let is_changed = self.untouched.len() > before;
        if is_changed {
            self.render();
        }
        is_changed
    }

    pub fn blame(&self, error: &CompileError) -> Blame {
        let places: Vec<_> = error.places.iter().filter(|(file, _)| self.files.contains_key(file)).collect();
        let functions = || places.iter().filter_map(|(file, range)| self.touched_function(file, range));
        if error.code.as_deref() == Some("E0080") {
            let evaluated: Vec<_> =
                functions().filter(|&id| self.index.functions[id].signature.constness.is_some()).collect();
            if !evaluated.is_empty() {
                return Blame::Functions(Vec::from_iter(constness::with_callees(
                    &Signatures::new(self.index),
                    evaluated,
                )));
            }
        }
        let direct = places.iter().enumerate().find_map(|(position, (file, range))| {
            let ends = [range.start, range.end.saturating_sub(1).max(range.start)];
            match ends.map(|offset| self.files[file].piece_at(offset).0) {
                [Piece::Arm(mutant), _] if position == 0 && self.is_conclusive(error, mutant) => {
                    Some(Blame::Replacement(mutant))
                }
                // The compiler reports one failure to infer in each function, and the site's other arms are alike.
                [Piece::Arm(mutant), _]
                    if matches!(error.code.as_deref(), Some("E0282" | "E0283" | "E0284")) =>
                {
                    self.sites
                        .iter()
                        .find(|site| site.mutants.contains(&mutant))
                        .map(|site| Blame::Switch(site.mutants.clone()))
                }
                [Piece::Arm(mutant), _] => Some(Blame::Switch(vec![mutant])),
                [Piece::Probe(function), Piece::Probe(_)] if position == 0 => {
                    Some(Blame::Functions(vec![function]))
                }
                [Piece::Switch(site), Piece::Switch(other)] if site == other && position == 0 => {
                    Some(Blame::Switch(self.sites[site].mutants.clone()))
                }
                _ => None,
            }
        });
        let indirect = || {
            let (file, range) =
                places.iter().find(|(file, range)| self.touched_function(file, range).is_some())?;
            Some(self.suspect(self.touched_function(file, range)?, &self.in_original(file, range), error))
        };
        self.deleted_assignments(error).or(direct).or_else(indirect).unwrap_or(Blame::NotOurs)
    }

    fn is_conclusive(&self, error: &CompileError, mutant: usize) -> bool {
        // Two arms that differ in type may each compile alone. A seeded fault is rare enough to be given the benefit.
        error.code.as_deref().is_some_and(|code| CONCLUSIVE.contains(&code))
            && !error.message.contains("incompatible types")
            && self.mutants[mutant].origin == Origin::Operator
    }

    /// A missing assignment is reported at other uses of its variable, as a move or a borrow that lasts too long.
    fn deleted_assignments(&self, error: &CompileError) -> Option<Blame> {
        error.code.as_deref().filter(|code| OF_FLOW.contains(code))?;
        let (file, range) = error.places.first()?;
        let function = self.touched_function(file, range)?;
        let here = error.places.iter().filter(|(other, _)| other == file);
        let texts = here.filter_map(|(_, range)| self.files[file].text.get(range.clone()));
        let named: BTreeSet<&str> = texts.chain(error.message.split('`').nth(1)).flat_map(words).collect();
        let source = &self.index.file_of(self.index.functions[function].module).text;
        let is_deletion = |&mutant: &usize| {
            let edit = &self.mutants[mutant].edits[0];
            let target =
                source[edit.range.clone()].split_once(" = ").and_then(|(place, _)| words(place).last());
            matches!(edit.replacement.as_str(), "" | "()") && target.is_some_and(|name| named.contains(name))
        };
        let mutants = self.sites_of(function).flat_map(|site| site.mutants.iter().copied());
        let deletions: Vec<usize> = mutants.filter(is_deletion).collect();
        (!deletions.is_empty()).then_some(Blame::Switch(deletions))
    }

    /// For an error at `range` of the original.
    fn suspect(&self, function: FunctionId, range: &Range<usize>, error: &CompileError) -> Blame {
        let sites = || self.sites_of(function);
        if sites().next().is_none()
            || self.strikes.get(&function).is_some_and(|&strikes| strikes >= MOST_STRIKES)
        {
            return Blame::Functions(vec![function]);
        }
        let is_flow = error.code.as_deref().is_some_and(|code| OF_FLOW.contains(&code));
        let source = &self.index.file_of(self.index.functions[function].module).text;
        let jumps = |site: &&Site| {
            let is_jump = matches!(words(&source[site.range.clone()]).next(), Some("break" | "continue"));
            is_flow && (is_jump || matches!(site.form, Form::Guard | Form::Logical(_) | Form::Block))
        };
        let around = sites().filter(|site| covers(&site.range, range)).min_by_key(|site| site.range.len());
        let inside = sites().filter(|site| covers(range, &site.range));
        let tiers: [Vec<_>; 4] = [
            sites().filter(jumps).collect(),
            around.into_iter().collect(),
            inside.collect(),
            sites().collect(),
        ];
        let likeliest = tiers.into_iter().find(|tier| !tier.is_empty()).unwrap_or_default();
        Blame::Suspects(function, likeliest.into_iter().flat_map(|site| site.mutants.clone()).collect())
    }

    fn sites_of(&self, function: FunctionId) -> impl Iterator<Item = &Site> {
        self.sites.iter().filter(move |site| self.homes[site.mutants[0]] == Some(function))
    }

    /// The function at a place of the instrumented text, if we may have added to it.
    fn touched_function(&self, file: &Path, range: &Range<usize>) -> Option<FunctionId> {
        if let (Piece::Extra(_), _) = self.files.get(file)?.piece_at(range.start) {
            return None;
        }
        let start = self.in_original(file, range).start;
        let function = self.function_at(file, &(start..start + 1))?;
        let is_probed = self.probes.tests || !self.index.functions[function].is_test;
        (is_probed && !self.untouched.contains(&function)).then_some(function)
    }

    fn in_original(&self, file: &Path, range: &Range<usize>) -> Range<usize> {
        self.files[file].original_offset(range.start)..self.files[file].original_offset(range.end)
    }

    fn send_alone(&mut self, mutants: &[usize]) {
        for &mutant in mutants {
            if let Placement::Slot(_) = self.placements[mutant] {
                self.placements[mutant] = Placement::Alone;
            }
        }
    }
}
