//! The formats that need only a model, read back by other people's parsers.

use std::path::Path;

use mutarena::generate::{Speller, Suite};
use mutarena::model::{System, Value, load};
use mutarena::{Format, write_suites};
use roxmltree::{Document, Node};

use crate::suites::{class, suite};

const HOSTILE: &str = "\"\"\"\r\n  Scenario: <a>&amp;]]>\\ */ }\t\u{0}\u{1b}\u{85}\u{2028}\u{ffff}é😀 #\\";

fn written(format: Format, system: &System, suites: &[Suite]) -> String {
    let mut bytes = Vec::new();
    write_suites(&mut bytes, format, system, suites).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn loaded(path: &str, names: &[&str]) -> (System, Vec<Suite>) {
    let system = load(&[path.into()]).unwrap_or_else(|error| panic!("{error}")).system;
    let suites = names.iter().map(|name| suite(&system, name)).collect();
    (system, suites)
}

fn turnstile() -> (System, Vec<Suite>) {
    let members = "credit: 0..=9\ncoin(value: 3..=3)\npush(): int";
    let chart = "[*] --> Locked\nLocked --> Open : coin(value) / credit = value\nOpen --> Gone : push / return credit";
    let system = class(members, chart);
    let suites = vec![suite(&system, "statechart:transition"), suite(&system, "statechart:sneak-path")];
    (system, suites)
}

/// Every name and every string argument holds all that some format gives a meaning.
fn hostile() -> (System, Vec<Suite>) {
    let (mut system, mut suites) =
        loaded("tests/fixtures/exports/awkward.puml", &["statechart:transition", "class:operation"]);
    let mut names: Vec<&mut String> = Vec::new();
    for class in &mut system.classes {
        names.push(&mut class.name);
        names.extend(class.variables.iter_mut().map(|it| &mut it.name));
        names.extend(class.chart.iter_mut().flat_map(|chart| &mut chart.states).map(|it| &mut it.name));
    }
    for operation in &mut system.operations {
        names.push(&mut operation.name);
        names.extend(operation.parameters.iter_mut().map(|it| &mut it.name));
    }
    names.extend(system.setups.iter_mut().flat_map(|setup| &mut setup.objects).map(|it| &mut it.name));
    for suite in &mut suites {
        names.push(&mut suite.name);
        for test in &mut suite.tests {
            names.push(&mut test.name);
            let args = test.steps.iter_mut().flat_map(|step| &mut step.call.args);
            args.filter(|it| matches!(it, Value::Str(_))).for_each(|it| *it = Value::Str(HOSTILE.into()));
        }
    }
    names.into_iter().for_each(|name| *name = HOSTILE.to_owned());
    (system, suites)
}

fn samples() -> [(&'static str, (System, Vec<Suite>)); 4] {
    let checker = ["statechart:transition", "collaboration:all-transition", "usecase:scenario"];
    [
        ("turnstile", turnstile()),
        ("hostile", hostile()),
        (
            "awkward",
            loaded("tests/fixtures/exports/awkward.puml", &["statechart:transition", "class:operation"]),
        ),
        ("question_checker", loaded("subjects/question-checker/models", &checker)),
    ]
}

fn scenarios(system: &System, suites: &[Suite]) -> Vec<gherkin::Scenario> {
    gherkin::Feature::parse(written(Format::Gherkin, system, suites), Default::default()).unwrap().scenarios
}

fn tagged<'a>(parent: Node<'a, 'a>, tag: &str) -> Vec<Node<'a, 'a>> {
    parent.descendants().filter(|node| node.has_tag_name(tag)).collect()
}

#[test]
fn a_scenario_says_each_call_with_its_result_and_states() {
    let (system, suites) = turnstile();
    let scenarios = scenarios(&system, &suites);
    let lines =
        |at: usize| Vec::from_iter(scenarios[at].steps.iter().map(|it| it.keyword.clone() + &it.value));
    let expected = [
        "Given a new system",
        "Then m is in Locked",
        "When m gets coin(3)",
        "Then it is accepted",
        "And m is in Open",
        "When m gets push()",
        "Then it returns 3",
        "And m is in Gone",
    ];
    assert_eq!(lines(0), expected);
    assert!(lines(1).contains(&"Then it is refused".to_owned()));
    assert_eq!(
        [&scenarios[0].tags[0], &scenarios[1].tags[0]],
        ["statechart_transition", "statechart_sneak_path"]
    );
}

#[test]
fn gherkin_parses_to_a_scenario_for_each_test_and_a_when_for_each_step() {
    for (name, (system, suites)) in samples() {
        let whens =
            |it: &gherkin::Scenario| it.steps.iter().filter(|it| it.ty == gherkin::StepType::When).count();
        let parsed: Vec<_> = scenarios(&system, &suites).iter().map(whens).collect();
        let steps: Vec<_> =
            suites.iter().flat_map(|suite| &suite.tests).map(|test| test.steps.len()).collect();
        assert_eq!(parsed, steps, "{name}");
    }
}

#[test]
fn xml_has_every_objects_states_and_variables_after_each_step() {
    for (name, (system, suites)) in samples() {
        let text = written(Format::Xml, &system, &suites);
        let document = Document::parse(&text).unwrap();
        let steps = tagged(document.root(), "step");
        let tests = suites.iter().flat_map(|suite| &suite.tests);
        let expected: Vec<_> =
            tests.flat_map(|test| test.steps.iter().map(|step| (test.setup, step))).collect();
        assert_eq!(steps.len(), expected.len(), "{name}");
        for (node, (setup, step)) in steps.into_iter().zip(expected) {
            let variables = tagged(node, "object").into_iter().map(|it| tagged(it, "variable").len());
            assert!(variables.eq(step.after.objects.iter().map(|it| it.variables.len())), "{name}");
            let states = tagged(node, "state").into_iter().map(|it| it.attribute("name").unwrap());
            assert!(
                name == "hostile" || states.eq(Speller::new(&system, setup).states(&step.after)),
                "{name}"
            );
        }
    }
    let (system, suites) = turnstile();
    let text = written(Format::Xml, &system, &suites[..1]).replace("  ", "").replace('\n', "");
    let last = r#"<step object="m" event="push" refused="false" preamble="false"><result><int>3</int></result><object name="m" class="M"><state name="Gone"/><variable name="credit"><int>3</int></variable></object></step>"#;
    assert!(
        text.contains(last) && text.contains(r#"<argument name="value"><int>3</int></argument>"#),
        "{text}"
    );
}

#[test]
fn a_string_comes_back_whole_from_xml() {
    let (system, suites) = hostile();
    let text = written(Format::Xml, &system, &suites);
    let document = Document::parse(&text).unwrap();
    let mut arguments = tagged(document.root(), "argument").into_iter().filter_map(|it| it.first_child());
    let piece = |node: Node| match node.attribute("code") {
        Some(code) => char::from_u32(code.parse().unwrap()).unwrap().to_string(),
        None => node.text().unwrap().to_owned(),
    };
    let string = arguments.find(|it| it.has_tag_name("string")).unwrap();
    assert_eq!(string.children().map(piece).collect::<String>(), HOSTILE);
}

/// `.ci/ttcn3` compiles the modules that this leaves in the target folder, and runs the turnstile's.
#[test]
fn a_ttcn3_module_has_a_case_for_each_test_and_waits_for_time_events() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("ttcn3");
    fs_err::create_dir_all(&folder).unwrap();
    let empty = ("empty", (turnstile().0, vec![Suite::default()]));
    for (name, (system, suites)) in samples().into_iter().chain([empty]) {
        let text = written(Format::Ttcn3, &system, &suites);
        fs_err::write(folder.join(format!("{name}.ttcn")), &text).unwrap();
        let starting = |start: &str| text.lines().filter(|line| line.trim_start().starts_with(start)).count();
        let tests: usize = suites.iter().map(|suite| suite.tests.len()).sum();
        assert_eq!([starting("testcase "), starting("execute(")], [tests; 2], "{name}");
        assert_eq!(starting("f_wait(1.5);") > 0, name == "awkward");
    }
}
