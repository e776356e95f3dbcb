//! The shortest walks from the start that take some given hops: the postman's problem, with restarts.
//!
//! A cheapest flow says which links to repeat so that every vertex is left as often as it is entered. An Euler
//! circuit then strings them together, and is cut into tests at each restart.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::graph::{Expansion, Vertex};
use super::tour::Hop;

/// A restart costs no step, but of two tours with as many steps the one with fewer tests is better.
const STEP: i64 = 2;
const RESTART: i64 = 1;
/// The arcs that the flow may look at before the tour that is at hand must do.
const MAX_WORK: usize = 20_000_000;

/// `None` if the hops and their repeats fall into parts that do not meet, or if the flow takes too long.
pub fn walks<'m>(
    required: Vec<Hop<'m>>,
    expansion: impl Fn(Vertex) -> Option<Arc<Expansion<'m>>>,
) -> Option<Vec<Vec<Hop<'m>>>> {
    // Numbering the vertices afresh makes the result independent of the order of their discovery.
    let (mut vertices, mut numbers) = (vec![0], FxHashMap::from_iter([(0, 0)]));
    let (mut network, mut hops) = (Network::default(), Vec::new());
    while let Some(&from) = vertices.get(network.leaving.len()) {
        let here = network.leaving.len();
        network.leaving.push(Vec::new());
        hops.push((here, 0, None));
        let Some(expansion) = expansion(from) else { continue };
        for (at, link) in expansion.links.iter().enumerate() {
            let there = *numbers.entry(link.target).or_insert_with(|| {
                vertices.push(link.target);
                vertices.len() - 1
            });
            hops.push((here, there, Some(Hop { from, expansion: expansion.clone(), at })));
        }
    }
    for (from, to, hop) in &hops {
        network.add(*from, *to, if hop.is_some() { STEP } else { RESTART });
    }
    let mut surplus = vec![0; vertices.len()];
    let mut leaving = vec![Vec::new(); vertices.len()];
    for hop in required {
        let (from, to) = (*numbers.get(&hop.from)?, *numbers.get(&hop.link().target)?);
        surplus[from] -= 1;
        surplus[to] += 1;
        leaving[from].push((to, Some(hop)));
    }
    network.send(surplus)?;
    for (at, (from, to, hop)) in hops.into_iter().enumerate() {
        leaving[from].extend(std::iter::repeat_n((to, hop), network.flow[at]));
    }
    let mut circuit = circuit(leaving)?;
    let first_restart = circuit.iter().position(Option::is_none).unwrap_or(0);
    circuit.rotate_left(first_restart);
    Some(circuit.split(Option::is_none).map(|walk| walk.iter().flatten().cloned().collect()).collect())
}

/// Every arc once, from vertex 0 back to it.
fn circuit<T>(mut leaving: Vec<Vec<(usize, T)>>) -> Option<Vec<T>> {
    let (mut circuit, mut trail) = (Vec::new(), Vec::new());
    loop {
        let here = trail.last().map_or(0, |&(to, _)| to);
        match leaving[here].pop() {
            Some(arc) => trail.push(arc),
            None if trail.is_empty() => break,
            None => circuit.extend(trail.pop().map(|(_, label)| label)),
        }
    }
    circuit.reverse();
    leaving.iter().all(Vec::is_empty).then_some(circuit)
}

/// Arcs without a limit on their flow. Arc `2 * n + 1` takes back the flow of arc `2 * n`.
#[derive(Default)]
struct Network {
    leaving: Vec<Vec<usize>>,
    /// The head and the cost of each arc.
    arcs: Vec<(usize, i64)>,
    flow: Vec<usize>,
}

impl Network {
    fn add(&mut self, from: usize, to: usize, cost: i64) {
        for (from, to, cost) in [(from, to, cost), (to, from, -cost)] {
            self.leaving[from].push(self.arcs.len());
            self.arcs.push((to, cost));
        }
        self.flow.push(0);
    }

    /// Carries every surplus to the deficits along cheapest paths, the cheapest first.
    fn send(&mut self, mut surplus: Vec<i64>) -> Option<()> {
        let (mut potential, mut work) = (vec![0; surplus.len()], 0);
        while surplus.iter().any(|&units| units > 0) {
            self.raise(&mut potential, &surplus);
            while self.push_along_tight_arcs(&potential, &mut surplus) {
                work += self.arcs.len();
            }
            work += self.arcs.len();
            (work <= MAX_WORK).then_some(())?;
        }
        Some(())
    }

    /// The head of an arc that can carry more, and its cost beyond the difference in potential.
    fn slack(&self, from: usize, arc: usize, potential: &[i64]) -> Option<(usize, i64)> {
        let (to, cost) = self.arcs[arc];
        (arc.is_multiple_of(2) || self.flow[arc / 2] > 0)
            .then(|| (to, cost + potential[from] - potential[to]))
    }

    /// Leaves no slack on the cheapest paths from any surplus. Restarts make every vertex reachable.
    fn raise(&self, potential: &mut [i64], surplus: &[i64]) {
        let mut distance: Vec<_> =
            surplus.iter().map(|&units| if units > 0 { 0 } else { i64::MAX }).collect();
        let sources = (0..surplus.len()).filter(|&vertex| surplus[vertex] > 0);
        let mut heap: BinaryHeap<_> = sources.map(|vertex| Reverse((0, vertex))).collect();
        while let Some(Reverse((so_far, from))) = heap.pop() {
            if so_far > distance[from] {
                continue;
            }
            for (to, slack) in self.leaving[from].iter().filter_map(|&arc| self.slack(from, arc, potential)) {
                if so_far + slack < distance[to] {
                    distance[to] = so_far + slack;
                    heap.push(Reverse((distance[to], to)));
                }
            }
        }
        potential.iter_mut().zip(distance).for_each(|(potential, distance)| *potential += distance);
    }

    /// One depth-first sweep. Says whether it moved anything.
    fn push_along_tight_arcs(&mut self, potential: &[i64], surplus: &mut [i64]) -> bool {
        let (mut next, mut is_on_path) = (vec![0; surplus.len()], vec![false; surplus.len()]);
        let mut has_moved = false;
        for source in 0..surplus.len() {
            let mut path: Vec<usize> = Vec::new();
            while surplus[source] > 0 {
                let here = path.last().map_or(source, |&arc| self.arcs[arc].0);
                is_on_path[here] = true;
                if surplus[here] < 0 {
                    for arc in path.drain(..) {
                        is_on_path[self.arcs[arc].0] = false;
                        let flow = &mut self.flow[arc / 2];
                        *flow = if arc.is_multiple_of(2) { *flow + 1 } else { *flow - 1 };
                    }
                    (surplus[source], surplus[here], has_moved) =
                        (surplus[source] - 1, surplus[here] + 1, true);
                } else if let Some(&arc) = self.leaving[here].get(next[here]) {
                    match self.slack(here, arc, potential) {
                        Some((to, 0))
                            if !is_on_path[to] && (surplus[to] < 0 || next[to] < self.leaving[to].len()) =>
                        {
                            path.push(arc)
                        }
                        _ => next[here] += 1,
                    }
                } else {
                    is_on_path[here] = false;
                    if path.pop().is_none() {
                        break;
                    }
                }
            }
            is_on_path[source] = false;
        }
        has_moved
    }
}
