//! One mutant in full: its diff, its verdict and the shortest test that detects it.

use super::table::{Table, one_line};
use crate::analyze::{Cell, Fate, Levels, Row, Series, SubjectResults, Tally, Verdict};
use crate::code::{Edit, apply};

pub fn describe_mutant(results: &SubjectResults, index: usize) -> String {
    let (mutant, tally) = (&results.mutants[index], Tally::new(results));
    let mut text = format!(
        "{} in {}, {}:{}\n{}\n{} operator, {} fault in {}\n\n",
        mutant.id,
        one_line(&results.name),
        mutant.file().display(),
        mutant.line,
        one_line(&mutant.description),
        one_line(&mutant.operator),
        Levels::from(mutant.level).name(),
        one_line(&mutant.unit),
    );
    text.extend(mutant.edits.iter().map(|edit| diff(results, edit)));

    let verdict = tally.verdicts[index];
    let reason = match (&results.matrix.rows[index], verdict) {
        (Row::Equivalent { reason }, _) => format!(" ({})", one_line(reason)),
        (_, Verdict::Unviable) => " (it does not compile)".into(),
        _ => String::new(),
    };
    text += &format!("\nverdict: {verdict}{reason}\n");
    let Some(cells) = results.matrix.rows[index].cells() else { return text };

    let mut table = Table::new(2, [""; 0]);
    table.rows.extend(tally.suites.iter().map(|series| vec![series.name.into(), fate(series, index)]));
    text += &table.aligned();

    if let Some(&test) = results.shortest_detecting_tests(1)[index].first() {
        let (suite, name) = results.test_names()[test.index()].unwrap_or_default();
        let how = match cells.get(test.index()) {
            Cell::Detected(oracle) => format!("by the {oracle} oracle"),
            _ => "by a hang".into(),
        };
        let which = if tally.has_full_matrix() { "shortest" } else { "first" };
        text += &format!("\n{which} detecting test ({suite}, {how}): {}\n", one_line(name));
        for (number, step) in (1..).zip(&results.tests[test].steps) {
            text += &format!("{number:>4}. {}\n", one_line(step));
        }
    } else if cells.hides_killer_among(&results.chosen_tests()) {
        text += "\nTo see which test detects it, run without `--first-kill`.\n";
    }
    text
}

/// One hunk at the edit's own place, which a search for differences can miss among lines that repeat.
fn diff(results: &SubjectResults, edit: &Edit) -> String {
    const CONTEXT: usize = 3;
    let text = &results.sources[&edit.file];
    let mutated = apply(text, [edit]);
    let [old, new] = [text, &mutated].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let same = |(old, new): &(&&str, &&str)| old == new;
    let first = text[..edit.range.start].matches('\n').count();
    let end = old[first..].iter().rev().zip(new[first..].iter().rev()).take_while(same).count();
    let [old_end, new_end] = [old.len() - end, new.len() - end];
    let start = first + old[first..old_end].iter().zip(&new[first..new_end]).take_while(same).count();

    let (from, after) = (start.saturating_sub(CONTEXT), end.min(CONTEXT));
    let [old_len, new_len] = [old_end, new_end].map(|end| end + after - from);
    let (path, line) = (edit.file.display(), from + 1);
    let mut hunk = format!("--- a/{path}\n+++ b/{path}\n@@ -{line},{old_len} +{line},{new_len} @@\n");
    for (mark, lines) in [
        (" ", &old[from..start]),
        ("-", &old[start..old_end]),
        ("+", &new[start..new_end]),
        (" ", &old[old_end..old_end + after]),
    ] {
        for line in lines {
            hunk.extend([
                mark,
                line,
                if line.ends_with('\n') { "" } else { "\n\\ No newline at end of file\n" },
            ]);
        }
    }
    hunk
}

/// What one suite made of the mutant.
pub fn fate(series: &Series, mutant: usize) -> String {
    match Fate::best(series, mutant) {
        None => "not run (--first-kill)".into(),
        Some((Fate::Detected, count)) if count < series.repeats.len() => {
            format!("detected in {count} of {} repeats", series.repeats.len())
        }
        Some((fate, _)) => fate.description().into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_diff_applies_to_give_its_mutant() {
        for text in ["a\na\nb\r\na\na\na\na\nc", "a\na\n"] {
            let sources = [("f".into(), text.into())].into();
            let results = SubjectResults { sources, ..Default::default() };
            for range in (0..=text.len()).flat_map(|start| (start..=text.len()).map(move |end| start..end)) {
                for replacement in ["x", "a\nx\n"] {
                    let edit =
                        Edit { file: "f".into(), range: range.clone(), replacement: replacement.into() };
                    let diff = diff(&results, &edit);
                    let patched = diffy::apply(text, &diffy::Patch::from_str(&diff).unwrap());
                    assert_eq!(patched.unwrap(), apply(text, [&edit]), "{diff}");
                }
            }
        }
    }
}
