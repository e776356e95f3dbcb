//! Turns syn's items into the index's.

use syn::visit::Visit;
use syn::{ImplItem, Item, TraitItem};

use super::inside::Inside;
use super::*;

impl Loader<'_> {
    pub(super) fn load_items(&mut self, items: Vec<Item>, place: &Place) -> Result<()> {
        for item in items {
            if let Some((attributes, place)) = self.enter(attributes_of(&item), place) {
                self.load_item(item, attributes, &place)?;
            }
        }
        Ok(())
    }

    fn load_item(&mut self, item: Item, attributes: Attributes, place: &Place) -> Result<()> {
        let module = place.module;
        if let Item::Struct(_) | Item::Enum(_) | Item::Union(_) | Item::Type(_) = item {
            let mut inside = Inside::new(place);
            syn::visit::visit_item(&mut inside, &item);
            self.load_inside(inside, 0, Owner::Free, place)?;
        }
        match item {
            Item::Mod(item) => self.load_module(item, &attributes, place)?,
            Item::Macro(item) => self.load_macro(&item.mac, place)?,
            Item::Impl(item) => self.add_impl(item, place)?,
            Item::Trait(item) => self.add_trait(item, place)?,
            Item::Struct(_) | Item::Enum(_) | Item::Union(_) => self.add_type(item, attributes, place),
            Item::Fn(item) => {
                let name = item.sig.ident.to_string();
                let parts = (item.sig, Some(*item.block));
                let id = self.add_function(&item.attrs, &item.vis, parts, Owner::Free, place)?;
                self.declare(place, &name, Namespace::Values, Definition::Function(id));
            }
            Item::Const(syn::ItemConst { ident, ty, expr, .. }) => {
                self.add_constant(&ident, *ty, Some(*expr), Owner::Free, place)?;
            }
            Item::Static(syn::ItemStatic { ident, ty, expr, .. }) => {
                let id = self.add_constant(&ident, *ty, Some(*expr), Owner::Free, place)?;
                self.index.constants[id].is_static = true;
            }
            Item::Type(item) => {
                let id = AliasId::new(self.index.aliases.len());
                self.declare(place, &item.ident.to_string(), Namespace::Types, Definition::Alias(id));
                self.index.aliases.push(Alias { module, generics: item.generics, ty: *item.ty });
            }
            Item::Use(item) => self.index.modules[module].names.import_tree(&item.tree, &[]),
            Item::ExternCrate(syn::ItemExternCrate { ident, rename, .. }) => {
                let path = if ident == "self" { "crate".to_owned() } else { ident.to_string() };
                self.index.modules[module].names.import(&rename.map_or(ident, |(_, name)| name), vec![path]);
            }
            _ => {}
        }
        Ok(())
    }

    fn add_type(&mut self, item: Item, attributes: Attributes, place: &Place) {
        let range = range::of(&item);
        let (vis, keyword, name, generics, shape) = match item {
            Item::Struct(item) => {
                let shape = Shape::Struct(self.fields(item.fields, place));
                (item.vis, item.struct_token.span, item.ident, item.generics, shape)
            }
            Item::Union(item) => {
                let shape = Shape::Union(self.fields(syn::Fields::Named(item.fields), place));
                (item.vis, item.union_token.span, item.ident, item.generics, shape)
            }
            Item::Enum(item) => {
                let built = item.variants.into_iter().filter(|variant| self.is_built(&variant.attrs, place));
                let variants = built.map(|variant| Variant {
                    name: variant.ident.to_string(),
                    fields: self.fields(variant.fields, place),
                });
                (item.vis, item.enum_token.span, item.ident, item.generics, Shape::Enum(variants.collect()))
            }
            _ => return,
        };
        let (id, name) = (TypeId::new(self.index.types.len()), name.to_string());
        self.declare(place, &name, Namespace::Types, Definition::Type(id));
        if matches!(&shape, Shape::Struct(fields) if fields.style != Style::Named) {
            self.declare(place, &name, Namespace::Values, Definition::Type(id));
        }
        self.index.types.push(Type {
            name,
            module: place.module,
            generics,
            visibility: visibility(&vis, keyword.byte_range().start),
            range,
            shape,
            derives: attributes.derives,
            impls: Vec::new(),
            is_test: place.is_test,
        });
    }

    /// Whether every build that has the type has this field or variant.
    fn is_built(&self, attributes: &[syn::Attribute], place: &Place) -> bool {
        self.enter(attributes, place).is_some_and(|(_, inner)| inner.is_test == place.is_test)
    }

    fn fields(&self, fields: syn::Fields, place: &Place) -> Fields {
        let style = match fields {
            syn::Fields::Named(_) => Style::Named,
            syn::Fields::Unnamed(_) => Style::Tuple,
            syn::Fields::Unit => Style::Unit,
        };
        let built = fields.into_iter().filter(|field| self.is_built(&field.attrs, place));
        let list = built.enumerate().map(|(position, field)| {
            let start = field.ident.as_ref().map_or_else(|| range::of(&field.ty), range::of).start;
            let name = field.ident.map_or_else(|| position.to_string(), |name| name.to_string());
            Field { name, ty: field.ty, visibility: visibility(&field.vis, start) }
        });
        Fields { style, list: list.collect() }
    }

    fn add_impl(&mut self, item: syn::ItemImpl, place: &Place) -> Result<()> {
        let id = ImplId::new(self.index.impls.len());
        self.index.impls.push(Impl {
            module: place.module,
            generics: item.generics,
            self_type: *item.self_ty,
            target: None,
            trait_path: item.trait_.map(|(path, _)| path),
            own_trait: None,
            functions: Vec::new(),
            constants: Vec::new(),
            associated_types: Vec::new(),
        });
        for member in item.items {
            match member {
                ImplItem::Fn(member) => {
                    let Some((_, place)) = self.enter(&member.attrs, place) else { continue };
                    let parts = (member.sig, Some(member.block));
                    let function =
                        self.add_function(&member.attrs, &member.vis, parts, Owner::Impl(id), &place)?;
                    self.index.impls[id].functions.push(function);
                }
                ImplItem::Const(syn::ImplItemConst { attrs, ident, ty, expr, .. }) => {
                    let Some((_, place)) = self.enter(&attrs, place) else { continue };
                    let constant = self.add_constant(&ident, ty, Some(expr), Owner::Impl(id), &place)?;
                    self.index.impls[id].constants.push(constant);
                }
                ImplItem::Type(member) if self.is_built(&member.attrs, place) => {
                    self.index.impls[id].associated_types.push((member.ident.to_string(), member.ty));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn add_trait(&mut self, item: syn::ItemTrait, place: &Place) -> Result<()> {
        let (id, name) = (TraitId::new(self.index.traits.len()), item.ident.to_string());
        self.declare(place, &name, Namespace::Types, Definition::Trait(id));
        let keyword = item.unsafety.map_or(item.trait_token.span, |token| token.span);
        let supertraits = item.supertraits.into_iter().filter_map(|bound| match bound {
            syn::TypeParamBound::Trait(bound) => Some(bound.path),
            _ => None,
        });
        self.index.traits.push(Trait {
            name,
            module: place.module,
            generics: item.generics,
            visibility: visibility(&item.vis, keyword.byte_range().start),
            supertraits: supertraits.collect(),
            functions: Vec::new(),
        });
        for member in item.items {
            match member {
                TraitItem::Fn(member) => {
                    let Some((_, place)) = self.enter(&member.attrs, place) else { continue };
                    let (vis, parts) = (syn::Visibility::Inherited, (member.sig, member.default));
                    let function = self.add_function(&member.attrs, &vis, parts, Owner::Trait(id), &place)?;
                    self.index.traits[id].functions.push(function);
                }
                TraitItem::Const(syn::TraitItemConst { ident, ty, default, .. }) => {
                    self.add_constant(&ident, ty, default.map(|(_, value)| value), Owner::Trait(id), place)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn add_function(
        &mut self,
        attributes: &[syn::Attribute],
        vis: &syn::Visibility,
        (signature, body): (syn::Signature, Option<syn::Block>),
        owner: Owner,
        place: &Place,
    ) -> Result<FunctionId> {
        let head = range::of(&signature);
        let visibility = visibility(vis, head.start);
        let start = attributes.first().map_or(usize::MAX, |first| first.pound_token.span.byte_range().start);
        let end = body.as_ref().map_or(head.end, |body| range::block(body).end);
        let mut inside = Inside::new(place);
        inside.visit_signature(&signature);
        body.iter().for_each(|body| inside.visit_block(body));
        let parameters = signature.inputs.iter().filter_map(|input| match input {
            syn::FnArg::Typed(typed) if self.is_built(&typed.attrs, place) => Some(parameter(typed)),
            _ => None,
        });
        let parameters = parameters.collect();
        let function = Function {
            name: signature.ident.to_string(),
            module: place.module,
            scope: self.load_inside(inside, end - 1, owner, place)?,
            owner,
            range: start.min(visibility.range.start)..end,
            visibility,
            receiver: signature.receiver().map(Receiver::of),
            parameters,
            entry: body.as_ref().map_or(end, |body| range::entry(body, attributes)),
            signature,
            body,
            is_test: place.is_test,
            is_skipped: place.is_skipped,
        };
        self.index.functions.push(function);
        Ok(FunctionId::new(self.index.functions.len() - 1))
    }

    fn add_constant(
        &mut self,
        name: &syn::Ident,
        ty: syn::Type,
        value: Option<syn::Expr>,
        owner: Owner,
        place: &Place,
    ) -> Result<ConstantId> {
        let mut inside = Inside::new(place);
        inside.visit_type(&ty);
        value.iter().for_each(|value| inside.visit_expr(value));
        let end = value.as_ref().map_or(0, |value| range::expr(value).end - 1);
        self.load_inside(inside, end, owner, place)?;
        let (id, name) = (ConstantId::new(self.index.constants.len()), name.to_string());
        if owner == Owner::Free {
            self.declare(place, &name, Namespace::Values, Definition::Constant(id));
        }
        self.index.constants.push(Constant {
            name,
            module: place.module,
            owner,
            ty,
            value,
            is_static: false,
        });
        Ok(id)
    }
}

/// `start` is that of the item's first token after its attributes.
pub(super) fn visibility(vis: &syn::Visibility, start: usize) -> Visibility {
    match vis {
        syn::Visibility::Public(_) => Visibility { reach: Reach::Public, range: range::of(vis) },
        syn::Visibility::Restricted(_) => Visibility { reach: Reach::Restricted, range: range::of(vis) },
        syn::Visibility::Inherited => Visibility { reach: Reach::Private, range: start..start },
    }
}

fn parameter(typed: &syn::PatType) -> Parameter {
    let name = match &*typed.pat {
        syn::Pat::Ident(pattern) if pattern.subpat.is_none() => Some(pattern.ident.to_string()),
        _ => None,
    };
    Parameter { name, pattern: (*typed.pat).clone(), ty: (*typed.ty).clone() }
}

fn attributes_of(item: &Item) -> &[syn::Attribute] {
    macro_rules! of {
        ($($variant:ident)*) => {
            match item {
                $(Item::$variant(item) => &item.attrs,)*
                _ => &[],
            }
        };
    }
    of!(Const Enum ExternCrate Fn Impl Macro Mod Static Struct Trait Type Union Use)
}
