//! The one small program, compiled into the subject, that runs every generated test.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::binding::{Binding, Bound};
use super::call::{BoundCall, CallShape, Consumption, Refusal};
use super::observation::{Aspect, Observation};
use super::observer::{Observed, Observer, keep};
use super::snippet::{Role, Snippet, identifier, words};
use super::wire::variant_code;
use crate::diagnostic::{Diagnostic, without_repeats};
use crate::generate::Test;
use crate::model::{ObjectId, SetupId, Type};
use crate::source::Span;

#[derive(Default)]
pub struct Driver {
    /// A module for the crate's root.
    pub source: String,
    origins: Vec<(Range<usize>, Span)>,
    helpers: Option<Span>,
    /// The objects that some call consumes. Each is held in an `Option`.
    mortals: BTreeSet<(SetupId, ObjectId)>,
    names_types: bool,
    /// Every observation, by the number that the driver gives it.
    pub observations: Vec<Observation>,
    /// In the driver's order, each with the observations that follow each step.
    pub setups: BTreeMap<SetupId, Range<usize>>,
    /// In the driver's order, each with the observations of its result.
    pub calls: BTreeMap<CallShape, Range<usize>>,
}

const IMPORTS: &str = "
extern crate __mutarena as __runtime;
use crate::*;
use self::__runtime::convert::{AsPlain as _, AsWrapper as _, AsNested as _, AsOptional as _, WithDebug as _, WithoutDebug as _};
use self::__runtime::convert::{FromNumber as __FromNumber, Number as __Number, Seen as __Seen};
use self::__runtime::protocol::{Digest as __Digest, Tag as __Tag};
";

impl Binding<'_> {
    /// For all that these tests call.
    pub fn driver(&self, tests: &[&Test]) -> Result<Driver, Vec<Diagnostic>> {
        Driver::for_tests(self, tests, false)
    }

    /// As `driver`, and the observations of each result and public observer start with the name of its type.
    pub fn driver_naming_types(&self, tests: &[&Test]) -> Result<Driver, Vec<Diagnostic>> {
        Driver::for_tests(self, tests, true)
    }

    /// The code that follows the building of the objects and each step, with the object that it is about.
    pub fn after_step(&self, setup: SetupId) -> Bound<Vec<(Option<ObjectId>, Snippet)>> {
        let mut hooks = Vec::new();
        for (id, object) in ObjectId::enumerate(&self.system.setups[setup].objects) {
            if let Some(hook) = &self.config(object.class).after_step {
                hooks.push((Some(id), self.code(hook)?.on(&self.needed_place(setup, id)?.path)));
            }
        }
        if let Some(hook) = self.subject.config.test.after_step.as_ref().filter(|_| setup == SetupId::SYSTEM)
        {
            hooks.push((None, self.code(hook)?));
        }
        Ok(hooks)
    }

    /// The outermost owner of an object, or itself.
    pub fn root_of(&self, setup: SetupId, object: ObjectId) -> ObjectId {
        self.object(setup, object).owner.map_or(object, |(owner, _)| self.root_of(setup, owner))
    }
}

impl Driver {
    /// Binds these setups and calls, and reports every mistake that shows without compiling.
    pub fn new(
        binding: &Binding,
        setups: impl IntoIterator<Item = SetupId>,
        calls: impl IntoIterator<Item = CallShape>,
    ) -> Result<Self, Vec<Diagnostic>> {
        Self::default().written(binding, setups, calls)
    }

    /// Whether some call consumes the object of this name, so that observers see it through a reference.
    pub fn is_mortal(&self, binding: &Binding, setup: SetupId, name: &str) -> bool {
        self.mortals
            .iter()
            .any(|&(of, object)| of == setup && identifier(&binding.object(setup, object).name) == name)
    }

    fn for_tests(binding: &Binding, tests: &[&Test], names_types: bool) -> Result<Self, Vec<Diagnostic>> {
        let shapes =
            tests.iter().flat_map(|test| test.steps.iter().map(|step| CallShape::of(test.setup, &step.call)));
        Self { names_types, ..Self::default() }.written(binding, tests.iter().map(|test| test.setup), shapes)
    }

    fn written(
        self,
        binding: &Binding,
        setups: impl IntoIterator<Item = SetupId>,
        calls: impl IntoIterator<Item = CallShape>,
    ) -> Result<Self, Vec<Diagnostic>> {
        let mut driver = Self {
            setups: setups.into_iter().map(|setup| (setup, 0..0)).collect(),
            calls: calls.into_iter().map(|call| (call, 0..0)).collect(),
            ..self
        };
        let consumes =
            |shape: &&CallShape| binding.call(shape).is_ok_and(|call| call.consumption != Consumption::Kept);
        let consumed = driver.calls.keys().filter(consumes).map(|shape| (shape.setup, shape.receiver));
        driver.mortals =
            consumed.filter(|&(setup, object)| binding.object(setup, object).owner.is_none()).collect();
        // First, since it may start with inner attributes.
        if let Some(helpers) = &binding.subject.helpers {
            driver.source = helpers.text.clone();
            driver.helpers = Some(helpers.span(0..helpers.text.len()));
        }
        driver.line(IMPORTS);
        let mut errors = Vec::new();
        let setups: Vec<SetupId> = driver.setups.keys().copied().collect();
        for &setup in &setups {
            let written = driver.setup(binding, setup, &mut errors);
            keep(written, &mut errors);
        }
        let names: Vec<String> = setups.iter().map(|setup| format!("__setup_{}", setup.0)).collect();
        driver.line(&format!("__mutarena::main!(&[{}]);", names.join(", ")));
        driver.import_names(&binding.lookup);
        // A class's mistake is met once for each of its objects.
        if errors.is_empty() { Ok(driver) } else { Err(without_repeats(errors)) }
    }

    /// The user's text from which this part of the source comes.
    pub fn origin(&self, range: &Range<usize>) -> Option<Span> {
        match &self.helpers {
            Some(helpers) if range.end <= helpers.range.end => Some(helpers.part(range.clone())),
            _ => self
                .origins
                .iter()
                .find(|(lines, _)| lines.contains(&range.start))
                .map(|(_, span)| span.clone()),
        }
    }

    fn setup(&mut self, binding: &Binding, setup: SetupId, errors: &mut Vec<Diagnostic>) -> Bound<()> {
        let hooks = &binding.subject.config.test;
        self.line(&format!("fn __setup_{}(__runner: &mut __mutarena::script::Runner) {{", setup.0));
        let around = hooks.around.as_ref().map(|text| binding.code(text)).transpose()?;
        let halves = around.as_ref().map(split_around).transpose()?;
        if let Some((before, _)) = &halves {
            self.code(&format!("{} {{", before.text), &before.origin);
        }
        if let Some(before) = &hooks.before {
            self.statements(&binding.code(before)?);
        }
        let roots = keep(binding.roots(setup), errors).unwrap_or_default();
        for (object, code) in &roots {
            let name = identifier(&binding.object(setup, *object).name);
            let holder = if self.mortals.contains(&(setup, *object)) { "Some" } else { "" };
            self.code(&format!("let mut {name} = {holder}({});", code.operand()), &code.origin);
        }
        self.line("loop {");
        self.after_step(binding, setup)?;
        let first = self.observations.len();
        let (public, private): (Vec<_>, Vec<_>) =
            binding.observers(setup, errors).into_iter().partition(|observer| !observer.is_private);
        self.line("__runner.called();");
        public.into_iter().try_for_each(|observer| {
            self.while_alive(binding, setup, observer.object, |driver| {
                driver.observer(binding, setup, observer)
            })
        })?;
        self.line("if __runner.pries() {");
        private.into_iter().try_for_each(|observer| {
            self.while_alive(binding, setup, observer.object, |driver| {
                driver.observer(binding, setup, observer)
            })
        })?;
        for (object, code) in &roots {
            let name = &binding.object(setup, *object).name;
            let digest = format!(
                "let mut digest = __Digest::new(); __mutarena::inspect!(&mut digest, {});",
                identifier(name)
            );
            let what = format!("the private state of `{name}`");
            self.observe(
                what,
                Aspect::Unpredicted,
                &format!("{digest} __runner.digest(digest);"),
                &code.origin,
            );
        }
        let span = &binding.object(setup, ObjectId(0)).span;
        self.observe(
            "the messages between units".to_owned(),
            Aspect::Unpredicted,
            "__runner.messages();",
            span,
        );
        self.setups.insert(setup, first..self.observations.len());
        self.line("}\nmatch __runner.next_call() {");
        let shapes: Vec<CallShape> = self.calls.keys().cloned().collect();
        for (number, shape) in shapes.into_iter().enumerate().filter(|(_, shape)| shape.setup == setup) {
            self.line(&format!("Some({number}) => {{"));
            let first = self.observations.len();
            keep(binding.call(&shape).and_then(|call| self.call(binding, &shape, &call)), errors);
            self.calls.insert(shape, first..self.observations.len());
            self.line("}");
        }
        self.line("_ => break,\n}\n}");
        if let Some((_, after)) = &halves {
            self.code(&format!("}} {}\n;", after.text), &after.origin);
        }
        self.line("}");
        Ok(())
    }

    fn after_step(&mut self, binding: &Binding, setup: SetupId) -> Bound<()> {
        for (object, hook) in binding.after_step(setup)? {
            let write = |driver: &mut Self| {
                driver.statements(&hook);
                Ok(())
            };
            match object {
                Some(object) => self.while_alive(binding, setup, object, write)?,
                None => write(self)?,
            }
        }
        Ok(())
    }

    /// Writes code about an object. Once that or its owner is consumed, the code's observations match anything.
    fn while_alive(
        &mut self,
        binding: &Binding,
        setup: SetupId,
        object: ObjectId,
        write: impl FnOnce(&mut Self) -> Bound<()>,
    ) -> Bound<()> {
        let root = binding.root_of(setup, object);
        if !self.mortals.contains(&(setup, root)) {
            return write(self);
        }
        let (name, first) = (identifier(&binding.object(setup, root).name), self.observations.len());
        self.line(&format!("if let Some(mut {name}) = {name}.as_mut() {{"));
        write(self)?;
        let observations = first..self.observations.len();
        self.line(&format!("}} else {{ for __at in {observations:?} {{ if __runner.wants(__at) {{ __runner.out().tag(__Tag::Any) }} }} }}"));
        Ok(())
    }

    fn observer(&mut self, binding: &Binding, setup: SetupId, observer: Observer) -> Bound<()> {
        let Observer { name, object, observed, code, is_private } = observer;
        let class = &binding.system.classes[binding.object(setup, object).class];
        let ty = match &observed {
            Observed::Predicate(_) => &Type::Bool,
            Observed::Variable(variable) => &class.variables[*variable].ty,
            Observed::Query(operation) => &binding.system.operations[*operation].returns,
            Observed::Variants(_) | Observed::Extra => &Type::Opaque,
        };
        let writing = match &observed {
            Observed::Variants(states) => {
                variant_code(states.iter().map(|(state, path)| (state.index(), path.clone())))
            }
            _ => binding.writing_code(setup, ty)?,
        };
        // A public observer is called even when nothing is compared, since a test would call it.
        self.code(&format!("{{ let __value = &{};", code.operand()), &code.origin);
        if !is_private {
            self.name_type(&format!("`{name}`"), &code.origin);
        }
        let is_extra = matches!(observed, Observed::Extra);
        if !is_extra {
            let aspect = Aspect::Object(object, observed, ty.clone());
            self.observe(
                format!("`{name}`"),
                aspect,
                &format!("let __out = __runner.out(); {writing}"),
                &code.origin,
            );
        }
        if is_extra || !is_private && !is_all_modelled(ty) {
            let shown = if is_extra { "__mutarena::show!(__runner, __value);" } else { DEBUG };
            self.observe(format!("`{name}`"), Aspect::Unpredicted, shown, &code.origin);
        }
        self.line("}");
        Ok(())
    }

    fn call(&mut self, binding: &Binding, shape: &CallShape, call: &BoundCall) -> Bound<()> {
        let operation = &binding.system.operations[shape.operation];
        let origin = &call.code.origin;
        let used = words(&call.code.text);
        for (parameter, _) in
            operation.parameters.iter().zip(&shape.objects).filter(|(_, object)| object.is_none())
        {
            let name = identifier(&parameter.name);
            if used.iter().any(|word| word.name == name.trim_start_matches("r#"))
                || call.code.text.contains(&format!("{{{name}"))
            {
                let value = binding.reading_code(shape.setup, &parameter.ty, call.is_custom)?;
                self.code(&format!("let mut {name} = {{ let __args = __runner.args(); {value} }};"), origin);
            } else {
                self.line("__runner.args().value();");
            }
        }
        let receiver = identifier(&binding.object(shape.setup, shape.receiver).name);
        let is_mortal = self.mortals.contains(&(shape.setup, shape.receiver));
        if is_mortal {
            self.line(&format!("let __holder = &mut {receiver};"));
            self.line(&format!(
                "let mut {receiver} = __holder.take().expect(\"an earlier step consumed the object\");"
            ));
        }
        let made = match call.refusal {
            Refusal::Panic => format!("__runner.refusing(|| {})", call.code.operand()),
            _ => call.code.operand(),
        };
        self.code(&format!("let __result = {made};"), origin);
        self.line("{ let __value = &__result;");
        self.result(binding, shape, call)?;
        self.line("}");
        match call.consumption {
            _ if !is_mortal => {}
            Consumption::Kept => self.code(&format!("drop(__result); *__holder = Some({receiver});"), origin),
            Consumption::ReturnedIfAccepted => self.code("*__holder = __result.into_iter().next();", origin),
            Consumption::Gone => {}
        }
        Ok(())
    }

    fn result(&mut self, binding: &Binding, shape: &CallShape, call: &BoundCall) -> Bound<()> {
        let operation = &binding.system.operations[shape.operation];
        let origin = &call.code.origin;
        let name = format!("the result of `{}`", operation.name);
        self.name_type(&name, origin);
        let flag = |flag: &str| format!("__runner.out().flag({flag});");
        self.code("let __reply = (&&__Seen(__value)).__reply();", origin);
        // `false` and `None` may be an accepted call's result too, so only their absence proves anything.
        let can_look_refused = matches!(operation.returns, Type::Bool | Type::Option(_));
        let (refused, failed, place) = match &call.refusal {
            Refusal::Conventional | Refusal::Never => {
                ("__reply.is_refusal".to_owned(), "Some(__reply.is_error)".to_owned(), origin)
            }
            Refusal::Silently => ("None".to_owned(), "None".to_owned(), origin),
            Refusal::Panic => ("__reply.is_refusal".to_owned(), "None".to_owned(), origin),
            Refusal::Pattern(pattern) => {
                let matches = format!("Some(match *__value {{ {} => true, _ => false }})", pattern.text);
                (matches.clone(), if can_look_refused { "None".to_owned() } else { matches }, &pattern.origin)
            }
        };
        self.observe(name.clone(), Aspect::Refused, &flag(&refused), place);
        self.observe(name.clone(), Aspect::Failed, &flag(&failed), place);
        let is_void = matches!(operation.returns, Type::Unit | Type::Opaque);
        if !is_void {
            let mut writing = format!(
                "let __out = __runner.out(); {}",
                binding.writing_code(shape.setup, &operation.returns)?
            );
            let unwrapped = |inner: String| {
                format!(
                    "match (&&__Seen(__value)).__reply().value {{ Some(__value) => {{ {inner} }} None => __runner.out().tag(__Tag::Other) }}"
                )
            };
            if !matches!(operation.returns, Type::Option(_)) {
                writing = unwrapped(writing);
            } else {
                // The `Err` of a `Result<Option<T>, E>` is the model's `None`, as that of any other `Result` is.
                writing = format!(
                    "match (&&__Seen(__value)).__optional() {{ Some(__value) => {{ {writing} }} None => {{ __runner.out().tag(__Tag::Open); __runner.out().tag(__Tag::Close) }} }}"
                );
            }
            if matches!(call.refusal, Refusal::Panic) {
                writing = unwrapped(writing);
            }
            self.observe(name.clone(), Aspect::Result(operation.returns.clone()), &writing, origin);
        }
        // What a consuming call gives back is the object, whose private state is no output.
        if call.consumption != Consumption::ReturnedIfAccepted {
            self.observe(name, Aspect::Unpredicted, DEBUG, origin);
        }
        Ok(())
    }

    fn name_type(&mut self, name: &str, origin: &Span) {
        if self.names_types {
            let writing = "__runner.out().text(self::std::any::type_name_of_val(__value));";
            self.observe(name.to_owned(), Aspect::TypeName, writing, origin);
        }
    }

    fn observe(&mut self, name: String, aspect: Aspect, writing: &str, origin: &Span) {
        self.code(&format!("if __runner.wants({}) {{ {writing} }}", self.observations.len()), origin);
        self.observations.push(Observation { name, aspect });
    }

    fn statements(&mut self, snippet: &Snippet) {
        self.code(&format!("{}\n;", snippet.text), &snippet.origin);
    }

    fn code(&mut self, code: &str, origin: &Span) {
        let start = self.source.len();
        self.line(code);
        self.origins.push((start..self.source.len(), origin.clone()));
    }

    pub(super) fn line(&mut self, line: &str) {
        self.source.push_str(line);
        self.source.push('\n');
    }
}

const DEBUG: &str = "__runner.debug((&&__Seen(__value)).__debug());";

/// Whether the model's value says all that there is to say about the code's.
fn is_all_modelled(ty: &Type) -> bool {
    match ty {
        Type::Bool | Type::Int(_) | Type::Str | Type::Unit => true,
        Type::Option(item) | Type::List { item, .. } => is_all_modelled(item),
        _ => false,
    }
}

/// The text before and after `test()`.
pub fn split_around(around: &Snippet) -> Bound<(Snippet, Snippet)> {
    let is_test =
        |word: &&super::snippet::Word| word.name == "test" && matches!(word.role, Role::Free { .. });
    let is_once = words(&around.text).iter().filter(is_test).count() == 1;
    match around.text.split_once("test()").filter(|_| is_once) {
        Some((before, after)) => {
            Ok((Snippet::new(before, &around.origin), Snippet::new(after, &around.origin)))
        }
        None => Err(Diagnostic::error("`around` must call `test()` once").at(&around.origin)),
    }
}
