//! PlantUML's current grammar for activity diagrams, in which blocks give the flow.

use rustc_hash::FxHashMap;

use super::lines::{Item, action_end, action_text};
use super::scan::{self, Decoration};
use super::{unclosed, unreadable};
use crate::diagnostic::Diagnostic;
use crate::model::diagram::{
    ActivityDiagram, PlaceId, PlaceKind, Text, after_any, after_keyword, bracketed, repeat_range, split_word,
};
use crate::model::read::Reading;

pub fn read(items: &[Item], reading: &mut Reading) -> ActivityDiagram {
    let mut reader = Reader::default();
    for item in items {
        match item {
            Item::Line(line) => reading.report(reader.line(line)),
            Item::Note { lines, .. } => {
                if let Some(place) = reader.diagram.places.last_mut() {
                    lines.iter().for_each(|line| _ = place.variables.add(line));
                }
            }
        }
    }
    reading
        .diagnostics
        .extend(reader.blocks.last().map(|block| unclosed(&block.opener, block.kind.closer())));
    // Where the drawing just stops, the flow ends.
    if let Some(last) = items.iter().rev().find_map(Item::as_line).filter(|_| !reader.loose.is_empty()) {
        reader.place(PlaceKind::End, None, last);
    }
    reader.diagram
}

#[derive(Default)]
struct Reader {
    diagram: ActivityDiagram,
    /// The flows that lead to whatever comes next.
    loose: Vec<Loose>,
    blocks: Vec<Block>,
    /// The merge behind each connector or label.
    connectors: FxHashMap<String, PlaceId>,
}

struct Loose {
    source: PlaceId,
    label: Option<Text>,
    answer: Option<bool>,
}

struct Block {
    kind: BlockKind,
    opener: Text,
    /// Where its branches start, or its loop returns to.
    head: PlaceId,
    /// The flows out of finished branches, or out of `break`s.
    exits: Vec<Loose>,
    has_else: bool,
    /// The action on a loop's way back.
    backward: Option<Text>,
}

#[derive(Clone, Copy, PartialEq)]
enum BlockKind {
    If,
    Switch,
    While,
    Repeat,
    Fork,
    Split,
}

impl BlockKind {
    fn closer(self) -> &'static str {
        match self {
            Self::If => "endif",
            Self::Switch => "endswitch",
            Self::While => "endwhile",
            Self::Repeat => "repeat while",
            Self::Fork => "end fork",
            Self::Split => "end split",
        }
    }
}

impl Reader {
    fn line(&mut self, line: &Text) -> Result<(), Diagnostic> {
        let text = Decoration::parse(line).rest.trim_end_matches(';');
        let uncoloured = text
            .strip_prefix(':')
            .filter(|_| line.starts_with('#') && action_end(line).is_none())
            .unwrap_or(text);
        if let Some(action) = action_text(line).and_then(action_end) {
            let name = scan::label(line, action);
            match after_keyword(line, "backward") {
                Some(_) => self.innermost_loop(line)?.backward = name,
                None => drop(self.place(PlaceKind::Action, name, line)),
            }
        } else if !self.branch(line, uncoloured)?
            && !self.repetition(line, uncoloured)?
            && !self.split(line, text)?
        {
            self.simple(line, text)
                .ok_or_else(|| unreadable(line, "an activity").label("an activity is written `:name;`"))?;
        }
        Ok(())
    }

    fn simple(&mut self, line: &Text, text: &str) -> Option<()> {
        let is = |keywords: &[&str]| after_any(text, keywords) == Some("");
        if is(&["start"]) {
            self.place(PlaceKind::Start, None, line);
        } else if is(&["stop", "end", "kill", "detach"]) {
            let jumps = is(&["detach"])
                && self
                    .loose
                    .iter()
                    .all(|loose| self.connectors.values().any(|&place| place == loose.source));
            if !self.loose.is_empty() && !jumps {
                self.place(PlaceKind::End, None, line);
            }
            self.loose.clear();
        } else if let Some((_, label)) = text.strip_prefix('-').and_then(|arrow| arrow.split_once('>')) {
            for loose in self.loose.iter_mut().filter(|loose| loose.label.is_none()) {
                loose.label = scan::label(line, label);
            }
        } else if let Some(name) =
            bracketed(text, '(').map(|(name, _)| name).or_else(|| after_any(text, &["label", "goto"]))
        {
            let merge = *self
                .connectors
                .entry(name.to_owned())
                .or_insert_with(|| self.diagram.add(PlaceKind::Branch, None, &line.span));
            self.lead_to(merge, line);
            if after_keyword(text, "goto").is_none() {
                self.leave(merge, None, None);
            }
        } else if let Some(name) = text.strip_prefix(['*', '-']) {
            self.place(PlaceKind::Action, scan::label(line, name.trim_start_matches('*')), line);
        } else {
            let groups = [
                "partition",
                "group",
                "package",
                "rectangle",
                "card",
                "end group",
                "swimlane",
                "link",
                "}",
                "|",
            ];
            after_any(text, &groups)?;
        }
        Some(())
    }

    /// Reads `if` and `switch`. Returns false for any other line.
    fn branch(&mut self, line: &Text, text: &str) -> Result<bool, Diagnostic> {
        let (early_label, text) = match bracketed(text, '(') {
            Some((label, rest)) if after_any(rest, &["else", "else if"]).is_some() => {
                (scan::label(line, label), rest)
            }
            _ => (None, text),
        };
        if let Some(rest) = after_keyword(text, "if") {
            let [question, label] = arguments(line, rest);
            let head = self.open(BlockKind::If, PlaceKind::Branch, question, line);
            self.leave_alone(head, label, Some(true));
        } else if let Some(rest) = after_keyword(text, "else if") {
            let [question, label] = arguments(line, rest);
            self.next_branch(BlockKind::If, early_label, Some(false), line)?;
            let head = self.place(PlaceKind::Branch, question, line);
            self.top(BlockKind::If, line)?.head = head;
            self.leave_alone(head, label, Some(true));
        } else if let Some(rest) = after_keyword(text, "else") {
            let [label] = arguments(line, rest);
            self.next_branch(BlockKind::If, label.or(early_label), Some(false), line)?;
            self.top(BlockKind::If, line)?.has_else = true;
        } else if after_keyword(text, "end if").is_some() {
            let block = self.close(BlockKind::If, line)?;
            self.loose.extend(block.exits);
            if !block.has_else {
                self.leave(block.head, None, Some(false));
            }
        } else if let Some(rest) = after_keyword(text, "switch") {
            let [question] = arguments(line, rest);
            self.open(BlockKind::Switch, PlaceKind::Branch, question, line);
            self.loose.clear();
        } else if let Some(rest) = after_keyword(text, "case") {
            let [label] = arguments(line, rest);
            self.next_branch(BlockKind::Switch, label, None, line)?;
        } else if after_keyword(text, "end switch").is_some() {
            let exits = self.close(BlockKind::Switch, line)?.exits;
            self.loose.extend(exits);
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// Reads `while`, `repeat` and `break`. Returns false for any other line.
    fn repetition(&mut self, line: &Text, text: &str) -> Result<bool, Diagnostic> {
        let range =
            |texts: [&Option<Text>; 2]| texts.into_iter().flatten().find_map(|text| repeat_range(text));
        if let Some(rest) = after_keyword(text, "while") {
            let [question, label] = arguments(line, rest);
            let head = self.open(BlockKind::While, PlaceKind::Branch, question, line);
            self.leave_alone(head, label, Some(true));
        } else if let Some(rest) = after_any(text, &["end while", "while end"]) {
            let block = self.close(BlockKind::While, line)?;
            let [question, label] = arguments(&block.opener, block.opener.trim_start_matches(|c| c != '('));
            let head = block.head;
            self.loop_back(block, range([&question, &label]), line);
            let [label] = arguments(line, rest);
            self.leave(head, label, Some(false));
        } else if let Some(rest) = after_keyword(text, "repeat while") {
            let block = self.close(BlockKind::Repeat, line)?;
            let (again, done) = rest
                .rsplit_once(" not ")
                .filter(|(before, _)| before.trim_end().ends_with(')'))
                .unwrap_or((rest, &rest[..0]));
            let ([question, again], [done]) = (arguments(line, again), arguments(line, done));
            // A loop that is left midway counts its whole rounds, and the last here lacks the way back.
            let less = |rounds: &u32| rounds.saturating_sub(block.backward.is_some().into());
            let repeats = range([&question, &again]).map(|it| less(it.start())..=less(it.end()));
            let decision = self.place(PlaceKind::Branch, question, line);
            self.leave_alone(decision, again, Some(true));
            self.loop_back(block, repeats, line);
            self.leave(decision, done, Some(false));
        } else if after_keyword(text, "repeat").is_some() {
            self.open(BlockKind::Repeat, PlaceKind::Branch, None, line);
            if let Some(action) = action_text(split_word(line).1).and_then(action_end) {
                self.place(PlaceKind::Action, scan::label(line, action), line);
            }
        } else if text.eq_ignore_ascii_case("break") {
            let loose = std::mem::take(&mut self.loose);
            self.innermost_loop(line)?.exits.extend(loose);
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// Reads `fork`, whose branches all run, and `split`, of which one does. Returns false for any other line.
    fn split(&mut self, line: &Text, text: &str) -> Result<bool, Diagnostic> {
        for (word, kind, head, foot) in [
            ("fork", BlockKind::Fork, PlaceKind::Fork, PlaceKind::Join),
            ("split", BlockKind::Split, PlaceKind::Branch, PlaceKind::Branch),
        ] {
            if after_keyword(text, &format!("{word} again")).is_some() {
                self.next_branch(kind, None, None, line)?;
            } else if after_any(text, &[&format!("end {word}"), &format!("{word} end")]).is_some()
                || kind == BlockKind::Fork && after_keyword(text, "end merge").is_some()
            {
                let mut exits = self.close(kind, line)?.exits;
                exits.append(&mut self.loose);
                self.loose = exits;
                if !self.loose.is_empty() {
                    self.place(foot, None, line);
                }
            } else if after_keyword(text, word).is_some() {
                self.open(kind, head, None, line);
            } else {
                continue;
            }
            return Ok(true);
        }
        Ok(false)
    }

    fn loop_back(&mut self, block: Block, repeats: Option<std::ops::RangeInclusive<u32>>, line: &Text) {
        if block.backward.is_some() {
            self.place(PlaceKind::Action, block.backward, line);
        }
        if self.loose.len() > 1 && repeats.is_some() {
            self.place(PlaceKind::Branch, None, line);
        }
        let first = self.diagram.flows.len();
        self.lead_to(block.head, line);
        self.diagram.flows[first..].iter_mut().for_each(|flow| flow.repeats.clone_from(&repeats));
        self.loose = block.exits;
    }

    fn open(&mut self, kind: BlockKind, head: PlaceKind, text: Option<Text>, line: &Text) -> PlaceId {
        let head = self.place(head, text, line);
        self.blocks.push(Block {
            kind,
            opener: line.clone(),
            head,
            exits: Vec::new(),
            has_else: false,
            backward: None,
        });
        head
    }

    fn next_branch(
        &mut self,
        kind: BlockKind,
        label: Option<Text>,
        answer: Option<bool>,
        line: &Text,
    ) -> Result<(), Diagnostic> {
        let loose = std::mem::take(&mut self.loose);
        let block = self.top(kind, line)?;
        block.exits.extend(loose);
        let head = block.head;
        self.leave(head, label, answer);
        Ok(())
    }

    fn close(&mut self, kind: BlockKind, line: &Text) -> Result<Block, Diagnostic> {
        self.blocks.pop_if(|block| block.kind == kind).ok_or_else(|| misplaced(line))
    }

    fn top(&mut self, kind: BlockKind, line: &Text) -> Result<&mut Block, Diagnostic> {
        self.blocks.last_mut().filter(|block| block.kind == kind).ok_or_else(|| misplaced(line))
    }

    fn innermost_loop(&mut self, line: &Text) -> Result<&mut Block, Diagnostic> {
        let found =
            self.blocks.iter_mut().rfind(|block| matches!(block.kind, BlockKind::While | BlockKind::Repeat));
        found.ok_or_else(|| Diagnostic::error("this is in no loop").at(&line.span))
    }

    fn place(&mut self, kind: PlaceKind, text: Option<Text>, line: &Text) -> PlaceId {
        let place = self.diagram.add(kind, text, &line.span);
        self.lead_to(place, line);
        self.leave(place, None, None);
        place
    }

    fn lead_to(&mut self, target: PlaceId, line: &Text) {
        for Loose { source, label, answer } in self.loose.drain(..) {
            self.diagram.connect(source, target, label, &line.span).answer = answer;
        }
    }

    fn leave(&mut self, source: PlaceId, label: Option<Text>, answer: Option<bool>) {
        self.loose.push(Loose { source, label, answer });
    }

    fn leave_alone(&mut self, source: PlaceId, label: Option<Text>, answer: Option<bool>) {
        self.loose.clear();
        self.leave(source, label, answer);
    }
}

/// The texts in successive brackets, as in `(question) then (label)`.
fn arguments<const N: usize>(line: &Text, mut rest: &str) -> [Option<Text>; N] {
    std::array::from_fn(|_| {
        let (inside, after) = bracketed(rest.trim_start_matches(|c| c != '('), '(')?;
        rest = after;
        scan::label(line, inside)
    })
}

fn misplaced(line: &Text) -> Diagnostic {
    Diagnostic::error("this does not belong to the block that is open here").at(&line.span)
}
