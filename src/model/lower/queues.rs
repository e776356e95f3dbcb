//! Asynchronous messages. Each object's queue is a variable, and delivering a message is an operation.

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Lowering;
use crate::model::language::DEFAULT_LIST_LEN;
use crate::model::{
    ClassId, Comparison, Expr, ExprKind, Interaction, Local, Message, MessageId, Method, ObjectId,
    OperationId, OperationKind, RecordType, Statement, Type, Value, VariableId,
};
use crate::source::Span;

/// How one operation's asynchronous messages wait.
#[derive(Clone, Copy)]
struct Channel {
    /// The operation that is called in the end.
    target: OperationId,
    post: OperationId,
    deliver: OperationId,
    /// The receiver's queue: the operations that wait, oldest first.
    order: VariableId,
}

impl Lowering {
    pub(super) fn lower_queues(&mut self) {
        let mut channels = FxHashMap::default();
        for id in (0..self.known.system.messages.len()).map(MessageId::new) {
            let Message { is_asynchronous: true, operation, .. } = self.known.system.messages[id] else {
                continue;
            };
            let channel = *channels.entry(operation).or_insert_with(|| self.channel(id));
            self.known.system.messages[id].operation = channel.post;
        }
        let channels: FxHashMap<_, _> =
            channels.into_values().map(|channel| (channel.post, channel)).collect();
        for at in (0..self.known.system.collaborations.len()).filter(|_| !channels.is_empty()) {
            let body = std::mem::take(&mut self.known.system.collaborations[at].body);
            self.known.system.collaborations[at].body = self.with_deliveries(body, &channels);
        }
    }

    fn channel(&mut self, message: MessageId) -> Channel {
        let Message { operation: target, span, number, .. } = self.known.system.messages[message].clone();
        let called = &self.known.system.operations[target];
        let (class, name, parameters) = (called.class, called.name.clone(), called.parameters.clone());
        let expr = |kind| Expr::new(kind, &span);
        let own = |variable| expr(ExprKind::Variable(expr(ExprKind::This).into(), variable));
        let number_of = |value: u32| expr(ExprKind::Constant(Value::Int(value.into())));
        let order = self
            .known
            .variable(class, "(queue)")
            .unwrap_or_else(|| self.queue(class, "(queue)", Type::integer(), &span));
        let fields = parameters.iter().map(|it| (it.name.clone(), it.ty.clone())).collect();
        let waiting = self.queue(
            class,
            &format!("(queue of {name})"),
            Type::Record(Arc::new(RecordType { name: name.clone(), fields })),
            &span,
        );
        let [post, deliver] =
            ["post", "deliver"].map(|verb| self.known.add_operation(class, &format!("{verb} {name}"), &span));
        let system = &mut self.known.system;

        let oldest = expr(ExprKind::Index(own(waiting).into(), number_of(0).into()));
        let args =
            (0..parameters.len()).map(|at| Some(expr(ExprKind::Field(oldest.clone().into(), at)))).collect();
        system
            .messages
            .push(Message { number, ..Message::new(expr(ExprKind::This), target, args, span.clone()) });
        let delivering = &mut system.operations[deliver];
        delivering.kind = OperationKind::Delivery;
        delivering.precondition = Some(is_next(expr(ExprKind::This), order, target));
        delivering.body = vec![Interaction::Message(MessageId::new(system.messages.len() - 1))];
        delivering.effect =
            [order, waiting].map(|list| Statement::Remove { list: own(list), index: number_of(0) }).into();

        let arguments = ExprKind::Record(
            (0..parameters.len() as u32).map(|at| expr(ExprKind::Local(Local(at)))).collect(),
        );
        let posting = &mut system.operations[post];
        (posting.kind, posting.is_public, posting.locals, posting.parameters) =
            (OperationKind::Posting(target), false, parameters.len(), parameters);
        posting.effect = vec![
            Statement::Push { list: own(order), value: number_of(target.0) },
            Statement::Push { list: own(waiting), value: expr(arguments) },
        ];
        Channel { target, post, deliver, order }
    }

    fn queue(&mut self, class: ClassId, name: &str, item: Type, span: &Span) -> VariableId {
        self.known.add_variable(
            class,
            name,
            Some(Type::List { item: item.into(), max_len: 8 * DEFAULT_LIST_LEN }),
            span,
        )
    }

    /// After each of an actor's calls, the test delivers what that call set off, oldest first.
    fn with_deliveries(
        &mut self,
        body: Vec<Interaction>,
        channels: &FxHashMap<OperationId, Channel>,
    ) -> Vec<Interaction> {
        let mut all = Vec::new();
        for mut interaction in body {
            let mut after = Vec::new();
            match &mut interaction {
                Interaction::Message(message) => after = self.deliveries(*message, channels),
                Interaction::Alternatives(branches) => {
                    branches
                        .iter_mut()
                        .for_each(|(_, body)| *body = self.with_deliveries(std::mem::take(body), channels));
                }
                Interaction::While { body, .. } | Interaction::For { body, .. } => {
                    *body = self.with_deliveries(std::mem::take(body), channels)
                }
            }
            all.push(interaction);
            all.append(&mut after);
        }
        all
    }

    fn deliveries(
        &mut self,
        outer: MessageId,
        channels: &FxHashMap<OperationId, Channel>,
    ) -> Vec<Interaction> {
        let (mut deliveries, mut seen) = (Vec::new(), FxHashSet::default());
        let mut steps = VecDeque::from([self.known.system.messages[outer].operation]);
        while let Some(step) = steps.pop_front() {
            let mut calls = Interaction::messages(&self.known.system.operations[step].body);
            calls.reverse();
            while let Some(id) = calls.pop() {
                let Message { operation, span, number, receiver, .. } =
                    self.known.system.messages[id].clone();
                if !seen.insert(id) {
                    continue;
                }
                let Some(&Channel { target, deliver, order, .. }) = channels.get(&operation) else {
                    calls.extend(
                        Interaction::messages(&self.known.system.operations[operation].body)
                            .into_iter()
                            .rev(),
                    );
                    continue;
                };
                steps.push_back(target);
                let class = self.known.system.operations[target].class;
                let may_receive =
                    |id: ObjectId| !matches!(receiver.kind, ExprKind::Object(named) if named != id);
                let receivers: Vec<_> = ObjectId::enumerate(self.objects())
                    .filter(|(id, it)| it.class == class && may_receive(*id))
                    .map(|(id, _)| id)
                    .collect();
                for object in receivers.into_iter().map(|object| Expr::new(ExprKind::Object(object), &span)) {
                    let messages = &mut self.known.system.messages;
                    messages.push(Message {
                        number: number.clone(),
                        ..Message::new(object.clone(), deliver, Vec::new(), span.clone())
                    });
                    let body = vec![Interaction::Message(MessageId::new(messages.len() - 1))];
                    deliveries.push(Interaction::While { condition: is_next(object, order, target), body });
                }
            }
        }
        deliveries
    }
}

/// Whether the oldest message in an object's queue is for `operation`.
fn is_next(object: Expr, order: VariableId, operation: OperationId) -> Expr {
    let span = object.span.clone();
    let first =
        ExprKind::Method(Method::First, vec![Expr::new(ExprKind::Variable(object.into(), order), &span)]);
    let wanted = ExprKind::Constant(Value::Option(Some(Value::Int(operation.0.into()).into())));
    Expr::new(first, &span).compare(Comparison::Equal, Expr::new(wanted, &span))
}
