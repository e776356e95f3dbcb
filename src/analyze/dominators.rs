//! The mutants whose detection implies that of all the others that are detected.

use super::{Cells, MutantSet, Oracle, Tally, TestIndex};

/// On the pooled tests of all suites, under the headline oracle. Of mutants that the same tests detect,
/// the first stands for all.
pub fn dominators(tally: &Tally) -> MutantSet {
    let tests = tally.results.chosen_tests();
    let rows = tally.results.matrix.rows.iter().enumerate();
    let mut detected: Vec<_> = rows
        .filter_map(|(index, row)| {
            Some((row.cells()?.count_detecting(&tests, Oracle::HEADLINE), index, row.cells()?))
        })
        .filter(|&(count, ..)| count > 0)
        .collect();
    // Only a mutant with no more detections can subsume another, and subsumption is transitive.
    detected.sort_by_key(|&(count, index, _)| (count, index));

    let mut found = tally.no_mutants();
    let mut kept: Vec<(Vec<TestIndex>, &Cells)> = Vec::new();
    for (_, index, cells) in detected {
        let is_subsumed = kept.iter().any(|(probes, other)| {
            probes.iter().all(|&test| cells.is_detected_by(test, Oracle::HEADLINE))
                && other.is_detected_only_with(cells, &tests, Oracle::HEADLINE)
        });
        if !is_subsumed {
            // A few of its tests rule out most mutants without reading two whole rows.
            kept.push((cells.detecting(&tests, Oracle::HEADLINE).take(8).collect(), cells));
            found.insert(index);
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analyze::sketch::sketch;

    #[test]
    fn dominators_are_the_least_kill_sets_each_once() {
        let rows = ["u oo..", "u o...", "u ....", "u .oo.", "u h..t", "u .ooo", "u unviable"];
        let results = sketch(&rows, &["a:x 0 1", "b:y 2 3"]);
        assert_eq!(dominators(&Tally::new(&results)).ones().collect::<Vec<_>>(), [1, 3]);
    }

    #[test]
    fn kill_sets_that_part_only_late_are_both_kept() {
        let rows = ["u ooooooooooo.", "u oooooooooo.o"];
        let results = sketch(&rows, &["a:x 0 1 2 3 4 5 6 7 8 9 10 11"]);
        assert_eq!(dominators(&Tally::new(&results)).count_ones(..), 2);
    }
}
