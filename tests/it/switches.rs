//! Runs mutants both behind their switches and as plain diffs, and builds switches that the compiler rejects.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use cargo_metadata::Edition;
use cargo_metadata::diagnostic::Diagnostic;
use mutarena::code::{CrateKind, CrateRoot, Edit, Index, Units, apply};
use mutarena::mutate::{
    CATALOG, CompileError, Instrumented, Mutant, Operators, Placement, Probes, Selection, Source, find,
    instrument, seeded,
};
use tempfile::TempDir;

/// For each operator, a mutant of its module in the fixture and what `run` then gives.
const EXAMPLES: [(&str, &str, &str); 27] = [
    ("initial-state", "replace `State::Off` with `On`", "On"),
    ("target-state", "replace `State::Busy` with `Done`", "Done"),
    ("source-state", "delete `*state = State::Open`", "Shut"),
    ("function", "call `height` for `width` in `Size(3, 4).width()`", "(4, 5)"),
    ("loop", "run the loop over `1..4` once", "[1]"),
    ("condition", "replace `number < 0` with `!(number < 0)`", "('+', '-')"),
    ("argument", "swap the arguments `five` and `two`", "-3"),
    ("range", "replace `end` with `end + 1`", "\"bcd\""),
    ("data-value", "replace `-128` with `-127`", "(7, -127, true, 'a', 39, 0.5, \"text\")"),
    ("relational", "replace `>=` with `>` in `age >= 18`", "[false, false, true]"),
    ("missing-statement", "delete `text.push('b')`", "\"a\""),
    ("arithmetic", "replace `+` with `*` in `a - b + c`", "18"),
    ("bitwise", "replace `|` with `&` in `a | b & c << 1`", "0"),
    ("assignment", "replace `+=` with `-=` in `total += 2`", "4"),
    ("logical", "replace `&&` with `||` in `a && b`", "[true, true, false]"),
    ("unary", "replace `-number` with `number`", "(3, false)"),
    ("match-arm", "delete the arm `0 | 1`", "['m', 'p', 'm']"),
    ("match-guard", "replace `value % 2 == 0` with `true`", "[3, 4]"),
    ("jump", "replace `continue` with `break`", "1"),
    ("struct-field", "delete the field `x`", "Point { x: 0, y: 0 }"),
    ("option", "replace `Some(7)` with `None`", "None"),
    ("result", "replace `Err('e')` with `Ok(0)`", "Ok(0)"),
    ("question-mark", "ignore a failure of `check()`", "Ok(7)"),
    ("argument-value", "replace `value` with `i8::MIN`", "-128"),
    ("call-result", "replace `Store.find()` with `Store.find().filter(|_| false)`", "None"),
    ("call-order", "call `total.double()` before `total.add()`", "7"),
    ("body", "replace the body of `first` with `Some(1)`", "Some(1)"),
];

#[test]
fn each_operator_makes_its_fault_behind_a_switch_as_in_its_plain_diff() {
    let bench = Bench::new();
    let index = bench.index(include_str!("../fixtures/switches/operators.rs"));
    let mutants = find(&index, &Selection::default());
    let results = bench.run_both_ways(&index, &mutants);
    assert!(results.iter().all(Option::is_some));
    assert!(CATALOG.iter().map(|operator| operator.name).eq(EXAMPLES.map(|(name, ..)| name)));
    for (operator, description, expected) in EXAMPLES {
        let is_example = |mutant: &Mutant| mutant.operator == operator && mutant.description == description;
        let position =
            mutants.iter().position(is_example).unwrap_or_else(|| panic!("no {operator}: {description}"));
        assert_eq!(results[position].as_deref(), Some(expected), "{operator}");
    }
}

#[test]
fn no_trap_tells_a_switch_from_its_plain_diff() {
    let bench = Bench::new();
    let index = bench.index(&include_str!("../fixtures/switches/traps.rs").replace('\n', "\r\n"));
    let mutants = find(&index, &Selection::default());
    let results = bench.run_both_ways(&index, &mutants);
    let alone = mutants.iter().zip(&results).filter(|(_, result)| result.is_none());
    let functions = alone.map(|(mutant, _)| {
        index.functions.iter().find(|function| function.range.contains(&mutant.edits[0].range.start)).unwrap()
    });
    let mut names: Vec<&str> = functions.map(|function| function.name.as_str()).collect();
    names.dedup();
    assert_eq!(names, ["twice", "triangle"]);
    assert!(results.contains(&Some("hang".into())));
}

#[test]
fn seeded_faults_are_carried_unless_they_lie_outside_a_function() {
    let source = "mod case {
const STEP: u8 = 2;
pub fn run() -> (u8, usize) {
    let mut width = 0;
    let mut total = 1;
    for turn in 0..3u8 {
        total += turn * STEP;
        width = 1u16;
    }
    (total, size_of_val(&width))
}
}
";
    let faults = [
        ("turn * STEP;", "turn * STEP; // twice\n        total += 1;", Some("(10, 2)")),
        ("        width = 1u16;\n", "", Some("(7, 4)")),
        ("let mut total = 1;", "let mut total = 1;\n    while total > 0 {}", Some("hang")),
        ("u8 = 2", "u8 = 3", None),
    ];
    let bench = Bench::new();
    let index = bench.index(source);
    for (number, (old, new, _)) in faults.iter().enumerate() {
        let changed = source.replace(old, new);
        let mut options = diffy::DiffOptions::new();
        let diff = options
            .set_original_filename("main.rs")
            .set_modified_filename("main.rs")
            .create_patch(source, &changed);
        let patch = format!("Description: d\nOperator: loop\nLevel: unit\n\n{diff}");
        fs_err::write(bench.path(&format!("{number}.patch")), patch).unwrap();
    }
    let mutants = seeded::load(bench.folder.path(), &index, &Units::default()).unwrap();
    assert_eq!(bench.run_both_ways(&index, &mutants), faults.map(|(.., result)| result.map(String::from)));
}

#[test]
fn each_rejection_withdraws_only_its_cause() {
    let bench = Bench::new();
    let index = bench.index(
        "macro_rules! hide { ($($code:tt)*) => { $($code)* } }
        hide! { struct Sum; impl std::ops::Add for Sum { type Output = u8; fn add(self, _: Sum) -> u8 { 1 } } }
        fn unviable() -> u8 { Sum + Sum }
        fn moved(mut text: String, count: u8) -> u8 { hide!(drop(text);); text = String::new(); drop(text); count % 3 }
        const fn evaluated(number: usize) -> usize { number / 2 }
        hide! { type Row = [u8; evaluated(4)]; struct Table(Row); }
        fn main() {}",
    );
    let operators = Operators::parse(&["classic"]).unwrap();
    let mutants = find(&index, &Selection { operators, ..Selection::default() });
    let mut built = instrument(&index, &mutants.iter().collect::<Vec<_>>(), Probes::default(), &[]);
    assert!(built.withdraw(&bench.errors(&built)));
    assert!(bench.errors(&built).is_empty());
    let withdrawn = mutants
        .iter()
        .zip(&built.placements)
        .filter(|(_, placement)| !matches!(placement, Placement::Slot(_)));
    assert_eq!(
        withdrawn.map(|(mutant, placement)| (mutant.description.as_str(), *placement)).collect::<Vec<_>>(),
        [
            ("replace `+` with `-` in `Sum + Sum`", Placement::Unviable),
            ("delete `text = String::new()`", Placement::Alone),
            ("replace `/` with `*` in `number / 2`", Placement::Alone),
            ("replace `/` with `%` in `number / 2`", Placement::Alone),
        ]
    );
    assert_eq!(built.slots, 2);
}

#[test]
fn errors_that_are_not_ours_end_the_rounds_and_keep_their_places() {
    let bench = Bench::new();
    let source = "fn main() { let n: u8 = 1 + 2; for _ in 0..n { missing(n - 1); } }\n";
    let index = bench.index(source);
    let mutants = find(&index, &Selection::default());
    let extra = Edit {
        file: "main.rs".into(),
        range: source.len()..source.len(),
        replacement: "type T = Absent;".into(),
    };
    let mut built = instrument(&index, &mutants.iter().collect::<Vec<_>>(), Probes::default(), &[extra]);
    let errors = bench.errors(&built);
    let sources: Vec<Source> =
        errors.iter().map(|error| built.source_of(&error.places[0].0, error.places[0].1.start)).collect();
    assert!(sources.contains(&Source::Extra { edit: 0, offset: 9 }), "{sources:?}");
    assert!(sources.contains(&Source::Original(source.find("missing").unwrap())), "{sources:?}");
    assert!((0..5).any(|_| !built.withdraw(&bench.errors(&built))));
}

/// A folder with a stand-in for the runtime, in which `main.rs` is compiled.
struct Bench {
    folder: TempDir,
}

impl Bench {
    fn new() -> Self {
        let bench = Self { folder: tempfile::tempdir().unwrap() };
        let runtime = include_str!("../fixtures/switches/runtime.rs");
        assert!(bench.compile(runtime, &["--crate-type=rlib", "--crate-name=__mutarena"]).status.success());
        bench
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn index(&self, source: &str) -> Index {
        fs_err::write(self.path("main.rs"), source).unwrap();
        let root = CrateRoot {
            name: "main".into(),
            package: "main".into(),
            kind: CrateKind::Binary,
            edition: Edition::E2024,
            file: "main.rs".into(),
            cfgs: Vec::new(),
        };
        Index::load(self.folder.path(), &[root]).unwrap()
    }

    fn compile(&self, source: &str, flags: &[&str]) -> Output {
        fs_err::write(self.path("main.rs"), source).unwrap();
        let mut rustc = Command::new("rustc");
        rustc.current_dir(&self.folder).args(["main.rs", "--edition=2024", "--cap-lints=allow"]).args(flags);
        if self.path("lib__mutarena.rlib").exists() {
            rustc.arg("--extern=__mutarena=lib__mutarena.rlib");
        }
        rustc.output().unwrap()
    }

    fn errors(&self, built: &Instrumented) -> Vec<CompileError> {
        let output = self.compile(text_of(built), &["--emit=metadata", "--error-format=json"]);
        let diagnostics = serde_json::Deserializer::from_slice(&output.stderr)
            .into_iter::<Diagnostic>()
            .map(Result::unwrap);
        let placed = diagnostics.filter(|diagnostic| !diagnostic.spans.is_empty());
        placed.map(|diagnostic| CompileError::new(&diagnostic, |name| Path::new(name).into())).collect()
    }

    /// What each mutant's module gives, once it is seen to be the same both ways. `None` if it has no switch.
    fn run_both_ways(&self, index: &Index, mutants: &[Mutant]) -> Vec<Option<String>> {
        let source = &index.files[0].text;
        let built = instrument(index, &mutants.iter().collect::<Vec<_>>(), Probes::default(), &[]);
        assert_eq!(text_of(&built).lines().count(), source.lines().count());
        let (mut plain, mut calls) = (String::new(), String::new());
        for (mutant, placement) in mutants.iter().zip(&built.placements) {
            let Placement::Slot(slot) = placement else { continue };
            let edit = &mutant.edits[0];
            let module = index.modules[1..].iter().find(|module| module.end > edit.range.start).unwrap();
            let (start, name) = (module.visibility.as_ref().unwrap().range.start, &module.path[0]);
            let edit = Edit { range: edit.range.start - start..edit.range.end - start, ..edit.clone() };
            writeln!(plain, "mod plain{slot} {{ pub {} }}", apply(&source[start..=module.end], [&edit]))
                .unwrap();
            writeln!(calls, "show({slot}, {name}::run); show(u32::MAX, plain{slot}::{name}::run);").unwrap();
        }
        let plain = self.index(&plain);
        let counted = instrument(&plain, &[], Probes::default(), &[]);
        let program = format!(
            "{}\n{}\nfn main() {{ use __mutarena::show; {calls} }}",
            text_of(&built),
            text_of(&counted)
        );
        let compiled = self.compile(&program, &[]);
        assert!(compiled.status.success(), "{}", String::from_utf8_lossy(&compiled.stderr));
        let printed = String::from_utf8(Command::new(self.path("main")).output().unwrap().stdout).unwrap();
        let mut lines = printed.lines();
        let results = mutants.iter().zip(&built.placements).map(|(mutant, placement)| {
            matches!(placement, Placement::Slot(_)).then(|| {
                let (switched, plain) = (lines.next().unwrap(), lines.next().unwrap());
                assert_eq!(switched, plain, "line {}: {}", mutant.line, mutant.description);
                plain.to_owned()
            })
        });
        results.collect()
    }
}

fn text_of<'a>(built: &'a Instrumented) -> &'a str {
    built.files().next().unwrap().1
}
