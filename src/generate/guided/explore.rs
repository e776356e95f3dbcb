//! The search for tests that kill what the other suites miss.
//!
//! Each survivor has a lead: a test that came closest to killing it. Rounds vary the leads, and walk afresh.

use std::borrow::Cow;

use fixedbitset::FixedBitSet;
use rand::RngExt;
use rand::seq::IndexedRandom;
use rayon::prelude::*;

use super::cover::{Cover, cost};
use super::repertoire::Repertoire;
use super::{Answer, Guide};
use crate::Result;
use crate::generate::Test;
use crate::generate::baseline::{WALK_LENGTH, random_step};
use crate::generate::data::{Rng, hash, rng};
use crate::generate::search::Edge;
use crate::model::{Call, Reply, Value};

/// Among which `--guided-steps` are shared.
const ROUNDS: usize = 8;
/// Tests are made this many at a time, until a round has its steps.
const BATCH: usize = 8;
/// The most steps that a variation adds to its lead.
const SEQUEL: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Closeness {
    Reached,
    Infected,
}

#[derive(Clone)]
struct Lead<'t> {
    closeness: Closeness,
    test: Cow<'t, Test>,
    /// How many tests came as close, of which this is a random one.
    equals: u32,
}

struct Survivors<'t> {
    /// Each with its number.
    leads: Vec<(usize, Option<Lead<'t>>)>,
    rng: Rng,
}

impl Guide<'_, '_> {
    /// A few tests that kill all that the search killed and the pool does not.
    pub(super) fn explore(
        &mut self,
        repertoire: &Repertoire,
        pool: &[(&Test, &Answer)],
        seed: u64,
    ) -> Result<Vec<Test>> {
        let leads = (0..self.mutants.len()).map(|mutant| (mutant, None)).collect();
        let mut survivors = Survivors { leads, rng: rng((seed, "leads")) };
        pool.iter().for_each(|&(test, answer)| survivors.learn(answer, || Cow::Borrowed(test)));
        let mut finds: Vec<(Test, FixedBitSet)> = Vec::new();
        for round in 0..ROUNDS {
            let mutants = Vec::from_iter(survivors.leads.iter().map(|(mutant, _)| *mutant));
            if mutants.is_empty() || pool.is_empty() {
                break;
            }
            let leads = Vec::from_iter(survivors.leads.iter().filter_map(|(_, lead)| lead.as_ref()));
            let make = |number: usize| candidate(repertoire, pool, &leads, &mut rng((seed, round, number)));
            let mut tests: Vec<Test> = Vec::new();
            while tests.iter().map(cost).sum::<usize>() * ROUNDS < self.generator.bounds.guided_steps as usize
            {
                tests.par_extend((tests.len()..tests.len() + BATCH).into_par_iter().map(make));
            }
            let answers = self.ask_about(&Vec::from_iter(&tests), &mutants)?;
            for (test, answer) in tests.into_iter().zip(answers) {
                survivors.learn(&answer, || Cow::Owned(test.clone()));
                finds.extend((!answer.killed.is_clear()).then_some((test, answer.killed)));
            }
        }
        let chosen = Cover::greedy(finds.iter().map(|(test, kills)| (test, kills)));
        Ok(chosen.members.into_iter().map(|member| member.test).collect())
    }
}

impl<'t> Survivors<'t> {
    fn learn(&mut self, answer: &Answer, test: impl Fn() -> Cow<'t, Test>) {
        self.leads.retain(|(mutant, _)| !answer.killed.contains(*mutant));
        for (mutant, lead) in self.leads.iter_mut().filter(|(mutant, _)| answer.reached.contains(*mutant)) {
            let closeness =
                if answer.infected.contains(*mutant) { Closeness::Infected } else { Closeness::Reached };
            match lead {
                Some(lead) if lead.closeness > closeness => {}
                Some(lead) if lead.closeness == closeness => {
                    lead.equals += 1;
                    if self.rng.random_ratio(1, lead.equals) {
                        lead.test = test();
                    }
                }
                _ => *lead = Some(Lead { closeness, test: test(), equals: 1 }),
            }
        }
    }
}

fn candidate(repertoire: &Repertoire, pool: &[(&Test, &Answer)], leads: &[&Lead], rng: &mut Rng) -> Test {
    let weight = |lead: &&Lead| if lead.closeness == Closeness::Infected { 3 } else { 1 };
    let lead = leads.choose_weighted(rng, weight).ok().filter(|_| rng.random_ratio(2, 3));
    let base: &Test = lead.map_or(pool[rng.random_range(0..pool.len())].0, |lead| &lead.test);
    let (calls, at) = (base.calls(), rng.random_range(0..=base.steps.len()));
    let (mut test, rest) = (base.beginning(at), &calls[at..]);
    let follow =
        |test: &mut Test, calls: &[Call]| calls.iter().for_each(|call| _ = repertoire.extend(test, call));
    let mut length = rng.random_range(1..=SEQUEL);
    match rng.random_range(0..5) {
        _ if lead.is_none() => length = WALK_LENGTH,
        0 => test = base.clone(),
        1 => {}
        2 => {
            walk(repertoire, &mut test, rng.random_range(1..=3), rng);
            follow(&mut test, &rest[usize::from(rng.random::<bool>()).min(rest.len())..]);
        }
        // Counters and collections grow further than any goal needed.
        3 => {
            let size = *[1, 1, 1, 2, 2, 3, 4].choose(rng).expect("it is not empty");
            let cycle = &calls[at.saturating_sub(size)..at];
            (0..rng.random_range(2..=2 * SEQUEL / size)).for_each(|_| follow(&mut test, cycle));
            follow(&mut test, rest);
        }
        _ => follow(&mut test, &Vec::from_iter(rest.iter().map(|call| nudged(repertoire, call, rng)))),
    }
    walk(repertoire, &mut test, length, rng);
    test.steps.truncate(repertoire.generator.bounds.max_length.map_or(usize::MAX, |length| length.get()));
    test
}

/// Each walk favours a few operations, and some walks often repeat a call. So they go deeper than walks that treat
/// all calls alike.
fn walk(repertoire: &Repertoire, test: &mut Test, length: usize, rng: &mut Rng) {
    let Ok(space) = repertoire.generator.space(test.setup) else { return };
    let taste: u64 = rng.random();
    let persistence = if rng.random_ratio(1, 3) { 0.8 } else { 0.0 };
    for _ in 0..length {
        let again =
            test.steps.last().filter(|step| step.reply != Reply::Refused && rng.random_bool(persistence));
        if again.map(|step| step.call.clone()).is_some_and(|call| repertoire.extend(test, &call)) {
            continue;
        }
        let (here, may_be_refused) = (space.place(test.end()), rng.random_ratio(1, 6));
        let requests = space.requests(&here.world, may_be_refused).into_iter().flat_map(|request| {
            let is_favoured = hash((taste, request.operation)).is_multiple_of(3);
            std::iter::repeat_n(request, if is_favoured { 6 } else { 1 })
        });
        let is_wanted = |edge: &Edge| {
            (may_be_refused || !edge.is_refused())
                && repertoire.has(space.setup, &edge.course.call, &edge.course.reply, &edge.after.world)
        };
        let Some(edge) = random_step(&space, &here, requests.collect(), is_wanted, rng) else { return };
        let drawn = rng.random_ratio(2, 3).then(|| space.draw(&edge, rng.random())).flatten();
        repertoire.extend(test, &drawn.as_deref().unwrap_or(&edge.course).call);
    }
}

/// With some numbers one more or less. Where partitions are declared, the code may take no other value.
fn nudged(repertoire: &Repertoire, call: &Call, rng: &mut Rng) -> Call {
    let mut call = call.clone();
    for (arg, parameter) in
        call.args.iter_mut().zip(repertoire.generator.system.operations[call.operation].own_parameters())
    {
        if let Value::Int(number) = *arg
            && parameter.samples.is_empty()
        {
            let near = Value::Int(number.saturating_add(rng.random_range(-1..=1)));
            if parameter.ty.admits(&near) {
                *arg = near;
            }
        }
    }
    call
}
