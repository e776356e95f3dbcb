//! State charts at the edges of their semantics, and the steps that a model cannot take.

use crate::check::mistakes;
use crate::modelling::{chart, check, remarks, uml};

#[test]
fn of_conflicting_transitions_the_inner_wins_and_else_the_earlier() {
    let regions = |first: &str, second: &str, around: &str| {
        format!("[*] --> P | state P {{ | [*] --> A | {first} | -- | [*] --> B | {second} | }} | {around}")
    };
    let (none, inner) = ("A --> A : other", "B --> B2 : e");
    chart(&regions(none, inner, "P --> X : e"), &[("e", "A B2"), ("e", "X")]);
    chart(&regions("A --> A2 : e", "B --> B : other", "P --> X : e"), &[("e", "A2 B"), ("e", "X")]);
    chart(&regions(none, "B --> B : other", "A --> X : e | B --> Y : e"), &[("e", "X")]);
    chart(&regions("A --> A2 : e", "B --> B : other", "B --> Y : e"), &[("e", "A2 B")]);
    chart(&regions("A --> A2 : e", inner, "P : tick / n++"), &[("tick", "A B n=1"), ("e", "A2 B2 n=1")]);
}

#[test]
fn a_transition_between_a_state_and_its_inside_leaves_and_enters_it() {
    chart(
        "[*] --> P | state P { | [*] --> A | state B | } | P : entry / n++ | P --> B : down | B --> P : up | A --> B : on",
        &[("down", "B n=2"), ("up", "A n=3"), ("on", "B n=3")],
    );
}

#[test]
fn history_has_a_default_and_remembers_the_latest_visit() {
    let lines = "[*] --> Out | state P { | [*] --> A | [H] --> B : / n++ | B --> A : e | A --> B : e | } \
        | Out --> P[H] : back | P --> Out : leave";
    let (leave, visit) =
        (("leave", "Out n=1"), |state| [("e", state), ("leave", "Out n=1"), ("back", state)]);
    chart(lines, &[&[("back", "B n=1")], &visit("A n=1")[..], &visit("B n=1"), &[leave]].concat());
    chart("[*] --> P | state P { | [*] --> [H] | A --> B : e | }", &[("", "A")]);
    mistakes(&uml("", "[*] --> Out | state P { | [H] --> Out | state A | }"), &["must be a state inside"]);
}

#[test]
fn a_raised_event_has_its_own_arguments_and_does_not_answer_the_call() {
    let lines = "note as N | declare | n: 0..=9 | go(x: u8): u8 | done(y: 0..=5): u8 | end note | [*] --> A \
        | A --> B : go(x) / raise done(x + 1); return x | B : entry / n = 0 | B --> C : done(y) / n = y; return 99";
    chart(lines, &[("go(5)", "! leaves its declared range"), ("go(2)", "C n=3 -> 2")]);
    chart("[*] --> A | A --> B : go(x) / n = x | A : exit / let other = 7", &[("go(2)", "B n=2")]);
    chart("[*] --> A | A --> B : go / ^next | B --> C : next", &[("go", "C")]);
}

#[test]
fn a_bare_name_raises_an_event_only_for_another_region_or_in_a_declared_class() {
    let lines = "[*] --> A | A --> B : go / next | B --> C : next / next()";
    chart(lines, &[("go", "B")]);
    check(
        &(uml("", "class M { | go() | next() | }") + &uml("M", &format!("{lines} | C --> D : next"))),
        &[("go", "C")],
    );
}

#[test]
fn an_arrow_names_its_parameter_or_requires_a_value() {
    let declared =
        "note as N | declare | enum Key { Esc, Enter } | key(k: Key) | set(on: bool) | put(x: u8) | end note";
    chart(
        &format!(
            "{declared} | [*] --> A | A --> B : key(Enter) | B --> C : set(true) | C --> D : put(7) | D --> A : put(v) [v > 1]"
        ),
        &[
            ("key(Esc)", "A -> refused"),
            ("key(Enter)", "B"),
            ("set(false)", "B -> refused"),
            ("set(true)", "C"),
            ("put(6)", "C -> refused"),
            ("put(7)", "D"),
            ("put(2)", "A"),
        ],
    );
    chart("[*] --> A | A --> A : a(x), b(x) / n = x + 1", &[("a(1)", "A n=2"), ("b(2)", "A n=3")]);
    chart("[*] --> A | A --> B : e(x) | B --> A : e(x: 1..=2)", &[("e(3)", "! outside")]);
}

#[test]
fn else_yields_to_every_guard_on_its_event_wherever_that_is_written() {
    let lines = "[*] --> A | A --> B : e(x) [otherwise] | A --> A : f | A --> A : e(x) [x > 3]";
    chart(lines, &[("e(4)", "A"), ("e(3)", "B")]);
    let choice = "state c <<choice>> | state d <<choice>> | [*] --> A | A --> c : e(x: u8) | c --> d : [x > 1] | c --> A \
        | d --> A | d --> B : x > 2";
    chart(choice, &[("e(2)", "A"), ("e(3)", "B")]);
    check(&(uml("", "class M { | e(x: u8) | }") + &uml("M", choice)), &[("e(2)", "A"), ("e(3)", "B")]);
}

#[test]
fn a_step_that_never_rests_or_has_no_way_out_is_not_taken() {
    chart("[*] --> A | A --> B : go / n = 1 | B --> B : [n > 0]", &[("go", "! does not come to rest")]);
    chart(
        "state c <<choice>> | [*] --> A | A --> c : e(x) | c --> B : [x > 1]",
        &[("e(0)", "! no transition out")],
    );
    let classes =
        "class Door { | open() | shut() | } | class Bell { | ring() | } | Door *-- Bell | Bell --> Door";
    let text = uml("", classes)
        + &uml("Door", "[*] --> Shut | Shut --> Open : open / bell.ring() | Open --> Shut : shut")
        + &uml("Bell", "[*] --> Quiet | Quiet --> Loud : ring / door.shut()");
    check(&text, &[("open", "! still moving")]);
}

#[test]
fn in_state_sees_the_chart_as_it_moves() {
    chart(
        "[*] --> A | A --> B : go / left = !in_state(A) | B : entry / came = in_state(B)",
        &[("go", "B left=true came=true")],
    );
}

#[test]
fn a_bare_arrow_is_a_completion_transition_only_where_the_manual_says() {
    for (lines, rests_in) in [
        ("A --> B", "A"),
        ("A : do / work() | A --> B | A --> C : e", "B"),
        ("A : do / work() | A --> B | A --> C", "A"),
        ("A : entry / work() | A --> B", "B"),
        ("A : entry / work() | A --> B | A --> C : e", "A"),
        ("A : entry / work() | A --> [*]", "A"),
        ("A --> B : / work()", "B"),
        ("state A { | [*] --> A1 | } | A --> B", "A1"),
        ("state A { | [*] --> [*] | } | A --> B", "B"),
        ("state A { | [*] --> [*] | -- | [*] --> A2 | } | A --> B", "[*] A2"),
        ("state A { | [*] --> A1 | A1 --> [*] : e | } | A --> B : [true]", "A1"),
        ("state A { | [*] --> A1 | A1 --> [*] : e | } | A --> B : when(2 > 1)", "B"),
        ("state A { | [*] --> A1 | } | A --> B : [true]", "B"),
        ("A --> B : [it is late] | A --> C : [else]", "A"),
        ("state c <<choice>> | A : do / work() | A --> c | c --> B | c --> C", "A"),
        ("state c <<choice>> | A : do / work() | A --> c | c --> B : [it is late] | c --> C", "A"),
        ("note as N | declare | e() | end note | A --> B", "B"),
    ] {
        chart(&format!("[*] --> A | {lines}"), &[("", rests_in)]);
    }
    chart(
        "[*] --> A | A : up / n++ | A --> B : [n > 0 && shut]",
        &[("when(n > 0 && shut)", "A n=0 -> refused"), ("up", "A n=1"), ("when(n > 0 && shut)", "B n=1")],
    );
}

#[test]
fn a_chart_starts_where_its_initial_arrows_or_its_shape_say() {
    for (lines, start) in [
        ("state Lone | B --> C : e | A --> B : e | A --> A : f", "A"),
        ("state B | B --> A : e | A --> B : e", "B"),
        ("[*] --> A : power on", "A"),
        ("[*] --> A | [*] --> B", "[*]"),
        ("[*] --> A : a | [*] --> B : b [true]", "[*]"),
        ("[*] --> A : [it is late] | [*] --> B : [else]", "[*]"),
        ("[*] --> A : [1 > 2] | [*] --> B : [else]", "B"),
        ("state c <<choice>> | [*] --> c | c --> A | c --> B", "[*]"),
        ("[*] --> P | state P { | -- | [*] --> A | }", "A"),
    ] {
        chart(lines, &[("", start)]);
    }
    mistakes(&uml("", "state c <<choice>>"), &["has no state"]);
}

#[test]
fn forks_and_joins_pass_between_drawn_regions_with_their_actions() {
    let lines = "state f <<fork>> | state j <<join>> | [*] --> Idle | state P { | [*] --> A | state A2 | -- | [*] --> B \
        | B2 --> B : back | B --> B2 : on | } | Idle --> f : go | f --> A2 : / n += 1 | f --> B2 : / n += 2 \
        | A2 --> j : / n += 10 | B2 --> j : / n += 20 | j --> Idle : end";
    chart(
        lines,
        &[
            ("go", "A2 B2 n=3"),
            ("back", "A2 B n=3"),
            ("end", "A2 B n=3 -> refused"),
            ("on", "A2 B2 n=3"),
            ("end", "Idle n=33"),
        ],
    );
}

#[test]
fn a_fork_that_cannot_split_is_a_choice_in_a_sketch_and_else_a_mistake() {
    let fork = |ways| format!("state f <<fork>> | [*] --> S | S --> f : go(x) | {ways}");
    chart(&fork("f --> A : [x > 1] | f --> B : [else]"), &[("go(1)", "B")]);
    let shared = fork("f --> A | f --> B | A --> B : e");
    chart(&shared, &[("go(1) [arrow out of f: 2]", "B")]);
    let declared = uml("", "class M { | go(x: u8) | e() | }") + &uml("M", &shared);
    mistakes(&declared, &["not in separate regions", "nothing decides"]);
}

#[test]
fn a_pseudostate_without_a_way_on_enters_its_state_or_is_one() {
    chart("state c <<choice>> | [*] --> A | A --> c : e", &[("e", "c")]);
    chart("[*] --> A | state P { | state in <<entryPoint>> | [*] --> B | } | A --> in : e", &[("e", "B")]);
    chart("[*] --> A | state P { | state in <<entryPoint>> | } | A --> in : e", &[("e", "P")]);
    let regions = "[*] --> S | state P { | state in <<entryPoint>> | [*] --> A | -- | [*] --> B | state B2 | } | in --> B2";
    chart(&format!("{regions} | S --> in : e"), &[("e", "A B2")]);
}

#[test]
fn a_sketch_notes_each_thing_that_it_assumes() {
    let found = remarks(&uml(
        "M",
        "[*] --> A | A --> B : e / n = 1 | A --> C : e | B --> C | C --> A : [it is late]",
    ));
    let parts = [
        "a variable `n: long = 0`",
        "these 2 arrows",
        "as the event `B -> C`",
        "`when(it is late)` is an event",
    ];
    assert!(found.len() == 4 && parts.iter().all(|part| found.concat().contains(part)), "{found:#?}");
}

fn scxml(body: &str, steps: &[(&str, &str)]) {
    let data = "<datamodel><data id='n' expr='0'/></datamodel>";
    check(
        &format!("<scxml xmlns='http://www.w3.org/2005/07/scxml' version='1.0'>{data}{body}</scxml>"),
        steps,
    );
}

#[test]
fn scxml_matches_events_by_prefix_and_takes_the_first_transition() {
    scxml(
        "<state id='a'><transition event='error' target='b'/><transition event='error' target='c'/></state>
         <state id='b'><transition event='error.send' target='a'/><transition event='*' target='c'/></state>
         <state id='c'><transition event='go' target='d'/></state>
         <state id='d'><transition target='a'/></state>",
        &[("errors", "a n=0 -> refused"), ("error.send", "b n=0"), ("error", "c n=0"), ("go.on", "a n=0")],
    );
}

#[test]
fn scxml_announces_a_parallel_state_only_when_all_its_regions_are_done() {
    let region = |id| {
        format!(
            "<state id='{id}'><state id='{id}1'><transition event='{id}' target='{id}2'/></state><final id='{id}2'/></state>"
        )
    };
    let count = |event| {
        format!("<transition event='done.state.{event}'><assign location='n' expr='n + 1'/></transition>")
    };
    scxml(
        &format!(
            "<state id='top'><parallel id='p'>{}{}{}<transition event='done.state.p' target='z'/></parallel>
             <state id='z'><transition event='end' target='f'/></state><final id='f'/>{}</state>",
            region("a"),
            region("b"),
            count("a"),
            count("top"),
        ),
        &[("a", "a2 b1 n=1"), ("b", "z n=1"), ("end", "f n=2")],
    );
}

#[test]
fn an_internal_scxml_transition_stays_in_its_source_only_if_that_is_compound() {
    let count = "<onentry><assign location='n' expr='n + 1'/></onentry>";
    let ways = "<transition event='in' type='internal' target='b'/><transition event='out' target='b'/>";
    scxml(
        &format!("<state id='p'>{count}{ways}<state id='a'/><state id='b'/></state>"),
        &[("in", "b n=1"), ("out", "b n=2")],
    );
    scxml(
        &format!("<parallel id='p'>{count}{ways}<state id='a'/><state id='b'/></parallel>"),
        &[("in", "a b n=2")],
    );
}

#[test]
fn scxml_runs_exit_actions_and_only_the_sends_that_stay_in_the_chart() {
    let sending = |send: &str, after| {
        let body = format!(
            "<state id='a'><onexit><assign location='n' expr='1'/></onexit>
             <transition event='go' target='b'><send event='on' {send}/></transition></state>
             <state id='b'><transition event='on' target='c'/></state><state id='c'/>"
        );
        scxml(&body, &[("go", after)]);
    };
    ["", "target='#_internal'", "type='scxml'"].into_iter().for_each(|send| sending(send, "c n=1"));
    ["target='#_parent'", "delay='1s'", "type='http'"].into_iter().for_each(|send| sending(send, "b n=1"));
}

#[test]
fn scxml_that_cannot_be_run_is_refused_by_name() {
    for (body, message) in [
        ("<onentry><raise event='a'/><send event='b'/></onentry>", "external queue"),
        ("<onentry><send eventexpr='e'/></onentry>", "`eventexpr`"),
        ("<datamodel><data id='n' src='n.json'/></datamodel>", "loaded from elsewhere"),
        ("<datamodel><data id='n' expr='1'/></datamodel>", "late binding"),
        ("<transition event='e' cond='typeof n'/>", "`typeof`"),
        ("<transition event='e' cond='renew &amp;&amp; true'/>", "nothing here is called `renew`"),
    ] {
        mistakes(
            &format!("<!-- <a> --><scxml binding='late'><state id='s'>{body}</state></scxml>"),
            &[message],
        );
    }
}
