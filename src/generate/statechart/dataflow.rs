//! Data flow on the flattened machine, through variables and through states.
//!
//! A global transition uses what its guards and actions read, and then defines what its actions write. A
//! transition uses its source and the states around it, and defines the state that it stays in and all inside.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::flatten::{Global, GlobalId};
use super::{Flat, Seen, Target, Watcher, is_counted};
use crate::generate::data::hash;
use crate::generate::search::{Campaign, GoalId};
use crate::generate::syntax::own_variable;
use crate::generate::trie::{Position, Trie};
use crate::generate::{Count, Criterion, GenerateError, syntax};
use crate::model::machine::Origin;
use crate::model::{Chart, Class, Expr, ExprKind, StateId, Statement, VariableId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Item {
    Variable(VariableId),
    State(StateId),
}

/// The flattened machine, with what each global transition defines and uses.
pub struct FlowGraph<'m> {
    pub flat: Flat,
    chart: &'m Chart,
    /// By global transition.
    nodes: Vec<Node>,
    /// By configuration.
    arriving: Vec<Vec<GlobalId>>,
}

#[derive(Default)]
struct Node {
    written: BTreeSet<VariableId>,
    scopes: Vec<StateId>,
    uses: BTreeSet<Item>,
}

/// How many steps, for each goal allowed, the listing of paths may take.
const STEPS_PER_GOAL: usize = 100;

pub(super) fn campaign<'m>(
    target: &Target<'_, 'm>,
    criterion: Criterion,
) -> Result<Campaign<'m>, GenerateError> {
    let graph = FlowGraph::new(target.chart, target.flatten()?);
    let (limit, follows_paths) = (target.bounds.max_goals, criterion == Criterion::AllDuPaths);
    let too_many = |what| {
        target.bounds.refuse(
            Count::MoreThan(limit as u128),
            &format!("{what} in `{}`", target.class.name),
            None,
        )
    };
    let flows = if follows_paths {
        graph.paths(limit).ok_or_else(|| too_many("paths from a definition to a use"))?
    } else {
        // Several uses share one goal of `all-defs`.
        let limit = limit.saturating_mul(if criterion == Criterion::AllDefs { 10 } else { 1 });
        let pairs = graph.pairs(limit).ok_or_else(|| too_many("pairs of a definition and a use"))?;
        pairs.into_iter().map(|(item, definition, usage)| (item, vec![definition, usage])).collect()
    };
    let (mut goals, mut trie, mut defined) = (Vec::new(), Trie::default(), BTreeMap::new());
    let spell = |id| graph.flat.spell(target.system, target.chart, id);
    for (item, path) in flows {
        let end = trie.extend(Position::START, path.iter().map(|&id| (item, id)));
        let name = format!("{} from {}", item.name(target.class), spell(path[0]));
        let taken = |path: &[GlobalId]| {
            path.iter().flat_map(|&id| graph.flat.globals[id].taken.clone()).collect::<Vec<_>>()
        };
        let next = GoalId::new(goals.len());
        let first = *defined.entry((path[0], item)).or_insert(next);
        if criterion != Criterion::AllDefs {
            let onward: Vec<_> = path[1..].iter().map(|&id| spell(id)).collect();
            goals.push(target.goal(&format!("{name} to {}", onward.join(", ")), taken(&path)));
        } else if first == next {
            goals.push(target.goal(&name, taken(&path[..1])));
        }
        trie.mark(end, if criterion == Criterion::AllDefs { first } else { next });
    }
    target.admit(goals.len(), "definitions")?;
    let mut fresh: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for (id, item) in defined.into_keys() {
        fresh.entry(id).or_default().extend(trie.next(Position::START, (item, id)).map(|at| (item, at)));
    }
    Ok(target.campaign(goals, Flows { graph, trie, fresh, follows_paths }))
}

impl Item {
    pub fn name(self, class: &Class) -> &str {
        match (self, &class.chart) {
            (Self::Variable(variable), _) => &class.variables[variable].name,
            (Self::State(state), Some(chart)) if state != StateId::ROOT => &chart.states[state].name,
            _ => &class.name,
        }
    }
}

impl<'m> FlowGraph<'m> {
    pub fn new(chart: &'m Chart, flat: Flat) -> Self {
        let mut arriving = vec![Vec::new(); flat.configurations.len()];
        GlobalId::enumerate(&flat.globals).for_each(|(id, global)| arriving[global.target.index()].push(id));
        Self {
            nodes: flat.globals.iter().map(|global| Node::new(chart, global)).collect(),
            flat,
            chart,
            arriving,
        }
    }

    /// The start defines everything.
    pub fn defines(&self, id: GlobalId, item: Item) -> bool {
        let node = &self.nodes[id.index()];
        match item {
            _ if self.flat.globals[id].source.is_none() => true,
            Item::Variable(variable) => node.written.contains(&variable),
            Item::State(state) => node.scopes.iter().any(|&scope| self.chart.contains(scope, state)),
        }
    }

    pub fn uses(&self, id: GlobalId) -> &BTreeSet<Item> {
        &self.nodes[id.index()].uses
    }

    /// Each item with a definition and a use that it reaches, or `None` if there are more than `limit`.
    pub fn pairs(&self, limit: usize) -> Option<Vec<(Item, GlobalId, GlobalId)>> {
        let (mut pairs, mut reaching) = (Vec::new(), FxHashMap::default());
        for (usage, global) in self.flat.counted() {
            for &item in self.uses(usage) {
                let definitions =
                    reaching.entry((item, global.source)).or_insert_with(|| self.reaching(item, global));
                pairs.extend(definitions.iter().map(|&definition| (item, definition, usage)));
                (pairs.len() <= limit).then_some(())?;
            }
        }
        Some(pairs)
    }

    fn reaching(&self, item: Item, usage: &Global) -> Vec<GlobalId> {
        let (mut pending, mut seen) = (Vec::from_iter(usage.source), FxHashSet::from_iter(usage.source));
        let mut definitions = Vec::new();
        while let Some(configuration) = pending.pop() {
            for &id in &self.arriving[configuration.index()] {
                if self.defines(id, item) {
                    definitions.push(id);
                } else {
                    pending.extend(self.flat.globals[id].source.filter(|&source| seen.insert(source)));
                }
            }
        }
        definitions
    }

    /// Each path from a definition to a use that neither defines the item again nor passes a configuration twice.
    fn paths(&self, limit: usize) -> Option<Vec<(Item, Vec<GlobalId>)>> {
        let (mut paths, mut steps_left) = (Vec::new(), limit.saturating_mul(STEPS_PER_GOAL));
        let mut pending: Vec<_> = self
            .flat
            .counted()
            .flat_map(|(id, _)| self.uses(id).iter().map(move |&item| (item, vec![id])))
            .collect();
        while let Some((item, rest)) = pending.pop() {
            for &id in &self.arriving[self.flat.globals[rest[0]].source?.index()] {
                steps_left = steps_left.checked_sub(1).filter(|_| paths.len() <= limit)?;
                let path = [&[id], &rest[..]].concat();
                if self.defines(id, item) {
                    paths.push((item, path));
                } else if rest
                    .iter()
                    .all(|&later| self.flat.globals[later].source != self.flat.globals[id].source)
                {
                    pending.push((item, path));
                }
            }
        }
        paths.sort_unstable();
        Some(paths).filter(|paths| paths.len() <= limit)
    }
}

impl Node {
    fn new(chart: &Chart, global: &Global) -> Self {
        let mut node = Self::default();
        for &id in &global.taken {
            let transition = &chart.transitions[id];
            transition.guard.iter().for_each(|guard| node.read(guard));
            if is_counted(chart, id) {
                node.scopes.extend(chart.domain(id));
            }
            if !chart.states[transition.source].kind.is_pseudo() {
                let sources = transition.joined.iter().chain([&transition.source]);
                let around = sources.flat_map(|&source| chart.lineage(source));
                node.uses.extend(around.filter(|&state| !is_wrapper(chart, state)).map(Item::State));
            }
        }
        for statement in
            global.actions.iter().flat_map(|origin| syntax::statements(Origin::statements(*origin, chart)))
        {
            let changed = syntax::changed(statement);
            node.written.extend(changed.and_then(own_variable));
            // Assigning a whole variable does not read it. Changing a part keeps the rest.
            let is_overwritten = |expr| matches!(statement, Statement::Assign { place, .. } if std::ptr::eq(place, expr) && own_variable(place).is_some());
            syntax::expressions(statement)
                .into_iter()
                .filter(|&expr| !is_overwritten(expr))
                .for_each(|expr| node.read(expr));
        }
        node
    }

    fn read(&mut self, expr: &Expr) {
        for expr in syntax::subexpressions(expr) {
            self.uses.extend(match &expr.kind {
                ExprKind::InState(owner, state) if matches!(owner.kind, ExprKind::This) => {
                    Some(Item::State(*state))
                }
                _ => own_variable(expr).map(Item::Variable),
            });
        }
    }
}

struct Flows<'m> {
    graph: FlowGraph<'m>,
    trie: Trie<(Item, GlobalId)>,
    /// For each global transition, the flows that begin with it.
    fresh: FxHashMap<GlobalId, Vec<(Item, Position)>>,
    /// Whether the whole way from a definition to a use matters.
    follows_paths: bool,
}

impl<'m> Watcher<'m> for Flows<'m> {
    /// The flows under way, sorted.
    type Memory = Vec<(Item, Position)>;

    fn observe(&self, step: Seen<'_, 'm>, flows: &mut Self::Memory, hits: &mut Vec<GoalId>) {
        for id in self.graph.flat.follow(step) {
            let Some(id) = id else {
                flows.clear();
                continue;
            };
            flows.retain_mut(|(item, at)| {
                let next = self.trie.next(*at, (*item, id));
                hits.extend(next.map_or(&[][..], |next| self.trie.goals(next)));
                // A do action runs whether a path asks for it or not.
                let may_pass = !self.follows_paths || self.graph.flat.globals[id].is_activity();
                *at = next.filter(|_| !may_pass).unwrap_or(*at);
                (may_pass || next.is_some()) && !self.graph.defines(id, *item)
            });
            flows.extend(self.fresh.get(&id).into_iter().flatten());
        }
        flows.sort_unstable();
    }

    fn facts(&self, flows: &Self::Memory) -> Vec<u64> {
        flows.iter().map(hash).collect()
    }
}

/// A region that only holds the state which a diagram draws as that region.
fn is_wrapper(chart: &Chart, id: StateId) -> bool {
    let state = &chart.states[id];
    let mut children = state.children.iter().filter(|&&child| !chart.states[child].kind.is_pseudo());
    state.parent.is_some_and(|parent| chart.states[parent].kind == crate::model::StateKind::Parallel)
        && children.next().is_some_and(|&only| !chart.states[only].children.is_empty())
        && children.next().is_none()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::generate::Bounds;
    use crate::model::{System, load_text};

    fn coffee_machine() -> System {
        load_text(include_str!("../../../tests/fixtures/techniques/coffee.puml")).unwrap().system
    }

    fn flow_graph(class: &Class) -> FlowGraph<'_> {
        let chart = class.chart.as_ref().unwrap();
        FlowGraph::new(chart, Flat::new(class, chart, &Bounds::default()).unwrap())
    }

    #[test]
    fn the_coffee_machine_has_45_pairs_for_money_and_8_for_light() {
        let system = coffee_machine();
        let (class, graph) = (&system.classes[0], flow_graph(&system.classes[0]));
        assert_eq!((graph.flat.configurations.len(), graph.flat.counted().count()), (5, 19));
        let spell = |id| graph.flat.spell(&system, graph.chart, id);
        let pairs = graph.pairs(usize::MAX).unwrap();
        let of = |name: &str| -> Vec<_> {
            let own = pairs.iter().filter(|pair| pair.0.name(class) == name);
            own.map(|&(_, definition, usage)| format!("{} to {}", spell(definition), spell(usage))).collect()
        };
        assert_eq!((of("money").len(), of("light").len()), (45, 8));
        for (name, pair) in [
            ("money", "Off -power_on-> Idle+Empty to Idle+Empty -coffee [money > 0]-> Busy+Empty"),
            ("money", "Idle+Empty -inc-> Idle+NotEmpty to Idle+NotEmpty -coffee [money > 0]-> Busy+NotEmpty"),
            (
                "light",
                "Idle+NotEmpty -coffee [money > 0]-> Busy+NotEmpty to Busy+NotEmpty -do-> Busy+NotEmpty",
            ),
            ("light", "Busy+NotEmpty -do-> Busy+NotEmpty to Busy+NotEmpty -do-> Busy+NotEmpty"),
        ] {
            assert!(of(name).iter().any(|known| known == pair), "{pair}");
        }
    }

    #[test]
    fn a_transition_defines_its_region_and_uses_the_states_around_its_source() {
        let system = coffee_machine();
        let (class, graph) = (&system.classes[0], flow_graph(&system.classes[0]));
        let (id, _) = graph
            .flat
            .counted()
            .find(|(_, it)| it.label(&system, graph.chart).starts_with("coffee"))
            .unwrap();
        let names = |is_in: &dyn Fn(Item) -> bool| -> Vec<_> {
            let states = StateId::enumerate(&graph.chart.states).filter(|(_, state)| !state.kind.is_pseudo());
            states
                .map(|(state, _)| Item::State(state))
                .filter(|&item| is_in(item))
                .map(|item| item.name(class))
                .collect()
        };
        assert_eq!(names(&|item| graph.defines(id, item)), ["Supply", "Idle", "Busy"]);
        assert_eq!(names(&|item| graph.uses(id).contains(&item)), ["CVM", "On", "Supply", "Idle"]);
    }
}
