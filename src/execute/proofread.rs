//! Puts a file of tests into the working copy, and tidies it until rustfmt and clippy have nothing to say.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;

use cargo_metadata::Message;
use cargo_metadata::diagnostic::{Diagnostic as Remark, DiagnosticLevel, DiagnosticSpan};

use super::guardian::Guardian;
use super::project::Project;
use crate::code::{self, CrateKind, CrateRoot, Edit};
use crate::diagnostic::Diagnostic;
use crate::{Error, Result};

/// Its paths are relative to the project's root.
pub struct Draft {
    pub file: PathBuf,
    pub text: String,
    /// Whether it is a module of the crate. If not, it is an integration test.
    pub is_inside: bool,
    /// The parent module's file, as it is once it declares this one.
    pub parent: Option<(PathBuf, String)>,
}

/// Following the compiler's advice on these cannot change which of the subject's code a test runs.
const MENDED: [&str; 12] = [
    "redundant_semicolons",
    "unused_braces",
    "unused_imports",
    "unused_mut",
    "unused_parens",
    "unused_variables",
    "clippy::double_parens",
    "clippy::iter_nth_zero",
    "clippy::needless_borrow",
    "clippy::needless_raw_string_hashes",
    "clippy::unreadable_literal",
    "clippy::useless_vec",
];

/// One mending can bring another to light, as when parentheses stand around braces.
const MAX_ROUNDS: usize = 4;

impl Project {
    /// The finished text, or else the compiler's errors. A lint that is not mended is allowed by name.
    pub fn proofread(&mut self, krate: &CrateRoot, draft: &Draft) -> Result<Result<String, Vec<String>>> {
        let mut text = self.formatted(krate, &draft.text)?;
        let mut remarks = match self.remarks(krate, draft, &text)? {
            Ok(remarks) => remarks,
            Err(errors) => return Ok(Err(errors)),
        };
        for _ in 0..MAX_ROUNDS {
            let edits = mendings(&remarks, &draft.file);
            if edits.is_empty() {
                break;
            }
            let mended = self.formatted(krate, &code::apply(&text, &edits))?;
            let Ok(left) = self.remarks(krate, draft, &mended)? else { break };
            (text, remarks) = (mended, left);
        }
        let lints: BTreeSet<&str> = remarks.iter().filter_map(lint).collect();
        if !lints.is_empty() {
            let heading = text.find("\n\n").unwrap_or(0);
            text.insert_str(heading, &format!("\n\n#![allow({})]", Vec::from_iter(lints).join(", ")));
            text = self.formatted(krate, &text)?;
        }
        Ok(Ok(text))
    }

    /// In the user's own folder, since their `rustfmt.toml` may lie above the project.
    fn formatted(&self, krate: &CrateRoot, text: &str) -> Result<String> {
        let input = self.scratch().join("unformatted.rs");
        fs_err::write(&input, text)?;
        let folder = self.copy.original().join(krate.file.parent().unwrap_or(Path::new("")));
        let mut command = Command::new("rustfmt");
        command.args(["--edition", krate.edition.as_str()]).current_dir(folder);
        let output = command.stdin(std::fs::File::open(input)?).output();
        let output = output.map_err(|error| tool_failure("rustfmt", &error.to_string()))?;
        if !output.status.success() {
            return Err(tool_failure("rustfmt", &String::from_utf8_lossy(&output.stderr)));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    /// Clippy's warnings about the file, or else the errors.
    fn remarks(
        &mut self,
        krate: &CrateRoot,
        draft: &Draft,
        text: &str,
    ) -> Result<Result<Vec<Remark>, Vec<String>>> {
        let member =
            self.workspace.members.iter().find(|it| it.name == krate.package).expect("it has the crate");
        let mut files = BTreeMap::from_iter(draft.parent.clone());
        files.insert(draft.file.clone(), text.to_owned());
        let mut command = self.cargo.command_for("clippy", std::slice::from_ref(&member.id.repr));
        let target_at = |file: &Path| {
            member.targets.iter().find(|it| self.workspace.relative(it.src_path.as_std_path()) == file)
        };
        match (draft.is_inside, target_at(if draft.is_inside { &krate.file } else { &draft.file })) {
            (true, Some(binary)) if krate.kind == CrateKind::Binary => command.args(["--bin", &binary.name]),
            (true, _) => command.arg("--lib"),
            (false, Some(earlier)) => command.args(["--test", &earlier.name]),
            (false, None) => {
                // A manifest may turn off the search for tests, as every published one does.
                let manifest = self.workspace.relative(member.manifest_path.as_std_path());
                let listed = fs_err::read_to_string(self.copy.original().join(&manifest))?;
                let path = toml::Value::from(self.copy.root().join(&draft.file).to_string_lossy().as_ref());
                files.insert(manifest, format!("{listed}\n[[test]]\nname = \"exported\"\npath = {path}\n"));
                command.args(["--test", "exported"])
            }
        };
        command.args(["--profile=test", "--message-format=json", "--no-deps", "--", "--cap-lints=warn"]);
        self.copy.overlay(files)?;
        let guardian = Guardian::new()?;
        let output = guardian.spawn(&mut command)?.wait_with_output()?;
        let remarks = Message::parse_stream(&output.stdout[..]).filter_map(|message| match message {
            Ok(Message::CompilerMessage(said)) => Some(said.message),
            _ => None,
        });
        let (errors, mut warnings): (Vec<_>, Vec<_>) =
            remarks.partition(|it| it.level == DiagnosticLevel::Error);
        if output.status.success() {
            warnings.retain(|warning| warning.spans.iter().any(|span| stems_from(span, &draft.file)));
            return Ok(Ok(warnings));
        }
        if errors.is_empty() {
            return Err(tool_failure("clippy", &String::from_utf8_lossy(&output.stderr)));
        }
        Ok(Err(errors.into_iter().filter_map(|error| error.rendered).collect()))
    }
}

fn lint(remark: &Remark) -> Option<&str> {
    remark.code.as_ref().map(|code| code.code.as_str())
}

fn stems_from(span: &DiagnosticSpan, file: &Path) -> bool {
    let mut sites = std::iter::successors(Some(span), |span| Some(&span.expansion.as_ref()?.span));
    sites.any(|site| Path::new(&site.file_name).ends_with(file))
}

/// The first advice on each remark, unless it overlaps advice already taken.
fn mendings(remarks: &[Remark], file: &Path) -> Vec<Edit> {
    let edit = |span: &DiagnosticSpan| {
        let replacement = span.suggested_replacement.clone()?;
        let range = span.byte_start as usize..span.byte_end as usize;
        Path::new(&span.file_name).ends_with(file).then(|| Edit { file: file.to_owned(), range, replacement })
    };
    let advice = |remark: &Remark| {
        let each =
            remark.children.iter().map(|child| child.spans.iter().map(edit).collect::<Option<Vec<_>>>());
        each.flatten().find(|edits| !edits.is_empty())
    };
    let mut taken: BTreeMap<usize, Edit> = BTreeMap::new();
    let mendable = remarks.iter().filter(|remark| lint(remark).is_some_and(|lint| MENDED.contains(&lint)));
    for edits in mendable.filter_map(advice) {
        let is_free = |edit: &Edit| {
            taken
                .range(..=edit.range.end)
                .next_back()
                .is_none_or(|(_, last)| last.range.end < edit.range.start)
        };
        if edits.iter().all(is_free) {
            taken.extend(edits.into_iter().map(|edit| (edit.range.start, edit)));
        }
    }
    taken.into_values().collect()
}

fn tool_failure(tool: &str, said: &str) -> Error {
    let error = Diagnostic::error(format!("`--format rust` needs {tool}, which failed")).note(said.trim());
    error.note(format!("if it is missing, run `rustup component add {tool}`")).into()
}
