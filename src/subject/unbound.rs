//! The arrows and operations that no call of the code stands for. They are listed, and no test takes them.

use std::collections::{BTreeMap, BTreeSet};

use super::call::toml_key;
use super::config::Rust;
use super::snippet::{Role, identifier, words};
use super::{Binding, Subject};
use crate::diagnostic::Diagnostic;
use crate::generate::Restrictions;
use crate::generate::syntax::subexpressions;
use crate::model::diagram::is_identifier;
use crate::model::{
    Chart, ClassId, ExprKind, Operation, OperationId, OperationKind, System, Transition, TransitionId,
};
use crate::source::Span;

pub struct Unbound {
    pub class: String,
    /// An arrow's key, or an operation's name.
    pub name: String,
    pub span: Span,
    pub reason: String,
    /// A line for the class's table that would bind it.
    pub remedy: String,
}

/// For each event that the code has no method for, why not.
pub type Missing = BTreeMap<OperationId, String>;

impl Unbound {
    pub fn warning(&self) -> Diagnostic {
        Diagnostic::warning(format!("`{}` is unbound, so no test takes it", self.name))
            .at(&self.span)
            .label(&self.reason)
            .note(format!(
                "to bind it, write `{}` under `[classes.{}]` in mutarena.toml",
                self.remedy,
                toml_key(&self.class)
            ))
    }
}

impl Binding<'_> {
    pub fn missing_calls(&self) -> Missing {
        let missing = |(id, operation): (OperationId, &Operation)| {
            // Without its type, the whole class is a mistake to report.
            self.declared(operation.class).ok()?;
            let Diagnostic { message, label, .. } = self.method(operation).err()?;
            Some((
                id,
                match label {
                    _ if operation.kind == OperationKind::Unlabelled => "it has no event".to_owned(),
                    Some(label) => format!("{message}: {label}"),
                    None => message,
                },
            ))
        };
        self.subject.drawn_events().filter_map(missing).collect()
    }
}

impl Subject {
    /// The events that tests would call, and that only a chart's labels name: no class diagram, message or binding.
    pub fn drawn_events(&self) -> impl Iterator<Item = (OperationId, &Operation)> {
        self.model.iter().map(|model| &model.system).flat_map(move |system| {
            let sent: BTreeSet<OperationId> =
                system.messages.iter().map(|message| message.operation).collect();
            OperationId::enumerate(&system.operations).filter(move |(id, operation)| {
                operation.is_public
                    && !sent.contains(id)
                    && self.custom_call(system, operation).is_none()
                    && self.is_drawn(operation)
            })
        })
    }

    fn is_drawn(&self, operation: &Operation) -> bool {
        operation.span.file.path != self.file.path && self.arrow_at(&operation.span).is_some()
    }

    fn arrow_at(&self, span: &Span) -> Option<&super::Arrow> {
        let after = self.arrows.partition_point(|it| {
            (&it.span.file.path, it.span.range.start) <= (&span.file.path, span.range.start)
        });
        self.arrows[..after]
            .last()
            .filter(|it| it.span.file.path == span.file.path && span.range.end <= it.span.range.end)
    }

    fn custom_call(&self, system: &System, operation: &Operation) -> Option<&str> {
        let class = self.config.classes.get(system.classes[operation.class].name.as_str())?;
        Some(match class.calls.get(operation.name.as_str())?.get_ref() {
            Rust::Code(code) => code.trim(),
            Rust::Absent => "false",
        })
    }
}

/// Lists what is unbound, and keeps tests from it.
pub fn rule_out(subject: &Subject, missing: &Missing, restrictions: &mut Restrictions) -> Vec<Unbound> {
    let Some(system) = subject.model.as_ref().map(|model| &model.system) else { return Vec::new() };
    let mut missing = missing.clone();
    let mut found = Vec::new();
    for (id, operation) in OperationId::enumerate(&system.operations) {
        if subject.custom_call(system, operation) == Some("") {
            missing.insert(id, "its call is blank".to_owned());
            if !subject.is_drawn(operation) {
                found.push(Unbound {
                    class: system.classes[operation.class].name.clone(),
                    name: operation.name.clone(),
                    span: operation.span.clone(),
                    reason: missing[&id].clone(),
                    remedy: format!("calls.{} = \"self.…\"", toml_key(&operation.name)),
                });
            }
        }
    }
    restrictions.never_called.extend(missing.keys());
    for (id, class) in ClassId::enumerate(&system.classes) {
        if let Some(chart) = &class.chart {
            let survey = Survey { subject, system, class: id, chart, missing: &missing };
            survey.arrows(restrictions, &mut found);
            survey.shared_calls(restrictions);
        }
    }
    found.sort_by_key(|it| (it.span.file.path.clone(), it.span.range.start));
    found.dedup_by(|a, b| (&a.class, &a.name, &a.reason) == (&b.class, &b.name, &b.reason));
    found
}

struct Survey<'a> {
    subject: &'a Subject,
    system: &'a System,
    class: ClassId,
    chart: &'a Chart,
    missing: &'a Missing,
}

impl Survey<'_> {
    fn arrows(&self, restrictions: &mut Restrictions, found: &mut Vec<Unbound>) {
        for (id, transition) in TransitionId::enumerate(&self.chart.transitions) {
            let Some(arrow) = self.subject.arrow_at(&transition.span) else { continue };
            let lacks_call = |event: &&OperationId| {
                self.missing.contains_key(event) && self.subject.is_drawn(&self.system.operations[**event])
            };
            let uncalled = transition.events.iter().find(lacks_call).map(|event| self.missing[event].clone());
            let barred = arrow
                .is_blank
                .then(|| "its binding is blank".to_owned())
                .or_else(|| self.open_condition(transition));
            if barred.is_some() {
                restrictions.departures.insert((self.class, id));
            }
            let Some(reason) = uncalled.clone().or(barred) else { continue };
            for origin in self.origins(transition) {
                // An arrow without a call may stand for any.
                let events = origin.events.iter().map(|&event| uncalled.is_none().then_some(event));
                restrictions.unsure.extend(events.map(|event| (self.class, origin.source, event)));
            }
            found.push(Unbound {
                class: self.system.classes[self.class].name.clone(),
                name: arrow.key.clone(),
                span: arrow.span.clone(),
                reason,
                remedy: format!("arrows.{} = \"method(parameters) [guard] / action\"", toml_key(&arrow.key)),
            });
        }
    }

    /// Why no call can be made to take it, if its guard hangs on a choice of the test's that the call does not pass on.
    fn open_condition(&self, transition: &Transition) -> Option<String> {
        let slots = subexpressions(transition.guard.as_ref()?).filter_map(|expr| match expr.kind {
            ExprKind::Local(slot) => Some(slot.0 as usize),
            _ => None,
        });
        let (slots, origins) = (Vec::from_iter(slots), self.origins(transition));
        let mut events =
            origins.iter().flat_map(|origin| &origin.events).map(|&id| &self.system.operations[id]);
        let open = events.find_map(|event| {
            let used = words(self.subject.custom_call(self.system, event).unwrap_or_default());
            let mut read = slots.iter().filter_map(|&slot| event.parameters.get(slot));
            read.find(|it| it.is_free && used.iter().all(|word| word.name != identifier(&it.name)))
        })?;
        Some(if open.name == "arrow" || open.name.starts_with("arrow out of ") {
            "nothing decides between it and another arrow".to_owned()
        } else {
            format!("the model cannot work out `{}`", open.name)
        })
    }

    /// The transitions out of real states that are this one, or lead to it.
    fn origins<'t>(&'t self, transition: &'t Transition) -> Vec<&'t Transition> {
        let (mut waiting, mut seen, mut origins) = (vec![transition], BTreeSet::new(), Vec::new());
        while let Some(next) = waiting.pop() {
            if !self.chart.states[next.source].kind.is_pseudo() {
                origins.push(next);
            } else if seen.insert(next.source) {
                waiting.extend(self.chart.transitions.iter().filter(|it| it.targets.contains(&next.source)));
            }
        }
        origins
    }

    /// Two labels in prose may be bound to one method. Where the chart takes the one, the code may take the other.
    fn shared_calls(&self, restrictions: &mut Restrictions) {
        let mut by_method = BTreeMap::<String, Vec<OperationId>>::new();
        for &id in &self.system.classes[self.class].operations {
            let operation = &self.system.operations[id];
            let method = match self.subject.custom_call(self.system, operation) {
                Some(call) => {
                    words(call).into_iter().find(|word| word.role == Role::Member).map(|word| word.name)
                }
                None => Some(heck::AsSnakeCase(&operation.name).to_string()),
            };
            if let Some(method) =
                method.filter(|_| operation.is_event && operation.kind != OperationKind::Time)
            {
                by_method.entry(method).or_default().push(id);
            }
        }
        let is_prose = |&id: &OperationId| !is_identifier(&self.system.operations[id].name);
        for group in by_method.values().filter(|group| group.len() > 1 && group.iter().any(is_prose)) {
            for transition in
                self.chart.transitions.iter().filter(|it| it.events.iter().any(|id| group.contains(id)))
            {
                let others = group.iter().filter(|id| !transition.events.contains(id));
                restrictions.unsure.extend(others.map(|&event| (self.class, transition.source, Some(event))));
            }
        }
    }
}
