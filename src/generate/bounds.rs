//! The limits within which suites are generated, and the ways in which generation fails.

use std::num::NonZeroUsize;

use crate::diagnostic::Diagnostic;

#[derive(Clone, Debug, PartialEq, Eq, clap::Args, serde::Serialize, serde::Deserialize)]
#[command(next_help_heading = "Bounds on generated suites")]
#[serde(default, rename_all = "kebab-case")]
pub struct Bounds {
    /// Refuse a criterion whose paths or combinations number more than this
    #[arg(long, value_name = "N", default_value_t = Self::default().max_goals)]
    pub max_goals: usize,
    /// Leave goals undecided after trying this many steps without reaching one
    #[arg(long, value_name = "STEPS", default_value_t = Self::default().max_search)]
    pub max_search: usize,
    /// The most steps in one test [default: no limit]
    #[arg(long, value_name = "STEPS")]
    pub max_length: Option<NonZeroUsize>,
    /// The most transitions in a path of statechart:path
    #[arg(long, value_name = "N", default_value_t = Self::default().path_length)]
    pub path_length: usize,
    /// The paths of each collaboration in collaboration:n-path
    #[arg(long, value_name = "N", default_value_t = Self::default().n_paths)]
    pub n_paths: usize,
    /// In an activity diagram's loop without a range, this many rounds stand for any more
    #[arg(long, value_name = "N", default_value_t = Self::default().loop_rounds, value_parser = clap::value_parser!(u32).range(1..))]
    pub loop_rounds: u32,
    /// The steps of baseline:random
    #[arg(long, value_name = "STEPS", default_value_t = Self::default().random_steps, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    pub random_steps: u32,
    /// The steps that guided:mutants tries on the mutants that the other suites miss
    #[arg(long, value_name = "STEPS", default_value_t = Self::default().guided_steps, value_parser = clap::value_parser!(u32).range(..=10_000_000))]
    pub guided_steps: u32,
    /// The share of operator mutants that is kept from guided:mutants, to compare it on
    #[arg(long, value_name = "PERCENT", default_value_t = Self::default().held_out, value_parser = clap::value_parser!(u8).range(..100))]
    pub held_out: u8,
}

#[derive(Clone, Debug)]
pub enum GenerateError {
    /// The criterion has too many goals. The diagnostic gives their count and the option that bounds it.
    PastBounds(Diagnostic),
    /// The model lacks the kind of diagram that the criterion needs.
    NotApplicable(Diagnostic),
    /// The model contradicts itself, or its objects cannot start.
    Model(Vec<Diagnostic>),
}

/// A number of goals, which may be too large to find exactly.
#[derive(Clone, Copy, Debug)]
pub(super) enum Count {
    Exactly(u128),
    UpTo(u128),
    MoreThan(u128),
}

impl Default for Bounds {
    fn default() -> Self {
        Self {
            max_goals: 20_000,
            max_search: 100_000,
            max_length: None,
            path_length: 4,
            n_paths: 10,
            loop_rounds: 3,
            random_steps: 200,
            guided_steps: 10_000,
            held_out: 20,
        }
    }
}

impl Bounds {
    /// Fails if there are more than `max_goals` of `what`. `lessen` names another option that makes them fewer.
    pub(super) fn admit(&self, count: u128, what: &str, lessen: Option<&str>) -> Result<(), GenerateError> {
        match count {
            _ if count <= self.max_goals as u128 => Ok(()),
            u128::MAX => Err(self.refuse(Count::MoreThan(10u128.pow(38)), what, lessen)),
            _ => Err(self.refuse(Count::Exactly(count), what, lessen)),
        }
    }

    pub(super) fn refuse(&self, count: Count, what: &str, lessen: Option<&str>) -> GenerateError {
        let count = match count {
            Count::Exactly(count) => count.to_string(),
            Count::UpTo(count) => format!("up to {count}"),
            Count::MoreThan(count) => format!("more than {count}"),
        };
        let message = format!("there are {count} {what}, and `--max-goals` is {}", self.max_goals);
        let other = lessen.map_or("choose a weaker criterion".to_owned(), |option| format!("lower {option}"));
        GenerateError::PastBounds(
            Diagnostic::error(message).label(format!("raise `--max-goals`, or {other}")),
        )
    }
}

impl From<GenerateError> for crate::Error {
    fn from(error: GenerateError) -> Self {
        match error {
            GenerateError::PastBounds(diagnostic) | GenerateError::NotApplicable(diagnostic) => {
                diagnostic.into()
            }
            GenerateError::Model(diagnostics) => diagnostics.into(),
        }
    }
}
