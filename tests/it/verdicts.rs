//! No shortcut changes a verdict: shared processes, stacks, budgets and flaky tests.

use mutarena::analyze::Cell;

use crate::sandbox::Sandbox;

const ARITHMETIC: &str = "--operators arithmetic,assignment --no-doctests";

fn library(source: &str) -> Sandbox {
    Sandbox::new(&[("src/lib.rs", source)])
}

#[test]
fn no_test_sees_what_another_left_behind() {
    let sandbox = library(
        r#"use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
        pub fn idle(a: i32) -> i32 { a + 1 } // survived: `+` with `-`
        static COUNT: AtomicU32 = AtomicU32::new(0);
        static LIST: std::sync::Mutex<Vec<u8>> = std::sync::Mutex::new(Vec::new());
        thread_local!(static SEEN: std::cell::Cell<bool> = std::cell::Cell::new(false));
        macro_rules! twice {
            ($a:ident $b:ident $body:block) => { #[test] fn $a() { idle(1); $body } #[test] fn $b() { idle(1); $body } };
        }
        twice!(a_static b_static { assert_eq!(COUNT.fetch_add(1, SeqCst), 0) });
        twice!(c_heap d_heap { let mut list = LIST.lock().unwrap(); list.push(1); assert_eq!(list.len(), 1) });
        twice!(e_local f_local { assert!(!SEEN.replace(true)) });
        twice!(g_env h_env { assert!(std::env::var("LEFT").is_err()); std::env::set_var("LEFT", "1") });
        twice!(i_file j_file { std::fs::File::create_new("left").unwrap(); std::fs::remove_file("Cargo.toml").unwrap() });
        twice!(k_temporary l_temporary { std::fs::create_dir(std::env::temp_dir().join("left")).unwrap() });
        twice!(m_folder n_folder { std::env::set_current_dir("src").unwrap() });
        twice!(o_thread p_thread { assert_eq!(COUNT.load(SeqCst), 0); std::thread::spawn(|| loop { COUNT.store(1, SeqCst); std::thread::yield_now() }); });
        "#,
    );
    let results = sandbox.check_marks(ARITHMETIC);
    assert_eq!((results.tests.len(), &results.caveats[..]), (16, &[][..]));
}

#[test]
fn tests_run_as_libtest_would_run_them() {
    library(
        r#"pub fn in_thread(a: i32) -> i32 { a + 1 } // killed: `+` with `-`
        pub async fn in_future(a: i32) -> i32 { a + 1 } // killed: `+` with `-`
        pub fn in_second_process(a: i32) -> i32 { a + 1 } // killed: `+` with `-`
        pub fn leave(a: i32) { if a + 1 == 0 { std::process::exit(0) } } // killed: `+` with `-`
        pub fn abort(a: i32) { if a + 1 == 0 { std::process::abort() } } // killed: `+` with `-`
        pub fn complain(a: i32) { let seats = a + 1; panic!("{seats} seats") } // killed: `+` with `-`
        #[test] fn threads() { assert_eq!(std::thread::spawn(|| in_thread(1)).join().unwrap(), 2) }
        #[test] fn futures() {
            use std::{future::Future, task::{Context, Poll, Waker}};
            assert_eq!(std::pin::pin!(in_future(1)).poll(&mut Context::from_waker(Waker::noop())), Poll::Ready(2));
        }
        #[test] #[ignore] fn inner() { assert_eq!(in_second_process(1), 2) }
        #[test] fn starts_itself() {
            let mut own = std::process::Command::new(std::env::current_exe().unwrap());
            assert!(own.args(["--ignored", "--exact", "inner"]).status().unwrap().success());
        }
        #[test] fn stays() { leave(1); abort(1) }
        #[test] #[should_panic(expected = "2 seats")] fn complains() { complain(1) }
        mod surroundings {
            #[test] fn are_cargos() {
                assert_eq!(std::thread::current().name(), Some("surroundings::are_cargos"));
                assert_eq!(std::env::current_dir().unwrap().to_str(), Some(env!("CARGO_MANIFEST_DIR")));
                assert_eq!(std::env::var("CARGO_PKG_NAME").unwrap(), "sample");
                std::hint::black_box(&[1u8; 1 << 20]);
            }
        }"#,
    )
    .check_marks(ARITHMETIC);
}

const BUDGETS: &str = r#"
    pub fn find(wanted: u32) -> bool {
        let mut found = false;
        for at in 0..1_000_000 {
            found |= at == wanted;
            if found { return true; } // survived: `found` with `false`
        }
        found
    }
    pub fn drain(mut level: u64) {
        while level > 0 { // timeout: `level > 0` with `true`
            level = level.saturating_sub(1);
        }
    }
    pub fn is_done(left: u32) -> bool {
        if left == 0 { true } else { false } // killed: `left == 0` with `false`
    }
    pub fn wait(is_ready: bool) {
        if !is_ready { std::thread::park(); } // timeout: `!is_ready` with `true`
    }
    #[test] fn finds() { assert!(find(3)) }
    #[test] fn drains() { _ = std::panic::catch_unwind(|| drain(3)) }
    #[test] fn a_spins() { while !is_done(0) {} }
    #[test] fn b_checks() { for _ in 0..100_000 {} assert!(is_done(0)) }
    #[test] fn waits() { wait(true) }"#;

#[test]
fn only_a_true_hang_is_a_timeout_and_a_kill_outranks_it() {
    let sandbox = library(
        &BUDGETS
            .replace("        if !is_ready {", "        // if !is_ready {")
            .replace("// timeout: `!is", ""),
    );
    sandbox.check_marks("--operators condition,loop --no-doctests");
    library(BUDGETS).check_marks("--operators condition,loop --no-doctests --first-kill");
}

#[test]
fn a_deadlock_is_a_timeout_but_a_wait_that_will_end_is_not() {
    library(
        r#"use std::sync::{mpsc, Mutex};
        use std::time::Duration;
        pub fn lock(times: u32) {
            let mutex = Mutex::new(());
            let _guards: Vec<_> = (0..times * 1).map(|_| mutex.lock()).collect(); // timeout: `*` with `+`
        }
        pub fn pause(millis: u64) -> Duration { Duration::from_millis(millis - 40) } // survived: `-` with `+`
        #[test] fn locks() { lock(1) }
        #[test] fn waits() {
            let (_sender, receiver) = mpsc::channel::<()>();
            std::thread::spawn(move || { _ = receiver.recv_timeout(pause(40)); std::thread::sleep(pause(40)) }).join().unwrap()
        }"#,
    )
    .check_marks(ARITHMETIC);
}

#[test]
fn output_is_discarded_unless_a_test_turns_it_elsewhere() {
    library(
        r#"use std::io::{Read, Write};
        use std::os::fd::AsRawFd;
        extern "C" { fn dup2(from: i32, to: i32) -> i32; }
        pub fn say(a: i32) { let said = a + 1; write!(std::io::stderr(), "{said}").unwrap() } // killed: `+` with `-`
        #[test] fn is_ignored() { say(1) }
        #[test] fn is_heard() {
            let ((mut from, to), mut heard) = (std::io::pipe().unwrap(), [0]);
            unsafe { dup2(to.as_raw_fd(), 2) };
            say(1);
            from.read_exact(&mut heard).unwrap();
            assert_eq!(&heard, b"2");
        }"#,
    )
    .check_marks(ARITHMETIC);
}

#[test]
fn skipped_tests_neither_fail_nor_kill() {
    let sandbox = library(
        "pub fn sum(a: i32) -> i32 { a + 1 } // survived: `+` with `-`
        #[test] fn calls() { sum(1); }
        mod slow { #[test] fn checks() { assert_eq!(super::sum(1), 2) } #[test] fn fails() { panic!() } }",
    );
    sandbox.write("mutarena.toml", "skip-tests = ['slow::', 'misspelt']");
    assert_eq!(
        sandbox.check_marks(ARITHMETIC).caveats,
        [
            "Tests left out for `slow::` in `skip-tests`: 2.",
            "Tests left out for `misspelt` in `skip-tests`: 0."
        ]
    );
}

#[test]
fn tests_get_the_subjects_variables() {
    let sandbox = library(
        r#"pub fn sum(a: i32) -> i32 { a + 1 } // killed: `+` with `-`
        #[test] fn is_seeded() { assert_eq!(std::env::var("SEED").unwrap(), sum(6).to_string()) }"#,
    );
    sandbox.write("mutarena.toml", "test-env.SEED = '7'");
    sandbox.check_marks(ARITHMETIC);
}

#[test]
fn deep_recursion_is_judged_at_the_users_profile_even_when_tests_are_optimised() {
    let results = library(
        "pub fn depth(n: u64) -> u64 { if n == 0 { 0 } else { depth(n.wrapping_sub(1)).wrapping_add(1) } }
        pub fn overflows(n: u64) -> u64 { depth(n / 400) } // killed: `/` with `*`
        pub fn fits(n: u64) -> u64 { depth(n / 100) } // survived: `/` with `*`
        pub fn heavy(n: u64) -> u64 { (0..n).fold(0, |sum, at| sum + at % 2) } // killed: `+` with `-`
        #[test] fn recurses() { overflows(400); fits(100); }
        #[test] fn works() { assert_eq!(heavy(30_000_000), 15_000_000) }",
    )
    .check_marks(ARITHMETIC);
    assert_eq!(results.tests.len(), 2);
}

#[test]
fn code_that_runs_before_main_is_judged() {
    library(
        r#"use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
        static SEED: AtomicU32 = AtomicU32::new(0);
        fn seed(a: u32) -> u32 { a + 2 } // killed: `+` with `-`
        fn spare(a: u32) -> u32 { a * 2 } // survived: `*` with `/`
        fn small(a: u32) -> u32 { a + 7 } // killed: `+` with `-`
        extern "C" fn start() { spare(5); small(1); SEED.store(seed(5), SeqCst) }
        #[used] #[unsafe(link_section = ".init_array")] static START: extern "C" fn() = start;
        #[test] fn is_seeded() { assert_eq!(SEED.load(SeqCst), 7) }"#,
    )
    .check_marks(ARITHMETIC);
}

#[test]
fn failing_tests_stop_the_run_by_name() {
    let source = "pub fn sum(a: i32) -> i32 { a + 1 }
        #[test] fn wrong() { assert_eq!(sum(1), 3, \"off by one\") }
        #[test] fn right() {}
        #[test] fn leaves() { std::process::exit(0) }";
    let exit = library(source)
        .mutarena("run")
        .expect(3, &["2 tests fail", "src/lib.rs::wrong", "off by one", "::leaves"]);
    assert!(!exit.stderr.contains("::right"));
}

#[test]
fn a_flaky_test_is_named_and_decides_nothing() {
    let sandbox = library(
        r#"pub fn sum(a: i32) -> i32 { a + 1 } // unreached: `+` with `-`
        #[test] fn every_third_time() {
            let path = concat!(env!("CARGO_MANIFEST_DIR"), "/target/tmp/count");
            let count = std::fs::read(path).unwrap_or_default().len() + 1;
            std::fs::write(path, vec![0; count]).unwrap();
            assert!(sum(1) == 2 && count % 3 != 0);
        }"#,
    );
    let results = sandbox.check_marks(ARITHMETIC);
    assert_eq!(results.caveats, ["Flaky, so it decides nothing: src/lib.rs::every_third_time."]);
}

#[test]
fn a_test_that_is_killed_from_outside_runs_again() {
    library(
        r#"/// ```
        /// if sample::once(3) == 2 { sample::be_killed_once("doctest") }
        /// ```
        pub fn once(a: i32) -> i32 { a + 1 } // survived: `+` with `-`
        pub fn always(a: i32) -> i32 { a + 1 } // killed: `+` with `-`
        pub fn be_killed() { _ = std::process::Command::new("sh").args(["-c", "kill -9 $PPID"]).status() }
        pub fn be_killed_once(name: &str) {
            let path = format!(concat!(env!("CARGO_MANIFEST_DIR"), "/target/tmp/{}"), name);
            if std::fs::create_dir(path).is_ok() { be_killed() }
        }
        #[test] fn unlucky() { if once(3) == 2 { be_killed_once("test") } }
        #[test] fn doomed() { if always(3) == 2 { be_killed() } }"#,
    )
    .check_marks("--operators arithmetic --jobs 1");
}

#[test]
fn verify_agrees_with_a_right_run_and_catches_a_wrong_one() {
    let sandbox = library(
        "pub fn width() -> usize {
            let mut items = Vec::new();
            items.push(1u8);
            items.push(2);
            std::mem::size_of_val(&items[..]) / items.len()
        }
        #[test] fn is_one_byte() { assert_eq!(width(), 1) }",
    );
    sandbox.run("--operators missing-statement,arithmetic --no-doctests");
    sandbox.mutarena("verify").expect(0, &["mutants agree"]);

    let out = sandbox.path("mutarena.out");
    let mut run = mutarena::experiment::Run::open(&out).unwrap();
    let rows = &mut run.subjects[0].results.matrix.rows;
    rows.fill(mutarena::analyze::Row::Judged([Cell::Hung].into_iter().collect()));
    run.save(&out).unwrap();
    sandbox.mutarena("verify").expect(1, &["is a hang in the run, and a pass compiled alone"]);

    sandbox.replace("src/lib.rs", "push(2)", "push(3)");
    sandbox.mutarena("verify").expect(2, &["changed since this run"]);
}

/// The real libtest is the fallback, which gives the same verdicts and so would hide that ours no longer fits.
#[test]
fn our_runner_fits_what_this_compiler_makes_of_tests() {
    let source = r#"pub fn sum(a: i32) -> i32 { a + 1 } // killed: `+` with `-`
        #[test] fn sums() { assert_eq!(sum(1), 2) }
        #[test] fn is_served() { assert_eq!(std::env::args().count(), 1, "libtest would be given a name") }"#;
    Sandbox::new(&[("src/lib.rs", source)]).check_marks("--operators arithmetic");
}
