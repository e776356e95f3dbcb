//! Places the boxes of a directed graph in layers from the top down, with room for each arrow's label.

/// A node, a label, or a bend in an arrow.
#[derive(Clone, Copy, Debug, Default)]
pub struct Item {
    /// Its middle.
    pub at: [f64; 2],
    pub size: [f64; 2],
    layer: usize,
}

pub struct Layout {
    /// The nodes come first, in their order.
    pub items: Vec<Item>,
    /// One for each arrow.
    pub routes: Vec<Route>,
    pub size: [f64; 2],
}

pub struct Route {
    /// The items that it passes, from its tail to its head.
    pub items: Vec<usize>,
    pub label: usize,
}

const GAP: [f64; 2] = [18.0, 24.0];

/// Takes the size of each node, and each arrow's ends with the size of its label.
pub fn layout(nodes: &[[f64; 2]], arrows: &[([usize; 2], [f64; 2])]) -> Layout {
    let ranks = ranks(nodes.len(), arrows.iter().map(|(ends, _)| *ends));
    // Nodes take the even layers, which leaves the odd ones for labels.
    let node = |(&size, rank)| Item { size, layer: 2 * rank, ..Default::default() };
    let mut items: Vec<_> = nodes.iter().zip(ranks).map(node).collect();
    let mut routes = Vec::new();
    for &([from, to], label_size) in arrows {
        let [start, end] = [from, to].map(|node| items[node].layer);
        let top = start.min(end) + 1;
        let label = items.len();
        for layer in top..start.max(end).max(top + 1) {
            items.push(Item {
                size: if layer == top { label_size } else { [0.0; 2] },
                layer,
                ..Default::default()
            });
        }
        let mut between: Vec<_> = (label..items.len()).collect();
        if start > end {
            between.reverse();
        }
        routes.push(Route { items: [vec![from], between, vec![to]].concat(), label });
    }

    let mut layers = vec![Vec::new(); items.iter().map(|item| item.layer + 1).max().unwrap_or(0)];
    let mut neighbours = vec![Vec::new(); items.len()];
    items.iter().enumerate().for_each(|(index, item)| layers[item.layer].push(index));
    for pair in routes.iter().flat_map(|route| route.items.windows(2)) {
        neighbours[pair[0]].push(pair[1]);
        neighbours[pair[1]].push(pair[0]);
    }
    for sweep in 0..12 {
        for step in 0..layers.len() {
            let layer = if sweep % 2 == 0 { step } else { layers.len() - 1 - step };
            settle(&mut layers[layer], &mut items, &neighbours);
        }
    }

    let edge = |item: &Item, side: f64| item.at[0] + side * (item.size[0] + GAP[0]) / 2.0;
    let left = items.iter().map(|item| edge(item, -1.0)).fold(f64::INFINITY, f64::min);
    let mut size = [0.0_f64, 4.0];
    for layer in layers.iter().filter(|layer| !layer.is_empty()) {
        let height = layer.iter().map(|&item| items[item].size[1]).fold(0.0, f64::max);
        for &index in layer {
            let item = &mut items[index];
            item.at = [item.at[0] - left, size[1] + height / 2.0];
            if index >= nodes.len() && item.size[0] == 0.0 {
                // A bend runs straight down its layer, so that it cuts through no neighbour.
                item.size[1] = height;
            }
            size[0] = size[0].max(edge(item, 1.0));
        }
        size[1] += height + GAP[1];
    }
    Layout { items, routes, size: [size[0], size[1] - GAP[1] + 4.0] }
}

/// The length of the longest path to each node, leaving out the arrows that close cycles.
fn ranks(count: usize, arrows: impl Iterator<Item = [usize; 2]>) -> Vec<usize> {
    fn visit(node: usize, next: &[Vec<usize>], seen: &mut [bool], finished: &mut Vec<usize>) {
        if !std::mem::replace(&mut seen[node], true) {
            next[node].iter().for_each(|&next_node| visit(next_node, next, seen, finished));
            finished.push(node);
        }
    }
    let mut next = vec![Vec::new(); count];
    arrows.for_each(|[from, to]| next[from].push(to));
    let (mut seen, mut finished) = (vec![false; count], Vec::new());
    (0..count).for_each(|node| visit(node, &next, &mut seen, &mut finished));

    let (mut ranks, mut is_ranked) = (vec![0; count], vec![false; count]);
    for &node in finished.iter().rev() {
        is_ranked[node] = true;
        for &to in next[node].iter().filter(|&&to| !is_ranked[to]) {
            ranks[to] = ranks[to].max(ranks[node] + 1);
        }
    }
    ranks
}

/// Moves each item of a layer as near to the middle of its neighbours as the others leave room for.
fn settle(layer: &mut [usize], items: &mut [Item], neighbours: &[Vec<usize>]) {
    let wish =
        |&item: &usize| crate::analyze::stats::mean(neighbours[item].iter().map(|&it| items[it].at[0]));
    layer.sort_by(|a, b| wish(a).total_cmp(&wish(b)));
    let [mut rightward, mut leftward] = [(); 2].map(|()| layer.iter().map(wish).collect::<Vec<_>>());
    let apart = |at: usize| (items[layer[at - 1]].size[0] + items[layer[at]].size[0]) / 2.0 + GAP[0];
    for at in 1..layer.len() {
        rightward[at] = rightward[at].max(rightward[at - 1] + apart(at));
        let back = layer.len() - at;
        leftward[back - 1] = leftward[back - 1].min(leftward[back] - apart(back));
    }
    // Each keeps the items apart, so their mean does.
    for (at, &item) in layer.iter().enumerate() {
        items[item].at[0] = (rightward[at] + leftward[at]) / 2.0;
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    #[test]
    fn no_box_overlaps_another_or_leaves_the_picture() {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        for count in 1..15 {
            let mut arrow =
                |_| ([0; 2].map(|_| rng.random_range(0..count)), [rng.random_range(0.0..90.0), 15.0]);
            let arrows: Vec<_> = (0..2 * count).map(&mut arrow).collect();
            let Layout { items, size, .. } = layout(&vec![[60.0, 26.0]; count], &arrows);
            for [a, b] in crate::analyze::pairs(&items) {
                assert!(
                    (0..2).any(|axis| (a.at[axis] - b.at[axis]).abs() >= (a.size[axis] + b.size[axis]) / 2.0)
                );
            }
            for (item, axis) in items.iter().flat_map(|item| [(item, 0), (item, 1)]) {
                assert!(
                    (item.size[axis] / 2.0..=size[axis] - item.size[axis] / 2.0).contains(&item.at[axis])
                );
            }
        }
    }
}
