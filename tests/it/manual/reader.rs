//! Does what a page says, block by block, in a copy of the checkout.

use std::path::Path;

use mutarena::experiment::{Options, Plan};

use super::page::{Command, Example, Page};
use crate::sandbox::{Exit, Sandbox};

/// The commands that cannot run as they are written, each with what runs in its place.
pub const STAND_INS: [(&str, &str); 7] = [
    ("cargo run --release -- demo", "mutarena demo"),
    // It runs these tests.
    ("cargo test", ""),
    // `.ci/install` installs from a folder and from a git URL.
    ("cargo install --locked --path .", ""),
    ("cargo install --locked --git \"$URL\" mutarena", ""),
    // The copy holds no source of mutarena.
    (
        "cargo run --example criterion -- subjects/question-checker",
        "cd \"$CHECKOUT\"; cargo run -q --example criterion -- subjects/question-checker",
    ),
    // The copy has two of the subjects.
    (
        "cargo run --release -- run study.toml --publish reports",
        "mutarena run study.toml --publish reports --repeat 1 --operators paper --guided-steps 100",
    ),
    // The workflow's matrix, and its artifacts on a fresh machine.
    (
        "mutarena run --shard ${{ matrix.shard }}/${{ strategy.job-total }}",
        "rm -r mutarena.out; for k in 1 2 3 4; do mutarena run --shard $k/4 --out shards/shard-$k; done",
    ),
];

pub struct Reader<'a> {
    sandbox: &'a Sandbox,
    page: &'a Page,
    /// Where `cd` has led, from the sandbox's root and with a final slash.
    folder: String,
}

impl<'a> Reader<'a> {
    pub fn follow(page: &'a Page, sandbox: &'a Sandbox) {
        let mut reader = Self { sandbox, page, folder: String::new() };
        for (at, example) in page.examples.iter().enumerate() {
            let later = &page.examples[at + 1..];
            match example {
                Example::File { path, text } => reader.show_or_write(path, text, later),
                Example::Addition { path, text } => {
                    let path = reader.folder.clone() + path;
                    sandbox.write(&path, &format!("{}\n{text}", sandbox.read(&path)));
                    assert!(reader.load(&path), "{}: nothing reads {path}", page.path);
                }
                Example::Edit { path, diff } => reader.edit(path, diff),
                Example::Commands(_) | Example::Workflow { .. } => {
                    example.commands().iter().for_each(|command| reader.run(command))
                }
                Example::Drawing => {}
            }
        }
    }

    fn run(&mut self, Command { line, shown }: &Command) {
        let stand_in = STAND_INS.iter().find(|(written, _)| written == line);
        let exit = Exit::of(
            self.sandbox.bash(stand_in.map_or(line, |it| it.1)).current_dir(self.sandbox.path(&self.folder)),
        );
        let printed = exit.stderr + &exit.stdout;
        let code = if shown.starts_with("error: the original") { 3 } else { 0 };
        assert_eq!(exit.code, code, "{}: `{line}` printed:\n{printed}", self.page.path);
        self.assert_shows(&printed, shown);
        if let Some(folder) = line.strip_prefix("cd ") {
            self.folder += &format!("{folder}/");
        }
    }

    fn show_or_write(&self, path: &str, text: &str, later: &[Example]) {
        let path = self.folder.clone() + path;
        if self.sandbox.path(&path).exists() {
            return self.assert_shows(&self.sandbox.read(&path), text);
        }
        self.sandbox.write(&path, text);
        // Or a mistyped name would turn an excerpt into a file that nothing looks at.
        let stem = Path::new(&path).file_stem().unwrap().to_str().unwrap();
        let is_used = self.load(&path) || later.iter().any(|example| example.mentions(stem));
        assert!(is_used, "{}: nothing reads {path}", self.page.path);
    }

    /// Gives a model, a binding or an experiment to its reader. False for other files.
    fn load(&self, path: &str) -> bool {
        let check = |path: &Path| {
            let exit = self.sandbox.mutarena(&format!("check ./{}", path.display())).expect(0, &[]);
            exit.stderr
        };
        let file = Path::new(path);
        match file.extension().and_then(|it| it.to_str()) {
            _ if file.ends_with("mutarena.toml") => drop(check(file.parent().unwrap())),
            Some("toml") => {
                let plan = Plan::read(&self.sandbox.path(path), Options::default(), |_| false);
                plan.unwrap_or_else(|error| panic!("{}: {error}", self.page.path));
            }
            Some("puml" | "mmd" | "md") => {
                let remarks = check(file);
                assert!(!remarks.contains("warning"), "{}: {remarks}", self.page.path);
            }
            _ => return false,
        }
        true
    }

    fn edit(&self, path: &str, diff: &str) {
        for hunk in diff.split("@@\n") {
            let without = |sign| -> String {
                hunk.split_inclusive('\n')
                    .filter(|line| !line.starts_with(sign))
                    .map(|line| &line[1..])
                    .collect()
            };
            self.sandbox.replace(&(self.folder.clone() + path), &without('+'), &without('-'));
        }
    }

    /// The page's lines must be there in order, whatever their spacing. `…` stands for others.
    fn assert_shows(&self, text: &str, excerpt: &str) {
        let mut lines = text.lines();
        for wanted in excerpt.lines().filter(|line| !["", "…"].contains(&line.trim())) {
            let is_there = lines.any(|line| line.split_whitespace().eq(wanted.split_whitespace()));
            assert!(is_there, "{}: no `{wanted}` in:\n{text}", self.page.path);
        }
    }
}
