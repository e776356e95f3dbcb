//! A change to a source file.

use std::ops::Range;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Edit {
    /// Relative to the project's root.
    pub file: PathBuf,
    /// Bytes of the file's text, which has no byte order mark. An empty range inserts.
    pub range: Range<usize>,
    pub replacement: String,
}

/// The text after the edits, which must not overlap. Insertions at one place keep their order.
pub fn apply<'a>(text: &str, edits: impl IntoIterator<Item = &'a Edit>) -> String {
    let mut edits: Vec<&Edit> = edits.into_iter().collect();
    edits.sort_by_key(|edit| (edit.range.start, edit.range.end));
    let mut changed = String::with_capacity(text.len());
    let mut done = 0;
    for edit in edits {
        changed.push_str(&text[done..edit.range.start]);
        changed.push_str(&edit.replacement);
        done = edit.range.end;
    }
    changed + &text[done..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edits_apply_in_the_order_of_their_places() {
        let edit = |range, text: &str| Edit { file: "a.rs".into(), range, replacement: text.into() };
        let edits = [edit(4..5, "c"), edit(0..1, "x"), edit(0..0, "1"), edit(0..0, "2")];
        assert_eq!(apply("a + b;", &edits), "12x + c;");
    }
}
