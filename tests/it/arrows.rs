//! A chart that stays as it was drawn, and a binding that says what its arrows mean.

use std::path::Path;

use crate::sandbox::{Sandbox, verdicts};

/// With the binding that the manual gives.
fn turnstile() -> Sandbox {
    let (sandbox, manual) = (Sandbox::of_fixture("turnstile"), include_str!("../../docs/binding.md"));
    let start = manual.find("[classes.Turnstile]").unwrap();
    sandbox.write("mutarena.toml", manual[start..].split("```").next().unwrap());
    sandbox
}

#[test]
fn a_chart_in_a_readme_and_a_binding_are_enough_to_run() {
    let sandbox = turnstile();
    sandbox
        .mutarena("run --suite statechart,collaboration,usecase --operators relational --controls none")
        .expect(0, &["`Open -> Broken` is unbound", "README.md:8"]);
    let results = sandbox.results();
    assert_eq!(verdicts(&results, Path::new("src/lib.rs"), 27, &[""]), ["killed"]);
    assert!(results.suites.iter().all(|suite| suite.name.starts_with("statechart:")));
    assert_eq!(results.caveats.iter().filter(|caveat| caveat.contains("unbound")).count(), 1);
}

#[test]
fn no_test_takes_an_unbound_arrow_or_expects_a_refusal_beside_it() {
    let sandbox = turnstile();
    let tests =
        || sandbox.mutarena("generate . --suite statechart:sneak-path --format json").expect(0, &[]).stdout;
    let refused_when_open = |json: String| -> Vec<String> {
        let suite: serde_json::Value = serde_json::from_str(&json).unwrap();
        let tests = suite["tests"].as_array().unwrap().iter();
        let pairs = tests.flat_map(|test| test["steps"].as_array().unwrap().windows(2));
        let from_open = pairs.filter(|pair| pair.iter().all(|step| step["states"][0] == "Open"));
        let events = from_open.map(|pair| pair[1]["event"].as_str().unwrap().to_owned());
        std::collections::BTreeSet::from_iter(events).into_iter().collect()
    };
    assert_eq!(refused_when_open(tests()), [""; 0]);
    sandbox.replace("README.md", "    Open --> Broken : vandals\n", "");
    assert_eq!(refused_when_open(tests()), ["coin"]);
}

#[test]
fn a_mistake_in_an_arrow_is_reported_in_the_binding() {
    for (from, to, place, cause) in [
        ("Locked -> Open", "Locked -> Opn", "mutarena.toml:3", "did you mean `Locked -> Open`?"),
        ("Locked -> Open", "Locked -> Open : paid", "mutarena.toml:3", "has this label"),
        ("coin(", "coins(", "mutarena.toml:", "did you mean `coin`?"),
        ("declare", "chart = \"gate\"\ndeclare", "mutarena.toml:2", "the diagrams are `README` (state)"),
    ] {
        let sandbox = turnstile();
        sandbox.replace("mutarena.toml", from, to);
        sandbox.mutarena("check .").expect(2, &[place, cause]);
    }
}

#[test]
fn a_chart_with_no_bound_arrow_gets_no_score() {
    let sandbox = turnstile();
    sandbox.write("mutarena.toml", "[classes.Turnstile]\narrows.\"Open -> Locked\" = \"\"\n");
    sandbox.mutarena("run --suite statechart").expect(2, &["its binding is blank", "none of these suites"]);
}
