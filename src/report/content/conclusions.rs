//! What the numbers show, in plain sentences.

use super::{p_value, points};
use crate::analyze::{
    Comparison, Contest, Fate, Finding, Levels, Oracle, Study, Tally, Way, mean_count, percent,
};

/// The strategies whose differences the papers make claims about.
pub const MAIN_STRATEGIES: [&str; 3] = ["statechart", "collaboration", "usecase"];
/// More pairs than this are left to the table of comparisons.
const MOST_PAIRS: usize = 3;

pub fn all(tally: &Tally, study: Option<&Study>) -> Vec<String> {
    let mut sentences = vec![overall(tally)];
    sentences.extend(survivors(tally));
    if let Some(study) = study {
        sentences.extend(between_strategies(tally, study));
        sentences.extend(second_grouping(tally, study));
        sentences.extend(costs(study));
        sentences.extend(against_random_walks(study));
        sentences.extend(found_alone(study));
    }
    sentences
}

pub fn between_strategies(tally: &Tally, study: &Study) -> Vec<String> {
    let has_both_levels = [Levels::Unit, Levels::Integration].iter().all(|&it| !tally.viable(it).is_clear());
    let mut sentences = Vec::new();
    for levels in Levels::EACH.into_iter().filter(|&levels| has_both_levels != (levels == Levels::All)) {
        let mut contests: Vec<_> = main_contests(study).filter(|contest| contest.levels == levels).collect();
        let faults = faults(levels);
        let is_open = |contest: &&Contest| contest.as_run().winner().is_none();
        if contests.len() > 1 && contests.iter().all(&is_open) {
            let score = |name| {
                let mut sides = contests.iter().flat_map(|it| it.names.into_iter().zip(it.as_run().scores));
                sides.find(|side| side.0 == name).map(|(_, it)| format!("{name} ({})", percent(it)))
            };
            let names = listed(study.names().into_iter().filter_map(score));
            let is_weak = contests.iter().any(|contest| contest.finding() == Finding::TooFewSamples);
            let why = if is_weak { ", but there are too few distinct repeats to show one" } else { "" };
            sentences.push(format!("On {faults} there is no detectable difference between {names}{why}."));
            continue;
        }
        if contests.len() > MOST_PAIRS {
            let differing = contests.iter().filter(|contest| !is_open(contest)).count();
            let count = contests.len();
            sentences.push(format!("On {faults}, {differing} of {count} pairs differ detectably as run."));
            contests.retain(|contest| !is_open(contest));
            let gap = |contest: &Contest| (contest.as_run().scores[0] - contest.as_run().scores[1]).abs();
            contests.sort_by(|a, b| gap(b).total_cmp(&gap(a)));
            contests.truncate(1);
        }
        contests.sort_by_key(|contest| !matches!(contest.finding(), Finding::Better(_)));
        sentences.extend(contests.into_iter().map(contest));
    }
    sentences
}

/// Between the main strategies, or all if no two of those ran.
fn main_contests<'s, 'a>(study: &'s Study<'a>) -> impl Iterator<Item = &'s Contest<'a>> {
    let is_main = |contest: &Contest| contest.names.iter().all(|name| MAIN_STRATEGIES.contains(name));
    let has_main = study.contests.iter().any(is_main);
    study.contests.iter().filter(move |contest| !has_main || is_main(contest))
}

/// Each main contest at one level, with its finding under the second grouping if that leaves the level a mutant.
/// One with too few samples is left out, since it would "hold" under any grouping.
pub fn regrouped_findings<'s, 'a>(study: &'s Study<'a>) -> Vec<(&'s Contest<'a>, Option<Finding>)> {
    let again = |first: &'s Contest<'a>| {
        let second = study.regrouped.iter().find(|it| it.names == first.names && it.levels == first.levels);
        (first, second.map(Contest::finding))
    };
    let is_decided = |it: &&Contest| it.levels != Levels::All && it.finding() != Finding::TooFewSamples;
    main_contests(study).filter(is_decided).map(again).collect()
}

fn second_grouping(tally: &Tally, study: &Study) -> Option<String> {
    let findings = regrouped_findings(study);
    (tally.results.has_second_grouping() && !findings.is_empty()).then_some(())?;
    let change = |&(first, second): &(&Contest, Option<Finding>)| {
        let [a, b] = first.names;
        let ahead = |side: usize| format!("{} beats {}", first.names[side], first.names[1 - side]);
        let now = match second {
            _ if second == Some(first.finding()) => return None,
            Some(Finding::Better(side)) => ahead(side),
            Some(Finding::Confounded(side, way) | Finding::Unchecked(side, way)) => {
                format!("{} as run, but not {}", ahead(side), condition(way))
            }
            Some(_) => format!("{a} and {b} do not differ detectably"),
            None => format!("{a} and {b} have no mutant to differ on"),
        };
        Some(format!("on {} {now}", faults(first.levels)))
    };
    let changes: Vec<_> = findings.iter().filter_map(change).collect();
    let ending = match changes.len() {
        0 => "and every finding between these strategies holds".into(),
        count => format!("and {count} of {} findings change: {}", findings.len(), changes.join("; ")),
    };
    let (moved, all) = (tally.regrouped_count(), tally.viable(Levels::All).count_ones(..));
    Some(format!("Under the second grouping of units {moved} of {all} mutants change level, {ending}."))
}

pub fn condition(way: Way) -> &'static str {
    match way {
        Way::AsRun => "as run",
        Way::BothReach => "on the mutants that both reach",
        Way::ThroughSystem => "through the system",
        Way::EqualCost => "at equal cost",
    }
}

pub fn faults(levels: Levels) -> &'static str {
    match levels {
        Levels::Unit => "unit faults",
        Levels::Integration => "integration faults",
        Levels::All => "all faults",
    }
}

fn overall(tally: &Tally) -> String {
    let [unit, integration, all] = Levels::EACH.map(|levels| tally.pooled_score(tally.viable(levels)));
    let Some(ratio) = all.ratio() else { return "No mutant is viable, so there is no score.".into() };
    let who = if tally.suites.len() == 1 { "The tests" } else { "Together, the suites" };
    format!(
        "{who} detect {} of {} viable mutants ({}): {} of {} unit faults and {} of {} integration faults.",
        all.detected,
        all.total,
        percent(ratio),
        unit.detected,
        unit.total,
        integration.detected,
        integration.total
    )
}

fn contest(contest: &Contest) -> String {
    let (found, faults) = (contest.as_run(), faults(contest.levels));
    let first = found.winner().unwrap_or(0);
    let [a, b] = [first, 1 - first].map(|side| contest.names[side]);
    let [score_a, score_b] = [first, 1 - first].map(|side| percent(found.scores[side]));
    let mut figures = format!("{score_a} against {score_b}, adjusted p{}", p_value(found.p_adjusted));
    if found.spread > 1e-9 {
        figures += &format!(", spread from test data {:.1} points", found.spread * 100.0);
    }
    let lead = |found: Comparison| points(found.scores[first] - found.scores[1 - first]);
    let failure = |way| {
        let other = contest.way(way).filter(|other| other.winner() != Some(first))?;
        let how = if other.winner().is_some() { "reversed" } else { "not detectable" };
        Some(format!("{how} {} ({})", condition(way), lead(other)))
    };
    let unclaimed = format!("On {faults} the lead of {a} over {b} ({} points)", lead(found));
    match contest.finding() {
        Finding::Better(_) => {
            let cost = match (contest.way(Way::EqualCost), failure(Way::EqualCost)) {
                (None, _) => "They were not compared at equal cost".into(),
                (_, Some(failure)) => format!("The lead is {failure}"),
                (Some(_), None) => "The lead holds at equal cost".into(),
            };
            format!("On {faults} {a} beats {b}, whatever the reach and entry point ({figures}). {cost}.")
        }
        Finding::Confounded(..) => {
            let failures = Way::DECIDING.into_iter().filter_map(failure);
            format!("{unclaimed} is {}, so it is not claimed.", listed(failures))
        }
        Finding::Unchecked(_, way) => {
            format!("{unclaimed} was not checked {}, so it is not claimed.", condition(way))
        }
        Finding::NoDifference => {
            format!("On {faults} there is no detectable difference between {a} and {b} ({figures}).")
        }
        Finding::TooFewSamples => format!(
            "On {faults}, {a} scores {score_a} and {b} {score_b}, but {} and {} distinct repeats are too few to \
             detect any difference.",
            found.samples[0], found.samples[1]
        ),
    }
}

fn costs(study: &Study) -> Option<String> {
    let all = study.strategies.iter().map(|strategy| &strategy.series);
    let main: Vec<_> = all.filter(|series| MAIN_STRATEGIES.contains(&series.name)).collect();
    let costs = main.iter().map(|series| format!("{:.0} for {}", series.mean(|it| it.steps), series.name));
    (main.len() > 1).then(|| format!("The steps of each strategy's suites together: {}.", listed(costs)))
}

fn against_random_walks(study: &Study) -> Option<String> {
    let groups = [
        (Some(Some(0)), "score higher"),
        (Some(Some(1)), "score lower"),
        (Some(None), "show no detectable difference"),
        (None, "have too few repeats to tell"),
    ];
    let clause = |(outcome, words): (Option<Option<usize>>, &str)| {
        let all = study.against_random_walks.iter();
        let names =
            listed(all.filter(|(_, it)| it.could_differ.then(|| it.winner()) == outcome).map(|it| it.0));
        (!names.is_empty()).then(|| format!("{names} tests {words}"))
    };
    let clauses: Vec<_> = groups.into_iter().filter_map(clause).collect();
    (!clauses.is_empty()).then(|| format!("Beside random walks of the same cost, {}.", clauses.join("; ")))
}

fn found_alone(study: &Study) -> Option<String> {
    let names = study.names();
    let alone = names.iter().enumerate().map(|(index, name)| (name, study.overlap.alone(index)));
    let found = listed(
        alone
            .filter(|(_, count)| *count >= 0.05)
            .map(|(name, count)| format!("{} by {name}", mean_count(count))),
    );
    (names.len() > 1).then(|| match found.is_empty() {
        true => "No strategy finds a mutant that all the others miss.".into(),
        false => format!("Mutants found by one strategy alone: {found}."),
    })
}

fn survivors(tally: &Tally) -> Option<String> {
    let samples = || tally.suites.iter().flat_map(|series| &series.repeats);
    let is_missed = |&mutant: &usize| !samples().any(|sample| sample.detected(Oracle::HEADLINE)[mutant]);
    let missed = tally.viable(Levels::All).ones().filter(is_missed);
    let fates: Vec<_> = missed.filter_map(|mutant| samples().map(|it| Fate::of(it, mutant)).max()).collect();
    let reasons = Fate::ALL.into_iter().filter_map(|fate| {
        let count = fates.iter().filter(|&&found| found == fate).count();
        (count > 0).then(|| format!("{count} {}", fate.description()))
    });
    (!fates.is_empty()).then(|| format!("That leaves {} undetected: {}.", fates.len(), listed(reasons)))
}

/// As `a, b and c`.
pub fn listed(items: impl Iterator<Item = impl Into<String>>) -> String {
    let mut items: Vec<String> = items.map(Into::into).collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analyze::sketch::sketch;

    fn conclude(rows: &[&str], suites: &[&str]) -> String {
        let results = sketch(rows, suites);
        let tally = Tally::new(&results);
        all(&tally, Study::new(&tally).as_ref()).join("\n")
    }

    #[test]
    fn a_small_lead_is_no_detectable_difference() {
        let rows = [
            ["u oo"].repeat(22),
            ["u o."].repeat(2),
            ["u .."].repeat(6),
            ["i oo"].repeat(16),
            ["i -t"].repeat(2),
        ];
        let text = conclude(&rows.concat(), &["statechart:x 0", "collaboration:y 1"]);
        let expected = "\
Together, the suites detect 40 of 48 viable mutants (83.3%): 24 of 30 unit faults and 16 of 18 integration faults.
That leaves 8 undetected: 6 seen by no oracle and 2 seen only by the trace oracle.
On unit faults there is no detectable difference between statechart and collaboration (80.0% against 73.3%, adjusted p=0.500).
On integration faults there is no detectable difference between statechart and collaboration (88.9% against 88.9%, adjusted p=1.000).
The steps of each strategy's suites together: 1 for statechart and 1 for collaboration.
Mutants found by one strategy alone: 2 by statechart.";
        assert_eq!(text, expected);
    }

    #[test]
    fn the_better_strategy_is_named_first_and_a_confounded_lead_is_not_claimed() {
        let rows = [["u o-"].repeat(9), vec!["u oo"], ["i .o"].repeat(10)].concat();
        let text = conclude(&rows, &["statechart:x 0", "collaboration:y 1"]);
        assert!(
            text.contains("(+90.0 points) is not detectable on the mutants that both reach (+0.0)"),
            "{text}"
        );
        assert!(
            text.contains("collaboration beats statechart, whatever the reach and entry point (100.0%"),
            "{text}"
        );
    }

    #[test]
    fn a_strategy_is_set_beside_its_random_walks() {
        let text = conclude(&["u .o"; 10], &["statechart:x 0", "statechart:x@random 1"]);
        assert!(text.contains("the same cost, statechart:x tests score lower."), "{text}");
    }
}
