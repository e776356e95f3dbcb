//! What typing tells of expressions, calls and type evidence.

use super::*;
use crate::code::Index;
use crate::code::fixture::library;

/// Looks at the last expression with this text in the function `f`.
fn look<T>(source: &str, text: &str, read: impl Fn(&Index, &Body, &Node) -> T) -> T {
    let index = library(source);
    let function =
        FunctionId::enumerate(&index.functions).find(|(_, function)| function.name == "f").unwrap().0;
    let body = Signatures::new(&index).body(function);
    read(&index, &body, body.nodes.iter().rfind(|node| &source[node.range.clone()] == text).unwrap())
}

fn type_of(source: &str, text: &str) -> String {
    look(source, text, |_, _, node| node.ty.name().to_owned())
}

fn callee_of(source: &str, text: &str) -> String {
    look(source, text, |index, _, node| match node.callee().unwrap() {
        Callee::Own(id) => index.short_name(id),
        Callee::ThroughTrait(id) => format!("dyn {}", index.short_name(id)),
        other => format!("{other:?}"),
    })
}

fn is_removable(body: &str, text: &str) -> bool {
    look(&format!("fn take(_: u8) {{}} fn f(byte: u8, text: &str) {{ {body} }}"), text, |_, body, node| {
        body.infers_without(&node.range)
    })
}

#[test]
fn types_flow_through_collections_closures_and_patterns() {
    let source = "struct S<T> { items: Vec<Option<(T, u16)>> }
        fn f(s: &S<i8>) { let mut n = 0; s.items.iter().for_each(|item| if let Some((a, b)) = item { n += *b; a - 1; }); n; }";
    assert_eq!(type_of(source, "n"), "u16");
    assert_eq!(type_of(source, "a - 1"), "i8");
}

#[test]
fn callees_are_found_through_fields_results_wrappers_and_bounds() {
    let source = "trait Sink { fn put(&self); } struct A; struct B { a: Rc<RefCell<A>> }
        impl A { fn len(&self) {} fn make() -> Option<B> { None } } impl B { fn len(&self) {} }
        fn f<S: Sink>(sink: S, list: Vec<A>) -> Option<()> {
            let b = A::make()?; b.len(); b.a.borrow().len(); list.len(); list[0].len(); sink.put(); other::get().len()
        }";
    let calls =
        ["b.len()", "b.a.borrow().len()", "list.len()", "list[0].len()", "sink.put()", "other::get().len()"];
    let callees = calls.map(|call| callee_of(source, call));
    assert_eq!(callees, ["B::len", "A::len", "Outside", "A::len", "dyn Sink::put", "Unresolved"]);
}

#[test]
fn callees_are_found_behind_locks_that_give_a_result_or_the_guard_itself() {
    for (lock, call) in [("std::sync", "a.lock().unwrap().len()"), ("parking_lot", "a.lock().len()")] {
        let source = format!(
            "use {lock}::Mutex; struct A; impl A {{ fn len(&self) {{}} }} fn f(a: Mutex<A>) {{ {call} }}"
        );
        assert_eq!(callee_of(&source, call), "A::len");
    }
}

#[test]
fn the_only_evidence_of_a_type_cannot_be_removed() {
    assert!(!is_removable("let mut v = Vec::new(); v.push(1u8);", "v.push(1u8)"));
    assert!(!is_removable("let mut n = 0; n = 3u8; n += 200;", "n = 3u8"));
    assert!(!is_removable("let n = text.parse().unwrap(); take(n);", "take(n)"));
    assert!(!is_removable("let a = 1; let b = a; other::call(b);", "other::call(b)"));
    assert!(!is_removable("let g = |x| x; g(byte);", "g(byte)"));
}

#[test]
fn evidence_that_comes_too_late_does_not_count() {
    assert!(!is_removable("let mut n = 0; n += byte; n.pow(2); take(n);", "n += byte"));
}

#[test]
fn evidence_that_is_repeated_or_absent_can_be_removed() {
    assert!(is_removable("let mut n = 0; n += byte; take(n);", "n += byte"));
    assert!(is_removable("let mut n = 0; n += 1; n > 2;", "n += 1"));
    assert!(is_removable("let mut v = Vec::new(); v.push(byte); v.push(2);", "v.push(2)"));
}
