//! The graphs on which the criteria are defined, for people to look at.

use super::collaboration::{Callee, Detail, Flow, Scotem, Token};
use super::statechart::{Flat, FlowGraph, GlobalId, Item};
use super::{Bounds, GenerateError, spell};
use crate::diagnostic::Diagnostic;
use crate::model::{Chart, Class, CollaborationId, StateId, System, UseCaseAction, VariableId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Figure {
    /// Each chart's configurations and global transitions
    Flattened,
    /// The same, with a node for each global transition that says what it defines and uses
    Flow,
    /// Each collaboration's messages with its receivers' transitions
    Scotem,
}

#[derive(Debug)]
pub struct Drawing {
    pub name: String,
    /// The first is the start.
    pub nodes: Vec<String>,
    /// Each with its ends and its label.
    pub arrows: Vec<(usize, usize, String)>,
}

impl Figure {
    pub fn draw(self, system: &System, bounds: &Bounds) -> Result<Vec<Drawing>, GenerateError> {
        let drawings = self.drawings(system, bounds)?;
        if drawings.is_empty() {
            let lack = if self == Self::Scotem { "sequence diagram" } else { "state chart" };
            return Err(GenerateError::NotApplicable(Diagnostic::error(format!(
                "the model has no {lack} to draw this from"
            ))));
        }
        Ok(drawings)
    }

    fn drawings(self, system: &System, bounds: &Bounds) -> Result<Vec<Drawing>, GenerateError> {
        if self == Self::Scotem {
            let all = CollaborationId::enumerate(&system.collaborations);
            return all.map(|(id, it)| collaboration(system, &it.name, id, bounds)).collect();
        }
        let charts = system.classes.iter().filter_map(|class| Some((class, class.chart.as_ref()?)));
        charts
            .map(|(class, chart)| Ok(self.machine(system, class, chart, Flat::new(class, chart, bounds)?)))
            .collect()
    }

    fn machine(self, system: &System, class: &Class, chart: &Chart, flat: Flat) -> Drawing {
        let (graph, mut drawing) = (FlowGraph::new(chart, flat), Drawing::new(&class.name));
        drawing.nodes.extend(graph.flat.configurations.iter().map(|it| spell::states(chart, &it.leaves)));
        for (id, global) in GlobalId::enumerate(&graph.flat.globals) {
            let (from, to) =
                (global.source.map_or(0, |source| source.index() + 1), global.target.index() + 1);
            let label = global.label(system, chart);
            if self == Self::Flattened || global.source.is_none() {
                drawing.arrows.push((from, to, label));
                continue;
            }
            let variables = (0..class.variables.len()).map(|at| Item::Variable(VariableId::new(at)));
            let states = StateId::enumerate(&chart.states).filter(|(_, state)| !state.kind.is_pseudo());
            let items = variables.chain(states.map(|(state, _)| Item::State(state)));
            let defined: Vec<_> =
                items.filter(|&item| graph.defines(id, item)).map(|item| item.name(class)).collect();
            let used: Vec<_> = graph.uses(id).iter().map(|item| item.name(class)).collect();
            let node = drawing.add(
                format!("{label}\ndef: {}\nuse: {}", defined.join(", "), used.join(", ")),
                &[(from, String::new())],
            );
            drawing.arrows.push((node, to, String::new()));
        }
        drawing
    }
}

fn collaboration(
    system: &System,
    name: &str,
    id: CollaborationId,
    bounds: &Bounds,
) -> Result<Drawing, GenerateError> {
    let (mut scotem, mut drawing) = (Scotem::new(system, Detail::Transitions), Drawing::new(name));
    let flow = scotem.flow(UseCaseAction::Collaboration(id), bounds)?;
    let ends = drawing.unfold(&scotem, &flow, vec![(0, String::new())]);
    drawing.add("end".to_owned(), &ends);
    Ok(drawing)
}

/// Arrows that have a source and a label, and wait for the next node.
type Loose = Vec<(usize, String)>;

impl Drawing {
    fn new(name: &str) -> Self {
        Self { name: name.to_owned(), nodes: vec!["start".to_owned()], arrows: Vec::new() }
    }

    fn add(&mut self, node: String, from: &[(usize, String)]) -> usize {
        self.arrows.extend(from.iter().map(|(from, label)| (*from, self.nodes.len(), label.clone())));
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    fn unfold<'m>(&mut self, scotem: &Scotem<'m>, flow: &Flow<'m>, loose: Loose) -> Loose {
        let class = |callee: Callee| &scotem.system.classes[scotem.system.operations[callee.operation].class];
        match *flow {
            Flow::Sequence(ref parts) => {
                parts.iter().fold(loose, |loose, part| self.unfold(scotem, part, loose))
            }
            Flow::Choice(ref options) => {
                // One point between two choices keeps the arrows to their sum.
                let loose = if loose.len() > 1 {
                    vec![(self.add(String::new(), &loose), String::new())]
                } else {
                    loose
                };
                options.iter().flat_map(|option| self.unfold(scotem, option, loose.clone())).collect()
            }
            Flow::Token(token @ Token::Sent(callee)) => {
                vec![(
                    self.add(format!("{}\n{}", scotem.spell(token), class(callee).name), &loose),
                    String::new(),
                )]
            }
            Flow::Token(token @ Token::Took(callee, transition)) => {
                let source = class(callee)
                    .chart
                    .iter()
                    .map(|chart| &chart.states[chart.transitions[transition].source].name);
                let vertex =
                    source.fold(class(callee).name.clone(), |class, state| format!("{class}@{state}"));
                let known =
                    self.arrows.iter().find(|arrow| arrow.0 == loose[0].0 && self.nodes[arrow.1] == vertex);
                vec![(
                    known.map(|arrow| arrow.1).unwrap_or_else(|| self.add(vertex, &loose)),
                    scotem.spell(token),
                )]
            }
            Flow::Token(token) => {
                let extend = |(from, label)| {
                    (from, format!("{label}\n{}", scotem.spell(token)).trim_start().to_owned())
                };
                loose.into_iter().map(extend).collect()
            }
        }
    }
}
