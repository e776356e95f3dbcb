//! A class's table in `mutarena.toml`, and the lines that drafts and drawn charts share.

use std::fmt;

use heck::ToSnakeCase;

use super::Proposal;
use super::arrow::Verdict;
use super::behaviour::Behaviour;
use super::event::{Call, Event};
use super::machine::{Variable, type_words};
use super::sample::{Sampler, unwrapping};
use crate::code::TypeId;
use crate::diagnostic::Diagnostic;
use crate::subject::{Declared, Lookup, identifier, toml_key};

/// The longest list that is written on one line.
const MAX_LIST: usize = 90;

#[derive(Default)]
pub struct Table {
    /// `None` for the lines above the first table.
    pub class: Option<String>,
    lines: Vec<String>,
}

impl Table {
    /// Says which type plays the class, unless its name does.
    pub fn of(class: &str, lookup: &Lookup, ty: TypeId) -> Self {
        let (mut table, name) = (Self::named(class), Sampler::new(lookup, ty).name_of(ty));
        if name != class {
            table.text("type", &name);
        }
        table
    }

    pub fn named(class: &str) -> Self {
        Self { class: Some(class.to_owned()), lines: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    pub fn line(&mut self, line: String) {
        self.lines.push(line);
    }

    pub fn text(&mut self, key: &str, value: &str) {
        self.line(format!("{key} = {}", quoted(value)));
    }

    pub fn entry(&mut self, table: &str, key: &str, value: &str) {
        self.text(&format!("{table}.{}", toml_key(key)), value);
    }

    /// Unless convention makes the same.
    pub fn constructor(&mut self, declared: Declared, code: Option<&str>) {
        let is_conventional = |code: &&str| {
            ["new", "default"].iter().any(|name| *code == format!("{}::{name}()", declared.name()))
        };
        code.filter(|code| !is_conventional(code)).into_iter().for_each(|code| self.text("new", code));
    }

    /// How an object is made, and what is seen of it.
    pub fn object(&mut self, behaviour: &Behaviour, proposal: &mut Proposal) {
        let machine = &behaviour.machine;
        match &behaviour.constructor {
            Some(code) if !machine.handles.is_empty() => {
                let shared = format!("shared_{}", machine.name().to_snake_case());
                proposal.before.push(format!("let {shared} = {code};"));
                proposal.before.extend(handles(behaviour, &shared));
                self.text("new", &format!("&{shared}"));
            }
            code => self.constructor(machine.declared(machine.holder), code.as_deref()),
        }
        if let Some(code) = &behaviour.state {
            self.text("state", code);
        } else {
            self.line("state = false".to_owned());
            proposal.left.push(
                Diagnostic::warning(format!("nothing shows how to read the state of `{}`", machine.name()))
                    .label("for tests to see it, put an expression in place of `state = false`"),
            );
        }
        if !behaviour.observers.is_empty() {
            self.line(format!("observe = {}", list(&behaviour.observers)));
        }
    }

    /// Convention would prefer a getter of the variable's name, which may give something else.
    pub fn variable(&mut self, declared: Declared, variable: &Variable) {
        let field = variable.key.split('.').map(crate::subject::member).collect::<Vec<_>>().join(".");
        let code = format!("self.{field}");
        if declared.reading(&variable.name()).is_none_or(|reading| reading.text != code) {
            self.entry("variables", &variable.name(), &code);
        }
    }

    /// `name` is the event's in the model.
    pub fn call(&mut self, name: &str, event: &Event) {
        match &event.call {
            Call::Conventional => {}
            Call::Code(code) => self.entry("calls", name, code),
            Call::Blank(reason) => self.line(format!("calls.{} = \"\" # {reason}", toml_key(name))),
        }
    }

    pub fn refusal(&mut self, name: &str, verdict: &Verdict) {
        verdict.refusal.into_iter().for_each(|way| self.entry("refuses", name, way));
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.class.iter().try_for_each(|class| writeln!(f, "[classes.{}]", toml_key(class)))?;
        self.lines.iter().try_for_each(|line| writeln!(f, "{line}"))
    }
}

pub fn quoted(text: &str) -> String {
    toml::Value::from(text).to_string()
}

pub fn list(items: &[String]) -> String {
    let items: Vec<String> = items.iter().map(|item| quoted(item)).collect();
    let line = format!("[{}]", items.join(", "));
    if line.len() <= MAX_LIST { line } else { format!("[\n    {},\n]", items.join(",\n    ")) }
}

/// A statement for each method that gives one or more of them.
fn handles(behaviour: &Behaviour, shared: &str) -> Vec<String> {
    let (machine, mut statements) = (&behaviour.machine, Vec::new());
    for source in machine.handles.iter().map(|handle| handle.source) {
        let variable = |word: &String| {
            let handle = machine.handles.iter().find(|it| machine.declared(it.ty).name() == word)?;
            Some(format!("mut {}", machine.variable_for(handle.ty)))
        };
        let names: Vec<String> =
            source.return_type().map(type_words).iter().flatten().filter_map(variable).collect();
        let pattern = if let [only] = &names[..] { only.clone() } else { format!("({})", names.join(", ")) };
        let statement =
            format!("let {pattern} = {shared}.{}(){};", identifier(&source.name), unwrapping(source));
        if !statements.contains(&statement) {
            statements.push(statement);
        }
    }
    statements
}
