//! Lowers a chart's guards and actions, and settles what its arrows leave open.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Lowering;
use super::events::{Draft, DraftArrow};
use crate::model::diagram::{Semantics, Text, is_identifier, is_word_char};
use crate::model::language::{Checked, Scope, Typed};
use crate::model::{
    Chart, Comparison, Expr, ExprKind, Local, OperationId, OperationKind, StateId, StateKind, Transition,
    Type, Value,
};

impl Lowering {
    pub(super) fn lower_transitions(&mut self, draft: &Draft) {
        let class = draft.class;
        let mut transitions: Vec<_> = draft.arrows.iter().map(|arrow| arrow.transition.clone()).collect();
        let mut guards: Vec<_> = draft.arrows.iter().map(|arrow| arrow.guard.as_ref()).collect();
        self.settle_eventless(draft, &mut transitions, &mut guards);
        let reaching = reaching_events(draft, &transitions);
        let regions = regions_of_events(draft, &transitions);
        let is_broadcast = |from: StateId, event| {
            regions.get(&event).is_some_and(|heard| heard.iter().any(|&to| draft.are_orthogonal(from, to)))
        };
        // A transition without an event runs in the frame of whichever call came before it.
        let system = &self.known.system;
        let beyond_frames = system.classes[class]
            .operations
            .iter()
            .map(|&id| system.operations[id].locals)
            .max()
            .unwrap_or(0);
        let scope_of = |lowering: &Self, transition: &Transition| match reaching.get(&transition.source) {
            Some(Some(events)) => lowering.shared_frame(events),
            _ if !transition.events.is_empty() => lowering.shared_frame(&transition.events),
            _ => Scope { next_slot: beyond_frames, ..Scope::of_class(&lowering.known, class) },
        };
        for ((arrow, transition), guard) in draft.arrows.iter().zip(&mut transitions).zip(&guards) {
            if arrow.arguments.is_empty() && guard.is_none() && arrow.actions.is_empty() {
                continue;
            }
            let mut scope = scope_of(self, transition);
            let guard = self.guard(&mut scope, arrow, guard.filter(|guard| !is_else(guard)));
            transition.guard = self.known.report(guard).flatten();
            for text in &arrow.actions {
                let statements =
                    self.known.action(&mut scope, text, &|event| is_broadcast(transition.source, event));
                transition.action.extend(statements);
            }
            self.reserve(&scope);
        }
        for leaving in draft.outgoing.iter().filter(|leaving| !leaving.is_empty()) {
            let mut by_events = leaving.clone();
            by_events.sort_by(|&a, &b| transitions[a].events.cmp(&transitions[b].events));
            let groups: Vec<_> = by_events
                .chunk_by(|&a, &b| transitions[a].events == transitions[b].events)
                .filter(|group| group.len() > 1)
                .collect();
            for group in groups {
                let scope = scope_of(self, &transitions[group[0]]);
                self.separate(draft, &scope, group, &mut transitions, &guards);
            }
        }
        let mut states = draft.states.clone();
        for ((id, state), behaviours) in (0..).map(StateId::new).zip(&mut states).zip(&draft.behaviours) {
            for (statements, texts) in
                [&mut state.entry, &mut state.activity, &mut state.exit].into_iter().zip(behaviours)
            {
                for text in texts {
                    let mut scope = Scope::of_class(&self.known, class);
                    statements.extend(self.known.action(&mut scope, text, &|event| is_broadcast(id, event)));
                }
            }
        }
        self.known.system.classes[class].chart =
            Some(Chart::new(draft.states[StateId::ROOT].span.clone(), states, transitions));
    }

    /// What every one of these events' frames has in the same slot.
    fn shared_frame(&self, events: &[OperationId]) -> Scope {
        let mut scope = self.frame(events[0]);
        for other in events[1..].iter().map(|&event| self.frame(event)) {
            let slot =
                |typed: &Typed| if let ExprKind::Local(slot) = typed.expr.kind { Some(slot) } else { None };
            scope.names.retain(|(name, own)| {
                other.find(name).is_some_and(|it| slot(it) == slot(own) && it.ty == own.ty)
            });
            scope.next_slot = scope.next_slot.max(other.next_slot);
            scope.operations.extend(other.operations);
        }
        scope
    }

    /// `key(k)` names the parameter for this arrow, and `key(Enter)` is a guard on it.
    fn guard(&mut self, scope: &mut Scope, arrow: &DraftArrow, text: Option<&Text>) -> Checked<Option<Expr>> {
        let mut clauses = Vec::new();
        let parameters = scope
            .operations
            .first()
            .filter(|_| !arrow.arguments.is_empty())
            .map(|&id| self.known.system.operations[id].parameters.clone());
        for ((at, argument), parameter) in (0..).zip(&arrow.arguments).zip(parameters.unwrap_or_default()) {
            let slot = Typed::new(ExprKind::Local(Local(at)), parameter.ty, &argument.span);
            let is_value = !is_identifier(argument)
                || ["true", "false", "None"].contains(&&**argument)
                || self.known.variants.contains_key(&**argument);
            if is_value {
                clauses.push(
                    slot.expr
                        .compare(Comparison::Equal, self.known.expression(scope, argument, &slot.ty)?.expr),
                );
            } else {
                scope.names.push((argument.to_string(), slot));
            }
        }
        clauses.extend(text.map(|text| self.known.condition(scope, text)).transpose()?);
        Ok(clauses.into_iter().reduce(Expr::and))
    }

    /// Among arrows that leave one state on the same events, lowers `else` and lets the test pick where nothing else does.
    fn separate(
        &mut self,
        draft: &Draft,
        scope: &Scope,
        group: &[usize],
        transitions: &mut [Transition],
        guards: &[Option<&Text>],
    ) {
        let source = &draft.states[transitions[group[0]].source];
        let is_loose = draft.semantics != Semantics::Scxml && (!scope.is_strict || source.kind.is_pseudo());
        let is_default = |at: &usize| {
            guards[*at].map_or(is_loose && transitions[*at].guard.is_none(), |guard| is_else(guard))
        };
        let (defaults, guarded): (Vec<usize>, Vec<usize>) = group.iter().partition(|at| is_default(at));
        if defaults.is_empty() {
            return;
        }
        let others = guarded
            .iter()
            .filter_map(|&at| transitions[at].guard.clone())
            .reduce(Expr::or)
            .map(Expr::negated);
        let count = defaults.len() as i128;
        for (index, &at) in (1..).zip(&defaults) {
            let span = guards[at].map_or(&transitions[at].span, |guard| &guard.span).clone();
            let mut clauses: Vec<_> = transitions[at].guard.take().into_iter().collect();
            clauses.extend(others.clone().map(|others| Expr { span: span.clone(), ..others }));
            if count > 1 && !scope.operations.is_empty() {
                let name = if source.kind.is_pseudo() {
                    format!("arrow out of {}", source.name)
                } else {
                    "arrow".to_owned()
                };
                if index == 2 {
                    self.known.assume(
                        scope,
                        format!(
                            "nothing decides between these {count} arrows out of `{}`, so tests take each",
                            source.name
                        ),
                        &span,
                    );
                }
                let comparison = if index == count { Comparison::GreaterOrEqual } else { Comparison::Equal };
                let chosen = self.known.free(scope, &name, &Type::integers(1..=count), &span);
                clauses.extend(self.known.report(chosen).map(|it| {
                    it.compare(comparison, Expr::new(ExprKind::Constant(Value::Int(index)), &span))
                }));
            }
            transitions[at].guard = clauses.into_iter().reduce(Expr::and);
        }
    }

    /// An arrow without an event is taken as soon as it can be, if the model knows when that is.
    /// Otherwise it gets an event of its own.
    fn settle_eventless<'d>(
        &mut self,
        draft: &'d Draft,
        transitions: &mut [Transition],
        guards: &mut [Option<&'d Text>],
    ) {
        if draft.semantics == Semantics::Scxml {
            return;
        }
        let scope = Scope::of_class(&self.known, draft.class);
        let (can_complete, mut is_first) = (draft.completable(), true);
        let automatic = draft.automatic_arrows(&can_complete, scope.is_strict);
        for (at, arrow) in draft.arrows.iter().enumerate() {
            let source = arrow.transition.source;
            if !arrow.transition.events.is_empty() || draft.states[source].kind.is_pseudo() {
                continue;
            }
            let mut is_free = |guard: &Text| !is_else(guard) && self.known.is_free(&scope, guard);
            let own = arrow.guard.as_ref().filter(|guard| !is_else(guard));
            let has_free_guard = own.is_some_and(&mut is_free);
            let is_open = has_free_guard
                || arrow.guard.is_none() && !automatic[at]
                || own.is_none()
                    && arrow.guard.is_some()
                    && draft.eventless(source).filter_map(|it| it.guard.as_ref()).any(&mut is_free)
                || draft.leads_to_open_choice(arrow, &mut is_free);
            if !is_open {
                transitions[at].awaits_completion = !arrow.is_change && can_complete[source.index()];
                continue;
            }
            if arrow.guard.is_some() && !self.known.assumes() {
                guards[at] = guards[at].filter(|guard| !is_else(guard) && !scope.is_strict);
                continue;
            }
            let targets: Vec<_> =
                arrow.transition.targets.iter().map(|&target| &*draft.states[target].name).collect();
            let name = match own.filter(|_| has_free_guard) {
                Some(guard) => format!("when({})", guard.words()),
                None => format!("{} -> {}", draft.states[source].name, targets.join(", ")),
            };
            let is_variable = |word: &str| {
                self.known
                    .variable(draft.class, word)
                    .is_some_and(|id| !self.known.untracked.contains(&(draft.class, id)))
            };
            guards[at] =
                own.filter(|guard| !has_free_guard || guard.split(|c| !is_word_char(c)).any(is_variable));
            transitions[at].events.push(self.event(
                draft.class,
                &name,
                OperationKind::Unlabelled,
                &arrow.transition.span,
            ));
            if has_free_guard {
                self.known.assume(
                    &scope,
                    format!("the model cannot tell when this holds, so `{name}` is an event"),
                    &arrow.transition.span,
                );
            } else if std::mem::take(&mut is_first) {
                let message = format!(
                    "assumed that an arrow without an event may be taken at any time, as the event `{name}`; so for the others here"
                );
                self.known.assume(&scope, message, &arrow.transition.span);
            }
        }
    }
}

impl Draft {
    fn lineage(&self, state: StateId) -> impl Iterator<Item = StateId> {
        std::iter::successors(Some(state), |&state| self.states[state].parent)
    }

    fn are_orthogonal(&self, a: StateId, b: StateId) -> bool {
        let meeting = self.lineage(a).find(|&outer| self.lineage(b).any(|it| it == outer));
        meeting
            .is_some_and(|outer| outer != a && outer != b && self.states[outer].kind == StateKind::Parallel)
    }

    fn leaving(&self, state: StateId) -> impl Iterator<Item = &DraftArrow> {
        self.outgoing[state.index()].iter().map(|&at| &self.arrows[at])
    }

    fn eventless(&self, state: StateId) -> impl Iterator<Item = &DraftArrow> {
        self.leaving(state).filter(|arrow| arrow.transition.events.is_empty())
    }

    /// For each state, whether it is a composite that has a final state in every region.
    fn completable(&self) -> Vec<bool> {
        let mut can: Vec<_> = self.states.iter().map(|state| state.kind == StateKind::Parallel).collect();
        for (at, state) in self.states.iter().enumerate().rev() {
            match state.parent {
                Some(parent) if self.states[parent].kind != StateKind::Parallel => {
                    can[parent.index()] |= state.kind == StateKind::Final
                }
                Some(parent) if !state.kind.is_pseudo() => can[parent.index()] &= can[at],
                _ => {}
            }
        }
        can
    }

    /// For each arrow without event or guard, whether it is a completion transition.
    fn automatic_arrows(&self, can_complete: &[bool], is_declared: bool) -> Vec<bool> {
        let is_bare = |arrow: &DraftArrow| arrow.transition.events.is_empty() && arrow.guard.is_none();
        let counts: Vec<_> = (0..self.states.len())
            .map(|at| self.leaving(StateId::new(at)).filter(|it| is_bare(it)).count())
            .collect();
        let is_automatic = |arrow: &DraftArrow| {
            let source = arrow.transition.source;
            let [entry, activity, _] = &self.behaviours[source.index()];
            let is_work = !activity.is_empty()
                || self.outgoing[source.index()].len() == 1
                    && !(entry.is_empty() && arrow.actions.is_empty());
            let ends_chart = arrow.transition.targets.iter().all(|&it| {
                self.states[it].kind == StateKind::Final && self.states[it].parent == Some(StateId::ROOT)
            });
            let is_meant = match self.states[source].kind {
                StateKind::Simple => {
                    self.semantics == Semantics::Uml
                        || is_work && !ends_chart
                        || !arrow.transition.joined.is_empty()
                            && self.outgoing[source.index()].len() == 1
                            && self.states[source].name == self.states[arrow.transition.targets[0]].name
                }
                _ => can_complete[source.index()],
            };
            is_bare(arrow)
                && (is_declared && (self.states[source].kind == StateKind::Simple || is_meant)
                    || is_meant && counts[source.index()] == 1)
        };
        let mut automatic: Vec<_> = self.arrows.iter().map(is_automatic).collect();
        // A ring of completion transitions would never come to rest.
        let mut next = vec![None; self.states.len()];
        for (at, arrow) in
            self.arrows.iter().enumerate().filter(|&(at, it)| {
                automatic[at] && !is_declared && !can_complete[it.transition.source.index()]
            })
        {
            next[arrow.transition.source.index()] =
                Some((at, *arrow.transition.targets.first().unwrap_or(&arrow.transition.source)));
        }
        let mut visited_from = vec![usize::MAX; next.len()];
        for start in 0..next.len() {
            let mut state = start;
            while let Some((_, target)) = next[state].filter(|_| visited_from[state] == usize::MAX) {
                visited_from[state] = start;
                state = target.index();
            }
            while let Some((at, target)) =
                next[state].filter(|&(at, _)| visited_from[state] == start && automatic[at])
            {
                automatic[at] = false;
                state = target.index();
            }
        }
        automatic
    }

    /// Whether the arrow leads to a pseudostate at which only a test could choose.
    fn leads_to_open_choice(&self, arrow: &DraftArrow, mut is_free: impl FnMut(&Text) -> bool) -> bool {
        let (mut waiting, mut seen) = (arrow.transition.targets.clone(), FxHashSet::default());
        while let Some(state) = waiting.pop() {
            if self.states[state].kind.is_pseudo() && seen.insert(state) {
                let defaults =
                    self.leaving(state).filter(|it| it.guard.as_ref().is_none_or(|guard| is_else(guard)));
                if defaults.count() > 1
                    || self.leaving(state).filter_map(|it| it.guard.as_ref()).any(&mut is_free)
                {
                    return true;
                }
                waiting.extend(self.leaving(state).flat_map(|it| &it.transition.targets));
            }
        }
        false
    }
}

fn is_else(guard: &str) -> bool {
    guard.eq_ignore_ascii_case("else") || guard.eq_ignore_ascii_case("otherwise")
}

/// The events that can lead to each pseudostate, or `None` if it can be reached without one.
fn reaching_events(
    draft: &Draft,
    transitions: &[Transition],
) -> FxHashMap<StateId, Option<Vec<OperationId>>> {
    let mut reaching = FxHashMap::<StateId, Option<Vec<OperationId>>>::default();
    let is_pseudo = |state: &StateId| draft.states[*state].kind.is_pseudo();
    let starts = transitions
        .iter()
        .filter(|it| !is_pseudo(&it.source) || draft.states[it.source].kind == StateKind::Initial);
    for start in starts {
        let mut waiting: Vec<_> = start.targets.iter().copied().filter(is_pseudo).collect();
        while let Some(state) = waiting.pop() {
            let known = reaching.entry(state).or_insert(Some(Vec::new()));
            let Some(events) = known else { continue };
            let count = events.len();
            events.extend(start.events.iter().filter(|event| !events.contains(event)).collect::<Vec<_>>());
            if start.events.is_empty() {
                *known = None;
            } else if events.len() == count {
                continue;
            }
            waiting.extend(
                draft.leaving(state).flat_map(|it| &it.transition.targets).copied().filter(is_pseudo),
            );
        }
    }
    // No test gets to one that nothing leads to, so any event will do.
    let any = transitions.iter().find_map(|transition| transition.events.first());
    for (id, _) in
        StateId::enumerate(&draft.states).filter(|(id, it)| is_pseudo(id) && it.kind != StateKind::Initial)
    {
        reaching.entry(id).or_insert(any.map(|&event| vec![event]));
    }
    reaching
}

/// The regions in which each event is heard.
fn regions_of_events(
    draft: &Draft,
    transitions: &[Transition],
) -> FxHashMap<OperationId, FxHashSet<StateId>> {
    let mut regions = FxHashMap::<_, FxHashSet<_>>::default();
    let is_region = |&state: &StateId| {
        draft.states[state].parent.is_some_and(|it| draft.states[it].kind == StateKind::Parallel)
    };
    for transition in transitions {
        if let Some(region) = draft.lineage(transition.source).find(is_region) {
            transition.events.iter().for_each(|&event| _ = regions.entry(event).or_default().insert(region));
        }
    }
    regions
}
