//! Every reader, on damaged input and past its limits.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use mutarena::diagnostic::Diagnostic;
use mutarena::model::diagram::MAX_NESTING;
use mutarena::model::load_files;
use mutarena::model::read::{Reading, model_files};
use mutarena::source::SourceFile;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

/// Our diagrams in every format.
static SAMPLES: LazyLock<Vec<(PathBuf, String)>> = LazyLock::new(|| {
    let folders = ["tests/fixtures/formats", "subjects/question-checker/models"];
    let paths =
        folders.iter().flat_map(|folder| model_files(&Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)));
    paths.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
});

/// What the notations give a meaning to, and characters of several bytes.
const MARKS: &[&str] = &[
    "{",
    "}",
    "[",
    "]",
    "(",
    ")",
    "<",
    ">",
    "\"",
    "'",
    "`",
    "|",
    "~",
    "#",
    "%%",
    "%%{",
    ";",
    ":",
    ":::",
    "&",
    "@{",
    "*",
    "/",
    "\\",
    "-",
    "--",
    "-->",
    "->>",
    "-x",
    ".",
    ",",
    "=",
    "<<",
    ">>",
    "[*]",
    "\n",
    "\r",
    "\t",
    " ",
    "é",
    "語",
    "\u{a0}",
    "\u{feff}",
    "\nend\n",
    "\nelse\n",
    "\n---\n",
    "\n```\n",
    "state ",
    "note ",
    " as ",
    "subgraph ",
    "global.",
    "/*",
    "<br>",
    "&lt;",
    "0",
    "99999999999999999999999999999999999999999",
    "1a. ",
    "\n# ",
    "<if cond='1'/>",
    "null",
];

#[derive(Clone, Debug)]
enum Damage {
    Insert(Index, &'static str),
    Delete(Index, usize),
    Truncate(Index),
    DropLine(Index),
    CopyLine(Index, Index),
    /// Keeps the syntax, so that references go astray.
    CopyWord(Index, Index),
}

impl Damage {
    fn apply(&self, text: &mut String) {
        let place = |at: &Index| text.floor_char_boundary(at.index(text.len() + 1));
        let around = |at: &Index, is_edge: fn(char) -> bool| {
            let at = place(at);
            text[..at].trim_end_matches(|c| !is_edge(c)).len()
                ..text[at..].find(is_edge).map_or(text.len(), |end| at + end)
        };
        let (line, word) = (|at| around(at, |c| c == '\n'), |at| around(at, |c| !c.is_alphanumeric()));
        let (range, replacement) = match self {
            Self::Insert(at, mark) => (place(at)..place(at), mark.to_string()),
            Self::Delete(at, length) => {
                (place(at)..text.floor_char_boundary(place(at) + length), String::new())
            }
            Self::Truncate(at) => (place(at)..text.len(), String::new()),
            Self::DropLine(at) => (line(at), String::new()),
            Self::CopyLine(from, to) => (line(to).start..line(to).start, format!("{}\n", &text[line(from)])),
            Self::CopyWord(from, to) => (word(to), text[word(from)].to_owned()),
        };
        text.replace_range(range, &replacement);
    }
}

fn damage() -> impl Strategy<Value = Damage> {
    let at = any::<Index>;
    prop_oneof![
        6 => (at(), select(MARKS)).prop_map(|(at, mark)| Damage::Insert(at, mark)),
        3 => (at(), 1..12_usize).prop_map(|(at, length)| Damage::Delete(at, length)),
        1 => at().prop_map(Damage::Truncate),
        3 => at().prop_map(Damage::DropLine),
        3 => (at(), at()).prop_map(|(from, to)| Damage::CopyLine(from, to)),
        4 => (at(), at()).prop_map(|(from, to)| Damage::CopyWord(from, to)),
    ]
}

/// How many diagrams a file has and all that is said about it, rendered so that a bad span would show.
fn read(path: &Path, text: &str) -> (usize, String) {
    match load_files(&[SourceFile::new(path, text)]) {
        Ok(loaded) => {
            (loaded.model.diagrams.len(), loaded.diagnostics.iter().map(Diagnostic::to_string).collect())
        }
        Err(error) => (0, error.to_string()),
    }
}

proptest! {
    // Each case damages every sample. `PROPTEST_CASES` still scales the run.
    #![proptest_config(ProptestConfig { cases: ProptestConfig::default().cases / 6, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_file_gives_a_diagram_or_a_message(damages in prop::collection::vec(damage(), 1..6)) {
        for (path, text) in &*SAMPLES {
            let mut text = text.clone();
            damages.iter().for_each(|damage| damage.apply(&mut text));
            let (diagrams, messages) = read(path, &text);
            prop_assert!(diagrams + messages.len() > 0, "{text}");
        }
    }
}

#[track_caller]
fn check_refused(name: &str, text: &str, cause: &str) {
    let (_, messages) = read(Path::new(name), text);
    assert!(messages.contains(cause), "{name}: {messages:.1000}");
}

#[test]
fn nesting_past_the_limit_is_refused() {
    let nested = |head: &str, open: &str, close: &str, tail: &str| {
        let opens: String = (0..5000).map(|level| open.replace('N', &level.to_string()) + "\n").collect();
        format!("{head}\n{opens}{}{tail}", format!("{close}\n").repeat(5000))
    };
    let machine = "<uml:Model xmlns:xmi='x' xmlns:uml='u'><packagedElement xmi:type='uml:StateMachine'>";
    let state = "<region><subvertex xmi:type='uml:State'>";
    for (name, text) in [
        ("a.mmd", nested("stateDiagram", "state sN {", "}", "")),
        ("a.mmd", nested("sequenceDiagram", "opt", "end", "")),
        ("a.mmd", nested("flowchart TD", "subgraph sN", "end", "")),
        ("a.puml", nested("@startuml", "state sN {", "}", "@enduml")),
        ("a.scxml", nested("<scxml>", "<state id='sN'>", "</state>", "</scxml>")),
        (
            "a.scxml",
            nested("<scxml><state><onentry>", "<if cond='true'>", "</if>", "</onentry></state></scxml>"),
        ),
        ("a.uml", nested(machine, state, "</subvertex></region>", "</packagedElement></uml:Model>")),
    ] {
        check_refused(name, &text, &format!("nests more than {MAX_NESTING} levels"));
    }
}

#[test]
fn shorthands_that_multiply_past_the_limit_are_refused() {
    let many = |name: &str| (0..1100).map(|n| format!("{name}{n}")).collect::<Vec<_>>().join(" & ");
    check_refused("a.mmd", &format!("flowchart TD\n{} --> {}", many("a"), many("b")), "more than 1000000");
    let doubling = (0..40).map(|level| {
        let state = format!("<subvertex xmi:type='uml:State' submachine='m{}'/>", level + 1);
        let region = if level < 39 { state.repeat(2) } else { "<a/>".repeat(1000) };
        format!("<packagedElement xmi:type='uml:StateMachine' xmi:id='m{level}'><region>{region}</region></packagedElement>\n")
    });
    let text = format!("<uml:Model xmlns:xmi='x' xmlns:uml='u'>{}</uml:Model>", doubling.collect::<String>());
    check_refused("a.uml", &text, "more than 1000000");
}

#[test]
fn a_file_past_the_size_limit_is_refused_unread() {
    let file = tempfile::Builder::new().suffix(".scxml").tempfile().unwrap();
    file.as_file().set_len(1 << 32).unwrap();
    let mut reading = Reading::default();
    reading.path(file.path());
    assert!(reading.diagnostics[0].message.ends_with("larger than the limit of 64 MiB"));
}
