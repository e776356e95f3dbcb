//! Generated tests on real code: the oracles, what a binding can say, and its mistakes.

use mutarena::analyze::{Cell, Oracle, SubjectResults};

use crate::sandbox::Sandbox;

const SEEDED: &str = "--suite statechart:transition,statechart:sneak-path --operators none";

/// What the weakest oracle that detects a fault sees.
fn weakest(results: &SubjectResults, fault: &str) -> &'static str {
    let at = results.mutants.iter().position(|mutant| mutant.id.0 == format!("seeded-{fault}")).unwrap();
    let Some(cells) = results.matrix.rows[at].cells() else { return results.verdicts()[at].name() };
    let sees = |cell| cells.iter().any(|other| other == cell);
    let oracle = Oracle::ALL.into_iter().find(|&oracle| sees(Cell::Detected(oracle)));
    if sees(Cell::Hung) { "hang" } else { oracle.map_or("nothing", Oracle::name) }
}

#[test]
fn one_execution_gives_each_fault_its_weakest_oracle_and_verify_agrees() {
    let sandbox = Sandbox::of_fixture("door");
    let results = sandbox.run(SEEDED);
    let expected = [
        ("panics", "crash"),
        ("aborts", "crash"),
        ("exits", "crash"),
        ("overflows", "crash"),
        ("spins", "hang"),
        ("eats", "hang"),
        ("boundary", "model"),
        ("detail", "output"),
        ("miscounts", "trace"),
        ("unnoted", "trace"),
        ("harmless", "nothing"),
        ("ill-typed", "unviable"),
        ("signature", "unviable"),
    ];
    assert_eq!(expected.map(|(fault, _)| (fault, weakest(&results, fault))), expected);
    sandbox.mutarena("verify").expect(0, &["13 of 13 mutants agree"]);
}

fn door_with_one_fault() -> Sandbox {
    let sandbox = Sandbox::of_fixture("door");
    sandbox.write("faults/boundary.patch", &sandbox.read("mutants/sample/boundary.patch"));
    sandbox.write("mutarena.toml", &format!("faults = \"faults\"\n{}", sandbox.read("mutarena.toml")));
    sandbox
}

#[test]
fn a_mistake_is_reported_where_the_user_made_it() {
    let refuses = "[classes.Door.refuses]";
    let with = |lines: &str| format!("[classes.Door]\n{lines}\n{refuses}");
    let mistakes = [
        (
            "door.puml",
            "Open : open",
            "Open : open [opnings < 2]".to_owned(),
            "door.puml:12",
            "did you mean `openings`?",
        ),
        ("door.puml", "unlock", "unlok".to_owned(), "door.puml:4", "did you mean `unlock`?"),
        (
            "door.puml",
            "Closed",
            "Shut".to_owned(),
            "door.puml:11",
            "no variant or predicate for the state `Shut`",
        ),
        ("mutarena.toml", "slam =", "slamm =".to_owned(), "mutarena.toml:4", "did you mean `slam`?"),
        ("mutarena.toml", "\"panic\"", "\"panik\"".to_owned(), "mutarena.toml:3", "did you mean `panic`?"),
        ("mutarena.toml", refuses, with("nwe = \"Door::new()\""), "mutarena.toml:3", "unknown field `nwe`"),
        ("mutarena.toml", refuses, with("new = \"Door::new(\""), "mutarena.toml:3", "not Rust code"),
        (
            "mutarena.toml",
            refuses,
            with("calls.open = \"self.opn()\""),
            "mutarena.toml:3",
            "no method named `opn`",
        ),
        (
            "mutarena.toml",
            refuses,
            with("variables.openings = \"self.state()\""),
            "mutarena.toml:3",
            "the code has `State`",
        ),
        (
            "faults/boundary.patch",
            "-        if code > 3",
            "-        if code > 4".to_owned(),
            "boundary.patch:",
            "src/lib.rs",
        ),
        ("faults/boundary.patch", "Level: unit", "Level: unti".to_owned(), "boundary.patch:3", "unit"),
    ];
    for (file, right, wrong, place, cause) in mistakes {
        let sandbox = door_with_one_fault();
        sandbox.replace(file, right, &wrong);
        let exit = sandbox.mutarena(&format!("run {SEEDED}")).expect(2, &[place, cause]);
        assert!(!exit.stderr.contains("driver.rs"), "{}", exit.stderr);
    }
}

#[test]
fn code_that_departs_from_its_model_stops_the_run_until_the_departure_is_listed() {
    let sandbox = door_with_one_fault();
    sandbox.replace("src/lib.rs", "self.state = State::Locked;", "self.state = State::Closed;");
    let steps = [". unlock(4)", ". open()", ". slam()", "the model expects Locked and the code gives Closed"];
    sandbox.mutarena(&format!("run {SEEDED}")).expect(3, &steps);
    let departure = "[[departures]]\nclass = \"Door\"\nfrom = \"Open\"\nevent = \"slam\"\nreason = \"It does not latch.\"\n";
    sandbox.write("mutarena.toml", &format!("{}{departure}", sandbox.read("mutarena.toml")));
    sandbox.mutarena(&format!("run {SEEDED}")).expect(0, &["No test takes `slam` from `Open`"]);
}

#[test]
fn a_test_that_fails_on_the_original_is_shrunk_to_its_shortest_sequence_and_plainest_data() {
    let code = "#[derive(Default)]\npub enum State { #[default] Empty, Filled }\n\
        #[derive(Default)]\npub struct Tank { state: State, level: u32 }\n\
        impl Tank {\n pub fn tap(&self) {}\n\
        pub fn fill(&mut self, litres: u32) { self.state = State::Filled; self.level = litres; }\n\
        pub fn drain(&mut self) { if self.level < 37 { self.state = State::Empty; } }\n}\n";
    let chart = "@startuml Tank\nnote as N\ndeclare\nlevel: 0..=500\nfill(litres: 0..=500)\ntap()\nend note\n\
        [*] --> Empty\nEmpty --> Filled : fill(litres) [litres != 300] / level = litres\nFilled --> Empty : drain\n@enduml\n";
    let binding = "classes.Tank.refuses.fill = \"never\"";
    let sandbox = Sandbox::new(&[("src/lib.rs", code), ("tank.puml", chart), ("mutarena.toml", binding)]);
    let parts = [
        "tank.puml:10",
        " 1. fill(37)  Filled\n",
        " 2. drain()   Empty\n",
        "for `tank.state`, the model expects Empty and the code gives Filled",
        "they agree that `tank.level` is 37",
    ];
    sandbox.mutarena("run --suite baseline:random --operators relational").expect(3, &parts);
}

#[test]
fn an_equivalent_mutant_is_outside_the_score() {
    let sandbox = door_with_one_fault();
    sandbox.write(
        "mutarena.toml",
        &format!("{}[equivalent]\nseeded-boundary = \"For the test.\"\n", sandbox.read("mutarena.toml")),
    );
    assert_eq!(weakest(&sandbox.run(SEEDED), "boundary"), "equivalent");
}

#[test]
fn a_subject_may_choose_its_suites() {
    let sandbox = door_with_one_fault();
    sandbox.replace("mutarena.toml", "faults =", "suites = [\"statechart:stat\"]\nfaults =");
    sandbox.mutarena("run").expect(2, &["mutarena.toml:1", "statechart:state"]);
    sandbox.replace("mutarena.toml", ":stat", ":state");
    let suites = sandbox.run("--operators none").suites;
    assert_eq!(Vec::from_iter(suites.iter().map(|suite| &suite.name)), ["statechart:state"]);
}

const CHANNEL: &str = r#"#![no_std]
#![forbid(unsafe_code)]
extern crate alloc;
use alloc::{string::String, vec::Vec};
use core::cell::RefCell;

pub struct Letter { pub urgent: bool, pub text: String }
#[derive(Default)]
pub struct Channel(RefCell<Vec<Letter>>);
pub struct Sender<'a>(&'a Channel);
pub struct Receiver<'a, T> { channel: &'a Channel, tag: T }

impl Channel {
    pub fn split<T>(&self, tag: T) -> (Sender<'_>, Receiver<'_, T>) { (Sender(self), Receiver { channel: self, tag }) }
}
impl Sender<'_> {
    pub fn send(&mut self, letter: Letter, copies: &[u8], note: Option<&str>) -> usize {
        self.0.0.borrow_mut().push(letter);
        copies.len() + note.map_or(1, |_| 2) // killed: `+` with `-`
    }
}
impl<T> Receiver<'_, T> {
    pub fn count(&self, clock: u32) -> u32 {
        self.channel.0.borrow().len() as u32 + clock // killed: `+` with `*`
    }
    pub fn retune(self) -> Option<Self> { Some(self) }
    pub fn close(self) -> u32 {
        self.count(1) + 1 // killed: `+` with `-`
    }
}
"#;

/// A subject whose binding has handles, helpers, hooks and an observation that varies.
pub fn channel() -> Sandbox {
    Sandbox::new(&[
        ("src/lib.rs", CHANNEL),
        (
            "model.puml",
            "@startuml\nstruct Letter {\n urgent: bool\n text: String\n}\n\
            class Sender {\n send(letter: Letter, copies: Vec<u8, 2>, note: Option<String>): usize = copies.len() + if note.is_some() { 2 } else { 1 }\n}\n\
            class Receiver {\n count(): u32\n retune()\n close(): u32\n}\n@enduml\n\
            @startuml Receiver\n[*] --> Listening\nListening --> Listening : count\nListening --> Listening : retune\nListening --> [*] : close\n@enduml\n",
        ),
        (
            "helpers.rs",
            "//! Test support.\nfn frozen(test: impl FnOnce(u32)) { test(40) }\nfn address() -> usize { address as usize }\n",
        ),
        (
            "mutarena.toml",
            r#"helpers = "helpers.rs"
            [test]
            around = "frozen(|start| test())"
            before = "let mut clock = start; let channel = Channel::default(); let ends = channel.split('x')"
            after-step = "clock += 1"
            [objects]
            sender = "ends.0"
            receiver = "ends.1"
            [classes.Sender]
            new = false
            observe = ["address()"]
            [classes.Receiver]
            new = false
            state = false
            observe = ["self.count(0)"]
            calls.count = "self.count(clock)"
            refuses.default = "never"
            "#,
        ),
    ])
}

#[test]
fn a_binding_can_have_handles_helpers_hooks_and_observations_that_vary() {
    let sandbox = channel();
    let results = sandbox.check_marks("--suite statechart:transition,class:operation --operators arithmetic");
    assert_eq!(
        results.caveats,
        ["Left out, since it varies between runs of the original: `sender.address()`."]
    );
}

#[test]
fn an_error_in_place_of_an_option_is_the_models_none() {
    let code = "#[derive(Default)]\npub struct Reader;\nimpl Reader {\n\
        pub fn read(&self, byte: u8) -> Result<Option<u8>, ()> {\n\
        if byte > 9 { return Err(()); } // killed: `>` with `>=`\n\
        Ok(Some(byte))\n}\n}\n";
    let model = "@startuml\nclass Reader {\nread(byte: u8 in [9, 10]): Option<u8> = if byte > 9 { None } else { Some(byte) }\n}\n@enduml\n";
    let sandbox = Sandbox::new(&[("src/lib.rs", code), ("reader.puml", model), ("mutarena.toml", "")]);
    sandbox.check_marks("--suite class:operation --operators relational");
}

#[test]
fn an_operation_may_have_no_method_if_no_test_calls_it() {
    let code = "#[derive(Default)]\npub struct Till { card: Card }\n#[derive(Default)]\npub struct Card;\n\
        impl Till { pub fn pay(&self) { self.card.debit() } }\nimpl Card { fn debit(&self) {} }\n";
    let model = "@startuml\nclass Till <<entry>> {\npay()\n}\nclass Card {\ncharge()\n}\nTill *-- Card : card\n@enduml\n\
        @startuml buy\nactor user\nuser -> till : pay()\ntill -> card : charge()\n@enduml\n";
    let sandbox = Sandbox::new(&[("src/lib.rs", code), ("till.puml", model), ("mutarena.toml", "")]);
    sandbox.mutarena("check .").expect(0, &["`Card` has no method `charge`"]);
    sandbox.write("mutarena.toml", "classes.Card = { new = false, calls.charge = false }");
    assert_eq!(sandbox.mutarena("check .").expect(0, &[]).stderr, "");
    sandbox.write("mutarena.toml", "classes.Till.calls.pay = false");
    sandbox.mutarena("check .").expect(2, &["mutarena.toml:1", "a test calls `pay`"]);
}

#[test]
fn statics_that_are_declared_harmless_are_checked_to_be() {
    let code = "use std::sync::{LazyLock, atomic::{AtomicU8, Ordering::SeqCst}};\n\
        static LIMIT: LazyLock<u8> = LazyLock::new(|| \"9\".parse().unwrap());\n\
        static READS: AtomicU8 = AtomicU8::new(0);\nfn nine() -> u8 { 9 }\n\
        #[derive(Default)]\npub struct Reader;\nimpl Reader {\n\
        pub fn fits(&self, byte: u8) -> bool { byte <= *LIMIT } // killed: `<=` with `<`\n\
        pub fn serial(&self) -> u8 { 0 }\n}\n";
    let model = "@startuml\nclass Reader {\nfits(byte: u8 in [9, 10]): bool = byte <= 9\n}\n@enduml\n";
    let binding = "classes.Reader.observe = ['self.serial()']\ntest.harmless-statics = true";
    let options = "--suite class:operation --operators relational";
    let sandbox = Sandbox::new(&[("src/lib.rs", code), ("reader.puml", model), ("mutarena.toml", binding)]);
    sandbox.check_marks(options);
    for (constant, other) in [("\"9\".parse().unwrap()", "nine()"), ("{ 0 }", "{ READS.swap(1, SeqCst) }")] {
        sandbox.write("src/lib.rs", &code.replace(constant, other));
        sandbox
            .mutarena(&format!("run {options}"))
            .expect(2, &["mutarena.toml:2", "a second time in one process"]);
    }
}
