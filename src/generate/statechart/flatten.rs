//! A chart as an extended state machine: configurations, and the global transitions between them.
//!
//! Values are ignored, so each guard may go either way, and a raised event is an event like any other.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Seen;
use crate::generate::{Bounds, Count, GenerateError, spell};
use crate::id::id;
use crate::model::machine::{self, Fault, Host, Origin};
use crate::model::step::{Event, Fingerprint};
use crate::model::{
    Chart, Class, Configuration, Expr, OperationId, StateId, StateKind, Statement, System, TransitionId,
};

id!(ConfigurationId for Configuration);
id!(GlobalId for Global);

#[derive(Default)]
pub struct Flat {
    /// Their histories are empty.
    pub configurations: Vec<Configuration>,
    pub globals: Vec<Global>,
    /// By configuration.
    pub leaving: Vec<Vec<GlobalId>>,
    by_leaves: FxHashMap<Fingerprint, ConfigurationId>,
    by_course: FxHashMap<(Option<ConfigurationId>, Vec<TransitionId>, ConfigurationId), GlobalId>,
}

/// The transitions that one event sets off together, the start of the chart, or a configuration's do actions.
pub struct Global {
    /// `None` for the start.
    pub source: Option<ConfigurationId>,
    pub target: ConfigurationId,
    pub event: Option<OperationId>,
    pub taken: Vec<TransitionId>,
    /// The actions that run.
    pub actions: Vec<Origin>,
    /// Whether it enters a state with a do action.
    starts_activity: bool,
}

/// How many runs of the chart, for each goal allowed, flattening may take.
const RUNS_PER_GOAL: usize = 20;

impl Flat {
    pub fn new(class: &Class, chart: &Chart, bounds: &Bounds) -> Result<Self, GenerateError> {
        let mut builder = Builder {
            flat: Self::default(),
            chart,
            pending: Vec::new(),
            seen: FxHashSet::default(),
            runs_left: 0,
        };
        builder.runs_left =
            bounds.max_goals.saturating_mul(RUNS_PER_GOAL).saturating_add(chart.transitions.len());
        builder.add_courses(None, None);
        let mut done = 0;
        while let Some(from) = builder.pending.get(done).cloned() {
            done += 1;
            if builder.add_courses(Some(&from), None) {
                let outgoing = from.active(chart).into_iter().flat_map(|state| &chart.states[state].outgoing);
                let mut events: Vec<_> =
                    outgoing.flat_map(|&id| &chart.transitions[id].events).copied().collect();
                events.sort_unstable();
                events.dedup();
                events.into_iter().for_each(|event| _ = builder.add_courses(Some(&from), Some(event)));
            }
            if builder.flat.configurations.len() > bounds.max_goals {
                let count = Count::UpTo(count_configurations(chart, StateId::ROOT));
                return Err(bounds.refuse(count, &format!("configurations in `{}`", class.name), None));
            } else if builder.runs_left == 0 {
                let count = Count::MoreThan(builder.flat.globals.len() as u128 - 1);
                return Err(bounds.refuse(count, &format!("global transitions in `{}`", class.name), None));
            }
        }
        Ok(builder.flat)
    }

    /// All but the start.
    pub fn counted(&self) -> impl Iterator<Item = (GlobalId, &Global)> + Clone {
        GlobalId::enumerate(&self.globals).filter(|(_, global)| global.source.is_some())
    }

    /// The global transitions of one step. `None` is a course round pseudostates that only values can end.
    pub(super) fn follow(&self, step: Seen) -> Vec<Option<GlobalId>> {
        let (mut source, mut taken, mut found) = (None, Vec::new(), Vec::new());
        for &event in step.trace {
            match event {
                Event::Taken(object, transition) if object == step.object => taken.push(transition),
                Event::Settled(object, leaves) if object == step.object => {
                    if found.is_empty() {
                        source = self.by_leaves.get(&Fingerprint::of(step.before)).copied();
                    }
                    let target = self.by_leaves.get(&leaves).copied();
                    let taken = std::mem::take(&mut taken);
                    let global =
                        target.and_then(|target| self.by_course.get(&(source, taken, target))).copied();
                    found.push(global);
                    if let Some(target) =
                        target.filter(|_| global.is_some_and(|id| self.globals[id].starts_activity))
                    {
                        found.push(self.by_course.get(&(Some(target), Vec::new(), target)).copied());
                    }
                    source = target;
                }
                _ => {}
            }
        }
        found
    }

    /// As in `Idle+Empty -coffee-> Busy+Empty`.
    pub fn spell(&self, system: &System, chart: &Chart, id: GlobalId) -> String {
        let (global, states) =
            (&self.globals[id], |id: ConfigurationId| spell::states(chart, &self.configurations[id].leaves));
        match global.source {
            Some(source) => {
                format!("{} -{}-> {}", states(source), global.label(system, chart), states(global.target))
            }
            None => "start".to_owned(),
        }
    }
}

impl Global {
    pub fn is_activity(&self) -> bool {
        self.source.is_some() && self.taken.is_empty()
    }

    /// Its event and guards.
    pub fn label(&self, system: &System, chart: &Chart) -> String {
        let event = self.event.map(|event| system.operations[event].name.clone());
        let guards = self.taken.iter().filter_map(|&id| chart.transitions[id].guard.as_ref());
        let words = event.or(self.is_activity().then(|| "do".to_owned())).into_iter();
        words.chain(guards.map(|guard| spell::condition(guard, true))).collect::<Vec<_>>().join(" ")
    }
}

/// Whether or not they can be reached.
fn count_configurations(chart: &Chart, state: StateId) -> u128 {
    let inner = chart.substates(state).map(|child| count_configurations(chart, child));
    match chart.states[state].kind {
        StateKind::Parallel => inner.fold(1, u128::saturating_mul),
        _ => inner.fold(0, u128::saturating_add).max(1),
    }
}

struct Builder<'a> {
    flat: Flat,
    chart: &'a Chart,
    /// Configurations with their histories, in the order found.
    pending: Vec<Configuration>,
    seen: FxHashSet<Configuration>,
    runs_left: usize,
}

impl Builder<'_> {
    /// Runs the chart with each set of answers to its guards. Says whether it can also stay where it is.
    fn add_courses(&mut self, from: Option<&Configuration>, event: Option<OperationId>) -> bool {
        let (source, mut can_stay) = (from.map(|from| self.configuration(from)), false);
        let mut probe = Probe::default();
        while self.runs_left > 0 {
            self.runs_left -= 1;
            let stop = match from {
                None => machine::start(self.chart, &mut probe).err(),
                Some(from) => probe.offer(self.chart, from, event),
            };
            match stop {
                Some(Stop::Settled(after)) => self.add(source, event, &mut probe, after),
                Some(Stop::Fault) => {}
                None => can_stay = true,
            }
            // Counts down in binary: the last guard that held fails next time.
            let Some(last) = probe.answers.iter().rposition(|answer| answer.1) else { break };
            probe.answers.truncate(last + 1);
            probe.answers[last].1 = false;
            probe = Probe { answers: probe.answers, ..Probe::default() };
        }
        can_stay
    }

    fn add(
        &mut self,
        source: Option<ConfigurationId>,
        event: Option<OperationId>,
        probe: &mut Probe,
        after: Configuration,
    ) {
        let target = self.configuration(&after);
        if self.seen.insert(after.clone()) {
            self.pending.push(after);
        }
        let (taken, mut actions) = (std::mem::take(&mut probe.taken), std::mem::take(&mut probe.actions));
        let count = actions.len();
        actions.retain(|origin| !matches!(origin, Origin::Activity(_)));
        self.insert(Global { source, target, event, taken, starts_activity: actions.len() < count, actions });
    }

    fn insert(&mut self, global: Global) {
        let Flat { globals, leaving, by_course, .. } = &mut self.flat;
        by_course.entry((global.source, global.taken.clone(), global.target)).or_insert_with(|| {
            let id = GlobalId::new(globals.len());
            global.source.into_iter().for_each(|source| leaving[source.index()].push(id));
            globals.push(global);
            id
        });
    }

    fn configuration(&mut self, configuration: &Configuration) -> ConfigurationId {
        let next = ConfigurationId::new(self.flat.configurations.len());
        let id = *self.flat.by_leaves.entry(Fingerprint::of(configuration)).or_insert(next);
        if id == next {
            self.flat
                .configurations
                .push(Configuration { leaves: configuration.leaves.clone(), history: Vec::new() });
            self.flat.leaving.push(Vec::new());
            let busy = configuration
                .active(self.chart)
                .into_iter()
                .filter(|&it| !self.chart.states[it].activity.is_empty());
            let actions: Vec<_> = busy.map(Origin::Activity).collect();
            if !actions.is_empty() {
                self.insert(Global {
                    source: Some(id),
                    target: id,
                    event: None,
                    taken: Vec::new(),
                    actions,
                    starts_activity: false,
                });
            }
        }
        id
    }
}

/// Answers guards from a list, or else with true, and stops the chart as soon as it has settled once.
#[derive(Default)]
struct Probe {
    answers: Vec<(TransitionId, bool)>,
    taken: Vec<TransitionId>,
    actions: Vec<Origin>,
}

enum Stop {
    Settled(Configuration),
    Fault,
}

impl Probe {
    /// `None` if no transition is enabled.
    fn offer(&mut self, chart: &Chart, from: &Configuration, event: Option<OperationId>) -> Option<Stop> {
        match machine::select(chart, from, event, self) {
            Ok(selection) if selection.is_empty() => None,
            Ok(selection) => machine::fire(chart, &mut from.clone(), selection, self).err(),
            Err(stop) => Some(stop),
        }
    }
}

impl Host for Probe {
    type Error = Stop;

    fn holds(&mut self, transition: TransitionId, _: &Expr, _: &Configuration) -> Result<bool, Stop> {
        let known = self.answers.iter().find(|answer| answer.0 == transition).map(|answer| answer.1);
        Ok(known.unwrap_or_else(|| self.answers.push_mut((transition, true)).1))
    }

    fn run(&mut self, origin: Origin, _: &[Statement], _: &Configuration) -> Result<(), Stop> {
        self.actions.push(origin);
        Ok(())
    }

    fn raise(&mut self, _: OperationId) {}

    fn next_raised(&mut self) -> Option<OperationId> {
        None
    }

    fn taken(&mut self, transition: TransitionId) {
        self.taken.push(transition);
    }

    fn settled(&mut self, active: &Configuration) -> Result<(), Stop> {
        Err(Stop::Settled(active.clone()))
    }
}

impl From<Fault> for Stop {
    fn from(_: Fault) -> Self {
        Self::Fault
    }
}
