//! The text of each switch.

use std::ops::Range;

use proc_macro2::{Group, Literal, TokenStream, TokenTree};

use super::render::{Mark, Order, Piece};
use super::{Placement, probes};
use crate::mutate::Mutant;
use crate::mutate::switch::{Form, Switch};

/// One switch, whose mutants have consecutive slots.
pub struct Site {
    pub range: Range<usize>,
    pub form: Form,
    /// Their positions in the list of mutants.
    pub mutants: Vec<usize>,
    first_slot: u32,
}

/// Groups the mutants that have a slot, and numbers their slots anew.
pub fn group(mutants: &[&Mutant], placements: &mut [Placement]) -> Vec<Site> {
    let switched = (0..mutants.len()).filter(|&at| matches!(placements[at], Placement::Slot(_)));
    let mut switched: Vec<(usize, &Switch)> =
        switched.filter_map(|at| Some((at, mutants[at].switch.as_ref()?))).collect();
    let key = |&(at, switch): &(usize, &Switch)| {
        (mutants[at].file(), switch.range.start, switch.range.end, switch.form)
    };
    switched.sort_by_key(key);
    let mut slots = 0..;
    let sites = switched.chunk_by(|a, b| key(a) == key(b)).map(|members| {
        let (first_slot, switch) = (slots.start, members[0].1);
        members.iter().zip(&mut slots).for_each(|(&(at, _), slot)| placements[at] = Placement::Slot(slot));
        Site {
            range: switch.range.clone(),
            form: switch.form,
            mutants: members.iter().map(|(at, _)| *at).collect(),
            first_slot,
        }
    });
    sites.collect()
}

impl Site {
    /// The original is the first arm, so that it sets the type and a misfit is reported in the mutant's.
    pub fn mark(&self, position: usize, mutants: &[&Mutant], source: &str, marks: &mut Vec<Mark>) {
        let frame = |text: &str| vec![(Piece::Switch(position), text.to_owned())];
        let at = format!("__mutarena::at({}, {})", self.first_slot, self.mutants.len());
        let arms = |start: &str, [before, after]: [&str; 2], end: &str| {
            let mut parts = frame(start);
            for (number, &mutant) in (1..).zip(&self.mutants) {
                let pattern = if number == self.mutants.len() { "_".to_owned() } else { number.to_string() };
                let arm = mutants[mutant].switch.as_ref().map_or("", |switch| &switch.arm);
                parts.extend(frame(&format!(", {pattern} => ")));
                parts.push((Piece::Arm(mutant), [before, &one_line(arm), after].concat()));
            }
            parts.extend(frame(end));
            parts
        };
        let mut replace = |range, parts| marks.push(Mark { range, order: Order::Between, parts });
        let (open, close) = match self.form {
            Form::Insertion => {
                return replace(
                    self.range.clone(),
                    arms(&format!("; match {at} {{ 0 => {{}}"), ["{ ", " }"], " };"),
                );
            }
            Form::Guard => return replace(self.range.clone(), frame(&format!(" if {at} == 0 "))),
            Form::Block => (format!(" match {at} {{ 0 => {{ "), arms(" }", ["{ ", " }"], " } ")),
            Form::Statement => (format!(" match {at} {{ 0 => {{ "), arms(" }", ["{ ", " }"], " };")),
            Form::Expression => (format!("(match {at} {{ 0 => ("), arms(")", ["(", ")"], " })")),
            Form::Negation => (format!("(({at} != 0) != ("), frame("))")),
            // `a && b` is `if a != false { b } else { false }`, and `a || b` is the same with `true`.
            Form::Logical(operator) => {
                let is_or = if source[operator..].starts_with('|') { "==" } else { "!=" };
                replace(operator..operator + 2, frame(") != __or { ("));
                (format!("(match {at} {is_or} 0 {{ __or => if ("), frame(") } else { __or } })"))
            }
            Form::Operands(start, end) => {
                replace(start..end, frame(","));
                let original = format!(
                    ") {{ (__left, __right) => match {at} {{ 0 => __left {} __right",
                    &source[start..end]
                );
                ("(match (".to_owned(), arms(&original, ["__left ", " __right"], " } })"))
            }
        };
        marks.push(Mark::open(&self.range, Some(self.form), frame(&open)));
        marks.push(Mark::close(&self.range, Some(self.form), close));
    }
}

/// The code with its loops counted, and without line breaks or comments.
fn one_line(code: &str) -> String {
    let code = probes::with_ticks(code);
    if !code.contains(['\n', '\r']) && !code.contains("//") {
        return code;
    }
    code.replace("\r\n", "\n").parse().map_or(code, |tokens| escape_line_breaks(tokens).to_string())
}

fn escape_line_breaks(tokens: TokenStream) -> TokenStream {
    let escape = |token| match token {
        TokenTree::Group(group) => Group::new(group.delimiter(), escape_line_breaks(group.stream())).into(),
        TokenTree::Literal(literal) if literal.to_string().contains('\n') => {
            match syn::Lit::new(literal.clone()) {
                syn::Lit::Str(text) => Literal::string(&text.value()).into(),
                syn::Lit::ByteStr(bytes) => Literal::byte_string(&bytes.value()).into(),
                syn::Lit::CStr(text) => Literal::c_string(&text.value()).into(),
                _ => literal.into(),
            }
        }
        other => other,
    };
    tokens.into_iter().map(escape).collect::<Vec<TokenTree>>().into_iter().collect()
}
