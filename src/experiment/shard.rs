//! Shares of an experiment, and joining stored runs into one.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::{Run, SubjectRun};
use crate::Result;
use crate::diagnostic::Diagnostic;

/// One of `count` shares of each subject's mutants. Every share that has a mutant has all the tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    /// From 1.
    pub number: usize,
    pub count: usize,
}

impl Shard {
    /// Whether it has the mutant at this position in a subject's full list.
    pub fn holds(self, index: usize) -> bool {
        index % self.count == self.number - 1
    }
}

impl Run {
    /// Joins all the shards of one experiment, or whole runs of different subjects with the same settings.
    /// Each comes with the name that messages give it.
    pub fn merge(mut runs: Vec<(String, Run)>) -> Result<Run> {
        runs.sort_by_key(|(_, run)| run.shard.map(|shard| shard.number));
        let Some(((first_name, first), rest)) = runs.split_first() else { return Ok(Run::default()) };
        let mismatch = |(name, run): &(String, Run)| {
            let what = difference(first, run)?;
            Some(Diagnostic::error(format!("`{first_name}` and `{name}` differ in {what}")))
        };
        let mut errors: Vec<_> = rest.iter().filter_map(mismatch).collect();
        if errors.is_empty() {
            errors = gaps_and_overlaps(&runs);
        }
        if !errors.is_empty() {
            return Err(errors.into());
        }

        let mut parts: Vec<_> = runs.iter_mut().map(|(_, run)| std::mem::take(&mut run.subjects)).collect();
        let (_, run) = runs.swap_remove(0);
        let subjects = if run.shard.is_some() {
            let count = parts[0].len();
            (0..count).map(|_| interleave(parts.iter_mut().map(|part| part.remove(0)))).collect()
        } else {
            parts.into_iter().flatten().collect()
        };
        Ok(Run { shard: None, subjects, ..run })
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = |(number, count): (&str, &str)| {
            Some(Self { number: number.parse().ok()?, count: count.parse().ok()? })
        };
        let shard = text.split_once('/').and_then(parse).filter(|it| (1..=it.count).contains(&it.number));
        shard.ok_or("a shard is K/N, with K from 1 to N")
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}

/// The first thing that keeps two runs from being one experiment.
fn difference(a: &Run, b: &Run) -> Option<String> {
    let count = |run: &Run| run.shard.map(|shard| shard.count);
    let general = [
        (a.mutarena != b.mutarena, "the version of mutarena"),
        (a.rustc != b.rustc, "the version of rustc"),
        (a.seed != b.seed, "the seed"),
        (a.repeats != b.repeats, "the number of repeats"),
        (a.oracles != b.oracles, "the oracles"),
        (a.design != b.design, "the title, claims or threats of the experiment"),
        (count(a) != count(b), "the number of shards"),
    ];
    if let Some((_, what)) = general.iter().find(|(differs, _)| *differs) {
        return Some(what.to_string());
    }
    let mut names = a.settings.keys().chain(b.settings.keys());
    if let Some(name) = names.find(|&name| a.settings.get(name) != b.settings.get(name)) {
        return Some(format!("the setting `{name}`"));
    }
    a.shard?;
    if !subject_names(a).eq(subject_names(b)) {
        return Some("their subjects".into());
    }
    a.subjects.iter().zip(&b.subjects).find_map(|(a, b)| {
        let (ours, theirs) = (&a.results, &b.results);
        let has_same_tests = ours.suites == theirs.suites
            && ours.tests.iter().map(|test| &test.id).eq(theirs.tests.iter().map(|test| &test.id));
        if a.source_hash != b.source_hash {
            Some(format!("the source of `{}`", ours.name))
        } else if a.share_of != b.share_of {
            Some(format!("the mutants of `{}`", ours.name))
        } else {
            // A share without mutants runs no tests.
            (!has_same_tests && !theirs.mutants.is_empty()).then(|| format!("the tests of `{}`", ours.name))
        }
    })
}

fn subject_names(run: &Run) -> impl Iterator<Item = &str> {
    run.subjects.iter().map(|subject| subject.results.name.as_str())
}

fn gaps_and_overlaps(runs: &[(String, Run)]) -> Vec<Diagnostic> {
    let holds = |run: &Run| match run.shard {
        Some(shard) => vec![format!("shard {shard}")],
        None => subject_names(run).map(|name| format!("the subject `{name}`")).collect(),
    };
    let mut holders = std::collections::BTreeMap::new();
    let mut errors = Vec::new();
    for (name, run) in runs {
        for part in holds(run) {
            if let Some(other) = holders.insert(part.clone(), name) {
                errors.push(Diagnostic::error(format!("`{other}` and `{name}` both hold {part}")));
            }
        }
    }
    if let Some(Shard { count, .. }) = runs[0].1.shard {
        let missing: Vec<_> = (1..=count)
            .map(|number| Shard { number, count })
            .filter(|&shard| runs.iter().all(|(_, run)| run.shard != Some(shard)))
            .map(|shard| shard.to_string())
            .collect();
        if !missing.is_empty() {
            let message = format!("these shards are missing: {}", missing.join(", "));
            errors.push(Diagnostic::error(message).label("name the folder of every shard"));
        }
    }
    errors
}

/// Undoes `Shard::holds`, given one subject's shares in order.
fn interleave(shares: impl Iterator<Item = SubjectRun>) -> SubjectRun {
    let mut whole: Option<SubjectRun> = None;
    let mut rows = Vec::new();
    for (number, mut share) in shares.enumerate() {
        let results = &mut share.results;
        let own = results.mutants.drain(..).zip(results.matrix.rows.drain(..));
        rows.extend(own.enumerate().map(|(index, row)| ((index, number), row)));
        let Some(SubjectRun { results: whole, .. }) = &mut whole else {
            whole = Some(share);
            continue;
        };
        whole.sources.append(&mut results.sources);
        results.caveats.retain(|caveat| !whole.caveats.contains(caveat));
        whole.caveats.append(&mut results.caveats);
    }
    rows.sort_by_key(|(position, _)| *position);
    let mut whole = SubjectRun { share_of: None, ..whole.unwrap_or_default() };
    (whole.results.mutants, whole.results.matrix.rows) = rows.into_iter().map(|(_, row)| row).unzip();
    whole
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analyze::sketch::sketch;

    fn whole() -> Run {
        sketch(&["u o.", "i unviable", "i .c", "u --", "u t."], &["a:x 0 1"]).into()
    }

    fn share(text: &str) -> (String, Run) {
        fn keep<T>(items: &mut Vec<T>, shard: Shard) {
            let mut indexes = 0..;
            items.retain(|_| shard.holds(indexes.next().unwrap()));
        }
        let shard = text.parse().unwrap();
        let mut run = Run { shard: Some(shard), ..whole() };
        keep(&mut run.subjects[0].results.mutants, shard);
        keep(&mut run.subjects[0].results.matrix.rows, shard);
        (text.into(), run)
    }

    fn refusal(runs: Vec<(String, Run)>) -> String {
        Run::merge(runs).unwrap_err().to_string()
    }

    #[test]
    fn shards_in_any_order_merge_into_the_whole_run() {
        for count in [1, 3, 7] {
            let shares = (1..=count).rev().map(|number| share(&format!("{number}/{count}")));
            assert_eq!(Run::merge(shares.collect()).unwrap(), whole());
        }
    }

    #[test]
    fn gaps_and_overlaps_are_refused() {
        let message = refusal(vec![share("1/3"), share("1/3")]);
        assert!(message.contains("both hold shard 1/3") && message.contains("missing: 2/3, 3/3"));
        let twice = vec![("a".into(), whole()), ("b".into(), whole())];
        assert!(refusal(twice).contains("both hold the subject `sketch`"));
    }

    #[test]
    fn shards_of_different_inputs_are_refused() {
        let differing = |change: fn(&mut Run)| {
            let mut second = share("2/2");
            change(&mut second.1);
            refusal(vec![share("1/2"), second])
        };
        assert!(differing(|run| run.seed = 9).contains("the seed"));
        assert!(differing(|run| run.subjects[0].source_hash.push('1')).contains("the source of `sketch`"));
        assert!(differing(|run| run.subjects[0].share_of = Some("1".into())).contains("the mutants of"));
        assert!(differing(|run| run.subjects[0].results.tests[0].id.clear()).contains("the tests of"));
        assert!(differing(|run| _ = run.settings.insert("bound".into(), "3".into())).contains("`bound`"));
    }

    #[test]
    fn runs_of_different_subjects_join() {
        let mut other = whole();
        other.subjects[0].results.name = "other".into();
        let merged = Run::merge(vec![("a".into(), whole()), ("b".into(), other)]).unwrap();
        assert_eq!(subject_names(&merged).collect::<Vec<_>>(), ["sketch", "other"]);
    }
}
