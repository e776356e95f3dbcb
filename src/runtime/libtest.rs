//! Stands in for libtest: the items that `#[test]` expands to, and a runner that serves the harness.

use std::panic::catch_unwind;
use std::process::Termination;

use crate::protocol::{Job, Outcome, RUNNER_MARK, Writer};
use crate::purity::Image;
use crate::server::{self, Tests};
use crate::switch::board;

pub use std::process::ExitCode;

pub use TestFn::*;
pub use TestName::*;

pub struct TestDescAndFn {
    pub desc: TestDesc,
    pub testfn: TestFn,
}

pub struct TestDesc {
    pub name: TestName,
    pub ignore: bool,
    pub ignore_message: Option<&'static str>,
    pub source_file: &'static str,
    pub start_line: usize,
    pub start_col: usize,
    pub end_line: usize,
    pub end_col: usize,
    pub should_panic: ShouldPanic,
    pub compile_fail: bool,
    pub no_run: bool,
    pub test_type: TestType,
}

pub enum TestName {
    StaticTestName(&'static str),
}

pub enum TestFn {
    StaticTestFn(fn() -> Result<(), String>),
}

pub enum ShouldPanic {
    No,
    Yes,
    YesWithMessage(&'static str),
}

pub enum TestType {
    UnitTest,
    IntegrationTest,
    DocTest,
    Unknown,
}

pub fn assert_test_result<T: Termination>(result: T) -> Result<(), String> {
    if result.report() == ExitCode::SUCCESS { Ok(()) } else { Err("the test returned an error".to_owned()) }
}

/// What `main` calls in a project that pins an older compiler, such as Rust 1.95.
pub fn test_main_static(tests: &[&TestDescAndFn]) {
    _ = test_main_env_args(tests);
}

pub fn test_main_env_args(tests: &[&TestDescAndFn]) -> ExitCode {
    if board().is_attached {
        run_as_libtest(tests);
    }
    let has_run_subject_code = board().fuel != 0;
    let mut greeting = Writer(RUNNER_MARK.to_vec());
    greeting.number(has_run_subject_code.into());
    for (number, test) in tests.iter().enumerate() {
        if !test.desc.ignore {
            greeting.number(number as u64);
            greeting.bytes(test.name().as_bytes());
        }
    }
    server::serve(&mut OwnTests { tests, image: None }, &greeting.0)
}

struct OwnTests<'a> {
    tests: &'a [&'a TestDescAndFn],
    image: Option<Image>,
}

impl Tests for OwnTests<'_> {
    fn prepare(&mut self, job: &Job) {
        // Starting a thread changes the standard library's statics: once for good, then alike each time.
        server::on_thread("", job, &mut || {});
        self.image = Image::take();
        server::on_thread("", job, &mut || {});
        if let Some(image) = &mut self.image {
            image.learn_drift();
        }
    }

    fn host(&mut self, _: &Job, work: &mut (dyn FnMut(&mut dyn Tests) + Send)) {
        work(self);
    }

    fn image(&mut self) -> Option<Image> {
        self.image.take()
    }

    fn run(&mut self, job: &Job, position: usize) -> Outcome {
        let task = &job.tasks[position];
        let test = self.tests[task.test as usize];
        let mut result = Ok(());
        let outcome = server::metered(job, task, &mut || {
            server::on_thread(test.name(), job, &mut || result = test.run());
            if result.is_ok() { Outcome::Passed } else { Outcome::Failed }
        });
        if let Err(message) = result {
            server::explain(job, &message);
        }
        outcome
    }
}

impl TestDescAndFn {
    fn name(&self) -> &'static str {
        let StaticTestName(name) = self.desc.name;
        name
    }

    fn run(&self) -> Result<(), String> {
        let StaticTestFn(test) = self.testfn;
        let panic = match (catch_unwind(test), &self.desc.should_panic) {
            (Ok(result), ShouldPanic::No) => return result,
            (Ok(_), _) => return Err("the test did not panic".to_owned()),
            (Err(panic), _) => panic,
        };
        let message = server::panic_message(&*panic);
        match self.desc.should_panic {
            ShouldPanic::Yes => Ok(()),
            ShouldPanic::YesWithMessage(part) if message.is_some_and(|text| text.contains(part)) => Ok(()),
            _ => Err(message.unwrap_or("the test panicked").to_owned()),
        }
    }
}

/// Some tests start their own program again, with libtest's arguments, to run in a process of their own.
fn run_as_libtest(tests: &[&TestDescAndFn]) -> ! {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let has = |flag: &str| args.iter().any(|arg| arg == flag);
    let takes_value = ["--test-threads", "--color", "--format", "--skip"];
    let mut filters = Vec::new();
    for (index, arg) in args.iter().enumerate() {
        if !arg.starts_with('-') && (index == 0 || !takes_value.contains(&args[index - 1].as_str())) {
            filters.push(arg.as_str());
        }
    }
    let job = Job { stack_bytes: 2 << 20, ..Job::default() };
    let mut has_failed = false;
    for test in tests {
        let name = test.name();
        let is_named = |filter: &&str| if has("--exact") { name == *filter } else { name.contains(filter) };
        if (filters.is_empty() || filters.iter().any(is_named))
            && (has("--include-ignored") || has("--ignored") == test.desc.ignore)
        {
            server::on_thread(name, &job, &mut || has_failed |= test.run().is_err());
        }
    }
    std::process::exit(if has_failed { 101 } else { 0 })
}
