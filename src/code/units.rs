//! Which unit each function belongs to.

use std::collections::BTreeMap;

use super::{FunctionId, Index, ModuleId, Owner, TypeId};

/// The grouping of a project's code into units.
#[derive(Clone, Debug, Default)]
pub struct Units {
    /// The classes of the diagrams, by the names of their types. Without any, each type is a unit.
    pub classes: Vec<String>,
    /// The subject's own units, which come first: each lists types and modules, by name or by path.
    pub groups: BTreeMap<String, Vec<String>>,
    /// Other such units, under which each mutant gets a second level.
    pub second_groups: BTreeMap<String, Vec<String>>,
}

impl Units {
    /// `None` if the subject has no second grouping.
    pub fn second(&self) -> Option<Self> {
        let (classes, groups) = (self.classes.clone(), self.second_groups.clone());
        (!groups.is_empty()).then(|| Self { classes, groups, ..Self::default() })
    }

    /// The path of everything that a group can list.
    pub fn members(index: &Index) -> Vec<String> {
        let types = index.types.iter().map(|ty| (ty.module, Some(ty.name.as_str())));
        let traits = index.traits.iter().map(|it| (it.module, Some(it.name.as_str())));
        let modules = ModuleId::enumerate(&index.modules).map(|(id, _)| (id, None));
        let items = types.chain(traits).chain(modules);
        items.map(|(module, name)| item_path(index, index.named_module(module), name)).collect()
    }

    /// The unit of each function, in the index's order.
    pub fn of_functions(&self, index: &Index) -> Vec<String> {
        let types: Vec<String> =
            index.types.iter().map(|ty| self.of_item(index, ty.module, Some(&ty.name))).collect();
        let unit = |(_, function): (FunctionId, &super::Function)| match function.owner {
            Owner::Impl(block) if let Some(ty) = index.impls[block].target => types[ty.index()].clone(),
            Owner::Trait(id) => self.of_item(index, function.module, Some(&index.traits[id].name)),
            _ => self.of_item(index, function.module, None),
        };
        FunctionId::enumerate(&index.functions).map(unit).collect()
    }

    /// The unit of a type or trait of this name, or of the module's free functions.
    pub fn of_item(&self, index: &Index, module: ModuleId, name: Option<&str>) -> String {
        let module = index.named_module(module);
        let path = item_path(index, module, name);
        if let Some(group) = self.group_of(&path) {
            return group.clone();
        }
        let is_class = |name: &str| self.classes.iter().any(|class| class == name);
        match name {
            Some(name) if is_class(name) => name.to_owned(),
            Some(name) if self.classes.is_empty() => {
                let namesakes = index.types.iter().filter(|ty| ty.name == name && !ty.is_test);
                if namesakes.count() > 1 { path } else { name.to_owned() }
            }
            _ => {
                let mut classes = TypeId::enumerate(&index.types)
                    .filter(|(_, ty)| ty.module == module && is_class(&ty.name));
                match (classes.next(), classes.next()) {
                    (Some((_, only)), None) => self.of_item(index, module, Some(&only.name)),
                    _ => index.module_name(module),
                }
            }
        }
    }

    /// The group that lists the item, or else the nearest module around it.
    fn group_of(&self, mut path: &str) -> Option<&String> {
        loop {
            let lists = |member: &String| ends_with_path(path, member.trim_start_matches("crate::"));
            if let Some((group, _)) = self.groups.iter().find(|(_, members)| members.iter().any(lists)) {
                return Some(group);
            }
            path = path.rsplit_once("::")?.0;
        }
    }
}

fn item_path(index: &Index, module: ModuleId, name: Option<&str>) -> String {
    let module = index.module_name(module);
    name.map_or_else(|| module.clone(), |name| format!("{module}::{name}"))
}

/// Whether `tail` is the last whole segments of `path`.
pub fn ends_with_path(path: &str, tail: &str) -> bool {
    path.strip_suffix(tail).is_some_and(|head| head.is_empty() || head.ends_with("::"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::code::fixture::library;

    fn units(classes: &[&str], groups: &[(&str, &str)]) -> Vec<String> {
        let index = library(
            "mod quiz { struct Quiz; enum State {} impl Quiz { fn a() {} } impl State { fn b() {} } fn c() {} }
             mod bank { struct Bank; impl Bank { fn d() {} } }",
        );
        let groups = groups.iter().map(|(unit, member)| (unit.to_string(), vec![member.to_string()]));
        let classes = classes.iter().map(|class| class.to_string()).collect();
        Units { classes, groups: groups.collect(), ..Units::default() }.of_functions(&index)
    }

    #[test]
    fn without_a_model_each_type_and_each_module_is_a_unit() {
        assert_eq!(units(&[], &[]), ["Quiz", "State", "subject::quiz", "Bank"]);
    }

    #[test]
    fn other_types_join_the_class_of_their_module() {
        assert_eq!(units(&["Quiz"], &[]), ["Quiz", "Quiz", "Quiz", "subject::bank"]);
    }

    #[test]
    fn the_nearest_group_of_the_subject_wins() {
        assert_eq!(
            units(&["Quiz"], &[("Core", "quiz"), ("Data", "State")]),
            ["Core", "Data", "Core", "subject::bank"]
        );
    }
}
