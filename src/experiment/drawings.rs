//! The model's diagrams as pictures, with the arrows that each suite takes.

use std::collections::BTreeSet;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::analyze::{Drawing, DrawingKind, DrawnArrow, DrawnNode, Shape};
use crate::generate::Suite;
use crate::model::step::{Event, Stepper};
use crate::model::{
    Activity, Chart, ClassId, Collaboration, Expr, ExprKind, Interaction, MessageId, NodeId, NodeKind,
    OperationId, OperationKind, StateId, StateKind, System, Transition, TransitionId,
};

pub fn drawings(system: &System, suites: &[&Suite]) -> Vec<Drawing> {
    let taken = suites.par_iter().map(|suite| (suite.name.as_str(), marks(system, suite))).collect();
    let artist = Artist { system, taken };
    let charts = ClassId::enumerate(&system.classes)
        .filter_map(|(id, class)| Some(artist.chart(id, class.chart.as_ref()?)));
    let collaborations =
        system.collaborations.iter().map(|collaboration| artist.collaboration(collaboration));
    let activities =
        system.activities.iter().enumerate().map(|(index, activity)| artist.activity(index, activity));
    charts.chain(activities).chain(collaborations).collect()
}

/// An arrow of some diagram.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Mark {
    Transition(ClassId, TransitionId),
    /// A test's call, or a message that it leads to.
    Message(OperationId, Option<MessageId>),
    /// An activity, a node and one of its arrows.
    Flow(usize, NodeId, usize),
}

struct Artist<'a> {
    system: &'a System,
    taken: Vec<(&'a str, FxHashSet<Mark>)>,
}

fn marks(system: &System, suite: &Suite) -> FxHashSet<Mark> {
    let mut marks: FxHashSet<_> =
        suite.arrows.iter().map(|&(it, node, arrow)| Mark::Flow(it, node, arrow)).collect();
    let (mut started, mut seen) = (BTreeSet::new(), FxHashSet::default());
    for test in &suite.tests {
        let stepper = Stepper::new(system, test.setup);
        let start = started.insert(test.setup).then(|| (None, stepper.start()));
        let worlds = [&test.start].into_iter().chain(test.steps.iter().map(|step| &step.after));
        let fresh =
            worlds.zip(&test.steps).filter(|&(world, step)| seen.insert((test.setup, world, &step.call)));
        let steps = fresh.map(|(world, step)| (Some(step.call.operation), stepper.step(world, &step.call)));
        for (outer, outcome) in start.into_iter().chain(steps) {
            marks.extend(outcome.iter().flat_map(|outcome| &outcome.trace).filter_map(
                |event| match *event {
                    Event::Taken(object, it) => {
                        Some(Mark::Transition(stepper.setup.objects[object].class, it))
                    }
                    Event::Called { message, .. } => Some(Mark::Message(outer?, message)),
                    _ => None,
                },
            ));
        }
    }
    marks
}

impl Artist<'_> {
    fn arrow(&self, [from, to]: [usize; 2], label: String, mark: Mark) -> DrawnArrow {
        let takers = self.taken.iter().filter(|(_, marks)| marks.contains(&mark));
        DrawnArrow { from, to, label, taken_by: Some(takers.map(|(name, _)| name.to_string()).collect()) }
    }

    /// A composite state is a box like any other, with an arrow to where it starts.
    fn chart(&self, class: ClassId, chart: &Chart) -> Drawing {
        let mut drawing =
            blank(format!("State chart of {}", self.system.classes[class].name), DrawingKind::State);
        let mut places: Vec<usize> = Vec::new();
        for (id, state) in StateId::enumerate(&chart.states) {
            let parent = state.parent.map(|parent| (places[parent.index()], chart.states[parent].kind));
            let (shape, label) = match (state.kind, parent) {
                (StateKind::Initial, Some((place, _)))
                | (StateKind::Compound, Some((place, StateKind::Parallel))) => {
                    places.push(place);
                    continue;
                }
                _ if id == StateId::ROOT => (Shape::Start, ""),
                (StateKind::Final, _) => (Shape::End, ""),
                (StateKind::Choice | StateKind::Junction, _) => (Shape::Choice, ""),
                (StateKind::ShallowHistory, _) => (Shape::Box, "H"),
                (StateKind::DeepHistory, _) => (Shape::Box, "H*"),
                _ => (Shape::Box, state.name.as_str()),
            };
            places.push(drawing.nodes.len());
            drawing.nodes.push(DrawnNode { label: label.into(), shape });
        }
        for (id, transition) in TransitionId::enumerate(&chart.transitions) {
            let source = [transition.source];
            let targets = if transition.targets.is_empty() { &source[..] } else { &transition.targets };
            for (source, target) in
                source.iter().chain(&transition.joined).flat_map(|it| std::iter::repeat(it).zip(targets))
            {
                let ends = [source, target].map(|state| places[state.index()]);
                if ends[0] != ends[1] || chart.states[*source].kind != StateKind::Initial {
                    drawing.arrows.push(self.arrow(
                        ends,
                        self.label(chart, transition),
                        Mark::Transition(class, id),
                    ));
                }
            }
        }
        drawing
    }

    fn label(&self, chart: &Chart, transition: &Transition) -> String {
        let source = &chart.states[transition.source];
        if source.kind == StateKind::Initial && source.parent != Some(StateId::ROOT) {
            return "(starts in)".into();
        }
        let events = transition.events.iter().map(|&event| &self.system.operations[event]);
        let events: Vec<_> =
            events.filter(|it| it.kind != OperationKind::Unlabelled).map(|it| it.name.as_str()).collect();
        guarded(&events.join(", "), transition.guard.as_ref())
    }

    fn collaboration(&self, collaboration: &Collaboration) -> Drawing {
        let mut drawing = blank(format!("Collaboration {}", collaboration.name), DrawingKind::Sequence);
        drawing.nodes.push(DrawnNode { label: "actor".into(), shape: Shape::Box });
        self.messages(&mut drawing, &collaboration.body, 0, None, &mut Vec::new());
        drawing
    }

    /// `callers` holds the operations under way, from the test's own call.
    fn messages(
        &self,
        drawing: &mut Drawing,
        body: &[Interaction],
        sender: usize,
        condition: Option<&Expr>,
        callers: &mut Vec<OperationId>,
    ) {
        // Operations that call each other many times over would unfold without end.
        const MOST_MESSAGES: usize = 2000;
        for interaction in body {
            match interaction {
                Interaction::Alternatives(branches) => {
                    for (own, body) in branches {
                        self.messages(drawing, body, sender, own.as_ref().or(condition), callers);
                    }
                }
                Interaction::While { body, .. } | Interaction::For { body, .. } => {
                    self.messages(drawing, body, sender, condition, callers);
                }
                &Interaction::Message(id) => {
                    let message = &self.system.messages[id];
                    let operation = &self.system.operations[message.operation];
                    let receiver = lifeline(drawing, &self.system.classes[operation.class].name);
                    let mark = match callers.first() {
                        Some(&outer) => Mark::Message(outer, Some(id)),
                        None => Mark::Message(message.operation, None),
                    };
                    let label = guarded(&format!("{} {}", message.number, operation.name), condition);
                    drawing.arrows.push(self.arrow([sender, receiver], label, mark));
                    if !callers.contains(&message.operation) && drawing.arrows.len() < MOST_MESSAGES {
                        callers.push(message.operation);
                        self.messages(drawing, &operation.body, receiver, None, callers);
                        callers.pop();
                    }
                }
            }
        }
    }

    fn activity(&self, index: usize, activity: &Activity) -> Drawing {
        let mut drawing = blank(format!("Activity {}", activity.name), DrawingKind::Activity);
        // Only a use case suite knows which arrows its tests follow.
        let is_measured =
            self.taken.iter().flat_map(|(_, marks)| marks).any(|it| matches!(it, Mark::Flow(..)));
        for (id, node) in NodeId::enumerate(&activity.nodes) {
            let (shape, label) = match &node.kind {
                NodeKind::Start => (Shape::Start, ""),
                NodeKind::End => (Shape::End, ""),
                NodeKind::Branch => (Shape::Choice, ""),
                NodeKind::Fork => (Shape::Box, "(fork)"),
                NodeKind::Join => (Shape::Box, "(join)"),
                NodeKind::UseCase { name, .. } => (Shape::Box, name.as_str()),
            };
            drawing.nodes.push(DrawnNode { label: label.into(), shape });
            for (number, arrow) in node.arrows.iter().enumerate() {
                let (ends, mark) = ([id.index(), arrow.target.index()], Mark::Flow(index, id, number));
                let label = match &arrow.condition {
                    Some(condition) => guarded("", Some(condition)),
                    None => arrow.label.clone().unwrap_or_default(),
                };
                let mut arrow = self.arrow(ends, label, mark);
                arrow.taken_by = arrow.taken_by.filter(|_| is_measured);
                drawing.arrows.push(arrow);
            }
        }
        drawing
    }
}

fn blank(title: String, kind: DrawingKind) -> Drawing {
    Drawing { title, kind, nodes: Vec::new(), arrows: Vec::new() }
}

fn lifeline(drawing: &mut Drawing, class: &str) -> usize {
    // The first is the actor, whatever the classes are called.
    (1..drawing.nodes.len()).find(|&node| drawing.nodes[node].label == class).unwrap_or_else(|| {
        drawing.nodes.push(DrawnNode { label: class.into(), shape: Shape::Box });
        drawing.nodes.len() - 1
    })
}

fn guarded(label: &str, guard: Option<&Expr>) -> String {
    guard.map_or(label.into(), |guard| format!("{label} [{}]", spelled(guard))).trim().into()
}

/// The other way out of a decision is a negation that nobody wrote, at the place of the question.
fn spelled(condition: &Expr) -> String {
    match &condition.kind {
        ExprKind::Not(inner) if inner.span.range == condition.span.range => format!("not {}", spelled(inner)),
        _ => condition.span.text().into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::generate::{Bounds, Generator, Restrictions};
    use crate::model::{load, load_text};

    /// Each arrow as `from > to: label`, with a `!` in front if the suite does not take it.
    fn arrows(system: &System, criterion: &str) -> Vec<Vec<String>> {
        let restrictions = Restrictions::default();
        let generator = Generator::new(system, &restrictions, &Bounds::default());
        let suite = generator.generate(criterion.parse().unwrap(), &Default::default()).unwrap();
        let spell = |Drawing { nodes, arrows, .. }: Drawing| {
            let spell = |DrawnArrow { from, to, label, taken_by }| {
                let mark = taken_by.map_or("?", |suites| if suites.is_empty() { "!" } else { "" });
                format!("{mark}{} > {}: {label}", nodes[from].label, nodes[to].label)
            };
            arrows.into_iter().map(spell).collect()
        };
        drawings(system, &[&suite]).into_iter().map(spell).collect()
    }

    #[test]
    fn a_chart_shows_the_transitions_that_a_suite_leaves_out() {
        let model = "@startuml\n[*] --> Off\nOff --> On : start\nstate On {\n[*] --> Idle\n}\nOn --> Off : stop\n@enduml";
        let mut found = arrows(&load_text(model).unwrap().system, "statechart:state").remove(0);
        found.sort();
        assert_eq!(found, [" > Off: ", "!On > Off: stop", "Off > On: start", "On > Idle: (starts in)"]);
    }

    #[test]
    fn messages_and_flows_count_only_for_the_suites_that_take_them() {
        let models = concat!(env!("CARGO_MANIFEST_DIR"), "/subjects/question-checker/models");
        let system = load(&[std::path::PathBuf::from(models)]).unwrap().system;
        let message = "Quiz > Tracker: 1.3.1 clear";
        let alone = arrows(&system, "statechart:transition").concat();
        assert!(alone.contains(&format!("!{message}")) && alone.contains(&"? > : ".into()), "{alone:#?}");
        let whole = arrows(&system, "usecase:scenario").concat();
        assert!(whole.contains(&" > result: [not quiz.in_state(Asking)]".into()), "{whole:#?}");
        assert!(whole.contains(&message.into()) && whole.contains(&"result > logout: ".into()), "{whole:#?}");
    }
}
