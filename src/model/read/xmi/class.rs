//! The classes, associations and objects of an XMI file.

use rustc_hash::FxHashSet;

use super::index::{Index, kind, name};
use crate::model::diagram::{
    Attribute, ClassDiagram, Classifier, ClassifierKind, Conditions, Instance, Relation, RelationKind,
    Signature, Text,
};
use crate::model::read::xml::Element;

pub fn read(index: &Index) -> ClassDiagram {
    // A stereotype is an element outside the model that points at its class.
    let marks = index.elements().filter(|mark| mark.tag().eq_ignore_ascii_case("entry"));
    let entries: FxHashSet<_> = marks.filter_map(|mark| mark.value("base_Class")).collect();
    let mut diagram = ClassDiagram::default();
    for element in index.elements() {
        if let Some(mut class) = classifier(index, element) {
            if element.prefixed("id").is_some_and(|id| entries.contains(id)) {
                class.stereotypes.push("entry".to_owned());
            }
            diagram.relations.extend(supertypes(index, element, &class.name));
            let links = element.children_named("ownedAttribute").filter(|&property| is_link(index, property));
            diagram.relations.extend(links.filter_map(|end| link(index, &class.name, end)));
            diagram.classes.push(class);
        }
        match kind(element) {
            "Association" | "AssociationClass" => diagram.relations.extend(association(index, element)),
            "Realization" | "Dependency" | "Usage" => diagram.relations.extend(dependencies(index, element)),
            "InstanceSpecification" => diagram.objects.extend(instance(index, element)),
            _ => {}
        }
    }
    diagram
}

/// The attributes and operations that a class or a state machine owns.
pub fn members<'a>(index: &Index<'a>, owner: Element<'a>, name: Text) -> Classifier {
    let properties = owner.children_named("ownedAttribute").filter(|&property| !is_link(index, property));
    let attributes = properties.chain(owner.children_named("ownedLiteral"));
    let stereotypes = owner.children_named("Extension").filter_map(|extension| {
        let written = extension.child("stereotype")?.value("value")?;
        Some(index.by_id(written).and_then(|defined| defined.value("name")).unwrap_or(written).to_lowercase())
    });
    Classifier {
        attributes: attributes.filter_map(|attribute| variable(index, attribute)).collect(),
        operations: owner
            .children_named("ownedOperation")
            .filter_map(|operation| signature(index, operation))
            .collect(),
        stereotypes: stereotypes.collect(),
        ..Classifier::new(name)
    }
}

pub fn classifier_kind(element: Element) -> Option<ClassifierKind> {
    match kind(element) {
        // A template's parameter is written as a class.
        _ if element.tag() == "ownedParameteredElement" => None,
        "Class" | "AssociationClass" | "Component" if element.value("isAbstract") != Some("true") => {
            Some(ClassifierKind::Class)
        }
        "Class" | "AssociationClass" | "Component" | "Interface" => Some(ClassifierKind::Abstract),
        "Enumeration" => element.child("ownedLiteral").map(|_| ClassifierKind::Enum),
        "DataType" => element.child("ownedAttribute").map(|_| ClassifierKind::Record),
        _ => None,
    }
}

/// The parameters that a caller passes.
pub fn inputs<'a>(operation: Element<'a>) -> impl Iterator<Item = Element<'a>> {
    let is_input = |parameter: &Element| !matches!(parameter.value("direction"), Some("return" | "out"));
    operation.children_named("ownedParameter").filter(is_input)
}

pub fn variable<'a>(index: &Index<'a>, element: Element<'a>) -> Option<Attribute> {
    let value = element.child("defaultValue").and_then(|value| index.text(value));
    Some(Attribute { name: element.attribute("name")?, ty: type_of(index, element), value })
}

fn classifier<'a>(index: &Index<'a>, element: Element<'a>) -> Option<Classifier> {
    Some(Classifier {
        kind: classifier_kind(element)?,
        ..members(index, element, element.attribute("name")?)
    })
}

fn signature<'a>(index: &Index<'a>, operation: Element<'a>) -> Option<Signature> {
    let mut parameters = operation.children_named("ownedParameter");
    let returned = parameters.find(|parameter| parameter.value("direction") == Some("return"));
    let texts =
        |feature| index.values(operation, feature).filter_map(|condition| index.text_or_name(condition));
    let body = texts("bodyCondition").next();
    let result = body.map(|body| {
        let expression = body.strip_prefix("result").and_then(|rest| rest.trim_start().strip_prefix('='));
        body.slice(expression.unwrap_or(&body).trim())
    });
    Some(Signature {
        name: operation.attribute("name")?,
        parameters: inputs(operation).filter_map(|parameter| variable(index, parameter)).collect(),
        returns: returned.and_then(|returned| type_of(index, returned)),
        result,
        is_public: !matches!(operation.value("visibility"), Some("private" | "protected")),
        conditions: Conditions {
            pre: texts("precondition").collect(),
            post: texts("postcondition").collect(),
        },
    })
}

fn type_of<'a>(index: &Index<'a>, element: Element<'a>) -> Option<Text> {
    let ty = index.name_of(element, "type")?;
    Some(match multiplicity(index, element).as_deref() {
        None | Some("1") => ty,
        Some("0..1") => Text::new(&format!("Option<{ty}>"), ty.span.clone()),
        Some(_) => Text::new(&format!("Vec<{ty}>"), ty.span.clone()),
    })
}

/// Such as `3` or `0..*`. Enterprise Architect writes `-1` for `*`.
fn multiplicity<'a>(index: &Index<'a>, element: Element<'a>) -> Option<Text> {
    let bound = |feature| Some(index.text(element.child(feature)?)?.replace("-1", "*"));
    let (lower, upper) = (bound("lowerValue"), bound("upperValue"));
    lower.as_ref().or(upper.as_ref())?;
    let (lower, upper) = (lower.as_deref().unwrap_or("1"), upper.as_deref().unwrap_or("1"));
    Some(if lower == upper { element.says(lower) } else { element.says(&format!("{lower}..{upper}")) })
}

fn is_class(element: &Element) -> bool {
    matches!(classifier_kind(*element), Some(ClassifierKind::Class | ClassifierKind::Abstract))
}

fn is_link<'a>(index: &Index<'a>, property: Element<'a>) -> bool {
    index.value(property, "type").as_ref().is_some_and(is_class)
}

/// The relation by which `holder` reaches the class at `end`.
fn link<'a>(index: &Index<'a>, holder: &Text, end: Element<'a>) -> Option<Relation> {
    let is_part = end.value("aggregation") == Some("composite");
    Some(Relation {
        kind: if is_part { RelationKind::Composition } else { RelationKind::Association },
        from: holder.clone(),
        to: name(index.value(end, "type").filter(is_class)?)?,
        role: end.attribute("name"),
        multiplicity: multiplicity(index, end),
        span: end.span(),
    })
}

/// The ends that the association owns itself, where they can be followed. Classes own the others.
fn association<'a>(index: &Index<'a>, element: Element<'a>) -> Vec<Relation> {
    let mut ends: Vec<_> = index.values(element, "memberEnd").collect();
    if ends.is_empty() {
        ends.extend(element.children_named("ownedEnd"));
    }
    let [first, second] = ends[..] else { return Vec::new() };
    let is_owned = |end: Element| end.tag() == "ownedEnd";
    let is_whole = |end: Element| matches!(end.value("aggregation"), Some("composite" | "shared"));
    let is_marked =
        |end: Element| index.values(element, "navigableOwnedEnd").any(|marked| marked.node == end.node);
    let is_stated = |end| is_whole(end) || is_marked(end);
    let has_direction = [first, second].into_iter().any(|end| !is_owned(end) || is_stated(end));
    let has_roles = [first, second].iter().any(|end| end.attribute("name").is_some());
    let is_followed = |end: Element<'a>| match () {
        () if has_direction => is_stated(end),
        () if has_roles => end.attribute("name").is_some(),
        // Enterprise Architect lists the target first, and the others last.
        () => end.prefixed("id").is_some_and(|id| {
            id.starts_with("EAID_dst") || !id.starts_with("EAID_src") && end.node == second.node
        }),
    };
    let relation = |(near, far): (Element<'a>, Element<'a>)| {
        link(index, &name(index.value(near, "type").filter(is_class)?)?, far)
    };
    let ways = [(first, second), (second, first)].into_iter();
    ways.filter(|&(_, far)| is_owned(far) && is_followed(far)).filter_map(relation).collect()
}

fn supertypes<'a>(index: &Index<'a>, class: Element<'a>, name: &Text) -> Vec<Relation> {
    let general = class.children().filter_map(|child| match child.tag() {
        "generalization" => Some((child, index.name_of(child, "general")?)),
        "interfaceRealization" => Some((child, index.name_of(child, "contract")?)),
        _ => None,
    });
    general
        .map(|(child, general)| relation(RelationKind::Generalization, name.clone(), general, child))
        .collect()
}

fn dependencies<'a>(index: &Index<'a>, element: Element<'a>) -> Vec<Relation> {
    let classes = |feature| index.values(element, feature).filter(is_class).filter_map(name);
    let Some(supplier) = classes("supplier").next() else { return Vec::new() };
    let kind =
        if kind(element) == "Realization" { RelationKind::Generalization } else { RelationKind::Dependency };
    classes("client").map(|client| relation(kind, client, supplier.clone(), element)).collect()
}

fn relation(kind: RelationKind, from: Text, to: Text, element: Element) -> Relation {
    Relation { kind, from, to, role: None, multiplicity: None, span: element.span() }
}

fn instance<'a>(index: &Index<'a>, element: Element<'a>) -> Option<Instance> {
    let slots = element.children_named("slot").filter_map(|slot| {
        let value = slot.child("value").and_then(|value| index.text(value));
        Some(Attribute { name: index.name_of(slot, "definingFeature")?, ty: None, value })
    });
    Some(Instance {
        name: element.attribute("name")?,
        class: Some(name(index.value(element, "classifier").filter(is_class)?)?),
        stereotypes: Vec::new(),
        slots: slots.collect(),
    })
}
