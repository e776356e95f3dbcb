//! The types of the names that patterns bind.

use syn::Pat;
use syn::punctuated::Punctuated;

use super::expr::member_name;
use super::*;

impl<'a> Checker<'a, '_> {
    /// Declares the pattern's names for `scope`, given the type of the value that it takes apart.
    pub(super) fn bind(&mut self, pattern: &'a Pat, ty: &Ty, scope: &Range<usize>) {
        self.bind_part(pattern, ty, None, scope);
    }

    /// `borrow` says that the value was reached through a reference, and whether that was mutable.
    fn bind_part(&mut self, pattern: &'a Pat, ty: &Ty, borrow: Option<bool>, scope: &Range<usize>) {
        match pattern {
            Pat::Ident(binding) => {
                let name = binding.ident.to_string();
                if name.starts_with(char::is_uppercase) {
                    return;
                }
                let by_reference = binding.by_ref.map(|_| binding.mutability.is_some()).or(borrow);
                self.declare(
                    name,
                    by_reference.map_or_else(|| ty.clone(), |how| ty.clone().reference(how)),
                    scope,
                );
                binding.subpat.iter().for_each(|(_, inner)| self.bind_part(inner, ty, borrow, scope));
            }
            Pat::Type(typed) => {
                let written = self.written(&typed.ty);
                self.inference.unify(ty, &written, &range::of(&typed.ty));
                self.bind_part(&typed.pat, &written, borrow, scope);
            }
            Pat::Guard(syn::PatGuard { pat, .. }) | Pat::Paren(syn::PatParen { pat, .. }) => {
                self.bind_part(pat, ty, borrow, scope);
            }
            Pat::Or(choice) => {
                choice.cases.iter().take(1).for_each(|case| self.bind_part(case, ty, borrow, scope))
            }
            Pat::Reference(inner) => {
                let reference = self.shallow(ty);
                let target =
                    if reference.is_reference() { reference.argument(0) } else { self.derived_from(ty) };
                self.bind_part(&inner.pat, &target, None, scope);
            }
            Pat::Wild(_) | Pat::Rest(_) => {}
            _ => match self.shallow(ty) {
                Ty::Applied(head @ (Head::Shared | Head::Mutable), inner) => {
                    let is_mutable = head == Head::Mutable && borrow != Some(false);
                    self.bind_part(pattern, &inner[0], Some(is_mutable), scope);
                }
                _ => self.take_apart(pattern, ty, borrow, scope),
            },
        }
    }

    fn take_apart(&mut self, pattern: &'a Pat, ty: &Ty, borrow: Option<bool>, scope: &Range<usize>) {
        let (top, unknown) = (self.shallow(ty), self.derived_from(ty));
        let parts: Vec<(&'a Pat, Option<Ty>)> = match pattern {
            Pat::Tuple(tuple) => {
                let types = if top.head() == Some(&Head::Tuple) { top.arguments() } else { &[] };
                positions(&tuple.elems, types.len())
                    .map(|(at, part)| (part, types.get(at).cloned()))
                    .collect()
            }
            Pat::Slice(slice) => {
                let element = matches!(top.head(), Some(Head::Slice | Head::Array)).then(|| top.argument(0));
                let is_rest = |part: &Pat| matches!(part, Pat::Ident(name) if name.subpat.is_some());
                slice.elems.iter().map(|part| (part, element.clone().filter(|_| !is_rest(part)))).collect()
            }
            Pat::TupleStruct(value) => {
                let (owner, variant) = self.matched(&value.path, ty);
                let count = owner.own().and_then(|id| self.signatures.fields(id, variant));
                let is_error = value.path.segments.last().is_some_and(|last| last.ident == "Err");
                let part_type = |at: usize| match top.name() {
                    "Option" | "Result" => Some(top.argument(usize::from(is_error))),
                    _ => self.signatures.field(&owner, variant, &at.to_string()),
                };
                let count = count.map_or(1, |fields| fields.list.len());
                positions(&value.elems, count).map(|(at, part)| (part, part_type(at))).collect()
            }
            Pat::Struct(value) => {
                let (owner, variant) = self.matched(&value.path, ty);
                let field_type = |member| self.signatures.field(&owner, variant, &member_name(member));
                value.fields.iter().map(|field| (&*field.pat, field_type(&field.member))).collect()
            }
            Pat::Lit(syn::ExprLit { lit: syn::Lit::Int(number), .. }) if number.suffix().is_empty() => return,
            _ => return self.inference.unify(&Ty::Unknown, ty, &range::of(pattern)),
        };
        for (part, ty) in parts {
            self.bind_part(part, ty.as_ref().unwrap_or(&unknown), borrow, scope);
        }
    }

    /// The type and variant that a pattern's path names, with the matched value's type arguments.
    fn matched(&mut self, path: &syn::Path, value: &Ty) -> (Ty, Option<usize>) {
        let (named, variant) = self.constructed(path).unwrap_or_default();
        match (self.shallow(value), named.head()) {
            (known, head) if known.head() == head => (known, variant),
            (_, Some(head)) => (Ty::new(head.clone(), []), variant),
            _ => (Ty::Unknown, None),
        }
    }
}

/// Each part with its position among `count` fields, around a `..`.
fn positions<P>(parts: &Punctuated<Pat, P>, count: usize) -> impl Iterator<Item = (usize, &Pat)> {
    let rest = parts.iter().position(|part| matches!(part, Pat::Rest(_))).unwrap_or(usize::MAX);
    let place = move |at: usize| if at > rest { (count + at).saturating_sub(parts.len()) } else { at };
    parts.iter().enumerate().map(move |(at, part)| (place(at), part))
}
