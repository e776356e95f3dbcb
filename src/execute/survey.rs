//! Finds a project's own tests, by having cargo "run" each test program through a script that only takes notes.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use cargo_metadata::Artifact;

use super::cargo::Transcript;
use super::doctests;
use super::pool::Case;
use super::project::Project;
use super::runtime::is_for_wrapping;
use super::server::{Program, Server};
use crate::protocol::{Access, RUNNER_MARK, Reader, Writer};
use crate::{Error, Result};

/// The tests of one build.
#[derive(Default)]
pub struct Survey {
    pub programs: Vec<Program>,
    pub tests: Vec<(String, Case)>,
    /// For each program that has our runner and is not optimised.
    pub targets: Vec<Option<Target>>,
}

#[derive(Clone)]
pub struct Target {
    /// Cargo's, for building it.
    pub flag: String,
    /// Of its program, less what every program has.
    pub bytes: u64,
}

/// A test that is a program of its own.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct TestCommand {
    pub name: String,
    pub must_fail: bool,
    /// To set for it, if not empty, and its value.
    pub variable: [String; 2],
    pub words: Vec<OsString>,
}

impl TestCommand {
    /// Runs one test of a program that takes libtest's arguments.
    fn only(program: &Program, file: &str, name: String) -> Self {
        Self {
            name: format!("{file}::{name}"),
            must_fail: false,
            variable: Default::default(),
            words: vec![program.executable.clone().into(), "--exact".into(), name.into()],
        }
    }
}

/// How cargo or rustdoc started a program.
struct Launch {
    id: String,
    program: Program,
}

/// A doctest's program is kept, since rustdoc deletes it. It "fails", so that rustdoc prints its id under its name.
const RUNNER: &str = r#"#!/bin/sh
note="$MUTARENA_NOTES/$$"
program=$1
case $1 in "$CARGO_TARGET_DIR"/*) ;; *) program=$note.doctest; ln "$1" "$program" 2>/dev/null || cp "$1" "$program" ;; esac
{ printf '%s\0' "$PWD" "$program"; cat /proc/$$/environ; } >"$note.launch"
[ "$program" = "$1" ] || { echo "mutarena-doctest $$"; exit 1; }
"#;

const EMPTY_PROGRAM_BYTES: u64 = 550_000;

/// Every binary with libtest in it holds this part of its help text.
const LIBTEST_MARK: &[u8] = b"exclude-should-panic";

impl Survey {
    /// Makes a `cargo test` command take notes in place of running tests. Gives the folder of the notes.
    pub fn prepare(project: &Project, command: &mut Command, name: &str) -> Result<PathBuf> {
        let notes = project.workshop.empty_folder(&format!("tools/{name}"))?;
        let runner = project.cargo.tool("note-taker", RUNNER)?;
        command
            .arg("--no-fail-fast")
            .arg("--config")
            .arg(format!("target.{}.runner=[{runner:?}]", project.host));
        command.env("MUTARENA_NOTES", &notes);
        Ok(notes)
    }

    pub fn add_targets(&mut self, project: &Project, notes: &Path, transcript: &Transcript) -> Result<()> {
        let artifact = |launch: &Launch| {
            let is_launched = |artifact: &&Artifact| {
                artifact.executable.as_ref().is_some_and(|path| *path == launch.program.executable)
            };
            transcript.artifacts.iter().find(is_launched)
        };
        let mut targets: Vec<_> =
            launches(notes)?.into_iter().filter_map(|launch| Some((artifact(&launch)?, launch))).collect();
        targets.sort_by_key(|(artifact, _)| (&artifact.target.src_path, &artifact.target.name));
        for (artifact, Launch { program, .. }) in targets {
            let file =
                project.workspace.relative(artifact.target.src_path.as_std_path()).display().to_string();
            let code = fs_err::read(&program.executable)?;
            let holds = |mark| memchr::memmem::find(&code, mark).is_some();
            if holds(LIBTEST_MARK) {
                self.add_commands(project, &program, libtest_tests(&program, &file)?)?;
            } else if holds(RUNNER_MARK) {
                self.add_served(project, &file, program, artifact)?;
            } else {
                let whole = TestCommand {
                    name: file,
                    must_fail: false,
                    variable: Default::default(),
                    words: vec![program.executable.clone().into()],
                };
                self.add_commands(project, &program, vec![whole])?;
            }
        }
        Ok(())
    }

    pub fn add_doctests(&mut self, project: &Project, notes: &Path, transcript: &Transcript) -> Result<()> {
        let mut groups: Vec<(Program, Vec<TestCommand>)> = Vec::new();
        for Launch { id, program } in launches(notes)? {
            let tests = doctests::of_program(project, &program, &id, transcript)?;
            let is_alike = |other: &Program| {
                (&other.folder, &other.environment) == (&program.folder, &program.environment)
            };
            match groups.iter_mut().find(|(other, _)| is_alike(other)) {
                Some((_, group)) => group.extend(tests),
                None => groups.push((program, tests)),
            }
        }
        groups.iter_mut().for_each(|(_, tests)| tests.sort());
        groups.sort_by(|a, b| a.1.cmp(&b.1));
        groups.into_iter().try_for_each(|(program, tests)| self.add_commands(project, &program, tests))
    }

    fn add_served(
        &mut self,
        project: &Project,
        file: &str,
        program: Program,
        artifact: &Artifact,
    ) -> Result<()> {
        let server = Server::start(&program, &project.workshop.kept_folder("tmp")?, &project.confinement)?;
        let mut greeting = Reader(&server.greeting[RUNNER_MARK.len()..]);
        let runs_code_before_main = greeting.number() != 0;
        let mut tests = Vec::new();
        while !greeting.0.is_empty() {
            tests.push((greeting.number() as u32, String::from_utf8_lossy(greeting.bytes()).into_owned()));
        }
        // A server has run its constructors before it is told of any mutant.
        if runs_code_before_main {
            let commands = tests.into_iter().map(|(_, name)| TestCommand::only(&program, file, name));
            return self.add_commands(project, &program, commands.collect());
        }
        for (test, name) in tests {
            self.add_test(format!("{file}::{name}"), test, Access::Sealed);
        }
        let target = &artifact.target;
        let kind = [
            (target.is_test(), "--test"),
            (target.is_bin(), "--bin"),
            (target.is_example(), "--example"),
            (target.is_bench(), "--bench"),
        ];
        let flag =
            kind.into_iter().find_map(|(is_kind, flag)| is_kind.then(|| format!("{flag}={}", target.name)));
        let bytes = fs_err::metadata(&program.executable)?.len().saturating_sub(EMPTY_PROGRAM_BYTES);
        let target = Target { flag: flag.unwrap_or("--lib".to_owned()), bytes };
        self.targets.push((artifact.profile.opt_level == "0").then_some(target));
        self.programs.push(program);
        Ok(())
    }

    fn add_commands(&mut self, project: &Project, like: &Program, tests: Vec<TestCommand>) -> Result<()> {
        let mut listing = Writer::default();
        for (number, TestCommand { name, must_fail, variable, words }) in tests.into_iter().enumerate() {
            let mut command = Writer::default();
            variable.iter().for_each(|part| command.bytes(part.as_bytes()));
            words.iter().for_each(|word| command.bytes(word.as_bytes()));
            listing.number(must_fail.into());
            listing.bytes(&command.0);
            self.add_test(name, number as u32, Access::Reading);
        }
        let path = project.scratch().join(format!("commands-{}", self.programs.len()));
        fs_err::write(&path, listing.0)?;
        self.targets.push(None);
        self.programs.push(Program {
            executable: project.runtime.launcher.clone(),
            listing: Some(path),
            ..like.clone()
        });
        Ok(())
    }

    fn add_test(&mut self, name: String, test: u32, access: Access) {
        self.tests.push((name, Case::new(self.programs.len(), test, access)));
    }
}

fn launches(notes: &Path) -> Result<Vec<Launch>> {
    let mut launches = Vec::new();
    for entry in fs_err::read_dir(notes)? {
        let path = entry?.path();
        let Some(id) = path.file_name().and_then(OsStr::to_str).and_then(|name| name.strip_suffix(".launch"))
        else {
            continue;
        };
        let note = fs_err::read(&path)?;
        let mut fields = note.split(|&byte| byte == 0);
        let mut path = || PathBuf::from(OsStr::from_bytes(fields.next().unwrap_or_default()));
        let (folder, executable) = (path(), path());
        let variable = |field: &[u8]| {
            let (name, value) = field.split_at(memchr::memchr(b'=', field)?);
            Some((OsStr::from_bytes(name).to_owned(), OsStr::from_bytes(&value[1..]).to_owned()))
        };
        let is_ours = |name: &OsStr| name.as_bytes().starts_with(b"MUTARENA_") || is_for_wrapping(name);
        let mut environment: Vec<_> =
            fields.filter_map(variable).filter(|(name, _)| !is_ours(name)).collect();
        environment.sort();
        let program = Program {
            executable,
            listing: None,
            folder,
            environment,
            is_optimised: false,
            has_harmless_statics: false,
        };
        launches.push(Launch { id: id.to_owned(), program });
    }
    Ok(launches)
}

/// The tests that libtest would run, each with the command that runs it alone.
fn libtest_tests(program: &Program, file: &str) -> Result<Vec<TestCommand>> {
    let list = |extra: &[&str]| -> Result<Vec<String>> {
        let listed =
            super::guardian::output(program.command().args(["--list", "--format=terse"]).args(extra))?;
        let listed = listed.map_err(|said| {
            Error::internal(format!("cannot list the tests of {}\n{said}", program.executable.display()))
        })?;
        Ok(listed.lines().filter_map(|line| line.strip_suffix(": test")).map(str::to_owned).collect())
    };
    let ignored = list(&["--ignored"])?;
    let command = |name| TestCommand::only(program, file, name);
    Ok(list(&[])?.into_iter().filter(|name| !ignored.contains(name)).map(command).collect())
}
