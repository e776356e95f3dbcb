//! The statements of one test: what the driver does for it, with an assertion for each thing that it observed.

use std::collections::{BTreeMap, BTreeSet};

use super::argument::filled;
use super::assertion::{Actual, Assertions, bare};
use super::kind::Kind;
use crate::execute::Testimony;
use crate::generate::{Step, Test};
use crate::model::{ObjectId, Reply, SetupId, Type, Value};
use crate::protocol::{Reader, Tag};
use crate::subject::{
    Aspect, Binding, Bound, BoundCall, CallShape, Consumption, Driver, Observed, Observer, Refusal, Snippet,
    identifier, split_around, wire,
};

pub struct Author<'a> {
    binding: &'a Binding<'a>,
    driver: &'a Driver,
    testimony: &'a Testimony,
    /// The public ones.
    observers: BTreeMap<SetupId, Vec<Observer>>,
    pub caveats: BTreeSet<String>,
}

/// All that was observed of one value, without what varies.
struct Sighting<'a> {
    /// `None` once its object is consumed.
    kind: Option<Kind<'a>>,
    aspects: Vec<(&'a Aspect, &'a [u8])>,
}

impl<'a> Author<'a> {
    pub fn new(binding: &'a Binding<'a>, driver: &'a Driver, testimony: &'a Testimony) -> Self {
        let public = |&setup: &SetupId| {
            let all = binding.observers(setup, &mut Vec::new());
            (setup, all.into_iter().filter(|observer| !observer.is_private).collect())
        };
        let caveat = |&observation: &usize| {
            format!(
                "Left out, since it varies with the order of hash maps: {}.",
                driver.observations[observation].name
            )
        };
        let (observers, caveats) =
            (driver.setups.keys().map(public).collect(), testimony.varying.iter().map(caveat));
        Self { binding, driver, testimony, observers, caveats: caveats.collect() }
    }

    /// `path` is the test's in the testimony.
    pub fn body(&mut self, test: &Test, path: &[usize]) -> Bound<String> {
        let (binding, hooks) = (self.binding, &self.binding.subject.config.test);
        let mut lines = Vec::new();
        if let Some(before) = &hooks.before {
            lines.push(statements(&binding.code(before)?.text));
        }
        for (object, code) in binding.roots(test.setup)? {
            let name = identifier(&binding.object(test.setup, object).name);
            lines.push(format!("let mut {name} = {};", bare(&code.operand())));
        }
        let (mut consumed, mut was_long) = (BTreeSet::new(), false);
        for (step, &node) in std::iter::once(None).chain(test.steps.iter().map(Some)).zip(path) {
            let (mut sightings, mut paragraph) = (self.sightings(node).into_iter(), Vec::new());
            if let Some((step, result)) = step.and_then(|step| Some((step, sightings.next()?))) {
                paragraph.extend(self.step(test.setup, step, result, &mut consumed)?);
            }
            for (object, hook) in binding.after_step(test.setup)? {
                if object.is_none_or(|object| !consumed.contains(&binding.root_of(test.setup, object))) {
                    paragraph.push(statements(&hook.text));
                }
            }
            paragraph.extend(self.observations(test.setup, sightings)?);
            let is_long = paragraph.len() > 1;
            if step.is_some() && (is_long || was_long) {
                lines.push(String::new());
            }
            was_long = is_long;
            lines.extend(paragraph);
        }
        let body = lines.join("\n") + "\n";
        let Some(around) = &hooks.around else { return Ok(body) };
        let (before, after) = split_around(&binding.code(around)?)?;
        Ok(statements(&format!("{} {{\n{body}}} {}", before.text, after.text)) + "\n")
    }

    /// Of the result, if the step has one, and then of each public observer.
    fn sightings(&self, node: usize) -> Vec<Sighting<'a>> {
        let mut sightings: Vec<Sighting> = Vec::new();
        for (observation, value) in &self.testimony.steps[node] {
            let (aspect, is_known) =
                (&self.driver.observations[*observation].aspect, Reader(value).peek() != Tag::Any);
            match (aspect, sightings.last_mut()) {
                (Aspect::TypeName, _) => {
                    let kind = text(value).map(|name| Kind::named(&name, &self.binding.lookup));
                    sightings.push(Sighting { kind, aspects: Vec::new() });
                }
                (_, Some(sighting)) if is_known => sighting.aspects.push((aspect, value)),
                _ => {}
            }
        }
        sightings
    }

    fn step(
        &self,
        setup: SetupId,
        step: &Step,
        mut result: Sighting<'a>,
        consumed: &mut BTreeSet<ObjectId>,
    ) -> Bound<Vec<String>> {
        let bound = self.binding.call(&CallShape::of(setup, &step.call))?;
        let code = filled(self.binding, setup, &step.call, &bound)?;
        let is_refused = step.reply == Reply::Refused;
        let mut shown = result.shown();
        if matches!(bound.refusal, Refusal::Panic) {
            if is_refused {
                let call = format!("std::panic::AssertUnwindSafe(|| {})", bare(&code.operand()));
                return Ok(vec![format!("assert!(std::panic::catch_unwind({call}).is_err());")]);
            }
            // The driver saw the result inside a `Some`.
            result.kind = result.kind.map(|kind| if let Kind::Option(inner) = kind { *inner } else { kind });
            shown = shown.and_then(|it| Some(it.strip_prefix("Some(")?.strip_suffix(')')?.to_owned()));
        }
        if bound.consumption == Consumption::ReturnedIfAccepted && !is_refused {
            let receiver = identifier(&self.binding.object(setup, step.call.receiver).name);
            let variant = if matches!(result.kind, Some(Kind::Option(_))) { "Some" } else { "Ok" };
            let call = code.operand();
            return Ok(vec![format!(
                "let {variant}(mut {receiver}) = {call} else {{ panic!(\"refused\") }};"
            )]);
        }
        if bound.consumption != Consumption::Kept {
            consumed.insert(step.call.receiver);
        }
        self.assert(setup, &code, &result, "result", |assertions, actual| {
            if shown.as_ref().is_some_and(|shown| assertions.prints(actual, shown)) {
                return Ok(());
            }
            result.aspects.iter().try_for_each(|aspect| reply(assertions, actual, &bound, is_refused, aspect))
        })
    }

    /// Any observer but a state's predicate may change its object, so only a predicate's repeated line is spared.
    fn observations(
        &mut self,
        setup: SetupId,
        sightings: impl Iterator<Item = Sighting<'a>>,
    ) -> Bound<Vec<String>> {
        let (mut lines, mut predicates) = (Vec::new(), BTreeSet::new());
        for (at, sighting) in sightings.enumerate() {
            let mut own = self.observation(setup, at, &sighting)?;
            match self.observers[&setup][at].observed {
                Observed::Predicate(_) => own.retain(|line| predicates.insert(line.clone())),
                Observed::Extra => predicates.clear(),
                _ => own.retain(|line| !predicates.contains(line)),
            }
            lines.extend(own);
        }
        Ok(lines)
    }

    fn observation(&mut self, setup: SetupId, at: usize, sighting: &Sighting<'a>) -> Bound<Vec<String>> {
        let observer = &self.observers[&setup][at];
        let is_digest = |(aspect, value): &(&Aspect, &[u8])| {
            matches!(aspect, Aspect::Unpredicted) && text(value).is_none()
        };
        if sighting.aspects.iter().any(is_digest) {
            self.caveats.insert(format!("Left out, since it has no `Debug`: `{}`.", observer.name));
        }
        self.assert(setup, &observer.code, sighting, "observed", |assertions, actual| {
            if sighting.shown().is_some_and(|shown| assertions.prints(actual, &shown)) {
                return Ok(());
            }
            for (aspect, value) in &sighting.aspects {
                match aspect {
                    Aspect::Object(_, Observed::Variants(states), _) => {
                        let state = (Reader(value).peek() == Tag::Int).then(|| Reader(value).int() as usize);
                        let meant =
                            states.iter().filter(|(id, _)| state.is_none_or(|state| id.index() == state));
                        let paths: Vec<String> = meant.map(|(_, path)| path.clone()).collect();
                        assertions.is_variant(actual, &paths, state.is_some());
                    }
                    Aspect::Object(_, _, ty) => {
                        let value = wire::read(ty, &mut Reader(value)).unwrap_or(Value::Unknown);
                        assertions.reads(actual, ty, &value)?;
                    }
                    _ => {}
                }
            }
            Ok(())
        })
    }

    /// Evaluates the code once, however many assertions `write` makes. `name` is for a variable, if it needs one.
    fn assert(
        &self,
        setup: SetupId,
        code: &Snippet,
        sighting: &Sighting<'a>,
        name: &str,
        write: impl Fn(&mut Assertions<'a>, &Actual<'a>) -> Bound<()>,
    ) -> Bound<Vec<String>> {
        let Some(mut kind) = sighting.kind.clone() else { return Ok(Vec::new()) };
        let operand = code.operand();
        if self.driver.is_mortal(self.binding, setup, &operand) {
            // The driver holds such an object by reference.
            kind = kind.target().0.clone();
        }
        let about = |code: &str| {
            let mut assertions = Assertions::new(self.binding, setup);
            write(&mut assertions, &Actual { code: code.to_owned(), kind: kind.clone() })
                .map(|()| assertions.lines)
        };
        use syn::Expr::{Field, Index, Path};
        let is_place = matches!(syn::parse_str(&operand), Ok(Field(_) | Index(_) | Path(_)));
        let lines = about(&operand)?;
        Ok(match lines.len() {
            0 if kind.is_unit() && !is_place => vec![statement(code)],
            0 => vec![format!("let _ = {};", bare(&operand))],
            1 => lines,
            _ if is_place && !operand.contains('(') => lines,
            // The block ends what the value borrows.
            _ => {
                let value = if is_place { format!("&{operand}") } else { bare(&operand).to_owned() };
                let lines = about(&if is_place { format!("(*{name})") } else { name.to_owned() })?;
                vec![format!("{{\nlet {name} = {value};\n{}\n}}", lines.join("\n"))]
            }
        })
    }
}

impl Sighting<'_> {
    /// What `Debug` printed, if the value has it.
    fn shown(&self) -> Option<String> {
        let found = self.aspects.iter().find(|(aspect, _)| matches!(aspect, Aspect::Unpredicted));
        text(found?.1).filter(|shown| !shown.is_empty())
    }
}

/// Asserts one thing that the model sees of a result.
fn reply<'a>(
    assertions: &mut Assertions<'a>,
    actual: &Actual<'a>,
    call: &BoundCall,
    is_refused: bool,
    (aspect, value): &(&Aspect, &[u8]),
) -> Bound<()> {
    match (aspect, &call.refusal) {
        (Aspect::Refused, Refusal::Conventional | Refusal::Never) => {
            assertions.succeeds(actual, Reader(value).int() == 0);
        }
        (Aspect::Refused, Refusal::Pattern(pattern)) => {
            assertions.matches(&actual.code, &pattern.text, Reader(value).int() != 0);
        }
        (Aspect::Result(ty), _) => {
            let is_wrapped = match (ty, actual.kind.target().0) {
                (Type::Option(_), Kind::Result(inner, _)) => matches!(**inner, Kind::Option(_)),
                (Type::Option(_), _) => false,
                (_, kind) => matches!(kind, Kind::Option(_) | Kind::Result(..)),
            };
            let read = wire::read(ty, &mut Reader(value));
            // The model lacks some variants and objects, so a value that it cannot read may be there all the same.
            let may_be_foreign = !is_refused && matches!(ty, Type::Enum(_) | Type::Object(_));
            let is_absent = Reader(value).peek() == Tag::Other && !may_be_foreign;
            if is_wrapped && (read.is_some() || is_absent) {
                assertions.reads(
                    actual,
                    &Type::Option(ty.clone().into()),
                    &Value::Option(read.map(Into::into)),
                )?;
            } else if let Some(read) = read {
                assertions.reads(actual, ty, &read)?;
            }
        }
        _ => {}
    }
    Ok(())
}

fn text(value: &[u8]) -> Option<String> {
    (Reader(value).peek() == Tag::Text).then(|| String::from_utf8_lossy(Reader(value).text()).into_owned())
}

/// Whose variables stay in scope.
fn statements(text: &str) -> String {
    let text = text.trim();
    let last = text.lines().last().unwrap_or_default();
    if last.contains("//") { format!("{text}\n;") } else { format!("{};", text.trim_end_matches(';')) }
}

/// Whose variables do not.
fn statement(code: &Snippet) -> String {
    let is_expression = syn::parse_str::<syn::Expr>(code.text.trim().trim_end_matches(';')).is_ok();
    let is_simple = is_expression && !code.text.trim_start().starts_with("let ");
    if is_simple { statements(&code.text) } else { format!("{{\n{}\n}}", statements(&code.text)) }
}
