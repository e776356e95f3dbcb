//! A list of goals on one setup, with the survey that settles which of them can be reached.

use std::sync::{Arc, Mutex};

use rustc_hash::FxHashSet;

use super::answers::Meter;
use super::frontier::Frontier;
use super::graph::{Expansion, Graph, Observer, Product, Vertex};
use super::space::lock;
use super::tour::Tour;
use super::{Edge, Space};
use crate::generate::data::Rng;
use crate::generate::{Bounds, GoalCounts, Obstacle, OpenGoal};
use crate::model::NodeId;
use crate::model::step::{Event, Site, Stuck};

/// A position in one campaign's goals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GoalId(u32);

#[derive(Clone, Debug, Default)]
pub struct Goal<'m> {
    pub name: String,
    /// The state or transition that it is about, if it is one.
    pub place: Option<&'m crate::source::Span>,
    /// The conditions that it needs, each with its value.
    pub conditions: Vec<(Site<'m>, bool)>,
    /// The arrows of an activity diagram that a test follows to meet it.
    pub arrows: Arc<[(NodeId, usize)]>,
    /// The conditions on that way, as written, each with its value.
    pub marks: Arc<[(String, bool)]>,
    /// An extra is toured if it can be reached, but is not counted.
    pub is_extra: bool,
    /// Proved without a search.
    pub is_impossible: bool,
}

/// The steps of one test, before their free values are drawn.
#[derive(Clone, Default)]
pub struct Route<'m> {
    /// Each with whether it is a preamble.
    pub steps: Vec<(Arc<Edge<'m>>, bool)>,
    /// The goals for which it is in the suite.
    pub goals: Vec<GoalId>,
}

pub struct Campaign<'m> {
    pub space: Arc<Space<'m>>,
    pub goals: Vec<Goal<'m>>,
    /// Whether the survey found a way to each goal.
    pub is_reached: Vec<bool>,
    pub(super) at_start: Vec<GoalId>,
    /// By vertex, those that the survey visited.
    pub(super) surveyed: Vec<Option<Arc<Expansion<'m>>>>,
    pub(super) graph: Mutex<Box<dyn Graph<'m> + 'm>>,
    pub(super) end: End,
    pub(super) max_length: usize,
    has_gaps: bool,
    unknown: Option<Stuck<'m>>,
    /// The conditions and clauses met, with their values.
    seen: FxHashSet<Event<'m>>,
    /// The conditions that were never true, in the order of the survey.
    never_true: Vec<Site<'m>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum End {
    AllReached,
    Exhausted,
    Bounded,
}

/// A survey that keeps reaching goals may take this many times `Bounds::max_search` in all.
const PATIENCE: usize = 10;

impl GoalId {
    pub fn new(index: usize) -> Self {
        Self(index as u32)
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Goal<'_> {
    pub fn named(name: String) -> Self {
        Self { name, ..Self::default() }
    }
}

impl<'m> Campaign<'m> {
    pub fn new(
        space: &Arc<Space<'m>>,
        mut goals: Vec<Goal<'m>>,
        observer: impl Observer<'m> + 'm,
        bounds: &Bounds,
    ) -> Self {
        let observer = Arc::new(observer);
        if let Some(outline) = &space.outline {
            let rough = Self::surveyed(outline, goals, observer.clone(), bounds);
            let is_proof = rough.end == End::Exhausted && !rough.has_gaps;
            goals = rough.goals;
            goals
                .iter_mut()
                .zip(rough.is_reached)
                .for_each(|(goal, is_reached)| goal.is_impossible |= is_proof && !is_reached);
        }
        Self::surveyed(space, goals, observer, bounds)
    }

    fn surveyed(
        space: &Arc<Space<'m>>,
        goals: Vec<Goal<'m>>,
        observer: Arc<impl Observer<'m> + 'm>,
        bounds: &Bounds,
    ) -> Self {
        let (product, at_start) = Product::new(space.clone(), observer);
        let mut campaign = Self {
            space: space.clone(),
            is_reached: vec![false; goals.len()],
            goals,
            at_start,
            surveyed: Vec::new(),
            graph: Mutex::new(Box::new(product)),
            end: End::Exhausted,
            max_length: bounds.max_length.map_or(usize::MAX, |length| length.get()),
            has_gaps: false,
            unknown: None,
            seen: FxHashSet::default(),
            never_true: Vec::new(),
        };
        campaign.survey(bounds.max_search);
        campaign
    }

    /// Short tests that meet the wanted goals, and for each goal whether they meet it.
    pub fn tour(&self, wanted: &[bool], rng: &mut Rng) -> (Vec<Route<'m>>, Vec<bool>) {
        Tour::new(self, &mut **lock(&self.graph), wanted, rng).run()
    }

    /// The shortest way to each goal that the survey found.
    pub fn witnesses(&self, rng: &mut Rng) -> Vec<Option<Vec<Arc<Edge<'m>>>>> {
        Tour::new(self, &mut **lock(&self.graph), &self.is_reached, rng).witnesses()
    }

    /// Adds the counted goals to the tally.
    pub fn account(
        &self,
        counted: &[bool],
        covered: &[bool],
        counts: &mut GoalCounts,
        open: &mut Vec<OpenGoal>,
    ) {
        for (at, goal) in self.goals.iter().enumerate().filter(|(at, goal)| counted[*at] && !goal.is_extra) {
            counts.total += 1;
            if covered[at] {
                counts.covered += 1;
                continue;
            }
            let obstacle = match self.end {
                _ if self.is_reached[at] => Some(Obstacle::Length),
                _ if goal.is_impossible => None,
                End::Bounded => Some(Obstacle::Search),
                _ if self.unknown.is_some() => Some(Obstacle::Unknown),
                _ => self.has_gaps.then_some(Obstacle::Data),
            };
            *if obstacle.is_some() { &mut counts.undecided } else { &mut counts.infeasible } += 1;
            let blocker = match (obstacle, self.unknown) {
                (Some(Obstacle::Length), _) => None,
                (Some(Obstacle::Unknown), Some(stuck)) => Some(stuck.span),
                _ => self.blocker(goal, obstacle.is_some()).map(|site| &site.0.span),
            };
            open.push(OpenGoal {
                name: goal.name.clone(),
                obstacle,
                place: goal.place.cloned(),
                blocker: blocker.cloned(),
            });
        }
    }

    /// The goal's own condition that never had the value it needs, or else a guard that never held.
    fn blocker(&self, goal: &Goal<'m>, may_be_another: bool) -> Option<Site<'m>> {
        let was = |site, holds| {
            [Event::Decided(site, holds), Event::Clause(site, holds)].iter().any(|it| self.seen.contains(it))
        };
        let was_denied = |&&(site, holds): &&(Site<'m>, bool)| was(site, !holds) && !was(site, holds);
        let own = goal.conditions.iter().find(was_denied).map(|condition| condition.0);
        own.or(self.never_true.last().copied().filter(|_| may_be_another))
    }

    fn survey(&mut self, max_search: usize) {
        let mut graph = lock(&self.graph);
        let mut left = self.goals.iter().filter(|goal| !goal.is_impossible).count();
        let mut reach = |goal: &GoalId| {
            let is_new = !std::mem::replace(&mut self.is_reached[goal.index()], true);
            usize::from(is_new && !self.goals[goal.index()].is_impossible)
        };
        left -= self.at_start.iter().map(&mut reach).sum::<usize>();
        let sorted_facts = |graph: &dyn Graph, vertex| {
            let mut facts = graph.facts(vertex);
            facts.sort_unstable();
            facts
        };
        let (mut frontier, mut met) = (Frontier::default(), FxHashSet::from_iter([0]));
        frontier.push(0, &sorted_facts(&**graph, 0), 0, &[]);
        let (mut work, mut work_at_progress, mut meter) = (0, 0, Meter::default());
        let is_visited =
            |surveyed: &Vec<Option<_>>, vertex: Vertex| surveyed.get(vertex).is_some_and(Option::is_some);
        while let Some(vertex) = frontier.pop(|vertex| is_visited(&self.surveyed, vertex)) {
            if left == 0 || work - work_at_progress > max_search || work > max_search.saturating_mul(PATIENCE)
            {
                self.end = if left == 0 { End::AllReached } else { End::Bounded };
                break;
            }
            let expansion = graph.expand(vertex);
            let Expansion { links, summary } = &*expansion;
            work += summary.costs.iter().map(|&cost| meter.work(cost)).sum::<usize>().max(links.len());
            self.has_gaps |= summary.has_gaps;
            self.unknown = self.unknown.or(summary.unknown);
            let reached: usize = links.iter().flat_map(|link| &link.hits).map(&mut reach).sum();
            let mut has_progressed = reached > 0;
            if has_progressed {
                (left, work_at_progress) = (left - reached, work);
            }
            for &event in summary.conditions.iter().filter(|&&event| self.seen.insert(event)) {
                has_progressed = true;
                self.never_true.extend(if let Event::Decided(site, false) = event {
                    Some(site)
                } else {
                    None
                });
            }
            let facts = sorted_facts(&**graph, vertex);
            if has_progressed {
                frontier.progress(vertex, &facts);
            }
            for link in links.iter().filter(|link| met.insert(link.target)) {
                frontier.push(link.target, &sorted_facts(&**graph, link.target), vertex, &facts);
            }
            self.surveyed.resize(self.surveyed.len().max(vertex + 1), None);
            self.surveyed[vertex] = Some(expansion);
        }
        self.never_true.retain(|site| !self.seen.contains(&Event::Decided(*site, true)));
    }
}
