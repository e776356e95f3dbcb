//! The harness's end of a test program that serves jobs.

use std::ffi::OsString;
use std::io::{BufReader, Read};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use super::confine::Confinement;
use super::environment::is_for_tests;
use crate::protocol::{self, Job, Reader, Recording, Writer};
use crate::{Error, Result};

/// How to start a server.
#[derive(Clone, Debug)]
pub struct Program {
    pub executable: PathBuf,
    /// The file that lists its tests, unless they are compiled in.
    pub listing: Option<PathBuf>,
    pub folder: PathBuf,
    pub environment: Vec<(OsString, OsString)>,
    pub is_optimised: bool,
    /// Whether its tests may share a process though its statics change.
    pub has_harmless_statics: bool,
}

impl Program {
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.executable);
        command
            .args(&self.listing)
            .current_dir(&self.folder)
            .env_clear()
            .envs(self.environment.iter().filter(|(name, _)| is_for_tests(name)).cloned());
        command
    }

    /// What libtest gives a test. An optimised build gets far less, so that recursion which is deep enough
    /// to overflow at the user's profile overflows here too, and is judged again.
    pub fn stack_bytes(&self) -> u64 {
        let set = self.environment.iter().find(|(name, _)| name == "RUST_MIN_STACK");
        let bytes = set.and_then(|(_, bytes)| bytes.to_str()?.parse().ok()).unwrap_or(2 << 20);
        if self.is_optimised { bytes / 16 } else { bytes }
    }
}

pub struct Server {
    process: Child,
    socket: BufReader<UnixStream>,
    pub greeting: Vec<u8>,
}

impl Server {
    pub fn start(program: &Program, temporary: &Path, confinement: &Confinement) -> Result<Self> {
        let (ours, theirs) = UnixStream::pair()?;
        let mut command = program.command();
        command.env("TMPDIR", temporary);
        // In a group of its own it outlives Ctrl-C, for just long enough to kill what its tests started.
        command.process_group(0).stdin(OwnedFd::from(theirs)).stdout(Stdio::null()).stderr(Stdio::piped());
        let process = confinement.spawn(&mut command)?;
        drop(command);
        let mut server = Self { process, socket: BufReader::new(ours), greeting: Vec::new() };
        server.greeting = server.receive()?;
        Ok(server)
    }

    /// One recording for each task up to the first kill, or for all.
    pub fn run(&mut self, job: &Job) -> Result<Vec<Recording>> {
        let mut request = Writer::default();
        job.write(&mut request);
        // If it cannot be sent, the reply fails too and says why.
        _ = protocol::send(self.socket.get_mut(), &request.0);
        let reply = self.receive()?;
        let mut reply = Reader(&reply);
        Ok(std::iter::from_fn(|| (!reply.0.is_empty()).then(|| Recording::read(&mut reply))).collect())
    }

    fn receive(&mut self) -> Result<Vec<u8>> {
        protocol::receive(&mut self.socket).or_else(|_| {
            let status = self.process.wait()?;
            let mut said = String::new();
            self.process.stderr.take().map(|mut stderr| stderr.read_to_string(&mut said));
            Err(Error::internal(format!("a test server ended unexpectedly ({status})\n{}", said.trim_end())))
        })
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.socket.get_ref().shutdown(std::net::Shutdown::Both);
        _ = self.process.wait();
    }
}
