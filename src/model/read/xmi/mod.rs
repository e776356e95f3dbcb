//! Reads UML 2 XMI, as Papyrus, StarUML and Enterprise Architect write it.

mod class;
mod index;
mod interaction;
mod machine;
#[cfg(test)]
mod tests;

use super::Reading;
use super::plantuml::skipped;
use super::xml::{self, Element};
use crate::diagnostic::Diagnostic;
use crate::model::diagram::{Content, Diagram, Text};
use index::{Index, kind};

pub fn recognises(text: &str) -> bool {
    xml::root_tag(text).is_some_and(|tag| {
        matches!(xml::local_name(tag), "XMI" | "Model" | "Package")
            && (tag.contains("xmi.version") || tag.contains("xmlns:xmi") && text.contains("xmlns:uml"))
    })
}

pub fn read(text: &Text, reading: &mut Reading) {
    let document = match xml::parse(text) {
        Ok(document) => document,
        Err(error) => return reading.diagnostics.push(error),
    };
    let root = Element::root(&document, text);
    if let Some(refusal) = refuse_uml_1(root) {
        return reading.diagnostics.push(refusal);
    }
    let index = Index::new(root);
    let classes = class::read(&index);
    if let Some(first) = classes.classes.first() {
        reading.add(Diagram { name: None, span: first.name.span.clone(), content: Content::Class(classes) });
    }
    machine::read_all(&index, reading);
    interaction::read_all(&index, reading);
    // An activity that is a state's or transition's behaviour has been read as an action.
    for activity in index.all("Activity").filter(|activity| activity.tag() == "packagedElement") {
        if activity.children().any(|part| kind(part) == "ControlFlow") {
            reading.diagnostics.push(skipped("XMI activity", &activity.says("")));
        }
    }
}

/// UML 1 has another metamodel, and XMI 1 spells `xmi:version` with a dot.
fn refuse_uml_1(root: Element) -> Option<Diagnostic> {
    let xmi = root.attribute("xmi.version")?;
    let metamodel = root.descendants().find(|element| element.tag() == "XMI.metamodel");
    let stated = metamodel.and_then(|metamodel| metamodel.attribute("xmi.version"));
    // Enterprise Architect gives the version only in its namespace, `omg.org/UML1.3`.
    let in_namespace = root.node.namespaces().find_map(|namespace| namespace.uri().split_once("UML1."));
    let version = match (&stated, in_namespace) {
        (Some(version), _) => version.to_string(),
        (None, Some((_, minor))) => format!("1.{minor}"),
        (None, None) => "1".to_owned(),
    };
    let error = Diagnostic::error(format!("this is UML {version} in XMI {xmi}, and only UML 2 can be read"));
    Some(error.at(&stated.unwrap_or(xmi).span).label("export the model as XMI 2.1 or later"))
}
