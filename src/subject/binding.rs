//! Which code stands for each class and object of the model: by convention, unless `mutarena.toml` says.

use toml::Spanned;

use super::Subject;
use super::config::{ClassConfig, Rust, Text};
use super::lookup::{Declared, Lookup, member};
use super::snippet::{Snippet, identifier};
use crate::diagnostic::Diagnostic;
use crate::model::{ClassId, Object, ObjectId, SetupId, System};

pub struct Binding<'a> {
    pub subject: &'a Subject,
    pub system: &'a System,
    pub lookup: Lookup<'a>,
}

/// How the driver gets at an object.
pub struct Place {
    /// For calls.
    pub path: String,
    /// For observations, through public getters where there are any.
    pub view: String,
    pub is_private: bool,
}

pub type Bound<T> = Result<T, Diagnostic>;

static NO_CONFIG: std::sync::LazyLock<ClassConfig> = std::sync::LazyLock::new(ClassConfig::default);

impl<'a> Binding<'a> {
    pub fn config(&self, class: ClassId) -> &'a ClassConfig {
        self.subject.config.classes.get(self.system.classes[class].name.as_str()).unwrap_or(&NO_CONFIG)
    }

    pub fn object(&self, setup: SetupId, object: ObjectId) -> &'a Object {
        &self.system.setups[setup].objects[object]
    }

    pub fn code(&self, text: &Text) -> Bound<Snippet> {
        Snippet::statements(text.get_ref(), self.subject.span(text))
    }

    /// `None` for `false`.
    pub fn optional_code(&self, rust: &Spanned<Rust>) -> Bound<Option<Snippet>> {
        match rust.get_ref() {
            Rust::Code(text) => Snippet::statements(text, self.subject.span(rust)).map(Some),
            Rust::Absent => Ok(None),
        }
    }

    pub fn declared(&self, class: ClassId) -> Bound<Declared<'a>> {
        let model = &self.system.classes[class];
        let (name, span) = match &self.config(class).type_path {
            Some(path) => (path.get_ref().clone(), self.subject.span(path)),
            None => (identifier(&model.name), model.span.clone()),
        };
        let path =
            syn::parse_str(&name).map_err(|_| Diagnostic::error("this is not a type's path").at(&span))?;
        let remedy = self.remedy(class, "type = \"module::Type\"");
        match &self.lookup.find(&path)[..] {
            [only] => Ok(*only),
            [] => Err(Diagnostic::error(format!("the crate has no type `{name}`"))
                .at(&span)
                .suggest(&name, self.lookup.types().map(Declared::name))
                .note(remedy)),
            several => {
                let paths: Vec<String> = several.iter().map(|ty| ty.path()).collect();
                Err(Diagnostic::error(format!("`{name}` could be {}", paths.join(" or ")))
                    .at(&span)
                    .note(remedy))
            }
        }
    }

    pub fn remedy(&self, class: ClassId, line: &str) -> String {
        let name = &self.system.classes[class].name;
        format!("to bind it yourself, write `{line}` under `[classes.{name}]` in mutarena.toml")
    }

    /// The objects that have no owner, each with the code that builds it, in the order in which to build them.
    pub fn roots(&self, setup: SetupId) -> Bound<Vec<(ObjectId, Snippet)>> {
        let objects = ObjectId::enumerate(&self.system.setups[setup].objects);
        let mut roots = Vec::new();
        for (id, object) in objects.filter(|(_, object)| object.owner.is_none()) {
            let given =
                self.subject.config.objects.get(object.name.as_str()).filter(|_| setup == SetupId::SYSTEM);
            let code = given.map_or_else(|| self.constructor(object), |text| self.code(text))?;
            roots.push((given.map(|text| text.span().start), id, code));
        }
        // One binding may name the objects above it.
        roots.sort_by_key(|(position, ..)| *position);
        Ok(roots.into_iter().map(|(_, id, code)| (id, code)).collect())
    }

    /// `None` if the binding says that the object, or an owner of it, has no counterpart in the code.
    pub fn place(&self, setup: SetupId, object: ObjectId) -> Bound<Option<Place>> {
        let object = self.object(setup, object);
        let Some((owner, variable)) = object.owner else {
            let name = identifier(&object.name);
            return Ok(Some(Place { path: name.clone(), view: name, is_private: false }));
        };
        let Some(outer) = self.place(setup, owner)? else { return Ok(None) };
        let class = self.object(setup, owner).class;
        let variable = &self.system.classes[class].variables[variable];
        let (path, view, is_private) = match self.config(class).parts.get(variable.name.as_str()) {
            Some(given) => {
                let Some(code) = self.optional_code(given)? else { return Ok(None) };
                let is_private = self.lookup.is_private(&code.text, self.declared(class).ok());
                (code.clone(), code, is_private)
            }
            None => {
                let declared = self.declared(class)?;
                let reading = declared.reading(&variable.name).ok_or_else(|| {
                    self.no_member(class, declared, &variable.name, "parts").at(&variable.span)
                })?;
                let field =
                    declared.field(&variable.name).map(|field| format!("self.{}", member(&field.name)));
                let snippet = |text| Snippet::new(text, &variable.span);
                (snippet(field.unwrap_or(reading.text.clone())), snippet(reading.text), reading.is_private)
            }
        };
        Ok(Some(Place {
            path: path.on(&outer.path).operand(),
            view: view.on(&outer.view).operand(),
            is_private: outer.is_private || is_private,
        }))
    }

    /// The place of an object that a test cannot do without.
    pub fn needed_place(&self, setup: SetupId, id: ObjectId) -> Bound<Place> {
        let object = self.object(setup, id);
        self.place(setup, id)?.ok_or_else(|| {
            Diagnostic::error(format!("tests use `{}`, but its binding is `false`", object.name))
                .at(&object.span)
        })
    }

    /// The value by which the code refers to an object.
    pub fn identity(&self, setup: SetupId, object: ObjectId) -> Bound<String> {
        let class = self.object(setup, object).class;
        let Some(id) = &self.config(class).id else {
            let class_name = &self.system.classes[class].name;
            return Err(Diagnostic::error(format!(
                "the model refers to a `{class_name}`, and the code must too"
            ))
            .at(&self.system.classes[class].span)
            .note(self.remedy(class, "id = \"self.id()\"")));
        };
        Ok(self.code(id)?.on(&self.needed_place(setup, object)?.view).operand())
    }

    pub fn no_member(&self, class: ClassId, declared: Declared, name: &str, table: &str) -> Diagnostic {
        Diagnostic::error(format!("`{}` has no field or getter `{name}`", declared.name()))
            .suggest(name, declared.readings().iter().map(|reading| reading.name))
            .note(self.remedy(class, &format!("{table}.{name} = \"self.…\"")))
            .note("or write `false` there, if the code has nothing like it")
    }

    fn constructor(&self, object: &Object) -> Bound<Snippet> {
        let config = self.config(object.class);
        if let Some(code) = config.new.as_ref().map(|new| self.optional_code(new)).transpose()?.flatten() {
            return Ok(code);
        }
        let declared = self.declared(object.class)?;
        let path = config.type_path.as_ref().map_or_else(|| declared.path(), |path| format!("<{path}>"));
        let has_new =
            declared.method("new").is_some_and(|new| new.receiver.is_none() && new.parameters.is_empty());
        let span = &self.system.classes[object.class].span;
        if has_new || declared.has_default() {
            return Ok(Snippet::new(format!("{path}::{}()", if has_new { "new" } else { "default" }), span));
        }
        let name = declared.name();
        Err(Diagnostic::error(format!(
            "tests must build a `{name}`, but it has neither `new()` nor `Default`"
        ))
        .at(span)
        .note(self.remedy(object.class, &format!("new = \"{name}::new(…)\"")))
        .note("or write `new = false` there, to test its chart through the whole system"))
    }
}
