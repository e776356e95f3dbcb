//! Use cases written out under headings, as labelled lines, or in a table.

use rustc_hash::FxHashMap;

use super::flows;
use crate::diagnostic::Diagnostic;
use crate::model::diagram::{
    Actor, Case, Content, Diagram, Text, UseCaseDiagram, after_any, after_keyword, folded,
};
use crate::model::read::Reading;
use crate::source::SourceFile;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Field {
    Name,
    Actors,
    Precondition,
    Postcondition,
    Variables,
    Includes,
    MainFlow,
    AlternateFlows,
    /// Such as a summary or a priority.
    Other,
}

/// A line of a field. A heading inside a field is kept, as it may start an alternate flow.
pub struct Line {
    pub text: Text,
    pub indent: usize,
    pub is_heading: bool,
}

struct Description {
    name: Text,
    level: usize,
    fields: Vec<(Field, Text, Vec<Line>)>,
    /// The level of the heading that opened the last field, if a heading did.
    field_level: Option<usize>,
}

pub fn recognises(text: &str) -> bool {
    text.lines().any(|line| labelled(line).is_some_and(|(field, _)| field == Field::MainFlow))
        && !split(&Text::of(&SourceFile::new("", text))).is_empty()
}

pub fn read(text: &Text, reading: &mut Reading) {
    let descriptions = split(text);
    let Some(first) = descriptions.first() else { return };
    let positions: FxHashMap<_, _> =
        descriptions.iter().enumerate().map(|(at, description)| (folded(&description.title()), at)).collect();
    let (mut diagram, mut actors) = (UseCaseDiagram::default(), FxHashMap::default());
    for (at, description) in descriptions.iter().enumerate() {
        let mut case = description.case(reading);
        for name in description.names(Field::Includes) {
            match positions.get(&folded(without_number(&name))) {
                Some(&included) => case.includes.push(included),
                None => reading.diagnostics.push(
                    Diagnostic::error(format!("this file describes no use case `{name}`")).at(&name.span),
                ),
            }
        }
        for name in description.names(Field::Actors) {
            let actor = *actors.entry(folded(&name)).or_insert_with(|| {
                diagram.actors.push(Actor { name, cases: Vec::new() });
                diagram.actors.len() - 1
            });
            diagram.actors[actor].cases.push(at);
        }
        diagram.cases.push(case);
    }
    reading.add(Diagram { name: None, span: first.name.span.clone(), content: Content::UseCase(diagram) });
}

/// Every heading that is not a field's, with the fields below it.
fn split(text: &Text) -> Vec<Description> {
    let start = |name, level| Description { name, level, fields: Vec::new(), field_level: None };
    let stem = text.span.file.path.file_stem().unwrap_or_default().to_string_lossy();
    let (mut found, mut current) = (Vec::new(), start(Text::new(&stem, text.place(0..0)), 0));
    let mut lines = text.lines().peekable();
    while let Some(raw) = lines.next() {
        let Some(line) = text.piece(raw).filter(|line| !is_rule(line)) else { continue };
        let hashes = line.len() - line.trim_start_matches('#').len();
        let underline =
            lines.peek().map(|next| next.trim()).filter(|next| next.len() > 2 && !next.contains('|'));
        let level = match underline.filter(|next| is_rule(next) && !flows::is_step(&line)) {
            Some(rule) if hashes == 0 && rule.starts_with('=') => 1,
            Some(rule) if hashes == 0 && rule.starts_with('-') && !line.starts_with(['-', '*', '|']) => 2,
            _ => hashes,
        };
        let indent =
            raw.chars().take_while(|c| c.is_whitespace()).map(|c| if c == '\t' { 4 } else { 1 }).sum();
        let open = current.fields.last().map(|&(field, ..)| field);
        // An alternate flow may have a precondition or postcondition of its own.
        let is_nested = open == Some(Field::AlternateFlows)
            && current.field_level.is_some_and(|outer| level == 0 || level > outer);
        let is_title = level > 0 && after_keyword(plain(&line), "use case :").is_some();
        let field = labelled(&line).filter(|_| !is_nested && !is_title);
        // `**Status:** draft` is a field too, if it is set like the one above it.
        let is_other_field = current.fields.last().is_some_and(|(_, label, _)| {
            let opening = |text: &str| text.find("**").filter(|&at| at <= 2 && text.contains(":**"));
            indent == 0
                && opening(label).is_some()
                && opening(label) == opening(&line)
                && !line.contains(char::is_numeric)
        });
        if let Some((field, value)) = field {
            if field == Field::Name && current.has(Field::MainFlow) {
                let next = start(line.clone(), current.level);
                found.push(std::mem::replace(&mut current, next));
            }
            current.field_level = (level > 0).then_some(level);
            current.fields.push((field, line.clone(), cell_lines(&line, value, 0)));
        } else if level > 0 && !is_nested && (is_title || level <= current.level || current.fields.is_empty())
        {
            found.push(std::mem::replace(&mut current, start(line.slice(plain(&line)), level)));
        } else if level > 0 && open != Some(Field::AlternateFlows) || is_other_field {
            current.fields.push((Field::Other, line, Vec::new()));
        } else if let Some((_, _, lines)) = current.fields.last_mut() {
            let is_heading =
                level > 0 || line.starts_with("**") && line.trim_end_matches(':').ends_with("**");
            let cells = cell_lines(&line, line.trim_start_matches('#').trim_matches('|'), indent);
            lines.extend(cells.into_iter().map(|line| Line { is_heading, ..line }));
        }
    }
    found.push(current);
    // Other documents have such headings too, so it takes numbered steps to make a use case.
    found.retain(|description| description.lines(Field::MainFlow).any(|line| flows::is_step(&line.text)));
    found
}

impl Description {
    fn has(&self, wanted: Field) -> bool {
        self.fields.iter().any(|&(field, ..)| field == wanted)
    }

    fn lines(&self, wanted: Field) -> impl Iterator<Item = &Line> {
        self.fields.iter().filter(move |(field, ..)| *field == wanted).flat_map(|(_, _, lines)| lines)
    }

    /// Each line of a field, without its bullet, unless it only says that there is nothing.
    fn items(&self, field: Field) -> impl Iterator<Item = Text> {
        let items =
            self.lines(field).filter_map(|line| line.text.piece(plain(flows::without_marker(&line.text))));
        items.filter(|item| !matches!(&*folded(item), "" | "no" | "none" | "na"))
    }

    fn names(&self, field: Field) -> Vec<Text> {
        let split =
            |item: Text| item.split(',').filter_map(|name| item.piece(plain(name))).collect::<Vec<_>>();
        self.items(field).flat_map(split).collect()
    }

    fn title(&self) -> Text {
        let name = self.items(Field::Name).next().unwrap_or_else(|| self.name.clone());
        name.piece(without_number(&name)).unwrap_or_else(|| name.clone())
    }

    fn case(&self, reading: &mut Reading) -> Case {
        let mut case = Case::new(self.title());
        case.conditions.pre.extend(self.items(Field::Precondition));
        case.conditions.post.extend(self.items(Field::Postcondition));
        for item in self.items(Field::Variables) {
            let line = item.replace(['*', '`'], "");
            let cells: Vec<&str> = line.split('|').map(str::trim).collect();
            // A table's row gives the name first and the direction in any later cell.
            let mut readings = line
                .split(';')
                .map(str::to_owned)
                .chain(cells[1..].iter().map(|direction| format!("{direction}: {}", cells[0])));
            let count = readings.by_ref().filter(|reading| case.variables.add(reading)).count();
            if count == 0 && after_any(&line, &["name |", "variable |"]).is_none() {
                let error =
                    Diagnostic::error("cannot tell whether these variables are `in`, `out` or `inner`");
                reading.diagnostics.push(error.at(&item.span).label("write `in: a, b`"));
            }
        }
        let numbers;
        (case.main_flow, numbers) = flows::main(self.lines(Field::MainFlow));
        for (_, label, lines) in self.fields.iter().filter(|(field, ..)| *field == Field::AlternateFlows) {
            case.alternate_flows.extend(flows::alternates(label, lines, &numbers, reading));
        }
        case
    }
}

/// The field that a heading, a `Label:` or a table's first cell names, and the text after that.
fn labelled(line: &str) -> Option<(Field, &str)> {
    let line = line.trim();
    let is_row = line.starts_with('|');
    let text = line.trim_start_matches(['#', '|', '-', '+', '*', ' ', '\t']);
    let (label, value) =
        text.split_once(if is_row { '|' } else { ':' }).unwrap_or((text, &text[text.len()..]));
    let label = label.split('(').next().filter(|label| label.len() < 60)?;
    let is_heading = line.starts_with('#');
    let key = folded(if is_heading { label.trim_start_matches(|c: char| !c.is_alphabetic()) } else { label });
    let field = match key.trim_end_matches('s') {
        "name" | "usecase" | "usecasename" | "title" if !value.is_empty() => Field::Name,
        "actor" | "primaryactor" => Field::Actors,
        "precondition" => Field::Precondition,
        "postcondition" | "successguarantee" => Field::Postcondition,
        "variable" => Field::Variables,
        "include" => Field::Includes,
        "mainflow"
        | "basicflow"
        | "normalflow"
        | "mainsuccessscenario"
        | "mainscenario"
        | "mainsequence"
        | "basicpath"
        | "basiccourse"
        | "normalcourse"
        | "mainflowofevent"
        | "basicflowofevent" => Field::MainFlow,
        "alternateflow" | "alternativeflow" | "alternative" | "extension" | "exception" | "exceptionflow"
        | "error" | "errorflow" | "alternatepath" | "alternativepath" | "alternatecourse" => {
            Field::AlternateFlows
        }
        "" => return None,
        "description" | "summary" | "goal" | "trigger" | "priority" | "scope" | "level" | "note"
        | "frequency" | "stakeholder" | "secondaryactor" | "assumption" | "businessrule" | "id"
        | "minimalguarantee" => Field::Other,
        _ => return None,
    };
    let value = value.strip_prefix("**").or_else(|| value.strip_prefix("__")).unwrap_or(value);
    // The header of a table of variables is no use case's name.
    let is_header = is_row && field == Field::Name && value.trim().trim_end_matches('|').contains('|')
        || is_row && field != Field::MainFlow && matches!(&*folded(value), "direction" | "kind" | "type");
    let is_header = is_header || is_row && field == Field::Variables && key == "variable";
    (!is_header).then(|| (field, value.trim().trim_end_matches('|')))
}

/// `part` of a line, which in a table's cell may hold several.
fn cell_lines(line: &Text, part: &str, indent: usize) -> Vec<Line> {
    let pieces =
        part.split("<br>").flat_map(|piece| piece.split("<br/>")).flat_map(|piece| piece.split("<br />"));
    pieces
        .filter_map(|piece| line.piece(piece))
        .map(|text| Line { text, indent, is_heading: false })
        .collect()
}

/// Text without the marks of a heading, emphasis or code around it.
pub fn plain(text: &str) -> &str {
    let text = text.trim_matches(['#', '*', ' ', '\t']);
    let code = text.trim_end_matches('.').strip_prefix('`').and_then(|code| code.strip_suffix('`'));
    code.filter(|code| !code.contains('`')).unwrap_or(text)
}

/// A title without `Use case:` or a number such as `UC-01.`.
fn without_number(title: &str) -> &str {
    let is_separator = |c: char| c.is_whitespace() || matches!(c, ':' | '.' | '-' | '–' | '—' | ')');
    let title = after_keyword(title, "use case").unwrap_or(title).trim_start_matches(is_separator);
    let number = title.strip_prefix("UC").unwrap_or(title).trim_start_matches(is_separator);
    let rest = number.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let is_numbered = rest.len() < number.len() && rest.starts_with(is_separator);
    if is_numbered { rest.trim_start_matches(is_separator) } else { title }
}

/// A thematic break, a heading's underline, or the line below a table's header.
fn is_rule(line: &str) -> bool {
    line.chars().all(|c| matches!(c, '-' | '=' | '|' | ':' | '*' | '_' | ' '))
}
