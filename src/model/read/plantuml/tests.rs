//! What PlantUML's grammars read as.

use crate::model::read::outline;

/// Lines have ` | ` between them, in the diagram and in what it reads as.
#[track_caller]
fn check(lines: &str, expected: &str) {
    let text = format!("@startuml\n{}\n@enduml", lines.replace(" | ", "\n"));
    outline::check("a.puml", &text, &Vec::from_iter(expected.split(" | ")));
}

#[test]
fn styling_and_comments_say_nothing() {
    for styling in [
        "title | a | end title",
        "center header | X --> Y | end header | footer X --> Y",
        "legend right | X --> Y | end legend",
        "<style> | X --> Y | </style> | <style>x {}</style>",
        "skinparam state { | a { | b c | } | X --> Y | } | skinparam note | { | X --> Y | } | hide empty description",
        "note as N | X --> Y | end note | N .. A | A .. N",
        "/' X --> Y | X --> Y | ' still '/ | /' X --> Y '/ | ' X --> Y",
        "A -[hidden]-> B",
    ] {
        check(&format!("{styling} | [*] --> A"), "state a | [*] -> A");
    }
    check("[*] /' to '/ --> A : a /' b | A --> \\ | B", "state a | [*] -> A : a / ' b | A -> B");
    check(
        "[*] --> Title | Title --> Show | Show -up-> Note | Note <-- Title",
        "state a | [*] -> Title | Title -> Show | Show -> Note | Title -> Note",
    );
    check("[*] --> A | legend", "state a | [*] -> A | Error 3: this has no `end legend`");
}

#[test]
fn a_label_is_read_as_it_is_shown() {
    check("[*] -[#red]-> A : <b>go</b> [a<b>c]", "state a | [*] -> A : go [a<b>c]");
    check("[*] --> A : **go**\\n[s == \"\\n**\"]", "state a | [*] -> A : go [s == \"\\n**\"]");
    check(
        "state A #back:pink;line:red [[link]] : entry / a\\nexit / b\\ntick / c",
        "state a | A entry / a | A exit / b | A : tick / c",
    );
}

#[test]
fn a_state_lies_where_it_is_declared_or_else_first_named() {
    check("[*] --> A | state P { | state A | }", "state a | [*] -> P/A");
    check("[*] --> A | state P { | A --> B | } | state B", "state a | [*] -> A | A -> P/B");
    check("state A | state P { | state A | } | A --> P", "state a | A -> P");
    check(
        "state P { | [*] --> A | } | state A { | B --> [*] | }",
        "state a | P/[*] -> P/A | P/A/B -> P/A/[*]",
    );
    check(
        "state P begin | entry: a | A : b / c | end state | P.A --> P.B | B --> A",
        "state a | P entry / a | P/A : b / c | P/A -> P/B | P/B -> P/A",
    );
    check(
        "state P { | A --> A | --- | B --> B | || | C --> C | }",
        "state a | P/1/A -> P/1/A | P/2/B -> P/2/B | P/3/C -> P/3/C",
    );
    check(
        "frame F { | state \"Long\" as A | state B as \"Longer\" | } | A --> B <<choice>>",
        "state a | A -> B:Choice",
    );
    check(
        "state A what | A <--> B",
        "state a | Error 2: cannot read this line of a state diagram | Error 3: a transition points one way",
    );
}

#[test]
fn the_preprocessor_takes_exactly_one_branch() {
    for (condition, state) in [
        ("$n == 2", "Two"),
        ("$n != 2", "Other"),
        ("%not($n == 1)", "Two"),
        ("$n", "Two"),
        ("$unset", "Other"),
        ("%variable_exists(\"GONE\")", "Other"),
    ] {
        let lines = format!(
            "!define GONE | !undef GONE | !$n ?= 2 | !$n ?= 3 | !if {condition} | [*] --> Two | !elseif %false() \
             | !if %true() | [*] --> Inner | !endif | !else | [*] --> Other | !endif"
        );
        check(&lines, &format!("state a | [*] -> {state}"));
    }
    check(
        "!function $f() !return 1 | !function g() | !endfunction | [*] --> A : g()",
        "state a | [*] -> A : g()",
    );
    for condition in ["1 && 0", "0 || 1"] {
        check(
            &format!("!if {condition} | !endif"),
            "Error 2: cannot evaluate this condition of PlantUML's preprocessor",
        );
    }
}

#[test]
fn an_include_takes_a_diagram_by_number_or_id_or_the_sections_of_a_name() {
    let folder = tempfile::tempdir().unwrap();
    let parts =
        "@startuml\n[*] --> A\n@enduml\n@startuml(id=B)\n!startsub S\n[*] --> B\n!endsub\n[*] --> C\n@enduml";
    std::fs::write(folder.path().join("p.iuml"), parts).unwrap();
    for (include, expected) in [
        ("include p.iuml", &["state a", "[*] -> A"][..]),
        ("include p.iuml!1", &["state a", "[*] -> B", "[*] -> C"]),
        ("include p.iuml!B", &["state a", "[*] -> B", "[*] -> C"]),
        ("includesub p.iuml!S", &["state a", "[*] -> B"]),
        ("include p.iuml!2", &["Error 1: `p.iuml` has no part `2`"]),
    ] {
        outline::check(folder.path().join("a.puml").to_str().unwrap(), &format!("!{include}"), expected);
    }
}

#[test]
fn diagrams_that_give_no_tests_are_skipped_with_a_warning() {
    for lines in ["[web] --> [db]", "node server", "[web]"] {
        check(
            lines,
            "Warning 1: skipped this component, deployment or timing diagram, from which no tests come",
        );
    }
    let warning = "Warning 1: skipped this gantt diagram, from which no tests come";
    outline::check("a.puml", "@startgantt\na -> b\n@endgantt", &[warning]);
    check("hide footbox", "Warning 1: skipped this empty diagram");
}

#[test]
fn every_arrow_of_a_sequence_runs_from_its_sender() {
    check(
        "actor u | participant \"A : K\" as a | a <- u : f | u <-- a | a <<- b | a ->x b | a -[#red]->> b | a ->(10) b & c \
         | [-> a | a -[hidden]> b | a -[#red]> b",
        "sequence a | between actor u, a as A : K, b, c, actor outside | u Call a: f | a Reply u | b Asynchronous a \
         | a Call b | a Reply b | a Call b | a Call c | outside Call a | a Call b",
    );
}

#[test]
fn lifelines_are_created_activated_and_destroyed() {
    check(
        "participant a [ | =Title | ] | create b | a -> b ++ | b -> c -- | b --> a -- | autoactivate on | a -> c | a ->> c \
         | autoactivate off | a -> c | activate c | return 1 | destroy c | ref over a | a -> b | end ref",
        "sequence a | between a, b, c | a Create b | activate b | b Call c | deactivate b | b Reply a | a Call c | activate c \
         | a Asynchronous c | a Call c | activate c | return 1 | destroy c \
         | Warning 17: assumed that this reference to another diagram sends no messages",
    );
    check("loop -> b | opt x -> y | end", "sequence a | between loop, b | loop Call b | Opt x -> y | end");
}

#[test]
fn classes_have_packages_generics_supertypes_and_members_on_one_line() {
    check(
        "package p { | class A<List<T>> <<entry>> extends B implements C { n: u8; f() } | } | class \"Door\" as D | { | hide: bool | } \
         | note as N | text | end note | N .. A | A -[hidden]- D | p.A --> D",
        "class a | Class A <<entry>> { n: u8, f() } | Class Door { hide: bool } | A Generalization B | A Generalization C \
         | A Association Door",
    );
    check("class A {", "class a | Class A | Error 2: this has no `}`");
}

#[test]
fn a_relation_leads_from_each_end_that_can_be_followed() {
    for (link, expected) in [
        ("A <-- B", "B Association A"),
        ("A --* B", "B Composition A"),
        ("A \"1\" --> \"many items\" B", "A Association B as items xmany"),
        ("A <--> B", "A Association B | B Association A"),
        ("A \"owner\" -- \"*\" B", "A Association B x* | B Association A as owner"),
        ("A \"owner\" *-- B", "A Composition B"),
    ] {
        check(&format!("class A | {link}"), &format!("class a | Class A | {expected}"));
    }
}

#[test]
fn the_older_activity_grammar_has_decisions_bars_and_aliases() {
    check(
        "(*) --> \"log | in\" as a | if \"ok?\" as q then | -->[yes] ===F=== | else | -->[no] (*) | endif \
         | ===F=== --> b | ===F=== --> c | b --> ===J=== | ===J=== <-- c | partition P { | ===J=== --> a | }",
        "activity a | Start -> log in | log in -> Branch(ok?) | Branch(ok?) -> Fork: yes | Branch(ok?) -> End: no \
         | Fork -> b | Fork -> c | b -> Join | c -> Join | Join -> log in",
    );
}

#[test]
fn an_activity_may_span_lines_have_labelled_arrows_and_jump() {
    check(
        "start | :log | in; | -> next; | #red:pay; <<task>> | (A) | detach | partition P { | (A) | :leave; | } | stop | :lost;",
        "activity a | Start -> log in | log in -> pay: next | pay -> Branch | Branch -> leave | leave -> End | lost -> End",
    );
    check(
        "start | if (a) then",
        "activity a | Start -> Branch(a) | Branch(a) -> End | Error 3: this has no `endif`",
    );
    check(":a; | what", "activity a | a -> End | Error 3: cannot read this line of an activity diagram");
}

#[test]
fn actors_reach_use_cases_by_links_and_by_inheritance() {
    check(
        "actor user | :admin: as root | usecase \"Log in\" as L | (Pay) as P | rectangle shop { | user --> L | } | P <-- root \
         | root --|> user | P ..> L : include | user -[hidden]-> P | user --> shop | note right of P | pre: due | end note",
        "usecase a | actor user [0] | actor admin [1, 0] | case Log in:  | case Pay:  | pre due | includes 0",
    );
}
