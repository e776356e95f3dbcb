//! Seeded faults: a folder of patches, each with a description, an operator and a level.

mod carry;
mod diff;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::Arc;

use super::level::Calls;
use super::{CATALOG, Level, Mutant, MutantId, Operator, Origin};
use crate::Result;
use crate::code::typing::Signatures;
use crate::code::{Edit, FunctionId, Index, ModuleId, Units, range};
use crate::diagnostic::Diagnostic;
use crate::source::{SourceFile, Span};

const HEADERS: [&str; 3] = ["Description", "Operator", "Level"];

/// Reads each `.patch` and `.diff` file of the folder, in the order of their names, and reports every mistake.
pub fn load(folder: &Path, index: &Index, units: &Units) -> Result<Vec<Mutant>> {
    let listed =
        fs_err::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<std::path::PathBuf> = listed.map_err(|error| Diagnostic::error(error.to_string()))?;
    let is_patch = |ending: &std::ffi::OsStr| {
        ending.eq_ignore_ascii_case("patch") || ending.eq_ignore_ascii_case("diff")
    };
    paths.retain(|path| path.extension().is_some_and(is_patch));
    paths.sort();
    let reader = Reader {
        signatures: Signatures::new(index),
        units,
        function_units: units.of_functions(index),
        second_units: units.second().map(|units| units.of_functions(index)),
    };
    let (mut mutants, mut mistakes) = (Vec::<Mutant>::new(), Vec::new());
    for path in paths {
        match SourceFile::read(&path).map_err(|mistake| vec![mistake]).and_then(|patch| reader.read(&patch)) {
            Ok(mutant) if mutants.iter().any(|other| other.id == mutant.id) => {
                mistakes.push(Diagnostic::error(format!(
                    "{} has the name of another fault, `{}`",
                    path.display(),
                    mutant.id
                )))
            }
            Ok(mutant) => mutants.push(mutant),
            Err(found) => mistakes.extend(found),
        }
    }
    if mistakes.is_empty() { Ok(mutants) } else { Err(mistakes.into()) }
}

struct Reader<'a> {
    signatures: Signatures<'a>,
    units: &'a Units,
    function_units: Vec<String>,
    second_units: Option<Vec<String>>,
}

impl Reader<'_> {
    fn read(&self, patch: &Arc<SourceFile>) -> Result<Mutant, Vec<Diagnostic>> {
        let index = self.signatures.index;
        let lines = patch.lines();
        let start = lines.iter().position(|line| line.text().starts_with("--- ")).unwrap_or(lines.len());
        let [description, operator, level] = HEADERS.map(|name| header(patch, &lines[..start], name));
        let description = description.map(|value| value.text().to_owned());
        let operator = operator.and_then(|value| {
            Operator::named(value.text()).ok_or_else(|| {
                let unknown =
                    Diagnostic::error(format!("there is no operator `{}`", value.text())).at(&value);
                Box::new(unknown.suggest(value.text(), CATALOG.iter().map(|operator| operator.name)))
            })
        });
        let level = level.and_then(|value| match value.text().to_lowercase().as_str() {
            "unit" => Ok(Level::Unit),
            "integration" => Ok(Level::Integration),
            _ => Err(Box::new(Diagnostic::error("a level is `unit` or `integration`").at(&value))),
        });
        let (description, operator, level, changes) =
            match (description, operator, level, diff::read(patch, &lines[start..], index)) {
                (Ok(description), Ok(operator), Ok(level), Ok(changes)) => {
                    (description, operator, level, changes)
                }
                (a, b, c, d) => {
                    return Err([a.err(), b.err(), c.err(), d.err()]
                        .into_iter()
                        .flatten()
                        .map(|mistake| *mistake)
                        .collect());
                }
            };
        let (file, edit) = &changes[0];
        let function = self.function_around(edit);
        let module = ModuleId::enumerate(&index.modules).find(|(id, _)| index.file_of(*id).path == edit.file);
        let unit = match (function, module) {
            (Some(function), _) => self.function_units[function.index()].clone(),
            (None, Some((module, _))) => self.unit_of_item(module, &edit.range),
            (None, None) => edit.file.display().to_string(),
        };
        Ok(Mutant {
            id: MutantId(format!("seeded-{}", patch.path.file_stem().unwrap_or_default().to_string_lossy())),
            line: file.position(edit.range.start).0,
            operator: operator.name.to_owned(),
            description,
            level,
            second_level: self.second_level(level, changes.iter().map(|(_, edit)| edit)),
            origin: Origin::Seeded,
            unit,
            is_unresolved: false,
            switch: function
                .filter(|_| changes.len() == 1)
                .and_then(|id| carry::switch(&self.signatures, id, edit)),
            edits: changes.into_iter().map(|(_, edit)| edit).collect(),
        })
    }

    fn function_around(&self, edit: &Edit) -> Option<FunctionId> {
        let index = self.signatures.index;
        let around = FunctionId::enumerate(&index.functions).filter(|(_, function)| {
            index.file_of(function.module).path == edit.file && range::covers(&function.range, &edit.range)
        });
        around.min_by_key(|(_, function)| function.range.len()).map(|(id, _)| id)
    }

    /// The declared level stands unless regrouping changes what the rule says, since the rule sees no added call.
    fn second_level<'e>(
        &self,
        declared: Level,
        edits: impl Iterator<Item = &'e Edit> + Clone,
    ) -> Option<Level> {
        let by_rule = |units: &[String]| {
            let level = |edit: &Edit| {
                let id = self.function_around(edit)?;
                Some(Calls::new(&self.signatures.body(id), id, units).level_of_patch(&edit.range))
            };
            edits.clone().filter_map(level).max().unwrap_or(Level::Unit)
        };
        let second = by_rule(self.second_units.as_ref()?);
        Some(if second == by_rule(&self.function_units) { declared } else { second })
    }

    fn unit_of_item(&self, module: ModuleId, changed: &std::ops::Range<usize>) -> String {
        let index = self.signatures.index;
        let ty = index.types.iter().find(|ty| ty.module == module && range::covers(&ty.range, changed));
        self.units.of_item(index, module, ty.map(|ty| ty.name.as_str()))
    }
}

fn header(patch: &Arc<SourceFile>, lines: &[Span], name: &str) -> Result<Span, Box<Diagnostic>> {
    let mut values = lines.iter().filter_map(|line| {
        let (key, value) = line.text().split_once(':')?;
        let start = line.text().len() - value.trim_start().len();
        key.trim().eq_ignore_ascii_case(name).then(|| line.part(start..start + value.trim().len()))
    });
    let mistake = match (values.next(), values.next()) {
        (Some(value), None) if !value.range.is_empty() => return Ok(value),
        (Some(value), None) => Diagnostic::error(format!("`{name}:` has no value")).at(&value),
        (_, Some(again)) => Diagnostic::error(format!("`{name}:` is given twice")).at(&again),
        (None, _) => Diagnostic::error(format!("this fault has no `{name}:` line"))
            .at(&lines.first().cloned().unwrap_or_else(|| patch.span(0..0)))
            .note("a fault starts with the lines `Description:`, `Operator:` and `Level:`"),
    };
    Err(Box::new(mistake))
}
