//! The entry to generation. It keeps all that no seed changes, so that repeats cost little.

use std::sync::{Arc, OnceLock};

use super::data::{Pool, Rng, rng};
use super::fill::Filler;
use super::proof::{Life, Roles};
use super::search::{Campaign, Space};
use super::{Bounds, Criterion, GenerateError, Restrictions, Suite, Test};
use super::{baseline, collaboration, operation, statechart, usecase};
use crate::diagnostic::Diagnostic;
use crate::model::{ClassId, OperationId, SetupId, System, with_deep_stack};

/// Generates suites for one system. Threads may share it.
pub struct Generator<'m> {
    pub system: &'m System,
    pub restrictions: &'m Restrictions,
    pub bounds: Bounds,
    pool: Arc<Pool>,
    roles: Roles,
    /// By class, what its chart may ever do.
    pub(super) lives: Vec<Life>,
    spaces: Vec<OnceLock<Result<Arc<Space<'m>>, GenerateError>>>,
    /// By criterion: with classes alone, and through the system.
    plans: Vec<[OnceLock<Plans<'m>>; 2]>,
}

#[derive(Clone, Copy, Default)]
pub struct Options {
    pub seed: u64,
    /// Whether to test each chart and class through the whole system's operations, and never alone.
    pub through_system: bool,
}

/// Goals on one setup, and for a criterion that samples them, how a seed picks the ones that count.
pub(super) struct Plan<'m> {
    pub campaign: Campaign<'m>,
    pub sample: Option<Sample<'m>>,
    pub notes: Vec<String>,
}

pub(super) type Sample<'m> = Box<dyn Fn(&Campaign<'m>, &mut Rng) -> Vec<bool> + Send + Sync + 'm>;
pub(super) type Plans<'m> = Result<Vec<Plan<'m>>, GenerateError>;

impl<'m> Generator<'m> {
    pub fn new(system: &'m System, restrictions: &'m Restrictions, bounds: &Bounds) -> Self {
        let (pool, spaces) =
            (Arc::new(Pool::new(system)), system.setups.iter().map(|_| OnceLock::new()).collect());
        let (roles, lives) = with_deep_stack(|| (Roles::new(system), Life::of_classes(system)));
        Self {
            system,
            restrictions,
            bounds: bounds.clone(),
            pool,
            roles,
            lives,
            spaces,
            plans: Criterion::ALL.iter().map(|_| Default::default()).collect(),
        }
    }

    /// Whether the model has what the criterion needs. A crate's own tests and guided suites are not made here.
    pub fn applies(&self, criterion: Criterion) -> bool {
        self.lack(criterion).is_none()
    }

    /// Every suite that applies. Some may still turn out to be past their bounds.
    pub fn default_suites(&self) -> Vec<Criterion> {
        Criterion::ALL.iter().copied().filter(|&criterion| self.applies(criterion)).collect()
    }

    pub fn generate(&self, criterion: Criterion, options: &Options) -> Result<Suite, GenerateError> {
        with_deep_stack(|| self.suite(criterion, options))
    }

    fn suite(&self, criterion: Criterion, options: &Options) -> Result<Suite, GenerateError> {
        if let Some(lack) = self.lack(criterion) {
            return Err(GenerateError::NotApplicable(Diagnostic::error(format!(
                "`{criterion}` needs {lack}"
            ))));
        }
        let mut suite = Suite { name: criterion.to_string(), ..Suite::default() };
        suite.tests = match criterion {
            Criterion::Random => {
                self.random_walks(SetupId::SYSTEM, self.bounds.random_steps as usize, options.seed)?
            }
            Criterion::ReducedRandom => baseline::reduced_by_model(self, options.seed)?,
            _ => self.tour(criterion, options, &mut suite)?,
        };
        Ok(suite)
    }

    /// Random valid calls on a setup, `steps` in all unless no call can be made at the start.
    pub fn random_walks(&self, setup: SetupId, steps: usize, seed: u64) -> Result<Vec<Test>, GenerateError> {
        with_deep_stack(|| Ok(baseline::walks(&*self.space(setup)?, steps, &self.bounds, seed)))
    }

    pub(super) fn space(&self, setup: SetupId) -> Result<Arc<Space<'m>>, GenerateError> {
        let make = || match Space::new(self.system, setup, self.restrictions, self.pool.clone(), &self.roles)
        {
            Ok(space) => Ok(Arc::new(space)),
            Err(stuck) => {
                Err(GenerateError::Model(vec![Diagnostic::from(stuck).note("before the first step")]))
            }
        };
        self.spaces[setup.index()].get_or_init(make).clone()
    }

    /// Where a class is tested: alone if it may be, or else in the whole system if it has an object there.
    pub(super) fn setup_for(&self, class: ClassId, through_system: bool) -> Option<SetupId> {
        let setups = || SetupId::enumerate(&self.system.setups);
        let may_be_alone = !through_system && !self.restrictions.never_alone.contains(&class);
        let alone = setups().find(|(_, setup)| may_be_alone && setup.alone == Some(class));
        let whole =
            setups().next().filter(|(_, setup)| setup.objects.iter().any(|object| object.class == class));
        alone.or(whole).map(|(id, _)| id)
    }

    fn lack(&self, criterion: Criterion) -> Option<&'static str> {
        let System { classes, operations, collaborations, activities, setups, .. } = self.system;
        let objects = || setups.iter().flat_map(|setup| &setup.objects);
        let has_chart = objects().any(|object| {
            classes[object.class]
                .chart
                .as_ref()
                .is_some_and(|chart| !self.restrictions.bar(object.class, chart))
        });
        let is_offered =
            |&id: &OperationId| operations[id].is_public && !self.restrictions.never_called.contains(&id);
        let is_callable = |object: &crate::model::Object| {
            object.is_entry && classes[object.class].operations.iter().any(is_offered)
        };
        let (has, lack) = match (criterion, criterion.strategy()) {
            (Criterion::OwnTests, _) => (false, "a crate to run: use `mutarena run`"),
            (Criterion::Guided, _) => (false, "a subject with its crate, not models alone"),
            (Criterion::Objective, _) => {
                (operations.iter().any(operation::has_contract), "a pre- or postcondition")
            }
            (Criterion::FullPredicate, _) => {
                (statechart::has_guard(self.system), "a state chart with a guard")
            }
            (Criterion::Merged, _) => (
                collaborations.iter().any(|it| it.unit_test.is_some()),
                "sequence diagrams with stubs or drivers",
            ),
            (Criterion::StateActivity, _) if !has_chart => (false, "a state chart"),
            (Criterion::StateActivity, _) if !activities.is_empty() => (true, ""),
            (_, "statechart") => (has_chart, "a state chart"),
            (_, "collaboration") => (!collaborations.is_empty(), "a sequence diagram"),
            (_, "usecase") => (!activities.is_empty(), "an activity diagram or a use case description"),
            (_, "class") => (objects().any(is_callable), "an operation that a test can call"),
            _ => (
                setups.first().is_some_and(|all| all.objects.iter().any(is_callable)),
                "an operation that a test can call",
            ),
        };
        (!has).then_some(lack)
    }

    fn tour(
        &self,
        criterion: Criterion,
        options: &Options,
        suite: &mut Suite,
    ) -> Result<Vec<Test>, GenerateError> {
        let through_system = options.through_system && matches!(criterion.strategy(), "statechart" | "class");
        let cell = &self.plans[criterion as usize][usize::from(through_system)];
        let plans =
            cell.get_or_init(|| self.plan(criterion, through_system)).as_ref().map_err(Clone::clone)?;
        let mut filler = Filler::new(options.seed);
        for (at, Plan { campaign, sample, notes }) in plans.iter().enumerate() {
            let mut rng = rng((options.seed, criterion.name(), at));
            let wanted =
                sample.as_ref().map_or(vec![true; campaign.goals.len()], |sample| sample(campaign, &mut rng));
            let (routes, covered) = campaign.tour(&wanted, &mut rng);
            campaign.account(&wanted, &covered, &mut suite.goals, &mut suite.open);
            let met = campaign.goals.iter().zip(covered).filter(|(_, is_covered)| *is_covered);
            suite
                .arrows
                .extend(met.flat_map(|(goal, _)| goal.arrows.iter()).map(|&(node, arrow)| (at, node, arrow)));
            suite.notes.extend_from_slice(notes);
            routes.iter().for_each(|route| filler.add_route(campaign, route));
        }
        Ok(filler.without_prefixes())
    }

    fn plan(&self, criterion: Criterion, through_system: bool) -> Plans<'m> {
        let plans = match (criterion, criterion.strategy()) {
            (Criterion::Objective, _) => operation::objectives(self),
            (_, "class") => operation::class_tests(self, through_system),
            (_, "statechart") => statechart::plans(self, criterion, through_system),
            (_, "collaboration") => collaboration::plans(self, criterion),
            _ => usecase::plans(self, criterion),
        };
        plans.map_err(|error| match error {
            GenerateError::PastBounds(mut diagnostic) => {
                diagnostic.message = format!("`{criterion}` is past its bounds: {}", diagnostic.message);
                GenerateError::PastBounds(diagnostic)
            }
            other => other,
        })
    }
}

impl<'m> From<Campaign<'m>> for Plan<'m> {
    fn from(campaign: Campaign<'m>) -> Self {
        Self { campaign, sample: None, notes: Vec::new() }
    }
}
