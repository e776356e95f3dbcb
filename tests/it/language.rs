//! The guard and action language: values, statements, types, and the mistakes that it refuses.

use mutarena::model::language::is_prose;

use crate::check::mistakes;
use crate::modelling::{asking, chart, check, load, remarks, returns, uml, value};

const OUT_OF_RANGE: &str = "! a value leaves its declared range";
const UNDEFINED: &str = "! an expression has no value";

#[test]
fn methods_patterns_and_comparisons_mean_what_they_do_in_rust() {
    value("[some.is_some(), none.is_some(), some.is_none(), none.is_none()]", "[true, false, false, true]");
    value("[list.is_empty(), \"\".is_empty(), \"abc\".contains(\"bc\")]", "[false, true, true]");
    value("[some.is_some_and(|x| x == 2), none.is_some_and(|x| true)]", "[true, false]");
    value("[some.unwrap(), none.unwrap_or(7), n.pow(2), n.max(4), (2 - 9).abs()]", "[2, 7, 9, 4, 7]");
    value(
        "[list == [1, 5], [1, 5] == list, list == [1, 5, 8], list == vec![1, 5, 9]]",
        "[false, false, false, true]",
    );
    value(
        "[some == None, none == some, list.contains(&1), list.contains(&2)]",
        "[false, false, true, false]",
    );
    value("[(1..3).contains(&n), (3..).contains(&n), i8::MIN == -128, 2u8 < n]", "[false, true, true, true]");
    value("Pair { a: 4, ..pair }.a + { let n = n + 1; n * 10 } + n", "47");
    value("match kind { High => 1, Low => 2 } + match n { 9 => 10, other => other }", "4");
    value("[list.length, list->select(|x| x > 1)->size(), Math.min(n, 2), 7 div 2]", "[3, 2, 2, 3]");
    value(r#"["a\"b".len(), 'it'.len()]"#, "[3, 2]");
    value("!(n > 5) == true", "true");
}

#[test]
fn arithmetic_that_would_panic_in_rust_is_no_step() {
    value("n + 252", "255");
    for overflow in ["n + 253", "n - 4", "n.pow(6)", "n.pow(5) + 13", "n.min(2) - 3", "none.unwrap_or(0) - 1"]
    {
        value(overflow, OUT_OF_RANGE);
    }
    value("i128::MAX + 1", OUT_OF_RANGE);
    for undefined in ["n / 0", "n % digit", "list[3]", "none.unwrap()"] {
        value(undefined, UNDEFINED);
    }
}

#[test]
fn an_unknown_value_decides_nothing_that_a_known_one_does_not() {
    value("[hidden > 1, 1 > hidden, hidden == 1]", "[?, ?, ?]");
    value("[hidden > 1 || true, hidden > 1 && false, hidden > 1 && true]", "[true, false, ?]");
    value("[[hidden, 1] == [1, 2], [1, hidden] == [2, 1], [1, hidden] == [1, 2]]", "[false, false, ?]");
    returns("if hidden > 1 { n = 0 }", "! the step hangs on a value that the model does not know");
}

#[test]
fn statements_run_in_order_until_a_return() {
    returns("let m = n + 1; m *= 2; n--; return m * 10 + n", "82");
    returns("if n > 5 { return 1 } else if n > 2 { n = 7 } else { return 2 }; return n", "7");
    returns("if n > 2 { return 1 }; return 2", "1");
    returns("match kind { Low => n = 1, High => n = 2 }; return n", "2");
    returns("list.push(2), list.remove(0), list[1] += 1, return list", "[5, 10, 2]");
    returns("pair.a = list[2]; list.clear(); return pair.a + list.len()", "9");
    returns("list.remove(3)", UNDEFINED);
}

#[test]
fn a_variable_keeps_to_its_declared_range_and_length() {
    returns("digit = n + 6; return digit", "9");
    returns("digit = n + 7", OUT_OF_RANGE);
    returns("list.push(0); list.push(0)", OUT_OF_RANGE);
    returns("some = Some(twice(digit + 128))", OUT_OF_RANGE);
    returns("list = [1, 2, 3, 4]; return list.len()", "4");
    for constant in ["list = [1, 2, 3, 4, 5]", "list = [1, 256]", "some = Some(-1)"] {
        mistakes(&asking(constant), &["this is outside"]);
    }
}

#[test]
fn a_mistake_in_declared_text_is_never_assumed_away() {
    for (action, message) in [
        ("return twice(1, 2)", "takes 1 argument, not 2"),
        ("return twice()", "takes 1 argument, not 0"),
        ("return n@pre", "belongs in a postcondition"),
        ("return pair.b", "has no field `b`"),
        ("return list.size", "expected an object or a record"),
        ("return list.filter(|a, b| true).count()", "expected a test"),
        ("return matches!(some, Ok(x))", "this pattern"),
        ("return match kind { Hihg => 1, _ => 2 }", "did you mean `High`?"),
        ("return dbg!(n)", "this macro"),
        ("return 1.5", "this kind of literal"),
        ("if n > 1 { let k = 1; }; return k", "nothing here is called `k`"),
        ("n = = 1", "cannot read this"),
        ("raise nothing", "has no operation `nothing`"),
        ("raise ask(1)", "takes 0 arguments"),
        ("twise(1)", "did you mean `twice`?"),
    ] {
        mistakes(&asking(action), &[message]);
    }
    assert!(
        remarks(&asking("log it now")).iter().any(|it| it.starts_with("Warning: assumed that `log it now`"))
    );
    assert!(remarks(&asking("log(n)")).iter().any(|it| it.starts_with("Warning: assumed that `log(n)`")));
}

#[test]
fn only_what_is_plainly_meant_for_people_is_prose() {
    for text in ["card is valid", "user's turn", "ready?", "\"a + b\"", "not yet paid"] {
        assert!(is_prose(text), "{text}");
    }
    for text in ["ready", "a and b", "not a", "a - b", "n > 3", "\"a\" == \"b\"", "s == \"b\""] {
        assert!(!is_prose(text), "{text}");
    }
}

#[test]
fn in_a_sketch_a_variable_that_an_unread_action_sets_is_left_to_the_test() {
    for action in ["n = read()", "n += read()", "n = the next number", "if lucky() { n = 9 }", "n |= 4"] {
        let lines = format!("[*] --> A : / n = 0 | A --> A : e / {action} | A --> B : go [n > 3]");
        let system = load(&uml("M", &lines)).system;
        let go = system.operations.iter().find(|it| it.name == "go").unwrap();
        assert!(go.parameters.iter().any(|it| it.is_free && it.name == "n > 3"), "{action}");
    }
}

#[test]
fn each_free_condition_is_decided_once_and_apart_from_the_others() {
    chart(
        "[*] --> A | A --> B : go [is hot && is wet] | A --> B : go [hot && !wet] | A --> A : run [hot]",
        &[
            ("go [is hot && is wet: false, hot: true, wet: true]", "A -> refused"),
            ("go [cold: true]", "! no choice"),
        ],
    );
    let lines = "[*] --> A | A --> B : go [hot && wet] | A --> C : go [hot && !wet]";
    chart(lines, &[("go [hot: false]", "A -> refused"), ("go [wet: false, hot: true]", "C")]);
}

#[test]
fn written_types_have_their_documented_values() {
    for (written, meant) in [
        ("0..6", "0..=5"),
        ("i8 in -200..=3", "i8 in -128..=3"),
        ("bool?", "Option<bool>"),
        ("bool[0..1]", "Option<bool>"),
        ("bool[0..3]", "Vec<bool, 3>"),
        ("[bool; 1000]", "Vec<bool, 1000>"),
        ("Vec<int>", "Vec<int, 8>"),
        ("Foreign", "?"),
    ] {
        let system = load(&uml("", &format!("class M {{ | x: {written} | }}"))).system;
        assert_eq!(system.type_name(&system.classes[0].variables[0].ty), meant);
    }
    for (member, message) in [
        ("x: 3..3", "this range is empty"),
        ("x: [bool; 1001]", "at most 1000 items"),
        ("x: 0..=3 = 4", "this is outside"),
        ("x: u8 | x: bool", "declared twice"),
    ] {
        mistakes(&uml("", &format!("class M {{ | {member} | }}")), &[message]);
    }
}

#[test]
fn what_has_no_type_takes_one_from_its_use() {
    let lines = "[*] --> A | A --> A : set(to, on) / a = b; b = to + 1; flag = on && true; return flag";
    let system = load(&uml("M", lines)).system;
    assert_eq!(system.signature(&system.operations[0]), "set(to: int, on: bool): bool");
    chart(lines, &[("set(4, true)", "A a=0 b=5 flag=true -> true"), ("set(1)", "! takes 2 arguments")]);
    let class = uml("", "class M { | n = 2 | m: 1..=5 | put(x) | big() = n > 1 | }");
    let text = class + &uml("M", "[*] --> A | A --> A : put(x) [x == m]");
    check(&text, &[("big", "A n=2 m=1 -> true"), ("put(6)", "! outside `1..=5`")]);
}
