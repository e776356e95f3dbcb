//! The catalogue of mutation operators, and the names by which users choose among them.

mod argument;
mod arithmetic;
mod body;
mod call;
mod condition;
mod data_value;
mod fallible;
mod function;
mod logical;
mod loops;
mod matching;
mod relational;
mod state;
mod statement;
mod struct_field;

use super::context::Context;
use crate::Result;
use crate::code::typing::Node;
use crate::diagnostic::Diagnostic;

#[derive(Debug)]
pub struct Operator {
    pub name: &'static str,
    /// The families and presets that have it.
    pub groups: &'static [&'static str],
    pub summary: &'static str,
    action: Action,
}

#[derive(Debug)]
enum Action {
    OnNode(fn(&mut Context, &Node)),
    OnFunction(fn(&mut Context)),
}

macro_rules! catalog {
    ($($name:literal [$($group:ident)*] $kind:ident($action:path) $summary:literal)*) => {
        &[$(Operator { name: $name, groups: &[$(stringify!($group)),*], summary: $summary, action: Action::$kind($action) }),*]
    };
}

/// When two operators make the same change, it goes to the earlier.
pub static CATALOG: &[Operator] = catalog! {
    "initial-state" [state] OnNode(state::initial) "Starts an object in another state"
    "target-state" [state] OnNode(state::target) "Moves to another state"
    "source-state" [state] OnNode(state::source) "Stays in the state that a transition leaves"
    "function" [paper interface] OnNode(function::redirect) "Calls another function of the same signature"
    "loop" [paper control] OnNode(loops::shorten) "Runs a loop never, once, or one turn off"
    "condition" [paper classic control state] OnNode(condition::force) "Makes a condition true, false or its opposite"
    "argument" [paper interface state] OnNode(argument::change) "Swaps, replaces, increments or negates arguments"
    "range" [control] OnNode(loops::range) "Moves an end of a range by one"
    "data-value" [paper literal] OnNode(data_value::change) "Changes a literal, a constant or a variant"
    "relational" [paper classic] OnNode(relational::swap) "Changes a comparison"
    "missing-statement" [paper classic interface state] OnNode(statement::delete) "Deletes a call or an assignment"
    "arithmetic" [classic] OnNode(arithmetic::arithmetic) "Changes `+`, `-`, `*`, `/` or `%`"
    "bitwise" [classic] OnNode(arithmetic::bitwise) "Changes `&`, `|`, `^`, `<<` or `>>`"
    "assignment" [classic] OnNode(arithmetic::assignment) "Changes `+=` and its kin"
    "logical" [classic state] OnNode(logical::change) "Swaps `&&` and `||`, or drops an operand"
    "unary" [classic] OnNode(logical::unary) "Drops `!` or `-`"
    "match-arm" [control] OnNode(matching::delete_arm) "Deletes an arm, so that the wildcard takes its cases"
    "match-guard" [control] OnNode(matching::force_guard) "Makes a guard true or false"
    "jump" [control] OnNode(loops::jump) "Swaps `break` and `continue`"
    "struct-field" [] OnNode(struct_field::delete) "Leaves a field to the `..base` of its struct"
    "option" [rust] OnNode(fallible::option) "Replaces `Some(..)` with `None`"
    "result" [rust] OnNode(fallible::result) "Replaces `Err(..)` with `Ok(..)`, and the reverse"
    "question-mark" [rust] OnNode(fallible::question_mark) "Ignores the failure that `?` passes on"
    "argument-value" [interface] OnNode(argument::extremes) "Passes another unit 0, 1, -1, `MIN`, `MAX`, one less or the negative"
    "call-result" [interface state] OnNode(call::result) "Changes what another unit replies"
    "call-order" [interface] OnFunction(call::reorder) "Swaps two calls to another unit"
    "body" [] OnFunction(body::replace) "Replaces a function's body with a simple value"
};

/// A choice among the operators. The default is all.
#[derive(Clone, Debug)]
pub struct Operators(Vec<&'static Operator>);

impl Operators {
    /// Reads names of operators, families and presets, in any case, with `_` or a space for `-`.
    pub fn parse(names: &[impl AsRef<str>]) -> Result<Self> {
        let names: Vec<String> = names.iter().map(|name| canonical(name.as_ref())).collect();
        let has = |operator: &Operator, name: &str| {
            name == "all" || operator.name == name || operator.groups.contains(&name)
        };
        let unknown = names.iter().filter(|name| !CATALOG.iter().any(|operator| has(operator, name)));
        let mistakes: Vec<Diagnostic> = unknown.map(|name| unknown_name(name)).collect();
        if !mistakes.is_empty() {
            return Err(mistakes.into());
        }
        let is_chosen =
            |operator: &&Operator| names.is_empty() || names.iter().any(|name| has(operator, name));
        Ok(Self(CATALOG.iter().filter(is_chosen).collect()))
    }

    pub fn iter(&self) -> impl Iterator<Item = &'static Operator> {
        self.0.iter().copied()
    }
}

impl Default for Operators {
    fn default() -> Self {
        Self(CATALOG.iter().collect())
    }
}

impl Operator {
    pub fn named(name: &str) -> Option<&'static Operator> {
        let name = canonical(name);
        CATALOG.iter().find(|operator| operator.name == name)
    }

    pub(super) fn apply(&self, cx: &mut Context) {
        match self.action {
            Action::OnFunction(action) => action(cx),
            Action::OnNode(action) => {
                let open =
                    cx.body.nodes.iter().filter(|node| !node.setting.is_const && !node.setting.is_frozen);
                open.for_each(|node| action(cx, node));
            }
        }
    }
}

fn canonical(name: &str) -> String {
    let name = name.trim().to_lowercase().replace(['_', ' '], "-");
    // The paper's own words for two of its operators.
    match name.as_str() {
        "relational-operator" => "relational".into(),
        "arguments" => "argument".into(),
        _ => name,
    }
}

fn unknown_name(name: &str) -> Diagnostic {
    let operators: Vec<&str> = CATALOG.iter().map(|operator| operator.name).collect();
    let mut groups: Vec<&str> =
        CATALOG.iter().flat_map(|operator| operator.groups).copied().chain(["all"]).collect();
    groups.sort_unstable();
    groups.dedup();
    Diagnostic::error(format!("there is no operator `{name}`"))
        .suggest(name, operators.iter().chain(&groups))
        .note(format!("operators: {}", operators.join(", ")))
        .note(format!("families and presets: {}", groups.join(", ")))
}
