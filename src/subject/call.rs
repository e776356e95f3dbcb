//! Turns a step of a test into the Rust that makes its call.

use quote::ToTokens;

use super::binding::{Binding, Bound};
use super::config::ClassConfig;
use super::snippet::{Snippet, identifier};
use crate::code::{Function, FunctionId, Receiver};
use crate::diagnostic::Diagnostic;
use crate::model::{Call, ObjectId, Operation, OperationId, SetupId, Value};

/// All of a call that decides its code. The other arguments are data.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CallShape {
    pub setup: SetupId,
    pub receiver: ObjectId,
    pub operation: OperationId,
    /// For each parameter, the object that it is given, if it takes one.
    pub objects: Vec<Option<ObjectId>>,
}

pub struct BoundCall {
    /// Reads each argument that is data from a variable named as its parameter.
    pub code: Snippet,
    /// Whether the model's integer types are to be those variables' types. Otherwise the method's are.
    pub is_custom: bool,
    pub refusal: Refusal,
    pub consumption: Consumption,
}

/// How the code turns down a call.
pub enum Refusal {
    /// With `Err`, `None` or `false`, or else by doing nothing.
    Conventional,
    Pattern(Snippet),
    Panic,
    /// By doing nothing, whatever it returns.
    Silently,
    /// It does not, so such a call must not be made.
    Never,
}

/// What becomes of the receiver.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Consumption {
    Kept,
    /// Taken by value, and given back in `Ok` or `Some`.
    ReturnedIfAccepted,
    Gone,
}

impl CallShape {
    pub fn of(setup: SetupId, call: &Call) -> Self {
        Self {
            setup,
            receiver: call.receiver,
            operation: call.operation,
            objects: call.args.iter().map(Value::object).collect(),
        }
    }
}

impl Refusal {
    pub fn of(subject: &super::Subject, config: &ClassConfig, operation: &Operation) -> Bound<Self> {
        let default = config.refuses.get("default").filter(|_| operation.is_event);
        let Some(text) = config.refuses.get(operation.name.as_str()).or(default) else {
            return Ok(Self::Conventional);
        };
        Ok(match text.get_ref().trim() {
            "panic" => Self::Panic,
            "silently" => Self::Silently,
            "never" => Self::Never,
            // Such a pattern would match everything.
            word if word != "None" && syn::parse_str::<syn::Ident>(word).is_ok() => {
                return Err(Diagnostic::error(format!("`{word}` is no way to refuse"))
                    .at(&subject.span(text))
                    .suggest(word, ["panic", "silently", "never"])
                    .note("write `panic`, `silently`, `never`, or a pattern such as `Err(_)`"));
            }
            pattern => Self::Pattern(Snippet::pattern(pattern, subject.span(text))?),
        })
    }
}

impl Binding<'_> {
    pub fn call(&self, shape: &CallShape) -> Bound<BoundCall> {
        let operation = &self.system.operations[shape.operation];
        let config = self.config(operation.class);
        let refusal = Refusal::of(self.subject, config, operation)?;
        let receiver = self.needed_place(shape.setup, shape.receiver)?.path;
        let Some(custom) = config.calls.get(operation.name.as_str()) else {
            let (code, consumption) = self.conventional_call(shape, &receiver)?;
            return Ok(BoundCall { code, is_custom: false, refusal, consumption });
        };
        let mut places = vec![("self".to_owned(), receiver)];
        for (parameter, object) in operation.parameters.iter().zip(&shape.objects) {
            if let Some(object) = object {
                places.push((parameter.name.clone(), self.needed_place(shape.setup, *object)?.path));
            }
        }
        let place = |word: &str| places.iter().find(|(name, _)| name == word).map(|(_, place)| place.clone());
        let Some(code) = self.optional_code(custom)? else {
            return Err(Diagnostic::error(format!("a test calls `{}`, so it needs code", operation.name))
                .at(&self.subject.span(custom))
                .note(
                    "`false` is for an operation that only other objects call, in a class with `new = false`",
                ));
        };
        Ok(BoundCall {
            code: code.substitute(place),
            is_custom: true,
            refusal,
            consumption: Consumption::Kept,
        })
    }

    pub fn method(&self, operation: &Operation) -> Bound<&Function> {
        let Operation { name, span, class, .. } = operation;
        let parameters = operation.own_parameters();
        let declared = self.declared(*class)?;
        let remedy = self.remedy(*class, &format!("calls.{} = \"self.…\"", toml_key(name)));
        let Some(method) = declared.method(name) else {
            return Err(Diagnostic::error(format!("`{}` has no method `{name}`", declared.name()))
                .at(span)
                .suggest(name, declared.methods().map(|method| &method.name))
                .note(remedy));
        };
        if method.parameters.len() != parameters.len() {
            let (code, model) = (method.parameters.len(), parameters.len());
            return Err(Diagnostic::error(format!(
                "`{}::{}` has other parameters",
                declared.name(),
                method.name
            ))
            .at(span)
            .label(format!("{model} here, and {code} in the code"))
            .note(remedy));
        }
        Ok(method)
    }

    /// The crate's function that an operation is, if its binding does no more than call one method of its class.
    pub fn function(&self, operation: &Operation) -> Option<FunctionId> {
        let method = match self.config(operation.class).calls.get(operation.name.as_str()) {
            None => self.method(operation).ok()?,
            Some(custom) => {
                let call: syn::ExprMethodCall =
                    syn::parse_str(&self.optional_code(custom).ok()??.text).ok()?;
                let declared =
                    self.declared(operation.class).ok().filter(|_| spelling(&call.receiver) == "self")?;
                declared.method(&call.method.to_string())?
            }
        };
        self.lookup
            .index
            .functions
            .iter()
            .position(|function| std::ptr::eq(function, method))
            .map(FunctionId::new)
    }

    fn conventional_call(&self, shape: &CallShape, receiver: &str) -> Bound<(Snippet, Consumption)> {
        let operation = &self.system.operations[shape.operation];
        let (declared, method) = (self.declared(operation.class)?, self.method(operation)?);
        let mut args = Vec::new();
        for ((model, code), object) in operation.parameters.iter().zip(&method.parameters).zip(&shape.objects)
        {
            let value = match (object, &code.ty) {
                (None, _) => identifier(&model.name),
                (Some(object), syn::Type::Reference(_)) => self.needed_place(shape.setup, *object)?.path,
                (Some(object), _) => self.identity(shape.setup, *object)?,
            };
            args.push(pass(&value, &code.ty));
        }
        let (name, args) = (identifier(&method.name), args.join(", "));
        let call = match method.receiver {
            Some(_) => format!("{receiver}.{name}({args})"),
            None => format!("{}::{name}({args})", declared.path()),
        };
        let returned = method.return_type().map(spelling).unwrap_or_default();
        let is_own = |ty: &str| ty == "Self" || ty.split('<').next() == Some(declared.name());
        let (wrapper, inside) = returned.split_once('<').unwrap_or_default();
        let inside: Vec<&str> = inside.trim_end_matches('>').split(',').collect();
        let is_copy = declared.declaration().derives.iter().any(|name| name == "Copy");
        let (text, consumption) = match method.receiver {
            Some(Receiver::Value) if is_own(&returned) => {
                (format!("{receiver} = {call};"), Consumption::Kept)
            }
            Some(Receiver::Value) if inside.len() == 2 && inside.iter().all(|ty| is_own(ty)) => {
                let arm = |variant| format!("{variant}(next) => {{ {receiver} = next; {variant}(()) }}");
                (format!("match {call} {{ {} {} }}", arm("Ok"), arm("Err")), Consumption::Kept)
            }
            Some(Receiver::Value)
                if is_own(inside[0]) && ["Result", "Option"].iter().any(|name| wrapper.ends_with(name)) =>
            {
                (call, Consumption::ReturnedIfAccepted)
            }
            Some(Receiver::Value) if !is_copy => (call, Consumption::Gone),
            _ => (call, Consumption::Kept),
        };
        Ok((Snippet::new(text, &operation.span), consumption))
    }
}

/// An owned value as a parameter of this type takes it.
pub fn pass(value: &str, parameter: &syn::Type) -> String {
    match parameter {
        syn::Type::Reference(reference) if reference.mutability.is_some() => format!("&mut {value}"),
        syn::Type::Reference(reference)
            if reference.lifetime.as_ref().is_some_and(|life| life.ident != "_") =>
        {
            format!("&*Box::leak(Box::new({value}))")
        }
        syn::Type::Reference(_) => format!("&{value}"),
        _ => match spelling(parameter).strip_prefix("Option<&") {
            Some(target) if target == "str>" || target.starts_with('[') => format!("{value}.as_deref()"),
            Some(_) => format!("{value}.as_ref()"),
            None => value.to_owned(),
        },
    }
}

pub fn spelling(code: &impl ToTokens) -> String {
    code.to_token_stream().to_string().replace(' ', "")
}

pub fn toml_key(name: &str) -> String {
    let is_bare = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-');
    if is_bare { name.to_owned() } else { format!("{name:?}") }
}
