//! Puts the variables of several models, each a scope of its own, into one chart.

use heck::ToSnakeCase;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::diagram::{Text, is_identifier, is_word_char, split_word};

const GLOBAL: &str = "global";

/// Who sets each variable: the position of a model, or `None` for `global.`.
#[derive(Default)]
pub struct Scopes {
    owners: FxHashMap<String, FxHashSet<Option<usize>>>,
}

impl Scopes {
    pub fn learn(&mut self, model: usize, action: &str) {
        let tokens = tokens(action);
        for (at, &(token, is_global)) in
            tokens.iter().enumerate().filter(|(_, (token, _))| is_identifier(token))
        {
            let mut after = tokens[at + 1..].iter().map(|(token, _)| token.trim());
            let is_set =
                matches!(after.find(|token| !token.is_empty()), Some("=" | "++" | "--" | "+=" | "-="));
            if is_set || is_global {
                self.owners.entry(token.to_owned()).or_default().insert((!is_global).then_some(model));
            }
        }
    }

    /// `script` without `global.` and `var`. A name that several scopes use starts with its model's.
    pub fn resolve(&self, model: usize, model_name: &str, script: &Text) -> Text {
        let mut resolved = String::with_capacity(script.len());
        for (token, is_global) in tokens(script) {
            let is_shared = self.owners.get(token).is_some_and(|owners| owners.len() > 1);
            if is_shared && !is_global && !resolved.ends_with('.') {
                let prefix = model_name.to_snake_case();
                resolved += &if is_identifier(&prefix) { prefix } else { format!("model{}", model + 1) };
                resolved.push('_');
            }
            resolved += if matches!(token, "var" | "let" | "const") { "" } else { token };
        }
        Text::new(resolved.trim().trim_end_matches(';'), script.span.clone())
    }
}

/// Words, strings, runs of operators and other characters, each with whether `global.` came before it.
fn tokens(mut script: &str) -> Vec<(&str, bool)> {
    let mut tokens = Vec::new();
    while let Some(first) = script.chars().next() {
        let global = script.strip_prefix(GLOBAL).and_then(|rest| rest.strip_prefix('.'));
        script = global.unwrap_or(script);
        let is_operator = |c| "=+-<>!".contains(c);
        let length = match first {
            '"' | '\'' => script[1..].find(first).map_or(script.len(), |at| at + 2),
            _ if is_word_char(first) => split_word(script).0.len(),
            '=' if !script.starts_with("==") => 1,
            _ if is_operator(first) => script.chars().take(2).take_while(|&c| is_operator(c)).count(),
            _ => first.len_utf8(),
        };
        tokens.push((&script[..length], global.is_some()));
        script = &script[length..];
    }
    tokens
}
