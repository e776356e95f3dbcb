//! An experiment file, from the command line to its controls and drawings.

use std::process::Command;

use mutarena::analyze::{Control, Oracle, Tally};
use mutarena::experiment::Run;

#[test]
fn an_experiment_file_runs_its_suites_with_controls_of_the_same_cost() {
    let dir = tempfile::tempdir().unwrap();
    let subject = toml::Value::from(concat!(env!("CARGO_MANIFEST_DIR"), "/subjects/question-checker"));
    let experiment = format!(
        "subjects = [{subject}]\nsuites = ['statechart:state', 'statechart:transition', 'usecase:scenario']\n\
         oracles = ['output']\noperators = ['none']\nrepeats = 2\nseed = 7\n"
    );
    fs_err::write(dir.path().join("study.toml"), experiment).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_mutarena"));
    let output =
        command.current_dir(&dir).args(["run", "study.toml", "--seed=0", "--no-cache"]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

    let run = Run::open(&dir.path().join("mutarena.out")).unwrap();
    assert_eq!((run.seed, run.repeats, &run.oracles[..]), (0, 2, &[Oracle::Output][..]));
    let tally = Tally::new(&run.subjects[0].results);
    assert_eq!((tally.suites.len(), tally.verdicts.len()), (3, 50));
    let profile = &tally.results.profile;
    assert_eq!((profile.model.classes, profile.model.collaborations), (7, 5));
    assert_eq!(profile.unmodelled, ["Accounts::contains", "Session::is_admin", "Tracker::was_right"]);
    for series in &tally.suites {
        let walks = tally.control(series, Control::RandomWalks).unwrap();
        assert_eq!(
            (walks.mean(|it| it.steps), walks.is_alone()),
            (series.mean(|it| it.steps), series.is_alone())
        );
        let whole = tally.control(series, Control::ThroughSystem);
        assert_eq!(whole.map(|whole| whole.is_alone()), series.is_alone().then_some(false));
    }
    let report = fs_err::read_to_string(dir.path().join("mutarena.out/report.html")).unwrap();
    for part in
        ["State chart of Quiz", "Beside random walks of the same cost", "<td class=\"name\">max-goals"]
    {
        assert!(report.contains(part), "{part}");
    }
}
