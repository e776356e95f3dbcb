//! Type variables and their unification, with a record of what the code says of each.

use std::ops::Range;

use super::evidence::Evidence;
use super::ty::{Head, Ty};

#[derive(Default)]
pub(super) struct Inference {
    variables: Vec<Variable>,
    /// In the order in which the compiler meets them.
    facts: Vec<(Fact, Range<usize>)>,
}

pub(super) struct Variable {
    /// What it is while it has no value: `Unknown`, `Integer` or `Float`.
    pub fallback: Ty,
    value: Option<Ty>,
    pub born: usize,
}

#[derive(Clone, Copy)]
pub(super) enum Fact {
    Decides(u32),
    /// The variable reaches code whose signature we do not know.
    MayDecide(u32),
    Joins(u32, u32),
    /// The compiler must know the type by here, as for a method call.
    Needs(u32),
}

impl Inference {
    pub fn fresh(&mut self, fallback: Ty, born: usize) -> Ty {
        self.variables.push(Variable { fallback, value: None, born });
        Ty::Variable(self.variables.len() as u32 - 1)
    }

    /// With a variable at its top replaced by its value, or by its fallback.
    pub fn shallow(&self, ty: &Ty) -> Ty {
        match self.follow(ty) {
            Ty::Variable(id) => self.variables[*id as usize].fallback.clone(),
            ty => ty.clone(),
        }
    }

    /// With no variable left.
    pub fn finished(&self, ty: &Ty) -> Ty {
        ty.map(&|part| match part {
            Ty::Variable(_) => Some(self.finished(&self.shallow(part))),
            Ty::Applied(Head::Opaque, _) => Some(Ty::Unknown),
            _ => None,
        })
    }

    /// As `shallow`, where the compiler must know the type.
    pub fn need(&mut self, ty: &Ty, at: &Range<usize>) -> Ty {
        if let Ty::Variable(id) = ty {
            self.facts.push((Fact::Needs(*id), at.clone()));
        }
        self.shallow(ty)
    }

    /// The variables in the type that have no value yet.
    pub fn open_variables(&self, ty: &Ty) -> Vec<Ty> {
        match self.follow(ty) {
            open @ Ty::Variable(_) => vec![open.clone()],
            ty => ty.arguments().iter().flat_map(|argument| self.open_variables(argument)).collect(),
        }
    }

    /// Notes that a value of type `actual` goes where `expected` is wanted.
    pub fn unify(&mut self, expected: &Ty, actual: &Ty, at: &Range<usize>) {
        match (expected, actual) {
            (Ty::Never, _) | (_, Ty::Never) => {}
            _ if expected == actual => {}
            (Ty::Unknown, _) => self.note(actual, Fact::MayDecide, at),
            (Ty::Variable(one), Ty::Variable(other)) => {
                self.facts.push((Fact::Joins(*one, *other), at.clone()));
                self.assign(expected, actual, at);
            }
            (Ty::Variable(id), known) | (known, Ty::Variable(id)) => {
                let mut inner = Vec::new();
                variables_in(known, &mut inner);
                let joins = inner.iter().map(|&other| Fact::Joins(*id, other));
                let facts = joins.chain(inner.is_empty().then_some(Fact::Decides(*id)));
                self.facts.extend(facts.map(|fact| (fact, at.clone())));
                self.assign(expected, actual, at);
            }
            (Ty::Applied(head, wanted), Ty::Applied(other, given)) if are_alike(head, other) => {
                wanted.iter().zip(given.iter()).for_each(|(wanted, given)| self.unify(wanted, given, at));
            }
            (_, Ty::Unknown) => self.note(expected, Fact::Decides, at),
            (_, Ty::Applied(Head::Opaque, _)) if expected.is_exact() => self.note(actual, Fact::Decides, at),
            _ => {
                self.note(expected, Fact::MayDecide, at);
                self.note(actual, Fact::MayDecide, at);
            }
        }
    }

    pub fn into_evidence(self) -> Evidence {
        Evidence::new(self.variables, self.facts)
    }

    fn follow<'t>(&'t self, mut ty: &'t Ty) -> &'t Ty {
        while let Ty::Variable(id) = ty
            && let Some(value) = &self.variables[*id as usize].value
        {
            ty = value;
        }
        ty
    }

    fn assign(&mut self, expected: &Ty, actual: &Ty, at: &Range<usize>) {
        let (expected, actual) = (self.follow(expected).clone(), self.follow(actual).clone());
        let is_general = |id: &u32| self.variables[*id as usize].fallback == Ty::Unknown;
        let (id, value) = match (&expected, &actual) {
            (Ty::Variable(id), value) if is_general(id) => (*id, value),
            (value, Ty::Variable(id)) if is_general(id) => (*id, value),
            (Ty::Variable(id), value) | (value, Ty::Variable(id)) => match value {
                Ty::Variable(_) | Ty::Applied(Head::Foreign(_), _) if self.shallow(value).is_number() => {
                    (*id, value)
                }
                _ => return,
            },
            _ => return self.unify(&expected, &actual, at),
        };
        // An unknown value leaves the variable open, for a later use to tell more.
        if *value != Ty::Unknown && !self.open_variables(value).contains(&Ty::Variable(id)) {
            self.variables[id as usize].value = Some(value.clone());
        }
    }

    fn note(&mut self, ty: &Ty, fact: fn(u32) -> Fact, at: &Range<usize>) {
        let mut ids = Vec::new();
        variables_in(ty, &mut ids);
        self.facts.extend(ids.into_iter().map(|id| (fact(id), at.clone())));
    }
}

fn variables_in(ty: &Ty, ids: &mut Vec<u32>) {
    match ty {
        Ty::Variable(id) => ids.push(*id),
        _ => ty.arguments().iter().for_each(|argument| variables_in(argument, ids)),
    }
}

fn are_alike(one: &Head, other: &Head) -> bool {
    let is_borrow = |head: &Head| matches!(head, Head::Shared | Head::Mutable | Head::Pointer);
    (one == other && *one != Head::Opaque) || (is_borrow(one) && is_borrow(other))
}
