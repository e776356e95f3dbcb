//! Ends the compilers that we start when we end, even by `kill -9`.

use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use crate::Result;

/// Leads a process group, and kills all of it when its input closes.
pub struct Guardian(Child);

impl Guardian {
    pub fn new() -> Result<Self> {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", "read -r _; kill -9 0"]).process_group(0);
        Ok(Self(shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?))
    }

    /// Starts a command that dies, with all that it starts, when this is dropped.
    pub fn spawn(&self, command: &mut Command) -> Result<Child> {
        command
            .process_group(self.0.id() as i32)
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command.spawn().map_err(|error| {
            crate::Error::internal(format!("cannot start {}: {error}", command.get_program().display()))
        })
    }
}

impl Drop for Guardian {
    fn drop(&mut self) {
        // Waiting closes its input first.
        _ = self.0.wait();
    }
}

/// Runs a command to its end. Gives its standard output, or else its standard error.
pub fn output(command: &mut Command) -> Result<Result<String, String>> {
    let guardian = Guardian::new()?;
    let output = guardian.spawn(command)?.wait_with_output()?;
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Ok(if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) })
}
