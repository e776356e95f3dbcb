//! A function's expressions, with their types, their callees and the conditions that they run under.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use syn::Expr;

use super::evidence::Evidence;
use super::signatures::Signature;
use super::ty::Ty;
use crate::code::range::covers;
use crate::code::{FunctionId, TypeId};
use crate::id::id;

id!(BranchId for Branch);
id!(LocalId for Local);

#[derive(Default)]
pub struct Body<'a> {
    /// Each before those inside it. Code that the build leaves out has none.
    pub nodes: Vec<Node<'a>>,
    pub blocks: Vec<Block<'a>>,
    pub branches: Vec<Branch>,
    pub locals: Vec<Local>,
    /// The positions in `nodes` of closures and async blocks.
    pub closures: Vec<usize>,
    pub output: Ty,
    pub(super) positions: FxHashMap<*const Expr, usize>,
    pub(super) evidence: Evidence,
    /// The positions in `nodes`, by the starts of their ranges.
    pub(super) by_start: Vec<usize>,
}

pub struct Node<'a> {
    pub expr: &'a Expr,
    pub range: Range<usize>,
    pub ty: Ty,
    pub meaning: Meaning,
    /// With the semicolon, if it is a whole statement that has one.
    pub statement: Option<Range<usize>>,
    /// Whether its context alone tells the compiler its type.
    pub is_type_given: bool,
    /// Whether nothing but its context tells the compiler its type, as for `x.into()`.
    pub is_open: bool,
    /// Whether it is built of literals and constants alone, so that a borrow of it lives for ever.
    pub is_constant: bool,
    /// Whether it is a direct part of a macro's input.
    pub is_macro_argument: bool,
    pub setting: Setting,
    pub(super) parent: Option<usize>,
}

pub struct Block<'a> {
    pub syntax: &'a syn::Block,
    pub setting: Setting,
}

/// What an expression inherits from those around it.
#[derive(Clone, Copy, Default)]
pub struct Setting {
    pub branch: Option<BranchId>,
    /// The position in `nodes` of the nearest closure or async block.
    pub closure: Option<usize>,
    /// Whether the compiler evaluates it.
    pub is_const: bool,
    /// Whether it must keep its text: it is skipped, only tests have it, or a macro prints it.
    pub is_frozen: bool,
}

/// Code that runs only if something decides so.
pub struct Branch {
    /// The conditions, scrutinees, guards or iterators that decide.
    pub deciders: Vec<Range<usize>>,
    pub outer: Option<BranchId>,
    pub is_loop: bool,
}

pub struct Local {
    pub name: String,
    pub ty: Ty,
    /// Where its name can be used.
    pub scope: Range<usize>,
    /// Whether it is declared with no value.
    pub is_deferred: bool,
    /// The offsets at which it is named, in macros too.
    pub uses: Vec<usize>,
}

#[derive(Clone, Default)]
pub enum Meaning {
    #[default]
    Other,
    Local(LocalId),
    /// A path to a `const`.
    Constant,
    /// A path to a variant, with its position in the enum.
    Variant(TypeId, usize),
    /// A call that builds a tuple struct or a variant.
    Constructor,
    Call(Callee, Option<Rc<Signature>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callee {
    Own(FunctionId),
    /// A method of one of the project's traits, on a value whose type is generic or `dyn`.
    ThroughTrait(FunctionId),
    /// The standard library, a dependency, a derived method or a closure.
    Outside,
    /// A function of the project has the name, and the receiver's type is not known.
    Unresolved,
}

impl<'a> Body<'a> {
    pub fn node(&self, expr: &Expr) -> Option<&Node<'a>> {
        self.positions.get(&std::ptr::from_ref(expr)).map(|&position| &self.nodes[position])
    }

    pub fn ty(&self, expr: &Expr) -> &Ty {
        self.node(expr).map_or(&Ty::Unknown, |node| &node.ty)
    }

    pub fn parent(&self, node: &Node) -> Option<&Node<'a>> {
        node.parent.map(|position| &self.nodes[position])
    }

    /// From its parent outwards.
    pub fn ancestors(&self, node: &Node) -> impl Iterator<Item = &Node<'a>> {
        std::iter::successors(self.parent(node), |node| self.parent(node))
    }

    pub fn nodes_in(&self, range: &Range<usize>) -> impl Iterator<Item = &Node<'a>> {
        let first = self.by_start.partition_point(|&position| self.nodes[position].range.start < range.start);
        let later = self.by_start[first..].iter().map(|&position| &self.nodes[position]);
        later.take_while(|node| node.range.start < range.end).filter(|node| covers(range, &node.range))
    }

    /// Whether every type outside `removed` is inferred the same without it.
    pub fn infers_without(&self, removed: &Range<usize>) -> bool {
        self.evidence.survives(removed)
    }
}

impl Node<'_> {
    pub fn callee(&self) -> Option<Callee> {
        match self.meaning {
            Meaning::Call(callee, _) => Some(callee),
            _ => None,
        }
    }

    pub fn signature(&self) -> Option<&Signature> {
        match &self.meaning {
            Meaning::Call(_, signature) => signature.as_deref(),
            _ => None,
        }
    }

    pub fn local(&self) -> Option<LocalId> {
        match self.meaning {
            Meaning::Local(id) => Some(id),
            _ => None,
        }
    }
}
