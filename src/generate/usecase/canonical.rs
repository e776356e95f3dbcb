//! An activity diagram's paths as one expression, such as `(00 -> {01 | {02 | 03 | 04} -> 05})^1..4 -> 00`.

use rustc_hash::FxHashMap;

use super::use_case;
use super::walk::Map;
use crate::model::{NodeId, NodeKind};

/// The expression of a larger diagram would be of no use to a reader.
const MAX_NODES: usize = 200;
const MAX_CHARACTERS: usize = 10_000;

/// Things that follow one another.
type Chain = Vec<String>;

struct Writer<'a, 'm> {
    map: &'a Map<'m>,
    known: FxHashMap<(NodeId, Option<usize>), Option<Chain>>,
    is_too_long: bool,
}

pub fn path(map: &Map) -> Option<String> {
    let mut writer =
        Writer { map, known: FxHashMap::default(), is_too_long: map.activity.nodes.len() > MAX_NODES };
    writer.from(NodeId(0), None).filter(|_| !writer.is_too_long).map(|chain| chain.join(" -> "))
}

impl Writer<'_, '_> {
    /// The paths from `node` to the end of a round of the loop `within`, or with no loop, to an end.
    fn from(&mut self, node: NodeId, within: Option<usize>) -> Option<Chain> {
        if self.is_too_long {
            return None;
        } else if let Some(known) = self.known.get(&(node, within)) {
            return known.clone();
        }
        let mut chain = self.once(node, within);
        if let Some((at, each)) = self.map.loops.iter().enumerate().find(|(_, each)| each.head == node) {
            let round = self.once(node, Some(at)).unwrap_or_default();
            let rest = chain.or((!each.has_exit).then(|| round.clone()));
            chain = rest.map(|rest| {
                let after = rest.strip_prefix(&round[..]).filter(|_| each.tests_last);
                let rounds = match &each.declared {
                    Some(range) if range.start() == range.end() => range.start().to_string(),
                    Some(range) => format!("{}..{}", range.start(), range.end()),
                    None => format!("{}..n", u8::from(after.is_some())),
                };
                [&[format!("({})^{rounds}", round.join(" -> "))], after.unwrap_or(&rest)].concat()
            });
        }
        self.is_too_long |= chain.iter().flatten().map(String::len).sum::<usize>() > MAX_CHARACTERS;
        self.known.insert((node, within), chain.clone());
        chain
    }

    /// As `from`, but without going round a loop that begins at `node`.
    fn once(&mut self, node: NodeId, within: Option<usize>) -> Option<Chain> {
        let (map, mut options) = (self.map, Vec::new());
        let arrows = &map.activity.nodes[node].arrows;
        options.extend((arrows.is_empty() && within.is_none()).then(Chain::new));
        for (at, arrow) in arrows.iter().enumerate() {
            match map.loops.iter().position(|each| each.back.contains(&(node, at))) {
                Some(closed) => options.extend((within == Some(closed)).then(Chain::new)),
                None if within.is_some_and(|within| !map.loops[within].body[arrow.target.index()]) => {}
                None => options.extend(self.from(arrow.target, within)),
            }
        }
        let separator = if matches!(map.activity.nodes[node].kind, NodeKind::Fork) { " & " } else { " | " };
        let own = use_case(map.activity, node).map(|(name, _)| name.to_owned());
        (!options.is_empty()).then(|| own.into_iter().chain(factor(options, separator)).collect())
    }
}

/// One chain for a choice of chains, with endings that options share written once.
fn factor(options: Vec<Chain>, separator: &str) -> Chain {
    let mut groups: Vec<(Option<String>, Vec<Chain>)> = Vec::new();
    for mut option in options {
        let last = option.pop();
        match groups.iter_mut().find(|group| group.0 == last) {
            Some(group) => group.1.push(option),
            None => groups.push((last, vec![option])),
        }
    }
    let join =
        |(last, rest): (Option<String>, _)| last.map(|last| [factor(rest, separator), vec![last]].concat());
    let mut chains: Vec<_> = groups.into_iter().map(|group| join(group).unwrap_or_default()).collect();
    if chains.len() == 1 {
        return chains.swap_remove(0);
    }
    let spell = |chain: &Chain| if chain.is_empty() { "()".to_owned() } else { chain.join(" -> ") };
    vec![format!("{{{}}}", chains.iter().map(spell).collect::<Vec<_>>().join(separator))]
}
