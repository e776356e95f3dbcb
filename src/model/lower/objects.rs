//! The objects with which tests start: the whole system, and each class alone.

use heck::ToSnakeCase;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Lowering;
use super::classes::class_diagrams;
use crate::diagnostic::Diagnostic;
use crate::model::diagram::{Instance, MAX_NESTING, Model, Relation, RelationKind};
use crate::model::language::Untyped;
use crate::model::{ClassId, Object, ObjectId, Setup, SetupId, Type, Value, VariableId};
use crate::source::Span;

/// The most objects in one setup.
pub const MAX_OBJECTS: usize = 10_000;

/// What object diagrams say.
#[derive(Default)]
struct Drawn<'m> {
    instances: Vec<(&'m Instance, ClassId)>,
    /// The holder's position among the instances, its variable, and the position of the one held.
    links: Vec<(usize, VariableId, usize)>,
    made: FxHashMap<usize, ObjectId>,
}

impl Lowering {
    pub(super) fn declare_objects(&mut self, model: &Model) {
        let mut drawn = self.drawn_objects(model);
        let classes = &self.known.system.classes;
        let part_class = |&(class, variable): &(ClassId, VariableId)| {
            classes[class].variables[variable].ty.linked_class().filter(|&part| part != class)
        };
        let part_classes: FxHashSet<_> = self.parts.keys().filter_map(part_class).collect();
        let is_drawn = |class| drawn.instances.iter().any(|&(_, of)| of == class);
        let mut implied: Vec<_> = (0..classes.len())
            .map(ClassId::new)
            .filter(|it| !self.abstract_classes.contains(it) && !is_drawn(*it))
            .collect();
        implied.sort_by_key(|class| part_classes.contains(class));
        let mut explicit: Vec<_> = (0..drawn.instances.len()).collect();
        explicit.sort_by_key(|&at| part_classes.contains(&drawn.instances[at].1));
        let mut objects: Vec<Object> = Vec::new();
        // Wholes come first. What is left of the parts has no whole, or is in a cycle of them.
        for is_part in [false, true] {
            for &at in &explicit {
                let (instance, class) = drawn.instances[at];
                if part_classes.contains(&class) == is_part && !drawn.made.contains_key(&at) {
                    self.instantiate(
                        &mut objects,
                        &mut drawn,
                        Some(at),
                        (instance.name.words(), class),
                        None,
                    );
                }
            }
            for &class in implied.iter().filter(|class| part_classes.contains(class) == is_part) {
                if !is_part || objects.iter().all(|object| object.class != class) {
                    let name = self.default_name(class);
                    self.instantiate(&mut objects, &mut drawn, None, (name, class), None);
                }
            }
        }
        qualify_names(&mut objects);
        self.known.objects =
            ObjectId::enumerate(&objects).map(|(id, object)| (object.name.clone(), id)).collect();
        self.known.system.setups.push(Setup { alone: None, objects });
        self.fill_slots(&drawn);
    }

    /// An object that only a sketch shows.
    pub(super) fn new_object(&mut self, name: &str, class: ClassId, span: &Span) -> ObjectId {
        let objects = &mut self.known.system.setups[SetupId::SYSTEM].objects;
        objects.push(Object {
            name: name.to_owned(),
            class,
            span: span.clone(),
            owner: None,
            is_entry: false,
            initial: Vec::new(),
        });
        let id = ObjectId::new(objects.len() - 1);
        self.known.objects.entry(name.to_owned()).or_insert(id);
        id
    }

    pub(super) fn objects(&self) -> &Vec<Object> {
        &self.known.system.setups[SetupId::SYSTEM].objects
    }

    pub(super) fn note_inferred_variables(&mut self) {
        let system = &self.known.system;
        for (id, class) in
            ClassId::enumerate(&system.classes).filter(|(id, _)| !self.known.declared.contains(id))
        {
            for (at, variable) in VariableId::enumerate(&class.variables)
                .filter(|(_, it)| it.ty.is_known() && it.ty.linked_class().is_none())
            {
                if !self.known.untracked.contains(&(id, at)) {
                    let (ty, start) = (
                        system.type_name(&variable.ty),
                        system.show(SetupId::SYSTEM, &variable.ty, &variable.ty.default_value()),
                    );
                    let message = format!("assumed a variable `{}: {ty} = {start}`", variable.name);
                    self.lasting
                        .push(Diagnostic::new(crate::diagnostic::Severity::Note, message).at(&variable.span));
                }
            }
        }
    }

    /// Gives every variable its first value, and adds a setup for each class that makes sense alone.
    pub(super) fn finish_setups(&mut self) {
        let mut whole = std::mem::take(&mut self.known.system.setups[SetupId::SYSTEM].objects);
        self.fill_defaults(&mut whole);
        whole.iter_mut().for_each(|object| object.is_entry |= self.entries.contains(&object.class));
        if whole.iter().all(|object| !object.is_entry) {
            whole.iter_mut().for_each(|object| object.is_entry = object.owner.is_none());
        }
        let mut roots = whole.iter().filter(|object| object.owner.is_none());
        let only_root = roots.next().filter(|_| roots.next().is_none()).map(|root| root.class);
        self.known.system.setups[SetupId::SYSTEM].objects = whole;
        for class in (0..self.known.system.classes.len()).map(ClassId::new) {
            let declared = &self.known.system.classes[class];
            let is_modelled = declared.chart.is_some() || self.closed.contains(&class);
            if is_modelled && Some(class) != only_root && !self.abstract_classes.contains(&class) {
                let (mut objects, name) = (Vec::new(), self.default_name(class));
                self.instantiate(&mut objects, &mut Drawn::default(), None, (name, class), None);
                qualify_names(&mut objects);
                self.fill_defaults(&mut objects);
                objects[0].is_entry = true;
                if objects.iter().all(|object| self.is_self_sufficient(object)) {
                    self.known.system.setups.push(Setup { alone: Some(class), objects });
                }
            }
        }
    }

    fn is_self_sufficient(&self, object: &Object) -> bool {
        let variables = VariableId::enumerate(&self.known.system.classes[object.class].variables);
        let mut links = variables.filter(|(id, it)| {
            it.ty.linked_class().is_some() && !self.parts.contains_key(&(object.class, *id))
        });
        !self.known.reaching_out.contains(&object.class)
            && links.all(|(id, _)| matches!(object.initial[id.index()], Value::Object(_)))
    }

    fn default_name(&self, class: ClassId) -> String {
        let name = &self.known.system.classes[class].name;
        Some(name.to_snake_case()).filter(|snake| !snake.is_empty()).unwrap_or_else(|| name.clone())
    }

    fn drawn_objects<'m>(&mut self, model: &'m Model) -> Drawn<'m> {
        let mut drawn = Drawn::default();
        for instance in class_diagrams(model).flat_map(|diagram| &diagram.objects) {
            let name = instance.class.as_ref().unwrap_or(&instance.name);
            let class =
                if self.closed.is_empty() { Ok(self.class_or_new(name)) } else { self.named_class(name) };
            if drawn.instances.iter().any(|(known, _)| *known.name == *instance.name) {
                self.known.diagnostics.push(
                    Diagnostic::error(format!("there are two objects `{}`", instance.name))
                        .at(&instance.name.span),
                );
            } else if let Some(class) = self.known.report(class) {
                drawn.instances.push((instance, class));
            }
        }
        for relation in class_diagrams(model).flat_map(|diagram| &diagram.relations) {
            let position =
                |name: &str| drawn.instances.iter().position(|(instance, _)| *instance.name == *name);
            let Some(from) = position(&relation.from) else { continue };
            let names = drawn.instances.iter().map(|(instance, _)| &*instance.name);
            let missing =
                || Diagnostic::error(format!("there is no object `{}`", relation.to)).at(&relation.to.span);
            let link =
                position(&relation.to).ok_or_else(|| missing().suggest(&relation.to, names)).and_then(|to| {
                    Ok((
                        from,
                        self.link_variable(drawn.instances[from].1, drawn.instances[to].1, relation)?,
                        to,
                    ))
                });
            drawn.links.extend(self.known.report(link));
        }
        drawn
    }

    /// The variable that a link between objects fills. A class that has none for it gains one.
    fn link_variable(
        &mut self,
        from: ClassId,
        to: ClassId,
        relation: &Relation,
    ) -> Result<VariableId, Diagnostic> {
        let class = &self.known.system.classes[from];
        let fitting: Vec<_> = VariableId::enumerate(&class.variables)
            .filter(|(_, it)| it.ty.linked_class() == Some(to))
            .collect();
        let named = fitting.iter().find(|(_, it)| relation.role.as_deref() == Some(&it.name));
        match (named, &fitting[..], &relation.role) {
            (Some((id, _)), ..) | (None, [(id, _)], None) => Ok(*id),
            (None, [_, ..], role) if self.known.declared.contains(&from) => {
                let error =
                    Diagnostic::error(format!("name the variable of `{}` that this link fills", class.name));
                let names: Vec<_> = fitting.iter().map(|(_, it)| &*it.name).collect();
                Err(error
                    .at(role.as_ref().map_or(&relation.span, |role| &role.span))
                    .label(format!("one of {}", names.join(", "))))
            }
            (None, _, role) => {
                let name = role.as_ref().unwrap_or(&relation.to).to_snake_case();
                let id = self.known.add_variable(from, &name, Some(Type::Object(to)), &relation.span);
                self.parts.extend((relation.kind == RelationKind::Composition).then_some(((from, id), 1)));
                Ok(id)
            }
        }
    }

    fn instantiate(
        &mut self,
        objects: &mut Vec<Object>,
        drawn: &mut Drawn,
        instance: Option<usize>,
        (name, class): (String, ClassId),
        owner: Option<(ObjectId, VariableId)>,
    ) -> ObjectId {
        let id = ObjectId::new(objects.len());
        let declared = &self.known.system.classes[class];
        let (variables, written) = (declared.variables.clone(), instance.map(|at| drawn.instances[at].0));
        let initial = VariableId::enumerate(&variables)
            .map(|(at, _)| self.initial.get(&(class, at)).cloned().unwrap_or(Value::Unknown));
        let span = written.map_or(&declared.span, |it| &it.name.span).clone();
        let is_entry = written.is_some_and(|it| it.stereotypes.iter().any(|it| it == "entry"));
        objects.push(Object { name, class, span, owner, is_entry, initial: initial.collect() });
        drawn.made.extend(instance.map(|at| (at, id)));
        let lineage: Vec<_> = std::iter::successors(Some(id), |&id| Some(objects[id].owner?.0))
            .map(|id| objects[id].class)
            .collect();
        for (at, variable) in VariableId::enumerate(&variables) {
            let (Some(&count), Some(part)) = (self.parts.get(&(class, at)), variable.ty.linked_class())
            else {
                continue;
            };
            let mut members: Vec<_> = drawn
                .links
                .iter()
                .filter(|link| Some(link.0) == instance && link.1 == at)
                .map(|link| Some(link.2))
                .collect();
            if members.is_empty() && !lineage.contains(&part) {
                let is_named = |&(it, of): &(&Instance, ClassId)| of == part && *it.name == variable.name;
                members = vec![
                    drawn
                        .instances
                        .iter()
                        .position(is_named)
                        .filter(|at| count == 1 && !drawn.made.contains_key(at));
                    count
                ];
            }
            for (index, member) in members.into_iter().enumerate() {
                if objects.len() >= MAX_OBJECTS || lineage.len() > MAX_NESTING {
                    let message =
                        format!("a system has at most {MAX_OBJECTS} objects, nested {MAX_NESTING} deep");
                    self.known.diagnostics.push(Diagnostic::error(message).at(&variable.span));
                    return id;
                }
                let name = match (member, &variable.ty) {
                    (Some(member), _) => drawn.instances[member].0.name.words(),
                    (None, Type::List { .. }) => format!("{}[{index}]", variable.name),
                    (None, _) => variable.name.clone(),
                };
                let made = member.and_then(|member| drawn.made.get(&member).copied());
                let made = made.unwrap_or_else(|| {
                    self.instantiate(objects, drawn, member, (name, part), Some((id, at)))
                });
                attach(&mut objects[id].initial[at.index()], &variable.ty, made);
            }
        }
        id
    }

    fn fill_slots(&mut self, drawn: &Drawn) {
        for &(from, variable, to) in &drawn.links {
            let (system, class) = (&mut self.known.system, drawn.instances[from].1);
            if !self.parts.contains_key(&(class, variable)) {
                let slot =
                    &mut system.setups[SetupId::SYSTEM].objects[drawn.made[&from]].initial[variable.index()];
                attach(slot, &system.classes[class].variables[variable].ty, drawn.made[&to]);
            }
        }
        for (at, &(instance, class)) in drawn.instances.iter().enumerate() {
            for slot in &instance.slots {
                let Some(text) = &slot.value else { continue };
                let is_declared = self.known.declared.contains(&class);
                let variable = self.known.variable(class, &slot.name).or_else(|| {
                    (!is_declared).then(|| self.known.add_variable(class, &slot.name, None, &slot.name.span))
                });
                let declared = &self.known.system.classes[class];
                let Some(variable) = variable else {
                    let error =
                        Diagnostic::error(format!("`{}` has no variable `{}`", declared.name, slot.name));
                    let names = declared.variables.iter().map(|variable| &variable.name);
                    self.known.diagnostics.push(error.at(&slot.name.span).suggest(&slot.name, names));
                    continue;
                };
                let ty = declared.variables[variable].ty.clone();
                match self.known.constant(text, &ty) {
                    Ok((value, ty)) => {
                        self.known.infer(Untyped::Variable(class, variable), &ty);
                        let initial =
                            &mut self.known.system.setups[SetupId::SYSTEM].objects[drawn.made[&at]].initial;
                        initial.resize(initial.len().max(variable.index() + 1), Value::Unknown);
                        initial[variable.index()] = value;
                        self.known.system.classes[class].variables[variable].has_start = true;
                    }
                    Err(error) if is_declared && ty != Type::Opaque => self.known.diagnostics.push(error),
                    Err(_) => {
                        self.known.note(format!("the model does not know the value `{text}`"), &text.span)
                    }
                }
            }
        }
        // Messages are resolved along links, so those must be known before them.
        let mut objects = std::mem::take(&mut self.known.system.setups[SetupId::SYSTEM].objects);
        self.fill_links(&mut objects);
        self.known.system.setups[SetupId::SYSTEM].objects = objects;
    }

    /// A link that nothing fills leads to an owner of that class, or else to the only such object.
    fn fill_links(&self, objects: &mut [Object]) {
        for id in (0..objects.len()).map(ObjectId::new) {
            let variables = &self.known.system.classes[objects[id].class].variables;
            objects[id].initial.resize(variables.len(), Value::Unknown);
            for (at, variable) in variables.iter().enumerate() {
                let (Type::Object(class), Value::Unknown) = (&variable.ty, &objects[id].initial[at]) else {
                    continue;
                };
                let fits = |&other: &ObjectId| other != id && objects[other].class == *class;
                let owner = std::iter::successors(Some(id), |&id| Some(objects[id].owner?.0)).find(fits);
                let mut others = (0..objects.len()).map(ObjectId::new).filter(fits);
                let found = owner.or_else(|| others.next().filter(|_| others.next().is_none()));
                objects[id].initial[at] = found.map_or(Value::Unknown, Value::Object);
            }
        }
    }

    fn fill_defaults(&self, objects: &mut [Object]) {
        self.fill_links(objects);
        for object in objects {
            for (value, variable) in
                object.initial.iter_mut().zip(&self.known.system.classes[object.class].variables)
            {
                if *value == Value::Unknown {
                    *value = variable.ty.default_value();
                }
            }
        }
    }
}

fn attach(slot: &mut Value, ty: &Type, object: ObjectId) {
    let object = Value::Object(object);
    *slot = match (ty, &*slot) {
        (Type::List { .. }, Value::List(items)) => {
            Value::List(items.iter().cloned().chain([object]).collect())
        }
        (Type::List { .. }, _) => Value::List([object].into()),
        (Type::Option(_), _) => Value::Option(Some(object.into())),
        _ => object,
    };
}

/// Parts that share a name are told apart by their owners': `n1.log` and `n2.log`.
fn qualify_names(objects: &mut [Object]) {
    let mut counts = FxHashMap::<String, usize>::default();
    objects.iter().for_each(|object| *counts.entry(object.name.clone()).or_default() += 1);
    for id in (0..objects.len()).map(ObjectId::new) {
        if let Some((owner, _)) = objects[id].owner.filter(|_| counts[&objects[id].name] > 1) {
            objects[id].name = format!("{}.{}", objects[owner].name, objects[id].name);
        }
    }
}
