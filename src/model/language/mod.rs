//! The guard and action language: Rust expressions, parsed by syn, resolved and typed.

mod calls;
mod condition;
mod contract;
mod declarations;
mod expr;
mod pattern;
mod spelling;
mod statement;
mod types;

pub use condition::is_prose;
pub use declarations::{Declarations, Untyped};
pub use spelling::MAX_TOKENS;
pub use types::{DEFAULT_LIST_LEN, MAX_LIST_LEN};

use super::diagram::Text;
use super::{ClassId, Expr, ExprKind, Local, OperationId, Type, Value};
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use spelling::{Mode, Source};

/// How many operators may lie one inside another, as they do in `a + b + c` or a chain of `else if`.
pub const MAX_OPERATORS: usize = 256;

pub type Checked<T = Typed> = Result<T, Diagnostic>;

#[derive(Clone, Debug)]
pub struct Typed {
    pub expr: Expr,
    pub ty: Type,
    /// How many nodes the expression has, where a name stands for it.
    size: usize,
}

/// What the text at one place in a model can see.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    /// The class of `self`.
    pub class: Option<ClassId>,
    /// The operations in whose frames the text may run.
    pub operations: Vec<OperationId>,
    /// Later names hide earlier ones.
    pub names: Vec<(String, Typed)>,
    /// The first slot that nothing uses.
    pub next_slot: usize,
    /// Whether a name that the model does not know is a mistake, and not something to assume.
    pub is_strict: bool,
}

impl Typed {
    pub fn new(kind: ExprKind, ty: Type, span: &Span) -> Self {
        Self { expr: Expr::new(kind, span), ty, size: 1 }
    }
}

impl Scope {
    /// The start of a call: `self` and the parameters.
    pub fn of_call(declarations: &Declarations, id: OperationId) -> Self {
        let operation = &declarations.system.operations[id];
        let mut scope = Self { operations: vec![id], ..Self::of_class(declarations, operation.class) };
        for parameter in &operation.parameters {
            scope.bind(&parameter.name, parameter.ty.clone(), &operation.span);
        }
        scope
    }

    pub fn of_class(declarations: &Declarations, class: ClassId) -> Self {
        Self {
            class: Some(class),
            is_strict: declarations.declared.contains(&class) && !declarations.is_outline,
            ..Self::default()
        }
    }

    pub fn find(&self, name: &str) -> Option<&Typed> {
        self.names.iter().rev().find(|(known, _)| known == name).map(|(_, typed)| typed)
    }

    /// Gives `name` a new slot.
    pub fn bind(&mut self, name: &str, ty: Type, span: &Span) -> Local {
        let slot = self.new_slot();
        self.names.push((name.to_owned(), Typed::new(ExprKind::Local(slot), ty, span)));
        slot
    }

    /// Gives `name` the slot that it has, if that holds the same type, so that branches can each set it.
    pub fn rebind(&mut self, name: &str, ty: Type, span: &Span) -> Local {
        match self.find(name) {
            Some(Typed { expr: Expr { kind: ExprKind::Local(slot), .. }, ty: known, .. }) if *known == ty => {
                *slot
            }
            _ => self.bind(name, ty, span),
        }
    }

    pub fn new_slot(&mut self) -> Local {
        self.next_slot += 1;
        Local(self.next_slot as u32 - 1)
    }
}

impl Declarations {
    /// An expression of any type, or of a type that fits `wanted`.
    pub fn expression(&mut self, scope: &mut Scope, text: &Text, wanted: &Type) -> Checked {
        let source = self.sources.get(text, Mode::Expression)?;
        let parsed = source.expression()?;
        let mut checker = Checker::new(self, scope, &source);
        let typed = checker.expr(parsed, wanted)?;
        checker.fit(typed, wanted)
    }

    /// A value that needs no running model.
    pub fn constant(&mut self, text: &Text, wanted: &Type) -> Checked<(Value, Type)> {
        let typed = self.expression(&mut Scope { is_strict: true, ..Scope::default() }, text, wanted)?;
        let value =
            typed.expr.constant().ok_or_else(|| Diagnostic::error("expected a constant").at(&text.span))?;
        if !wanted.admits(&value) {
            let message = format!("this is outside `{}`", self.system.type_name(wanted));
            return Err(Diagnostic::error(message).at(&text.span));
        }
        Ok((value, typed.ty))
    }
}

/// Lowers one piece of text.
struct Checker<'a> {
    declarations: &'a mut Declarations,
    scope: &'a mut Scope,
    source: &'a Source,
    /// What `self` stands for, in a query of another object.
    this: Option<Typed>,
    /// The nodes made so far, with queries and names written out.
    size: usize,
    /// How many operators are around the part being lowered.
    nesting: usize,
    /// How many queries are being written out.
    depth: usize,
    /// In a postcondition, whether variables are being read as they were before the call.
    is_before: Option<bool>,
}

impl<'a> Checker<'a> {
    fn new(declarations: &'a mut Declarations, scope: &'a mut Scope, source: &'a Source) -> Self {
        Self { declarations, scope, source, this: None, size: 0, nesting: 0, depth: 0, is_before: None }
    }

    fn span(&self, node: &impl syn::spanned::Spanned) -> Span {
        self.source.place(node.span())
    }

    fn unsupported<T>(&self, node: &impl syn::spanned::Spanned, what: &str) -> Checked<T> {
        Err(Diagnostic::error(format!("a model cannot use this {what}")).at(&self.span(node)))
    }

    /// Lowers an operand. The evaluator recurses as deep as this does.
    fn operand<T>(&mut self, lower: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        if self.nesting == MAX_OPERATORS {
            let message = format!("this nests or chains more than {MAX_OPERATORS} operators");
            return Err(Diagnostic::error(message).at(&self.source.text.span));
        }
        self.nesting += 1;
        let lowered = lower(self);
        self.nesting -= 1;
        lowered
    }

    /// Runs `lower`, and then forgets the names that it bound.
    fn nested<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let known = self.scope.names.len();
        let lowered = lower(self);
        self.scope.names.truncate(known);
        lowered
    }
}
