//! What was understood of each diagram.

use std::fmt;

use serde::Serialize;

use crate::diagnostic::Severity;
use crate::model::diagram::{
    ActivityDiagram, ClassDiagram, Content, Diagram, Edge, PlaceId, PlaceKind, SequenceDiagram, SignalKind,
    StateDiagram, Text, UseCaseDiagram, VertexId, VertexKind,
};
use crate::model::{Loaded, SetupId, System};

#[derive(Default, Serialize)]
pub struct Summary {
    diagrams: Vec<Outline>,
    /// Those with which a test starts.
    objects: Vec<String>,
    assumptions: Vec<String>,
}

/// Has the lists that apply to its kind.
#[derive(Default, Serialize)]
struct Outline {
    file: String,
    line: usize,
    kind: &'static str,
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    states: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    transitions: Option<Vec<Arrow>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    messages: Option<Vec<Arrow>>,
    /// Participants, classes, activities and so on, by what they are.
    #[serde(flatten)]
    others: std::collections::BTreeMap<&'static str, Vec<String>>,
}

#[derive(Default, Serialize)]
struct Arrow {
    from: String,
    to: String,
    /// A transition's event, or a message's label.
    #[serde(skip_serializing_if = "String::is_empty")]
    event: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    guard: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    action: String,
    #[serde(skip_serializing_if = "str::is_empty")]
    kind: &'static str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    requirements: Vec<String>,
    line: usize,
}

impl Summary {
    pub fn add(&mut self, loaded: &Loaded) {
        let system = &loaded.system;
        self.diagrams.extend(loaded.model.diagrams.iter().map(|diagram| Outline::of(diagram, system)));
        self.objects.extend(system.setups[SetupId::SYSTEM].objects.iter().map(|object| {
            let entry = if object.is_entry { " (entry)" } else { "" };
            format!("{}: {}{entry}", object.name, system.classes[object.class].name)
        }));
        let notes = loaded.diagnostics.iter().filter(|it| it.severity == Severity::Note);
        self.assumptions
            .extend(notes.filter_map(|note| Some(format!("{}: {}", note.span.as_ref()?, note.message))));
    }

    pub fn json(&self) -> String {
        serde_json::to_string(self).expect("a summary has only strings for keys") + "\n"
    }
}

impl Outline {
    fn of(diagram: &Diagram, system: &System) -> Self {
        let file = diagram.span.file.path.display().to_string();
        let mut outline = Self {
            file,
            line: diagram.span.line(),
            kind: diagram.kind(),
            name: diagram.title(),
            ..Self::default()
        };
        match &diagram.content {
            Content::State(chart) => outline.add_states(chart),
            Content::Sequence(sequence) => outline.add_messages(sequence),
            Content::Class(classes) => outline.add_classes(classes, system),
            Content::Activity(activity) => outline.add_activities(activity),
            Content::UseCase(cases) => outline.add_use_cases(cases),
        }
        outline
    }

    fn add_states(&mut self, chart: &StateDiagram) {
        let is_named = |kind, name: &str| {
            kind != VertexKind::Region && kind != VertexKind::Initial && !name.ends_with(']')
        };
        self.states = Some(
            chart
                .vertices
                .iter()
                .filter(|it| is_named(it.kind, &it.name))
                .map(|it| it.name.words())
                .collect(),
        );
        let name = |id: &VertexId| chart.vertices[*id].name.words();
        let arrow = |edge: &Edge| Arrow {
            from: name(&edge.source),
            to: edge
                .targets
                .iter()
                .chain(edge.targets.is_empty().then_some(&edge.source))
                .map(name)
                .collect::<Vec<_>>()
                .join(", "),
            event: joined(&edge.label.events, ", "),
            guard: joined(&edge.label.guard, ""),
            action: joined(&edge.label.actions, "; "),
            kind: if edge.targets.is_empty() { "internal" } else { "" },
            requirements: edge.requirements.clone(),
            line: edge.span.line(),
        };
        self.transitions = Some(chart.edges.iter().map(arrow).collect());
    }

    fn add_messages(&mut self, sequence: &SequenceDiagram) {
        self.others.insert("participants", sequence.participants.iter().map(|it| it.name.words()).collect());
        let each = sequence.signals().map(|signal| Arrow {
            from: sequence.participants[signal.sender].name.words(),
            to: sequence.participants[signal.receiver].name.words(),
            event: joined(&signal.label, ""),
            kind: match signal.kind {
                SignalKind::Call => "",
                SignalKind::Asynchronous => "asynchronous",
                SignalKind::Reply => "dashed",
                SignalKind::Create => "create",
            },
            line: signal.span.line(),
            ..Arrow::default()
        });
        self.messages = Some(each.collect());
    }

    fn add_classes(&mut self, diagram: &ClassDiagram, system: &System) {
        self.others.insert("classes", diagram.classes.iter().map(|it| it.name.words()).collect());
        self.others.insert("objects", diagram.objects.iter().map(|it| it.name.words()).collect());
        let drawn: rustc_hash::FxHashSet<&str> = diagram.classes.iter().map(|it| &*it.name).collect();
        let members = system.classes.iter().filter(|class| drawn.contains(&*class.name)).flat_map(|class| {
            let variables =
                class.variables.iter().map(|it| format!("{}: {}", it.name, system.type_name(&it.ty)));
            let operations = class.operations.iter().map(|&id| system.signature(&system.operations[id]));
            variables.chain(operations).map(|member| format!("{}.{member}", class.name))
        });
        self.others.insert("members", members.collect());
    }

    fn add_activities(&mut self, diagram: &ActivityDiagram) {
        let actions = diagram.places.iter().filter(|place| place.kind == PlaceKind::Action);
        self.others.insert("activities", actions.map(|place| joined(&place.text, "")).collect());
        let name = |id: PlaceId| match &diagram.places[id] {
            place if let Some(text) = &place.text => text.words(),
            place => format!("({:?} at line {})", place.kind, place.span.line()).to_lowercase(),
        };
        let each = diagram.flows.iter().map(|flow| Arrow {
            from: name(flow.source),
            to: name(flow.target),
            guard: flow
                .label
                .as_ref()
                .map(Text::words)
                .or(flow.answer.map(|it| it.to_string()))
                .unwrap_or_default(),
            line: flow.span.line(),
            ..Arrow::default()
        });
        self.transitions = Some(each.collect());
    }

    fn add_use_cases(&mut self, diagram: &UseCaseDiagram) {
        self.others.insert("actors", diagram.actors.iter().map(|it| it.name.words()).collect());
        self.others.insert("usecases", diagram.cases.iter().map(|it| it.name.words()).collect());
        self.others.insert(
            "activities",
            diagram.cases.iter().flat_map(|it| &it.main_flow).map(Text::words).collect(),
        );
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for outline in &self.diagrams {
            writeln!(f, "{}:{}: {} diagram `{}`", outline.file, outline.line, outline.kind, outline.name)?;
            let lists = outline.states.iter().map(|states| (&"states", states)).chain(&outline.others);
            for (what, names) in lists.filter(|(_, names)| !names.is_empty()) {
                let separator = if *what == "members" { "\n    " } else { ", " };
                writeln!(
                    f,
                    "  {}:{}{}",
                    counted(names.len(), what),
                    separator.trim_start_matches(','),
                    names.join(separator)
                )?;
            }
            for (what, arrows) in [("transitions", &outline.transitions), ("messages", &outline.messages)] {
                if let Some(arrows) = arrows {
                    writeln!(f, "  {}:", counted(arrows.len(), what))?;
                    arrows.iter().try_for_each(|arrow| writeln!(f, "    {arrow}"))?;
                }
            }
        }
        let objects = if self.objects.is_empty() { "none".into() } else { self.objects.join(", ") };
        writeln!(f, "objects: {objects}")
    }
}

fn counted(count: usize, plural: &str) -> String {
    let noun = match (count, plural) {
        (1, "classes") => "class",
        (1, "activities") => "activity",
        (1, _) => plural.trim_end_matches('s'),
        _ => plural,
    };
    format!("{count} {noun}")
}

impl fmt::Display for Arrow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} -> {}", self.from, self.to)?;
        let parts = [
            (" : ", &*self.event, ""),
            (" [", &self.guard, "]"),
            (" / ", &self.action, ""),
            (" (", self.kind, ")"),
        ];
        parts
            .iter()
            .filter(|(_, part, _)| !part.is_empty())
            .try_for_each(|(open, part, close)| write!(f, "{open}{part}{close}"))
    }
}

fn joined<'a>(texts: impl IntoIterator<Item = &'a Text>, separator: &str) -> String {
    texts.into_iter().map(Text::words).collect::<Vec<_>>().join(separator)
}
