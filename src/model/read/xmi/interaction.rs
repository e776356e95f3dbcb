//! The interactions of an XMI file, as sequence diagrams.

use std::collections::BTreeMap;

use roxmltree::NodeId;
use rustc_hash::FxHashMap;

use super::index::{Index, given_name, kind, name};
use crate::diagnostic::Diagnostic;
use crate::model::diagram::{
    Content, Diagram, FragmentKind, Occurrence, Participant, ParticipantId, SequenceDiagram, Signal,
    SignalKind, Text,
};
use crate::model::read::Reading;
use crate::model::read::xml::Element;

pub fn read_all(index: &Index, reading: &mut Reading) {
    for interaction in index.all("Interaction") {
        // Enterprise Architect pours a package's diagrams into one interaction, and tells them apart elsewhere.
        let mut pictures: BTreeMap<Option<&str>, Vec<Element>> = BTreeMap::new();
        for message in interaction.children_named("message") {
            let picture = extra(index, message, "extendedProperties", "diagram");
            pictures.entry(picture).or_default().push(message);
        }
        if pictures.is_empty() {
            reading
                .diagnostics
                .push(Diagnostic::warning("skipped this empty diagram").at(&interaction.span()));
        }
        for (picture, messages) in pictures {
            let titled = picture.and_then(|id| index.by_id(id)?.child("properties")?.attribute("name"));
            let mut reader =
                Reader { index, diagram: SequenceDiagram::default(), lifelines: FxHashMap::default() };
            reading.report(reader.messages(interaction, &messages));
            let content = Content::Sequence(reader.diagram);
            reading.add(Diagram {
                name: titled.or_else(|| name(interaction)),
                span: interaction.span(),
                content,
            });
        }
        reading.diagnostics.extend(interaction.descendants().filter_map(assumption));
    }
}

struct Reader<'a, 'b> {
    index: &'b Index<'a>,
    diagram: SequenceDiagram,
    /// `None` is the diagram's edge.
    lifelines: FxHashMap<Option<NodeId>, ParticipantId>,
}

/// A message, or a fragment with the operands in it, and when it starts.
struct Part<'a> {
    time: Time,
    element: Element<'a>,
    operands: Vec<(Element<'a>, Vec<Part<'a>>)>,
}

/// A message's number, where the tool gives one, and then the place of its first event in the file.
type Time = (Option<u32>, u32);

impl<'a> Reader<'a, '_> {
    fn messages(&mut self, interaction: Element<'a>, messages: &[Element<'a>]) -> Result<(), Diagnostic> {
        let mut held: FxHashMap<NodeId, Vec<Part>> = FxHashMap::default();
        for &message in messages {
            let events = ["sendEvent", "receiveEvent"].map(|feature| self.index.value(message, feature));
            let event =
                events.into_iter().flatten().find(|event| event.tag() == "fragment").unwrap_or(message);
            let number =
                extra(self.index, message, "appearance", "seqno").and_then(|number| number.parse().ok());
            let holder = event.parent().filter(|operand| operand.tag() == "operand").unwrap_or(interaction);
            let part = Part { time: (number, event.node.id().get()), element: message, operands: Vec::new() };
            held.entry(holder.node.id()).or_default().push(part);
        }
        let parts = arrange(interaction, &mut held);
        if let Some(stray) = held.values().flatten().min_by_key(|part| part.time) {
            let error = Diagnostic::error("this message's events lie outside its interaction");
            return Err(error.at(&stray.element.span()));
        }
        self.parts(&parts)
    }

    fn parts(&mut self, parts: &[Part<'a>]) -> Result<(), Diagnostic> {
        for part in parts {
            if part.operands.is_empty() { self.message(part.element) } else { self.fragment(part)? }
        }
        Ok(())
    }

    fn fragment(&mut self, fragment: &Part<'a>) -> Result<(), Diagnostic> {
        let span = fragment.element.span();
        let kind = match fragment.element.value("interactionOperator").unwrap_or("seq") {
            "alt" => FragmentKind::Alt,
            "opt" => FragmentKind::Opt,
            "loop" => FragmentKind::Loop,
            "par" => FragmentKind::Par,
            "break" => FragmentKind::Break,
            "neg" => {
                return Err(Diagnostic::error("cannot run `neg`, whose messages must not happen").at(&span));
            }
            _ => FragmentKind::Group,
        };
        for (position, (operand, parts)) in fragment.operands.iter().enumerate() {
            let condition = self.index.value(*operand, "guard").and_then(|guard| self.condition(guard, kind));
            match position {
                0 => self.diagram.open(kind, condition, &span)?,
                _ => self.diagram.next_operand(condition, &operand.span())?,
            }
            self.parts(parts)?;
        }
        self.diagram.close(&span)
    }

    fn condition(&self, guard: Element<'a>, kind: FragmentKind) -> Option<Text> {
        let bound = |feature| self.index.text(guard.child(feature)?);
        let written = self.index.text(guard).filter(|text| kind != FragmentKind::Loop || &**text != "true");
        written.or_else(|| Some(guard.says(&format!("{}, {}", bound("minint")?, bound("maxint")?))))
    }

    fn message(&mut self, message: Element<'a>) {
        let [sender, receiver] =
            ["sendEvent", "receiveEvent"].map(|feature| self.participant(message, feature));
        let sort = message.value("messageSort").unwrap_or("synchCall");
        let kind = match sort {
            "reply" => SignalKind::Reply,
            "createMessage" => SignalKind::Create,
            "asynchCall" | "asynchSignal" => SignalKind::Asynchronous,
            _ => SignalKind::Call,
        };
        let destroys = sort == "deleteMessage";
        let label = match kind {
            SignalKind::Reply => self.arguments(message).pop().or_else(|| given_name(message, "Message")),
            SignalKind::Create => given_name(message, "Message").and_then(|_| self.call(message)),
            _ if destroys => given_name(message, "Message").or_else(|| Some(message.says("destroy"))),
            _ => self.call(message),
        };
        let span = message.attribute("name").map_or_else(|| message.span(), |name| name.span);
        let occurrences = &mut self.diagram.occurrences;
        occurrences.push(Occurrence::Signal(Signal { sender, receiver, kind, label, span: span.clone() }));
        occurrences.extend(destroys.then_some(Occurrence::Destroy(receiver, span)));
    }

    /// `reply = operation(arguments)`, or the message's name if it has none of those.
    fn call(&self, message: Element<'a>) -> Option<Text> {
        let (callee, arguments) = (self.index.name_of(message, "signature"), self.arguments(message));
        let name = callee.clone().or_else(|| name(message))?;
        let kept =
            message.children_named("Extension").find_map(|extension| extension.child("assignmentTarget"));
        let kept =
            kept.and_then(|kept| kept.value("value")).map(|kept| format!("{kept} = ")).unwrap_or_default();
        if callee.is_none() && arguments.is_empty() {
            return Some(Text::new(&format!("{kept}{name}"), name.span.clone()));
        }
        let arguments: Vec<&str> = arguments.iter().map(|argument| &**argument).collect();
        let name = name.split('(').next().unwrap_or_default();
        Some(message.says(&format!("{kept}{name}({})", arguments.join(", "))))
    }

    fn arguments(&self, message: Element<'a>) -> Vec<Text> {
        message.children_named("argument").filter_map(|argument| self.index.text_or_name(argument)).collect()
    }

    /// A message that is lost, found or passes a gate has the diagram's edge at that end.
    fn participant(&mut self, message: Element<'a>, end: &str) -> ParticipantId {
        let index = self.index;
        let lifeline = index.value(message, end).and_then(|event| index.value(event, "covered"));
        *self.lifelines.entry(lifeline.map(|lifeline| lifeline.node.id())).or_insert_with(|| {
            let role = lifeline.and_then(|lifeline| index.value(lifeline, "represents"));
            let ty = role.and_then(|role| index.value(role, "type"));
            // Enterprise Architect's lifelines stand for objects, which have the class.
            let ty = ty.map(|ty| index.value(ty, "classifier").unwrap_or(ty));
            let class =
                ty.filter(|&ty| !matches!(kind(ty), "Actor" | "InstanceSpecification")).and_then(name);
            let called = role.and_then(|role| given_name(role, "Role")).or_else(|| name(lifeline?));
            let name = called.or_else(|| name(ty?)).unwrap_or_else(|| message.says("outside"));
            self.diagram.participants.push(Participant {
                title: class.map(|class| Text::new(&format!("{name} : {class}"), class.span.clone())),
                name,
                is_actor: lifeline.is_none() || ty.is_some_and(|ty| kind(ty) == "Actor"),
                stereotypes: Vec::new(),
            });
            ParticipantId::new(self.diagram.participants.len() - 1)
        })
    }
}

/// The messages and fragments in an interaction or operand, in order. A fragment without messages is left out.
fn arrange<'a>(holder: Element<'a>, held: &mut FxHashMap<NodeId, Vec<Part<'a>>>) -> Vec<Part<'a>> {
    let mut parts = held.remove(&holder.node.id()).unwrap_or_default();
    for element in holder.children_named("fragment") {
        let mut operands: Vec<_> =
            element.children_named("operand").map(|operand| (operand, arrange(operand, held))).collect();
        let start = |(_, parts): &(Element, Vec<Part>)| parts.first().map(|part| part.time);
        let Some(time) = operands.iter().filter_map(start).min() else { continue };
        // Enterprise Architect, which numbers its messages, lists operands in any order.
        if time.0.is_some() {
            operands.sort_by_key(|operand| (operand.1.is_empty(), start(operand)));
        }
        parts.push(Part { time, element, operands });
    }
    parts.sort_by_key(|part| part.time);
    parts
}

fn assumption(element: Element) -> Option<Diagnostic> {
    let is_empty = || element.children_named("operand").all(|operand| operand.child("fragment").is_none());
    let warning = match kind(element) {
        "InteractionUse" => "assumed that this reference to another diagram sends no messages",
        "CombinedFragment" if is_empty() => {
            "ignored this fragment, as the file does not say which messages lie in it"
        }
        _ => return None,
    };
    Some(Diagnostic::warning(warning).at(&element.span()))
}

/// What Enterprise Architect's extension says about a message.
fn extra<'a>(index: &Index<'a>, message: Element, child: &str, attribute: &str) -> Option<&'a str> {
    index.connector(message)?.child(child)?.value(attribute)
}
