//! Suites that come back in: our JSON, and the walks of `graphwalker offline`.

use std::path::PathBuf;

use mutarena::analyze::{Levels, Oracle, Tally};
use mutarena::generate::{Bounds, Generator, Restrictions, Speller, Test};
use mutarena::model;
use mutarena::source::SourceFile;
use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const DOOR: &str = "tests/fixtures/door/door.puml";

/// Each test's calls on a line, or else the mistakes.
fn imported(model: impl Into<PathBuf>, text: &str) -> String {
    let (loaded, restrictions) = (model::load(&[model.into()]).unwrap(), Restrictions::default());
    let spelled = |test: &Test| {
        let speller = Speller::new(&loaded.system, test.setup);
        Vec::from_iter(test.steps.iter().map(|step| speller.call(&step.call))).join(" ")
    };
    let generator = Generator::new(&loaded.system, &restrictions, &Bounds::default());
    match generator.import(&SourceFile::new("mine.json", text)) {
        Ok(tests) => Vec::from_iter(tests.iter().map(spelled)).join("\n"),
        Err(mistakes) => mistakes.iter().map(ToString::to_string).collect(),
    }
}

/// With a step on each line, from the second.
fn steps(steps: &[Value]) -> String {
    format!(
        "{{\"tests\": [{{\"steps\": [\n{}\n]}}]}}",
        Vec::from_iter(steps.iter().map(Value::to_string)).join(",\n")
    )
}

fn walk(elements: &str) -> String {
    elements
        .split(' ')
        .map(|name| format!("{}\n", json!({"currentElementName": name.trim_matches('-')})))
        .collect()
}

#[track_caller]
fn check_mistake(text: &str, line: usize, cause: &str) {
    let message = imported(DOOR, text);
    assert!(message.contains(&format!("mine.json:{line}:")) && message.contains(cause), "{message}");
}

#[test]
fn written_suites_are_read_as_they_were_even_with_only_events_arguments_and_states() {
    let sandbox = Sandbox::new(&[]);
    sandbox.write(
        "types.puml",
        "@startuml\nenum Size {\n Small\n Large\n}\nclass Shop {\n  order(size: Size, note: Option<String>, counts: Vec<u8>, \
         is_urgent: bool, total: u64, token: Token)\n  serve()\n}\n@enduml\n@startuml Shop\n[*] --> Open\n\
         Open --> Busy : order [the oven is hot]\nOpen --> Shut : order [else]\nBusy --> Open : serve\n@enduml\n",
    );
    let checker = std::path::absolute("subjects/question-checker/models").unwrap();
    for model in [checker, sandbox.path("types.puml")] {
        let suites = "statechart:transition,statechart:sneak-path,class";
        let written = sandbox
            .mutarena(&format!("generate {} --format json --suite {suites}", model.display()))
            .expect(0, &[])
            .stdout;
        let (loaded, restrictions) =
            (model::load(std::slice::from_ref(&model)).unwrap(), Restrictions::default());
        let generator = Generator::new(&loaded.system, &restrictions, &Bounds::default());
        let generate =
            |name: &str| generator.generate(name.parse().unwrap(), &Default::default()).unwrap().tests;
        let calls = |tests: Vec<Test>| Vec::from_iter(tests.iter().map(|test| (test.setup, test.calls())));
        let expected = calls(
            ["statechart:transition", "statechart:sneak-path", "class:operation"].map(generate).concat(),
        );
        let read = |text: &str| calls(generator.import(&SourceFile::new("mine.json", text)).unwrap());
        assert_eq!(read(&written), expected);

        let mut bare: Value = serde_json::from_str(&written).unwrap();
        for test in bare["tests"].as_array_mut().unwrap() {
            test.as_object_mut().unwrap().retain(|field, _| field == "steps");
            for step in test["steps"].as_array_mut().unwrap() {
                step.as_object_mut()
                    .unwrap()
                    .retain(|field, _| ["event", "args", "states"].contains(&&**field));
            }
        }
        assert_eq!(read(&bare.to_string()), expected);
    }
}

#[test]
fn a_step_that_the_model_cannot_take_is_named_with_its_line_and_cause() {
    let unlock = json!({"event": "unlock", "args": [7]});
    let round = [unlock.clone(), json!({"event": "open"}), json!({"event": "slam"})];
    assert_eq!(imported(DOOR, &steps(&round)), "unlock(7) open() slam()");
    assert_eq!(imported(DOOR, &steps(&[json!({"event": "open", "refused": true})])), "open()");
    for (step, cause) in [
        (json!({"event": "opne"}), "did you mean `open`?"),
        (json!({"event": "slam"}), "the model refuses `slam()` in `Closed`"),
        (json!({"event": "slam", "states": ["Locked"]}), "the model refuses `slam()`"),
        (json!({"event": "open", "refused": true}), "does not refuse"),
        (json!({"event": "open", "states": ["Locked"]}), "the model is in `Open`, not in `Locked`"),
        (json!({"event": "open", "object": "gate"}), "no object `gate`"),
        (json!({"event": "open", "given": {"it rains": true}}), "`it rains` is no choice"),
        (json!({"event": "unlock"}), "takes 1 argument, not 0"),
        (json!({"event": "unlock", "args": [10]}), "no value of `0..=9`"),
        (json!({"event": "unlock", "args": ["7"]}), "no value of `0..=9`"),
        (json!({"args": []}), "missing field `event`"),
    ] {
        check_mistake(&steps(&[unlock.clone(), step]), 3, cause);
    }
    check_mistake(&steps(&[round.clone(), round.clone(), round].concat()), 9, "leaves its declared range");
    check_mistake("{\"tests\": []}", 1, "no tests");
    check_mistake("{\"tests\":\n[{\"alone\": \"Dor\", \"steps\": []}]}", 2, "no class `Dor`");
    check_mistake("", 1, "this is no suite");
}

#[test]
fn a_walk_gets_the_data_that_its_vertices_need() {
    assert_eq!(imported(DOOR, &walk("Locked unlock Closed open Open slam")), "unlock(4) open() slam()");
    assert_eq!(imported(DOOR, &walk("Start e_Init v_Locked e_Unlock v_Closed")), "unlock(4)");
    let verbose = r#"{"modelName":"Door","data":[{"n":"1"}],"currentElementID":"e0","currentElementName":"unlock"}
                     {"CurrentElementName":"Closed"} {"currentElementName":"open","data":"n=1"}"#;
    assert_eq!(imported(DOOR, verbose), "unlock(4) open()");
    check_mistake(&walk("Locked unlock Closed slam Locked"), 4, "the model refuses `slam()`");
    check_mistake(&walk("Locked unlock Open"), 2, "the walk comes to `Open`, and the model to `Closed`");
    check_mistake(&walk("Locked unlock Closed kick Open"), 4, "no event `kick`");
    check_mistake(&walk("Locked unlock open Open"), 2, "where a vertex should");
    check_mistake(&walk("Open slam Locked"), 1, "the walk comes to `Open`");
    check_mistake(&format!("{}Exception in thread", walk("Locked unlock")), 3, "this is no suite");
}

#[test]
fn a_walk_of_a_graphwalker_model_may_have_like_edges_nameless_edges_and_shared_vertices() {
    let edge = |name: &str, from: &str, to: &str| json!({"name": name, "sourceVertexId": from, "targetVertexId": to});
    let vertex = |name: &str| json!({"id": name, "name": name});
    let shared = |name: &str| json!({"id": name, "name": name, "sharedState": "HALL"});
    let first = json!({
        "name": "House", "startElementId": "in", "vertices": [vertex("A"), vertex("B"), vertex("C"), shared("Hall")],
        "edges": [
            {"id": "in", "name": "enter", "targetVertexId": "A"},
            edge("go", "A", "B"), edge("go", "A", "C"), edge("", "B", "A"), edge("", "C", "Hall"), edge("stay", "C", "C"),
        ],
    });
    let second = json!({"name": "Yard", "vertices": [shared("Porch"), vertex("D")], "edges": [edge("out", "Porch", "D")]});
    let sandbox = Sandbox::new(&[("house.json", &json!({"models": [first, second]}).to_string())]);
    let calls =
        imported(sandbox.path("house.json"), &walk("enter A go B - A go C stay C - Hall Porch out D"));
    assert_eq!(calls, "enter() go() [arrow: 1] B -> A go() [arrow: 2] stay() C -> Hall out()");
}

#[test]
fn a_round_trip_scores_as_the_original_and_its_stored_run_needs_no_file() {
    let sandbox = Sandbox::of_fixture("door");
    for (seed, repeat) in [(0, 1), (5, 2)] {
        let options = format!("--suite statechart:transition --format json --seed {seed}");
        sandbox
            .mutarena(&format!("generate . {options} --out ../suites/sample-{repeat}.json"))
            .expect(0, &[]);
    }
    sandbox.write("../suites/walk.txt", &walk("Locked unlock Closed open Open"));
    sandbox.write(
        "../suites/study.toml",
        "subjects = ['../sample']\noperators = ['relational']\nrepeats = 2\n\
         suites = ['statechart:transition', 'sample-1.json', 'mine={subject}-{repeat}.json', 'graphwalker:random=walk.txt']\n\
         [[claims]]\nsays = 'Tours are longer than this walk'\nsuite = 'statechart'\nmore = 'steps'\nthan = 'graphwalker'\n",
    );
    let results = sandbox.run("../suites/study.toml");
    let tally = Tally::new(&results);
    let names = Vec::from_iter(tally.suites.iter().map(|series| series.name));
    assert_eq!(names, ["statechart:transition", "graphwalker:random", "imported:mine", "imported:sample-1"]);
    let [original, walk, _, again] = [0, 1, 2, 3].map(|at| &tally.suites[at].repeats[0]);
    let scores = |sample: &mutarena::analyze::Sample| {
        Oracle::ALL.map(|it| sample.score(it, tally.viable(Levels::All)))
    };
    assert_eq!((&again.members, scores(again)), (&original.members, scores(original)));
    assert!(walk.steps == 2 && scores(walk) != scores(original));

    std::fs::remove_dir_all(sandbox.path("../suites")).unwrap();
    sandbox.mutarena("verify mutarena.out --sample 1").expect(0, &[]);
    sandbox.mutarena("report mutarena.out").expect(0, &["graphwalker:random", "Tours are longer"]);
}

#[test]
fn a_file_is_checked_before_anything_is_built() {
    let sandbox = Sandbox::of_fixture("door");
    sandbox.write("slam.json", &steps(&[json!({"event": "slam", "refused": true})]));
    sandbox.write("study.toml", "subjects = ['.']\nsuites = ['gone.json']\n");
    for (arguments, cause) in [
        ("--suite slam.json", "the binding allows no such call"),
        ("--suite gone.json", "gone.json"),
        ("study.toml", "study.toml:2"),
        ("--suite slam.json,other/slam.json", "both called `imported:slam`"),
        ("--suite guided:mine=slam.json", "needs another name"),
    ] {
        sandbox.mutarena(&format!("run {arguments}")).expect(2, &[cause]);
    }
}

const TWO_TILLS: &str = "@startuml\nenum Size {\nSmall\nLarge\n}\nclass Item <<record>> {\nsize: Size\ncount: u8\n}\n\
    class Till <<entry>> {\nopen()\nsell(item: Item, note: Option<u8>)\nlend(to: Till)\n}\nobject \"left : Till\" as left\n\
    object \"right : Till\" as right\n@enduml\n@startuml Till\n[*] --> Shut\nShut --> Open : open\n@enduml\n";

#[test]
fn arguments_are_read_by_their_types_and_a_step_goes_to_the_one_object_that_takes_it() {
    let sandbox = Sandbox::new(&[("tills.puml", TWO_TILLS)]);
    let read = |list: &[Value]| imported(sandbox.path("tills.puml"), &steps(list));
    let on_left = |event: &str, args: Value| json!({"object": "left", "event": event, "args": args});
    let sale = on_left("sell", json!([{"count": 2, "size": "Large"}, null]));
    assert_eq!(
        read(&[
            on_left("open", json!([])),
            json!({"event": "open"}),
            sale,
            on_left("lend", json!(["right"]))
        ]),
        "left.open() right.open() left.sell(Item { size: Large, count: 2 }, None) left.lend(right)"
    );
    for (step, cause) in [
        (on_left("sell", json!([{"size": "Large"}, 1])), "no value of `Item`"),
        (on_left("sell", json!([{"size": "Large", "cuont": 2}, 1])), "no value of `Item`"),
        (on_left("sell", json!([{"size": "Large", "count": 2, "more": 3}, 1])), "no value of `Item`"),
        (on_left("sell", json!([{"size": "Huge", "count": 2}, 1])), "no value of `Size`"),
        (on_left("lend", json!(["middle"])), "no value of `Till`"),
    ] {
        let message = read(&[on_left("open", json!([])), step]);
        assert!(message.contains(cause) && message.contains("in step 2"), "{message}");
    }
    let lend = read(&[json!({"event": "lend", "args": ["left"]})]);
    assert!(lend.contains("both `left` and `right` could take this step"), "{lend}");
}
