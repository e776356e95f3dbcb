//! One state chart of any size, in every format.

use std::sync::Arc;

use mutarena::source::SourceFile;

pub const EVENTS: usize = 10;

/// How a format spells a chart. `$s`, `$t` and `$e` stand for a state's, a target's and an event's number.
struct Spelling {
    file: &'static str,
    head: &'static str,
    state: &'static str,
    transition: &'static str,
    state_end: &'static str,
    tail: &'static str,
}

const LINES: Spelling = Spelling {
    file: "a.puml",
    head: "@startuml\n[*] --> s0 : / n = 0\n",
    state: "",
    transition: "s$s --> s$t : e$e [n != $e] / n = $e\n",
    state_end: "",
    tail: "@enduml\n",
};

const SPELLINGS: [Spelling; 5] = [
    LINES,
    Spelling { file: "a.mmd", head: "stateDiagram-v2\n[*] --> s0 : / n = 0\n", tail: "", ..LINES },
    Spelling {
        file: "a.md",
        head: "```mermaid\nstateDiagram-v2\n[*] --> s0 : / n = 0\n",
        tail: "```\n",
        ..LINES
    },
    Spelling {
        file: "a.scxml",
        head: "<scxml><datamodel><data id='n' expr='0'/></datamodel>\n",
        state: "<state id='s$s'>\n",
        transition: "<transition event='e$e' cond='n != $e' target='s$t'><assign location='n' expr='$e'/></transition>\n",
        state_end: "</state>\n",
        tail: "</scxml>\n",
    },
    Spelling {
        file: "a.uml",
        head: "<uml:Model xmlns:xmi='x' xmlns:uml='u'><packagedElement xmi:type='uml:StateMachine'><region>
            <subvertex xmi:id='i'/><transition source='i' target='s0'><effect name='n = 0'/></transition>\n",
        state: "<subvertex xmi:type='uml:State' xmi:id='s$s' name='s$s'/>\n",
        transition: "<transition source='s$s' target='s$t'><trigger name='e$e'/><guard name='n != $e'/>\
            <effect name='n = $e'/></transition>\n",
        state_end: "",
        tail: "</region></packagedElement></uml:Model>\n",
    },
];

/// `state` for each state, then `transition` for each of its events, then `state_end`.
fn spell(transitions: usize, state: &str, transition: &str, state_end: &str) -> String {
    let states = transitions / EVENTS;
    let spell_state = |source: usize| {
        let leaving = (0..EVENTS).map(|event| {
            let target = (source + 7 * event + 1) % states;
            transition.replace("$t", &target.to_string()).replace("$e", &event.to_string())
        });
        format!("{state}{}{state_end}", leaving.collect::<String>()).replace("$s", &source.to_string())
    };
    (0..states).map(spell_state).collect()
}

fn graphwalker(transitions: usize) -> String {
    let edge = r#"{"name": "e$e", "guard": "n != $e", "actions": ["n = $e;"], "sourceVertexId": "s$s", "targetVertexId": "s$t"},"#;
    let lists = [spell(transitions, r#"{"id": "s$s"},"#, "", ""), spell(transitions, "", edge, "")];
    let [vertices, edges] = lists.each_ref().map(|list| list.trim_end_matches(','));
    format!(
        r#"{{"models": [{{"startElementId": "s0", "actions": ["n = 0;"], "vertices": [{vertices}], "edges": [{edges}]}}]}}"#
    )
}

/// A chart in each format, with a guard and an action on every transition.
pub fn charts(transitions: usize) -> impl Iterator<Item = Arc<SourceFile>> {
    let texts = SPELLINGS.iter().map(move |Spelling { file, head, state, transition, state_end, tail }| {
        (*file, format!("{head}{}{tail}", spell(transitions, state, transition, state_end)))
    });
    texts.chain([("a.json", graphwalker(transitions))]).map(|(name, text)| SourceFile::new(name, text))
}
