//! Second groupings of units, profiles of subjects, claims and the published form of a run.

use std::path::Path;

use mutarena::analyze::stats::wilson;
use mutarena::analyze::{Cell, Member, Oracle, Row, SuiteRecord, TestIndex};
use mutarena::experiment::{MutantOptions, Options, Plan, Run, SubjectRun, list_mutants};
use mutarena::mutate::Level::{Integration, Unit};
use mutarena::progress::Silent;

use crate::sandbox::{Sandbox, files_under};
use crate::synthetic;

const SHOP: &str = "pub struct Till { card: Card }
pub struct Card;
impl Till {
    pub fn pay(&self, sum: u8) -> bool { self.card.covers(sum + 1) }
    pub fn tax(&self, sum: u8) -> u8 { sum / 5 }
}
impl Card { pub fn covers(&self, sum: u8) -> bool { sum < 50 } }
";

fn patch(level: &str, line: usize, old: &str, new: &str) -> String {
    let text = SHOP.lines().nth(line - 1).unwrap();
    format!(
        "Description: A slip.\nOperator: argument\nLevel: {level}\n\n--- a/src/lib.rs\n+++ b/src/lib.rs\n\
         @@ -{line} +{line} @@\n-{text}\n+{}\n",
        text.replace(old, new)
    )
}

#[test]
fn a_second_grouping_gives_operator_mutants_and_seeded_faults_a_second_level() {
    let sandbox = Sandbox::new(&[
        ("src/lib.rs", SHOP),
        ("faults/call.patch", &patch("integration", 4, "sum + 1", "sum + 2")),
        ("faults/added.patch", &patch("integration", 5, "sum / 5", "self.card.covers(sum) as u8")),
    ]);
    let levels = |groups: &str| {
        sandbox.write("mutarena.toml", &format!("faults = 'faults'\n{groups}"));
        let options =
            MutantOptions { operators: vec!["arithmetic".into()], no_cache: true, ..Default::default() };
        let mutants = list_mutants(&[sandbox.path("")], &options, &Silent).unwrap().remove(0).1;
        let mut found: Vec<_> = mutants.iter().map(|it| (it.line, it.level, it.second_level)).collect();
        found.sort();
        found.dedup();
        found
    };
    assert_eq!(levels(""), [(4, Integration, None), (5, Unit, None), (5, Integration, None)]);
    assert_eq!(
        levels("second-units.Shop = ['Till', 'Card']"),
        [(4, Integration, Some(Unit)), (5, Unit, Some(Unit)), (5, Integration, Some(Integration))]
    );
    let apart = levels("units.Shop = ['sample']\nsecond-units.Bank = ['Card']");
    assert!(apart.contains(&(4, Unit, Some(Integration))), "{apart:?}");

    sandbox.write("mutarena.toml", "\nsecond-units.Shop = ['Till', 'Crad']");
    sandbox.mutarena("mutants").expect(2, &["mutarena.toml:2", "did you mean `Card`?"]);
}

const CLAIM: &str = "subjects = ['.']
[[claims]]
says = 'Charts find more'
suite = 'statechart'
more = 'unit-faults'
than = 'collaboration'
";

/// A mutant is its level and its second level (`u`, `i`), and what the one test of a state chart suite and the
/// one of a collaboration suite make of it: `-` unreached, `.` passed, `o` detected.
fn subject(index: usize, mutants: &str) -> SubjectRun {
    let mutants: Vec<_> = mutants.split(' ').map(str::as_bytes).collect();
    let mut subject = synthetic::run(mutants.len(), 2, 1, &format!("-{index}")).subjects.remove(0);
    let results = &mut subject.results;
    let cell = |letter: &u8| match letter {
        b'-' => Cell::Unreached,
        b'.' => Cell::Passed,
        _ => Cell::Detected(Oracle::Output),
    };
    for ((mutant, row), letters) in results.mutants.iter_mut().zip(&mut results.matrix.rows).zip(mutants) {
        let [first, second] = [0, 1].map(|at| if letters[at] == b'u' { Unit } else { Integration });
        (mutant.level, mutant.second_level) = (first, Some(second));
        *row = Row::Judged(letters[2..].iter().map(cell).collect());
    }
    let suite = |(test, name): (usize, &str)| SuiteRecord {
        name: name.into(),
        repeat: 1,
        tests: vec![Member { test: TestIndex::new(test), name: "goal".into(), preamble_steps: 0 }],
        ..Default::default()
    };
    results.suites =
        ["statechart:state", "collaboration:n-path"].into_iter().enumerate().map(suite).collect();
    results.profile.published = (index >= 6).then(|| "some-crate 1.0.0".into());
    subject
}

/// With the run stored, and the experiment in `study.toml`.
fn stored(experiment: &str, count: usize, mutants: &str) -> Sandbox {
    let sandbox = Sandbox::new(&[("study.toml", experiment)]);
    let subjects = (0..count).map(|index| subject(index, mutants)).collect();
    Run { subjects, ..Run::default() }.save(&sandbox.path("mutarena.out")).unwrap();
    sandbox
}

#[track_caller]
fn check_summary(experiment: &str, count: usize, mutants: &str, parts: &[&str]) {
    let sandbox = stored(experiment, count, mutants);
    sandbox.mutarena("report mutarena.out --experiment study.toml --publish reports").expect(0, &[]);
    let summary = sandbox.read("reports/summary.md");
    parts.iter().for_each(|part| assert!(summary.contains(part), "no `{part}` in:\n{summary}"));
}

#[test]
fn a_claim_is_supported_contradicted_or_left_open_as_the_subjects_decide() {
    let ahead = "Supported. Of 6 subjects, statechart is ahead on 6 and behind on 0, with a mean lead of +50.0 points \
                 (adjusted p=0.031).";
    check_summary(CLAIM, 6, "uuo. uuoo", &[ahead, "the finding is the same: supported"]);
    check_summary(CLAIM, 6, "uu.o uuoo", &["Charts find more. Contradicted."]);
    check_summary(
        CLAIM,
        6,
        "uuo- uuoo",
        &["Supported as run only.", "not shown on the mutants that both reach"],
    );
    check_summary(CLAIM, 6, "uuo. uu.o", &["Charts find more. No detectable difference."]);
    check_summary(CLAIM, 5, "uuo. uuoo", &["Charts find more. Too few subjects to decide."]);
    check_summary(
        &CLAIM.replace("'collaboration'", "'usecase'"),
        2,
        "uuo.",
        &["Charts find more. Not tested"],
    );
}

#[test]
fn published_crates_and_the_second_grouping_are_judged_apart() {
    let parts = [
        "On our own subjects alone: supported (6 ahead, 0 behind, +50.0, p=0.031).",
        "On published crates alone: too few subjects to decide (2 ahead, 0 behind, +50.0, p=0.500).",
        "the finding changes: contradicted (0 ahead, 8 behind, -50.0, p=0.008). The lead changes sides on 8 subjects.",
        "changes the level of 16 of 24 mutants",
        "| Claim 1: Charts find more | supported | supported | too few subjects to decide | contradicted |",
        "| made-up-7 (published) |",
    ];
    check_summary(CLAIM, 8, "uio. iu.o uuoo", &parts);
}

#[test]
fn a_finding_within_a_subject_is_checked_under_the_second_grouping() {
    for (mutant, outcome) in [("uuo.", "2 of 2 end the same way"), ("uio.", "0 of 2 end the same way")] {
        check_summary(CLAIM, 1, &[vec![mutant; 10], vec!["uuoo", "iioo"]].concat().join(" "), &[outcome]);
    }
}

#[test]
fn the_claims_of_an_experiment_are_corrected_together() {
    let two = format!("{CLAIM}{}", CLAIM.replace("subjects = ['.']", "").replace("unit-faults", "steps"));
    check_summary(
        &two,
        7,
        "uuo. uuoo",
        &["+50.0 points (adjusted p=0.031)", "a geometric mean of 0.50\u{d7} the steps"],
    );
}

#[test]
fn a_claimed_score_is_set_against_the_interval_over_faults() {
    let claim = "subjects = ['.']\n[[claims]]\nsays = 'Most'\nsuite = 'statechart:state'\nscore = 80";
    let mutants = |found: usize| [vec!["uuo."; found], vec!["uu.."; 50 - found]].concat().join(" ");
    check_summary(claim, 1, &mutants(40), &["Most. No detectable difference", "67.0% to 88.8%, includes"]);
    check_summary(claim, 1, &mutants(48), &["Most. Exceeded."]);
    check_summary(claim, 1, &mutants(30), &["Most. Not reached."]);
    assert_eq!((wilson(0.0, 7.0)[0], wilson(7.0, 7.0)[1]), (0.0, 1.0));
}

#[test]
fn a_mistake_in_a_claim_is_reported_at_its_line() {
    let mistakes = [
        ("'statechart'", "'statechrat'", "study.toml:4", "did you mean `statechart`?"),
        ("'collaboration'", "'Statechart'", "study.toml:6", "two different suites"),
        ("than = 'collaboration'", "", "study.toml:3", "`more` and `than`, or `score`"),
        ("'unit-faults'", "'units'", "study.toml:5", "`unit-faults`"),
        ("more = 'unit-faults'\nthan = 'collaboration'", "score = 180", "study.toml:5", "from 0 to 100"),
        ("suite =", "subjects = ['smaple']\nsuite =", "study.toml:4", "did you mean `sample`?"),
    ];
    for (old, new, place, cause) in mistakes {
        let sandbox = Sandbox::new(&[("study.toml", &CLAIM.replace(old, new))]);
        sandbox.mutarena("run study.toml").expect(2, &[place, cause]);
    }
}

#[test]
fn a_claim_may_be_about_a_suite_from_a_file() {
    let claim = CLAIM.replace("'statechart'", "'ga'").replace("'collaboration'", "'imported:mine'");
    let experiment = format!("suites = ['mine.json', 'ga:short=mine.json']\n{claim}");
    let sandbox = Sandbox::new(&[("study.toml", &experiment), ("mine.json", "")]);
    let plan = Plan::read(&sandbox.path("study.toml"), Options::default(), |_| false).unwrap();
    assert_eq!(plan.design.claims[0].suite, "ga");
}

#[test]
fn publishing_replaces_its_own_files_and_no_others() {
    let (large, small) = (stored(CLAIM, 3, "uuo. iioo"), stored(CLAIM, 2, "uuo. iioo"));
    large.write("reports/subjects/notes.md", "Mine.");
    large.mutarena("report mutarena.out --publish reports").expect(0, &[]);
    for target in [&large, &small] {
        small
            .mutarena(&format!("report mutarena.out --publish {}", target.path("reports").display()))
            .expect(0, &[]);
    }
    assert_eq!(large.read("reports/subjects/notes.md"), "Mine.");
    fs_err::remove_file(large.path("reports/subjects/notes.md")).unwrap();
    let files = |sandbox: &Sandbox| -> Vec<_> {
        let paths = files_under(&sandbox.path("reports")).into_iter();
        paths.map(|path| (sandbox.read(&format!("reports/{}", path.display())), path)).collect()
    };
    assert_eq!(files(&large), files(&small));
    assert!(small.read("reports/means.csv").contains("made-up-1,statechart:state,,unit,1,1,1,0,0,0,1,1\n"));

    for name in ["summary.md", "means.csv", "charts/all-levels-all-subjects.svg"] {
        let folder = format!("mine-{}", name.len());
        small.write(&format!("{folder}/{name}"), "Mine.");
        small
            .mutarena(&format!("report mutarena.out --publish {folder}"))
            .expect(2, &[name, "would be lost"]);
        assert_eq!(files_under(&small.path(&folder)).len(), 1);
    }
    small.mutarena("run --shard 1/2 --publish reports").expect(2, &["cannot take one shard"]);
}

#[test]
fn the_bundled_study_states_the_papers_claims() {
    let plan = Plan::read(Path::new("study.toml"), Options::default(), |_| false).unwrap();
    assert_eq!((plan.design.claims.len(), plan.options.repeat.get()), (4, 30));
}
