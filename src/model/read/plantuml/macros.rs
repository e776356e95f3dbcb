//! The preprocessor's variables, macros and procedures.

use rustc_hash::FxHashMap;

use crate::model::diagram::{Text, after_keyword, bracketed, is_word_char, split_outer};

#[derive(Default)]
pub struct Macros(FxHashMap<String, Macro>);

struct Macro {
    /// Each with its default. `None` for a variable or constant.
    parameters: Option<Vec<(String, String)>>,
    body: String,
}

impl Macros {
    /// Reads `NAME value` or `NAME(a, b) value`.
    pub fn define(&mut self, definition: &str) {
        let (name, rest) = split_name(definition);
        let call = bracketed(rest, '(').filter(|_| rest.starts_with('('));
        let parameters = call.map(|(list, _)| {
            let each =
                split_outer(list, &[',']).into_iter().map(|one| one.split_once('=').unwrap_or((one, "")));
            each.map(|(name, default)| (name.trim().to_owned(), unquoted(default).to_owned())).collect()
        });
        let body = call.map_or(rest, |(_, body)| body).trim().to_owned();
        self.0.insert(name.to_owned(), Macro { parameters, body });
    }

    pub fn define_long(&mut self, head: &str, body: &[Text]) {
        let lines: Vec<&str> = body.iter().map(|line| &**line).collect();
        self.define(&format!("{head} {}", lines.join("\n")));
    }

    /// Reads `$name = value` or `$name ?= value`. Returns false for anything else.
    pub fn assign(&mut self, directive: &str) -> bool {
        let (name, rest) = split_name(directive);
        let Some((operator @ ("" | "?"), value)) = rest.trim_start().split_once('=') else { return false };
        if operator.is_empty() || !self.0.contains_key(name) {
            let body = split_outer(value, &['+']).into_iter().map(|part| self.value(part)).collect();
            self.0.insert(name.to_owned(), Macro { parameters: None, body });
        }
        true
    }

    pub fn remove(&mut self, name: &str) {
        self.0.remove(name);
    }

    /// Whether a branch is taken, if its condition is a comparison or a test of one value.
    pub fn test(&self, directive: &str, condition: &str) -> Option<bool> {
        let condition = match bracketed(condition, '(') {
            Some((inside, "")) => inside,
            _ => condition,
        };
        let argument = |function| Some(bracketed(after_keyword(condition, function)?, '(')?.0);
        match directive {
            "else" => Some(true),
            _ if condition.contains("&&") || condition.contains("||") => None,
            "ifdef" | "ifndef" => Some(self.0.contains_key(condition) == (directive == "ifdef")),
            _ if let Some(inside) = argument("%not") => {
                self.test(directive, inside.strip_prefix("%not").map_or(inside, |_| "%")).map(|holds| !holds)
            }
            _ if let Some(name) = argument("%variable_exists") => Some(self.0.contains_key(unquoted(name))),
            _ if condition.replace("%true", "").replace("%false", "").contains(['%', '<', '>']) => None,
            _ if let Some((a, b)) = condition.split_once("==") => Some(self.value(a) == self.value(b)),
            _ if let Some((a, b)) = condition.split_once("!=") => Some(self.value(a) != self.value(b)),
            _ => Some(!matches!(self.value(condition), "" | "0") && !self.value(condition).starts_with('$')),
        }
    }

    /// The line with one round of macros expanded, if that changes it. It stops soon after `limit` bytes.
    pub fn apply(&self, line: &str, limit: usize) -> Option<String> {
        if self.0.is_empty() {
            return None;
        }
        let expanded = substitute(line, limit, |name, rest| {
            let found = self.0.get(name)?;
            let Some(parameters) = &found.parameters else { return Some((found.body.clone(), rest)) };
            let (list, after) = bracketed(rest, '(')?;
            let arguments = split_outer(list, &[',']);
            let body = substitute(&found.body, limit, |name, rest| {
                let at = parameters.iter().position(|(parameter, _)| parameter == name)?;
                let given = arguments.get(at).filter(|given| !given.trim().is_empty());
                Some((given.map_or(&*parameters[at].1, |given| unquoted(given)).to_owned(), rest))
            });
            Some((body.replace("##", "") + " ", after))
        });
        (expanded != line).then_some(expanded)
    }

    fn value<'a>(&'a self, text: &'a str) -> &'a str {
        match text.trim() {
            "%true()" => "1",
            "%false()" => "0",
            text => self.0.get(text).map_or(unquoted(text), |found| &found.body),
        }
    }
}

/// Offers each name to `replace`, with what follows it. That returns the new text and where to go on.
fn substitute<'a>(
    text: &'a str,
    limit: usize,
    replace: impl Fn(&str, &'a str) -> Option<(String, &'a str)>,
) -> String {
    let (mut output, mut rest) = (String::new(), text);
    while let Some(at) = rest.find(|c| is_word_char(c) || c == '$').filter(|_| output.len() <= limit) {
        output.push_str(&rest[..at]);
        let (name, after) = split_name(&rest[at..]);
        let (new, after) = replace(name, after).unwrap_or((name.to_owned(), after));
        output.push_str(&new);
        rest = after;
    }
    output + rest
}

fn split_name(text: &str) -> (&str, &str) {
    let rest = text.strip_prefix('$').unwrap_or(text).trim_start_matches(is_word_char);
    text.split_at(text.len() - rest.len())
}

fn unquoted(text: &str) -> &str {
    text.trim().trim_matches(['"', '\''])
}
