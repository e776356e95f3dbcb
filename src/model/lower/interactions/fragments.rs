//! Branches and loops.

use super::{Body, Item, What, unbracketed};
use crate::model::diagram::{FragmentKind, Text, after_any, is_identifier, repeat_range, split_word};
use crate::model::language::{Checked, Scope, is_prose};
use crate::model::lower::Lowering;
use crate::model::lower::nesting::Fragment;
use crate::model::{Arithmetic, Expr, ExprKind, Interaction, Iteration, Local, Type, Value};

impl Lowering {
    pub(super) fn alternatives(
        &mut self,
        body: &mut Body,
        drawn: &Fragment,
        operands: &[Vec<Item>],
    ) -> Interaction {
        let replies = operands.iter().flatten().any(|item| matches!(item.what, What::Reply(_)));
        let (mut branches, enclosing) = (Vec::new(), body.branches.len());
        for (index, operand) in operands.iter().enumerate() {
            let is_last = index > 0 && index + 1 == operands.len();
            let text = drawn
                .conditions
                .get(index)
                .filter(|_| drawn.kind != FragmentKind::Break || index == 0)
                .and_then(Option::as_ref);
            let text =
                text.map(unbracketed).filter(|text| after_any(text, &["else", "otherwise"]) != Some(""));
            // A last operand that only people can read is what happens otherwise.
            let condition = match text.filter(|text| !(is_last && self.known.is_free(&body.scope, text))) {
                Some(text) => Some(self.known.condition(&mut body.scope, &text)),
                None if is_last => None,
                None => Some(self.known.free(
                    &body.scope,
                    &format!("branch {} at line {}", index + 1, drawn.span.line()),
                    &Type::Bool,
                    &drawn.span,
                )),
            };
            let mut condition = condition.and_then(|condition| self.known.report(condition));
            if let Some(slot) = body.broken.filter(|_| drawn.kind == FragmentKind::Break) {
                condition = condition.map(|condition| kept(slot, condition));
            }
            if let Some(test) = condition.take_if(|_| replies) {
                let slot = body.scope.new_slot();
                condition = Some(kept(slot, test));
                body.branches.push(slot);
            }
            branches.push((condition, self.interactions(body, operand)));
            // An earlier branch's reply comes first in the result, so later ones need not deny it.
            body.branches.truncate(enclosing);
        }
        Interaction::Alternatives(branches)
    }

    pub(super) fn repetition(
        &mut self,
        body: &mut Body,
        drawn: &Fragment,
        items: &[Item],
    ) -> Checked<Vec<Interaction>> {
        let span = &drawn.span;
        let number = |value: u32| Expr::new(ExprKind::Constant(Value::Int(value.into())), span);
        let text = drawn.conditions[0].as_ref().map(unbracketed);
        let breaks = items
            .iter()
            .flat_map(|item| item.path)
            .any(|&(it, _)| body.sequence.fragments[it].kind == FragmentKind::Break);
        let broken = breaks.then(|| body.scope.new_slot());
        let mut condition = None;
        let mut is_optional = None;
        let counted = match &text {
            Some(text) if let Some(each) = self.iteration(&mut body.scope, text)? => Some(each),
            Some(text)
                if repeat_range(text).is_none() && !self.known.is_free(&body.scope, &after_while(text)) =>
            {
                condition = Some(self.known.condition(&mut body.scope, &after_while(text))?);
                None
            }
            _ => {
                let range = text.as_ref().and_then(|text| repeat_range(text));
                let name = text.as_ref().map_or_else(|| format!("loop at line {}", span.line()), Text::words);
                if range.is_none() {
                    self.known.assume(
                        &body.scope,
                        "the model cannot tell how often this loop runs, so tests run it once or not at all",
                        span,
                    );
                }
                let (least, most) = range.map_or((0, 1), |range| range.into_inner());
                let more = (least < most)
                    .then(|| self.known.free(&body.scope, &name, &Type::Bool, span))
                    .transpose()?;
                let end = match more {
                    Some(more) if least > 0 && body.scope.class.is_some() => {
                        Expr::new(ExprKind::If(more.into(), number(most).into(), number(least).into()), span)
                    }
                    more => {
                        is_optional = more.filter(|_| least == 0);
                        number(most)
                    }
                };
                Some((body.scope.new_slot(), Iteration::Range { start: number(0), end }))
            }
        };
        let outer = std::mem::replace(&mut body.broken, broken);
        let mut inside = self.interactions(body, items);
        body.broken = outer;
        let goes_on = broken.map(|slot| Expr::new(ExprKind::Local(slot), span).negated());
        let mut lowered = match (counted, condition) {
            (Some((item, over)), _) => {
                if goes_on.is_some() {
                    inside = vec![Interaction::Alternatives(vec![(goes_on, inside)])];
                }
                vec![Interaction::For { item, over, body: inside }]
            }
            (None, condition) => goes_on
                .into_iter()
                .chain(condition)
                .reduce(Expr::and)
                .map(|condition| Interaction::While { condition, body: inside })
                .into_iter()
                .collect(),
        };
        let unbroken =
            broken.map(|slot| kept(slot, Expr::new(ExprKind::Constant(Value::Bool(false)), span)).negated());
        for condition in [unbroken, is_optional].into_iter().flatten() {
            lowered = vec![Interaction::Alternatives(vec![(Some(condition), lowered)])];
        }
        Ok(lowered)
    }

    /// Reads `item in list` or `i in 0..n`. `None` if the text is neither.
    fn iteration(&mut self, scope: &mut Scope, text: &Text) -> Checked<Option<(Local, Iteration)>> {
        let (name, rest) = split_word(after_any(text, &["for each", "for"]).unwrap_or(text));
        let Some(source) = after_any(rest, &["in", ":="]).filter(|_| is_identifier(name)) else {
            return Ok(None);
        };
        let mut lower = |part: &str, ty: &Type| self.known.expression(scope, &text.slice(part.trim()), ty);
        let over = match source.split_once("..") {
            Some((start, end)) => lower(start, &Type::integer()).and_then(|start| {
                let mut last = lower(end.trim_start_matches('='), &Type::integer())?.expr;
                // UML's `i := 1..n` includes its end.
                if end.starts_with('=') || rest.trim_start().starts_with(':') {
                    let one = Expr::new(ExprKind::Constant(Value::Int(1)), &last.span);
                    last = Expr {
                        span: last.span.clone(),
                        kind: ExprKind::Arithmetic(Arithmetic::Add, last.into(), one.into()),
                    };
                }
                Ok((Iteration::Range { start: start.expr, end: last }, Type::wide_integer()))
            }),
            None => {
                lower(source, &Type::List { item: Type::Opaque.into(), max_len: 0 }).map(|list| {
                    match list.ty {
                        Type::List { item, .. } => (Iteration::List(list.expr), *item),
                        ty => (Iteration::List(list.expr), ty),
                    }
                })
            }
        };
        match over {
            Ok((over, ty)) => Ok(Some((scope.bind(name, ty, &text.span), over))),
            Err(error) if scope.is_strict && !is_prose(source) => Err(error),
            Err(_) => Ok(None),
        }
    }
}

/// The condition, which also leaves its value in `slot`.
fn kept(slot: Local, condition: Expr) -> Expr {
    let span = condition.span.clone();
    let keep = ExprKind::LetSome(slot, Expr::new(ExprKind::Some(condition.into()), &span).into());
    Expr::new(keep, &span).and(Expr::new(ExprKind::Local(slot), &span))
}

fn after_while(text: &Text) -> Text {
    text.slice(after_any(text, &["while"]).unwrap_or(text))
}
