//! The counters in every loop and function, and the probes that trace messages between units.

use syn::parse::Parser;
use syn::visit::{self, Visit};
use xxhash_rust::xxh3::xxh3_64;

use super::render::{self, Mark, Order, Piece};
use crate::code::{FunctionId, Index, Units, range};

const TICK: &str = " __mutarena::tick(); ";

#[derive(Clone, Copy, Debug, Default)]
pub struct Probes<'a> {
    /// If given, functions report the messages between these units.
    pub units: Option<&'a Units>,
    /// Whether code that only tests compile is counted too.
    pub tests: bool,
}

/// A function as traces name it. The ids are hashes of the names, so they are the same in a patched copy.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProbedFunction {
    pub id: u32,
    pub unit_id: u32,
    /// `Type::method`, or a free function's name.
    pub name: String,
    pub unit: String,
}

/// In the order of the index's functions.
pub fn probed_functions(index: &Index, units: &Units) -> Vec<ProbedFunction> {
    let hash = |name: &str| xxh3_64(name.as_bytes()) as u32;
    let functions = FunctionId::enumerate(&index.functions).zip(units.of_functions(index));
    let probed = functions.map(|((id, _), unit)| ProbedFunction {
        id: hash(&index.full_name(id)),
        unit_id: hash(&unit),
        name: index.short_name(id),
        unit,
    });
    probed.collect()
}

pub(super) fn mark(index: &Index, id: FunctionId, probed: Option<&ProbedFunction>, marks: &mut Vec<Mark>) {
    let function = &index.functions[id];
    let mut ticks = Ticks { piece: Piece::Probe(id), marks };
    function.body.iter().for_each(|body| ticks.visit_block(body));
    let is_const = function.signature.constness.is_some();
    let entry = match probed.filter(|_| !function.is_test) {
        Some(ProbedFunction { id, unit_id, .. }) if is_const || function.signature.asyncness.is_some() => {
            format!(" __mutarena::touch!({id}u32, {unit_id}u32); ")
        }
        Some(ProbedFunction { id, unit_id, .. }) => {
            let names = function.parameters.iter().filter_map(|parameter| parameter.name.as_ref());
            format!(
                " __mutarena::enter!({id}u32, {unit_id}u32{}); ",
                names.map(|name| format!(", {name}")).collect::<String>()
            )
        }
        // Code that we cannot see, such as a dependent's, may evaluate it. Its loops are counted all the same.
        None if is_const => return,
        None => TICK.to_owned(),
    };
    ticks.insert(function.entry, entry);
}

/// An expression or statements, with a tick in each loop and closure.
pub(super) fn with_ticks(code: &str) -> String {
    let may_repeat = ["loop", "while", "for ", "|"].iter().any(|word| code.contains(word));
    let Some(statements) = may_repeat.then(|| syn::Block::parse_within.parse_str(code).ok()).flatten() else {
        return code.to_owned();
    };
    let mut marks = Vec::new();
    let mut ticks = Ticks { piece: Piece::Original(0), marks: &mut marks };
    statements.iter().for_each(|statement| ticks.visit_stmt(statement));
    render::render(code, marks).text
}

struct Ticks<'a> {
    piece: Piece,
    marks: &'a mut Vec<Mark>,
}

impl Ticks<'_> {
    fn insert(&mut self, at: usize, text: String) {
        self.marks.push(Mark { range: at..at, order: Order::Probe, parts: vec![(self.piece, text)] });
    }
}

impl Visit<'_> for Ticks<'_> {
    fn visit_expr(&mut self, expr: &syn::Expr) {
        match expr {
            syn::Expr::Loop(syn::ExprLoop { body, attrs, .. })
            | syn::Expr::While(syn::ExprWhile { body, attrs, .. })
            | syn::Expr::ForLoop(syn::ExprForLoop { body, attrs, .. }) => {
                self.insert(range::entry(body, attrs), TICK.into())
            }
            syn::Expr::Closure(closure) => match &*closure.body {
                syn::Expr::Block(inner) => self.insert(range::entry(&inner.block, &inner.attrs), TICK.into()),
                body if range::attributes(body).is_empty() => {
                    // The parentheses keep a body such as `match x {..} + 1` from ending early as a statement.
                    let body = range::expr(body);
                    self.marks.push(Mark::open(&body, None, vec![(self.piece, format!("{{{TICK}("))]));
                    self.marks.push(Mark::close(&body, None, vec![(self.piece, ") }".into())]));
                }
                _ => {}
            },
            // The compiler runs these.
            syn::Expr::Const(_) => return,
            syn::Expr::Repeat(repeat) => return self.visit_expr(&repeat.expr),
            _ => {}
        }
        visit::visit_expr(self, expr);
    }

    fn visit_item(&mut self, _: &syn::Item) {}

    fn visit_type(&mut self, _: &syn::Type) {}

    fn visit_path(&mut self, _: &syn::Path) {}
}
