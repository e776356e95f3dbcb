//! Forks, joins, initial and history states, brought into the few forms that the engine knows.

use rustc_hash::FxHashSet;

use super::shape::Shape;
use crate::diagnostic::Diagnostic;
use crate::model::diagram::{Label, MAX_NESTING, Semantics, VertexId, VertexKind, is_word_char};

pub fn resolve(shape: &mut Shape) {
    let of_kind = |shape: &Shape, kinds: &[VertexKind]| -> Vec<VertexId> {
        VertexId::enumerate(&shape.diagram.vertices)
            .filter(|(_, it)| kinds.contains(&it.kind))
            .map(|(id, _)| id)
            .collect()
    };
    let bars = of_kind(shape, &[VertexKind::Fork, VertexKind::Join]);
    bars.iter().for_each(|&bar| fork(shape, bar));
    let removed: FxHashSet<_> = bars.iter().flat_map(|&bar| join(shape, bar)).collect();
    // `joined` is keyed by position, so an edge that a join absorbed stays, without a source in the chart.
    let nowhere =
        shape.diagram.add(shape.diagram.vertices[shape.root].name.clone(), VertexKind::Junction, None);
    removed.into_iter().for_each(|at| shape.diagram.edges[at].source = nowhere);
    dead_ends(shape);
    initial_states(shape);
    let outgoing = shape.outgoing();
    for history in of_kind(shape, &[VertexKind::ShallowHistory, VertexKind::DeepHistory]) {
        check_history(shape, history, &outgoing[history.index()]);
    }
    check_junctions(shape, &outgoing);
}

/// Makes one edge of those that leave a bar.
fn fork(shape: &mut Shape, bar: VertexId) {
    let edges = &shape.diagram.edges;
    let leaving: Vec<_> = (0..edges.len()).filter(|&at| edges[at].source == bar).collect();
    let targets: Vec<_> = leaving.iter().flat_map(|&at| edges[at].targets.clone()).collect();
    if leaving.len() < 2 {
        return;
    }
    let name = shape.diagram.vertices[bar].name.clone();
    if leaving.iter().any(|&at| is_conditional(&edges[at].label)) {
        shape.diagram.vertices[bar].kind = VertexKind::Choice;
        return shape
            .note(format!("the arrows out of `{name}` have conditions, so it is read as a choice"), bar);
    }
    if !are_orthogonal(shape, &targets) && !make_regions(shape, bar, &targets) {
        // Sketches draw a bar where they mean one way or the other.
        if shape.diagram.semantics == Semantics::Drawn && shape.diagram.members.is_none() {
            shape.diagram.vertices[bar].kind = VertexKind::Choice;
            let message = format!(
                "the branches of the fork `{name}` are not in separate regions, so it is read as a choice"
            );
            return shape.diagnostics.push(Diagnostic::warning(message).at(&name.span));
        }
        let error =
            Diagnostic::error(format!("the branches of the fork `{name}` are not in separate regions"));
        return shape
            .diagnostics
            .push(error.at(&name.span).note("put them in one state, with `--` between them"));
    }
    let edges = &mut shape.diagram.edges;
    for &at in leaving[1..].iter().rev() {
        let actions = edges.remove(at).label.actions;
        let first = &mut edges[leaving[0]].label.actions;
        let own = first.len().min(1);
        first.splice(own..own, actions);
    }
    edges[leaving[0]].targets = targets;
}

/// Gives each branch of a fork a region, if no two branches share a state before they join.
fn make_regions(shape: &mut Shape, bar: VertexId, targets: &[VertexId]) -> bool {
    let scope = shape.parent(bar);
    let mut branches: Vec<Vec<VertexId>> = Vec::new();
    let mut taken = FxHashSet::default();
    for &target in targets {
        let (mut branch, mut waiting) = (Vec::new(), vec![target]);
        while let Some(vertex) = waiting.pop() {
            let Some(member) = shape.child_towards(scope, vertex) else { continue };
            let ends_branch =
                matches!(shape.kind(member), VertexKind::Join | VertexKind::Fork | VertexKind::Final);
            if ends_branch || branch.contains(&member) {
                continue;
            }
            if !taken.insert(member) {
                return false;
            }
            branch.push(member);
            let leaving = shape
                .diagram
                .edges
                .iter()
                .filter(|edge| shape.child_towards(scope, edge.source) == Some(member));
            waiting.extend(leaving.flat_map(|edge| &edge.targets));
        }
        branches.push(branch);
    }
    if !branches.iter().all(|branch| branch.iter().any(|&member| shape.is_real(member))) {
        return false;
    }
    let name = shape.diagram.vertices[bar].name.clone();
    let parallel = shape.add(&name, VertexKind::Parallel, scope, &name.span);
    for branch in branches {
        let region = shape.add("", VertexKind::Region, parallel, &name.span);
        branch.iter().for_each(|&member| shape.diagram.vertices[member].parent = Some(region));
        let initial = shape.add("[*]", VertexKind::Initial, region, &name.span);
        shape.connect(initial, branch[0]);
    }
    shape.note(format!("assumed that each branch of the fork `{name}` is a region of one state"), bar);
    true
}

/// Makes one edge of those that enter a bar from separate regions. Returns the positions of the others.
fn join(shape: &mut Shape, bar: VertexId) -> Vec<usize> {
    let edges = &shape.diagram.edges;
    let mut entering: Vec<_> = (0..edges.len()).filter(|&at| edges[at].targets == [bar]).collect();
    let sources: Vec<_> = entering.iter().map(|&at| edges[at].source).collect();
    if sources.len() < 2 || !are_orthogonal(shape, &sources) {
        return Vec::new();
    }
    let name = shape.diagram.vertices[bar].name.clone();
    let waits =
        entering.iter().any(|&at| is_conditional(&edges[at].label) || !shape.is_real(edges[at].source));
    if waits {
        // Each region gets there in its own time, and waits for the others.
        for (at, &source) in entering.iter_mut().zip(&sources) {
            let waiting = shape.add(&name, VertexKind::State, shape.parent(source), &name.span);
            shape.diagram.edges[*at].targets = vec![waiting];
            *at = shape.diagram.edges.len();
            shape.connect(waiting, bar);
        }
    }
    let (edges, first) = (&mut shape.diagram.edges, entering.remove(0));
    for &at in &entering {
        let actions = std::mem::take(&mut edges[at].label.actions);
        edges[first].label.actions.extend(actions);
    }
    if let Some(onward) = edges.iter().position(|edge| edge.source == bar) {
        edges[first].label.events = std::mem::take(&mut edges[onward].label.events);
    }
    shape.joined.insert(first, entering.iter().map(|&at| edges[at].source).collect());
    entering
}

fn are_orthogonal(shape: &Shape, vertices: &[VertexId]) -> bool {
    let meeting = |a: VertexId, b: VertexId| {
        shape.diagram.lineage(a).find(|&outer| shape.diagram.lineage(b).any(|it| it == outer))
    };
    let are_apart = |a, b| {
        meeting(a, b)
            .is_some_and(|outer| outer != a && outer != b && shape.kind(outer) == VertexKind::Parallel)
    };
    vertices.iter().enumerate().all(|(at, &a)| vertices[..at].iter().all(|&b| are_apart(a, b)))
}

fn is_conditional(label: &Label) -> bool {
    !label.events.is_empty() || label.guard.is_some()
}

/// The chart rests in a pseudostate with no way on, and does not end in a final state with one.
fn dead_ends(shape: &mut Shape) {
    let outgoing = shape.outgoing();
    for id in (0..outgoing.len()).map(VertexId::new) {
        let (vertex, leads_on) = (&shape.diagram.vertices[id], !outgoing[id.index()].is_empty());
        let name = vertex.name.clone();
        match vertex.kind {
            _ if vertex.parent.is_none() => {}
            VertexKind::Final if leads_on => shape.diagram.vertices[id].kind = VertexKind::State,
            VertexKind::ShallowHistory | VertexKind::DeepHistory => {}
            _ if shape.is_real(id) || leads_on => {}
            VertexKind::EntryPoint if shape.parent(id) != shape.root => {
                // It enters its state as an arrow to the border would.
                let state =
                    shape.diagram.lineage(id).skip(1).find(|&outer| shape.kind(outer) != VertexKind::Region);
                shape.diagram.vertices[id].parent = state.map(|state| shape.parent(state));
                state.into_iter().for_each(|state| shape.connect(id, state));
            }
            _ => {
                shape.diagram.vertices[id].kind = VertexKind::State;
                shape.note(format!("no arrow leaves `{name}`, so it is read as a state"), id);
            }
        }
    }
}

/// Gives each compound state one initial state, whose way on needs no event.
fn initial_states(shape: &mut Shape) {
    let (children, outgoing) = (shape.children(), shape.outgoing());
    let (mut targeted, mut entered) = (FxHashSet::<VertexId>::default(), FxHashSet::<VertexId>::default());
    for edge in &shape.diagram.edges {
        targeted.extend(&edge.targets);
        entered.extend(
            edge.targets.iter().filter(|&&target| {
                target != edge.source && shape.parent(target) == shape.parent(edge.source)
            }),
        );
    }
    let words = known_words(shape);
    for (id, inside) in (0..).map(VertexId::new).zip(&children) {
        let real = || inside.iter().copied().filter(|&child| shape.is_real(child));
        let Some(first) = real().next().filter(|_| shape.kind(id) != VertexKind::Parallel) else { continue };
        let initials: Vec<_> =
            inside.iter().copied().filter(|&child| shape.kind(child) == VertexKind::Initial).collect();
        let edges: Vec<usize> =
            initials.iter().flat_map(|initial| &outgoing[initial.index()]).copied().collect();
        let is_source = |child: &VertexId| !entered.contains(child) && !outgoing[child.index()].is_empty();
        let start = match initials.first() {
            None if shape.diagram.semantics == Semantics::Scxml || real().count() == 1 => first,
            None => {
                let start = real().find(is_source).unwrap_or(first);
                let name = &shape.diagram.vertices[start].name;
                shape.note(format!("no initial state is marked here, so assumed `{name}`"), start);
                start
            }
            Some(&initial) => {
                edges.iter().for_each(|&at| shape.diagram.edges[at].source = initial);
                initials[1..]
                    .iter()
                    .for_each(|&other| shape.diagram.vertices[other].kind = VertexKind::State);
                if !targeted.contains(&initial) && leads_in_at_once(shape, id, &edges, &outgoing, &words) {
                    if let Some(event) =
                        std::mem::take(&mut shape.diagram.edges[edges[0]].label.events).first()
                    {
                        shape.note(
                            format!(
                                "assumed that `{}` only describes how the chart starts here",
                                event.words()
                            ),
                            initial,
                        );
                    }
                    continue;
                }
                shape.diagram.vertices[initial].kind = VertexKind::State;
                let mut targets = edges.iter().flat_map(|&at| &shape.diagram.edges[at].targets);
                let cause = match targets.find(|&&target| shape.child_towards(id, target).is_none()) {
                    Some(&outside) => format!(
                        "`{}` is drawn outside the state that this initial state belongs to",
                        shape.diagram.vertices[outside].name
                    ),
                    None => "the way on from this initial state is open".to_owned(),
                };
                shape.note(format!("{cause}, so the chart waits in it"), initial);
                initial
            }
        };
        let span = shape.diagram.vertices[start].name.span.clone();
        let initial = shape.add("[*]", VertexKind::Initial, id, &span);
        shape.connect(initial, start);
    }
}

/// Whether the edges out of an initial state stay inside `scope`, and the model alone can choose among them.
fn leads_in_at_once(
    shape: &Shape,
    scope: VertexId,
    edges: &[usize],
    outgoing: &[Vec<usize>],
    words: &FxHashSet<String>,
) -> bool {
    let all = &shape.diagram.edges;
    let is_decidable = |ways: &[usize]| {
        let labels = || ways.iter().map(|&at| &all[at].label);
        let mut mentioned =
            labels().flat_map(|label| &label.guard).flat_map(|guard| guard.split(|c| !is_word_char(c)));
        let is_known = |word: &str| {
            !word.starts_with(char::is_alphabetic) || words.contains(word) || words.contains("*")
        };
        (ways.len() == 1 || labels().all(|label| label.events.is_empty()))
            && labels().filter(|label| label.guard.is_none()).count() <= 1
            && mentioned.all(is_known)
    };
    let (mut waiting, mut seen) = (vec![edges], FxHashSet::default());
    while let Some(ways) = waiting.pop() {
        if !is_decidable(ways) {
            return false;
        }
        let onward = ways
            .iter()
            .flat_map(|&at| &all[at].targets)
            .filter(|&&target| !shape.is_real(target) && seen.insert(target));
        waiting.extend(onward.filter_map(|target| outgoing.get(target.index())).map(Vec::as_slice));
    }
    edges.iter().flat_map(|&at| &all[at].targets).all(|&target| shape.child_towards(scope, target).is_some())
}

/// The words that a guard can mention and still be worked out. `*` stands for all.
fn known_words(shape: &Shape) -> FxHashSet<String> {
    let diagram = &shape.diagram;
    let actions = diagram
        .edges
        .iter()
        .flat_map(|edge| &edge.label.actions)
        .chain(diagram.vertices.iter().flat_map(|it| &it.entry));
    let assigned = actions
        .flat_map(|action| action.split(';'))
        .filter_map(|statement| Some(statement.split_once('=')?.0.trim()));
    let keywords = ["else", "true", "false", "and", "or", "not"]
        .into_iter()
        .chain(diagram.members.is_some().then_some("*"));
    let mut words: FxHashSet<_> = assigned.chain(keywords).collect();
    words.extend((diagram.semantics == Semantics::Scxml).then_some("*"));
    words.into_iter().map(str::to_owned).collect()
}

/// A history state's default must be a state beside it. It needs one if its parent starts there.
fn check_history(shape: &mut Shape, history: VertexId, leaving: &[usize]) {
    let (parent, edges) = (shape.parent(history), &shape.diagram.edges);
    let is_history =
        |vertex| matches!(shape.kind(vertex), VertexKind::ShallowHistory | VertexKind::DeepHistory);
    let is_sound =
        |&target: &VertexId| shape.child_towards(parent, target).is_some_and(|child| !is_history(child));
    if let Some(edge) = leaving.iter().map(|&at| &edges[at]).find(|edge| !edge.targets.iter().all(is_sound)) {
        let error = Diagnostic::error("a history state's default must be a state inside the same parent");
        return shape.diagnostics.push(error.at(&edge.span));
    }
    if leaving.is_empty()
        && edges.iter().any(|edge| {
            shape.kind(edge.source) == VertexKind::Initial
                && shape.parent(edge.source) == parent
                && edge.targets.contains(&history)
        })
    {
        let beside = VertexId::enumerate(&shape.diagram.vertices)
            .find(|&(id, it)| it.parent == Some(parent) && shape.is_real(id));
        if let Some((first, vertex)) = beside {
            shape.note(format!("this history state has no default, so assumed `{}`", vertex.name), history);
            shape.connect(history, first);
        }
    }
}

/// The engine looks through a chain of junctions before it moves, so the chain must end.
fn check_junctions(shape: &mut Shape, outgoing: &[Vec<usize>]) {
    let is_junction = |vertex: &VertexId| {
        use VertexKind::{EntryPoint, ExitPoint, Fork, Join, Junction};
        matches!(shape.kind(*vertex), Junction | Fork | Join | EntryPoint | ExitPoint)
    };
    let mut front: Vec<_> = (0..outgoing.len()).map(VertexId::new).filter(is_junction).collect();
    for _ in 0..MAX_NESTING {
        let edges =
            front.iter().flat_map(|junction| &outgoing[junction.index()]).map(|&at| &shape.diagram.edges[at]);
        front = edges.flat_map(|edge| edge.targets.iter().copied().filter(is_junction)).collect();
        front.sort_unstable();
        front.dedup();
    }
    if let Some(&junction) = front.first() {
        let message =
            format!("this junction is on a cycle of junctions, or a chain of more than {MAX_NESTING}");
        shape.diagnostics.push(Diagnostic::error(message).at(&shape.diagram.vertices[junction].name.span));
    }
}
