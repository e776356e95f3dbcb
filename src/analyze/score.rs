//! Detected mutants out of viable ones, for one suite or as a mean over its repeats.

use std::fmt;

use crate::mutate::Level;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Score {
    pub detected: usize,
    pub total: usize,
}

/// A score whose counts may be fractions.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MeanScore {
    pub detected: f64,
    pub total: f64,
}

/// The fault levels that a score is taken over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Levels {
    Unit,
    Integration,
    All,
}

impl Score {
    /// From 0 to 1, or `None` if there is no mutant to detect.
    pub fn ratio(self) -> Option<f64> {
        MeanScore::from(self).ratio()
    }
}

impl MeanScore {
    pub fn of(scores: &[Score]) -> Self {
        let mean = |count: fn(&Score) -> usize| {
            scores.iter().map(count).sum::<usize>() as f64 / scores.len().max(1) as f64
        };
        Self { detected: mean(|score| score.detected), total: mean(|score| score.total) }
    }

    pub fn ratio(self) -> Option<f64> {
        (self.total > 0.0).then(|| self.detected / self.total)
    }
}

impl Levels {
    pub const EACH: [Self; 3] = [Self::Unit, Self::Integration, Self::All];

    pub fn name(self) -> &'static str {
        match self {
            Self::Unit => "unit",
            Self::Integration => "integration",
            Self::All => "all",
        }
    }
}

/// To one decimal, and never rounded to all or to none.
pub fn percent(ratio: f64) -> String {
    let shown = if ratio > 0.0 && ratio < 1.0 { ratio.clamp(0.001, 0.999) } else { ratio };
    format!("{:.1}%", shown * 100.0)
}

/// A mean of counts, with a decimal only if it is not whole.
pub fn mean_count(count: f64) -> String {
    format!("{count:.*}", usize::from((count - count.round()).abs() > 1e-9))
}

impl From<Level> for Levels {
    fn from(level: Level) -> Self {
        match level {
            Level::Unit => Self::Unit,
            Level::Integration => Self::Integration,
        }
    }
}

impl From<Score> for MeanScore {
    fn from(score: Score) -> Self {
        Self::of(&[score])
    }
}

impl FromIterator<bool> for Score {
    fn from_iter<I: IntoIterator<Item = bool>>(detections: I) -> Self {
        detections.into_iter().fold(Self::default(), |score, is_detected| Self {
            detected: score.detected + usize::from(is_detected),
            total: score.total + 1,
        })
    }
}

impl fmt::Display for MeanScore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let share = self.ratio().map_or("-".into(), percent);
        write!(f, "{share} ({}/{})", mean_count(self.detected), mean_count(self.total))
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        MeanScore::from(*self).fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_score_shows_both_counts_and_never_rounds_a_survivor_away() {
        let shown = |detected, total| Score { detected, total }.to_string();
        assert_eq!(shown(40, 50), "80.0% (40/50)");
        assert_eq!(shown(9999, 10_000), "99.9% (9999/10000)");
        assert_eq!(shown(0, 0), "- (0/0)");
    }

    #[test]
    fn a_mean_over_repeats_has_a_decimal_only_if_it_is_not_whole() {
        let mean = |counts: [usize; 2]| MeanScore::of(&counts.map(|detected| Score { detected, total: 4 }));
        assert_eq!([[1, 2], [1, 3]].map(|it| mean(it).to_string()), ["37.5% (1.5/4)", "50.0% (2/4)"]);
    }
}
