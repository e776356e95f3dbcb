//! The model's types and values in TTCN-3.

use std::collections::BTreeMap;

use heck::ToUpperCamelCase;

use crate::export::names::Names;
use crate::generate::Speller;
use crate::model::{EnumType, Type, Value};

/// Every keyword is in one case, so names in camel case or with a prefix are never one.
pub struct Types {
    names: Names,
    /// By what they are called in the model, and what they hold.
    declared: BTreeMap<(String, String), String>,
    /// Each after those that it uses.
    pub declarations: Vec<String>,
}

/// What stands for a value that the model does not know.
#[derive(Clone, Copy)]
pub enum Direction {
    /// The type's default.
    Sent,
    /// A wildcard.
    Expected,
}

impl Types {
    pub fn without(reserved: &[&str]) -> Self {
        let names = Names::without(reserved.iter().copied());
        Self { names, declared: BTreeMap::new(), declarations: Vec::new() }
    }

    /// Declares it, if that is still to do.
    pub fn name(&mut self, ty: &Type) -> String {
        match ty {
            Type::Bool => "boolean".to_owned(),
            Type::Int(_) => "integer".to_owned(),
            Type::Enum(it) if !it.variants.is_empty() => {
                self.declare_once(&it.name, format!("enumerated @ {}", braced(variants(it))))
            }
            Type::Record(it) => {
                let fields = self.fields(it.fields.iter().map(|(name, ty)| (name.as_str(), ty)));
                self.declare_once(&it.name, record(&fields))
            }
            Type::Option(item) => {
                let item = self.name(item);
                self.declare_once(&format!("optional {item}"), format!("record length(0..1) of {item} @"))
            }
            Type::List { item, .. } => {
                let item = self.name(item);
                self.declare_once(&format!("{item} list"), format!("record of {item} @"))
            }
            Type::Str | Type::Unit | Type::Enum(_) | Type::Object(_) | Type::Opaque => "Text".to_owned(),
        }
    }

    /// Each as its type and its name.
    pub fn fields<'a>(&mut self, fields: impl Iterator<Item = (&'a str, &'a Type)>) -> Vec<(String, String)> {
        let mut names = Names::default();
        fields.map(|(name, ty)| (self.name(ty), names.fresh(&format!("f {name}"), "f"))).collect()
    }

    /// A record type of its own, however like another it is.
    pub fn message(&mut self, name: &str, fields: &[(String, String)]) -> String {
        self.declare(name, &record(fields))
    }

    fn declare_once(&mut self, name: &str, definition: String) -> String {
        let key = (name.to_owned(), definition);
        let declared = self.declared.get(&key).cloned().unwrap_or_else(|| self.declare(name, &key.1));
        self.declared.insert(key, declared.clone());
        declared
    }

    /// `@` is where the definition has its name.
    fn declare(&mut self, name: &str, definition: &str) -> String {
        let fresh = self.names.fresh(&name.to_upper_camel_case(), "Type");
        self.declarations.push(format!("type {};", definition.replace('@', &fresh)));
        fresh
    }
}

pub fn value(speller: Speller, it: &Value, ty: &Type, direction: Direction) -> String {
    let item = |item: &Value| value(speller, item, ty.item(), direction);
    match (it, ty) {
        (Value::Unknown, _) if matches!(direction, Direction::Expected) => "?".to_owned(),
        (Value::Str(it), _) => text(it),
        (_, Type::Unit | Type::Object(_) | Type::Opaque) => text(&speller.value(it, ty)),
        (_, Type::Enum(declared)) if declared.variants.is_empty() => text("?"),
        (Value::Unknown, _) => value(speller, &ty.default_value(), ty, direction),
        (Value::Enum(at), Type::Enum(declared)) => variants(declared).swap_remove(*at as usize),
        (Value::Option(content), _) => braced(content.as_deref().map(item)),
        (Value::List(items), _) => braced(items.iter().map(item)),
        (Value::Record(values), Type::Record(record)) => {
            braced(values.iter().zip(&record.fields).map(|(it, (_, ty))| value(speller, it, ty, direction)))
        }
        _ => speller.value(it, ty),
    }
}

/// A `universal charstring`. Tools disagree on a backslash, so it goes by number, as does all but printable ASCII.
pub fn text(text: &str) -> String {
    let is_plain = |it: &char| matches!(it, ' '..='~') && *it != '\\';
    let characters: Vec<char> = text.chars().collect();
    let runs = characters.chunk_by(|a, b| is_plain(a) && is_plain(b));
    let parts = runs.map(|run| match u32::from(run[0]).to_be_bytes() {
        _ if is_plain(&run[0]) => format!("\"{}\"", String::from_iter(run).replace('"', "\"\"")),
        [group, plane, row, cell] => format!("char({group}, {plane}, {row}, {cell})"),
    });
    if text.is_empty() { "\"\"".to_owned() } else { parts.collect::<Vec<_>>().join(" & ") }
}

pub fn braced(items: impl IntoIterator<Item = String>) -> String {
    match Vec::from_iter(items).join(", ") {
        items if items.is_empty() => "{}".to_owned(),
        items => format!("{{ {items} }}"),
    }
}

fn variants(ty: &EnumType) -> Vec<String> {
    let mut names = Names::default();
    ty.variants.iter().map(|variant| names.fresh(&format!("e {variant}"), "e")).collect()
}

fn record(fields: &[(String, String)]) -> String {
    format!("record @ {}", braced(fields.iter().map(|(ty, name)| format!("{ty} {name}"))))
}
