//! Resolves paths, calls and methods.

use std::rc::Rc;

use syn::Expr;

use super::*;
use crate::code::names::segments;
use crate::code::{Definition, Namespace, Owner, Shape, Style};

/// Foreign functions whose result's type usually comes from how it is used.
const OPEN_RESULTS: [&str; 24] = [
    "into",
    "try_into",
    "parse",
    "collect",
    "sum",
    "product",
    "unzip",
    "partition",
    "cast",
    "gen",
    "random",
    "extract",
    "deserialize",
    "next_element",
    "next_key",
    "next_value",
    "next_entry",
    "from_str",
    "from_slice",
    "from_reader",
    "default",
    "new",
    "with_capacity",
    "uninit",
];

/// A function that a call may reach, with the type that it was found on.
struct Found {
    callee: Callee,
    signature: Option<Rc<Signature>>,
    owner: Ty,
}

impl<'a> Checker<'a, '_> {
    pub(super) fn path_value(&mut self, value: &syn::ExprPath) -> Ty {
        let names = segments(&value.path);
        if let [name] = &names[..]
            && let Some(id) = self.use_local(name, self.here().start)
        {
            self.mean(Meaning::Local(id));
            return self.body.locals[id].ty.clone();
        }
        let name = names[names.len() - 1].as_str();
        if let Some((ty, variant)) = self.constructed(&value.path)
            && let Some(id) = ty.own()
        {
            variant.into_iter().for_each(|position| self.mean(Meaning::Variant(id, position)));
            let is_unit =
                self.signatures.fields(id, variant).is_some_and(|fields| fields.style == Style::Unit);
            return if is_unit { ty } else { Ty::Unknown };
        }
        let index = self.scope.index;
        let constant = match self.scope.resolve(&names, Namespace::Values) {
            Some(Definition::Constant(id)) => Some(id),
            _ if name == "None" => return Ty::foreign("Option", [self.fresh()]),
            _ if !name.starts_with(char::is_uppercase) => return Ty::Unknown,
            _ => None,
        };
        let owner = self.owner_in(value);
        let blocks = owner.own().into_iter().flat_map(|id| &index.types[id].impls);
        let mut associated = blocks.flat_map(|&block| &index.impls[block].constants).copied();
        match constant.or_else(|| associated.find(|&id| index.constants[id].name == name)) {
            Some(id) => {
                let constant = &index.constants[id];
                self.mean(if constant.is_static { Meaning::Other } else { Meaning::Constant });
                Scope::of_owner(index, constant.module, constant.owner).lower(&constant.ty).substitute(&[])
            }
            None if name == "BITS" => Ty::named("u32"),
            None if self.signatures.is_standard(&owner) && owner.arguments().is_empty() => owner,
            None => Ty::Unknown,
        }
    }

    /// The project's struct or variant that the path names.
    pub(super) fn constructed(&mut self, path: &syn::Path) -> Option<(Ty, Option<usize>)> {
        let (names, length) = (segments(path), path.segments.len());
        if !names[length - 1].starts_with(char::is_uppercase) {
            return None;
        }
        let (ty, variant) = match self.scope.resolve(&names, Namespace::Types) {
            Some(Definition::Variant(id, position)) if length == 1 => {
                (Ty::new(Head::Own(id), []), Some(position))
            }
            _ => match self.scope.path(path, length) {
                ty if ty.own().is_some() => (ty, None),
                _ if length == 1 => return None,
                _ => {
                    let ty = self.scope.path(path, length - 1);
                    let Shape::Enum(variants) = &self.scope.index.types[ty.own()?].shape else { return None };
                    (ty, Some(variants.iter().position(|variant| variant.name == names[length - 1])?))
                }
            },
        };
        let count = self.scope.index.types[ty.own()?].generics.type_params().count();
        let arguments =
            (0..count).map(|at| ty.arguments().get(at).cloned().unwrap_or_else(|| Ty::named("_")));
        Some((self.open(&Ty::new(ty.head()?.clone(), arguments)), variant))
    }

    pub(super) fn call(&mut self, call: &'a syn::ExprCall, expected: Option<&Ty>) -> Ty {
        let path = match &*call.func {
            Expr::Path(path) if !self.names_local(&path.path) => path,
            callee => {
                self.mean(Meaning::Call(Callee::Outside, None));
                let ty = self.infer(callee);
                let mut types = self.dereferences(&ty).into_iter().flat_map(|step| self.with_bounds(step));
                let function = types.find(|ty| ty.head() == Some(&Head::Function)).unwrap_or_default();
                let (output, parameters) = function.arguments().split_last().unwrap_or((&Ty::Unknown, &[]));
                self.arguments(&call.args, parameters);
                return output.clone();
            }
        };
        if let Some((ty, variant)) = self.constructed(&path.path) {
            self.mean(Meaning::Constructor);
            let field = |at: usize| self.signatures.field(&ty, variant, &at.to_string()).unwrap_or_default();
            self.arguments(&call.args, &(0..call.args.len()).map(field).collect::<Vec<_>>());
            return ty;
        }
        let last = &path.path.segments[path.path.segments.len() - 1];
        let name = last.ident.to_string();
        let found = self.find_function(path, &name);
        let is_constructor = name.starts_with(char::is_uppercase);
        let meaning = Meaning::Call(found.callee, found.signature.clone());
        self.mean(if is_constructor { Meaning::Constructor } else { meaning });
        let Some(signature) = found.signature else {
            let is_written = !last.arguments.is_none() || !found.owner.arguments().is_empty();
            // The processor's intrinsics take constants in the guise of arguments.
            let setting =
                Setting { is_frozen: self.setting.is_frozen || name.starts_with("_m"), ..self.setting };
            return self.within(setting, |checker| {
                checker.unknown_call(&name, is_written, &Ty::Unknown, &call.args)
            });
        };
        let written = self.scope.arguments(&last.arguments);
        // `Some(x)` and its kin take their type arguments from the context, so that `x` is given its type.
        let given = expected.filter(|ty| is_constructor && ty.head() == signature.output.head());
        let written =
            given.map_or(written, |ty| (0..signature.own_generics).map(|at| ty.argument(at)).collect());
        let (mut parameters, output) = self.instantiate(&signature, &found.owner, &written);
        if signature.receiver.is_some() {
            parameters.insert(0, Ty::Unknown);
        }
        self.arguments(&call.args, &parameters);
        output
    }

    pub(super) fn method_call(&mut self, call: &'a syn::ExprMethodCall) -> Ty {
        let receiver = self.infer(&call.receiver);
        let name = call.method.to_string();
        let found = self.find_method(&receiver, &name, call.args.len());
        self.mean(Meaning::Call(found.callee, found.signature.clone()));
        // A slice's `get` and its kin also take ranges.
        let takes_range = name.starts_with("get") && matches!(call.args.first(), Some(Expr::Range(_)));
        let Some(signature) = found.signature.filter(|_| !takes_range) else {
            return match name.as_str() {
                "into_iter" => Ty::foreign("Iterator", [self.item_of(&receiver)]),
                _ => self.unknown_call(&name, call.turbofish.is_some(), &receiver, &call.args),
            };
        };
        let written = call.turbofish.as_ref().map(|list| self.scope.bracketed(list)).unwrap_or_default();
        let (parameters, output) = self.instantiate(&signature, &found.owner, &written);
        self.arguments(&call.args, &parameters);
        output
    }

    /// The type and each that it dereferences to.
    pub(super) fn dereferences(&self, ty: &Ty) -> Vec<Ty> {
        let next = |step: &Ty| self.dereferenced(step).map(|inner| self.shallow(&inner));
        std::iter::successors(Some(self.shallow(ty)), next).take(8).collect()
    }

    /// As `dereferences`, where the compiler must know the type.
    pub(super) fn needed_dereferences(&mut self, ty: &Ty) -> Vec<Ty> {
        let mut top = self.need(ty);
        while top.is_reference() {
            top = self.need(&top.argument(0));
        }
        self.dereferences(ty)
    }

    pub(super) fn dereferenced(&self, ty: &Ty) -> Option<Ty> {
        match (ty.head()?, ty.name()) {
            (Head::Shared | Head::Mutable, _) => Some(ty.argument(0)),
            (Head::Array, _) | (_, "Vec") => Some(Ty::new(Head::Slice, [ty.argument(0)])),
            (_, "String") => Some(Ty::named("str")),
            (_, "Box" | "Rc" | "Arc" | "Cow" | "Pin" | "Ref" | "RefMut" | "MutexGuard" | "ManuallyDrop")
            | (_, "RwLockReadGuard" | "RwLockWriteGuard" | "LazyLock") => Some(ty.argument(0)),
            _ => Some(self.associated_type(ty, "Deref", "Target")).filter(|target| *target != Ty::Unknown),
        }
    }

    /// What a `for` loop over the type yields.
    pub(super) fn item_of(&mut self, source: &Ty) -> Ty {
        let steps = self.dereferences(source);
        let borrow = |ty: Ty| match steps[0].head() {
            Some(head @ (Head::Shared | Head::Mutable)) => Ty::new(head.clone(), [ty]),
            _ => ty,
        };
        let mut types = steps.iter().flat_map(|step| self.with_bounds(step.clone()));
        let item = types.find_map(|ty| match (ty.head()?, ty.name()) {
            (_, "Iterator" | "Range" | "RangeInclusive") => Some(ty.argument(0)),
            (Head::Slice, _) | (_, "VecDeque" | "BTreeSet" | "HashSet" | "BinaryHeap" | "Option") => {
                Some(borrow(ty.argument(0)))
            }
            (_, "BTreeMap" | "HashMap") => {
                Some(Ty::new(Head::Tuple, [0, 1].map(|at| borrow(ty.argument(at)))))
            }
            _ => Some(self.associated_type(&ty, "Iterator", "Item")).filter(|item| *item != Ty::Unknown),
        });
        item.unwrap_or_else(|| self.derived_from(source))
    }

    /// An associated type of one of the project's types, if just one impl of the trait could give it.
    pub(super) fn associated_type(&self, ty: &Ty, trait_name: &str, name: &str) -> Ty {
        let blocks: Vec<_> =
            ty.own().into_iter().flat_map(|id| self.signatures.impls_of(id, trait_name)).collect();
        let [id] = blocks[..] else { return Ty::Unknown };
        let block = &self.scope.index.impls[id];
        let Some((_, written)) = block.associated_types.iter().find(|(known, _)| known == name) else {
            return Ty::Unknown;
        };
        let scope = Scope::of_owner(self.scope.index, block.module, Owner::Impl(id));
        let mut values = Vec::new();
        scope.self_type.peeled().bind(ty, &mut values);
        scope.lower(written).substitute(&values)
    }

    fn names_local(&self, path: &syn::Path) -> bool {
        path.get_ident().is_some_and(|name| self.visible.iter().any(|&id| *name == self.body.locals[id].name))
    }

    /// The type before a path's last segment.
    fn owner_in(&self, path: &syn::ExprPath) -> Ty {
        match (&path.qself, path.path.segments.len()) {
            (Some(qualified), _) => self.scope.lower(&qualified.ty),
            (None, 1) => Ty::Unknown,
            (None, length) => self.scope.path(&path.path, length - 1),
        }
    }

    fn find_function(&mut self, path: &syn::ExprPath, name: &str) -> Found {
        let outside = |signature, owner| Found { callee: Callee::Outside, signature, owner };
        let definition = self.scope.resolve(&segments(&path.path), Namespace::Values);
        if let Some(Definition::Function(id)) = definition {
            let signature = Some(self.signatures.of(id).clone());
            return Found { callee: Callee::Own(id), signature, owner: Ty::Unknown };
        }
        let owner = self.owner_in(path);
        let owner = self.open(&owner);
        if let Some(found) =
            self.with_bounds(owner.clone()).iter().find_map(|ty| self.on_type(ty, &owner, name))
        {
            return found;
        }
        let is_concrete = owner.own().is_some() || (self.signatures.is_standard(&owner) && name != "from");
        if (is_concrete || owner.is_scalar() || owner.name() == "String")
            && let Some(found) = self.on_every_type(&owner, name)
        {
            return found;
        }
        match definition {
            Some(Definition::Foreign(full))
                if owner.own().is_none() && !matches!(owner, Ty::Parameter(_)) =>
            {
                let is_standard = full.len() == 1 || ["std", "core", "alloc"].contains(&full[0].as_str());
                let is_free = owner.name().is_empty() || owner.name().starts_with(char::is_lowercase);
                outside(self.signatures.standard_function(name).filter(|_| is_standard && is_free), owner)
            }
            _ if self.signatures.named(name).iter().any(|(_, known)| known.function.is_some()) => {
                Found { callee: Callee::Unresolved, signature: None, owner }
            }
            _ => outside(None, owner),
        }
    }

    fn find_method(&mut self, receiver: &Ty, name: &str, count: usize) -> Found {
        let steps = self.needed_dereferences(receiver);
        let values = || steps.iter().filter(|step| !step.is_reference());
        for step in values() {
            let item = match step.name() {
                "Range" | "RangeInclusive" => step.argument(0),
                _ => self.associated_type(step, "Iterator", "Item"),
            };
            let as_iterator = (item != Ty::Unknown).then(|| Ty::foreign("Iterator", [item]));
            let mut views = self.with_bounds(step.clone()).into_iter().chain(as_iterator);
            let found = views.find_map(|view| self.on_type(&view, step, name));
            let found = found.or_else(|| self.on_every_type(step, name).filter(|_| name == "clone"));
            if let Some(mut found) = found {
                found.choose(self.signatures.methods(step.head(), name), &steps[0]);
                return found;
            }
        }
        let last = &steps[steps.len() - 1];
        let fits =
            |signature: &Signature| signature.receiver.is_some() && signature.parameters.len() == count;
        let candidates: Vec<_> =
            self.signatures.named(name).iter().filter(|(_, known)| fits(known)).collect();
        let is_ours = candidates.iter().any(|(_, known)| known.function.is_some());
        let callee = match &candidates[..] {
            _ if !last.is_unknown() => {
                let found = values().next().and_then(|value| self.on_every_type(value, name));
                match found.filter(|found| found.signature.as_deref().is_none_or(fits)) {
                    Some(found) => return found,
                    None => Callee::Outside,
                }
            }
            _ if !is_ours => Callee::Outside,
            // Nothing that we know of but this one function has the name.
            [(_, only)] => return self.found(only.clone(), &Ty::Unknown),
            _ => {
                let mut declared = candidates.iter().filter(|(head, _)| matches!(head, Some(Head::Trait(_))));
                match declared.next() {
                    Some((_, method)) if candidates.iter().all(|(_, known)| known.function.is_some()) => {
                        return self.found(method.clone(), &Ty::Unknown);
                    }
                    _ => Callee::Unresolved,
                }
            }
        };
        Found { callee, signature: None, owner: Ty::Unknown }
    }

    /// The type, with the traits that bound it and their supertraits.
    fn with_bounds(&self, ty: Ty) -> Vec<Ty> {
        let mut types = match &ty {
            Ty::Parameter(name) => self.scope.bounds_of(name).to_vec(),
            _ => vec![ty],
        };
        let mut next = 0;
        while let Some(bound) = types.get(next) {
            if let Some(Head::Trait(id)) = bound.head() {
                let declared = &self.scope.index.traits[*id];
                let scope = Scope::new(self.scope.index, Some(declared.module));
                let above = declared.supertraits.iter().map(|path| scope.path(path, path.segments.len()));
                types.extend(above.filter(|above| !types.contains(above)).collect::<Vec<_>>());
            }
            next += 1;
        }
        types
    }

    /// A method of `view`, which is the receiver's type or a trait of it.
    fn on_type(&self, view: &Ty, receiver: &Ty, name: &str) -> Option<Found> {
        let head = view.head()?;
        let mut methods = self.signatures.methods(Some(head), name);
        let actual = self.inference.finished(view);
        let applies = |id, known: &Signature| {
            known.self_type.peeled().could_be(&actual) && self.scope.index.can_call(self.module, id)
        };
        methods.retain(|known| known.function.is_none_or(|id| applies(id, known)));
        let mut found =
            self.found(methods.first()?.clone(), if let Head::Trait(_) = head { receiver } else { view });
        // Several impls have it, as for `From`: the unit is the same, and the signature is not known.
        let is_inherent =
            |known: &Rc<Signature>| known.function.map(|id| self.scope.index.trait_name(id).is_none());
        let rivals = |other: &Rc<Signature>| {
            is_inherent(other) == is_inherent(&methods[0]) || other.receiver != methods[0].receiver
        };
        if methods[0].function.is_some() && methods[1..].iter().any(rivals) {
            found.signature = None;
        }
        Some(found)
    }

    fn on_every_type(&self, ty: &Ty, name: &str) -> Option<Found> {
        let mut found = self.found(self.signatures.methods(None, name).first()?.clone(), ty);
        if let Some(function) = self.signatures.behind_derive(ty, name, 0) {
            found.callee = Callee::Own(function);
        }
        Some(found)
    }

    fn found(&self, signature: Rc<Signature>, owner: &Ty) -> Found {
        let callee = match signature.function {
            None => Callee::Outside,
            Some(id) => match self.scope.index.functions[id].owner {
                Owner::Trait(_) => Callee::ThroughTrait(id),
                _ => Callee::Own(id),
            },
        };
        Found { callee, signature: Some(signature), owner: owner.clone() }
    }

    /// The parameters' types and the result's, for one call.
    fn instantiate(&mut self, signature: &Signature, owner: &Ty, written: &[Ty]) -> (Vec<Ty>, Ty) {
        let mut values = Vec::new();
        let is_bare = owner.arguments().is_empty() && !signature.self_type.peeled().arguments().is_empty();
        if signature.receiver.is_some() || !is_bare {
            let owner = match signature.self_type.any(&|part| part.is_reference()) {
                true => owner.map(&|part| matches!(part, Ty::Variable(_)).then(|| self.shallow(part))),
                false => owner.clone(),
            };
            let is_trait_call = matches!(owner.head(), Some(Head::Trait(_))) && signature.receiver.is_none();
            let owner = if is_trait_call { self.fresh() } else { owner };
            signature.self_type.peeled().bind(&owner, &mut values);
        }
        let own = &signature.generics[signature.generics.len() - signature.own_generics..];
        for ((name, _), ty) in own.iter().zip(written) {
            values.push((name.clone(), self.open(ty)));
        }
        let describes = |bound: &&Ty| bound.head() == Some(&Head::Function) || bound.name() == "Iterator";
        let unbound =
            signature.generics.iter().filter(|(name, _)| values.iter().all(|(known, _)| known != name));
        let (described, plain): (Vec<_>, Vec<_>) =
            unbound.partition(|(_, bounds)| bounds.iter().any(|b| describes(&b)));
        for (name, _) in plain {
            values.push((name.clone(), self.fresh()));
        }
        for (name, bounds) in described {
            let bound = bounds.iter().find(describes).map(|bound| bound.substitute(&values));
            values.push((name.clone(), bound.unwrap_or_default()));
        }
        let instance = |ty: &Ty| ty.map(&|part| matches!(part.name(), "Any" | "dyn").then_some(Ty::Unknown));
        let instance = |ty: &Ty| instance(ty).substitute(&values);
        (signature.parameters.iter().map(instance).collect(), instance(&signature.output))
    }

    fn arguments(&mut self, arguments: impl IntoIterator<Item = &'a Expr>, parameters: &[Ty]) {
        // The compiler checks closures last, when the other arguments have told it their types.
        let (closures, others): (Vec<_>, Vec<_>) =
            arguments.into_iter().enumerate().partition(|(_, argument)| matches!(argument, Expr::Closure(_)));
        for (position, argument) in others.into_iter().chain(closures) {
            self.expect(argument, parameters.get(position).unwrap_or(&Ty::Unknown));
        }
    }

    fn unknown_call<P>(
        &mut self,
        name: &str,
        has_written_types: bool,
        receiver: &Ty,
        arguments: &'a syn::punctuated::Punctuated<Expr, P>,
    ) -> Ty {
        self.arguments(arguments, &[]);
        if !arguments.is_empty() {
            self.unify(&Ty::Unknown, receiver);
        }
        match name {
            _ if name.starts_with("is_") => Ty::named("bool"),
            "len" | "count" | "capacity" if arguments.is_empty() => Ty::named("usize"),
            _ if OPEN_RESULTS.contains(&name) && !has_written_types => Ty::new(Head::Opaque, [self.fresh()]),
            _ => self.derived_from(receiver),
        }
    }
}

impl Found {
    /// Among a trait's impls for a type and for references to it, takes the one for the receiver.
    fn choose(&mut self, methods: Vec<Rc<Signature>>, receiver: &Ty) {
        let mut fitting = methods.into_iter().filter(|method| method.self_type.head() == receiver.head());
        if let (None, Some(method), None) = (&self.signature, fitting.next(), fitting.next()) {
            self.callee = method.function.map_or(self.callee, Callee::Own);
            self.signature = Some(method);
        }
    }
}
