//! What diagrams mean, shown by stepping them.

use mutarena::model::{Loaded, Simulation, load_text};

pub fn load(text: &str) -> Loaded {
    load_text(text).unwrap_or_else(|error| panic!("{error}"))
}

/// A diagram from lines with ` | ` between them.
pub fn uml(name: &str, lines: &str) -> String {
    format!("@startuml {name}\n{}\n@enduml\n", lines.replace(" | ", "\n"))
}

/// Each step is an event, and the states, variables and result after it. The empty event is the start.
/// A step that the model cannot take expects `! ` and a part of the message.
#[track_caller]
pub fn check(text: &str, steps: &[(&str, &str)]) {
    let loaded = load(text);
    let mut simulation = Simulation::start(&loaded, None).unwrap_or_else(|error| panic!("{error}"));
    for (event, expected) in steps {
        let sent = if event.is_empty() { Ok(None) } else { simulation.send(event) };
        if let (Err(error), Some(part)) = (&sent, expected.strip_prefix("! ")) {
            assert!(error.message.contains(part), "after `{event}`: {error}");
            continue;
        }
        let result = sent.unwrap_or_else(|error| panic!("{error}"));
        let mut seen: Vec<_> = simulation.leaves().into_iter().map(str::to_owned).collect();
        seen.extend(
            simulation
                .variables()
                .iter()
                .filter(|it| !it.contains("(queue"))
                .map(|it| it.replace(" = ", "=")),
        );
        seen.extend(result.map(|result| format!("-> {result}")));
        assert_eq!(seen.join(" "), *expected, "after `{event}`");
    }
}

#[track_caller]
pub fn chart(lines: &str, steps: &[(&str, &str)]) {
    check(&uml("M", lines), steps);
}

/// A class with a few variables, whose event `ask` runs the action. `hidden` is unknown.
pub fn asking(action: &str) -> String {
    let declarations = "note as N | declare | enum Kind { Low, High } | struct Pair { a: u8, k: Kind } | n: u8 = 3 \
        | list: Vec<u8, 4> = [1, 5, 9] | some: Option<u8> = Some(2) | none: Option<u8> | kind: Kind = High \
        | pair: Pair | digit: 0..=9 | hidden: Foreign | twice(x: int): int = 2 * x | end note";
    uml("M", &format!("{declarations} | [*] --> A | A --> A : ask / {action}"))
}

/// What the action returns: `?` if that is unknown, or `! ` and why the step cannot be taken.
#[track_caller]
pub fn returns(action: &str, expected: &str) {
    let result = match Simulation::start(&load(&asking(action)), None).unwrap().send("ask") {
        Ok(result) => result.unwrap_or("?".into()),
        Err(error) => format!("! {}", error.message),
    };
    assert_eq!(result, expected, "{action}");
}

#[track_caller]
pub fn value(expression: &str, expected: &str) {
    returns(&format!("return {expression}"), expected);
}

#[test]
fn expressions_mean_what_they_do_in_rust() {
    value("-7 / 2 + n % 2 * 10", "7");
    value("match kind { Low => 0, High if n > 5 => 1, _ => twice(n) }", "6");
    value(
        "match n { 0 | 1 => \"few\", 2..=3 => \"some\", _ => \"many\" }".replace(" | ", "|").as_str(),
        "\"some\"",
    );
    value("if let Some(x) = some { x + 1 } else { 0 }", "3");
    value("Pair { a: list[1], k: kind }", "Pair { a: 5, k: High }");
    value("list.iter().filter(|x| *x > n).count()", "2");
    value("list.iter().all(|x| *x > 1) || !list.iter().any(|x| *x == 9)", "false");
    value("[list.get(2), list.get(3), list.first()]", "[Some(9), None, Some(1)]");
    value("n.saturating_sub(5) + n.min(2)", "2");
    value("matches!(some, Some(1..=2)) && (1..4).contains(&n) ", "true");
}

#[test]
fn ocl_and_javascript_spellings_mean_the_same() {
    value("n = 3 and not n > 4 and (n <> 3 or list->includes(5))", "true");
    value("n > 5 implies n = 0", "true");
    value("n = 3 xor n > 1", "false");
    chart(
        "[*] --> A : / var n = 1, on := n = 1 | A : e / if on then n++ else n = 0 endif",
        &[("e", "A n=2 on=true")],
    );
    value("if list->size() = 3 then n mod 2 else 7 endif", "1");
    value("n === 3 && this.n !== 4 && 'a' == \"a\"", "true");
}

#[test]
fn exits_run_inside_out_then_the_action_then_entries_outside_in() {
    let log = |digit| format!("log = log * 10 + {digit}");
    chart(
        &format!(
            "[*] --> A | state A {{ | [*] --> A1 | A1 : exit / {} | }} | A : exit / {} | state B {{ | [*] --> B1 : / {} | B1 : entry / {} | }} \
             | B : entry / {} | B : do / {} | A1 --> B : go / {}",
            log(1),
            log(2),
            log(6),
            log(7),
            log(4),
            log(5),
            log(3)
        ),
        &[("", "A1 log=0"), ("go", "B1 log=1234567")],
    );
}

#[test]
fn an_inner_transition_beats_an_outer_one_and_an_internal_one_leaves_nothing() {
    chart(
        "[*] --> P | state P { | [*] --> A | A --> B : e | } | P --> Q : e | P : entry / n++ | P : tick / n += 10",
        &[("tick", "A n=11"), ("e", "B n=11"), ("e", "Q n=11"), ("e", "Q n=11 -> refused")],
    );
}

#[test]
fn one_region_broadcasts_to_another() {
    chart(
        "[*] --> Off | Off --> On : power-on / money = 0 | state On { | [*] --> Idle | Idle --> Busy : coffee [money > 0] / dec \
         | -- | [*] --> Empty | Empty --> Full : inc / money = 1 | Full --> Empty : dec [money = 1] / money = 0 | }",
        &[
            ("power-on", "Idle Empty money=0"),
            ("coffee", "Idle Empty money=0 -> refused"),
            ("inc", "Idle Full money=1"),
            ("coffee", "Busy Empty money=0"),
        ],
    );
}

#[test]
fn shallow_history_restores_one_level_and_deep_history_all() {
    let lines = "[*] --> Out | state P { | [*] --> A | A --> B : e | state B { | [*] --> B1 | B1 --> B2 : e | } | } \
        | P --> Out : leave | Out --> P[H] : shallow | Out --> P[H*] : deep";
    chart(
        lines,
        &[
            ("deep", "A"),
            ("e", "B1"),
            ("e", "B2"),
            ("leave", "Out"),
            ("deep", "B2"),
            ("leave", "Out"),
            ("shallow", "B1"),
        ],
    );
}

#[test]
fn a_choice_sees_the_action_before_it_and_a_junction_does_not() {
    let lines = |kind| {
        format!("state c <<{kind}>> | [*] --> A | A --> c : go / n = 1 | c --> Old | c --> New : [n == 1]")
    };
    chart(&lines("choice"), &[("go", "New n=1")]);
    chart(&lines("junction"), &[("go", "Old n=1")]);
}

#[test]
fn a_junction_with_no_way_on_refuses_the_event() {
    chart(
        "state j <<junction>> | [*] --> A | A --> j : go(n) | j --> B : [n > 3]",
        &[("go(3)", "A -> refused"), ("go(4)", "B")],
    );
}

#[test]
fn a_fork_enters_regions_and_a_join_waits_for_them_all() {
    chart(
        "state f <<fork>> | state j <<join>> | [*] --> Idle | Idle --> f : go | f --> A | f --> B \
         | A --> j : a | B --> B2 : b | B2 --> j : b | j --> Done",
        &[("go", "A B"), ("a", "j B"), ("b", "j B2"), ("b", "Done")],
    );
}

#[test]
fn entry_and_exit_points_pass_through_the_border() {
    chart(
        "[*] --> Out | state P { | state side <<entryPoint>> | state back <<exitPoint>> | [*] --> A | side --> B : / n = n * 10 + 2 \
         | B --> back : leave / n = n * 10 + 3 | } | P : entry / n = 1 | P : exit / n = n * 10 + 4 | Out --> side : enter \
         | back --> Gone : / n = n * 10 + 5",
        &[("enter", "B n=12"), ("leave", "Gone n=12345")],
    );
}

#[test]
fn a_composite_completes_when_all_its_regions_are_final() {
    chart(
        "[*] --> P | state P { | [*] --> A | A --> [*] : a | -- | [*] --> B | B --> [*] : b | } | P --> Done",
        &[("a", "[*] B"), ("b", "Done")],
    );
}

#[test]
fn a_change_event_fires_by_itself_and_a_time_event_is_a_step() {
    chart(
        "[*] --> A | A : add / n += 1 | A --> B : when(n >= 2) | B --> A : after(5 s) / n = 0",
        &[("add", "A n=1"), ("add", "B n=2"), ("after(5 s)", "A n=0")],
    );
}

#[test]
fn in_a_sketch_the_test_decides_what_the_model_cannot() {
    chart(
        "[*] --> A | A --> B : pay [card is valid] | A --> C : pay [else] | C --> D | D --> A : ACK/NACK | D --> B : ACK/NACK \
         | B --> A : [door is shut]",
        &[
            ("pay [card is valid: false]", "C"),
            ("C -> D", "D"),
            ("ACK/NACK [arrow: 2]", "B"),
            ("when(door is shut)", "A"),
            ("pay", "B"),
        ],
    );
}

#[test]
fn a_variable_that_is_set_to_the_unknown_is_never_predicted() {
    let loaded = load(&uml(
        "M",
        "[*] --> A | A --> A : reset / n = 0 | A --> A : read / n = sensor() | A --> B : go [n > 3]",
    ));
    let mut simulation = Simulation::start(&loaded, None).unwrap();
    for event in ["reset", "read", "go [n > 3: true]"] {
        simulation.send(event).unwrap();
    }
    assert_eq!(simulation.leaves(), ["B"]);
}

#[test]
fn a_ring_of_bare_arrows_does_not_spin() {
    chart("[*] --> A | A : entry / f() | B : entry / g() | A --> B | B --> A", &[("", "A"), ("A -> B", "B")]);
}

const SHOP: &str = "class Till <<entry>> { | pay(sum: 0..=9): int | } | class Card { | left: 0..=9 = 5 | charge(sum: 0..=9): bool | } \
    | class Log { | lines: 0..=99 = 0 | add(n: 0..=9) | post: lines = lines@pre + n | } | Till *-- Card : card | Till *-- Log : log";
const CARD: &str = "[*] --> Good | Good --> Good : charge(sum) [sum <= left] / left -= sum; return true";

pub fn shop(messages: &str) -> String {
    uml("", SHOP)
        + &uml("Card", CARD)
        + &uml("Till", "[*] --> On")
        + &uml("buy", &format!("actor buyer | {messages}"))
}

#[test]
fn a_reply_inside_a_branch_is_the_result_only_of_that_branch() {
    check(
        &shop(
            "buyer -> till : pay(sum) | alt card.left > 2 | till -> card : charge(sum) | till --> buyer : 1 | else | till --> buyer : 2 | end",
        ),
        &[
            ("pay(4)", "On Good card.left=1 log.lines=0 -> 1"),
            ("pay(1)", "On Good card.left=1 log.lines=0 -> 2"),
        ],
    );
}

#[test]
fn numbers_nest_and_order_messages_and_a_refusal_reads_as_false() {
    check(
        &shop(
            "buyer -> till : 1: pay(sum) | till -> log : 1.2 [!ok]: add(7) | till -> card : 1.1: ok = charge(sum) | till -> log : 1.10 *[i in 0..2]: add(i)",
        ),
        &[("pay(5)", "On Good card.left=0 log.lines=1"), ("pay(1)", "On Good card.left=0 log.lines=9")],
    );
}

#[test]
fn break_ends_its_loop_and_no_more() {
    check(
        &shop(
            "buyer -> till : pay(sum) | loop 4 | till -> card : ok = charge(sum) | break !ok | till -> log : add(9) | end | till -> log : add(1) | end | till -> log : add(5)",
        ),
        &[("pay(2)", "On Good card.left=1 log.lines=16")],
    );
}

#[test]
fn an_asynchronous_message_waits_until_it_is_delivered() {
    check(
        &shop("buyer -> till : pay(sum) | till ->> card : charge(sum) | card -> log : add(sum)"),
        &[
            ("pay(1)", "On Good card.left=5 log.lines=0"),
            ("pay(3)", "On Good card.left=5 log.lines=0"),
            ("deliver charge", "On Good card.left=4 log.lines=1"),
            ("deliver charge", "On Good card.left=1 log.lines=4"),
        ],
    );
}

#[test]
fn creating_an_object_starts_it_afresh_and_destroying_it_stops_its_chart() {
    check(
        &shop("buyer -> till : pay(sum) | till -> card ** | till -> card : charge(sum)"),
        &[("pay(4)", "On Good card.left=1 log.lines=0"); 2],
    );
    check(
        &shop("buyer -> till : pay(sum) | till -> card !!"),
        &[("pay(4)", "On card.left=5 log.lines=0"), ("charge(1)", "On card.left=5 log.lines=0 -> refused")],
    );
}

#[test]
fn objects_of_one_class_reach_each_other_through_links_and_parameters() {
    let text = uml(
        "",
        "class Node { | votes: 0..=3 = 0 | peers: Vec<Node, 2> | stand() | -ask(from: Node) | -grant() | }",
    ) + &uml(
        "",
        "object \"a : Node\" as a | object \"b : Node\" as b | object \"c : Node\" as c | a --> b : peers | a --> c : peers | c : votes = 1",
    ) + &uml(
        "Node",
        "[*] --> Idle | Idle --> Voted : ask(from) [votes == 0 && from.in_state(Idle)] | Idle : grant / votes += 1",
    ) + &uml(
        "elect",
        "actor timer | timer -> a : stand() | loop peer in peers | a -> peer : ask(self) | peer -> from : grant() | end",
    );
    check(&text, &[("a.stand", "Idle Voted Idle a.votes=1 b.votes=0 c.votes=1")]);
}

#[test]
fn an_action_calls_another_object() {
    let text = uml("", "class Door { | open() | } | class Bell { | ring(n: u8) | } | Door *-- Bell")
        + &uml("Door", "[*] --> Shut | Shut --> Open : open / bell.ring(2)")
        + &uml("Bell", "[*] --> Quiet | Quiet --> Loud : ring(2)");
    check(&text, &[("open", "Open Loud")]);
}

#[test]
fn the_preprocessor_expands_macros_procedures_and_conditions() {
    chart(
        "!define FIRST A | !$next = \"B\" | !procedure $step($from, $to) | $from --> $to : go | !endprocedure | [*] --> FIRST \
         | !ifdef FIRST | $step(FIRST, $next) | !else | A --> Wrong : go | !endif | !if ($next == \"C\") | B --> Wrong : go | !endif",
        &[("go", "B"), ("go", "B -> refused")],
    );
}

#[test]
fn how_a_file_was_saved_changes_nothing() {
    let text = "@StartUML\r\n\tSTATE Tür {\r\n\t\t[*]\t-DOWN->\tZu\r\n\t\tZu --> 開 : öffnen\t[größe > 1 OR TRUE]\t/\tgröße = 2\r\n\t}\r\n[*] --> Tür\r\n@EndUML\r\n";
    check(text, &[("öffnen", "開 größe=2")]);
}

#[test]
fn a_range_narrows_a_type_inside_another() {
    let declared = |members: &str| uml("", &format!("class M {{ | {members} | }}"));
    let add = declared("bytes: Vec<u8 in 1..=2, 3> | last: Option<u8 in 5..7> | add(byte: u8)");
    let system = load(&add).system;
    let types: Vec<_> = system.classes[0].variables.iter().map(|it| system.type_name(&it.ty)).collect();
    assert_eq!(types, ["Vec<u8 in 1..=2, 3>", "Option<u8 in 5..=6>"]);
    let error = load_text(&declared("flags: Vec<bool in 1..=2, 3>")).err().unwrap().to_string();
    assert!(error.contains("expected an integer type and a range"), "{error}");
}

pub fn remarks(text: &str) -> Vec<String> {
    load(text).diagnostics.iter().map(|it| format!("{:?}: {}", it.severity, it.message)).collect()
}

#[test]
fn a_missing_initial_state_is_noted_only_where_there_is_a_choice() {
    assert_eq!(remarks(&uml("M", "[*] --> On | state On { | state Only | }")), [""; 0]);
    assert_eq!(
        remarks(&uml("M", "[*] --> On | state On { | A --> B : go | }")),
        ["Note: no initial state is marked here, so assumed `A`"]
    );
}

#[test]
fn an_initial_arrow_that_leaves_its_state_is_named_as_the_cause() {
    let found =
        remarks(&uml("M", "[*] --> Idle | Idle --> A : go | state Busy { | [*] --> A | A --> B : on | }"));
    assert!(found.iter().any(|it| it.contains("`A` is drawn outside the state")), "{found:?}");
}

#[test]
fn an_actors_choice_and_a_stubs_message_are_no_gaps_in_a_model() {
    let classes = uml("", "class Till <<entry>> { | pay() | paid() | } | class Bank { | ask() | }");
    let choice = uml("buy", "actor buyer | opt the price is right | buyer -> till : pay() | end");
    let unit_test = uml(
        "unit",
        "participant till <<SUT>> | participant bank <<stub>> | participant user <<driver>> | user -> till : pay() | bank -> till : paid()",
    );
    assert_eq!(
        remarks(&(classes + &choice + &unit_test)),
        ["Note: the model cannot work out `the price is right`, so tests take it both ways"]
    );
}

#[test]
fn a_states_line_without_an_action_is_a_transition_only_if_its_event_is_declared() {
    let lines =
        uml("M", "[*] --> A | A : ping [n > 0] | A : waiting | A --> B : ping | B --> A : back / n = 1");
    let class = uml("", "class M { | n: 0..=1 | ping() | back() | }");
    let steps = [("ping", "B n=0"), ("back", "A n=1"), ("ping", "A n=1")];
    check(&(class + &lines), &steps);
    check(&lines, &[("ping", "B n=0"), ("back", "A n=1"), ("ping", "B n=1")]);
}

#[test]
fn a_postcondition_goes_on_after_its_result() {
    let class = "class M { | n: 0..=9 = 1 | next(): 0..=9 | post: result = n@pre and n = 2 * n@pre | }";
    check(&(uml("", class) + &uml("M", "[*] --> A")), &[("next", "A n=2 -> 1"), ("next", "A n=4 -> 2")]);
}
