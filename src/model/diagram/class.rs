//! Class and object diagrams.

use super::{Text, after_any, after_keyword, bracketed, is_identifier, outer_chars, split_word};
use crate::source::Span;

#[derive(Clone, Debug, Default)]
pub struct ClassDiagram {
    /// One class may appear several times, here or in other diagrams. Its members add up.
    pub classes: Vec<Classifier>,
    pub objects: Vec<Instance>,
    /// Between classes or between objects, by name.
    pub relations: Vec<Relation>,
    pub contracts: Vec<OclContext>,
}

#[derive(Clone, Debug)]
pub struct Classifier {
    pub name: Text,
    pub kind: ClassifierKind,
    /// In lower case. `entry` marks a class that tests call, and `record` a plain value.
    pub stereotypes: Vec<String>,
    /// An enum's variants are attributes with only a name.
    pub attributes: Vec<Attribute>,
    pub operations: Vec<Signature>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClassifierKind {
    Class,
    /// An interface or abstract class, which has no objects of its own.
    Abstract,
    Enum,
    Record,
}

/// A variable, a parameter, or an object's slot.
#[derive(Clone, Debug)]
pub struct Attribute {
    pub name: Text,
    pub ty: Option<Text>,
    pub value: Option<Text>,
}

#[derive(Clone, Debug)]
pub struct Signature {
    pub name: Text,
    pub parameters: Vec<Attribute>,
    pub returns: Option<Text>,
    /// The expression that gives its result.
    pub result: Option<Text>,
    pub is_public: bool,
    pub conditions: Conditions,
}

/// Pre- and postconditions.
#[derive(Clone, Debug, Default)]
pub struct Conditions {
    pub pre: Vec<Text>,
    pub post: Vec<Text>,
}

/// `context Class::operation`, with its conditions.
#[derive(Clone, Debug)]
pub struct OclContext {
    pub class: Text,
    pub operation: Text,
    pub conditions: Conditions,
}

#[derive(Clone, Debug)]
pub struct Instance {
    pub name: Text,
    /// If absent, the class is the one named like the object.
    pub class: Option<Text>,
    pub stereotypes: Vec<String>,
    pub slots: Vec<Attribute>,
}

#[derive(Clone, Debug)]
pub struct Relation {
    pub kind: RelationKind,
    /// The whole, the holder of the link, or the subclass.
    pub from: Text,
    pub to: Text,
    /// What `from` calls `to`.
    pub role: Option<Text>,
    /// How many of `to` there are, such as `3` or `0..1`.
    pub multiplicity: Option<Text>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RelationKind {
    Composition,
    /// Also an aggregation.
    Association,
    Generalization,
    Dependency,
}

impl Classifier {
    pub fn new(name: Text) -> Self {
        let (stereotypes, attributes, operations) = Default::default();
        Self { name, kind: ClassifierKind::Class, stereotypes, attributes, operations }
    }

    /// Reads `enum Name { A, B }` or `struct Name { a: u8 }`.
    pub fn parse_one_line(line: &Text) -> Option<Self> {
        let (kind, rest) = match after_keyword(line, "enum") {
            Some(rest) => (ClassifierKind::Enum, rest),
            None => (ClassifierKind::Record, after_any(line, &["struct", "record"])?),
        };
        let (name, rest) = split_word(rest);
        let mut declared = Self { kind, ..Self::new(line.piece(name)?) };
        declared.attributes = Attribute::parse_list(&line.slice(bracketed(rest, '{')?.0));
        Some(declared)
    }

    /// Reads a line of its body: an attribute, an operation, or a condition of the operation above.
    pub fn add_member(&mut self, line: &Text) {
        let mut text = line.trim().trim_end_matches([';', ',']);
        if ["--", "..", "==", "__"].iter().any(|rule| text.starts_with(rule) && text.ends_with(rule)) {
            return;
        }
        if self.operations.last_mut().is_some_and(|operation| operation.conditions.add(line)) {
            return;
        }
        let mut is_public = true;
        loop {
            if let Some(rest) =
                text.strip_prefix(['-', '#']).or_else(|| modifier(text, &["private", "protected"]))
            {
                (text, is_public) = (rest.trim_start(), false);
            } else if let Some(rest) = (text.strip_prefix(['+', '~', '*', '/']))
                .or_else(|| bracketed(text, '{').map(|(_, rest)| rest))
                .or_else(|| Some(text.strip_prefix("<<")?.split_once(">>")?.1))
                .or_else(|| modifier(text, &["pub", "public", "fn", "static", "final", "const", "async"]))
            {
                text = rest.trim_start();
            } else {
                break;
            }
        }
        let Some(member) = line.piece(text) else { return };
        match Signature::parse(&member) {
            _ if self.kind == ClassifierKind::Enum => self.attributes.extend(Attribute::parse_list(&member)),
            Some(signature) => self.operations.push(Signature { is_public, ..signature }),
            None => self.attributes.push(Attribute::parse(&member)),
        }
    }
}

impl Attribute {
    /// Reads `name: Type = value` or `Type name = value`. Only the name is needed.
    pub fn parse(text: &Text) -> Self {
        let (head, value) = split_value(text);
        let (name, ty) = head.split_once(':').filter(|(_, ty)| !ty.starts_with(':')).unwrap_or_else(|| {
            let (ty, name) = split_last_word(head.trim());
            if is_identifier(name) && ty.ends_with([' ', '\t', '*', '&']) {
                (name, ty)
            } else {
                (head, &head[..0])
            }
        });
        Self { name: text.slice(name.trim()), ty: text.piece(ty), value: text.piece(value) }
    }

    pub fn parse_list(text: &Text) -> Vec<Self> {
        split_types(text)
            .into_iter()
            .filter_map(|part| text.piece(part))
            .map(|part| Self::parse(&part))
            .collect()
    }
}

impl Signature {
    /// Reads `name(a: A): Type = result`, with the type also after `->` or before the name.
    pub fn parse(text: &Text) -> Option<Self> {
        let (head, rest) = text.split_at(text.find('(')?);
        let (leading_type, name) = split_last_word(head.trim_end());
        if !is_identifier(name) || head.replace("::", "").contains([':', '=']) {
            return None;
        }
        let (parameters, rest) = bracketed(rest, '(')?;
        let (returns, result) = split_value(rest);
        let returns = returns.strip_prefix(':').or_else(|| returns.strip_prefix("->")).unwrap_or(returns);
        let mut parameters = Attribute::parse_list(&text.slice(parameters));
        parameters.retain(|parameter| parameter.name.trim_start_matches('&') != "self");
        Some(Self {
            name: text.slice(name),
            parameters,
            returns: text.piece(leading_type).or_else(|| text.piece(returns)),
            result: text.piece(result),
            is_public: true,
            conditions: Conditions::default(),
        })
    }
}

impl Conditions {
    /// Reads `pre: condition` or `post: condition`. Returns false for any other line.
    pub fn add(&mut self, line: &Text) -> bool {
        for (keywords, list) in
            [(["pre", "precondition"], &mut self.pre), (["post", "postcondition"], &mut self.post)]
        {
            let rest = after_any(line, &keywords).map(|rest| split_word(rest).1.trim_start());
            if let Some(condition) = rest.and_then(|rest| rest.strip_prefix(':')) {
                list.push(line.slice(condition.trim()));
                return true;
            }
        }
        false
    }
}

impl ClassDiagram {
    /// Reads the OCL in a note: each `context Class::operation`, and the conditions below it.
    pub fn annotate(&mut self, note: &[Text]) {
        let known = self.contracts.len();
        let mut clauses: Vec<Text> = Vec::new();
        for line in note {
            let starts_clause =
                after_any(line, &["context", "inv"]).is_some() || Conditions::default().add(line);
            match clauses.last_mut() {
                Some(last) if !starts_clause => {
                    *last = Text::new(&format!("{last} {line}"), last.span.clone())
                }
                _ => clauses.push(line.clone()),
            }
        }
        for clause in &clauses {
            if let Some((class, rest)) =
                after_keyword(clause, "context").and_then(|rest| rest.split_once("::"))
            {
                let (class, operation) =
                    (clause.slice(class.trim()), clause.slice(split_word(rest.trim()).0));
                self.contracts.push(OclContext { class, operation, conditions: Conditions::default() });
            } else if let Some(context) = self.contracts[known..].last_mut() {
                context.conditions.add(clause);
            }
        }
    }
}

/// The parts between commas, leaving alone those in brackets or in a type's `<...>`.
pub fn split_types(text: &str) -> Vec<&str> {
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0_usize);
    for (at, c) in outer_chars(text) {
        match c {
            '<' if text[..at].ends_with(char::is_alphabetic) => depth += 1,
            '>' => depth = depth.saturating_sub(1),
            ',' if depth == 0 => parts.push(&text[std::mem::replace(&mut start, at + 1)..at]),
            _ => {}
        }
    }
    parts.push(&text[start..]);
    parts
}

/// What follows a word such as `static`, unless that word is the member's name.
fn modifier<'a>(text: &'a str, keywords: &[&str]) -> Option<&'a str> {
    after_any(text, keywords).filter(|rest| rest.starts_with(char::is_alphabetic))
}

fn split_last_word(text: &str) -> (&str, &str) {
    text.split_at(text.trim_end_matches(super::is_word_char).len())
}

/// Splits at the `=` that is not part of `..=`.
fn split_value(text: &str) -> (&str, &str) {
    match outer_chars(text).find(|&(at, c)| c == '=' && !text[..at].ends_with("..")) {
        Some((at, _)) => (&text[..at], &text[at + 1..]),
        None => (text, &text[text.len()..]),
    }
}
