//! `mutarena init`: starts a subject from a crate and its diagrams.

use std::path::{Path, PathBuf};

use super::progress::Terminal;
use super::{print, print_diagnostic};
use crate::Result;
use crate::init::{self, Request, Started};

#[derive(clap::Args)]
pub struct Args {
    /// The package's folder, or with --crate the folder for the subject
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Study this published crate
    #[arg(long = "crate", value_name = "NAME@VERSION", value_parser = published)]
    published: Option<(String, String)>,
    /// Cargo features to turn on
    #[arg(short = 'F', long, value_name = "NAME,...", value_delimiter = ',')]
    features: Vec<String>,
    /// Draft charts of these types alone, and look for no diagrams
    #[arg(long = "type", value_name = "NAME,...", value_delimiter = ',')]
    types: Vec<String>,
}

pub fn run(Args { path, published, features, types }: Args) -> Result<()> {
    let request = Request { folder: path, published, features, types };
    let Started { files, left } = init::init(&request, &Terminal::new())?;
    left.iter().for_each(print_diagnostic);
    let mut text: String =
        files.iter().map(|(path, holds)| format!("Wrote {}: {holds}\n", path.display())).collect();
    let place = if request.folder == Path::new(".") {
        String::new()
    } else {
        format!(" {}", request.folder.display())
    };
    let errors = left.iter().filter(|it| it.is_error()).count();
    text += &match (left.len(), errors) {
        (0, _) => format!("Nothing is left to bind. Next: mutarena run{place}\n"),
        (all, 0) => {
            format!("Left for you, listed above: {all}.  Next: mutarena run{place}\n")
        }
        (all, _) => {
            format!(
                "Left for you, listed above: {all}. Mend the errors, then: mutarena check {}\n",
                request.folder.display()
            )
        }
    };
    print(&text)
}

fn published(text: &str) -> Result<(String, String), &'static str> {
    let parts = text.split_once('@').filter(|(name, version)| !name.is_empty() && !version.is_empty());
    let (name, version) = parts.ok_or("expected a name and an exact version, as in `interchange@0.3.3`")?;
    Ok((name.to_owned(), version.to_owned()))
}
