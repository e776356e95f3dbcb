//! What is looked at after every step of every test.

use super::binding::{Binding, Bound, Place};
use super::call::toml_key;
use super::lookup::Declared;
use super::snippet::{Snippet, identifier};
use crate::code::Receiver;
use crate::diagnostic::Diagnostic;
use crate::model::{Chart, ClassId, ObjectId, OperationId, SetupId, StateId, StateKind, Type, VariableId};

pub struct Observer {
    /// For messages, such as `quiz.answered`.
    pub name: String,
    pub object: ObjectId,
    pub observed: Observed,
    pub code: Snippet,
    /// Only the `trace` oracle sees what is private.
    pub is_private: bool,
}

pub enum Observed {
    /// The code is true while this state is active.
    Predicate(StateId),
    /// The code gives an enum, which has these variants for these states.
    Variants(Vec<(StateId, String)>),
    Variable(VariableId),
    /// An operation that only reads.
    Query(OperationId),
    /// The model says nothing about it.
    Extra,
}

/// An observer of a class, as code of `self`.
struct ClassObserver {
    name: String,
    observed: Observed,
    code: Snippet,
    is_private: bool,
}

impl Binding<'_> {
    /// Public ones first.
    pub fn observers(&self, setup: SetupId, errors: &mut Vec<Diagnostic>) -> Vec<Observer> {
        let mut observers = Vec::new();
        for (id, object) in ObjectId::enumerate(&self.system.setups[setup].objects) {
            let of_class = self.class_observers(object.class, errors);
            if of_class.is_empty() {
                continue;
            }
            let Some(Place { view, is_private, .. }) = keep(self.place(setup, id), errors).flatten() else {
                continue;
            };
            observers.extend(of_class.into_iter().map(|observer| Observer {
                name: format!("{}.{}", object.name, observer.name),
                object: id,
                observed: observer.observed,
                code: observer.code.on(&view),
                is_private: is_private || observer.is_private,
            }));
        }
        observers.sort_by_key(|observer| observer.is_private);
        observers
    }

    fn class_observers(&self, class: ClassId, errors: &mut Vec<Diagnostic>) -> Vec<ClassObserver> {
        let model = &self.system.classes[class];
        let mut found: Vec<ClassObserver> = Vec::new();
        if let Some(chart) = &model.chart {
            for (state, _) in StateId::enumerate(&chart.states).skip(1) {
                let Some(observer) = keep(self.state(class, chart, state), errors).flatten() else {
                    continue;
                };
                // One look at an enum serves all its variants.
                let same = found.iter_mut().find(|other| other.code.text == observer.code.text);
                match (same.map(|same| &mut same.observed), observer.observed) {
                    (Some(Observed::Variants(all)), Observed::Variants(one)) => all.extend(one),
                    (_, observed) => found.push(ClassObserver { observed, ..observer }),
                }
            }
        }
        let variables = VariableId::enumerate(&model.variables).map(|(id, _)| self.variable(class, id));
        found.extend(variables.filter_map(|observer| keep(observer, errors).flatten()));
        found.extend(model.operations.iter().filter_map(|&operation| self.query(operation)));
        for text in &self.config(class).observe {
            let name = text.get_ref().trim().trim_start_matches("self.");
            found.extend(
                keep(self.code(text), errors).map(|code| self.given(class, name, Observed::Extra, code)),
            );
        }
        found
    }

    fn given(&self, class: ClassId, name: &str, observed: Observed, code: Snippet) -> ClassObserver {
        let is_private = self.lookup.is_private(&code.text, self.declared(class).ok());
        ClassObserver { name: name.to_owned(), observed, code, is_private }
    }

    fn state(&self, class: ClassId, chart: &Chart, id: StateId) -> Bound<Option<ClassObserver>> {
        let (state, config) = (&chart.states[id], self.config(class));
        let predicate = format!("in_state({})", state.name);
        if let Some(given) = config.states.get(state.name.as_str()) {
            let code = self.optional_code(given)?;
            return Ok(code.map(|code| self.given(class, &predicate, Observed::Predicate(id), code)));
        }
        let is_needed = state.kind == StateKind::Simple;
        if !is_needed && !matches!(state.kind, StateKind::Compound | StateKind::Parallel | StateKind::Final) {
            return Ok(None);
        }
        let variant = heck::AsUpperCamelCase(&state.name).to_string();
        let variant_of = |ty: Declared| {
            let name = [&state.name, &variant].into_iter().find(|name| ty.has_variant(name))?;
            Some(Observed::Variants(vec![(id, format!("{}::{}", ty.path(), identifier(name)))]))
        };
        let missing = |place: String| {
            let line = format!("states.{} = \"self.…\"", toml_key(&state.name));
            let error = Diagnostic::error(format!(
                "{place} has no variant or predicate for the state `{}`",
                state.name
            ));
            let error = error.at(&state.span).note(self.remedy(class, &line));
            if is_needed {
                Err(error.note("or write `false` there, if it cannot be observed"))
            } else {
                Ok(None)
            }
        };
        if let Some(given) = &config.state {
            let Some(code) = self.optional_code(given)? else { return Ok(None) };
            // The expression's type is not known here, so take the enum that fits the chart best.
            let fit = |ty: &Declared| {
                let fits = |name: &str| {
                    ty.has_variant(name) || ty.has_variant(&heck::AsUpperCamelCase(name).to_string())
                };
                let is_named = self.declared(class).is_ok_and(|owner| {
                    let reading =
                        owner.readings().into_iter().find(|reading| reading.text == code.text.trim());
                    reading
                        .and_then(|reading| self.lookup.type_of(owner, &reading))
                        .is_some_and(|it| it.path() == ty.path())
                });
                (is_named, chart.states.iter().filter(|state| fits(&state.name)).count())
            };
            let best = self.lookup.types().chain(self.lookup.helper_types()).max_by_key(fit);
            return match best.and_then(variant_of) {
                Some(observed) => Ok(Some(self.given(class, "state", observed, code))),
                None => missing(format!("`{}`", code.text)),
            };
        }
        let declared = self.declared(class)?;
        let conventional = |name: &str, observed, text: &str, is_private| {
            Ok(Some(ClassObserver {
                name: name.to_owned(),
                observed,
                code: Snippet::new(text, &state.span),
                is_private,
            }))
        };
        if let Some(observed) = variant_of(declared) {
            return conventional("state", observed, "self", false);
        }
        let snake = heck::AsSnakeCase(&state.name).to_string();
        for reading in declared.readings() {
            if let Some(observed) = self.lookup.type_of(declared, &reading).and_then(variant_of) {
                return conventional(reading.name, observed, &reading.text, reading.is_private);
            }
            let is_bool = matches!(reading.ty, syn::Type::Path(ty) if ty.path.is_ident("bool"));
            if is_bool && reading.name.strip_prefix("is_").unwrap_or(reading.name) == snake {
                return conventional(&predicate, Observed::Predicate(id), &reading.text, reading.is_private);
            }
        }
        missing(format!("`{}`", declared.name()))
    }

    fn variable(&self, class: ClassId, id: VariableId) -> Bound<Option<ClassObserver>> {
        let variable = &self.system.classes[class].variables[id];
        if let Some(given) = self.config(class).variables.get(variable.name.as_str()) {
            let code = self.optional_code(given)?;
            return Ok(code.map(|code| self.given(class, &variable.name, Observed::Variable(id), code)));
        }
        if holds_objects(&variable.ty) {
            return Ok(None);
        }
        let declared = self.declared(class)?;
        let reading = declared.reading(&variable.name);
        let reading = reading
            .ok_or_else(|| self.no_member(class, declared, &variable.name, "variables").at(&variable.span))?;
        let (name, code) = (variable.name.clone(), Snippet::new(reading.text, &variable.span));
        Ok(Some(ClassObserver {
            name,
            observed: Observed::Variable(id),
            code,
            is_private: reading.is_private,
        }))
    }

    fn query(&self, id: OperationId) -> Option<ClassObserver> {
        let operation = &self.system.operations[id];
        let is_plain = !operation.is_event && operation.body.is_empty() && operation.effect.is_empty();
        let is_total = operation.parameters.is_empty() && operation.precondition.is_none();
        let is_custom = self.config(operation.class).calls.contains_key(operation.name.as_str());
        if !is_plain || !is_total || is_custom || operation.result.is_none() {
            return None;
        }
        let method =
            self.method(operation).ok().filter(|method| method.receiver == Some(Receiver::Shared))?;
        let code = Snippet::new(format!("self.{}()", identifier(&method.name)), &operation.span);
        Some(self.given(operation.class, &format!("{}()", operation.name), Observed::Query(id), code))
    }
}

/// Such a variable is a link, which code holds in too many ways for a convention.
fn holds_objects(ty: &Type) -> bool {
    match ty {
        Type::Object(_) => true,
        Type::Option(item) | Type::List { item, .. } => holds_objects(item),
        Type::Record(record) => record.fields.iter().any(|(_, ty)| holds_objects(ty)),
        _ => false,
    }
}

/// The value, or else nothing and one more error.
pub fn keep<T>(result: Bound<T>, errors: &mut Vec<Diagnostic>) -> Option<T> {
    result.map_err(|error| errors.push(error)).ok()
}
