//! What an actor sends in a collaboration or a use case, one step of a test at a time.

use std::sync::Arc;

use crate::generate::data::{Request, Watch};
use crate::generate::search::{Edge, Onward};
use crate::model::eval::Frame;
use crate::model::step::{Cause, Event, Run, Site, Stepper};
use crate::model::{
    Expr, Interaction, Iteration, Local, MessageId, ObjectId, OperationId, Reply, System, UseCaseAction,
    Value, World,
};

pub struct Script<'m> {
    code: Vec<Instruction<'m>>,
    /// Whether its calls may be ones that the model refuses.
    pub allows_refusal: bool,
}

/// A place in a script, just before a call.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Cursor {
    at: usize,
    frame: Vec<Value>,
    /// For each open `for` loop, the items to come, last first.
    items: Vec<Vec<Value>>,
}

/// One step of a script.
pub struct Stride<'m> {
    pub edge: Arc<Edge<'m>>,
    /// The position of its call among the script's calls.
    pub call: usize,
    /// The step's trace, with the actor's message and decisions.
    pub trace: Vec<Event<'m>>,
    /// `None` if the script has ended.
    pub next: Option<Cursor>,
}

enum Instruction<'m> {
    Send(MessageId),
    Call(ObjectId, OperationId),
    /// Goes on if the condition holds, and else jumps.
    Test(&'m Expr, usize),
    Jump(usize),
    /// Empties the frame.
    Forget,
    Enter(&'m Iteration),
    /// Takes the next item, or else jumps.
    Next(Local, Site<'m>, usize),
}

/// How many instructions may run between two calls.
const MAX_INSTRUCTIONS: usize = 10_000;

impl<'m> Script<'m> {
    pub fn new(system: &'m System, action: UseCaseAction) -> Self {
        let mut script = Self { code: Vec::new(), allows_refusal: false };
        match action {
            UseCaseAction::Collaboration(id) => script.compile(&system.collaborations[id].body),
            UseCaseAction::Operation(object, operation) => {
                script.code.push(Instruction::Call(object, operation))
            }
        }
        script
    }

    /// Messages of several collaborations, each with its collaboration, in whose frame alone it makes sense.
    pub fn of_messages(messages: impl Iterator<Item = (usize, MessageId)>) -> Self {
        let (mut code, mut current) = (Vec::new(), None);
        for (collaboration, message) in messages {
            code.extend(
                (current.replace(collaboration) != Some(collaboration)).then_some(Instruction::Forget),
            );
            code.push(Instruction::Send(message));
        }
        Self { code, allows_refusal: false }
    }

    /// The steps that can come next, from `cursor` or else from the script's beginning.
    pub fn strides<M>(
        &self,
        cursor: Option<&Cursor>,
        onward: &mut Onward<'_, 'm, M>,
        watch: impl Fn(usize) -> Option<Watch<'m>>,
    ) -> Vec<Stride<'m>> {
        let stepper = onward.space.stepper;
        let beginnings = match cursor {
            Some(cursor) => vec![(Vec::new(), Some(cursor.clone()))],
            None => self.advance(stepper, &onward.place.world, Cursor::default()),
        };
        let mut strides = Vec::new();
        for (before, cursor) in beginnings {
            let Some(cursor) = cursor else { continue };
            let Some((message, mut request)) = self.request(stepper, &onward.place.world, &cursor) else {
                onward.leave_gap();
                continue;
            };
            let is_call = |it: &&Instruction| matches!(it, Instruction::Send(_) | Instruction::Call(..));
            let call = self.code[..cursor.at].iter().filter(is_call).count();
            request.watch = watch(call);
            for edge in
                onward.steps(request).into_iter().filter(|edge| self.allows_refusal || !edge.is_refused())
            {
                let mut trace = [&before[..], &edge.course.trace].concat();
                if let Some(Event::Called { message: own, .. }) = trace.get_mut(before.len()) {
                    *own = message;
                }
                let next = cursor.after(stepper.system, message, &edge);
                for (after, next) in self.advance(stepper, &edge.after.world, next) {
                    strides.push(Stride {
                        edge: edge.clone(),
                        call,
                        trace: [&trace[..], &after].concat(),
                        next,
                    });
                }
            }
        }
        strides
    }

    fn compile(&mut self, body: &'m [Interaction]) {
        for interaction in body {
            match interaction {
                Interaction::Message(message) => self.code.push(Instruction::Send(*message)),
                Interaction::Alternatives(branches) => {
                    let mut ends = Vec::new();
                    for (condition, body) in branches {
                        let test =
                            condition.as_ref().map(|condition| self.emit(Instruction::Test(condition, 0)));
                        self.compile(body);
                        ends.push(self.emit(Instruction::Jump(0)));
                        test.into_iter().for_each(|test| self.land(test));
                    }
                    ends.into_iter().for_each(|end| self.land(end));
                }
                Interaction::While { condition, body } => {
                    self.compile_loop(Instruction::Test(condition, 0), body)
                }
                Interaction::For { item, over, body } => {
                    self.code.push(Instruction::Enter(over));
                    self.compile_loop(Instruction::Next(*item, Site(over.site()), 0), body);
                }
            }
        }
    }

    fn compile_loop(&mut self, head: Instruction<'m>, body: &'m [Interaction]) {
        let head = self.emit(head);
        self.compile(body);
        self.code.push(Instruction::Jump(head));
        self.land(head);
    }

    fn emit(&mut self, instruction: Instruction<'m>) -> usize {
        self.code.push(instruction);
        self.code.len() - 1
    }

    /// Makes the jump at `from` lead to the next instruction.
    fn land(&mut self, from: usize) {
        let here = self.code.len();
        if let Instruction::Test(_, to) | Instruction::Jump(to) | Instruction::Next(.., to) =
            &mut self.code[from]
        {
            *to = here;
        }
    }

    /// Runs on to a call or the end. A condition that the model cannot decide is the actor's to choose.
    fn advance(
        &self,
        stepper: Stepper<'m>,
        world: &World,
        from: Cursor,
    ) -> Vec<(Vec<Event<'m>>, Option<Cursor>)> {
        let (mut pending, mut stops) = (vec![(Vec::new(), from)], Vec::new());
        let mut run: Option<Run> = None;
        for _ in 0..MAX_INSTRUCTIONS {
            let Some((mut events, mut cursor)) = pending.pop() else { break };
            let mut frame = Frame::of(&cursor.frame);
            match self.code.get(cursor.at) {
                None => stops.push((events, None)),
                Some(Instruction::Send(_) | Instruction::Call(..)) => stops.push((events, Some(cursor))),
                Some(Instruction::Forget) => {
                    pending.push((events, Cursor { at: cursor.at + 1, ..Cursor::default() }))
                }
                Some(&Instruction::Jump(at)) => pending.push((events, Cursor { at, ..cursor })),
                Some(&Instruction::Test(condition, otherwise)) => {
                    let known =
                        run.get_or_insert_with(|| stepper.run(world)).scope(&mut frame).truth(condition);
                    for holds in [false, true]
                        .into_iter()
                        .filter(|&holds| known.is_ok_and(|known| known != Some(!holds)))
                    {
                        let at = if holds { cursor.at + 1 } else { otherwise };
                        let events = [&events[..], &[Event::Decided(Site(condition), holds)]].concat();
                        pending.push((
                            events,
                            Cursor { at, frame: frame.values(), items: cursor.items.clone() },
                        ));
                    }
                }
                Some(&Instruction::Enter(over)) => {
                    let Ok(items) = stepper.run(world).items(over, &mut frame) else { continue };
                    cursor.items.push(items.into_iter().rev().map(|item| item.value).collect());
                    pending.push((events, Cursor { at: cursor.at + 1, ..cursor }));
                }
                Some(&Instruction::Next(slot, site, end)) => {
                    let item = cursor.items.last_mut().and_then(Vec::pop);
                    events.push(Event::Decided(site, item.is_some()));
                    cursor.at = if item.is_some() { cursor.at + 1 } else { end };
                    match item {
                        Some(item) => frame.set(slot, item.into()),
                        None => drop(cursor.items.pop()),
                    }
                    pending.push((events, Cursor { frame: frame.values(), ..cursor }));
                }
            }
        }
        stops
    }

    /// An argument that the model does not know is left open.
    fn request(
        &self,
        stepper: Stepper<'m>,
        world: &World,
        cursor: &Cursor,
    ) -> Option<(Option<MessageId>, Request<'m>)> {
        let id = match self.code[cursor.at] {
            Instruction::Call(object, operation) => return Some((None, Request::open(object, operation))),
            Instruction::Send(id) => id,
            _ => return None,
        };
        let (message, mut run, mut frame) =
            (&stepper.system.messages[id], stepper.run(world), Frame::of(&cursor.frame));
        let mut scope = run.scope(&mut frame);
        let mut request = Request::open(scope.object(&message.receiver).ok()??, message.operation);
        for arg in &message.args {
            request.args.push(match arg.as_ref().map(|arg| scope.eval(arg)) {
                Some(Ok(datum)) => Some(datum.value).filter(Value::is_known),
                Some(Err(stuck)) if stuck.cause != Cause::Unknown => return None,
                _ => None,
            });
        }
        // The same call is then the same request, whoever makes it.
        while request.args.pop_if(|last| last.is_none()).is_some() {}
        request.keeps_reply = message.reply.is_some() && cursor.at + 1 < self.code.len();
        Some((Some(id), request))
    }
}

impl Cursor {
    fn after(&self, system: &System, message: Option<MessageId>, edge: &Edge) -> Self {
        let mut frame = Frame::of(&self.frame);
        if let Some(slot) = message.and_then(|message| system.messages[message].reply) {
            let reply = match &edge.course.reply {
                Reply::Returned(value) => value.clone(),
                Reply::Refused => system.operations[edge.course.call.operation].refusal(),
            };
            frame.set(slot, reply.into());
        }
        Self { at: self.at + 1, frame: frame.values(), items: self.items.clone() }
    }

    /// What tells it from other places in the same script, without the actor's data.
    pub fn position(&self) -> (usize, Option<usize>) {
        (self.at, self.items.last().map(Vec::len))
    }
}
