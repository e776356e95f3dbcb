//! The main job on one subject: generate, mutate, execute.

use super::Options;
use super::specimen::{Specimen, open_project};
use super::suites::{Suites, test_record};
use super::wanted::Wanted;
use super::{guidance, tracing};
use crate::analyze::{Cell, KillMatrix, Member, Row, SubjectResults, SuiteRecord, TestIndex, TestRecord};
use crate::diagnostic::Diagnostic;
use crate::execute::{self, Battery, Campaign, Generated, Judgement, OwnTests, Project};
use crate::generate::Criterion;
use crate::mutate::Mutant;
use crate::progress::Progress;
use crate::protocol::Mode;
use crate::subject::Subject;
use crate::{Error, Result};

pub struct Trial<'a> {
    pub specimen: Specimen<'a>,
    pub project: Project,
    pub(super) suites: Suites<'a>,
    options: &'a Options,
    progress: &'a dyn Progress,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Method {
    Fast,
    /// Each mutant compiled alone from its plain diff.
    Plain,
}

impl<'a> Trial<'a> {
    pub fn prepare(subject: &'a Subject, options: &'a Options, progress: &'a dyn Progress) -> Result<Self> {
        let wanted = Wanted::of(subject, options)?;
        let mut trial = Self::open(subject, options, &wanted, progress)?;
        if wanted.has(Criterion::Guided) {
            trial.guide()?;
        }
        if trial.suites.is_empty() && !wanted.has(Criterion::Guided) {
            return Err(Error::input(format!(
                "none of these suites applies to the models of `{}`",
                subject.name
            )));
        }
        trial.suites.add_controls(options)?;
        Ok(trial)
    }

    /// With the suites that need no mutant, and no controls yet.
    pub(super) fn open(
        subject: &'a Subject,
        options: &'a Options,
        wanted: &Wanted,
        progress: &'a dyn Progress,
    ) -> Result<Self> {
        progress.stage(&format!("Preparing {}", subject.name), None);
        subject.model.iter().flat_map(|model| model.warnings()).for_each(|warning| progress.warn(warning));
        subject.unbound.iter().for_each(|unbound| progress.warn(&unbound.warning()));
        let mut opened = None;
        let suites = Suites::generate(subject, options, wanted, |tests| {
            let project = opened.insert(open_project(subject, &options.mutants)?);
            if tests.is_empty() { Ok(Vec::new()) } else { tracing::paths(subject, project, tests) }
        })?;
        let project = opened.map_or_else(|| open_project(subject, &options.mutants), Ok)?;
        if !project.confinement.is_enforced() {
            progress.warn(&Diagnostic::warning(
                "this kernel has no Landlock, so tests can write wherever you can",
            ));
        }
        Ok(Self { specimen: Specimen::new(subject, &project, progress)?, project, suites, options, progress })
    }

    pub(super) fn guide(&mut self) -> Result<()> {
        guidance::guide(&mut self.suites, &self.specimen, &mut self.project, self.options, self.progress)
    }

    /// The subject's mutants, or the shard's.
    pub fn mutants(&self) -> Result<Vec<Mutant>> {
        let mutants = self.specimen.mutants(&self.options.mutants)?;
        let subject = self.specimen.subject;
        // With fewer operators or lines, a listed mutant may rightly be missing.
        let listed = subject.config.equivalent.keys().filter(|_| self.options.mutants.is_complete());
        for id in listed.filter(|id| mutants.iter().all(|mutant| mutant.id.0 != *id.get_ref())) {
            self.progress.warn(&Diagnostic::warning("no mutant has this id").at(&subject.span(id)));
        }
        let is_ours = |(at, _): &(usize, Mutant)| self.options.shard.is_none_or(|shard| shard.holds(*at));
        Ok(mutants.into_iter().enumerate().filter(is_ours).map(|(_, mutant)| mutant).collect())
    }

    pub fn execute(&mut self, mutants: Vec<Mutant>, method: Method) -> Result<SubjectResults> {
        let Self { specimen, project, suites, options, progress } = self;
        let subject = specimen.subject;
        let reason = |mutant: &Mutant| subject.config.equivalent.get(mutant.id.0.as_str());
        let mut results = SubjectResults {
            name: subject.name.clone(),
            caveats: suites.caveats.clone(),
            profile: specimen.profile(),
            held_out: suites.held_out.clone(),
            ..Default::default()
        };
        if mutants.is_empty() {
            return Ok(results);
        }
        let mut judge = Judging {
            mutants: mutants
                .iter()
                .filter(|mutant| reason(mutant).is_none())
                .map(|mutant| (mutant, Vec::new()))
                .collect(),
            mode: if options.first_kill { Mode::FirstKill } else { Mode::Matrix },
            method,
        };
        let units = specimen.units();
        let mut campaign = Campaign { project, index: &specimen.index, units: &units, progress: *progress };

        let tests = suites.distinct_tests();
        results.suites = suites.records(&tests);
        if let Some(binding) = specimen.binding().filter(|_| !tests.is_empty()) {
            let (system, driver) = (binding.system, binding.driver(&tests)?);
            let mut battery =
                Generated::new(&binding, &driver, tests.clone(), campaign.project, mutants.len())?;
            judge.with(&mut campaign, &mut battery)?;
            results.tests = tests
                .iter()
                .zip(&battery.calls)
                .map(|(test, calls)| test_record(system, test, *calls))
                .collect();
            results.drawings = suites.drawings(system);
            results.caveats.append(&mut battery.caveats);
            results.caveats.extend(subject.caveats());
        }
        if suites.has_own_tests {
            let mut battery =
                OwnTests::new(campaign.project, &specimen.index, !options.no_doctests, &subject.config)?;
            judge.with(&mut campaign, &mut battery)?;
            results.caveats.append(&mut battery.caveats);
            add_own_tests(&mut results, battery.names);
        }

        let mut judged = judge.mutants.into_iter().map(|(_, judgements)| execute::row(judgements));
        let row = |mutant| match reason(mutant) {
            Some(reason) => Row::Equivalent { reason: reason.clone() },
            None => judged.next().expect("each other mutant was judged"),
        };
        results.matrix = KillMatrix { rows: mutants.iter().map(row).collect() };
        let edited = |path| mutants.iter().flat_map(|mutant| &mutant.edits).any(|edit| edit.file == path);
        let files = specimen.index.files.iter().filter(|file| edited(file.path.as_path()));
        results.sources = files.map(|file| (file.path.clone(), file.text.clone())).collect();
        Ok(SubjectResults { mutants, ..results })
    }
}

/// The mutants, each with its judgement by each battery so far.
struct Judging<'a> {
    mutants: Vec<(&'a Mutant, Vec<Judgement>)>,
    mode: Mode,
    method: Method,
}

impl Judging<'_> {
    fn with(&mut self, campaign: &mut Campaign, battery: &mut dyn Battery) -> Result<()> {
        let is_viable = |judgements: &[Judgement]| judgements.iter().all(Option::<Vec<Cell>>::is_some);
        let (mutants, judgements): (Vec<&Mutant>, Vec<_>) = self
            .mutants
            .iter_mut()
            .filter(|(_, so_far)| is_viable(so_far))
            .map(|(mutant, so_far)| (*mutant, so_far))
            .unzip();
        let judged = match self.method {
            Method::Fast => campaign.judge(battery, &mutants, self.mode)?,
            Method::Plain => campaign.judge_plainly(battery, &mutants)?,
        };
        judgements.into_iter().zip(judged).for_each(|(so_far, judgement)| so_far.push(judgement));
        Ok(())
    }
}

fn add_own_tests(results: &mut SubjectResults, names: Vec<String>) {
    if names.is_empty() {
        results.caveats.push("The project has no tests of its own.".to_owned());
    }
    let mut suite =
        SuiteRecord { name: Criterion::OwnTests.to_string(), repeat: 1, ..SuiteRecord::default() };
    for name in names {
        suite.tests.push(Member {
            test: TestIndex::new(results.tests.len()),
            name: name.clone(),
            preamble_steps: 0,
        });
        results.tests.push(TestRecord { id: name, steps: Vec::new(), calls: 0 });
    }
    if !suite.tests.is_empty() || results.suites.is_empty() {
        results.suites.push(suite);
    }
}
