//! PlantUML's preprocessor: comments, includes, conditions and macros.

use std::path::{Path, PathBuf};

use super::macros::Macros;
use super::unclosed;
use crate::diagnostic::Diagnostic;
use crate::model::diagram::{Text, after_any, after_keyword, split_word};
use crate::model::read::{MAX_BYTES, Reading, open};

/// How deep includes and macros may nest.
pub const MAX_DEPTH: usize = 32;
/// Each line and include counts for this many bytes at least, so that many small ones reach the limit too.
const LINE_COST: usize = 32;
const INCLUDE_COST: usize = 16 << 10;

/// The lines that the diagram's grammar sees.
pub fn expand(lines: &[Text], reading: &mut Reading) -> Option<Vec<Text>> {
    let (macros, included, output) = Default::default();
    let mut preprocessor = Preprocessor { reading, macros, included, output, budget: MAX_BYTES };
    match preprocessor.run(&without_comments(lines), 0) {
        Ok(()) => Some(preprocessor.output),
        Err(error) => {
            reading.diagnostics.push(error);
            None
        }
    }
}

struct Preprocessor<'a> {
    reading: &'a mut Reading,
    macros: Macros,
    included: Vec<(PathBuf, String)>,
    output: Vec<Text>,
    budget: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Branch {
    Taken,
    Waiting,
    Past,
}

impl Preprocessor<'_> {
    fn run(&mut self, lines: &[Text], depth: usize) -> Result<(), Diagnostic> {
        let mut branches: Vec<(Branch, &Text)> = Vec::new();
        let mut rest = lines;
        while let Some((line, after)) = rest.split_first() {
            rest = after;
            self.spend(line.len().max(LINE_COST), line)?;
            if depth > MAX_DEPTH {
                let message = format!("includes and macros nest more than {MAX_DEPTH} levels deep");
                return Err(Diagnostic::error(message).at(&line.span));
            }
            let is_on = branches.last().is_none_or(|&(branch, _)| branch == Branch::Taken);
            let Some(directive) = line.strip_prefix('!') else {
                if is_on {
                    self.emit(line, depth)?;
                }
                continue;
            };
            let directive =
                after_any(directive, &["unquoted", "final", "local", "global"]).unwrap_or(directive);
            let (word, argument) = split_word(directive.trim_start());
            let (word, argument) = (word.to_lowercase(), argument.trim());
            let stray = || Diagnostic::error("this belongs to no `!if`").at(&line.span);
            let test = |macros: &Macros| {
                let holds =
                    macros.test(&word, argument).ok_or_else(|| unsupported(line, "this condition"))?;
                Ok::<_, Diagnostic>(if holds { Branch::Taken } else { Branch::Waiting })
            };
            match &*word {
                "if" | "ifdef" | "ifndef" => {
                    branches.push((if is_on { test(&self.macros)? } else { Branch::Past }, line))
                }
                "else" | "elseif" => {
                    let (branch, _) = branches.last_mut().ok_or_else(stray)?;
                    *branch = if *branch == Branch::Waiting { test(&self.macros)? } else { Branch::Past };
                }
                "endif" => drop(branches.pop().ok_or_else(stray)?),
                _ if !is_on => {}
                "include" | "include_once" | "include_many" | "includeurl" | "includesub" => {
                    self.include(line, &word, argument, depth)?;
                }
                "define" => self.macros.define(argument),
                "undef" => self.macros.remove(argument),
                "definelong" | "procedure" | "function" => {
                    let closer = format!("!end {word}");
                    let end = rest.iter().position(|line| after_keyword(line, &closer).is_some());
                    let is_short = word == "function" && argument.contains("!return");
                    let end = if is_short { 0 } else { end.ok_or_else(|| unclosed(line, &closer))? + 1 };
                    if word != "function" {
                        self.macros.define_long(argument, &rest[..end - 1]);
                    }
                    rest = &rest[end..];
                }
                "pragma" | "theme" | "log" | "assert" | "startsub" | "endsub" | "dump_memory" | "option" => {}
                _ if self.macros.assign(directive) => {}
                _ => return Err(unsupported(line, &format!("`!{word}`"))),
            }
        }
        branches.last().map_or(Ok(()), |(_, line)| Err(unclosed(line, "!endif")))
    }

    fn emit(&mut self, line: &Text, depth: usize) -> Result<(), Diagnostic> {
        match self.macros.apply(line, self.budget) {
            Some(expanded) => {
                self.spend(expanded.len(), line)?;
                let lines: Vec<_> = Text::new(&expanded, line.span.clone()).filled_lines().collect();
                self.run(&lines, depth + 1)
            }
            None => {
                self.output.push(line.clone());
                Ok(())
            }
        }
    }

    fn include(
        &mut self,
        line: &Text,
        directive: &str,
        argument: &str,
        depth: usize,
    ) -> Result<(), Diagnostic> {
        let argument = self.macros.apply(argument, self.budget).unwrap_or_else(|| argument.to_owned());
        let argument = argument.trim_matches('"');
        let (name, part) = argument.rsplit_once('!').unwrap_or((argument, ""));
        let path = line.span.file.path.parent().unwrap_or(Path::new("")).join(name);
        let is_remote = name.contains("://") || name.starts_with('<');
        if is_remote || !path.exists() {
            let cause = if is_remote { "only local files are read" } else { "there is no such file" };
            let warning = Diagnostic::warning(format!("skipped the include of `{name}`: {cause}"));
            self.reading.diagnostics.push(warning.at(&line.span).note("assumed that it holds only styling"));
            return Ok(());
        }
        self.spend(INCLUDE_COST, line)?;
        let key = (path.canonicalize().unwrap_or_else(|_| path.clone()), part.to_owned());
        if !self.included.contains(&key) {
            self.included.push(key);
        } else if !matches!(directive, "include_many" | "includesub") {
            return Ok(());
        }
        let file =
            open(&path).map_err(|error| if error.span.is_some() { error } else { error.at(&line.span) })?;
        self.spend(file.text.len(), line)?;
        let lines: Vec<_> = Text::of(&file).filled_lines().collect();
        let chosen = choose(&lines, part, directive == "includesub");
        let chosen = chosen
            .ok_or_else(|| Diagnostic::error(format!("`{name}` has no part `{part}`")).at(&line.span))?;
        self.run(&without_comments(&chosen), depth + 1)
    }

    fn spend(&mut self, bytes: usize, line: &Text) -> Result<(), Diagnostic> {
        self.budget = self.budget.checked_sub(bytes).ok_or_else(|| {
            Diagnostic::error(format!("this diagram expands past the limit of {} MiB", MAX_BYTES >> 20))
                .at(&line.span)
        })?;
        Ok(())
    }
}

/// The lines that an include means: a diagram by number or id, the sections of a name, or the whole file.
fn choose(lines: &[Text], part: &str, is_section: bool) -> Option<Vec<Text>> {
    let (opener, closer) = if is_section { ("!startsub", "!endsub") } else { ("@startuml", "@enduml") };
    let starts = lines.iter().enumerate().filter_map(|(at, line)| Some((at, after_keyword(line, opener)?)));
    let mut chosen = starts.enumerate().filter(|(number, (_, name))| {
        part.is_empty()
            || part == number.to_string()
            || part == name.trim_start_matches("(id=").trim_end_matches(')')
    });
    let body = |(_, (at, _)): (usize, (usize, &str))| {
        lines[at + 1..].iter().take_while(|line| after_keyword(line, closer).is_none()).cloned()
    };
    match chosen.next() {
        Some(first) if is_section => Some(body(first).chain(chosen.flat_map(body)).collect()),
        Some(first) => Some(body(first).collect()),
        None => part.is_empty().then(|| lines.to_vec()),
    }
}

/// Also joins a line that ends in a backslash to the next.
fn without_comments(lines: &[Text]) -> Vec<Text> {
    let (mut kept, mut in_comment) = (Vec::with_capacity(lines.len()), false);
    for line in lines {
        if !in_comment && line.starts_with('\'') {
            continue;
        }
        if !in_comment && !line.contains("/'") {
            kept.push(line.clone());
            continue;
        }
        let (mut blanked, mut rest) = (String::new(), &**line);
        while !rest.is_empty() {
            // In the middle of a line, only a comment that ends on that line is one.
            let opens = |&at: &usize| {
                rest[at + 2..].contains("'/") || blanked.trim().is_empty() && rest[..at].trim().is_empty()
            };
            let end =
                if in_comment { rest.find("'/").map(|at| at + 2) } else { rest.find("/'").filter(opens) };
            let (part, after) = rest.split_at(end.unwrap_or(rest.len()));
            if in_comment {
                blanked.push_str(&" ".repeat(part.len()))
            } else {
                blanked.push_str(part)
            }
            in_comment ^= end.is_some();
            rest = after;
            if in_comment && end.is_some() {
                blanked.push_str("  ");
                rest = &rest[2..];
            }
        }
        let blanked = Text::new(&blanked, line.span.clone());
        kept.extend(blanked.piece(&blanked));
    }
    let continued = kept.chunk_by(|line, _| line.ends_with('\\') && !line.ends_with("\\\\"));
    continued
        .map(|lines| match lines {
            [line] => line.clone(),
            _ => Text::new(
                &lines.iter().map(|line| line.trim_end_matches('\\')).collect::<String>(),
                lines[0].span.clone(),
            ),
        })
        .collect()
}

fn unsupported(line: &Text, what: &str) -> Diagnostic {
    Diagnostic::error(format!("cannot evaluate {what} of PlantUML's preprocessor"))
        .at(&line.span)
        .note("`plantuml -preproc` writes the diagram without it")
}
