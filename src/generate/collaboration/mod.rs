//! The criteria on collaborations. A test may make any calls as a preamble, and then runs a diagram to its end.

mod activities;
mod merge;
mod merged;
mod reading;
mod scotem;
mod script;

pub use reading::Reading;
pub use scotem::{Callee, Detail, Flow, Scotem, Token};
pub use script::{Cursor, Script};

use std::hash::Hash;
use std::ops::Range;
use std::sync::Arc;

use rand::seq::SliceRandom;
use rustc_hash::FxHashMap;

use super::data::{Rng, hash, rng};
use super::search::{Campaign, Goal, GoalId, Observer, Onward, Space};
use super::trie::{Position, Trie};
use super::{Criterion, Generator, Plan, Plans, Sample};
use crate::model::step::Event;
use crate::model::{CollaborationId, SetupId, System, UseCaseAction, World};

/// Says which goals a complete run of a script meets.
trait Tracker<'m>: Send + Sync {
    type Progress: Clone + Eq + Hash + Send;

    /// `None` if a run from here meets nothing.
    fn begin(&self, script: usize, world: &World) -> Option<Self::Progress>;
    fn follow(&self, progress: &mut Self::Progress, trace: &[Event<'m>]);
    fn end(&self, script: usize, progress: Self::Progress) -> Vec<GoalId>;
}

struct Runs<'m, T> {
    scripts: Vec<Script<'m>>,
    tracker: T,
}

/// The goals on the graphs of all collaborations.
struct Graphs<'m> {
    scotem: Scotem<'m>,
    paths: Trie<Token<'m>>,
    /// A number for each edge that a run must remember having passed.
    edges: FxHashMap<Token<'m>, usize>,
    /// By collaboration, for `single-path`: the goals of passing at least one, two, three... of those edges.
    /// Otherwise an edge's number is its goal.
    lengths: Vec<Range<usize>>,
}

pub(super) fn plans<'m>(generator: &Generator<'m>, criterion: Criterion) -> Plans<'m> {
    match criterion {
        Criterion::StateActivity => return Ok(vec![activities::plan(generator)?]),
        Criterion::Merged => return Ok(vec![merged::plan(generator)?]),
        _ => {}
    }
    let (system, bounds) = (generator.system, &generator.bounds);
    let detail = if criterion == Criterion::MessagePath { Detail::Messages } else { Detail::Transitions };
    let mut graphs = Graphs {
        scotem: Scotem::new(system, detail),
        paths: Trie::default(),
        edges: FxHashMap::default(),
        lengths: Vec::new(),
    };
    let actions = designs(system).map(|(_, action)| action);
    let flows =
        actions.clone().map(|action| graphs.scotem.flow(action, bounds)).collect::<Result<Vec<_>, _>>()?;
    let named = || designs(system).map(|(name, _)| name).zip(&flows);
    let mut goals = Vec::new();
    let mut sample: Option<Sample> = None;
    match criterion {
        Criterion::SinglePath => {
            named().for_each(|(name, flow)| graphs.add_lengths(name, flow, &mut goals));
            let lengths = graphs.lengths.clone();
            sample = Some(Box::new(move |campaign, _| longest(campaign, &lengths)));
        }
        Criterion::AllTransition => named().for_each(|(name, flow)| graphs.add_edges(name, flow, &mut goals)),
        Criterion::NPath => {
            named().for_each(|(name, flow)| graphs.add_edges(name, flow, &mut goals));
            let (edges, share, wanted) = (goals.len(), bounds.max_goals / flows.len(), bounds.n_paths);
            let some_paths = |flow: &Flow<'m>| match flow.count() {
                count if count <= share as u128 => flow.paths(),
                _ => std::iter::repeat_n((), share)
                    .scan(rng(0), |rng, ()| Some(flow.random_path(rng)))
                    .collect(),
            };
            let pools: Vec<_> =
                named().map(|(name, flow)| graphs.add_paths(name, some_paths(flow), &mut goals)).collect();
            sample = Some(Box::new(move |campaign, rng| random_paths(campaign, edges, &pools, wanted, rng)));
        }
        _ => {
            let count = flows.iter().map(Flow::count).fold(0, u128::saturating_add);
            bounds.admit(count, "paths through the collaborations", None)?;
            named().for_each(|(name, flow)| _ = graphs.add_paths(name, flow.paths(), &mut goals));
        }
    }
    let runs = Runs { scripts: actions.map(|action| Script::new(system, action)).collect(), tracker: graphs };
    Ok(vec![Plan {
        campaign: Campaign::new(&generator.space(SetupId::SYSTEM)?, goals, runs, bounds),
        sample,
        notes: Vec::new(),
    }])
}

/// The collaborations by name. Unit tests count among them only where there is nothing else.
fn designs(system: &System) -> impl Iterator<Item = (&str, UseCaseAction)> + Clone {
    let has_others = system.collaborations.iter().any(|it| it.unit_test.is_none());
    let counted = CollaborationId::enumerate(&system.collaborations)
        .filter(move |(_, it)| it.unit_test.is_none() || !has_others);
    counted.map(|(id, it)| (it.name.as_str(), UseCaseAction::Collaboration(id)))
}

/// For each collaboration, the longest run that can be made.
fn longest(campaign: &Campaign, lengths: &[Range<usize>]) -> Vec<bool> {
    let mut wanted = vec![false; campaign.goals.len()];
    for goals in lengths.iter().filter(|goals| !goals.is_empty()) {
        wanted[goals.clone().rfind(|&goal| campaign.is_reached[goal]).unwrap_or(goals.start)] = true;
    }
    wanted
}

/// The first `edges` goals, the paths that covering them takes, and random others up to `count` in each pool.
fn random_paths(
    campaign: &Campaign,
    edges: usize,
    pools: &[Range<usize>],
    count: usize,
    rng: &mut Rng,
) -> Vec<bool> {
    let mut wanted: Vec<_> = (0..campaign.goals.len()).map(|goal| goal < edges).collect();
    let (_, covered) = campaign.tour(&wanted, rng);
    for pool in pools {
        let (taken, mut others): (Vec<_>, Vec<_>) =
            pool.clone().filter(|&goal| campaign.is_reached[goal]).partition(|&goal| covered[goal]);
        others.shuffle(rng);
        others.truncate(count.saturating_sub(taken.len()));
        taken.into_iter().chain(others).for_each(|goal| wanted[goal] = true);
    }
    wanted
}

impl<'m> Graphs<'m> {
    fn add_edges(&mut self, name: &str, flow: &Flow<'m>, goals: &mut Vec<Goal<'m>>) {
        for token in flow.tokens() {
            let is_goal = match token {
                // A message to a class with a chart is covered through its transitions.
                Token::Sent(callee) => !self.scotem.system.operations[callee.operation].is_event,
                Token::Took(..) | Token::Decided(..) | Token::Answered(..) => true,
                Token::Refused(_) | Token::Again(_) => false,
            };
            if is_goal && *self.edges.entry(token).or_insert(goals.len()) == goals.len() {
                let name = match token {
                    Token::Took(callee, _) => format!(
                        "{name}: {}, {}",
                        self.scotem.spell(Token::Sent(callee)),
                        self.scotem.spell(token)
                    ),
                    _ => format!("{name}: {}", self.scotem.spell(token)),
                };
                goals.push(Goal { conditions: self.scotem.needs(&[token]), ..Goal::named(name) });
            }
        }
    }

    fn add_lengths(&mut self, name: &str, flow: &Flow<'m>, goals: &mut Vec<Goal<'m>>) {
        let mut accepted = FxHashMap::default();
        for token in flow.tokens() {
            let next = self.edges.len();
            // Whichever transition accepts a message, it makes the path one longer.
            let number = match token {
                Token::Sent(_) => next,
                Token::Took(callee, _) => *accepted.entry(callee).or_insert(next),
                _ => continue,
            };
            self.edges.entry(token).or_insert(number);
        }
        let first = goals.len();
        goals.extend((0..flow.longest()).map(|_| Goal::named(format!("{name}: its longest path"))));
        self.lengths.push(first..goals.len());
    }

    fn add_paths(
        &mut self,
        name: &str,
        paths: Vec<Vec<Token<'m>>>,
        goals: &mut Vec<Goal<'m>>,
    ) -> Range<usize> {
        let first = goals.len();
        for path in paths.into_iter().filter(|path| path.iter().any(|token| matches!(token, Token::Sent(_))))
        {
            let end = self.paths.extend(Position::START, path.iter().copied());
            if self.paths.goals(end).is_empty() {
                self.paths.mark(end, GoalId::new(goals.len()));
                let name = format!("{name}: {}", self.scotem.spell_path(&path));
                goals.push(Goal { conditions: self.scotem.needs(&path), ..Goal::named(name) });
            }
        }
        first..goals.len()
    }
}

impl<'m> Tracker<'m> for Graphs<'m> {
    /// With the numbers of the edges passed, sorted.
    type Progress = (Reading<'m>, Vec<usize>);

    fn begin(&self, _: usize, _: &World) -> Option<Self::Progress> {
        Some((Reading::at(Position::START), Vec::new()))
    }

    fn follow(&self, (reading, passed): &mut Self::Progress, trace: &[Event<'m>]) {
        passed.extend(
            reading.read(&self.scotem, &self.paths, trace).iter().filter_map(|token| self.edges.get(token)),
        );
        passed.sort_unstable();
        passed.dedup();
    }

    fn end(&self, script: usize, (reading, passed): Self::Progress) -> Vec<GoalId> {
        let edges = self
            .lengths
            .get(script)
            .map(|goals| goals.clone().take(passed.len()).collect())
            .unwrap_or(passed);
        let paths = reading.positions.iter().flat_map(|&at| self.paths.goals(at)).copied();
        edges.into_iter().map(GoalId::new).chain(paths).collect()
    }
}

impl<'m, T: Tracker<'m>> Observer<'m> for Runs<'m, T> {
    /// The script under way, if any.
    type Memory = Option<(usize, Cursor, T::Progress)>;

    fn start(&self, _: &Space<'m>, _: &mut Vec<GoalId>) -> Self::Memory {
        None
    }

    fn follow(&self, memory: &Self::Memory, onward: &mut Onward<'_, 'm, Self::Memory>) {
        let begin = |script| Some((script, None, self.tracker.begin(script, &onward.place.world)?));
        let runs: Vec<_> = match memory {
            Some((script, cursor, progress)) => vec![(*script, Some(cursor), progress.clone())],
            None => (0..self.scripts.len()).filter_map(begin).collect(),
        };
        // A script of one call is a free step too. One link serves for both, so that preambles meet goals.
        let mut single: Vec<_> = if memory.is_none() && !onward.space.is_stateless {
            onward.free_steps(false)
        } else {
            Vec::new()
        }
        .into_iter()
        .map(|edge| (edge, Vec::new()))
        .collect();
        for (script, cursor, progress) in runs {
            for stride in self.scripts[script].strides(cursor, onward, |_| None) {
                let mut progress = progress.clone();
                self.tracker.follow(&mut progress, &stride.trace);
                if let Some(next) = stride.next {
                    onward.add(stride.edge, Some((script, next, progress)), Vec::new(), true);
                    continue;
                }
                let hits = self.tracker.end(script, progress);
                match single.iter_mut().find(|(edge, _)| Arc::ptr_eq(edge, &stride.edge)) {
                    Some((_, known)) => known.extend(hits),
                    None => onward.add(stride.edge, None, hits, cursor.is_some()),
                }
            }
        }
        single.into_iter().for_each(|(edge, hits)| onward.add(edge, None, hits, false));
    }

    fn facts(&self, memory: &Self::Memory, facts: &mut Vec<u64>) {
        facts.push(hash(memory.as_ref().map(|(script, cursor, _)| (script, cursor.position()))));
    }
}
