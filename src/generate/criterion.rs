//! The names of suites.

use std::fmt;
use std::str::FromStr;

use crate::diagnostic::Diagnostic;

macro_rules! criteria {
    ($($variant:ident = $name:literal,)*) => {
        /// One kind of suite. It is written as `strategy:criterion`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Criterion {
            $(#[doc = concat!("`", $name, "`")] $variant,)*
        }

        impl Criterion {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

criteria! {
    State = "statechart:state",
    Configuration = "statechart:configuration",
    Transition = "statechart:transition",
    GlobalTransition = "statechart:global-transition",
    TransitionPair = "statechart:transition-pair",
    RoundTrip = "statechart:round-trip",
    FullPredicate = "statechart:full-predicate",
    AllDefs = "statechart:all-defs",
    AllUses = "statechart:all-uses",
    AllDuPaths = "statechart:all-du-paths",
    Path = "statechart:path",
    SneakPath = "statechart:sneak-path",
    Objective = "statechart:objective",
    MessagePath = "collaboration:message-path",
    SinglePath = "collaboration:single-path",
    AllTransition = "collaboration:all-transition",
    NPath = "collaboration:n-path",
    AllPath = "collaboration:all-path",
    StateActivity = "collaboration:state-activity",
    Merged = "collaboration:merged",
    Scenario = "usecase:scenario",
    AllUseCases = "usecase:all-use-cases",
    EachChoice = "usecase:each-choice",
    AllSequences = "usecase:all-sequences",
    RandomSequence = "usecase:random-sequence",
    ScenarioSequences = "usecase:scenario-sequences",
    Operation = "class:operation",
    Random = "baseline:random",
    ReducedRandom = "baseline:reduced-random",
    OwnTests = "baseline:own-tests",
    Guided = "guided:mutants",
}

/// What a user may give to `--suite`: one criterion, or a strategy with all of its criteria.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Selection {
    Criterion(Criterion),
    Strategy(&'static str),
}

impl Criterion {
    /// The part of its name before the colon.
    pub fn strategy(self) -> &'static str {
        self.name().split(':').next().unwrap_or_default()
    }
}

impl Selection {
    pub fn criteria(self) -> Vec<Criterion> {
        match self {
            Self::Criterion(criterion) => vec![criterion],
            Self::Strategy(strategy) => {
                Criterion::ALL.iter().copied().filter(|it| it.strategy() == strategy).collect()
            }
        }
    }
}

impl fmt::Display for Criterion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Criterion {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (text, all) = (text.trim(), Self::ALL.iter().copied());
        all.clone().find(|it| it.name().eq_ignore_ascii_case(text)).ok_or_else(|| {
            let given = text.split(':').next().unwrap_or_default();
            let mut known: Vec<_> = all.clone().filter(|it| it.strategy() == given).map(Self::name).collect();
            if known.is_empty() {
                known.extend(all.clone().map(Self::strategy));
                known.dedup();
            }
            let names = all.clone().flat_map(|it| [it.name(), it.strategy()]);
            let meant = all.clone().find(|it| it.name().split_once(':').is_some_and(|(_, own)| own == text));
            let hint = meant
                .map(|it| format!("did you mean `{it}`?"))
                .or(Diagnostic::error("").suggest(text, names).label);
            format!(
                "there is no suite `{text}`; {}",
                hint.unwrap_or_else(|| format!("there are {}", known.join(", ")))
            )
        })
    }
}

impl FromStr for Selection {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let strategy =
            Criterion::ALL.iter().map(|it| it.strategy()).find(|it| it.eq_ignore_ascii_case(text.trim()));
        strategy.map_or_else(|| text.parse().map(Self::Criterion), |strategy| Ok(Self::Strategy(strategy)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_strategy_alone_means_all_its_criteria() {
        assert_eq!("statechart".parse::<Selection>().unwrap().criteria().len(), 13);
        assert_eq!("usecase:scenario".parse::<Selection>().unwrap().criteria(), [Criterion::Scenario]);
    }

    #[test]
    fn a_slip_in_a_name_gets_a_suggestion() {
        let hint = |text: &str| text.parse::<Selection>().unwrap_err();
        assert!(hint("statechart:transitions").ends_with("did you mean `statechart:transition`?"));
        assert!(hint("all-path").ends_with("did you mean `collaboration:all-path`?"));
    }
}
