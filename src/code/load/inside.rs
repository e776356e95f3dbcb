//! What lies inside an item and matters to the whole project: further items, macro inputs and constant expressions.

use proc_macro2::{Delimiter, Group, TokenTree};
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{Expr, Token};

use super::*;

#[derive(Default)]
pub(super) struct Inside {
    is_test: bool,
    items: Vec<syn::Item>,
    macros: Vec<(usize, Vec<Expr>)>,
    constants: Vec<Expr>,
}

impl Inside {
    pub fn new(place: &Place) -> Self {
        Self { is_test: place.is_test, ..Self::default() }
    }

    fn add_constant(&mut self, value: &Expr) {
        if !matches!(value, Expr::Lit(_) | Expr::Path(_)) {
            self.constants.push(value.clone());
        }
    }
}

impl Loader<'_> {
    /// Returns the scope that has the items, which ends at `end`.
    pub(super) fn load_inside(
        &mut self,
        inside: Inside,
        end: usize,
        owner: Owner,
        place: &Place,
    ) -> Result<ModuleId> {
        let module = self.load_block(inside.items, end, place)?;
        let file = self.index.modules[module].file;
        self.index.macro_arguments.extend(inside.macros.into_iter().map(|(at, list)| ((file, at), list)));
        self.index.constants.extend(inside.constants.into_iter().map(|value| Constant {
            name: "_".into(),
            module,
            owner,
            ty: syn::parse_quote!(_),
            value: Some(value),
            is_static: false,
        }));
        Ok(module)
    }
}

impl Visit<'_> for Inside {
    fn visit_item(&mut self, item: &syn::Item) {
        self.items.push(item.clone());
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        if let Some(arguments) = (!self.is_test).then(|| arguments(call)).flatten() {
            // What looks like an item may be only tokens to the macro.
            let items = self.items.len();
            arguments.iter().for_each(|argument| self.visit_expr(argument));
            self.items.truncate(items);
            self.macros.push((call.bang_token.span.byte_range().start, arguments));
        }
    }

    fn visit_type_array(&mut self, array: &syn::TypeArray) {
        self.add_constant(&array.len);
        self.visit_type(&array.elem);
    }

    fn visit_expr_repeat(&mut self, repeat: &syn::ExprRepeat) {
        // The repeat that stands for a `vec!` has no brackets of its own, and its length is no constant.
        if !repeat.bracket_token.span.join().byte_range().is_empty() {
            self.add_constant(&repeat.len);
        }
        visit::visit_expr_repeat(self, repeat);
    }

    fn visit_expr_const(&mut self, block: &syn::ExprConst) {
        self.add_constant(&Expr::Const(block.clone()));
    }

    fn visit_generic_argument(&mut self, argument: &syn::GenericArgument) {
        match argument {
            syn::GenericArgument::Const(value) => self.add_constant(value),
            _ => visit::visit_generic_argument(self, argument),
        }
    }

    fn visit_variant(&mut self, variant: &syn::Variant) {
        variant.discriminant.iter().for_each(|(_, value)| self.add_constant(value));
        self.visit_fields(&variant.fields);
    }
}

/// The macro's input, if it reads as a list of expressions.
fn arguments(call: &syn::Macro) -> Option<Vec<Expr>> {
    let name = call.path.segments.last()?.ident.to_string();
    if name == "vec" {
        let array = TokenTree::from(Group::new(Delimiter::Bracket, call.tokens.clone()));
        return Some(vec![syn::parse2(array.into()).ok()?]);
    }
    if name == "matches" {
        let first =
            |input: ParseStream| Ok((input.parse::<Expr>()?, input.parse::<proc_macro2::TokenStream>()?));
        return Some(vec![first.parse2(call.tokens.clone()).ok()?.0]);
    }
    let list = Punctuated::<Expr, Token![,]>::parse_terminated;
    Some(list.parse2(call.tokens.clone()).ok()?.into_iter().collect())
}
