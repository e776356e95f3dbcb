//! PlantUML's class and object diagrams.

use rustc_hash::{FxHashMap, FxHashSet};

use super::lines::Item;
use super::scan::{self, Declaration, Link};
use super::{unclosed, unreadable};
use crate::diagnostic::Diagnostic;
use crate::model::diagram::{
    Attribute, ClassDiagram, Classifier, ClassifierKind, Instance, Relation, RelationKind, Text, after_any,
    after_keyword, bracketed, is_identifier, split_outer, split_word,
};
use crate::model::read::Reading;

pub fn read(items: &[Item], reading: &mut Reading) -> ClassDiagram {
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
    let open = reader.body.map(|(_, opener)| opener).or(reader.packages.pop());
    reading.diagnostics.extend(open.map(|opener| unclosed(&opener, "}")));
    let Reader { mut diagram, names, .. } = reader;
    let real_name = |written: &Text| match names.get(&**written) {
        Some(&Entity::Class(at)) => Text::new(&diagram.classes[at].name, written.span.clone()),
        Some(&Entity::Object(at)) => Text::new(&diagram.objects[at].name, written.span.clone()),
        None => written.slice(unqualified(written)),
    };
    for relation in &mut diagram.relations {
        (relation.from, relation.to) = (real_name(&relation.from), real_name(&relation.to));
    }
    diagram
}

#[derive(Default)]
struct Reader {
    diagram: ClassDiagram,
    names: FxHashMap<String, Entity>,
    notes: FxHashSet<String>,
    packages: Vec<Text>,
    /// The entity whose braces are open, and the line that opened them.
    body: Option<(Entity, Text)>,
    last: Option<Entity>,
}

#[derive(Clone, Copy)]
enum Entity {
    Class(usize),
    Object(usize),
}

impl Reader {
    fn line(&mut self, line: &Text) -> Result<(), Diagnostic> {
        if let Some((entity, _)) = self.body {
            if line.starts_with('}') { self.body = None } else { self.member(entity, line) }
        } else if &**line == "}" {
            self.packages.pop().ok_or_else(|| Diagnostic::error("this closes nothing").at(&line.span))?;
        } else if let Some(entity) = self.last.filter(|_| &**line == "{") {
            self.body = Some((entity, line.clone()));
        } else if let Some(link) = Link::parse(line) {
            self.link(line, &link);
        } else if after_any(
            line,
            &["package", "namespace", "together", "rectangle", "frame", "folder", "node"],
        )
        .is_some()
        {
            self.packages.extend(line.ends_with('{').then(|| line.clone()));
        } else if self.declare(line).is_none() {
            let member =
                scan::name(line).and_then(|(name, rest)| Some((name, line.piece(rest.strip_prefix(':')?)?)));
            let (name, member) = member.ok_or_else(|| unreadable(line, "a class"))?;
            let entity = self.class(line, name, None);
            self.member(entity, &member);
        }
        Ok(())
    }

    fn declare(&mut self, line: &Text) -> Option<()> {
        let (keyword, rest) = split_word(line.trim_start_matches(['+', '-', '#', '~']));
        let kind = match &*keyword.to_lowercase() {
            "object" => None,
            "class" | "entity" | "exception" | "metaclass" => Some(ClassifierKind::Class),
            "abstract" | "interface" | "protocol" | "annotation" | "stereotype" | "circle" | "diamond" => {
                Some(ClassifierKind::Abstract)
            }
            "enum" => Some(ClassifierKind::Enum),
            "struct" | "record" | "dataclass" => Some(ClassifierKind::Record),
            _ => return None,
        };
        let rest = after_keyword(rest, "class").filter(|rest| scan::starts_with_name(rest)).unwrap_or(rest);
        let Declaration { name, title, mut decoration } =
            Declaration::parse(rest).filter(|_| scan::starts_with_name(rest))?;
        if decoration.rest.starts_with('<') {
            decoration = scan::Decoration::parse(after_generics(decoration.rest)?);
        }
        let (head, body) =
            decoration.rest.split_at(decoration.rest.find('{').unwrap_or(decoration.rest.len()));
        let entity = match kind {
            Some(kind) => {
                let entity = self.class(line, name, title);
                if let Entity::Class(at) = entity {
                    self.diagram.classes[at].kind = kind;
                    self.diagram.classes[at].stereotypes.append(&mut decoration.stereotypes);
                }
                self.supertypes(line, name, head);
                entity
            }
            None => self.object(line, name, title, head, decoration.stereotypes),
        };
        self.last = Some(entity);
        match bracketed(body, '{') {
            Some((members, _)) => {
                let members =
                    split_outer(members, &[';']).into_iter().filter_map(|member| line.piece(member));
                members.for_each(|member| self.member(entity, &member));
            }
            None => self.body = (!body.is_empty()).then(|| (entity, line.clone())),
        }
        Some(())
    }

    fn supertypes(&mut self, line: &Text, name: &str, head: &str) {
        let words = head.split([' ', ',']).map(|word| word.split('<').next().unwrap_or(word));
        for word in
            words.filter(|word| is_identifier(word) && after_any(word, &["extends", "implements"]).is_none())
        {
            let (from, to, span) = (line.slice(scan::bare(name)), line.slice(word), line.span.clone());
            let kind = RelationKind::Generalization;
            self.diagram.relations.push(Relation { kind, from, to, role: None, multiplicity: None, span });
        }
    }

    fn class(&mut self, line: &Text, name: &str, title: Option<&str>) -> Entity {
        let name = scan::bare(name);
        *self.names.entry(name.to_owned()).or_insert_with(|| {
            let shown =
                title.map(scan::bare).filter(|title| is_identifier(title)).unwrap_or(unqualified(name));
            self.diagram.classes.push(Classifier::new(line.slice(shown)));
            Entity::Class(self.diagram.classes.len() - 1)
        })
    }

    fn object(
        &mut self,
        line: &Text,
        key: &str,
        title: Option<&str>,
        head: &str,
        stereotypes: Vec<String>,
    ) -> Entity {
        let key = scan::bare(key);
        let shown = scan::label(line, title.map_or(key, scan::bare)).unwrap_or_else(|| line.slice(key));
        let (name, class) = match shown.split_once(':') {
            Some((name, class)) => (shown.piece(name), shown.piece(class)),
            None => (None, head.strip_prefix(':').and_then(|class| line.piece(class))),
        };
        let name = name.unwrap_or_else(|| line.slice(key));
        self.diagram.objects.push(Instance { name, class, stereotypes, slots: Vec::new() });
        let entity = Entity::Object(self.diagram.objects.len() - 1);
        self.names.insert(key.to_owned(), entity);
        entity
    }

    fn member(&mut self, entity: Entity, line: &Text) {
        match entity {
            Entity::Class(at) => self.diagram.classes[at].add_member(line),
            Entity::Object(at) => self.diagram.objects[at].slots.push(Attribute::parse(line)),
        }
    }

    fn link(&mut self, line: &Text, link: &Link) {
        if link.line.is_hidden
            || [link.left, link.right].iter().any(|end| self.notes.contains(*end) || end.starts_with('('))
        {
            return;
        }
        self.diagram.relations.extend(relations(line, link));
    }
}

/// What a link says about each end that can be followed.
pub fn relations(line: &Text, link: &Link) -> Vec<Relation> {
    let mut relations = Vec::new();
    let (kind, runs_right) = match (link.line.left_head, link.line.right_head) {
        ("<|" | "^", _) => (RelationKind::Generalization, false),
        (_, "|>" | "^") => (RelationKind::Generalization, true),
        ("*", _) => (RelationKind::Composition, true),
        (_, "*") => (RelationKind::Composition, false),
        ("o", _) => (RelationKind::Association, true),
        (_, "o") => (RelationKind::Association, false),
        _ if link.line.is_dotted => (RelationKind::Dependency, !link.line.points_left()),
        _ => (RelationKind::Association, !link.line.points_left()),
    };
    let label = link.label(line).and_then(|label| label.piece(label.trim_matches(['<', '>', '"', ' '])));
    let mut relate = |from: &str, to: &str, note: Option<&str>, label: Option<Text>| {
        let words = || note.into_iter().flat_map(str::split_whitespace);
        let role = words()
            .map(|word| word.trim_start_matches(['+', '-', '#']))
            .find(|word| is_identifier(word) && !matches!(*word, "many" | "n" | "N"));
        let multiplicity = words().find(|word| {
            word.starts_with(|c: char| c.is_ascii_digit() || c == '*') || matches!(*word, "many" | "n" | "N")
        });
        relations.push(Relation {
            kind,
            from: line.slice(scan::bare(from)),
            to: line.slice(scan::bare(to)),
            role: role.map(|role| line.slice(role)).or(label),
            multiplicity: multiplicity.map(|multiplicity| line.slice(multiplicity)),
            span: line.span.clone(),
        });
    };
    let (left, right) = ((link.left, link.left_note), (link.right, link.right_note));
    let ((from, from_note), (to, to_note)) = if runs_right { (left, right) } else { (right, left) };
    relate(from, to, to_note, label.clone());
    let names_near_end = from_note.is_some_and(|note| {
        note.split_whitespace().any(|word| is_identifier(word) && word.len() > 1 && word != "many")
    });
    if kind == RelationKind::Association
        && (names_near_end || link.line.left_head == "<" && link.line.right_head == ">")
    {
        relate(to, from, from_note, label);
    }
    relations
}

fn unqualified(name: &str) -> &str {
    name.rsplit(['.', ':']).next().unwrap_or(name)
}

fn after_generics(text: &str) -> Option<&str> {
    let mut depth = 0;
    let end = text.find(|c| {
        depth += i32::from(c == '<') - i32::from(c == '>');
        depth == 0
    })?;
    Some(&text[end + 1..])
}
