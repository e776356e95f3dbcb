//! Binds diagrams that exist: which type each chart is of, and which calls its arrows stand for.

use std::collections::BTreeSet;

use heck::{ToSnakeCase, ToUpperCamelCase};

use super::Proposal;
use super::arrow::Arrow;
use super::behaviour::Behaviour;
use super::diagrams::Diagrams;
use super::event::{Call, Event};
use super::machine::Machine;
use super::sample::Sampler;
use super::table::{Table, list};
use crate::diagnostic::Diagnostic;
use crate::model::diagram::{
    Classifier, Content, Diagram, Edge, Signature, StateDiagram, VertexId, VertexKind, as_call, folded,
};
use crate::source::words;
use crate::subject::{Declared, Lookup, drawn_arrows, goes_by, identifier, trigger};

pub fn bind(diagrams: &Diagrams, lookup: &Lookup, proposal: &mut Proposal) {
    let is_bound =
        |proposal: &Proposal, name: &str| proposal.classes.iter().any(|it| it.class.as_deref() == Some(name));
    let mut strays = Vec::new();
    for diagram in &diagrams.kept {
        let Content::State(chart) = &diagram.content else { continue };
        let title = diagram.title();
        let declared = diagrams.classes().find(|class| folded(&class.name) == folded(&title));
        let is_free = |machine: &Machine| !is_bound(proposal, machine.name());
        let table = match machine_of(lookup, &title, chart, is_free) {
            Some(behaviour) => {
                let name = declared.map_or(behaviour.machine.name(), |class| &class.name);
                let members = diagrams.classes().filter(|class| *class.name == *name).chain(&chart.members);
                Fit { behaviour: &behaviour, diagram, chart }.table(name, &Vec::from_iter(members), proposal)
            }
            None if declared.is_some() => continue,
            None => match type_of(lookup, &title, chart).filter(|ty| !is_bound(proposal, ty.name())) {
                Some(ty) => {
                    let mut table = plain_table(lookup, ty);
                    name_chart(&mut table, diagram);
                    table
                }
                None => {
                    strays.push(diagram);
                    continue;
                }
            },
        };
        if !is_bound(proposal, table.class.as_deref().unwrap_or_default()) {
            proposal.classes.push(table);
        }
    }
    // Beside charts of the code, one that fits no type is of something else. Alone, it is for the user to bind.
    let has_others = !proposal.classes.is_empty();
    for diagram in strays {
        let title = diagram.title();
        if has_others && diagrams.kept.iter().filter(|it| goes_by(it, &title)).count() == 1 {
            proposal.left.push(
                Diagnostic::warning("this chart is left out")
                    .at(&diagram.span)
                    .label("no type has its name, its states or its events"),
            );
            proposal.skipped.push(title);
        } else if !is_bound(proposal, &title) {
            proposal.classes.push(Table::named(&title));
        }
    }
    for class in diagrams.classes() {
        let ty =
            lookup.types().find(|ty| ty.name() == &*class.name).filter(|ty| !is_bound(proposal, ty.name()));
        proposal.classes.extend(ty.map(|ty| plain_table(lookup, ty)).filter(|table| !table.is_empty()));
    }
}

/// The one that the title names, or else the busiest of those that have most of the chart's states.
fn machine_of<'a>(
    lookup: &'a Lookup<'a>,
    title: &str,
    chart: &StateDiagram,
    is_free: impl Fn(&Machine) -> bool,
) -> Option<Behaviour<'a>> {
    let shared =
        |machine: &Machine| leaves(chart).filter(|&state| variant(machine, chart, state).is_some()).count();
    let titled = lookup.types().find(|ty| folded(ty.name()) == folded(title)).and_then(Declared::in_crate);
    let fits = |machine: &Machine| {
        let is_titled = titled.is_none_or(|ty| ty == machine.holder || ty == machine.states);
        is_titled && is_free(machine) && shared(machine) > 0 && 2 * shared(machine) >= leaves(chart).count()
    };
    let behaviours = Machine::candidates(lookup).into_iter().filter(fits).map(Behaviour::as_used);
    behaviours.max_by_key(|it| (shared(&it.machine), it.moves() > 0, !it.machine.is_enum(), it.moves()))
}

/// Where no enum has the states: the type that the title names, or that has methods for most of the events.
fn type_of<'a>(lookup: &Lookup<'a>, title: &str, chart: &StateDiagram) -> Option<Declared<'a>> {
    let events = || chart.edges.iter().flat_map(|edge| &edge.label.events);
    let known = |ty: &Declared| events().filter_map(|event| ty.method(as_call(event)?.0)).count();
    let by_methods = || lookup.types().max_by_key(known).filter(|ty| 2 * known(ty) > events().count());
    lookup.types().find(|ty| folded(ty.name()) == folded(title)).or_else(by_methods)
}

fn plain_table(lookup: &Lookup, declared: Declared) -> Table {
    let mut table = Table::named(declared.name());
    let code = declared.in_crate().and_then(|ty| Sampler::new(lookup, ty).constructor());
    table.constructor(declared, code.as_deref());
    table
}

fn name_chart(table: &mut Table, diagram: &Diagram) {
    if table.class.as_deref().map(folded) != Some(folded(&diagram.title())) {
        table.text("chart", &diagram.title());
    }
}

fn leaves(chart: &StateDiagram) -> impl Iterator<Item = VertexId> {
    let states = VertexId::enumerate(&chart.vertices).filter(|(_, it)| it.kind == VertexKind::State);
    let parents: BTreeSet<VertexId> = chart.vertices.iter().filter_map(|it| it.parent).collect();
    states.map(|(id, _)| id).filter(move |id| !parents.contains(id))
}

fn variant(machine: &Machine, chart: &StateDiagram, state: VertexId) -> Option<usize> {
    machine.variants().iter().position(|variant| folded(&variant.name) == folded(&chart.vertices[state].name))
}

struct Fit<'f, 'a> {
    behaviour: &'f Behaviour<'a>,
    diagram: &'f Diagram,
    chart: &'f StateDiagram,
}

/// An event, and its arrow in the code if it has one between the same states.
type Meaning<'f, 'a> = (&'f Event<'a>, Option<&'f Arrow>);

impl<'f, 'a> Fit<'f, 'a> {
    /// `members` is empty for a sketch. Otherwise the model says what its arrows mean, and gets only calls.
    fn table(&self, name: &str, members: &[&Classifier], proposal: &mut Proposal) -> Table {
        let machine = &self.behaviour.machine;
        let mut table = Table::of(name, machine.lookup, machine.holder);
        name_chart(&mut table, self.diagram);
        table.object(self.behaviour, proposal);
        self.states(&mut table);
        if members.is_empty() {
            self.arrows(&mut table, proposal);
        }
        for operation in members.iter().flat_map(|class| &class.operations) {
            self.declared_call(&mut table, operation);
        }
        table
    }

    /// Those that are spelt too unlike their variants for convention.
    fn states(&self, table: &mut Table) {
        let machine = &self.behaviour.machine;
        let states = Sampler::new(machine.lookup, machine.holder).name_of(machine.states);
        for state in leaves(self.chart) {
            let name = self.chart.vertices[state].name.words();
            let found = variant(machine, self.chart, state).map(|at| &machine.variants()[at].name);
            if let Some((found, code)) = found.zip(self.behaviour.state.as_ref())
                && *found != name
                && *found != name.to_upper_camel_case()
            {
                table.entry("states", &name, &format!("matches!({code}, {states}::{found} {{ .. }})"));
            }
        }
    }

    fn declared_call(&self, table: &mut Table, operation: &Signature) {
        let is_alike = |event: &Event| {
            folded(&event.name) == folded(&operation.name)
                && event.parameters.len() == operation.parameters.len()
        };
        let Some((event, verdict)) = self.behaviour.events.iter().find(|(event, _)| is_alike(event)) else {
            return;
        };
        if let Call::Code(code) = &event.call {
            let pairs =
                event.parameters.iter().zip(&operation.parameters).filter(|((own, _), it)| **own != *it.name);
            let renamings: String =
                pairs.map(|((own, _), it)| format!("let {own} = {}; ", identifier(&it.name))).collect();
            table.entry("calls", &operation.name, &(renamings + code));
        }
        if verdict.refusal == Some("panic") {
            table.refusal(&operation.name, verdict);
        }
    }

    fn arrows(&self, table: &mut Table, proposal: &mut Proposal) {
        let (behaviour, keys) = (self.behaviour, drawn_arrows(self.chart));
        let machine = &behaviour.machine;
        let mut bound: Vec<(String, Option<&Edge>, Vec<Meaning>)> = Vec::new();
        for (edge, arrow) in self.chart.edges.iter().zip(keys) {
            let meanings = self.meanings(edge);
            if !meanings.is_empty() && bound.iter().all(|(key, ..)| *key != arrow.key) {
                bound.push((arrow.key, Some(edge), meanings));
            }
        }
        let is_used = |event: &Event| bound.iter().flat_map(|it| &it.2).any(|it| it.0.name == event.name);
        let used: Vec<_> = behaviour.events.iter().filter(|(event, _)| is_used(event)).collect();
        for (event, arrow) in
            used.iter().flat_map(|(event, verdict)| verdict.arrows.iter().map(move |it| (event, it)))
        {
            let is_bound =
                bound.iter().flat_map(|it| &it.2).any(|it| it.1.is_some_and(|it| std::ptr::eq(it, arrow)));
            let Some(from) = self.state(arrow.from).filter(|_| !is_bound) else { continue };
            let is_beside = |edge: &&Edge| self.ends(edge) == Some((arrow.from, arrow.to));
            let drawn_loop = bound.iter().position(|it| it.1.as_ref().is_some_and(is_beside));
            let is_drawn = self.chart.edges.iter().any(|edge| is_beside(&edge));
            let key = format!("{from} -> {from}");
            match drawn_loop.or_else(|| bound.iter().position(|it| it.0 == key)) {
                Some(at) if arrow.from == arrow.to => bound[at].2.push((event, Some(arrow))),
                None if arrow.from == arrow.to && !is_drawn => {
                    bound.push((key, None, vec![(event, Some(arrow))]))
                }
                _ => proposal.left.push(self.undrawn(event, arrow)),
            }
        }
        let mut labels = Vec::new();
        for (key, edge, meanings) in &bound {
            let label = |(event, arrow): &Meaning| {
                behaviour.signature(event).trim_end_matches("()").to_owned()
                    + &arrow.map(Arrow::tail).unwrap_or_default()
            };
            let label = meanings.iter().map(label).collect::<Vec<_>>().join("\n");
            let drawn = edge.filter(|it| it.label.guard.is_none()).map(|it| trigger(&it.label));
            if drawn.is_none_or(|drawn| drawn.trim_end_matches("()") != label) {
                labels.push((key, label));
            }
        }
        let is_named = |name: &str| labels.iter().any(|(_, label)| words(label).any(|word| word == name));
        let variables = behaviour
            .variables
            .iter()
            .zip(behaviour.declarations())
            .filter(|((it, _), _)| is_named(&it.name()));
        let (variables, declarations): (Vec<_>, Vec<_>) = variables.unzip();
        if !declarations.is_empty() {
            table.line(format!("declare = {}", list(&declarations)));
        }
        variables.iter().for_each(|(it, _)| table.variable(machine.declared(machine.holder), it));
        if !labels.is_empty() {
            table.line(
                "# These labels were read off the code. Check that they say what it should do.".to_owned(),
            );
        }
        labels.iter().for_each(|(key, label)| table.entry("arrows", key, label));
        used.iter().for_each(|(event, _)| table.call(&event.name, event));
        used.iter().for_each(|(event, verdict)| table.refusal(&event.name, verdict));
    }

    /// By the event that the label names or mentions, or else by the only one that makes this move.
    fn meanings(&self, edge: &Edge) -> Vec<Meaning<'f, 'a>> {
        if self.chart.vertices[edge.source].kind != VertexKind::State {
            return Vec::new();
        }
        let (behaviour, ends) = (self.behaviour, self.ends(edge));
        let moves = || behaviour.arrows().filter(move |(_, arrow)| ends == Some((arrow.from, arrow.to)));
        let moves_where = |test: &dyn Fn(&Event) -> bool| -> Vec<Meaning> {
            moves().filter(|(event, _)| test(event)).map(|(event, arrow)| (event, Some(arrow))).collect()
        };
        let is_named = |event: &Event, label: &str| {
            let name = folded(as_call(label).map_or(label, |(name, _)| name));
            let variant = event.name.strip_prefix(&event.method.name).filter(|rest| !rest.is_empty());
            [&*event.name, &event.method.name].into_iter().chain(variant).any(|it| folded(it) == name)
        };
        let mut named = Vec::new();
        for label in &edge.label.events {
            let found = moves_where(&|event| is_named(event, label));
            // The chart says that it makes this move. Whether the code does is for the tests to show.
            let claimed = behaviour
                .events
                .iter()
                .find(|(event, _)| is_named(event, label))
                .filter(|_| found.is_empty());
            named.extend(found.into_iter().chain(claimed.map(|(event, _)| (event, None))));
        }
        if !named.is_empty() {
            return named;
        }
        let prose = trigger(&edge.label).to_snake_case();
        let has =
            |text: &str, event: &Event| format!("_{text}_").contains(&format!("_{}_", event.method.name));
        // To mention `take_request` is not to mention `request`.
        let is_part = |event: &Event| {
            behaviour.events.iter().any(|(it, _)| {
                it.method.name != event.method.name && has(&prose, it) && has(&it.method.name, event)
            })
        };
        let mentioned = moves_where(&|event| has(&prose, event) && !is_part(event));
        let is_obvious = prose.is_empty() || moves().all(|a| moves().all(|b| a.0.name == b.0.name));
        let is_alone = self.chart.edges.iter().filter(|other| self.ends(other) == ends).count() == 1;
        if mentioned.is_empty() && is_obvious && is_alone { moves_where(&|_| true) } else { mentioned }
    }

    fn ends(&self, edge: &Edge) -> Option<(usize, usize)> {
        let of = |state: &VertexId| variant(&self.behaviour.machine, self.chart, *state);
        of(&edge.source).zip(of(edge.targets.first().unwrap_or(&edge.source)))
    }

    /// The chart's name for a variant.
    fn state(&self, at: usize) -> Option<String> {
        let found =
            leaves(self.chart).find(|&state| variant(&self.behaviour.machine, self.chart, state) == Some(at));
        found.map(|state| self.chart.vertices[state].name.words())
    }

    fn undrawn(&self, event: &Event, arrow: &Arrow) -> Diagnostic {
        let [from, to] = [arrow.from, arrow.to].map(|at| &self.behaviour.machine.variants()[at].name);
        Diagnostic::warning(format!("in the code, `{}` also leads from `{from}` to `{to}`", event.name))
            .at(&self.diagram.span)
            .label("no arrow here is bound to that")
            .note(format!(
                "correct the chart or the code, or keep tests from it with `refuses.{} = \"never\"`",
                event.name
            ))
    }
}
