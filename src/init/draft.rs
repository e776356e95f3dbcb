//! A class diagram and a state chart for each type that holds a state enum, as its source shows them.

use std::collections::BTreeSet;

use heck::ToSnakeCase;

use super::behaviour::Behaviour;
use super::event::Call;
use super::machine::Machine;
use super::table::Table;
use super::{NewFile, Proposal};
use crate::Result;
use crate::code::Reach;
use crate::diagnostic::Diagnostic;
use crate::subject::Lookup;

const MARK: &str = "\
' DRAFT, read off the source by `mutarena init`. It says what the code does, faults and all.
' Correct it to say what the code should do.
";

/// Of the named types, or else of all whose methods both change their state and heed it.
pub fn draft(lookup: &Lookup, names: &[String], proposal: &mut Proposal) -> Result<()> {
    let is_named = |machine: &Machine| names.is_empty() || names.iter().any(|name| name == machine.name());
    let machines = Machine::candidates(lookup).into_iter().filter(is_named);
    let mut found: Vec<Behaviour> = machines.map(Behaviour::as_used).filter(|it| it.moves() > 0).collect();
    if let Some(name) = names.iter().find(|name| found.iter().all(|it| it.machine.name() != *name)) {
        return Err(Diagnostic::error(format!(
            "no type `{name}` holds an enum that its methods are seen to change"
        ))
        .suggest(name, Machine::candidates(lookup).iter().map(Machine::name).filter(|it| it != name))
        .into());
    }
    // A struct stands for the enum that it holds, and a type has one chart.
    found.sort_by_key(|it| (it.machine.is_enum(), !it.is_asked(), std::cmp::Reverse(it.moves())));
    let is_public = |it: &Behaviour| {
        it.machine.declared(it.machine.holder).declaration().visibility.reach == Reach::Public
    };
    let is_lively = |it: &Behaviour| it.is_asked() && it.leaves_start();
    let has_public = found.iter().any(|it| is_lively(it) && is_public(it));
    let (mut chosen, mut passed): (Vec<Behaviour>, BTreeSet<&str>) = Default::default();
    for behaviour in found {
        let machine = &behaviour.machine;
        if chosen.iter().any(|it| it.machine.name() == machine.name() || it.machine.states == machine.holder)
        {
            continue;
        }
        if !names.is_empty() || is_lively(&behaviour) && (is_public(&behaviour) || !has_public) {
            chosen.push(behaviour);
        } else {
            passed.insert(machine.name());
        }
    }
    if chosen.is_empty() {
        let others =
            format!("`init --type` would draft these: {}", Vec::from_iter(passed.iter().copied()).join(", "));
        proposal.left.push(Diagnostic {
            notes: Vec::from_iter((!passed.is_empty()).then_some(others)),
            ..Diagnostic::warning("found no diagram to bind, and no type that is seen to be a state machine")
                .label("draw a state chart, and name its file under `models`")
        });
    }
    chosen.iter().for_each(|behaviour| add(behaviour, proposal));
    Ok(())
}

fn add(behaviour: &Behaviour, proposal: &mut Proposal) {
    let machine = &behaviour.machine;
    let (name, variants) = (machine.name(), machine.variants());
    let mut table = Table::of(name, machine.lookup, machine.holder);
    table.object(behaviour, proposal);
    behaviour.variables.iter().for_each(|(it, _)| table.variable(machine.declared(machine.holder), it));
    behaviour.events.iter().for_each(|(event, _)| table.call(&event.name, event));
    let callable = || behaviour.events.iter().filter(|(event, _)| !matches!(event.call, Call::Blank(_)));
    callable().for_each(|(event, verdict)| table.refusal(&event.name, verdict));
    proposal.classes.push(table);

    let path = format!("models/{}.puml", name.to_snake_case());
    if behaviour.initial.is_none() {
        proposal.left.push(
            Diagnostic::warning(format!("nothing shows in which state a `{name}` starts"))
                .label(format!("{path} guesses `{}`", variants[0].name)),
        );
    }
    for (event, verdict) in callable().filter(|(_, verdict)| !verdict.lost.is_empty()) {
        let states: Vec<&str> = verdict.lost.iter().map(|&at| &*variants[at].name).collect();
        proposal.left.push(
            Diagnostic::warning(format!(
                "nothing shows where `{}` may lead from {}",
                event.name,
                states.join(", ")
            ))
            .label(format!("draw those arrows in {path}")),
        );
    }
    let arrows = behaviour.arrows().count();
    let summary = format!("a draft of `{name}`, with {} states and {arrows} arrows", variants.len());
    proposal.models.push(path.clone());
    proposal.drafts.push(NewFile { path, text: diagrams(behaviour), summary });
}

fn diagrams(behaviour: &Behaviour) -> String {
    let (name, variants) = (behaviour.machine.name(), behaviour.machine.variants());
    let operations = behaviour.events.iter().map(|(event, _)| behaviour.signature(event));
    let members: String =
        behaviour.declarations().chain(operations).map(|line| format!("  {line}\n")).collect();
    let initial = behaviour.initial.unwrap_or(0);
    let mut arrows: Vec<_> = behaviour.arrows().collect();
    arrows.sort_by_key(|(_, arrow)| arrow.from);
    let is_drawn = |at| at == initial || arrows.iter().any(|(_, arrow)| arrow.from == at || arrow.to == at);
    let lone = variants.iter().enumerate().filter(|(at, _)| !is_drawn(*at));
    let mut chart: String = lone.map(|(_, variant)| format!("state {}\n", variant.name)).collect();
    chart += &format!("[*] --> {}\n", variants[initial].name);
    for (event, arrow) in &arrows {
        let names: Vec<&str> = event.parameters.iter().map(|(name, _)| &**name).collect();
        let parameters = if names.is_empty() { String::new() } else { format!("({})", names.join(", ")) };
        let (from, to) = (&variants[arrow.from].name, &variants[arrow.to].name);
        chart += &format!("{from} --> {to} : {}{parameters}{}\n", event.name, arrow.tail());
    }
    format!("{MARK}\n@startuml\nclass {name} {{\n{members}}}\n@enduml\n\n@startuml {name}\n{chart}@enduml\n")
}
