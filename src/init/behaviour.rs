//! A machine's chart as its source shows it: for each event in each state, where it leads and under what guard.

use std::collections::{BTreeMap, BTreeSet};

use super::arrow::{Arrow, Ending, Reply, Verdict};
use super::event::{Call, Event, Successor, events};
use super::machine::{Machine, Scalar, Variable, fields, type_words, unwrapped};
use super::sample::Sampler;
use super::walk::{Flow, Path, Term, Value, Walker};
use crate::code::{Reach, Receiver};
use crate::source::words;
use crate::subject::identifier;

pub struct Behaviour<'a> {
    pub machine: Machine<'a>,
    /// `None` if nothing shows how to make one.
    pub constructor: Option<String>,
    /// `None` if the constructor could not be followed.
    pub initial: Option<usize>,
    /// Those that some guard hangs on, each with its first value.
    pub variables: Vec<(Variable, String)>,
    pub events: Vec<(Event<'a>, Verdict)>,
    /// Calls that only read.
    pub observers: Vec<String>,
    /// Code that gives the state.
    pub state: Option<String>,
}

impl<'a> Behaviour<'a> {
    /// From its public methods if they change its state, and else from all.
    pub fn as_used(machine: Machine<'a>) -> Self {
        let public = Self::of(machine, Reach::Public);
        if public.moves() > 0 { public } else { Self::of(public.machine, Reach::Private) }
    }

    /// From the methods that are at least as visible as `reach`.
    fn of(machine: Machine<'a>, reach: Reach) -> Self {
        let constructor = Sampler::new(machine.lookup, machine.holder).constructor();
        // Where no arguments can be made, `new` may still show the first state.
        let without_arguments = format!("{}::new()", machine.name());
        let mut start = first_values(&machine, constructor.as_ref().unwrap_or(&without_arguments));
        let initial = start.remove(&machine.state_key).and_then(|state| machine.state_of(&state));
        start.retain(|_, value| matches!(value, Value::Bool(_) | Value::Int(_) | Value::Text(_)));
        let events = events(&machine, reach);
        // A variable is followed only if every method leaves it known.
        let endings = loop {
            let endings: Vec<_> = events.iter().map(|event| endings(&machine, event, &start)).collect();
            let count = start.len();
            let all = endings.iter().flatten().flatten().filter(|it| it.path.flow != Flow::Panic);
            for (key, _) in all.flat_map(|it| &it.path.store).filter(|(_, value)| **value == Value::Unknown) {
                start.remove(key);
            }
            if start.len() == count {
                break endings;
            }
        };
        let mut needed: Vec<Variable> = Vec::new();
        let verdicts = loop {
            let judge = |(event, endings): (&Event, &Vec<_>)| Verdict::of(&machine, event, endings, &needed);
            let verdicts: Vec<Verdict> = events.iter().zip(&endings).map(judge).collect();
            let arrows = verdicts.iter().flat_map(|verdict| &verdict.arrows);
            let named: BTreeSet<&str> = arrows
                .flat_map(|it| it.known.iter().chain([&it.action]))
                .flat_map(|text| words(text))
                .collect();
            let is_needed = |it: &&Variable| {
                start.contains_key(&it.key)
                    && (named.contains(&*it.name()) || needed.iter().any(|known| known.key == it.key))
            };
            let more: Vec<Variable> = machine.variables.iter().filter(is_needed).cloned().collect();
            if std::mem::replace(&mut needed, more).len() == needed.len() {
                break verdicts;
            }
        };
        let variables =
            needed.into_iter().filter_map(|it| Some((it.clone(), start[&it.key].term()?.text))).collect();
        let mut behaviour = Self {
            machine,
            constructor,
            initial,
            variables,
            events: Vec::new(),
            observers: Vec::new(),
            state: None,
        };
        for ((event, verdict), endings) in events.into_iter().zip(verdicts).zip(&endings) {
            behaviour.add(event, verdict, endings);
        }
        behaviour.state = behaviour.state.take().or_else(|| state_field(&behaviour.machine));
        behaviour
    }

    pub fn arrows(&self) -> impl Iterator<Item = (&Event<'a>, &Arrow)> {
        self.events.iter().flat_map(|(event, verdict)| verdict.arrows.iter().map(move |arrow| (event, arrow)))
    }

    /// How many arrows lead from one state to another.
    pub fn moves(&self) -> usize {
        self.arrows().filter(|(_, arrow)| arrow.from != arrow.to).count()
    }

    /// A value that conversions turn into other variants has no way out of its first.
    pub fn leaves_start(&self) -> bool {
        self.initial
            .is_none_or(|start| self.arrows().any(|(_, arrow)| arrow.from == start && arrow.to != start))
    }

    /// Whether some event does in one state what it does not in another. A mere setting is never asked.
    pub fn is_asked(&self) -> bool {
        self.events.iter().any(|(_, verdict)| {
            let has_twin = |arrow: &Arrow, from| {
                verdict.arrows.iter().any(|it| (it.from, it.to, it.tail()) == (from, arrow.to, arrow.tail()))
            };
            let states = || 0..self.machine.variants().len();
            let mut moves = verdict.arrows.iter().filter(|it| it.from != it.to);
            moves.any(|arrow| states().any(|from| !has_twin(arrow, from)))
        })
    }

    /// The event's parameters as a model declares them. Their ranges reach past every number that a guard may meet.
    pub fn signature(&self, event: &Event) -> String {
        let guards =
            self.arrows().filter(|(other, _)| other.name == event.name).flat_map(|(_, arrow)| &arrow.known);
        let named: Vec<&str> = guards.flat_map(|guard| words(guard)).collect();
        let starts =
            self.variables.iter().filter(|(it, _)| named.contains(&&*it.name())).map(|(_, start)| &**start);
        let largest = named
            .iter()
            .copied()
            .chain(starts)
            .filter_map(|word| word.parse::<i128>().ok())
            .max()
            .unwrap_or(0);
        let parameter = |(name, ty): &(String, Scalar)| match ty {
            Scalar::Int(int) => {
                let most = if named.contains(&&**name) {
                    if largest < 9 { 9 } else { largest.saturating_add(1).max(255) }
                } else {
                    9
                };
                let least = if *int.range.start() < 0 && named.contains(&&**name) { -most } else { 0 };
                format!(
                    "{name}: {} in {}..={}",
                    ty.name(),
                    least.max(*int.range.start()),
                    most.min(*int.range.end())
                )
            }
            _ => format!("{name}: {}", ty.name()),
        };
        format!("{}({})", event.name, event.parameters.iter().map(parameter).collect::<Vec<_>>().join(", "))
    }

    pub fn declarations(&self) -> impl Iterator<Item = String> {
        self.variables.iter().map(|(it, start)| format!("{}: {} = {start}", it.name(), it.ty.name()))
    }

    fn add(&mut self, mut event: Event<'a>, verdict: Verdict, endings: &[Vec<Ending>]) {
        let machine = &self.machine;
        let stays = |(from, endings): (usize, &Vec<Ending>)| {
            endings.iter().all(|it| it.to == Some(from) && it.path.flow != Flow::Panic)
        };
        let is_still =
            endings.iter().enumerate().all(stays) && verdict.arrows.iter().all(|it| it.action.is_empty());
        let returned = event.method.return_type().map(type_words).unwrap_or_default();
        let is_query = event.method.receiver != Some(Receiver::Mutable) && event.method.parameters.is_empty();
        if is_still && is_query && !returned.is_empty() && event.successor == Successor::InPlace {
            let call =
                format!("{}.{}()", machine.variable_for(event.receiver), identifier(&event.method.name));
            let gives_state = endings
                .iter()
                .enumerate()
                .all(|(from, endings)| endings.iter().all(|it| it.value == machine.state(from)));
            let is_state =
                gives_state && returned.iter().any(|word| word == machine.declared(machine.states).name());
            let is_opaque = |word: &String| {
                ["impl", "dyn", "Self", "Instant", "SystemTime", "Duration", machine.name()]
                    .contains(&&**word)
            };
            if is_state && self.state.is_none() {
                self.state = Some(call);
            } else if !returned.iter().any(is_opaque)
                && event.method.signature.generics.type_params().next().is_none()
            {
                self.observers.push(call);
            }
            return;
        }
        if let Some(reason) = &verdict.obstacle {
            event.call = Call::Blank(reason.clone());
        }
        let is_idle =
            is_still && (matches!(event.call, Call::Blank(_)) || returned.iter().any(|word| word == "mut"));
        let always_panics = endings.iter().flatten().all(|it| it.path.flow == Flow::Panic);
        if !is_idle && !always_panics {
            self.events.push((event, verdict));
        }
    }
}

/// The state and the variables of what the code makes.
fn first_values(machine: &Machine, constructor: &str) -> BTreeMap<String, Value> {
    let Ok(code) = syn::parse_str::<syn::Expr>(constructor) else { return BTreeMap::new() };
    let keys = machine.variables.iter().map(|it| &it.key).chain([&machine.state_key]);
    let path = Path { store: keys.map(|key| (key.clone(), Value::Unknown)).collect(), ..Path::default() };
    Walker::with(machine, |walker| {
        let made = walker.value(&code, path).into_iter().filter(|(path, _)| path.flow == Flow::On);
        let stores = made.map(|(mut path, value)| {
            walker.write(&mut path, &machine.this(), value);
            path.store
        });
        let agreed = |mut all: BTreeMap<String, Value>, next: BTreeMap<String, Value>| {
            all.retain(|key, value| next.get(key) == Some(value));
            all
        };
        stores.reduce(agreed).unwrap_or_default()
    })
}

/// For each state, the ways in which the event can end. The keys of `followed` are the variables to follow.
fn endings(machine: &Machine, event: &Event, followed: &BTreeMap<String, Value>) -> Vec<Vec<Ending>> {
    let variables = machine.variables.iter().filter(|it| followed.contains_key(&it.key));
    let store: BTreeMap<String, Value> =
        variables.map(|it| (it.key.clone(), Value::Term(Term::typed(&it.name(), &it.ty)))).collect();
    let this = if event.receiver == machine.holder {
        machine.this()
    } else {
        Value::Object(event.receiver, String::new())
    };
    let from_state = |from: usize| {
        let mut path = Path { store: store.clone(), ..Path::default() };
        path.store.insert(machine.state_key.clone(), machine.state(from));
        Walker::with(machine, |walker| {
            let ending = |(mut path, value): (Path, Value)| {
                let value = path.read(value);
                let (next, reply) = match (event.successor, Reply::of(&value)) {
                    (Successor::InPlace, reply) => (None, reply),
                    (Successor::Returned, _) => (Some(value.clone()), Reply::Unsure),
                    (Successor::First, _) => (Some(value.field("0")), Reply::of(&value.field("1"))),
                    (Successor::IfAccepted { .. }, Reply::No) => (None, Reply::No),
                    (_, reply) => (Some(value.field("0")), reply),
                };
                if let Some(next) = next.filter(|_| path.flow == Flow::On) {
                    let is_busy = path.is_busy;
                    walker.write(&mut path, &machine.this(), next);
                    path.is_busy = is_busy;
                }
                Ending { to: machine.state_of(&path.store[&machine.state_key]), reply, value, path }
            };
            let arguments = [vec![this.clone()], event.arguments.clone()].concat();
            walker.enter(event.method, arguments, path).into_iter().map(ending).collect()
        })
    };
    (0..machine.variants().len()).map(from_state).collect()
}

/// Reads the state where no getter gives it.
fn state_field(machine: &Machine) -> Option<String> {
    let Some(field) =
        fields(machine.lookup, machine.holder).iter().find(|field| field.name == machine.state_key)
    else {
        return Some("self".to_owned());
    };
    machine.part(machine.holder, &field.name)?;
    let (place, wrappers) = (
        format!(
            "self.{}",
            field.name.parse::<usize>().map_or_else(|_| identifier(&field.name), |at| at.to_string())
        ),
        unwrapped(&field.ty).1,
    );
    match wrappers.last().map(String::as_str) {
        None => Some(place),
        Some("Cell") => Some(format!("{place}.get()")),
        Some("RefCell") => Some(format!("*{place}.borrow()")),
        Some("Box" | "&") => Some(format!("*{place}")),
        _ => None,
    }
}
