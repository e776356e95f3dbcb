//! What `mutarena.toml` says of diagrams that are left as they were drawn: whose they are, and what their arrows mean.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::config::{ClassConfig, Config, Text as Setting};
use crate::diagnostic::Diagnostic;
use crate::model::diagram::{
    Attribute, Classifier, Content, Diagram, Edge, Label, Model, StateDiagram, Text, VertexId, folded,
};
use crate::model::read::Reading;
use crate::source::{SourceFile, Span};

/// An arrow of a chart, as it was drawn.
#[derive(Clone)]
pub struct Arrow {
    /// Its key under `arrows`.
    pub key: String,
    pub span: Span,
    /// Whether the binding leaves it unbound on purpose.
    pub is_blank: bool,
}

/// Changes what was read, and returns the arrows of every chart.
pub fn amend(config: &Config, file: &Arc<SourceFile>, reading: &mut Reading) -> Vec<Arrow> {
    let Reading { model, diagnostics } = reading;
    // A diagram that could not be read would seem to lack what the binding names.
    if diagnostics.iter().any(Diagnostic::is_error) {
        return Vec::new();
    }
    let mut amender = Amender { file, errors: diagnostics };
    for name in config
        .skip_diagrams
        .iter()
        .filter(|name| !model.diagrams.iter().any(|it| goes_by(it, name.get_ref())))
    {
        amender.unknown("no diagram has this title, kind or file", name, model);
    }
    model.diagrams.retain(|it| !config.skip_diagrams.iter().any(|name| goes_by(it, name.get_ref())));
    let mut owners = FxHashMap::default();
    for (name, class) in &config.classes {
        if let Some(at) = amender.chart_of(name, class, config, model) {
            owners.insert(at, class);
        } else if let Some(setting) = class.arrows.keys().chain(&class.declare).next() {
            amender.unknown(&format!("`{name}` has no chart: name one with `chart = \"…\"`"), setting, model);
        }
    }
    let mut arrows = Vec::new();
    for (at, diagram) in model.diagrams.iter_mut().enumerate() {
        if let Content::State(chart) = &mut diagram.content {
            let mut own = drawn_arrows(chart);
            owners.get(&at).into_iter().for_each(|class| amender.chart(class, chart, &mut own));
            arrows.append(&mut own);
        }
    }
    arrows
}

/// One for each edge. A key has the label only where other arrows join the same states.
pub fn drawn_arrows(chart: &StateDiagram) -> Vec<Arrow> {
    let mut counts = FxHashMap::<String, usize>::default();
    chart.edges.iter().for_each(|edge| *counts.entry(ends(chart, edge)).or_default() += 1);
    let arrow = |edge: &Edge| {
        let ends = ends(chart, edge);
        let key = if counts[&ends] > 1 { format!("{ends} : {}", trigger(&edge.label)) } else { ends };
        Arrow { key: key.trim_end().to_owned(), span: edge.span.clone(), is_blank: false }
    };
    chart.edges.iter().map(arrow).collect()
}

/// Whether `skip-diagrams` or `chart` can mean the diagram by this name.
pub fn goes_by(diagram: &Diagram, name: &str) -> bool {
    folded(&diagram.title()) == folded(name)
        || diagram.kind() == name
        || diagram.span.file.path.ends_with(name)
}

struct Amender<'a> {
    file: &'a Arc<SourceFile>,
    errors: &'a mut Vec<Diagnostic>,
}

impl Amender<'_> {
    /// The position of the class's chart, which it names after the class.
    fn chart_of(
        &mut self,
        name: &Setting,
        class: &ClassConfig,
        config: &Config,
        model: &mut Model,
    ) -> Option<usize> {
        let charts =
            || model.diagrams.iter().enumerate().filter(|(_, it)| matches!(it.content, Content::State(_)));
        let is_titled =
            |diagram: &Diagram, name: &Setting| folded(&diagram.title()) == folded(name.get_ref());
        let is_taken = |diagram: &Diagram| config.classes.keys().any(|name| is_titled(diagram, name));
        let found = match &class.chart {
            Some(title) => {
                let found = charts()
                    .find(|(_, it)| goes_by(it, title.get_ref()) && (!is_taken(it) || is_titled(it, name)));
                if found.is_none() {
                    self.unknown("no state chart has this title or file", title, model);
                }
                found
            }
            None => charts().find(|(_, it)| is_titled(it, name)).or_else(|| {
                let classes = model.diagrams.iter().flat_map(|diagram| match &diagram.content {
                    Content::Class(diagram) => &diagram.classes[..],
                    _ => &[],
                });
                let declared: Vec<String> = classes.map(|class| folded(&class.name)).collect();
                let is_obvious = charts().count() == 1 && config.classes.len() == 1;
                charts().find(|(_, it)| {
                    is_obvious
                        && it.name.is_none()
                        && !declared.contains(&folded(&it.title()))
                        && declared.len() <= 1
                })
            }),
        };
        let at = found?.0;
        let diagram = &mut model.diagrams[at];
        let span = diagram.name.as_ref().map_or(&diagram.span, |name| &name.span).clone();
        diagram.name = Some(Text::new(name.get_ref(), span));
        Some(at)
    }

    fn chart(&mut self, class: &ClassConfig, chart: &mut StateDiagram, arrows: &mut Vec<Arrow>) {
        for line in class.declare.iter().map(|setting| self.text(setting)) {
            match Classifier::parse_one_line(&line) {
                Some(declared) => chart.types.classes.push(declared),
                None => chart.supplied.push(Attribute::parse(&line)),
            }
        }
        let mut labels: Vec<Option<Text>> = vec![None; chart.edges.len()];
        for (key, value) in &class.arrows {
            let (key, value) = (self.text(key), self.text(value));
            match find(chart, arrows, &key) {
                Ok(Found::Drawn(edges)) => {
                    for at in edges {
                        if labels[at].replace(value.clone()).is_some() {
                            self.errors.push(Diagnostic::error("this arrow is bound twice").at(&key.span));
                        }
                    }
                }
                Ok(Found::Loop(state)) => {
                    chart.edges.push(Edge::new(state, Vec::new(), Label::default(), key.span.clone()));
                    arrows.push(Arrow { key: key.words(), span: key.span, is_blank: false });
                    labels.push(Some(value));
                }
                Err(error) => self.errors.push(error),
            }
        }
        let drawn = std::mem::take(&mut chart.edges);
        for ((edge, arrow), labels) in drawn.into_iter().zip(arrows).zip(labels) {
            arrow.is_blank = labels.as_ref().is_some_and(|labels| labels.trim().is_empty());
            match labels.filter(|_| !arrow.is_blank) {
                Some(labels) => {
                    let labelled = |label| Edge { label: Label::parse(&label), ..edge.clone() };
                    chart.edges.extend(labels.filled_lines().map(labelled));
                }
                None => chart.edges.push(edge),
            }
        }
    }

    /// Errors point inside the string, where it has no escapes.
    fn text(&self, setting: &Setting) -> Text {
        let (span, content) = (self.file.span(setting.span()), setting.get_ref());
        let start = span.text().find(content.as_str()).filter(|_| !content.is_empty());
        Text::new(content, start.map_or(span.clone(), |start| span.part(start..start + content.len())))
    }

    fn unknown(&mut self, message: &str, setting: &Setting, model: &Model) {
        let known: Vec<String> =
            model.diagrams.iter().map(|it| format!("`{}` ({})", it.title(), it.kind())).collect();
        let error = Diagnostic::error(message).at(&self.file.span(setting.span()));
        self.errors.push(error.note(format!("the diagrams are {}", known.join(", "))));
    }
}

enum Found {
    /// By position. Several only if they are drawn alike.
    Drawn(Vec<usize>),
    /// A way from a state to itself, which charts often leave out.
    Loop(VertexId),
}

fn find(chart: &StateDiagram, arrows: &[Arrow], key: &Text) -> Result<Found, Diagnostic> {
    let bare = |text: &str| text.replace("-->", "->").split_whitespace().collect::<String>();
    let (states, label) =
        key.split_once(':').map_or((bare(key), None), |(states, label)| (bare(states), Some(bare(label))));
    let is_drawn = |edge: &Edge| !Arc::ptr_eq(&edge.span.file, &key.span.file);
    let between = chart
        .edges
        .iter()
        .enumerate()
        .filter(|(_, edge)| is_drawn(edge) && bare(&ends(chart, edge)) == states);
    let between: Vec<(usize, String)> = between.map(|(at, edge)| (at, bare(&trigger(&edge.label)))).collect();
    let chosen: Vec<_> =
        between.iter().filter(|(_, drawn)| label.as_ref().is_none_or(|label| label == drawn)).collect();
    let own =
        VertexId::enumerate(&chart.vertices).find(|(_, it)| bare(&format!("{0}->{0}", it.name)) == states);
    let keys =
        || between.iter().map(|(at, _)| format!("`{}`", arrows[*at].key)).collect::<Vec<_>>().join(", ");
    match (&chosen[..], own) {
        ([], Some((state, _))) if between.is_empty() => Ok(Found::Loop(state)),
        ([], _) if between.is_empty() => Err(Diagnostic::error("the chart has no such arrow")
            .at(&key.span)
            .label("expected `From -> To`, or `From -> To : label`")
            .suggest(key, arrows.iter().map(|arrow| &arrow.key))),
        ([], _) => Err(Diagnostic::error("no arrow between these states has this label")
            .at(&key.span)
            .note(format!("there is {}", keys()))),
        ([first, rest @ ..], _) if rest.iter().all(|other| other.1 == first.1) => {
            Ok(Found::Drawn(chosen.iter().map(|(at, _)| *at).collect()))
        }
        _ => Err(Diagnostic::error("several arrows join these states")
            .at(&key.span)
            .note(format!("write one of {}", keys()))),
    }
}

fn ends(chart: &StateDiagram, edge: &Edge) -> String {
    let name = |vertex: &VertexId| chart.vertices[*vertex].name.words();
    let targets = if edge.targets.is_empty() { &[edge.source] } else { &edge.targets[..] };
    format!("{} -> {}", name(&edge.source), targets.iter().map(name).collect::<Vec<_>>().join(", "))
}

/// A label without its action.
pub fn trigger(label: &Label) -> String {
    let events = label.events.iter().map(Text::words).collect::<Vec<_>>().join(", ");
    let guard = label.guard.as_ref().map(|guard| format!(" [{}]", guard.words()));
    (events + &guard.unwrap_or_default()).trim_start().to_owned()
}
