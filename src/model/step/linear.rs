//! Sums of a test's inputs, and conditions on them.

/// A constant plus multiples of numbered inputs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Linear {
    /// Each input once, in order, with a factor that is not zero.
    pub terms: Vec<(usize, i128)>,
    pub constant: i128,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Constraint {
    pub form: Linear,
    pub relation: Relation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Relation {
    Zero,
    NotZero,
    AtMostZero,
}

/// The arithmetic gives `None` on overflow.
impl Linear {
    pub fn input(input: usize) -> Self {
        Self { terms: vec![(input, 1)], constant: 0 }
    }

    pub fn constant(constant: i128) -> Self {
        Self { terms: Vec::new(), constant }
    }

    pub fn factor(&self, input: usize) -> i128 {
        self.terms.iter().find(|term| term.0 == input).map_or(0, |term| term.1)
    }

    /// The most that it changes when each input changes by one.
    pub fn stride(&self) -> i128 {
        self.terms.iter().fold(0, |sum, term| sum.saturating_add(term.1.saturating_abs()))
    }

    pub fn offset(&self, by: i128) -> Option<Self> {
        Some(Self { terms: self.terms.clone(), constant: self.constant.checked_add(by)? })
    }

    pub fn times(&self, factor: i128) -> Option<Self> {
        Self::default().plus(self, factor)
    }

    /// `self + factor * other`.
    pub fn plus(&self, other: &Self, factor: i128) -> Option<Self> {
        let mut sum = self.offset(other.constant.checked_mul(factor)?)?;
        for &(input, own) in &other.terms {
            let added = own.checked_mul(factor)?;
            match sum.terms.binary_search_by_key(&input, |term| term.0) {
                Ok(at) => sum.terms[at].1 = sum.terms[at].1.checked_add(added)?,
                Err(at) => sum.terms.insert(at, (input, added)),
            }
        }
        sum.terms.retain(|term| term.1 != 0);
        Some(sum)
    }

    pub fn value(&self, inputs: &[i128]) -> Option<i128> {
        let add =
            |sum: i128, &(input, factor): &(usize, i128)| sum.checked_add(inputs[input].checked_mul(factor)?);
        self.terms.iter().try_fold(self.constant, add)
    }
}

impl Constraint {
    pub fn new(form: Linear, relation: Relation) -> Self {
        Self { form, relation }
    }

    pub fn negated(&self) -> Option<Self> {
        Some(match self.relation {
            Relation::Zero => Self::new(self.form.clone(), Relation::NotZero),
            Relation::NotZero => Self::new(self.form.clone(), Relation::Zero),
            Relation::AtMostZero => Self::new(self.form.times(-1)?.offset(1)?, Relation::AtMostZero),
        })
    }
}

impl Relation {
    pub fn admits(self, value: i128) -> bool {
        match self {
            Self::Zero => value == 0,
            Self::NotZero => value != 0,
            Self::AtMostZero => value <= 0,
        }
    }
}
