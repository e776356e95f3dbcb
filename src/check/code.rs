//! The four static checks of collaborations: roles, collaborating pairs, messages and link pairs.

use std::collections::{BTreeMap, BTreeSet};

use crate::code::typing::{Callee, Signatures, Ty};
use crate::code::{FunctionId, Index, Owner, TypeId};
use crate::diagnostic::Diagnostic;
use crate::model::diagram::{folded, is_identifier};
use crate::model::{
    ClassId, Expr, ExprKind, Interaction, Message, MessageId, OperationId, OperationKind, SetupId, System,
};

/// Checks each role, pair and message against the code. `type_of` gives the type that plays a class.
/// `is_bound` says whether the binding spells an operation's call, so that no method need have its name.
pub fn against_code(
    system: &System,
    index: &Index,
    type_of: impl Fn(ClassId) -> Option<TypeId>,
    is_bound: impl Fn(OperationId) -> bool,
) -> Vec<Diagnostic> {
    let code = Code {
        system,
        index,
        signatures: Signatures::new(index),
        types: (0..system.classes.len()).map(ClassId::new).map(type_of).collect(),
    };
    let outer = system.collaborations.iter().map(|it| (None, &it.body));
    let nested = OperationId::enumerate(&system.operations)
        .filter(|(_, it)| it.kind != OperationKind::Delivery)
        .map(|(id, it)| (Some(id), &it.body));
    let (mut faults, mut missing_roles, mut missing_pairs) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
    for (sender, body) in outer.chain(nested).filter(|(_, body)| !body.is_empty()) {
        // What the binding does for a call is not in the code.
        let sender = sender.filter(|&id| !is_bound(id));
        let from_class = sender.map(|id| code.reach(code.functions(system.operations[id].class)));
        let from_method = sender.and_then(|id| code.method(id)).map(|method| code.reach(vec![method]));
        for message in Interaction::messages(body).into_iter().map(|id| &system.messages[id]) {
            let id = if let OperationKind::Posting(target) = system.operations[message.operation].kind {
                target
            } else {
                message.operation
            };
            let (operation, warn) =
                (&system.operations[id], |text: String| Diagnostic::warning(text).at(&message.span));
            let class = &system.classes[operation.class].name;
            if code.types[operation.class.index()].is_none() {
                faults.extend(
                    (!is_bound(id) && missing_roles.insert(operation.class))
                        .then(|| warn(format!("role: no type in the code plays `{class}`"))),
                );
                continue;
            }
            let caller = sender
                .map(|id| system.operations[id].class)
                .filter(|it| code.types[it.index()].is_some() && !message.is_asynchronous);
            if let Some((caller, reached)) = caller.zip(from_class.as_ref())
                && caller != operation.class
                && !code.functions(operation.class).iter().any(|it| reached.holds(index, *it))
            {
                let text = format!(
                    "collaborating pair: in the code, `{}` never calls `{class}`",
                    system.classes[caller].name
                );
                faults.extend(missing_pairs.insert((caller, operation.class)).then(|| warn(text)));
                continue;
            }
            if operation.kind != OperationKind::Call || !is_identifier(&operation.name) || is_bound(id) {
                continue;
            }
            let Some(method) = code.method(id) else {
                let names = code.functions(operation.class).into_iter().map(|it| &index.functions[it].name);
                faults.push(
                    warn(format!("message: in the code, `{class}` has no method `{}`", operation.name))
                        .suggest(&operation.name, names),
                );
                continue;
            };
            let (drawn, real) = (operation.own_parameters().len(), index.functions[method].parameters.len());
            if drawn != real {
                faults.push(warn(format!(
                    "message: `{}` takes {real} arguments in the code, and {drawn} here",
                    index.short_name(method)
                )));
            }
            if let Some((sender, reached)) =
                sender.zip(from_method.as_ref()).filter(|_| !message.is_asynchronous)
                && !reached.holds(index, method)
            {
                let sender = &system.operations[sender];
                let sender = format!("{}::{}", system.classes[sender.class].name, sender.name);
                faults.push(warn(format!(
                    "message: in the code, `{sender}` never calls `{}`",
                    index.short_name(method)
                )));
            }
        }
    }
    faults
}

/// Within each collaboration, an object is created before it is used or destroyed, and not used after that.
/// A reply is defined before it is used, or the model would not have loaded.
pub fn link_pairs(system: &System) -> Vec<Diagnostic> {
    let mut faults = Vec::new();
    for collaboration in &system.collaborations {
        Lives { system, faults: &mut faults, open: Vec::new(), budget: 100_000 }
            .follow(&collaboration.body, &mut BTreeMap::new());
    }
    faults
}

struct Code<'a> {
    system: &'a System,
    index: &'a Index,
    signatures: Signatures<'a>,
    /// By class.
    types: Vec<Option<TypeId>>,
}

/// The functions that some code can come to call.
#[derive(Default)]
struct Reached {
    functions: BTreeSet<FunctionId>,
    /// Of methods called through a trait or on a value of unknown type, which could be any of that name.
    names: BTreeSet<String>,
}

impl Code<'_> {
    fn functions(&self, class: ClassId) -> Vec<FunctionId> {
        self.types[class.index()].into_iter().flat_map(|ty| self.index.methods(ty)).collect()
    }

    fn method(&self, id: OperationId) -> Option<FunctionId> {
        let operation = &self.system.operations[id];
        let name = folded(&operation.name);
        self.functions(operation.class).into_iter().find(|&it| folded(&self.index.functions[it].name) == name)
    }

    /// Follows calls through the caller's own methods and through code that plays no class.
    fn reach(&self, mut waiting: Vec<FunctionId>) -> Reached {
        let owner = |id: FunctionId| {
            if let Owner::Impl(block) = self.index.functions[id].owner {
                self.index.impls[block].target
            } else {
                None
            }
        };
        let own = waiting.first().copied().and_then(owner);
        let mut reached = Reached::default();
        while let Some(caller) = waiting.pop() {
            let body = self.signatures.body(caller);
            for node in &body.nodes {
                match (node.callee(), node.expr) {
                    (Some(Callee::Own(callee)), _) => {
                        let is_helper = owner(callee).is_none()
                            || owner(callee) == own
                            || !self.types.contains(&owner(callee));
                        waiting.extend((reached.functions.insert(callee) && is_helper).then_some(callee));
                    }
                    (Some(Callee::ThroughTrait(callee)), _) => {
                        _ = reached.names.insert(self.index.functions[callee].name.clone())
                    }
                    (Some(Callee::Unresolved), syn::Expr::MethodCall(call)) => {
                        _ = reached.names.insert(call.method.to_string())
                    }
                    // The project's own types also implement foreign traits, such as `Iterator`.
                    (Some(Callee::Outside), syn::Expr::MethodCall(call))
                        if matches!(body.ty(&call.receiver).peeled(), Ty::Parameter(_)) =>
                    {
                        _ = reached.names.insert(call.method.to_string())
                    }
                    _ => {}
                }
            }
        }
        reached
    }
}

impl Reached {
    fn holds(&self, index: &Index, function: FunctionId) -> bool {
        self.functions.contains(&function) || self.names.contains(&index.functions[function].name)
    }
}

struct Lives<'a> {
    system: &'a System,
    faults: &'a mut Vec<Diagnostic>,
    /// The messages whose bodies are being followed.
    open: Vec<MessageId>,
    /// Bodies that share operations could otherwise be followed without end.
    budget: usize,
}

/// The last message that each receiver surely got.
type Latest<'a> = BTreeMap<String, &'a Message>;

impl<'a> Lives<'a> {
    fn follow(&mut self, body: &'a [Interaction], latest: &mut Latest<'a>) {
        for interaction in body {
            match interaction {
                Interaction::Message(id) if self.budget > 0 && !self.open.contains(id) => {
                    self.send(*id, latest)
                }
                Interaction::Message(_) => {}
                Interaction::Alternatives(branches) => {
                    branches.iter().for_each(|(_, body)| self.follow(body, &mut latest.clone()))
                }
                Interaction::While { body, .. } | Interaction::For { body, .. } => {
                    self.follow(body, &mut latest.clone())
                }
            }
        }
    }

    fn send(&mut self, id: MessageId, latest: &mut Latest<'a>) {
        let (system, message) = (self.system, &self.system.messages[id]);
        let kind = |message: &Message| system.operations[message.operation].kind;
        self.budget -= 1;
        let name = self.receiver(&message.receiver);
        let earlier = name.as_ref().and_then(|name| latest.get(name).copied());
        let fault = match (earlier.map(kind), kind(message)) {
            (Some(OperationKind::Destroy), OperationKind::Destroy) => Some("destroyed twice"),
            (Some(OperationKind::Destroy), OperationKind::Create) | (None, _) => None,
            (Some(OperationKind::Destroy), _) => Some("used after it is destroyed"),
            (Some(OperationKind::Create), OperationKind::Create) => Some("created twice"),
            (Some(_), OperationKind::Create) => Some("used before it is created"),
            _ => None,
        };
        if let Some(((fault, name), earlier)) = fault.zip(name.as_ref()).zip(earlier) {
            let warning = Diagnostic::warning(format!("link pair: `{name}` is {fault}")).at(&message.span);
            self.faults.push(warning.label(format!("this follows the message at {}", earlier.span)));
        }
        self.open.push(id);
        self.follow(&system.operations[message.operation].body, latest);
        self.open.pop();
        latest.extend(name.map(|name| (name, message)));
    }

    /// The object's name, if the message always goes to the same one.
    fn receiver(&self, receiver: &Expr) -> Option<String> {
        match &receiver.kind {
            ExprKind::Object(id) => Some(self.system.setups[SetupId::SYSTEM].objects[*id].name.clone()),
            ExprKind::Variable(owner, link) if matches!(owner.kind, ExprKind::This) => {
                let class = self.system.operations[self.system.messages[*self.open.last()?].operation].class;
                Some(self.system.classes[class].variables[*link].name.clone())
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::code::fixture::library;
    use crate::model::load_text;

    const MODEL: &str = "@startuml\nactor a\na -> Till : pay(sum)\nTill -> Card : charge(sum)\n@enduml";

    #[track_caller]
    fn check(till: &str, card: &str, expected: &[&str]) {
        let index = library(&format!("struct Till {{ card: Card }} impl Till {{ {till} }} {card}"));
        let system = load_text(MODEL).unwrap().system;
        let type_of =
            |class: ClassId| index.types.iter().position(|ty| ty.name == system.classes[class].name);
        let faults = against_code(&system, &index, |class| type_of(class).map(TypeId::new), |_| false);
        assert_eq!(faults.iter().map(|fault| &*fault.message).collect::<Vec<_>>(), expected);
    }

    const CARD: &str = "struct Card; impl Card { fn charge(&self, sum: u8) {} fn block(&self) {} }";
    const PAY: &str = "fn pay(&self, sum: u8) { self.card.charge(sum) }";

    #[test]
    fn a_message_may_be_sent_through_a_helper() {
        check(
            "fn pay(&self, sum: u8) { self.book(sum) } fn book(&self, sum: u8) { self.card.charge(sum) }",
            CARD,
            &[],
        );
    }

    #[test]
    fn a_message_may_go_to_a_generic_value_through_a_foreign_trait() {
        let card = "struct Card; impl bank::Charge for Card { fn charge(&self, sum: u8) {} }";
        let pay = "fn pay(&self, sum: u8) { book(&self.card, sum) }";
        check(
            pay,
            &format!("{card} fn book<C: bank::Charge>(card: &C, sum: u8) {{ card.charge(sum) }}"),
            &[],
        );
    }

    #[test]
    fn a_missing_role_or_pair_is_found() {
        check(PAY, "", &["role: no type in the code plays `Card`"]);
        check(
            "fn pay(&self, sum: u8) {}",
            CARD,
            &["collaborating pair: in the code, `Till` never calls `Card`"],
        );
    }

    #[test]
    fn a_message_that_is_missing_unsent_or_of_another_shape_is_found() {
        let blocks = "fn pay(&self, sum: u8) { self.card.block() }";
        check(blocks, CARD, &["message: in the code, `Till::pay` never calls `Card::charge`"]);
        check(
            blocks,
            &CARD.replace("charge", "debit"),
            &["message: in the code, `Card` has no method `charge`"],
        );
        check(
            PAY,
            &CARD.replace(", sum: u8", ""),
            &["message: `Card::charge` takes 0 arguments in the code, and 1 here"],
        );
    }
}
