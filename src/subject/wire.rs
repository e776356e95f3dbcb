//! A model's values on their way to and from the driver: as bytes, and as the code that reads and writes those.

use super::binding::{Binding, Bound};
use super::snippet::identifier;
use crate::model::{ClassId, ObjectId, SetupId, Type, Value};
use crate::protocol::{Reader, Tag, Writer};

pub fn write(value: &Value, out: &mut Writer) {
    let mut group = |items: &mut dyn Iterator<Item = &Value>| {
        out.tag(Tag::Open);
        items.for_each(|item| write(item, out));
        out.tag(Tag::Close);
    };
    match value {
        Value::Option(option) => group(&mut option.as_deref().into_iter()),
        Value::Record(items) | Value::List(items) => group(&mut items.iter()),
        Value::Unknown => out.tag(Tag::Any),
        Value::Unit => out.int(0),
        Value::Bool(flag) => out.int((*flag).into()),
        Value::Int(int) => out.int(*int),
        Value::Str(text) => out.text(text),
        Value::Enum(index) | Value::Object(ObjectId(index)) => out.int((*index).into()),
    }
}

/// `None` if the model has no such value.
pub fn read(ty: &Type, from: &mut Reader) -> Option<Value> {
    Some(match (ty, from.peek()) {
        (_, Tag::Any) => {
            from.byte();
            Value::Unknown
        }
        (Type::Unit, Tag::Int) => (from.int() == 0).then_some(Value::Unit)?,
        (Type::Bool, Tag::Int) => Value::Bool(from.int() != 0),
        (Type::Int(_), Tag::Int) => Value::Int(from.int()),
        (Type::Enum(_), Tag::Int) => Value::Enum(from.int() as u32),
        (Type::Object(_), Tag::Int) => Value::Object(ObjectId(from.int() as u32)),
        (Type::Str, Tag::Text) => Value::Str(String::from_utf8_lossy(from.text()).into()),
        (Type::Option(item), Tag::Open) => Value::Option(read_group(from, |_| item)?.pop().map(Into::into)),
        (Type::List { item, .. }, Tag::Open) => Value::List(read_group(from, |_| item)?.into()),
        (Type::Record(record), Tag::Open) => {
            Value::Record(read_group(from, |at| &record.fields[at].1)?.into())
        }
        _ => return None,
    })
}

fn read_group<'a>(from: &mut Reader, type_at: impl Fn(usize) -> &'a Type) -> Option<Vec<Value>> {
    let mut items = Vec::new();
    from.byte();
    while from.peek() != Tag::Close {
        items.push(read(type_at(items.len()), from)?);
    }
    from.byte();
    Some(items)
}

/// In this code `__args` is a `&mut Reader`, `__out` a `&mut Writer`, and `__value` a reference to what is written.
impl Binding<'_> {
    pub fn reading_code(&self, setup: SetupId, ty: &Type, keeps_primitives: bool) -> Bound<String> {
        let inner = |ty| self.reading_code(setup, ty, keeps_primitives);
        let choice = |values: Vec<(usize, String)>| {
            let arms: String = values.iter().map(|(index, value)| format!("{index} => {value}, ")).collect();
            format!("match __args.int() {{ {arms}_ => unreachable!() }}")
        };
        Ok(match ty {
            Type::Unit | Type::Opaque => "{ __args.value(); Default::default() }".to_owned(),
            Type::Bool => "__args.int() != 0".to_owned(),
            Type::Int(int) => match int.primitive.filter(|_| keeps_primitives) {
                Some(primitive) => format!("<{primitive} as __FromNumber>::take(__args)"),
                // As a literal does, it takes the type that its use asks for.
                None => "if false { 0 } else { __FromNumber::take(__args) }".to_owned(),
            },
            Type::Str => "__args.string()".to_owned(),
            Type::Enum(ty) => choice(self.variant_paths(ty)),
            Type::Object(class) => choice(self.identities(setup, *class)?),
            Type::Option(item) => format!("({}).pop()", list_code(&inner(item)?)),
            Type::List { item, .. } => list_code(&inner(item)?),
            Type::Record(record) => {
                let field = |(name, ty): &(String, _)| {
                    Ok(format!("{}: {}, ", identifier(name), self.reading_code(setup, ty, false)?))
                };
                let fields = record.fields.iter().map(field).collect::<Bound<String>>()?;
                let path = self.lookup.path_of(&record.name);
                format!("{{ __args.byte(); let record = {path} {{ {fields}}}; __args.byte(); record }}")
            }
        })
    }

    pub fn writing_code(&self, setup: SetupId, ty: &Type) -> Bound<String> {
        let group = |items: String| format!("__out.tag(__Tag::Open); {items} __out.tag(__Tag::Close);");
        Ok(match ty {
            Type::Opaque => "__out.tag(__Tag::Any);".to_owned(),
            Type::Unit => "__out.int(0);".to_owned(),
            Type::Bool | Type::Int(_) => "__out.int(__Number::number(__value));".to_owned(),
            Type::Str => "__out.text(AsRef::<str>::as_ref(__value));".to_owned(),
            Type::Enum(ty) => variant_code(self.variant_paths(ty)),
            Type::Object(class) => {
                let test = |(index, id)| format!("if *__value == {id} {{ __out.int({index}) }} else ");
                let tests: String = self.identities(setup, *class)?.into_iter().map(test).collect();
                format!("{tests}{{ __out.tag(__Tag::Other) }}")
            }
            Type::Option(item) => {
                let item = self.writing_code(setup, item)?;
                group(format!("if let Some(__value) = (&&__Seen(__value)).__reply().value {{ {item} }}"))
            }
            Type::List { item, .. } => {
                let item = self.writing_code(setup, item)?;
                group(format!("for __value in __value.iter() {{ let __value = &__value; {item} }}"))
            }
            Type::Record(record) => {
                let field = |(name, ty): &(String, _)| {
                    Ok(format!(
                        "{{ let __value = &__value.{}; {} }}",
                        identifier(name),
                        self.writing_code(setup, ty)?
                    ))
                };
                group(record.fields.iter().map(field).collect::<Bound<String>>()?)
            }
        })
    }

    fn variant_paths(&self, ty: &crate::model::EnumType) -> Vec<(usize, String)> {
        let path = self.lookup.path_of(&ty.name);
        ty.variants.iter().map(|variant| format!("{path}::{}", identifier(variant))).enumerate().collect()
    }

    fn identities(&self, setup: SetupId, class: ClassId) -> Bound<Vec<(usize, String)>> {
        let objects = ObjectId::enumerate(&self.system.setups[setup].objects);
        let objects = objects.filter(|(_, object)| object.class == class);
        objects.map(|(id, _)| Ok((id.index(), self.identity(setup, id)?))).collect()
    }
}

/// Writes the number that goes with the variant that `__value` is.
pub fn variant_code(variants: impl IntoIterator<Item = (usize, String)>) -> String {
    let arm = |(number, path)| format!("{path} {{ .. }} => __out.int({number}), ");
    format!(
        "match __value {{ {}_ => __out.tag(__Tag::Other) }}",
        variants.into_iter().map(arm).collect::<String>()
    )
}

fn list_code(item: &str) -> String {
    format!(
        "{{ __args.byte(); let mut items = __args.no_items(); while __args.has_item() {{ items.push({item}); }} items }}"
    )
}
