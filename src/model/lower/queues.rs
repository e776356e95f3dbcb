//! Asynchronous messages. Each object's queue is a variable, and delivering a message is an operation.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Lowering;
use crate::model::language::DEFAULT_LIST_LEN;
use crate::model::{
    ClassId, Comparison, Expr, ExprKind, Interaction, Iteration, Local, Message, MessageId, Method, ObjectId,
    OperationId, OperationKind, RecordType, Statement, System, Type, Value, VariableId,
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
        let system = &self.known.system;
        let mut postings = Postings { system, channels, found: Vec::new(), visits: FxHashMap::default() };
        postings.call(system.messages[outer].operation, Certainty::Once);
        let mut next = 0;
        while let Some(&(_, channel, certainty)) = postings.found.get(next) {
            postings.call(channel.target, certainty);
            next += 1;
        }
        let is_repeated = postings.found.iter().any(|&(.., certainty)| certainty == Certainty::Many)
            || postings.visits.values().any(|&visits| visits > MAX_VISITS);
        let (mut deliveries, mut listed) = (Vec::new(), FxHashSet::default());
        for (id, Channel { target, deliver, order, .. }, certainty) in postings.found {
            let Message { span, number, receiver, .. } = self.known.system.messages[id].clone();
            let class = self.known.system.operations[target].class;
            let may_receive = |id: ObjectId| !matches!(receiver.kind, ExprKind::Object(named) if named != id);
            let receivers =
                ObjectId::enumerate(self.objects()).filter(|(id, it)| it.class == class && may_receive(*id));
            let receivers: Vec<_> = receivers.map(|(id, _)| id).collect();
            for &object in receivers.iter().filter(|&&object| listed.insert((object, target)) || !is_repeated)
            {
                let (object, messages) =
                    (Expr::new(ExprKind::Object(object), &span), &mut self.known.system.messages);
                messages.push(Message {
                    number: number.clone(),
                    ..Message::new(object.clone(), deliver, Vec::new(), span.clone())
                });
                let is_sure = certainty == Certainty::Once && receivers.len() == 1 && !is_repeated;
                let waits = (!is_sure).then(|| is_next(object, order, target));
                deliveries.push((waits, vec![Interaction::Message(MessageId::new(messages.len() - 1))]));
            }
        }
        match deliveries
            .iter()
            .filter_map(|(waits, _)| waits.clone())
            .reduce(Expr::or)
            .filter(|_| is_repeated)
        {
            Some(condition) => {
                deliveries.last_mut().into_iter().for_each(|(waits, _)| *waits = None);
                vec![Interaction::While { condition, body: vec![Interaction::Alternatives(deliveries)] }]
            }
            None => {
                let each = deliveries.into_iter().map(|(waits, body)| {
                    if waits.is_some() { vec![Interaction::Alternatives(vec![(waits, body)])] } else { body }
                });
                each.flatten().collect()
            }
        }
    }
}

/// How often one operation is followed before it counts as being called in a loop.
const MAX_VISITS: usize = 8;

/// How often something happens in a call.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Certainty {
    Once,
    Perhaps,
    Many,
}

/// Finds the asynchronous messages that a call sends, in order.
struct Postings<'a> {
    system: &'a System,
    channels: &'a FxHashMap<OperationId, Channel>,
    found: Vec<(MessageId, Channel, Certainty)>,
    visits: FxHashMap<OperationId, usize>,
}

impl Postings<'_> {
    fn call(&mut self, id: OperationId, certainty: Certainty) {
        let operation = &self.system.operations[id];
        let visits = self.visits.entry(id).or_default();
        *visits += usize::from(!operation.body.is_empty());
        if *visits <= MAX_VISITS {
            self.body(
                &operation.body,
                if operation.is_event { certainty.max(Certainty::Perhaps) } else { certainty },
            );
        }
    }

    fn body(&mut self, body: &[Interaction], certainty: Certainty) {
        for interaction in body {
            match interaction {
                Interaction::Message(id) => {
                    let operation = self.system.messages[*id].operation;
                    match self.channels.get(&operation) {
                        Some(&channel) => self.found.push((*id, channel, certainty)),
                        None => self.call(operation, certainty),
                    }
                }
                Interaction::Alternatives(branches) => {
                    branches.iter().for_each(|(_, body)| self.body(body, certainty.max(Certainty::Perhaps)))
                }
                Interaction::For { over: Iteration::Range { end, .. }, body, .. }
                    if end.constant() == Some(Value::Int(1)) =>
                {
                    self.body(body, certainty)
                }
                Interaction::While { body, .. } | Interaction::For { body, .. } => {
                    self.body(body, Certainty::Many)
                }
            }
        }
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
