//! Steps a chart by events that a person types.

use super::diagram::{Content, Semantics, Text, bracketed, split_outer};
use super::language::Declarations;
use super::step::Stepper;
use super::{
    Call, Loaded, ObjectId, OperationId, Reply, SetupId, System, Type, Value, World, event_descriptors,
};
use crate::diagnostic::Diagnostic;
use crate::source::SourceFile;

pub struct Simulation<'m> {
    system: &'m System,
    setup: SetupId,
    world: World,
    /// Whether any event may be sent, as in SCXML, and not only those that the chart names.
    takes_any: bool,
    /// For reading arguments.
    names: Declarations,
}

impl<'m> Simulation<'m> {
    /// Starts the class named `chart`, or the only class with a chart, alone if it can be. Otherwise starts the whole system.
    pub fn start(loaded: &'m Loaded, chart: Option<&str>) -> Result<Self, Diagnostic> {
        let system = &loaded.system;
        let charted: Vec<_> =
            super::ClassId::enumerate(&system.classes).filter(|(_, class)| class.chart.is_some()).collect();
        let class = match (chart, &charted[..]) {
            (_, []) => return Err(Diagnostic::error("the model has no state chart")),
            (None, [(only, _)]) => Some(*only),
            (None, _) => None,
            (Some(name), _) => {
                let names = charted.iter().map(|(_, class)| &class.name);
                let missing =
                    || Diagnostic::error(format!("the model has no chart `{name}`")).suggest(name, names);
                Some(charted.iter().find(|(_, class)| class.name == name).ok_or_else(missing)?.0)
            }
        };
        let setup = SetupId::enumerate(&system.setups)
            .find(|(_, setup)| setup.alone == class)
            .map_or(SetupId::SYSTEM, |(id, _)| id);
        let is_scxml = |content: &Content| matches!(content, Content::State(chart) if chart.semantics == Semantics::Scxml);
        let mut names = Declarations::default();
        names.system = System {
            classes: system.classes.clone(),
            setups: vec![system.setups[setup].clone()],
            ..System::default()
        };
        names.objects = ObjectId::enumerate(&system.setups[setup].objects)
            .map(|(id, it)| (it.name.clone(), id))
            .collect();
        Ok(Self {
            system,
            setup,
            world: Stepper::new(system, setup).start()?.after,
            takes_any: loaded.model.diagrams.iter().any(|diagram| is_scxml(&diagram.content)),
            names,
        })
    }

    /// The names of the active leaf states.
    pub fn leaves(&self) -> Vec<&'m str> {
        let charts = self.system.setups[self.setup]
            .objects
            .iter()
            .map(|object| &self.system.classes[object.class].chart);
        let each = charts
            .zip(&self.world.objects)
            .filter_map(|(chart, state)| Some(chart.as_ref()?.leaf_names(&state.configuration)));
        each.flatten().collect()
    }

    /// Each known variable that is no link, as `name = value`.
    pub fn variables(&self) -> Vec<String> {
        let (system, objects) = (self.system, &self.system.setups[self.setup].objects);
        let each = objects.iter().zip(&self.world.objects).flat_map(|(object, state)| {
            let owner = if objects.len() > 1 { format!("{}.", object.name) } else { String::new() };
            let variables = system.classes[object.class].variables.iter().zip(&state.variables);
            let shown =
                variables.filter(|(it, value)| it.ty.linked_class().is_none() && **value != Value::Unknown);
            shown.map(move |(it, value)| {
                format!("{owner}{} = {}", it.name, system.show(self.setup, &it.ty, value))
            })
        });
        each.collect()
    }

    /// Sends `event`, `event(1, "a")` or `object.event`, each with any of `[condition: false]` after it.
    /// Gives the result if the model knows one, or `refused`.
    pub fn send(&mut self, event: &str) -> Result<Option<String>, Diagnostic> {
        let Some(call) = self.call(&Text::of(&SourceFile::new("event", event.trim())))? else {
            return Ok(Some("refused".to_owned()));
        };
        let outcome = Stepper::new(self.system, self.setup).step(&self.world, &call);
        let outcome =
            outcome.map_err(|stuck| Diagnostic::from(stuck).note(format!("on the event `{event}`")))?;
        self.world = outcome.after;
        Ok(match outcome.reply {
            Reply::Refused => Some("refused".to_owned()),
            Reply::Returned(Value::Unknown | Value::Unit) => None,
            Reply::Returned(value) => {
                Some(self.system.show(self.setup, &self.system.operations[call.operation].returns, &value))
            }
        })
    }

    fn call(&mut self, text: &Text) -> Result<Option<Call>, Diagnostic> {
        // A name may itself hold brackets, so the longest that is known counts.
        let mut ends = text.rmatch_indices(['(', '[']).map(|(at, _)| at);
        let found = std::iter::once(text.len())
            .chain(&mut ends)
            .find_map(|end| Some((self.find(text[..end].trim())?, &text[end..])));
        let by_prefix =
            || event_descriptors(text).find_map(|name| Some((self.find(name)?, &text[text.len()..])));
        let Some(((receiver, id), rest)) = found.or_else(|| self.takes_any.then(by_prefix)?) else {
            let name = text.split(['(', '[']).next().unwrap_or_default().trim();
            let known = self.operations().map(|(_, id)| &self.system.operations[id].name);
            return if self.takes_any {
                Ok(None)
            } else {
                Err(Diagnostic::error(format!("the chart has no event `{name}`")).suggest(name, known))
            };
        };
        let operation = &self.system.operations[id];
        let (list, rest) = bracketed(rest, '(').unwrap_or((&rest[..0], rest));
        let given: Vec<_> = split_outer(list, &[',']).into_iter().filter_map(|it| text.piece(it)).collect();
        if !given.is_empty() || operation.own_parameters().iter().any(|it| it.ty != Type::Opaque) {
            operation.check_arity(given.len(), &text.span)?;
        }
        let mut choices = bracketed(rest, '[').map_or("", |(choices, _)| choices).to_owned();
        let mut args = Vec::new();
        for (at, parameter) in operation.parameters.iter().enumerate() {
            let key = format!("{}:", parameter.name);
            let starts_choice = |&(at, _): &(usize, &str)| {
                parameter.is_free && (at == 0 || choices[..at].trim_end().ends_with(','))
            };
            let chosen = choices.match_indices(&key).find(starts_choice).map(|(at, _)| at).map(|at| {
                let end = choices[at + key.len()..]
                    .find(',')
                    .map_or(choices.len(), |length| at + key.len() + length);
                let choice: String = choices.drain(at..end).collect();
                Text::of(&SourceFile::new("event", choice[key.len()..].trim()))
            });
            args.push(match given.get(at).or(chosen.as_ref()) {
                Some(text) => self.value(text, &parameter.ty)?,
                None if parameter.ty == Type::Bool => Value::Bool(true),
                None => parameter.ty.default_value(),
            });
        }
        match choices.trim_matches([',', ' ']) {
            "" => Ok(Some(Call { receiver, operation: id, args })),
            other => {
                let known: Vec<_> = operation
                    .parameters
                    .iter()
                    .filter(|it| it.is_free && !it.name.is_empty())
                    .map(|it| &*it.name)
                    .collect();
                let error =
                    Diagnostic::error(format!("`{other}` is no choice that `{}` has", operation.name));
                Err(error
                    .note(format!("write `[condition: false]`; the conditions are: {}", known.join(", "))))
            }
        }
    }

    fn value(&mut self, text: &Text, ty: &Type) -> Result<Value, Diagnostic> {
        let mut waiting = vec![ty];
        while let Some(next) = waiting.pop() {
            match next {
                Type::Option(item) | Type::List { item, .. } => waiting.push(item),
                Type::Record(record) => waiting.extend(record.fields.iter().map(|(_, ty)| ty)),
                _ => {}
            }
            self.names.types.insert(self.system.type_name(next), next.clone());
        }
        Ok(self.names.constant(text, ty)?.0)
    }

    fn find(&self, name: &str) -> Option<(ObjectId, OperationId)> {
        let objects = &self.system.setups[self.setup].objects;
        self.operations().find(|&(object, id)| {
            let own = name.strip_suffix(&self.system.operations[id].name);
            own.is_some_and(|before| {
                before.is_empty() || before.strip_suffix('.') == Some(&objects[object].name)
            })
        })
    }

    /// Those of entries come first.
    fn operations(&self) -> impl Iterator<Item = (ObjectId, OperationId)> + use<'m> {
        let system = self.system;
        let mut objects: Vec<_> = ObjectId::enumerate(&system.setups[self.setup].objects).collect();
        objects.sort_by_key(|(_, object)| !object.is_entry);
        objects.into_iter().flat_map(move |(id, object)| {
            system.classes[object.class].operations.iter().map(move |&operation| (id, operation))
        })
    }
}
