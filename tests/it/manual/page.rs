//! The README and the pages under `docs/`, taken apart.

use std::path::Path;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::sandbox::files_under;

#[derive(Default)]
pub struct Page {
    pub path: String,
    pub examples: Vec<Example>,
    pub links: Vec<String>,
    pub anchors: Vec<String>,
    /// The code within sentences and tables.
    pub spans: Vec<String>,
}

/// A fenced block, whose first line says which kind it is. A second word there is not rendered.
pub enum Example {
    /// `sh`, or `console` with output.
    Commands(Vec<Command>),
    /// `yaml`: a GitHub workflow, with its `run` steps.
    Workflow { text: String, steps: Vec<Command> },
    /// `LANGUAGE PATH`: an excerpt if the file is there, and otherwise a new file.
    File { path: String, text: String },
    /// `LANGUAGE +PATH`: more lines for the end of a file.
    Addition { path: String, text: String },
    /// `diff PATH`, with `@@` between hunks.
    Edit { path: String, diff: String },
    /// `text` with arrows, which claims no output.
    Drawing,
}

pub struct Command {
    pub line: String,
    pub shown: String,
}

impl Page {
    pub fn all() -> Vec<Self> {
        let docs = files_under(Path::new("docs")).into_iter().map(|file| format!("docs/{}", file.display()));
        let paths = docs.filter(|path| path.ends_with(".md")).chain(["README.md".into()]);
        paths.map(|path| Self::read(&path)).collect()
    }

    pub fn read(path: &str) -> Self {
        let source = fs_err::read_to_string(path).unwrap();
        let (mut page, mut text) = (Self { path: path.into(), ..Self::default() }, String::new());
        let mut info = String::new();
        for event in Parser::new_ext(&source, Options::ENABLE_TABLES) {
            match event {
                Event::Start(Tag::CodeBlock(kind)) => {
                    let CodeBlockKind::Fenced(words) = kind else {
                        panic!("{path} has a block without a fence")
                    };
                    (info, text) = (words.to_string(), String::new());
                }
                Event::End(TagEnd::CodeBlock) => page.examples.push(
                    Example::new(&info, &text)
                        .unwrap_or_else(|| panic!("{path}: nothing checks the block `{info}`:\n{text}")),
                ),
                Event::Start(Tag::Heading { .. }) => text.clear(),
                Event::End(TagEnd::Heading(_)) => page.anchors.push(anchor(&text)),
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.to_string())
                }
                Event::Text(part) => text += &part,
                Event::Code(span) => {
                    text += &span;
                    page.spans.push(span.to_string());
                }
                _ => {}
            }
        }
        page
    }

    pub fn commands(&self) -> impl Iterator<Item = &Command> {
        self.examples.iter().flat_map(Example::commands)
    }
}

impl Example {
    fn new(info: &str, block: &str) -> Option<Self> {
        let text = block.to_owned();
        Some(match Vec::from_iter(info.split(' '))[..] {
            ["sh"] => Self::Commands(block.replace("\\\n", "").lines().map(Command::new).collect()),
            ["console"] => {
                Self::Commands(block.strip_prefix("$ ")?.split("\n$ ").map(Command::new).collect())
            }
            ["yaml"] if block.contains("\njobs:\n") => {
                let steps = block.lines().filter_map(|line| line.split_once(" run: "));
                Self::Workflow { steps: steps.map(|(_, line)| Command::new(line)).collect(), text }
            }
            ["text"] if block.contains('▶') => Self::Drawing,
            ["diff", path] => Self::Edit { path: path.into(), diff: text },
            [_, path] => match path.strip_prefix('+') {
                Some(path) => Self::Addition { path: path.into(), text },
                None => Self::File { path: path.into(), text },
            },
            _ => return None,
        })
    }

    pub fn commands(&self) -> &[Command] {
        match self {
            Self::Commands(commands) | Self::Workflow { steps: commands, .. } => commands,
            _ => &[],
        }
    }

    pub fn mentions(&self, name: &str) -> bool {
        match self {
            Self::File { text, .. } | Self::Addition { text, .. } | Self::Edit { diff: text, .. } => {
                text.contains(name)
            }
            _ => self.commands().iter().any(|it| it.line.contains(name) || it.shown.contains(name)),
        }
    }
}

impl Command {
    /// From a line, which may end in a comment, and the output below it.
    fn new(text: &str) -> Self {
        let (line, shown) = text.split_once('\n').unwrap_or((text, ""));
        let line = line.split_once(" # ").map_or(line, |(line, _)| line);
        Self { line: line.trim().into(), shown: shown.into() }
    }
}

/// As GitHub makes it.
fn anchor(heading: &str) -> String {
    heading
        .to_lowercase()
        .replace(|it: char| !it.is_alphanumeric() && !" -_".contains(it), "")
        .replace(' ', "-")
}
