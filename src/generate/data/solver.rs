//! Solves linear constraints over integers, without listing their ranges.
//!
//! Fourier-Motzkin elimination bounds one input, a value is tried, and a failure splits the rest of its range.

use crate::model::step::{Constraint, Linear, Relation};

/// The least and the greatest value of an input.
pub type Interval = (i128, i128);

#[derive(Debug, PartialEq, Eq)]
pub enum Solution {
    Found(Vec<i128>),
    Impossible,
    GaveUp,
}

/// How many ranges the solver may split before it gives up.
const MAX_SPLITS: usize = 2_000;
/// How many inequalities elimination keeps. Dropping the others only widens the bounds.
const MAX_DERIVED: usize = 200;

/// `prefer` picks an input's value from the range that is left for it. `work` counts the splits.
pub fn solve(
    ranges: Vec<Interval>,
    constraints: Vec<Constraint>,
    mut prefer: impl FnMut(usize, Interval) -> i128,
    work: &mut usize,
) -> Solution {
    let mut pending = vec![Problem { ranges, constraints }];
    let mut verdict = Solution::Impossible;
    for _ in 0..MAX_SPLITS {
        let Some(mut problem) = pending.pop() else { return verdict };
        match problem.simplify() {
            Err(Dead::Contradiction) => continue,
            Err(Dead::Overflow) => verdict = Solution::GaveUp,
            Ok(()) => match problem.most_constrained() {
                None => return Solution::Found(problem.assign(&mut prefer)),
                Some(input) => problem.split(input, &mut prefer, &mut pending),
            },
        }
        *work += 1;
    }
    Solution::GaveUp
}

/// Ranges that hold every solution, as the constraints on single inputs narrow them.
pub fn narrow(ranges: Vec<Interval>, constraints: Vec<Constraint>) -> Vec<Interval> {
    let mut problem = Problem { ranges: ranges.clone(), constraints };
    if problem.simplify().is_ok() { problem.ranges } else { ranges }
}

#[derive(Clone)]
struct Problem {
    ranges: Vec<Interval>,
    constraints: Vec<Constraint>,
}

enum Dead {
    Contradiction,
    Overflow,
}

impl Problem {
    /// Leaves only constraints on several inputs, and single values excluded from inside a range.
    fn simplify(&mut self) -> Result<(), Dead> {
        loop {
            let before = self.ranges.clone();
            for constraint in std::mem::take(&mut self.constraints) {
                let constraint = self.substitute(constraint).ok_or(Dead::Overflow)?;
                let Some(constraint) = reduce(constraint)? else { continue };
                if !self.absorb(&constraint)? {
                    self.constraints.push(constraint);
                }
            }
            if self.ranges == before || self.constraints.is_empty() {
                return Ok(());
            }
        }
    }

    fn substitute(&self, mut constraint: Constraint) -> Option<Constraint> {
        let form = &mut constraint.form;
        let is_fixed = |input: usize| self.ranges[input].0 == self.ranges[input].1;
        for &(input, factor) in form.terms.iter().filter(|term| is_fixed(term.0)) {
            form.constant = form.constant.checked_add(factor.checked_mul(self.ranges[input].0)?)?;
        }
        form.terms.retain(|term| !is_fixed(term.0));
        Some(constraint)
    }

    /// Narrows a range by a reduced constraint, and says whether the range now implies it.
    fn absorb(&mut self, constraint: &Constraint) -> Result<bool, Dead> {
        let [(input, sign)] = constraint.form.terms[..] else { return Ok(false) };
        let root = constraint.form.constant.checked_mul(-sign).ok_or(Dead::Overflow)?;
        let (low, high) = &mut self.ranges[input];
        match constraint.relation {
            Relation::Zero => (*low, *high) = (root.max(*low), root.min(*high)),
            Relation::AtMostZero if sign > 0 => *high = root.min(*high),
            Relation::AtMostZero => *low = root.max(*low),
            Relation::NotZero if root == *low => *low += 1,
            Relation::NotZero if root == *high => *high -= 1,
            Relation::NotZero => return Ok(root < *low || root > *high),
        }
        if low > high { Err(Dead::Contradiction) } else { Ok(true) }
    }

    /// Fixing the input with the largest factor first leaves the others a whole number to take.
    fn most_constrained(&self) -> Option<usize> {
        let joint = self.constraints.iter().filter(|constraint| constraint.form.terms.len() > 1);
        let width = |input: usize| self.ranges[input].1.abs_diff(self.ranges[input].0);
        let terms = joint.flat_map(|constraint| &constraint.form.terms);
        terms
            .min_by_key(|&&(input, factor)| (std::cmp::Reverse(factor.unsigned_abs()), width(input)))
            .map(|term| term.0)
    }

    /// With only exclusions left, which never touch the ends of a range, each input can be chosen alone.
    fn assign(&self, prefer: &mut impl FnMut(usize, Interval) -> i128) -> Vec<i128> {
        let is_excluded = |input: usize, value: i128| {
            let forms = self.constraints.iter().map(|constraint| &constraint.form);
            forms
                .into_iter()
                .any(|form| form.terms[0].0 == input && form.constant * -form.terms[0].1 == value)
        };
        let choose = |(input, &(low, high)): (usize, &Interval)| {
            let wish = prefer(input, (low, high)).clamp(low, high);
            let outward = (0..).flat_map(|by| [wish.saturating_add(by), wish.saturating_sub(by)]);
            outward
                .into_iter()
                .find(|value| (low..=high).contains(value) && !is_excluded(input, *value))
                .unwrap_or(low)
        };
        self.ranges.iter().enumerate().map(choose).collect()
    }

    fn split(
        mut self,
        input: usize,
        prefer: &mut impl FnMut(usize, Interval) -> i128,
        pending: &mut Vec<Self>,
    ) {
        let Some((low, high)) = self.project(input) else { return };
        self.ranges[input] = (low, high);
        let value = prefer(input, (low, high)).clamp(low, high);
        let with = |range: Interval| {
            let mut part = self.clone();
            part.ranges[input] = range;
            part
        };
        // Elimination cannot see a `!=`, so the way on after a failure is to make it a `<` or a `>`.
        if let Some(sides) = self.sides_of_disequality() {
            pending.extend(sides);
        } else {
            pending.extend((low < value).then(|| with((low, value - 1))));
            pending.extend((value < high).then(|| with((value + 1, high))));
        }
        pending.push(with((value, value)));
    }

    fn sides_of_disequality(&self) -> Option<[Self; 2]> {
        let is_joint = |it: &Constraint| it.relation == Relation::NotZero && it.form.terms.len() > 1;
        let at = self.constraints.iter().position(is_joint)?;
        let side = |sign| {
            let mut side = self.clone();
            let form = self.constraints[at].form.times(sign)?.offset(1)?;
            side.constraints[at] = Constraint::new(form, Relation::AtMostZero);
            Some(side)
        };
        Some([side(1)?, side(-1)?])
    }

    /// The range of `kept` once the other inputs are eliminated, or `None` if it is empty.
    fn project(&self, kept: usize) -> Option<Interval> {
        let mut forms = Vec::new();
        for Constraint { form, relation } in &self.constraints {
            forms.extend((*relation != Relation::NotZero).then(|| form.clone()));
            forms.extend(form.times(-1).filter(|_| *relation == Relation::Zero));
        }
        let mut others: Vec<_> = forms.iter().flat_map(|form| &form.terms).map(|term| term.0).collect();
        others.sort_unstable();
        others.dedup();
        for other in others.into_iter().filter(|&other| other != kept) {
            let (low, high) = self.ranges[other];
            forms.extend(Linear::constant(low).plus(&Linear::input(other), -1));
            forms.extend(Linear::input(other).plus(&Linear::constant(high), -1));
            forms = eliminate(forms, other)?;
        }
        let constraints = forms.into_iter().map(|form| Constraint::new(form, Relation::AtMostZero)).collect();
        let mut alone = Self { ranges: self.ranges.clone(), constraints };
        (!matches!(alone.simplify(), Err(Dead::Contradiction))).then(|| alone.ranges[kept])
    }
}

/// What the forms, each at most zero, imply without `input`. `None` is a contradiction.
fn eliminate(forms: Vec<Linear>, input: usize) -> Option<Vec<Linear>> {
    let (mut rest, with): (Vec<_>, Vec<_>) = forms.into_iter().partition(|form| form.factor(input) == 0);
    for upper in with.iter().filter(|form| form.factor(input) > 0) {
        for lower in with.iter().filter(|form| form.factor(input) < 0) {
            let scaled = lower.factor(input).checked_neg().and_then(|factor| upper.times(factor));
            let Some(sum) = scaled.and_then(|scaled| scaled.plus(lower, upper.factor(input))) else {
                continue;
            };
            match reduce(Constraint::new(sum, Relation::AtMostZero)) {
                Ok(reduced) => rest.extend(reduced.map(|constraint| constraint.form)),
                Err(Dead::Contradiction) => return None,
                Err(Dead::Overflow) => {}
            }
        }
    }
    // Of forms with the same terms, the one with the greatest constant implies the others.
    rest.sort_unstable_by(|a, b| {
        (a.terms.len(), &a.terms, b.constant).cmp(&(b.terms.len(), &b.terms, a.constant))
    });
    rest.dedup_by(|a, b| a.terms == b.terms);
    rest.truncate(MAX_DERIVED);
    Some(rest)
}

/// Divides by the factors' greatest common divisor. `None` is a constraint that always holds.
fn reduce(mut constraint: Constraint) -> Result<Option<Constraint>, Dead> {
    let Constraint { form, relation } = &mut constraint;
    let divisor = form.terms.iter().fold(0, |divisor, term| gcd(divisor, term.1.unsigned_abs()));
    let divisor = i128::try_from(divisor).map_err(|_| Dead::Overflow)?;
    if divisor == 1 {
        return Ok(Some(constraint));
    }
    let rest = if divisor == 0 { form.constant } else { form.constant.rem_euclid(divisor) };
    if divisor == 0 || rest != 0 && *relation != Relation::AtMostZero {
        return if relation.admits(rest) { Ok(None) } else { Err(Dead::Contradiction) };
    }
    form.terms.iter_mut().for_each(|term| term.1 /= divisor);
    form.constant = form.constant.div_euclid(divisor) + i128::from(rest != 0);
    Ok(Some(constraint))
}

fn gcd(a: u128, b: u128) -> u128 {
    if b == 0 { a } else { gcd(b, a % b) }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use Relation::{AtMostZero, NotZero, Zero};

    const WIDE: Interval = (i64::MIN as i128, i64::MAX as i128);

    fn constraint(factors: &[i128], constant: i128, relation: Relation) -> Constraint {
        let terms = factors.iter().copied().enumerate().filter(|term| term.1 != 0).collect();
        Constraint::new(Linear { terms, constant }, relation)
    }

    fn solve_near_zero(ranges: &[Interval], constraints: &[Constraint]) -> Solution {
        solve(ranges.to_vec(), constraints.to_vec(), |_, _| 0, &mut 0)
    }

    #[test]
    fn a_sum_and_an_order_are_solved_over_64_bits() {
        let constraints = [constraint(&[1, 1], -1000, Zero), constraint(&[-1, 1], 1, AtMostZero)];
        assert_eq!(solve_near_zero(&[WIDE; 2], &constraints), Solution::Found(vec![501, 499]));
    }

    #[test]
    fn contradictions_over_64_bits_are_proved() {
        let both_ways = [constraint(&[1, -1], 0, AtMostZero), constraint(&[-1, 1], 0, AtMostZero)];
        let unequal = [&both_ways[..], &[constraint(&[1, -1], 0, NotZero)]].concat();
        assert_eq!(solve_near_zero(&[WIDE; 2], &unequal), Solution::Impossible);
        let even_and_odd = [constraint(&[1, -2, 0], 0, Zero), constraint(&[1, 0, -2], -1, Zero)];
        assert_eq!(solve_near_zero(&[WIDE; 3], &even_and_odd), Solution::Impossible);
    }

    #[test]
    fn small_random_problems_agree_with_listing_every_value() {
        let mut rng = crate::generate::data::rng(1);
        for _ in 0..2_000 {
            let mut random = || {
                let factors = [(); 3].map(|()| rng.random_range(-3..=3));
                constraint(
                    &factors,
                    rng.random_range(-9..=9),
                    [Zero, NotZero, AtMostZero][rng.random_range(0..3)],
                )
            };
            let constraints = [random(), random(), random(), random()];
            let holds = |values: &[i128]| {
                constraints.iter().all(|it| it.relation.admits(it.form.value(values).unwrap()))
            };
            match solve_near_zero(&[(-3, 3); 3], &constraints) {
                Solution::Found(values) => {
                    assert!(holds(&values) && values.iter().all(|value| value.abs() <= 3))
                }
                Solution::Impossible => {
                    assert!(!(0..343).any(|n| holds(&[n % 7 - 3, n / 7 % 7 - 3, n / 49 - 3])))
                }
                Solution::GaveUp => panic!("gave up on {constraints:?}"),
            }
        }
    }
}
