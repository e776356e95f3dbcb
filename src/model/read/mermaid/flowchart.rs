//! Mermaid's flowcharts, as activity diagrams.

use rustc_hash::{FxHashMap, FxHashSet};

use super::link::{Direction, Link, Node, Shape};
use super::{is_styling, shown, split_name};
use crate::diagnostic::Diagnostic;
use crate::model::diagram::{
    ActivityDiagram, MAX_NESTING, PlaceId, PlaceKind, Text, after_any, after_keyword, folded, too_deep,
};
use crate::model::read::plantuml::{unclosed, unreadable};
use crate::model::read::{MAX_COPIES, Reading, mask, too_many_copies};
use crate::source::Span;

pub fn read(body: &Text, reading: &mut Reading) -> ActivityDiagram {
    let mut reader = Reader::default();
    let is_orientation = |rest: &&str| rest.trim_start_matches([' ', '\t']).starts_with(['\n', '\r', ';']);
    let oriented = after_any(body, &["TB", "TD", "BT", "LR", "RL", "BR"]).map(|_| &body.trim_start()[2..]);
    let mut rest = oriented.filter(|rest| is_orientation(rest) || rest.trim().is_empty()).unwrap_or(body);
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() || c == ';');
        if rest.is_empty() {
            break;
        }
        let line = rest[..rest.find(['\n', ';']).unwrap_or(rest.len())].trim_end();
        rest = match reader.statement(body, rest, &body.slice(line)) {
            Ok(rest) => rest,
            Err(error) => {
                reading.diagnostics.push(error);
                if reader.open.len() > MAX_NESTING || reader.copies > MAX_COPIES {
                    return ActivityDiagram::default();
                }
                next_line(rest)
            }
        };
    }
    reading.diagnostics.extend(reader.open.last().map(|(opener, _)| unclosed(opener, "end")));
    reading.diagnostics.extend(reader.headless.as_ref().map(|span| {
        Diagnostic::warning("assumed that lines without a head, such as this, lead from left to right")
            .at(span)
    }));
    reader.finish().unwrap_or_else(|error| {
        reading.diagnostics.push(error);
        ActivityDiagram::default()
    })
}

#[derive(Default)]
struct Reader<'a> {
    nodes: Vec<Drawn>,
    ids: FxHashMap<&'a str, usize>,
    link_ids: FxHashSet<&'a str>,
    arrows: Vec<Arrow>,
    /// The nodes in each subgraph.
    groups: FxHashMap<&'a str, Vec<usize>>,
    open: Vec<(Text, &'a str)>,
    headless: Option<Span>,
    /// How many arrows `&` and subgraphs have multiplied.
    copies: usize,
}

struct Drawn {
    id: Text,
    text: Option<Text>,
    shape: Shape,
}

struct Arrow {
    source: usize,
    target: usize,
    label: Option<Text>,
    span: Span,
}

impl<'a> Reader<'a> {
    /// Reads the statement that `text` starts with, of which `line` is the first line. Returns the rest.
    fn statement(&mut self, body: &Text, text: &'a str, line: &Text) -> Result<&'a str, Diagnostic> {
        let after_line = &text[line.len()..];
        if let Some(header) = after_keyword(&text[..line.len()], "subgraph") {
            self.open.push((line.clone(), split_name(header).map_or(header, |(id, _)| id)));
            // The title may hold a semicolon.
            let rest = if header.contains(['[', '"']) { next_line(text) } else { after_line };
            if self.open.len() > MAX_NESTING { Err(too_deep(&line.span)) } else { Ok(rest) }
        } else if &**line == "end" || line.eq_ignore_ascii_case("end") && !self.open.is_empty() {
            self.open
                .pop()
                .ok_or_else(|| Diagnostic::error("this `end` closes no subgraph").at(&line.span))?;
            Ok(after_line)
        } else if is_styling(line) || after_keyword(line, "class").and_then(split_name).is_some() {
            Ok(if line.contains('"') { next_line(text) } else { after_line })
        } else {
            let rest = self.chain(body, text, line);
            match rest {
                _ if self.copies > MAX_COPIES => Err(too_many_copies(&line.span)),
                Some(rest) => Ok(rest),
                None => {
                    Err(unreadable(line, "a flowchart").label("expected nodes and links, such as `a --> b`"))
                }
            }
        }
    }

    fn chain(&mut self, body: &Text, text: &'a str, line: &Text) -> Option<&'a str> {
        let (mut sources, mut rest) = self.nodes(body, text)?;
        while let Some((link, after)) = Link::parse(rest) {
            let (targets, after) = self.nodes(body, after)?;
            self.link_ids.extend(link.id);
            self.copies += (sources.len() * targets.len()).saturating_sub(1);
            if self.copies > MAX_COPIES {
                return None;
            }
            if link.direction == Direction::Unstated {
                self.headless.get_or_insert_with(|| line.span.clone());
            }
            let label = link.text.and_then(|text| shown(body, text));
            for (&left, &right) in
                sources.iter().flat_map(|left| targets.iter().map(move |right| (left, right)))
            {
                let ways = match link.direction {
                    Direction::Invisible => 0,
                    Direction::Forward | Direction::Unstated => 1,
                    Direction::Both => 2,
                };
                for (source, target) in [(left, right), (right, left)].into_iter().take(ways) {
                    self.arrows.push(Arrow { source, target, label: label.clone(), span: line.span.clone() });
                }
            }
            (sources, rest) = (targets, after);
        }
        let read = &text[..mask::offset(text, rest)];
        (rest.is_empty() || rest.starts_with(';') || read[read.trim_end().len()..].contains('\n'))
            .then_some(rest)
    }

    /// Reads `a & b[text]`.
    fn nodes(&mut self, body: &Text, mut text: &'a str) -> Option<(Vec<usize>, &'a str)> {
        let mut found = Vec::new();
        loop {
            let (node, rest) = Node::parse(text)?;
            if !self.link_ids.contains(node.id) {
                found.push(self.node(body, &node));
            }
            match rest.strip_prefix('&') {
                Some(more) => text = more,
                None => return Some((found, rest)),
            }
        }
    }

    fn node(&mut self, body: &Text, node: &Node<'a>) -> usize {
        let at = *self.ids.entry(node.id).or_insert_with(|| {
            self.nodes.push(Drawn { id: body.slice(node.id), text: None, shape: Shape::Box });
            self.nodes.len() - 1
        });
        let drawn = &mut self.nodes[at];
        drawn.shape = node.shape.unwrap_or(drawn.shape);
        if let Some(text) = node.text {
            drawn.text = Some(shown(body, text).unwrap_or_else(|| body.slice(&text[..0])));
        }
        for (_, group) in self.open.iter().filter(|(_, group)| *group != node.id) {
            self.groups.entry(group).or_default().push(at);
        }
        at
    }

    fn finish(mut self) -> Result<ActivityDiagram, Diagnostic> {
        let is_group: Vec<bool> = self.nodes.iter().map(|node| self.groups.contains_key(&*node.id)).collect();
        let mut neighbours = vec![[Vec::new(), Vec::new()]; self.nodes.len()];
        for arrow in &self.arrows {
            neighbours[arrow.source][0].push(arrow.target);
            neighbours[arrow.target][1].push(arrow.source);
        }
        // An arrow leaves a subgraph from its last nodes (side 0), and enters at its first (side 1).
        let ends = |node: usize, side: usize| {
            let Some(members) = self.groups.get(&*self.nodes[node].id) else { return vec![node] };
            let mut members: Vec<usize> =
                members.iter().copied().filter(|&member| !is_group[member]).collect();
            members.sort_unstable();
            members.dedup();
            let is_inside = |other: &usize| members.binary_search(other).is_ok();
            let outermost = members.iter().filter(|&&member| !neighbours[member][side].iter().any(is_inside));
            let outermost: Vec<usize> = outermost.copied().collect();
            if outermost.is_empty() { members.into_iter().take(1).collect() } else { outermost }
        };
        let ends: Vec<_> = (0..self.nodes.len()).map(|node| [ends(node, 0), ends(node, 1)]).collect();
        let (mut flows, mut degrees) = (Vec::new(), vec![(0, 0); self.nodes.len()]);
        for arrow in &self.arrows {
            let (sources, targets) = (&ends[arrow.source][0], &ends[arrow.target][1]);
            self.copies += (sources.len() * targets.len()).saturating_sub(1);
            if self.copies > MAX_COPIES {
                return Err(too_many_copies(&arrow.span));
            }
            for &source in sources {
                for &target in targets {
                    degrees[source].1 += 1;
                    degrees[target].0 += 1;
                    flows.push((source, target, arrow));
                }
            }
        }
        let mut diagram = ActivityDiagram::default();
        let mut places = vec![PlaceId::new(0); self.nodes.len()];
        for (at, node) in self.nodes.iter().enumerate().filter(|&(at, _)| !is_group[at]) {
            places[at] = node.place(&mut diagram, degrees[at]);
        }
        for (source, target, arrow) in flows {
            diagram.connect(places[source], places[target], arrow.label.clone(), &arrow.span);
        }
        Ok(diagram)
    }
}

impl Drawn {
    fn place(&self, diagram: &mut ActivityDiagram, (incoming, outgoing): (usize, usize)) -> PlaceId {
        let text = self.text.as_ref().unwrap_or(&self.id);
        let says = |words: &[&str]| self.shape == Shape::Terminal || words.contains(&&*folded(text));
        let kind = match self.shape {
            Shape::Decision => PlaceKind::Branch,
            Shape::Bar if outgoing > 1 => PlaceKind::Fork,
            Shape::Bar => PlaceKind::Join,
            _ if incoming == 0 && says(&["", "start", "begin"]) => PlaceKind::Start,
            _ if outgoing == 0 && says(&["", "end", "stop", "done"]) => PlaceKind::End,
            _ if says(&[""]) => PlaceKind::Branch,
            _ => PlaceKind::Action,
        };
        let shown = match kind {
            PlaceKind::Action => Some(text),
            PlaceKind::Branch => self.text.as_ref().filter(|text| !text.is_empty()),
            _ => None,
        };
        let place = diagram.add(kind, None, &self.id.span);
        let place_at = &mut diagram.places[place];
        // Lines such as `in: link` below an action's name are its variables.
        place_at.text = shown.and_then(|text| {
            let name: Vec<_> = text.lines().filter(|line| !place_at.variables.add(line)).collect();
            let name = Text::new(&name.join("\n"), text.span.clone());
            name.piece(&name).or_else(|| Some(text.clone()))
        });
        place
    }
}

fn next_line(text: &str) -> &str {
    &text[text.find('\n').unwrap_or(text.len())..]
}
