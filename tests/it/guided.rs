//! `guided:mutants`: its guarantee, checked against the kill matrix, and its independence of how it is run.

use std::collections::BTreeSet;

use mutarena::analyze::{Oracle, SubjectResults, SuiteRecord, TestIndex};
use mutarena::mutate::Origin;
use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const GUIDED: &str = "guided:mutants";

/// No call is ever refused. The model knows nothing of the bonus, so no criterion has a goal that earns it.
const CARD: &[(&str, &str)] = &[
    ("mutarena.toml", "suites = ['statechart', 'class']\n[classes.Card]\nobserve = ['self.bonus()']\n"),
    (
        "card.puml",
        "@startuml\nclass Card {\n  stamp(cups: 0..=9)\n  flip()\n}\n@enduml\n@startuml Card\n[*] --> Front\n\
         Front --> Back : flip\nBack --> Front : flip\n@enduml\n",
    ),
    (
        "src/lib.rs",
        "#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum State { #[default] Front, Back }

#[derive(Default)]
pub struct Card { state: State, stamps: u32, bonus: u32 }

impl Card {
    pub fn state(&self) -> State { self.state }

    pub fn bonus(&self) -> u32 { self.bonus }

    pub fn flip(&mut self) {
        self.state = if self.state == State::Front { State::Back } else { State::Front };
    }

    pub fn stamp(&mut self, cups: u32) {
        if self.state == State::Back && cups > 2 {
            self.stamps += 1;
        }
        if self.stamps == 9 {
            self.stamps = 0;
            self.bonus += cups * 2;
        }
    }
}
",
    ),
];

type Kills = BTreeSet<usize>;

/// Of the mutants that a guided suite saw.
fn kills(results: &SubjectResults, tests: impl IntoIterator<Item = TestIndex> + Clone) -> Kills {
    let is_killed = |&at: &usize| {
        let (mutant, cells) = (&results.mutants[at], results.matrix.rows[at].cells());
        let detects = |test| cells.is_some_and(|cells| cells.is_detected_by(test, Oracle::HEADLINE));
        mutant.origin == Origin::Operator
            && !results.held_out.contains(&mutant.id)
            && tests.clone().into_iter().any(detects)
    };
    (0..results.mutants.len()).filter(is_killed).collect()
}

fn tests_of<'a>(suites: impl IntoIterator<Item = &'a SuiteRecord>) -> Vec<TestIndex> {
    suites.into_iter().flat_map(|suite| &suite.tests).map(|member| member.test).collect()
}

fn steps(results: &SubjectResults, tests: &[TestIndex]) -> u64 {
    tests.iter().map(|&test| results.tests[test].cost()).sum()
}

fn suite<'a>(results: &'a SubjectResults, name: &str) -> &'a SuiteRecord {
    results.chosen_suites().find(|suite| suite.name == name).unwrap()
}

/// The steps of the tests that are taken by most new kills for each step.
fn greedy_steps(results: &SubjectResults, tests: &[TestIndex]) -> u64 {
    let mut left: Vec<_> =
        tests.iter().map(|&test| (kills(results, [test]), results.tests[test].cost())).collect();
    let worth = |(kills, cost): &(Kills, u64)| kills.len() as f64 / *cost as f64;
    let mut total = 0;
    while let Some((taken, cost)) = left.iter().max_by(|a, b| worth(a).total_cmp(&worth(b))).cloned() {
        total += cost;
        left.iter_mut().for_each(|(kills, _)| kills.retain(|mutant| !taken.contains(mutant)));
        left.retain(|(kills, _)| !kills.is_empty());
    }
    total
}

#[test]
fn it_kills_all_that_the_others_kill_in_fewer_steps_than_their_greedy_reduction() {
    let sandbox = Sandbox::new(&[]);
    let suites = "statechart,collaboration,usecase,class,baseline:random,baseline:reduced-random,guided";
    sandbox
        .mutarena(&format!("demo --suite {suites} --operators paper --guided-steps 200 --controls none"))
        .expect(0, &["their greedy reduction", "held out", "so its score on them is no evidence"]);
    let results = sandbox.results();
    let (record, is_other) = (suite(&results, GUIDED), |it: &&SuiteRecord| it.name != GUIDED);
    let (guided, pool) = (tests_of([record]), tests_of(results.chosen_suites().filter(is_other)));
    assert!(kills(&results, guided.clone()).is_superset(&kills(&results, pool.clone())));
    assert!(steps(&results, &guided) <= greedy_steps(&results, &pool));

    let standing = record.standing.as_ref().unwrap();
    let strongest = tests_of([suite(&results, &standing.strongest.0)]);
    for (shown, tests) in [(standing.guided, &guided), (standing.strongest.1, &strongest)] {
        assert_eq!(
            (shown.kills as usize, shown.steps),
            (kills(&results, tests.clone()).len(), steps(&results, tests))
        );
    }
    assert!(standing.is_minimal);
    assert_eq!(standing.pooled.kills as usize, kills(&results, pool).len());

    let rows =
        results.mutants.iter().zip(&results.matrix.rows).filter(|(it, _)| it.origin == Origin::Operator);
    assert_eq!(results.held_out.len(), rows.clone().count() / 5);
    let seen = rows.filter(|(mutant, row)| row.cells().is_some() && !results.held_out.contains(&mutant.id));
    assert_eq!(standing.seen as usize, seen.count());
}

#[test]
fn it_kills_what_the_others_miss_and_needs_every_step() {
    let sandbox = Sandbox::new(CARD);
    let options = "--held-out 0 --guided-steps 2000";
    let written =
        sandbox.mutarena(&format!("generate . --suite guided --format json {options}")).expect(0, &[]).stdout;
    let written: Value = serde_json::from_str(&written).unwrap();
    let (mut shorter, mut origins) = (Vec::new(), Vec::new());
    for (number, test) in written["tests"].as_array().unwrap().iter().enumerate() {
        let bare = |step: &Value| json!({"event": step["event"], "args": step["args"]});
        let steps: Vec<Value> = test["steps"].as_array().unwrap().iter().map(bare).collect();
        for dropped in 0..steps.len() {
            let rest = [&steps[..dropped], &steps[dropped + 1..]].concat();
            shorter.push(json!({"steps": rest}));
            origins.push(number);
        }
    }
    sandbox.write("../written.json", &written.to_string());
    sandbox.write("../shorter.json", &json!({"tests": shorter}).to_string());

    let results = sandbox.run(&format!("--suite default,guided,../written.json,../shorter.json {options}"));
    let guided = tests_of([suite(&results, GUIDED)]);
    assert_eq!(guided, tests_of([suite(&results, "imported:written")]));
    let all = kills(&results, guided.clone());
    let others = kills(&results, tests_of(results.chosen_suites().filter(|it| it.calls.is_none())));
    let is_of_bonus = |&at: &usize| results.mutants[at].line == 22;
    assert!(all.is_superset(&others) && all.iter().any(is_of_bonus) && !others.iter().any(is_of_bonus));
    for (origin, variant) in origins.into_iter().zip(tests_of([suite(&results, "imported:shorter")])) {
        let mut tests = guided.clone();
        tests[origin] = variant;
        assert!(!kills(&results, tests).is_superset(&all), "{:?} would do", results.tests[variant].steps);
    }
}

#[test]
fn shards_jobs_and_first_kill_get_the_same_suites_and_a_stored_run_needs_no_search() {
    let sandbox = Sandbox::new(CARD);
    let guided = |options: &str| {
        let results = sandbox.run(&format!("--repeat 2 --guided-steps 100 {options}"));
        let suites = results.chosen_suites().filter(|suite| suite.name == GUIDED);
        (Vec::from_iter(suites.map(|it| (it.calls.clone(), it.standing.clone()))), results.held_out.clone())
    };
    let share = guided("--suite guided,class --shard 2/3 --jobs 1 --first-kill");
    let whole = guided("--suite guided --jobs 3 --controls all");
    assert_eq!(share, whole);
    assert!(whole.0.len() == 2 && !whole.1.is_empty());

    let results = sandbox.results();
    let killed = kills(&results, tests_of([suite(&results, GUIDED)])).pop_first().unwrap();
    sandbox.mutarena(&format!("show {}", results.mutants[killed].id)).expect(0, &[GUIDED]);
    sandbox.mutarena("verify mutarena.out --sample 1").expect(0, &[]);
}

#[test]
fn a_failure_of_the_original_that_only_the_search_finds_is_shown_and_left_out() {
    let sandbox = Sandbox::new(CARD);
    sandbox.replace("src/lib.rs", "self.stamps += 1;", "self.stamps += 1;\nassert!(self.stamps < 4);");
    let options = "--suite guided --guided-steps 500 --controls none";
    let exit = sandbox
        .mutarena(&format!("run {options}"))
        .expect(0, &["warning: the original program fails a generated test", "  5. stamp("]);
    assert!(!exit.stderr.contains("  6. "), "{}", exit.stderr);
    let results = sandbox.results();
    assert!(results.caveats.iter().any(|caveat| caveat.contains("5. stamp(")), "{:?}", results.caveats);
    let standing = suite(&results, GUIDED).standing.as_ref().unwrap();
    assert!(standing.guided.kills > standing.pooled.kills);

    sandbox.replace("src/lib.rs", "self.state = if", "assert!(self.bonus > 0);\nself.state = if");
    sandbox.mutarena(&format!("run {options}")).expect(3, &["the original program fails"]);
}

#[test]
fn models_alone_are_not_enough() {
    Sandbox::new(CARD)
        .mutarena("generate card.puml --suite guided")
        .expect(2, &["needs a subject with its crate"]);
}
