//! The types of macro calls, which are never expanded.

use proc_macro2::{TokenStream, TokenTree};
use syn::Expr;
use syn::ext::IdentExt;

use super::*;

/// Their input is ordinary code.
const TRANSPARENT: [&str; 7] = ["vec", "try", "format", "write", "writeln", "print", "println"];

impl<'a> Checker<'a, '_> {
    pub(super) fn macro_statement(&mut self, call: &'a syn::StmtMacro) -> Ty {
        let Some(setting) = self.enter(&call.attrs) else { return Ty::unit() };
        self.within(setting, |checker| checker.macro_call(&call.mac))
    }

    pub(super) fn macro_call(&mut self, call: &'a syn::Macro) -> Ty {
        let name =
            call.path.segments.last().map(|segment| segment.ident.unraw().to_string()).unwrap_or_default();
        let at = call.delimiter.span().join().byte_range();
        let arguments = self.scope.index.macro_arguments(self.module, call);
        if arguments.is_none() || name == "matches" {
            self.mention(call.tokens.clone(), &at);
        }
        // An assertion shows its text, and any other macro may do as it likes with its input.
        let is_frozen = self.setting.is_frozen || !TRANSPARENT.contains(&name.as_str());
        let types = self.within(Setting { is_frozen, ..self.setting }, |checker| {
            checker.macro_arguments(&name, arguments.unwrap_or_default(), &at)
        });
        let first = types.first().cloned().unwrap_or_default();
        match name.as_str() {
            "vec" => Ty::foreign("Vec", [first]),
            "try" if self.shallow(&first).name() == "Result" => self.shallow(&first).argument(0),
            "format" => Ty::named("String"),
            "write" | "writeln" => Ty::foreign("Result", [Ty::unit(), Ty::Unknown]),
            "matches" | "cfg" => Ty::named("bool"),
            "panic" | "unreachable" | "todo" | "unimplemented" | "bail" => Ty::Never,
            _ => self.derived_from(&Ty::new(Head::Tuple, types)),
        }
    }

    fn macro_arguments(&mut self, name: &str, arguments: &'a [Expr], at: &Range<usize>) -> Vec<Ty> {
        let first = self.body.nodes.len();
        let types = match (name, arguments) {
            ("vec", [Expr::Array(list)]) => return vec![self.elements(&list.elems, &Ty::Unknown)],
            ("vec", [Expr::Repeat(repeat)]) => {
                let element = self.elements([&*repeat.expr], &Ty::Unknown);
                self.expect(&repeat.len, &Ty::named("usize"));
                return vec![element];
            }
            _ => arguments.iter().map(|argument| self.formatted(argument)).collect::<Vec<_>>(),
        };
        match &types[..] {
            [left, right, ..] if name.ends_with("assert_eq") || name.ends_with("assert_ne") => {
                self.inference.unify(left, right, at);
            }
            _ if TRANSPARENT.contains(&name) => {}
            _ => types.iter().for_each(|ty| self.inference.unify(&Ty::Unknown, ty, at)),
        }
        let direct = self.body.nodes[first..].iter_mut().filter(|node| node.parent == self.current);
        direct.for_each(|node| node.is_macro_argument = true);
        types
    }

    fn formatted(&mut self, argument: &'a Expr) -> Ty {
        match argument {
            Expr::Assign(named) if matches!(*named.left, Expr::Path(_)) => self.infer(&named.right),
            Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(format), .. }) => {
                for placeholder in format.value().split('{').skip(1) {
                    let name = placeholder.split(['}', ':']).next().unwrap_or_default();
                    self.use_local(name, format.span().byte_range().start);
                }
                Ty::Unknown
            }
            _ => self.infer(argument),
        }
    }

    /// Notes the locals that the tokens name.
    fn mention(&mut self, tokens: TokenStream, at: &Range<usize>) {
        for token in tokens {
            match token {
                TokenTree::Group(group) => self.mention(group.stream(), at),
                TokenTree::Ident(name) => {
                    if let Some(id) = self.use_local(&name.to_string(), at.start) {
                        self.inference.unify(&Ty::Unknown, &self.body.locals[id].ty, at);
                    }
                }
                _ => {}
            }
        }
    }
}
