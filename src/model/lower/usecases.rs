//! Lowers use cases to activities: one for each description, and one for each actor of a diagram.

use super::Lowering;
use crate::model::diagram::{
    ActivityDiagram, Case, Content, MAX_NESTING, Model, PlaceId, PlaceKind, Text, UseCaseDiagram, folded,
};

impl Lowering {
    pub(super) fn lower_use_cases(&mut self, model: &Model) {
        let all = || {
            model.diagrams.iter().filter_map(|it| {
                if let Content::UseCase(cases) = &it.content { Some((it, cases)) } else { None }
            })
        };
        let described: Vec<&Case> = all().flat_map(|(_, it)| &it.cases).collect();
        for (diagram, cases) in all() {
            for case in cases.cases.iter().filter(|case| !case.main_flow.is_empty()) {
                self.lower_activity(
                    diagram,
                    &scenarios(case),
                    case.name.words(),
                    Some(case.variables.clone()),
                );
            }
            let mut actors: Vec<_> =
                cases.actors.iter().map(|actor| (actor.name.words(), actor.cases.clone())).collect();
            let is_reached = |at: &usize| {
                actors.iter().any(|(_, started)| started.contains(at))
                    || cases.cases.iter().any(|it| it.includes.contains(at) || it.extensions.contains(at))
            };
            actors.push((diagram.title(), (0..cases.cases.len()).filter(|at| !is_reached(at)).collect()));
            for (name, started) in actors {
                if started.iter().any(|&at| cases.cases[at].main_flow.is_empty()) {
                    self.lower_activity(diagram, &menu(cases, &started), name, None);
                }
            }
        }
        // Variables may be given where a use case is described, and hold wherever it is an activity.
        for node in self
            .known
            .system
            .activities
            .iter_mut()
            .filter(|it| it.use_case.is_none())
            .flat_map(|it| &mut it.nodes)
        {
            if let crate::model::NodeKind::UseCase { name, .. } = &node.kind
                && node.variables == Default::default()
                && let Some(case) = described
                    .iter()
                    .find(|it| it.variables != node.variables && folded(&it.name) == folded(name))
            {
                node.variables = case.variables.clone();
            }
        }
    }
}

/// The main flow, with each alternate flow branching off it.
fn scenarios(case: &Case) -> ActivityDiagram {
    let (mut graph, span) = (ActivityDiagram::default(), &case.name.span);
    let start = graph.add(PlaceKind::Start, None, span);
    let add_steps = |graph: &mut ActivityDiagram, steps: &[Text]| -> Vec<PlaceId> {
        steps.iter().map(|step| graph.add(PlaceKind::Action, Some(step.clone()), &step.span)).collect()
    };
    let main = add_steps(&mut graph, &case.main_flow);
    let end = graph.add(PlaceKind::End, None, span);
    let mut branches = Vec::new();
    let mut last = start;
    for (at, (&step, text)) in main.iter().zip(&case.main_flow).enumerate() {
        graph.connect(last, step, None, &text.span);
        last = step;
        if case.alternate_flows.iter().any(|flow| flow.after.contains(&at)) {
            last = graph.add(PlaceKind::Branch, None, &text.span);
            graph.connect(step, last, None, &text.span);
        }
        branches.push(last);
    }
    graph.connect(last, end, None, span);
    for flow in &case.alternate_flows {
        let mut steps = add_steps(&mut graph, &flow.steps);
        steps.push(flow.resumes.and_then(|at| main.get(at).copied()).unwrap_or(end));
        for &branch in flow.after.iter().filter_map(|&at| branches.get(at)) {
            graph.connect(branch, steps[0], Some(flow.condition.clone()), &flow.condition.span);
        }
        steps.windows(2).for_each(|pair| _ = graph.connect(pair[0], pair[1], None, &flow.condition.span));
    }
    graph
}

/// A choice of one of an actor's use cases.
fn menu(diagram: &UseCaseDiagram, started: &[usize]) -> ActivityDiagram {
    let mut graph = ActivityDiagram::default();
    let span = &diagram.cases[started[0]].name.span;
    let start = graph.add(PlaceKind::Start, None, span);
    started.iter().for_each(|&case| _ = perform(diagram, case, start, &mut Vec::new(), &mut graph));
    graph
}

/// Adds what the use case includes, one use case that hands on each variable that it needs, the use case, and
/// then what may extend it. Returns the last place.
fn perform(
    diagram: &UseCaseDiagram,
    at: usize,
    after: PlaceId,
    enclosing: &mut Vec<usize>,
    graph: &mut ActivityDiagram,
) -> PlaceId {
    let case = &diagram.cases[at];
    let span = &case.name.span;
    // A web of inclusions could otherwise be written out without end.
    let is_spelt_out =
        enclosing.len() < MAX_NESTING && graph.places.len() < MAX_NESTING * diagram.cases.len();
    let inner = |cases: &[usize], enclosing: &[usize]| -> Vec<usize> {
        cases.iter().copied().filter(|it| is_spelt_out && !enclosing.contains(it)).collect()
    };
    enclosing.push(at);
    let mut before = inner(&case.includes, enclosing)
        .into_iter()
        .fold(after, |last, it| perform(diagram, it, last, enclosing, graph));
    for input in &case.variables.inputs {
        let hands_on = |&other: &usize| {
            let variables = &diagram.cases[other].variables;
            variables.outputs.contains(input) && !variables.inputs.contains(input)
        };
        let providers = inner(&Vec::from_iter((0..diagram.cases.len()).filter(hands_on)), enclosing);
        if !providers.is_empty() && !enclosing.iter().chain(&case.includes).any(hands_on) {
            let [branch, merge] = [(); 2].map(|()| graph.add(PlaceKind::Branch, None, span));
            graph.connect(std::mem::replace(&mut before, merge), branch, None, span);
            for provider in providers {
                let provided = perform(diagram, provider, branch, enclosing, graph);
                graph.connect(provided, merge, None, span);
            }
        }
    }
    let mut last = graph.add(PlaceKind::Action, Some(case.name.clone()), span);
    graph.places[last].variables = case.variables.clone();
    graph.connect(before, last, None, span);
    for extension in inner(&case.extensions, enclosing) {
        let [branch, merge] = [(); 2].map(|()| graph.add(PlaceKind::Branch, None, span));
        graph.connect(last, branch, None, span);
        graph.connect(branch, merge, None, span);
        let extended = perform(diagram, extension, branch, enclosing, graph);
        graph.connect(extended, merge, None, span);
        last = merge;
    }
    enclosing.pop();
    last
}
