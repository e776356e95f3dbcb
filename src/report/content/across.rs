//! Strategies and suites over several subjects, each subject being one observation.

use super::conclusions::{MAIN_STRATEGIES, faults, listed};
use super::{Analysed, counted, label, p_value, points};
use crate::analyze::stats::mean;
use crate::analyze::{Group, Levels, Oracle, Series, Tally, Tendency, Way, across_subjects, percent};
use crate::report::chart::{self, Bar};
use crate::report::document::Block;
use crate::report::table::Table;

const TENDENCY_COLUMNS: [&str; 7] =
    ["subjects", "ahead", "behind", "mean lead", "95% interval", "p", "adjusted p"];
const SIGN_TEST: &str = "Each subject is one observation. Leads are in points, and p is by the sign test.";

type Family<'a> = Vec<([&'a str; 2], Tendency)>;
/// A name, with its series on each subject that ran it.
type Runs<'s, 'a> = (&'a str, Vec<(&'s Tally<'a>, &'s Series<'a>)>);

/// Between the main strategies, or between all if no two of those ran.
pub fn findings(subjects: &[Analysed]) -> Vec<String> {
    let is_main = !family(subjects, Levels::All, Way::AsRun, true).is_empty();
    let at_level = |levels| {
        let [as_run, reached, through_system] = [Way::AsRun, Way::BothReach, Way::ThroughSystem]
            .map(|way| family(subjects, levels, way, is_main));
        level_findings(levels, &as_run, [&reached, &through_system])
    };
    let findings = [Levels::Unit, Levels::Integration].map(at_level).concat();
    if findings.is_empty() {
        vec!["No two strategies were compared on more than one subject.".into()]
    } else {
        findings
    }
}

fn family<'a>(subjects: &[Analysed<'_, 'a>], levels: Levels, way: Way, is_main: bool) -> Family<'a> {
    let contests = subjects.iter().flat_map(|(_, study)| &study.contests).filter(|contest| {
        contest.levels == levels && contest.names.iter().all(|it| MAIN_STRATEGIES.contains(it)) == is_main
    });
    across_subjects(contests.filter_map(|contest| Some((contest.names, contest.way(way)?))))
}

fn level_findings(levels: Levels, as_run: &Family, checks: [&Family; 2]) -> Vec<String> {
    fn leader<'a>((names, found): &([&'a str; 2], Tendency)) -> Option<[&'a str; 2]> {
        found.winner().map(|first| [names[first], names[1 - first]])
    }
    let faults = faults(levels);
    let sentence = |pair: &([&str; 2], Tendency)| {
        let ([a, b], found) = (leader(pair)?, pair.1);
        let ending = match checks.iter().all(|way| way.iter().any(|other| leader(other) == Some([a, b]))) {
            true => "and reach and entry point do not explain it",
            false => {
                "but that is not shown once reach and entry point are the same, so no difference is claimed"
            }
        };
        let (wins, p) = (found.wins[0].max(found.wins[1]), p_value(found.p_adjusted));
        Some(format!(
            "On {faults}, {a} scores higher than {b} on {wins} of {} subjects (adjusted p{p}), {ending}.",
            found.subjects
        ))
    };
    let mut sentences: Vec<_> = as_run.iter().filter_map(sentence).collect();
    if let Some(most) = as_run.iter().map(|(_, it)| it.subjects).max().filter(|_| sentences.is_empty()) {
        let why =
            if as_run.iter().any(|(_, it)| it.could_differ) { "" } else { ", which are too few to show one" };
        sentences.push(format!(
            "On {faults} there is no detectable difference between strategies across {most} subjects{why}."
        ));
    }
    sentences
}

pub fn comparisons(subjects: &[Analysed]) -> Vec<Block> {
    let pairs = |title, levels: &[Levels], is_main| {
        let mut table = Table::new(3, ["strategy", "against", "faults"].into_iter().chain(TENDENCY_COLUMNS));
        for &levels in levels {
            for ([a, b], found) in family(subjects, levels, Way::AsRun, is_main) {
                table.add(a, [b.into(), levels.name().into()].into_iter().chain(cells(&found)));
            }
        }
        Block::table(
            title,
            &format!(
                "As run. {SIGN_TEST} It is corrected over the pairs of a level, apart from any stated claims."
            ),
            table,
        )
    };
    let mut walks = Table::new(1, ["strategy"].into_iter().chain(TENDENCY_COLUMNS));
    against_walks(subjects).iter().for_each(|([name, _], found)| walks.add(name, cells(found)));
    let note = format!("Walks of as many steps, from the same entry points. {SIGN_TEST}");
    let has_main = !family(subjects, Levels::All, Way::AsRun, true).is_empty();
    let blocks = [
        pairs("The main strategies across subjects", &Levels::EACH, true),
        Block::table("Strategies against random walks", &note, walks),
        match has_main {
            true => pairs("The other pairs across subjects", &[Levels::All], false),
            false => pairs("Strategies across subjects", &Levels::EACH, false),
        },
    ];
    blocks.into_iter().flatten().collect()
}

fn cells(found: &Tendency) -> Vec<String> {
    let counts = [found.subjects, found.wins[0], found.wins[1]].map(|count| count.to_string());
    let interval = found.interval.map_or("-".into(), |ends| ends.map(points).join(" to "));
    let tests = [found.p, found.p_adjusted].map(|p| p_value(p).replace('=', ""));
    counts.into_iter().chain([points(found.difference), interval]).chain(tests).collect()
}

fn against_walks<'a>(subjects: &[Analysed<'_, 'a>]) -> Family<'a> {
    let all = subjects.iter().flat_map(|(_, study)| &study.against_random_walks);
    across_subjects(all.map(|&(name, found)| ([name, "random walks"], found)))
}

pub fn walks_finding(subjects: &[Analysed]) -> Option<String> {
    let family = against_walks(subjects);
    let main = family.iter().filter(|([name, _], _)| MAIN_STRATEGIES.contains(name));
    let clauses = listed(main.map(|([name, _], found)| {
        let detectable = if found.winner().is_some() { "detectable" } else { "not detectable" };
        let ([ahead, behind], lead) = (found.wins, points(found.difference));
        format!(
            "{name} is ahead on {} and behind on {behind} ({lead} points, {detectable})",
            counted(ahead, "subject")
        )
    }));
    (!clauses.is_empty()).then(|| format!("Beside random walks of the same cost, {clauses}."))
}

/// For each kind of subject.
pub fn levels_figures(subjects: &[Analysed]) -> Vec<Block> {
    let figure = |group: Group| {
        let bar = |runs: &[_], levels| {
            let (share, count) = mean_score(runs, group, Oracle::HEADLINE, levels)?;
            Some(Bar { share, label: format!("{} (n = {count})", percent(share)) })
        };
        let mut rows: Vec<_> = strategies(subjects)
            .into_iter()
            .map(|(name, runs)| (name, [Levels::Unit, Levels::Integration].map(|levels| bar(&runs, levels))))
            .collect();
        rows.retain(|(_, bars)| bars.iter().any(Option::is_some));
        let name = format!("levels-{}", group.name().replace(' ', "-"));
        let title = format!("Unit and integration faults detected: {}", group.name());
        let note = format!("The mean over the n subjects that ran each strategy.{}", guided_note(subjects));
        (!rows.is_empty()).then(|| Block::figure(&name, &title, &note, chart::paired_bars(&rows)))
    };
    kinds(subjects).into_iter().filter_map(figure).collect()
}

pub fn scores(tallies: &[&Tally], subjects: &[Analysed], oracles: &[Oracle]) -> Vec<Block> {
    let mut together = Table::new(1, ["subject", "unit", "integration", "all"]);
    for tally in tallies {
        together.add(
            &label(tally.results),
            Levels::EACH.map(|it| tally.pooled_score(tally.viable(it)).to_string()),
        );
    }
    let guided = guided_note(subjects);
    let by_level = [Levels::Unit, Levels::Integration].map(|levels| {
        let strategies = strategies(subjects);
        let mut table =
            Table::new(1, ["subject"].into_iter().chain(strategies.iter().map(|(name, _)| *name)));
        for (tally, _) in subjects {
            let score = |(_, runs): &Runs| {
                let (_, series) = runs.iter().find(|(other, _)| other.results.name == tally.results.name)?;
                fair_score(tally, series, Oracle::HEADLINE, levels)
            };
            table.add(
                &label(tally.results),
                strategies.iter().map(|it| score(it).map_or("-".into(), percent)),
            );
        }
        let note = format!("Each strategy's suites together, as a mean over the repeats.{guided}");
        Block::table(&format!("Strategies on {}", faults(levels)), &note, table)
    });
    let note = "All suites and repeats together, under the output oracle.";
    let blocks = [Block::table("Scores of each subject", note, together)].into_iter().chain(by_level);
    blocks.chain([by_oracle(subjects, oracles), by_suite(subjects)]).flatten().collect()
}

fn by_oracle(subjects: &[Analysed], oracles: &[Oracle]) -> Option<Block> {
    let mut table =
        Table::new(2, ["strategy", "on", "n"].into_iter().chain(oracles.iter().map(|it| it.name())));
    for group in kinds(subjects) {
        for (name, runs) in strategies(subjects) {
            let means: Vec<_> =
                oracles.iter().filter_map(|&it| mean_score(&runs, group, it, Levels::All)).collect();
            let Some((_, count)) = means.first() else { continue };
            let scores = means.iter().map(|&(score, _)| percent(score));
            table.add(name, [group.name().into(), count.to_string()].into_iter().chain(scores));
        }
    }
    Block::table("Scores by oracle", &format!("The mean over n subjects.{}", guided_note(subjects)), table)
}

fn by_suite(subjects: &[Analysed]) -> Option<Block> {
    let (groups, mut table) = (kinds(subjects), Table::new(1, ["suite"]));
    table.header.extend(groups.iter().flat_map(|group| [group.name(), "n", "steps"]).map(String::from));
    let all = subjects.iter().flat_map(|&(tally, _)| tally.suites.iter().map(move |series| (tally, series)));
    let mut suites = by_name(all);
    suites.sort_by_key(|(name, _)| name.parse::<crate::generate::Criterion>().ok());
    for (name, runs) in suites {
        let cells = |&group: &Group| {
            let held =
                runs.iter().filter(|(tally, series)| group.holds(tally.results) && series.is_generated());
            let logs: Vec<_> =
                held.map(|(_, series)| libm::log(series.mean(|it| it.steps).max(1.0))).collect();
            let steps = if logs.is_empty() { "-".into() } else { format!("{:.0}", libm::exp(mean(logs))) };
            match mean_score(&runs, group, Oracle::HEADLINE, Levels::All) {
                Some((score, count)) => [percent(score), count.to_string(), steps],
                None => ["-"; 3].map(String::from),
            }
        };
        table.add(name, groups.iter().flat_map(cells));
    }
    let note = "The mean score over the n subjects to which a suite applies, and the geometric mean of its steps. \
                Rows with different n are of different subjects.";
    Block::table("Scores of each suite", &format!("{note}{}", guided_note(subjects)), table)
}

/// The groups that share no subject.
fn kinds(subjects: &[Analysed]) -> Vec<Group> {
    let mut groups = Group::among(subjects.iter().map(|(tally, _)| tally.results));
    groups.truncate(2);
    groups
}

fn strategies<'s, 'a>(subjects: &[Analysed<'s, 'a>]) -> Vec<Runs<'s, 'a>> {
    by_name(
        subjects
            .iter()
            .flat_map(|&(tally, study)| study.strategies.iter().map(move |it| (tally, &it.series))),
    )
}

fn by_name<'s, 'a>(all: impl Iterator<Item = (&'s Tally<'a>, &'s Series<'a>)>) -> Vec<Runs<'s, 'a>> {
    let mut named: Vec<Runs> = Vec::new();
    for (tally, series) in all {
        match named.iter_mut().find(|(name, _)| *name == series.name) {
            Some((_, runs)) => runs.push((tally, series)),
            None => named.push((series.name, vec![(tally, series)])),
        }
    }
    named
}

/// With the number of subjects.
fn mean_score(
    runs: &[(&Tally, &Series)],
    group: Group,
    oracle: Oracle,
    levels: Levels,
) -> Option<(f64, usize)> {
    let held = runs.iter().filter(|(tally, _)| group.holds(tally.results));
    let scores: Vec<_> =
        held.filter_map(|(tally, series)| fair_score(tally, series, oracle, levels)).collect();
    (!scores.is_empty()).then(|| (mean(scores.iter().copied()), scores.len()))
}

fn fair_score(tally: &Tally, series: &Series, oracle: Oracle, levels: Levels) -> Option<f64> {
    series.score(oracle, &tally.unseen_by([series; 2], tally.viable(levels)))?.ratio()
}

fn guided_note(subjects: &[Analysed]) -> &'static str {
    let has_guided = subjects.iter().flat_map(|(tally, _)| &tally.suites).any(Series::is_guided);
    if has_guided { " A guided suite is scored only on the mutants kept from it." } else { "" }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analyze::Study;
    use crate::analyze::sketch::sketch;

    fn found(row: &str, subjects: usize) -> String {
        let results = sketch(&[row, "u oo"], &["a:x 0", "b:y 1"]);
        let tally = Tally::new(&results);
        findings(&vec![(&tally, &Study::new(&tally).unwrap()); subjects]).join("\n")
    }

    #[test]
    fn a_claim_across_subjects_needs_enough_of_them_and_must_hold_each_way() {
        assert!(found("u .o", 5).ends_with("across 5 subjects, which are too few to show one."));
        assert!(found("u oo", 6).ends_with("no detectable difference between strategies across 6 subjects."));
        assert!(
            found("u .o", 6).contains("b scores higher than a on 6 of 6 subjects (adjusted p=0.031), and")
        );
        assert!(found("u -o", 6).ends_with("so no difference is claimed."));
    }
}
