//! Moves through an activity diagram from one use case to the next, counting the rounds of its loops.

use std::ops::RangeInclusive;

use rustc_hash::FxHashSet;

use crate::model::{Activity, Arrow, Expr, NodeId, NodeKind};

/// An arrow, by its source and its position there.
pub type ArrowId = (NodeId, usize);

/// An activity diagram with its loops found.
pub struct Map<'m> {
    pub activity: &'m Activity,
    pub loops: Vec<Loop>,
    /// Whether a decision must go the same way each time.
    pub holds_choices: bool,
    /// The variables that one use case hands on and another needs.
    handed: Vec<&'m String>,
}

pub struct Loop {
    pub head: NodeId,
    /// The arrows that lead back to the head.
    pub back: Vec<ArrowId>,
    /// By node.
    pub body: Vec<bool>,
    /// How often the body runs, if the diagram says.
    pub declared: Option<RangeInclusive<u32>>,
    /// The most rounds that sequences tell apart. Without a declared range, a test may run more.
    pub most: u32,
    /// Whether it is left where it would be repeated, so that the body has run once more than it was repeated.
    pub tests_last: bool,
    /// Whether it is left at its head instead.
    tests_first: bool,
    pub has_exit: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Walk {
    /// The node last reached.
    pub at: NodeId,
    /// For each open fork, the branches still to run, last first. They run one after the other.
    forks: Vec<Vec<ArrowId>>,
    /// By loop, how often it has been repeated.
    repeats: Vec<u32>,
    /// The loop that is past the rounds that are told apart.
    beyond: Option<usize>,
    held: Vec<ArrowId>,
    /// The variables that use cases have handed on, by their position in `Map::handed`, sorted.
    provided: Vec<usize>,
}

/// The way to the next use case, or to the end.
#[derive(Clone)]
pub struct Leg {
    /// Those that tell sequences apart.
    pub arrows: Vec<ArrowId>,
    /// Otherwise the walk is at a use case.
    pub has_ended: bool,
    pub walk: Walk,
}

/// What is known of an arrow's condition: `None` if it may go either way.
pub type Decide<'a, 'm> = &'a mut dyn FnMut(&'m Expr) -> Option<bool>;

/// How many arrows may be tried between two use cases.
const MAX_ARROWS: usize = 100_000;

impl Walk {
    /// Whether it is in a round that sequences do not tell apart.
    pub fn is_beyond(&self) -> bool {
        self.beyond.is_some()
    }
}

impl<'m> Map<'m> {
    /// A loop without a declared range runs up to `rounds` times.
    pub fn new(activity: &'m Activity, rounds: u32) -> Self {
        let mut loops: Vec<Loop> = Vec::new();
        for id in back_arrows(activity) {
            let Arrow { target: head, repeats, .. } = &activity.nodes[id.0].arrows[id.1];
            let at = loops.iter().position(|known| known.head == *head).unwrap_or_else(|| {
                let (back, body) = Default::default();
                loops.push(Loop {
                    head: *head,
                    back,
                    body,
                    declared: None,
                    most: rounds,
                    tests_last: false,
                    tests_first: false,
                    has_exit: false,
                });
                loops.len() - 1
            });
            loops[at].back.push(id);
            if let Some(repeats) = repeats {
                (loops[at].declared, loops[at].most) = (Some(repeats.clone()), *repeats.end());
            }
        }
        let mut sources = vec![Vec::new(); activity.nodes.len()];
        for (id, node) in NodeId::enumerate(&activity.nodes) {
            node.arrows.iter().for_each(|arrow| sources[arrow.target.index()].push(id));
        }
        loops.iter_mut().for_each(|found| found.measure(activity, &sources));
        let variables = || activity.nodes.iter().map(|node| &node.variables);
        let outputs = variables().flat_map(|it| it.outputs.iter().filter(|&name| !it.inputs.contains(name)));
        let handed = outputs.filter(|&name| variables().any(|it| it.inputs.contains(name))).collect();
        Self { activity, loops, holds_choices: false, handed }
    }

    /// Keeps each loop to its fewest rounds and one more.
    pub fn with_one_repeat(mut self) -> Self {
        for each in &mut self.loops {
            let least = each.declared.as_ref().map_or(0, |range| *range.start()).max(each.tests_last.into());
            each.most =
                each.declared.as_ref().map_or(u32::MAX, |range| *range.end()).min(least.saturating_add(1));
        }
        self
    }

    pub fn start(&self) -> Walk {
        Walk {
            at: NodeId(0),
            forks: Vec::new(),
            repeats: vec![0; self.loops.len()],
            beyond: None,
            held: Vec::new(),
            provided: Vec::new(),
        }
    }

    pub fn arrow(&self, (source, at): ArrowId) -> &'m Arrow {
        &self.activity.nodes[source].arrows[at]
    }

    /// Every way on. With nothing to decide conditions by, any may hold, and loops keep to their most rounds.
    pub fn legs(&self, from: &Walk, mut decide: Option<Decide<'_, 'm>>) -> Vec<Leg> {
        let (mut pending, mut legs) =
            (vec![Leg { arrows: Vec::new(), has_ended: false, walk: from.clone() }], Vec::new());
        let mut idle = FxHashSet::default();
        for _ in 0..MAX_ARROWS {
            let Some(mut leg) = pending.pop() else { break };
            let ways = self.ways_on(&mut leg.walk);
            // A loop with no way out is left by ending the test.
            let closes_for_ever =
                |way| self.loops.iter().any(|each| !each.has_exit && each.back.contains(way));
            if ways.is_empty() || ways.iter().any(closes_for_ever) && !leg.walk.is_beyond() {
                legs.push(Leg { has_ended: true, ..leg.clone() });
            }
            let waiting = pending.len();
            for way in ways {
                let condition = self.arrow(way).condition.as_ref().zip(decide.as_mut());
                if condition.is_none_or(|(condition, decide)| decide(condition) != Some(false))
                    && let Some(next) = self.take(way, leg.clone(), decide.is_some())
                {
                    match self.activity.nodes[next.walk.at].kind {
                        NodeKind::UseCase { .. } => legs.push(next),
                        // Going round without a use case changes nothing that a condition reads.
                        _ if next.walk.is_beyond()
                            && !idle.insert((next.walk.clone(), next.arrows.clone())) => {}
                        _ => pending.insert(waiting, next),
                    }
                }
            }
        }
        legs
    }

    fn ways_on(&self, walk: &mut Walk) -> Vec<ArrowId> {
        let (here, node) = (walk.at, &self.activity.nodes[walk.at]);
        let own = (0..node.arrows.len()).map(|at| (here, at));
        match node.kind {
            NodeKind::End => return Vec::new(),
            NodeKind::Fork => walk.forks.push(own.rev().collect()),
            NodeKind::Join if walk.forks.last().is_some_and(|branches| !branches.is_empty()) => {}
            _ if node.arrows.is_empty() => {}
            NodeKind::Join => return walk.forks.pop().map_or(own.clone(), |_| own).collect(),
            _ => return own.collect(),
        }
        while walk.forks.pop_if(|branches| branches.is_empty()).is_some() {}
        walk.forks.last_mut().and_then(Vec::pop).into_iter().collect()
    }

    /// `None` if a loop's range, a held choice or a variable that nothing has handed on forbids it.
    fn take(&self, way: ArrowId, mut leg: Leg, may_go_beyond: bool) -> Option<Leg> {
        let (walk, target) = (&mut leg.walk, self.arrow(way).target);
        let (mut is_told, mut is_choice) = (!walk.is_beyond(), self.activity.nodes[way.0].arrows.len() > 1);
        for (at, each) in self.loops.iter().enumerate() {
            let rounds = walk.repeats[at].saturating_add(each.tests_last.into());
            if each.back.contains(&way) {
                let is_past = rounds >= each.most;
                (!is_past || may_go_beyond && each.declared.is_none() && each.has_exit).then_some(())?;
                walk.repeats[at] += u32::from(!is_past);
                // Where the test comes first, it already leads into a round too many.
                if is_past
                    || !each.tests_last && rounds + 1 == each.most && each.declared.is_none() && each.has_exit
                {
                    walk.beyond = walk.beyond.or(Some(at));
                }
                (is_told, is_choice) = (is_told && !is_past, is_choice && !each.tests_last);
            } else if each.body[way.0.index()] && !each.body[target.index()] {
                // A `break` ends a round that the test at the head has let in.
                let rounds = rounds.saturating_add((each.tests_first && way.0 != each.head).into());
                let is_allowed = |range: &RangeInclusive<u32>| {
                    *range.start() <= rounds && (!each.tests_first || rounds <= each.most)
                };
                each.declared.as_ref().is_none_or(is_allowed).then_some(())?;
                walk.repeats[at] = 0;
                is_told |= walk.beyond.take_if(|beyond| *beyond == at).is_some();
                is_choice = false;
            }
        }
        if self.holds_choices && is_choice && !matches!(self.activity.nodes[way.0].kind, NodeKind::Fork) {
            match walk.held.binary_search_by_key(&way.0, |held| held.0) {
                Ok(at) => (walk.held[at] == way).then_some(())?,
                Err(at) => walk.held.insert(at, way),
            }
        }
        let (variables, known) =
            (&self.activity.nodes[target].variables, |name| self.handed.iter().position(|&it| it == name));
        variables
            .inputs
            .iter()
            .filter_map(known)
            .all(|needed| walk.provided.contains(&needed))
            .then_some(())?;
        walk.provided.extend(variables.outputs.iter().filter_map(known));
        walk.provided.sort_unstable();
        walk.provided.dedup();
        walk.at = target;
        leg.arrows.extend(is_told.then_some(way));
        Some(leg)
    }
}

impl Loop {
    /// The body is all that leads back without passing the head.
    fn measure(&mut self, activity: &Activity, sources: &[Vec<NodeId>]) {
        self.body = vec![false; activity.nodes.len()];
        self.body[self.head.index()] = true;
        let mut pending: Vec<_> = self.back.iter().map(|arrow| arrow.0).collect();
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut self.body[node.index()], true) {
                pending.extend(&sources[node.index()]);
            }
        }
        let leaves =
            |node: NodeId| activity.nodes[node].arrows.iter().any(|arrow| !self.body[arrow.target.index()]);
        self.has_exit = (0..self.body.len()).any(|at| self.body[at] && leaves(NodeId::new(at)));
        self.tests_last = !self.has_exit || self.back.iter().any(|arrow| leaves(arrow.0));
        self.tests_first = !self.tests_last && leaves(self.head);
    }
}

/// The arrows that a depth-first walk from the start finds leading to a node on its own way.
fn back_arrows(activity: &Activity) -> Vec<ArrowId> {
    let (mut is_seen, mut is_on_way) = (vec![false; activity.nodes.len()], vec![false; activity.nodes.len()]);
    let (mut way, mut back) = (vec![(NodeId(0), 0)], Vec::new());
    while let Some((node, at)) = way.pop() {
        let arrow = activity.nodes[node].arrows.get(at);
        (is_seen[node.index()], is_on_way[node.index()]) = (true, arrow.is_some());
        let Some(&Arrow { target, .. }) = arrow else { continue };
        way.push((node, at + 1));
        if is_on_way[target.index()] {
            back.push((node, at));
        } else if !is_seen[target.index()] {
            way.push((target, 0));
        }
    }
    back
}
