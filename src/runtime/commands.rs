//! Runs tests that are programs of their own: doctests, custom harnesses, and tests under the real libtest.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::Command;

use crate::protocol::{Access, Job, Outcome, Reader};
use crate::server::{self, Tests};
use crate::{seal, sys};

/// For each test, whether it must fail to pass, then a variable to set, its value, and the command's words.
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

    /// The child must start the command, so it is the command that is sealed.
    fn seal(&mut self, access: Access) -> bool {
        access != Access::Sealed
    }

    fn run(&mut self, job: &Job, position: usize) -> Outcome {
        let task = &job.tasks[position];
        let (must_fail, mut words) = self.0[task.test as usize].clone();
        let mut word = || (!words.0.is_empty()).then(|| OsStr::from_bytes(words.bytes()));
        let (variable, value) = (word().unwrap_or_default(), word().unwrap_or_default());
        let mut command = Command::new(word().unwrap_or_default());
        command.args(std::iter::from_fn(word)).envs((!variable.is_empty()).then_some((variable, value)));
        let access = job.access;
        // SAFETY: this process has one thread, so its copy may do anything.
        unsafe {
            command.pre_exec(move || {
                if !seal::seal(access) {
                    sys::kill(sys::getpid(), sys::SIGSYS);
                }
                Ok(())
            })
        };
        // As for a server's child, this signal counts only the second time.
        let mut run = || match command.status() {
            Ok(status) if status.signal() == Some(sys::SIGKILL) => command.status(),
            status => status,
        };
        server::metered(job, task, &mut || match run() {
            Ok(status) if status.signal() == Some(sys::SIGSYS) && access != Access::Full => {
                Outcome::NeedsSystem
            }
            Ok(status) if status.success() != must_fail => Outcome::Passed,
            Ok(_) => Outcome::Failed,
            Err(_) => Outcome::Aborted,
        })
    }
}
