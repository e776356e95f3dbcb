//! Enums, records and classes, with their variables, links, operations and contracts.

use std::sync::Arc;

use heck::ToSnakeCase;

use super::Lowering;
use crate::diagnostic::Diagnostic;
use crate::model::diagram::{
    Attribute, ClassDiagram, Classifier, ClassifierKind, Content, MAX_NESTING, Model, Relation, RelationKind,
    Signature, Text, is_identifier, is_word_char, split_word,
};
use crate::model::language::{DEFAULT_LIST_LEN, MAX_LIST_LEN, Untyped, is_prose};
use crate::model::{ClassId, EnumType, Expr, RecordType, Type, VariableId};

impl Lowering {
    pub(super) fn declare_classes(&mut self, model: &Model) {
        let diagrams: Vec<_> = class_diagrams(model).collect();
        let mut classifiers = merged(&diagrams);
        inherit(&mut classifiers, &diagrams);
        let (values, classes): (Vec<_>, Vec<_>) = classifiers
            .iter()
            .partition(|it| matches!(it.kind, ClassifierKind::Enum | ClassifierKind::Record));
        let ids: Vec<_> = classes.iter().map(|class| self.new_class(&class.name, &class.name.span)).collect();
        self.declare_values(values);
        let is_object =
            |name: &Text| diagrams.iter().flat_map(|it| &it.objects).any(|object| *object.name == **name);
        let relations: Vec<_> =
            diagrams.iter().flat_map(|it| &it.relations).filter(|it| !is_object(&it.from)).collect();
        for end in relations.iter().flat_map(|relation| [&relation.from, &relation.to]) {
            if !self.known.types.contains_key(&**end) {
                let warning =
                    Diagnostic::warning(format!("no class `{end}` is declared, so it has no members"));
                let warning = warning.at(&end.span).suggest(end, classes.iter().map(|class| &*class.name));
                self.known.diagnostics.extend(warning.label.is_some().then_some(warning));
                self.class_or_new(end);
            }
        }
        for (class, &id) in classes.iter().zip(&ids) {
            self.abstract_classes.extend((class.kind == ClassifierKind::Abstract).then_some(id));
            self.entries.extend(class.stereotypes.iter().any(|it| it == "entry").then_some(id));
            self.closed.extend((!class.operations.is_empty()).then_some(id));
            self.declare_members(id, class);
        }
        relations.iter().for_each(|relation| self.declare_link(relation));
        for context in diagrams.iter().flat_map(|diagram| &diagram.contracts) {
            let found = self.named_class(&context.class).and_then(|class| {
                let id = self.operation(class, &context.operation);
                let at = self.signatures.iter().position(|(known, _)| Some(*known) == id);
                at.ok_or_else(|| self.known.no_operation(class, &context.operation, &context.operation.span))
            });
            if let Some(at) = self.known.report(found) {
                let conditions = &mut self.signatures[at].1.conditions;
                conditions.pre.extend_from_slice(&context.conditions.pre);
                conditions.post.extend_from_slice(&context.conditions.post);
            }
        }
    }

    pub(super) fn named_class(&self, name: &Text) -> Result<ClassId, Diagnostic> {
        let missing = || Diagnostic::error(format!("the model has no class `{name}`")).at(&name.span);
        self.class(name).ok_or_else(|| missing().suggest(name, self.class_names()))
    }

    pub(super) fn declare_members(&mut self, class: ClassId, members: &Classifier) {
        if !members.attributes.is_empty() || !members.operations.is_empty() {
            self.known.declared.insert(class);
        }
        members.attributes.iter().for_each(|attribute| self.declare_variable(class, attribute));
        members.operations.iter().for_each(|signature| self.declare_operation(class, signature));
    }

    /// Lowers each operation's expression and contract.
    pub(super) fn lower_signatures(&mut self) {
        let signatures = std::mem::take(&mut self.signatures);
        for (id, signature) in &signatures {
            let mut scope = self.frame(*id);
            let known = &mut self.known;
            let each = signature.conditions.pre.iter().filter_map(|text| {
                let condition = known.condition(&mut scope, text);
                known.report(condition)
            });
            let precondition = each.reduce(Expr::and);
            let mut effect = Vec::new();
            for text in &signature.conditions.post {
                match known.postcondition(&mut scope, text) {
                    Err(_) if is_prose(text) => {
                        known.assume(&scope, "tests do not check this postcondition", &text.span)
                    }
                    statements => effect.extend(known.report(statements).unwrap_or_default()),
                }
            }
            let result = signature.result.as_ref().and_then(|text| {
                let returns = known.system.operations[*id].returns.clone();
                let result = known.expression(&mut scope, text, &returns);
                known.report(result)
            });
            result.iter().for_each(|result| known.infer(Untyped::Result(*id), &result.ty));
            let operation = &mut known.system.operations[*id];
            (operation.precondition, operation.effect) = (precondition, effect);
            operation.result = result.map(|result| result.expr).or(operation.result.take());
            self.reserve(&scope);
        }
        self.signatures = signatures;
    }

    /// Enums, and records after the records that they hold.
    fn declare_values(&mut self, mut waiting: Vec<&Classifier>) {
        while !waiting.is_empty() {
            let is_waiting = |word: &str| waiting.iter().any(|other| *other.name == *word);
            let holds_waiting = |field: &Attribute| {
                field.ty.iter().flat_map(|ty| ty.split(|c| !is_word_char(c))).any(is_waiting)
            };
            let ready = waiting
                .iter()
                .position(|it| it.kind == ClassifierKind::Enum || !it.attributes.iter().any(holds_waiting));
            let next = waiting.remove(ready.unwrap_or(0));
            let name = next.name.to_string();
            let ty = if next.attributes.is_empty() {
                Type::Opaque
            } else if next.kind == ClassifierKind::Enum {
                self.declare_enum(next)
            } else {
                let fields = next
                    .attributes
                    .iter()
                    .map(|field| (field.name.to_string(), self.type_of(field).unwrap_or(Type::Opaque)));
                Type::Record(Arc::new(RecordType { fields: fields.collect(), name: name.clone() }))
            };
            self.known.types.insert(name, ty);
        }
    }

    fn declare_enum(&mut self, declared: &Classifier) -> Type {
        if let Some(variant) = declared.attributes.iter().find(|variant| variant.name.ends_with([')', '}'])) {
            let message =
                format!("`{}` has variants with fields, so its values are never predicted", declared.name);
            self.known.diagnostics.push(
                Diagnostic::warning(message).at(&variant.name.span).label("a record can hold the fields"),
            );
            return Type::Opaque;
        }
        let variants: Vec<_> =
            declared.attributes.iter().map(|variant| split_word(&variant.name).0.to_owned()).collect();
        let ty =
            Type::Enum(Arc::new(EnumType { name: declared.name.to_string(), variants: variants.clone() }));
        for (at, variant) in (0..).zip(variants) {
            self.known.variants.entry(variant).or_default().push((ty.clone(), at));
        }
        ty
    }

    fn type_of(&mut self, attribute: &Attribute) -> Option<Type> {
        let written = self.known.partitioned_type(attribute.ty.as_ref()?);
        Some(self.known.report(written).map_or(Type::Opaque, |(ty, _)| ty))
    }

    pub(super) fn declare_variable(&mut self, class: ClassId, attribute: &Attribute) {
        let Attribute { name, value, .. } = attribute;
        if self.known.variable(class, name).is_some() {
            return self.known.diagnostics.push(declared_twice(name));
        }
        let ty = self.type_of(attribute);
        let id = self.known.add_variable(class, name, ty.clone(), &name.span);
        if let Some(text) = value.as_ref().filter(|_| ty != Some(Type::Opaque)) {
            let value = self.known.constant(text, ty.as_ref().unwrap_or(&Type::Opaque));
            if let Some((value, ty)) = self.known.report(value) {
                self.known.infer(Untyped::Variable(class, id), &ty);
                self.initial.insert((class, id), value);
                self.known.system.classes[class].variables[id].has_start = true;
            }
        }
        // As in Rust, a field that is no reference holds a part.
        let is_owned = attribute.ty.as_ref().is_some_and(|ty| is_identifier(ty));
        if is_owned && matches!(ty, Some(Type::Object(part)) if part != class) {
            self.parts.insert((class, id), 1);
        }
    }

    fn declare_operation(&mut self, class: ClassId, signature: &Signature) {
        if self.known.operation(class, &signature.name).is_some() {
            let warning =
                Diagnostic::warning(format!("only the first `{}` of this class is used", signature.name));
            return self.known.diagnostics.push(warning.at(&signature.name.span));
        }
        let id = self.known.add_operation(class, &signature.name, &signature.name.span);
        signature.parameters.iter().for_each(|parameter| self.declare_parameter(id, parameter));
        if let Some(returns) = &signature.returns {
            let returns = self.known.written_type(returns);
            self.known.system.operations[id].returns = self.known.report(returns).unwrap_or(Type::Opaque);
            self.known.untyped.remove(&Untyped::Result(id));
        }
        self.known.system.operations[id].is_public = signature.is_public;
        self.known.queries.extend(signature.result.clone().map(|text| (id, text)));
        self.signatures.push((id, signature.clone()));
    }

    pub(super) fn declare_parameter(&mut self, operation: crate::model::OperationId, parameter: &Attribute) {
        let written = parameter.ty.as_ref().map(|ty| self.known.partitioned_type(ty));
        let (ty, samples) = written.and_then(|written| self.known.report(written)).unzip();
        let at = self.known.system.operations[operation].own_parameters().len();
        self.known.add_parameter(operation, &parameter.name, ty);
        self.known.system.operations[operation].parameters[at].samples = samples.unwrap_or_default();
    }

    fn declare_link(&mut self, relation: &Relation) {
        let (Some(from), Some(to)) = (self.class(&relation.from), self.class(&relation.to)) else { return };
        if !matches!(relation.kind, RelationKind::Composition | RelationKind::Association) {
            return;
        }
        let (least, most) = relation.multiplicity.as_ref().map_or((1, 1), |text| multiplicity(text));
        let role = relation
            .role
            .as_ref()
            .map(|role| role.trim_start_matches(['+', '-', '#']))
            .filter(|role| is_identifier(role));
        let variables = &self.known.system.classes[from].variables;
        let listed = variables
            .iter()
            .position(|it| it.ty.linked_class() == Some(to) && role.is_none_or(|role| role == it.name));
        let variable = listed.map(VariableId::new).unwrap_or_else(|| {
            let name = role.filter(|role| self.known.variable(from, role).is_none());
            let ty = match (least, most) {
                (1, 1) => Type::Object(to),
                (0, 1) => Type::Option(Type::Object(to).into()),
                _ => Type::List { item: Type::Object(to).into(), max_len: most },
            };
            let name = name.map_or_else(|| relation.to.to_snake_case(), str::to_owned);
            self.known.add_variable(from, &name, Some(ty), &relation.span)
        });
        let is_single = matches!(self.known.system.classes[from].variables[variable].ty, Type::Object(_));
        match relation.kind {
            RelationKind::Composition => self.parts.insert(
                (from, variable),
                if is_single {
                    1
                } else if relation.multiplicity.is_some() {
                    least
                } else {
                    0
                },
            ),
            _ => self.parts.remove(&(from, variable)),
        };
    }
}

impl Type {
    /// The class whose objects a variable of this type holds.
    pub fn linked_class(&self) -> Option<ClassId> {
        match self {
            Self::Object(class) => Some(*class),
            Self::Option(item) | Self::List { item, .. } => item.linked_class(),
            _ => None,
        }
    }
}

pub(super) fn class_diagrams(model: &Model) -> impl Iterator<Item = &ClassDiagram> {
    model.diagrams.iter().filter_map(|diagram| match &diagram.content {
        Content::Class(classes) => Some(classes),
        Content::State(chart) => Some(&chart.types),
        _ => None,
    })
}

/// One classifier for each name. A member that a later diagram shows again is the same member.
fn merged(diagrams: &[&ClassDiagram]) -> Vec<Classifier> {
    let mut all: Vec<Classifier> = Vec::new();
    let mut positions = rustc_hash::FxHashMap::default();
    for next in diagrams.iter().flat_map(|diagram| &diagram.classes) {
        let at = *positions.entry(&*next.name).or_insert(all.len());
        match all.get_mut(at) {
            Some(known) => {
                known.stereotypes.extend_from_slice(&next.stereotypes);
                add_members(known, next);
            }
            None => all.push(next.clone()),
        }
        for stereotype in &next.stereotypes {
            match &**stereotype {
                "record" | "value" | "datatype" | "struct" if all[at].operations.is_empty() => {
                    all[at].kind = ClassifierKind::Record
                }
                "enum" | "enumeration" => all[at].kind = ClassifierKind::Enum,
                "interface" | "trait" | "abstract" => all[at].kind = ClassifierKind::Abstract,
                _ => {}
            }
        }
    }
    for class in all.iter_mut().filter(|it| it.kind == ClassifierKind::Record && !it.operations.is_empty()) {
        class.kind = ClassifierKind::Class;
    }
    all
}

fn inherit(classifiers: &mut [Classifier], diagrams: &[&ClassDiagram]) {
    let position = |name: &Text| classifiers.iter().position(|class| *class.name == **name);
    let relations =
        diagrams.iter().flat_map(|it| &it.relations).filter(|it| it.kind == RelationKind::Generalization);
    let pairs: Vec<_> = relations.filter_map(|it| position(&it.from).zip(position(&it.to))).collect();
    for _ in 0..pairs.len().min(MAX_NESTING) {
        for &(heir, ancestor) in &pairs {
            if let Ok([heir, ancestor]) = classifiers.get_disjoint_mut([heir, ancestor]) {
                add_members(heir, ancestor);
            }
        }
    }
}

fn add_members(class: &mut Classifier, from: &Classifier) {
    for attribute in &from.attributes {
        if class.attributes.iter().all(|known| *known.name != *attribute.name) {
            class.attributes.push(attribute.clone());
        }
    }
    for operation in &from.operations {
        if class.operations.iter().all(|known| *known.name != *operation.name) {
            class.operations.push(operation.clone());
        }
    }
}

/// The fewest and the most.
fn multiplicity(text: &str) -> (usize, usize) {
    let (least, most) = text.split_once("..").unwrap_or((text, text));
    let least = least.trim().parse().unwrap_or(0).min(MAX_LIST_LEN);
    (least, most.trim().parse().unwrap_or(DEFAULT_LIST_LEN).clamp(least, MAX_LIST_LEN))
}

fn declared_twice(name: &Text) -> Diagnostic {
    Diagnostic::error(format!("`{name}` is declared twice")).at(&name.span)
}
