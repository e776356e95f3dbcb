//! Whether a value matches a pattern, and the names that it binds.

use syn::{Expr, Pat};

use super::{Flow, Path, Value, Walker, literal_value, member, source};
use crate::code::Definition;

type Ways = Vec<(Path, bool)>;

impl Walker<'_> {
    /// `subject` describes the value, for the clause that stands in where it is unknown.
    pub(super) fn matches(self, pattern: &Pat, value: &Value, subject: &str, mut path: Path) -> Ways {
        let describe = || format!("{subject} is {}", source(pattern));
        let compare = |path: Path, operator, bound: &Value| {
            let condition = path.read(value.clone()).binary(operator, bound);
            path.fork(&condition, describe)
        };
        let numbered =
            |patterns: &'_ syn::punctuated::Punctuated<Pat, syn::Token![,]>| -> Vec<(String, Pat)> {
                // After `..`, positions count from an end that is not known here.
                let rest = patterns.iter().position(|it| matches!(it, Pat::Rest(_))).unwrap_or(usize::MAX);
                let each = patterns.iter().enumerate();
                each.map(|(at, pattern)| {
                    (if at < rest { at.to_string() } else { String::new() }, pattern.clone())
                })
                .collect()
            };
        let (name, fields) = match pattern {
            Pat::Wild(_) | Pat::Rest(_) => return vec![(path, true)],
            Pat::Paren(inner) => return self.matches(&inner.pat, value, subject, path),
            Pat::Reference(inner) => return self.matches(&inner.pat, value, subject, path),
            Pat::Type(inner) => return self.matches(&inner.pat, value, subject, path),
            Pat::Guard(guarded) => {
                return while_is(true, self.matches(&guarded.pat, value, subject, path), |path| {
                    self.branch(&guarded.guard, path)
                });
            }
            Pat::Or(choice) => {
                let next =
                    |ways, case| while_is(false, ways, |path| self.matches(case, value, subject, path));
                return choice.cases.iter().fold(vec![(path, false)], next);
            }
            Pat::Ident(binding) if !binding.ident.to_string().starts_with(char::is_uppercase) => {
                path.locals.push((binding.ident.to_string(), value.clone()));
                return match &binding.subpat {
                    Some((_, inner)) => self.matches(inner, value, subject, path),
                    None => vec![(path, true)],
                };
            }
            Pat::Lit(literal) => {
                return match (literal_value(&literal.lit), path.read(value.clone())) {
                    (Value::Bool(wanted), flag) => path
                        .fork(&flag, || subject.to_owned())
                        .into_iter()
                        .map(|(path, is)| (path, is == wanted))
                        .collect(),
                    (literal, _) => compare(path, "==", &literal),
                };
            }
            Pat::Range(range) => {
                let upper = if matches!(range.limits, syn::RangeLimits::Closed(_)) { "<=" } else { "<" };
                let ends = [(">=", &range.start), (upper, &range.end)];
                let ends = ends
                    .into_iter()
                    .filter_map(|(operator, end)| Some((operator, self.constant(end.as_ref()?))));
                let next = |ways, (operator, end): (_, Value)| {
                    while_is(true, ways, |path| compare(path, operator, &end))
                };
                return ends.fold(vec![(path, true)], next);
            }
            Pat::Tuple(tuple) => {
                return self.fields(&numbered(&tuple.elems), value, subject, vec![(path, true)]);
            }
            Pat::Ident(name) => (syn::Path::from(name.ident.clone()), Vec::new()),
            Pat::Path(name) => (name.path.clone(), Vec::new()),
            Pat::TupleStruct(tuple) => (tuple.path.clone(), numbered(&tuple.elems)),
            Pat::Struct(record) => (
                record.path.clone(),
                record.fields.iter().map(|it| (member(&it.member), (*it.pat).clone())).collect(),
            ),
            _ => return path.fork(&Value::Unknown, describe),
        };
        let (value, last) = (path.read(value.clone()), super::segments(&name).pop().unwrap_or_default());
        let condition = match (self.resolve(&name), &value) {
            (Some(Definition::Variant(ty, at)), Value::Variant(own, actual, _)) if ty == *own => {
                Value::Bool(at == *actual)
            }
            (Some(Definition::Constant(_)), _) => {
                value.binary("==", &self.constant(&syn::parse_quote!(#name)))
            }
            // What `?` gives back is not told apart by its type.
            (None, Value::Wrapped(actual, _)) => {
                Value::Bool(matches!(*actual, "Ok" | "Some") == matches!(&*last, "Ok" | "Some"))
            }
            _ if self.type_named(&super::segments(&name)).is_some() => Value::Bool(true),
            _ => Value::Unknown,
        };
        self.fields(&fields, &value, subject, path.fork(&condition, || format!("{subject} is {last}")))
    }

    fn fields(self, fields: &[(String, Pat)], value: &Value, subject: &str, ways: Ways) -> Ways {
        fields.iter().fold(ways, |ways, (name, pattern)| {
            while_is(true, ways, |path| {
                let field = self.field(&path, value.clone(), name);
                let field = if let Value::Place(key) = field {
                    Value::Reference { key, is_mutable: true }
                } else {
                    field
                };
                self.matches(pattern, &field, &format!("{subject}.{name}"), path)
            })
        })
    }

    fn constant(self, expr: &Expr) -> Value {
        self.value(expr, Path::default()).pop().unwrap_or_default().1
    }
}

/// Goes on testing along the ways that have come out as `open`.
fn while_is(open: bool, ways: Ways, next: impl Fn(Path) -> Ways) -> Ways {
    let each = |(path, holds): (Path, bool)| {
        if holds == open && path.flow == Flow::On { next(path) } else { vec![(path, holds)] }
    };
    ways.into_iter().flat_map(each).collect()
}
