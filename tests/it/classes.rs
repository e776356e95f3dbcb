//! Class and object diagrams: members, contracts, and the objects with which tests start.

use mutarena::model::{SetupId, Value};

use crate::check::mistakes;
use crate::modelling::{check, load, remarks, uml};

/// Each setup's objects with their first values. An entry is marked `!`, and a part names its owner after `@`.
#[track_caller]
fn setups(diagrams: &[&str], expected: &[&str]) {
    let system = load(&diagrams.iter().map(|lines| uml("", lines)).collect::<String>()).system;
    let each = SetupId::enumerate(&system.setups).map(|(id, setup)| {
        let objects = setup.objects.iter().map(|object| {
            let variables = system.classes[object.class].variables.iter().zip(&object.initial);
            let values =
                variables.map(|(it, value)| format!(" {}={}", it.name, system.show(id, &it.ty, value)));
            let owner = object.owner.map(|(owner, _)| format!("@{}", setup.objects[owner].name));
            let mark = if object.is_entry { "!" } else { "" };
            format!("{}{mark}{}{}", object.name, owner.unwrap_or_default(), values.collect::<String>())
        });
        objects.collect::<Vec<_>>().join("; ")
    });
    assert_eq!(each.collect::<Vec<_>>(), expected);
}

#[test]
fn a_whole_is_made_with_its_parts_and_links_lead_to_an_owner_or_the_only_object() {
    setups(&["class B | class A { | b: B | c: &C | } | class C"], &["a! b=b c=c; b@a; c!"]);
    setups(&["A *-- \"2\" B : bs | B --> A : up"], &["a! bs=[bs[0], bs[1]]; bs[0]@a up=a; bs[1]@a up=a"]);
    setups(&["class A { | bs: Vec<B, 2> | } | A *-- B : bs | A ..> C"], &["a! bs=[]; c!; b!"]);
    setups(
        &["A *-- B : x | A *-- B : y | B *-- C : c | D --> B : b"],
        &["a! x=x y=y; x@a c=x.c; x.c@x; y@a c=y.c; y.c@y; d! b=?"],
    );
    setups(&["class A <<entry>> | class B | interface I | abstract class J"], &["a!; b"]);
    mistakes(&uml("", "A *-- \"101\" B | B *-- \"100\" C"), &["at most 10000 objects"]);
}

#[test]
fn a_class_is_tested_alone_only_if_it_needs_no_object_beyond_its_parts() {
    let classes = "class A { | f() | } | class B { | n: 1..=3 | g() | } | A *-- B : b | B *-- C : c";
    setups(&[classes], &["a! b=b; b@a n=1 c=c; c@b", "b! n=1 c=c; c@b"]);
    setups(&[&format!("{classes} | B --> A : up")], &["a! b=b; b@a n=1 c=c up=a; c@b"]);
    setups(&[&classes.replace("g()", "g(): bool = a.b.n > 1")], &["a! b=b; b@a n=1 c=c; c@b"]);
    setups(&[classes, "actor u | u -> b : g() | b -> a : f()"], &["a! b=b; b@a n=1 c=c; c@b"]);
}

#[test]
fn an_object_diagram_gives_objects_their_parts_links_and_values() {
    let classes = "class A { | n: 0..=3 | } | class B { | m: 0..=3 | } | A *-- B : b";
    let objects = "object \"y : B\" as y | object \"p : A\" as p <<entry>> | object \"q : A\" as q | p *-- y | y : m = 2";
    setups(&[classes, objects], &["p! n=0 b=y; y@p m=2; q n=0 b=b; b@q m=0"]);
    setups(&[classes, "object \"b : B\" as b | b : m = 1"], &["a! n=0 b=b; b@a m=1"]);
    setups(
        &["object car | object wheel | car *-- wheel | wheel : size = 4"],
        &["car! wheel=wheel; wheel@car size=4"],
    );
    for (slot, message) in [("p : n = 4", "this is outside"), ("p : k = 1", "has no variable `k`")] {
        mistakes(&(uml("", classes) + &uml("", &format!("{objects} | {slot}"))), &[message]);
    }
}

#[test]
fn members_add_up_over_diagrams_and_heirs() {
    let text = uml(
        "",
        "class A { | n: 0..=3 = 1 | f(): u8 = 1 | g(): u8 = 2 | } | class M { | g(): u8 = 3 | } | A <|-- M",
    ) + &uml("", "class M { | m: bool | n: 0..=3 = 2 | }")
        + &uml("M", "[*] --> S");
    check(&text, &[("f", "S m=false n=2 -> 1"), ("g", "S m=false n=2 -> 3")]);
    setups(
        &[
            "class A { | o: Out | } | class Out <<record>> { | i: In | } | struct In { | k: K | } | class K <<enum>> { | X | Y | }",
        ],
        &["a! o=Out { i: In { k: X } }"],
    );
}

#[test]
fn an_operation_has_its_visibility_parameters_and_partitions_in_each_spelling() {
    let members = "bool a(int x) | -- rule -- | -b(&self, x: u8) -> u8 | #c() | private void d() | e(x: u8 in [0, 5..=9, 200..=300])";
    let system = load(&uml("", &format!("class M {{ | {members} | }}"))).system;
    let found: Vec<_> = system.operations.iter().map(|it| (system.signature(it), it.is_public)).collect();
    let expected = [
        ("a(x: int): bool", true),
        ("b(x: u8): u8", false),
        ("c()", false),
        ("d(): ()", false),
        ("e(x: u8)", true),
    ];
    assert_eq!(found, expected.map(|(signature, is_public)| (signature.to_owned(), is_public)));
    assert_eq!(system.operations[4].parameters[0].samples, [0, 5, 9, 200, 255].map(Value::Int));
    assert!(system.classes[0].variables.is_empty());
}

fn contract(conditions: &str) -> String {
    let class = "class M { | n: 0..=9 = 1 | on: bool | twice(): int = 2 * n | go(x: 0..=9): 0..=9 | }";
    uml("", &format!("{class} | note as N | context M::go | {conditions} | end note"))
        + &uml("M", "[*] --> A | A --> B : go")
}

#[test]
fn a_postcondition_reads_the_past_only_where_it_says_so() {
    for (post, after) in [
        ("n = x and result = n@pre", "B n=4 on=false -> 1"),
        ("n = x and result = n", "B n=4 on=false -> 4"),
        ("n = x and result = twice()@pre", "B n=4 on=false -> 2"),
        ("n = x and result = twice()", "B n=4 on=false -> 8"),
        ("on = (in_state(A)@pre and in_state(B))", "B n=1 on=true"),
        ("on and | (x > 3 implies n = 0)", "B n=0 on=true"),
        ("on and not on", "B n=1 on=false"),
        ("result = x + 6", "! leaves its declared range"),
    ] {
        check(&contract(&format!("post: {post}")), &[("go(4)", after)]);
    }
    check(&contract("pre: x > 1 | pre: x < 3"), &[("go(1)", "! precondition"), ("go(3)", "! precondition")]);
}

#[test]
fn a_clause_that_sets_nothing_gets_a_warning() {
    for post in ["n > 0", "result > 0", "x = 1", "not (n > 0)"] {
        let found = remarks(&contract(&format!("post: {post}")));
        assert_eq!(found, ["Warning: this gives no variable a value, so tests do not check it"], "{post}");
    }
    mistakes(&contract("post: k > 0"), &["nothing here is called `k`"]);
}

#[test]
fn an_unlisted_message_is_a_mistake_unless_the_classes_are_an_outline() {
    let text = |class| uml("", &format!("class {class} | }}")) + &uml("s", "actor u | u -> m : other()");
    assert_eq!(remarks(&text("M { | f()")), ["Warning: `M` has no operation `other`"]);
    for class in [
        "M <<entry>> { | f()",
        "M { | n: u8 = 1 | f()",
        "M { | f(): u8 = 1",
        "M { | f() | pre: true",
        "M { | f() | post: true",
    ] {
        mistakes(&text(class), &["has no operation `other`"]);
    }
}

#[test]
fn a_chart_belongs_to_the_class_of_its_name_or_else_to_the_only_one() {
    let (class, chart) =
        (uml("", "class Door { | open() | }"), |name| uml(name, "[*] --> A | A --> B : open"));
    let owners = |name| {
        Vec::from_iter(
            load(&(class.clone() + &chart(name))).system.classes.into_iter().map(|it| it.chart.is_some()),
        )
    };
    assert_eq!([owners(""), owners("Lamp")], [vec![true], vec![false, true]]);
    mistakes(&(class.clone() + &chart("Doro")), &["did you mean `Door`?"]);
    mistakes(&(class + &chart("Door") + &chart("Door")), &["has a chart already"]);
}
