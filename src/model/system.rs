//! Classes, objects and guarded steps: everything that the diagrams say, in executable form.

use super::{Activity, Chart, Expr, Local, Statement, Type, Value};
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
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Operation {
    pub class: ClassId,
    /// As the model spells it.
    pub name: String,
    pub span: Span,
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
    /// The postcondition, as statements that run after the chart has fired.
    pub effect: Vec<Statement>,
    /// The reply arrow or the class diagram's expression, evaluated last unless an action returned.
    pub result: Option<Expr>,
    /// The size of its frame.
    pub locals: usize,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    pub ty: Type,
    /// Declared partitions: a value of each is worth trying.
    pub samples: Vec<Value>,
}

/// Part of what an operation, or an actor, sends.
#[derive(Clone, Debug)]
pub enum Interaction {
    Message(MessageId),
    /// The first branch whose condition holds runs. A message's own condition lowers to one branch.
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
}

/// What the actors of one sequence diagram send. Each such message is one step of a test.
#[derive(Clone, Debug)]
pub struct Collaboration {
    pub name: String,
    pub span: Span,
    pub body: Vec<Interaction>,
    /// The size of the actors' frame.
    pub locals: usize,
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
