//! GraphWalker's JSON, with each value kept in its place.

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::diagnostic::Diagnostic;
use crate::model::diagram::Text;
use crate::model::read::mask;

#[derive(Deserialize)]
pub struct File<'a> {
    #[serde(borrow)]
    pub models: Vec<Graph<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Graph<'a> {
    #[serde(borrow)]
    pub name: Option<Scalar<'a>>,
    pub start_element_id: Option<Scalar<'a>>,
    pub actions: Option<Vec<Scalar<'a>>>,
    pub vertices: Option<Vec<Element<'a>>>,
    pub edges: Option<Vec<Element<'a>>>,
}

/// A vertex or an edge.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Element<'a> {
    #[serde(borrow)]
    pub id: Option<Scalar<'a>>,
    pub name: Option<Scalar<'a>>,
    pub shared_state: Option<Scalar<'a>>,
    pub source_vertex_id: Option<Scalar<'a>>,
    pub target_vertex_id: Option<Scalar<'a>>,
    pub guard: Option<Scalar<'a>>,
    pub actions: Option<Vec<Scalar<'a>>>,
    pub requirements: Option<Vec<String>>,
    properties: Option<Properties>,
}

#[derive(Clone, Copy, Deserialize)]
pub struct Scalar<'a>(#[serde(borrow)] &'a RawValue);

#[derive(Deserialize)]
struct Properties {
    blocked: Option<serde_json::Value>,
}

/// GraphWalker's parser allows comments, and its own models start with one.
pub fn without_comments(text: &Text) -> Text {
    let (mut parts, mut rest) = (Vec::new(), &**text);
    while let Some(at) = rest.find(['"', '/']) {
        let (kept, skipped) = match rest[at..].strip_prefix('"') {
            Some(string) => (at + 1 + string_length(string), 0),
            None if rest[at..].starts_with("//") => (at, rest[at..].find('\n').unwrap_or(rest.len() - at)),
            None if rest[at..].starts_with("/*") => match rest[at + 2..].find("*/") {
                Some(length) => (at, length + 4),
                None => break,
            },
            None => (at + 1, 0),
        };
        parts.push(&rest[..kept]);
        rest = &rest[kept + skipped..];
    }
    mask::keeping(text, parts.into_iter().chain([rest]))
}

pub fn parse(text: &Text) -> Result<File<'_>, Diagnostic> {
    serde_json::from_str(text).map_err(|error| {
        let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or(&text[text.len()..]);
        let rest = &line[line.floor_char_boundary(error.column().saturating_sub(1))..];
        let place = text.slice(&rest[..rest.ceil_char_boundary(rest.len().min(1))]);
        Diagnostic::error(format!("this is no GraphWalker model: {error}")).at(&place.span)
    })
}

impl Element<'_> {
    pub fn is_blocked(&self) -> bool {
        let blocked = self.properties.as_ref().and_then(|properties| properties.blocked.as_ref());
        blocked.is_some_and(|blocked| *blocked == true || *blocked == "true")
    }
}

impl Scalar<'_> {
    /// What it says, unless that is blank. `source` is the text that was parsed.
    pub fn text(self, source: &Text) -> Option<Text> {
        let raw = self.0.get();
        let Ok(content) = serde_json::from_str::<String>(raw) else { return source.piece(raw) };
        let text = Text::new(&content, source.slice(&raw[1..raw.len() - 1]).span);
        text.piece(&text)
    }
}

/// The bytes up to and with the closing quote.
fn string_length(string: &str) -> usize {
    let mut is_escaped = false;
    let end = string.find(|c| {
        let closes = c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        closes
    });
    end.map_or(string.len(), |at| at + 1)
}
