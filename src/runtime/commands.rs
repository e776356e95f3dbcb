//! Runs tests that are programs of their own: doctests, custom harnesses, and tests under the real libtest.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::process::Command;

use crate::protocol::{Job, Outcome, Reader};
use crate::server::{self, Tests};

/// Each test's words, and whether it must fail to pass.
struct Commands(Vec<(bool, Reader<'static>)>);

/// Serves the commands listed in the file that the first argument names.
pub fn main() -> ! {
    let mut list = server::read_argument();
    let mut commands = Vec::new();
    while !list.0.is_empty() {
        commands.push((list.number() != 0, Reader(list.bytes())));
    }
    server::serve(&mut Commands(commands), &[])
}

impl Tests for Commands {
    fn host(&mut self, _: &Job, work: &mut (dyn FnMut(&mut dyn Tests) + Send)) {
        work(self);
    }

    fn run(&mut self, job: &Job, position: usize) -> Outcome {
        let task = &job.tasks[position];
        let (must_fail, mut words) = self.0[task.test as usize].clone();
        let mut command = Command::new(OsStr::from_bytes(words.bytes()));
        while !words.0.is_empty() {
            command.arg(OsStr::from_bytes(words.bytes()));
        }
        server::metered(job, task, &mut || match command.status() {
            Ok(status) if status.success() != must_fail => Outcome::Passed,
            Ok(_) => Outcome::Failed,
            Err(_) => Outcome::Aborted,
        })
    }
}
