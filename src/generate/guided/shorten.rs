//! Cuts steps out of tests, and joins tests, for as long as that loses no kill.
//!
//! A round of the judge has a fixed cost, so each holds changes to many tests. A change is first tried only on the
//! mutants that no other test kills, the rarest kills first, which turns most changes down after one run.

use std::cmp::Reverse;
use std::ops::Range;

use fixedbitset::FixedBitSet;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::cover::{Cover, Member};
use super::repertoire::Repertoire;
use super::{Guide, Question};
use crate::Result;
use crate::generate::Test;
use crate::generate::baseline::WALK_LENGTH;
use crate::model::{Configuration, Reply};

/// Of cutting or of joining. Each pass saves a step at least.
const MAX_PASSES: usize = 300;
/// The steps that one pass may try in place of one test, and that all may for all tests.
/// Every cut of a test of 100 steps fits in the first.
const STEPS_TO_CUT: [usize; 2] = [100_000, 3_000_000];
/// The steps of joined tests that one pass may try, and that all may.
const STEPS_TO_JOIN: [usize; 2] = [20_000, 200_000];

/// A test in place of one member of the cover, or of two.
struct Change {
    positions: Vec<usize>,
    test: Test,
}

struct Shortener<'s, 'a, 'm> {
    guide: &'s mut Guide<'a, 'm>,
    repertoire: &'s Repertoire<'a, 'm>,
    cover: &'s mut Cover,
    /// By mutant, how many tests of the other suites kill it.
    killers: &'s [usize],
    /// By a member's id, kills that no cut of it keeps.
    uncuttable: FxHashMap<usize, FixedBitSet>,
    unjoinable: FxHashSet<[usize; 2]>,
    steps_cut: usize,
    steps_joined: usize,
}

impl<'a, 'm> Guide<'a, 'm> {
    /// Whether every step that is left is known to be needed.
    pub(super) fn shorten(
        &mut self,
        repertoire: &Repertoire<'a, 'm>,
        cover: &mut Cover,
        killers: &[usize],
    ) -> Result<bool> {
        let (uncuttable, unjoinable) = Default::default();
        let mut shortener = Shortener {
            guide: self,
            repertoire,
            cover,
            killers,
            uncuttable,
            unjoinable,
            steps_cut: 0,
            steps_joined: 0,
        };
        for _ in 0..MAX_PASSES {
            shortener.cover.drop_redundant();
            if !shortener.cut()? && !shortener.join()? {
                let is_tried_whole = |member: &Member| stride(&member.test, &cuts(&member.test)) == 1;
                return Ok(shortener.steps_cut < STEPS_TO_CUT[1]
                    && shortener.cover.members.iter().all(is_tried_whole));
            }
        }
        shortener.cover.drop_redundant();
        Ok(false)
    }
}

impl Shortener<'_, '_, '_> {
    /// Whether it saved a step.
    fn cut(&mut self) -> Result<bool> {
        let mut tried: Vec<(usize, Vec<Range<usize>>)> = Vec::new();
        for (at, member) in self.cover.members.iter().enumerate() {
            if self.steps_cut >= STEPS_TO_CUT[1] {
                break;
            }
            let own = self.cover.only_by(&[at]);
            if self.uncuttable.get(&member.id).is_none_or(|kills| !kills.is_subset(&own)) {
                let cuts = cuts(&member.test);
                let chosen = cuts.iter().step_by(stride(&member.test, &cuts));
                self.steps_cut += chosen.len() * member.test.steps.len();
                tried.extend(chosen.map(|cut| (at, vec![cut.clone()])));
                self.uncuttable.insert(member.id, own);
            }
        }
        // Cuts that hold each on its own often hold together.
        let mut combined = Vec::new();
        for of_member in self.holding_cuts(tried)?.chunk_by(|a, b| a.0.0 == b.0.0) {
            let (at, mut apart) = (of_member[0].0.0, Vec::<Range<usize>>::new());
            self.uncuttable.remove(&self.cover.members[at].id);
            for cut in of_member.iter().flat_map(|((_, cuts), _)| cuts) {
                if apart.iter().all(|other| other.end <= cut.start || cut.end <= other.start) {
                    apart.push(cut.clone());
                }
            }
            let counts =
                std::iter::successors(Some(apart.len()), |&count| (count > 1).then_some(count * 3 / 4));
            combined.extend(counts.map(|count| (at, apart[..count].to_vec())));
        }
        let changes = self.holding_cuts(combined)?.into_iter().map(|(_, change)| change);
        self.apply(changes.collect())
    }

    /// Those members without those runs of steps that keep their own kills.
    #[expect(clippy::type_complexity, reason = "each comes back with its change")]
    fn holding_cuts(
        &mut self,
        cuts: Vec<(usize, Vec<Range<usize>>)>,
    ) -> Result<Vec<((usize, Vec<Range<usize>>), Change)>> {
        let (members, repertoire) = (&self.cover.members, self.repertoire);
        let change = |(at, runs): (usize, Vec<Range<usize>>)| {
            let (test, first) = (&members[at].test, runs.iter().map(|run| run.start).min()?);
            let kept = (first..test.steps.len()).filter(|step| runs.iter().all(|run| !run.contains(step)));
            let test = repertoire.continued(test, first, kept.map(|step| &test.steps[step].call))?;
            Some(((at, runs), Change { positions: vec![at], test }))
        };
        let changes = cuts.into_par_iter().filter_map(change).collect();
        self.holding(changes)
    }

    /// Whether it saved a step, or has pairs left to try.
    fn join(&mut self) -> Result<bool> {
        let (members, repertoire) = (&self.cover.members, self.repertoire);
        let limit = repertoire.generator.bounds.max_length.map_or(WALK_LENGTH, |length| length.get());
        let (mut tried, mut steps) = (Vec::new(), 0);
        let pairs =
            (0..members.len()).rev().flat_map(|guest| (0..members.len()).map(move |host| [host, guest]));
        for pair in pairs.filter(|[host, guest]| host != guest) {
            let [host, guest] = pair.map(|at| &members[at]);
            if steps >= STEPS_TO_JOIN[0] || self.steps_joined >= STEPS_TO_JOIN[1] {
                break;
            }
            if host.test.setup == guest.test.setup && self.unjoinable.insert([host.id, guest.id]) {
                for (at, dropped) in seams(&host.test, &guest.test, limit) {
                    steps += host.test.steps.len() + guest.test.steps.len() - dropped;
                    tried.push((pair, at, dropped));
                }
            }
        }
        self.steps_joined += steps;
        let change = |(pair, at, dropped): ([usize; 2], usize, usize)| {
            let [host, guest] = pair.map(|at| &members[at].test);
            let moved = || guest.steps[dropped..].iter().chain(&host.steps[at..]);
            let test = repertoire.continued(host, at, moved().map(|step| &step.call))?;
            let is_refused = |step: &crate::generate::Step| step.reply == Reply::Refused;
            let is_alike = moved().map(is_refused).eq(test.steps[at..].iter().map(is_refused));
            is_alike.then(|| ((), Change { positions: pair.into(), test }))
        };
        let changes = tried.into_par_iter().filter_map(change).collect();
        let changes = self.holding(changes)?.into_iter().map(|(_, change)| change);
        Ok(self.apply(changes.collect())? || steps > 0)
    }

    /// The changes that keep the kills which only their members have.
    fn holding<T>(&mut self, changes: Vec<(T, Change)>) -> Result<Vec<(T, Change)>> {
        let mut needs: FxHashMap<&[usize], Vec<usize>> = FxHashMap::default();
        for (_, Change { positions, .. }) in &changes {
            needs.entry(positions).or_insert_with(|| {
                let mut mutants = Vec::from_iter(self.cover.only_by(positions).ones());
                mutants.sort_by_key(|&mutant| self.killers[mutant]);
                mutants
            });
        }
        let questions = Vec::from_iter(changes.iter().map(|(_, Change { positions, test })| Question {
            test,
            mutants: &needs[&positions[..]],
            is_all_or_nothing: true,
        }));
        let answers = self.guide.ask(&questions)?;
        let holds = questions
            .iter()
            .zip(answers)
            .map(|(it, answer)| answer.killed.count_ones(..) == it.mutants.len());
        let holds: Vec<bool> = holds.collect();
        Ok(changes.into_iter().zip(holds).filter_map(|(change, holds)| holds.then_some(change)).collect())
    }

    /// Makes each member's best change, unless an earlier one took the other test that had one of its kills.
    fn apply(&mut self, mut changes: Vec<Change>) -> Result<bool> {
        let members = &self.cover.members;
        let before =
            |change: &Change| change.positions.iter().map(|&at| members[at].test.steps.len()).sum::<usize>();
        changes.sort_by_key(|change| Reverse(before(change) - change.test.steps.len()));
        let mut is_taken = FixedBitSet::with_capacity(members.len());
        changes.retain(|change| {
            let is_free = change.positions.iter().all(|&at| !is_taken[at]);
            is_taken.extend(change.positions.iter().copied().filter(|_| is_free));
            is_free
        });
        let ids = |change: &Change| Vec::from_iter(change.positions.iter().map(|&at| members[at].id));
        let ids: Vec<_> = changes.iter().map(ids).collect();
        let answers = self.guide.ask_about_all(&Vec::from_iter(changes.iter().map(|change| &change.test)))?;
        let mut has_changed = false;
        for ((change, ids), answer) in changes.into_iter().zip(ids).zip(answers) {
            has_changed |= self.cover.replace(&ids, change.test, answer.killed);
        }
        Ok(has_changed)
    }
}

/// The runs of steps that may well be needless, the longest first: short ones, ends, cycles and even shares.
fn cuts(test: &Test) -> Vec<Range<usize>> {
    let (count, mut cuts) = (test.steps.len(), Vec::new());
    let mut last_seen = FxHashMap::default();
    for end in 0..=count {
        cuts.extend((1..=end.min(3)).map(|length| end - length..end));
        cuts.extend([0..end, end..count]);
        cuts.extend(last_seen.insert(configurations(test, end), end).map(|start| start..end));
        cuts.extend((end > 0).then(|| end - (1 << end.trailing_zeros())..end));
    }
    cuts.retain(|cut| !cut.is_empty());
    cuts.sort_by_key(|cut| (Reverse(cut.len()), cut.start));
    cuts.dedup();
    cuts
}

/// A long test has only every so many of its cuts tried.
fn stride(test: &Test, cuts: &[Range<usize>]) -> usize {
    (cuts.len() * test.steps.len()).div_ceil(STEPS_TO_CUT[0]).max(1)
}

/// Where in the host the guest may go on, each with the first steps of the guest that the host then stands in for.
fn seams(host: &Test, guest: &Test, limit: usize) -> Vec<(usize, usize)> {
    let (end, count) = (host.steps.len(), guest.steps.len());
    let mut seams = Vec::new();
    for dropped in (end + count).saturating_sub(limit).max(1)..count {
        let wanted = configurations(guest, dropped);
        let alike = (0..=end).rev().find(|&at| configurations(host, at) == wanted);
        seams.extend(alike.filter(|&at| at < end).into_iter().chain([end]).map(|at| (at, dropped)));
    }
    seams
}

/// Of every object, after this many steps.
fn configurations(test: &Test, steps: usize) -> Vec<&Configuration> {
    test.world_after(steps).objects.iter().map(|object| &object.configuration).collect()
}
