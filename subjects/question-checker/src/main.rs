//! The question checker at a terminal.

use std::io::{self, Write};

use question_checker::Checker;

fn main() -> io::Result<()> {
    let mut checker = Checker::new();
    let mut out = io::stdout();

    while !checker.session().is_open() {
        let Some(id) = ask("Id:")? else { return Ok(()) };
        if !checker.accounts().contains(&id) {
            writeln!(out, "No account has that id.")?;
            continue;
        }
        let Some(password) = ask("Password:")? else { return Ok(()) };
        if !checker.login(&id, &password) {
            writeln!(out, "That password is wrong.")?;
        }
    }

    while let Some(question) = checker.question() {
        let Some(reply) = ask(&format!("{question} ="))? else { return Ok(()) };
        match reply.parse() {
            Ok(value) if checker.answer(value) == Some(true) => writeln!(out, "Right.")?,
            Ok(_) => writeln!(out, "Wrong.")?,
            Err(_) => writeln!(out, "Please type a whole number.")?,
        }
    }

    writeln!(out, "\n{}", checker.review().join("\n"))?;
    if let Some(grade) = checker.result() {
        writeln!(out, "Result: {grade}")?;
    }
    checker.logout();
    Ok(())
}

/// Shows a prompt and reads the reply, or `None` at the end of the input.
fn ask(prompt: &str) -> io::Result<Option<String>> {
    let mut out = io::stdout();
    write!(out, "{prompt} ")?;
    out.flush()?;
    let line = io::stdin().lines().next().transpose()?;
    Ok(line.map(|line| line.trim().to_owned()))
}
