//! Goals on the flattened machine: its transitions, its round trips, and its paths up to a length.

use super::flatten::{ConfigurationId, GlobalId};
use super::{Flat, Seen, Target, Watcher, elements};
use crate::generate::GenerateError;
use crate::generate::data::rng;
use crate::generate::search::{Campaign, Edge, Goal, GoalId};
use crate::generate::trie::{Position, Trie};
use crate::model::{Configuration, ObjectId};

pub fn global_transitions<'m>(target: &Target<'_, 'm>) -> Result<Campaign<'m>, GenerateError> {
    let flat = target.flatten()?;
    target.admit(flat.counted().count(), "global transitions")?;
    let (mut goals, mut ids) = (Vec::new(), vec![None; flat.globals.len()]);
    for (id, global) in flat.counted() {
        ids[id.index()] = Some(GoalId::new(goals.len()));
        goals.push(target.goal(&flat.spell(target.system, target.chart, id), global.taken.iter().copied()));
    }
    Ok(target.campaign(goals, Globals { flat, ids }))
}

/// The leaves of a tree that stops at a configuration already in it.
///
/// The tree's branches are the shortest ways that can really be taken. A test may go round a cycle on its way
/// down a branch, since guards often wait for that.
pub fn round_trips<'m>(target: &Target<'_, 'm>) -> Result<Campaign<'m>, GenerateError> {
    let flat = target.flatten()?;
    target.admit(flat.counted().count(), "round trips")?;
    let witnesses = elements::configurations(target, &flat).witnesses(&mut rng(0));
    let branch =
        |(at, edges): (usize, Option<Vec<_>>)| branch(target, &flat, ConfigurationId::new(at), &edges?);
    let branches: Vec<_> = witnesses.into_iter().enumerate().map(branch).collect();
    let mut is_inner = vec![false; flat.globals.len()];
    branches
        .iter()
        .flatten()
        .filter_map(|branch| branch.last())
        .for_each(|last| is_inner[last.index()] = true);
    let (mut goals, mut trie) = (Vec::new(), Trie::default());
    for (id, global) in GlobalId::enumerate(&flat.globals).filter(|(_, global)| !global.is_activity()) {
        let leads_on =
            flat.leaving[global.target.index()].iter().any(|&next| !flat.globals[next].is_activity());
        if (is_inner[id.index()] || global.source.is_none()) && leads_on {
            continue;
        }
        let branch = global.source.map_or(Some(&[][..]), |source| branches[source.index()].as_deref());
        let path = [branch.unwrap_or_default(), &[id]].concat();
        let end = trie.extend(Position::START, path.iter().copied());
        trie.mark(end, GoalId::new(goals.len()));
        goals.push(target.path_goal(&flat, &path));
    }
    Ok(target.campaign(goals, RoundTrips { flat, trie }))
}

/// Each path from the start with up to `--path-length` global transitions.
pub fn bounded<'m>(target: &Target<'_, 'm>) -> Result<Campaign<'m>, GenerateError> {
    let flat = target.flatten()?;
    let what = format!("paths in `{}`", target.class.name);
    target.bounds.admit(count_paths(&flat, target.bounds.path_length), &what, Some("`--path-length`"))?;
    let starts = GlobalId::enumerate(&flat.globals).filter(|(_, global)| global.source.is_none());
    let mut pending: std::collections::VecDeque<_> = starts.map(|(id, _)| vec![id]).collect();
    let (mut goals, mut trie) = (Vec::new(), Trie::default());
    while let Some(path) = pending.pop_front() {
        let end = trie.extend(Position::START, path.iter().copied());
        if path.len() > 1 {
            trie.mark(end, GoalId::new(goals.len()));
            goals.push(target.path_goal(&flat, &path));
        }
        let onward = flat.leaving[flat.globals[path[path.len() - 1]].target.index()].iter();
        let onward = onward
            .filter(|&&next| path.len() <= target.bounds.path_length && !flat.globals[next].is_activity());
        pending.extend(onward.map(|&next| [&path[..], &[next]].concat()));
    }
    Ok(target.campaign(goals, Paths { flat, trie }))
}

fn count_paths(flat: &Flat, length: usize) -> u128 {
    let mut ending = vec![0u128; flat.configurations.len()];
    flat.globals
        .iter()
        .filter(|global| global.source.is_none())
        .for_each(|start| ending[start.target.index()] += 1);
    let mut total = 0u128;
    // Counts that have neither died out nor overflowed by then are past any bound that memory allows.
    for _ in 0..length.min(1_000_000) {
        let mut longer = vec![0u128; ending.len()];
        for global in flat.globals.iter().filter(|global| !global.is_activity()) {
            let (before, after) =
                (global.source.map_or(0, |it| ending[it.index()]), &mut longer[global.target.index()]);
            (*after, total) = (after.saturating_add(before), total.saturating_add(before));
        }
        ending = longer;
        if total == u128::MAX || ending.iter().all(|&count| count == 0) {
            break;
        }
    }
    total
}

/// The global transitions by which a test brings an object to a configuration, without their cycles.
fn branch<'m>(
    target: &Target<'_, 'm>,
    flat: &Flat,
    to: ConfigurationId,
    edges: &[std::sync::Arc<Edge<'m>>],
) -> Option<Vec<GlobalId>> {
    let objects =
        ObjectId::enumerate(&target.space.stepper.setup.objects).filter(|(_, it)| it.class == target.id);
    objects.into_iter().find_map(|(object, _)| {
        let mut globals =
            flat.follow(Seen { object, before: &Configuration::default(), trace: &target.space.start_trace });
        for edge in edges {
            let before = &edge.before.world.objects[object.index()].configuration;
            globals.extend(flat.follow(Seen { object, before, trace: &edge.course.trace }));
        }
        let mut path: Vec<GlobalId> = Vec::new();
        for id in globals.into_iter().flatten() {
            let reached = flat.globals[id].target;
            match path.iter().position(|&earlier| flat.globals[earlier].target == reached) {
                Some(at) => path.truncate(at + 1),
                None => path.push(id),
            }
            if reached == to {
                return Some(path);
            }
        }
        None
    })
}

impl<'m> Target<'_, 'm> {
    pub(super) fn path_goal(&self, flat: &Flat, path: &[GlobalId]) -> Goal<'m> {
        let Some((&last, before)) = path.split_last() else { return self.goal("start", []) };
        let mut labels: Vec<_> =
            before.iter().map(|&id| flat.globals[id].label(self.system, self.chart)).collect();
        labels.retain(|label| !label.is_empty());
        labels.push(flat.spell(self.system, self.chart, last));
        self.goal(&labels.join(", "), path.iter().flat_map(|&id| &flat.globals[id].taken).copied())
    }
}

struct Globals {
    flat: Flat,
    ids: Vec<Option<GoalId>>,
}

impl<'m> Watcher<'m> for Globals {
    type Memory = ();

    fn observe(&self, step: Seen<'_, 'm>, _: &mut (), hits: &mut Vec<GoalId>) {
        hits.extend(self.flat.follow(step).into_iter().filter_map(|id| self.ids[id?.index()]));
    }
}

struct RoundTrips {
    flat: Flat,
    trie: Trie<GlobalId>,
}

/// The way down the tree so far, without its cycles.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Descent {
    way: Vec<(ConfigurationId, Position)>,
    has_strayed: bool,
}

impl<'m> Watcher<'m> for RoundTrips {
    type Memory = Descent;

    fn observe(&self, step: Seen<'_, 'm>, descent: &mut Descent, hits: &mut Vec<GoalId>) {
        for id in self.flat.follow(step) {
            let Some(id) = id else {
                descent.has_strayed = true;
                continue;
            };
            let here = descent.way.last().map_or(Position::START, |last| last.1);
            let next = self.trie.next(here, id).filter(|_| !descent.has_strayed);
            hits.extend(next.map_or(&[][..], |next| self.trie.goals(next)));
            let reached = self.flat.globals[id].target;
            let earlier = descent.way.iter().position(|earlier| earlier.0 == reached);
            descent.has_strayed = earlier.is_none() && next.is_none();
            match earlier {
                Some(at) => descent.way.truncate(at + 1),
                None => descent.way.extend(next.map(|next| (reached, next))),
            }
        }
    }
}

struct Paths {
    flat: Flat,
    trie: Trie<GlobalId>,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
enum Progress {
    #[default]
    Fresh,
    At(Position),
    Lost,
}

impl<'m> Watcher<'m> for Paths {
    type Memory = Progress;

    fn observe(&self, step: Seen<'_, 'm>, progress: &mut Progress, hits: &mut Vec<GoalId>) {
        for id in self
            .flat
            .follow(step)
            .into_iter()
            .filter(|id| !id.is_some_and(|id| self.flat.globals[id].is_activity()))
        {
            let here = match *progress {
                Progress::Fresh => Position::START,
                Progress::At(here) => here,
                Progress::Lost => return,
            };
            let next = id.and_then(|id| self.trie.next(here, id));
            hits.extend(next.map_or(&[][..], |next| self.trie.goals(next)));
            *progress = next.map_or(Progress::Lost, Progress::At);
        }
    }

    fn is_lost(&self, progress: &Progress) -> bool {
        *progress == Progress::Lost
    }
}
