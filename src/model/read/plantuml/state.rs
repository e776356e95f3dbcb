//! PlantUML's state diagrams.

use rustc_hash::{FxHashMap, FxHashSet};

use super::lines::Item;
use super::scan::{self, Declaration, Link};
use super::{unclosed, unreadable};
use crate::diagnostic::Diagnostic;
use crate::model::diagram::{
    Edge, Label, MAX_NESTING, StateDiagram, Text, VertexId, VertexKind, after_any, after_keyword, too_deep,
};
use crate::model::read::Reading;

pub fn read(items: &[Item], reading: &mut Reading) -> StateDiagram {
    let mut reader = Reader::default();
    for item in items {
        match item {
            Item::Line(line) => reading.report(reader.line(line)),
            Item::Note { alias, lines, .. } => {
                reader.notes.extend(alias.clone());
                reader.diagram.annotate(lines);
            }
        }
    }
    reading.diagnostics.extend(reader.blocks.last().map(|block| unclosed(&block.opener, "}")));
    reader.diagram
}

#[derive(Default)]
struct Reader {
    diagram: StateDiagram,
    names: FxHashMap<String, VertexId>,
    /// The initial, final and history states of each scope.
    unnamed: FxHashMap<(Option<VertexId>, &'static str), VertexId>,
    /// States that only arrows have placed, which a declaration may yet move.
    movable: FxHashSet<VertexId>,
    notes: FxHashSet<String>,
    blocks: Vec<Block>,
    /// The state or region that new states go in.
    scope: Option<VertexId>,
}

struct Block {
    opener: Text,
    /// `None` for a frame, which only groups.
    state: Option<VertexId>,
    outer_scope: Option<VertexId>,
}

impl Reader {
    fn line(&mut self, line: &Text) -> Result<(), Diagnostic> {
        if let Some(link) = Link::parse(line) {
            self.link(line, &link)
        } else if &**line == "}" || after_keyword(line, "end state") == Some("") {
            let block =
                self.blocks.pop().ok_or_else(|| Diagnostic::error("this closes no state").at(&line.span))?;
            self.scope = block.outer_scope;
            Ok(())
        } else if line.len() >= 2 && (line.chars().all(|c| c == '-') || line.chars().all(|c| c == '|')) {
            self.next_region(line);
            Ok(())
        } else if let Some(declaration) = after_keyword(line, "state")
            .filter(|rest| scan::starts_with_name(rest))
            .and_then(Declaration::parse)
        {
            self.declare(line, &declaration)
        } else if after_any(line, &["frame", "together"]).is_some() && line.ends_with('{') {
            self.blocks.push(Block { opener: line.clone(), state: None, outer_scope: self.scope });
            Ok(())
        } else {
            self.description(line).ok_or_else(|| {
                unreadable(line, "a state").label("expected a state or an arrow, such as `A --> B : event`")
            })
        }
    }

    fn link(&mut self, line: &Text, link: &Link) -> Result<(), Diagnostic> {
        let (source, target) = link.ends();
        if self.notes.contains(source) || self.notes.contains(target) {
            return Ok(());
        }
        if link.line.is_hidden {
            for end in [source, target].into_iter().filter(|end| !end.ends_with(']')) {
                self.named(line, end);
            }
            return Ok(());
        }
        if link.line.left_head.starts_with('<') == link.line.right_head.starts_with('>') {
            return Err(Diagnostic::error("a transition points one way").at(&line.span).label("write `-->`"));
        }
        let source = self.end(line, source, VertexKind::Initial);
        let target = self.end(line, target, VertexKind::Final);
        if self.diagram.vertices[source].kind == VertexKind::Initial
            && self.diagram.vertices[target].parent == self.scope
            && self.scope.is_some()
        {
            self.movable.remove(&target);
        }
        self.stereotype(target, &link.decoration.stereotypes);
        let label = link.label(line).map(|label| Label::parse(&label)).unwrap_or_default();
        self.diagram.edges.push(Edge::new(source, vec![target], label, line.span.clone()));
        Ok(())
    }

    fn declare(&mut self, line: &Text, declaration: &Declaration) -> Result<(), Diagnostic> {
        let state = self.named(line, declaration.name);
        let encloses_scope =
            self.scope.is_some_and(|scope| self.diagram.lineage(scope).any(|outer| outer == state));
        let rest = declaration.decoration.rest;
        let opens = rest == "{" || rest.eq_ignore_ascii_case("begin");
        if (opens || self.scope.is_some()) && self.movable.remove(&state) && !encloses_scope {
            self.diagram.vertices[state].parent = self.scope;
        }
        self.movable.remove(&state);
        self.stereotype(state, &declaration.decoration.stereotypes);
        if opens {
            self.blocks.push(Block { opener: line.clone(), state: Some(state), outer_scope: self.scope });
            if self.blocks.len() > MAX_NESTING {
                return if self.blocks.len() == MAX_NESTING + 1 { Err(too_deep(&line.span)) } else { Ok(()) };
            }
            self.scope = Some(state);
        } else if let Some(text) = rest.strip_prefix(':') {
            self.describe(state, line, text);
        } else if !rest.chars().all(|c| matches!(c, '{' | '}' | ' ' | ';')) {
            return Err(unreadable(&line.slice(rest), "a state"));
        }
        Ok(())
    }

    fn description(&mut self, line: &Text) -> Option<()> {
        let (name, text) = match scan::quoted(line) {
            Some((name, rest)) => (name, rest.strip_prefix(':')?),
            None => line
                .split_once(':')
                .filter(|(name, _)| scan::name(name).is_some_and(|(_, rest)| rest.is_empty()))?,
        };
        // People write `entry: ...` inside a state's braces, though PlantUML draws a state of that name.
        let enclosing = self.blocks.last().and_then(|block| block.state);
        let is_behaviour = after_any(name, &["entry", "exit", "do", "on entry", "on exit"]) == Some("");
        match enclosing.filter(|_| is_behaviour && !self.names.contains_key(name.trim())) {
            Some(state) => self.describe(state, line, line),
            None => {
                let state = self.named(line, name.trim());
                self.describe(state, line, text);
            }
        }
        Some(())
    }

    fn describe(&mut self, state: VertexId, line: &Text, text: &str) {
        let Some(text) = scan::label(line, text) else { return };
        // A line break starts a new behaviour only where the next line reads as one.
        let mut starts: Vec<usize> = vec![0];
        let breaks = text.match_indices('\n').map(|(at, _)| at + 1);
        starts.extend(breaks.filter(|&at| {
            let next = text[at..].lines().next().unwrap_or_default().trim();
            after_any(next, &["entry", "exit", "do"]).is_some()
                || !next.starts_with(['[', '/']) && next.contains(" / ")
        }));
        for (index, &start) in starts.iter().enumerate() {
            if let Some(part) = text.piece(&text[start..*starts.get(index + 1).unwrap_or(&text.len())]) {
                self.diagram.describe(state, &part);
            }
        }
    }

    /// The first separator also makes a region of what came before it.
    fn next_region(&mut self, line: &Text) {
        let owner = self.blocks.iter().rev().find_map(|block| block.state);
        let region = |diagram: &mut StateDiagram| {
            diagram.add(Text::new("", line.span.clone()), VertexKind::Region, owner)
        };
        if self.scope == owner {
            let first = region(&mut self.diagram);
            for vertex in self.diagram.vertices.iter_mut().filter(|vertex| vertex.parent == owner) {
                if !matches!(vertex.kind, VertexKind::EntryPoint | VertexKind::ExitPoint | VertexKind::Region)
                {
                    vertex.parent = Some(first);
                }
            }
        }
        self.scope = Some(region(&mut self.diagram));
    }

    /// `star` is what `[*]` means at this end of an arrow.
    fn end(&mut self, line: &Text, name: &str, star: VertexKind) -> VertexId {
        let Some((owner, mark)) = name.strip_suffix(']').and_then(|name| name.rsplit_once('[')) else {
            return self.named(line, name);
        };
        let (key, kind) = match mark {
            "*" => (if star == VertexKind::Initial { "initial" } else { "final" }, star),
            "H" | "h" => ("shallow", VertexKind::ShallowHistory),
            "H*" | "h*" => ("deep", VertexKind::DeepHistory),
            _ => return self.named(line, name),
        };
        let scope = if owner.is_empty() { self.scope } else { Some(self.named(line, owner)) };
        *self.unnamed.entry((scope, key)).or_insert_with(|| self.diagram.add(line.slice(name), kind, scope))
    }

    fn named(&mut self, line: &Text, name: &str) -> VertexId {
        let name = scan::bare(name);
        if let Some(&known) = self.names.get(name) {
            return known;
        }
        let qualified =
            name.rsplit_once('.').and_then(|(outer, inner)| Some((*self.names.get(outer)?, inner)));
        let known = qualified.and_then(|(outer, inner)| {
            self.names
                .get(inner)
                .copied()
                .filter(|&inner| self.diagram.lineage(inner).any(|state| state == outer))
        });
        let (parent, shown) = qualified.map_or((self.scope, name), |(outer, inner)| (Some(outer), inner));
        let state = known.unwrap_or_else(|| self.diagram.add(line.slice(shown), VertexKind::State, parent));
        self.movable.extend(qualified.is_none().then_some(state));
        self.names.entry(shown.to_owned()).or_insert(state);
        self.names.insert(name.to_owned(), state);
        state
    }

    fn stereotype(&mut self, state: VertexId, stereotypes: &[String]) {
        for stereotype in stereotypes {
            self.diagram.vertices[state].kind = match &**stereotype {
                "choice" => VertexKind::Choice,
                "junction" => VertexKind::Junction,
                "fork" => VertexKind::Fork,
                "join" => VertexKind::Join,
                "start" => VertexKind::Initial,
                "end" => VertexKind::Final,
                "history" => VertexKind::ShallowHistory,
                "history*" => VertexKind::DeepHistory,
                "entrypoint" | "inputpin" | "expansioninput" => VertexKind::EntryPoint,
                "exitpoint" | "outputpin" | "expansionoutput" => VertexKind::ExitPoint,
                _ => continue,
            };
        }
    }
}
