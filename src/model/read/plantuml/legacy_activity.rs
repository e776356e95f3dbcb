//! PlantUML's older grammar for activity diagrams, in which arrows give the flow.

use rustc_hash::FxHashMap;

use super::lines::Item;
use super::scan::{self, Decoration, Line};
use super::{unclosed, unreadable};
use crate::model::diagram::{ActivityDiagram, PlaceId, PlaceKind, Text, after_any, after_keyword, bracketed};
use crate::model::read::Reading;

pub fn read(items: &[Item], reading: &mut Reading) -> ActivityDiagram {
    let mut reader = Reader::default();
    let mut lines = items.iter().filter_map(Item::as_line);
    while let Some(first) = lines.next() {
        let mut joined = first.to_string();
        let mut is_open = joined.matches('"').count() % 2 == 1;
        while let Some(next) = is_open.then(|| lines.next()).flatten() {
            is_open = next.matches('"').count() % 2 == 0;
            joined.extend([" ", next]);
        }
        let line = Text::new(&joined, first.span.clone());
        reading.diagnostics.extend(reader.line(&line).is_none().then(|| unreadable(&line, "an activity")));
    }
    reading.diagnostics.extend(reader.decisions.last().map(|(_, opener)| unclosed(opener, "endif")));
    // A bar joins unless several flows leave it.
    let mut leaving = vec![0; reader.diagram.places.len()];
    reader.diagram.flows.iter().for_each(|flow| leaving[flow.source.index()] += 1);
    for (place, leaving) in reader.diagram.places.iter_mut().zip(leaving) {
        if place.kind == PlaceKind::Fork && leaving < 2 {
            place.kind = PlaceKind::Join;
        }
    }
    reader.diagram
}

#[derive(Default)]
struct Reader {
    diagram: ActivityDiagram,
    names: FxHashMap<String, PlaceId>,
    /// Where an arrow without a source starts.
    last: Option<PlaceId>,
    decisions: Vec<(PlaceId, Text)>,
}

impl Reader {
    fn line(&mut self, line: &Text) -> Option<()> {
        if after_keyword(line, "else") == Some("") {
            self.last = Some(self.decisions.last()?.0);
            return Some(());
        }
        if after_keyword(line, "end if") == Some("") {
            return self.decisions.pop().map(drop);
        }
        if after_any(line, &["partition", "end partition", "}"]).is_some() {
            return Some(());
        }
        let starts_bare =
            after_keyword(line, "if").is_some() || !line.starts_with("==") && Line::parse(line).is_some();
        let (source, rest) =
            if starts_bare { (self.last?, &**line) } else { self.end(line, line, PlaceKind::Start)? };
        let (arrow, rest) = Line::parse(rest).map_or((None, rest), |(arrow, rest)| (Some(arrow), rest));
        let (label, rest) =
            bracketed(rest, '[').map_or((None, rest), |(label, rest)| (scan::label(line, label), rest));
        let target = match after_keyword(rest, "if") {
            Some(rest) => self.decision(line, rest)?,
            None => self.end(line, rest, PlaceKind::End).filter(|_| arrow.is_some())?.0,
        };
        self.last = Some(target);
        match arrow {
            Some(arrow) if arrow.is_hidden => {}
            Some(arrow) if arrow.points_left() => _ = self.diagram.connect(target, source, label, &line.span),
            _ => _ = self.diagram.connect(source, target, label, &line.span),
        }
        Some(())
    }

    fn decision(&mut self, line: &Text, text: &str) -> Option<PlaceId> {
        let (question, rest) = scan::name(text)?;
        let place = self.diagram.add(PlaceKind::Branch, scan::label(line, scan::bare(question)), &line.span);
        if let Some((alias, _)) = after_keyword(rest, "as").and_then(scan::name) {
            self.names.insert(alias.to_owned(), place);
        }
        self.decisions.push((place, line.clone()));
        Some(place)
    }

    /// `star` is what `(*)` means at this end of an arrow.
    fn end<'a>(&mut self, line: &Text, text: &'a str, star: PlaceKind) -> Option<(PlaceId, &'a str)> {
        let (name, kind, rest) = if text.starts_with("==") {
            let (name, rest) = text.trim_start_matches('=').split_once("==")?;
            (name.trim(), PlaceKind::Fork, rest.trim_start_matches('='))
        } else {
            let (name, rest) = scan::name(text)?;
            (scan::bare(name), if name.starts_with("(*") { star } else { PlaceKind::Action }, rest)
        };
        let key = if kind == PlaceKind::Action {
            name.to_owned()
        } else {
            format!("{kind:?} {}", name.trim_end_matches("top"))
        };
        let shown = scan::label(line, name).filter(|_| kind == PlaceKind::Action);
        let place = *self.names.entry(key).or_insert_with(|| self.diagram.add(kind, shown, &line.span));
        let aliased = after_keyword(rest, "as").and_then(scan::name);
        self.names.extend(aliased.map(|(alias, _)| (alias.to_owned(), place)));
        Some((place, Decoration::parse(aliased.map_or(rest, |(_, rest)| rest)).rest))
    }
}
