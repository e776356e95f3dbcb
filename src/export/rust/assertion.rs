//! Assertions about one value, each as natural as the value's type allows and no looser or stricter than the oracle.

use super::kind::Kind;
use crate::code::{Shape, Style};
use crate::model::{SetupId, Type, Value};
use crate::subject::{Binding, Bound, identifier};

/// Each assertion evaluates the value once.
pub struct Assertions<'a> {
    binding: &'a Binding<'a>,
    setup: SetupId,
    pub lines: Vec<String>,
}

/// An operand and its type.
#[derive(Clone)]
pub struct Actual<'a> {
    pub code: String,
    pub kind: Kind<'a>,
}

impl<'a> Assertions<'a> {
    pub fn new(binding: &'a Binding<'a>, setup: SetupId) -> Self {
        Self { binding, setup, lines: Vec::new() }
    }

    /// That `Debug` prints this. Tells whether nothing that the model sees of the value is left to assert.
    pub fn prints(&mut self, actual: &Actual<'a>, shown: &str) -> bool {
        if self.literally(actual, shown) {
            return true;
        }
        self.equal(&format!("format!(\"{{:?}}\", {})", bare(&actual.code)), &string(shown));
        actual.kind.is_transparent(&self.binding.lookup)
    }

    /// That the model reads it as this value.
    pub fn reads(&mut self, actual: &Actual<'a>, ty: &Type, value: &Value) -> Bound<()> {
        let is_plain = |shown: &String| !actual.kind.holds_result() && self.literally(actual, shown);
        if printed(value, &actual.kind).filter(is_plain).is_some() {
            return Ok(());
        }
        let (code, target) = (&actual.code, actual.kind.target().0);
        let part = |code: String, kind: Option<&Kind<'a>>| Actual {
            code,
            kind: Kind::Reference("&", kind.cloned().unwrap_or(Kind::Other).into()),
        };
        match (ty, value) {
            (_, Value::Bool(flag)) if matches!(target, Kind::Integer) => {
                self.holds(&format!("{} == 0", actual.dereferenced()), !flag);
            }
            (_, Value::Int(int)) if matches!(target, Kind::Bool) => {
                self.holds(&actual.dereferenced(), *int != 0)
            }
            (_, Value::Bool(flag)) => self.equal(&format!("{code}.to_string()"), &format!("\"{flag}\"")),
            (_, Value::Int(int)) => self.equal(&format!("{code}.to_string()"), &format!("\"{int}\"")),
            (_, Value::Str(text)) => self.equal(&format!("AsRef::<str>::as_ref(&{code})"), &string(text)),
            (Type::Enum(ty), Value::Enum(variant)) => {
                let path = self.binding.lookup.path_of(&ty.name);
                self.is_variant(
                    actual,
                    &[format!("{path}::{}", identifier(&ty.variants[*variant as usize]))],
                    true,
                );
            }
            (_, Value::Object(object)) => {
                let identity = self.binding.identity(self.setup, *object)?;
                self.holds(&format!("{} == {identity}", actual.dereferenced()), true);
            }
            (Type::Option(item), Value::Option(content)) => {
                let inner = match target {
                    Kind::Option(item) => part(format!("{code}.as_ref().unwrap()"), Some(item)),
                    Kind::Result(item, _) => part(format!("{code}.as_ref().ok().unwrap()"), Some(item)),
                    Kind::Other => part(format!("{code}.iter().next().unwrap()"), None),
                    _ => return content.as_ref().map_or(Ok(()), |content| self.reads(actual, item, content)),
                };
                match target {
                    Kind::Other => self.holds(&format!("{code}.iter().next().is_some()"), content.is_some()),
                    _ => self.succeeds(actual, content.is_some()),
                }
                content.iter().try_for_each(|content| self.reads(&inner, item, content))?;
            }
            (Type::List { item: ty, .. }, Value::List(items)) => {
                let item =
                    if let Kind::Vec(item) | Kind::Slice(item) = target { Some(&**item) } else { None };
                let length = if item.is_some() { "len()" } else { "iter().count()" };
                self.equal(&format!("{code}.{length}"), &items.len().to_string());
                for (at, value) in items.iter().enumerate() {
                    let actual = match item {
                        Some(kind) => Actual { code: format!("{code}[{at}]"), kind: kind.clone() },
                        None => {
                            Actual { code: format!("{code}.iter().nth({at}).unwrap()"), kind: Kind::Other }
                        }
                    };
                    self.reads(&actual, ty, value)?;
                }
            }
            (Type::Record(record), Value::Record(values)) => {
                for ((name, ty), value) in record.fields.iter().zip(&**values) {
                    let owner = if let Kind::Declared(owner, _) = target { Some(*owner) } else { None };
                    let kind = owner
                        .and_then(|it| Some(Kind::of_field(it, &it.field(name)?.ty, &self.binding.lookup)));
                    let code = format!("{code}.{}", identifier(name));
                    self.reads(&Actual { code, kind: kind.unwrap_or(Kind::Other) }, ty, value)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// That it is `Ok`, `Some` or `true`, or that it is not.
    pub fn succeeds(&mut self, actual: &Actual, is_so: bool) {
        let test = match actual.kind.target().0 {
            Kind::Option(_) => ["is_none", "is_some"],
            Kind::Result(..) => ["is_err", "is_ok"],
            Kind::Bool => return self.holds(&actual.dereferenced(), is_so),
            _ => return,
        };
        self.holds(&format!("{}.{}()", actual.code, test[usize::from(is_so)]), true);
    }

    /// That it is one of the variants with these paths, or none.
    pub fn is_variant(&mut self, actual: &Actual, paths: &[String], is_so: bool) {
        let is_unit = |path: &str| match actual.kind.target().0 {
            Kind::Declared(ty, _) => {
                matches!(&ty.declaration().shape, Shape::Enum(variants) if variants.iter().any(|it| {
                    it.fields.style == Style::Unit && path.ends_with(&format!("::{}", it.name))
                }))
            }
            _ => false,
        };
        let pattern = |path: &String| if is_unit(path) { path.clone() } else { format!("{path} {{ .. }}") };
        self.matches(&actual.code, &paths.iter().map(pattern).collect::<Vec<_>>().join(" | "), is_so);
    }

    pub fn matches(&mut self, code: &str, pattern: &str, is_so: bool) {
        self.holds(&format!("matches!({}, {pattern})", bare(code)), is_so);
    }

    /// Compares it with a literal, if one can stand for what `Debug` printed.
    fn literally(&mut self, actual: &Actual<'a>, shown: &str) -> bool {
        let Ok(parsed) = syn::parse_str::<syn::Expr>(shown) else { return false };
        let (code, (target, depth)) = (&actual.code, actual.kind.target());
        match target {
            _ if target.is_unit() => {}
            Kind::Bool => self.holds(&actual.dereferenced(), shown == "true"),
            Kind::Str | Kind::String => self.equal(&format!("{}{code}", "*".repeat(depth.max(1) - 1)), shown),
            Kind::Option(item) if matches!(**item, Kind::String) && shown != "None" => {
                self.equal(&format!("{code}.as_deref()"), shown);
            }
            Kind::Vec(_) | Kind::Slice(_) if shown == "[]" => self.holds(&format!("{code}.is_empty()"), true),
            Kind::Vec(item) | Kind::Slice(item) if matches!(**item, Kind::String) => {
                self.equal(&actual.dereferenced(), shown);
            }
            _ => {
                let Some(literal) = target.literal(&parsed, &self.binding.lookup) else { return false };
                if literal.is_expression && target.is_comparable() {
                    self.equal(&actual.dereferenced(), literal.text.trim_start_matches("vec!"));
                } else if ["None", "Some(())", "Ok(())", "Err(())"].contains(&&*literal.text) {
                    self.succeeds(actual, shown.starts_with(['S', 'O']));
                } else if literal.is_pattern {
                    self.matches(code, &literal.text, true);
                } else {
                    return false;
                }
            }
        }
        true
    }

    fn equal(&mut self, code: &str, expected: &str) {
        self.add(format!("assert_eq!({}, {expected});", bare(code)));
    }

    fn holds(&mut self, condition: &str, is_so: bool) {
        let parsed = syn::parse_str(bare(condition));
        if let (false, Ok(syn::Expr::Unary(syn::ExprUnary { op: syn::UnOp::Not(_), .. }))) = (is_so, &parsed)
            && let Some(negated) = bare(condition).strip_prefix('!')
        {
            return self.holds(negated, true);
        }
        let is_comparison = matches!(syn::parse_str(condition), Ok(syn::Expr::Binary(_)));
        self.add(match (is_so, is_comparison) {
            (true, _) => format!("assert!({});", bare(condition)),
            (false, true) => format!("assert!(!({condition}));"),
            (false, false) => format!("assert!(!{condition});"),
        });
    }

    fn add(&mut self, line: String) {
        if !self.lines.contains(&line) {
            self.lines.push(line);
        }
    }
}

impl Actual<'_> {
    fn dereferenced(&self) -> String {
        format!("{}{}", "*".repeat(self.kind.target().1), self.code)
    }
}

/// An operand without the parentheses that an argument does not need.
pub fn bare(code: &str) -> &str {
    let is_wrapped = code.starts_with('(') && matches!(syn::parse_str(code), Ok(syn::Expr::Paren(_)));
    if is_wrapped { &code[1..code.len() - 1] } else { code }
}

/// Raw, if that spares it escapes.
fn string(text: &str) -> String {
    let is_plain = text.chars().all(|it| it == ' ' || it.is_ascii_graphic()) && !text.contains("\"#");
    if is_plain && text.contains('"') { format!("r#\"{text}\"#") } else { format!("{text:?}") }
}

/// As `Debug` would print it, if the type is the one that the value suggests.
fn printed(value: &Value, kind: &Kind) -> Option<String> {
    Some(match (value, kind.target().0) {
        (Value::Bool(flag), Kind::Bool) => flag.to_string(),
        (Value::Int(int), Kind::Integer) => int.to_string(),
        (Value::Str(text), Kind::Str | Kind::String) => format!("{text:?}"),
        (Value::Option(None), Kind::Option(_)) => "None".to_owned(),
        (Value::Option(Some(content)), Kind::Option(item)) => format!("Some({})", printed(content, item)?),
        (Value::List(items), Kind::Vec(item) | Kind::Slice(item)) => {
            format!("[{}]", items.iter().map(|it| printed(it, item)).collect::<Option<Vec<_>>>()?.join(", "))
        }
        _ => return None,
    })
}
