//! How patches are read, and what is said of a faulty one.

use super::*;
use crate::code::fixture::project;

const LIB: &str = "mod other;\n\nfn limit(count: u8) -> bool {\n\n    count <= 10 // é\n}\n";
const PATCH: &str = "Description: Off by one.
Operator: relational
Level: unit

diff --git a/src/lib.rs b/src/lib.rs
--- a/src/lib.rs
+++ b/src/lib.rs
@@ -3,4 +3,4 @@
 fn limit(count: u8) -> bool {
\x20
-    count <= 10 // é
+    count <= 11 // é
 }
";

fn read(library: &str, patch: &str) -> Result<Mutant> {
    let index = project(&[("src/lib.rs", library), ("src/other.rs", "const A: u8 = 1;")]);
    let folder = tempfile::tempdir().unwrap();
    fs_err::write(folder.path().join("off.patch"), patch).unwrap();
    Ok(load(folder.path(), &index, &Units::default())?.remove(0))
}

#[test]
fn a_patch_is_narrowed_to_the_words_that_it_changes() {
    let mutant = read(LIB, PATCH).unwrap();
    assert_eq!((mutant.id.0.as_str(), mutant.line, mutant.unit.as_str()), ("seeded-off", 5, "subject"));
    assert_eq!((&LIB[mutant.edits[0].range.clone()], mutant.edits[0].replacement.as_str()), ("10", "11"));
}

#[test]
fn a_patch_reads_the_same_however_it_was_made_or_saved() {
    let variants = [
        format!("\u{feff}{}", PATCH.replace('\n', "\r\n")),
        PATCH.replace("\n \n", "\n\n"),
        PATCH.trim_end().to_owned(),
        format!("{PATCH}\n\n-- \n2.40\n"),
        PATCH.replace("Level: unit", "LEVEL :\tUnit ").replace("relational", "Relational operator"),
        PATCH.replace("--- a/src/lib.rs", "--- src/lib.rs.orig\t2020-01-01").replace("+++ b/", "+++ ./"),
        PATCH.replace("-3,4 +3,4", "-30,4 +30,4"),
    ];
    for variant in variants {
        assert_eq!(read(LIB, &variant).unwrap(), read(LIB, PATCH).unwrap(), "{variant}");
    }
    let saved = format!("\u{feff}{}", LIB.replace('\n', "\r\n"));
    assert_eq!(read(&saved, PATCH).unwrap().edits[0].replacement, "11");
}

#[test]
fn a_patch_of_two_files_is_compiled_alone() {
    let more = "--- a/src/other.rs\n+++ b/src/other.rs\n@@ -1 +1 @@\n-const A: u8 = 1;\n\\ No newline at end of file\n+const A: u8 = 2;\n";
    let mutant = read(LIB, &format!("{PATCH}{more}")).unwrap();
    assert_eq!((mutant.edits.len(), mutant.switch), (2, None));
}

#[test]
fn each_mistake_is_reported_at_its_line() {
    let mistakes = [
        ("Level: unit\n", "", 1, "no `Level:` line"),
        ("Level: unit", "Level: system", 3, "`unit` or `integration`"),
        ("Level: unit", "Level: unit\nLevel: unit", 4, "given twice"),
        ("relational", "relatonal", 2, "did you mean `relational`?"),
        ("/src/lib.rs\n", "/src/lob.rs\n", 7, "did you mean `src/lib.rs`?"),
        ("/src/lib.rs\n", "/../../etc/passwd\n", 7, "no file"),
        ("+++ b/src/lib.rs", "+++ /dev/null", 6, "cannot add or delete"),
        ("-3,4", "3;4", 8, "a hunk starts with"),
        ("-3,4 +3,4", "-3,2 +3,2", 8, "as many lines"),
        ("-    count <= 10", "-    count < 10", 11, "line 5 of the file is `count <= 10 // é`"),
        ("<= 11", "<= 10", 6, "changes nothing"),
    ];
    for (old, new, line, cause) in mistakes {
        let error = read(LIB, &PATCH.replace(old, new)).unwrap_err();
        assert_eq!(error.diagnostics[0].span.as_ref().unwrap().line(), line, "{error}");
        assert!(error.to_string().contains(cause), "{error}");
    }
    assert_eq!(read(LIB, "").unwrap_err().diagnostics.len(), 4);
}
