//! Statistical tests and intervals on plain numbers. Every p-value is two-sided.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// An adjusted p-value below this is a detectable difference.
pub const ALPHA: f64 = 0.05;

/// If either group is this small, the normal approximation to Mann-Whitney's U is not used.
const EXACT_UP_TO: usize = 8;
const RESAMPLES: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MannWhitney {
    pub p: f64,
    /// The chance that a value of the first group beats one of the second, a tie counting half.
    pub a12: f64,
}

/// `None` if a group is empty.
pub fn mann_whitney(a: &[f64], b: &[f64]) -> Option<MannWhitney> {
    if a.is_empty() || b.is_empty() {
        return None;
    }
    let mut all: Vec<_> = a.iter().map(|&it| (it, true)).chain(b.iter().map(|&it| (it, false))).collect();
    all.sort_unstable_by(|x, y| x.0.total_cmp(&y.0));
    // Ranks are doubled, so that the shared rank of a tie is whole.
    let (mut ranks, mut sum_of_a, mut ties) = (Vec::with_capacity(all.len()), 0, 0.0);
    for tie in all.chunk_by(|x, y| x.0 == y.0) {
        let rank = 2 * ranks.len() + tie.len() + 1;
        sum_of_a += rank * tie.iter().filter(|(_, is_a)| *is_a).count();
        ranks.resize(ranks.len() + tie.len(), rank);
        ties += (tie.len() as f64).powi(3) - tie.len() as f64;
    }
    let (pairs, n) = ((a.len() * b.len()) as f64, all.len() as f64);
    let u = (sum_of_a - a.len() * (a.len() + 1)) as f64 / 2.0;
    let p = if ranks.first() == ranks.last() {
        1.0
    } else if a.len().min(b.len()) <= EXACT_UP_TO {
        let sum_of_b = ranks.iter().sum::<usize>() - sum_of_a;
        let (size, sum) = (a.len(), sum_of_a).min((b.len(), sum_of_b));
        permutation_p(&ranks, size, sum)
    } else {
        let variance = pairs / 12.0 * (n + 1.0 - ties / (n * (n - 1.0)));
        libm::erfc(((u - pairs / 2.0).abs() - 0.5) / (2.0 * variance).sqrt())
    };
    Some(MannWhitney { p: p.min(1.0), a12: u / pairs })
}

/// The exact test on the pairs that disagree, which is also the sign test.
pub fn mcnemar(only_a: usize, only_b: usize) -> f64 {
    let (n, fewer) = (only_a + only_b, only_a.min(only_b));
    if n - 2 * fewer <= 1 {
        return 1.0;
    }
    // Summed from the largest term down and relative to it, so that nothing overflows.
    let (mut term, mut sum) = (1.0, 1.0);
    for k in (1..=fewer).rev() {
        term *= k as f64 / (n - k + 1) as f64;
        sum += term;
    }
    (sum * libm::exp(ln_choose(n, fewer) - (n - 1) as f64 * std::f64::consts::LN_2)).min(1.0)
}

/// Holm's correction of one family of p-values, in their order.
pub fn holm(p: &[f64]) -> Vec<f64> {
    let mut order: Vec<_> = (0..p.len()).collect();
    order.sort_by(|&a, &b| p[a].total_cmp(&p[b]));
    let (mut adjusted, mut highest) = (vec![0.0; p.len()], 0.0_f64);
    for (rank, index) in order.into_iter().enumerate() {
        highest = highest.max(p[index] * (p.len() - rank) as f64);
        adjusted[index] = highest.min(1.0);
    }
    adjusted
}

/// The 95% percentile bootstrap interval of the mean, or `None` for fewer than two values.
pub fn bootstrap_mean(values: &[f64]) -> Option<[f64; 2]> {
    values.get(1)?;
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let mut resample = || mean(values.iter().map(|_| values[rng.random_range(0..values.len())]));
    let means: Vec<_> = (0..RESAMPLES).map(|_| resample()).collect();
    Some(quantiles(means, [0.025, 0.975]))
}

/// `bootstrap_mean` of `ones` ones among `count` values. A resample's sum is binomial, so none is drawn.
pub fn bootstrap_share(ones: usize, count: usize) -> Option<[f64; 2]> {
    if count < 2 {
        return None;
    }
    let share = ones as f64 / count as f64;
    let chance = |k: usize| {
        let ln = k as f64 * libm::log(share) + (count - k) as f64 * libm::log(1.0 - share);
        libm::exp(ln_choose(count, k) + ln)
    };
    Some([0.025, 0.975].map(|tail| {
        let mut below = 0.0;
        let is_past = |&k: &usize| {
            below += chance(k);
            below >= tail
        };
        let found = if ones == 0 || ones == count { None } else { (0..=count).find(is_past) };
        found.map_or(share, |k| k as f64 / count as f64)
    }))
}

/// Wilson's 95% interval of a share. The count may be a mean.
pub fn wilson(count: f64, total: f64) -> [f64; 2] {
    const Z: f64 = 1.959_963_984_540_054;
    let reach = Z * (count * (total - count) / total + Z * Z / 4.0).sqrt();
    let [low, high] = [-reach, reach].map(|reach| (count + Z * Z / 2.0 + reach) / (total + Z * Z));
    // Rounding must not keep none or all out of their own intervals.
    [if count == 0.0 { 0.0 } else { low }, if count == total { 1.0 } else { high }]
}

/// By linear interpolation. There must be a value.
pub fn quantiles<const N: usize>(mut values: Vec<f64>, at: [f64; N]) -> [f64; N] {
    values.sort_unstable_by(f64::total_cmp);
    at.map(|share| {
        let position = share * (values.len() - 1) as f64;
        let (low, high) = (values[position as usize], values[position.ceil() as usize]);
        low + (high - low) * position.fract()
    })
}

/// Zero for no values.
pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0), |(sum, count), value| (sum + value, count + 1));
    sum / f64::from(count.max(1))
}

/// Of a sample, and zero for fewer than two values.
pub fn standard_deviation(values: &[f64]) -> f64 {
    let centre = mean(values.iter().copied());
    let squares: f64 = values.iter().map(|value| (value - centre).powi(2)).sum();
    (squares / (values.len().max(2) - 1) as f64).sqrt()
}

/// The chance that `drawn` tests of a pool, taken at random, include one of the `detecting`.
pub fn chance_of_detection(pool: usize, detecting: usize, drawn: usize) -> f64 {
    match (detecting, drawn) {
        (0, _) | (_, 0) => 0.0,
        _ if detecting + drawn > pool => 1.0,
        _ => 1.0 - libm::exp(ln_choose(pool - detecting, drawn) - ln_choose(pool, drawn)),
    }
}

/// From the position, counted from 1, of the first test to detect each fault that is detected.
pub fn apfd(positions: &[usize], tests: usize) -> Option<f64> {
    let (n, m) = (tests as f64, positions.len() as f64);
    (m > 0.0).then(|| 1.0 - positions.iter().sum::<usize>() as f64 / (n * m) + 1.0 / (2.0 * n))
}

pub(super) fn ln_choose(n: usize, k: usize) -> f64 {
    let ln_factorial = |n: usize| libm::lgamma(n as f64 + 1.0);
    ln_factorial(n) - ln_factorial(k) - ln_factorial(n - k)
}

/// Twice the smaller tail at `observed`, of the sums of all ways to take `size` of the sorted ranks.
fn permutation_p(ranks: &[usize], size: usize, observed: usize) -> f64 {
    let width = ranks.iter().rev().take(size).sum::<usize>() + 1;
    // At `taken * width + sum`, the ways to take that many of the ranks so far with that sum.
    let mut ways = vec![0.0; (size + 1) * width];
    ways[0] = 1.0;
    for (seen, &rank) in ranks.iter().enumerate() {
        for taken in (0..size.min(seen + 1)).rev() {
            let (fewer, more) = ways[taken * width..].split_at_mut(width);
            let sums = more[rank..width].iter_mut().zip(&fewer[..width.min(taken * rank + 1)]);
            sums.for_each(|(more, fewer)| *more += fewer);
        }
    }
    let ways = &ways[size * width..];
    let count = |ways: &[f64]| ways.iter().sum::<f64>();
    2.0 * count(&ways[..=observed]).min(count(&ways[observed..])) / count(ways)
}

#[cfg(test)]
mod tests {
    use serde::de::DeserializeOwned;

    use super::*;

    fn recorded<Case: DeserializeOwned>(name: &str) -> Vec<Case> {
        let mut all: serde_json::Value =
            serde_json::from_str(include_str!("../../tests/fixtures/scipy/cases.json")).unwrap();
        let cases: Vec<Case> = serde_json::from_value(all[name].take()).unwrap();
        assert!(!cases.is_empty());
        cases
    }

    #[track_caller]
    fn assert_close(ours: f64, theirs: f64) {
        assert!((ours - theirs).abs() <= 1e-8 * theirs.abs() + 1e-300, "{ours} is not {theirs}");
    }

    #[test]
    fn mann_whitney_agrees_with_scipy_on_ties_and_empty_groups() {
        for (a, b, expected) in recorded::<(Vec<f64>, Vec<f64>, Option<[f64; 2]>)>("mann_whitney") {
            let found = mann_whitney(&a, &b);
            assert_eq!(found.is_some(), expected.is_some());
            if let Some((found, [p, a12])) = found.zip(expected) {
                assert_close(found.p, p);
                assert_close(found.a12, a12);
            }
        }
    }

    #[test]
    fn mcnemar_agrees_with_scipy() {
        for (only_a, only_b, p) in recorded("mcnemar") {
            assert_close(mcnemar(only_a, only_b), p);
        }
    }

    #[test]
    fn holm_agrees_with_statsmodels() {
        for (p, adjusted) in recorded::<(Vec<f64>, Vec<f64>)>("holm") {
            assert_eq!(holm(&p).len(), adjusted.len());
            holm(&p).into_iter().zip(adjusted).for_each(|(ours, theirs)| assert_close(ours, theirs));
        }
    }

    #[test]
    fn intervals_and_quantiles_agree_with_scipy() {
        for (values, [low, high], quartiles, deviation) in
            recorded::<(Vec<f64>, [f64; 2], [f64; 3], f64)>("samples")
        {
            // Another generator draws other resamples.
            let [our_low, our_high] = bootstrap_mean(&values).unwrap();
            assert!((our_low - low).abs().max((our_high - high).abs()) <= 0.06 * (high - low));
            assert_close(standard_deviation(&values), deviation);
            let ours = quantiles(values, [0.25, 0.5, 0.75]);
            ours.into_iter().zip(quartiles).for_each(|(ours, theirs)| assert_close(ours, theirs));
        }
        for (ones, count, expected) in recorded::<(_, _, [f64; 2])>("shares") {
            let ours = bootstrap_share(ones, count).unwrap();
            ours.into_iter().zip(expected).for_each(|(ours, theirs)| assert_close(ours, theirs));
        }
        assert_eq!((bootstrap_mean(&[0.5]), bootstrap_share(0, 0)), (None, None));
    }

    #[test]
    fn the_random_baseline_agrees_with_scipy_and_the_published_example() {
        for (pool, detecting, drawn, chance) in recorded::<(_, _, _, f64)>("random") {
            assert!((chance_of_detection(pool, detecting, drawn) - chance).abs() < 1e-8);
        }
        assert_eq!(format!("{:.2}", chance_of_detection(6068, 23, 606)), "0.91");
    }

    #[test]
    fn apfd_gives_the_published_example() {
        assert_close(apfd(&[3, 2, 1, 3, 1], 5).unwrap(), 0.70);
        assert_eq!(apfd(&[], 5), None);
    }

    /// The ends are the shares whose score test gives exactly 1.96.
    #[test]
    fn wilsons_interval_inverts_the_score_test() {
        for (count, total) in [(1.0, 7.0), (40.0, 50.0), (2.5, 9.0)] {
            let z = |share: f64| (count - total * share) / (total * share * (1.0 - share)).sqrt();
            let [low, high] = wilson(count, total);
            assert_close(libm::erf(z(low) / std::f64::consts::SQRT_2), 0.95);
            assert_close(z(high), -z(low));
        }
        assert!((1..100).map(f64::from).all(|all| wilson(0.0, all)[0] == 0.0 && wilson(all, all)[1] == 1.0));
    }
}
