//! The published techniques, on their own examples.

use mutarena::export::{self, Format, Notation};
use mutarena::generate::{Bounds, Figure, SeenCall, Suite, measure};
use mutarena::model::{OperationId, System, load};

use crate::suites::{class, counts, lines, suite, system, try_suite};

const COFFEE: &str = include_str!("../fixtures/techniques/coffee.puml");
const LINKS: &str = include_str!("../fixtures/techniques/links.puml");
const UNITS: &str = include_str!("../fixtures/techniques/units.puml");

fn exported(system: &System, suite: Suite, format: Format) -> String {
    let mut bytes = Vec::new();
    export::write(&mut bytes, format, system, &[suite]).unwrap();
    String::from_utf8(bytes).unwrap()
}

/// `Hub.go` sends each of `messages`, such as `a.x`, to a part whose chart is a ring of that many states.
fn hub(rings: &[(&str, usize)], messages: &[&str]) -> System {
    let mut text = "@startuml\nclass Hub <<entry>> {\ngo()\n".to_owned();
    rings.iter().for_each(|(name, _)| text += &format!("turn_{name}()\n"));
    text += "}\n";
    rings.iter().for_each(|(name, _)| {
        text += &format!("class Ring{name} {{\nx()\n}}\nHub *-- Ring{name} : {name}\n")
    });
    text += "@enduml\n@startuml go\nactor u\nu -> hub : 1: go()\n";
    messages.iter().zip(1..).for_each(|(name, at)| text += &format!("hub -> {name} : 1.{at}: x()\n"));
    text += "@enduml\n";
    for (name, size) in rings {
        text += &format!(
            "@startuml turn_{name}\nactor u\nu -> hub : 1: turn_{name}()\nhub -> {name} : 1.1: x()\n@enduml\n"
        );
        text += &format!("@startuml Ring{name}\n[*] --> S0\n");
        (0..*size).for_each(|at| text += &format!("S{at} --> S{} : x\n", (at + 1) % size));
        text += "@enduml\n";
    }
    system(&text)
}

#[test]
fn a_guard_forces_a_longer_preamble() {
    let system = system(COFFEE);
    assert_eq!(lines(&system, &suite(&system, "statechart:state")), ["power_on inc coffee"]);
    let configurations = suite(&system, "statechart:configuration");
    assert_eq!(
        (counts(&configurations), lines(&system, &configurations)),
        ((5, 0, 0), vec!["power_on inc coffee".into()])
    );
}

#[test]
fn coffee_without_money_is_proved_infeasible() {
    let suite = suite(&system(COFFEE), "statechart:global-transition");
    assert_eq!((suite.goals.total, suite.goals.undecided), (19, 0));
    assert!(suite.open.iter().any(|goal| goal.name == "CVM: Idle+Empty -coffee [money > 0]-> Busy+Empty"));
}

#[test]
fn a_round_trip_goes_round_the_cycles_that_its_guards_wait_for() {
    let system = class(
        "n: 0..=3 = 0\nup()\ngo()\nback()",
        "[*] --> A\nA --> A : up / n += 1\nA --> B : go [n == 2]\nB --> A : back",
    );
    let suite = suite(&system, "statechart:round-trip");
    assert_eq!((counts(&suite), lines(&system, &suite)), ((2, 0, 0), vec!["up up go back".into()]));
}

#[test]
fn du_paths_take_each_way_from_a_definition_to_a_use() {
    let chart = "[*] --> A\nA --> B : set / n = 1\nB --> C : left\nB --> C : right\nC --> D : read [n == 1]";
    let system = class("n: 0..=1 = 0\nset()\nleft()\nright()\nread()", chart);
    let of_n = |name| suite(&system, name);
    let mut tests = lines(&system, &of_n("statechart:all-du-paths"));
    tests.sort();
    assert_eq!(tests, ["set left read", "set right read"]);
    assert_eq!(of_n("statechart:all-du-paths").goals.total, of_n("statechart:all-uses").goals.total + 1);
}

#[test]
fn objectives_come_from_contracts_and_start_from_the_object_diagram() {
    let system = system(
        "@startuml\nclass Account {\nbalance: 0..=1000 = 0\nwithdraw(amount: 1..=1000): bool\npre: amount <> 13
         post: if amount <= balance@pre then balance = balance@pre - amount and result = true else result = false endif\n}\n@enduml
         @startuml\nobject \"mine : Account\" as mine {\nbalance = 700\n}\n@enduml",
    );
    let objectives = suite(&system, "statechart:objective");
    assert_eq!(counts(&objectives), (2, 0, 0));
    assert_eq!(objectives.tests[0].start.objects[0].variables, [mutarena::model::Value::Int(700)]);
    let bounds = Bounds { max_search: 2_000, ..Bounds::default() };
    let tests = lines(&system, &try_suite(&system, "class:operation", &bounds).unwrap()).join(" ");
    assert!(
        tests.contains("withdraw(1)") && tests.contains("withdraw(1000)") && !tests.contains("(13)"),
        "{tests}"
    );
}

#[test]
fn class_tests_pass_each_category_of_options_and_lists() {
    let system = system("class Desk {\nprint(note: Option<bool>, copies: Vec<u8, 9>)\n}");
    let suite = suite(&system, "class:operation");
    let tests = lines(&system, &suite).join(" ");
    assert_eq!(counts(&suite), (6, 0, 0));
    assert!(
        ["(None", "(Some(", "[])"].iter().all(|part| tests.contains(part))
            && tests.matches(", ").count() > tests.matches("print").count(),
        "{tests}"
    );
}

#[test]
fn independent_messages_give_a_product_of_paths_and_a_maximum_of_runs() {
    let system = hub(&[("a", 2), ("b", 4), ("c", 3)], &["a", "b", "c"]);
    let turns = 2 + 4 + 3;
    assert_eq!(counts(&suite(&system, "collaboration:all-path")), (2 * 4 * 3 + turns, 0, 0));
    let transitions = lines(&system, &suite(&system, "collaboration:all-transition")).join(" ");
    assert_eq!(transitions.matches("go").count(), 4, "{transitions}");
    assert_eq!(counts(&suite(&system, "collaboration:single-path")), (4, 0, 0));
    assert_eq!(counts(&suite(&system, "collaboration:message-path")), (4, 0, 0));
    assert_eq!(counts(&suite(&system, "collaboration:state-activity")), (2 * 4 * 3 + turns, 0, 0));
    let edges = suite(&system, "collaboration:all-transition").goals.total;
    assert_eq!(counts(&suite(&system, "collaboration:n-path")), (edges + 10 + turns, 0, 0));
}

#[test]
fn an_object_that_receives_two_messages_leaves_fewer_paths() {
    assert_eq!(counts(&suite(&hub(&[("a", 3)], &["a", "a"]), "collaboration:all-path")), (3 + 3, 9 - 3, 0));
}

#[test]
fn a_loop_of_messages_runs_never_once_and_more() {
    let system = system(
        "@startuml\nclass A <<entry>> {\ngo(n: 0..=9)\n}\nclass B {\nf()\n}\nA *-- B : b\n@enduml
         @startuml go\nactor u\nu -> a : go(n)\nloop i in 0..n\na -> b : f()\nend\n@enduml",
    );
    let suite = suite(&system, "collaboration:all-path");
    let tests = lines(&system, &suite).join(" ");
    assert!(counts(&suite) == (3, 0, 0) && tests.contains("go(0)") && tests.contains("go(1)"), "{tests}");
}

#[test]
fn the_link_catalogue_has_4_20_16_and_340_sequences() {
    let total = |repeats: &str, name| suite(&system(&LINKS.replace("1..4", repeats)), name).goals.covered;
    assert_eq!([total("1..4", "usecase:all-sequences"), total("1..4", "usecase:each-choice")], [340, 16]);
    assert_eq!(total("1..2", "usecase:all-sequences"), 20);
    let system = system(&LINKS.replace("1..4", "1..1"));
    let once = suite(&system, "usecase:all-sequences");
    let mut tests = lines(&system, &once);
    tests.sort();
    assert_eq!(
        tests,
        ["UC00 UC01 UC00", "UC00 UC02 UC05 UC00", "UC00 UC03 UC05 UC00", "UC00 UC04 UC05 UC00"]
    );
    assert_eq!(
        once.notes,
        ["canonical path of user: (UC00 -> {UC01 | {UC02 | UC03 | UC04} -> UC05})^1 -> UC00"]
    );
}

#[test]
fn an_arrow_puts_conditions_on_test_values() {
    let system = system(
        "@startuml\nclass Shop <<entry>> {\norder(amount: u32)\napprove()\n}\n@enduml
         @startuml\nstart\n:order;\nif (amount > 5000) then (yes)\n:approve;\nendif\nstop\n@enduml",
    );
    let mut tests = lines(&system, &suite(&system, "usecase:all-sequences"));
    tests.sort();
    assert_eq!(tests, ["order(5000)", "order(5001) approve"]);
}

#[test]
fn a_use_case_follows_only_those_that_hand_on_its_variables() {
    let system = system(
        "start\nif (a?) then\n:search;\nnote right: out: found\nelse\n:add;\nendif\nif (b?) then\n:show;\nnote right: in: found\nendif\nstop",
    );
    let suite = suite(&system, "usecase:all-sequences");
    let mut tests = lines(&system, &suite);
    tests.sort();
    assert_eq!((suite.goals.total, tests), (3, vec!["add".to_owned(), "search show".to_owned()]));
}

#[test]
fn in_a_use_case_diagram_variables_decide_what_comes_first() {
    let system = system(
        ":user: --> (show)\n:admin: --> (search)\nnote right of (show) : in: found\nnote right of (search) : out: found",
    );
    assert_eq!(lines(&system, &suite(&system, "usecase:all-sequences")), ["search show"]);
}

#[test]
fn the_test_case_matrix_marks_each_condition_of_each_scenario() {
    let system = load(&["tests/fixtures/techniques/register.md".into()]).unwrap().system;
    let matrix = exported(&system, suite(&system, "usecase:scenario"), Format::Csv);
    let mut reader = csv::Reader::from_reader(matrix.as_bytes());
    let flows = ["Unidentified student", "Quit", "Prerequisites unmet", "Course full", "Schedule conflict"];
    assert!(
        reader.headers().unwrap().iter().skip(3).take(5).eq(flows.map(|flow| format!("not [{flow}]")).iter())
    );
    let row = |row: csv::StringRecord| {
        row.iter().skip(2).take(6).collect::<Vec<_>>().join("|").replace("Register for courses: ", "")
    };
    let mut rows: Vec<_> = reader.records().map(|it| row(it.unwrap())).collect();
    rows.sort();
    assert_eq!(
        rows,
        [
            "basic flow, Course full|V|V|V|V/I|V",
            "basic flow, Prerequisites unmet|V|V|V/I|V|V",
            "basic flow, Quit|V|I|N/A|N/A|N/A",
            "basic flow, Schedule conflict|V|V|V|V|V/I",
            "basic flow, Unidentified student|I|N/A|N/A|N/A|N/A",
            "basic flow|V|V|V|V|V",
        ]
    );
}

#[test]
fn unit_tests_merge_directly_and_through_a_shared_component() {
    let suite = suite(&system(UNITS), "collaboration:merged");
    assert_eq!(counts(&suite), (2, 0, 0));
    let arrows = |note: &String| {
        note.lines()
            .skip(1)
            .filter(|line| !line.starts_with(['p', '@']))
            .collect::<Vec<_>>()
            .join("; ")
            .replace('"', "")
    };
    assert_eq!(
        suite.notes.iter().map(arrows).collect::<Vec<_>>(),
        [
            "title test1 + test4; environment -> comp1 : msg1(); comp1 -> comp2 : msg2(5); comp2 -> log : msg4(); comp1 -> comp2 : msg3()",
            "title test2 + test3; environment -> comp1 : msg9(); comp1 -> comp3 : msg10(); comp3 -> comp2 : msg11(); comp3 -> comp2 : msg14()",
        ]
    );
    assert!(suite.notes[0].contains("\"comp2\" <<SUT>>") && suite.notes[0].contains("\"log\" <<stub>>"));
}

#[test]
fn merging_does_not_depend_on_the_order_of_the_unit_tests() {
    let log = "@startuml test6\nparticipant comp2 <<driver>>\nparticipant log <<SUT>>\ncomp2 -> log : msg4()\nlog -> log : flush()\n@enduml\n";
    let diagrams: Vec<_> = UNITS.split_inclusive("@enduml\n").collect();
    let merged = |order: [usize; 3]| {
        let text = order.map(|at| [diagrams[0], diagrams[3], log][at]).concat();
        let notes = suite(&system(&text), "collaboration:merged").notes;
        notes.iter().flat_map(|note| note.lines().skip(2)).map(str::to_owned).collect::<Vec<_>>()
    };
    assert_eq!(merged([0, 1, 2]).iter().filter(|line| line.ends_with("<<SUT>>")).count(), 3);
    for order in [[0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
        assert_eq!(merged(order), merged([0, 1, 2]));
    }
}

#[test]
fn unit_tests_that_contradict_each_other_are_findings() {
    let swapped = UNITS.replacen("msg2(5)\ncomp1 -> comp2 : msg3()", "msg3()\ncomp1 -> comp2 : msg2(5)", 1);
    for (text, finding) in [
        (UNITS.replacen("msg2(5)", "msg2(6)", 1), "give other values to `msg2`"),
        (swapped, "disagree on the order"),
    ] {
        let suite = suite(&system(&text), "collaboration:merged");
        assert!(
            suite.goals.total == 1
                && suite.notes[0].contains(finding)
                && suite.notes[0].contains("model.puml:"),
            "{:?}",
            suite.notes
        );
    }
}

#[test]
fn a_trace_of_calls_gives_a_range_of_coverage() {
    let system = load(&["subjects/question-checker/models".into()]).unwrap().system;
    let call = |(name, depth): (&str, u32)| {
        let is_named = |it: &mutarena::model::Operation| {
            format!("{}.{}", system.classes[it.class].name, it.name) == name
        };
        SeenCall { operation: OperationId::new(system.operations.iter().position(is_named).unwrap()), depth }
    };
    let login = [
        ("Checker.login", 0),
        ("Accounts.verify", 1),
        ("Session.open", 1),
        ("Quiz.start", 1),
        ("Tracker.clear", 2),
    ];
    let coverage = measure(&system, &Bounds::default(), &[login.map(call).to_vec()]).unwrap();
    let of = |name: &str, of: &str| {
        coverage
            .iter()
            .find(|it| it.name == name && it.of == of)
            .map(|it| (it.at_least, it.at_most, it.total))
    };
    assert_eq!(of("Quiz", "transitions"), Some((1, 1, 7)));
    assert_eq!(of("Session", "transitions"), Some((0, 2, 4)));
    assert_eq!(of("Checker", "operations"), Some((1, 1, 5)));
    assert_eq!(
        (of("login", "message paths"), of("logout", "message paths")),
        (Some((1, 1, 4)), Some((0, 0, 1)))
    );
}

#[test]
fn the_flattened_machine_is_drawn_as_a_chart_that_reads_back() {
    let drawings = Figure::Flattened.draw(&system(COFFEE), &Bounds::default()).unwrap();
    let model = mutarena::model::load_text(&export::draw(&drawings, Notation::Plantuml)).unwrap().system;
    assert_eq!(model.classes[0].chart.as_ref().unwrap().transitions.len(), 19 + 1);
    assert_eq!(export::draw(&drawings, Notation::Dot).matches(" -> ").count(), 19 + 1);
}

#[test]
fn json_has_the_goals_and_each_step_with_its_states() {
    let system = class(
        "go(x: i64, s: Option<String>): bool",
        "[*] --> A\nA --> B : go(x, s) [x == 7 && s == Some(\"é\")] / return true",
    );
    let suite = try_suite(&system, "statechart:transition", &Bounds::default()).unwrap();
    let json: serde_json::Value = serde_json::from_str(&exported(&system, suite, Format::Json)).unwrap();
    assert_eq!(json["goals"], serde_json::json!({"total": 1, "covered": 1, "infeasible": 0, "undecided": 0}));
    let step = &json["tests"][0]["steps"][0];
    assert_eq!(
        serde_json::json!([step["event"], step["args"], step["states"], step["result"]]),
        serde_json::json!(["go", [7, "é"], ["B"], true])
    );
}

#[test]
fn the_main_flow_goes_on_only_if_no_alternate_flows_guard_holds() {
    let system = load(&["subjects/course-registration/models".into()]).unwrap().system;
    let suite = suite(&system, "usecase:scenario");
    for test in lines(&system, &suite) {
        let is_known = ["log_on(101, 4711)", "log_on(102, 2580)"].iter().any(|it| test.starts_with(it));
        assert_eq!(is_known, test.contains(") "), "{test}");
    }
    let matrix = exported(&system, suite, Format::Csv);
    assert_eq!(matrix.lines().next().unwrap().matches("not [").count(), 5, "{matrix}");
}

#[test]
fn of_too_many_combinations_of_states_those_that_occur_are_the_goals() {
    // `a` and `b` only ever move together.
    let rings = ["A", "B"].map(|name| {
        let arrows = (0..6).map(|at| format!("S{at} --> S{} : x\n", (at + 1) % 6));
        format!("@startuml {name}\n[*] --> S0\n{}@enduml\n", arrows.collect::<String>())
    });
    let system = system(&format!(
        "@startuml\nclass Hub <<entry>> {{\ngo()\n}}\nclass A {{\nx()\n}}\nclass B {{\nx()\n}}\n\
        Hub *-- A : a\nHub *-- B : b\n@enduml\n\
        @startuml go\nactor u\nu -> hub : 1: go()\nhub -> a : 1.1: x()\nhub -> b : 1.2: x()\n@enduml\n{}",
        rings.concat()
    ));
    let within = |max_goals| {
        try_suite(&system, "collaboration:state-activity", &Bounds { max_goals, ..Bounds::default() })
    };
    assert_eq!(counts(&within(36).unwrap()), (6, 30, 0));
    let reached = within(35).unwrap();
    assert_eq!(counts(&reached), (6, 0, 0));
    assert!(reached.notes.concat().contains("Of 36 combinations"), "{:?}", reached.notes);
    assert!(matches!(within(5), Err(mutarena::generate::GenerateError::PastBounds(_))));
}
