//! All that a run learnt about one subject.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::KillMatrix;
use crate::generate::GoalCounts;
use crate::id::id;
use crate::mutate::Mutant;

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

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SuiteRecord {
    /// As `strategy:criterion`.
    pub name: String,
    /// From 1.
    pub repeat: u32,
    pub goals: GoalCounts,
    /// In the suite's order.
    pub tests: Vec<Member>,
}

/// A test as one suite holds it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Member {
    pub test: TestIndex,
    pub name: String,
    pub preamble_steps: u32,
}
