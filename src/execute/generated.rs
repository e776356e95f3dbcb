//! The battery of generated tests: one driver, and a script of steps.

use std::path::PathBuf;

use super::campaign::{Attempt, Battery, Build, Purpose};
use super::cargo::{Patience, Transcript};
use super::conformance::{Original, check_first_use, observe, works_by_node};
use super::departure::Departure;
use super::dependencies::Unoptimised;
use super::judge::{Baseline, HASH_SEED, Reach};
use super::ledger::Identity;
use super::notes;
use super::pool::{Case, Pool};
use super::project::Project;
use super::script::{Script, distinct};
use super::server::Program;
use super::switched::{TICKS_PER_BYTE, effort, opt_level};
use super::witness::{Testimony, witness};
use crate::code::{CrateId, CrateKind, CrateRoot, Edit, Index};
use crate::diagnostic::{Diagnostic, without_repeats};
use crate::generate::{Bounds, Generator, Restrictions, Test};
use crate::model::System;
use crate::protocol::{Access, Digest, Job, Limits, Mode, Outcome, Recording, Role};
use crate::source::Span;
use crate::subject::{Binding, Driver, Lookup};
use crate::{Error, Result};

pub struct Generated<'a> {
    system: &'a System,
    restrictions: &'a Restrictions,
    driver: &'a Driver,
    script: Script<'a>,
    krate: (CrateId, CrateRoot),
    source: PathBuf,
    listing: PathBuf,
    opt_level: Option<u8>,
    source_bytes: u64,
    /// How often each test is expected to run. 0 once the build is tuned for that.
    pub(super) runs: u64,
    /// Where the subject declares that no test can tell what another left in its statics.
    harmless_statics: Option<Span>,
    /// For each test, its calls inside the original.
    pub calls: Vec<u64>,
    pub caveats: Vec<String>,
    /// For each observation, whether it was seen to vary.
    pub(super) muted: Vec<bool>,
    /// Once the original has failed a test: for each, whether it did. `None` if one did not end.
    pub(super) failing: Option<Vec<bool>>,
    /// Whether the error for a failing test is worth making it as short as can be.
    pub(super) shrinks: bool,
    /// If there is one, testing the original fills it in.
    pub testimony: Option<Testimony>,
}

/// A step of the original that needs more than this does not end.
const STEP_LIMITS: Limits =
    Limits { multiple: 0, extra_ticks: 1 << 30, extra_millis: 20_000, memory_bytes: 4 << 30 };

impl<'a> Generated<'a> {
    /// The tests must be as `distinct` gives them. `mutants` is how many there are to judge.
    pub fn new(
        binding: &Binding<'a>,
        driver: &'a Driver,
        tests: Vec<&'a Test>,
        project: &Project,
        mutants: usize,
    ) -> Result<Self> {
        let Binding { system, lookup, .. } = binding;
        let script = Script::new(system, driver, tests);
        let (source, listing) = (project.scratch().join("driver.rs"), project.scratch().join("script"));
        fs_err::write(&source, &driver.source)?;
        fs_err::write(&listing, script.encode(&vec![false; driver.observations.len()]))?;
        let steps: usize = script.tests.iter().map(|test| test.steps.len()).sum();
        let bytes: usize = lookup.index.files.iter().map(|file| file.text.len()).sum();
        let source_bytes = (bytes + driver.source.len()) as u64;
        // Optimising a byte of source takes about as long as it saves on this many steps.
        let opt_level = opt_level((mutants * steps) as u64, 20 * source_bytes);
        let declared = binding.subject.config.test.harmless_statics.as_ref();
        let opt_level = opt_level.or((!project.busy_dependencies.is_empty()).then_some(1));
        let krate = (lookup.krate, lookup.index.crates[lookup.krate].clone());
        Ok(Self {
            system,
            restrictions: &binding.subject.restrictions,
            driver,
            script,
            krate,
            source,
            listing,
            opt_level,
            source_bytes,
            runs: mutants as u64,
            harmless_statics: declared.filter(|it| *it.get_ref()).map(|it| binding.subject.span(it)),
            calls: Vec::new(),
            caveats: Vec::new(),
            muted: vec![false; driver.observations.len()],
            failing: None,
            shrinks: true,
            testimony: None,
        })
    }

    /// Other tests for the same build, which gets their cases. They must be as `distinct` gives them.
    pub(super) fn with_tests<'t>(&self, tests: Vec<&'t Test>, build: &mut Build) -> Result<Generated<'t>>
    where
        'a: 't,
    {
        let script = Script::new(self.system, self.driver, tests);
        fs_err::write(&self.listing, script.encode(&self.muted))?;
        build.cases = cases_of(&script).map(Some).collect();
        Ok(Generated {
            system: self.system,
            restrictions: self.restrictions,
            driver: self.driver,
            script,
            krate: self.krate.clone(),
            source: self.source.clone(),
            listing: self.listing.clone(),
            opt_level: self.opt_level.filter(|_| build.programs[0].is_optimised),
            source_bytes: self.source_bytes,
            runs: self.runs,
            harmless_statics: self.harmless_statics.clone(),
            calls: Vec::new(),
            caveats: Vec::new(),
            muted: self.muted.clone(),
            failing: None,
            shrinks: self.shrinks,
            testimony: None,
        })
    }

    /// From a trace of the tests: for each of their steps, a digest of its calls, its reach and its ticks.
    pub fn paths(&self, recordings: &[Recording]) -> Vec<Vec<u64>> {
        let digest = |work: Option<notes::Work>| {
            let (work, mut digest) = (work.unwrap_or_default(), Digest::new());
            work.log
                .iter()
                .chain(&work.slots)
                .map(|&entry| entry.into())
                .chain([work.ticks])
                .for_each(|word| digest.add(word));
            digest.0
        };
        let by_node: Vec<u64> =
            works_by_node(recordings, self.script.nodes.len()).into_iter().map(digest).collect();
        let of_test = |test| {
            let nodes: Vec<usize> = self.script.path(test).collect();
            nodes[1..nodes.len() - 1].iter().rev().map(|&node| by_node[node]).collect()
        };
        (0..self.script.tests.len()).map(of_test).collect()
    }

    /// Optimises further if a sample of the tests takes long, since no count shows what libraries do.
    fn tune(&mut self, project: &mut Project, build: &mut Build, cases: &[Case]) -> Result<()> {
        const SAMPLE: usize = 256;
        let runs = std::mem::take(&mut self.runs) * cases.len() as u64;
        if runs == 0 {
            return Ok(());
        }
        let mut sample: Vec<Case> = cases.iter().step_by(cases.len().div_ceil(SAMPLE)).copied().collect();
        // Dependencies that are not yet optimised may need more stack than an optimised build is given.
        let job = Job { mode: Mode::Record, limits: STEP_LIMITS, stack_bytes: 2 << 20, ..Job::default() };
        let timed = Pool::new(&build.programs, project)?.run(&job, &mut sample)?;
        // About half of the tests reach a mutant.
        let effort = (timed.iter().map(effort).sum::<u64>() / sample.len() as u64).saturating_mul(runs / 2);
        let busy = build.dependencies.worthwhile(project, effort)?;
        let level = opt_level(effort, self.source_bytes * TICKS_PER_BYTE).max(self.opt_level);
        if busy.is_empty() && level == self.opt_level {
            return Ok(());
        }
        project.busy_dependencies.extend(busy);
        self.rebuild(project, build, level.max(Some(1)))
    }

    fn rebuild(&mut self, project: &Project, build: &mut Build, opt_level: Option<u8>) -> Result<()> {
        self.opt_level = opt_level;
        let Attempt::Built(built) = self.build(project, Purpose::Switched, None)? else {
            return Err(Error::internal("the driver builds at one level of optimisation only"));
        };
        *build = built;
        Ok(())
    }

    /// Runs simpler tests on the original, in place of the script's.
    fn shrunk(&self, departure: Departure, pool: &Pool, job: Job) -> Result<Departure> {
        let generator = Generator::new(self.system, self.restrictions, &Bounds::default());
        departure.shrink(&generator, |tests| {
            let script = Script::new(self.system, self.driver, distinct(tests.iter().collect()));
            fs_err::write(&self.listing, script.encode(&vec![false; self.driver.observations.len()]))?;
            pool.restart();
            let run = notes::record(pool, &mut Vec::from_iter(cases_of(&script)), job.clone(), STEP_LIMITS)?;
            Ok(Departure::first(self.system, self.driver, &script, &run))
        })
    }

    fn reach(&self, original: &Original, slots: u32) -> Vec<Vec<Reach>> {
        let mut reach: Vec<Vec<Reach>> = vec![Vec::new(); slots as usize];
        for (node, reached) in self.script.nodes.iter().zip(&original.slots) {
            for &slot in reached {
                // Parents come first, so a test that an earlier step covers has reached the slot already.
                let known = &mut reach[slot as usize];
                if known.last().is_none_or(|last| last.tests.end <= node.tests.start) {
                    known.push(Reach { tests: node.tests.clone(), first_step: node.depth as u32 });
                }
            }
        }
        reach
    }
}

impl Battery for Generated<'_> {
    fn name(&self) -> &'static str {
        "generated tests"
    }

    fn limits(&self) -> Limits {
        STEP_LIMITS
    }

    fn identities(&self) -> Vec<Identity> {
        self.script.identities()
    }

    fn traces_messages(&self) -> bool {
        true
    }

    fn edits(&self, index: &Index) -> Vec<Edit> {
        self.driver.edits(&Lookup { index, krate: self.krate.0, helpers: None }, &self.source)
    }

    fn build(&mut self, project: &Project, purpose: Purpose, patience: Option<Patience>) -> Result<Attempt> {
        let CrateRoot { package, kind, file, .. } = &self.krate.1;
        let opt_level = self.opt_level.filter(|_| purpose == Purpose::Switched);
        let mut command = project.build_command("rustc", std::slice::from_ref(package), Role::Plain);
        project.tune(&mut command, opt_level);
        let member = project
            .workspace
            .members
            .iter()
            .find(|member| member.name == *package)
            .expect("it has the crate");
        let is_ours = |target: &cargo_metadata::Target| {
            project.workspace.relative(target.src_path.as_std_path()) == *file
        };
        match member.targets.iter().find(|target| is_ours(target)).filter(|_| *kind == CrateKind::Binary) {
            Some(binary) => command.args(["--bin", &binary.name]),
            None => command.args(["--lib", "--crate-type=bin"]),
        };
        let transcript = Transcript::of(command.env("CARGO_PROFILE_DEV_PANIC", "unwind"), patience)?;
        let artifact = transcript.artifacts.iter().rfind(|artifact| is_ours(&artifact.target));
        let Some(artifact) = artifact.filter(|_| transcript.is_success) else {
            return Ok(Attempt::Failed(transcript));
        };
        let program = Program {
            executable: artifact.filenames[0].clone().into(),
            listing: Some(self.listing.clone()),
            folder: member.manifest_path.with_file_name("").into(),
            environment: super::environment::lasting(),
            is_optimised: opt_level.is_some(),
            has_harmless_statics: self.harmless_statics.is_some()
                && matches!(purpose, Purpose::Switched | Purpose::Tracing),
        };
        let cases = cases_of(&self.script).map(Some).collect();
        Ok(Attempt::Built(Build {
            programs: vec![program],
            cases,
            has_slow_constant: transcript.has_slow_constant,
            dependencies: Unoptimised::of(project, &transcript),
        }))
    }

    fn answer_for(&mut self, _: &Project, failed: &Transcript, _: bool) -> Result<bool> {
        let mut mistakes: Vec<Diagnostic> = Vec::new();
        for error in &failed.errors {
            let Some(primary) = error.spans.iter().find(|span| span.is_primary) else { continue };
            let mut sites = std::iter::successors(Some(primary), |span| Some(&span.expansion.as_ref()?.span));
            let Some(site) = sites.find(|span| self.source == *span.file_name) else { continue };
            let mut mistake = Diagnostic::error(&error.message);
            mistake.span = self.driver.origin(&(site.byte_start as usize..site.byte_end as usize));
            mistake.label = primary.label.clone();
            let is_help = |child: &&cargo_metadata::diagnostic::Diagnostic| {
                child.spans.iter().any(|span| span.suggested_replacement.is_some())
            };
            for help in
                error.children.iter().filter(is_help).filter(|help| help.message.contains("similar name"))
            {
                let name = help.spans.iter().find_map(|span| span.suggested_replacement.as_ref());
                mistake.notes.extend(name.map(|name| format!("did you mean `{name}`?")));
            }
            mistakes.push(mistake);
        }
        if mistakes.is_empty() { Ok(false) } else { Err(without_repeats(mistakes).into()) }
    }

    fn baseline(&mut self, project: &mut Project, build: &mut Build, slots: u32) -> Result<Baseline> {
        let mut cases: Vec<Case> = build.cases.iter().flatten().copied().collect();
        if slots > 0 {
            self.tune(project, build, &cases)?;
        }
        let pool = Pool::new(&build.programs, project)?;
        let job = |hash_seed| Job { slots, hash_seed, ..Job::default() };
        let first = notes::record(&pool, &mut cases, job(HASH_SEED), STEP_LIMITS)?;
        if build.programs[0].is_optimised
            && first.iter().any(|recording| recording.outcome == Outcome::Segfaulted)
        {
            // Even the original needs more stack than an optimised build is given.
            drop(pool);
            self.rebuild(project, build, None)?;
            return self.baseline(project, build, slots);
        }
        pool.restart();
        let second = notes::record(&pool, &mut cases, job(!HASH_SEED), STEP_LIMITS)?;
        for run in [&first, &second] {
            let Some(departure) = Departure::first(self.system, self.driver, &self.script, run) else {
                continue;
            };
            self.failing = Departure::failing(&self.script, run);
            let departure =
                if self.shrinks { self.shrunk(departure, &pool, job(HASH_SEED))? } else { departure };
            return Err(departure.report(self.system));
        }
        let original = observe(&mut self.script, [&first, &second], self.muted.clone());
        self.muted.clone_from(&original.muted);
        if let Some(declared) =
            self.harmless_statics.as_ref().filter(|_| build.programs[0].has_harmless_statics)
        {
            let runs = notes::record_twice(&pool, &cases, job(HASH_SEED), STEP_LIMITS)?;
            check_first_use(&self.script, [&runs[0], &runs[1]], &self.muted).map_err(|it| it.at(declared))?;
        }
        fs_err::write(&self.listing, self.script.encode(&original.muted))?;
        if let Some(testimony) = &mut self.testimony {
            *testimony = witness(&pool, &mut cases, &self.script, slots, STEP_LIMITS)?;
        }

        let muted = self.driver.observations.iter().zip(&original.muted).filter(|(_, is_muted)| **is_muted);
        let names: std::collections::BTreeSet<&str> =
            muted.map(|(observation, _)| observation.name.as_str()).collect();
        self.caveats = names
            .iter()
            .map(|name| format!("Left out, since it varies between runs of the original: {name}."))
            .collect();
        self.calls = (0..cases.len())
            .map(|test| self.script.path(test).map(|node| original.calls[node]).sum())
            .collect();
        for (test, case) in cases.iter_mut().enumerate() {
            case.task.ticks = self.script.path(test).map(|node| self.script.nodes[node].ticks).sum();
            case.effort = case.task.ticks;
        }
        let mut baseline = Baseline {
            cases: cases.into_iter().map(Some).collect(),
            reach: self.reach(&original, slots),
            peak_memory: 0,
        };
        second.iter().enumerate().for_each(|(test, recording)| baseline.measure(test, recording));
        Ok(baseline)
    }
}

fn cases_of(script: &Script) -> impl Iterator<Item = Case> {
    script.ends.iter().map(|&end| Case::new(0, end as u32, Access::Sealed))
}
