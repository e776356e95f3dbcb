//! Written types, and the partitions of a parameter's values.

use super::{Checked, Declarations};
use crate::diagnostic::Diagnostic;
use crate::model::diagram::{MAX_NESTING, Text, bracketed, split_outer, split_types, too_deep};
use crate::model::{IntType, Type, Value};

/// How many items a list holds at most, unless its type says.
pub const DEFAULT_LIST_LEN: usize = 8;
pub const MAX_LIST_LEN: usize = 1_000;

impl Declarations {
    /// Reads `Type`, `Type in 1..=5`, or `Type in [0, 1..=9, 100]`. The values are one or two from each partition.
    pub fn partitioned_type(&mut self, text: &Text) -> Checked<(Type, Vec<Value>)> {
        let Some((ty, values)) = split_values(text) else {
            return Ok((self.written_type(text)?, Vec::new()));
        };
        let ty = self.written_type(&text.slice(ty))?;
        let Some((partitions, "")) = bracketed(values, '[') else {
            return Ok((narrowed(ty, self.written_type(&text.slice(values))?, text)?, Vec::new()));
        };
        let mut samples = Vec::new();
        for partition in
            split_outer(partitions, &[',']).into_iter().filter_map(|partition| text.piece(partition))
        {
            match (range(&partition), &ty) {
                (Some(part), Type::Int(int)) => {
                    let ends = [*part.range.start(), *part.range.end()];
                    samples
                        .extend(ends.map(|end| Value::Int(end.clamp(*int.range.start(), *int.range.end()))));
                }
                _ => samples.push(self.constant(&partition, &ty)?.0),
            }
        }
        samples.dedup();
        Ok((ty, samples))
    }

    /// A name that the model does not define is an opaque type.
    pub fn written_type(&mut self, text: &Text) -> Checked<Type> {
        if text.matches(['<', '[', '?']).count() > MAX_NESTING {
            return Err(too_deep(&text.span));
        }
        let name =
            text.trim().trim_start_matches('&').trim_start_matches("'static ").trim_start_matches("mut ");
        let name = name.trim_end_matches(['*', '&']).trim();
        if let Some(int) = range(name) {
            return nonempty(int, text);
        }
        if let Some((ty, within)) = split_values(name).and_then(|(ty, values)| Some((ty, range(values)?))) {
            return narrowed(self.written_type(&text.slice(ty))?, Type::Int(within), text);
        }
        if let Some(known) = self.types.get(name).cloned().or_else(|| built_in(name)) {
            return Ok(known);
        }
        if let Some(content) = name.strip_suffix('?') {
            return Ok(Type::Option(Box::new(self.written_type(&text.slice(content))?)));
        }
        if let Some((inside, "")) = bracketed(name, '[') {
            let (item, len) = inside.rsplit_once(';').unwrap_or((inside, ""));
            return self.list(text, item, len);
        }
        if let Some((item, len)) = name.strip_suffix(']').and_then(|name| name.rsplit_once('[')) {
            return match len.trim() {
                "0..1" => Ok(Type::Option(Box::new(self.written_type(&text.slice(item))?))),
                _ => self.list(text, item, len),
            };
        }
        if let Some((outer, inside)) =
            name.strip_suffix(['>', ')']).and_then(|name| name.split_once(['<', '(']))
        {
            let arguments = split_types(inside);
            match outer.trim() {
                "Option" | "Optional" => {
                    return Ok(Type::Option(Box::new(self.written_type(&text.slice(inside))?)));
                }
                "Box" | "Rc" | "Arc" | "RefCell" => return self.written_type(&text.slice(inside)),
                "Vec" | "VecDeque" | "List" | "Sequence" => {
                    return self.list(text, arguments[0], arguments.get(1).unwrap_or(&""));
                }
                _ => {}
            }
        }
        let known = self.types.keys().map(String::as_str).chain(["bool", "String"]);
        let mut known: Vec<_> =
            known.filter(|known| known.len() > 3 && strsim::osa_distance(known, name) == 1).collect();
        known.sort_unstable();
        let message = format!("the model does not define `{name}`, so its values are never predicted");
        match known.first() {
            Some(_) => {
                self.diagnostics.push(Diagnostic::warning(message).at(&text.span).suggest(name, known))
            }
            None => self.note(message, &text.span),
        }
        Ok(Type::Opaque)
    }

    fn list(&mut self, text: &Text, item: &str, len: &str) -> Checked<Type> {
        let item = Box::new(self.written_type(&text.slice(item))?);
        let max_len = len
            .rsplit(['.', '='])
            .next()
            .and_then(|most| most.trim().parse().ok())
            .unwrap_or(DEFAULT_LIST_LEN);
        if max_len > MAX_LIST_LEN {
            return Err(
                Diagnostic::error(format!("a list holds at most {MAX_LIST_LEN} items")).at(&text.span)
            );
        }
        Ok(Type::List { item, max_len })
    }
}

/// The two sides of an `in` that is inside no brackets.
fn split_values(text: &str) -> Option<(&str, &str)> {
    let is_closed = |ty: &str| ty.matches(['<', '[', '(']).count() == ty.matches(['>', ']', ')']).count();
    let (ty, values) = text.split_once(" in ")?;
    is_closed(ty).then_some((ty, values))
}

fn narrowed(ty: Type, within: Type, text: &Text) -> Checked<Type> {
    let (Type::Int(int), Type::Int(IntType { range, .. })) = (ty, within) else {
        return Err(
            Diagnostic::error("expected an integer type and a range, or a list of values").at(&text.span)
        );
    };
    let range = *range.start().max(int.range.start())..=*range.end().min(int.range.end());
    nonempty(IntType { range, ..int }, text)
}

fn built_in(name: &str) -> Option<Type> {
    let primitive = match &*name.to_lowercase() {
        "bool" | "boolean" | "eboolean" => return Some(Type::Bool),
        "string" | "str" | "std::string" | "estring" => return Some(Type::Str),
        "()" | "void" => return Some(Type::Unit),
        "int" | "integer" | "eint" => return Some(Type::integer()),
        "long" => return Some(Type::wide_integer()),
        "uint" | "natural" | "unlimitednatural" => return Some(Type::integers(0..=i32::MAX.into())),
        _ => name,
    };
    IntType::primitive(primitive).map(Type::Int)
}

/// `a..=b` or `a..b`, as in Rust. An end that is left out is `i64`'s.
fn range(text: &str) -> Option<IntType> {
    let number = |text: &str, default: i64| match text.trim() {
        "" => Some(i128::from(default)),
        digits => syn::parse_str::<syn::LitInt>(digits).ok()?.base10_parse().ok(),
    };
    let (start, end) = text.split_once("..").filter(|(start, end)| start.len().max(end.len()) < 64)?;
    let end = match end.strip_prefix('=') {
        Some(end) => number(end, i64::MAX)?,
        None => number(end, i64::MAX)?.checked_sub(1)?,
    };
    Some(IntType { range: number(start, i64::MIN)?..=end, primitive: None })
}

fn nonempty(int: IntType, text: &Text) -> Checked<Type> {
    if int.range.is_empty() {
        Err(Diagnostic::error("this range is empty").at(&text.span))
    } else {
        Ok(Type::Int(int))
    }
}
