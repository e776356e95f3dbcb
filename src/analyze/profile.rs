//! What a subject is made of, for a reader who must judge how far its results carry.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Profile {
    /// The name and version of the published crate, if its code is one.
    pub published: Option<String>,
    /// Of the crate that the models describe, without its tests.
    pub functions: usize,
    pub model: ModelSize,
    /// Of `mutarena.toml` and the helpers, without blank lines and comments.
    pub binding_lines: usize,
    /// The public methods of modelled types that neither the model nor the binding names, as `Type::method`.
    pub unmodelled: Vec<String>,
    /// Where the code is known not to follow the model, each as its transition and the reason.
    pub departures: Vec<(String, String)>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ModelSize {
    pub classes: usize,
    pub operations: usize,
    /// Without pseudostates and the arrows that leave an initial one.
    pub states: usize,
    pub transitions: usize,
    pub collaborations: usize,
    pub messages: usize,
    /// The actions of its activity diagrams, and the steps of its use case descriptions.
    pub activities: usize,
}
