//! What clauses that compare a value with numbers say about one another.

use std::ops::RangeInclusive;

use super::{Clause, Term};

/// A comparison of some expression with a number.
#[derive(Clone, Debug, PartialEq)]
pub struct Bound {
    pub subject: String,
    /// The values of the expression's type.
    pub range: RangeInclusive<i128>,
    pub number: i128,
    /// Whether it holds below the number, at it, and above it.
    pub holds: [bool; 3],
}

impl Bound {
    fn holds_at(&self, value: i128) -> bool {
        self.holds[(value.cmp(&self.number) as i8 + 1) as usize]
    }
}

/// The term's value, if it has only one where the clauses hold.
pub fn decided<'c>(term: &Term, clauses: impl IntoIterator<Item = &'c Clause>) -> Option<bool> {
    let bound = term.bound.as_deref()?;
    let known = clauses.into_iter().filter_map(|clause| Some((clause.term.bound.as_deref()?, clause.holds)));
    let known: Vec<(&Bound, bool)> = known.filter(|(other, _)| other.subject == bound.subject).collect();
    // No comparison changes between two of these values.
    let numbers = known.iter().map(|(other, _)| other.number).chain([bound.number, *bound.range.start()]);
    let values = numbers.flat_map(|number| [number.saturating_sub(1), number, number.saturating_add(1)]);
    let is_possible = |value: &i128| {
        bound.range.contains(value) && known.iter().all(|(other, holds)| other.holds_at(*value) == *holds)
    };
    let mut outcomes = values.filter(is_possible).map(|value| bound.holds_at(value));
    outcomes.next().filter(|first| outcomes.all(|other| other == *first))
}

/// Without those that follow from the others.
pub fn essential(mut clauses: Vec<&Clause>) -> Vec<&Clause> {
    for at in (0..clauses.len()).rev() {
        let clause = clauses.remove(at);
        if decided(&clause.term, clauses.iter().copied()) != Some(clause.holds) {
            clauses.insert(at, clause);
        }
    }
    clauses
}

/// One of the ways holds, said in ranges. `None` unless all their clauses bound one value.
pub fn ranges(ways: &[Vec<Clause>]) -> Option<String> {
    let Bound { subject, range, .. } = ways.first()?.first()?.term.bound.as_deref()?;
    let bound = |clause: &Clause| {
        Some((*clause.term.bound.clone().filter(|it| it.subject == *subject)?, clause.holds))
    };
    let ways: Vec<Vec<_>> = ways.iter().map(|way| way.iter().map(bound).collect()).collect::<Option<_>>()?;
    let holds =
        |value| ways.iter().any(|way| way.iter().all(|(bound, holds)| bound.holds_at(value) == *holds));
    let edges = ways.iter().flatten().flat_map(|(bound, _)| [bound.number, bound.number.saturating_add(1)]);
    let mut starts: Vec<i128> = edges.filter(|edge| range.contains(edge)).chain([*range.start()]).collect();
    starts.sort_unstable();
    starts.dedup_by_key(|start| holds(*start));
    let spell = |(at, &first): (usize, &i128)| match starts.get(at + 1).map(|next| next - 1) {
        last if last.unwrap_or(*range.end()) == first => format!("{subject} == {first}"),
        Some(last) if at == 0 => format!("{subject} <= {last}"),
        Some(last) => format!("{subject} >= {first} && {subject} <= {last}"),
        None => format!("{subject} >= {first}"),
    };
    let parts = starts.iter().enumerate().filter(|(_, start)| starts.len() > 1 && holds(**start));
    parts.map(spell).reduce(|all, next| format!("{all} || {next}"))
}
