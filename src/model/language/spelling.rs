//! Respells OCL and JavaScript as Rust, so that syn parses them all, and maps places back.

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use syn::parse::Parser;

use super::Checked;
use crate::diagnostic::Diagnostic;
use crate::model::diagram::{MAX_NESTING, Text, after_keyword, is_word_char, split_word, too_deep};
use crate::source::Span;

/// The most tokens in one guard, action or expression.
pub const MAX_TOKENS: usize = 2_000;

/// What `x@pre` becomes a field of.
pub const BEFORE: &str = "__pre";

/// Words that Rust reserves and that a model is free to use as names.
const RESERVED: &[&str] = &[
    "abstract", "async", "await", "become", "box", "break", "const", "continue", "do", "dyn", "enum",
    "extern", "final", "fn", "gen", "impl", "loop", "macro", "move", "override", "priv", "pub", "ref",
    "static", "struct", "trait", "try", "type", "typeof", "unsafe", "use", "virtual", "where", "yield",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    /// `=` compares. `implies` is respelt `=` and `xor` `^=`, which bind as loosely.
    Expression,
    /// `=` assigns. `raise` is respelt `yield`.
    Statements,
}

/// A piece of text at its place.
pub struct Source {
    pub text: Text,
    spelt: Rc<Spelt>,
}

/// What has been parsed, so that a text that recurs, or is lowered again, is parsed once.
#[derive(Default)]
pub struct Sources([FxHashMap<String, Rc<Spelt>>; 2]);

#[derive(Default)]
struct Spelt {
    rust: String,
    /// For each byte of `rust`, the start and end in the text of the token that it came from.
    origins: Vec<(u32, u32)>,
    expression: OnceCell<syn::Result<syn::Expr>>,
    statements: OnceCell<syn::Result<Vec<syn::Stmt>>>,
}

impl Sources {
    pub fn get(&mut self, text: &Text, mode: Mode) -> Checked<Source> {
        let known = &mut self.0[mode as usize];
        let spelt = match known.get(&**text) {
            Some(spelt) => Rc::clone(spelt),
            None => Rc::clone(known.entry(text.to_string()).or_insert(Rc::new(Spelt::new(text, mode)?))),
        };
        Ok(Source { text: text.clone(), spelt })
    }
}

impl Spelt {
    fn new(text: &Text, mode: Mode) -> Checked<Self> {
        let mut source = Self::default();
        let mut speller = Speller { mode, has_then: text.contains("then"), ..Speller::new() };
        let (mut rest, mut count) = (text.trim_start(), 0);
        while !rest.is_empty() {
            let (token, after) = rest.split_at(token_length(rest));
            let start = (text.len() - rest.len()) as u32;
            let known = source.rust.len();
            speller.spell(token, after, &mut source.rust);
            rest = after.trim_start();
            source.rust.extend((rest.len() < after.len()).then_some(' '));
            source.origins.extend((known..source.rust.len()).map(|_| (start, start + token.len() as u32)));
            speller.previous = token;
            count += 1;
            if speller.depth > MAX_NESTING {
                return Err(too_deep(&text.span));
            }
            if count > MAX_TOKENS {
                return Err(
                    Diagnostic::error(format!("this is longer than {MAX_TOKENS} tokens")).at(&text.span)
                );
            }
        }
        Ok(source)
    }
}

impl Source {
    pub fn expression(&self) -> Checked<&syn::Expr> {
        let parsed = self.spelt.expression.get_or_init(|| syn::parse_str(&self.spelt.rust));
        parsed.as_ref().map_err(|error| self.error(error))
    }

    pub fn statements(&self) -> Checked<&[syn::Stmt]> {
        let parse = || syn::Block::parse_within.parse_str(&format!("{};", self.spelt.rust));
        self.spelt.statements.get_or_init(parse).as_deref().map_err(|error| self.error(error))
    }

    pub fn place(&self, span: proc_macro2::Span) -> Span {
        self.text.place(self.origin(span))
    }

    /// The words that were written for a node.
    pub fn original(&self, span: proc_macro2::Span) -> String {
        self.text.slice(&self.text[self.origin(span)]).words()
    }

    fn origin(&self, span: proc_macro2::Span) -> std::ops::Range<usize> {
        let range = span.byte_range();
        let last = range
            .end
            .min(self.spelt.origins.len())
            .checked_sub(1)
            .and_then(|last| self.spelt.origins.get(last));
        match self.spelt.origins.get(range.start).zip(last).filter(|_| !range.is_empty()) {
            Some((&(start, _), &(_, end))) => start as usize..end as usize,
            None => 0..self.text.len(),
        }
    }

    pub fn error(&self, error: &syn::Error) -> Diagnostic {
        let cause = error.to_string();
        let cause = if cause.starts_with("cannot parse") {
            "a bracket, quote or character is out of place"
        } else {
            &cause
        };
        Diagnostic::error(format!("cannot read this: {cause}")).at(&self.place(error.span()))
    }
}

struct Speller<'a> {
    mode: Mode,
    /// Whether conditionals are OCL's `if a then b else c endif`.
    has_then: bool,
    previous: &'a str,
    depth: usize,
    /// Whether the next `=` belongs to a `let`.
    in_let: bool,
    /// Whether the statement so far could be a place, so that `=` would assign to it.
    may_assign: bool,
}

impl Speller<'_> {
    fn new() -> Self {
        Self {
            mode: Mode::Expression,
            has_then: false,
            previous: "",
            depth: 0,
            in_let: false,
            may_assign: false,
        }
    }

    fn spell(&mut self, token: &str, after: &str, rust: &mut String) {
        let starts_statement = self.mode == Mode::Statements
            && matches!(self.previous, "" | ";" | "{" | "}" | "," | "=>" | "then" | "else");
        let follows_operand =
            self.previous.ends_with(|c| is_word_char(c) || matches!(c, ')' | ']' | '"' | '\''));
        let next = after.trim_start();
        let precedes_name = next.starts_with(char::is_alphabetic);
        let is_member = matches!(self.previous, "." | "->" | "::");
        let word = if token.len() <= "implies".len() && !is_member {
            token.to_ascii_lowercase()
        } else {
            String::new()
        };
        let is_ocl_if = self.has_then;
        match token {
            "(" | "[" | "{" => self.depth += 1,
            ")" | "]" | "}" => self.depth = self.depth.saturating_sub(1),
            _ => {}
        }
        self.in_let |= token == "let";
        let may_assign = self.may_assign;
        self.may_assign = (starts_statement || may_assign)
            && !token.ends_with('=')
            && !matches!(token, "if" | "match" | "return" | "(");
        let spelt = match (token, &*word) {
            ("=", _) if std::mem::take(&mut self.in_let) => "=",
            ("=", _) if !may_assign => "==",
            (":=", _) => "=",
            ("===", _) => "==",
            ("!==" | "<>" | "≠", _) => "!=",
            ("≤", _) => "<=",
            ("≥", _) => ">=",
            ("->", _) => ".",
            ("@pre", _) => return rust.extend([".", BEFORE]),
            ("++", _) if follows_operand => "+= 1",
            ("--", _) if follows_operand && (next.is_empty() || next.starts_with([';', ',', '}'])) => "-= 1",
            (",", _) if self.mode == Mode::Statements && self.depth == 0 => ";",
            ("^", _) if starts_statement => "yield ",
            ("raise" | "send" | "emit", _)
                if starts_statement && (precedes_name || next.starts_with("(\"")) =>
            {
                "yield "
            }
            ("var", _) if starts_statement && precedes_name => "",
            ("this" | "global", _) if next.starts_with('.') && !is_member => "self",
            ("null", _) => "None",
            (_, "and") => "&&",
            (_, "or") => "||",
            (_, "not") => "!",
            (_, "xor") => "^=",
            (_, "implies") => "=",
            (_, "true") => "true",
            (_, "false") => "false",
            ("mod", _) if follows_operand => "%",
            ("div", _) if follows_operand => "/",
            ("if", _) if is_ocl_if && after.contains("endif") => "(if",
            ("then", _) if is_ocl_if && after.contains("endif") => "{",
            ("else", _) if is_ocl_if && after.contains("endif") => "} else {",
            ("endif", _) if is_ocl_if => "})",
            _ if RESERVED.contains(&token) => return rust.extend(["r#", token]),
            _ if token.len() > 1 && token.starts_with('\'') => {
                return rust.push_str(&format!("{:?}", &token[1..token.len() - 1]));
            }
            _ => token,
        };
        rust.push_str(spelt);
    }
}

fn token_length(text: &str) -> usize {
    const OPERATORS: &[&str] = &[
        "===", "!==", "..=", "==", "!=", "<>", "<=", ">=", "=>", ":=", "::", "->", "++", "--", "+=", "-=",
        "*=", "/=", "%=", "|=", "&=", "..",
    ];
    let first = text.chars().next().unwrap_or_default();
    let mut is_escaped = false;
    let closes = |c| {
        let closes = c == first && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        closes
    };
    match first {
        '"' | '\'' => text[1..].find(closes).map_or(1, |end| end + 2),
        '@' if after_keyword(text, "@pre").is_some() => "@pre".len(),
        _ if is_word_char(first) => split_word(text).0.len(),
        _ => OPERATORS
            .iter()
            .find(|operator| text.starts_with(**operator))
            .map_or(first.len_utf8(), |found| found.len()),
    }
}
