//! What a reader found, as lines that a test can state.

use super::Reading;
use crate::model::diagram::*;
use crate::source::SourceFile;

/// Asserts that `text`, in a file called `name`, reads as `expected`. Diagnostics come last, with their lines.
#[track_caller]
pub fn check(name: &str, text: &str, expected: &[&str]) {
    let mut reading = Reading::default();
    reading.file(&SourceFile::new(name, text));
    let mut lines: Vec<String> = reading.model.diagrams.iter().flat_map(diagram).collect();
    lines.extend(reading.diagnostics.iter().map(|diagnostic| {
        let line = diagnostic.span.as_ref().map_or(0, |span| span.line());
        format!("{:?} {line}: {}", diagnostic.severity, diagnostic.message)
    }));
    assert!(lines == expected, "read as {lines:#?}");
}

fn diagram(diagram: &Diagram) -> Vec<String> {
    let mut lines = vec![format!("{} {}", diagram.kind(), diagram.title())];
    match &diagram.content {
        Content::State(chart) => states(chart, &mut lines),
        Content::Sequence(sequence) => messages(sequence, &mut lines),
        Content::Class(classes) => structure(classes, &mut lines),
        Content::Activity(activity) => lines.extend(activity.flows.iter().map(|flow| {
            let [source, target] = [flow.source, flow.target].map(|end| match &activity.places[end] {
                Place { kind: PlaceKind::Action, text: Some(text), .. } => text.words(),
                Place { kind, text, .. } => format!("{kind:?}{}", around("(", text, ")")),
            });
            format!("{source} -> {target}{}", around(": ", &flow.label, ""))
        })),
        Content::UseCase(cases) => use_cases(cases, &mut lines),
    }
    lines
}

fn states(chart: &StateDiagram, lines: &mut Vec<String>) {
    let path = |vertex| {
        let names = chart.lineage(vertex).filter_map(|outer| match &chart.vertices[outer] {
            Vertex { kind: VertexKind::Region, parent, .. } => {
                let is_peer = |other: &&Vertex| other.kind == VertexKind::Region && other.parent == *parent;
                let position = chart.vertices[..=outer.index()].iter().filter(is_peer).count();
                (chart.vertices.iter().filter(is_peer).count() > 1).then(|| position.to_string())
            }
            Vertex { kind: VertexKind::State | VertexKind::Initial | VertexKind::Final, name, .. } => {
                Some(name.to_string())
            }
            Vertex { kind, name, .. } => Some(format!("{name}:{kind:?}")),
        });
        names.reduce(|inner, outer| format!("{outer}/{inner}")).unwrap_or_default()
    };
    lines.extend(chart.members.iter().map(class));
    for (id, vertex) in VertexId::enumerate(&chart.vertices) {
        for (word, actions) in [("entry", &vertex.entry), ("do", &vertex.activity), ("exit", &vertex.exit)] {
            lines.extend(actions.iter().map(|action| format!("{} {word} / {action}", path(id))));
        }
    }
    lines.extend(chart.edges.iter().map(|edge| {
        let targets: Vec<_> = edge.targets.iter().map(|&target| path(target)).collect();
        let Label { events, guard, actions } = &edge.label;
        let label =
            [around(" : ", events, ""), around(" [", guard, "]"), around(" / ", actions, "")].concat();
        let arrow = if edge.is_local { " ~> " } else { " -> " };
        [path(edge.source), around(arrow, &targets, ""), label, around(" {", &edge.requirements, "}")]
            .concat()
    }));
}

fn messages(sequence: &SequenceDiagram, lines: &mut Vec<String>) {
    let name = |id: ParticipantId| &sequence.participants[id].name;
    lines.push(around(
        "between ",
        sequence.participants.iter().map(|Participant { name, title, is_actor, stereotypes }| {
            let role = if *is_actor { "actor " } else { "" };
            format!("{role}{name}{}{}", around(" as ", title, ""), around(" <<", stereotypes, ">>"))
        }),
        "",
    ));
    lines.extend(sequence.occurrences.iter().map(|occurrence| match occurrence {
        Occurrence::Signal(Signal { sender, receiver, kind, label, .. }) => {
            format!("{} {kind:?} {}{}", name(*sender), name(*receiver), around(": ", label, ""))
        }
        Occurrence::Return(label, _) => format!("return{}", around(" ", label, "")),
        Occurrence::Activate(id) => format!("activate {}", name(*id)),
        Occurrence::Deactivate(id) => format!("deactivate {}", name(*id)),
        Occurrence::Destroy(id, _) => format!("destroy {}", name(*id)),
        Occurrence::Open(kind, condition, _) => format!("{kind:?}{}", around(" ", condition, "")),
        Occurrence::Else(condition, _) => format!("else{}", around(" ", condition, "")),
        Occurrence::Close => "end".to_owned(),
    }));
}

fn structure(classes: &ClassDiagram, lines: &mut Vec<String>) {
    lines.extend(classes.classes.iter().map(class));
    lines.extend(classes.objects.iter().map(|Instance { name, class, slots, .. }| {
        format!("object {name}{}{}", around(": ", class, ""), around(" { ", slots.iter().map(variable), " }"))
    }));
    lines.extend(classes.relations.iter().map(|Relation { kind, from, to, role, multiplicity, .. }| {
        format!("{from} {kind:?} {to}{}{}", around(" as ", role, ""), around(" x", multiplicity, ""))
    }));
}

fn class(class: &Classifier) -> String {
    let operations = class.operations.iter().map(|operation| {
        let Signature { name, parameters, returns, result, is_public, conditions } = operation;
        let head = format!(
            "{}{name}({})",
            if *is_public { "" } else { "-" },
            around("", parameters.iter().map(variable), "")
        );
        let contract = around(" pre ", &conditions.pre, "") + &around(" post ", &conditions.post, "");
        [head, around(": ", returns, ""), around(" = ", result, ""), contract].concat()
    });
    let members = around(" { ", class.attributes.iter().map(variable).chain(operations), " }");
    format!("{:?} {}{}{members}", class.kind, class.name, around(" <<", &class.stereotypes, ">>"))
}

fn variable(Attribute { name, ty, value }: &Attribute) -> String {
    format!("{name}{}{}", around(": ", ty, ""), around(" = ", value, ""))
}

fn use_cases(diagram: &UseCaseDiagram, lines: &mut Vec<String>) {
    lines.extend(diagram.actors.iter().map(|actor| format!("actor {} {:?}", actor.name, actor.cases)));
    for case in &diagram.cases {
        lines.push(format!("case {}: {}", case.name, around("", &case.main_flow, "")));
        let details = [
            around("pre ", &case.conditions.pre, ""),
            around("post ", &case.conditions.post, ""),
            around("in ", &case.variables.inputs, ""),
            around("out ", &case.variables.outputs, ""),
            around("inner ", &case.variables.inner, ""),
            around("includes ", &case.includes, ""),
        ];
        lines.extend(details.into_iter().filter(|detail| !detail.is_empty()));
        lines.extend(case.alternate_flows.iter().map(
            |AlternateFlow { condition, after, steps, resumes }| {
                format!(
                    "after {after:?} if {condition}{}{}",
                    around(": ", steps, ""),
                    around(" then ", resumes, "")
                )
            },
        ));
    }
}

/// The items between `before` and `after`, or nothing if there are none.
fn around(before: &str, items: impl IntoIterator<Item = impl ToString>, after: &str) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    if items.is_empty() { String::new() } else { format!("{before}{}{after}", items.join(", ")) }
}
