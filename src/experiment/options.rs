//! What a run is asked to do.

use std::collections::BTreeMap;
use std::num::{NonZeroU32, NonZeroUsize};

use clap::builder::{PathBufValueParser, TypedValueParser};
use serde::{Deserialize, Serialize};

use super::{Changes, Controls, Shard};
use crate::analyze::Oracle;
use crate::execute::CargoFlags;
use crate::generate::Bounds;

/// Which mutants there are.
#[derive(Clone, Debug, Default, PartialEq, Eq, clap::Args, Serialize, Deserialize)]
#[serde(default)]
pub struct MutantOptions {
    /// Operators, families or presets (`paper`, `classic`), or `none` for seeded faults alone [default: all]
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    pub operators: Vec<String>,
    /// Mutate only the lines that this output of `git diff` or `diff -u` changes; `-` reads standard input
    #[arg(long, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(|path| Changes::read(&path)))]
    #[serde(skip)]
    pub in_diff: Option<Changes>,
    /// Reuse no earlier build or result
    #[arg(long)]
    #[serde(skip)]
    pub no_cache: bool,
    #[command(flatten)]
    pub cargo: CargoFlags,
}

#[derive(Clone, Debug, PartialEq, Eq, clap::Args, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    /// Suites as `strategy:criterion`, whole strategies, `default`, or files as `[NAME=]PATH` [default: all that apply within their bounds, but guided]
    #[arg(long = "suite", value_name = "NAME,...", value_delimiter = ',')]
    pub suites: Vec<String>,
    /// Decides every free choice
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// Generate each suite this many times, with other free choices
    #[arg(long, value_name = "N", default_value = "1")]
    pub repeat: NonZeroU32,
    /// The oracles to write scores and comparisons for [default: all]
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', ignore_case = true)]
    pub oracles: Vec<Oracle>,
    /// Further tests that check a difference between suites, and decide no verdict
    #[arg(long, value_name = "WHICH", value_enum, default_value_t)]
    pub controls: Controls,
    /// Tests to run at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    #[serde(skip)]
    pub jobs: Option<NonZeroUsize>,
    /// Stop at each mutant's first kill: verdicts only, and no kill matrix
    #[arg(long)]
    pub first_kill: bool,
    /// Leave out the project's documentation tests
    #[arg(long)]
    pub no_doctests: bool,
    /// Judge only the Kth of N shares of the mutants; `report` merges them
    #[arg(long, value_name = "K/N")]
    #[serde(skip)]
    pub shard: Option<Shard>,
    #[command(flatten)]
    pub mutants: MutantOptions,
    #[command(flatten)]
    pub bounds: Bounds,
}

impl MutantOptions {
    /// Whether these leave out no mutant.
    pub fn is_complete(&self) -> bool {
        self.operators.is_empty() && self.in_diff.is_none()
    }
}

impl Options {
    /// A run that stops at first kills cannot tell what a weaker oracle would have found later.
    pub fn scored_oracles(&self) -> Vec<Oracle> {
        let is_scored = |oracle: &Oracle| match self.first_kill {
            true => *oracle == Oracle::HEADLINE,
            false => self.oracles.is_empty() || self.oracles.contains(oracle),
        };
        Oracle::ALL.into_iter().filter(is_scored).collect()
    }

    /// Every option that can change a result, apart from those that a run has fields for.
    pub fn settings(&self) -> BTreeMap<String, String> {
        fn flatten(name: &str, value: serde_json::Value, into: &mut BTreeMap<String, String>) {
            use serde_json::Value::{Array, Bool, Null, Object, String};
            let text =
                |value: serde_json::Value| if let String(text) = value { text } else { value.to_string() };
            match value {
                Object(fields) => fields.into_iter().for_each(|(name, value)| flatten(&name, value, into)),
                Null | Bool(false) => {}
                Array(items) if items.is_empty() => {}
                Array(items) => {
                    flatten(name, String(items.into_iter().map(text).collect::<Vec<_>>().join(",")), into)
                }
                value => _ = into.insert(name.replace('_', "-"), text(value)),
            }
        }
        let mut settings = BTreeMap::new();
        flatten("", serde_json::to_value(self).expect("options are plain data"), &mut settings);
        settings.retain(|name, _| name != "seed" && name != "repeat");
        settings.extend(self.mutants.in_diff.as_ref().map(|_| (Changes::SETTING.into(), true.to_string())));
        settings
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            suites: Vec::new(),
            seed: 0,
            repeat: NonZeroU32::MIN,
            oracles: Vec::new(),
            controls: Controls::default(),
            jobs: None,
            first_kill: false,
            no_doctests: false,
            shard: None,
            mutants: MutantOptions::default(),
            bounds: Bounds::default(),
        }
    }
}
