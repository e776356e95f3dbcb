//! Sequence diagrams: which message is nested in which, who gets it, and with what.

use mutarena::model::step::{Event, Stepper};

use crate::check::mistakes;
use crate::modelling::{check, remarks, shop, uml};
use crate::suites::{suite, system};

/// The distinct steps of all message paths, each as the calls that it makes: `a.go(b.ask())`.
#[track_caller]
pub fn calls(text: &str, expected: &[&str]) {
    let system = system(text);
    let suite = suite(&system, "collaboration:message-path");
    let mut found = std::collections::BTreeSet::new();
    for test in &suite.tests {
        let stepper = Stepper::new(&system, test.setup);
        let spell = |event: &Event| match *event {
            Event::Called { receiver, operation, .. } => {
                format!("{}.{}(", stepper.setup.objects[receiver].name, system.operations[operation].name)
            }
            Event::Returned => ")".into(),
            Event::Refused => "!)".into(),
            _ => String::new(),
        };
        found.extend(test.traces(stepper).map(|trace| trace.iter().map(spell).collect::<String>()));
    }
    assert_eq!(Vec::from_iter(found), expected, "{text}");
}

#[track_caller]
fn drawn(lines: &str, expected: &[&str]) {
    calls(&uml("s", lines), expected);
}

#[test]
fn nesting_follows_senders_activations_and_replies() {
    drawn(
        "u -> a : go | a -> b : f | b -> c : g | a -> c : h | u -> a : on",
        &["a.go(b.f(c.g())c.h())", "a.on()"],
    );
    drawn("u -> a : go | a -> a : f | a -> b : g", &["a.go(a.f()b.g())"]);
    drawn("u -> a : go | a -> a ++ : f | a -> b : g | deactivate a | a -> b : h", &["a.go(a.f(b.g())b.h())"]);
    drawn("u -> a : go | a -> b : f | b -> a : back | a -> c : g", &["a.go(b.f(a.back())c.g())"]);
    drawn(
        "u -> a : go | a -> b : f | b -> a ++ : back | a -> c : g | return | a -> c : h",
        &["a.go(b.f(a.back(c.g()))c.h())"],
    );
    drawn("u -> a : go | a -> b : f | b --> a | b -> c : g", &["a.go(b.f())", "c.g()"]);
    drawn("actor u | actor v | u -> a : go | a -> v : tell | v -> a : on", &["a.go(v.tell())", "a.on()"]);
    drawn("u -> a : go | a -> b : f | a -> a : g | destroy b", &["a.go(b.f()a.g()b.destroy())"]);
}

#[test]
fn only_dotted_numbers_decide_the_nesting() {
    drawn("u -> a : 1. go | b -> c : 1.1a.1 g | a -> b : 1.1a f", &["a.go(b.f(c.g()))"]);
    drawn("u -> a : 1: go | a -> b : 1.1: f | b -> c : g", &["a.go(b.f(c.g()))"]);
    drawn("u -> a : 1: go | a -> b : 2: f | a -> b : 3 times", &["a.go(b.f()b.3 times())"]);
    drawn(
        "u -> a : 1: go | alt it is late | a -> b : 1.1: f | b -> c : 1.1.1: g | else | a -> c : 1.1: h | end",
        &["a.go(b.f(c.g()))", "a.go(c.h())"],
    );
    mistakes(
        &uml("s", "u -> a : 1: go | a -> b : 1.1: f | a -> b : 1.1: g"),
        &["two messages are numbered 1.1"],
    );
}

#[test]
fn a_sketchs_fragments_are_taken_each_way() {
    let within = |fragment: &str, expected| drawn(&format!("u -> a : go | {fragment} | end"), expected);
    within(
        "alt | a -> b : f | else | a -> b : g | else it fails | a -> b : h",
        &["a.go(b.f())", "a.go(b.g())", "a.go(b.h())"],
    );
    within(
        "opt it is late | a -> b : f | end | opt it is dark | a -> b : g",
        &["a.go()", "a.go(b.f())", "a.go(b.f()b.g())", "a.go(b.g())"],
    );
    within("loop until it is done | a -> b : f", &["a.go()", "a.go(b.f())"]);
    within("loop 1..3 | a -> b : f", &["a.go(b.f())", "a.go(b.f()b.f()b.f())"]);
    within("par | a -> b : f | else | a -> b : g", &["a.go(b.f()b.g())"]);
    within("a -> b : f | opt it is late | b -> c : g", &["a.go(b.f())", "a.go(b.f(c.g()))"]);
    mistakes(&uml("s", "u -> a : go | else"), &["in no fragment"]);
}

#[track_caller]
fn paying(messages: &str, after: &str) {
    check(&shop(&format!("buyer -> till : pay(sum) | {messages}")), &[("pay(2)", after)]);
}

#[test]
fn loops_run_as_often_as_they_say() {
    paying(
        "loop while card.left >= sum | till -> card : charge(sum) | end",
        "On Good card.left=1 log.lines=0",
    );
    paying("loop i in 1..=3 | till -> log : add(i) | end", "On Good card.left=5 log.lines=6");
    paying("till -> log : *[i := 1..sum]: add(i)", "On Good card.left=5 log.lines=3");
    paying("loop 70 | till -> log : add(1) | end", "On Good card.left=5 log.lines=70");
    paying("loop while sum > 0 | till -> log : add(0) | end", "! does not come to rest");
    paying("loop i in 0..10001 | till -> log : add(0) | end", "! does not come to rest");
    paying("loop i in 0..9000000000000000000 | till -> log : add(0) | end", "! does not come to rest");
    paying(
        "loop while sum > 0 | opt sum > 100 | till -> log : add(0) | end | end",
        "! does not come to rest",
    );
}

#[test]
fn a_message_passes_what_it_names_within_the_declared_ranges() {
    paying("till -> card : charge", "On Good card.left=3 log.lines=0");
    paying("till -> log : add(sum * 5)", "! leaves its declared range");
    paying(
        "till -> card : charge(sum) | card --> till : ok | till --> buyer : if ok { 7 } else { 0 }",
        "On Good card.left=3 log.lines=0 -> 7",
    );
    check(
        &shop("buyer -> till : pay(price) | till -> log : add(price)"),
        &[("pay(4)", "On Good card.left=5 log.lines=4")],
    );
    for (messages, message) in [
        ("till -> log : add()", "takes 1 argument, not 0"),
        ("till -> log : add(10)", "this is outside"),
        ("till -> log : add(total)", "nothing here is called `total`"),
        ("till --> buyer : sum + total", "nothing here is called `total`"),
        ("loop i in items | till -> log : add(1) | end", "nothing here is called `items`"),
    ] {
        mistakes(&shop(&format!("buyer -> till : pay(sum) | {messages}")), &[message]);
    }
}

#[test]
fn a_created_object_and_its_parts_forget_their_past() {
    let text = shop("buyer -> till : pay(sum) | till -> card : charge(sum) | buyer -> till ** : new");
    check(
        &text,
        &[("pay(4)", "On Good card.left=1 log.lines=0"), ("new", "On Good card.left=5 log.lines=0")],
    );
}

#[test]
fn two_drawings_of_an_operation_must_agree_unless_one_is_a_unit_test_or_leaves_it_out() {
    let first = "till -> log : [sum > 1]: add(sum) | till --> buyer : 1";
    let both = |second: &str| {
        shop(&format!("buyer -> till : pay(sum) | {first}"))
            + &uml("again", &format!("actor buyer | buyer -> till : pay(sum) | {second}"))
    };
    for second in ["", "till --> buyer : 1", "alt sum > 1 | till -> log : add(sum) | end"] {
        assert_eq!(remarks(&both(second)), [""; 0]);
        check(&both(second), &[("pay(2)", "On Good card.left=5 log.lines=2 -> 1")]);
    }
    mistakes(&both("till --> buyer : 2"), &["about what `pay` does"]);
    let unit =
        uml("unit", "participant u <<driver>> | u -> till : pay(3) | till -> log : add(9) | till --> u : 5");
    check(&(unit + &both("")), &[("pay(2)", "On Good card.left=5 log.lines=2 -> 1")]);
}

#[test]
fn a_lifeline_is_a_link_an_expression_or_an_object_of_its_class() {
    let classes = uml(
        "",
        "class Hub <<entry>> { | go() | } | class Lamp { | on() | } | class Bell { | ring() | } \
        | Hub *-- \"2\" Lamp : lamps | Hub *-- Bell : alarm",
    );
    let with = |lines| classes.clone() + &uml("s", &format!("actor u | u -> hub : go() | {lines}"));
    calls(&with("participant \"lamps[0 + 1]\" as l | hub -> l : on()"), &["hub.go(lamps[1].on())"]);
    calls(&with("participant \"x : Bell\" as x | hub -> x : ring()"), &["hub.go(alarm.ring())"]);
    calls(&with("hub -> Bell : ring() | hub -> printer : print()"), &["hub.go(alarm.ring()printer.print())"]);
    mistakes(&with("hub -> Lamp : on()"), &["could be any of lamps[0], lamps[1]"]);
}

#[test]
fn asynchronous_messages_are_delivered_oldest_first_and_only_if_sent() {
    drawn(
        "u -> a : go | a ->> b : f | b ->> c : g",
        &["a.go(b.post f())", "b.deliver f(b.f(c.post g()))", "c.deliver g(c.g())"],
    );
    drawn("u -> a : go | a ->> b : f | b --> a", &["a.go(b.f())"]);
    drawn(
        "u -> a : go | a -> c : h | opt it is late | c ->> b : f | end",
        &["a.go(c.h())", "a.go(c.h(b.post f()))", "b.deliver f(b.f())"],
    );
    let repeated = system(&uml("s", "loop 1 | u -> a : go | loop 3 | a ->> b : f | end | end"));
    let steps = suite(&repeated, "collaboration:single-path").tests.remove(0).steps;
    assert_eq!(steps.len(), 1 + 3);
    check(
        &shop("buyer -> till : pay(sum) | till ->> card : charge(sum)"),
        &[("deliver charge", "! precondition"), ("pay(1)", "On Good card.left=5 log.lines=0")],
    );
}
