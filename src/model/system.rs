//! Classes, objects and guarded steps: everything that the diagrams say, in executable form.

use super::{Activity, Chart, Expr, Local, Statement, Type, Value};
use crate::diagnostic::Diagnostic;
use crate::id::id;
use crate::source::Span;

id!(ClassId for Class);
id!(OperationId for Operation);
id!(CollaborationId for Collaboration);
id!(MessageId for Message);
id!(SetupId for Setup);
id!(
    /// A position in one setup's objects.
    ObjectId for Object
);
id!(
    /// A position in one class's variables.
    VariableId for Variable
);

#[derive(Clone, Debug, Default)]
pub struct System {
    pub classes: Vec<Class>,
    pub operations: Vec<Operation>,
    pub messages: Vec<Message>,
    pub collaborations: Vec<Collaboration>,
    pub activities: Vec<Activity>,
    /// `SetupId::SYSTEM`, then each class that makes sense alone with its parts and is not the whole system.
    pub setups: Vec<Setup>,
}

#[derive(Clone, Debug)]
pub struct Class {
    pub name: String,
    pub span: Span,
    pub variables: Vec<Variable>,
    pub operations: Vec<OperationId>,
    pub chart: Option<Chart>,
}

/// An attribute, or a link to another object.
#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
    /// Whether the model says what it holds at first. If not, that is its type's default.
    pub has_start: bool,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Operation {
    pub class: ClassId,
    /// As the model spells it.
    pub name: String,
    pub span: Span,
    pub kind: OperationKind,
    /// Its own, and then the free ones.
    pub parameters: Vec<Parameter>,
    /// `Opaque` if the model does not say.
    pub returns: Type,
    /// Whether it triggers a transition of the class's chart, and so is refused when none can take it.
    pub is_event: bool,
    /// False for an event that only the chart itself raises, and for a private operation.
    pub is_public: bool,
    /// The nested messages, which run before the chart fires.
    pub body: Vec<Interaction>,
    /// A call for which it is false is never made.
    pub precondition: Option<Expr>,
    /// What `@pre` reads: each expression is kept in its slot as the call begins.
    pub snapshots: Vec<(Local, Expr)>,
    /// The postcondition, as statements that run after the chart has fired.
    pub effect: Vec<Statement>,
    /// The reply arrow or the class diagram's expression, evaluated last unless an action returned.
    pub result: Option<Expr>,
    /// The size of its frame.
    pub locals: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperationKind {
    Call,
    /// A time event, such as `after(5 s)`. The test lets the time pass.
    Time,
    /// Stands for an arrow without an event, such as `Idle -> Busy` or `when(door is shut)`.
    Unlabelled,
    /// Starts its receiver afresh.
    Create,
    /// Its receiver's chart takes no more events.
    Destroy,
    /// Puts an asynchronous message for that operation in its receiver's queue. Only the model calls it.
    Posting(OperationId),
    /// Takes the oldest message from its receiver's queue, and calls that operation.
    Delivery,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    pub ty: Type,
    /// Declared partitions: a value of each is worth trying.
    pub samples: Vec<Value>,
    /// No parameter of the code, but something that the model cannot work out and the test decides: a
    /// condition, named by its text, or which of several like arrows is taken. One of type `Unit` only fills a slot.
    pub is_free: bool,
}

/// Part of what an operation, or an actor, sends.
#[derive(Clone, Debug)]
pub enum Interaction {
    Message(MessageId),
    /// The first branch whose condition holds runs. A message's own condition lowers to one branch.
    /// Where an actor may go either way, the condition is the constant `Unknown`.
    Alternatives(Vec<(Option<Expr>, Vec<Interaction>)>),
    While {
        condition: Expr,
        body: Vec<Interaction>,
    },
    /// Once for each item of a list, or each number from `start` up to but not including `end`.
    For {
        item: Local,
        over: Iteration,
        body: Vec<Interaction>,
    },
}

#[derive(Clone, Debug)]
pub enum Iteration {
    Range { start: Expr, end: Expr },
    List(Expr),
}

#[derive(Clone, Debug)]
pub struct Message {
    /// Its sequence number, such as `1.2.1`.
    pub number: String,
    pub span: Span,
    /// Evaluated in the sender's frame, as the arguments are.
    pub receiver: Expr,
    pub operation: OperationId,
    /// `None` where the test chooses the value, which only an actor's message can leave open.
    pub args: Vec<Option<Expr>>,
    /// Where the sender keeps the reply.
    pub reply: Option<Local>,
    /// Whether it waits in a queue, so that its operation is a `Posting` and delivering it is a step.
    pub is_asynchronous: bool,
}

/// What the actors of one sequence diagram send. Each such message is one step of a test.
#[derive(Clone, Debug)]
pub struct Collaboration {
    pub name: String,
    pub span: Span,
    pub body: Vec<Interaction>,
    /// The size of the actors' frame.
    pub locals: usize,
    /// The diagram as drawn, if it has a stub, a driver or a component under test.
    pub unit_test: Option<UnitTest>,
}

#[derive(Clone, Debug)]
pub struct UnitTest {
    pub lifelines: Vec<Lifeline>,
    /// In order, with replies.
    pub exchanges: Vec<Exchange>,
}

#[derive(Clone, Debug)]
pub struct Lifeline {
    pub name: String,
    pub role: TestRole,
    /// The object that it is or stands in for. A mere driver has none.
    pub object: Option<ObjectId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TestRole {
    UnderTest,
    Driver,
    Stub,
}

#[derive(Clone, Debug)]
pub struct Exchange {
    /// Positions in the lifelines.
    pub from: usize,
    pub to: usize,
    /// The operation's name, or a reply's whole label.
    pub name: String,
    /// As written.
    pub args: Vec<String>,
    pub is_reply: bool,
    pub span: Span,
}

/// The fresh objects with which a test starts.
#[derive(Clone, Debug)]
pub struct Setup {
    /// The class under test, or `None` for the whole system.
    pub alone: Option<ClassId>,
    /// Each owner before its parts.
    pub objects: Vec<Object>,
}

#[derive(Clone, Debug)]
pub struct Object {
    pub name: String,
    pub class: ClassId,
    pub span: Span,
    /// The object of which this is a part, and the variable that holds it. The binding builds those with none.
    pub owner: Option<(ObjectId, VariableId)>,
    /// Whether a test may call it.
    pub is_entry: bool,
    /// Its variables before its chart starts, links included.
    pub initial: Vec<Value>,
}

impl SetupId {
    pub const SYSTEM: Self = Self(0);
}

impl Operation {
    /// A public operation of which nothing is known but its name.
    pub fn new(class: ClassId, name: &str, span: Span) -> Self {
        Self {
            class,
            name: name.to_owned(),
            span,
            kind: OperationKind::Call,
            parameters: Vec::new(),
            returns: Type::Opaque,
            is_event: false,
            is_public: true,
            body: Vec::new(),
            precondition: None,
            snapshots: Vec::new(),
            effect: Vec::new(),
            result: None,
            locals: 0,
        }
    }

    /// The parameters that the code has too.
    pub fn own_parameters(&self) -> &[Parameter] {
        &self.parameters[..self.parameters.partition_point(|parameter| !parameter.is_free)]
    }

    pub fn check_arity(&self, given: usize, span: &Span) -> Result<(), Diagnostic> {
        let names: Vec<_> = self.own_parameters().iter().map(|parameter| &*parameter.name).collect();
        if names.len() == given {
            return Ok(());
        }
        let plural = if names.len() == 1 { "" } else { "s" };
        let error =
            Diagnostic::error(format!("`{}` takes {} argument{plural}, not {given}", self.name, names.len()));
        Err(error.at(span).label(format!("expected `{}({})`", self.name, names.join(", "))))
    }
}

impl Parameter {
    pub fn new(name: &str, ty: Type) -> Self {
        Self { name: name.to_owned(), ty, samples: Vec::new(), is_free: false }
    }
}

impl Message {
    /// A call without a number, whose reply is not kept.
    pub fn new(receiver: Expr, operation: OperationId, args: Vec<Option<Expr>>, span: Span) -> Self {
        Self { number: String::new(), span, receiver, operation, args, reply: None, is_asynchronous: false }
    }
}

impl Interaction {
    /// Every message in `body`, in the order written.
    pub fn messages(body: &[Self]) -> Vec<MessageId> {
        let each = body.iter().flat_map(|interaction| match interaction {
            Self::Message(message) => vec![*message],
            Self::Alternatives(branches) => {
                branches.iter().flat_map(|(_, body)| Self::messages(body)).collect()
            }
            Self::While { body, .. } | Self::For { body, .. } => Self::messages(body),
        });
        each.collect()
    }
}
