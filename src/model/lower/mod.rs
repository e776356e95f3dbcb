//! Lowers diagrams to one `System`.
//!
//! Declarations come first. The text of guards, actions and messages is then lowered in rounds, because
//! it teaches us the types of what nobody declared. Once those have settled, what still cannot be
//! understood is assumed. A model that declares everything takes one round.

mod activities;
mod classes;
mod events;
mod interactions;
mod nesting;
mod objects;
mod participants;
mod pseudostates;
mod queues;
mod shape;
mod transitions;
mod usecases;

use rustc_hash::{FxHashMap, FxHashSet};

use super::diagram::{Content, Model, Signature, Text, folded, is_identifier};
use super::language::{Declarations, Scope};
use super::{ClassId, OperationId, System, Value, VariableId};
use crate::diagnostic::{Diagnostic, Severity};
use crate::source::Span;

/// Each round passes on what it learns by at least one step, so only a very long chain of untyped names needs more.
const MAX_ROUNDS: usize = 200;

pub fn lower(model: &Model) -> (System, Vec<Diagnostic>) {
    let mut lowering = Lowering::default();
    lowering.declare_classes(model);
    let charts = lowering.declare_charts(model);
    lowering.known.is_outline = !lowering.has_behaviour(&charts);
    lowering.declare_objects(model);
    let sequences = lowering.nest_sequences(model);
    let declared = std::mem::take(&mut lowering.known.diagnostics);
    for round in 0.. {
        lowering.start_round();
        sequences.iter().for_each(|sequence| lowering.lower_sequence(sequence));
        lowering.lower_signatures();
        charts.iter().for_each(|chart| lowering.lower_transitions(chart));
        let known = &mut lowering.known;
        if !known.has_changed && (known.may_assume || !known.wants_to_assume) {
            break;
        }
        if round == MAX_ROUNDS {
            known.diagnostics.push(Diagnostic::error(
                "the model's types do not settle; declare its variables and parameters",
            ));
            break;
        }
        known.may_assume |= !known.has_changed;
    }
    lowering.note_inferred_variables();
    lowering.lower_queues();
    for diagram in &model.diagrams {
        if let Content::Activity(activity) = &diagram.content {
            lowering.lower_activity(diagram, activity, diagram.title(), None);
        }
    }
    lowering.lower_use_cases(model);

    lowering.finish_setups();
    let Declarations { system, diagnostics, .. } = lowering.known;
    (system, [declared, lowering.lasting, diagnostics].concat())
}

#[derive(Default)]
struct Lowering {
    known: Declarations,
    /// By folded name.
    classes: FxHashMap<String, ClassId>,
    /// The classes whose operations a class diagram lists, so that any other name is a mistake.
    closed: FxHashSet<ClassId>,
    /// The classes that have no objects unless an object diagram says.
    abstract_classes: FxHashSet<ClassId>,
    entries: FxHashSet<ClassId>,
    /// The variables that hold parts, with how many each starts with.
    parts: FxHashMap<(ClassId, VariableId), usize>,
    initial: FxHashMap<(ClassId, VariableId), Value>,
    /// The operations that a class diagram or a `declare` note lists, in the order of their ids.
    signatures: Vec<(OperationId, Signature)>,
    /// For an operation that only sketches show, one operation for each way in which it is drawn.
    drawn: FxHashMap<(ClassId, String, String), OperationId>,
    /// What this round's sequence diagrams have said of each operation.
    definitions: FxHashMap<OperationId, interactions::Definition>,
    /// The object whose operations are the activities that name nothing else.
    stand_in: Option<super::ObjectId>,
    /// Notes on what was added in one round and stays for the next.
    lasting: Vec<Diagnostic>,
}

impl Lowering {
    /// Whether a declared class has a chart, a first value, an expression or a contract, or is an entry.
    fn has_behaviour(&self, charts: &[events::Draft]) -> bool {
        let is_specified = |it: &Signature| {
            it.result.is_some() || !it.conditions.pre.is_empty() || !it.conditions.post.is_empty()
        };
        charts.iter().any(|chart| self.known.declared.contains(&chart.class))
            || self.signatures.iter().any(|(_, signature)| is_specified(signature))
            || !self.initial.is_empty()
            || !self.entries.is_empty()
    }

    /// Whether what actors send and activities name must be in the class diagrams.
    fn is_strict(&self) -> bool {
        !self.closed.is_empty() && !self.known.is_outline
    }

    fn is_listed(&self, operation: OperationId) -> bool {
        self.signatures.binary_search_by_key(&operation, |(id, _)| *id).is_ok()
    }

    /// Fails for a name that a class's list lacks, unless it is prose or the list is only an outline.
    fn unlisted(&mut self, class: ClassId, name: &str, span: &Span) -> Result<(), Diagnostic> {
        let error = self.known.no_operation(class, name, span);
        if is_identifier(name) && (!self.known.is_outline || error.label.is_some()) {
            return Err(error);
        }
        self.known.diagnostics.push(Diagnostic { severity: Severity::Warning, ..error });
        Ok(())
    }

    fn start_round(&mut self) {
        self.definitions.clear();
        let known = &mut self.known;
        known.has_changed = false;
        known.diagnostics.clear();
        known.system.messages.clear();
        known.system.collaborations.clear();
        for operation in &mut known.system.operations {
            (operation.body, operation.snapshots, operation.result) = Default::default();
            operation.locals = operation.parameters.len();
        }
    }

    /// What a call can see once its nested messages have run.
    fn frame(&self, operation: OperationId) -> Scope {
        let defined = self.definitions.get(&operation).and_then(|definition| definition.scope.clone());
        let mut scope = defined.unwrap_or_else(|| Scope::of_call(&self.known, operation));
        scope.next_slot = scope.next_slot.max(self.known.system.operations[operation].locals);
        scope
    }

    /// Keeps later text from using the slots that `scope` has taken.
    fn reserve(&mut self, scope: &Scope) {
        for &id in &scope.operations {
            let locals = &mut self.known.system.operations[id].locals;
            *locals = scope.next_slot.max(*locals);
        }
    }

    fn class(&self, name: &str) -> Option<ClassId> {
        self.classes.get(&folded(name)).copied()
    }

    fn class_or_new(&mut self, name: &Text) -> ClassId {
        self.class(name).unwrap_or_else(|| self.new_class(&name.words(), &name.span))
    }

    fn new_class(&mut self, name: &str, span: &Span) -> ClassId {
        let class = self.known.add_class(name, span);
        self.classes.entry(folded(name)).or_insert(class);
        class
    }

    fn class_names(&self) -> impl Iterator<Item = &String> {
        self.known.system.classes.iter().map(|class| &class.name)
    }

    /// The operation of that name. In a declared class, `Log in` also finds `log_in`.
    fn operation(&self, class: ClassId, name: &str) -> Option<OperationId> {
        self.known.operation(class, name).or_else(|| {
            let (system, name) = (&self.known.system, self.closed.contains(&class).then(|| folded(name))?);
            system.classes[class]
                .operations
                .iter()
                .copied()
                .find(|&id| folded(&system.operations[id].name) == name)
        })
    }
}
