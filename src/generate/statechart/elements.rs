//! Goals that one event in a trace meets: states, configurations, transitions and clauses.

use rustc_hash::FxHashMap;

use super::{Flat, Seen, Target, Watcher};
use crate::generate::search::{Campaign, Goal, GoalId, Space};
use crate::generate::{spell, syntax};
use crate::model::eval::Frame;
use crate::model::step::{Event, Fingerprint, Site};
use crate::model::{Comparison, Expr, ExprKind, ObjectId, StateId, StateKind, TransitionId};

#[derive(PartialEq, Eq, Hash)]
enum Mark<'m> {
    Entered(StateId),
    Settled(Fingerprint),
    Taken(TransitionId),
    Decisive(Site<'m>, bool),
    DecisiveAtBoundary(Site<'m>, bool),
}

struct Marks<'m>(FxHashMap<Mark<'m>, GoalId>);

pub fn states<'m>(target: &Target<'_, 'm>) -> Campaign<'m> {
    let states = &target.chart.states;
    let is_region = |id: StateId| {
        states[id].kind == StateKind::Compound
            && states[id].parent.is_some_and(|it| states[it].kind == StateKind::Parallel)
    };
    let counted =
        StateId::enumerate(states).skip(1).filter(|(id, state)| !state.kind.is_pseudo() && !is_region(*id));
    campaign(
        target,
        counted.map(|(id, state)| {
            (Mark::Entered(id), Goal { place: Some(&state.span), ..target.goal_in(&state.name, &[id]) })
        }),
    )
}

pub fn configurations<'m>(target: &Target<'_, 'm>, flat: &Flat) -> Campaign<'m> {
    let goal = |configuration| {
        (
            Mark::Settled(Fingerprint::of(configuration)),
            target.goal_in(&spell::states(target.chart, &configuration.leaves), &configuration.leaves),
        )
    };
    campaign(target, flat.configurations.iter().map(goal))
}

/// Each transition, and as extras both sides of each boundary that a guard sets, where that is near.
pub fn transitions<'m>(target: &Target<'_, 'm>) -> Campaign<'m> {
    let taken =
        target.counted_transitions().map(|id| (Mark::Taken(id), target.goal(&target.spell(id), [id])));
    let boundaries = clause_goals(target).filter(|(site, ..)| has_near_boundary(target, site.0));
    let boundaries = boundaries
        .map(|(site, holds, goal)| (Mark::DecisiveAtBoundary(site, holds), Goal { is_extra: true, ..goal }));
    campaign(target, taken.chain(boundaries))
}

/// Each clause of each guard, true and false while it alone decides the guard.
pub fn clauses<'m>(target: &Target<'_, 'm>) -> Campaign<'m> {
    campaign(target, clause_goals(target).map(|(site, holds, goal)| (Mark::Decisive(site, holds), goal)))
}

fn clause_goals<'m>(target: &Target<'_, 'm>) -> impl Iterator<Item = (Site<'m>, bool, Goal<'m>)> {
    let guards = TransitionId::enumerate(&target.chart.transitions)
        .filter_map(|(id, it)| Some((id, it.guard.as_ref()?)));
    let clauses = guards
        .flat_map(|(id, guard)| syntax::clauses(guard).into_iter().map(move |(clause, _)| (id, clause)));
    clauses.flat_map(move |(id, clause)| {
        [true, false].map(|holds| {
            let name = format!("{} decides {}", spell::condition(clause, holds), target.spell(id));
            let mut goal = target.goal_in(&name, &[target.chart.transitions[id].source]);
            goal.conditions.push((Site(clause), holds));
            goal.is_impossible |=
                !target.life.may_be(target.system, &target.chart.transitions[id], &[(clause, holds)]);
            (Site(clause), holds, goal)
        })
    })
}

/// An argument can be put at its boundary, and a variable passes one that starts false on the way to making it true.
/// Any other may lie a million steps away.
fn has_near_boundary<'m>(target: &Target<'_, 'm>, clause: &'m Expr) -> bool {
    let is_order = matches!(clause.kind, ExprKind::Compare(it, ..) if it != Comparison::Equal && it != Comparison::NotEqual);
    let Space { stepper, start, .. } = &*target.space;
    let starts_false = || {
        let this =
            stepper.setup.objects.iter().position(|object| object.class == target.id).map(ObjectId::new);
        let mut frame = Frame { this, slots: Vec::new() };
        matches!(stepper.run(&start.world).scope(&mut frame).truth(clause), Ok(Some(false)))
    };
    is_order
        && (syntax::subexpressions(clause).any(|expr| matches!(expr.kind, ExprKind::Local(_)))
            || starts_false())
}

fn campaign<'m>(target: &Target<'_, 'm>, marked: impl Iterator<Item = (Mark<'m>, Goal<'m>)>) -> Campaign<'m> {
    let (marks, goals) = marked.enumerate().map(|(at, (mark, goal))| ((mark, GoalId::new(at)), goal)).unzip();
    target.campaign(goals, Marks(marks))
}

impl<'m> Watcher<'m> for Marks<'m> {
    type Memory = ();

    fn observe(&self, step: Seen<'_, 'm>, _: &mut (), hits: &mut Vec<GoalId>) {
        let mut hit = |mark| hits.extend(self.0.get(&mark));
        for &event in step.trace {
            match event {
                Event::Entered(object, state) if object == step.object => hit(Mark::Entered(state)),
                Event::Settled(object, leaves) if object == step.object => hit(Mark::Settled(leaves)),
                Event::Taken(object, transition) if object == step.object => hit(Mark::Taken(transition)),
                Event::Decisive(site, holds) => {
                    hit(Mark::Decisive(site, holds));
                    if [Event::Boundary(site), Event::Threshold(site)]
                        .iter()
                        .any(|it| step.trace.contains(it))
                    {
                        hit(Mark::DecisiveAtBoundary(site, holds));
                    }
                }
                _ => {}
            }
        }
    }

    fn facts(&self, _: &()) -> Vec<u64> {
        Vec::new()
    }
}
