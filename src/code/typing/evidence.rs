//! Which code decides each inferred type.
//!
//! Behind a switch the original code still guides inference. So a mutant is faithful only if what it removes was not
//! needed to infer any type outside it.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::inference::{Fact, Variable};
use super::ty::Ty;
use crate::code::range::covers;

/// Facts are given by their positions in `facts`, which is the order in which the compiler meets them.
#[derive(Default)]
pub(super) struct Evidence {
    variables: Vec<Variable>,
    facts: Vec<(Fact, Range<usize>)>,
    by_start: Vec<usize>,
    by_variable: Vec<Vec<usize>>,
    /// For each variable, its position in `groups`.
    group_of: Vec<usize>,
    groups: Vec<Group>,
}

/// Variables that are all joined.
#[derive(Default)]
struct Group {
    has_evidence: bool,
    needs: Vec<usize>,
}

impl Evidence {
    pub fn new(variables: Vec<Variable>, facts: Vec<(Fact, Range<usize>)>) -> Self {
        let mut by_start: Vec<usize> = (0..facts.len()).collect();
        by_start.sort_by_key(|&fact| facts[fact].1.start);
        let mut by_variable = vec![Vec::new(); variables.len()];
        for (position, (fact, _)) in facts.iter().enumerate() {
            fact.variables().for_each(|id| by_variable[id].push(position));
        }
        let (mut group_of, mut groups) = (vec![usize::MAX; variables.len()], Vec::new());
        for first in 0..variables.len() {
            let mut waiting = vec![first];
            while let Some(id) = waiting.pop() {
                if group_of[id] == usize::MAX {
                    group_of[id] = first;
                    waiting.extend(by_variable[id].iter().flat_map(|&fact| facts[fact].0.variables()));
                }
            }
            groups.push(Group::default());
        }
        for (position, (fact, _)) in facts.iter().enumerate() {
            match *fact {
                Fact::Decides(id) | Fact::MayDecide(id) => groups[group_of[id as usize]].has_evidence = true,
                Fact::Needs(id) => groups[group_of[id as usize]].needs.push(position),
                Fact::Joins(..) => {}
            }
        }
        Self { variables, facts, by_start, by_variable, group_of, groups }
    }

    /// Whether every type outside `removed` is inferred the same without it.
    pub fn survives(&self, removed: &Range<usize>) -> bool {
        let first = self.by_start.partition_point(|&fact| self.facts[fact].1.start < removed.start);
        let near = self.by_start[first..].iter().take_while(|&&fact| self.facts[fact].1.start < removed.end);
        let mut lost =
            near.filter(|&&fact| self.is_in(fact, removed) && !matches!(self.facts[fact].0, Fact::Needs(_)));
        lost.all(|&fact| {
            let mut outer =
                self.facts[fact].0.variables().filter(|&id| !removed.contains(&self.variables[id].born));
            outer.all(|id| self.is_decided_without(id, removed, fact))
        })
    }

    fn is_decided_without(&self, id: usize, removed: &Range<usize>, lost: usize) -> bool {
        let group = &self.groups[self.group_of[id]];
        if !group.has_evidence {
            return self.variables[id].fallback != Ty::Unknown;
        }
        let mut later_needs = group.needs[group.needs.partition_point(|&fact| fact < lost)..].iter().copied();
        let deadline = later_needs.find(|&fact| !self.is_in(fact, removed)).unwrap_or(usize::MAX);
        let (mut seen, mut waiting) = (FxHashSet::from_iter([id]), std::collections::VecDeque::from([id]));
        while let Some(id) = waiting.pop_front() {
            let in_time = self.by_variable[id].iter().take_while(|&&fact| fact < deadline);
            for fact in in_time.filter(|&&fact| !self.is_in(fact, removed)).map(|&fact| self.facts[fact].0) {
                if let Fact::Decides(_) = fact {
                    return true;
                }
                waiting.extend(fact.variables().filter(|&other| seen.insert(other)));
            }
        }
        false
    }

    fn is_in(&self, fact: usize, code: &Range<usize>) -> bool {
        covers(code, &self.facts[fact].1)
    }
}

impl Fact {
    fn variables(self) -> impl Iterator<Item = usize> {
        let (one, other) = match self {
            Fact::Decides(id) | Fact::MayDecide(id) | Fact::Needs(id) => (id, None),
            Fact::Joins(one, other) => (one, Some(other)),
        };
        std::iter::once(one).chain(other).map(|id| id as usize)
    }
}
