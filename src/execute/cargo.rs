//! Runs cargo in the working copy.

use std::collections::BTreeSet;
use std::io::{BufReader, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use cargo_metadata::diagnostic::{Diagnostic as CompilerMessage, DiagnosticLevel};
use cargo_metadata::{Artifact, BuildScript, Message, Metadata};
use cargo_platform::Cfg;
use serde::{Deserialize, Serialize};

use super::guardian::{self, Guardian};
use super::runtime::Runtime;
use super::{environment, room};
use crate::diagnostic::Diagnostic;
use crate::error::ErrorKind;
use crate::protocol::Role;
use crate::{Error, Result};

/// Cargo's own flags for choosing packages and features.
#[derive(Clone, Debug, Default, PartialEq, Eq, clap::Args, Serialize, Deserialize)]
#[command(next_help_heading = "Packages and features")]
#[serde(default)]
pub struct CargoFlags {
    /// Mutate and test only this package
    #[arg(short, long, value_name = "NAME")]
    pub package: Vec<String>,
    /// Mutate and test every package of the workspace, which is the default at its root
    #[arg(long, conflicts_with = "package")]
    pub workspace: bool,
    /// Leave out this package
    #[arg(long, value_name = "NAME")]
    pub exclude: Vec<String>,
    /// Turn on these features, separated by commas or spaces
    #[arg(short = 'F', long, value_name = "FEATURES")]
    pub features: Vec<String>,
    /// Turn on every feature
    #[arg(long)]
    pub all_features: bool,
    /// Leave the default features off
    #[arg(long)]
    pub no_default_features: bool,
}

pub struct Cargo {
    /// In the working copy.
    pub folder: PathBuf,
    pub target: PathBuf,
    /// For files that we hand to cargo.
    pub tools: PathBuf,
    pub flags: CargoFlags,
}

/// A package as one part of a build has it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Resolved {
    pub name: String,
    pub version: String,
    pub is_by_path: bool,
    pub features: BTreeSet<String>,
}

/// What a build said and made.
#[derive(Default)]
pub struct Transcript {
    pub is_success: bool,
    /// It was stopped, since the compiler was evaluating something that would not end.
    pub is_endless: bool,
    was_signalled: bool,
    pub errors: Vec<CompilerMessage>,
    pub has_slow_constant: bool,
    pub artifacts: Vec<Artifact>,
    pub scripts: Vec<BuildScript>,
    /// The lines of standard output that are not cargo's messages.
    pub lines: Vec<String>,
    pub stderr: String,
}

/// When to give up on a build.
#[derive(Clone, Copy)]
pub struct Patience {
    pub time: Duration,
    pub with_slow_constants: bool,
}

impl Cargo {
    pub fn command(&self, subcommand: &str) -> Command {
        let mut command = program();
        environment::settle(&mut command, &self.tools);
        command.arg(subcommand).current_dir(&self.folder).env("PWD", &self.folder);
        command.env("CARGO_TERM_COLOR", "never");
        command.env("CARGO_TARGET_DIR", &self.target).env("CARGO_BUILD_BUILD_DIR", &self.target);
        command
    }

    /// A command for these packages, with the user's features.
    pub fn command_for(&self, subcommand: &str, packages: &[String]) -> Command {
        let mut command = self.command(subcommand);
        command.args(packages.iter().map(|package| format!("--package={package}")));
        command.args(self.flags.features.iter().map(|features| format!("--features={features}")));
        command.args(self.flags.all_features.then_some("--all-features"));
        command.args(self.flags.no_default_features.then_some("--no-default-features"));
        command
    }

    /// A command that compiles, through the wrapper and without debug information.
    pub fn build_command(
        &self,
        subcommand: &str,
        packages: &[String],
        role: Role,
        runtime: &Runtime,
    ) -> Command {
        let mut command = self.command_for(subcommand, packages);
        runtime.wrap(command.arg("--message-format=json"), role);
        command.env("CARGO_PROFILE_DEV_DEBUG", "0").env("CARGO_PROFILE_TEST_DEBUG", "0");
        command
    }

    /// The path of a script of ours.
    pub fn tool(&self, name: &str, script: &str) -> Result<PathBuf> {
        let path = self.tools.join(name);
        if !path.exists() {
            fs_err::write(&path, script)?;
            fs_err::set_permissions(&path, PermissionsExt::from_mode(0o755))?;
        }
        Ok(path)
    }

    pub fn metadata(&self, with_dependencies: bool) -> Result<Metadata> {
        let mut command = self.command("metadata");
        command.arg("--format-version=1").args((!with_dependencies).then_some("--no-deps"));
        let json = answer(&mut command, ErrorKind::Input, "cargo cannot read the project")?;
        serde_json::from_str(&json)
            .map_err(|error| Error::internal(format!("cannot read cargo's metadata: {error}")))
    }

    /// The packages in a build of these packages' tests, along these kinds of edges.
    pub fn tree(&self, packages: &[String], edges: &str) -> Result<BTreeSet<Resolved>> {
        let mut command = self.command_for("tree", packages);
        command.args(["--prefix=none", "--format={f}|{p}", "--edges", edges]);
        let resolved = |line: &str| {
            let (features, package) = line.split_once('|')?;
            let mut words = package.split(' ');
            Some(Resolved {
                name: words.next()?.to_owned(),
                version: words.next()?.strip_prefix('v')?.to_owned(),
                is_by_path: package.contains(" (/"),
                features: features.split(',').filter(|it| !it.is_empty()).map(str::to_owned).collect(),
            })
        };
        let printed = answer(&mut command, ErrorKind::Input, "cargo cannot resolve the project")?;
        Ok(printed.lines().filter_map(resolved).collect())
    }

    /// The target's cfgs and those of the user's flags. An empty crate is asked, so that nothing is built.
    pub fn cfgs(&self) -> Result<Vec<Cfg>> {
        let manifest = self.empty_crate("cfgs", "")?;
        let mut command = self.command("rustc");
        command
            .arg("--manifest-path")
            .arg(&manifest)
            .env("CARGO_TARGET_DIR", manifest.with_file_name("target"));
        command.env_remove("CARGO_BUILD_BUILD_DIR").args(["--quiet", "--", "--print=cfg"]);
        let printed = answer(&mut command, ErrorKind::Original, "cargo cannot run the compiler")?;
        Ok(printed.lines().filter_map(|line| line.parse().ok()).collect())
    }

    /// Writes a package with no code and these dependencies, and gives its manifest.
    pub fn empty_crate(&self, name: &str, dependencies: &str) -> Result<PathBuf> {
        let manifest = self.tools.join(name).join("Cargo.toml");
        fs_err::create_dir_all(self.tools.join(name))?;
        fs_err::write(manifest.with_file_name("lib.rs"), "")?;
        let package = format!("name = \"mutarena-{name}\"\nedition = \"2021\"");
        fs_err::write(
            &manifest,
            format!(
                "[package]\n{package}\n[lib]\npath = \"lib.rs\"\n[workspace]\n[dependencies]\n{dependencies}\n"
            ),
        )?;
        Ok(manifest)
    }
}

impl Transcript {
    /// A build that was signalled from outside says nothing of the source, so it gets a second try.
    pub fn of(command: &mut Command, patience: Option<Patience>) -> Result<Self> {
        let first = Self::of_one_try(command, patience)?;
        if first.was_signalled { Self::of_one_try(command, patience) } else { Ok(first) }
    }

    fn of_one_try(command: &mut Command, patience: Option<Patience>) -> Result<Self> {
        let guardian = Guardian::new()?;
        let mut child = guardian.spawn(command)?;
        let (stdout, stderr) = (child.stdout.take(), child.stderr.take());
        let (sender, messages) = mpsc::channel();
        std::thread::spawn(move || {
            let stream = stdout.into_iter().flat_map(|stdout| Message::parse_stream(BufReader::new(stdout)));
            stream.map_while(Result::ok).try_for_each(|message| sender.send(message).ok())
        });
        let stderr = std::thread::spawn(move || {
            let mut bytes = Vec::new();
            stderr.map(|mut stderr| stderr.read_to_end(&mut bytes));
            String::from_utf8_lossy(&bytes).into_owned()
        });
        let mut transcript = Self::default();
        let started = Instant::now();
        while !transcript.is_endless {
            match messages
                .recv_timeout(patience.map_or(Duration::MAX, |it| it.time.saturating_sub(started.elapsed())))
            {
                Ok(message) => transcript.note(message),
                Err(mpsc::RecvTimeoutError::Timeout) => transcript.is_endless = true,
                Err(mpsc::RecvTimeoutError::Disconnected) => break,
            }
            transcript.is_endless |=
                transcript.has_slow_constant && patience.is_some_and(|it| !it.with_slow_constants);
        }
        transcript.is_success = !transcript.is_endless && child.wait()?.success();
        drop(guardian);
        let has_no_code = child.wait()?.code().is_none();
        transcript.stderr = stderr.join().unwrap_or_default();
        // As cargo reports the end of a compiler, and as the compiler does that of a linker.
        let names_signal = |text: &String| text.contains("signal: ");
        let unplaced = transcript.errors.iter().filter(|error| error.spans.is_empty());
        transcript.was_signalled = !transcript.is_success
            && !transcript.is_endless
            && (has_no_code
                || unplaced.map(|error| &error.message).chain([&transcript.stderr]).any(names_signal));
        room::check_transcript(&transcript).map(|()| transcript)
    }

    /// All that a user needs to see why it failed.
    pub fn failure(&self) -> String {
        let mut rendered: Vec<&str> =
            self.errors.iter().filter_map(|error| error.rendered.as_deref()).collect();
        let mut seen = BTreeSet::new();
        rendered.retain(|text| seen.insert(*text));
        if rendered.is_empty() {
            without_progress(&self.stderr)
        } else {
            rendered.concat().trim_end().to_owned()
        }
    }

    fn note(&mut self, message: Message) {
        match message {
            Message::CompilerArtifact(artifact) => self.artifacts.push(artifact),
            Message::BuildScriptExecuted(script) => self.scripts.push(script),
            Message::TextLine(line) => self.lines.push(line),
            Message::CompilerMessage(said) => match said.message.level {
                DiagnosticLevel::Error | DiagnosticLevel::Ice => self.errors.push(said.message),
                _ => {
                    self.has_slow_constant |=
                        said.message.message.contains("constant evaluation is taking a long time")
                }
            },
            _ => {}
        }
    }
}

pub fn program() -> Command {
    Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()))
}

fn answer(command: &mut Command, kind: ErrorKind, problem: &str) -> Result<String> {
    guardian::output(command)?.or_else(|said| {
        room::check_complaints(&said)?;
        Err(Error::new(kind, Diagnostic::error(problem).note(without_progress(&said))))
    })
}

fn without_progress(stderr: &str) -> String {
    stderr[stderr.find("error").unwrap_or(0)..].trim_end().to_owned()
}
