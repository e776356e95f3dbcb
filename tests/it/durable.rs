//! A kill, a full disk or a second run beside the first loses nothing and spoils nothing.

use std::fs;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use mutarena::experiment::Run;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::sandbox::{Exit, Sandbox, eventually, files_under};

const RUN: &str = "run --operators condition --no-doctests";
const STORED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/stored-run-1");
const STORED_DEMO: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/stored-demo-1");

/// A library of some thirty mutants, whose one test does `first` and then kills a few.
fn library(first: &str) -> Sandbox {
    let bands: String = (0..16).map(|at| format!("if a == {at} {{ n += 1 }}\n")).collect();
    let source = format!(
        "pub fn count(a: i32) -> i32 {{ let mut n = 0;\n{bands} n }}
        #[test] fn counts() {{ {first}; assert!(count(3) >= 1) }}"
    );
    Sandbox::new(&[("src/lib.rs", &source), ("../tmp/keep", "")])
}

/// Without the seeded fault that fills the memory, which would take most of the time.
pub fn quick_door() -> Sandbox {
    let sandbox = Sandbox::of_fixture("door");
    fs::remove_file(sandbox.path("mutants/sample/eats.patch")).unwrap();
    sandbox
}

/// With a temporary folder of the sandbox's own.
fn command(sandbox: &Sandbox, arguments: &str) -> Command {
    let mut command = sandbox.command(arguments);
    command.env("TMPDIR", sandbox.path("../tmp"));
    command
}

fn start(command: &mut Command) -> Child {
    command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

/// Runs the command from a shell script, as its `"$@"`.
fn from_script(shell: &[&str], script: &str, command: &Command) -> Exit {
    let mut outer = Command::new(shell[0]);
    outer.args(&shell[1..]).args(["-c", script, "sh"]).arg(command.get_program()).args(command.get_args());
    outer.envs(command.get_envs().map(|(name, value)| (name, value.unwrap())));
    Exit::of(outer.current_dir(command.get_current_dir().unwrap()))
}

#[test]
fn an_interrupted_run_resumes_where_it_was_and_leaves_no_litter() {
    let sandbox = library(
        r#"use std::io::Write;
        let folder = std::path::PathBuf::from(std::env::var("LOGS").unwrap());
        let mut log = std::fs::File::options().append(true).open(folder.join("runs")).unwrap();
        log.write_all(b".").unwrap();
        std::thread::sleep(std::time::Duration::from_millis(20));
        let runs = if folder.join("stall").exists() { log.metadata().unwrap().len() } else { 0 };
        assert!(runs != 30, "as if the signal that ends the job had come to the test first");
        if runs > 30 { std::thread::park() }"#,
    );
    sandbox.write("mutarena.toml", "writable = [\"../logs\"]");
    let run = |options: &str| {
        sandbox.write("../logs/runs", "");
        let mut command = command(&sandbox, &format!("{RUN} --jobs 1 {options}"));
        command.env("LOGS", sandbox.path("../logs"));
        command
    };
    let runs = || sandbox.read("../logs/runs").len();
    sandbox.write("../logs/stall", "");
    for (options, signal) in [("--no-cache", "-KILL"), ("", "-INT")] {
        let mut child = start(run(options).env("SLURM_JOB_ID", "1"));
        assert!(eventually(|| runs() > 30));
        let refused = command(&sandbox, RUN).output().unwrap();
        assert!(String::from_utf8_lossy(&refused.stderr).contains("another run of mutarena is writing"));
        assert!(Command::new("kill").args([signal, &child.id().to_string()]).status().unwrap().success());
        // A job that a shell runs in the background ignores Ctrl-C.
        _ = child.kill();
        assert!(!child.wait().unwrap().success());
    }
    fs::remove_file(sandbox.path("../logs/stall")).unwrap();
    Exit::of(run("").env("SLURM_JOB_ID", "2").env("OLDPWD", "/")).expect(0, &["reusing "]);
    let resumed = runs();
    Exit::of(&mut run("--no-cache --out ../plain")).expect(0, &[]);
    assert!(resumed + 10 <= runs(), "{resumed} runs of the test on resuming, and {} in all", runs());
    sandbox.assert_same_files("mutarena.out", "../plain");
    assert_eq!(fs::read_dir(sandbox.path("../tmp")).unwrap().count(), 1);
}

#[test]
#[ignore = "slow: .ci/durable runs it"]
fn runs_killed_at_twenty_random_moments_end_as_a_plain_run_does() {
    let sandbox = quick_door();
    sandbox.write("../tmp/keep", "");
    let slow = "#[test] fn opens() { std::thread::sleep(std::time::Duration::from_millis(15)); \
                assert_eq!(format!(\"{:?}\", limit(3)), \"3\") }";
    let extra =
        format!("pub fn limit(a: i32) -> i32 {{ if a > 9 {{ a - 9 }} else {{ a * 1 + 0 }} }}\n{slow}");
    sandbox.write("src/lib.rs", &format!("{}\n{extra}", sandbox.read("src/lib.rs")));
    let run = |options: &str| command(&sandbox, &format!("run --no-doctests --repeat 3 {options}"));
    let started = Instant::now();
    Exit::of(&mut run("--no-cache --out ../plain")).expect(0, &[]);
    let (whole, mut rng) = (started.elapsed(), ChaCha8Rng::seed_from_u64(8));
    let (mut kills, mut is_midway) = (0, false);
    while kills < 20 || is_midway {
        let mut child = start(&mut run(""));
        let moment = Instant::now() + whole.mul_f64(rng.random_range(0.0..1.0));
        while (kills == 20 || Instant::now() < moment) && child.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_millis(2));
        }
        child.kill().unwrap();
        let code = child.wait().unwrap().code();
        is_midway = code.is_none();
        if is_midway {
            kills += 1;
            for file in files_under(&sandbox.path("../plain")).iter().filter(|it| !it.ends_with(".mutarena"))
            {
                let [ours, plain] =
                    ["mutarena.out", "../plain"].map(|it| fs::read(sandbox.path(it).join(file)).ok());
                assert!(ours.is_none() || ours == plain, "{} is not whole", file.display());
            }
        } else {
            assert_eq!(code, Some(0), "after {kills} kills");
            sandbox.assert_same_files("mutarena.out", "../plain");
            // The next series of kills starts from nothing.
            ["mutarena.out", "../cache"].iter().for_each(|it| fs::remove_dir_all(sandbox.path(it)).unwrap());
        }
    }
}

#[test]
fn out_keeps_what_is_not_ours_and_holds_one_run_only() {
    let sandbox = Sandbox::new(&[("src/lib.rs", ""), ("mine/summary.md", "mine")]);
    for command in ["run", "demo", &format!("report {STORED}")] {
        sandbox
            .mutarena(&format!("{command} --out mine"))
            .expect(2, &["`summary.md`, which mutarena did not make"]);
    }
    assert_eq!(files_under(&sandbox.path("mine")).len(), 1);
    assert_eq!(sandbox.read("mine/summary.md"), "mine");

    sandbox.mutarena(&format!("report {STORED_DEMO} --out ours")).expect(0, &[]);
    sandbox.mutarena(&format!("report {STORED} --out fresh")).expect(0, &[]);
    assert!(files_under(&sandbox.path("ours")).len() > files_under(&sandbox.path("fresh")).len());
    ["ours", "fresh"].iter().for_each(|folder| sandbox.write(&format!("{folder}/charts/mine.svg"), "mine"));
    fs::remove_file(sandbox.path("ours/run.mutarena")).unwrap();
    fs::remove_file(sandbox.path("ours/summary.md")).unwrap();
    std::os::unix::fs::symlink("../mine/summary.md", sandbox.path("ours/summary.md")).unwrap();
    sandbox.mutarena(&format!("report {STORED} --out ours")).expect(0, &[]);
    sandbox.assert_same_files("ours", "fresh");
    assert_eq!(sandbox.read("mine/summary.md"), "mine");
}

#[test]
fn results_that_cannot_all_be_written_leave_the_earlier_ones() {
    let sandbox = Sandbox::new(&[]);
    for folder in ["ours", "before"] {
        sandbox.mutarena(&format!("report {STORED} --out {folder}")).expect(0, &[]);
        fs::remove_file(sandbox.path(folder).join(Run::FILE)).unwrap();
    }
    let report = sandbox.command(&format!("report {STORED_DEMO} --out ours"));
    from_script(&["sh"], r#"trap "" XFSZ; ulimit -f 8; exec "$@""#, &report).expect(4, &["make room"]);
    sandbox.assert_same_files("ours", "before");
}

#[test]
fn a_build_that_lacks_space_or_is_killed_makes_no_mutant_unviable() {
    let source = "pub const fn pick(a: bool) -> usize { if a { 1 } else { 2 } }
        pub static ROW: [u8; pick(true)] = [0; pick(true)];
        #[test] fn counts() { assert_eq!(ROW.len(), 1) }";
    let compiler = r#"#!/bin/sh
        if [ -e "$0.full" ] && grep -qs 'if false' src/lib.rs; then
            echo 'error: failed to write: No space left on device (os error 28)' >&2; exit 1
        fi
        if grep -qs 'if false' src/lib.rs && mkdir "$0.killed" 2>/dev/null; then kill -9 $$; fi
        exec "$@""#;
    let sandbox = Sandbox::new(&[("src/lib.rs", source), ("../rustc", compiler), ("../rustc.full", "")]);
    fs::set_permissions(sandbox.path("../rustc"), std::os::unix::fs::PermissionsExt::from_mode(0o755))
        .unwrap();
    let run = || Exit::of(sandbox.command(RUN).env("RUSTC_WRAPPER", sandbox.path("../rustc")));
    run().expect(4, &["the disk is full", "make room"]);
    assert!(!sandbox.path("mutarena.out").exists());
    fs::remove_file(sandbox.path("../rustc.full")).unwrap();
    run().expect(0, &[]);
    assert!(sandbox.path("../rustc.killed").exists());
    assert_eq!(
        crate::sandbox::verdicts(&sandbox.results(), "src/lib.rs".as_ref(), 1, &["`false`"]),
        ["killed"]
    );
}

#[test]
#[ignore = "mounts a file system in a namespace of its own: .ci/durable runs it"]
fn a_disk_that_fills_at_any_stage_gives_no_wrong_verdict() {
    // From its 20th run, the test finds that something else has left less room than it needs.
    let sandbox = library(
        r#"use std::io::Write;
        let disk = std::path::PathBuf::from(std::env::var("XDG_CACHE_HOME").unwrap());
        let mut log = std::fs::File::options().append(true).create(true).open(disk.join("runs")).unwrap();
        log.write_all(b".").unwrap();
        if log.metadata().unwrap().len() == 20 { _ = std::fs::write(disk.join("other"), vec![1; 50 << 20]) }
        let path = std::env::temp_dir().join("large");
        let written = std::fs::write(&path, vec![1; 50 << 20]);
        _ = std::fs::remove_file(path);
        written.unwrap()"#,
    );
    sandbox.write("mutarena.toml", "writable = [\"../cache\"]");
    fs::create_dir(sandbox.path("../cache")).unwrap();
    let script = r#"mount -t tmpfs tmpfs ../cache || exit
        for size in 256k 1m 3m 6m 100m; do
            mount -o remount,size=$size ../cache
            "$@" 2>../said
            [ $? = 4 ] && grep -q 'make room' ../said || { echo "with $size:"; cat ../said; exit 1; }
        done
        [ -e ../cache/other ] && mount -o remount,size=500m ../cache && "$@""#;
    let run = format!("{RUN} --jobs 1");
    from_script(&["unshare", "--map-root-user", "--mount", "sh"], script, &sandbox.command(&run))
        .expect(0, &["reusing "]);
    sandbox.mutarena(&format!("{run} --no-cache --out ../plain")).expect(0, &[]);
    sandbox.assert_same_files("mutarena.out", "../plain");
}

#[test]
fn shards_at_once_do_not_clash_over_a_port_or_the_cache() {
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let sandbox = library(&format!(
        "let _held = std::net::TcpListener::bind(\"127.0.0.1:{port}\").unwrap();
        std::thread::sleep(std::time::Duration::from_millis(15))"
    ));
    let shards =
        [1, 2].map(|it| start(&mut command(&sandbox, &format!("{RUN} --shard {it}/2 --out shards/{it}"))));
    assert_eq!(shards.map(|mut shard| shard.wait().unwrap().code()), [Some(0); 2]);
    sandbox.mutarena("report shards/1 shards/2").expect(0, &[]);
    let score = sandbox.results().score();
    assert_eq!((score.detected, score.total), (1, 32));
    assert_eq!(fs::read_dir(sandbox.path("../tmp")).unwrap().count(), 1);
}
