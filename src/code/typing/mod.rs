//! A small type checker for function bodies. It tells which mutants can compile, and which function a call reaches.
//!
//! It trusts that the code compiles, reports no error, and answers `Unknown` where it cannot tell.

mod body;
mod call;
mod evidence;
mod expr;
mod inference;
mod lower;
mod macros;
mod pattern;
mod signatures;
mod statement;
#[cfg(test)]
mod tests;
mod ty;

use std::ops::Range;

pub use body::*;
use inference::Inference;
use lower::Scope;
pub use signatures::{Signature, Signatures};
pub use ty::{Head, Ty};

use super::{ConstantId, FunctionId, ModuleId, Receiver, range};

impl<'a> Signatures<'a> {
    pub fn body(&self, id: FunctionId) -> Body<'a> {
        let function = &self.index.functions[id];
        let mut scope = Scope::of_owner(self.index, function.module, function.owner);
        scope = scope.with(&function.signature.generics);
        scope.module = Some(function.scope);
        let output = scope.output(&function.signature.output);
        let mut checker = Checker::new(self, scope, function.module, output.clone());
        let Some(block) = &function.body else { return checker.finish() };
        let whole = range::block(block);
        if let Some(receiver) = function.receiver {
            let ty = checker.scope.self_type.clone();
            let ty = match receiver {
                Receiver::Value => ty,
                Receiver::Wrapped => Ty::foreign("Box", [ty]),
                Receiver::Shared | Receiver::Mutable => ty.reference(receiver == Receiver::Mutable),
            };
            checker.declare("self".into(), ty, &whole);
        }
        for parameter in &function.parameters {
            let ty = checker.scope.lower(&parameter.ty);
            checker.bind(&parameter.pattern, &ty, &whole);
        }
        checker.block(block, Some(&output));
        checker.finish()
    }

    pub fn constant(&self, id: ConstantId) -> Body<'a> {
        let constant = &self.index.constants[id];
        let scope = Scope::of_owner(self.index, constant.module, constant.owner);
        let ty = scope.lower(&constant.ty);
        let mut checker = Checker::new(self, scope, constant.module, Ty::Unknown);
        checker.setting.is_const = true;
        if let Some(value) = &constant.value {
            checker.expect(value, &ty);
        }
        checker.finish()
    }
}

struct Checker<'a, 's> {
    signatures: &'s Signatures<'a>,
    scope: Scope<'a>,
    module: ModuleId,
    body: Body<'a>,
    inference: Inference,
    /// The locals that can be named, the innermost last.
    visible: Vec<LocalId>,
    /// The node being checked.
    current: Option<usize>,
    setting: Setting,
    /// What `return` gives its value to: the function's result or a closure's.
    returns: Ty,
    /// What `break` gives its value to in each enclosing loop or labelled block, with the label.
    breaks: Vec<(Option<&'a syn::Label>, Ty)>,
}

impl<'a, 's> Checker<'a, 's> {
    fn new(signatures: &'s Signatures<'a>, scope: Scope<'a>, module: ModuleId, output: Ty) -> Self {
        Self {
            signatures,
            scope,
            module,
            body: Body { output: output.clone(), ..Body::default() },
            inference: Inference::default(),
            visible: Vec::new(),
            current: None,
            setting: Setting::default(),
            returns: output,
            breaks: Vec::new(),
        }
    }

    fn finish(mut self) -> Body<'a> {
        let Body { nodes, locals, .. } = &mut self.body;
        let types =
            nodes.iter_mut().map(|node| &mut node.ty).chain(locals.iter_mut().map(|local| &mut local.ty));
        types.for_each(|ty| *ty = self.inference.finished(ty));
        let mut by_start: Vec<usize> = (0..nodes.len()).collect();
        by_start.sort_by_key(|&position| nodes[position].range.start);
        Body { by_start, evidence: self.inference.into_evidence(), ..self.body }
    }

    /// The range of the node being checked.
    fn here(&self) -> Range<usize> {
        self.current.map_or(0..0, |position| self.body.nodes[position].range.clone())
    }

    fn fresh(&mut self) -> Ty {
        let born = self.here().start;
        self.inference.fresh(Ty::Unknown, born)
    }

    fn shallow(&self, ty: &Ty) -> Ty {
        self.inference.shallow(ty)
    }

    /// The type's top, where the compiler must know it.
    fn need(&mut self, ty: &Ty) -> Ty {
        let here = self.here();
        self.inference.need(ty, &here)
    }

    fn unify(&mut self, expected: &Ty, actual: &Ty) {
        let here = self.here();
        self.inference.unify(expected, actual, &here);
    }

    /// With a variable for each `_`.
    fn open(&mut self, ty: &Ty) -> Ty {
        match ty {
            _ if ty.name() == "_" => self.fresh(),
            Ty::Applied(head, arguments) => Ty::new(
                head.clone(),
                arguments.iter().map(|argument| self.open(argument)).collect::<Vec<_>>(),
            ),
            _ => ty.clone(),
        }
    }

    fn written(&mut self, ty: &syn::Type) -> Ty {
        self.open(&self.scope.lower(ty))
    }

    /// An unknown type that is as open as `source`.
    fn derived_from(&self, source: &Ty) -> Ty {
        let open = self.inference.open_variables(source);
        if open.is_empty() { Ty::Unknown } else { Ty::new(Head::Opaque, open) }
    }

    fn mean(&mut self, meaning: Meaning) {
        if let Some(position) = self.current {
            self.body.nodes[position].meaning = meaning;
        }
    }

    fn declare(&mut self, name: String, ty: Ty, scope: &Range<usize>) {
        self.visible.push(LocalId::new(self.body.locals.len()));
        self.body.locals.push(Local { name, ty, scope: scope.clone(), is_deferred: false, uses: Vec::new() });
    }

    /// The local of this name, noting its use.
    fn use_local(&mut self, name: &str, at: usize) -> Option<LocalId> {
        let id = *self.visible.iter().rfind(|&&id| self.body.locals[id].name == name)?;
        self.body.locals[id].uses.push(at);
        Some(id)
    }

    /// Runs `check` in another setting. The locals that it declares end with it.
    fn within<T>(&mut self, setting: Setting, check: impl FnOnce(&mut Self) -> T) -> T {
        let (outer, visible) = (std::mem::replace(&mut self.setting, setting), self.visible.len());
        let result = check(self);
        self.visible.truncate(visible);
        self.setting = outer;
        result
    }

    /// The setting of a new branch.
    fn branch(&mut self, deciders: Vec<Range<usize>>, is_loop: bool) -> Setting {
        self.body.branches.push(Branch { deciders, outer: self.setting.branch, is_loop });
        Setting { branch: Some(BranchId::new(self.body.branches.len() - 1)), ..self.setting }
    }
}

/// The trait behind an arithmetic or bitwise operator, or else "".
pub fn trait_of(operator: &str) -> &'static str {
    let operators = ["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"];
    let traits = ["Add", "Sub", "Mul", "Div", "Rem", "BitAnd", "BitOr", "BitXor", "Shl", "Shr"];
    operators.iter().position(|known| *known == operator).map_or("", |at| traits[at])
}
