//! Which items the index holds, and where it says they are.

use super::*;
use crate::code::fixture::{library, project};

fn function_names(index: &Index) -> Vec<String> {
    FunctionId::enumerate(&index.functions)
        .map(|(id, _)| index.full_name(id).replace("subject::", ""))
        .collect()
}

#[test]
fn modules_are_found_where_rustc_looks() {
    let index = project(&[
        ("src/lib.rs", "mod a; mod r#type; #[cfg_attr(feature = \"on\", path = \"../x/y.rs\")] mod c;"),
        ("src/a.rs", "mod b; mod inline { #[path = \"p.rs\"] mod q; } #[path = \"beside.rs\"] mod s;"),
        ("src/a/b.rs", "fn f() {}"),
        ("src/a/inline/p.rs", "fn f() {}"),
        ("src/beside.rs", "fn f() {}"),
        ("src/type/mod.rs", "fn f() {}"),
        ("x/y.rs", "mod z; #[path = \"y.rs\"] mod again;"),
        ("x/z.rs", "fn f() {}"),
    ]);
    assert_eq!(function_names(&index), ["a::b::f", "a::inline::q::f", "a::s::f", "r#type::f", "c::z::f"]);
    assert!(index.warnings.is_empty());
}

#[test]
fn code_that_the_build_leaves_out_is_absent() {
    let index = library(
        "#[cfg(all(feature = \"on\", not(windows)))] fn kept() {}
         #[cfg(any(feature = \"off\", false))] fn dropped() {}
         #[cfg_attr(feature = \"on\", cfg(windows))] fn dropped_too() {}
         cfg_if::cfg_if! { if #[cfg(windows)] { fn first() {} } else { fn second() {} } }
         #[cfg(test)] mod tests { fn helper() {} }
         #[test] fn check() {}",
    );
    assert_eq!(function_names(&index), ["kept", "second", "tests::helper", "check"]);
    let tests: Vec<bool> = index.functions.iter().map(|function| function.is_test).collect();
    assert_eq!(tests, [false, false, true, true]);
}

#[test]
fn ranges_are_bytes_despite_marks_shebangs_and_line_ends() {
    let index =
        library("\u{feff}#!/bin/env é\r\n/// ü\r\npub(crate) struct S { a: u8 }\r\nconst fn f() {}\r\n");
    let text = &index.files[0].text;
    assert_eq!(&text[index.types[0].visibility.range.clone()], "pub(crate)");
    assert_eq!(&text[index.functions[0].range.clone()], "const fn f() {}");
    let Shape::Struct(fields) = &index.types[0].shape else { panic!("S is a struct") };
    assert!(text[fields.list[0].visibility.range.start..].starts_with("a: u8"));
}

#[test]
fn impls_find_their_type_through_imports_and_aliases() {
    let index = library(
        "mod a { pub use super::b::*; pub struct S; }
         mod b { pub use super::a::*; use crate::a::S as T; type U = T; impl Clone for &U { fn clone(&self) {} } }
         fn outer() { use b::*; impl S { fn inner(self) {} } }",
    );
    let methods: Vec<String> = index.methods(TypeId(0)).map(|id| index.short_name(id)).collect();
    assert_eq!(methods, ["S::inner", "S::clone"]);
}

#[test]
fn a_module_that_cannot_be_parsed_is_a_warning_with_its_place() {
    let index = project(&[("src/lib.rs", "mod a; fn f() {}"), ("src/a.rs", "\nfn () {}")]);
    assert_eq!(index.warnings[0].span.as_ref().unwrap().to_string(), "src/a.rs:2");
    assert_eq!(function_names(&index), ["f"]);
}

#[test]
fn a_module_that_is_out_of_reach_is_a_warning_with_its_place() {
    let index = library(
        "with_net! { #[doc(hidden)] pub mod net; mod inline {} }
         macro_rules! root { () => { mod de; } }
         #[path = \"../../far.rs\"] mod far;
         #[cfg(test)] with_net! { mod checks; }",
    );
    let places: Vec<String> = index.warnings.iter().map(|it| it.span.as_ref().unwrap().to_string()).collect();
    assert_eq!(places, ["src/lib.rs:1", "src/lib.rs:2", "src/lib.rs:3"]);
}
