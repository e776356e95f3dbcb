//! What an item's attributes say of it: whether the build has it, and whether it may be mutated.

use cargo_platform::Cfg;
use proc_macro2::{TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::{Attribute, Meta};

/// An item's attributes, with each `cfg_attr` that holds opened.
#[derive(Clone, Debug, Default)]
pub struct Attributes {
    /// Whether the ordinary build leaves it out.
    is_off_without_tests: bool,
    is_off_with_tests: bool,
    pub is_skipped: bool,
    pub path: Option<String>,
    pub derives: Vec<String>,
}

impl Attributes {
    pub fn read(attributes: &[Attribute], cfgs: &[Cfg]) -> Self {
        let mut read = Self::default();
        for attribute in attributes {
            read.add(&attribute.meta, cfgs, [true, true]);
        }
        read
    }

    pub fn is_left_out(&self) -> bool {
        self.is_off_without_tests && self.is_off_with_tests
    }

    pub fn is_test(&self) -> bool {
        self.is_off_without_tests
    }

    /// `applies` is without tests, then with them.
    fn add(&mut self, meta: &Meta, cfgs: &[Cfg], applies: [bool; 2]) {
        let segments = &meta.path().segments;
        let Some(name) = segments.last().map(|segment| &segment.ident) else { return };
        match meta {
            // The crate `mutants` is optional, so people hide its attribute behind any condition.
            _ if name == "skip" => self.is_skipped |= segments[0].ident == "mutants",
            Meta::List(list) if name == "cfg_attr" => {
                let mut parts = split(list.tokens.clone()).into_iter();
                let condition = parts.next().unwrap_or_default();
                let applies = [0, 1].map(|test| applies[test] && holds(&condition, cfgs, test == 1));
                for inner in parts.filter_map(|part| syn::parse2(part.into_iter().collect()).ok()) {
                    self.add(&inner, cfgs, applies);
                }
            }
            _ if applies == [false, false] => {}
            Meta::List(list) if name == "cfg" => {
                let condition = split(list.tokens.clone()).into_iter().next().unwrap_or_default();
                self.is_off_without_tests |= applies[0] && !holds(&condition, cfgs, false);
                self.is_off_with_tests |= applies[1] && !holds(&condition, cfgs, true);
            }
            Meta::List(list) if name == "derive" && applies[0] => {
                let paths = split(list.tokens.clone());
                self.derives.extend(paths.iter().filter_map(|path| Some(path.last()?.to_string())));
            }
            Meta::NameValue(pair) if name == "path" && self.path.is_none() => {
                if let syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(path), .. }) = &pair.value {
                    self.path = Some(path.value());
                }
            }
            _ if ["test", "bench", "rstest", "test_case", "quickcheck"].iter().any(|test| name == test) => {
                self.is_off_without_tests = true;
            }
            _ => {}
        }
    }
}

fn holds(condition: &[TokenTree], cfgs: &[Cfg], test: bool) -> bool {
    match condition {
        [TokenTree::Ident(name)] => match name.unraw().to_string().as_str() {
            "test" => test,
            "true" => true,
            name => cfgs.iter().any(|cfg| matches!(cfg, Cfg::Name(set) if set.name == name)),
        },
        [TokenTree::Ident(name), TokenTree::Punct(_), TokenTree::Literal(value)] => {
            let syn::Lit::Str(value) = syn::Lit::new(value.clone()) else { return false };
            let (name, value) = (name.unraw(), value.value());
            cfgs.iter().any(|cfg| matches!(cfg, Cfg::KeyPair(key, set) if name == key.name && *set == value))
        }
        [TokenTree::Ident(name), TokenTree::Group(group)] => {
            let parts = split(group.stream());
            let mut values = parts.iter().map(|part| holds(part, cfgs, test));
            match name.to_string().as_str() {
                "all" => values.all(|value| value),
                "any" => values.any(|value| value),
                "not" => !values.any(|value| value),
                _ => false,
            }
        }
        _ => false,
    }
}

fn split(tokens: TokenStream) -> Vec<Vec<TokenTree>> {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let parts = tokens.split(|token| matches!(token, TokenTree::Punct(punct) if punct.as_char() == ','));
    parts.filter(|part| !part.is_empty()).map(<[_]>::to_vec).collect()
}
