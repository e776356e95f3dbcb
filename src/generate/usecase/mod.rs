//! The criteria on use cases. Each test is one way through an actor's activity diagram, from start to end.

mod canonical;
mod runs;
mod sequences;
mod walk;

use rand::seq::SliceRandom;
use rustc_hash::FxHashMap;

use super::collaboration::{Detail, Scotem, Script};
use super::data::Rng;
use super::search::{Campaign, Goal, GoalId};
use super::trie::{Position, Trie};
use super::{Count, Criterion, GenerateError, Generator, Plan, Plans, Sample};
use crate::model::step::Site;
use crate::model::{Activity, NodeId, NodeKind, SetupId, UseCaseAction};
use runs::{Runs, Scenarios};
use sequences::Sequence;
use walk::Map;

/// Where sequences only serve to cover the use cases, at most this many are looked at.
const MAX_CANDIDATES: usize = 2_000;

pub(super) fn plans<'m>(generator: &Generator<'m>, criterion: Criterion) -> Plans<'m> {
    generator.system.activities.iter().map(|activity| plan(generator, activity, criterion)).collect()
}

fn plan<'m>(
    generator: &Generator<'m>,
    activity: &'m Activity,
    criterion: Criterion,
) -> Result<Plan<'m>, GenerateError> {
    let (system, bounds) = (generator.system, &generator.bounds);
    let mut map = Map::new(activity, bounds.loop_rounds);
    let notes = canonical::path(&map)
        .map(|path| format!("canonical path of {}: {path}", activity.name))
        .into_iter()
        .collect();
    map.holds_choices = criterion == Criterion::EachChoice;
    if criterion == Criterion::Scenario {
        map = map.with_one_repeat();
    }
    let covers_use_cases = matches!(criterion, Criterion::AllUseCases | Criterion::RandomSequence);
    let limit = if covers_use_cases { MAX_CANDIDATES.min(bounds.max_goals) } else { bounds.max_goals };
    let (sequences, is_sample) = match map.count() {
        Count::Exactly(count) if count <= limit as u128 => (map.shortest(usize::MAX, usize::MAX), false),
        _ if covers_use_cases => (map.sample(limit), true),
        count => {
            let what = format!("sequences of use cases in `{}`", activity.name);
            return Err(bounds.refuse(count, &what, Some("`--loop-rounds` or the loops' ranges")));
        }
    };
    // The sequences have held their choices, and a test is free in the rounds that they do not tell apart.
    map.holds_choices = false;
    let scripts = (0..activity.nodes.len())
        .map(|at| use_case(activity, NodeId::new(at)).map(|it| Script::new(system, it.1)));
    let mut runs =
        Runs { map, scripts: scripts.collect(), sequences: Trie::default(), is_sample, scenarios: None };
    let mut ended = Vec::new();
    for sequence in sequences {
        ended.push((runs.sequences.extend(Position::START, sequence.arrows.iter().copied()), sequence));
    }
    let mut seen = rustc_hash::FxHashSet::default();
    ended.retain(|(end, _)| seen.insert(*end));
    let mut goals = Vec::new();
    let mut sample: Option<Sample> = None;
    if criterion == Criterion::ScenarioSequences {
        runs.scenarios = Some(scenarios(generator, &runs.map, &ended, &mut goals)?);
    } else {
        let covered =
            if covers_use_cases { add_use_cases(&mut runs, &ended, &mut goals) } else { Vec::new() };
        let first = goals.len();
        for (end, sequence) in &ended {
            runs.sequences.mark(*end, GoalId::new(goals.len()));
            goals.push(Goal { is_extra: covers_use_cases, ..sequence_goal(&runs.map, sequence, criterion) });
        }
        if criterion == Criterion::RandomSequence {
            sample = Some(Box::new(move |campaign, rng| random_sequences(campaign, first, &covered, rng)));
        } else if covers_use_cases {
            sample = Some(Box::new(|campaign, _| campaign.goals.iter().map(|goal| !goal.is_extra).collect()));
        }
    }
    Ok(Plan {
        campaign: Campaign::new(&generator.space(SetupId::SYSTEM)?, goals, runs, bounds),
        sample,
        notes,
    })
}

fn use_case(activity: &Activity, node: NodeId) -> Option<(&str, UseCaseAction)> {
    match &activity.nodes[node].kind {
        NodeKind::UseCase { name, action, .. } => Some((name, *action)),
        _ => None,
    }
}

/// Named by its use cases, or as a scenario by the flows that it takes.
fn sequence_goal<'m>(map: &Map<'m>, sequence: &Sequence, criterion: Criterion) -> Goal<'m> {
    let (activity, arrows) = (map.activity, sequence.arrows.iter().map(|&arrow| map.arrow(arrow)));
    let names = sequence.use_cases.iter().filter_map(|&(node, _)| Some(use_case(activity, node)?.0));
    let mut name = names.collect::<Vec<_>>().join(" -> ");
    let labels: Vec<_> = arrows.filter_map(|arrow| arrow.label.as_deref()).collect();
    if criterion == Criterion::Scenario && (activity.use_case.is_some() || !labels.is_empty()) {
        let first = if activity.use_case.is_some() { "basic flow" } else { &name };
        name = labels.iter().fold(first.to_owned(), |name, label| format!("{name}, {label}"));
    }
    let conditions =
        sequence.arrows.iter().filter_map(|&arrow| Some((Site(map.arrow(arrow).condition.as_ref()?), true)));
    let marks = sequence.arrows.iter().flat_map(|&(source, taken)| marks(activity, source, taken)).collect();
    let name = format!("{}: {name}", activity.name);
    Goal { conditions: conditions.collect(), arrows: sequence.arrows[..].into(), marks, ..Goal::named(name) }
}

/// What taking an arrow says of each labelled arrow beside it. In a description, valid is what keeps to the main flow.
fn marks(activity: &Activity, source: NodeId, taken: usize) -> impl Iterator<Item = (String, bool)> {
    activity.nodes[source].arrows.iter().enumerate().filter_map(move |(at, arrow)| {
        let (label, condition) = (arrow.label.as_deref(), arrow.condition.as_ref());
        Some(match activity.use_case {
            Some(_) => (format!("not [{}]", label?), at != taken),
            None => (format!("[{}]", label.or(condition.map(|it| it.span.text()))?), at == taken),
        })
    })
}

/// Adds a goal for each use case, and gives those that each sequence meets.
fn add_use_cases(runs: &mut Runs, ended: &[(Position, Sequence)], goals: &mut Vec<Goal>) -> Vec<Vec<GoalId>> {
    let (activity, mut ids) = (runs.map.activity, FxHashMap::default());
    for (name, _) in (0..activity.nodes.len()).filter_map(|at| use_case(activity, NodeId::new(at))) {
        ids.entry(name).or_insert_with(|| {
            goals.push(Goal::named(format!("{}: {name}", activity.name)));
            GoalId::new(goals.len() - 1)
        });
    }
    let meet = |(end, sequence): &(Position, Sequence)| {
        let told = sequence.use_cases.iter().filter(|(_, is_beyond)| !is_beyond);
        let met: Vec<_> = told.filter_map(|&(node, _)| Some(ids[use_case(activity, node)?.0])).collect();
        met.iter().for_each(|&goal| runs.sequences.mark(*end, goal));
        met
    };
    ended.iter().map(meet).collect()
}

/// The use cases, which are the goals before `first`, and random sequences until each of them is in one.
fn random_sequences(campaign: &Campaign, first: usize, covered: &[Vec<GoalId>], rng: &mut Rng) -> Vec<bool> {
    let mut wanted: Vec<_> = (0..campaign.goals.len()).map(|goal| goal < first).collect();
    let (mut is_open, mut order) = (vec![true; first], Vec::from_iter(0..covered.len()));
    order.shuffle(rng);
    for at in order.into_iter().filter(|at| campaign.is_reached[first + at]) {
        wanted[first + at] =
            covered[at].iter().filter(|goal| std::mem::take(&mut is_open[goal.index()])).count() > 0;
    }
    wanted
}

/// Adds a goal for each scenario of each use case at its place in each sequence.
fn scenarios<'m>(
    generator: &Generator<'m>,
    map: &Map<'m>,
    ended: &[(Position, Sequence)],
    goals: &mut Vec<Goal<'m>>,
) -> Result<Scenarios<'m>, GenerateError> {
    let (mut scotem, mut flows) = (Scotem::new(generator.system, Detail::Scenarios), FxHashMap::default());
    for node in (0..map.activity.nodes.len()).map(NodeId::new) {
        if let Some((name, action)) = use_case(map.activity, node) {
            flows.insert(node, (name, scotem.flow(action, &generator.bounds)?));
        }
    }
    let told =
        |sequence: &Sequence| sequence.use_cases.iter().filter(|it| !it.1).map(|it| it.0).collect::<Vec<_>>();
    let counts = ended.iter().flat_map(|(_, sequence)| told(sequence)).map(|node| flows[&node].1.count());
    let what = format!("scenarios in the sequences of `{}`", map.activity.name);
    generator.bounds.admit(
        counts.fold(0, u128::saturating_add),
        &what,
        Some("`--loop-rounds` or the loops' ranges"),
    )?;
    let (mut paths, mut ids) = (Trie::default(), FxHashMap::default());
    for (end, sequence) in ended {
        let whole = sequence_goal(map, sequence, Criterion::ScenarioSequences);
        for (at, node) in told(sequence).into_iter().enumerate() {
            let (name, flow) = &flows[&node];
            for path in flow.paths() {
                ids.insert(
                    (*end, at, paths.extend(Position::START, path.iter().copied())),
                    GoalId::new(goals.len()),
                );
                let name = format!(
                    "{}, with {name} (number {}) as {}",
                    whole.name,
                    at + 1,
                    scotem.spell_path(&path)
                );
                goals.push(Goal {
                    conditions: [scotem.needs(&path), whole.conditions.clone()].concat(),
                    arrows: whole.arrows.clone(),
                    marks: whole.marks.clone(),
                    ..Goal::named(name)
                });
            }
        }
    }
    Ok(Scenarios { scotem, paths, goals: ids })
}
