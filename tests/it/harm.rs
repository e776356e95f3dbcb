//! Whatever mutants make tests do, the user's files and machine come to no harm.

use std::process::Stdio;

use crate::sandbox::{Sandbox, eventually, files_under};

const CONDITIONS: &str = "--operators condition --no-doctests";

/// Where the kernel cannot confine, a run says so, and these claims are not made.
fn is_confined(stderr: &str) -> bool {
    !stderr.contains("no Landlock")
}

#[test]
fn the_users_files_are_never_written() {
    let sandbox =
        Sandbox::new(&[("notes.txt", "mine"), ("../beside.txt", "mine"), ("../behind-link.txt", "mine")]);
    std::os::unix::fs::symlink(sandbox.path("../behind-link.txt"), sandbox.path("link")).unwrap();
    let source = format!(
        r#"pub fn tidy(is_forced: bool) {{
            if is_forced {{
                for path in [{:?}, "notes.txt", "../beside.txt", "link"] {{
                    _ = std::fs::write(path, "lost");
                    _ = std::fs::remove_file(path);
                }}
            }}
        }}
        #[test] fn tidies() {{ tidy(false) }}"#,
        sandbox.path("notes.txt")
    );
    sandbox.write("src/lib.rs", &source);
    let before = files_under(&sandbox.path(""));
    let exit = sandbox.mutarena(&format!("run {CONDITIONS} --out ../out")).expect(0, &[]);
    if is_confined(&exit.stderr) {
        assert_eq!(files_under(&sandbox.path("")), before);
        assert_eq!(["notes.txt", "../beside.txt", "link"].map(|path| sandbox.read(path)), ["mine"; 3]);
    }
}

#[test]
fn a_test_that_fails_only_when_confined_names_the_setting() {
    let sandbox = Sandbox::new(&[("../logs/keep", "")]);
    let source = format!(
        "pub fn sign(a: i32) -> i32 {{ if a < 0 {{ -1 }} else {{ 1 }} }}
        #[test] fn logs() {{ std::fs::write({:?}, sign(1).to_string()).unwrap() }}",
        sandbox.path("../logs/sign")
    );
    sandbox.write("src/lib.rs", &source);
    let exit = sandbox.mutarena(&format!("run {CONDITIONS}"));
    if is_confined(&exit.stderr) {
        exit.expect(3, &["src/lib.rs::logs", "writable = "]);
    }
    sandbox.write("mutarena.toml", "writable = [\"../logs\"]");
    sandbox.run(CONDITIONS);
}

#[test]
fn tests_that_clash_or_flood_cause_no_false_kill() {
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let source = format!(
        r#"pub fn idle(a: i32) -> i32 {{ if a > 0 {{ 1 }} else if a < -1 {{ 2 }} else {{ 3 }} }} // survived: with
        pub fn talk(is_loud: bool) {{
            if is_loud {{ for _ in 0..2000 {{ println!("{{}}", " ".repeat(60_000)); }} }} // survived: with `true`
        }}
        fn hold() {{ idle(0); std::thread::sleep(std::time::Duration::from_millis(10)) }}
        #[test] fn port() {{ let _held = std::net::TcpListener::bind("127.0.0.1:{port}").unwrap(); hold() }}
        #[test] fn path() {{ std::fs::create_dir("lock").unwrap(); hold(); std::fs::remove_dir("lock").unwrap() }}
        #[test] fn talks() {{ talk(false) }}"#
    );
    Sandbox::new(&[("src/lib.rs", &source)]).check_marks(&format!("{CONDITIONS} --jobs 4"));
}

/// The processes that have this word among their arguments.
fn processes_with(word: &str) -> usize {
    let commands = std::fs::read_dir("/proc")
        .unwrap()
        .filter_map(|entry| std::fs::read(entry.ok()?.path().join("cmdline")).ok());
    commands.filter(|command| String::from_utf8_lossy(command).contains(word)).count()
}

#[test]
fn no_process_outlives_a_run_even_a_killed_one() {
    let seconds = format!("300.{}", std::process::id());
    let source = format!(
        r#"pub fn sign(a: i32) -> i32 {{ if a < 0 {{ -1 }} else {{ 1 }} }}
        #[test] fn leaves_a_child() {{
            sign(1);
            let mut child = std::process::Command::new("setsid").args(["sleep", "{seconds}"]).spawn().unwrap();
            if std::env::var("STAY").is_ok() {{ child.wait().unwrap(); }}
        }}"#
    );
    let sandbox = Sandbox::new(&[("src/lib.rs", &source)]);
    sandbox.run(CONDITIONS);
    assert_eq!(processes_with(&seconds), 0);

    let sleeps_in_build = format!(
        "fn main() {{ std::process::Command::new(\"sleep\").arg(\"{seconds}\").status().unwrap(); }}"
    );
    for build_script in ["fn main() {}", &sleeps_in_build] {
        sandbox.write("build.rs", build_script);
        let mut run = sandbox
            .command(&format!("run {CONDITIONS}"))
            .env("STAY", "1")
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        assert!(eventually(|| processes_with(&seconds) > 0));
        run.kill().unwrap();
        run.wait().unwrap();
        let ours = sandbox.path("").parent().unwrap().to_str().unwrap().to_owned();
        assert!(eventually(|| processes_with(&seconds) + processes_with(&ours) == 0));
    }
}
