//! What Mermaid's grammars read as.

use crate::model::read::outline::check;

#[test]
fn settings_comments_notes_and_styles_are_no_states() {
    let text = "---\ntitle: Lamp\nconfig:\n  theme: dark\n---\n%%{init: {\n'a': 1\n}}%%\nstateDiagram-v2
        accTitle: x\naccDescr {\n a --> b\n}\ndirection LR\nclassDef hot fill:red\nClass On hot
        [*] --> Off:::hot %% here\nnote right of Off\n On --> Broken\nend note\nnote left of Off : a --> b
        Off --> On: press #91;#quot;a#quot;#93;<br/>/ n = 1; m = 2\nOn --> class; class --> [*];";
    let edges = ["[*] -> Off", "Off -> On : press [\"a\"] / n = 1; m = 2", "On -> class", "class -> [*]"];
    check("a.mmd", text, &[&["state Lamp"][..], &edges].concat());
}

#[test]
fn a_state_lies_in_the_braces_that_mention_it() {
    let text = "stateDiagram\na --> On\nstate \"Switched on\" as On\n{\n[*] --> a\n--\n[*] --> b
        state b { [*] --> c }\n}\nstate pick <<choice>>\nc --> pick\nOn : entry / n = 0<br>tick / n += 1\nOn : lit";
    let expected = [
        "state a",
        "On entry / n = 0",
        "On/1/a -> On",
        "On/1/[*] -> On/1/a",
        "On/2/[*] -> On/2/b",
        "On/2/b/[*] -> On/2/b/c",
        "On/2/b/c -> pick:Choice",
        "On : tick / n += 1",
    ];
    check("a.mmd", text, &expected);
}

#[test]
fn each_mistake_in_a_state_diagram_is_reported_at_its_line() {
    let expected = [
        "state a",
        "Error 2: cannot read this line of a state diagram",
        "Error 3: regions must lie in a composite state",
        "Warning 6: `x` appears in two composite states, and Mermaid puts it in this one",
        "Error 5: this has no `}`",
    ];
    check("a.mmd", "stateDiagram-v2\na -> b\n--\nstate p { x }\nstate q {\nx", &expected);
}

#[test]
fn another_kind_of_diagram_is_skipped_but_a_misspelt_header_is_an_error() {
    check(
        "a.mmd",
        "gitGraph\ncommit",
        &["Warning 1: skipped this gitGraph diagram, from which no tests come"],
    );
    check("a.mmd", "\n", &["Error 0: found no diagram in `a.mmd`"]);
    check("a.mmd", "stateDiagam\na --> b", &["Error 1: this is no header of a Mermaid diagram"]);
}

#[test]
fn every_arrow_of_a_sequence_is_a_message() {
    let text = "sequenceDiagram\nautonumber\nbox Us\nactor U as The user\nend\nparticipant db@{ \"type\": \"database\" } as «stub» Store
        U->>+web-xs: get #35;1 # why\nweb-xs-)db: log; db--xU: full\ncreate participant T\nweb-xs->>T: new
        destroy T\nweb-xs-xT: wrap: stop\ndb/|-U: poke\nlink db: Home @ http://a-x\nLink Layer->>U: up\nweb-xs->>-U: done\nNote over U,db: a->>b: c";
    let expected = [
        "sequence a",
        "between actor U as The user, db as Store <<stub>>, web-xs, T, Link Layer",
        "U Call web-xs: get #1",
        "activate web-xs",
        "web-xs Asynchronous db: log",
        "db Reply U: full",
        "web-xs Create T: new",
        "web-xs Call T: stop",
        "destroy T",
        "U Asynchronous db: poke",
        "Link Layer Call U: up",
        "web-xs Reply U: done",
    ];
    check("a.mmd", text, &expected);
}

#[test]
fn blocks_that_only_colour_are_no_fragments() {
    let text = "sequenceDiagram\ntitle Pay\nloop 3 times\nrect rgb(0,0,0)\ncritical connect\na->>b: x\noption timeout
        a->>a: y\nend\nend\nend\npar\nb->>a: z\nand\nb->>a: w";
    let expected = [
        "sequence Pay",
        "between a, b",
        "Loop 3 times",
        "Alt connect",
        "a Call b: x",
        "else timeout",
        "a Call a: y",
        "end",
        "end",
        "Par",
        "b Call a: z",
        "else",
        "b Call a: w",
        "Error 12: this has no `end`",
    ];
    check("a.mmd", text, &expected);
}

#[test]
fn classes_have_members_generics_and_relations() {
    let text = "classDiagram\nnamespace shop {\nclass Cart~T~:::hot {\n<<entry>>\n+List~List~int~~ rows\n-total() int$
        ~add(n: u8)* bool\n}\n}\nSize : S\n<<enumeration>> Size\nclass `Price list`[\"Prices\"]
        Cart~T~ \"1\" *-- \"3\" line-item : items\nStore ()-- Cart\nCart ..> `Price list`\nnote for Cart \"a\nb --> c\"\nstyle Cart fill:red";
    let expected = [
        "class a",
        "Class Cart <<entry>> { rows: List<List<int>>, -total(): int, add(n: u8): bool }",
        "Enum Size { S }",
        "Class Price list",
        "Class line-item",
        "Class Store",
        "Cart Composition line-item as items x3",
        "Cart Generalization Store",
        "Cart Dependency Price list",
    ];
    check("a.mmd", text, &expected);
}

#[test]
fn a_flowchart_is_an_activity() {
    let text = "graph TD;\nS([Start]) --> a[\"log (in)\nin: user\"] --> q{ok?}\nq -->|yes| b & c; q -- no --> a
        b -. [late] .-> d[/pay/] ==> E((End))\nc e1@--> f@{ shape: diam, label: \"more, please?\" }\ne1@{ animate: true }
        a ~~~ d\nclassDef x fill:#f9f;\nclass a,b x\nclick a \"http://x;y\"\nf --- c:::x";
    let expected = [
        "activity a",
        "Start -> log (in)",
        "log (in) -> Branch(ok?)",
        "Branch(ok?) -> b: yes",
        "Branch(ok?) -> c: yes",
        "Branch(ok?) -> log (in): no",
        "b -> pay: [late]",
        "pay -> End",
        "c -> Branch(more, please?)",
        "Branch(more, please?) -> c",
        "Warning 12: assumed that lines without a head, such as this, lead from left to right",
    ];
    check("a.mmd", text, &expected);
}

#[test]
fn an_arrow_enters_a_subgraph_at_its_first_node_and_leaves_from_its_last() {
    let text = "flowchart LR\na --> s --> z\nsubgraph s [Inner]\ndirection TB\nb --> c\nend\nz -> a";
    let error = "Error 7: cannot read this line of a flowchart diagram";
    check("a.mmd", text, &["activity a", "a -> b", "c -> z", "b -> c", error]);
}

#[test]
fn a_chart_has_declarations_in_notes_and_a_final_state_apart_from_its_initial_one() {
    let text = "stateDiagram-v2\naccTitle: A\nnote left of a : declare<br>n: u8\nnote right of a\ndeclare\ngo()\nend note
        [*]-->a; a-->[*]: say(\"100%%\") %% why; a --> b\nstate p { c --> d; }";
    let expected =
        ["state a", "Class declare { n: u8, go() }", "[*] -> a", "a -> [*] : say(\"100%%\")", "p/c -> p/d"];
    check("a.mmd", text, &expected);
    assert_eq!(
        crate::model::load_text("stateDiagram\n[*] --> a\na --> [*]").unwrap().system.operations.len(),
        1
    );
}

#[test]
fn lifelines_are_activated_and_destroyed_where_a_sequence_says() {
    let text =
        "sequenceDiagram\na<<->>b: x\nactivate b\nb->>-c: y\ndeactivate c\ndestroy b\ndestroy c\n->>b: z";
    let expected = [
        "sequence a",
        "between a, b, c",
        "a Call b: x",
        "activate b",
        "b Call c: y",
        "deactivate b",
        "deactivate c",
        "destroy b",
        "destroy c",
        "Warning 2: assumed that this two-way message goes from left to right",
        "Error 8: cannot read this line of a sequence diagram",
    ];
    check("a.mmd", text, &expected);
}

#[test]
fn a_class_may_have_its_stereotype_in_its_head_and_its_brace_below() {
    let text = "classDiagram\nclass A <<interface>>\n{\nf(a: List~u8~, b: List~u8~)\n}\nB --() A\nclass C {";
    let expected = [
        "class a",
        "Abstract A { f(a: List<u8>, b: List<u8>) }",
        "Class B",
        "Class C",
        "B Generalization A",
        "Error 7: this has no `}`",
    ];
    check("a.mmd", text, &expected);
}

#[test]
fn shape_and_links_decide_what_starts_ends_forks_and_joins() {
    let text =
        "flowchart\ns@{ shape: start } --> f@{ shape: fork } --> Begin & Done --> j@{ shape: fork } --> Stop";
    let flows =
        ["Start -> Fork", "Fork -> Begin", "Fork -> Done", "Begin -> Join", "Done -> Join", "Join -> End"];
    check("a.mmd", text, &[&["activity a"][..], &flows].concat());
}
