//! Who finds what: the overlap of strategies, and the kill matrix as a picture.

use crate::analyze::{Levels, Oracle, Series, Study, Tally, TestSet, mean_count};
use crate::report::chart::{self, Band};
use crate::report::document::Block;
use crate::report::table::Table;

/// The heat map merges neighbouring mutants and tests to stay within these.
const MOST_COLUMNS: usize = 160;
const MOST_ROWS: usize = 120;

pub fn overlap(tally: &Tally, study: &Study) -> Vec<Block> {
    let (names, total) = (study.names(), tally.viable(Levels::All).count_ones(..));
    if names.len() < 2 || total == 0 {
        return Vec::new();
    }
    let mut table = Table::new(1, ["strategy", "only it finds"].into_iter().chain(names.iter().copied()));
    for (row, name) in names.iter().enumerate() {
        let together = |column| mean_count(study.overlap.together(&[row, column]));
        table.add(
            name,
            [mean_count(study.overlap.alone(row))].into_iter().chain((0..names.len()).map(together)),
        );
    }
    let note = "Each bar counts the mutants that exactly the dotted strategies find. The largest are shown.";
    let svg = chart::combinations(&names, &study.overlap.combinations);
    let figure = Block::figure("overlap", "Which strategies find a mutant", note, svg);
    let note =
        &format!("Of {total} viable mutants, those that the row's and the column's strategy find together.");
    [figure].into_iter().chain(Block::table("Alone and in pairs", note, table)).collect()
}

pub fn heat_map(tally: &Tally) -> Option<Block> {
    let levels = [Levels::Unit, Levels::Integration];
    let mutants = levels.iter().flat_map(|&levels| tally.viable(levels).ones());
    let rows: Vec<_> = mutants.filter_map(|mutant| tally.results.matrix.rows[mutant].cells()).collect();
    if rows.is_empty() || tally.suites.is_empty() {
        return None;
    }
    let band = |series: &Series| {
        let row = |members: &[(_, u32)]| {
            let tests: TestSet = members.iter().map(|&(test, _)| test).collect();
            let share = |column: &[&crate::analyze::Cells]| {
                let detections: usize =
                    column.iter().map(|it| it.count_detecting(&tests, Oracle::HEADLINE)).sum();
                detections as f64 / (column.len() * members.len()) as f64
            };
            split(&rows, MOST_COLUMNS).map(share).collect()
        };
        split(&series.repeats[0].members, (MOST_ROWS / tally.suites.len()).max(1)).map(row).collect()
    };
    let bands: Vec<_> =
        tally.suites.iter().map(|series| Band { label: series.name, rows: band(series) }).collect();
    let groups = levels.map(|it| (it.name(), tally.viable(it).count_ones(..) as f64 / rows.len() as f64));
    let note = "Across, the mutants in source order. Down, the tests of each suite's first repeat. Where there are \
                many, neighbours are merged, and the shade is the share that detect.";
    Some(Block::figure("matrix", "Which tests detect which mutants", note, chart::heat_map(&bands, &groups)))
}

/// Into at most `most` runs of nearly equal length.
fn split<T>(items: &[T], most: usize) -> impl Iterator<Item = &[T]> {
    let count = items.len().min(most);
    (0..count).map(move |index| &items[index * items.len() / count..(index + 1) * items.len() / count])
}
