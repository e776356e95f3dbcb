//! The summary that `run` and `report` print.

use std::collections::BTreeMap;
use std::path::Path;

use super::content::{between_strategies, shown};
use super::document::{Block, Part};
use super::guided;
use super::table::{Table, one_line, shortened, wrapped};
use crate::analyze::{Levels, Oracle, Study, Tally, Verdict, mean_count};
use crate::experiment::{Changes, Run};

/// More survivors than this would push the scores off the screen.
const LISTED_SURVIVORS: usize = 30;
const LISTED_FILES: usize = 8;

pub fn summary(
    run: &Run,
    tallies: &[Tally],
    studies: &[Option<Study>],
    parts: &[Part],
    dir: &Path,
) -> String {
    let mut paragraphs = Vec::new();
    for (tally, study) in tallies.iter().zip(studies) {
        let findings = study.iter().flat_map(|study| between_strategies(tally, study));
        paragraphs.extend([
            format!("{}: {}\n", one_line(&tally.results.name), verdict_counts(tally)),
            survivors(tally),
            if tally.verdicts.is_empty() { String::new() } else { scores(tally).aligned() },
            guided::table(tally)
                .map_or(String::new(), |table| format!("{}:\n{}", guided::TITLE, table.aligned())),
            findings.map(|finding| wrapped("-", &finding)).collect(),
            notes(run, tally).iter().map(|note| wrapped("note:", note)).collect(),
        ]);
    }
    for part in parts.iter().filter(|part| part.is_overview) {
        let Some(Block::Findings(findings)) = part.blocks().find(|it| matches!(it, Block::Findings(_)))
        else {
            continue;
        };
        paragraphs
            .extend([format!("{}:\n", part.title), findings.iter().map(|it| wrapped("-", it)).collect()]);
    }
    paragraphs.retain(|paragraph| !paragraph.is_empty());
    paragraphs.push(format!("The full report is {}\n", dir.join("report.html").display()));
    paragraphs.join("\n")
}

fn verdict_counts(tally: &Tally) -> String {
    let counts = Verdict::ALL.iter().filter_map(|verdict| {
        let count = tally.verdicts.iter().filter(|&found| found == verdict).count();
        (count > 0).then(|| format!(", {count} {verdict}"))
    });
    let total = tally.verdicts.len();
    format!("{total} mutant{}{}", if total == 1 { "" } else { "s" }, counts.collect::<String>())
}

pub fn scores(tally: &Tally) -> Table {
    let mut table = Table::new(1, ["suite", "tests", "steps", "unit", "integration", "all"]);
    for series in &tally.suites {
        let tests = series.mean(|sample| sample.members.len() as u64);
        let mut row = vec![series.name.into(), mean_count(tests), mean_count(series.mean(|it| it.steps))];
        row.extend(Levels::EACH.map(|levels| shown(series.score(Oracle::HEADLINE, tally.viable(levels)))));
        table.rows.push(row);
    }
    if !matches!(&tally.suites[..], [only] if only.is_fixed()) {
        let tests = tally.results.chosen_tests();
        let steps: u64 = tests.iter().map(|test| tally.results.tests[test].cost()).sum();
        let mut row = vec!["all together".into(), tests.len().to_string(), steps.to_string()];
        row.extend(Levels::EACH.map(|levels| tally.pooled_score(tally.viable(levels)).to_string()));
        table.rows.push(row);
    }
    table
}

/// What a reader must know to take the scores rightly.
pub fn notes(run: &Run, tally: &Tally) -> Vec<String> {
    let mut notes = Vec::new();
    if let Some(shard) = run.shard {
        notes.push(format!("These are the mutants of shard {shard} only. `mutarena report` merges shards."));
    }
    if run.settings.contains_key(Changes::SETTING) {
        let is_untouched = tally.verdicts.is_empty() && run.shard.is_none();
        notes.push(
            if is_untouched { Changes::NOTHING } else { "Only the lines of a diff were mutated." }.into(),
        );
    }
    if tally.suites.iter().any(|series| !series.is_fixed()) {
        notes.push(format!("A suite's figures are means over its {} repeats.", run.repeats));
    }
    if !tally.has_full_matrix() {
        notes.push("With `--first-kill`, figures that need the full kill matrix are not available.".into());
    }
    if let Some(guided) = tally.suites.iter().find(|series| series.is_guided()) {
        notes.push(format!(
            "{} was made by looking at operator mutants, so its score on them is no evidence. It is compared \
             only on seeded faults and on the mutants kept from it.",
            guided.name
        ));
    }
    notes.extend(tally.results.caveats.iter().cloned());
    notes
}

fn survivors(tally: &Tally) -> String {
    let all = tally.results.mutants.iter().zip(&tally.verdicts);
    let mut survivors: Vec<_> = all.filter(|(_, verdict)| verdict.detected() == Some(false)).collect();
    if survivors.is_empty() {
        return String::new();
    }
    // A mutant that tests reach and miss says more than one that they never reach.
    survivors.sort_by_key(|(_, verdict)| **verdict);
    let mut table = Table::new(4, [""; 0]);
    for (mutant, verdict) in survivors.iter().take(LISTED_SURVIVORS) {
        let place = format!("{}:{}", mutant.file().display(), mutant.line);
        table.rows.push(vec![
            verdict.to_string(),
            mutant.id.to_string(),
            place,
            shortened(&mutant.description, 72),
        ]);
    }
    let mut text = format!("Not detected (`mutarena show ID` explains one):\n{}", table.aligned());
    if survivors.len() > LISTED_SURVIVORS {
        let mut by_file = BTreeMap::new();
        survivors.iter().for_each(|(mutant, _)| *by_file.entry(mutant.file()).or_insert(0) += 1);
        let mut by_file: Vec<_> = by_file.into_iter().collect();
        by_file.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        let mut table = Table::new(1, [""; 0]);
        let rows = by_file.iter().take(LISTED_FILES);
        table.rows.extend(rows.map(|(file, count)| vec![file.display().to_string(), count.to_string()]));
        let more = survivors.len() - LISTED_SURVIVORS;
        text +=
            &format!("  and {more} more, all in mutants.csv. The files with the most:\n{}", table.aligned());
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analyze::sketch::sketch;

    fn summarise(rows: &[&str], suites: &[&str]) -> String {
        let run = Run::from(sketch(rows, suites));
        summary(&run, &[Tally::new(&run.subjects[0].results)], &[None], &[], Path::new("out"))
    }

    #[test]
    fn the_summary_has_survivors_and_each_score_with_its_counts() {
        let text = summarise(&["u o.", "u --", "i .c", "i .t", "u unviable"], &["a:x 0", "b:y 1"]);
        let expected = "\
sketch: 5 mutants, 2 killed, 1 survived, 1 unreached, 1 unviable

Not detected (`mutarena show ID` explains one):
  survived   m3  src/lib.rs:4  replace + with -
  unreached  m1  src/lib.rs:2  replace + with -

  suite         tests  steps         unit  integration          all
  a:x               1      1  50.0% (1/2)   0.0% (0/2)  25.0% (1/4)
  b:y               1      1   0.0% (0/2)  50.0% (1/2)  25.0% (1/4)
  all together      2      2  50.0% (1/2)  50.0% (1/2)  50.0% (2/4)
";
        assert!(text.starts_with(expected), "{text}");
    }

    #[test]
    fn thousands_of_survivors_fit_on_a_screen() {
        let text = summarise(&["u ."; 5000], &["a:x 0"]);
        assert!(text.lines().count() < 50 && text.contains("and 4970 more"), "{text}");
    }

    #[test]
    fn first_kill_gives_no_score_that_it_cannot_know() {
        let text = summarise(&["u os"], &["a:x 0", "b:y 1"]);
        let row = text.lines().find(|line| line.contains("b:y")).unwrap();
        assert!(row.ends_with("not available") && text.contains("`--first-kill`"), "{text}");
    }
}
