//! A row of the kill matrix at three bits a cell, and questions put to 64 cells at once.

use std::io::{self, Read, Write};

use super::{Cell, Oracle, TestIndex};

/// One cell for each of the subject's tests, in their order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cells {
    len: usize,
    blocks: Vec<Block>,
}

/// Some of a subject's tests, in the form that a row can be asked about quickly.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TestSet {
    /// Each block that has a member, in order, with a bit for each member.
    masks: Vec<(usize, u64)>,
}

/// What a set of tests did to one mutant.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Outcome {
    pub is_reached: bool,
    /// The weakest oracle under which one of them detects it.
    pub weakest: Option<Oracle>,
    /// Whether one detects it under the headline oracle by something other than a hang.
    pub is_killed: bool,
    /// Whether `--first-kill` left one of them out.
    pub has_skipped: bool,
}

/// The low, middle and high bits of 64 cells' positions in `CODES`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Block([u64; 3]);

/// Ordered so that each oracle detects a suffix. Stored runs depend on this order.
const CODES: [Cell; 8] = [
    Cell::Unreached,
    Cell::Skipped,
    Cell::Passed,
    Cell::Detected(Oracle::Trace),
    Cell::Detected(Oracle::Output),
    Cell::Detected(Oracle::Model),
    Cell::Detected(Oracle::Crash),
    Cell::Hung,
];

impl Cells {
    /// A row that no test reaches.
    pub fn new(len: usize) -> Self {
        Self { len, blocks: vec![Block::default(); len.div_ceil(64)] }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn get(&self, test: usize) -> Cell {
        assert!(test < self.len);
        let [low, middle, high] = self.blocks[test / 64].0.map(|plane| (plane >> (test % 64) & 1) as usize);
        CODES[low | middle << 1 | high << 2]
    }

    #[inline]
    pub fn set(&mut self, test: usize, cell: Cell) {
        assert!(test < self.len);
        let code = match cell {
            Cell::Unreached => 0,
            Cell::Skipped => 1,
            Cell::Passed => 2,
            Cell::Detected(oracle) => 6 - oracle as u64,
            Cell::Hung => 7,
        };
        for (bit, plane) in self.blocks[test / 64].0.iter_mut().enumerate() {
            *plane = *plane & !(1 << (test % 64)) | (code >> bit & 1) << (test % 64);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Cell> + '_ {
        (0..self.len).map(|test| self.get(test))
    }

    pub fn is_detected_by(&self, test: TestIndex, oracle: Oracle) -> bool {
        self.blocks[test.index() / 64].detected(oracle) >> (test.index() % 64) & 1 == 1
    }

    pub fn outcome(&self, tests: &TestSet) -> Outcome {
        let (mut reached, mut killed, mut skipped, mut detected) = (0, 0, 0, [0; 4]);
        for &(at, mask) in &tests.masks {
            let block = Block(self.blocks[at].0.map(|plane| plane & mask));
            let [low, middle, high] = block.0;
            reached |= low | middle | high;
            killed |= block.killed();
            skipped |= block.skipped();
            for oracle in Oracle::ALL {
                detected[oracle as usize] |= block.detected(oracle);
            }
        }
        if skipped != 0 && killed == 0 && self.hides_killer_among(tests) {
            (killed, detected[Oracle::HEADLINE as usize]) = (1, 1);
        }
        Outcome {
            is_reached: reached != 0,
            weakest: Oracle::ALL.into_iter().find(|&oracle| detected[oracle as usize] != 0),
            is_killed: killed != 0,
            has_skipped: skipped != 0,
        }
    }

    /// Whether `--first-kill` found a kill, which the row does not name, and `tests` hold all that could have made it.
    pub fn hides_killer_among(&self, tests: &TestSet) -> bool {
        let skipped = |block: Block| block.skipped().count_ones();
        let all: u32 = self.blocks.iter().copied().map(skipped).sum();
        let among =
            tests.masks.iter().map(|&(at, mask)| skipped(Block(self.blocks[at].0.map(|it| it & mask))));
        all > 0 && among.sum::<u32>() == all && self.blocks.iter().all(|block| block.killed() == 0)
    }

    /// Those of `tests` that detect the mutant, in the subject's order.
    pub fn detecting(&self, tests: &TestSet, oracle: Oracle) -> impl Iterator<Item = TestIndex> {
        tests.masks.iter().flat_map(move |&(at, mask)| ones(at, self.blocks[at].detected(oracle) & mask))
    }

    pub fn count_detecting(&self, tests: &TestSet, oracle: Oracle) -> usize {
        let count = |&(at, mask): &(usize, u64)| (self.blocks[at].detected(oracle) & mask).count_ones();
        tests.masks.iter().map(|mask| count(mask) as usize).sum()
    }

    /// Whether each of `tests` that detects this mutant detects `other` too.
    pub fn is_detected_only_with(&self, other: &Self, tests: &TestSet, oracle: Oracle) -> bool {
        let apart = |at: usize| self.blocks[at].detected(oracle) & !other.blocks[at].detected(oracle);
        tests.masks.iter().all(|&(at, mask)| apart(at) & mask == 0)
    }

    /// For each block, a byte that says which of its planes are not zero, then those planes.
    pub fn write_to(&self, out: &mut impl Write) -> io::Result<()> {
        let mut bytes = Vec::with_capacity(self.blocks.len() * 25);
        for Block(planes) in &self.blocks {
            bytes.push((0..3).map(|bit| u8::from(planes[bit] != 0) << bit).sum());
            for plane in planes.iter().filter(|&&plane| plane != 0) {
                bytes.extend_from_slice(&plane.to_le_bytes());
            }
        }
        out.write_all(&bytes)
    }

    pub fn read_from(input: &mut impl Read, len: usize) -> io::Result<Self> {
        let mut cells = Self::new(len);
        for Block(planes) in &mut cells.blocks {
            let mut present = [0];
            input.read_exact(&mut present)?;
            for bit in (0..3).filter(|bit| present[0] >> bit & 1 == 1) {
                let mut bytes = [0; 8];
                input.read_exact(&mut bytes)?;
                planes[bit] = u64::from_le_bytes(bytes);
            }
        }
        Ok(cells)
    }
}

impl FromIterator<Cell> for Cells {
    fn from_iter<I: IntoIterator<Item = Cell>>(cells: I) -> Self {
        let cells = cells.into_iter();
        let mut row = Self { len: 0, blocks: Vec::with_capacity(cells.size_hint().0.div_ceil(64)) };
        for cell in cells {
            if row.len.is_multiple_of(64) {
                row.blocks.push(Block::default());
            }
            row.len += 1;
            row.set(row.len - 1, cell);
        }
        row
    }
}

impl TestSet {
    pub fn len(&self) -> usize {
        self.masks.iter().map(|(_, mask)| mask.count_ones() as usize).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.masks.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = TestIndex> {
        self.masks.iter().flat_map(|&(at, mask)| ones(at, mask))
    }
}

impl FromIterator<TestIndex> for TestSet {
    fn from_iter<I: IntoIterator<Item = TestIndex>>(tests: I) -> Self {
        let mut words = Vec::new();
        for test in tests {
            let at = test.index() / 64;
            words.resize(words.len().max(at + 1), 0);
            words[at] |= 1 << (test.index() % 64);
        }
        Self { masks: words.into_iter().enumerate().filter(|&(_, mask)| mask != 0).collect() }
    }
}

impl Block {
    fn skipped(self) -> u64 {
        let [low, middle, high] = self.0;
        low & !middle & !high
    }

    fn killed(self) -> u64 {
        let [low, middle, high] = self.0;
        self.detected(Oracle::HEADLINE) & !(low & middle & high)
    }

    fn detected(self, oracle: Oracle) -> u64 {
        let [low, middle, high] = self.0;
        match oracle {
            Oracle::Crash => high & middle,
            Oracle::Model => high & (middle | low),
            Oracle::Output => high,
            Oracle::Trace => high | middle & low,
        }
    }
}

fn ones(block: usize, mut word: u64) -> impl Iterator<Item = TestIndex> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(TestIndex::new(block * 64 + bit))
    })
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    #[test]
    fn a_row_answers_as_a_plain_list_of_its_cells_would() {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        for len in (0..200).chain(0..200) {
            let plain: Vec<Cell> = (0..len).map(|_| CODES[rng.random_range(0..8)]).collect();
            let cells: Cells = plain.iter().copied().collect();
            assert_eq!(cells.iter().collect::<Vec<_>>(), plain);

            let members: Vec<_> =
                (0..len).filter(|_| rng.random_range(0..len) < 3).map(TestIndex::new).collect();
            let tests: TestSet = members.iter().copied().collect();
            let seen = || members.iter().map(|test| plain[test.index()]);
            let kills = |cell: Cell| matches!(cell, Cell::Detected(by) if by <= Oracle::Output);
            let skipped = plain.iter().filter(|&&cell| cell == Cell::Skipped).count();
            let has_killer = skipped > 0
                && seen().filter(|&cell| cell == Cell::Skipped).count() == skipped
                && !plain.iter().copied().any(kills);
            let expected = Outcome {
                is_reached: seen().any(|cell| cell != Cell::Unreached),
                weakest: seen()
                    .filter_map(Cell::weakest_oracle)
                    .chain(has_killer.then_some(Oracle::Output))
                    .min(),
                is_killed: has_killer || seen().any(kills),
                has_skipped: seen().any(|cell| cell == Cell::Skipped),
            };
            assert_eq!(cells.outcome(&tests), expected);
            for oracle in Oracle::ALL {
                let mut detecting = members.clone();
                detecting.retain(|test| plain[test.index()].weakest_oracle().is_some_and(|by| by <= oracle));
                assert_eq!(cells.detecting(&tests, oracle).collect::<Vec<_>>(), detecting);
                assert_eq!(cells.count_detecting(&tests, oracle), detecting.len());
            }

            let mut bytes = Vec::new();
            cells.write_to(&mut bytes).unwrap();
            assert_eq!(Cells::read_from(&mut bytes.as_slice(), len).unwrap(), cells);
        }
    }

    #[test]
    fn setting_a_cell_replaces_it_and_no_other() {
        let mut cells: Cells = [Cell::Hung; 3].into_iter().collect();
        cells.set(1, Cell::Passed);
        assert_eq!(cells.iter().collect::<Vec<_>>(), [Cell::Hung, Cell::Passed, Cell::Hung]);
    }

    #[test]
    fn an_unnamed_killer_is_among_some_tests_only_if_all_the_skipped_ones_are() {
        use Cell::{Passed, Skipped};
        for (row, tests, is_killed) in [
            ([Skipped, Skipped], 0..2, true),
            ([Skipped, Passed], 0..1, true),
            ([Skipped, Skipped], 0..1, false),
            ([Skipped, Cell::Detected(Oracle::Model)], 0..1, false),
            ([Passed, Passed], 0..2, false),
        ] {
            let (cells, tests) = (Cells::from_iter(row), tests.map(TestIndex::new).collect());
            assert_eq!([cells.hides_killer_among(&tests), cells.outcome(&tests).is_killed], [is_killed; 2]);
        }
    }
}
