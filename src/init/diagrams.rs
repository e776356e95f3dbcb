//! The diagrams in a project's folder that describe its code.

use std::path::Path;

use super::Proposal;
use crate::diagnostic::Diagnostic;
use crate::model::diagram::{Classifier, ClassifierKind, Content, Diagram};
use crate::model::read::{Reading, model_files};
use crate::subject::{CONFIG_FILE, Lookup};

pub struct Diagrams {
    pub kept: Vec<Diagram>,
}

impl Diagrams {
    /// Keeps state charts. Other kinds often draw an architecture, so they need a class diagram of the crate's types.
    pub fn find(folder: &Path, lookup: &Lookup, proposal: &mut Proposal) -> Self {
        let is_elsewhere = |path: &Path| {
            let mut between = path.ancestors().skip(1).take_while(|it| *it != folder);
            between.any(|it| {
                ["Cargo.toml", CONFIG_FILE, "run.mutarena"].iter().any(|name| it.join(name).exists())
            })
        };
        let mut files = Vec::new();
        for path in model_files(folder).into_iter().filter(|path| !is_elsewhere(path)) {
            let mut reading = Reading::default();
            reading.if_model(&path);
            let name = path.strip_prefix(folder).unwrap_or(&path).to_string_lossy().into_owned();
            match reading.diagnostics.into_iter().find(Diagnostic::is_error) {
                Some(Diagnostic { span, message, .. }) => proposal.left.push(Diagnostic {
                    span,
                    ..Diagnostic::warning(format!("`{name}` is left out, since it cannot be read"))
                        .label(message)
                }),
                None => files.push((name, reading.model.diagrams)),
            }
        }
        let is_of_crate = |diagram: &Diagram| {
            let known =
                classes(diagram).filter(|class| lookup.types().any(|ty| ty.name() == &*class.name)).count();
            known > 0 && 2 * known >= classes(diagram).count()
        };
        let is_whole_model = files.iter().flat_map(|(_, diagrams)| diagrams).any(is_of_crate);
        let mut kept = Vec::new();
        for (name, diagrams) in files {
            let (wanted, others): (Vec<_>, Vec<_>) = diagrams
                .into_iter()
                .partition(|it| is_whole_model || matches!(it.content, Content::State(_)));
            for other in others {
                let kind = other.kind().to_owned();
                proposal.left.push(
                    Diagnostic::warning(format!("this {kind} diagram is left out"))
                        .at(&other.span)
                        .label("no class diagram ties it to the crate's types"),
                );
                if !wanted.is_empty() && !proposal.skipped.contains(&kind) {
                    proposal.skipped.push(kind);
                }
            }
            proposal.models.extend((!wanted.is_empty()).then(|| glob::Pattern::escape(&name)));
            kept.extend(wanted);
        }
        Self { kept }
    }

    /// A class may be there several times.
    pub fn classes(&self) -> impl Iterator<Item = &Classifier> {
        self.kept.iter().flat_map(classes)
    }
}

fn classes(diagram: &Diagram) -> impl Iterator<Item = &Classifier> {
    let all = if let Content::Class(diagram) = &diagram.content { &diagram.classes[..] } else { &[] };
    all.iter().filter(|class| {
        class.kind == ClassifierKind::Class && !class.stereotypes.iter().any(|it| it == "record")
    })
}
