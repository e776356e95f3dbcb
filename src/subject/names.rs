//! Checks that `mutarena.toml` names only what the model has, and gathers what it rules out.

use super::Subject;
use super::call::Refusal;
use super::config::{ClassConfig, Departure, Rust, Text};
use super::observer::keep;
use crate::diagnostic::{Diagnostic, without_repeats};
use crate::generate::Restrictions;
use crate::model::{Class, ClassId, SetupId, StateId, System, TransitionId};

pub fn check(subject: &Subject) -> Result<Restrictions, Vec<Diagnostic>> {
    let no_model = System::default();
    let system = subject.model.as_ref().map_or(&no_model, |model| &model.system);
    let mut checker = Checker { subject, system, errors: Vec::new(), restrictions: Restrictions::default() };
    let objects = system.setups.get(SetupId::SYSTEM.index()).map_or(&[][..], |setup| &setup.objects);
    let roots = objects.iter().filter(|object| object.owner.is_none()).map(|object| object.name.as_str());
    checker.each(subject.config.objects.keys(), "the model has no top-level object", roots);
    for (name, config) in &subject.config.classes {
        if let Some((id, class)) = checker.class(name) {
            checker.members(id, class, config);
        }
    }
    subject.config.departures.iter().for_each(|departure| _ = checker.departure(departure));
    if checker.errors.is_empty() { Ok(checker.restrictions) } else { Err(without_repeats(checker.errors)) }
}

struct Checker<'a> {
    subject: &'a Subject,
    system: &'a System,
    errors: Vec<Diagnostic>,
    restrictions: Restrictions,
}

impl<'a> Checker<'a> {
    fn class(&mut self, name: &Text) -> Option<(ClassId, &'a Class)> {
        self.each(
            [name],
            "the model has no class",
            self.system.classes.iter().map(|class| class.name.as_str()),
        );
        ClassId::enumerate(&self.system.classes).find(|(_, class)| class.name == *name.get_ref())
    }

    fn members(&mut self, id: ClassId, class: &'a Class, config: &ClassConfig) {
        let lacks = |what| format!("in the model, `{}` has no {what}", class.name);
        let variables = class.variables.iter().map(|variable| variable.name.as_str());
        self.each(config.states.keys(), &lacks("state"), state_names(class));
        self.each(config.variables.keys(), &lacks("variable"), variables.clone());
        self.each(config.parts.keys(), &lacks("part"), variables);
        let operations =
            config.calls.keys().chain(config.refuses.keys().filter(|key| key.get_ref() != "default"));
        self.each(operations, &lacks("operation"), self.operation_names(class));
        for &operation in &class.operations {
            let refusal = Refusal::of(self.subject, config, &self.system.operations[operation]);
            if matches!(keep(refusal, &mut self.errors), Some(Refusal::Never)) {
                self.restrictions.never_refused.insert(operation);
            }
        }
        if config.new.as_ref().is_some_and(|new| *new.get_ref() == Rust::Absent) {
            self.restrictions.never_alone.insert(id);
        }
    }

    fn departure(&mut self, departure: &Departure) -> Option<()> {
        let Departure { from, event, to, .. } = departure;
        let (id, class) = self.class(&departure.class)?;
        let known_errors = self.errors.len();
        self.each(
            [from].into_iter().chain(to),
            &format!("`{}` has no state", class.name),
            state_names(class),
        );
        self.each([event], &format!("`{}` has no event", class.name), self.operation_names(class));
        let chart = class.chart.as_ref().filter(|_| self.errors.len() == known_errors)?;
        let is_named = |state: StateId, name: &Text| chart.states[state].name == *name.get_ref();
        let matching = TransitionId::enumerate(&chart.transitions).filter(|(_, transition)| {
            is_named(transition.source, from)
                && transition.events.iter().any(|&it| self.system.operations[it].name == *event.get_ref())
                && to.as_ref().is_none_or(|to| transition.targets.iter().any(|&target| is_named(target, to)))
        });
        let matching: Vec<_> = matching.map(|(transition, _)| (id, transition)).collect();
        if matching.is_empty() {
            self.errors
                .push(Diagnostic::error("the chart has no such transition").at(&self.subject.span(event)));
        }
        self.restrictions.departures.extend(matching);
        Some(())
    }

    fn operation_names(&self, class: &'a Class) -> impl Iterator<Item = &'a str> + Clone + use<'a> {
        let system = self.system;
        class.operations.iter().map(move |&operation| system.operations[operation].name.as_str())
    }

    fn each<'t>(
        &mut self,
        names: impl IntoIterator<Item = &'t Text>,
        problem: &str,
        known: impl Iterator<Item = &'a str> + Clone,
    ) {
        for name in names.into_iter().filter(|name| known.clone().all(|known| known != name.get_ref())) {
            let error = Diagnostic::error(format!("{problem} `{name}`")).at(&self.subject.span(name));
            self.errors.push(error.suggest(name.get_ref(), known.clone()));
        }
    }
}

fn state_names(class: &Class) -> impl Iterator<Item = &str> + Clone {
    class.chart.iter().flat_map(|chart| &chart.states).map(|state| state.name.as_str())
}
