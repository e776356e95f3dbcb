//! Judges mutants by one kind of tests: behind switches in one build where that is exact, and compiled alone where not.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::cargo::{Patience, Transcript};
use super::dependencies::Unoptimised;
use super::judge::{Baseline, HASH_SEED, Judge, Reach};
use super::killers::{Killers, forget_killer};
use super::ledger::{Identity, Page};
use super::notes;
use super::pool::{Case, Pool};
use super::project::Project;
use super::recall::Suspect;
use super::room;
use super::server::Program;
use super::switched::{Optimiser, Switched};
use crate::analyze::{Cell, Row};
use crate::code::{self, Edit, Index, Units};
use crate::diagnostic::Diagnostic;
use crate::error::ErrorKind;
use crate::mutate::{self, CompileError, Instrumented, Mutant, Placement, Probes};
use crate::progress::Progress;
use crate::protocol::{Job, Limits, MAX_SLOTS, Mode, Recording, Role, Task};
use crate::{Error, Result};

/// One kind of tests, and how to build them.
pub trait Battery {
    /// For progress and messages.
    fn name(&self) -> &'static str;

    /// Past these, a test of the original does not end.
    fn limits(&self) -> Limits;

    /// Whether it needs the messages between units. If not, it needs the loops of test code counted.
    fn traces_messages(&self) -> bool;

    /// What it adds to the source.
    fn edits(&self, index: &Index) -> Vec<Edit>;

    /// Builds the copy as it stands.
    fn build(&mut self, project: &Project, purpose: Purpose, patience: Option<Patience>) -> Result<Attempt>;

    /// Answers for a failed build if the fault is its own: with an error, or with `true` for another try.
    fn answer_for(&mut self, project: &Project, failed: &Transcript, is_last_resort: bool) -> Result<bool>;

    /// Runs the tests on the original. It may replace the build with a better one of the same source.
    fn baseline(&mut self, project: &mut Project, build: &mut Build, slots: u32) -> Result<Baseline>;

    /// One for each test, once the baseline is taken.
    fn identities(&self) -> Vec<Identity>;

    /// If its build may still be optimised once the baseline is taken.
    fn optimiser(&self) -> Option<&dyn Optimiser> {
        None
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// With every mutant that a switch can carry.
    Switched,
    /// With one mutant's plain diff, at the user's profile.
    Alone,
    /// As `Alone`, and as much like `cargo test` as the tests allow.
    Reference,
    /// The original, with probes that log its calls.
    Tracing,
}

pub enum Attempt {
    Built(Build),
    Failed(Transcript),
}

pub struct Build {
    pub programs: Vec<Program>,
    /// One for each of the battery's tests. `None` if this build lacks it.
    pub cases: Vec<Option<Case>>,
    pub has_slow_constant: bool,
    pub dependencies: Unoptimised,
}

pub(super) struct SwitchedBuild<'a> {
    pub build: Build,
    pub instrumented: Instrumented<'a>,
    /// One for each mutant.
    pub placements: Vec<Placement>,
    pub patience: Patience,
    pub is_memory_safe: bool,
}

pub struct Campaign<'a> {
    pub project: &'a mut Project,
    /// Of the original.
    pub index: &'a Index,
    pub units: &'a Units,
    pub progress: &'a dyn Progress,
}

/// The cells of a mutant, or `None` if it is unviable.
pub type Judgement = Option<Vec<Cell>>;

/// Each round withdraws all that the compiler names, and it names a function's faults in at most a few passes.
const MAX_ROUNDS: usize = 24;

impl<'a> Campaign<'a> {
    /// Takes what the project's ledger has, and adds the rest to it.
    pub fn judge(
        &mut self,
        battery: &mut dyn Battery,
        mutants: &[&Mutant],
        mode: Mode,
    ) -> Result<Vec<Judgement>> {
        let progress = self.progress;
        let SwitchedBuild { mut build, mut instrumented, placements, patience, is_memory_safe } =
            self.build_switched(battery, mutants)?;
        progress.stage("Testing the original", None);
        let mut baseline = battery.baseline(self.project, &mut build, instrumented.slots)?;

        let foreknowledge = self.project.foreknowledge.take().filter(|_| mode == Mode::Matrix);
        let may_recall = self.project.ledger.is_some() || foreknowledge.is_some();
        let tests = if may_recall { battery.identities() } else { Vec::new() };
        let mut page = Page::open(self.project, battery.name(), &tests, &baseline, mode, progress)?;
        let killers = Killers::read(self.project, battery.name(), &tests, progress)?;
        let mut known: Vec<Option<Judgement>> = mutants.iter().map(|mutant| page.whole(mutant)).collect();
        page.announce(battery.name(), mutants, progress);
        foreknowledge.into_iter().for_each(|known| page.add(known, &tests));
        let (mut suspects, mut places) = (Vec::new(), Vec::new());
        for (at, (&mutant, placement)) in mutants.iter().zip(&placements).enumerate() {
            match *placement {
                Placement::Slot(slot) if known[at].is_none() => {
                    suspects.push(Suspect { mutant, slot, killer: killers.of(mutant) });
                    places.push(at);
                }
                Placement::Unviable => known[at] = Some(None),
                Placement::Slot(_) | Placement::Alone => {}
            }
        }
        progress.stage(&format!("Running {}", battery.name()), Some(suspects.len()));
        let optimiser = battery.optimiser().map(|it| (it, &mut instrumented));
        let settled = Switched {
            project: self.project,
            build: &mut build,
            baseline: &mut baseline,
            mode,
            is_memory_safe,
            progress,
        }
        .judge_recalling(&suspects, &page, optimiser)?;
        places.into_iter().zip(settled).for_each(|(at, cells)| known[at] = cells.map(Some));

        let alone: Vec<usize> = (0..mutants.len()).filter(|&at| known[at].is_none()).collect();
        if !alone.is_empty() {
            progress.stage("Compiling the mutants that no switch can carry", Some(alone.len()));
        }
        self.project.is_incremental = alone.len() > 2;
        for at in alone {
            let mut judgement =
                self.judge_alone(battery, mutants[at], &baseline, Purpose::Alone, mode, patience)?;
            if let (Placement::Slot(slot), Some(cells)) = (&placements[at], &mut judgement) {
                mark_unreached(cells, &baseline.reach[*slot as usize]);
            }
            page.note_alone(mutants[at], &judgement)?;
            known[at] = Some(judgement);
        }
        page.flush()?;
        let mut judgements: Vec<Judgement> =
            known.into_iter().map(|it| it.expect("each was judged")).collect();
        killers.update(mutants, &judgements, &baseline)?;
        if mode == Mode::FirstKill {
            judgements.iter_mut().flatten().for_each(|cells| forget_killer(cells));
        }
        Ok(judgements)
    }

    /// Builds the original with a switch for each of these mutants that one can carry.
    pub(super) fn build_switched<'i>(
        &mut self,
        battery: &mut dyn Battery,
        mutants: &[&'i Mutant],
    ) -> Result<SwitchedBuild<'i>>
    where
        'a: 'i,
    {
        self.progress.stage(&format!("Building {}", battery.name()), None);
        self.project.is_incremental = false;
        let compile_time = self.compile_time_files();
        let is_switchable = |mutant: &Mutant| !compile_time.contains(mutant.file());
        let switchable: Vec<&Mutant> =
            mutants.iter().copied().filter(|mutant| is_switchable(mutant)).collect();
        let started = Instant::now();
        let (attempt, instrumented) =
            self.build(battery, self.index, &switchable, Purpose::Switched, None)?;
        let build = self.original(attempt)?;
        let patience = Patience::after(started.elapsed(), &build);
        let mut placements = instrumented.placements.clone().into_iter();
        let place = |mutant: &&Mutant| {
            is_switchable(mutant).then(|| placements.next()).flatten().unwrap_or(Placement::Alone)
        };
        let placements = mutants.iter().map(place).collect();
        let edits = mutants.iter().flat_map(|mutant| &mutant.edits).map(|edit| &edit.replacement);
        let is_memory_safe =
            !self.index.files.iter().map(|file| &file.text).chain(edits).any(|text| has_unsafe(text));
        Ok(SwitchedBuild { build, instrumented, placements, patience, is_memory_safe })
    }

    /// Judges each mutant from its plain diff, against a baseline of its own, with no switch and no shortcut.
    pub fn judge_plainly(
        &mut self,
        battery: &mut dyn Battery,
        mutants: &[&Mutant],
    ) -> Result<Vec<Judgement>> {
        self.progress.stage(&format!("Building {}", battery.name()), None);
        self.project.is_incremental = true;
        let started = Instant::now();
        let attempt = self.build(battery, self.index, &[], Purpose::Reference, None)?.0;
        let mut build = self.original(attempt)?;
        let patience = Patience::after(started.elapsed(), &build);
        let baseline = battery.baseline(self.project, &mut build, 0)?;
        self.progress.stage(&format!("Compiling each mutant for {}", battery.name()), Some(mutants.len()));
        let judge = |mutant: &&Mutant| {
            self.judge_alone(battery, mutant, &baseline, Purpose::Reference, Mode::Plain, patience)
        };
        mutants.iter().map(judge).collect()
    }

    /// Runs each test once on the original, and notes its calls and the `markers` that it reaches.
    /// Leaves the copy as the original.
    pub fn trace(mut self, battery: &mut dyn Battery, markers: &[&Mutant]) -> Result<Vec<Recording>> {
        self.progress.stage(&format!("Tracing {}", battery.name()), None);
        let (attempt, Instrumented { slots, .. }) =
            self.build(battery, self.index, markers, Purpose::Tracing, None)?;
        let build = self.original(attempt)?;
        let mut cases: Vec<Case> = build.cases.iter().flatten().copied().collect();
        let job = Job { slots, logs_calls: true, hash_seed: HASH_SEED, ..Job::default() };
        let recordings =
            notes::record(&Pool::new(&build.programs, self.project)?, &mut cases, job, battery.limits())?;
        self.project.copy.overlay(BTreeMap::new())?;
        Ok(recordings)
    }

    fn judge_alone(
        &mut self,
        battery: &mut dyn Battery,
        mutant: &Mutant,
        baseline: &Baseline,
        purpose: Purpose,
        mode: Mode,
        patience: Patience,
    ) -> Result<Judgement> {
        self.project.copy.overlay(edited(self.index, &mutant.edits))?;
        let index = self.project.index()?;
        let attempt = self.build(battery, &index, &[], purpose, Some(patience))?.0;
        self.progress.advance();
        let Attempt::Built(build) = attempt else { return Ok(None) };
        let moved = |(was, now): (&Option<Case>, &Option<Case>)| {
            let (was, now) = was.zip(*now)?;
            Some(Case {
                task: Task { test: now.task.test, ..was.task },
                access: was.access.max(now.access),
                effort: was.effort,
                ..now
            })
        };
        let cases = baseline.cases.iter().zip(&build.cases).map(moved).collect();
        let baseline = Baseline { cases, reach: Vec::new(), peak_memory: baseline.peak_memory };
        let pool = Pool::new(&build.programs, self.project)?;
        Judge { pool: &pool, baseline: &baseline, mode, is_memory_safe: false }.cells(None)
    }

    /// Builds the source of `index` with these mutants, withdrawing what the compiler rejects.
    fn build<'i>(
        &mut self,
        battery: &mut dyn Battery,
        index: &'i Index,
        mutants: &[&'i Mutant],
        purpose: Purpose,
        patience: Option<Patience>,
    ) -> Result<(Attempt, Instrumented<'i>)>
    where
        'a: 'i,
    {
        if mutants.len() > MAX_SLOTS {
            let error =
                format!("one build holds {MAX_SLOTS} mutants at most, and there are {}", mutants.len());
            return Err(Diagnostic::error(error).label("choose fewer, or split them with `--shard`").into());
        }
        let differs = |file: &&std::sync::Arc<crate::source::SourceFile>| {
            self.index.file_at(&file.path).is_none_or(|original| self.index.files[original].text != file.text)
        };
        let patched: BTreeMap<_, _> =
            index.files.iter().filter(differs).map(|file| (file.path.clone(), file.text.clone())).collect();
        let edits = battery.edits(index);
        let probes = Probes {
            units: (battery.traces_messages() || purpose == Purpose::Tracing).then_some(self.units),
            tests: !battery.traces_messages(),
        };
        let mut instrumented = mutate::instrument(index, mutants, probes, &edits);
        if purpose == Purpose::Reference && !battery.traces_messages() {
            self.project.copy.overlay(patched)?;
            return Ok((self.attempt(battery, purpose, patience)?, instrumented));
        }
        for _ in 0..MAX_ROUNDS {
            let files = instrumented.files().map(|(path, text)| (path.to_owned(), text.to_owned()));
            self.project.copy.overlay(patched.clone().into_iter().chain(files).collect())?;
            let failed = match self.attempt(battery, purpose, patience)? {
                Attempt::Failed(failed) => failed,
                built => return Ok((built, instrumented)),
            };
            let path_of = |name: &str| self.project.workspace.relative(name.as_ref());
            let errors: Vec<_> =
                failed.errors.iter().map(|error| CompileError::new(error, path_of)).collect();
            let is_of_original = patience.is_none();
            let can_retry = self.project.runtime.answer_for(&failed)
                || is_of_original && self.answer_for(battery, &failed, false)?
                || instrumented.withdraw(&errors)
                || errors.is_empty() && instrumented.withdraw_files_named_in(&failed.failure())
                || is_of_original && self.answer_for(battery, &failed, true)?;
            if !can_retry {
                return Ok((Attempt::Failed(failed), instrumented));
            }
        }
        Err(Error::internal(format!("the compiler still rejects mutants after {MAX_ROUNDS} builds")))
    }

    /// A tool that cannot write does not always say so, and its failure must not pass for the mutant's.
    fn attempt(
        &self,
        battery: &mut dyn Battery,
        purpose: Purpose,
        patience: Option<Patience>,
    ) -> Result<Attempt> {
        let attempt = battery.build(self.project, purpose, patience);
        let is_explained = match &attempt {
            Ok(Attempt::Built(_)) => true,
            Ok(Attempt::Failed(failed)) => failed.errors.iter().any(|error| !error.spans.is_empty()),
            Err(_) => false,
        };
        room::check(self.project.workshop.path(), if is_explained { room::LEAST } else { room::RESERVE })
            .and(attempt)
    }

    /// A broken original may look like a broken binding, so it is ruled out first.
    fn answer_for(
        &mut self,
        battery: &mut dyn Battery,
        failed: &Transcript,
        is_last_resort: bool,
    ) -> Result<bool> {
        battery
            .answer_for(self.project, failed, is_last_resort)
            .or_else(|error| self.check_original(false).and(Err(error)))
    }

    fn original(&mut self, attempt: Attempt) -> Result<Build> {
        let failed = match attempt {
            Attempt::Built(build) => return Ok(build),
            Attempt::Failed(failed) => failed,
        };
        self.check_original(true)?;
        let error = Diagnostic::error("the project builds, but not with mutarena's additions");
        Err(Error::new(ErrorKind::Internal, self.project.workshop.suspect(error.note(failed.failure()))))
    }

    fn check_original(&mut self, with_tests: bool) -> Result<()> {
        self.project.copy.overlay(BTreeMap::new())?;
        let mut command = self.project.build_command("build", &self.project.packages, Role::Plain);
        let transcript = Transcript::of(command.args(with_tests.then_some("--tests")), None)?;
        if transcript.is_success {
            return Ok(());
        }
        let error = Diagnostic::error("the project does not build").note(transcript.failure());
        Err(Error::new(ErrorKind::Original, self.project.workshop.suspect(error)))
    }

    fn compile_time_files(&self) -> std::collections::BTreeSet<PathBuf> {
        let packages = self.project.workspace.compile_time_packages();
        let modules = self
            .index
            .modules
            .iter()
            .filter(|it| packages.contains(self.index.crates[it.krate].package.as_str()));
        modules.map(|module| self.index.files[module.file].path.clone()).collect()
    }
}

impl Patience {
    fn after(original: Duration, build: &Build) -> Self {
        Self { time: original * 10 + Duration::from_secs(60), with_slow_constants: build.has_slow_constant }
    }
}

/// A mutant's row from its cells in each battery.
pub fn row(judgements: impl IntoIterator<Item = Judgement>) -> Row {
    let cells: Option<Vec<Vec<Cell>>> = judgements.into_iter().collect();
    cells.map_or(Row::Unviable, |cells| Row::Judged(cells.into_iter().flatten().collect()))
}

/// Whether a switched mutant is compiled alone after all depends on the build, which must not show in its row.
fn mark_unreached(cells: &mut [Cell], reach: &[Reach]) {
    let mut is_reached = vec![false; cells.len()];
    reach.iter().for_each(|it| is_reached[it.tests.clone()].fill(true));
    for (cell, is_reached) in cells.iter_mut().zip(is_reached) {
        if !is_reached && matches!(cell, Cell::Passed | Cell::Skipped) {
            *cell = Cell::Unreached;
        }
    }
}

/// Errs towards yes, as in a comment.
fn has_unsafe(text: &str) -> bool {
    text.match_indices("unsafe").any(|(at, word)| !text[at + word.len()..].starts_with('_'))
}

/// The text of each file that the edits change.
fn edited(index: &Index, edits: &[Edit]) -> BTreeMap<PathBuf, String> {
    let changed = index.files.iter().filter(|file| edits.iter().any(|edit| edit.file == file.path));
    changed
        .map(|file| {
            (file.path.clone(), code::apply(&file.text, edits.iter().filter(|edit| edit.file == file.path)))
        })
        .collect()
}
