//! The analyses of one subject that need its full matrix.

use super::{
    Comparison, Contest, MutantSet, Overlap, Pairing, Series, Strategy, Tally, against_random_walks,
    dominators,
};

pub struct Study<'a> {
    pub strategies: Vec<Strategy<'a>>,
    pub contests: Vec<Contest<'a>>,
    /// The same under the subject's second grouping of units, and empty if it has none.
    pub regrouped: Vec<Contest<'a>>,
    pub against_random_walks: Vec<(&'a str, Comparison)>,
    pub overlap: Overlap,
    pub dominators: MutantSet,
}

impl<'a> Study<'a> {
    /// `None` if `--first-kill` left a cell out.
    pub fn new(tally: &Tally<'a>) -> Option<Self> {
        tally.has_full_matrix().then(|| {
            let strategies = Strategy::all(tally);
            let series: Vec<&Series> = strategies.iter().map(|strategy| &strategy.series).collect();
            let pairings = Pairing::all(tally, &strategies);
            Self {
                contests: Contest::all(&pairings, |levels| Some(tally.viable(levels))),
                regrouped: Contest::all(&pairings, |levels| tally.regrouped(levels)),
                against_random_walks: against_random_walks(tally, &strategies),
                overlap: Overlap::new(tally, &series),
                dominators: dominators(tally),
                strategies,
            }
        })
    }

    /// In the order by which the overlap knows them.
    pub fn names(&self) -> Vec<&'a str> {
        self.strategies.iter().map(|strategy| strategy.series.name).collect()
    }
}
