//! How much of a model other tests cover, from the calls that they were seen to make.
//!
//! A trace of calls holds no values, so a chart's coverage is a range: the transitions that must have been
//! taken, and those that may have been. Each test is taken to use one fresh object of a class.

use std::collections::BTreeSet;

use super::collaboration::{Detail, Flow, Scotem, Token};
use super::statechart::{Flat, is_counted};
use super::{Bounds, GenerateError};
use crate::model::{
    Chart, Class, ClassId, CollaborationId, OperationId, System, TransitionId, UseCaseAction,
};

/// A call of one of the model's operations, in the order of entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SeenCall {
    pub operation: OperationId,
    /// How many such calls were under way around it.
    pub depth: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Coverage {
    /// A class or a collaboration.
    pub name: String,
    /// `operations`, `transitions` or `message paths`.
    pub of: String,
    pub total: usize,
    pub at_least: usize,
    pub at_most: usize,
}

pub fn measure(
    system: &System,
    bounds: &Bounds,
    tests: &[Vec<SeenCall>],
) -> Result<Vec<Coverage>, GenerateError> {
    let called: BTreeSet<_> = tests.iter().flatten().map(|call| call.operation).collect();
    let mut all = Vec::new();
    let mut add = |name: &str, of: &str, total, (at_least, at_most)| {
        all.extend((total > 0).then(|| Coverage {
            name: name.to_owned(),
            of: of.to_owned(),
            total,
            at_least,
            at_most,
        }));
    };
    for (id, class) in ClassId::enumerate(&system.classes) {
        let public = class.operations.iter().filter(|&&operation| system.operations[operation].is_public);
        let count = public.clone().filter(|operation| called.contains(operation)).count();
        add(&class.name, "operations", public.count(), (count, count));
        if let Some(chart) = &class.chart {
            let total =
                (0..chart.transitions.len()).filter(|&at| is_counted(chart, TransitionId::new(at))).count();
            add(&class.name, "transitions", total, transitions(system, (id, class, chart), bounds, tests)?);
        }
    }
    for (id, collaboration) in CollaborationId::enumerate(&system.collaborations) {
        let flow = Scotem::new(system, Detail::Messages).flow(UseCaseAction::Collaboration(id), bounds)?;
        bounds.admit(flow.count(), &format!("message paths in `{}`", collaboration.name), None)?;
        let (total, count) = message_paths(&flow, tests);
        add(&collaboration.name, "message paths", total, (count, count));
    }
    Ok(all)
}

fn transitions(
    system: &System,
    (id, class, chart): (ClassId, &Class, &Chart),
    bounds: &Bounds,
    tests: &[Vec<SeenCall>],
) -> Result<(usize, usize), GenerateError> {
    let flat = Flat::new(class, chart, bounds)?;
    let (mut certain, mut possible) = (BTreeSet::new(), BTreeSet::new());
    for test in tests {
        let is_event = |&operation: &OperationId| {
            system.operations[operation].class == id && system.operations[operation].is_event
        };
        let mut here: BTreeSet<_> =
            flat.globals.iter().filter(|it| it.source.is_none()).map(|it| it.target).collect();
        let mut events = test.iter().map(|call| call.operation).filter(is_event);
        loop {
            // Transitions without an event, and events that the chart raises, leave no call behind.
            let mut pending = Vec::from_iter(here.iter().copied());
            while let Some(from) = pending.pop() {
                let leaving = flat.leaving[from.index()].iter().map(|&global| &flat.globals[global]);
                for global in
                    leaving.filter(|it| it.event.is_none_or(|event| !system.operations[event].is_public))
                {
                    possible.extend(&global.taken);
                    pending.extend(here.insert(global.target).then_some(global.target));
                }
            }
            let Some(event) = events.next() else { break };
            let mut options: Vec<&[TransitionId]> = Vec::new();
            for from in std::mem::take(&mut here) {
                let leaving = flat.leaving[from.index()].iter().map(|&global| &flat.globals[global]);
                let taking = leaving
                    .filter(|it| it.taken.iter().any(|&id| chart.transitions[id].events.contains(&event)));
                let may_refuse =
                    taking.clone().all(|it| it.taken.iter().any(|&id| chart.transitions[id].guard.is_some()));
                options.extend(taking.clone().map(|it| &it.taken[..]).chain(may_refuse.then_some(&[][..])));
                here.extend(taking.map(|it| it.target).chain(may_refuse.then_some(from)));
            }
            possible.extend(options.iter().copied().flatten());
            certain.extend(
                options
                    .iter()
                    .copied()
                    .flatten()
                    .filter(|id| options.iter().all(|option| option.contains(id))),
            );
        }
    }
    let count = |set: BTreeSet<TransitionId>| set.into_iter().filter(|&id| is_counted(chart, id)).count();
    Ok((count(certain), count(possible)))
}

/// How many sequences of messages the flow has, and how many of them some run of whole calls makes.
/// A loop is seen only where it runs at most once.
fn message_paths(flow: &Flow, tests: &[Vec<SeenCall>]) -> (usize, usize) {
    let operation =
        |token: Token| if let Token::Sent(callee) = token { Some(callee.operation) } else { None };
    let mut paths: BTreeSet<Vec<_>> =
        flow.paths().into_iter().map(|path| path.into_iter().filter_map(operation).collect()).collect();
    paths.remove(&Vec::new());
    let known: BTreeSet<_> = paths.iter().flatten().collect();
    // Calls that the diagram does not show at all, such as those of getters, are no part of any path.
    let tests: Vec<Vec<_>> = tests
        .iter()
        .map(|test| test.iter().filter(|call| known.contains(&call.operation)).collect())
        .collect();
    let is_run = |path: &&Vec<OperationId>| {
        tests.iter().any(|test| {
            test.windows(path.len()).enumerate().any(|(at, calls)| {
                let is_whole = test.get(at + path.len()).is_none_or(|next| next.depth <= calls[0].depth);
                is_whole && calls.iter().map(|call| call.operation).eq(path.iter().copied())
            })
        })
    };
    (paths.len(), paths.iter().filter(is_run).count())
}
