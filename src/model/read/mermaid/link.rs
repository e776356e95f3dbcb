//! The nodes and links of a flowchart, as they are spelled.

use super::{after_style, split_name};
use crate::model::diagram::{bracketed, split_outer};
use crate::model::read::mask;

/// The most bytes in a node's settings, or in a text without quotes.
const MAX_UNQUOTED: usize = 4096;

/// `id`, `id[text]` or `id@{ shape: diam, label: "text" }`.
pub struct Node<'a> {
    pub id: &'a str,
    pub text: Option<&'a str>,
    pub shape: Option<Shape>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Box,
    Decision,
    /// A dot or ring that needs no text to say that the flow starts or ends there.
    Terminal,
    Bar,
}

/// `-->`, `-- text -->` or `-->|text|`, in any stroke.
pub struct Link<'a> {
    /// The name by which it can be styled.
    pub id: Option<&'a str>,
    pub text: Option<&'a str>,
    pub direction: Direction,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Both,
    /// A line without a head.
    Unstated,
    /// It only steers the layout.
    Invisible,
}

/// Each opener before those that it starts with.
const BRACKETS: &[(&str, &[&str], Shape)] = &[
    ("(((", &[")))"], Shape::Box),
    ("((", &["))"], Shape::Box),
    ("([", &["])"], Shape::Box),
    ("(-", &["-)"], Shape::Box),
    ("(", &[")"], Shape::Box),
    ("[[", &["]]"], Shape::Box),
    ("[(", &[")]"], Shape::Box),
    ("[/", &["/]", "\\]"], Shape::Box),
    ("[\\", &["/]", "\\]"], Shape::Box),
    ("[", &["]"], Shape::Box),
    ("{{", &["}}"], Shape::Box),
    ("{", &["}"], Shape::Decision),
    (">", &["]"], Shape::Box),
];

impl<'a> Node<'a> {
    pub fn parse(text: &'a str) -> Option<(Self, &'a str)> {
        let (id, rest) = split_name(text)?;
        let mut node = Self { id, text: None, shape: None };
        let mut rest = rest.trim_start_matches([' ', '\t']);
        let enclosed = |&(open, closers, shape): &(&str, &[&str], Shape)| {
            Some((until(rest.strip_prefix(open)?, closers)?, shape))
        };
        if let Some(((text, after), shape)) = BRACKETS.iter().find_map(enclosed) {
            (node.text, node.shape, rest) = (Some(text), Some(shape), after);
        }
        rest = after_style(rest);
        if let Some(settings) = rest.strip_prefix('@').filter(|settings| settings.starts_with('{')) {
            let (inside, _) = bracketed(reach(settings), '{')?;
            let (settings, after) = (inside, &settings[inside.len() + 2..]);
            split_outer(settings, &[',', '\n']).into_iter().for_each(|setting| node.set(setting));
            rest = after_style(after);
        }
        Some((node, rest))
    }

    fn set(&mut self, setting: &'a str) {
        let Some((key, value)) = setting.split_once(':') else { return };
        let value = value.trim().trim_matches(['"', '\'']);
        match key.trim() {
            "label" => self.text = Some(value),
            "shape" => {
                self.shape = Some(match value {
                    "diam" | "diamond" | "decision" | "question" | "f-circ" | "filled-circle"
                    | "junction" => Shape::Decision,
                    "sm-circ" | "small-circle" | "start" | "fr-circ" | "framed-circle" | "stop" => {
                        Shape::Terminal
                    }
                    "fork" | "join" => Shape::Bar,
                    _ => Shape::Box,
                });
            }
            _ => {}
        }
    }
}

impl<'a> Link<'a> {
    pub fn parse(text: &'a str) -> Option<(Self, &'a str)> {
        let named = split_name(text).and_then(|(id, rest)| Some((id, rest.strip_prefix('@')?)));
        let (id, text) = named.map_or((None, text.trim_start()), |(id, rest)| (Some(id), rest));
        let tail = text.strip_prefix(['<', 'x', 'o']);
        let (mut stroke, mut rest) = split_stroke(tail.unwrap_or(text));
        let mut label = None;
        let has_head = |rest: &str| rest.starts_with(['>', 'x', 'o']);
        if matches!(stroke, "--" | "==" | "-.") && !has_head(rest) {
            let closer = if stroke == "-." { ".-" } else { stroke };
            let (inside, after) = until(rest, &[closer])?;
            (label, (_, rest), stroke) = (Some(inside.trim_end_matches('.')), split_stroke(after), closer);
        }
        let direction = match stroke {
            _ if stroke.len() < 2 => return None,
            _ if stroke.starts_with('~') => Direction::Invisible,
            _ if !has_head(rest) => Direction::Unstated,
            _ if tail.is_some() => Direction::Both,
            _ => Direction::Forward,
        };
        rest = if has_head(rest) { &rest[1..] } else { rest };
        if let Some(piped) = rest.trim_start().strip_prefix('|') {
            let (inside, after) = until(piped, &["|"])?;
            (label, rest) = (Some(inside), after);
        }
        Some((Self { id, text: label, direction }, rest))
    }
}

fn split_stroke(text: &str) -> (&str, &str) {
    text.split_at(text.len() - text.trim_start_matches(['-', '=', '.', '~']).len())
}

/// The text up to the first of `closers`, without its quotes, and what follows. A quoted closer is text.
fn until<'a>(text: &'a str, closers: &[&str]) -> Option<(&'a str, &'a str)> {
    let close = |rest: &'a str| closers.iter().find_map(|closer| rest.strip_prefix(closer));
    if let Some((inside, rest)) = text.trim_start().strip_prefix('"').and_then(|rest| rest.split_once('"'))
        && let Some(rest) = close(rest.trim_start())
    {
        return Some((inside.trim_matches('`'), rest));
    }
    let (length, closer) =
        closers.iter().filter_map(|closer| Some((reach(text).find(closer)?, closer.len()))).min()?;
    Some((&text[..length], &text[length + closer..]))
}

/// As much of `text` as may be unquoted text or settings. An unclosed bracket must not swallow the links below it.
fn reach(text: &str) -> &str {
    let text = &text[..text.floor_char_boundary(MAX_UNQUOTED)];
    let linked = text
        .lines()
        .skip(1)
        .find_map(|line| Some(mask::offset(text, line) + line.find("--").or_else(|| line.find("=="))?));
    &text[..linked.unwrap_or(text.len())]
}
