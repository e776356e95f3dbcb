//! Types, values, calls and states, spelt as a model would spell them.

use super::diagram::is_identifier;
use super::{Call, Chart, Configuration, IntType, Operation, SetupId, System, Type, Value};

impl System {
    /// `?` stands for what is unknown.
    pub fn show(&self, setup: SetupId, ty: &Type, value: &Value) -> String {
        match (value, ty) {
            (Value::Unknown, _) => "?".to_owned(),
            (Value::Unit, _) => "()".to_owned(),
            (Value::Bool(value), _) => value.to_string(),
            (Value::Int(value), _) => value.to_string(),
            (Value::Str(text), _) => format!("{text:?}"),
            (Value::Enum(at), Type::Enum(declared)) => declared.variants[*at as usize].clone(),
            (Value::Enum(at), _) => format!("variant {at}"),
            (Value::Object(object), _) => self.setups[setup].objects[*object].name.clone(),
            (Value::Option(None), _) => "None".to_owned(),
            (Value::Option(Some(content)), _) => format!("Some({})", self.show(setup, ty.item(), content)),
            (Value::Record(fields), Type::Record(record)) => {
                let each = record.fields.iter().zip(&**fields);
                let fields =
                    each.map(|((name, ty), value)| format!("{name}: {}", self.show(setup, ty, value)));
                format!("{} {{ {} }}", record.name, listed(fields))
            }
            (Value::List(items) | Value::Record(items), _) => {
                format!("[{}]", listed(items.iter().map(|item| self.show(setup, ty.item(), item))))
            }
        }
    }

    /// As in `checker.login("user", "u")`.
    pub fn show_call(&self, setup: SetupId, call: &Call) -> String {
        format!("{}.{}", self.setups[setup].objects[call.receiver].name, self.show_event(setup, call))
    }

    /// As in `login("user", "u")`. What the test decides follows in brackets: `pay(5) [card is valid: true]`.
    pub fn show_event(&self, setup: SetupId, call: &Call) -> String {
        let operation = &self.operations[call.operation];
        let args = |is_free: bool| {
            let each = operation.parameters.iter().zip(&call.args);
            let each =
                each.filter(|(parameter, _)| parameter.is_free == is_free && !parameter.name.is_empty());
            listed(each.map(|(parameter, value)| match self.show(setup, &parameter.ty, value) {
                value if is_free => format!("{}: {value}", parameter.name),
                value => value,
            }))
        };
        let (own, free) = (args(false), args(true));
        let call = if own.is_empty() && !is_identifier(&operation.name) {
            operation.name.clone()
        } else {
            format!("{}({own})", operation.name)
        };
        if free.is_empty() { call } else { format!("{call} [{free}]") }
    }

    /// As in `login(id: String, pw: String): bool`.
    pub fn signature(&self, operation: &Operation) -> String {
        let each =
            operation.own_parameters().iter().map(|it| format!("{}: {}", it.name, self.type_name(&it.ty)));
        match &operation.returns {
            _ if !is_identifier(&operation.name) => operation.name.clone(),
            Type::Opaque => format!("{}({})", operation.name, listed(each)),
            returns => format!("{}({}): {}", operation.name, listed(each), self.type_name(returns)),
        }
    }

    pub fn type_name(&self, ty: &Type) -> String {
        match ty {
            Type::Unit => "()".to_owned(),
            Type::Bool => "bool".to_owned(),
            Type::Int(_) if *ty == Type::integer() => "int".to_owned(),
            Type::Int(_) if *ty == Type::wide_integer() => "long".to_owned(),
            Type::Int(int) => match int.primitive {
                Some(name) if IntType::primitive(name).as_ref() == Some(int) => name.to_owned(),
                Some(name) => format!("{name} in {:?}", int.range),
                None => format!("{:?}", int.range),
            },
            Type::Str => "String".to_owned(),
            Type::Enum(declared) => declared.name.clone(),
            Type::Record(record) => record.name.clone(),
            Type::Option(item) => format!("Option<{}>", self.type_name(item)),
            Type::List { item, max_len } => format!("Vec<{}, {max_len}>", self.type_name(item)),
            Type::Object(class) => self.classes[*class].name.clone(),
            Type::Opaque => "?".to_owned(),
        }
    }

    /// A type's kind, for a message about one that does not fit.
    pub(super) fn describe(&self, ty: &Type) -> String {
        match ty {
            Type::Int(_) => "an integer".to_owned(),
            Type::Opaque => "an unknown value".to_owned(),
            _ => format!("`{}`", self.type_name(&ty.widened(&Type::integer()))),
        }
    }
}

impl Chart {
    /// The names of the active leaf states.
    pub fn leaf_names(&self, configuration: &Configuration) -> Vec<&str> {
        configuration.leaves.iter().map(|&leaf| &*self.states[leaf].name).collect()
    }
}

fn listed(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}
