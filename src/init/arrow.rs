//! From the ways in which an event can end to its arrows, and to how the code refuses it.

use super::event::{Event, Successor};
use super::machine::{Machine, Variable, type_arguments};
use super::sample::{is_fallible, last_name};
use super::walk::{Clause, Flow, Path, Value, essential, merge, ranges};

use crate::source::words;

/// The most characters of the code's own text in a guard.
const MAX_PROSE: usize = 70;

/// One way through a method.
pub struct Ending {
    pub path: Path,
    /// `None` if the state is not known.
    pub to: Option<usize>,
    pub value: Value,
    pub reply: Reply,
}

/// Whether a result looks like a refusal.
#[derive(Clone, Copy, PartialEq)]
pub enum Reply {
    Yes,
    No,
    Unsure,
}

pub struct Arrow {
    pub from: usize,
    pub to: usize,
    /// The part of the guard that a model can work out.
    pub known: Option<String>,
    /// The rest, in quotes.
    pub prose: Option<String>,
    pub action: String,
}

#[derive(Default)]
pub struct Verdict {
    pub arrows: Vec<Arrow>,
    /// For `refuses`, unless convention holds.
    pub refusal: Option<&'static str>,
    /// The states from which it leads to one that is not known.
    pub lost: Vec<usize>,
    /// Why no binding can say what it does.
    pub obstacle: Option<String>,
}

#[derive(Clone, PartialEq)]
enum Outcome {
    Goes {
        to: usize,
        action: String,
    },
    /// Nothing changes, and the result says so.
    Refuses,
    /// Nothing changes, whatever the result.
    Stays,
    Panics,
    Lost,
}

impl Reply {
    pub fn of(value: &Value) -> Self {
        match value {
            Value::Bool(true) | Value::Wrapped("Ok" | "Some", _) => Self::Yes,
            Value::Bool(false) | Value::Wrapped(..) => Self::No,
            _ => Self::Unsure,
        }
    }
}

impl Arrow {
    /// What follows the event in a label.
    pub fn tail(&self) -> String {
        let guard = self.known.iter().chain(&self.prose).map(String::as_str).collect::<Vec<_>>().join(" && ");
        let guard = if guard.is_empty() { guard } else { format!(" [{guard}]") };
        if self.action.is_empty() { guard } else { format!("{guard} / {}", self.action) }
    }
}

impl Verdict {
    /// `endings` is by state. Only changes of the `needed` variables count.
    pub fn of(machine: &Machine, event: &Event, endings: &[Vec<Ending>], needed: &[Variable]) -> Self {
        let returned = event.method.return_type().and_then(|ty| match event.successor {
            Successor::Returned => None,
            Successor::First => type_arguments(ty).last().copied(),
            _ => Some(ty),
        });
        let can_refuse = returned.is_some_and(|ty| is_fallible(ty) || last_name(ty) == "bool");
        let is_result = returned.is_some_and(|ty| last_name(ty).ends_with("Result"));
        let outcomes = |heeds_reply: bool| -> Vec<_> {
            endings
                .iter()
                .enumerate()
                .map(|(from, endings)| outcomes(from, endings, needed, heeds_reply))
                .collect()
        };
        let (strict, loose) = (outcomes(can_refuse), outcomes(false));
        let all = |outcomes: &[Vec<(Path, Outcome)>], test: &dyn Fn(&(Path, Outcome)) -> bool| {
            outcomes.iter().flatten().filter(|it| test(it)).count()
        };
        let is_open = |(path, _): &(Path, Outcome)| path.clauses.iter().any(|clause| !clause.is_known);
        // An `Err` must mean that nothing has changed, unless the binding says that results tell nothing.
        let errs_anyway = endings.iter().enumerate().any(|(from, endings)| {
            let is_accepted = |it: &&Ending| matches!(outcome(from, it, needed, true), Outcome::Goes { .. });
            is_result && endings.iter().filter(is_accepted).any(|it| it.reply != Reply::Yes)
        });
        let panics = all(&loose, &|it| it.1 == Outcome::Panics) > 0;
        let loses_object = event.successor == Successor::IfAccepted { is_lost: true };
        let is_silent =
            !loses_object && (errs_anyway || panics || all(&loose, &is_open) < all(&strict, &is_open));
        let mut verdict = Self::default();
        for (from, outcomes) in if is_silent { loose } else { strict }.iter().enumerate() {
            verdict.lost.extend(outcomes.iter().any(|it| it.1 == Outcome::Lost).then_some(from));
            verdict.arrows.extend(arrows(from, outcomes, panics));
        }
        let spoils = |(from, endings): (usize, &Vec<Ending>)| {
            endings.iter().any(|it| it.path.flow == Flow::Panic && (it.to != Some(from) || it.path.is_busy))
        };
        let is_spoilt = endings.iter().enumerate().any(spoils)
            || event.successor != Successor::InPlace
            || machine.is_in_cell;
        let must_not_refuse = loses_object || !verdict.lost.is_empty() || panics && is_spoilt;
        verdict.refusal = match () {
            _ if must_not_refuse => Some("never"),
            _ if panics => Some("panic"),
            _ => ((is_silent || verdict.arrows.is_empty()) && can_refuse).then_some("silently"),
        };
        if must_not_refuse && errs_anyway || verdict.arrows.is_empty() && !verdict.lost.is_empty() {
            verdict.obstacle = Some("its source does not show which state it leads to".to_owned());
        }
        verdict
    }
}

/// Each with the clauses that lead to it.
fn outcomes(from: usize, endings: &[Ending], needed: &[Variable], heeds_reply: bool) -> Vec<(Path, Outcome)> {
    let bare =
        |it: &Ending| Path { clauses: it.path.clauses.clone(), is_busy: it.path.is_busy, ..Path::default() };
    let mut all: Vec<_> =
        endings.iter().map(|it| (bare(it), outcome(from, it, needed, heeds_reply))).collect();
    // A panic that hangs on what the model cannot see is taken for an assertion that holds.
    let is_assertion = |(path, outcome): &mut (Path, Outcome)| {
        *outcome == Outcome::Panics && path.clauses.iter().any(|it| !it.is_known)
    };
    for (path, _) in all.extract_if(.., is_assertion).collect::<Vec<_>>() {
        let Some(at) = path.clauses.iter().rposition(|clause| !clause.is_known) else { continue };
        for (other, _) in &mut all {
            if other.clauses.starts_with(&path.clauses[..at])
                && other.clauses.get(at).is_some_and(|it| it.opposes(&path.clauses[at]))
            {
                other.clauses.remove(at);
            }
        }
    }
    merge(all)
}

fn outcome(from: usize, ending: &Ending, needed: &[Variable], heeds_reply: bool) -> Outcome {
    let action = action(&ending.path, needed);
    match ending.to {
        _ if ending.path.flow == Flow::Panic => Outcome::Panics,
        None => Outcome::Lost,
        Some(to) if to != from || !action.is_empty() => Outcome::Goes { to, action },
        Some(_) if !heeds_reply => Outcome::Stays,
        Some(_) if ending.reply == Reply::No => Outcome::Refuses,
        Some(to) => Outcome::Goes { to, action },
    }
}

fn action(path: &Path, needed: &[Variable]) -> String {
    let values = needed.iter().filter_map(|it| Some((it.name(), path.store.get(&it.key)?.term()?.text)));
    let changes: Vec<(String, String)> = values.filter(|(name, value)| name != value).collect();
    // Every value is in terms of the variables as they were.
    let is_read_later =
        |at: usize| changes[at + 1..].iter().any(|(_, value)| words(value).any(|word| word == changes[at].0));
    let (mut first, mut last) = (Vec::new(), Vec::new());
    for (at, (name, value)) in changes.iter().enumerate() {
        let step = ["+", "-"].into_iter().find_map(|sign| {
            let rest = value.strip_prefix(&format!("{name} {sign} ")).filter(|rest| !rest.contains(' '))?;
            Some(format!("{name} {sign}= {rest}"))
        });
        if is_read_later(at) {
            first.push(format!("let next_{name} = {value}"));
            last.push(format!("{name} = next_{name}"));
        } else {
            first.push(step.unwrap_or_else(|| format!("{name} = {value}")));
        }
    }
    [first, last].concat().join("; ")
}

fn is_known(clauses: &[Clause]) -> bool {
    clauses.iter().all(|clause| clause.is_known)
}

/// Staying is drawn if the event does some work there, or if refusing would mean to panic.
fn arrows(from: usize, outcomes: &[(Path, Outcome)], panics: bool) -> Vec<Arrow> {
    let mut groups: Vec<(_, Vec<Vec<Clause>>)> = Vec::new();
    for (path, outcome) in outcomes {
        let (to, action) = match outcome {
            Outcome::Goes { to, action } => (*to, action.as_str()),
            Outcome::Stays if panics || path.is_busy && is_known(&path.clauses) => (from, ""),
            _ => continue,
        };
        let key = (to, action, is_known(&path.clauses));
        match groups.iter_mut().find(|group| group.0 == key) {
            Some(group) => group.1.push(path.clauses.clone()),
            None => groups.push((key, vec![path.clauses.clone()])),
        }
    }
    let arrow = |((to, action, is_known), ways): ((usize, &str, bool), Vec<Vec<Clause>>)| {
        let (known, prose) = if is_known { (known_guard(ways), None) } else { open_guard(&ways) };
        Arrow { from, to, known, prose, action: action.to_owned() }
    };
    groups.into_iter().map(arrow).collect()
}

/// The shorter of two spellings.
fn known_guard(ways: Vec<Vec<Clause>>) -> Option<String> {
    let in_ranges = ranges(&ways);
    [disjunction(ways)?].into_iter().chain(in_ranges).min_by_key(String::len)
}

/// `a || !a && b` comes out as `a || b`.
fn disjunction(mut ways: Vec<Vec<Clause>>) -> Option<String> {
    for at in 0..ways.len() {
        let (last, before) = ways[at].split_last().map(|(last, before)| (last.clone(), before.to_vec()))?;
        for other in &mut ways {
            if other.starts_with(&before) && other.get(before.len()).is_some_and(|it| it.opposes(&last)) {
                other.remove(before.len());
            }
        }
    }
    let ways: Option<Vec<String>> = ways.iter().map(conjunction).collect();
    Some(ways?.join(" || "))
}

fn conjunction<'c>(clauses: impl IntoIterator<Item = &'c Clause>) -> Option<String> {
    essential(clauses.into_iter().collect())
        .into_iter()
        .map(Clause::text)
        .reduce(|all, next| format!("{all} && {next}"))
}

/// What all the ways are known to need, and the first one's other clauses as the code has them.
fn open_guard(ways: &[Vec<Clause>]) -> (Option<String>, Option<String>) {
    let shared =
        ways[0].iter().filter(|clause| clause.is_known && ways.iter().all(|way| way.contains(clause)));
    let unknown: Vec<&Clause> = ways[0].iter().filter(|clause| !clause.is_known).collect();
    let quoted = |text: &str| {
        let plain: Vec<char> = text.chars().filter(|c| !matches!(c, '"' | '\'' | '\\' | '`')).collect();
        // The last clauses are those that tell an arrow from its neighbours.
        let cut = plain.len().saturating_sub(MAX_PROSE);
        let rest: String = plain[cut..].iter().collect();
        match rest.split_once(' ').filter(|_| cut > 0) {
            Some((_, words)) => format!("\"… {words}\""),
            None => format!("\"{rest}\""),
        }
    };
    let prose = match (&unknown[..], ways.len()) {
        ([only], 1) => format!("{}{}", if only.holds { "" } else { "!" }, quoted(&only.term.text)),
        _ => {
            let each =
                unknown.iter().map(|it| format!("{}{}", if it.holds { "" } else { "not " }, it.term.text));
            quoted(
                &(each.collect::<Vec<_>>().join(" and ")
                    + if ways.len() > 1 { ", or otherwise" } else { "" }),
            )
        }
    };
    (conjunction(shared), Some(prose))
}
