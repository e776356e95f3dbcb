//! Redirects a call to another function of the same signature.

use syn::Expr;

use crate::code::typing::{Callee, Node, Signature};
use crate::code::{Definition, FunctionId, Namespace, Owner, range};
use crate::mutate::context::{Context, quoted};

/// How many of the nearest alike functions a call is redirected to.
const NEIGHBOURS: usize = 2;

/// Standard methods that every type with the one has the other of.
const COUNTERPARTS: [[&str; 2]; 21] = [
    ["min", "max"],
    ["min_by", "max_by"],
    ["min_by_key", "max_by_key"],
    ["any", "all"],
    ["is_some", "is_none"],
    ["is_ok", "is_err"],
    ["starts_with", "ends_with"],
    ["strip_prefix", "strip_suffix"],
    ["trim_start", "trim_end"],
    ["trim_start_matches", "trim_end_matches"],
    ["to_lowercase", "to_uppercase"],
    ["floor", "ceil"],
    ["checked_add", "checked_sub"],
    ["saturating_add", "saturating_sub"],
    ["wrapping_add", "wrapping_sub"],
    ["push_back", "push_front"],
    ["pop_back", "pop_front"],
    ["front", "back"],
    ["pop_first", "pop_last"],
    ["first_key_value", "last_key_value"],
    ["first", "last"],
];

pub fn redirect(cx: &mut Context, node: &Node) {
    let (name, is_bare) = match node.expr {
        Expr::MethodCall(call) => (&call.method, false),
        Expr::Call(syn::ExprCall { func, .. }) => match &**func {
            Expr::Path(path) => {
                (&path.path.segments[path.path.segments.len() - 1].ident, path.path.segments.len() == 1)
            }
            _ => return,
        },
        _ => return,
    };
    let (Some(callee), Some(signature)) = (node.callee(), node.signature()) else { return };
    let others = match callee {
        Callee::Own(id) | Callee::ThroughTrait(id) => neighbours(cx, id, is_bare),
        _ if is_bare || (name == "last" && signature.self_type.name() == "Iterator") => Vec::new(),
        _ => {
            let pairs = COUNTERPARTS.iter().filter(|pair| pair.iter().any(|known| name == known));
            pairs.flatten().copied().filter(|other| name != other).collect()
        }
    };
    for other in others {
        let description = format!("call `{other}` for `{name}` in {}", quoted(cx.text(&node.range)));
        cx.edit(node, range::of(name), other, description);
    }
}

fn neighbours<'a>(cx: &Context<'a>, callee: FunctionId, is_bare: bool) -> Vec<&'a str> {
    let index = cx.index;
    let called = &index.functions[callee];
    let siblings: Vec<FunctionId> = match called.owner {
        Owner::Impl(block) => index.impls[block].functions.clone(),
        Owner::Trait(owner) => index.traits[owner].functions.clone(),
        Owner::Free => {
            let functions = FunctionId::enumerate(&index.functions);
            functions
                .filter(|(_, other)| other.owner == Owner::Free && other.module == called.module)
                .map(|(id, _)| id)
                .collect()
        }
    };
    let can_stand_in = |&id: &FunctionId| {
        let other = &index.functions[id];
        let (old, new) = (&called.signature, &other.signature);
        let named = || index.resolve(cx.function.scope, std::slice::from_ref(&other.name), Namespace::Values);
        let namesakes =
            || cx.signatures.methods(cx.signatures.of(id).self_type.peeled().head(), &other.name).len();
        id != callee
            && id != cx.id
            && !other.is_test
            && index.can_call(cx.function.module, id)
            && (other.owner == Owner::Free || namesakes() == 1)
            && (!is_bare
                || named() == Some(Definition::Function(id))
                    && cx.body.locals.iter().all(|local| local.name != other.name))
            && (!cx.is_const() || new.constness.is_some())
            && (&old.safety, &old.generics, &old.output) == (&new.safety, &new.generics, &new.output)
            && are_alike(cx.signatures.of(callee), cx.signatures.of(id))
    };
    let mut alike: Vec<FunctionId> = siblings.into_iter().filter(can_stand_in).collect();
    alike.sort_by_key(|id| id.0.abs_diff(callee.0));
    alike.into_iter().take(NEIGHBOURS).map(|id| index.functions[id].name.as_str()).collect()
}

fn are_alike(one: &Signature, other: &Signature) -> bool {
    (one.receiver, &one.parameters, &one.output) == (other.receiver, &other.parameters, &other.output)
        && one
            .parameters
            .iter()
            .all(|ty| ty.is_exact() && !ty.any(&|part| matches!(part.name(), "dyn" | "Iterator")))
}
