//! Every command and format, through the command line and the library, at one and at ten times the size.

mod yardstick;

use std::path::Path;
use std::time::Instant;

use clap::ValueEnum;
use mutarena::{
    Bounds, Criterion, Format, GenerateOptions, Generator, Restrictions, Run, RunOptions, Silent,
};
use yardstick::made_up::{self, Size};
use yardstick::{charts, sized};

const SUITE: &str = "statechart:transition";

/// What is timed, with the seconds of the command, and of the library if that offers it.
type Row = (String, f64, Option<f64>);

fn main() {
    let size = |times: usize| Size { transitions: sized(1_000, 20) * times, functions: sized(40, 1) * times };
    let [small, large] = [1, sized(10, 2)].map(|times| rows(size(times)));
    println!(
        "| Command | Small | Large | Ratio | Library, small | Large |\n| --- | --: | --: | --: | --: | --: |"
    );
    let millis = |seconds: f64| format!("{:.0} ms", seconds * 1000.0);
    for ((name, small, small_call), (_, large, large_call)) in small.into_iter().zip(large) {
        let [a, b, c, d] =
            [Some(small), Some(large), small_call, large_call].map(|it| it.map_or(String::new(), millis));
        println!("| `{name}` | {a} | {b} | {:.1} | {c} | {d} |", large / small);
    }
}

fn rows(size: Size) -> Vec<Row> {
    let (subject, work) = (made_up::subject(size), tempfile::tempdir().unwrap());
    let (subject, work) = (subject.path(), work.path());
    let command = |arguments: &str| {
        let mut command =
            yardstick::mutarena(work, &arguments.replace("SUBJECT", &subject.to_string_lossy()));
        command.env("XDG_CACHE_HOME", work.join("cache"));
        seconds(|| {
            let output = command.output().unwrap();
            assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
        })
    };
    let mut rows = Vec::new();
    let mut add = |arguments: &str, call: Option<&dyn Fn()>| {
        let name = arguments.replace(" SUBJECT", "").replace(&format!(" --suite {SUITE}"), "");
        rows.push((name, command(arguments), call.map(seconds)));
    };

    for chart in charts::charts(size.transitions) {
        let path = [work.join(&chart.path)];
        fs_err::write(&path[0], &chart.text).unwrap();
        add(&format!("check {}", chart.path.display()), Some(&|| _ = mutarena::load_model(&path).unwrap()));
    }
    add("simulate a.puml e1 e2", None);
    for &format in Format::value_variants().iter().filter(|&&format| format != Format::Rust) {
        let name = format.to_possible_value().unwrap();
        let arguments = format!("generate a.puml --suite {SUITE} --format {}", name.get_name());
        add(&arguments, Some(&|| generate(&work.join("a.puml"), format)));
    }
    // The larger transition suite is past this format's limit.
    add("generate SUBJECT --suite statechart:state --format rust", None);
    add("check SUBJECT", None);
    add("mutants SUBJECT", None);
    add("measure SUBJECT --no-doctests", None);

    let mut options = RunOptions { suites: vec![SUITE.into()], ..RunOptions::default() };
    options.mutants.no_cache = true;
    let run = || _ = mutarena::run(&[subject.into()], &options, &Silent).unwrap();
    add(&format!("run SUBJECT --suite {SUITE} --no-cache"), Some(&run));
    let stored = || Run::open(&work.join("mutarena.out")).unwrap();
    add("report mutarena.out", Some(&|| _ = mutarena::write_report(&work.join("again"), &stored()).unwrap()));
    add("report mutarena.out --matrix matrix.csv --sarif a.sarif --publish published", None);
    add("verify --sample 2", None);

    let show = command(&format!("show {}", stored().subjects[0].results.mutants[0].id));
    fs_err::remove_file(subject.join("mutarena.toml")).unwrap();
    rows.extend([("show".to_owned(), show, None), ("init".to_owned(), command("init SUBJECT"), None)]);
    rows
}

fn generate(model: &Path, format: Format) {
    let (loaded, restrictions) = (mutarena::load_model(&[model.into()]).unwrap(), Restrictions::default());
    let generator = Generator::new(&loaded.system, &restrictions, &Bounds::default());
    let suite = generator.generate(Criterion::Transition, &GenerateOptions::default()).unwrap();
    mutarena::write_suites(&mut Vec::new(), format, &loaded.system, &[suite]).unwrap();
}

fn seconds(work: impl FnOnce()) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64()
}
