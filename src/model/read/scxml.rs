//! Reads W3C SCXML.

use rustc_hash::FxHashMap;

use super::Reading;
use super::xml::{self, Element};
use crate::diagnostic::Diagnostic;
use crate::model::diagram::{
    Attribute, Classifier, Content, Diagram, Edge, Label, MAX_NESTING, Semantics, StateDiagram, Text,
    VertexId, VertexKind, is_word_char, too_deep,
};

pub fn recognises(text: &str) -> bool {
    xml::root_tag(text).is_some_and(|tag| xml::local_name(tag) == "scxml")
}

pub fn read(text: &Text, reading: &mut Reading) {
    let document = match xml::parse(text) {
        Ok(document) => document,
        Err(error) => return reading.diagnostics.push(error),
    };
    let root = Element::root(&document, text);
    if root.tag() != "scxml" {
        return reading.diagnostics.push(Diagnostic::error("expected `<scxml>`").at(&root.span()));
    }
    let mut reader = Reader {
        root,
        diagram: StateDiagram { semantics: Semantics::Scxml, ..StateDiagram::default() },
        ids: FxHashMap::default(),
        targets: Vec::new(),
        has_internal_events: root.descendants().any(uses_internal_queue),
        diagnostics: &mut reading.diagnostics,
    };
    reader.inside(root, None, 0);
    let content = Content::State(reader.finish());
    reading.add(Diagram { name: root.attribute("name"), span: root.span(), content });
}

struct Reader<'a> {
    root: Element<'a>,
    diagram: StateDiagram,
    ids: FxHashMap<String, VertexId>,
    /// For each edge, the ids of its targets, which may be defined further down.
    targets: Vec<Option<Text>>,
    has_internal_events: bool,
    diagnostics: &'a mut Vec<Diagnostic>,
}

impl<'a> Reader<'a> {
    /// Reads what the element of `state`, or of the chart itself, holds.
    fn inside(&mut self, element: Element<'a>, state: Option<VertexId>, depth: usize) {
        if depth > MAX_NESTING {
            return self.diagnostics.push(too_deep(&element.span()));
        }
        if let Some(targets) = element.attribute("initial") {
            let initial = self.diagram.add(element.says("[*]"), VertexKind::Initial, state);
            self.diagram.edges.push(Edge::new(initial, Vec::new(), Label::default(), targets.span.clone()));
            self.targets.push(Some(targets));
        }
        let root = self.root;
        // Editors keep their layout in namespaces of their own.
        for child in element.children().filter(|&child| is_standard(root, child)) {
            let kind = match (child.tag(), state) {
                ("state", _) => VertexKind::State,
                ("parallel", _) => VertexKind::Parallel,
                ("final", _) => VertexKind::Final,
                ("initial", _) => VertexKind::Initial,
                ("history", _) if child.value("type") == Some("deep") => VertexKind::DeepHistory,
                ("history", _) if matches!(child.value("type"), None | Some("shallow")) => {
                    VertexKind::ShallowHistory
                }
                _ => {
                    self.part(child, state);
                    continue;
                }
            };
            let vertex = self.vertex(child, kind, state);
            self.inside(child, Some(vertex), depth + usize::from(child.tag() != "initial"));
        }
    }

    fn vertex(&mut self, element: Element, kind: VertexKind, parent: Option<VertexId>) -> VertexId {
        let id = element.attribute("id");
        let name = id.clone().unwrap_or_else(|| match kind {
            VertexKind::Initial | VertexKind::Final => element.says("[*]"),
            _ => element.says(&format!("{} {}", element.tag(), self.diagram.vertices.len() + 1)),
        });
        let vertex = self.diagram.add(name, kind, parent);
        if let Some(id) = id.filter(|id| self.ids.insert(id.to_string(), vertex).is_some()) {
            self.diagnostics.push(Diagnostic::error(format!("another state has the id `{id}`")).at(&id.span));
        }
        vertex
    }

    /// Reads a child of a state that is no state itself.
    fn part(&mut self, element: Element<'a>, state: Option<VertexId>) {
        match (element.tag(), state) {
            ("transition", Some(source)) => {
                let events = element.attribute("event").map(|list| words(&list)).unwrap_or_default();
                let label = Label {
                    events,
                    guard: element.attribute("cond").and_then(|cond| self.runnable(cond)),
                    actions: self.actions(element),
                };
                let is_local = element.value("type") == Some("internal");
                self.diagram
                    .edges
                    .push(Edge { is_local, ..Edge::new(source, Vec::new(), label, element.span()) });
                self.targets.push(element.attribute("target"));
            }
            ("onentry", Some(state)) => {
                let actions = self.actions(element);
                self.diagram.vertices[state].entry.extend(actions);
            }
            ("onexit", Some(state)) => {
                let actions = self.actions(element);
                self.diagram.vertices[state].exit.extend(actions);
            }
            ("datamodel", _) => element.children_named("data").for_each(|data| self.variable(data, state)),
            // Only `_event.data` could tell that it is there, and reading that is refused.
            ("donedata", Some(_)) => {}
            _ => self.diagnostics.push(unsupported(element)),
        }
    }

    fn variable(&mut self, data: Element, state: Option<VertexId>) {
        let value = data.attribute("expr").or_else(|| data.content()).and_then(|value| self.runnable(value));
        let refusal = if data.value("src").is_some() || data.children().next().is_some() {
            "cannot run `<data>` that is loaded from elsewhere or holds XML"
        } else if state.is_some() && value.is_some() && self.root.value("binding") == Some("late") {
            "cannot run late binding: set this variable in `<onentry>`"
        } else {
            let Some(name) = self.required(data, "id") else { return };
            let members = self.diagram.members.get_or_insert_with(|| Classifier::new(data.says("datamodel")));
            return members.attributes.push(Attribute { name, ty: None, value });
        };
        self.diagnostics.push(Diagnostic::error(refusal).at(&data.span()));
    }

    fn actions(&mut self, block: Element<'a>) -> Vec<Text> {
        block.children().filter_map(|action| self.action(action)).collect()
    }

    /// Executable content in the action language, unless it cannot affect the chart.
    fn action(&mut self, element: Element<'a>) -> Option<Text> {
        let code = match element.tag() {
            tag if !is_standard(self.root, element) => {
                return self.assume(element, &format!("`<{tag}>` changes nothing in the chart"));
            }
            "log" | "cancel" => return None,
            "raise" => raise(&self.required(element, "event")?),
            "send" => self.send(element)?,
            "assign" => {
                let value = element.content().or_else(|| self.required(element, "expr"))?;
                let value = self.runnable(value)?;
                let location = self.required(element, "location")?;
                return Some(Text::new(&format!("{location} = {value}"), value.span));
            }
            "if" => self.conditional(element)?,
            _ => {
                self.diagnostics.push(unsupported(element));
                return None;
            }
        };
        Some(element.says(&code))
    }

    fn conditional(&mut self, element: Element<'a>) -> Option<String> {
        let mut code = format!("if ({}) {{ ", self.required(element, "cond")?);
        for child in element.children() {
            code += &match child.tag() {
                "elseif" => format!("}} else if ({}) {{ ", self.required(child, "cond")?),
                "else" => "} else { ".to_owned(),
                _ => self.action(child).map(|action| format!("{action}; ")).unwrap_or_default(),
            };
        }
        Some(code + "}")
    }

    fn send(&mut self, element: Element) -> Option<String> {
        let has = |name| element.attribute(name).is_some();
        let is_scxml =
            element.value("type").is_none_or(|ty| ty == "scxml" || ty.ends_with("#SCXMLEventProcessor"));
        if let Some(computed) = ["eventexpr", "targetexpr", "typeexpr"].into_iter().find(|name| has(name)) {
            let message = format!("cannot run `<send>` with `{computed}`, which is JavaScript");
            self.diagnostics.push(Diagnostic::error(message).at(&element.span()));
            return None;
        }
        if !uses_internal_queue(element) {
            if has("target") || !is_scxml {
                return self.assume(element, "an event sent elsewhere changes nothing in the chart");
            } else if has("delay") || has("delayexpr") {
                return self.assume(element, "the test delivers this delayed event, at any time");
            } else if self.has_internal_events {
                // With no raised events to wait behind, the two queues cannot be told apart.
                self.diagnostics.push(
                    Diagnostic::error(
                        "cannot run `<send>` to the chart's external queue beside raised events",
                    )
                    .at(&element.span())
                    .label("use `<raise>`"),
                );
                return None;
            }
        }
        Some(raise(&self.required(element, "event")?))
    }

    /// Refuses by name the JavaScript that would otherwise be reported as a slip of syntax.
    fn runnable(&mut self, expression: Text) -> Option<Text> {
        const BEYOND: [(&str, &str); 6] = [
            ("=>", "a function"),
            ("function(", "a function"),
            ("{", "an object"),
            ("_event.", "`_event`"),
            ("typeof ", "`typeof`"),
            ("new ", "`new`"),
        ];
        let starts_word = |code: &str, at: usize, mark: &str| {
            !mark.starts_with(is_word_char) || !code[..at].ends_with(is_word_char)
        };
        let outside_strings = || expression.split(['\'', '"']).step_by(2);
        let is_used = |mark: &str| {
            outside_strings().any(|code| code.match_indices(mark).any(|(at, _)| starts_word(code, at, mark)))
        };
        let Some((_, what)) = BEYOND.iter().find(|(mark, _)| is_used(mark)) else { return Some(expression) };
        let error = Diagnostic::error(format!("cannot run {what}, which needs JavaScript"));
        self.diagnostics.push(error.at(&expression.span).label("use integers, booleans and strings"));
        None
    }

    fn assume<T>(&mut self, element: Element, assumption: &str) -> Option<T> {
        self.diagnostics.push(Diagnostic::warning(format!("assumed that {assumption}")).at(&element.span()));
        None
    }

    fn required(&mut self, element: Element, name: &str) -> Option<Text> {
        let value = element.attribute(name);
        let missing =
            || Diagnostic::error(format!("`<{}>` needs `{name}`", element.tag())).at(&element.span());
        self.diagnostics.extend(value.is_none().then(missing));
        value
    }

    fn finish(mut self) -> StateDiagram {
        // A suggestion costs a pass over the ids, so only the first few get one.
        let mut suggestions = 10_usize;
        for (edge, targets) in self.diagram.edges.iter_mut().zip(&self.targets) {
            for id in targets.iter().flat_map(words) {
                match self.ids.get(&*id) {
                    Some(&target) => edge.targets.push(target),
                    None => {
                        let known = self.diagram.vertices.iter().map(|vertex| &*vertex.name);
                        let known = known.take(if suggestions > 0 { usize::MAX } else { 0 });
                        let error = Diagnostic::error(format!("no state has the id `{id}`")).at(&id.span);
                        self.diagnostics.push(error.suggest(&id, known));
                        suggestions = suggestions.saturating_sub(1);
                    }
                }
            }
        }
        self.diagram
    }
}

fn is_standard(root: Element, element: Element) -> bool {
    element.node.tag_name().namespace() == root.node.tag_name().namespace()
}

/// Whether the element raises an event, or waits for one that completion raises.
fn uses_internal_queue(element: Element) -> bool {
    match element.tag() {
        "raise" => true,
        "send" => matches!(element.value("target"), Some("#_internal" | "_internal")),
        "final" => element.parent().is_some_and(|parent| parent.tag() != "scxml"),
        _ => false,
    }
}

fn raise(event: &str) -> String {
    format!("raise({event:?})")
}

fn words(list: &Text) -> Vec<Text> {
    list.split_whitespace().map(|word| list.slice(word)).collect()
}

fn unsupported(element: Element) -> Diagnostic {
    const KNOWN: [&str; 12] = [
        "state",
        "parallel",
        "final",
        "history",
        "initial",
        "transition",
        "onentry",
        "onexit",
        "datamodel",
        "assign",
        "raise",
        "send",
    ];
    let tag = element.tag();
    let refusal =
        |why: &str| Diagnostic::error(format!("cannot run `<{tag}>`, which {why}")).at(&element.span());
    match tag {
        "script" => refusal("is JavaScript").label("use `<assign>` and `<if>`"),
        "foreach" => refusal("needs JavaScript's arrays"),
        "invoke" => refusal("starts another process"),
        "history" => Diagnostic::error("a history's `type` is `shallow` or `deep`").at(&element.span()),
        _ => Diagnostic::error(format!("SCXML has no `<{tag}>` in this place"))
            .at(&element.span())
            .suggest(tag, KNOWN.into_iter().filter(|known| *known != tag)),
    }
}

#[cfg(test)]
mod tests {
    use crate::model::read::outline::check;

    #[test]
    fn states_transitions_and_executable_content_are_read() {
        let text = r#"<scxml xmlns="http://www.w3.org/2005/07/scxml" xmlns:e="editor" name="Lamp" initial="a b">
            <datamodel><data id="n" expr="1"/></datamodel>
            <parallel id="p"><e:layout/><history id="h" type="deep"/>
              <state id="a"><onentry><log expr="n"/><if cond="n &lt; 2"><assign location="n" expr="n + 1"/>
                <elseif cond="n"/><else/><raise event="x.y"/></if></onentry></state>
              <state id="b"><initial><transition target="c"/></initial><state id="c"/>
                <transition event="go x.*" cond="In('a')" target="c" type="internal"/></state>
            </parallel></scxml>"#;
        let expected = [
            "state Lamp",
            "Class datamodel { n = 1 }",
            r#"p:Parallel/a entry / if (n < 2) { n = n + 1; } else if (n) { } else { raise("x.y"); }"#,
            "[*] -> p:Parallel/a, p:Parallel/b",
            "p:Parallel/b/[*] -> p:Parallel/b/c",
            "p:Parallel/b ~> p:Parallel/b/c : go, x.* [In('a')]",
        ];
        check("a.scxml", text, &expected);
    }

    #[test]
    fn what_cannot_be_run_is_refused_by_name() {
        let text =
            "<scxml><state id='a'><invoke/>\n<onexit><script>f()</script>\n<send event='t' delay='1s'/>
            <raise/><assign location='x' expr='{a: 1}'/></onexit>\n<Transition/>\n<transition target='z'/></state>\n<final id='a'/></scxml>";
        let expected = [
            "state a",
            "a",
            "Error 1: cannot run `<invoke>`, which starts another process",
            "Error 2: cannot run `<script>`, which is JavaScript",
            "Warning 3: assumed that the test delivers this delayed event, at any time",
            "Error 4: `<raise>` needs `event`",
            "Error 4: cannot run an object, which needs JavaScript",
            "Error 5: SCXML has no `<Transition>` in this place",
            "Error 7: another state has the id `a`",
            "Error 6: no state has the id `z`",
        ];
        check("a.scxml", text, &expected);
    }

    #[test]
    fn declared_entities_are_refused() {
        let text = "<!DOCTYPE scxml [\n<!ENTITY a 'b'>]><scxml/>";
        check("a.scxml", text, &["Error 2: XML entities cannot be declared in a model"]);
    }
}
