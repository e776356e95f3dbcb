//! The names that a model's text can use, and what lowering learns about those that nobody declared.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Checked, Scope};
use crate::diagnostic::{Diagnostic, Severity};
use crate::model::diagram::Text;
use crate::model::{
    Class, ClassId, Expr, ExprKind, Local, ObjectId, Operation, OperationId, Parameter, StateId, System,
    Type, Variable, VariableId,
};
use crate::source::Span;

#[derive(Default)]
pub struct Declarations {
    pub system: System,
    pub(super) sources: super::spelling::Sources,
    /// Enums, records and classes.
    pub types: FxHashMap<String, Type>,
    /// Each enum with a variant of that name.
    pub variants: FxHashMap<String, Vec<(Type, u32)>>,
    pub states: FxHashMap<ClassId, FxHashMap<String, StateId>>,
    pub objects: FxHashMap<String, ObjectId>,
    operations: FxHashMap<ClassId, FxHashMap<String, OperationId>>,
    /// The operations that are only an expression, which other expressions may call.
    pub queries: FxHashMap<OperationId, Text>,
    /// The classes whose variables the model lists.
    pub declared: FxHashSet<ClassId>,
    /// Whether the class diagrams give only structure, so that no text can be expected to keep to them.
    pub is_outline: bool,
    /// The classes that name an object of the whole system, and so make no sense alone.
    pub reaching_out: FxHashSet<ClassId>,
    /// What has no written type, and so takes one from its use.
    pub untyped: FxHashSet<Untyped>,
    /// Undeclared variables that some action sets to what the model does not know.
    pub untracked: FxHashSet<(ClassId, VariableId)>,
    /// Whether types have settled, so that what still cannot be understood may be assumed.
    pub may_assume: bool,
    /// Whether something has been learnt that text already lowered would need.
    pub has_changed: bool,
    /// Whether an assumption is waiting for `may_assume`.
    pub wants_to_assume: bool,
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Untyped {
    Variable(ClassId, VariableId),
    Parameter(OperationId, usize),
    Result(OperationId),
}

impl Declarations {
    pub fn add_class(&mut self, name: &str, span: &Span) -> ClassId {
        let id = ClassId::new(self.system.classes.len());
        let (variables, operations) = Default::default();
        self.system.classes.push(Class {
            name: name.to_owned(),
            span: span.clone(),
            variables,
            operations,
            chart: None,
        });
        self.types.entry(name.to_owned()).or_insert(Type::Object(id));
        id
    }

    /// A variable of no type takes one from its use.
    pub fn add_variable(&mut self, class: ClassId, name: &str, ty: Option<Type>, span: &Span) -> VariableId {
        let variables = &mut self.system.classes[class].variables;
        let id = VariableId::new(variables.len());
        self.untyped.extend(ty.is_none().then_some(Untyped::Variable(class, id)));
        variables.push(Variable {
            name: name.to_owned(),
            ty: ty.unwrap_or(Type::Opaque),
            has_start: false,
            span: span.clone(),
        });
        id
    }

    pub fn variable(&self, class: ClassId, name: &str) -> Option<VariableId> {
        self.system.classes[class]
            .variables
            .iter()
            .position(|variable| variable.name == name)
            .map(VariableId::new)
    }

    /// A second operation of one name is not found by that name.
    pub fn add_operation(&mut self, class: ClassId, name: &str, span: &Span) -> OperationId {
        let id = OperationId::new(self.system.operations.len());
        self.system.operations.push(Operation::new(class, name, span.clone()));
        self.system.classes[class].operations.push(id);
        self.operations.entry(class).or_default().entry(name.to_owned()).or_insert(id);
        self.untyped.insert(Untyped::Result(id));
        id
    }

    pub fn add_parameter(&mut self, operation: OperationId, name: &str, ty: Option<Type>) {
        let parameters = &mut self.system.operations[operation].parameters;
        let at = parameters.partition_point(|parameter| !parameter.is_free);
        self.untyped.extend(ty.is_none().then_some(Untyped::Parameter(operation, at)));
        parameters.insert(at, Parameter::new(name, ty.unwrap_or(Type::Opaque)));
    }

    pub fn operation(&self, class: ClassId, name: &str) -> Option<OperationId> {
        self.operations.get(&class)?.get(name).copied()
    }

    pub fn no_operation(&self, class: ClassId, name: &str, span: &Span) -> Diagnostic {
        let class = &self.system.classes[class];
        let known = class.operations.iter().map(|&id| &self.system.operations[id].name);
        Diagnostic::error(format!("`{}` has no operation `{name}`", class.name)).at(span).suggest(name, known)
    }

    /// Gives `what` the type of a value that it meets, if it has none yet.
    pub fn infer(&mut self, what: Untyped, met: &Type) {
        if !met.is_known() || !self.untyped.remove(&what) {
            return;
        }
        self.has_changed = true;
        let system = &mut self.system;
        match what {
            Untyped::Variable(class, variable) => {
                system.classes[class].variables[variable].ty = met.widened(&Type::wide_integer())
            }
            Untyped::Result(operation) => {
                system.operations[operation].returns = met.widened(&Type::wide_integer())
            }
            Untyped::Parameter(operation, at) => {
                let is_chosen = matches!(met, Type::Int(int) if int.range.start() < int.range.end())
                    && *met != Type::wide_integer();
                system.operations[operation].parameters[at].ty =
                    if is_chosen { met.clone() } else { met.widened(&Type::integer()) };
            }
        }
    }

    /// A value that the test decides, as a parameter of each operation that the scope may run in.
    /// An actor has none, and simply chooses.
    pub fn free(&mut self, scope: &Scope, name: &str, ty: &Type, span: &Span) -> Checked<Expr> {
        if scope.class.is_none() || !self.assumes() {
            return Ok(Expr::new(ExprKind::Constant(crate::model::Value::Unknown), span));
        }
        if scope.operations.is_empty() {
            let message = format!("no event comes here that could decide `{name}`, so assumed that it holds");
            self.diagnostics.push(Diagnostic::warning(message).at(span));
            return Ok(Expr::new(ExprKind::Constant(crate::model::Value::Bool(true)), span));
        }
        let operations = &mut self.system.operations;
        let is_at = |id: OperationId, at: usize| {
            operations[id].parameters.get(at).is_some_and(|it| it.is_free && it.name == name)
        };
        let count = scope.operations.iter().map(|&id| operations[id].parameters.len()).max().unwrap_or(0);
        let slot = (0..count).find(|&at| scope.operations.iter().all(|&id| is_at(id, at))).unwrap_or(count);
        for &id in &scope.operations {
            let parameters = &mut operations[id].parameters;
            if slot == count {
                // The value needs one slot in all their frames.
                parameters.resize(count, Parameter { is_free: true, ..Parameter::new("", Type::Unit) });
                parameters.push(Parameter { is_free: true, ..Parameter::new(name, Type::Opaque) });
            }
            let covering = parameters[slot].ty.unify(ty).unwrap_or_else(|| ty.clone());
            self.has_changed |= covering != std::mem::replace(&mut parameters[slot].ty, covering.clone());
        }
        Ok(Expr::new(ExprKind::Local(Local(slot as u32)), span))
    }

    /// Whether an assumption may be made now. If not, lowering comes back for it.
    pub fn assumes(&mut self) -> bool {
        self.wants_to_assume = true;
        self.may_assume
    }

    /// Records an assumption.
    pub fn note(&mut self, message: impl Into<String>, span: &Span) {
        self.diagnostics.push(Diagnostic::new(Severity::Note, message).at(span));
    }

    /// Records an assumption that, in a declared class, may well hide a mistake.
    pub fn assume(&mut self, scope: &Scope, message: impl Into<String>, span: &Span) {
        let severity = if scope.is_strict { Severity::Warning } else { Severity::Note };
        self.diagnostics.push(Diagnostic::new(severity, message).at(span));
    }

    /// The value, with the error recorded if there is none.
    pub fn report<T>(&mut self, result: Checked<T>) -> Option<T> {
        result.map_err(|error| self.diagnostics.push(error)).ok()
    }
}
