//! Use cases, from a diagram or from their descriptions.

use super::{Conditions, Text, after_any};

#[derive(Clone, Debug, Default)]
pub struct UseCaseDiagram {
    pub actors: Vec<Actor>,
    pub cases: Vec<Case>,
}

#[derive(Clone, Debug)]
pub struct Actor {
    pub name: Text,
    /// Positions in `cases` of those that the actor starts.
    pub cases: Vec<usize>,
}

#[derive(Clone, Debug)]
pub struct Case {
    pub name: Text,
    pub conditions: Conditions,
    pub variables: UseCaseVariables,
    /// Positions in `cases` of those that always run as part of this one.
    pub includes: Vec<usize>,
    /// Positions in `cases` of those that may.
    pub extensions: Vec<usize>,
    /// Each step names a collaboration or an operation, or is prose. Empty in a mere diagram.
    pub main_flow: Vec<Text>,
    pub alternate_flows: Vec<AlternateFlow>,
}

#[derive(Clone, Debug)]
pub struct AlternateFlow {
    /// Its name, or the condition under which it is taken.
    pub condition: Text,
    /// Positions in the main flow of the steps after which it may branch off.
    pub after: Vec<usize>,
    pub steps: Vec<Text>,
    /// The position in the main flow at which it resumes, or `None` if it ends the use case.
    pub resumes: Option<usize>,
}

/// What a use case needs from earlier ones, hands to later ones, and keeps to itself.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct UseCaseVariables {
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
    pub inner: Vec<String>,
}

impl Case {
    pub fn new(name: Text) -> Self {
        let (conditions, variables, includes, extensions, main_flow, alternate_flows) = Default::default();
        Self { name, conditions, variables, includes, extensions, main_flow, alternate_flows }
    }
}

impl UseCaseVariables {
    /// Reads `in: a, b`, `out: c` or `inner: d`. Returns false for any other line.
    pub fn add(&mut self, line: &str) -> bool {
        let lists: [(&[&str], _); 3] = [
            (&["in", "input", "inputs"], &mut self.inputs),
            (&["out", "output", "outputs"], &mut self.outputs),
            (&["inner"], &mut self.inner),
        ];
        lists.into_iter().any(|(keywords, list)| {
            let names = after_any(line, keywords).and_then(|rest| rest.strip_prefix(':'));
            let each = names.iter().flat_map(|names| names.split(',')).map(str::trim);
            list.extend(each.filter(|name| !name.is_empty()).map(str::to_owned));
            names.is_some()
        })
    }
}
