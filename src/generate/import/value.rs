//! Arguments from JSON, read by the types that the model gives them.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::from_str;
use serde_json::value::RawValue;

use super::place;
use crate::diagnostic::Diagnostic;
use crate::generate::Speller;
use crate::model::{ObjectId, Operation, Type, Value};
use crate::source::{SourceFile, Span};

pub struct Values<'a> {
    pub speller: Speller<'a>,
    pub file: &'a Arc<SourceFile>,
}

impl Values<'_> {
    /// One for each parameter, with `None` for a condition that the file leaves open.
    pub fn arguments(
        &self,
        operation: &Operation,
        args: &[&RawValue],
        given: &BTreeMap<String, &RawValue>,
        span: &Span,
    ) -> Result<Vec<Option<Value>>, Diagnostic> {
        let (own, free) = operation.parameters.split_at(operation.own_parameters().len());
        if !args.is_empty() || own.iter().any(|it| it.ty != Type::Opaque) {
            operation.check_arity(args.len(), span)?;
        }
        if let Some((name, value)) = given.iter().find(|(name, _)| free.iter().all(|it| it.name != **name)) {
            let error = Diagnostic::error(format!("`{name}` is no choice that `{}` has", operation.name));
            return Err(error.at(&place(self.file, value)).suggest(name, free.iter().map(|it| &it.name)));
        }
        let written = (0..own.len()).map(|at| args.get(at)).chain(free.iter().map(|it| given.get(&it.name)));
        written
            .zip(&operation.parameters)
            .map(|(raw, it)| raw.map(|raw| self.value(raw, &it.ty)).transpose())
            .collect()
    }

    fn value(&self, raw: &RawValue, ty: &Type) -> Result<Value, Diagnostic> {
        let text = raw.get();
        let name = || from_str::<String>(text).ok();
        let value = match ty {
            Type::Unit | Type::Opaque | Type::Option(_) | Type::Object(_) if text == "null" => {
                Some(ty.default_value())
            }
            Type::Unit | Type::Opaque => None,
            Type::Bool => from_str(text).ok().map(Value::Bool),
            // Some writers know no integers.
            Type::Int(_) => text.strip_suffix(".0").unwrap_or(text).parse().ok().map(Value::Int),
            Type::Str => name().map(|text| Value::Str(text.into())),
            Type::Enum(declared) => {
                let position = name().and_then(|name| declared.variants.iter().position(|it| *it == name));
                position.map(|at| Value::Enum(at as u32))
            }
            Type::Object(class) => name().and_then(|name| {
                let mut objects = ObjectId::enumerate(&self.speller.setup.objects);
                objects.find(|(_, it)| it.name == name && it.class == *class).map(|(id, _)| Value::Object(id))
            }),
            Type::Option(item) => Some(Value::Option(Some(self.value(raw, item)?.into()))),
            Type::List { item, .. } => {
                let items = from_str::<Vec<&RawValue>>(text).ok();
                let items = items.map(|items| items.iter().map(|raw| self.value(raw, item)).collect());
                items.transpose()?.map(Value::List)
            }
            Type::Record(record) => {
                let fields = from_str::<BTreeMap<String, &RawValue>>(text).ok().filter(|fields| {
                    fields.len() == record.fields.len()
                        && record.fields.iter().all(|(name, _)| fields.contains_key(name))
                });
                let fields = fields.map(|fields| {
                    record.fields.iter().map(|(name, ty)| self.value(fields[name], ty)).collect()
                });
                fields.transpose()?.map(Value::Record)
            }
        };
        value.filter(|value| ty.admits(value)).ok_or_else(|| self.mismatch(ty).at(&place(self.file, raw)))
    }

    fn mismatch(&self, ty: &Type) -> Diagnostic {
        let error = Diagnostic::error(format!("this is no value of `{}`", self.speller.system.type_name(ty)));
        match ty {
            Type::Opaque => Diagnostic::error(
                "the model does not know this parameter's type, so the binding gives its value",
            )
            .label("write `null`"),
            Type::Enum(declared) => error.label(format!("expected one of {:?}", declared.variants)),
            Type::Record(record) => error.label(format!(
                "expected an object with {:?}",
                Vec::from_iter(record.fields.iter().map(|it| &it.0))
            )),
            _ => error,
        }
    }
}
