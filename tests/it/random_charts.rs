//! Suites for random charts, checked by an interpreter and a brute force that share nothing with the generator.

use std::collections::BTreeSet;

use mutarena::generate::{Bounds, Generator, Options, Restrictions, Speller};
use mutarena::model::{Reply, System, Value};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::suites::{class, suite, system};

const EVENTS: usize = 3;
const STATES: usize = 3;
const CRITERIA: [&str; 10] = [
    "state",
    "configuration",
    "transition",
    "global-transition",
    "transition-pair",
    "full-predicate",
    "sneak-path",
    "path",
    "all-uses",
    "all-defs",
];

/// Each with its text. `n` is a variable in `0..=3`, and `x` the event's argument in `0..=5`.
type Formula<T> = (&'static str, fn(i32, i32) -> T);

const CLAUSES: [Formula<bool>; 7] = [
    ("x > 3", |_, x| x > 3),
    ("x == n", |n, x| x == n),
    ("n >= 2", |n, _| n >= 2),
    ("n == 0", |n, _| n == 0),
    ("x + n == 8", |n, x| x + n == 8),
    ("2 * x < n", |n, x| 2 * x < n),
    ("x % 3 == 1", |_, x| x % 3 == 1),
];
const ACTIONS: [Formula<i32>; 4] =
    [("n + 1", |n, _| n + 1), ("0", |_, _| 0), ("x - 1", |_, x| x - 1), ("n - x", |n, x| n - x)];

struct Arrow {
    region: usize,
    from: usize,
    to: usize,
    event: usize,
    clauses: Vec<Formula<bool>>,
    is_any: bool,
    action: Option<Formula<i32>>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Situation {
    states: Vec<usize>,
    n: i32,
    /// By region.
    last: Vec<Option<usize>>,
    last_definition: Option<usize>,
    /// The first three global transitions, and then nothing.
    path: Option<Vec<Vec<usize>>>,
}

/// What a criterion counts, by the criterion's name.
type Facts = BTreeSet<(&'static str, String)>;

impl Arrow {
    fn holds(&self, value: impl Fn(usize) -> bool) -> bool {
        if self.is_any { (0..self.clauses.len()).any(value) } else { (0..self.clauses.len()).all(value) }
    }

    fn text(&self) -> String {
        let guard = self.clauses.iter().map(|it| it.0).collect::<Vec<_>>().join(if self.is_any {
            " || "
        } else {
            " && "
        });
        let guard = if guard.is_empty() { guard } else { format!("[{guard}]") };
        let action = self.action.map(|it| format!("/ n = {}", it.0)).unwrap_or_default();
        format!(
            "r{0}s{1} --> r{0}s{2} : e{3}(x) {guard} {action}\n",
            self.region, self.from, self.to, self.event
        )
    }
}

fn random_chart(rng: &mut ChaCha8Rng) -> (usize, Vec<Arrow>) {
    let (regions, mut arrows) = (rng.random_range(1..=2), Vec::new());
    for region in 0..regions {
        for _ in 0..rng.random_range(3..=6) {
            let clauses: Vec<_> =
                (0..rng.random_range(0..=2)).map(|_| CLAUSES[rng.random_range(0..CLAUSES.len())]).collect();
            let [from, to, event] = [STATES, STATES, EVENTS].map(|count| rng.random_range(0..count));
            let action = ACTIONS.get(rng.random_range(0..2 * ACTIONS.len())).copied();
            arrows.push(Arrow {
                region,
                from,
                to,
                event,
                is_any: clauses.len() > 1 && rng.random(),
                clauses,
                action,
            });
        }
    }
    (regions, arrows)
}

fn model(regions: usize, arrows: &[Arrow]) -> (String, System) {
    let region = |at| {
        format!("[*] --> r{at}s0\n")
            + &arrows.iter().filter(|it| it.region == at).map(Arrow::text).collect::<String>()
    };
    let chart = match regions {
        1 => region(0),
        _ => format!("[*] --> On\nstate On {{\n{}--\n{}}}", region(0), region(1)),
    };
    let events: BTreeSet<_> = arrows.iter().map(|arrow| format!("e{}(x: 0..=5)\n", arrow.event)).collect();
    let system = class(&format!("n: 0..=3 = 0\n{}", events.into_iter().collect::<String>()), &chart);
    (chart, system)
}

fn start(regions: usize, facts: &mut Facts) -> Situation {
    let start = Situation {
        states: vec![0; regions],
        n: 0,
        last: vec![None; regions],
        last_definition: None,
        path: Some(Vec::new()),
    };
    note_states(&start, facts);
    facts.extend((regions > 1).then(|| ("state", "On".to_owned())));
    start
}

fn note_states(situation: &Situation, facts: &mut Facts) {
    facts.extend(situation.states.iter().enumerate().map(|state| ("state", format!("{state:?}"))));
    facts.insert(("configuration", format!("{:?}", situation.states)));
}

/// `None` if `n` leaves its range. Otherwise also whether the event was refused.
fn step(
    arrows: &[Arrow],
    before: &Situation,
    event: usize,
    x: i32,
    all: &mut Facts,
) -> Option<(Situation, bool)> {
    let (mut after, mut taken, mut facts) = (before.clone(), Vec::new(), Facts::new());
    for (region, &state) in before.states.iter().enumerate() {
        let mut waiting = arrows
            .iter()
            .enumerate()
            .filter(|(_, it)| (it.region, it.from, it.event) == (region, state, event))
            .peekable();
        facts.extend(waiting.peek().is_none().then(|| ("sneak-path", format!("{region} {state} {event}"))));
        for (id, arrow) in waiting {
            let value = |at: usize| arrow.clauses[at].1(before.n, x);
            for at in (0..arrow.clauses.len())
                .filter(|&at| arrow.holds(value) != arrow.holds(|other| value(other) != (other == at)))
            {
                facts.insert(("full-predicate", format!("{id} {at} {}", value(at))));
            }
            if arrow.holds(value) {
                taken.push(id);
                break;
            }
        }
    }
    facts.retain(|fact| fact.0 != "sneak-path" || taken.is_empty());
    for &id in &taken {
        let arrow = &arrows[id];
        let last = after.last[arrow.region].replace(id);
        facts.insert(("transition", id.to_string()));
        facts.extend(last.map(|last| ("transition-pair", format!("{last} {id}"))));
        // In a flat chart, each transition defines every state and uses its source and the chart.
        let mut uses = vec![("source", last), ("chart", last)];
        let reads_n = arrow
            .clauses
            .iter()
            .map(|it| it.0)
            .chain(arrow.action.map(|it| it.0))
            .any(|text| text.contains('n'));
        uses.extend(reads_n.then_some(("n", before.last_definition)));
        for (item, definition) in uses {
            facts.extend([
                ("all-uses", format!("{item} {definition:?} {id}")),
                ("all-defs", format!("{item} {definition:?}")),
            ]);
        }
        after.states[arrow.region] = arrow.to;
        if let Some(action) = arrow.action {
            (after.n, after.last_definition) =
                (Some(action.1(after.n, x)).filter(|n| (0..=3).contains(n))?, Some(id));
        }
    }
    if !taken.is_empty() {
        facts.insert(("global-transition", format!("{:?} {taken:?}", before.states)));
        after.path =
            after.path.filter(|path| path.len() < 3).map(|path| [path, vec![taken.clone()]].concat());
        facts.extend(after.path.as_ref().map(|path| ("path", format!("{path:?}"))));
        note_states(&after, &mut facts);
    }
    all.append(&mut facts);
    Some((after, taken.is_empty()))
}

fn brute_force(regions: usize, arrows: &[Arrow]) -> Facts {
    let mut facts = Facts::new();
    let (mut pending, mut seen) = (vec![start(regions, &mut facts)], BTreeSet::new());
    let events: BTreeSet<_> = arrows.iter().map(|arrow| arrow.event).collect();
    while let Some(before) = pending.pop() {
        for (event, x) in events.iter().flat_map(|&event| (0..=5).map(move |x| (event, x))) {
            pending.extend(
                step(arrows, &before, event, x, &mut facts)
                    .map(|it| it.0)
                    .filter(|after| seen.insert(after.clone())),
            );
        }
    }
    facts
}

#[test]
fn each_suite_covers_exactly_what_brute_force_can_reach() {
    let (restrictions, bounds) = (Restrictions::default(), Bounds { path_length: 3, ..Bounds::default() });
    let mut infeasible = 0;
    for seed in 0..std::env::var("CHARTS").map_or(60, |count| count.parse().unwrap()) {
        let (regions, arrows) = random_chart(&mut ChaCha8Rng::seed_from_u64(seed));
        let ((chart, system), reachable) = (model(regions, &arrows), brute_force(regions, &arrows));
        let generator = Generator::new(&system, &restrictions, &bounds);
        for name in CRITERIA.into_iter().chain(["round-trip", "all-du-paths"]) {
            let criterion = format!("statechart:{name}").parse().unwrap();
            if !generator.applies(criterion) {
                continue;
            }
            let suite = generator.generate(criterion, &Options { seed, ..Options::default() }).unwrap();
            let mut covered = Facts::new();
            for test in &suite.tests {
                let mut situation = start(regions, &mut covered);
                for predicted in &test.steps {
                    let event = system.operations[predicted.call.operation].name[1..].parse().unwrap();
                    let Value::Int(x @ 0..=5) = predicted.call.args[0] else { panic!("{chart}") };
                    let (after, is_refused) =
                        step(&arrows, &situation, event, x as i32, &mut covered).expect(&chart);
                    let states: Vec<_> = after
                        .states
                        .iter()
                        .enumerate()
                        .map(|(region, state)| format!("r{region}s{state}"))
                        .collect();
                    assert_eq!(Speller::new(&system, test.setup).states(&predicted.after), states, "{chart}");
                    assert_eq!(predicted.after.objects[0].variables, [Value::Int(after.n.into())], "{chart}");
                    assert_eq!(predicted.reply == Reply::Refused, is_refused, "{chart}");
                    situation = after;
                }
            }
            assert_eq!(suite.goals.undecided, 0, "{name} of\n{chart}");
            if CRITERIA.contains(&name) && (regions == 1 || !name.starts_with("all-")) {
                let own =
                    |facts: &Facts| facts.iter().filter(|fact| fact.0 == name).cloned().collect::<Vec<_>>();
                assert_eq!(own(&covered), own(&reachable), "{name} of\n{chart}");
                assert_eq!(suite.goals.covered as usize, own(&reachable).len(), "{name} of\n{chart}");
                infeasible += suite.goals.infeasible;
            }
        }
    }
    assert!(infeasible > 500, "the charts must put proofs to the test");
}

/// The length of the shortest closed tour, with surplus matched to deficit in every possible way.
fn postman_tour(states: usize, arrows: &[(usize, usize)]) -> usize {
    let (mut distance, mut surplus) = (vec![vec![usize::MAX / 4; states]; states], vec![0i32; states]);
    for &(from, to) in arrows {
        distance[from][to] = 1;
        surplus[to] += 1;
        surplus[from] -= 1;
    }
    for (via, from, to) in (0..states.pow(3)).map(|n| (n / states / states, n / states % states, n % states))
    {
        distance[from][to] = distance[from][to].min(distance[from][via] + distance[via][to]);
    }
    let units = |sign: i32| {
        (0..states).flat_map(|state| vec![state; (sign * surplus[state]).max(0) as usize]).collect::<Vec<_>>()
    };
    let (sources, sinks) = (units(1), units(-1));
    let mut best = vec![0; 1 << sinks.len()];
    for used in 1..best.len() {
        let source = sources[used.count_ones() as usize - 1];
        let options = (0..sinks.len()).filter(|at| used >> at & 1 == 1);
        best[used] = options.map(|at| best[used ^ 1 << at] + distance[source][sinks[at]]).min().unwrap();
    }
    arrows.len() + best[best.len() - 1]
}

#[test]
fn transition_coverage_takes_no_more_steps_than_the_postman() {
    for seed in 0..100 {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let states = rng.random_range(2..=14);
        let mut arrows: Vec<_> = (0..states).map(|from| (from, (from + 1) % states)).collect();
        arrows.extend((0..12).map(|_| (rng.random_range(0..states), rng.random_range(0..states))));
        let text: String = arrows
            .iter()
            .enumerate()
            .map(|(at, (from, to))| format!("s{from} --> s{to} : e{at}\n"))
            .collect();
        let suite = suite(&system(&format!("[*] --> s0\n{text}")), "statechart:transition");
        let steps = suite.tests.iter().flat_map(|test| &test.steps);
        assert_eq!(
            steps.clone().map(|step| step.call.operation).collect::<BTreeSet<_>>().len(),
            arrows.len()
        );
        assert!(steps.count() <= postman_tour(states, &arrows), "{text}");
    }
}
