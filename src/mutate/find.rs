//! Applies the operators to a project's functions, and names each mutant.

use std::path::Path;

use glob::Pattern;
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64_with_seed};

use super::context::{Change, Context};
use super::level::Calls;
use super::mutant::{Mutant, MutantId, Origin};
use super::operators::{Operator, Operators};
use crate::code::typing::Signatures;
use crate::code::{Edit, FunctionId, Index, Units, ends_with_path};

/// Which mutants to make.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub operators: Operators,
    /// Paths from the project's root, or folders of them. Empty means all.
    pub include: Vec<Pattern>,
    pub skip_files: Vec<Pattern>,
    /// Functions, types and modules, each by its name or the end of its path.
    pub skip_names: Vec<String>,
    pub units: Units,
}

/// In the order of their files and places.
pub fn find(index: &Index, selection: &Selection) -> Vec<Mutant> {
    let signatures = Signatures::new(index);
    let units = selection.units.of_functions(index);
    let second_units = selection.units.second().map(|units| units.of_functions(index));
    let mut mutants = Vec::new();
    let (mut seen_functions, mut ids) = (FxHashSet::default(), Ids::default());
    for (id, function) in FunctionId::enumerate(&index.functions) {
        let file = index.file_of(function.module);
        if !selection.has(index, id) || !seen_functions.insert((&file.path, function.range.start)) {
            continue;
        }
        let body = signatures.body(id);
        let calls = Calls::new(&body, id, &units);
        let second_calls = second_units.as_ref().map(|units| Calls::new(&body, id, units));
        let (source, changes) = (file.text.as_str(), Vec::new());
        let mut cx = Context {
            index,
            signatures: &signatures,
            id,
            function,
            body: &body,
            calls: &calls,
            source,
            changes,
        };
        let name = index.full_name(id);
        let mut seen_edits = FxHashSet::default();
        for operator in selection.operators.iter() {
            operator.apply(&mut cx);
            for change in cx.changes.drain(..) {
                let mutant_id = ids.next(&change, operator, &name, source);
                if !seen_edits.insert((change.range.clone(), change.replacement.clone())) {
                    continue;
                }
                let (level, is_unresolved) = calls.level(&change);
                mutants.push(Mutant {
                    id: mutant_id,
                    second_level: second_calls.as_ref().map(|calls| calls.level(&change).0),
                    line: file.position(change.range.start).0,
                    edits: vec![Edit {
                        file: file.path.clone(),
                        range: change.range,
                        replacement: change.replacement,
                    }],
                    operator: operator.name.to_owned(),
                    description: change.description,
                    level,
                    origin: Origin::Operator,
                    unit: units[id.index()].clone(),
                    is_unresolved,
                    switch: Some(change.switch),
                });
            }
        }
    }
    mutants.sort_by(|a, b| (a.file(), a.edits[0].range.start).cmp(&(b.file(), b.edits[0].range.start)));
    mutants
}

impl Selection {
    fn has(&self, index: &Index, id: FunctionId) -> bool {
        let function = &index.functions[id];
        let path = &index.file_of(function.module).path;
        let is_named = |name: &String| {
            let full = format!("{}::{}", index.module_name(function.module), index.short_name(id));
            let mut paths =
                std::iter::successors(Some(full.as_str()), |path| Some(path.rsplit_once("::")?.0));
            paths.any(|path| ends_with_path(path, name.trim_start_matches("crate::")))
        };
        function.body.is_some()
            && !function.is_test
            && !function.is_skipped
            && (self.include.is_empty() || matches(&self.include, path))
            && !matches(&self.skip_files, path)
            && !self.skip_names.iter().any(is_named)
    }
}

fn matches(patterns: &[Pattern], path: &Path) -> bool {
    patterns.iter().any(|pattern| {
        path.starts_with(pattern.as_str().trim_start_matches("./"))
            || path.ancestors().any(|part| pattern.matches_path(part))
    })
}

/// The ids given so far.
#[derive(Default)]
struct Ids {
    /// How often each hash of a change has been met.
    counts: FxHashMap<u64, u64>,
    taken: FxHashSet<MutantId>,
}

impl Ids {
    /// Depends on the function's name and the changed code, not on its place or layout. Alike changes count upwards.
    fn next(&mut self, change: &Change, operator: &Operator, function: &str, source: &str) -> MutantId {
        let mut hasher = Xxh3Default::new();
        let is_whole_body = operator.name == "body";
        let [subject, old] = [&change.subject, &change.range]
            .map(|range| if is_whole_body { "" } else { &source[range.clone()] });
        for part in [function, operator.name, subject, old, &change.replacement] {
            part.split_whitespace().for_each(|word| hasher.update(word.as_bytes()));
            hasher.update(&[0]);
        }
        let count = self.counts.entry(hasher.digest()).or_default();
        loop {
            let hash = xxh3_64_with_seed(&hasher.digest().to_le_bytes(), *count) as u32;
            let id = MutantId(format!("{}-{hash:08x}", operator.name));
            *count += 1;
            if self.taken.insert(id.clone()) {
                return id;
            }
        }
    }
}
