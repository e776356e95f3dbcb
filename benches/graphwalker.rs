//! `statechart:transition` beside GraphWalker 1.0.4, on the same files: steps, and the time of the whole command.
//!
//! It installs GraphWalker under `target/`, unless `GRAPHWALKER` names its binary, and fails if a target is missed.

mod yardstick;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::{Duration, Instant};

use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

const SEEDS: u64 = 5;

/// Medians over the seeds.
struct Figures {
    steps: usize,
    time: Duration,
}

fn main() -> ExitCode {
    // `cargo test` runs this too, and must install nothing.
    if !yardstick::is_measuring() {
        return ExitCode::SUCCESS;
    }
    let (peer, dir) = (graphwalker(), tempfile::tempdir().unwrap());
    let (file, mut is_met) = (dir.path().join("chart.json"), true);
    println!("| Chart | Generator | Steps | Time |\n| --- | --- | --: | --: |");
    for (states, transitions, is_guarded) in
        [(200, 1_000, false), (2_000, 10_000, false), (10, 40, true), (50, 200, true), (200, 1_000, true)]
    {
        std::fs::write(&file, chart(states, transitions, is_guarded).to_string()).unwrap();
        let title = format!("{transitions} transitions{}", if is_guarded { ", guarded" } else { "" });
        let show = |generator: &str, figures: Figures| {
            println!("| {title} | `{generator}` | {} | {:.3} s |", figures.steps, figures.time.as_secs_f64());
            figures
        };
        let own = show("statechart:transition", measure(|seed| ours(&file, seed, transitions)));
        let run = |generator| show(generator, measure(|seed| theirs(&peer, &file, generator, seed)));
        is_met &= if is_guarded {
            (2 * own.steps <= run("random(edge_coverage(100))").steps)
                & (own.steps <= run("quick_random(edge_coverage(100))").steps)
        } else {
            let postman = run("new_york_street_sweeper()");
            own.steps <= postman.steps && (transitions < 10_000 || 2 * own.time <= postman.time)
        };
    }
    println!("\n{}", if is_met { "Every target is met." } else { "A target is missed." });
    ExitCode::from(u8::from(!is_met))
}

fn graphwalker() -> PathBuf {
    std::env::var_os("GRAPHWALKER").map(PathBuf::from).unwrap_or_else(|| {
        let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join("graphwalker");
        output(
            Command::new(env!("CARGO"))
                .args(["install", "graphwalker@1.0.4", "--locked", "--root"])
                .arg(&root),
        );
        root.join("bin/graphwalker")
    })
}

/// A ring with random chords. In a guarded chart, some chords count or reset, and some wait for the count.
fn chart(states: usize, transitions: usize, is_guarded: bool) -> Value {
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(transitions as u64);
    let edge = |at: usize| {
        let (from, to) = if at < states {
            (at, (at + 1) % states)
        } else {
            (rng.random_range(0..states), rng.random_range(0..states))
        };
        let mut edge = json!({
            "id": format!("e{at}"), "name": format!("e{at}"), "sourceVertexId": format!("v{from}"), "targetVertexId": format!("v{to}"),
        });
        match at % 6 {
            _ if !is_guarded || at < states => {}
            0 => edge["actions"] = json!(["n = n + 1;"]),
            1 => edge["actions"] = json!(["n = 0;"]),
            2 => edge["guard"] = json!(format!("n >= {}", 1 + at / 6 % 2)),
            3 => edge["guard"] = json!("n == 0"),
            _ => {}
        }
        edge
    };
    let vertices: Vec<_> =
        (0..states).map(|at| json!({"id": format!("v{at}"), "name": format!("v{at}")})).collect();
    let edges: Vec<_> = (0..transitions).map(edge).collect();
    let actions = Vec::from_iter(is_guarded.then_some("n = 0;"));
    json!({"models": [{"name": "Chart", "startElementId": "v0", "actions": actions, "vertices": vertices, "edges": edges}]})
}

fn measure(run: impl Fn(u64) -> (usize, Duration)) -> Figures {
    let (mut steps, mut times): (Vec<_>, Vec<_>) = (1..=SEEDS).map(run).unzip();
    steps.sort();
    times.sort();
    Figures { steps: steps[steps.len() / 2], time: times[times.len() / 2] }
}

fn ours(file: &Path, seed: u64, transitions: usize) -> (usize, Duration) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mutarena"));
    command.arg("generate").arg(file).args([
        "--suite",
        "statechart:transition",
        "--format",
        "json",
        "--seed",
        &seed.to_string(),
    ]);
    let (text, time) = output(&mut command);
    let suite: Value = serde_json::from_str(&text).unwrap();
    let steps =
        || suite["tests"].as_array().unwrap().iter().flat_map(|test| test["steps"].as_array().unwrap());
    assert_eq!(
        steps().map(|step| step["event"].as_str()).collect::<std::collections::BTreeSet<_>>().len(),
        transitions
    );
    (steps().count(), time)
}

/// It prints a line for each vertex and each edge, and only the edges are steps.
fn theirs(peer: &Path, file: &Path, generator: &str, seed: u64) -> (usize, Duration) {
    let (text, time) = output(
        Command::new(peer).args(["offline", "--seed", &seed.to_string(), "-m"]).arg(file).arg(generator),
    );
    let is_edge = |line: &&str| {
        serde_json::from_str::<Value>(line).unwrap()["currentElementName"].as_str().unwrap().starts_with('e')
    };
    (text.lines().filter(is_edge).count(), time)
}

fn output(command: &mut Command) -> (String, Duration) {
    let start = Instant::now();
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    (String::from_utf8(output.stdout).unwrap(), start.elapsed())
}
