//! Installs and times the other mutation testers. A crate to test is the folder `crate` of a temporary one.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use serde_json::Value;
use tempfile::TempDir;

const GAMMA: &str = "gamma run --no-relaunch --minimum-test-timeout 1 --artifact-dir report \
    --mutators relational,arith,logical,cond,stmt,unary,assign,bitwise";
const GAMMA_SECONDS: f64 = 900.0;

#[derive(Clone, Copy)]
pub struct Timing {
    pub seconds: f64,
    pub viable: f64,
}

impl Timing {
    /// Judging fewer mutants than the peer counts against us, and judging more does not count for us.
    pub fn times_as_fast_as(self, peer: Self) -> f64 {
        peer.seconds / self.seconds * (self.viable / peer.viable).min(1.0)
    }
}

impl std::fmt::Display for Timing {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{:.1} s for {:.0}", self.seconds, self.viable)
    }
}

/// At the faster of opt-level 0 and 1. The second is stopped once it has lost.
pub fn gamma(peers: &Path, source: &TempDir) -> Timing {
    let first = gamma_within(peers, source, "0", GAMMA_SECONDS);
    let second = gamma_within(peers, source, "1", first.map_or(GAMMA_SECONDS, |first| first.seconds));
    first
        .into_iter()
        .chain(second)
        .min_by(|a, b| a.seconds.total_cmp(&b.seconds))
        .expect("cargo-gamma finishes")
}

fn gamma_within(peers: &Path, source: &TempDir, opt_level: &str, limit: f64) -> Option<Timing> {
    let ((copy, mut command), cache) = (in_a_copy(source, "timeout"), TempDir::new().unwrap());
    command.args(["--signal=KILL", &limit.to_string()]);
    command.arg(peers.join("bin/cargo-gamma")).args(GAMMA.split_whitespace());
    command.env("CARGO_PROFILE_DEV_OPT_LEVEL", opt_level).env("CARGO_PROFILE_TEST_OPT_LEVEL", opt_level);
    let seconds = time(command.env("XDG_CACHE_HOME", cache.path()));
    // A hanging mutant outlives a cargo-gamma that is stopped, and would take a core from every later timing.
    Command::new("pkill").args(["-KILL", "-f"]).arg(copy.path()).status().unwrap();
    let report = json(&copy.path().join("report/gamma-report.json"))?;
    let mutants =
        report["files"].as_object()?.values().filter_map(|file| file["mutants"].as_array()).flatten();
    let is_viable = |mutant: &&Value| {
        ["Killed", "Survived", "NoCoverage", "Timeout"].iter().any(|it| mutant["status"] == *it)
    };
    Some(Timing { seconds, viable: mutants.filter(is_viable).count() as f64 })
}

pub fn install() -> PathBuf {
    std::env::var_os("PEERS").map(PathBuf::from).unwrap_or_else(|| {
        let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join("peers");
        cargo(
            ".".as_ref(),
            &[
                "install",
                "--locked",
                "cargo-gamma@0.4.0",
                "cargo-mutants@27.1.0",
                "--root",
                root.to_str().unwrap(),
            ],
        );
        root
    })
}

pub fn in_a_copy(source: &TempDir, program: impl AsRef<std::ffi::OsStr>) -> (TempDir, Command) {
    let copy = TempDir::new().unwrap();
    copy_folder(&source.path().join("crate"), copy.path());
    let mut command = Command::new(program);
    command.current_dir(copy.path()).env_remove("RUST_BACKTRACE");
    // Otherwise noraft seeds its property tests from the clock, and each tool gets other tests.
    command.env("NORAFT_PBT_SEED", "1");
    (copy, command)
}

pub fn copy_folder(from: &Path, to: &Path) {
    assert!(Command::new("cp").arg("-rT").arg(from).arg(to).status().unwrap().success());
}

pub fn time(command: &mut Command) -> f64 {
    let started = Instant::now();
    command.stdout(Stdio::null()).stderr(Stdio::null()).status().unwrap();
    started.elapsed().as_secs_f64()
}

pub fn cargo(folder: &Path, arguments: &[&str]) {
    let output = Command::new(env!("CARGO")).args(arguments).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

pub fn json(path: &Path) -> Option<Value> {
    serde_json::from_slice(&std::fs::read(path).ok()?).ok()
}
