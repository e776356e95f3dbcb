//! Whether a mutant is a unit fault or an integration fault.

#[cfg(test)]
mod traces;

use std::ops::Range;

use syn::Expr;

use super::context::Change;
use super::mutant::Level;
use crate::code::FunctionId;
use crate::code::range::covers;
use crate::code::typing::{Body, Callee, Node};

/// The calls of one function that leave its unit, or may.
pub struct Calls {
    crossing: Vec<Call>,
    unresolved: Vec<Call>,
}

struct Call {
    /// With its receiver and arguments.
    range: Range<usize>,
    /// The closures among its arguments, whose code is the caller's own.
    closures: Vec<Range<usize>>,
    /// The conditions and loop heads that directly decide whether it is made.
    deciders: Vec<Range<usize>>,
}

impl Calls {
    /// `units` has the unit of each function.
    pub fn new(body: &Body, caller: FunctionId, units: &[String]) -> Self {
        let mut calls = Self { crossing: Vec::new(), unresolved: Vec::new() };
        let is_exit =
            |node: &&Node| matches!(node.expr, Expr::Return(_) | Expr::Break(_) | Expr::Continue(_));
        let exits: Vec<&Node> = body.nodes.iter().filter(is_exit).collect();
        for node in &body.nodes {
            match node.callee().map(|callee| crosses(callee, caller, units)) {
                Some(Some(true)) => calls.crossing.push(Call::new(body, node, &exits)),
                Some(None) => calls.unresolved.push(Call::new(body, node, &exits)),
                _ => {}
            }
        }
        calls
    }

    pub fn is_crossing(&self, node: &Node) -> bool {
        self.crossing.iter().any(|call| call.range == node.range)
    }

    /// The level, and whether it is `Unit` only for want of a callee.
    pub fn level(&self, change: &Change) -> (Level, bool) {
        match self.crossing.iter().any(|call| call.is_changed_by(change)) {
            true => (Level::Integration, false),
            false => (Level::Unit, self.unresolved.iter().any(|call| call.is_changed_by(change))),
        }
    }

    /// Of a patch, which is known only by the original text that it replaces.
    pub fn level_of_patch(&self, replaced: &Range<usize>) -> Level {
        let meets = |range: &Range<usize>| range.start < replaced.end && replaced.start < range.end;
        let is_patched = |call: &Call| {
            (meets(&call.range) && !call.closures.iter().any(|closure| covers(closure, replaced)))
                || call.deciders.iter().any(|decider| meets(decider) || covers(decider, replaced))
        };
        if self.crossing.iter().any(is_patched) { Level::Integration } else { Level::Unit }
    }
}

/// Whether a call goes from one unit to another, or `None` if its callee is not known.
fn crosses(callee: Callee, caller: FunctionId, units: &[String]) -> Option<bool> {
    match callee {
        Callee::Own(function) => Some(units[function.index()] != units[caller.index()]),
        Callee::ThroughTrait(_) => Some(true),
        Callee::Outside => Some(false),
        Callee::Unresolved => None,
    }
}

impl Call {
    fn new(body: &Body, node: &Node, exits: &[&Node]) -> Self {
        let own = node.setting.branch;
        // An earlier exit from the same stretch of code decides as much as a condition around the call.

        let earlier = exits.iter().filter(|exit| exit.range.end <= node.range.start);
        let guards =
            earlier.filter_map(|exit| exit.setting.branch).filter(|&id| body.branches[id].outer == own);
        let deciders = own.into_iter().chain(guards).flat_map(|id| body.branches[id].deciders.clone());
        let closures = body.nodes_in(&node.range).filter(|inner| matches!(inner.expr, Expr::Closure(_)));
        Self {
            range: node.range.clone(),
            closures: closures.map(|closure| closure.range.clone()).collect(),
            deciders: deciders.collect(),
        }
    }

    fn is_changed_by(&self, change: &Change) -> bool {
        let holds_change = |range: &Range<usize>| covers(range, &change.subject);
        change.removed.as_ref().is_some_and(|removed| covers(removed, &self.range))
            || (holds_change(&self.range) && !self.closures.iter().any(holds_change))
            || self.deciders.iter().any(holds_change)
    }
}
