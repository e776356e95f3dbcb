//! The search: data, boundaries, preambles, proofs, bounds and seeds.

use mutarena::generate::{
    Bounds, Criterion, GenerateError, Generator, Obstacle, Options, Restrictions, Speller, Suite,
};
use mutarena::model::{OperationId, Reply, System, TransitionId, load, load_text};

pub fn system(text: &str) -> System {
    let text =
        if text.contains("@startuml") { text.to_owned() } else { format!("@startuml M\n{text}\n@enduml") };
    load_text(&text).unwrap_or_else(|error| panic!("{error}")).system
}

/// A class `M` with these members and this chart.
pub fn class(members: &str, chart: &str) -> System {
    system(&format!("@startuml\nclass M {{\n{members}\n}}\n@enduml\n@startuml M\n{chart}\n@enduml"))
}

pub fn try_suite(system: &System, name: &str, bounds: &Bounds) -> Result<Suite, GenerateError> {
    Generator::new(system, &Restrictions::default(), bounds)
        .generate(name.parse().unwrap(), &Options::default())
}

pub fn suite(system: &System, name: &str) -> Suite {
    try_suite(system, name, &Bounds::default()).unwrap()
}

/// Each test as one line, with `!` after a refused call.
pub fn lines(system: &System, suite: &Suite) -> Vec<String> {
    let line = |test: &mutarena::generate::Test| {
        let call = |step: &mutarena::generate::Step| {
            let text = Speller::new(system, test.setup).call(&step.call).replace("()", "");
            if step.reply == Reply::Refused { text + "!" } else { text }
        };
        test.steps.iter().map(call).collect::<Vec<_>>().join(" ")
    };
    suite.tests.iter().map(line).collect()
}

/// Covered, infeasible and undecided.
pub fn counts(suite: &Suite) -> (u64, u64, u64) {
    assert_eq!(suite.goals.total, suite.goals.covered + suite.goals.infeasible + suite.goals.undecided);
    (suite.goals.covered, suite.goals.infeasible, suite.goals.undecided)
}

fn transitions(system: &System) -> Vec<String> {
    let suite = suite(system, "statechart:transition");
    assert_eq!(suite.goals.covered, suite.goals.total, "{:?}", suite.open);
    lines(system, &suite)
}

fn question_checker() -> System {
    load(&["subjects/question-checker/models".into()]).unwrap().system
}

fn regions(count: usize) -> System {
    let region = |r: usize| {
        let ring = (0..5).map(|s| format!("r{r}s{s} --> r{r}s{} : e{r}_{s}\n", (s + 1) % 5));
        format!("[*] --> r{r}s0\n{}", ring.collect::<String>())
    };
    system(&format!("[*] --> On\nstate On {{\n{}}}", (0..count).map(region).collect::<Vec<_>>().join("--\n")))
}

#[test]
fn a_boundary_is_tried_inside_and_refused_outside() {
    let system = class("go(x: i32)", "[*] --> A\nA --> B : go(x) [x > 3]");
    let tests = transitions(&system).join(" ");
    assert!(tests == "go(3)! go(4)" || tests == "go(4) go(3)!", "{tests}");
}

#[test]
fn restrictions_keep_refusals_and_departures_out() {
    let system = class("go(x: i32)\nstop()", "[*] --> A\nA --> B : go(x) [x > 3]\nB --> A : stop");
    let chart = system.classes[0].chart.as_ref().unwrap();
    let (stop, _) =
        TransitionId::enumerate(&chart.transitions).find(|(_, it)| it.span.text().contains("stop")).unwrap();
    let restrictions = Restrictions {
        never_refused: [OperationId(0)].into(),
        departures: [(mutarena::model::ClassId(0), stop)].into(),
        ..Restrictions::default()
    };
    let generator = Generator::new(&system, &restrictions, &Bounds::default());
    let suite = generator.generate(Criterion::Transition, &Options::default()).unwrap();
    assert_eq!((lines(&system, &suite), counts(&suite)), (vec!["go(4)".to_owned()], (1, 1, 0)));
}

#[test]
fn guards_over_wide_ranges_are_solved() {
    for (guard, call) in [
        ("a + b == 1000 && a > b", "go(501, 499)"),
        ("3 * a - 7 * b == 1 && a >= 1000000 && a < 1000007", "go(1000004, 428573)"),
        ("a % 1000 == 999 && a / 1000 == 77 && b == -a", "go(77999, -77999)"),
        ("a * b == 391 && a > 1 && b > a", "go(17, 23)"),
    ] {
        let system = class("go(a: i64, b: i64)", &format!("[*] --> A\nA --> B : go(a, b) [{guard}]"));
        let tests = transitions(&system).join(" ");
        assert!(
            tests.split_inclusive(')').any(|it| it.trim_start_matches(['!', ' ']) == call),
            "{guard}: {tests}"
        );
    }
}

#[test]
fn strings_options_and_lists_are_solved() {
    let system = class(
        "go(name: String, pin: Option<u16>, xs: Vec<u8, 9>)",
        "[*] --> A\nA --> B : go(name, pin, xs) [name.len() == 8 && pin == Some(4711) && xs.len() == 2 && xs[1] == 200]",
    );
    let test = &transitions(&system)[0];
    assert!(test.starts_with("go(\"xxxxxxxx\", Some(4711), [") && test.ends_with(", 200])"), "{test}");
}

#[test]
fn a_sum_that_would_overflow_in_rust_is_never_asked_for() {
    let system =
        class("go(a: u8, b: u8)", "[*] --> A\nA --> A : go(a, b) [a + b > 9]\nA --> A : go(a, b) [else]");
    for step in suite(&system, "baseline:random").tests.iter().flat_map(|test| &test.steps) {
        let [mutarena::model::Value::Int(a), mutarena::model::Value::Int(b)] = step.call.args[..] else {
            panic!()
        };
        assert!(a + b <= 255);
    }
}

#[test]
fn values_that_earlier_steps_store_are_solved() {
    let system = class(
        "x: i32 = 0\ny: i32 = 0\nset_x(v: i32)\nset_y(v: i32)\ngo()",
        "[*] --> A\nA --> B : set_x(v) / x = v\nB --> C : set_y(v) / y = 2 * v\nC --> D : go [x + y == 123456 && x - y == 1000]",
    );
    assert_eq!(transitions(&system), ["set_x(62228) set_y(30614) go"]);
}

#[test]
fn counters_are_pumped_one_after_another() {
    let system = class(
        "m: u32 = 0\nn: u32 = 0\nk: u32 = 0\na()\nb()\nc()\ngo()",
        "[*] --> A\nA --> A : a / m += 1\nA --> A : b / n += 1\nA --> A : c / k += 1\nA --> B : go [m >= 500 && n >= 300]",
    );
    let steps: usize =
        suite(&system, "statechart:transition").tests.iter().map(|test| test.steps.len()).sum();
    assert!((802..=810).contains(&steps), "{steps}");
}

#[test]
fn goals_are_proved_infeasible_where_states_are_endless() {
    let members = "n: i64 = 0\nopen: bool = false\ntick()\ngo(x: i32)\nflip()";
    for dead in ["A --> B : go(x) [n < 0]", "A --> B : go(x) [x > 5 && x < 6]", "B --> A : go(x)"] {
        let system = class(members, &format!("[*] --> A\nA --> A : tick / n += 1\n{dead}"));
        assert_eq!(counts(&suite(&system, "statechart:transition")), (1, 1, 0), "{dead}");
    }
    let chart = "[*] --> A\nA --> A : tick / n += 1\nA --> C : flip / open = true\nA --> B : go(x) [open]";
    assert_eq!(counts(&suite(&class(members, chart), "statechart:transition")), (2, 1, 0));
}

#[test]
fn a_counter_that_only_rises_leaves_room_for_proofs() {
    let members = "n: i64 = 0\ntick()\ngo()\nback()";
    let system =
        class(members, "[*] --> A\nA --> A : tick / n += 1\nA --> B : go [n > 2]\nB --> A : back [n == 1]");
    assert_eq!(counts(&suite(&system, "statechart:transition")), (2, 1, 0));
    let system = class(
        members,
        "[*] --> A\nA --> A : tick / n += 1\nA --> B : go [n > 9] / n -= 20\nB --> A : back [n == 1]",
    );
    assert_eq!(counts(&suite(&system, "statechart:transition")), (3, 0, 0));
}

#[test]
fn delivering_an_asynchronous_message_is_a_step_and_no_choice() {
    let system = system("actor u\nu -> a : 1: go()\na ->> b : 1.1: ping()\na ->> c : 1.2: pong()");
    let suite = suite(&system, "collaboration:all-path");
    assert_eq!((counts(&suite), suite.tests[0].steps.len()), ((1, 0, 0), 3));
}

#[test]
fn the_longest_guard_that_can_be_read_is_solved() {
    let guard = format!("x{} == 500", " + 1".repeat(250));
    assert_eq!(
        transitions(&class("go(x: i32)", &format!("[*] --> A\nA --> B : go(x) [{guard}]"))),
        ["go(250)"]
    );
}

#[test]
fn a_goal_past_the_search_is_undecided_and_names_its_guard() {
    let system =
        class("n: u64 = 0\ntick()\ngo()", "[*] --> A\nA --> A : tick / n += 1\nA --> B : go [n >= 900]");
    let suite =
        try_suite(&system, "statechart:transition", &Bounds { max_search: 1_000, ..Bounds::default() })
            .unwrap();
    assert_eq!(counts(&suite), (1, 0, 1));
    assert_eq!(
        (suite.open[0].obstacle, suite.open[0].blocker.as_ref().unwrap().text()),
        (Some(Obstacle::Search), "n >= 900")
    );
}

#[test]
fn a_guard_on_an_unknown_reply_is_undecided_and_never_predicted() {
    let system = system(
        "@startuml\nclass M <<entry>> {\ngo()\n}\nclass Die {\nroll(): u8\n}\nM *-- Die : die\n@enduml
         @startuml M\n[*] --> A\nA --> B : go [eyes == 6]\n@enduml
         @startuml go\nactor user\nuser -> m : 1: go()\nm -> die : 1.1: eyes = roll()\n@enduml",
    );
    let suite = suite(&system, "statechart:transition");
    assert_eq!(
        (suite.tests.len(), counts(&suite), suite.open[0].obstacle),
        (0, (0, 0, 1), Some(Obstacle::Unknown))
    );
}

#[test]
fn a_call_refused_on_a_reply_undoes_its_nested_messages() {
    let system = system(
        "@startuml\nclass M <<entry>> {\ngo(x: 0..=1)\n}\nclass Part {\ntake(x: 0..=1): bool\n}\nM *-- Part : part\n@enduml
         @startuml M\n[*] --> A\nA --> B : go(x) [ok]\n@enduml
         @startuml Part\n[*] --> Full\nFull --> Empty : take(x) / return x == 1\n@enduml
         @startuml go\nactor user\nuser -> m : 1: go(x)\nm -> part : 1.1: ok = take(x)\n@enduml",
    );
    let suite = suite(&system, "statechart:sneak-path");
    let test = suite
        .tests
        .iter()
        .find(|test| test.setup.index() == 0 && test.steps[0].reply == Reply::Refused)
        .unwrap();
    assert_eq!(Speller::new(&system, test.setup).states(&test.steps[0].after), ["A", "Full"]);
}

#[test]
fn no_test_is_longer_than_the_limit() {
    let bounds = Bounds { max_length: 4.try_into().ok(), ..Bounds::default() };
    let suite = try_suite(&regions(2), "statechart:transition", &bounds).unwrap();
    assert!(suite.tests.iter().all(|test| test.steps.len() <= 4));
    assert_eq!((counts(&suite), suite.open[0].obstacle), ((8, 0, 2), Some(Obstacle::Length)));
}

#[test]
fn twenty_regions_are_covered_without_listing_their_configurations() {
    let system = regions(20);
    let suite = suite(&system, "statechart:transition");
    assert_eq!(counts(&suite), (100, 0, 0));
    assert_eq!(suite.tests.iter().map(|test| test.steps.len()).sum::<usize>(), 100);
    let bounds = Bounds { max_goals: 500, ..Bounds::default() };
    let Err(GenerateError::PastBounds(error)) = try_suite(&system, "statechart:configuration", &bounds)
    else {
        panic!()
    };
    assert!(
        error.message.contains("up to 95367431640625 configurations")
            && error.message.contains("--max-goals")
    );
}

#[test]
fn criteria_that_explode_state_their_count() {
    let messages: String =
        (0..40).map(|at| format!("a -> b : 1.{} [x == {at}]: m{at}()\n", at + 1)).collect();
    let paths = system(&format!("actor u\nu -> a : 1: go(x)\n{messages}"));
    let sequences = system("start\nrepeat\nif (p?) then\n:a;\nelse\n:b;\nendif\nrepeat while (again?)\nstop");
    let bounds = Bounds { loop_rounds: 40, ..Bounds::default() };
    for (system, name, count) in
        [(&paths, "collaboration:all-path", 1u64 << 40), (&sequences, "usecase:all-sequences", (1 << 41) - 2)]
    {
        let Err(GenerateError::PastBounds(error)) = try_suite(system, name, &bounds) else {
            panic!("{name}")
        };
        assert!(error.message.contains(&format!("there are {count} ")), "{error}");
    }
    assert_eq!(counts(&try_suite(&sequences, "usecase:all-use-cases", &bounds).unwrap()), (2, 0, 0));
    assert_eq!(counts(&suite(&paths, "collaboration:all-transition")), (121, 0, 0));
}

#[test]
fn every_suite_replays_and_no_test_is_a_prefix_of_another() {
    let (system, restrictions) = (question_checker(), Restrictions::default());
    let generator = Generator::new(&system, &restrictions, &Bounds::default());
    for (criterion, through_system) in
        generator.default_suites().into_iter().flat_map(|it| [(it, false), (it, true)])
    {
        let suite = generator.generate(criterion, &Options { seed: 7, through_system }).unwrap();
        assert!(suite.goals.undecided == 0 && !suite.tests.is_empty(), "{criterion}");
        let mut all = Vec::new();
        for test in &suite.tests {
            assert!(!through_system || test.setup.index() == 0);
            let calls: Vec<_> = test.steps.iter().map(|step| step.call.clone()).collect();
            let again = generator.replay(test.setup, &calls).unwrap();
            assert!(
                again
                    .steps
                    .iter()
                    .zip(&test.steps)
                    .all(|(a, b)| (&a.reply, &a.after) == (&b.reply, &b.after))
            );
            all.push((test.setup, calls));
        }
        all.sort();
        assert!(
            all.windows(2).all(|pair| pair[0].0 != pair[1].0 || !pair[1].1.starts_with(&pair[0].1)),
            "{criterion}"
        );
    }
}

#[test]
fn a_suite_depends_on_its_seed_and_not_on_what_was_generated_before() {
    let (system, restrictions) = (question_checker(), Restrictions::default());
    let make = |generator: &Generator, criterion, seed| {
        lines(&system, &generator.generate(criterion, &Options { seed, ..Options::default() }).unwrap())
    };
    let used = Generator::new(&system, &restrictions, &Bounds::default());
    let criteria =
        [Criterion::Random, Criterion::AllSequences, Criterion::AllPath, Criterion::TransitionPair];
    let others = std::thread::scope(|scope| {
        criteria
            .map(|it| {
                scope.spawn({
                    let used = &used;
                    move || make(used, it, 2)
                })
            })
            .map(|it| it.join().unwrap())
    });
    for (criterion, other) in criteria.into_iter().zip(others) {
        let fresh = make(&Generator::new(&system, &restrictions, &Bounds::default()), criterion, 1);
        assert_eq!(make(&used, criterion, 1), fresh);
        assert_ne!(other, fresh);
    }
}

#[test]
fn random_walks_cost_what_is_asked_and_are_reduced_to_their_distinct_paths() {
    let (system, restrictions) = (question_checker(), Restrictions::default());
    let generator = Generator::new(&system, &restrictions, &Bounds { random_steps: 93, ..Bounds::default() });
    let random = generator.generate(Criterion::Random, &Options::default()).unwrap();
    assert_eq!(random.tests.iter().flat_map(|test| &test.steps).count(), 93);

    let tests = generator.tests_to_reduce(0).unwrap();
    let by_operation: Vec<Vec<u64>> = tests
        .iter()
        .map(|test| test.steps.iter().map(|step| step.call.operation.0.into()).collect())
        .collect();
    let reduced = mutarena::generate::reduce(tests, by_operation);
    assert_eq!(reduced.tests.iter().flat_map(|test| &test.steps).filter(|step| !step.is_preamble).count(), 5);
}

#[test]
fn generate_writes_a_file_and_refuses_bad_requests_with_code_2() {
    let dir = tempfile::tempdir().unwrap();
    let (model, out) = ("tests/fixtures/techniques/coffee.puml", dir.path().join("suite.json"));
    let run = |args: &[&str]| {
        let output = std::process::Command::new(env!("CARGO_BIN_EXE_mutarena"))
            .args(["generate", model])
            .args(args)
            .output()
            .unwrap();
        (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
    };
    assert_eq!(
        run(&["--suite", "statechart", "--format", "json", "--out", out.to_str().unwrap()]),
        (0, String::new())
    );
    let json: serde_json::Value = serde_json::from_slice(&std::fs::read(out).unwrap()).unwrap();
    assert_eq!(json["tests"][0]["steps"][2]["states"], serde_json::json!(["Busy", "Empty"]));
    for (args, cause) in [
        (&["--suite", "statechart:transitoin"][..], "did you mean `statechart:transition`?"),
        (&["--suite", "usecase"], "needs an activity diagram"),
        (&["--suite", "statechart:path", "--path-length", "30"], "lower `--path-length`"),
    ] {
        let (code, error) = run(args);
        assert!(code == 2 && error.contains(cause), "{error}");
    }
}

#[test]
fn a_threshold_is_refused_one_short_and_taken_when_reached() {
    let chart = "@startuml\n[*] --> A : / x = 0\nA --> A : inc / x += 1\nA --> B : go [x > 3]\n@enduml";
    let (system, restrictions) = (mutarena::model::load_text(chart).unwrap().system, Restrictions::default());
    let suite = Generator::new(&system, &restrictions, &Bounds::default())
        .generate(Criterion::Transition, &Options::default())
        .unwrap();
    let names = suite
        .tests
        .iter()
        .flat_map(|test| &test.steps)
        .map(|step| system.operations[step.call.operation].name.as_str());
    assert_eq!(names.collect::<Vec<_>>(), ["inc", "inc", "inc", "go", "inc", "go"]);
}

#[test]
fn a_guard_that_reads_a_reply_spoils_no_proof() {
    let system = system(
        "@startuml\nclass Gate <<entry>> {\nenter(n: 0..=9)\n}\nclass Lock {\nfits(n: 0..=9): bool = n > 9\n}\n\
        Gate *-- Lock : lock\n@enduml\n\
        @startuml Gate\n[*] --> Shut\nShut --> Open : enter(n) [ok]\nShut --> Shut : enter(n) [!ok]\n@enduml\n\
        @startuml enter\nactor user\nuser -> gate : enter(n)\ngate -> lock : ok = fits(n)\n@enduml",
    );
    assert_eq!(counts(&suite(&system, "statechart:transition")), (1, 1, 0));
}

#[test]
fn a_call_is_solved_once_for_all_states_of_the_objects_that_it_leaves_alone() {
    let system = system(
        "@startuml\nclass Dial {\nat: 0..=199\nturn()\n}\nclass Safe {\ntry_code(a: 0..=63, b: 0..=9)\npeek()\n}\n\
        Safe --> Dial : dial\n@enduml\n\
        @startuml Dial\n[*] --> Free\nFree : turn / at += 1\n@enduml\n\
        @startuml Safe\n[*] --> Shut\nShut --> Open : try_code(a, b) [a * b == 67]\n\
        Shut --> Seen : peek [dial.at == 20]\n@enduml",
    );
    let bounds = Bounds { max_search: 3_000, ..Bounds::default() };
    let options = Options { through_system: true, ..Options::default() };
    let suite = Generator::new(&system, &Restrictions::default(), &bounds)
        .generate(Criterion::Transition, &options)
        .unwrap();
    // The proof visits all 200 places of the dial. `peek` reads it, so one place's answer is not another's.
    assert_eq!(counts(&suite), (2, 1, 0));
}

#[test]
fn no_list_is_longer_than_its_type_allows() {
    let system = class(
        "go(flags: Vec<bool, 1>)",
        "[*] --> A\nA --> B : go(flags) [flags.len() >= 2]\nA --> A : go(flags)",
    );
    assert_eq!(counts(&suite(&system, "statechart:transition")), (1, 1, 0));
}

#[test]
fn no_test_sends_the_event_that_a_finished_state_raises() {
    let system = mutarena::model::load_files(&[mutarena::source::SourceFile::new(
        "m.scxml",
        r#"<scxml xmlns="http://www.w3.org/2005/07/scxml">
            <state id="Work">
                <state id="Busy"><transition event="finish" target="Over"/></state>
                <final id="Over"/>
                <transition event="done.state.Work" target="Rest"/>
            </state>
            <state id="Rest"/>
        </scxml>"#,
    )]);
    let system = system.unwrap().system;
    assert_eq!(lines(&system, &suite(&system, "statechart:sneak-path")), ["finish finish!"]);
}
