//! Follows `docs/tutorial.md` block by block. It fetches published crates, so `.ci/tutorial` runs it.

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use crate::sandbox::Sandbox;

#[test]
#[ignore = "needs the registry"]
fn the_tutorial_does_what_it_says() {
    let (sandbox, mut commands) = (Sandbox::new(&[]), 0);
    let mut events = Parser::new(include_str!("../../docs/tutorial.md"));
    while let Some(event) = events.next() {
        let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) = event else { continue };
        let lines = events
            .by_ref()
            .map_while(|it| if let Event::Text(text) = it { Some(text.to_string()) } else { None });
        let block: String = lines.collect();
        match Vec::from_iter(info.split(' '))[..] {
            ["console"] => {
                run(&sandbox, &block);
                commands += 1;
            }
            ["diff", file] => edit(&sandbox, file, &block),
            [_, file] if sandbox.path(file).exists() => assert_shows(&sandbox.read(file), &block),
            [_, file] => sandbox.write(file, &block),
            _ => panic!("the block `{info}` is not followed"),
        }
    }
    assert!(commands > 0);
}

fn run(sandbox: &Sandbox, block: &str) {
    let (command, shown) = block.strip_prefix("$ mutarena ").unwrap().split_once('\n').unwrap();
    let exit = sandbox.mutarena(command).expect(if shown.starts_with("error") { 3 } else { 0 }, &[]);
    assert_shows(&(exit.stderr + &exit.stdout), shown);
}

/// Hunks are parted by `@@`.
fn edit(sandbox: &Sandbox, file: &str, diff: &str) {
    for hunk in diff.split("@@\n") {
        let without = |sign| -> String {
            hunk.split_inclusive('\n').filter(|line| !line.starts_with(sign)).map(|line| &line[1..]).collect()
        };
        sandbox.replace(file, &without('+'), &without('-'));
    }
}

/// The page's lines must be there in order, whatever their spacing. `…` stands for others.
fn assert_shows(text: &str, excerpt: &str) {
    let mut lines = text.lines();
    for wanted in excerpt.lines().filter(|line| !["", "…"].contains(&line.trim())) {
        assert!(
            lines.any(|line| line.split_whitespace().eq(wanted.split_whitespace())),
            "no `{wanted}` in:\n{text}"
        );
    }
}
