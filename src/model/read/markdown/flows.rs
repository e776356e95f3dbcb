//! The numbered steps of a use case's main flow, and the alternate flows that refer to them.

use super::description::{Line, plain};
use crate::diagnostic::Diagnostic;
use crate::model::diagram::{AlternateFlow, Text, after_any, folded, split_word};
use crate::model::read::{MAX_COPIES, Reading, mask, too_many_copies};

/// What a line starts with.
enum Marker {
    /// `3.` or `3)`.
    Number(u32),
    /// `3a.`, `2-4a.` or `*a.`: an alternate flow, with the first and last step that it belongs to.
    Flow(u32, u32),
    /// `3a1.` or `3.1`: a step of something else.
    Substep,
}

const RESUMES: &[&str] = &[
    "resume",
    "resumes",
    "continue",
    "continues",
    "return",
    "returns",
    "go",
    "goes",
    "goto",
    "back",
    "rejoin",
    "rejoins",
    "repeat",
    "repeats",
    "restart",
    "restarts",
];

pub fn is_step(line: &str) -> bool {
    matches!(marker(line), Some((Marker::Number(_), _)))
}

/// A list item without its bullet or number.
pub fn without_marker(line: &str) -> &str {
    match marker(line) {
        // Outside the alternate flows, `3D` is a word.
        Some((Marker::Flow(..), _)) | None => without_bullet(line),
        Some((_, rest)) => rest,
    }
}

/// The steps, and the number of the first. Like Markdown, it counts on from there whatever is written.
pub fn main<'a>(lines: impl Iterator<Item = &'a Line>) -> (Vec<Text>, std::ops::Range<u32>) {
    let (mut steps, mut first) = (Vec::<Vec<Text>>::new(), None);
    for line in lines {
        match marker(&line.text) {
            Some((Marker::Number(number), rest))
                if first.is_none_or(|(_, indent)| line.indent < indent + 2) =>
            {
                first.get_or_insert((number, line.indent));
                steps.push(vec![line.text.slice(plain(rest))]);
            }
            _ => steps.last_mut().into_iter().for_each(|step| step.push(line.text.clone())),
        }
    }
    let start = first.map_or(1, |(number, _)| number);
    let end = start.saturating_add(u32::try_from(steps.len()).unwrap_or(u32::MAX));
    (steps.iter().map(|lines| joined(lines)).collect(), start..end)
}

/// `label` is the line that opened the field, and `numbers` are those of the main flow's steps.
pub fn alternates(
    label: &Text,
    lines: &[Line],
    numbers: &std::ops::Range<u32>,
    reading: &mut Reading,
) -> Vec<AlternateFlow> {
    let mut drafts: Vec<Draft> = Vec::new();
    for line in lines.iter().filter(|line| !matches!(&*folded(&line.text), "" | "no" | "none" | "na")) {
        let text = &line.text;
        let is_outer = |last: &Draft| last.is_list_item && line.indent < last.indent + 2;
        let starts = drafts.last().is_none_or(is_outer);
        let draft = |title: &str, steps, is_list_item| Draft {
            title: text.slice(plain(title).trim_end_matches([':', '*'])),
            steps,
            lines: Vec::new(),
            indent: line.indent,
            is_list_item,
        };
        match marker(text) {
            Some((Marker::Flow(first, last), rest)) => drafts.push(draft(rest, Some((first, last)), false)),
            _ if line.is_heading => drafts.push(draft(text, None, false)),
            Some((Marker::Number(number), rest)) if starts => {
                drafts.push(draft(rest, Some((number, number)), true))
            }
            None if starts && (drafts.is_empty() || without_bullet(text).len() < text.len()) => {
                drafts.push(draft(without_bullet(text), None, without_bullet(text).len() < text.len()));
            }
            found => {
                let Some(last) = drafts.last_mut() else {
                    reading
                        .diagnostics
                        .push(Diagnostic::error("this step is in no alternate flow").at(&text.span));
                    continue;
                };
                let is_new =
                    found.is_some() || without_bullet(text).len() < text.len() || line.indent <= last.indent;
                match last.lines.last_mut() {
                    Some(step) if !is_new => step.push(text.clone()),
                    _ => last.lines.push(vec![text.slice(plain(without_marker(text)))]),
                }
            }
        }
    }
    if drafts.len().saturating_mul(numbers.len()) > MAX_COPIES {
        reading.diagnostics.push(too_many_copies(&label.span));
        return Vec::new();
    }
    let finish = |draft: Draft| {
        let flow = draft.finish(numbers, &mut reading.diagnostics);
        flow.map_err(|error| reading.diagnostics.push(error)).ok()
    };
    drafts.into_iter().filter_map(finish).collect()
}

struct Draft {
    title: Text,
    /// The first and last step at which it may branch off, if its number says.
    steps: Option<(u32, u32)>,
    /// The lines of each step.
    lines: Vec<Vec<Text>>,
    indent: usize,
    /// Whether the list's next item starts another flow.
    is_list_item: bool,
}

impl Draft {
    fn finish(
        mut self,
        numbers: &std::ops::Range<u32>,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<AlternateFlow, Diagnostic> {
        let mut steps: Vec<Text> = self.lines.iter().map(|lines| joined(lines)).collect();
        if let Some((condition, step)) = split_condition(&self.title).filter(|_| steps.is_empty()) {
            steps.push(step);
            self.title = condition;
        }
        let position = |number: u32, text: &Text| {
            let missing = || Diagnostic::error(format!("the main flow has no step {number}")).at(&text.span);
            numbers.contains(&number).then(|| (number - numbers.start) as usize).ok_or_else(missing)
        };
        let opening = || [&self.title].into_iter().chain(steps.first());
        let any_time =
            opening().any(|text| ["anytime", "anystep", "anypoint"].iter().any(|w| folded(text).contains(w)));
        let mentioned = opening().find_map(|text| mentions(text).find(|&(_, resumes)| !resumes));
        let range = (any_time.then_some((0, u32::MAX)).or(self.steps))
            .or_else(|| mentioned.map(|(number, _)| (number, number)));
        let after = match range {
            Some((0, u32::MAX)) => (0..numbers.len()).collect(),
            Some((first, last)) => (position(first, &self.title)?..=position(last, &self.title)?).collect(),
            None => {
                let warning =
                    Diagnostic::warning("assumed that this flow leaves the main flow after its first step");
                warnings.push(
                    warning
                        .at(&self.title.span)
                        .label("number it like `2a.`, or say `at step 2` or `at any time`"),
                );
                vec![0]
            }
        };
        let closing = steps.iter().rev().chain([&self.title]);
        let resumed = closing
            .map(|text| (mentions(text).filter(|&(_, resumes)| resumes).last(), text))
            .find_map(|(mention, text)| Some(position(mention?.0, text)));
        let resumes = resumed.transpose()?;
        steps.retain(|step| !is_direction(step));
        Ok(AlternateFlow { condition: self.title, after, steps, resumes })
    }
}

/// The two halves of a flow on one line, such as `Card expired: renew it`. A colon after a mere number splits nothing.
fn split_condition(title: &Text) -> Option<(Text, Text)> {
    let colon = || {
        title
            .match_indices(": ")
            .map(|(at, _)| at)
            .find(|&at| !title[..at].ends_with(|c: char| c.is_ascii_digit()))
    };
    let (condition, step) = title.split_at(title.find("**").or_else(colon)?);
    title
        .piece(condition.trim_end_matches(':'))
        .zip(title.piece(step.trim_start_matches(['*', ':', '-', '–', '—', ' '])))
}

/// Each `step N` in the text, and whether the words before it say to go there.
fn mentions(text: &str) -> impl Iterator<Item = (u32, bool)> {
    let words: Vec<String> = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect();
    (1..words.len()).filter_map(move |at| {
        let number = words[at].parse().ok().filter(|_| words[at - 1] == "step")?;
        let is_filler = |word: &&String| {
            ["at", "to", "from", "with", "in", "the", "main", "basic", "flow"].contains(&&***word)
        };
        let verb = words[..at - 1].iter().rev().find(|word| !is_filler(word));
        Some((number, verb.is_some_and(|verb| RESUMES.contains(&&**verb))))
    })
}

/// Whether a step only says where the flow starts or goes on, or that it ends.
fn is_direction(step: &str) -> bool {
    let rest = after_any(step, &["the use case", "use case", "the flow", "flow"]).unwrap_or(step);
    let start = after_any(rest, &["starts", "begins", "branches", "occurs"]).unwrap_or(rest);
    let start = after_any(start, &["at", "after", "from", "in"]).map(folded).unwrap_or_default();
    matches!(
        start.trim_end_matches(|c: char| c.is_ascii_digit()),
        "step" | "anytime" | "anystep" | "anypoint"
    ) || matches!(&*folded(rest), "end" | "ends" | "endofusecase" | "terminates" | "stop")
        || after_any(rest, RESUMES).is_some() && mentions(rest).any(|(_, resumes)| resumes)
}

fn marker(line: &str) -> Option<(Marker, &str)> {
    let text = without_bullet(line).trim_start_matches("**").trim_start_matches('\\');
    let (mark, rest) = text.split_at(text.find([' ', '\t', '|']).unwrap_or(text.len()));
    let rest = rest.trim_start_matches([' ', '\t', '|']);
    let bare = mark.trim_end_matches(['.', ')', ':', '*']);
    let is_cell = || text[mark.len()..mask::offset(text, rest)].contains('|');
    let (steps, letter) = bare.split_at(bare.find(|c: char| c.is_ascii_alphabetic()).unwrap_or(bare.len()));
    let (first, last) = steps.split_once('-').unwrap_or((steps, steps));
    let marker = match (first.trim_end_matches('.').parse(), last.trim_end_matches('.').parse()) {
        (Ok(number), _) if letter.is_empty() && (bare.len() < mark.len() || is_cell()) => {
            Marker::Number(number)
        }
        (Ok(first), Ok(last)) if letter.len() == 1 => Marker::Flow(first, last),
        _ if steps == "*" && letter.len() == 1 => Marker::Flow(0, u32::MAX),
        _ if !steps.is_empty() && is_substep(bare) => Marker::Substep,
        _ => return None,
    };
    Some((marker, rest))
}

/// `3a1`, `3a.1`, `*a2` or `3.1`.
fn is_substep(mark: &str) -> bool {
    let flow = mark.trim_end_matches(|c: char| c.is_ascii_digit());
    let step = flow.trim_end_matches('.').trim_end_matches(|c: char| c.is_ascii_alphabetic());
    flow.len() < mark.len()
        && step.len() < flow.len()
        && (step == "*" || split_word(step).0.parse::<u32>().is_ok())
}

fn without_bullet(line: &str) -> &str {
    let item = line.strip_prefix(['-', '*', '+']).filter(|rest| rest.starts_with([' ', '\t']));
    item.unwrap_or(line).trim_start()
}

/// A step that runs over several lines, at the place of its first.
fn joined(lines: &[Text]) -> Text {
    let words: Vec<&str> = lines.iter().map(|line| &**line).collect();
    Text::new(&words.join(" "), lines[0].span.clone())
}
