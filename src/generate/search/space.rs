//! The states of one setup and the steps between them, found on demand and shared by all suites and seeds.
//!
//! Every answer depends on its question alone, so the order in which threads ask changes nothing.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use super::answers::{Answer, Answers, Cost, Meter};
use crate::generate::Restrictions;
use crate::generate::data::{Caller, Course, Forgotten, Hints, Pool, Request, hints, rng};
use crate::generate::operation::is_of_a_queue;
use crate::generate::proof::Roles;
use crate::model::step::{Event, Stepper, Stuck};
use crate::model::{ObjectId, OperationId, Reply, SetupId, System, World};

pub struct Space<'m> {
    pub setup: SetupId,
    pub stepper: Stepper<'m>,
    pub start: Place,
    /// What happened while the charts started.
    pub start_trace: Vec<Event<'m>>,
    pub restrictions: &'m Restrictions,
    /// Whether steps change nothing but queues, so that no preamble is of any use.
    pub is_stateless: bool,
    pool: Arc<Pool>,
    /// Each object that a test may call, with its public operations that are no events.
    entries: Vec<(ObjectId, Vec<OperationId>)>,
    hints: Hints,
    /// The same setup without the values that decide nothing, if it has any. It is small where they make this
    /// one endless, and what cannot happen there cannot happen here.
    pub outline: Option<Arc<Self>>,
    forgotten: Vec<Forgotten>,
    known: Mutex<Known<'m>>,
}

/// A state of the model. Its number depends on the order of discovery, so it may only be compared.
#[derive(Clone, Debug)]
pub struct Place {
    pub number: u32,
    pub world: Arc<World>,
}

/// A step that a test can make.
#[derive(Debug)]
pub struct Edge<'m> {
    pub course: Course<'m>,
    pub before: Place,
    pub after: Place,
    request: Arc<Request<'m>>,
    draws: Mutex<Vec<(u64, Option<Arc<Course<'m>>>)>>,
}

/// The steps that answer one request.
pub struct Moves<'m> {
    pub edges: Vec<Arc<Edge<'m>>>,
    /// Whether no arguments lead to any other course or state.
    pub is_complete: bool,
    pub unknown: Option<Stuck<'m>>,
    pub(super) cost: Cost,
}

#[derive(Default)]
struct Known<'m> {
    places: FxHashMap<Arc<World>, u32>,
    moves: FxHashMap<(u32, Arc<Request<'m>>), Arc<Moves<'m>>>,
    answers: Answers<'m>,
}

/// How many sets of free values a step has. Seeds choose among them, so repeats share their work.
const DRAWS: u64 = 64;

impl<'m> Space<'m> {
    pub fn new(
        system: &'m System,
        setup: SetupId,
        restrictions: &'m Restrictions,
        pool: Arc<Pool>,
        roles: &Roles,
    ) -> Result<Self, Stuck<'m>> {
        let mut space = Self::plain(system, setup, restrictions, pool.clone())?;
        let objects = || ObjectId::enumerate(&system.setups[setup].objects);
        if objects().any(|(_, object)| roles.stores_wide_arguments(object.class)) {
            space.hints =
                hints(space.stepper, &pool, &space.start.world, |world| space.requests(world, false));
        }
        let forgotten: Vec<_> = objects()
            .flat_map(|(id, it)| {
                roles.idle(it.class).map(move |(variable, above)| Forgotten { object: id, variable, above })
            })
            .collect();
        if !forgotten.is_empty() {
            space.outline =
                Some(Arc::new(Self { forgotten, ..Self::plain(system, setup, restrictions, pool)? }));
        }
        Ok(space)
    }

    fn plain(
        system: &'m System,
        setup: SetupId,
        restrictions: &'m Restrictions,
        pool: Arc<Pool>,
    ) -> Result<Self, Stuck<'m>> {
        let stepper = Stepper::new(system, setup);
        let started = stepper.start()?;
        let mut known = Known::default();
        let start = known.place(started.after);
        let is_plain =
            |id: &OperationId| system.operations[*id].is_public && !system.operations[*id].is_event;
        let entries = ObjectId::enumerate(&stepper.setup.objects).filter(|(_, object)| object.is_entry);
        let entries = entries
            .map(|(id, _)| (id, stepper.class(id).operations.iter().copied().filter(is_plain).collect()));
        let (entries, known, start_trace) = (entries.collect(), Mutex::new(known), started.trace);
        let is_stateless =
            stepper.setup.objects.iter().map(|object| &system.classes[object.class]).all(|class| {
                let mut operations = class.operations.iter().map(|&id| &system.operations[id]);
                class.chart.is_none() && operations.all(|it| it.effect.is_empty() || is_of_a_queue(it))
            });
        let (hints, outline, forgotten) = Default::default();
        Ok(Self {
            setup,
            stepper,
            start,
            start_trace,
            restrictions,
            is_stateless,
            pool,
            entries,
            hints,
            outline,
            forgotten,
            known,
        })
    }

    /// What a test may call. Events that no active state waits for are left out unless `with_sneaks`.
    pub fn requests(&self, world: &World, with_sneaks: bool) -> Vec<Request<'m>> {
        let mut requests = Vec::new();
        for (object, plain) in &self.entries {
            let mut operations = plain.clone();
            if with_sneaks {
                operations.clone_from(&self.stepper.class(*object).operations);
            } else if let Some(chart) = self.stepper.chart(*object) {
                let active = world.objects[object.index()].configuration.active(chart);
                let outgoing = active.into_iter().flat_map(|state| &chart.states[state].outgoing);
                operations.extend(outgoing.flat_map(|&transition| &chart.transitions[transition].events));
                operations.sort_unstable();
                operations.dedup();
            }
            operations.retain(|&operation| self.stepper.system.operations[operation].is_public);
            requests.extend(operations.into_iter().map(|operation| Request::open(*object, operation)));
        }
        requests
    }

    pub fn place(&self, world: &World) -> Place {
        lock(&self.known).place(world.clone())
    }

    pub fn moves(&self, from: &Place, request: Request<'m>) -> Arc<Moves<'m>> {
        let key = (from.number, Arc::new(request));
        if let Some(moves) = lock(&self.known).moves.get(&key) {
            return moves.clone();
        }
        let answer = self.answer(&from.world, &key.1);
        let Answer { is_complete, unknown, cost, .. } = *answer;
        let found: Vec<_> = answer.courses(&from.world).collect();
        let mut known = lock(&self.known);
        let mut edges = Vec::with_capacity(found.len());
        let is_allowed = |(course, after): &(Course, World)| {
            self.restrictions.allow(self.stepper, &course.call, &course.reply, &course.trace, after)
        };
        for (course, after) in found.into_iter().filter(is_allowed) {
            let is_same = after.objects.iter().zip(&from.world.objects).all(|(a, b)| Arc::ptr_eq(a, b));
            let after = if is_same { from.clone() } else { known.place(after) };
            let (before, request) = (from.clone(), key.1.clone());
            edges.push(Arc::new(Edge { course, before, after, request, draws: Mutex::default() }));
        }
        known.moves.entry(key).or_insert(Arc::new(Moves { edges, is_complete, unknown, cost })).clone()
    }

    fn answer(&self, world: &Arc<World>, request: &Arc<Request<'m>>) -> Arc<Answer<'m>> {
        if let Some(answer) = lock(&self.known).answers.get(request, world) {
            return answer;
        }
        let mut caller = Caller::new(self.stepper, &self.pool, world, request);
        caller.forgotten = &self.forgotten;
        caller.explore(self.hints.get(&request.operation).map_or(&[], Vec::as_slice));
        let answer = Arc::new(Answer::new(caller, request, world));
        lock(&self.known).answers.insert(request, &answer);
        answer
    }

    /// Every state that a test can reach, nearest first, if this much work is sure to have found them all.
    pub fn all_worlds(&self, max_work: usize) -> Option<Vec<Arc<World>>> {
        let (mut places, mut met) = (vec![self.start.clone()], FxHashSet::from_iter([self.start.number]));
        let (mut next, mut work, mut meter) = (0, 0, Meter::default());
        while let Some(place) = places.get(next).cloned() {
            for request in self.requests(&place.world, false) {
                let moves = self.moves(&place, request);
                work += meter.work(moves.cost);
                if !moves.is_complete || work > max_work {
                    return None;
                }
                places
                    .extend(moves.edges.iter().map(|it| it.after.clone()).filter(|it| met.insert(it.number)));
            }
            next += 1;
        }
        Some(places.into_iter().map(|place| place.world).collect())
    }

    /// The step with the free values that `choice` picks, or `None` if it has no others.
    pub fn draw(&self, edge: &Edge<'m>, choice: u64) -> Option<Arc<Course<'m>>> {
        if (0..edge.course.call.args.len()).all(|at| edge.request.fixed(at).is_some()) {
            return None;
        }
        let choice = choice % DRAWS;
        let mut draws = lock(&edge.draws);
        if let Some((_, known)) = draws.iter().find(|draw| draw.0 == choice) {
            return known.clone();
        }
        let mut caller = Caller::new(self.stepper, &self.pool, &edge.before.world, &edge.request);
        let mut rng = rng((choice, &edge.course.call, &edge.before.world));
        let drawn = caller.redraw(&edge.course, &edge.after.world, &mut rng).map(Arc::new);
        draws.push((choice, drawn.clone()));
        drawn
    }
}

impl Edge<'_> {
    pub fn is_refused(&self) -> bool {
        self.course.reply == Reply::Refused
    }
}

impl Known<'_> {
    fn place(&mut self, world: World) -> Place {
        let next = self.places.len() as u32;
        let entry = self.places.entry(Arc::new(world));
        let world = entry.key().clone();
        Place { number: *entry.or_insert(next), world }
    }
}

/// What the locks guard is only ever added to, so another thread's panic leaves it sound.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
