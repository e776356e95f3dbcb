//! The battery of a project's own tests.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::cache::digest;
use super::campaign::{Attempt, Battery, Build, Purpose};
use super::cargo::{Patience, Transcript};
use super::confine::Confinement;
use super::dependencies::{Lean, Unoptimised, misses_a_crate};
use super::doctests;
use super::history::History;
use super::judge::Baseline;
use super::ledger::Identity;
use super::notes;
use super::pool::{Case, Pool};
use super::project::Project;
use super::server::Program;
use super::survey::{Survey, Target};
use super::switched::{Optimisation, Optimiser, TICKS_PER_BYTE, opt_level, source_bytes};
use crate::code::{Edit, Index};
use crate::diagnostic::Diagnostic;
use crate::error::ErrorKind;
use crate::protocol::{HASTY_VARIABLE, Job, Limits, Outcome, Recording, Role};
use crate::subject::Config;
use crate::{Error, Result};

pub struct OwnTests {
    has_doctests: bool,
    /// Parts of the names of tests to leave out.
    skipped: Vec<String>,
    environment: BTreeMap<String, String>,
    lean: Lean,
    uses_stand_in: bool,
    source_bytes: u64,
    targets: Vec<Option<Target>>,
    /// Fixed by the first build.
    pub names: Vec<String>,
    pub caveats: Vec<String>,
}

/// What any build costs, in bytes of source.
const FIXED_BYTES: u64 = 30_000;
/// The multiple of the work that pays for optimising, from which it also pays to optimise across codegen units.
const HASTY_BELOW: u64 = 4;

/// Comments cost nothing to optimise, and may be half of a documented crate.
fn code_bytes(text: &str) -> u64 {
    text.lines().filter(|line| !line.trim_start().starts_with("//")).map(|line| line.len() as u64).sum()
}

impl OwnTests {
    pub fn new(project: &Project, index: &Index, has_doctests: bool, config: &Config) -> Result<Self> {
        Ok(Self {
            has_doctests,
            skipped: config.skip_tests.clone(),
            environment: config.test_env.clone(),
            lean: Lean::find(project, index, has_doctests)?,
            uses_stand_in: true,
            source_bytes: index.files.iter().map(|file| code_bytes(&file.text)).sum(),
            targets: Vec::new(),
            names: Vec::new(),
            caveats: Vec::new(),
        })
    }

    /// Of the targets to optimise, or else of all tests.
    fn survey(
        &self,
        project: &Project,
        purpose: Purpose,
        optimisation: Option<&Optimisation>,
        patience: Option<Patience>,
    ) -> Result<(Option<Survey>, Transcript)> {
        let targets = optimisation.map(|it| &it.targets[..]);
        let role =
            if self.uses_stand_in && purpose != Purpose::Reference { Role::StandIn } else { Role::Plain };
        let cargo_test = |flags: &[String], notes: &str| -> Result<_> {
            let mut command = project.build_command("test", &project.packages, role);
            project.tune(&mut command, optimisation.map(|it| it.level));
            command.envs(optimisation.filter(|it| it.is_hasty).map(|_| (HASTY_VARIABLE, "1")));
            Ok((Survey::prepare(project, command.args(flags).envs(&self.environment), notes)?, command))
        };
        let has_doctests = self.has_doctests && targets.is_none() && project.has_doctests();
        let doctests = has_doctests.then(|| cargo_test(&["--doc".to_owned()], "doctests")).transpose()?;
        let tests = cargo_test(targets.unwrap_or(&["--tests".to_owned()]), "targets")?;
        let run = |(notes, mut command)| Ok::<_, Error>((notes, Transcript::of(&mut command, patience)?));
        // Cargo lets go of its lock before rustdoc compiles, so the two overlap.
        let both = || Ok(rayon::join(|| doctests.map(run).transpose(), || run(tests)));
        let (doctests, tests) = project.copy.with_files(&self.lean.files, both)?;
        let (notes, transcript): (PathBuf, _) = tests?;
        if !transcript.is_success {
            return Ok((None, transcript));
        }
        let mut survey = Survey::default();
        survey.add_targets(project, &notes, &transcript)?;
        if let Some((notes, transcript)) = doctests? {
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

    fn choose(&mut self, survey: &Survey) {
        let names = || survey.tests.iter().map(|(name, _)| name);
        self.names =
            names().filter(|name| !self.skipped.iter().any(|it| name.contains(it))).cloned().collect();
        let caveat = |part: &String| {
            let count = names().filter(|name| name.contains(part)).count();
            format!("Tests left out for `{part}` in `skip-tests`: {count}.")
        };
        self.caveats = self.skipped.iter().map(caveat).collect();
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
        if notes::record(&pool, build.cases[first].clone().as_mut_slice(), Job::default(), notes::PATIENT)?[0]
            .outcome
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
}

impl Battery for OwnTests {
    fn name(&self) -> &'static str {
        "the project's own tests"
    }

    fn limits(&self) -> Limits {
        notes::PATIENT
    }

    fn identities(&self) -> Vec<Identity> {
        // Doctests that a macro makes may share a name.
        let identity = |(at, name)| Identity { name: digest(name), whole: digest((at, name)) };
        self.names.iter().enumerate().map(identity).collect()
    }

    fn traces_messages(&self) -> bool {
        false
    }

    fn edits(&self, _: &Index) -> Vec<Edit> {
        Vec::new()
    }

    fn build(&mut self, project: &Project, purpose: Purpose, patience: Option<Patience>) -> Result<Attempt> {
        if purpose == Purpose::Reference {
            self.lean = Lean::default();
        }
        let (survey, transcript) = match self.survey(project, purpose, None, patience) {
            // A doctest may come from a file that is no source.
            Err(error) if error.kind == ErrorKind::Original && self.lean.take_back() => {
                self.survey(project, purpose, None, patience)
            }
            surveyed => surveyed,
        }?;
        let Some(survey) = survey else { return Ok(Attempt::Failed(transcript)) };
        if patience.is_none() {
            self.choose(&survey);
            self.targets = survey.targets.clone();
        }
        let cases = self.align(&survey);
        Ok(Attempt::Built(Build {
            programs: survey.programs,
            cases,
            has_slow_constant: transcript.has_slow_constant,
            dependencies: Unoptimised::of(project, &transcript),
        }))
    }

    /// The layout that `#[test]` expands to is no promise of the compiler's, so the real libtest may be needed.
    fn answer_for(&mut self, _: &Project, failed: &Transcript, is_last_resort: bool) -> Result<bool> {
        Ok((is_last_resort || misses_a_crate(failed)) && self.lean.take_back()
            || is_last_resort && std::mem::take(&mut self.uses_stand_in))
    }

    fn baseline(&mut self, project: &mut Project, build: &mut Build, slots: u32) -> Result<Baseline> {
        let mut history = History::new(build.cases.iter().flatten().copied().collect(), slots);
        history.complete(&Pool::new(&build.programs, project)?)?;
        self.stop_for_failures(project, build, &history.failures())?;
        let baseline = history.baseline();
        let flaky = self.names.iter().zip(&baseline.cases).filter(|(_, case)| case.is_none());
        self.caveats.extend(flaky.map(|(name, _)| format!("Flaky, so it decides nothing: {name}.")));
        Ok(baseline)
    }

    fn optimiser(&self) -> Option<&dyn Optimiser> {
        self.targets.iter().any(Option::is_some).then_some(self)
    }
}

impl Optimiser for OwnTests {
    fn worthwhile(&self, loads: &[u64]) -> Option<Optimisation> {
        let bytes = |target: &Target| source_bytes(target.bytes);
        let loaded =
            loads.iter().zip(&self.targets).filter_map(|(load, target)| Some((*load, target.as_ref()?)));
        let heavy: Vec<_> = loaded.filter(|(load, target)| *load > bytes(target) * TICKS_PER_BYTE).collect();
        let total = heavy.iter().fold(0u64, |total, (load, _)| total.saturating_add(*load));
        let built = self.source_bytes.max(heavy.iter().map(|(_, target)| bytes(target)).sum());
        let break_even = (built + FIXED_BYTES) * TICKS_PER_BYTE;
        let (level, is_hasty) = (opt_level(total, break_even)?, total / break_even < HASTY_BELOW);
        let flags: BTreeSet<String> = heavy.into_iter().map(|(_, target)| target.flag.clone()).collect();
        Some(Optimisation { level, is_hasty, effort: total, targets: flags.into_iter().collect() })
    }

    fn optimise(
        &self,
        project: &mut Project,
        optimisation: &Optimisation,
        build: &mut Build,
        baseline: &mut Baseline,
    ) -> Result<()> {
        let busy = build.dependencies.worthwhile(project, optimisation.effort)?;
        project.busy_dependencies.extend(busy);
        let Some(survey) = self.survey(project, Purpose::Switched, Some(optimisation), None)?.0 else {
            return Ok(());
        };
        let offset = build.programs.len();
        let moved = self.align(&survey).into_iter().zip(&baseline.cases).enumerate().filter_map(
            |(test, (now, was))| {
                let now = now.filter(|now| survey.programs[now.program].listing.is_none())?;
                Some((test, Case { program: offset + now.program, ..(*was)? }))
            },
        );
        let (tests, mut cases): (Vec<usize>, Vec<Case>) = moved.unzip();
        build
            .programs
            .extend(survey.programs.into_iter().map(|program| Program { is_optimised: true, ..program }));
        let recordings =
            notes::record(&Pool::new(&build.programs, project)?, &mut cases, Job::default(), notes::PATIENT)?;
        // One may fail, for needing more stack than an optimised build is given.
        let runs = tests.into_iter().zip(cases).zip(recordings);
        for ((test, case), _) in runs.filter(|(_, recording)| recording.outcome == Outcome::Passed) {
            baseline.cases[test] = Some(case);
        }
        Ok(())
    }
}
