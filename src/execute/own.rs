//! The battery of a project's own tests.

use std::collections::BTreeMap;

use super::campaign::{Attempt, Battery, Build, Purpose};
use super::cargo::{Patience, Role, Transcript};
use super::confine::Confinement;
use super::doctests;
use super::judge::{Baseline, Reach};
use super::notes;
use super::pool::{Case, Pool};
use super::project::Project;
use super::survey::Survey;
use crate::code::{Edit, Index};
use crate::diagnostic::Diagnostic;
use crate::error::ErrorKind;
use crate::protocol::{Limits, Outcome, Recording};
use crate::{Error, Result};

pub struct OwnTests {
    has_doctests: bool,
    uses_stand_in: bool,
    source_bytes: u64,
    /// The share of a mutant's tests that is expected to run, as one in this many.
    thinning: u64,
    selectors: Vec<Option<Vec<String>>>,
    /// Fixed by the first build.
    pub names: Vec<String>,
    pub caveats: Vec<String>,
}

/// A test of the original that needs more than this does not end.
const PATIENT: Limits =
    Limits { multiple: 0, extra_ticks: u64::MAX, extra_millis: 600_000, memory_bytes: 16 << 30 };

/// Optimising a byte of source takes about as long as it saves on this many ticks.
const TICKS_PER_BYTE: u64 = 2_000;

impl OwnTests {
    pub fn new(index: &Index, has_doctests: bool, stops_at_first_kill: bool) -> Self {
        Self {
            has_doctests,
            uses_stand_in: true,
            source_bytes: index.files.iter().map(|file| file.text.len() as u64).sum(),
            thinning: if stops_at_first_kill { 4 } else { 1 },
            selectors: Vec::new(),
            names: Vec::new(),
            caveats: Vec::new(),
        }
    }

    /// `targets` are cargo's flags for some test targets, which are then optimised, or `None` for all tests.
    fn survey(
        &self,
        project: &Project,
        purpose: Purpose,
        targets: Option<&[String]>,
        patience: Option<Patience>,
    ) -> Result<(Option<Survey>, Transcript)> {
        let role =
            if self.uses_stand_in && purpose != Purpose::Reference { Role::StandIn } else { Role::Plain };
        let cargo_test = |flags: &[String], notes: &str| -> Result<_> {
            let mut command = project.build_command("test", &project.packages, role)?;
            project.tune(&mut command, purpose, targets.is_some());
            let notes = Survey::prepare(project, command.args(flags), notes)?;
            Ok((Transcript::of(&mut command, patience)?, notes))
        };
        let mut survey = Survey::default();
        let (transcript, notes) = cargo_test(targets.unwrap_or(&["--tests".to_owned()]), "targets")?;
        if !transcript.is_success {
            return Ok((None, transcript));
        }
        survey.add_targets(project, &notes, &transcript)?;
        if self.has_doctests && targets.is_none() && project.has_doctests() {
            let (transcript, notes) = cargo_test(&["--doc".to_owned()], "doctests")?;
            if !transcript.errors.is_empty() || transcript.is_endless {
                return Ok((None, transcript));
            }
            if patience.is_none() {
                doctests::check_compiled(&transcript)?;
            }
            survey.add_doctests(project, &notes, &transcript)?;
        }
        Ok((Some(survey), transcript))
    }

    /// The case of each known test.
    fn align(&self, survey: &Survey) -> Vec<Option<Case>> {
        let by_name: BTreeMap<&String, Case> =
            survey.tests.iter().map(|(name, case)| (name, *case)).collect();
        self.names.iter().map(|name| by_name.get(name).copied()).collect()
    }

    fn stop_for_failures(
        &self,
        project: &mut Project,
        build: &Build,
        failed: &[(usize, &Recording)],
    ) -> Result<()> {
        let Some(&(first, _)) = failed.first() else { return Ok(()) };
        let mut error = Diagnostic::error(match failed.len() {
            1 => "a test fails without any mutant".to_owned(),
            count => format!("{count} tests fail without any mutant"),
        });
        for (test, recording) in failed {
            error = error.note(format!("{} {}", self.names[*test], notes::failure(recording)));
        }
        // Only the original runs unconfined, as the user's own `cargo test` would run it.
        project.confinement = Confinement::none();
        let pool = Pool::new(&build.programs, project)?;
        if notes::record(&pool, build.cases[first].clone().as_mut_slice(), 0, 0, PATIENT)?[0].outcome
            == Outcome::Passed
        {
            error = error.note(format!(
                "{} passes when it may write outside the project and the temporary folders: \
                 list the folders that it needs as `writable = [\"…\"]` in mutarena.toml",
                self.names[first]
            ));
        }
        Err(Error::new(ErrorKind::Original, error))
    }

    /// Moves the tests that will take most of the time to an optimised build, if that pays.
    fn optimise(&self, project: &mut Project, build: &mut Build, baseline: &mut Baseline) -> Result<()> {
        let mut loads = vec![0u64; build.programs.len()];
        for case in baseline.reach.iter().flatten().filter_map(|reach| baseline.cases[reach.tests.start]) {
            loads[case.program] = loads[case.program].saturating_add(case.task.ticks / self.thinning);
        }
        let total = loads.iter().fold(0u64, |total, load| total.saturating_add(*load));
        let heavy = loads.iter().zip(&self.selectors).filter(|(load, _)| **load > total / 30);
        let mut targets: Vec<String> = heavy.filter_map(|(_, flags)| flags.clone()).flatten().collect();
        targets.sort();
        targets.dedup();
        if total < (self.source_bytes + 30_000) * TICKS_PER_BYTE || targets.is_empty() {
            return Ok(());
        }
        let Some(survey) = self.survey(project, Purpose::Switched, Some(&targets), None)?.0 else {
            return Ok(());
        };
        let offset = build.programs.len();
        build.programs.extend(
            survey
                .programs
                .iter()
                .cloned()
                .map(|program| super::server::Program { is_optimised: true, ..program }),
        );
        let moved = self.align(&survey).into_iter().zip(&baseline.cases).enumerate().filter_map(
            |(test, (now, was))| {
                let (now, was) = now.zip(*was).filter(|(now, _)| survey.selectors[now.program].is_some())?;
                Some((test, Case { program: offset + now.program, ..was }))
            },
        );
        let (tests, mut cases): (Vec<usize>, Vec<Case>) = moved.unzip();
        let recordings = notes::record(&Pool::new(&build.programs, project)?, &mut cases, 0, 0, PATIENT)?;
        // One that needs more stack than an optimised build is given stays where it was.
        for ((test, case), _) in
            tests.into_iter().zip(cases).zip(recordings).filter(|(_, it)| it.outcome == Outcome::Passed)
        {
            baseline.cases[test] = Some(case);
        }
        Ok(())
    }
}

impl Battery for OwnTests {
    fn name(&self) -> &'static str {
        "the project's own tests"
    }

    fn traces_messages(&self) -> bool {
        false
    }

    fn edits(&self, _: &Index) -> Vec<Edit> {
        Vec::new()
    }

    fn build(&mut self, project: &Project, purpose: Purpose, patience: Option<Patience>) -> Result<Attempt> {
        let (survey, transcript) = self.survey(project, purpose, None, patience)?;
        let Some(survey) = survey else { return Ok(Attempt::Failed(transcript)) };
        if patience.is_none() {
            self.names = survey.tests.iter().map(|(name, _)| name.clone()).collect();
            self.selectors = survey.selectors.clone();
        }
        let cases = self.align(&survey);
        Ok(Attempt::Built(Build {
            programs: survey.programs,
            cases,
            has_slow_constant: transcript.has_slow_constant,
        }))
    }

    /// The layout that `#[test]` expands to is no promise of the compiler's, so the real libtest may be needed.
    fn answer_for(&mut self, _: &Project, _: &Transcript, is_last_resort: bool) -> Result<bool> {
        Ok(is_last_resort && std::mem::take(&mut self.uses_stand_in))
    }

    fn baseline(&mut self, project: &mut Project, build: &mut Build, slots: u32) -> Result<Baseline> {
        let mut cases: Vec<Case> = build.cases.iter().flatten().copied().collect();
        let pool = Pool::new(&build.programs, project)?;
        let first = notes::record(&pool, &mut cases, slots, 0, PATIENT)?;
        pool.restart();
        let second = notes::record(&pool, &mut cases, slots, 0, PATIENT)?;
        drop(pool);
        let passes = |recording: &Recording| recording.outcome == Outcome::Passed;
        let failed: Vec<_> =
            first.iter().enumerate().filter(|(test, it)| !passes(it) && !passes(&second[*test])).collect();
        self.stop_for_failures(project, build, &failed)?;

        let mut baseline = Baseline {
            cases: cases.into_iter().map(Some).collect(),
            reach: vec![Vec::new(); slots as usize],
            peak_memory: 0,
        };
        for (test, runs) in first.iter().zip(&second).map(<[_; 2]>::from).enumerate() {
            if !runs.into_iter().all(passes) {
                self.caveats.push(format!("Flaky, so it decides nothing: {}.", self.names[test]));
                baseline.cases[test] = None;
                continue;
            }
            for work in runs.into_iter().flat_map(|recording| notes::read(recording).0) {
                baseline.cases[test]
                    .iter_mut()
                    .for_each(|case| case.task.ticks = case.task.ticks.max(work.ticks));
                for reach in work.slots.into_iter().map(|slot| slot as usize) {
                    if baseline.reach[reach].last().is_none_or(|last| last.tests.start != test) {
                        baseline.reach[reach].push(Reach { tests: test..test + 1, first_step: 0 });
                    }
                }
            }
            runs.into_iter().for_each(|recording| baseline.measure(test, recording));
        }
        self.optimise(project, build, &mut baseline)?;
        Ok(baseline)
    }
}
