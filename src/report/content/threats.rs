//! The threats to validity: those that the experiment states, and those that its own figures show.

use super::conclusions::listed;
use super::subjects::goal_counts;
use super::{counted, p_value};
use crate::analyze::stats::mcnemar;
use crate::analyze::{Group, Levels, Score, Tally, Verdict, percent};
use crate::experiment::Run;

pub fn all(run: &Run, tallies: &[&Tally]) -> Vec<String> {
    let measured = [Some(sample(tallies)), undetected(tallies), unresolved(tallies), undecided(tallies)];
    run.design.threats.iter().cloned().chain(measured.into_iter().flatten()).collect()
}

fn sample(tallies: &[&Tally]) -> String {
    let subjects = tallies.iter().map(|tally| tally.results);
    let least = Group::among(subjects.clone()).into_iter().map(|group| {
        let count = subjects.clone().filter(|subject| group.holds(subject)).count();
        format!("p{} for {} (n = {count})", p_value(mcnemar(count, 0)), group.name())
    });
    format!(
        "The subjects are a chosen few, and no random sample of programs. If all of them agreed, the sign test would \
         give, before correction, {}. No detectable difference does not show that two suites are equal.",
        listed(least)
    )
}

fn undetected(tallies: &[&Tally]) -> Option<String> {
    let count =
        |verdict| tallies.iter().flat_map(|tally| &tally.verdicts).filter(|&&it| it == verdict).count();
    let [survived, unreached, equivalent] =
        [Verdict::Survived, Verdict::Unreached, Verdict::Equivalent].map(count);
    let unreached_share = |tally: &&Tally| {
        let viable = tally.verdicts.iter().filter(|verdict| verdict.detected().is_some());
        let share = viable.map(|&verdict| verdict == Verdict::Unreached).collect::<Score>().ratio()?;
        Some((share, tally.results.name.clone()))
    };
    let (most, name) = tallies.iter().filter_map(unreached_share).max_by(|a, b| a.0.total_cmp(&b.0))?;
    let worst = if unreached > 0 {
        format!(" (the largest share is in {name}, {})", percent(most))
    } else {
        String::new()
    };
    let listed = match equivalent {
        0 => String::new(),
        _ => format!(", like the {equivalent} that the subjects list and the scores leave out"),
    };
    (survived + unreached > 0).then(|| {
        format!(
            "Tests reach and miss {}, and never reach {unreached}{worst}. Some may be equivalent to the \
             original{listed}. They lower every suite's score, so scores compare \
             within a subject better than between subjects.",
            counted(survived, "mutant")
        )
    })
}

fn unresolved(tallies: &[&Tally]) -> Option<String> {
    let units = tallies
        .iter()
        .flat_map(|tally| tally.viable(Levels::Unit).ones().map(|it| &tally.results.mutants[it]));
    let Score { detected: unresolved, total } = units.map(|mutant| mutant.is_unresolved).collect();
    (unresolved > 0).then(|| {
        format!("{unresolved} of the {total} unit faults concern a call that could not be resolved, and may be integration faults.")
    })
}

fn undecided(tallies: &[&Tally]) -> Option<String> {
    let counts: Vec<_> = tallies.iter().map(|tally| goal_counts(tally.results, "").undecided).collect();
    let (goals, subjects) = (counts.iter().sum::<u64>(), counts.iter().filter(|&&count| count > 0).count());
    (goals > 0).then(|| {
        format!(
            "The search left {} undecided in {}, so some suites fall short of their criteria.",
            counted(goals as usize, "goal"),
            counted(subjects, "subject")
        )
    })
}
