//! Goals for single operations: the behaviours of a contract, and the boundaries and categories of parameters.

use rustc_hash::FxHashMap;

use super::collaboration::{Detail, Reading, Scotem, Token};
use super::data::Request;
use super::search::{Campaign, Goal, GoalId, Observer, Onward, Space};
use super::trie::{Position, Trie};
use super::{GenerateError, Generator, Plans, Speller, spell, syntax};
use crate::model::step::{Datum, Event, Site};
use crate::model::{
    Call, ClassId, ObjectId, Operation, OperationId, OperationKind, Parameter, SetupId, Type, UseCaseAction,
    Value,
};

struct Calls<'m> {
    scotem: Scotem<'m>,
    behaviours: Trie<Token<'m>>,
    /// For each clause of a precondition, the goal of its deciding alone that the call may be made.
    contexts: FxHashMap<Event<'m>, GoalId>,
    /// For each operation: a parameter's position, a value for it, and the goal of passing that.
    values: FxHashMap<OperationId, Vec<(usize, Value, GoalId)>>,
    /// For each operation: the way into its arguments to an option or a list, a size for that, and its goal.
    sizes: FxHashMap<OperationId, Vec<(Vec<usize>, usize, GoalId)>>,
    goals: Vec<Goal<'m>>,
}

pub(super) fn has_contract(operation: &Operation) -> bool {
    !is_of_a_queue(operation) && (operation.precondition.is_some() || !operation.effect.is_empty())
}

pub(super) fn is_of_a_queue(operation: &Operation) -> bool {
    matches!(operation.kind, OperationKind::Posting(_) | OperationKind::Delivery)
}

/// Each behaviour of each operation with a contract, from the objects of the whole system.
pub(super) fn objectives<'m>(generator: &Generator<'m>) -> Plans<'m> {
    let mut calls = Calls::new(generator);
    for (id, _) in OperationId::enumerate(&generator.system.operations).filter(|(_, it)| has_contract(it)) {
        calls.add_behaviours(generator, id)?;
    }
    Ok(vec![calls.campaign(generator, SetupId::SYSTEM)?.into()])
}

/// Each public operation's behaviours, and where the test calls it, each telling value of each parameter.
pub(super) fn class_tests<'m>(generator: &Generator<'m>, through_system: bool) -> Plans<'m> {
    let system = generator.system;
    let mut by_setup: Vec<Option<Calls>> = system.setups.iter().map(|_| None).collect();
    for (id, class) in ClassId::enumerate(&system.classes) {
        let Some(setup) = generator.setup_for(id, through_system) else { continue };
        let is_entry =
            system.setups[setup].objects.iter().any(|object| object.class == id && object.is_entry);
        let calls = by_setup[setup.index()].get_or_insert_with(|| Calls::new(generator));
        for &operation in class.operations.iter().filter(|&&operation| system.operations[operation].is_public)
        {
            calls.add_behaviours(generator, operation)?;
            if is_entry {
                calls.add_values(Speller::new(system, setup), operation);
            }
        }
    }
    let campaigns = by_setup
        .into_iter()
        .enumerate()
        .filter_map(|(at, calls)| Some(calls?.campaign(generator, SetupId::new(at))));
    campaigns.map(|campaign| campaign.map(Into::into)).collect()
}

impl<'m> Calls<'m> {
    fn new(generator: &Generator<'m>) -> Self {
        let (behaviours, contexts, values, sizes, goals) = Default::default();
        Self {
            scotem: Scotem::new(generator.system, Detail::Behaviours),
            behaviours,
            contexts,
            values,
            sizes,
            goals,
        }
    }

    fn campaign(mut self, generator: &Generator<'m>, setup: SetupId) -> Result<Campaign<'m>, GenerateError> {
        Ok(Campaign::new(&generator.space(setup)?, std::mem::take(&mut self.goals), self, &generator.bounds))
    }

    fn add_behaviours(&mut self, generator: &Generator<'m>, id: OperationId) -> Result<(), GenerateError> {
        let flow = self.scotem.flow(UseCaseAction::Operation(ObjectId(0), id), &generator.bounds)?;
        generator.bounds.admit(flow.count(), &format!("behaviours of `{}`", self.name(id)), None)?;
        for path in flow.paths() {
            let end = self.behaviours.extend(Position::START, path.iter().copied());
            let goal = self.add_goal(id, &self.scotem.spell_path(&path[1..]), self.scotem.needs(&path));
            self.behaviours.mark(end, goal);
        }
        let clauses =
            generator.system.operations[id].precondition.as_ref().map(syntax::clauses).unwrap_or_default();
        for &(clause, holds) in clauses.iter().filter(|_| clauses.len() > 1) {
            let goal = self.add_goal(
                id,
                &format!("allowed by {}", spell::condition(clause, holds)),
                vec![(Site(clause), holds)],
            );
            self.contexts.insert(Event::Decisive(Site(clause), holds), goal);
        }
        Ok(())
    }

    fn add_values(&mut self, speller: Speller, id: OperationId) {
        for (at, parameter) in self.scotem.system.operations[id].own_parameters().iter().enumerate() {
            self.add_sizes(id, vec![at], &parameter.name, &parameter.ty);
            for value in telling_values(parameter) {
                let goal = self.add_goal(
                    id,
                    &format!("{} = {}", parameter.name, speller.value(&value, &parameter.ty)),
                    Vec::new(),
                );
                self.values.entry(id).or_default().push((at, value, goal));
            }
        }
    }

    /// An option is set and unset, and a list has no, one and several items, in a record's fields too.
    fn add_sizes(&mut self, id: OperationId, way: Vec<usize>, name: &str, ty: &Type) {
        let categories = match ty {
            Type::Option(_) => &["is None", "is Some"][..],
            Type::List { max_len, .. } => &["is empty", "has one item", "has two items"][..=2.min(*max_len)],
            Type::Record(record) => {
                for (at, (field, ty)) in record.fields.iter().enumerate() {
                    self.add_sizes(id, [&way[..], &[at]].concat(), &format!("{name}.{field}"), ty);
                }
                return;
            }
            _ => return,
        };
        for (size, category) in categories.iter().enumerate() {
            let goal = self.add_goal(id, &format!("{name} {category}"), Vec::new());
            self.sizes.entry(id).or_default().push((way.clone(), size, goal));
        }
    }

    fn sizes_met(&self, call: &Call) -> impl Iterator<Item = GoalId> {
        let size_at = |way: &[usize]| {
            let arg = Datum::from(call.args[way[0]].clone());
            way[1..].iter().try_fold(arg, |whole, &at| whole.part(at)).map(|part| part.parts().count())
        };
        let goals = self.sizes.get(&call.operation).into_iter().flatten();
        goals.filter(move |(way, size, _)| size_at(way) == Some(*size)).map(|(.., goal)| *goal)
    }

    fn add_goal(&mut self, id: OperationId, detail: &str, conditions: Vec<(Site<'m>, bool)>) -> GoalId {
        let name = if detail.is_empty() { self.name(id) } else { format!("{}: {detail}", self.name(id)) };
        self.goals.push(Goal { conditions, ..Goal::named(name) });
        GoalId::new(self.goals.len() - 1)
    }

    fn name(&self, id: OperationId) -> String {
        let operation = &self.scotem.system.operations[id];
        format!("{}.{}", self.scotem.system.classes[operation.class].name, operation.name)
    }

    /// The goals that the calls in a trace meet, outer or nested.
    fn hits(&self, trace: &[Event<'m>]) -> Vec<GoalId> {
        let (mut hits, mut opened) = (Vec::new(), Vec::new());
        for (at, event) in trace.iter().enumerate() {
            match event {
                Event::Called { .. } => opened.push(at),
                Event::Refused => drop(opened.pop()),
                Event::Returned => {
                    let mut reading = Reading::at(Position::START);
                    reading.read(&self.scotem, &self.behaviours, &trace[opened.pop().unwrap_or(at)..=at]);
                    hits.extend(reading.positions.iter().flat_map(|&end| self.behaviours.goals(end)));
                }
                _ => hits.extend(self.contexts.get(event)),
            }
        }
        hits
    }
}

/// The declared partitions, and the ends or the members of the type.
fn telling_values(parameter: &Parameter) -> Vec<Value> {
    let mut values = parameter.samples.clone();
    match &parameter.ty {
        Type::Bool => values.extend([false, true].map(Value::Bool)),
        Type::Int(int) => {
            let numbers = [*int.range.start(), 0, *int.range.end()];
            values.extend(numbers.into_iter().filter(|number| int.range.contains(number)).map(Value::Int));
        }
        Type::Str => values.extend(["", "text1"].map(|text| Value::Str(text.into()))),
        Type::Enum(ty) => values.extend((0..ty.variants.len() as u32).map(Value::Enum)),
        Type::Option(_)
        | Type::List { .. }
        | Type::Unit
        | Type::Record(_)
        | Type::Object(_)
        | Type::Opaque => {}
    }
    values.sort();
    values.dedup();
    values
}

impl<'m> Observer<'m> for Calls<'m> {
    type Memory = ();

    fn start(&self, _: &Space<'m>, _: &mut Vec<GoalId>) {}

    fn follow(&self, _: &(), onward: &mut Onward<'_, 'm, ()>) {
        for open in onward.space.requests(&onward.place.world, false) {
            let with_value = |(at, value, goal): &(usize, Value, GoalId)| {
                let args = std::iter::repeat_n(None, *at).chain([Some(value.clone())]).collect();
                (Request { args, ..open.clone() }, Some(*goal))
            };
            let fixed = self.values.get(&open.operation).into_iter().flatten().map(with_value);
            for (request, goal) in std::iter::once((open.clone(), None)).chain(fixed) {
                for edge in onward.steps(request).into_iter().filter(|edge| !edge.is_refused()) {
                    let hits = self
                        .hits(&edge.course.trace)
                        .into_iter()
                        .chain(goal)
                        .chain(self.sizes_met(&edge.course.call))
                        .collect();
                    onward.add(edge, (), hits, false);
                }
            }
        }
    }
}
