//! Finds the doctests in the programs that rustdoc builds, from what is printed when each is made to "fail".

use super::cargo::Transcript;
use super::guardian::Guardian;
use super::project::Project;
use super::server::Program;
use super::survey::TestCommand;
use crate::diagnostic::Diagnostic;
use crate::error::ErrorKind;
use crate::{Error, Result};

/// From edition 2024, rustdoc merges doctests into one program. For each, that starts the program in this variable,
/// with the doctest's number in the next.
const MERGED_PROGRAM: &str = "RUSTDOC_DOCTEST_BIN_PATH";
const MERGED_NUMBER: &str = "RUSTDOC_DOCTEST_RUN_NB_TEST";

/// `id` is what the program's note-taker printed to rustdoc.
pub fn of_program(
    project: &Project,
    program: &Program,
    id: &str,
    rustdoc: &Transcript,
) -> Result<Vec<TestCommand>> {
    let code = fs_err::read(&program.executable)?;
    if memchr::memmem::find(&code, MERGED_PROGRAM.as_bytes()).is_some() {
        return merged(project, program);
    }
    let said = rustdoc.lines.iter().position(|line| line.strip_prefix("mutarena-doctest ") == Some(id));
    let heading = |line: &String| Some(line.strip_prefix("---- ")?.strip_suffix(" stdout ----")?.to_owned());
    let name = rustdoc.lines[..said.unwrap_or(0)].iter().rev().find_map(heading);
    // Only a `should_panic` doctest passes by failing, and so goes unnamed.
    let must_fail = name.is_none();
    let name = name.unwrap_or_else(|| format!("{} - should panic", place_in_symbols(&code)));
    Ok(vec![TestCommand {
        name,
        must_fail,
        variable: Default::default(),
        words: vec![program.executable.clone().into()],
    }])
}

/// Fails for the doctests that rustdoc could not compile, or could when it should not.
pub fn check_compiled(doctests: &Transcript) -> Result<()> {
    let text = doctests.lines.join("\n");
    let reports = text.split("\n---- ").skip(1).filter(|report| !report.contains("mutarena-doctest "));
    let names: Vec<&str> = reports.filter_map(|report| Some(report.split_once(" stdout ----")?.0)).collect();
    let error = Diagnostic::error("doctests fail without any mutant")
        .note(names.join("\n"))
        .note("`--no-doctests` leaves them out");
    if names.is_empty() { Ok(()) } else { Err(Error::new(ErrorKind::Original, error)) }
}

fn merged(project: &Project, program: &Program) -> Result<Vec<TestCommand>> {
    let numbers = program.executable.with_extension("numbers");
    let script = format!("#!/bin/sh\necho \"${MERGED_NUMBER}\" >>\"$MUTARENA_NUMBERS\"\nexit 1\n");
    fs_err::write(&numbers, "")?;
    let mut command = program.command();
    command.env(MERGED_PROGRAM, project.cargo.tool("number-taker", &script)?);
    // One at a time, so that numbers and names come in the same order.
    command.env("MUTARENA_NUMBERS", &numbers).env("RUST_TEST_THREADS", "1");
    let guardian = Guardian::new()?;
    let printed = guardian.spawn(&mut command)?.wait_with_output()?.stdout;
    let printed = String::from_utf8_lossy(&printed);
    let results = printed.lines().filter_map(|line| line.strip_prefix("test ")?.rsplit_once(" ... "));
    let started =
        results.filter(|(name, result)| !result.starts_with("ignored") && !name.ends_with(" - compile"));
    let test = |((name, result), number): ((&str, &str), &str)| TestCommand {
        name: name.to_owned(),
        must_fail: result == "ok",
        variable: [MERGED_NUMBER, number].map(str::to_owned),
        words: vec![program.executable.clone().into()],
    };
    Ok(started.zip(fs_err::read_to_string(numbers)?.lines()).map(test).collect())
}

/// rustdoc names the function around a doctest after its file and line.
fn place_in_symbols(code: &[u8]) -> String {
    const PREFIX: &[u8] = b"_doctest_main_";
    let start = memchr::memmem::find(code, PREFIX).map_or(code.len(), |at| at + PREFIX.len());
    let name = code[start..].iter().take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_');
    let name: String = name.map(|&byte| char::from(byte)).collect();
    name.rsplit_once('_').map_or("a doctest", |(place, _)| place).to_owned()
}
