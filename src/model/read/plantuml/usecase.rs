//! PlantUML's use case diagrams.

use rustc_hash::{FxHashMap, FxHashSet};

use super::lines::Item;
use super::scan::{self, Declaration, Link};
use super::unreadable;
use crate::diagnostic::Diagnostic;
use crate::model::diagram::{Actor, Case, Text, UseCaseDiagram, after_any, folded};
use crate::model::read::Reading;

pub fn read(items: &[Item], reading: &mut Reading) -> UseCaseDiagram {
    let mut reader = Reader::default();
    let mut items = items.iter();
    while let Some(item) = items.next() {
        match item {
            Item::Line(line) if line.matches('"').count() % 2 == 1 => {
                // A use case's description may run over several lines. Its first is the name.
                items.find(|item| item.as_line().is_some_and(|line| line.contains('"')));
                reading.report(reader.line(&Text::new(&format!("{line}\""), line.span.clone())));
            }
            Item::Line(line) => reading.report(reader.line(line)),
            Item::Note { target, alias, lines } => reader.note(target.as_deref(), alias.as_deref(), lines),
        }
    }
    reader.finish()
}

#[derive(Default)]
struct Reader {
    diagram: UseCaseDiagram,
    names: FxHashMap<String, Entity>,
    /// Notes and packages, whose links say nothing about behaviour.
    scenery: FxHashSet<String>,
    /// Each special actor with the general one.
    heirs: Vec<(usize, usize)>,
    /// What each use case is called in links.
    keys: Vec<Text>,
}

#[derive(Clone, Copy)]
enum Entity {
    Actor(usize),
    Case(usize),
}

impl Reader {
    fn line(&mut self, line: &Text) -> Result<(), Diagnostic> {
        let groups =
            ["package", "rectangle", "frame", "folder", "node", "cloud", "together", "component", "card"];
        let declared = |keywords| Declaration::parse(after_any(line, keywords)?.trim_start_matches('/'));
        if let Some(link) = Link::parse(line) {
            self.link(line, &link);
        } else if let Some(declaration) = declared(&["usecase"]) {
            self.entity(line, declaration.name, declaration.title, true);
        } else if let Some(declaration) = declared(&["actor", "person", "agent", "database", "entity"]) {
            self.entity(line, declaration.name, declaration.title, false);
        } else if after_any(line, &groups).is_some() {
            self.scenery.extend(declared(&groups).map(|group| scan::bare(group.name).to_owned()));
        } else if &**line != "}" {
            let is_whole = |found: &Declaration| {
                matches!(found.decoration.rest, "" | "/")
                    && (found.title.is_some() || line.starts_with(['(', ':']))
            };
            let found =
                Declaration::parse(line).filter(is_whole).ok_or_else(|| unreadable(line, "a use case"))?;
            self.entity(line, found.name, found.title, line.starts_with('(') || found.name.starts_with('('));
        }
        Ok(())
    }

    fn link(&mut self, line: &Text, link: &Link) {
        let (from, to) = link.ends();
        if link.line.is_hidden || [from, to].iter().any(|end| self.scenery.contains(scan::bare(end))) {
            return;
        }
        let [from, to] = [from, to].map(|end| self.entity(line, end, None, end.starts_with('(')));
        let label = link.label(line).map(|label| folded(&label)).unwrap_or_default();
        let is_special = link.line.left_head == "<|" || link.line.right_head == "|>";
        match (from, to) {
            (Entity::Actor(actor), Entity::Case(case)) | (Entity::Case(case), Entity::Actor(actor)) => {
                self.diagram.actors[actor].cases.push(case);
            }
            (Entity::Actor(special), Entity::Actor(general)) => {
                self.heirs.extend(is_special.then_some((special, general)))
            }
            (Entity::Case(from), Entity::Case(to)) if is_special || label.starts_with("extend") => {
                self.diagram.cases[to].extensions.push(from);
            }
            (Entity::Case(from), Entity::Case(to))
                if label.starts_with("include") || label.starts_with("use") =>
            {
                self.diagram.cases[from].includes.push(to);
            }
            (Entity::Case(from), Entity::Case(to)) => self.diagram.cases[from].extensions.push(to),
        }
    }

    fn note(&mut self, target: Option<&str>, alias: Option<&str>, lines: &[Text]) {
        self.scenery.extend(alias.map(str::to_owned));
        if let Some(&Entity::Case(at)) = target.and_then(|target| self.names.get(target)) {
            let case = &mut self.diagram.cases[at];
            for line in lines.iter().filter(|line| !case.variables.add(line)) {
                case.conditions.add(line);
            }
        }
    }

    fn entity(&mut self, line: &Text, key: &str, title: Option<&str>, is_case: bool) -> Entity {
        let name = scan::label(line, scan::bare(title.unwrap_or(key)));
        let key = line.slice(scan::bare(key));
        let name = name.unwrap_or_else(|| key.clone());
        let entity = *self.names.entry(key.to_string()).or_insert_with(|| {
            if is_case {
                self.keys.push(key);
                self.diagram.cases.push(Case::new(name.clone()));
                Entity::Case(self.diagram.cases.len() - 1)
            } else {
                self.diagram.actors.push(Actor { name: name.clone(), cases: Vec::new() });
                Entity::Actor(self.diagram.actors.len() - 1)
            }
        });
        self.names.entry(name.to_string()).or_insert(entity);
        entity
    }

    fn finish(mut self) -> UseCaseDiagram {
        for _ in 0..self.heirs.len().min(crate::model::diagram::MAX_NESTING) {
            for &(special, general) in &self.heirs {
                let mut inherited = self.diagram.actors[general].cases.clone();
                inherited.retain(|case| !self.diagram.actors[special].cases.contains(case));
                self.diagram.actors[special].cases.extend(inherited);
            }
        }
        // Use cases that show one title stay apart under the names that links use.
        let mut counts = FxHashMap::<String, usize>::default();
        self.diagram.cases.iter().for_each(|case| *counts.entry(case.name.words()).or_default() += 1);
        for (case, key) in
            self.diagram.cases.iter_mut().zip(self.keys).filter(|(case, _)| counts[&case.name.words()] > 1)
        {
            case.name = key;
        }
        self.diagram
    }
}
