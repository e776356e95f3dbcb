//! Mermaid's class diagrams.

use rustc_hash::FxHashMap;

use super::{after_style, is_styling, note_lines, split_name};
use crate::diagnostic::Diagnostic;
use crate::model::diagram::{
    ClassDiagram, Classifier, ClassifierKind, Text, after_keyword, bracketed, is_word_char,
};
use crate::model::read::Reading;
use crate::model::read::plantuml::scan::{self, Decoration, Line, Link};
use crate::model::read::plantuml::{relations, unclosed, unreadable};

pub fn read(body: &Text, reading: &mut Reading) -> ClassDiagram {
    let mut reader = Reader::default();
    let mut lines = body.filled_lines();
    while let Some(line) = lines.next() {
        match after_keyword(&line, "note")
            .and_then(|rest| rest.split_once('"'))
            .filter(|_| reader.body.is_none())
        {
            Some((_, text)) if !line.contains("--") || line.ends_with('"') => {
                let mut note = note_lines(&line, text.trim_end_matches('"'));
                let mut is_open = !text.contains('"');
                while let Some(next) = is_open.then(|| lines.next()).flatten() {
                    is_open = !next.contains('"');
                    note.extend(note_lines(&next, next.trim_end_matches('"')));
                }
                reading.diagnostics.extend(is_open.then(|| unclosed(&line, "\"")));
                reader.diagram.annotate(&note);
            }
            _ => reading.report(reader.line(&line)),
        }
    }
    let open = reader.body.map(|(_, opener)| opener).or(reader.namespaces.pop());
    reading.diagnostics.extend(open.map(|opener| unclosed(&opener, "}")));
    // An annotation may come after the members, whose meaning depends on it.
    for (class, member) in &reader.members {
        reader.diagram.classes[*class].add_member(member);
    }
    reader.diagram
}

#[derive(Default)]
struct Reader {
    diagram: ClassDiagram,
    names: FxHashMap<String, usize>,
    members: Vec<(usize, Text)>,
    namespaces: Vec<Text>,
    /// The class whose braces are open, and the line that opened them.
    body: Option<(usize, Text)>,
    /// The class just declared, whose `{` may be on the next line.
    declared: Option<usize>,
}

impl Reader {
    fn line(&mut self, line: &Text) -> Result<(), Diagnostic> {
        let declared = self.declared.take();
        if let Some((class, _)) = self.body {
            self.members(class, line, line);
        } else if &**line == "}" {
            self.namespaces.pop().ok_or_else(|| Diagnostic::error("this closes nothing").at(&line.span))?;
        } else if let Some((class, rest)) = declared.zip(line.strip_prefix('{')) {
            self.members(class, line, rest);
        } else if after_keyword(line, "namespace").is_some() && line.ends_with('{') {
            self.namespaces.push(line.clone());
        } else if self.link(line).or_else(|| self.statement(line)).is_none() && !is_styling(line) {
            return Err(unreadable(line, "a class").label("expected a class, a member or a relation"));
        }
        Ok(())
    }

    fn statement(&mut self, line: &Text) -> Option<()> {
        if let Some(declaration) = after_keyword(line, "class") {
            let (name, rest) = name(declaration)?;
            let class = self.class(line, name);
            let decoration =
                Decoration::parse(after_style(bracketed(rest, '[').map_or(rest, |(_, rest)| rest)));
            self.annotate(class, decoration.stereotypes);
            match decoration.rest.strip_prefix('{') {
                Some(members) => self.members(class, line, members),
                None => self.declared = Some(class),
            }
        } else if line.starts_with("<<") {
            let decoration = Decoration::parse(line);
            let class = self.class(line, name(decoration.rest)?.0);
            self.annotate(class, decoration.stereotypes);
        } else {
            let (name, rest) = name(line)?;
            let member = if rest.is_empty() { rest } else { rest.strip_prefix(':')? };
            let class = self.class(line, name);
            self.member(class, line, member);
        }
        Some(())
    }

    /// Reads `text`, which lies inside a class's braces and may close them.
    fn members(&mut self, class: usize, line: &Text, text: &str) {
        let closed = text
            .strip_suffix('}')
            .filter(|inside| inside.matches('{').count() == inside.matches('}').count());
        self.member(class, line, closed.unwrap_or(text));
        let opener = self.body.take().map_or_else(|| line.clone(), |(_, opener)| opener);
        self.body = closed.is_none().then_some((class, opener));
    }

    fn member(&mut self, class: usize, line: &Text, text: &str) {
        let text = text.trim();
        if text.starts_with("<<") && text.ends_with(">>") {
            return self.annotate(class, Decoration::parse(text).stereotypes);
        }
        // `$` marks a static member and `*` an abstract one, after the brackets or at the very end.
        let text = text.trim_end_matches(['$', '*']);
        let plain = angle_brackets(text).replace(")$", ") ").replace(")*", ") ");
        self.members.extend(line.piece(text).map(|member| (class, Text::new(plain.trim(), member.span))));
    }

    fn annotate(&mut self, class: usize, stereotypes: Vec<String>) {
        let class = &mut self.diagram.classes[class];
        for stereotype in stereotypes {
            match &*stereotype {
                "interface" | "abstract" | "trait" => class.kind = ClassifierKind::Abstract,
                "enumeration" | "enum" => class.kind = ClassifierKind::Enum,
                _ => class.stereotypes.push(stereotype),
            }
        }
    }

    fn link(&mut self, line: &Text) -> Option<()> {
        let noted = |text| scan::quoted(text).map_or((None, text), |(note, rest)| (Some(note), rest));
        let (left, rest) = name(line)?;
        let (left_note, rest) = noted(rest);
        // A lollipop is an interface that the other end provides.
        let provides_left = rest.strip_prefix("()");
        let (mut arrow, rest) = Line::parse(provides_left.unwrap_or(rest))?;
        let provides_right = rest.strip_prefix("()");
        arrow.left_head = provides_left.map_or(arrow.left_head, |_| "<|");
        arrow.right_head = provides_right.map_or(arrow.right_head, |_| "|>");
        let (right_note, rest) = noted(provides_right.unwrap_or(rest));
        let (right, rest) = name(rest)?;
        if !(rest.is_empty() || rest.starts_with([':', ';'])) {
            return None;
        }
        self.class(line, left);
        self.class(line, right);
        let decoration = Decoration { stereotypes: Vec::new(), rest };
        let link = Link { left, left_note, line: arrow, right_note, right, decoration };
        self.diagram.relations.extend(relations(line, &link));
        Some(())
    }

    fn class(&mut self, line: &Text, name: &str) -> usize {
        *self.names.entry(name.to_owned()).or_insert_with(|| {
            self.diagram.classes.push(Classifier::new(line.slice(name)));
            self.diagram.classes.len() - 1
        })
    }
}

/// A class's name, and what follows it, its `~generics~` and its style.
fn name(text: &str) -> Option<(&str, &str)> {
    let quoted = text.trim_start().strip_prefix('`').and_then(|rest| rest.split_once('`'));
    let (name, mut rest) = quoted.or_else(|| split_name(text))?;
    if let Some(generics) = rest.strip_prefix('~') {
        let end = generics.find([':', '{', '[', '-', '"']).unwrap_or(generics.len());
        rest = &generics[generics[..end].rfind('~')? + 1..];
    }
    Some((name, after_style(rest)))
}

/// `List~List~int~~` as `List<List<int>>`. A leading `~` is a visibility.
fn angle_brackets(text: &str) -> String {
    let (mut plain, mut depth) = (String::with_capacity(text.len()), 0_usize);
    for (at, c) in text.char_indices() {
        let opens =
            || text[..at].ends_with(is_word_char) && (depth == 0 || text[at + 1..].starts_with(is_word_char));
        plain.push(match c {
            '~' if opens() => {
                depth += 1;
                '<'
            }
            '~' if depth > 0 => {
                depth -= 1;
                '>'
            }
            _ => c,
        });
    }
    plain
}
