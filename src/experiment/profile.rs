//! Measures a subject's models and binding.

use std::collections::BTreeSet;

use super::specimen::Specimen;
use crate::analyze::{ModelSize, Profile};
use crate::code::{FunctionId, Reach};
use crate::model::diagram::folded;
use crate::model::{ClassId, NodeKind, OperationKind, StateKind, System};
use crate::subject::{Binding, Subject};

impl Specimen<'_> {
    pub fn profile(&self) -> Profile {
        let config = &self.subject.config;
        let published = config.published.as_ref().zip(config.version.as_ref());
        let published = published.map(|(name, version)| format!("{name} {version}"));
        let Some(binding) = self.binding() else { return Profile { published, ..Profile::default() } };
        let functions = self.index.functions.iter().filter(|function| {
            !function.is_test && self.index.modules[function.module].krate == binding.lookup.krate
        });
        let departures = config.departures.iter();
        Profile {
            published,
            functions: functions.count(),
            model: size(binding.system),
            binding_lines: binding_lines(self.subject).count(),
            unmodelled: unmodelled(&binding).into_iter().map(|id| self.index.short_name(id)).collect(),
            departures: departures
                .map(|it| (format!("{}: {} in {}", it.class, it.event, it.from), it.reason.clone()))
                .chain(config.modelled_departures.iter().map(|it| ("modelled".to_owned(), it.clone())))
                .collect(),
        }
    }
}

fn size(system: &System) -> ModelSize {
    let charts = || system.classes.iter().filter_map(|class| class.chart.as_ref());
    let states = charts().flat_map(|chart| &chart.states[1..]).filter(|state| !state.kind.is_pseudo());
    let transitions = charts().flat_map(|chart| {
        chart.transitions.iter().filter(|it| chart.states[it.source].kind != StateKind::Initial)
    });
    let is_queue = |kind| matches!(kind, OperationKind::Posting(_) | OperationKind::Delivery);
    let nodes = system.activities.iter().flat_map(|activity| &activity.nodes);
    ModelSize {
        classes: system.classes.len(),
        operations: system.operations.iter().filter(|it| !is_queue(it.kind)).count(),
        states: states.count(),
        transitions: transitions.count(),
        collaborations: system.collaborations.len(),
        messages: system.messages.len(),
        activities: nodes.filter(|node| matches!(node.kind, NodeKind::UseCase { .. })).count(),
    }
}

fn binding_lines(subject: &Subject) -> impl Iterator<Item = &str> {
    let files = [(&subject.file, "#")].into_iter().chain(subject.helpers.iter().map(|file| (file, "//")));
    files.flat_map(|(file, comment)| {
        file.text.lines().map(str::trim).filter(move |line| !line.is_empty() && !line.starts_with(comment))
    })
}

fn unmodelled(binding: &Binding) -> BTreeSet<FunctionId> {
    let (system, index) = (binding.system, binding.lookup.index);
    let calls = binding_lines(binding.subject).flat_map(|line| line.split_inclusive('('));
    let called = calls.filter_map(|text| text.strip_suffix('(')?.rsplit(['.', ':']).next());
    let bound: BTreeSet<String> = called.map(folded).collect();
    let mut found = BTreeSet::new();
    for (id, class) in ClassId::enumerate(&system.classes) {
        let Some(ty) = binding.declared(id).ok().and_then(|declared| declared.in_crate()) else { continue };
        let operations = class.operations.iter().map(|&id| system.operations[id].name.clone());
        let variables = class.variables.iter().map(|variable| variable.name.clone());
        // By convention the code shows its state through `state`, or through a predicate for each.
        let states = class.chart.iter().flat_map(|chart| &chart.states);
        let states = states.flat_map(|state| ["state".to_owned(), format!("is_{}", state.name)]);
        let modelled: BTreeSet<_> = operations.chain(variables).chain(states).map(|it| folded(&it)).collect();
        found.extend(index.methods(ty).filter(|&id| {
            let (function, name) = (&index.functions[id], folded(&index.functions[id].name));
            function.visibility.reach == Reach::Public
                && function.receiver.is_some()
                && !function.is_test
                && !modelled.contains(&name)
                && !bound.contains(&name)
        }));
    }
    found
}
