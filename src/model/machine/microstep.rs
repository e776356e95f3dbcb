//! Leaving states, running actions and entering states, until the chart is at rest.

use super::select::{Selection, first_enabled, select};
use super::{Fault, Host, MAX_MICROSTEPS, Origin};
use crate::model::{Chart, Configuration, StateId, StateKind, Statement, TransitionId};

pub(super) struct Run<'a, H> {
    chart: &'a Chart,
    configuration: &'a mut Configuration,
    host: &'a mut H,
    /// The ways out of junctions, chosen and not yet taken.
    onward: Vec<TransitionId>,
    microsteps: usize,
}

impl<'a, H: Host> Run<'a, H> {
    pub fn new(chart: &'a Chart, configuration: &'a mut Configuration, host: &'a mut H) -> Self {
        Self { chart, configuration, host, onward: Vec::new(), microsteps: 0 }
    }

    /// Passes through pseudostates, then takes transitions without events, then raised events.
    pub fn settle(&mut self) -> Result<(), H::Error> {
        let chart = self.chart;
        loop {
            let leaves = &self.configuration.leaves;
            if let Some(&pseudo) = leaves.iter().find(|&&leaf| chart.states[leaf].kind.is_pseudo()) {
                let way = self.way_out(pseudo)?;
                self.take(&[(way, chart.domain(way))])?;
                continue;
            }
            self.host.settled(self.configuration)?;
            let mut selection = select(chart, self.configuration, None, self.host)?;
            if selection.is_empty() {
                let Some(event) = self.host.next_raised() else { return Ok(()) };
                selection = select(chart, self.configuration, Some(event), self.host)?;
            }
            self.microstep(selection)?;
        }
    }

    pub fn microstep(&mut self, selection: Selection) -> Result<(), H::Error> {
        self.onward = selection.onward;
        self.take(&selection.transitions)
    }

    /// Enters `state`, and below it the way to `targets`, or the initial states where they say nothing.
    pub fn enter(&mut self, id: StateId, targets: &[StateId]) -> Result<(), H::Error> {
        let state = &self.chart.states[id];
        self.configuration.activate(self.chart, id);
        if state.kind.is_pseudo() {
            return Ok(());
        }
        self.host.entered(id);
        self.run(Origin::Entry(id), &state.entry)?;
        self.run(Origin::Activity(id), &state.activity)?;
        if state.kind == StateKind::Final {
            self.announce_completion(id);
        }
        self.descend(id, targets)
    }

    fn take(&mut self, transitions: &[(TransitionId, Option<StateId>)]) -> Result<(), H::Error> {
        let Some(&(first, _)) = transitions.first() else { return Ok(()) };
        self.microsteps += 1;
        if self.microsteps > MAX_MICROSTEPS {
            return Err(Fault::Endless(first).into());
        }
        // The domains are disjoint, and each holds the leaf that chose it, so they are in document order.
        let moves = transitions.iter().filter_map(|&(transition, domain)| Some((transition, domain?)));
        for (_, domain) in moves.clone().rev() {
            self.leave_inside(domain)?;
        }
        for &(transition, _) in transitions {
            self.act(transition)?;
        }
        for (transition, domain) in moves {
            self.descend(domain, &self.chart.transitions[transition].targets)?;
        }
        Ok(())
    }

    fn leave_inside(&mut self, domain: StateId) -> Result<(), H::Error> {
        let chart = self.chart;
        for at in self.configuration.within(chart, domain) {
            for state in chart.lineage(self.configuration.leaves[at]).take_while(|&state| state != domain) {
                chart.histories(state).for_each(|history| self.configuration.remember(chart, history));
            }
        }
        loop {
            let last = self.configuration.within(chart, domain).end - 1;
            let id = self.configuration.leaves[last];
            if id == domain {
                return Ok(());
            }
            if !chart.states[id].kind.is_pseudo() {
                self.run(Origin::Exit(id), &chart.states[id].exit)?;
            }
            self.configuration.deactivate(chart, last);
        }
    }

    /// Enters what lies below the active state `id`.
    fn descend(&mut self, id: StateId, targets: &[StateId]) -> Result<(), H::Error> {
        let chart = self.chart;
        let child_towards = |&target: &StateId| chart.child_towards(id, target);
        let is_history = |&child: &StateId| chart.states[child].kind.is_history();
        if let Some(history) = targets.iter().filter_map(child_towards).find(is_history) {
            let mut restored = self.restore(history)?;
            restored.extend(targets.iter().filter(|&&target| target != history));
            return self.descend(id, &restored);
        }
        match chart.states[id].kind {
            StateKind::Parallel => chart.substates(id).try_for_each(|region| self.enter(region, targets)),
            StateKind::Compound => match targets.iter().find_map(child_towards) {
                Some(child) => self.enter(child, targets),
                None => {
                    let way = self.way_out(chart.initial(id).ok_or(Fault::Stuck(id))?)?;
                    self.act(way)?;
                    self.descend(id, &chart.transitions[way].targets)
                }
            },
            _ => Ok(()),
        }
    }

    /// What a history state remembers, or else its default. With neither, its parent starts afresh.
    fn restore(&mut self, history: StateId) -> Result<Vec<StateId>, H::Error> {
        if let Some(states) = self.configuration.remembered(history) {
            return Ok(states.to_vec());
        }
        if self.chart.states[history].outgoing.is_empty() {
            return Ok(Vec::new());
        }
        let way = self.way_out(history)?;
        self.act(way)?;
        Ok(self.chart.transitions[way].targets.clone())
    }

    fn way_out(&mut self, pseudo: StateId) -> Result<TransitionId, H::Error> {
        let chart = self.chart;
        if let Some(at) = self.onward.iter().position(|&way| chart.transitions[way].source == pseudo) {
            return Ok(self.onward.swap_remove(at));
        }
        let ways = chart.states[pseudo].outgoing.iter().copied();
        let way = first_enabled(chart, self.configuration, ways, &mut self.onward, self.host)?;
        way.ok_or_else(|| Fault::Stuck(pseudo).into())
    }

    fn announce_completion(&mut self, final_state: StateId) {
        let chart = self.chart;
        for (distance, state) in chart.lineage(final_state).enumerate().skip(1) {
            let is_parallel = chart.states[state].kind == StateKind::Parallel;
            if distance > 1 && !(is_parallel && self.configuration.is_complete(chart, state)) {
                break;
            }
            if let Some(done) = chart.states[state].done {
                self.host.raise(done);
            }
        }
    }

    fn act(&mut self, transition: TransitionId) -> Result<(), H::Error> {
        self.host.taken(transition);
        self.run(Origin::Transition(transition), &self.chart.transitions[transition].action)
    }

    fn run(&mut self, origin: Origin, statements: &[Statement]) -> Result<(), H::Error> {
        if statements.is_empty() { Ok(()) } else { self.host.run(origin, statements, self.configuration) }
    }
}
