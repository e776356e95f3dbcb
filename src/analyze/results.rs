//! All that a run learnt about one subject.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Cell, Drawing, KillMatrix, Oracle, Profile, Row, Score, TestSet, Verdict};
use crate::generate::{GoalCounts, Standing};
use crate::id::id;
use crate::model::{Call, SetupId};
use crate::mutate::{Mutant, MutantId};

id!(TestIndex for TestRecord);

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SubjectResults {
    pub name: String,
    /// The text of each file that has a mutant, by its path from the project's root.
    pub sources: BTreeMap<PathBuf, String>,
    /// By file and position.
    pub mutants: Vec<Mutant>,
    /// A test that several suites or repeats share is here once.
    pub tests: Vec<TestRecord>,
    pub suites: Vec<SuiteRecord>,
    pub matrix: KillMatrix,
    /// What a reader must know to trust the scores: observations left out, departures, flaky tests.
    pub caveats: Vec<String>,
    /// Its diagrams, with what each suite covers of them.
    #[serde(default)]
    pub drawings: Vec<Drawing>,
    /// The operator mutants that were kept from the guided suites, as all seeded faults are.
    #[serde(default)]
    pub held_out: BTreeSet<MutantId>,
    #[serde(default)]
    pub profile: Profile,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TestRecord {
    /// A hash of a generated test's setup and calls, or the path of a crate's own test.
    pub id: String,
    /// Each step as the model spells it. Empty for a crate's own test, which costs one step.
    pub steps: Vec<String>,
    /// The calls that it makes inside the original program.
    pub calls: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SuiteRecord {
    /// As `strategy:criterion`.
    pub name: String,
    /// From 1.
    pub repeat: u32,
    pub goals: GoalCounts,
    /// In the suite's order.
    pub tests: Vec<Member>,
    /// Whether it calls a class built alone, and not only the whole system.
    #[serde(default)]
    pub is_alone: bool,
    /// Set if these tests only check a claim about the suite of this name. They decide no verdict.
    #[serde(default)]
    pub control: Option<Control>,
    /// Of each test, if the model and the seed do not decide them: in a guided suite, or one from a file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub calls: Option<Vec<(SetupId, Vec<Call>)>>,
    /// Set for a guided suite.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub standing: Option<Standing>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Control {
    /// The same criterion, with every test calling the whole system.
    ThroughSystem,
    /// Random walks of as many steps, from the same entry points.
    RandomWalks,
}

/// A test as one suite holds it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Member {
    pub test: TestIndex,
    pub name: String,
    pub preamble_steps: u32,
}

impl SubjectResults {
    /// The suites that were asked for, without their controls.
    pub fn chosen_suites(&self) -> impl Iterator<Item = &SuiteRecord> {
        self.suites.iter().filter(|suite| suite.control.is_none())
    }

    /// The tests that decide verdicts.
    pub fn chosen_tests(&self) -> TestSet {
        self.chosen_suites().flat_map(|suite| &suite.tests).map(|member| member.test).collect()
    }

    pub fn has_second_grouping(&self) -> bool {
        self.mutants.iter().any(|mutant| mutant.second_level.is_some())
    }

    /// One for each mutant.
    pub fn verdicts(&self) -> Vec<Verdict> {
        let tests = self.chosen_tests();
        self.matrix.rows.iter().map(|row| row.verdict(&tests)).collect()
    }

    /// Of all suites together, under the headline oracle.
    pub fn score(&self) -> Score {
        self.verdicts().into_iter().filter_map(Verdict::detected).collect()
    }

    /// For each mutant, up to `limit` of the tests that give it its verdict by detecting it, cheapest first.
    pub fn shortest_detecting_tests(&self, limit: usize) -> Vec<Vec<TestIndex>> {
        let tests = self.chosen_tests();
        let cost = |&test: &TestIndex| (self.tests[test].cost(), self.tests[test].calls);
        let mut by_cost: Vec<_> = tests.iter().collect();
        by_cost.sort_by_key(cost);
        let shortest = |row: &Row| {
            let Some(cells) = row.cells() else { return Vec::new() };
            let is_killed = cells.outcome(&tests).is_killed;
            let decides = |test: &TestIndex| !is_killed || cells.get(test.index()) != Cell::Hung;
            // Sorting a few detections beats searching all the tests for them, and the reverse for many.
            if cells.count_detecting(&tests, Oracle::HEADLINE).pow(2) <= by_cost.len() {
                let mut few: Vec<_> = cells.detecting(&tests, Oracle::HEADLINE).filter(decides).collect();
                few.sort_by_key(cost);
                few.truncate(limit);
                return few;
            }
            let detecting =
                by_cost.iter().copied().filter(|&test| cells.is_detected_by(test, Oracle::HEADLINE));
            detecting.filter(decides).take(limit).collect()
        };
        self.matrix.rows.iter().map(shortest).collect()
    }

    /// For each test that decides verdicts, the first suite that holds it and its name there.
    pub fn test_names(&self) -> Vec<Option<(&str, &str)>> {
        let mut names = vec![None; self.tests.len()];
        for suite in self.chosen_suites() {
            for member in &suite.tests {
                names[member.test.index()].get_or_insert((suite.name.as_str(), member.name.as_str()));
            }
        }
        names
    }
}

impl TestRecord {
    /// In steps.
    pub fn cost(&self) -> u64 {
        self.steps.len().max(1) as u64
    }
}

impl Control {
    pub fn name(self) -> &'static str {
        match self {
            Self::ThroughSystem => "through-system",
            Self::RandomWalks => "random-walks",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analyze::sketch::sketch;

    #[test]
    fn the_shortest_detecting_tests_come_cheapest_first_under_their_first_names() {
        let mut results = sketch(&["u oo..", "u oooo"], &["a:x 0 1", "b:y 1 2 3"]);
        results.tests[0].steps.push("wait()".into());
        assert_eq!(results.shortest_detecting_tests(1), [[TestIndex(1)]; 2]);
        assert_eq!(results.test_names()[1..3], [Some(("a:x", "goal 1")), Some(("b:y", "goal 2"))]);
    }
}
