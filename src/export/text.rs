//! A suite for reading.

use std::io::{self, Write};

use super::expectation;
use crate::generate::{GoalCounts, Obstacle, OpenGoal, Speller, Suite};
use crate::model::System;

pub fn write(out: &mut dyn Write, system: &System, suites: &[Suite]) -> io::Result<()> {
    for (at, suite) in suites.iter().enumerate() {
        writeln!(out, "{}{}", if at > 0 { "\n" } else { "" }, summary(suite))?;
        suite.notes.iter().try_for_each(|note| writeln!(out, "\n{note}"))?;
        for (number, test) in (1..).zip(&suite.tests) {
            writeln!(out, "\ntest {number}: {}", test.name)?;
            let speller = Speller::new(system, test.setup);
            for step in &test.steps {
                write!(out, "  {}", speller.call(&step.call))?;
                expectation(speller, step).map_or(Ok(()), |result| write!(out, " -> {result}"))?;
                match speller.states(&step.after).join(", ") {
                    states if states.is_empty() => writeln!(out)?,
                    states => writeln!(out, "  [{states}]")?,
                }
            }
        }
        for (at, goal) in suite.open.iter().enumerate() {
            writeln!(out, "{}{}", if at == 0 { "\n" } else { "" }, describe(goal))?;
        }
    }
    Ok(())
}

fn summary(suite: &Suite) -> String {
    let counted = |count: usize, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let steps = suite.tests.iter().map(|test| test.steps.len()).sum();
    let size = format!("{}: {}, {}", suite.name, counted(suite.tests.len(), "test"), counted(steps, "step"));
    match suite.goals {
        GoalCounts { total: 0, .. } => size,
        GoalCounts { total, covered, infeasible, undecided } => {
            format!(
                "{size}; {covered} of {total} goals covered, {infeasible} infeasible, {undecided} undecided"
            )
        }
    }
}

fn describe(goal: &OpenGoal) -> String {
    let status =
        goal.obstacle.map_or("infeasible".to_owned(), |obstacle| format!("undecided ({})", reason(obstacle)));
    let blocker = goal.blocker.as_ref().map(|span| format!("\n  blocked by `{}` at {span}", span.text()));
    format!("{status}: {}{}", goal.name, blocker.unwrap_or_default())
}

pub(super) fn reason(obstacle: Obstacle) -> &'static str {
    match obstacle {
        Obstacle::Search => "not reached within --max-search",
        Obstacle::Length => "not reached within --max-length",
        Obstacle::Data => "not reached with the values and paths sampled",
        Obstacle::Unknown => "the model does not know a value",
        Obstacle::Survived => "not killed within --guided-steps",
    }
}
