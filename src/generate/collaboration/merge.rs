//! Merges the unit tests of components that interact into integration tests.
//!
//! A merged test keeps each unit test's order as a partial order, and is known by the unit tests in it. So the
//! result depends neither on which component comes first nor on how the merges are grouped.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use crate::model::{Collaboration, Interaction, MessageId, System, TestRole, UnitTest};
use crate::source::Span;

#[derive(Clone)]
pub struct Case<'m> {
    /// The positions of its unit tests among the collaborations.
    pub parts: BTreeSet<usize>,
    /// A real component takes the place of its stub or driver.
    roles: BTreeMap<&'m str, TestRole>,
    /// In an order that keeps `order`.
    pub messages: Vec<Message<'m>>,
    /// Pairs of positions in `messages`, the earlier first.
    order: Vec<(usize, usize)>,
}

#[derive(Clone)]
pub struct Message<'m> {
    /// `None` is the test's environment, which may turn out to be a component.
    from: Option<&'m str>,
    to: Option<&'m str>,
    pub name: &'m str,
    args: &'m [String],
    reply: Option<&'m str>,
    /// Whether several of the unit tests show it.
    pub is_shared: bool,
    /// The actor's message that it is, with its collaboration.
    pub sent_as: Option<(usize, MessageId)>,
    span: &'m Span,
}

#[derive(Default)]
pub struct Integration<'m> {
    /// Those that no further unit test merges into.
    pub cases: Vec<Case<'m>>,
    /// Where two unit tests contradict each other.
    pub findings: BTreeSet<String>,
}

/// `None` if there are more than `limit` ways to merge.
pub fn integrate(system: &System, limit: usize) -> Option<Integration<'_>> {
    let tests = || {
        system.collaborations.iter().enumerate().filter_map(|(at, it)| Some((at, it, it.unit_test.as_ref()?)))
    };
    let lifelines = tests().flat_map(|(_, _, test)| &test.lifelines);
    let components = lifelines.filter(|it| it.role != TestRole::Driver).map(|it| &*it.name).collect();
    let units: Vec<_> = tests().map(|test| Case::new(system, test, &components)).collect();
    let (mut integration, mut contexts) = (Integration::default(), units.clone());
    let (mut seen, mut done) = (BTreeSet::new(), 0);
    while let Some(context) = contexts.get(done).cloned() {
        let merged: Vec<_> =
            units.iter().filter_map(|unit| context.merge(unit, &mut integration.findings)).collect();
        if merged.is_empty() && context.parts.len() > 1 {
            integration.cases.push(context);
        }
        contexts.extend(merged.into_iter().filter(|case| seen.insert(case.parts.clone())));
        (seen.len() <= limit).then_some(())?;
        done += 1;
    }
    integration.cases.sort_by(|a, b| a.parts.cmp(&b.parts));
    Some(integration)
}

impl<'m> Case<'m> {
    fn new(
        system: &'m System,
        (at, collaboration, test): (usize, &Collaboration, &'m UnitTest),
        components: &BTreeSet<&str>,
    ) -> Self {
        let end = |at: usize| {
            let lifeline = &test.lifelines[at];
            let name =
                lifeline.object.map_or(&lifeline.name, |object| &system.setups[0].objects[object].name);
            components.contains(&*lifeline.name).then_some(name.as_str())
        };
        let outer = Interaction::messages(&collaboration.body);
        let mut messages: Vec<Message> = Vec::new();
        for exchange in &test.exchanges {
            let (from, to, span) = (end(exchange.from), end(exchange.to), &exchange.span);
            if exchange.is_reply {
                let call =
                    messages.iter_mut().rfind(|call| (call.to, call.from, call.reply) == (from, to, None));
                call.into_iter().for_each(|call| call.reply = Some(&exchange.name));
                continue;
            }
            let sent_as = outer
                .iter()
                .find(|&&id| span.range.contains(&system.messages[id].span.range.start))
                .map(|&id| (at, id));
            let (name, args) = (&exchange.name, &exchange.args);
            messages.push(Message { from, to, name, args, reply: None, is_shared: false, sent_as, span });
        }
        let roles = test
            .lifelines
            .iter()
            .enumerate()
            .filter_map(|(at, lifeline)| Some((end(at)?, lifeline.role)))
            .collect();
        Self {
            parts: BTreeSet::from([at]),
            roles,
            order: (1..messages.len()).map(|at| (at - 1, at)).collect(),
            messages,
        }
    }

    /// Whether the test itself sends the message, and no real component or stub.
    pub fn is_driven(&self, message: &Message) -> bool {
        message.from.is_none_or(|from| self.roles[from] == TestRole::Driver)
    }

    /// The test context and the test, as a sequence diagram.
    pub fn diagram(&self, name: &str) -> String {
        let mut text = format!("@startuml\ntitle {name}\n");
        if self.messages.iter().any(|message| message.from.is_none() || message.to.is_none()) {
            text += "participant \"environment\" <<driver>>\n";
        }
        for (component, role) in &self.roles {
            let role = match role {
                TestRole::UnderTest => "SUT",
                TestRole::Driver => "driver",
                TestRole::Stub => "stub",
            };
            _ = writeln!(text, "participant \"{component}\" <<{role}>>");
        }
        for message in &self.messages {
            let [from, to] = [message.from, message.to].map(|end| end.unwrap_or("environment"));
            _ = writeln!(text, "\"{from}\" -> \"{to}\" : {}", message.label());
        }
        text + "@enduml"
    }

    fn tests(&self, end: Option<&str>) -> bool {
        end.and_then(|name| self.roles.get(name)) == Some(&TestRole::UnderTest)
    }

    fn merge(&self, other: &Self, findings: &mut BTreeSet<String>) -> Option<Self> {
        self.roles.keys().all(|&name| !(self.tests(Some(name)) && other.tests(Some(name)))).then_some(())?;
        let mut merged = Self { parts: &self.parts | &other.parts, ..self.clone() };
        // For each of the other's messages, its position in the merged test.
        let mut places = Vec::new();
        for message in &other.messages {
            let same =
                (0..self.messages.len()).find(|at| !places.contains(at) && self.messages[*at].is(message));
            places.push(same.unwrap_or(merged.messages.len()));
            match same {
                Some(at) => merged.messages[at].complete(message),
                None => merged.messages.push(message.clone()),
            }
        }
        let is_shared = |at: &usize| *at < self.messages.len() && places.contains(at);
        self.interacts(other, &merged, is_shared).then_some(())?;
        let mut shared = other.messages.iter().zip(&places).filter(|(_, at)| is_shared(at));
        if let Some((theirs, &at)) = shared.clone().find(|(theirs, at)| self.messages[**at].differs(theirs)) {
            findings.insert(contradiction("give other values to", &self.messages[at], theirs));
            return None;
        }
        for (&name, &role) in &other.roles {
            let known = merged.roles.entry(name).or_insert(role);
            // A component that one test calls and that drives the other passes messages on, as a stub does.
            *known = [TestRole::UnderTest, TestRole::Stub]
                .into_iter()
                .find(|it| [*known, role].contains(it))
                .unwrap_or(role);
        }
        merged.order.extend(other.order.iter().map(|&(earlier, later)| (places[earlier], places[later])));
        let sorted = merged.sorted();
        if sorted.is_none() {
            let overtakes =
                |&(_, at): &(_, &usize)| places.iter().skip_while(|it| *it != at).any(|later| later < at);
            let (theirs, &at) = shared.find(overtakes)?;
            findings.insert(contradiction("disagree on the order of", &self.messages[at], theirs));
        }
        sorted
    }

    /// Directly, both tests show the very same messages between their components. Indirectly, they share
    /// messages of a test component with which each of their components has dealings.
    fn interacts(&self, other: &Self, merged: &Self, is_shared: impl Fn(&usize) -> bool) -> bool {
        let joins = |it: &Message| {
            self.tests(it.from) && other.tests(it.to) || self.tests(it.to) && other.tests(it.from)
        };
        let mut direct = (0..merged.messages.len()).filter(|&at| joins(&merged.messages[at])).peekable();
        if direct.peek().is_some() {
            return direct.all(|at| is_shared(&at));
        }
        let deals_with = |case: &Self, name| {
            case.messages
                .iter()
                .any(|it| it.from == name && case.tests(it.to) || it.to == name && case.tests(it.from))
        };
        let shared = (0..merged.messages.len()).filter(&is_shared).map(|at| &merged.messages[at]);
        shared
            .flat_map(|it| [it.from, it.to])
            .any(|name| name.is_some() && deals_with(self, name) && deals_with(other, name))
    }

    /// Of the messages that may come next, the first in the alphabet does. `None` if the order has a cycle.
    fn sorted(self) -> Option<Self> {
        let mut sequence = Vec::new();
        while sequence.len() < self.messages.len() {
            let waits = |at: usize| {
                self.order.iter().any(|&(earlier, later)| later == at && !sequence.contains(&earlier))
            };
            let ready = (0..self.messages.len()).filter(|&at| !sequence.contains(&at) && !waits(at));
            sequence.push(
                ready.min_by_key(|&at| {
                    (self.messages[at].name, self.messages[at].from, self.messages[at].to)
                })?,
            );
        }
        let place = |old| sequence.iter().position(|&at| at == old);
        let order =
            self.order.iter().filter_map(|&(earlier, later)| place(earlier).zip(place(later))).collect();
        Some(Self { messages: sequence.iter().map(|&at| self.messages[at].clone()).collect(), order, ..self })
    }
}

impl<'m> Message<'m> {
    fn is(&self, other: &Self) -> bool {
        let ends = [(self.from, other.from), (self.to, other.to)];
        self.name == other.name
            && ends.iter().all(|(own, theirs)| own == theirs || own.is_none() || theirs.is_none())
            && ends.iter().any(|(own, theirs)| own == theirs && own.is_some())
    }

    fn complete(&mut self, other: &Self) {
        (self.from, self.to) = (self.from.or(other.from), self.to.or(other.to));
        (self.is_shared, self.sent_as) = (true, self.sent_as.or(other.sent_as));
        self.reply = self.reply.max(other.reply);
        let tells = |args: &'m [String]| (args.iter().filter(|arg| is_literal(arg)).count(), args);
        self.args = tells(self.args).max(tells(other.args)).1;
    }

    /// A name may stand for any value.
    fn differs(&self, other: &Self) -> bool {
        let args = self.args.iter().zip(other.args).map(|(own, theirs)| (own.as_str(), theirs.as_str()));
        let mut values = args.chain(self.reply.zip(other.reply));
        self.args.len() != other.args.len()
            || values.any(|(own, theirs)| own != theirs && is_literal(own) && is_literal(theirs))
    }

    fn label(&self) -> String {
        let reply = self.reply.filter(|reply| !reply.is_empty()).map(|reply| format!(": {reply}"));
        format!("{}({}){}", self.name, self.args.join(", "), reply.unwrap_or_default())
    }
}

fn is_literal(text: &str) -> bool {
    ["true", "false"].contains(&text) || text.starts_with(|first: char| !first.is_lowercase() && first != '_')
}

fn contradiction(how: &str, one: &Message, other: &Message) -> String {
    let mut sides = [one, other].map(|message| format!("`{}` at {}", message.label(), message.span));
    sides.sort();
    format!("two unit tests {how} `{}`: {} and {}", one.name, sides[0], sides[1])
}
