//! What each criterion counts as a goal, on models that are small enough to count them from the definitions.

use std::collections::BTreeSet;

use mutarena::generate::{
    Bounds, Criterion, Figure, Generator, Options, Restrictions, SeenCall, measure, reduce,
};
use mutarena::model::step::{Event, Stepper};
use mutarena::model::{Call, ClassId, ObjectId, OperationId, Reply, SetupId, StateId, Value};

use crate::modelling::{shop, uml};
use crate::suites::{class, counts, lines, suite, system, try_suite};

/// Each criterion with its covered and its infeasible goals.
#[track_caller]
fn goals(text: &str, expected: &[(&str, u64, u64)]) {
    let system = system(&text.replace(" | ", "\n"));
    for &(name, covered, infeasible) in expected {
        assert_eq!(counts(&suite(&system, name)), (covered, infeasible, 0), "{name}");
    }
}

#[track_caller]
fn tests(text: &str, name: &str, expected: &[&str]) {
    let system = system(text);
    let mut found = lines(&system, &suite(&system, name));
    found.sort();
    assert_eq!(found, expected);
}

#[test]
fn a_pair_goes_on_from_where_its_first_transition_lands() {
    // `in`, `on`, `tick` and `out` have two followers each, and `back` has `on`, `tick` and `out`.
    goals(
        "[*] --> A | state P { | [*] --> B | [H] --> B | B --> C : on | C : tick / f() | } \
         | A --> P : in | P --> A : out | A --> P[H] : back",
        &[("statechart:state", 4, 0), ("statechart:transition", 5, 0), ("statechart:transition-pair", 11, 0)],
    );
    // `reset` follows all three, and `a` and `b` follow only it.
    goals(
        "[*] --> P | state P { | [*] --> A | A --> A2 : a | -- | [*] --> B | B --> B2 : b | } | P --> P : reset",
        &[
            ("statechart:state", 5, 0),
            ("statechart:transition-pair", 5, 0),
            ("statechart:global-transition", 8, 0),
        ],
    );
    // `up` can follow `set` only once `go` has come between.
    goals(
        "[*] --> A | A --> B : set / n = 0 | B --> B : go / n = 1 | B --> C : up [n == 1]",
        &[("statechart:transition-pair", 3, 1)],
    );
}

const RING: &str = "[*] --> A | A --> B : a | B --> A : b | B --> B : c | B : do / n = 1";

#[test]
fn a_do_action_is_a_global_transition_but_no_step_of_a_path() {
    let paths = 1 + 2 + 3 + 5;
    goals(
        RING,
        &[
            ("statechart:global-transition", 4, 0),
            ("statechart:path", paths, 0),
            ("statechart:round-trip", 2, 0),
        ],
    );
    let within = |max_goals| {
        try_suite(&system(&uml("M", RING)), "statechart:path", &Bounds { max_goals, ..Bounds::default() })
    };
    assert_eq!([10, 11].map(|limit| within(limit).is_ok()), [false, true]);
    goals("[*] --> A | A --> B : a", &[("statechart:round-trip", 1, 0)]);
}

#[test]
fn a_sneak_path_is_a_public_event_without_a_transition_and_false_guards_are_extra() {
    let text = "[*] --> A | A --> B : a(x) [x > 3] / raise own | B --> C : b | B : own / f()";
    goals(text, &[("statechart:sneak-path", 4, 0)]);
    let steps =
        suite(&system(&uml("M", text)), "statechart:sneak-path").tests.into_iter().flat_map(|it| it.steps);
    assert_eq!(steps.filter(|step| step.reply == Reply::Refused).count(), 5);
}

#[test]
fn a_clause_is_decisive_exactly_if_turning_it_turns_the_guard() {
    type Guard = fn([bool; 3]) -> bool;
    let guards: [(&str, Guard); 3] = [
        ("a && (b || !c)", |[a, b, c]| a && (b || !c)),
        ("a || b || c", |[a, b, c]| a || b || c),
        ("!(a && b) && c", |[a, b, c]| !(a && b) && c),
    ];
    for (text, guard) in guards {
        let system = class("go(a: bool, b: bool, c: bool)", &format!("[*] --> A\nA --> A : go [{text}]"));
        let stepper = Stepper::new(&system, SetupId::SYSTEM);
        for values in (0..8).map(|bits| [1, 2, 4].map(|bit| bits & bit != 0)) {
            let call = Call {
                receiver: ObjectId(0),
                operation: OperationId(0),
                args: values.map(Value::Bool).into(),
            };
            let trace = stepper.step(&stepper.start().unwrap().after, &call).unwrap().trace;
            let found = trace.iter().filter_map(|event| match event {
                Event::Decisive(site, holds) => Some((site.0.span.text(), *holds)),
                _ => None,
            });
            let turns =
                |&at: &usize| guard(std::array::from_fn(|it| values[it] != (it == at))) != guard(values);
            let expected = (0..3).filter(turns).map(|at| (["a", "b", "c"][at], values[at]));
            assert_eq!(BTreeSet::from_iter(found), expected.collect(), "{text} {values:?}");
        }
        assert_eq!(counts(&suite(&system, "statechart:full-predicate")), (6, 0, 0));
    }
    goals("[*] --> A | A --> A : go(x) [x > 5 && x > 3]", &[("statechart:full-predicate", 3, 1)]);
}

/// In a flat chart each transition also uses two states, its source and the root, which the one before defines.
#[test]
fn a_definition_reaches_a_use_until_another_takes_its_place() {
    let fork = |left, right| {
        format!(
            "[*] --> A | A --> B : set / n = 1 | B --> C : left {left} | B --> C : right / {right} | C --> D : read [n == 1]"
        )
    };
    goals(
        &fork("", "n = 0"),
        &[("statechart:all-uses", 8 + 1, 2 + 1), ("statechart:all-defs", 6 + 1, 2 + 1)],
    );
    goals(
        &fork("[n == 0]", "n = 1"),
        &[("statechart:all-uses", 6 + 1, 4 + 2), ("statechart:all-du-paths", 6 + 1, 4 + 2)],
    );
    goals(
        "[*] --> A | A --> B : set / n = 1 | B --> B : spin | B --> C : read / if 1 > 0 { m = n }",
        &[("statechart:all-du-paths", 10 + 1, 0)],
    );
}

#[test]
fn a_path_of_messages_chooses_at_refusals_and_conditions() {
    goals(
        &shop(
            "buyer -> till : pay(sum) | till -> card : ok = charge(sum) | opt ok | till -> printer : print() | end",
        ),
        &[
            ("collaboration:message-path", 2, 0),
            ("collaboration:all-path", 2, 2),
            ("collaboration:all-transition", 5, 0),
        ],
    );
    goals(
        "actor u | u -> a : go | loop 2 | a -> b : f | end | opt it is late | a -> b : g | end",
        &[("collaboration:all-path", 2, 0)],
    );
}

#[test]
fn each_branch_of_an_expression_or_a_contract_is_a_choice_except_for_message_paths() {
    let sign = "sign(x: i8): i8 = if x < 0 { -1 } else if x == 0 { 0 } else { 1 }";
    let contract = "sign(x: i8): i8 | post: if x < 0 then result = -1 else if x = 0 then result = 0 else result = 1 endif endif";
    for operation in [sign, contract] {
        let text = uml("", &format!("class M {{ | {operation} | }}"))
            + &uml("ask", "actor u | u -> m : sign(x)")
            + &uml("", "start | :ask; | :sign; | stop");
        goals(
            &text,
            &[
                ("collaboration:message-path", 1, 0),
                ("collaboration:all-path", 3, 0),
                ("class:operation", 3 + 3, 0),
                ("usecase:scenario-sequences", 3 + 3, 0),
            ],
        );
    }
}

#[test]
fn a_postcondition_still_branches_after_its_result() {
    let class =
        "class M { | sign(x: i8): i8 | post: (x < 0 implies result = -1) and (x = 0 implies result = 0) | }";
    goals(class, &[("statechart:objective", 3, 1)]);
}

#[test]
fn an_operation_has_goals_for_its_preconditions_clauses_and_its_parameters_values() {
    goals(
        "class M { | go(a: bool, b: bool) | pre: a or not b | other() | }",
        &[("statechart:objective", 1 + 2, 0)],
    );
    goals(
        "enum K { | X | Y | } | struct P { | o: bool? | } \
         | class M { | go(on: bool, k: K, s: String, x: u8 in [0, 7], y: 1..=5, p: P) | -hidden() | }",
        &[("class:operation", 1 + 2 + 2 + 2 + 3 + 2 + 2, 0)],
    );
}

#[test]
fn an_actor_follows_the_fragments_and_passes_on_replies() {
    let class = uml(
        "",
        "class M <<entry>> { | n: 0..=9 | put(x: 0..=9) | post: n = n@pre + x | get(): 0..=9 = n | }",
    );
    for (messages, expected) in [
        (
            "loop i in 1..=3 | u -> m : put(i) | end | u -> m : r = get() | u -> m : put(r / 2)",
            "put(1) put(2) put(3) get put(3)",
        ),
        (
            "u -> m : put(1) | loop while m.n < 4 | u -> m : put(2) | end | u -> m : get()",
            "put(1) put(2) put(2) get",
        ),
    ] {
        let system = system(&(class.clone() + &uml("s", &format!("actor u | {messages}"))));
        let found = lines(&system, &suite(&system, "collaboration:all-path"));
        assert!(found.iter().any(|test| test.contains(expected)), "{found:?}");
    }
    let choice = "actor u | alt it is late | u -> m : get() | else | u -> m : put(0) | end";
    let system = system(&(class + &uml("s", choice)));
    let found = lines(&system, &suite(&system, "collaboration:all-path")).join(" ");
    assert!(found == "get put(0)" || found == "put(0) get", "{found}");
}

#[test]
fn use_case_criteria_count_ways_rounds_and_use_cases() {
    let body = "if (p?) then | :a; | else | :b; | endif";
    goals(
        &format!("start | repeat | {body} | repeat while (again?) | stop"),
        &[
            ("usecase:all-sequences", 2 + 4 + 8, 0),
            ("usecase:each-choice", 2 * 3, 0),
            ("usecase:scenario", 2 + 4, 0),
            ("usecase:all-use-cases", 2, 0),
        ],
    );
    goals(
        &format!("start | while (more?) | {body} | endwhile | :z; | stop"),
        &[("usecase:scenario", 1 + 2, 0)],
    );
    tests(
        "start\nrepeat\nrepeat\n:a;\nrepeat while (2..2)\n:b;\nrepeat while (2..2)\nstop",
        "usecase:all-sequences",
        &["a a b a a b"],
    );
    tests("(*) --> a\na --> b\nb --> a", "usecase:all-sequences", &["a b a b a b"]);
    tests("start\nif (p?) then\n:a;\nelse\n:b;\nendif\nstop", "usecase:random-sequence", &["a", "b"]);
}

#[test]
fn a_loop_that_the_model_runs_five_times_is_met_by_its_most_rounds() {
    let class = uml("", "class M <<entry>> { | n: 0..=9 | up() | post: n = n@pre + 1 | }");
    for (lines, infeasible) in
        [("while (m.n < 5) | :up; | endwhile", 3), ("repeat | :up; | repeat while (m.n < 5)", 2)]
    {
        let text = class.clone() + &uml("", &format!("start | {lines} | stop"));
        goals(&text, &[("usecase:all-sequences", 1, infeasible)]);
        tests(&text, "usecase:all-sequences", &["up up up up up"]);
    }
}

#[test]
fn unit_tests_merge_only_if_their_messages_and_literals_agree() {
    let merged = |sent: &str, taken: &str| {
        let first =
            "participant u <<driver>> | participant a <<SUT>> | participant b <<stub>> | u -> a : go()";
        let second = "participant a <<driver>> | participant b <<SUT>>";
        let text = uml("one", &format!("{first} | a -> b : {sent}"))
            + &uml("two", &format!("{second} | a -> b : {taken}"));
        suite(&system(&text), "collaboration:merged").goals.total == 1
    };
    for (sent, taken, merges) in [
        ("f(x)", "f(1)", true),
        ("f(1)", "f(_x)", true),
        ("f(true)", "f(false)", false),
        ("f(1)", "f(1, 2)", false),
        ("f() | b --> a : 1", "f() | b --> a : 1", true),
        ("f() | b --> a : 1", "f() | b --> a : 2", false),
        ("f() | a -> b : f()", "f() | a -> b : f()", true),
        ("f() | a -> b : f()", "f()", false),
    ] {
        assert_eq!(merged(sent, taken), merges, "{sent} and {taken}");
    }
}

#[test]
fn a_class_is_tested_alone_and_with_every_call_unless_that_is_ruled_out() {
    let system = system(
        &(uml("", "class Car { | drive() | } | class Door { | open() | shut() | } | Car *-- Door")
            + &uml("Door", "[*] --> Shut | Shut --> Open : open | Open --> Shut : shut")
            + &uml("s", "actor u | u -> car : drive() | car -> door : open()")),
    );
    let made = |restrictions: Restrictions, criterion, through_system| {
        let generator = Generator::new(&system, &restrictions, &Bounds::default());
        lines(&system, &generator.generate(criterion, &Options { seed: 0, through_system }).unwrap())
            .join(" ")
    };
    let (door, none) = (ClassId(1), Restrictions::default);
    assert_eq!(made(none(), Criterion::Transition, false), "open shut");
    assert_eq!(made(none(), Criterion::Transition, true), "drive");
    assert_eq!(
        made(Restrictions { never_alone: [door].into(), ..none() }, Criterion::Transition, false),
        "drive"
    );
    assert_eq!(
        made(Restrictions { never_called: [OperationId(2)].into(), ..none() }, Criterion::Transition, false),
        "open"
    );
    let states = &system.classes[door].chart.as_ref().unwrap().states;
    let shut = StateId::new(states.iter().position(|state| state.name == "Shut").unwrap());
    let unsure = |event| Restrictions { unsure: [(door, shut, event)].into(), ..none() };
    assert_eq!(made(unsure(None), Criterion::SneakPath, false), "open open!");
    assert!(made(unsure(Some(OperationId(1))), Criterion::SneakPath, false).contains("shut!"));
}

#[test]
fn steps_that_only_lead_to_a_goal_are_a_preamble_and_reduced_walks_end_at_their_last_new_path() {
    let chain = system(&uml("M", "[*] --> A | A --> B : a | B --> C : b | B --> D : c"));
    let tests = suite(&chain, "statechart:transition").tests;
    assert_eq!(tests.iter().flat_map(|test| &test.steps).filter(|step| step.is_preamble).count(), 1);
    let reduced = reduce(vec![tests[0].clone(); 3], [vec![1, 1], vec![1, 1], vec![1, 2]]);
    assert_eq!(Vec::from_iter(reduced.tests.iter().map(|test| test.steps.len())), [1, 2]);
}

#[test]
fn a_measured_test_follows_the_chart_through_its_calls_and_its_own_moves() {
    let system = class("a()\nb()\nother()", "[*] --> A\nA --> B : a\nB --> C\nC --> D : b\nD --> A : a");
    let calls = [0, 2, 1].map(|at| SeenCall { operation: OperationId(at), depth: 0 });
    let coverage = measure(&system, &Bounds::default(), &[calls.into()]).unwrap();
    let transitions = coverage.iter().find(|it| it.of == "transitions").unwrap();
    assert!((1..=3).contains(&transitions.at_least) && (transitions.at_most, transitions.total) == (3, 4));
}

#[test]
fn the_flow_graph_says_what_each_global_transition_defines_and_uses() {
    let system = class("n: u8\nk: u8\ngo()", "[*] --> A\nA --> B : go / n = k");
    let drawing = Figure::Flow.draw(&system, &Bounds::default()).unwrap().remove(0);
    assert_eq!(drawing.nodes[1..], ["A", "B", "go\ndef: n, M, A, B\nuse: k, M, A"]);
    assert_eq!(Vec::from_iter(drawing.arrows.iter().map(|it| (it.0, it.1))), [(0, 1), (1, 3), (3, 2)]);
}
