//! `mutarena.toml`, as written.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::{self, Deserializer, Visitor};
use toml::Spanned;

pub type Text = Spanned<String>;
pub type Table<T> = BTreeMap<Text, T>;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    pub name: Option<String>,
    pub path: Option<Text>,
    #[serde(rename = "crate")]
    pub published: Option<Text>,
    pub version: Option<Text>,
    pub features: Vec<String>,
    pub models: Option<Vec<Text>>,
    /// Each a title, a kind or a file.
    pub skip_diagrams: Vec<Text>,
    /// Whether the models were read off the code, and nobody has corrected them yet.
    pub draft: bool,
    /// Those to run unless the command names others.
    pub suites: Vec<Text>,
    /// Parts of the names of own tests to leave out.
    pub skip_tests: Vec<String>,
    /// Variables to set for own tests, such as the seed of property tests.
    pub test_env: BTreeMap<String, String>,
    pub helpers: Option<Text>,
    pub faults: Option<Text>,
    pub writable: Vec<Text>,
    pub mutate: Scope,
    pub units: Table<Vec<Text>>,
    /// In place of `units`, to show how far results hang on the grouping.
    pub second_units: Table<Vec<Text>>,
    pub equivalent: Table<String>,
    pub departures: Vec<Departure>,
    /// Where the model follows the code rather than its specification.
    pub modelled_departures: Vec<String>,
    pub objects: Table<Text>,
    pub test: Hooks,
    pub classes: Table<ClassConfig>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Scope {
    pub files: Vec<Text>,
    pub skip_files: Vec<Text>,
    pub skip: Vec<Text>,
}

/// A transition that the code is known not to follow.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Departure {
    pub class: Text,
    pub from: Text,
    pub event: Text,
    pub to: Option<Text>,
    pub reason: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Hooks {
    pub before: Option<Text>,
    pub after_step: Option<Text>,
    pub around: Option<Text>,
    /// Whether no test can tell what another has left in statics, with any mutant.
    pub harmless_statics: Option<Spanned<bool>>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct ClassConfig {
    #[serde(rename = "type")]
    pub type_path: Option<Text>,
    /// The title or file of its chart, if that is not named after it.
    pub chart: Option<Text>,
    /// Variables, enums and records for the labels in `arrows`.
    pub declare: Vec<Text>,
    /// For an arrow of its chart, the labels that stand in place of the drawn one.
    pub arrows: Table<Text>,
    pub new: Option<Spanned<Rust>>,
    pub id: Option<Text>,
    pub state: Option<Spanned<Rust>>,
    pub states: Table<Spanned<Rust>>,
    pub variables: Table<Spanned<Rust>>,
    pub parts: Table<Spanned<Rust>>,
    pub calls: Table<Spanned<Rust>>,
    /// By operation, or for all of them under `default`.
    pub refuses: Table<Text>,
    pub observe: Vec<Text>,
    pub after_step: Option<Text>,
}

/// Rust code, or `false` for something that the code has no counterpart of.
#[derive(Debug, PartialEq, Eq)]
pub enum Rust {
    Code(String),
    Absent,
}

impl<'de> Deserialize<'de> for Rust {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct CodeOrFalse;

        impl Visitor<'_> for CodeOrFalse {
            type Value = Rust;

            fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.write_str("Rust code in a string, or `false`")
            }

            fn visit_str<E>(self, code: &str) -> Result<Rust, E> {
                Ok(Rust::Code(code.to_owned()))
            }

            fn visit_bool<E: de::Error>(self, flag: bool) -> Result<Rust, E> {
                if flag { Err(E::invalid_value(de::Unexpected::Bool(true), &self)) } else { Ok(Rust::Absent) }
            }
        }

        deserializer.deserialize_any(CodeOrFalse)
    }
}
