//! Pieces of Rust that remember which of the user's lines they come from.

use std::ops::Range;

use proc_macro2::{TokenStream, TokenTree};
use syn::parse::Parser;

use crate::diagnostic::Diagnostic;
use crate::source::Span;

#[derive(Clone, Debug)]
pub struct Snippet {
    pub text: String,
    /// The binding that gives it, or the part of the model from which convention does.
    pub origin: Span,
}

/// An identifier or a tuple index, by how it is used.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Word {
    pub name: String,
    pub role: Role,
    pub range: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// `x.name`, or `name:` in braces.
    Field,
    /// `x.name(..)` or `X::name`.
    Member,
    /// `name::`, or a name alone.
    Free { starts_path: bool },
}

impl Word {
    pub fn is_free(&self) -> bool {
        matches!(self.role, Role::Free { .. })
    }
}

impl Snippet {
    pub fn new(text: impl Into<String>, origin: &Span) -> Self {
        Self { text: text.into(), origin: origin.clone() }
    }

    /// Statements, the last of which may be an expression.
    pub fn statements(text: &str, origin: Span) -> Result<Self, Diagnostic> {
        let parsed = syn::Block::parse_within.parse_str(&format!("{text}\n;")).map(drop);
        Self::checked(text, origin, parsed, "Rust code")
    }

    pub fn pattern(text: &str, origin: Span) -> Result<Self, Diagnostic> {
        Self::checked(text, origin, syn::Pat::parse_multi.parse_str(text).map(drop), "a Rust pattern")
    }

    /// In a form that can stand wherever an operand can.
    pub fn operand(&self) -> String {
        use syn::Expr::{Call, Field, Index, MethodCall, Path};
        match syn::parse_str(&self.text) {
            // A line comment would swallow what follows.
            _ if self.text.contains("//") => format!("({{ {}\n}})", self.text),
            Ok(Call(_) | Field(_) | Index(_) | MethodCall(_) | Path(_)) => self.text.trim().to_owned(),
            Ok(_) => format!("({})", self.text),
            Err(_) => format!("({{ {} }})", self.text),
        }
    }

    /// With each variable that `replacement` knows replaced.
    pub fn substitute(&self, replacement: impl Fn(&str) -> Option<String>) -> Self {
        let mut text = self.text.clone();
        for word in words(&self.text).into_iter().rev() {
            if word.role == (Role::Free { starts_path: false })
                && let Some(new) = replacement(&word.name)
            {
                text.replace_range(word.range, &new);
            }
        }
        Self::new(text, &self.origin)
    }

    /// With `self` standing for this place.
    pub fn on(&self, place: &str) -> Self {
        self.substitute(|name| (name == "self").then(|| place.to_owned()))
    }

    fn checked(text: &str, origin: Span, parsed: syn::Result<()>, what: &str) -> Result<Self, Diagnostic> {
        match parsed {
            Ok(()) => Ok(Self { text: text.to_owned(), origin }),
            Err(error) => {
                Err(Diagnostic::error(format!("this is not {what}")).at(&origin).label(error.to_string()))
            }
        }
    }
}

/// In order. Empty if the text does not lex.
pub fn words(text: &str) -> Vec<Word> {
    let mut words = Vec::new();
    collect(text.parse().unwrap_or_default(), &mut words);
    words
}

fn collect(tokens: TokenStream, words: &mut Vec<Word>) {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let is = |at: usize, wanted: char| matches!(tokens.get(at), Some(TokenTree::Punct(p)) if p.as_char() == wanted);
    for (at, token) in tokens.iter().enumerate() {
        let follows_dot = is(at.wrapping_sub(1), '.') && !is(at.wrapping_sub(2), '.');
        let starts_path = is(at + 1, ':') && is(at + 2, ':');
        let is_called = starts_path
            || matches!(tokens.get(at + 1), Some(TokenTree::Group(group)) if group.delimiter() == proc_macro2::Delimiter::Parenthesis);
        let role = match token {
            TokenTree::Group(group) => {
                collect(group.stream(), words);
                continue;
            }
            TokenTree::Ident(_) if follows_dot && is_called => Role::Member,
            TokenTree::Ident(_) | TokenTree::Literal(_) if follows_dot => Role::Field,
            TokenTree::Ident(_) if is(at.wrapping_sub(1), ':') && is(at.wrapping_sub(2), ':') => Role::Member,
            TokenTree::Ident(_) if is(at + 1, ':') && !starts_path => Role::Field,
            TokenTree::Ident(_) => Role::Free { starts_path },
            _ => continue,
        };
        let name = token.to_string().trim_start_matches("r#").to_owned();
        words.push(Word { name, role, range: token.span().byte_range() });
    }
}

/// A model's name as a Rust identifier.
pub fn identifier(name: &str) -> String {
    // Syn lets `gen` pass, which edition 2024 reserves.
    let is_valid = |name: &str| name != "gen" && syn::parse_str::<syn::Ident>(name).is_ok();
    let snake = heck::AsSnakeCase(name).to_string();
    [name.to_owned(), format!("r#{name}"), snake.clone()]
        .into_iter()
        .find(|name| is_valid(name))
        .unwrap_or_else(|| format!("_{snake}_"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::SourceFile;

    fn snippet(text: &str) -> Snippet {
        Snippet::new(text, &SourceFile::new("mutarena.toml", "").span(0..0))
    }

    #[test]
    fn self_is_replaced_only_as_a_variable() {
        let replaced = snippet(r#"self::f(&self.é, "self", 0..self.n)"#).on("a.b");
        assert_eq!(replaced.text, r#"self::f(&a.b.é, "self", 0..a.b.n)"#);
    }

    #[test]
    fn an_operand_keeps_its_meaning_beside_any_operator() {
        let operands = ["a.b", "a + b", "f(); g()"].map(|text| snippet(text).operand());
        assert_eq!(operands, ["a.b", "(a + b)", "({ f(); g() })"]);
    }

    #[test]
    fn any_name_becomes_an_identifier() {
        assert_eq!(
            ["id", "type", "power-on", "self", "2nd"].map(identifier),
            ["id", "r#type", "power_on", "_self_", "_2nd_"]
        );
    }
}
