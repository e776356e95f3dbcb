//! Runs an activity diagram on the model, from its start to an end, along the sequences that are goals.

use rustc_hash::FxHashMap;

use super::walk::{ArrowId, Map, Walk};
use crate::generate::collaboration::{Cursor, Reading, Scotem, Script, Token};
use crate::generate::data::{Watch, hash};
use crate::generate::search::{GoalId, Observer, Onward, Space};
use crate::generate::trie::{Position, Trie};
use crate::model::eval::Frame;
use crate::model::step::{Site, Stepper};
use crate::model::{Expr, NodeKind, Value, World};

pub struct Runs<'m> {
    pub map: Map<'m>,
    /// By node.
    pub scripts: Vec<Option<Script<'m>>>,
    pub sequences: Trie<ArrowId>,
    /// Whether `sequences` leaves some out.
    pub is_sample: bool,
    pub scenarios: Option<Scenarios<'m>>,
}

/// The goals of `scenario-sequences`.
pub struct Scenarios<'m> {
    pub scotem: Scotem<'m>,
    pub paths: Trie<Token<'m>>,
    /// By the end of a sequence, a position in it, and the end of that use case's scenario.
    pub goals: FxHashMap<(Position, usize, Position), GoalId>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Stage<'m> {
    Before,
    Within(Box<Visit<'m>>),
    After,
}

/// A use case that is about to run, or under way.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Visit<'m> {
    walk: Walk,
    position: Position,
    frame: Vec<Value>,
    cursor: Option<Cursor>,
    reading: Reading<'m>,
    /// For each use case so far, the scenarios that it ran.
    scenarios: Vec<Vec<Position>>,
}

impl<'m> Runs<'m> {
    /// Where the arrows lead from a use case that has ended, with the goals that this meets.
    fn go_on(&self, from: &Visit<'m>, stepper: Stepper<'m>, world: &World) -> Vec<(Stage<'m>, Vec<GoalId>)> {
        let (mut run, mut frame) = (stepper.run(world), Frame::of(&from.frame));
        let mut decide = |condition: &'m Expr| run.scope(&mut frame).truth(condition).unwrap_or(Some(false));
        let mut stages = Vec::new();
        for leg in self.map.legs(&from.walk, Some(&mut decide)) {
            let next = |at, &arrow| self.sequences.next(at, arrow);
            let Some(position) = leg.arrows.iter().try_fold(from.position, next) else { continue };
            stages.push(if leg.has_ended {
                (Stage::After, self.hits(position, &from.scenarios))
            } else {
                (Stage::Within(Box::new(Visit { walk: leg.walk, position, ..from.clone() })), Vec::new())
            });
        }
        stages
    }

    fn hits(&self, end: Position, ran: &[Vec<Position>]) -> Vec<GoalId> {
        let mut hits = self.sequences.goals(end).to_vec();
        for (at, scenarios) in ran.iter().enumerate() {
            let goal = |&scenario| self.scenarios.as_ref()?.goals.get(&(end, at, scenario));
            hits.extend(scenarios.iter().filter_map(goal));
        }
        hits
    }

    fn step(&self, visit: &Visit<'m>, onward: &mut Onward<'_, 'm, Stage<'m>>) {
        let (node, script) = (&self.map.activity.nodes[visit.walk.at], &self.scripts[visit.walk.at.index()]);
        let (NodeKind::UseCase { exports, .. }, Some(script)) = (&node.kind, script) else { return };
        let exports_of =
            |call| exports.iter().filter(move |export| export.0 == call).map(|&(_, from, to)| (from, to));
        let watch = |call| {
            let arrows = self.map.activity.nodes.iter().flat_map(|node| &node.arrows);
            let conditions = arrows.filter_map(|arrow| arrow.condition.as_ref().map(Site));
            exports_of(call).next()?;
            Some(Watch {
                frame: visit.frame.clone(),
                exports: exports_of(call).collect(),
                conditions: conditions.collect(),
            })
        };
        for stride in script.strides(visit.cursor.as_ref(), onward, watch) {
            let mut visit = Visit { cursor: stride.next, ..visit.clone() };
            let mut frame = Frame::of(&visit.frame);
            for ((_, slot), value) in exports_of(stride.call).zip(&stride.edge.course.exported) {
                frame.set(slot, value.clone().into());
            }
            visit.frame = frame.values();
            if let Some(scenarios) = self.scenarios.as_ref().filter(|_| !visit.walk.is_beyond()) {
                visit.reading.read(&scenarios.scotem, &scenarios.paths, &stride.trace);
                if visit.cursor.is_none() {
                    visit
                        .scenarios
                        .push(std::mem::replace(&mut visit.reading, Reading::at(Position::START)).positions);
                }
            }
            let stages = match visit.cursor {
                Some(_) => vec![(Stage::Within(Box::new(visit)), Vec::new())],
                None => self.go_on(&visit, onward.space.stepper, &stride.edge.after.world),
            };
            stages.into_iter().for_each(|(stage, hits)| onward.add(stride.edge.clone(), stage, hits, true));
        }
    }

    fn beginnings(&self, space: &Space<'m>) -> Vec<(Stage<'m>, Vec<GoalId>)> {
        let (walk, position, reading) = (self.map.start(), Position::START, Reading::at(Position::START));
        let before =
            Visit { walk, position, frame: Vec::new(), cursor: None, reading, scenarios: Vec::new() };
        self.go_on(&before, space.stepper, &space.start.world)
    }
}

impl<'m> Observer<'m> for Runs<'m> {
    type Memory = Stage<'m>;

    fn start(&self, space: &Space<'m>, hits: &mut Vec<GoalId>) -> Stage<'m> {
        hits.extend(self.beginnings(space).into_iter().flat_map(|(_, hits)| hits));
        Stage::Before
    }

    fn follow(&self, stage: &Stage<'m>, onward: &mut Onward<'_, 'm, Stage<'m>>) {
        if self.is_sample {
            onward.leave_gap();
        }
        match stage {
            Stage::Before => {
                self.beginnings(onward.space).iter().for_each(|(first, _)| self.follow(first, onward))
            }
            Stage::Within(visit) => self.step(visit, onward),
            Stage::After => {}
        }
    }

    fn facts(&self, stage: &Stage<'m>, facts: &mut Vec<u64>) {
        if let Stage::Within(visit) = stage {
            facts.push(hash((visit.position, visit.walk.at, visit.cursor.as_ref().map(Cursor::position))));
            facts.extend(visit.scenarios.iter().enumerate().map(hash));
        }
    }
}
