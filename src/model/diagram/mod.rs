//! Diagrams as they were written, whatever their format. Guards, actions and types are still text.

mod activity;
mod class;
mod label;
mod sequence;
mod state;
mod text;
mod usecase;

pub use activity::*;
pub use class::*;
pub use label::*;
pub use sequence::*;
pub use state::*;
pub use text::*;
pub use usecase::*;

use std::collections::HashMap;

use crate::diagnostic::Diagnostic;
use crate::source::Span;

/// How deep states, fragments, calls, branches and brackets may nest.
pub const MAX_NESTING: usize = 100;

#[derive(Clone, Debug, Default)]
pub struct Model {
    pub diagrams: Vec<Diagram>,
}

#[derive(Clone, Debug)]
pub struct Diagram {
    /// Its own name, or else its title. A state chart belongs to the class of this name.
    pub name: Option<Text>,
    /// Where it starts.
    pub span: Span,
    pub content: Content,
}

#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant, reason = "a model has few diagrams")]
pub enum Content {
    State(StateDiagram),
    Sequence(SequenceDiagram),
    /// Classes, objects, or both.
    Class(ClassDiagram),
    Activity(ActivityDiagram),
    UseCase(UseCaseDiagram),
}

impl Model {
    /// Settles what a chart's lines mean only beside its class.
    pub fn confirm_internal_transitions(&mut self) {
        let mut operations: HashMap<String, Vec<Text>> = HashMap::new();
        for diagram in &self.diagrams {
            let Content::Class(declared) = &diagram.content else { continue };
            for class in &declared.classes {
                let names = class.operations.iter().map(|operation| operation.name.clone());
                operations.entry(folded(&class.name)).or_default().extend(names);
            }
        }
        for diagram in &mut self.diagrams {
            let of_class = operations.get(&folded(&diagram.title()));
            if let Content::State(chart) = &mut diagram.content {
                chart.confirm(of_class.map_or(&[], Vec::as_slice));
            }
        }
    }
}

impl Diagram {
    /// Its name, or else its file's.
    pub fn title(&self) -> String {
        let stem = || self.span.file.path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        self.name.as_ref().map_or_else(stem, |name| name.words())
    }

    pub fn kind(&self) -> &'static str {
        match self.content {
            Content::State(_) => "state",
            Content::Sequence(_) => "sequence",
            Content::Class(_) => "class",
            Content::Activity(_) => "activity",
            Content::UseCase(_) => "usecase",
        }
    }
}

pub fn too_deep(span: &Span) -> Diagnostic {
    Diagnostic::error(format!("this nests more than {MAX_NESTING} levels deep")).at(span)
}
