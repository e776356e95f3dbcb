//! What each subject is made of, and what its models leave out.

use super::conclusions::regrouped_findings;
use super::{Analysed, counted};
use crate::analyze::{Levels, ModelSize, Score, SubjectResults, Tally};
use crate::generate::GoalCounts;
use crate::mutate::Origin;
use crate::report::document::Block;
use crate::report::table::Table;

pub fn blocks(tallies: &[&Tally], subjects: &[Analysed]) -> Vec<Block> {
    let modelled: Vec<_> =
        tallies.iter().copied().filter(|it| it.results.profile.model.classes > 0).collect();
    let blocks =
        [code(&modelled), models(&modelled), goals(&modelled), unmodelled(&modelled), groupings(subjects)];
    blocks.into_iter().chain([departures(&modelled)]).flatten().collect()
}

/// Of the first repeat of the suites whose names start so.
pub fn goal_counts(results: &SubjectResults, start: &str) -> GoalCounts {
    let suites = results.chosen_suites().filter(|suite| suite.repeat == 1 && suite.name.starts_with(start));
    // A guided suite's goals are mutants, and no part of a model.
    let suites = suites.filter(|suite| !suite.name.starts_with("guided"));
    suites.fold(GoalCounts::default(), |sum, suite| GoalCounts {
        total: sum.total.saturating_add(suite.goals.total),
        covered: sum.covered + suite.goals.covered,
        infeasible: sum.infeasible.saturating_add(suite.goals.infeasible),
        undecided: sum.undecided.saturating_add(suite.goals.undecided),
    })
}

fn code(tallies: &[&Tally]) -> Option<Block> {
    let header = ["subject", "code", "functions", "operator mutants", "seeded faults", "unit", "integration"];
    let mut table = Table::new(2, header.into_iter().chain(["suites", "distinct tests"]));
    for tally in tallies {
        let (results, all) = (tally.results, tally.viable(Levels::All));
        let [made, seeded] = [Origin::Operator, Origin::Seeded].map(|it| tally.of_origin(all, Some(it)));
        let sets = [&made, &seeded, tally.viable(Levels::Unit), tally.viable(Levels::Integration)];
        let counts = [results.profile.functions].into_iter().chain(sets.map(|set| set.count_ones(..)));
        let counts = counts.chain([tally.suites.len(), results.chosen_tests().len()]);
        let code = results.profile.published.clone().unwrap_or("own".into());
        table.add(&results.name, [code].into_iter().chain(counts.map(|count| count.to_string())));
    }
    Block::table(
        "Code, mutants and tests",
        "Viable mutants, and the tests of all repeats without controls.",
        table,
    )
}

fn models(tallies: &[&Tally]) -> Option<Block> {
    let header = ["subject", "classes", "operations", "states", "transitions", "collaborations", "messages"];
    let mut table = Table::new(1, header.into_iter().chain(["activities", "binding lines"]));
    for SubjectResults { name, profile, .. } in tallies.iter().map(|tally| tally.results) {
        let ModelSize { classes, operations, states, transitions, collaborations, messages, activities } =
            profile.model;
        let counts = [classes, operations, states, transitions, collaborations, messages, activities];
        table.add(name, counts.into_iter().chain([profile.binding_lines]).map(|count| count.to_string()));
    }
    let note = "The binding is mutarena.toml and the helpers, without blank lines and comments.";
    Block::table("Models and bindings", note, table)
}

fn goals(tallies: &[&Tally]) -> Option<Block> {
    const STRATEGIES: [&str; 4] = ["statechart", "collaboration", "usecase", "class"];
    let mut table =
        Table::new(1, ["subject"].into_iter().chain(STRATEGIES).chain(["infeasible", "undecided"]));
    for results in tallies.iter().map(|tally| tally.results) {
        let covered = STRATEGIES.map(|strategy| match goal_counts(results, strategy) {
            GoalCounts { total: 0, .. } => "-".into(),
            GoalCounts { total, covered, infeasible, .. } => {
                Score { detected: covered as usize, total: (total - infeasible) as usize }.to_string()
            }
        });
        let all = goal_counts(results, "");
        table.add(
            &results.name,
            covered.into_iter().chain([all.infeasible, all.undecided].map(|it| it.to_string())),
        );
    }
    let note = "Of the goals that are not proved infeasible, summed over each strategy's suites in the first \
                repeat. An undecided goal met a bound of the search.";
    Block::table("Goals covered", note, table)
}

fn unmodelled(tallies: &[&Tally]) -> Option<Block> {
    let mut table = Table::new(3, ["subject", "count", "methods"]);
    for SubjectResults { name, profile, .. } in tallies.iter().map(|tally| tally.results) {
        table.add(name, [profile.unmodelled.len().to_string(), profile.unmodelled.join(", ")]);
    }
    let note = "Public methods of the modelled types that neither the model nor the binding names. Tests reach \
                them only through other methods. Types that the model leaves out are not listed.";
    Block::table("Unmodelled operations", note, table)
}

fn departures(tallies: &[&Tally]) -> Option<Block> {
    let mut table = Table::new(3, ["subject", "where", "how it departs"]);
    for SubjectResults { name, profile, .. } in tallies.iter().map(|tally| tally.results) {
        profile
            .departures
            .iter()
            .for_each(|(place, reason)| table.add(name, [place.clone(), reason.clone()]));
    }
    Block::table(
        "Departures from the specification",
        "No suite takes a transition that is named here. Where it says modelled, the model follows the code.",
        table,
    )
}

fn groupings(subjects: &[Analysed]) -> Option<Block> {
    let header =
        ["subject", "integration faults", "under the second", "change level", "findings", "that hold"];
    let mut table = Table::new(1, header);
    for (tally, study) in subjects {
        let (first, Some(second)) = (tally.viable(Levels::Integration), tally.regrouped(Levels::Integration))
        else {
            continue;
        };
        let findings = regrouped_findings(study);
        let holding = findings.iter().filter(|(first, second)| Some(first.finding()) == *second).count();
        let counts =
            [first.count_ones(..), second.count_ones(..), tally.regrouped_count(), findings.len(), holding];
        table.add(&tally.results.name, counts.map(|count| count.to_string()));
    }
    let note = "A finding is the outcome for two main strategies at one level, within the subject, if it has enough repeats to show a difference.";
    Block::table("The second grouping of units", note, table)
}

pub fn grouping_finding(subjects: &[Analysed]) -> Option<String> {
    let regrouped = || subjects.iter().filter(|(tally, _)| tally.results.has_second_grouping());
    let findings: Vec<_> = regrouped().flat_map(|(_, study)| regrouped_findings(study)).collect();
    let holding = findings.iter().filter(|(first, second)| Some(first.finding()) == *second).count();
    let moved: usize = regrouped().map(|(tally, _)| tally.regrouped_count()).sum();
    let all: usize = regrouped().map(|(tally, _)| tally.viable(Levels::All).count_ones(..)).sum();
    let outcome = match findings.len() {
        0 => "There is no finding within a subject for it to change.".into(),
        count => format!(
            "Of the comparisons of two strategies within a subject, {holding} of {count} end the same way."
        ),
    };
    regrouped().next().map(|_| {
        format!(
            "A second grouping of units in {} changes the level of {moved} of {all} mutants. {outcome}",
            counted(regrouped().count(), "subject"),
        )
    })
}
