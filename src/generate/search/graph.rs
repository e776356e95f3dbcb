//! The model's states paired with what a criterion remembers, as a graph that grows on demand.

use std::hash::Hash;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::answers::Cost;
use super::{Edge, GoalId, Place, Space};
use crate::generate::data::{Request, hash};
use crate::model::step::{Event, Stuck};

/// A criterion's view of the steps: where a test may go on, and which goals that meets.
pub trait Observer<'m>: Send + Sync {
    /// What it must know of the steps so far.
    type Memory: Clone + Eq + Hash + Send;

    fn start(&self, space: &Space<'m>, hits: &mut Vec<GoalId>) -> Self::Memory;

    fn follow(&self, memory: &Self::Memory, onward: &mut Onward<'_, 'm, Self::Memory>);

    /// Numbers for the independent parts of a memory, so that the search can tell what is new in it.
    fn facts(&self, _memory: &Self::Memory, _facts: &mut Vec<u64>) {}
}

/// Offers an observer the steps from one state, and collects those that it wants.
pub struct Onward<'a, 'm, M> {
    pub space: &'a Space<'m>,
    pub place: &'a Place,
    ways: Vec<(Link<'m>, M)>,
    summary: Summary<'m>,
    seen: FxHashSet<Event<'m>>,
}

/// A vertex's number depends on the order of discovery, so it may only be compared.
pub type Vertex = usize;

pub struct Link<'m> {
    pub edge: Arc<Edge<'m>>,
    pub target: Vertex,
    pub hits: Box<[GoalId]>,
    /// Whether a diagram asks for the step, so that it is no preamble even without a hit.
    pub is_scripted: bool,
}

/// What was learnt while looking for a vertex's links.
#[derive(Default)]
pub struct Summary<'m> {
    pub(super) costs: Vec<Cost>,
    pub has_gaps: bool,
    pub unknown: Option<Stuck<'m>>,
    /// The conditions and clauses met, each with its value, in steps that were kept or not.
    pub conditions: Vec<Event<'m>>,
}

pub struct Expansion<'m> {
    pub links: Vec<Link<'m>>,
    pub summary: Summary<'m>,
}

/// Vertex 0 is the start.
pub trait Graph<'m>: Send {
    fn expand(&mut self, vertex: Vertex) -> Arc<Expansion<'m>>;
    fn facts(&self, vertex: Vertex) -> Vec<u64>;
}

pub struct Product<'m, O: Observer<'m>> {
    space: Arc<Space<'m>>,
    observer: Arc<O>,
    numbers: FxHashMap<(u32, O::Memory), Vertex>,
    vertices: Vec<(Place, O::Memory)>,
    expansions: Vec<Option<Arc<Expansion<'m>>>>,
}

impl<'m, M> Onward<'_, 'm, M> {
    pub fn steps(&mut self, request: Request<'m>) -> Vec<Arc<Edge<'m>>> {
        let moves = self.space.moves(self.place, request);
        self.summary.costs.push(moves.cost);
        self.summary.has_gaps |= !moves.is_complete;
        self.summary.unknown = self.summary.unknown.or(moves.unknown);
        for event in moves.edges.iter().flat_map(|edge| &edge.course.trace) {
            if matches!(event, Event::Decided(..) | Event::Clause(..)) && self.seen.insert(*event) {
                self.summary.conditions.push(*event);
            }
        }
        moves.edges.clone()
    }

    /// The steps of every call that a test may make.
    pub fn free_steps(&mut self, with_sneaks: bool) -> Vec<Arc<Edge<'m>>> {
        let requests = self.space.requests(&self.place.world, with_sneaks);
        requests.into_iter().flat_map(|request| self.steps(request)).collect()
    }

    pub fn add(&mut self, edge: Arc<Edge<'m>>, memory: M, mut hits: Vec<GoalId>, is_scripted: bool) {
        hits.sort_unstable();
        hits.dedup();
        self.ways.push((Link { edge, target: 0, hits: hits.into(), is_scripted }, memory));
    }

    /// Says that some way on was left out, so that finding nothing proves nothing.
    pub fn leave_gap(&mut self) {
        self.summary.has_gaps = true;
    }
}

impl<'m, O: Observer<'m>> Product<'m, O> {
    /// Also gives the goals that are met before any step.
    pub fn new(space: Arc<Space<'m>>, observer: Arc<O>) -> (Self, Vec<GoalId>) {
        let mut hits = Vec::new();
        let (start, memory) = (space.start.clone(), observer.start(&space, &mut hits));
        let mut product = Self {
            space,
            observer,
            numbers: FxHashMap::default(),
            vertices: Vec::new(),
            expansions: Vec::new(),
        };
        product.vertex(&start, memory);
        (product, hits)
    }

    fn vertex(&mut self, place: &Place, memory: O::Memory) -> Vertex {
        *self.numbers.entry((place.number, memory)).or_insert_with_key(|(_, memory)| {
            self.vertices.push((place.clone(), memory.clone()));
            self.expansions.push(None);
            self.vertices.len() - 1
        })
    }
}

impl<'m, O: Observer<'m>> Graph<'m> for Product<'m, O> {
    fn expand(&mut self, vertex: Vertex) -> Arc<Expansion<'m>> {
        if let Some(known) = &self.expansions[vertex] {
            return known.clone();
        }
        let (place, memory) = &self.vertices[vertex];
        let (summary, seen) = (Summary::default(), FxHashSet::default());
        let mut onward = Onward { space: &self.space, place, ways: Vec::new(), summary, seen };
        self.observer.follow(memory, &mut onward);
        let Onward { ways, summary, .. } = onward;
        let mut links = Vec::with_capacity(ways.len());
        for (mut link, memory) in ways {
            link.target = self.vertex(&link.edge.after, memory);
            links.extend((link.target != vertex || !link.hits.is_empty()).then_some(link));
        }
        self.expansions[vertex].insert(Arc::new(Expansion { links, summary })).clone()
    }

    fn facts(&self, vertex: Vertex) -> Vec<u64> {
        let (place, memory) = &self.vertices[vertex];
        let mut facts = Vec::new();
        self.observer.facts(memory, &mut facts);
        for (object, state) in place.world.objects.iter().enumerate() {
            let leaves = &state.configuration.leaves;
            facts.extend(leaves.iter().map(|leaf| hash((0u8, object, leaf))));
            facts.extend(state.configuration.history.iter().map(|history| hash((1u8, object, history))));
            // A counter that is pumped round a cycle of states must look new in each of them.
            let context = if leaves.len() <= 2 { &leaves[..] } else { &[] };
            facts.extend(
                state.variables.iter().enumerate().map(|variable| hash((2u8, object, context, variable))),
            );
        }
        facts
    }
}
