//! Strings the reachable goals into few, short tests. The seed breaks every tie.

use std::sync::Arc;

use rand::RngExt;
use rand::seq::SliceRandom;
use rustc_hash::FxHashMap;

use super::campaign::End;
use super::graph::{Expansion, Graph, Link, Vertex};
use super::{Campaign, Edge, GoalId, Route, postman};
use crate::generate::data::Rng;

pub struct Tour<'a, 'm> {
    campaign: &'a Campaign<'m>,
    graph: &'a mut dyn Graph<'m>,
    rng: &'a mut Rng,
    /// The goals that some test must meet.
    wanted: Vec<bool>,
    /// The last hop of a shortest way from the start to each surveyed vertex.
    tree: FxHashMap<Vertex, Hop<'m>>,
    /// For each goal, the last hop and the length of a shortest way from the start.
    nearest: Vec<Option<(Hop<'m>, usize)>>,
    /// The goals in order of that length.
    order: Vec<GoalId>,
    /// The vertices outside the survey that this tour has looked at, and what it may still spend on others.
    beyond: FxHashMap<Vertex, Arc<Expansion<'m>>>,
    allowance: usize,
}

/// One link out of a vertex.
#[derive(Clone)]
pub struct Hop<'m> {
    pub from: Vertex,
    pub expansion: Arc<Expansion<'m>>,
    pub at: usize,
}

/// The work that a tour may spend outside the surveyed states, where it finds ways on from one goal to the next.
const ALLOWANCE: usize = 10_000;
/// The links that a tour may look at in all its searches for a next goal, and at least in each.
const LOOKS: usize = 2_000_000;
const MIN_LOOKS: usize = 500;
/// A flow shortens the tour if the graph has at most this many links, and this many more for each step.
const FLOW_LINKS: (usize, usize) = (2_000, 10);

impl<'m> Hop<'m> {
    pub fn link(&self) -> &Link<'m> {
        &self.expansion.links[self.at]
    }
}

impl<'a, 'm> Tour<'a, 'm> {
    pub fn new(
        campaign: &'a Campaign<'m>,
        graph: &'a mut dyn Graph<'m>,
        wanted: &[bool],
        rng: &'a mut Rng,
    ) -> Self {
        let mut tour = Self {
            campaign,
            graph,
            rng,
            wanted: wanted.iter().zip(&campaign.is_reached).map(|(&a, &b)| a && b).collect(),
            tree: FxHashMap::default(),
            nearest: vec![None; wanted.len()],
            order: Vec::new(),
            beyond: FxHashMap::default(),
            allowance: if campaign.end == End::AllReached { ALLOWANCE } else { 0 },
        };
        campaign.at_start.iter().for_each(|goal| tour.wanted[goal.index()] = false);
        tour.grow_tree();
        tour
    }

    pub fn run(mut self) -> (Vec<Route<'m>>, Vec<bool>) {
        let mut walks = self.greedy();
        self.trim(&mut walks);
        if let Some(mut balanced) = self.balance(&walks) {
            self.trim(&mut balanced);
            let length = |walks: &[Vec<Hop>]| (walks.iter().map(Vec::len).sum::<usize>(), walks.len());
            if length(&balanced) < length(&walks) {
                walks = balanced;
            }
        }
        let mut covered = vec![false; self.wanted.len()];
        self.campaign.at_start.iter().for_each(|goal| covered[goal.index()] = true);
        let mut routes: Vec<_> = walks.iter().map(|walk| self.route(walk, &mut covered)).collect();
        if routes.is_empty() && !self.campaign.at_start.is_empty() {
            routes.push(Route { steps: Vec::new(), goals: self.campaign.at_start.clone() });
        }
        (routes, covered)
    }

    pub fn witnesses(self) -> Vec<Option<Vec<Arc<Edge<'m>>>>> {
        let edges =
            |last: &Hop<'m>| way(&self.tree, last).iter().map(|hop| hop.link().edge.clone()).collect();
        let mut all: Vec<_> =
            self.nearest.iter().map(|nearest| nearest.as_ref().map(|(last, _)| edges(last))).collect();
        self.campaign.at_start.iter().for_each(|goal| all[goal.index()] = Some(Vec::new()));
        all
    }

    fn surveyed(&self, vertex: Vertex) -> Option<Arc<Expansion<'m>>> {
        self.campaign.surveyed.get(vertex)?.clone()
    }

    /// The positions of a vertex's links, from a random one on.
    fn rotation(&mut self, expansion: &Expansion) -> impl Iterator<Item = usize> + use<> {
        let count = expansion.links.len();
        let first = if count > 1 { self.rng.random_range(0..count) } else { 0 };
        (first..count).chain(0..first)
    }

    fn grow_tree(&mut self) {
        let mut left = self.wanted.iter().filter(|&&is_wanted| is_wanted).count();
        let (mut layer, mut length) = (vec![0], 1);
        while left > 0 && !layer.is_empty() && length <= self.campaign.max_length {
            layer.shuffle(self.rng);
            for from in std::mem::take(&mut layer) {
                let Some(expansion) = self.surveyed(from) else { continue };
                for at in self.rotation(&expansion) {
                    let (link, hop) =
                        (&expansion.links[at], || Hop { from, expansion: expansion.clone(), at });
                    for &goal in &link.hits {
                        if self.wanted[goal.index()] && self.nearest[goal.index()].is_none() {
                            self.nearest[goal.index()] = Some((hop(), length));
                            self.order.push(goal);
                            left -= 1;
                        }
                    }
                    let is_surveyed = self.campaign.surveyed.get(link.target).is_some_and(Option::is_some);
                    if is_surveyed && link.target != 0 && !self.tree.contains_key(&link.target) {
                        self.tree.insert(link.target, hop());
                        layer.push(link.target);
                    }
                }
            }
            length += 1;
        }
    }

    /// Goes on to the nearest open goal for as long as that is no farther than it is from the start.
    fn greedy(&mut self) -> Vec<Vec<Hop<'m>>> {
        let order = std::mem::take(&mut self.order);
        // For each open goal its distance from the start, and zero for the others.
        let mut open: Vec<_> =
            self.nearest.iter().map(|nearest| nearest.as_ref().map_or(0, |it| it.1)).collect();
        let (looks, mut farthest) = (MIN_LOOKS.max(LOOKS / order.len().max(1)), order.len());
        let mut walks = Vec::new();
        for goal in &order {
            let Some((last, _)) = self.nearest[goal.index()].as_ref().filter(|_| open[goal.index()] > 0)
            else {
                continue;
            };
            let (mut walk, mut next) = (Vec::new(), way(&self.tree, last));
            while let Some(here) = next.last().map(|hop| hop.link().target) {
                next.iter().flat_map(|hop| &hop.link().hits).for_each(|goal| open[goal.index()] = 0);
                walk.append(&mut next);
                farthest =
                    order[..farthest].iter().rposition(|goal| open[goal.index()] > 0).map_or(0, |at| at + 1);
                let reach = order[..farthest].last().map_or(0, |goal| open[goal.index()]);
                next = self.way_on(here, &open, reach.min(self.campaign.max_length - walk.len()), looks);
            }
            walks.push(walk);
        }
        walks
    }

    /// Empty if there is none within `reach` steps.
    fn way_on(&mut self, here: Vertex, open: &[usize], reach: usize, mut looks: usize) -> Vec<Hop<'m>> {
        let (mut tree, mut layer) = (FxHashMap::default(), vec![here]);
        for length in 1..=reach {
            for from in std::mem::take(&mut layer) {
                let Some(expansion) = self.look_at(from) else { continue };
                let mut best = (0, 0);
                for at in self.rotation(&expansion) {
                    let link = &expansion.links[at];
                    let gain = link.hits.iter().filter(|goal| open[goal.index()] >= length).count();
                    best = if gain > best.0 { (gain, at) } else { best };
                    if link.target != here && !tree.contains_key(&link.target) {
                        tree.insert(link.target, Hop { from, expansion: expansion.clone(), at });
                        layer.push(link.target);
                    }
                }
                looks = looks.saturating_sub(expansion.links.len());
                if best.0 > 0 {
                    return way(&tree, &Hop { from, expansion, at: best.1 });
                } else if looks == 0 {
                    return Vec::new();
                }
            }
            if layer.is_empty() {
                break;
            }
        }
        Vec::new()
    }

    fn look_at(&mut self, vertex: Vertex) -> Option<Arc<Expansion<'m>>> {
        self.surveyed(vertex).or_else(|| self.beyond.get(&vertex).cloned()).or_else(|| {
            let expansion = (self.allowance > 0).then(|| self.graph.expand(vertex))?;
            let work = expansion.summary.costs.iter().map(|cost| cost.first).sum();
            self.allowance = self.allowance.saturating_sub(work);
            self.beyond.insert(vertex, expansion.clone());
            Some(expansion)
        })
    }

    /// Drops each last step whose goals are met elsewhere, beginning with the shortest walks.
    fn trim(&self, walks: &mut Vec<Vec<Hop<'m>>>) {
        let mut times = vec![0usize; self.wanted.len()];
        walks.iter().flatten().flat_map(|hop| &hop.link().hits).for_each(|goal| times[goal.index()] += 1);
        let mut by_length: Vec<_> = walks.iter_mut().collect();
        by_length.sort_by_key(|walk| walk.len());
        for walk in by_length {
            let is_needed =
                |times: &[usize], goal: &GoalId| self.wanted[goal.index()] && times[goal.index()] == 1;
            while let Some(last) =
                walk.pop_if(|last| !last.link().hits.iter().any(|goal| is_needed(&times, goal)))
            {
                last.link().hits.iter().for_each(|goal| times[goal.index()] -= 1);
            }
        }
        walks.retain(|walk| !walk.is_empty());
    }

    /// The shortest walks that take the same hops to the goals, as a postman would find them.
    fn balance(&mut self, walks: &[Vec<Hop<'m>>]) -> Option<Vec<Vec<Hop<'m>>>> {
        let mut open = self.wanted.clone();
        let is_first = |hop: &&Hop| {
            hop.link().hits.iter().filter(|goal| std::mem::take(&mut open[goal.index()])).count() > 0
        };
        let required: Vec<_> = walks.iter().flatten().filter(is_first).cloned().collect();
        // Where a diagram dictates each whole test, the walks cannot be joined in any other way.
        let is_free = walks.iter().flatten().any(|hop| !hop.link().is_scripted);
        let steps: usize = walks.iter().map(Vec::len).sum();
        let links: usize = self
            .campaign
            .surveyed
            .iter()
            .flatten()
            .chain(self.beyond.values())
            .map(|it| it.links.len())
            .sum();
        let is_worth_it = steps > required.len() && links <= FLOW_LINKS.0 + FLOW_LINKS.1 * steps;
        if !is_free || !is_worth_it || self.campaign.max_length != usize::MAX {
            return None;
        }
        postman::walks(required, |vertex| self.surveyed(vertex).or_else(|| self.beyond.get(&vertex).cloned()))
    }

    fn route(&self, walk: &[Hop<'m>], covered: &mut [bool]) -> Route<'m> {
        let mut route = Route::default();
        for link in walk.iter().map(Hop::link) {
            let before = route.goals.len();
            let first = link.hits.iter().filter(|goal| !std::mem::replace(&mut covered[goal.index()], true));
            route.goals.extend(first.filter(|goal| self.wanted[goal.index()]));
            route.steps.push((link.edge.clone(), !link.is_scripted && route.goals.len() == before));
        }
        route
    }
}

/// The hops from the root of `tree` up to and including `last`.
fn way<'m>(tree: &FxHashMap<Vertex, Hop<'m>>, last: &Hop<'m>) -> Vec<Hop<'m>> {
    let mut hops: Vec<_> = std::iter::successors(Some(last), |hop| tree.get(&hop.from)).cloned().collect();
    hops.reverse();
    hops
}
